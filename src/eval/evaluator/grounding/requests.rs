//! The worlds that an evaluator keeps, and grounding what procedures have asked for.

use super::worlds::Worlds;
use crate::compile::{Edition, Program};
use crate::diagnostic::{Code, Error, Result};
use crate::eval::evaluator::Evaluator;
use crate::eval::fault::Fault;
use crate::eval::tabling::{Calls, Grounding};
use crate::limits::{MAX_NESTED_WORLDS, with_stack};
use crate::procedure::GroundProgram;
use crate::term::{TermId, Terms};

#[derive(Default)]
pub(in crate::eval::evaluator) struct AllWorlds {
    edition: Edition,
    /// One for each of the fixpoint's groundings.
    asked: Vec<Worlds>,
    /// Those with no events, against which plain questions are checked.
    pub(super) drawn: Option<Box<(Worlds, GroundProgram)>>,
    /// If this evaluator is that of some worlds, what is being grounded in them and in those around them.
    outer: Vec<Vec<TermId>>,
}

impl AllWorlds {
    pub fn forget(&mut self) {
        self.asked.clear();
        self.drawn = None;
    }
}

impl Evaluator {
    /// Drops the worlds if the hypotheses have changed, and returns whether anything derived may rest on them.
    #[inline]
    pub(in crate::eval::evaluator) fn outdate_worlds(&mut self, program: &Program) -> bool {
        let before = std::mem::replace(&mut self.worlds.edition, program.edition);
        if before == program.edition {
            return false;
        }
        self.worlds.forget();
        // A new rule may make uncertain what a procedure has read.
        let may_be_drawn = program.predicates.has_draws && before.rules != program.edition.rules;
        !self.fixpoint.groundings.is_empty() || may_be_drawn && self.fixpoint.calls.iter().any(Calls::has_read)
    }

    /// Grounds the atoms that a tabled procedure's calls are waiting for.
    pub(in crate::eval::evaluator) fn ground_for(
        &mut self,
        procedure: usize,
        program: &Program,
        terms: &mut Terms,
    ) -> Result<(), Fault> {
        let mut requests = std::mem::take(&mut self.fixpoint.calls[procedure].ungrounded);
        let asker = &self.fixpoint.goals.procedures[procedure];
        let Some(detail) = asker.attached.signature.grounding_detail().filter(|_| !requests.is_empty()) else {
            return Ok(());
        };
        let (site, name) = (asker.site.clone(), asker.attached.signature.name.clone());
        self.worlds.asked.truncate(self.fixpoint.groundings.len());
        while let Some((kind, _)) = requests.first().cloned() {
            let alike = requests.extract_if(.., |(other, _)| *other == kind);
            let mut atoms: Vec<TermId> = alike.map(|(_, atom)| atom).collect();
            atoms.sort_unstable();
            atoms.dedup();
            self.check_nesting(&atoms, &name, terms).map_err(|error| error.at(site.clone(), ""))?;
            let number =
                self.fixpoint.groundings.iter().position(|grounding| grounding.is_for(&kind, detail)).unwrap_or_else(
                    || {
                        self.worlds.asked.push(Worlds::of(self, program, &kind, detail, terms));
                        self.fixpoint.groundings.push(Grounding { kind, detail, program: GroundProgram::default() });
                        self.worlds.asked.len() - 1
                    },
                );
            let worlds = &mut self.worlds.asked[number];
            worlds.evaluator.fixpoint.runner.watch = self.fixpoint.runner.watch.clone();
            worlds.evaluator.worlds.outer = [&self.worlds.outer[..], &[atoms.clone()]].concat();
            with_stack(|| worlds.ground(&atoms, &mut self.fixpoint.groundings[number].program, &site, terms))?;
            self.fixpoint.runner.notes.append(&mut worlds.evaluator.take_notes());
        }
        Ok(())
    }

    /// Refuses atoms whose rules ask for the same atoms' worlds, or for ever more.
    fn check_nesting(&self, atoms: &[TermId], procedure: &str, terms: &Terms) -> Result<()> {
        let Some(first) = atoms.iter().map(|&atom| terms.get(atom)).min() else { return Ok(()) };
        if self.worlds.outer.iter().any(|outer| outer == atoms) {
            let message = format!("what {procedure} says of {first} rests on itself");
            return Err(Error::new(Code::UNSTRATIFIED, message)
                .with_hint("the rules that lead to an atom can't use that atom's own probability"));
        }
        if self.worlds.outer.len() >= MAX_NESTED_WORLDS {
            let message = format!(
                "at {first}, the answers of {procedure} rest on each other deeper than the limit of {MAX_NESTED_WORLDS}"
            );
            return Err(Error::new(Code::SIZE_LIMIT, message));
        }
        Ok(())
    }
}
