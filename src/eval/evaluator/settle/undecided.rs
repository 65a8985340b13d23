//! The note for a question that has undecided instances.

use hashbrown::HashSet;

use crate::compile::{Cause, Literal, Pattern, PredicateId, Program, Query, Row};
use crate::diagnostic::{Code, Diagnostic, ErrorKind};
use crate::eval::evaluator::Evaluator;
use crate::eval::fault::Fault;
use crate::term::{TermId, Terms, row_width};

/// A note should not cost more than its question, so the way down to a cycle is followed only so far.
const MOST_STEPS: usize = 10_000;

impl Evaluator {
    /// If a query that has been solved has any undecided row, a note that names a fact on the cycle behind it.
    pub fn undecided_note(
        &mut self,
        query: &Query,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<Option<Diagnostic>, Fault> {
        let Some((doubts, mask)) = program.doubts_of(query.predicate) else { return Ok(None) };
        let known: Vec<_> =
            query.known.iter().zip(mask).map(|(&value, &is_left_out)| value.filter(|_| !is_left_out)).collect();
        let Some(row) = self.some_rows(doubts, &known, program, terms)?.into_iter().next() else { return Ok(None) };
        let cause = self.cause_of(doubts, row, program, terms)?;
        let any_cause = || program.recursions.causes.values().min_by_key(|cause| terms.get(cause.fact)).cloned();
        let Some(Cause { fact, site }) = cause.or_else(any_cause) else { return Ok(None) };
        let message = format!(
            "{} lies on a cycle through `unproven`, so it is undecided, and what rests on it is unknown",
            terms.get(fact)
        );
        Ok(Some(Diagnostic::note(Code::UNDECIDED, message).at(site, "")))
    }

    /// The rows of a predicate with these arguments, in the order of terms. If they may be endless, one will do.
    fn some_rows(
        &mut self,
        predicate: PredicateId,
        known: &[Option<TermId>],
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<Vec<Row>, Fault> {
        let enough = self.may_be_endless(predicate, program, terms).then_some(1);
        let cells = match self
            .solve_first_order(predicate, known, enough, program, terms)
            .and_then(|found| Ok(found.rows()?))
        {
            Err(fault) if fault.error.kind() == ErrorKind::Input => Vec::new(),
            cells => cells?,
        };
        let mut rows: Vec<Row> =
            cells.chunks_exact(row_width(known.len())).map(|row| row[..known.len()].into()).collect();
        rows.sort_unstable_by(|left, right| terms.compare_rows(left, right));
        Ok(rows)
    }

    /// Follows a doubt down to a stored one. The first antecedent of each clause for doubts is the doubt below.
    fn cause_of(
        &mut self,
        doubts: PredicateId,
        row: Row,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<Option<Cause>, Fault> {
        let mut pending = vec![(doubts, row)];
        let mut seen = HashSet::new();
        while let Some(doubt) = pending.pop().filter(|_| seen.len() < MOST_STEPS) {
            if let Some(cause) = program.recursions.causes.get(&doubt) {
                return Ok(Some(cause.clone()));
            }
            if !seen.insert(doubt.clone()) {
                continue;
            }
            let (predicate, row) = doubt;
            for (number, clause) in program.predicates[predicate].clauses.clone().iter().enumerate() {
                let Some(Literal::Atom(below)) = clause.body.first() else { continue };
                let (instances, vars) = program.instances(predicate, number, &Vec::from_iter(0..clause.body.len()));
                let known: Vec<_> = row.iter().copied().map(Some).chain(vars.iter().map(|_| None)).collect();
                for instance in self.some_rows(instances, &known, program, terms)?.iter().rev() {
                    let value =
                        |var| vars.binary_search(&var).map_or(TermId::HOLE, |column| instance[row.len() + column]);
                    let filled = |arg: &Pattern| arg.map_vars(&mut |var| Pattern::Const(value(var))).intern(terms);
                    pending.push((below.relation, below.args.iter().map(filled).collect::<Result<_, _>>()?));
                }
            }
        }
        Ok(None)
    }
}
