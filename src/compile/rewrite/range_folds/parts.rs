//! The ways to part a fold's conditions: those on the group alone, those on the rows alone, and those on both.

use crate::compile::env::CompileEnv;
use crate::compile::ir::{CallKind, Literal, Sips, SipsStep, Vars, call_kind, vars_of};
use crate::compile::rewrite::levels::SipsSource;

/// Each step that lists values may lie on either side, and only so many are tried on both.
const MOST_LISTING: usize = 6;

#[derive(Default)]
pub(super) struct Parts {
    /// The steps that follow from the group.
    pub outer: Vec<SipsStep>,
    pub outer_vars: Vars,
    pub has_one_outer_solution: bool,
    /// The steps that give the rows. The variables that they share with the outer ones are given to them.
    pub inner: Vec<SipsStep>,
    pub inner_vars: Vars,
    pub mixed: Vec<Literal>,
}

/// A step, and what decides where it may go.
struct Placed<'a> {
    step: &'a SipsStep,
    vars: Vars,
    /// The variables that must have values first.
    inputs: Vars,
    is_listing: bool,
    /// Whether it may meet values that the steps before it would have ruled out.
    is_harmless: bool,
}

/// The partitions that have mixed steps, those with the fewest outer ones first.
pub(super) fn partitions(sips: &Sips, source: &mut dyn SipsSource, env: CompileEnv<'_>) -> Vec<Parts> {
    let group = vars_of(&sips.leaves.bound);
    let mut known = group.clone();
    let mut steps = Vec::new();
    for step in &sips.steps {
        steps.push(describe(step, &known, source, env));
        known.extend(step.literal().vars());
    }
    let listing: Vec<usize> = (0..steps.len()).filter(|&at| steps[at].is_listing).take(MOST_LISTING).collect();
    let subset = |mask: usize| (0..listing.len()).filter(|bit| mask >> bit & 1 == 1).map(|bit| listing[bit]).collect();
    let mut choices: Vec<Vec<usize>> = (0..1 << listing.len()).map(subset).collect();
    choices.sort_by_key(Vec::len);
    choices.iter().filter_map(|chosen| partition(&steps, &group, chosen)).collect()
}

fn describe<'a>(step: &'a SipsStep, known: &Vars, source: &mut dyn SipsSource, env: CompileEnv<'_>) -> Placed<'a> {
    let literal = step.literal();
    let vars = literal.vars();
    let is_generator = call_kind(literal, known) == Some(CallKind::Generator);
    let inputs = match literal {
        Literal::Atom(_) => step.subgoal().map_or_else(Vars::new, |subgoal| vars_of(&subgoal.leaves.bound)),
        _ => &vars & known,
    };
    let is_harmless = match (step, literal) {
        (SipsStep::Tabled(..), _) => false,
        (SipsStep::Derived(_, subgoal), _) => source.is_materializable(subgoal.key.predicate, env),
        (_, Literal::Call { attached, .. }) => attached.signature.never_fails && !is_generator,
        _ => true,
    };
    let is_listing = is_generator || matches!(literal, Literal::Atom(_) | Literal::Tally { .. });
    Placed { step, vars, inputs, is_listing, is_harmless }
}

/// The partition in which the listing steps at the `chosen` positions are the outer ones.
fn partition(steps: &[Placed<'_>], group: &Vars, chosen: &[usize]) -> Option<Parts> {
    let mut parts = Parts { outer_vars: group.clone(), has_one_outer_solution: chosen.is_empty(), ..Parts::default() };
    let mut others = Vec::new();
    for (position, placed) in steps.iter().enumerate() {
        let is_ready = placed.inputs.is_subset(&parts.outer_vars);
        if !chosen.contains(&position) && (placed.is_listing || !is_ready) {
            others.push(placed);
        } else if is_ready && (placed.is_harmless || others.is_empty()) {
            parts.outer.push(placed.step.clone());
            parts.outer_vars.extend(&placed.vars);
        } else {
            return None;
        }
    }

    let atoms = others.iter().filter(|placed| matches!(placed.step.literal(), Literal::Atom(_)));
    let keys = &atoms.flat_map(|placed| &placed.vars).copied().collect::<Vars>() & &parts.outer_vars;
    parts.inner_vars.clone_from(&keys);
    for placed in others {
        if !placed.inputs.is_subset(&parts.inner_vars) {
            let SipsStep::Direct(literal) = placed.step else { return None };
            parts.mixed.push(literal.clone());
        } else if placed.is_harmless || parts.mixed.is_empty() {
            parts.inner.push(placed.step.clone());
            parts.inner_vars.extend(&placed.vars);
        } else {
            return None;
        }
    }
    (!parts.mixed.is_empty() && &parts.inner_vars & &parts.outer_vars == keys).then_some(parts)
}
