//! The names `wff1`, `wff2` and so on. Assertions are read for them only when a name is first needed.

use std::sync::Arc;

use hashbrown::HashMap;

use super::KnowledgeBase;
use crate::compile::Resolver;
use crate::diagnostic::{Site, Source};
use crate::syntax::{self, Action, Formula};
use crate::term::TermId;

#[derive(Clone, Default)]
pub(super) struct Wffs {
    numbered: Arc<Numbered>,
    /// Stretches of text whose assertions have no numbers yet.
    unread: Arc<Vec<Site>>,
}

#[derive(Clone, Default)]
struct Numbered {
    formulas: Vec<TermId>,
    numbers: HashMap<TermId, usize>,
}

impl Wffs {
    pub fn note_assertion(&mut self, site: &Site) {
        let unread = Arc::make_mut(&mut self.unread);
        match unread.last_mut() {
            Some(last) if Arc::ptr_eq(&last.source, &site.source) && last.span.end <= site.span.start => {
                last.span.end = site.span.end
            }
            _ => unread.push(site.clone()),
        }
    }

    fn number(&mut self, formula: TermId) -> usize {
        self.numbered.numbers.get(&formula).copied().unwrap_or_else(|| {
            let Numbered { formulas, numbers } = Arc::make_mut(&mut self.numbered);
            formulas.push(formula);
            numbers.insert(formula, formulas.len());
            formulas.len()
        })
    }
}

impl KnowledgeBase {
    /// A resolver for the statement at `site`.
    pub(super) fn resolver<'a>(&'a mut self, site: &'a Site) -> Resolver<'a> {
        if site.text().contains("wff") {
            self.read_assertions();
        }
        Resolver::new(&mut self.terms, &site.source).naming(&self.wffs.numbered.formulas)
    }

    /// The formula's number, which it is given now if it has none.
    pub(super) fn label(&mut self, formula: TermId) -> usize {
        self.read_assertions();
        self.wffs.number(formula)
    }

    pub(super) fn numbered_formulas(&mut self) -> Vec<TermId> {
        self.read_assertions();
        self.wffs.numbered.formulas.clone()
    }

    /// Numbers the parts of a formula that a command has asserted.
    pub(super) fn number_parts(&mut self, formula: &Formula<'_>, source: &Arc<Source>) {
        self.read_assertions();
        let resolver = Resolver::new(&mut self.terms, source).naming(&self.wffs.numbered.formulas);
        for part in resolver.closed_formulas(formula).unwrap_or_default() {
            self.wffs.number(part);
        }
    }

    fn read_assertions(&mut self) {
        if self.wffs.unread.is_empty() {
            return;
        }
        let commands = self.registry.command_syntax();
        for site in std::mem::take(&mut self.wffs.unread).iter() {
            let source = Source::new(site.file(), site.text());
            for statement in syntax::reread(&source, &commands) {
                if let Action::Assert(formula) | Action::AssertAndInfer(formula) = &statement.action {
                    self.number_parts(formula, &source);
                }
            }
        }
    }
}
