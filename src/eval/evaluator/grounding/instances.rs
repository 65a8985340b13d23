//! Asking the evaluator for the instances of a clause that give some claims.

use super::graph::JustificationGraph;
use super::{Grounder, Purpose};
use crate::compile::{Clause, Listing, Literal, PredicateId, Query, Row, Var};
use crate::diagnostic::{Code, Error, ErrorKind, Result};
use crate::eval::evaluator::Requests;
use crate::eval::evaluator::budget::Budget;
use crate::eval::fault::Fault;
use crate::term::{TermId, row_width};

/// The limits are checked after this many justifications.
const CHECKED_JUSTIFICATIONS: usize = 1024;
/// How many claims have their instances listed at once, so that the limit is met before the memory is.
const BATCH: usize = 2048;

/// A search tries every instance of a transitive rule until one claim has this many, or all have this many premises.
const MOST_SPLITS: usize = 64;
const MOST_TRANSITIVE_PREMISES: usize = 1 << 18;

impl Grounder<'_> {
    /// Justifies each claim by every instance of a clause that gives it.
    pub(super) fn add_instances(
        &mut self,
        group: &[usize],
        listing: &Listing,
        graph: &mut JustificationGraph,
    ) -> Result<(), Fault> {
        let head = &listing.clause.head;
        let width = row_width(head.args.len() + listing.vars.len());
        for batch in group.chunks(BATCH) {
            let found = self.instances(batch, listing, graph)?;
            let may_swamp = !graph.is_linkwise && self.program.transitive_rule(head.relation).is_some();
            for (&claim, cells) in batch.iter().zip(found) {
                let rows = cells.chunks_exact(width);
                if may_swamp && (rows.len() > MOST_SPLITS || graph.size() > MOST_TRANSITIVE_PREMISES) {
                    graph.is_linkwise = true;
                    let message = "a transitive rule gives too many proofs to compare them all";
                    return Err(Error::new(Code::SIZE_LIMIT, message).into());
                }
                for row in rows {
                    self.add_instance(claim, listing, &row[head.args.len()..], graph)?;
                }
            }
        }
        Ok(())
    }

    fn add_instance(
        &mut self,
        claim: usize,
        listing: &Listing,
        values: &[TermId],
        graph: &mut JustificationGraph,
    ) -> Result<()> {
        let value = |var: Var| listing.vars.binary_search(&var).map_or(TermId::HOLE, |column| values[column]);
        let claims = self.premises_of(&listing.clause, &value)?;
        let premises = claims.into_iter().map(|premise| graph.add(premise, self.program)).collect();
        let origin = &listing.clause.origin;
        let statement = origin.member().map(value).filter(|&member| member != TermId::HOLE);
        graph.justify(claim, Some(statement.unwrap_or(origin.formula)), premises);
        if graph.justifications.len().is_multiple_of(CHECKED_JUSTIFICATIONS) {
            self.check_room(graph)?;
        }
        match self.purpose {
            Purpose::Proof { most_premises } if graph.size() > most_premises => {
                let message =
                    format!("finding the shortest proof takes more premises than the limit of {most_premises}");
                Err(Error::new(Code::SIZE_LIMIT, message))
            }
            _ => Ok(()),
        }
    }

    /// For each claim, the instances of a clause that give it, end to end.
    fn instances(
        &mut self,
        batch: &[usize],
        listing: &Listing,
        graph: &mut JustificationGraph,
    ) -> Result<Vec<Vec<TermId>>, Fault> {
        let width = listing.clause.head.args.len();
        let is_for_proof = matches!(self.purpose, Purpose::Proof { .. });
        let fault = match self.rows(batch, listing.helper, width, &[], graph) {
            Err(fault) if fault.error.kind() == ErrorKind::Input => fault,
            found => return found,
        };
        // A premise that holds for every value of a variable that nothing else uses is shown for one.
        let arbitrary = self.arbitrary_columns(listing);
        if arbitrary.is_empty() && !is_for_proof {
            return Err(fault);
        }
        match self.rows(batch, listing.helper, width, &arbitrary, graph) {
            // The answers did not depend on a clause that fails, or they would have failed too.
            Err(fault) if fault.error.kind() == ErrorKind::Input && is_for_proof => Ok(Vec::new()),
            found => found,
        }
    }

    /// The columns of the variables that occur once, in a certain atom whose rows can't all be listed.
    fn arbitrary_columns(&mut self, listing: &Listing) -> Vec<usize> {
        let Clause { head, body, .. } = &listing.clause;
        let mut columns = Vec::new();
        for (position, &var) in listing.vars.iter().enumerate() {
            let users: Vec<&Literal> = body.iter().filter(|literal| literal.vars().contains(&var)).collect();
            if let [only] = users[..]
                && let Some(atom) = only.atom()
                && self.program.predicates[atom.relation].twin_of.is_none()
                && head.args.iter().all(|arg| arg.all_vars(&|other| other != var))
                && !self.evaluator.can_list(atom.relation, self.program, self.terms)
            {
                columns.push(head.args.len() + position);
            }
        }
        columns
    }

    /// The rows of `predicate` that start with the first `width` values of each claim's row, and
    /// that have `anything` in these further columns.
    pub(super) fn rows(
        &mut self,
        group: &[usize],
        predicate: PredicateId,
        width: usize,
        arbitrary: &[usize],
        graph: &mut JustificationGraph,
    ) -> Result<Vec<Vec<TermId>>, Fault> {
        let arity = self.program.predicates[predicate].key.arity;
        let anything = self.terms.text("anything")?;
        let known: Vec<bool> = (0..arity).map(|column| column < width || arbitrary.contains(&column)).collect();
        let request = |&number: &usize| {
            graph.claims[number].row[..width].iter().copied().chain(std::iter::repeat_n(anything, arity - width))
        };
        let requests = Requests { predicate, known: &known, arguments: group.iter().flat_map(request).collect() };
        let is_for_proof = matches!(self.purpose, Purpose::Proof { .. });
        let budget = Budget { patience: is_for_proof.then_some(graph.patience), ..Budget::default() };
        let found = self.evaluator.work(requests, budget, self.program, self.terms)?;
        graph.is_partial |= found.is_partial;
        let rows = group.iter().map(|number| found.rows_for(&request(number).collect::<Row>())).collect();
        if !is_for_proof && !self.program.recursions.causes.is_empty() {
            for number in group {
                let known = request(number).zip(&known).map(|(value, &is_known)| is_known.then_some(value)).collect();
                self.refuse_undecided(&Query { predicate, known, columns: Vec::new() })?;
            }
        }
        Ok(rows)
    }

    /// Fails if a query rests on certain facts that a cycle through `unproven` leaves undecided.
    pub(super) fn refuse_undecided(&mut self, query: &Query) -> Result<(), Fault> {
        let Some(note) = self.evaluator.undecided_note(query, self.program, self.terms)? else { return Ok(()) };
        let error = Error::new(Code::UNDECIDED, &note.message)
            .with_hint("a probability needs each world to decide what it rests on");
        Err(note.site().into_iter().fold(error, |error, site| error.at(site.clone(), "")).into())
    }
}
