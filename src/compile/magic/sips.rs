//! Chooses a clause's SIPS: the order in which its antecedents pass values to each other.

mod diagonal;
mod fallback;
mod priority;

use super::adorn::Bindings;
use super::oracle::Oracle;
use super::specialize::Instance;
use crate::compile::analysis::unbound_error;
use crate::compile::ir::{
    Atom, Clause, Ending, Leaves, Literal, Objection, Pattern, Refusal, Safety, Sips, SipsStep, Vars, call_mode,
    lone_vars,
};
use crate::procedure::Binding;
use crate::term::TermId;
use fallback::{counts_nothing, for_empty_groups};
use priority::Priority;

/// The clause's order. It has several where each lists some of the answers.
pub(super) fn order_clause(instance: Instance<'_>, oracle: &mut Oracle<'_>) -> Vec<Sips> {
    let mut orders = Vec::new();
    let mut counts = Vars::new();
    Orderer::new(instance.clone(), oracle).run(&mut orders, &mut counts);
    for variant in for_empty_groups(&instance, &counts, oracle.scene()) {
        let first = orders.len();
        Orderer::new(variant, oracle).run(&mut orders, &mut Vars::new());
        for order in &mut orders[first..] {
            order.safety = None;
            if matches!(order.ending, Ending::Derive) {
                order.ending = Ending::Ask;
            }
        }
    }
    orders
}

/// The orders for an instance of an objection's clause, unless its evidence can't be had.
pub(super) fn order_objection(instance: Instance<'_>, objection: &Objection, oracle: &mut Oracle<'_>) -> Vec<Sips> {
    let witness = instance.clause.body.last().map_or(Vec::new(), Literal::patterns).into_iter().cloned().collect();
    let refusal = Refusal { witness, describe: objection.describe.clone() };
    let ending = if objection.unless_derived { Ending::RefuseUnlessDerived(refusal) } else { Ending::Refuse(refusal) };
    let mut orderer = Orderer::new(instance, oracle);
    orderer.draft.objection = Some((objection.evidence, ending));
    let mut orders = Vec::new();
    orderer.run(&mut orders, &mut Vars::new());
    orders
}

/// An order in the making.
#[derive(Clone)]
struct Unfinished {
    rest: Vec<Literal>,
    steps: Vec<SipsStep>,
    clause: Clause,
    leaves: Leaves,
    safety: Safety,
    /// For an objection: how many of the last literals in `rest` are its evidence, and how it ends.
    objection: Option<(usize, Ending)>,
}

struct Orderer<'s, 'a> {
    bindings: Bindings<'s>,
    draft: Unfinished,
    oracle: &'s mut Oracle<'a>,
}

impl<'s, 'a> Orderer<'s, 'a> {
    fn new(instance: Instance<'s>, oracle: &'s mut Oracle<'a>) -> Self {
        let bindings = Bindings::new(&instance, oracle.env.predicates);
        let Instance { mut clause, leaves, .. } = instance;
        let rest = std::mem::take(&mut clause.body);
        let draft = Unfinished { rest, steps: Vec::new(), clause, leaves, safety: Safety::Complete, objection: None };
        Self { bindings, draft, oracle }
    }

    /// Adds the orders that go on from here.
    fn run(mut self, orders: &mut Vec<Sips>, counts: &mut Vars) {
        while !self.draft.rest.is_empty() {
            let is_placed = self.place_best()
                || !self.has_evidence()
                    && (self.place_ignoring() || self.place_diagonal() || self.fall_back(orders, counts));
            if !is_placed {
                break;
            }
        }
        orders.extend(self.finish());
    }

    /// Whether this is an objection that needs no more, though more may narrow it down.
    fn has_evidence(&self) -> bool {
        matches!(self.draft.objection, Some((0, _)))
    }

