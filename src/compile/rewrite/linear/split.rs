//! Takes a clause apart into its head call, its tail call, a filter on what those carry along, and the rest.

use crate::compile::analysis::distinct_vars;
use crate::compile::env::CompileEnv;
use crate::compile::ir::{
    Adornment, Atom, Clause, Ending, Leaves, Literal, Pattern, Premise, Sips, Subgoal, Vars, linked_vars, lone_vars,
    surely_bound, vars_of,
};
use crate::compile::rewrite::SipsSource;

/// How to take a call that could be of either kind, as in `P(x,y) :- Q(x,y)`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    Head,
    Tail,
}

pub(super) struct Split {
    pub premise: Premise,
    pub head_call: Option<Subgoal>,
    pub tail_call: Option<Subgoal>,
    pub filter: Option<Sips>,
}

/// The positions of the calls among a clause's steps.
#[derive(Clone, Copy)]
struct Roles {
    head: Option<usize>,
    tail: Option<usize>,
}

impl Roles {
    fn has(self, position: usize) -> bool {
        self.head == Some(position) || self.tail == Some(position)
    }
}

pub(super) fn split(
    premise: Premise,
    preferred: Way,
    source: &mut dyn SipsSource,
    env: CompileEnv<'_>,
) -> Option<Split> {
    let exit = |premise| Some(Split { premise, head_call: None, tail_call: None, filter: None });
    let Some(sips) = premise.sips() else { return exit(premise) };
    let own = sips.clause.head.relation;
    let scc = |predicate| source.analysis().of(predicate).scc;
    let is_call =
        |&position: &usize| sips.steps[position].subgoal().is_some_and(|call| scc(call.key.predicate) == scc(own));
    let calls: Vec<usize> = (0..sips.steps.len()).filter(is_call).collect();
    let mut choices = match calls[..] {
        [] => return exit(premise),
        [only] => [Roles { head: Some(only), tail: None }, Roles { head: None, tail: Some(only) }],
        [one, other] => [Roles { head: Some(one), tail: Some(other) }, Roles { head: Some(other), tail: Some(one) }],
        _ => return None,
    };
    if !matches!(sips.ending, Ending::Derive) {
        return None;
    }
    if preferred == Way::Tail {
        choices.reverse();
    }
    // Where a step may fail or never end, the order decides what is tried, and so it stays.
    let is_harmless = sips.is_complete() && source.is_materializable(own, env);
    choices.into_iter().find_map(|roles| {
        let reordered = if is_harmless { reordered(sips, roles, source, env) } else { None };
        reordered.or_else(|| as_ordered(sips, roles))
    })
}

fn call_at(sips: &Sips, position: usize) -> Option<&Atom> {
    match sips.steps[position].literal() {
        Literal::Atom(atom) => Some(atom),
        _ => None,
    }
}

/// The split in which the head call is the first step and the tail call the last.
fn as_ordered(sips: &Sips, roles: Roles) -> Option<Split> {
    let subgoal_at = |position: usize| {
        call_at(sips, position)?;
        sips.steps[position]
            .subgoal()
            .filter(|call| call.speculative.is_none() && !call.leaves.bound.is_empty())
            .cloned()
    };
    let mut rest = sips.clone();
    let mut tail_call = None;
    if let Some(position) = roles.tail {
        let call = subgoal_at(position)?;
        rest.steps.pop();
        let used = rest.literals().flat_map(Literal::patterns).chain(&sips.leaves.bound).chain(&call.leaves.bound);
        let is_carried = distinct_vars(&sips.leaves.free)?.is_disjoint(&vars_of(used));
        if position != rest.steps.len() || call.leaves.free != sips.leaves.free || !is_carried {
            return None;
        }
        tail_call = Some(call);
    }
    let mut head_call = None;
    if let Some(position) = roles.head {
        head_call = Some(subgoal_at(position).filter(|call| position == 0 && call.leaves.bound == sips.leaves.bound)?);
        rest.steps.remove(0);
    }
    Some(Split { premise: Premise::Clause(Box::new(rest)), head_call, tail_call, filter: None })
}

/// The split that gives the other literals a new order.
fn reordered(sips: &Sips, roles: Roles, source: &mut dyn SipsSource, env: CompileEnv<'_>) -> Option<Split> {
    let head_call = match roles.head {
        Some(position) => Some(as_head_call(call_at(sips, position)?, sips, env)?),
        None => None,
    };
    let tail_call = match roles.tail {
        Some(position) => Some(as_tail_call(call_at(sips, position)?, sips, env)?),
        None => None,
    };
    let others = sips.literals().enumerate().filter(|&(position, _)| !roles.has(position)).map(|(_, literal)| literal);
    // The step leads from `from` to `to`, and the call carries the rest along.
    let from = head_call.as_ref().map_or(&sips.leaves.bound, |call| &call.leaves.free);
    let to = tail_call.as_ref().map_or(&sips.leaves.free, |call| &call.leaves.bound);
    let carried = if tail_call.is_some() { &sips.leaves.free } else { &sips.leaves.bound };
    let mut moving = vars_of(from.iter().chain(to));
    if tail_call.is_some() {
        moving.extend(vars_of(&sips.leaves.bound));
    }
    let moving = linked_vars(others.clone(), moving);
    let filtered = linked_vars(others.clone(), &vars_of(carried) - &moving);
    let (filter, step): (Vec<Literal>, Vec<Literal>) =
        others.cloned().partition(|literal| !literal.vars().is_disjoint(&filtered));
    let known = [&sips.leaves.bound[..], &from[..]].concat();
    if tail_call.is_some() && (!vars_of(carried).is_disjoint(&moving) || invents(&step, &vars_of(&known), to)) {
        return None;
    }
    let has_filter = !filter.is_empty() || tail_call.is_some() && distinct_vars(carried).is_none();
    let mut order =
        |body, bound, free| source.order(Clause { body, ..sips.clause.clone() }, Leaves { bound, free }, env);
    let premise = Premise::Clause(Box::new(order(step, known, to.clone())?));
    let filter = if has_filter { Some(order(filter, carried.clone(), Vec::new())?) } else { None };
    Some(Split { premise, head_call, tail_call, filter })
}

fn as_head_call(atom: &Atom, sips: &Sips, env: CompileEnv<'_>) -> Option<Subgoal> {
    let classify = |arg: &Pattern, _| if sips.leaves.bound.contains(arg) { Adornment::Bound } else { Adornment::Free };
    let call = Subgoal::new(atom, 0, &classify, env.predicates);
    (call.leaves.bound == sips.leaves.bound).then_some(call)
}

fn as_tail_call(atom: &Atom, sips: &Sips, env: CompileEnv<'_>) -> Option<Subgoal> {
    let columns = sips.leaves.columns();
    let lone = lone_vars(sips.literals().flat_map(Literal::patterns).chain(&columns));
    let classify = |arg: &Pattern, _| match arg {
        _ if sips.leaves.free.contains(arg) => Adornment::Free,
        _ if arg.is_one_of(&lone) => Adornment::Ignored,
        _ => Adornment::Bound,
    };
    let call = Subgoal::new(atom, 0, &classify, env.predicates);
    (call.leaves.free == sips.leaves.free && !call.leaves.bound.is_empty()).then_some(call)
}

/// Whether a step could go on for ever, by building the values that it leads `to` from the `known` ones.
fn invents(step: &[Literal], known: &Vars, to: &[Pattern]) -> bool {
    let finite = surely_bound(step, Vars::new());
    !to.iter().all(|leaf| leaf.is_one_of(known) || leaf.is_known(&finite))
}
