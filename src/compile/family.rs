//! Rules and connectives that differ only in their constants.
//!
//! Ten thousand rules such as `On(1) => On(2)` would each be tried on every new row. As one rule over
//! a table of their constants, they cost a join.

use super::clause::{Atom, Clause, Literal};
use super::lower::{Lowered, Lowering, may_coincide};
use super::pattern::as_patterns;
use super::predicate::{Name, PredicateId};
use super::program::Program;
use super::query::{parameter, parameterized};
use crate::diagnostic::{Result, Site};
use crate::term::{TermId, Terms};

/// This many members of a family are lowered on their own, before the family gets a table.
const LONERS: usize = 4;
/// A statement with more constants than this would make too wide a table.
const MOST_CONSTANTS: usize = 64;

#[derive(Clone, Copy)]
pub(super) enum Family {
    /// This many members so far.
    Few(usize),
    Tabled(PredicateId),
}

impl Program {
    pub(super) fn lower(&mut self, formula: TermId, site: &Site, terms: &mut Terms) -> Result<Lowered> {
        let mut constants = Vec::new();
        let may_join = self.passes.contains(crate::Pass::Families)
            && terms.depth(formula) <= crate::limits::MAX_RULE_DEPTH
            && !may_coincide(terms, formula);
        let outline = if may_join { parameterized(formula, false, None, &mut constants, terms)? } else { formula };
        let mut lowering = Lowering::new(&mut self.predicates, terms, formula, self.unique_bindings);
        let (table, mut lowered) = match self.families.get(&outline).copied() {
            Some(Family::Tabled(table)) => (table, Lowered::default()),
            Some(Family::Few(LONERS)) => {
                let parameters =
                    (0..constants.len()).map(|number| parameter(number, lowering.terms)).collect::<Result<Vec<_>>>()?;
                let table = lowering.assert_family(outline, &parameters)?;
                self.families.insert(outline, Family::Tabled(table));
                (table, lowering.finish(site))
            }
            family => {
                lowering.assert(formula, &[], true)?;
                let lowered = lowering.finish(site);
                if (1..=MOST_CONSTANTS).contains(&constants.len()) && self.never_needs_its_line(&lowered) {
                    self.families.insert(
                        outline,
                        Family::Few(if let Some(Family::Few(count)) = family { count + 1 } else { 1 }),
                    );
                }
                return Ok(lowered);
            }
        };
        constants.insert(0, formula);
        lowered.facts.insert(table, constants);
        Ok(lowered)
    }

    /// Whether these clauses can't fail or be cited, since a family's clauses know only one member's line.
    fn never_needs_its_line(&self, lowered: &Lowered) -> bool {
        let is_plain = |literal: &Literal| match literal {
            Literal::Atom(atom) | Literal::Tally { key: atom, .. } => !self.predicates[atom.relation].is_variable(),
            _ => false,
        };
        let is_safe = |clause: &Clause| {
            let (head, found) =
                (&self.predicates[clause.head.relation], clause.body.iter().flat_map(Literal::vars).collect());
            let is_record = matches!(head.key.name, Name::Believed(_));
            !head.is_read
                && !head.is_variable()
                && (is_record || clause.head.args.iter().all(|arg| arg.is_known(&found)))
        };
        !lowered.clauses.is_empty()
            && lowered.clauses.iter().all(|clause| clause.body.iter().all(is_plain) && is_safe(clause))
    }
}

impl Lowering<'_> {
    /// Asserts `outline` for each row of a new table, which has the statement and then its constants.
    fn assert_family(&mut self, outline: TermId, parameters: &[TermId]) -> Result<PredicateId> {
        let vars = self.open_family(parameters, outline);
        let table: Atom = self.helper(as_patterns(&vars));
        self.assert(outline, &[Literal::Atom(table.clone())], true)?;
        Ok(table.relation)
    }
}
