//! What rests on undecided facts is undecided too.
//!
//! A predicate holds just its true rows. One that rests on undecided facts gets a twin for its *doubts*, the rows that
//! could hold and are not true, and `unproven` or a fold then holds only where there is no doubt.

use hashbrown::HashSet;

use super::loosen::{Loosened, any_row, leave_out_lost, masked};
use crate::compile::ir::{Atom, Clause, Literal, Origin, PredicateId, StandsFor, Vars, first_vars};
use crate::compile::program::Program;
use crate::diagnostic::{Code, Error, Result, Site};
use crate::term::Terms;

#[derive(Clone)]
pub(super) struct Doubtful {
    doubts: PredicateId,
    /// The true rows and the doubts.
    possible: PredicateId,
    /// A fold over undecided rows could give any value, so the columns that it reaches are left out of both.
    mask: Vec<bool>,
}

impl Program {
    /// Says that a copy in a well-founded recursion may get undecided rows, which are stored as `doubts`.
    pub fn doubt(&mut self, copy: PredicateId, doubts: PredicateId, site: &Site) {
        self.add_doubtful(copy, doubts);
        self.define_possible(copy, site);
    }

    fn add_doubtful(&mut self, id: PredicateId, doubts: PredicateId) {
        let arity = self.predicates[id].key.arity;
        let doubtful = Doubtful { doubts, possible: self.own_helper(arity), mask: vec![false; arity] };
        self.recursions.doubtful.insert(id, doubtful);
    }

    /// The predicate with a predicate's undecided rows, if it may have any, and the columns that it leaves out.
    pub fn doubts_of(&self, predicate: PredicateId) -> Option<(PredicateId, &[bool])> {
        self.recursions.doubtful.get(&predicate).map(|doubtful| (doubtful.doubts, &doubtful.mask[..]))
    }

    fn doubtful(&self, literal: &Literal) -> Option<&Doubtful> {
        self.recursions.doubtful.get(&literal.atom()?.relation)
    }

    /// Gets a stratified SCC ready, once all below it is.
    pub fn make_ready(&mut self, members: &[PredicateId]) {
        self.recursions.ready.extend(members);
        let used = || members.iter().flat_map(|&id| self.predicates[id].dependencies());
        let has_doubts = used().any(|id| self.recursions.doubtful.contains_key(&id));
        let exacting: Vec<PredicateId> =
            used().filter_map(|id| self.recursions.exacting.get(&id)).flatten().copied().collect();
        self.add_exacting(members, exacting);
        if !has_doubts {
            return;
        }
        if members.iter().any(|&id| self.predicates.best(id).is_some() || self.predicates[id].attached.is_some()) {
            return self.refuse_doubts(members);
        }
        self.add_doubts(members);
        for &id in members {
            let written = self.predicates[id].clauses.clone();
            if written
                .iter()
                .flat_map(|clause| &clause.body)
                .any(|literal| literal.needs_complete() && self.doubtful(literal).is_some())
            {
                let guarded = written.iter().map(|clause| self.guarded(clause)).collect();
                self.rewrite(id, guarded);
            }
        }
    }

    fn add_doubts(&mut self, members: &[PredicateId]) {
        for &id in members {
            let doubts = self.own_helper(self.predicates[id].key.arity);
            self.predicates[doubts].stands_for = Some(StandsFor::Guard);
            self.add_doubtful(id, doubts);
        }
        let mut sketches = self.doubt_sketches(members);
        while self.leave_out_more_doubts(&sketches) {
            sketches = self.doubt_sketches(members);
        }
        for (mut clause, lost) in sketches {
            let Doubtful { doubts, mask, .. } = &self.recursions.doubtful[&clause.head.relation];
            if clause.head.args.iter().all(|arg| arg.all_vars(&|var| !lost.contains(&var)))
                && !self.only_reports(&clause)
            {
                clause.body.push(Literal::Absent(clause.head.clone()));
            }
            clause.head = Atom { relation: *doubts, args: masked(&clause.head.args, mask) };
            self.predicates[clause.head.relation].clauses.push(clause);
        }
        for &id in members {
            if let Some(site) = self.predicates[id].clauses.first().map(|clause| clause.origin.site.clone()) {
                self.define_possible(id, &site);
            }
        }
    }

    /// For each antecedent that may be undecided, the clause where it is, with the variables that are lost by that.
    fn doubt_sketches(&self, members: &[PredicateId]) -> Vec<(Clause, Vars)> {
        let mut sketches = Vec::new();
        for clause in members.iter().flat_map(|&id| &self.predicates[id].clauses) {
            if self.only_reports(clause) {
                sketches.push(self.loosened(clause, None));
                continue;
            }
            for position in (0..clause.body.len()).filter(|&at| self.doubtful(&clause.body[at]).is_some()) {
                sketches.push(self.loosened(clause, Some(position)));
            }
        }
        sketches
    }

    fn only_reports(&self, clause: &Clause) -> bool {
        let mut used = clause.body.iter().filter_map(Literal::predicate);
        used.any(|id| self.predicates[id].stands_for == Some(StandsFor::Report))
    }

    fn leave_out_more_doubts(&mut self, sketches: &[(Clause, Vars)]) -> bool {
        let mut has_grown = false;
        for (clause, lost) in sketches {
            let Some(doubtful) = self.recursions.doubtful.get_mut(&clause.head.relation) else { continue };
            has_grown |= leave_out_lost(&clause.head, lost, &mut doubtful.mask);
        }
        has_grown
    }

