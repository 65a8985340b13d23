//! A plain question sees no draw. This refuses one whose answer would take for unproven what a draw can give.

use hashbrown::HashSet;

use super::worlds::Worlds;
use crate::compile::{Program, Query};
use crate::diagnostic::{Code, Error, Result, Site};
use crate::eval::evaluator::Evaluator;
use crate::eval::fault::Fault;
use crate::procedure::{AtomId, Certainty, Detail, GroundProgram, Source};
use crate::term::{TermId, Terms};

impl Evaluator {
    /// Fails if a query rests on draws in a way that leaving them out would hide. `pose` makes it in a copy of the program,
    /// whose changes must have been taken.
    pub fn check_draws(
        &mut self,
        pose: impl Fn(&mut Program, &mut Terms) -> Result<Query>,
        enough: Option<usize>,
        site: &Site,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<(), Fault> {
        let mut drawn = match self.worlds.drawn.take() {
            Some(drawn) => drawn,
            None => Box::new((
                Worlds::of(self, program, &Default::default(), Detail::Uncertain, terms),
                GroundProgram::default(),
            )),
        };
        let (worlds, ground) = &mut *drawn;
        worlds.evaluator.fixpoint.runner.watch = self.watch().clone();
        let query = pose(&mut worlds.program, terms)?;
        worlds.check_plain(query, enough, ground, site, terms)?;
        worlds.evaluator.take_notes();
        self.worlds.drawn = Some(drawn);
        Ok(())
    }
}

impl Worlds {
    fn check_plain(
        &mut self,
        mut query: Query,
        enough: Option<usize>,
        ground: &mut GroundProgram,
        site: &Site,
        terms: &mut Terms,
    ) -> Result<(), Fault> {
        let original = query.predicate;
        self.prepare(original, &[], site, terms)?;
        let possible = self.twins.possible(original);
        match self.twins.get(possible) {
            None => return Ok(()),
            Some(twin) if let Some(fault) = &twin.fault => return Err(fault.clone().into()),
            Some(twin) if twin.is_monotone => return Ok(()),
            Some(_) => {}
        }
        // Where a few answers are enough, there may be no end to the others.
        if enough.is_none() {
            query.predicate = possible;
        }
        let rows = self.rows(&query, enough, terms)?;
        let roots = self.add_roots(original, rows, site, terms);
        self.complete(ground, site, terms)?;
        match self.presumption(roots, ground, terms) {
            Some((unproven, statement)) => Err(self.refusal(unproven, statement, ground, terms).into()),
            None => Ok(()),
        }
    }

    /// An `unproven` that one of these atoms would rest on and that a draw can undo, with the statement that has it.
    fn presumption(
        &self,
        mut pending: Vec<AtomId>,
        ground: &GroundProgram,
        terms: &Terms,
    ) -> Option<(AtomId, Option<TermId>)> {
        let is_doubtful =
            |atom: AtomId| self.presumptions.is_presumed(atom) && ground.certainty(atom) != Certainty::Always;
        let mut seen = HashSet::new();
        let mut found = Vec::new();
        while let Some(atom) = pending.pop() {
            if !is_doubtful(atom) || !seen.insert(atom) {
                continue;
            }
            for rule in ground.rules(atom) {
                let held = rule.premises.iter().copied().filter(|&premise| self.presumptions.is_presumed(premise));
                if held.clone().count() < rule.needed {
                    continue;
                }
                for premise in held.filter(|&premise| is_doubtful(premise)) {
                    match ground.source(premise) {
                        Source::Unproven(other) if self.presumptions.is_drawn(other) => {
                            found.push((premise, rule.statement))
                        }
                        _ => pending.push(premise),
                    }
                }
            }
        }
        found.into_iter().min_by_key(|&(atom, _)| ground.formula(atom).map(|formula| terms.get(formula)))
    }

    fn refusal(&self, unproven: AtomId, statement: Option<TermId>, ground: &GroundProgram, terms: &Terms) -> Error {
        let formula = terms.get(ground.formula(unproven).unwrap_or(TermId::HOLE));
        let message = format!("the answer would rest on {formula}, which a draw can undo");
        let error = Error::new(Code::UNCERTAIN_FACTS, message)
            .with_hint("a plain question sees no draw; ask for the probability, as in `BelGiven(F, {}, ?p)?`");
        let site = statement.and_then(|statement| self.program.statements.site(statement));
        site.into_iter().fold(error, |error, site| error.at(site.clone(), ""))
    }
}
