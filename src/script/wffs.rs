//! The names `wff1`, `wff2` and so on. Assertions are read for them only when a name is first needed.

use std::sync::Arc;

use hashbrown::HashMap;

use crate::compile::Resolver;
use crate::context::Environment;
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

    /// Puts the names of `earlier` first, so that they keep their numbers.
    pub fn follow(&mut self, earlier: Self) {
        let later = std::mem::replace(self, earlier);
        Arc::make_mut(&mut self.unread).extend_from_slice(&later.unread);
    }

    /// A resolver for the text at `site`, which knows these names.
    pub fn resolver<'a>(&'a mut self, site: &'a Site, env: &'a mut Environment) -> Resolver<'a> {
        if site.text().contains("wff") {
            self.read_assertions(env);
        }
        env.resolver(&site.source).naming(&self.numbered.formulas)
    }

    /// The formula's number, which it is given now if it has none.
    pub fn number(&mut self, formula: TermId, env: &mut Environment) -> usize {
        self.read_assertions(env);
        self.add(formula)
    }

    /// Every formula that has a number, in order.
    pub fn formulas(&mut self, env: &mut Environment) -> &[TermId] {
        self.read_assertions(env);
        &self.numbered.formulas
    }

    /// Numbers the parts of a formula that a command has asserted.
    pub fn number_parts(&mut self, formula: &Formula<'_>, source: &Arc<Source>, env: &mut Environment) {
        self.read_assertions(env);
        self.add_parts(formula, source, env);
    }

    fn read_assertions(&mut self, env: &mut Environment) {
        if self.unread.is_empty() {
            return;
        }
        let commands = env.registry.command_syntax();
        for site in std::mem::take(&mut self.unread).iter() {
            let source = Source::new(site.file(), site.text());
            for statement in syntax::reread(&source, &commands) {
                if let Action::Assert(formula) | Action::AssertAndInfer(formula) = &statement.action {
                    self.add_parts(formula, &source, env);
                }
            }
        }
    }

    fn add_parts(&mut self, formula: &Formula<'_>, source: &Arc<Source>, env: &mut Environment) {
        let resolver = env.resolver(source).naming(&self.numbered.formulas);
        for part in resolver.closed_formulas(formula).unwrap_or_default() {
            self.add(part);
        }
    }

    fn add(&mut self, formula: TermId) -> usize {
        if let Some(&number) = self.numbered.numbers.get(&formula) {
            return number;
        }
        let Numbered { formulas, numbers } = Arc::make_mut(&mut self.numbered);
        formulas.push(formula);
        numbers.insert(formula, formulas.len());
        formulas.len()
    }
}