    /// The clause that holds where each antecedent could, and the one at `undecided` is in doubt. That one comes first.
    fn loosened(&self, written: &Clause, undecided: Option<usize>) -> (Clause, Vars) {
        let mut clause = written.clone();
        let mut body = Loosened::default();
        if let Some(literal) = undecided.map(|position| &written.body[position])
            && let (Some(atom), Some(Doubtful { doubts, mask, .. })) = (literal.atom(), self.doubtful(literal))
        {
            body.keep_key(*doubts, &any_row(atom, mask.len(), &mut clause).args, mask);
        }
        for (position, literal) in written.body.iter().enumerate() {
            match (literal, self.doubtful(literal)) {
                (Literal::Atom(atom), None) if !self.predicates.is_derived(atom.relation) => {
                    body.keep_firm(atom.clone())
                }
                (Literal::Absent(_), _) | (_, None) => body.keep(literal.clone()),
                (Literal::Atom(_), _) if undecided == Some(position) => {}
                (Literal::Atom(atom), Some(Doubtful { possible, mask, .. })) => {
                    body.keep_key(*possible, &atom.args, mask)
                }
                (Literal::Fold { result, .. }, _) => body.lose([result]),
                (Literal::Tally { key, at_least, except }, Some(doubtful)) if !doubtful.mask.contains(&true) => {
                    let key = Atom { relation: doubtful.possible, args: key.args.clone() };
                    body.keep(Literal::Tally { key, at_least: *at_least, except: except.clone() });
                }
                _ => {}
            }
        }
        let lost;
        (clause.body, lost) = body.finish();
        (clause, lost)
    }

    fn define_possible(&mut self, id: PredicateId, site: &Site) {
        let Doubtful { doubts, possible, mask } = self.recursions.doubtful[&id].clone();
        let args = first_vars(mask.len());
        for relation in [id, doubts] {
            let head = Atom { relation: possible, args: masked(&args, &mask) };
            let body = vec![Literal::Atom(Atom { relation, args: args.clone() })];
            self.predicates[possible].clauses.push(Clause::new(head, body, mask.len(), Origin::unstated(site)));
        }
    }

    /// The clause that holds only where what its `unproven` and its folds look at is in no doubt.
    pub(super) fn guarded(&mut self, written: &Clause) -> Clause {
        let mut clause = Clause { body: Vec::new(), ..written.clone() };
        for literal in &written.body {
            clause.body.push(literal.clone());
            let (Some(key), Some(doubtful)) = (literal.atom(), self.doubtful(literal).cloned()) else { continue };
            if !literal.needs_complete() {
                continue;
            }
            let width = key.args.len();
            let mut relation = doubtful.doubts;
            if width < doubtful.mask.len() {
                relation = self.own_helper(width);
                self.predicates[relation].stands_for = Some(StandsFor::Guard);
                let args = first_vars(doubtful.mask.len());
                let head = Atom { relation, args: args[..width].to_vec() };
                let body = vec![Literal::Atom(Atom { relation: doubtful.doubts, args })];
                self.predicates[relation].clauses.push(Clause::new(
                    head,
                    body,
                    doubtful.mask.len(),
                    written.origin.clone(),
                ));
            }
            clause.body.push(Literal::Absent(Atom { relation, args: masked(&key.args, &doubtful.mask[..width]) }));
        }
        clause
    }

    /// The clause that holds where it could, if any antecedent may be undecided.
    pub(super) fn possibly(&self, clause: &Clause) -> Option<Clause> {
        clause.body.iter().any(|literal| self.doubtful(literal).is_some()).then(|| self.loosened(clause, None).0)
    }

    /// Whether the clause's undecided antecedents all have their values.
    pub(super) fn has_plain_doubts(&self, clause: &Clause) -> bool {
        clause.body.iter().all(|literal| {
            self.doubtful(literal)
                .is_none_or(|own| !own.mask.contains(&true) && !matches!(literal, Literal::Fold { .. }))
        })
    }

    /// Makes it an error to ask about these predicates, should anything below them be undecided.
    pub(super) fn refuse_doubts(&mut self, members: &[PredicateId]) {
        let below = self.below(members.iter().copied());
        let copies = below.into_iter().filter(|&id| self.predicates[id].stands_for.is_some());
        let doubts = copies.filter_map(|id| Some(self.recursions.doubtful.get(&id)?.doubts)).collect();
        self.add_exacting(members, doubts);
    }

    fn add_exacting(&mut self, members: &[PredicateId], doubts: Vec<PredicateId>) {
        let doubts: HashSet<PredicateId> = doubts.into_iter().collect();
        for &id in members.iter().filter(|_| !doubts.is_empty()) {
            self.recursions.exacting.entry(id).or_default().extend(&doubts);
        }
    }

    /// Fails if a predicate rests on undecided facts in a way that has no meaning.
    pub fn check_decided(&self, predicate: PredicateId, terms: &Terms) -> Result<()> {
        let mut doubts = self.recursions.exacting.get(&predicate).into_iter().flatten();
        let Some(&doubts) = doubts.find(|&&id| self.predicates[id].facts > 0) else { return Ok(()) };
        let causes = self.recursions.causes.iter().filter(|((own, _), _)| *own == doubts).map(|(_, cause)| cause);
        let Some(cause) = causes.min_by_key(|cause| terms.get(cause.fact)) else { return Ok(()) };
        let message =
            format!("{} lies on a cycle through `unproven`, which leaves it undecided", terms.get(cause.fact));
        Err(Error::new(Code::UNDECIDED, message).at(cause.site.clone(), "").with_hint(
            "`keep-min`, `keep-max`, a fold in a recursion and a procedure's reads need all that they rest on to be decided",
        ))
    }
}
