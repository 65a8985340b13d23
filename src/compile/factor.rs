//! Cheaper goals for recursions that magic sets alone would make quadratic.

use hashbrown::HashSet;

use super::clause::Literal;
use super::goals::Goals;
use super::pattern::{Pattern, Vars, vars_of};
use super::rule::TableId;
use super::sequence::{Ending, Sequence, Step};
use super::shape::{Adornment, Leaves};
use super::study::{AdornedPredicate, Environment};
use super::subgoal::Subgoal;

impl Sequence {
    fn subgoals(&self) -> impl Iterator<Item = &Subgoal> {
        self.steps.iter().filter_map(|step| if let Step::Derived(_, subgoal) = step { Some(subgoal) } else { None })
    }

    /// The last step, if it asks a goal and hands its answers up unchanged.
    pub(super) fn tail_call(&self) -> Option<&Subgoal> {
        let [before @ .., Step::Derived(Literal::Atom(_), subgoal)] = &self.steps[..] else { return None };
        let mut used: Vars = before.iter().flat_map(|step| step.literal().vars()).collect();
        used.extend(vars_of(self.leaves.bound.iter().chain(&subgoal.leaves.bound)));
        let passes_through = subgoal.leaves.free == self.leaves.free
            && self.leaves.free.iter().all(|leaf| matches!(leaf, Pattern::Var(var, _) if used.insert(*var)));
        (passes_through && matches!(self.ending, Ending::Derive)).then_some(subgoal)
    }

    /// The most rows for one binding that any of the steps finds among the facts.
    fn fan_out(&self, context: Environment<'_>) -> usize {
        let (mut bound, mut widest) = (vars_of(&self.leaves.bound), 1);
        for step in &self.steps {
            if let Literal::Atom(atom) = step.literal() {
                let key: Vec<usize> = (0..atom.args.len()).filter(|&at| atom.args[at].is_known(&bound)).collect();
                widest = widest
                    .max(context.statistics.fan_out(TableId::Facts(context.predicates.store_of(atom.relation)), &key));
            }
            bound.extend(step.literal().vars());
        }
        widest
    }
}

impl Goals {
    /// The goal's sequences that use its own recursion, each with the subgoals that do.
    fn recursions(&mut self, key: &AdornedPredicate, context: Environment<'_>) -> Vec<(Sequence, Vec<Subgoal>)> {
        let sequences = self.studies.sequences(key, context);
        let component = |key: &AdornedPredicate| self.studies.analysis.of(key.predicate).component;
        let with_subgoals = |sequence: Sequence| {
            let own: Vec<_> =
                sequence.subgoals().filter(|subgoal| component(&subgoal.key) == component(key)).cloned().collect();
            (!own.is_empty()).then_some((sequence, own))
        };
        sequences.into_iter().filter_map(with_subgoals).collect()
    }

    /// The goals of a recursion that has only tail calls, `key` first. It then needs no answers for
    /// the values that it passes through, only the list of those values for each demand.
    pub(super) fn tail_recursion(
        &mut self,
        key: &AdornedPredicate,
        context: Environment<'_>,
    ) -> Option<Vec<AdornedPredicate>> {
        if key.count(&Adornment::Bound) == 0 || key.count(&Adornment::Free) == 0 {
            return None;
        }
        let (mut members, mut seen) = (vec![key.clone()], HashSet::<_>::from([key.clone()]));
        let (mut next, mut has_calls) = (0, false);
        while let Some(member) = members.get(next) {
            for (sequence, own) in self.recursions(member, context) {
                let [only] = &own[..] else { return None };
                let call = sequence.tail_call().filter(|call| call.key == only.key && call.gamble.is_none())?;
                call.leaves.bound.first()?;
                members.extend(seen.insert(call.key.clone()).then(|| call.key.clone()));
                has_calls = true;
            }
            next += 1;
        }
        has_calls.then_some(members)
    }

    /// The subgoal with one argument left open, where that lets its recursion run the narrower way.
    /// To see whether a is under b in a hierarchy, it is better to climb from a than to descend from b.
    pub(super) fn narrowed(&mut self, subgoal: Subgoal, args: &[Pattern], context: Environment<'_>) -> Subgoal {
        let key = &subgoal.key;
        if args.len() < 2
            || key.shapes.iter().any(|shape| *shape != Adornment::Bound)
            || !self.studies.is_materializable(key.predicate, context)
        {
            return subgoal;
        }
        let fan_out =
            |recursions: &[(Sequence, _)]| recursions.iter().map(|(sequence, _)| sequence.fan_out(context)).max();
        let Some(mut narrowest) = fan_out(&self.recursions(key, context)) else { return subgoal };
        let mut chosen = None;
        for position in (0..args.len()).filter(|&position| key.steady != Some(position)) {
            let mut relaxed = AdornedPredicate { steady: None, ..key.clone() };
            relaxed.shapes[position] = Adornment::Free;
            let recursions = self.recursions(&relaxed, context);
            let asks_nothing_new = |(sequence, own): &(Sequence, Vec<Subgoal>)| {
                own.iter().all(|subgoal| subgoal.key == relaxed && subgoal.leaves.bound == sequence.leaves.bound)
            };
            if let Some(fan_out) =
                fan_out(&recursions).filter(|&fan_out| fan_out < narrowest && recursions.iter().all(asks_nothing_new))
            {
                let mut bound = args.to_vec();
                let free = vec![bound.remove(position)];
                (narrowest, chosen) =
                    (fan_out, Some(Subgoal { key: relaxed, leaves: Leaves { bound, free }, ..subgoal.clone() }));
            }
        }
        chosen.unwrap_or(subgoal)
    }
}
