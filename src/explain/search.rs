//! The justifications of some claims, found from those claims backwards, a level at a time.

use super::Explainer;
use super::graph::{Claim, ClaimKind, Justification, JustificationGraph, Premises};
use super::shortest::{Chosen, shortest};
use crate::compile::{Clause, Literal, PredicateId, Row, Var};
use crate::diagnostic::{Code, Error, ErrorKind, Result};
use crate::eval::{Fault, Requests, could_match};
use crate::term::{TermId, row_width};

/// About what a claim or a premise takes besides itself, while the shortest proof is found and written.
const SEARCH_BYTES: usize = 100;
/// The limits are checked after this many justifications.
const CHECKED_JUSTIFICATIONS: usize = 1024;
/// How many claims have their instances listed at once, so that the limit is met before the memory is.
const BATCH: usize = 2048;

/// A search tries every instance of a transitive rule until one claim has this many, or all have this many premises.
const MOST_SPLITS: usize = 64;
const MOST_TRANSITIVE_PREMISES: usize = 1 << 18;

/// A clause, and the helper predicate that lists its instances: the head's arguments, and then these variables.
struct Listed<'c> {
    clause: &'c Clause,
    helper: PredicateId,
    vars: Vec<Var>,
}

impl Explainer<'_> {
    /// Adds the claim that a closed formula holds.
    pub(super) fn add_formula(&mut self, formula: TermId, graph: &mut JustificationGraph) -> Result<usize> {
        self.check_room(graph)?;
        let query = self.program.query(formula, &[], true, self.site, self.terms)?;
        Ok(graph.add(Claim::holds(query.predicate, query.known.iter().flatten().copied().collect()), self.program))
    }

    /// Fails unless the limits leave room to search the graph, and for its lists to double.
    fn check_room(&self, graph: &JustificationGraph) -> Result<()> {
        self.evaluator.watch().check_room((graph.claims.len() + graph.size()) * SEARCH_BYTES)
    }

    /// Grows the graph until nothing beyond it could give a root a lower proof.
    pub(super) fn search(
        &mut self,
        graph: &mut JustificationGraph,
        roots: &[usize],
    ) -> Result<Vec<Option<Chosen>>, Fault> {
        let heights = |chosen: &[Option<Chosen>]| -> Option<Vec<usize>> {
            roots.iter().map(|&root| Some(chosen[root]?.height)).collect()
        };
        let mut checked_size = 0;
        loop {
            self.expand_level(graph)?;
            if graph.is_expanded() {
                return Ok(shortest(graph, graph.claims.len()));
            }
            if graph.size() > checked_size + checked_size / 2 {
                checked_size = graph.size();
                let chosen = shortest(graph, graph.claims.len());
                let found = heights(&chosen);
                if found.is_some() && found == heights(&shortest(graph, graph.expanded)) {
                    return Ok(chosen);
                }
            }
        }
    }

    /// Finds the justifications of all the claims that have none yet.
    fn expand_level(&mut self, graph: &mut JustificationGraph) -> Result<(), Fault> {
        let mut level: Vec<usize> = (graph.expanded..graph.claims.len()).collect();
        graph.expanded = graph.claims.len();
        let key = |number: usize| (graph.claims[number].kind, graph.claims[number].predicate);
        level.sort_by_key(|&number| key(number));
        let groups: Vec<&[usize]> = level.chunk_by(|&left, &right| key(left) == key(right)).collect();
        for group in groups {
            self.expand(group, graph)?;
        }
        Ok(())
    }

    /// Expands claims that share their kind and their predicate.
    fn expand(&mut self, group: &[usize], graph: &mut JustificationGraph) -> Result<(), Fault> {
        self.check_room(graph)?;
        let Claim { kind, predicate, .. } = graph.claims[group[0]];
        match kind {
            ClaimKind::Holds => self.expand_atoms(group, predicate, graph),
            ClaimKind::Call { denied, .. } if graph.is_step[group[0]] => {
                self.expand_calls(group, predicate, denied, graph)
            }
            ClaimKind::Forall if let Some(confirmations) = self.program.predicates[predicate].confirmations => {
                self.expand_counts(group, confirmations, graph.claims[group[0]].row.len(), None, graph)
            }
            ClaimKind::Call { .. } | ClaimKind::Comparison | ClaimKind::Absent | ClaimKind::Forall => {
                graph.grant(group);
                Ok(())
            }
            ClaimKind::Fold => {
                let key_width = graph.claims[group[0]].row.len() - 1;
                self.expand_counts(group, predicate, key_width, None, graph)
            }
            ClaimKind::Tally { key_width, at_least } => {
                self.expand_counts(group, predicate, key_width, Some(at_least), graph)
            }
        }
    }

    fn expand_atoms(
        &mut self,
        group: &[usize],
        predicate: PredicateId,
        graph: &mut JustificationGraph,
    ) -> Result<(), Fault> {
        self.evaluator.take_changes(self.program, self.terms)?;
        let store = self.program.predicates.store_of(predicate);
        let is_fact = |&number: &usize| !self.evaluator.facts(store, &graph.claims[number].row).is_empty();
        let (facts, derived): (Vec<usize>, Vec<usize>) = group.iter().copied().partition(is_fact);
        graph.grant(&facts);
        if graph.is_linkwise && self.expand_links(&derived, predicate, graph)? || derived.is_empty() {
            return Ok(());
        }
        for number in 0..self.program.predicates[predicate].clauses.len() {
            self.expand_clause(&derived, predicate, number, graph)?;
        }
        Ok(())
    }

    fn expand_clause(
        &mut self,
        group: &[usize],
        predicate: PredicateId,
        number: usize,
        graph: &mut JustificationGraph,
    ) -> Result<(), Fault> {
        let clause = &self.program.predicates[predicate].clauses[number];
        let could_give = |&claim: &usize| {
            let mut pairs = clause.head.args.iter().zip(&graph.claims[claim].row);
            pairs.all(|(arg, &value)| could_match(arg, value, self.terms))
        };
        let group: Vec<usize> = group.iter().copied().filter(could_give).collect();
        if group.is_empty() {
            return Ok(());
        }
        let mut clause = clause.clone();
        let (helper, vars) = self.program.instances(predicate, number, &Vec::from_iter(0..clause.body.len()));
        let circular = self.program.circular_range(predicate);
        clause.body.retain(|literal| literal.predicate().is_none_or(|id| !circular.contains(&id)));
        self.add_instances(&group, &Listed { clause: &clause, helper, vars }, graph)
    }

    /// If the predicate is transitive: each of these claims is a link, or a link and then a path.
    fn expand_links(
        &mut self,
        group: &[usize],
        predicate: PredicateId,
        graph: &mut JustificationGraph,
    ) -> Result<bool, Fault> {
        let Some(links) = self.program.predicates[predicate].links else { return Ok(false) };
        let Some((clause, (helper, vars))) = self.program.step_instances(predicate) else { return Ok(false) };
        for &claim in group {
            let link = graph.add(Claim::holds(links, graph.claims[claim].row.clone()), self.program);
            graph.justify(claim, None, Premises::from_elem(link, 1));
        }
        self.add_instances(group, &Listed { clause: &clause, helper, vars }, graph)?;
        Ok(true)
    }

    /// Justifies each claim by every instance of a clause that gives it.
    fn add_instances(
        &mut self,
        group: &[usize],
        listed: &Listed<'_>,
        graph: &mut JustificationGraph,
    ) -> Result<(), Fault> {
        let head = &listed.clause.head;
        let width = row_width(head.args.len() + listed.vars.len());
        for batch in group.chunks(BATCH) {
            let found = self.instances(batch, listed, graph)?;
            let may_swamp = !graph.is_linkwise && self.program.transitive_rule(head.relation).is_some();
            for (&claim, cells) in batch.iter().zip(found) {
                let rows = cells.chunks_exact(width);
                if may_swamp && (rows.len() > MOST_SPLITS || graph.size() > MOST_TRANSITIVE_PREMISES) {
                    graph.is_linkwise = true;
                    let message = "a transitive rule gives too many proofs to compare them all";
                    return Err(Error::new(Code::SIZE_LIMIT, message).into());
                }
                for row in rows {
                    self.add_instance(claim, listed, &row[head.args.len()..], graph)?;
                }
            }
        }
        Ok(())
    }

    fn add_instance(
        &mut self,
        claim: usize,
        listed: &Listed<'_>,
        values: &[TermId],
        graph: &mut JustificationGraph,
    ) -> Result<()> {
        let value = |var: Var| listed.vars.binary_search(&var).map_or(TermId::HOLE, |column| values[column]);
        let claims = self.premises_of(listed.clause, &value)?;
        let premises = claims.into_iter().map(|premise| graph.add(premise, self.program)).collect();
        graph.justify(claim, Some(listed.clause.origin.formula), premises);
        if graph.justifications.len().is_multiple_of(CHECKED_JUSTIFICATIONS) {
            self.check_room(graph)?;
        }
        if graph.size() > self.most_premises {
            let most = self.most_premises;
            let message = format!("finding the shortest proof takes more premises than the limit of {most}");
            return Err(Error::new(Code::SIZE_LIMIT, message));
        }
        Ok(())
    }

    /// For each claim, the instances of a clause that give it, end to end.
    fn instances(
        &mut self,
        batch: &[usize],
        listed: &Listed<'_>,
        graph: &mut JustificationGraph,
    ) -> Result<Vec<Vec<TermId>>, Fault> {
        let width = listed.clause.head.args.len();
        match self.rows(batch, listed.helper, width, &[], graph) {
            Err(fault) if fault.error.kind() == ErrorKind::Input => {}
            found => return found,
        }
        // A premise that holds for every value of a variable that nothing else uses is shown for one.
        let arbitrary = self.arbitrary_columns(listed);
        match self.rows(batch, listed.helper, width, &arbitrary, graph) {
            // The answers did not depend on a clause that fails, or they would have failed too.
            Err(fault) if fault.error.kind() == ErrorKind::Input => Ok(Vec::new()),
            found => found,
        }
    }

    /// The columns of the variables that occur once, in an atom whose rows can't all be listed.
    fn arbitrary_columns(&mut self, listed: &Listed<'_>) -> Vec<usize> {
        let Clause { head, body, .. } = listed.clause;
        let mut columns = Vec::new();
        for (position, &var) in listed.vars.iter().enumerate() {
            let users: Vec<&Literal> = body.iter().filter(|literal| literal.vars().contains(&var)).collect();
            if let [only] = users[..]
                && let Some(atom) = only.atom()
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
    fn rows(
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
        let found = self.evaluator.solve_all(requests, graph.patience, self.program, self.terms)?;
        graph.is_partial |= found.is_partial;
        Ok(group.iter().map(|number| found.rows_for(&request(number).collect::<Row>())).collect())
    }

    /// A fold rests on all the rows under its key, and a tally on enough of them.
    fn expand_counts(
        &mut self,
        group: &[usize],
        predicate: PredicateId,
        key_width: usize,
        at_least: Option<usize>,
        graph: &mut JustificationGraph,
    ) -> Result<(), Fault> {
        let arity = self.program.predicates[predicate].key.arity;
        for (&claim, cells) in group.iter().zip(self.rows(group, predicate, key_width, &[], graph)?) {
            let except = graph.claims[claim].row.clone();
            let counted = cells.chunks_exact(arity).filter(|&row| at_least.is_none() || *row != *except);
            let premises: Premises =
                counted.map(|row| graph.add(Claim::holds(predicate, row.into()), self.program)).collect();
            graph.push(Justification { claim, rule: None, needed: at_least.unwrap_or(premises.len()), premises });
        }
        Ok(())
    }

    /// A call rests on what its procedure's account names.
    fn expand_calls(
        &mut self,
        group: &[usize],
        procedure: PredicateId,
        denied: bool,
        graph: &mut JustificationGraph,
    ) -> Result<(), Fault> {
        let is_open = |&number: &usize| denied && graph.claims[number].row.iter().any(|&id| self.terms.has_holes(id));
        let (open, closed): (Vec<usize>, Vec<usize>) = group.iter().copied().partition(is_open);
        graph.grant(&open);
        let Some(helper) = self.program.account(procedure, denied, self.site) else { return Ok(()) };
        if closed.is_empty() {
            return Ok(());
        }
        let width = self.program.predicates[procedure].key.arity;
        for (&claim, cells) in closed.iter().zip(self.rows(&closed, helper, width, &[], graph)?) {
            // An item of an account is its position, which is negated for a remark, and then its term.
            let mut items: Vec<[TermId; 2]> =
                cells.chunks_exact(width + 2).map(|row| [row[width], row[width + 1]]).collect();
            items.sort_unstable();
            if items.is_empty() && matches!(graph.claims[claim].kind, ClaimKind::Call { in_expression: true, .. }) {
                graph.is_step[claim] = false;
            }
            let mut premises = Premises::new();
            for [position, term] in items {
                if position.is_negated() {
                    graph.remarks.entry(claim).or_default().push(term);
                } else {
                    premises.push(self.add_formula(term, graph)?);
                }
            }
            graph.justify(claim, None, premises);
        }
        Ok(())
    }
}
