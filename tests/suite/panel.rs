//! A knowledge base in each mode. All are told and asked the same, and must agree.

use std::fmt::Debug;
use std::num::NonZeroUsize;

use belfrog::{Answers, KnowledgeBase, Result};

use crate::modes::Mode;

pub struct Panel(Vec<(Mode, KnowledgeBase)>);

pub fn set_mode(kb: &mut KnowledgeBase, mode: &Mode) -> Result<()> {
    kb.set_engine(mode.engine)?;
    for &pass in &mode.disabled {
        kb.disable_pass(pass)?;
    }
    if mode.has_low_thresholds {
        kb.lower_thresholds()?;
    }
    match mode.threads.and_then(NonZeroUsize::new) {
        Some(threads) => kb.set_threads(threads),
        None => Ok(()),
    }
}

pub fn knowledge_base(mode: &Mode) -> KnowledgeBase {
    let mut kb = KnowledgeBase::new();
    set_mode(&mut kb, mode).unwrap();
    kb
}

impl Panel {
    pub fn new() -> Self {
        Self::of(KnowledgeBase::new)
    }

    /// Puts what `make` gives into each mode.
    pub fn of(make: impl Fn() -> KnowledgeBase) -> Self {
        let in_mode = |mode: Mode| {
            let mut kb = make();
            set_mode(&mut kb, &mode).unwrap();
            (mode, kb)
        };
        Self(Mode::all().into_iter().map(in_mode).collect())
    }

    pub fn fork(&self) -> Self {
        Self(self.0.iter().map(|(mode, kb)| (mode.clone(), kb.fork())).collect())
    }

    pub fn members(&mut self) -> impl Iterator<Item = (&Mode, &mut KnowledgeBase)> {
        self.0.iter_mut().map(|(mode, kb)| (&*mode, kb))
    }

    /// What `work` gives in the first mode. It panics unless the others give the same `view`, or an error with the
    /// same code: the message may name any of the values that are to blame.
    pub fn agree<T, View: PartialEq + Debug>(
        &mut self,
        what: &str,
        work: impl Fn(&mut KnowledgeBase) -> Result<T>,
        view: impl Fn(&T) -> View,
    ) -> Result<T> {
        let outcome = |result: &Result<T>| result.as_ref().map(&view).map_err(|error| error.diagnostic().code);
        let ((first_mode, first), others) = self.0.split_first_mut().unwrap();
        let result = work(first);
        let wanted = outcome(&result);
        for (mode, kb) in others {
            assert_eq!(wanted, outcome(&work(kb)), "{first_mode} (left) and {mode} (right) differ on {what}");
        }
        result
    }

    pub fn tell(&mut self, text: &str) -> Result<()> {
        self.agree(text, |kb| kb.tell(text), |()| ())
    }

    pub fn retract(&mut self, pattern: &str) -> Result<usize> {
        self.agree(pattern, |kb| kb.retract(pattern), |&count| count)
    }

    pub fn ask(&mut self, question: &str) -> Result<Answers> {
        self.agree(question, |kb| kb.ask(question), Answers::to_string)
    }

    pub fn count(&mut self, question: &str) -> Result<usize> {
        self.agree(question, |kb| kb.count(question), |&count| count)
    }
}
