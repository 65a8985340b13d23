//! Makes one rule over a table out of rules and connectives that differ only in their constants.
//!
//! Ten thousand rules such as `On(1) => On(2)` would each be tried on every new row. As one rule over
//! a table of their constants, they cost a join.

use hashbrown::HashMap;

use super::Memory;
use super::levels::Statement;
use crate::compile::ir::{Clause, Literal, Name, PredicateId, Predicates};
use crate::compile::lower::{Lowered, Parameterized, may_coincide};
use crate::diagnostic::Result;
use crate::limits::MAX_RULE_DEPTH;
use crate::term::TermId;

/// By the outline that their members share.
pub(super) type Families = HashMap<TermId, Family>;

#[derive(Clone, Copy)]
pub(super) enum Family {
    /// This many members so far, each with clauses of its own.
    Few(usize),
    /// The table has a row for each later member: the statement, and then its constants.
    Shared(PredicateId),
}

pub(super) fn run(statement: &mut Statement<'_>, memory: &mut Memory) -> Result<Option<Lowered>> {
    let Statement { formula, site, options, .. } = *statement;
    if statement.terms.depth(formula) > MAX_RULE_DEPTH || may_coincide(statement.terms, formula) {
        return Ok(None);
    }
    let member = Parameterized::of(formula, None, statement.terms)?;
    let (table, mut lowered) = match memory.families.get(&member.outline).copied().unwrap_or(Family::Few(0)) {
        Family::Shared(table) => (table, Lowered::default()),
        Family::Few(count) if count > 0 && count >= options.thresholds.unshared_statements => {
            let parameters = member.parameters(statement.terms)?;
            let mut lowering = statement.lowering();
            let table = lowering.assert_for_rows(member.outline, &parameters)?;
            memory.families.insert(member.outline, Family::Shared(table));
            (table, lowering.finish(site))
        }
        Family::Few(count) => {
            let plain = statement.lower_plainly()?;
            let fits = (1..=options.thresholds.most_family_constants).contains(&member.constants.len());
            if fits && never_needs_its_line(&plain, statement.predicates) {
                memory.families.insert(member.outline, Family::Few(count + 1));
            }
            statement.plain = Some(plain);
            return Ok(None);
        }
    };
    let mut row = member.constants;
    row.insert(0, formula);
    lowered.facts.insert(table, row);
    Ok(Some(lowered))
}

/// Whether these clauses can't fail or be cited, since a family's clauses know only one member's line.
fn never_needs_its_line(lowered: &Lowered, predicates: &Predicates) -> bool {
    let is_plain = |literal: &Literal| match literal {
        Literal::Atom(atom) | Literal::Tally { key: atom, .. } => !predicates[atom.relation].is_variable(),
        _ => false,
    };
    let has_plain_head = |clause: &Clause| {
        let head = &predicates[clause.head.relation];
        let found = clause.body.iter().flat_map(Literal::vars).collect();
        let is_belief = matches!(head.key.name, Name::Believed(_));
        !head.is_read && !head.is_variable() && (is_belief || clause.head.args.iter().all(|arg| arg.is_known(&found)))
    };
    !lowered.clauses.is_empty()
        && lowered.clauses.iter().all(|clause| clause.body.iter().all(is_plain) && has_plain_head(clause))
}