    fn finish(self) -> Option<Sips> {
        let Unfinished { rest, steps, clause, mut leaves, mut safety, objection } = self.draft;
        let bound = &self.bindings.bound;
        let env = self.oracle.env;
        let has_head = |leaves: &Leaves| leaves.free.iter().all(|leaf| leaf.is_known(bound));
        if let Some((evidence, ending)) = objection {
            let ending = match ending {
                Ending::RefuseUnlessDerived(refusal) if !has_head(&leaves) => Ending::Refuse(refusal),
                ending => ending,
            };
            return (evidence == 0).then_some(Sips { safety: None, clause, leaves, steps, ending });
        }
        if env.predicates[self.bindings.goal.predicate].key.name.allows_holes() && !has_head(&leaves) {
            // A row with holes says less than its instances do, so it must not answer a narrower goal.
            safety = safety.max(Safety::Partial);
            for leaf in &mut leaves.free {
                *leaf = leaf.with_holes(bound);
            }
        }
        let (ending, least) = if rest.is_empty() && has_head(&leaves) {
            (Ending::Derive, Safety::Complete)
        } else if clause.optional {
            (Ending::Drop, Safety::Partial)
        } else {
            let fold = rest.iter().find(|literal| counts_nothing(literal));
            let call = rest.iter().find(|literal| matches!(literal, Literal::Call { .. }));
            let error = unbound_error(&clause, fold.or(call).or(rest.first()), bound, env.terms);
            (Ending::Refuse(error.into()), Safety::Refused)
        };
        Some(Sips { safety: Some(safety.max(least)), clause, leaves, steps, ending })
    }

    fn place_best(&mut self) -> bool {
        let mut best: Option<((Priority, usize), usize, SipsStep)> = None;
        for position in 0..self.draft.rest.len() {
            let Some(priority) =
                self.priority(position).filter(|priority| best.as_ref().is_none_or(|(other, ..)| priority < other))
            else {
                continue;
            };
            if let Some(step) = self.step(position, &Vars::new()).filter(|step| self.is_safe(step)) {
                best = Some((priority, position, step));
                if priority.0 == Priority::Filter {
                    break;
                }
            }
        }
        // A last resort may miss answers, so its own must not stand in for those of a narrower goal.
        let too_far = if self.has_evidence() { Priority::Premature } else { Priority::LastResort };
        match best {
            Some(((priority, _), position, step)) if priority < too_far => {
                let step = self.narrowed_to_diagonal(step);
                self.place(position, step);
                true
            }
            _ => false,
        }
    }

    /// Places an atom that has infinitely many rows, but only in variables that nothing else uses.
    fn place_ignoring(&mut self) -> bool {
        let ignored = lone_vars(self.draft.rest.iter().flat_map(Literal::patterns).chain(&self.draft.leaves.free));
        for position in 0..self.draft.rest.len() {
            if matches!(self.draft.rest[position], Literal::Atom(_))
                && let Some(step) = self.step(position, &ignored)
                && self.is_safe(&step)
            {
                self.place(position, step);
                return true;
            }
        }
        false
    }

    /// A key with fresh variables for its predicate's other arguments.
    fn widened(&mut self, key: &Atom) -> Atom {
        let mut atom = key.clone();
        atom.args
            .resize_with(self.oracle.env.predicates[key.relation].key.arity, || self.draft.clause.fresh_var().into());
        atom
    }

    fn is_safe(&mut self, step: &SipsStep) -> bool {
        step.subgoal().is_none_or(|subgoal| self.oracle.is_safe(&subgoal.key))
    }

    fn step(&mut self, position: usize, ignored: &Vars) -> Option<SipsStep> {
        self.step_for(self.draft.rest[position].clone(), ignored)
    }

    fn step_for(&mut self, literal: Literal, ignored: &Vars) -> Option<SipsStep> {
        match (&literal, literal.atom()) {
            (Literal::Call { attached, args, denied, .. }, _) if attached.signature.is_tabled() => {
                let mode = &attached.signature.modes[call_mode(&literal, &self.bindings.bound)?];
                let request = args.iter().zip(mode.bindings()).map(|(arg, binding)| match binding {
                    Binding::Computed if !denied => Pattern::Const(TermId::HOLE),
                    _ => arg.with_holes(&self.bindings.bound),
                });
                Some(SipsStep::Tabled(literal.clone(), request.collect()))
            }
            (_, Some(atom)) if self.oracle.env.predicates.is_derived(atom.relation) => {
                let atom = self.widened(atom);
                let subgoal = self.bindings.subgoal(&literal, &atom, ignored, self.oracle);
                Some(SipsStep::Derived(literal, subgoal))
            }
            _ => Some(SipsStep::Direct(literal)),
        }
    }

    fn place(&mut self, position: usize, step: SipsStep) {
        if let Some((evidence, _)) = &mut self.draft.objection
            && position + *evidence >= self.draft.rest.len()
        {
            *evidence -= 1;
        }
        self.draft.rest.remove(position);
        self.take_step(step);
    }

    fn take_step(&mut self, step: SipsStep) {
        self.bindings.take(&step, self.oracle);
        self.draft.steps.push(step);
    }
}
