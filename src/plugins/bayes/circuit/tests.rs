//! Each method, on random circuits, against an enumeration of the variables' states.

use fastrand::Rng;

use super::decision_diagram::{Order, compile};
use super::frontier::{Allowance, sweep};
use super::frontier_plan::Plan;
use super::parts::Parts;
use super::tables::Tables;
use super::*;
use crate::plugins::bayes::inference::{Found, Goal, Real, Search, normalize};
use crate::plugins::interrupt::Interrupt;

fn wide(number: u32) -> Wide {
    Wide::from(&belfrog::Number::from(number))
}

fn some(signals: &[Signal], rng: &mut Rng) -> Signal {
    let recent = signals.len().saturating_sub(if rng.bool() { 4 } else { 40 });
    signals[rng.usize(recent..signals.len())].negated_if(rng.bool())
}

fn random_cycle(signals: &[Signal], rng: &mut Rng) -> Cycle {
    let members = rng.usize(2..7);
    let has_negation = rng.bool();
    let mut rules = Vec::new();
    for head in 0..members {
        for _ in 0..rng.usize(1..4) {
            let premises = (0..rng.usize(..3))
                .map(|_| Signal::of(rng.usize(..members)).negated_if(has_negation && rng.u8(..3) == 0));
            rules.push(CycleRule { head, premises: premises.collect(), guard: [some(signals, rng); 2] });
        }
    }
    Cycle { members, rules }
}

fn random_circuit(rng: &mut Rng) -> (Circuit, Vec<Signal>) {
    let mut circuit = Circuit::default();
    let mut signals = Vec::new();
    let mut variables = Vec::new();
    for _ in 0..rng.usize(1..8) {
        let mut parents = Vec::new();
        if !variables.is_empty() && rng.u8(..3) == 0 {
            parents.extend([variables[rng.usize(..variables.len())], some(&signals, rng).node()]);
            parents.retain(|&parent| parent > 0 && rng.u8(..4) > 0);
        }
        let states = rng.usize(2..5).saturating_sub(rng.usize(..2)).max(2);
        let mut table = Vec::new();
        for _ in 0..parents.iter().map(|&parent| circuit.states(parent)).product::<usize>() {
            let mut row: Vec<Wide> = (0..states).map(|state| wide(rng.u32(u32::from(state == 0)..5))).collect();
            rng.shuffle(&mut row);
            normalize(&mut row);
            table.extend(row);
        }
        let variable = circuit.add(states, &parents, table.into());
        variables.push(variable);
        signals.extend((0..states).map(|state| circuit.is(variable, state)));
        for _ in 0..rng.usize(..5) {
            let inputs: Vec<Signal> = (0..rng.usize(2..5)).map(|_| some(&signals, rng)).collect();
            signals.push(circuit.all(inputs));
        }
        if rng.u8(..12) == 0 {
            signals.extend(circuit.add_cycle(random_cycle(&signals, rng)).concat());
        }
    }
    (circuit, signals)
}

/// The well-founded model of a cycle in one world, as both bounds of each member.
fn well_founded(cycle: &Cycle, holds: impl Fn(Signal) -> bool) -> Vec<usize> {
    let least = |assumed: &[bool]| {
        let mut model = vec![false; cycle.members];
        for rule in cycle.rules.iter().cycle().take(cycle.members * cycle.rules.len()) {
            let is_met =
                |premise: &Signal| if premise.is_negated() { !assumed[premise.node()] } else { model[premise.node()] };
            model[rule.head] |= holds(rule.guard[0]) && rule.premises.iter().all(is_met);
        }
        model
    };
    let lower = (0..=cycle.members).fold(vec![false; cycle.members], |lower, _| least(&least(&lower)));
    lower.iter().zip(least(&lower)).flat_map(|(&lower, upper)| [usize::from(lower), usize::from(upper)]).collect()
}

/// The weight of each joint state of the wanted signals, among the worlds that have the evidence.
type Joint = std::collections::HashMap<Vec<bool>, Wide>;

/// Adds the weight of each world that goes on from the `values` of the first nodes.
fn enumerate(part: &Part, values: &mut Vec<Vec<usize>>, weight: Wide, joint: &mut Joint) {
    let circuit = &part.circuit;
    let holds = |signal: Signal| (values[signal.node()][0] == 1) != signal.is_negated();
    let ways = match circuit.nodes.get(values.len()) {
        None if part.observed.iter().all(|&signal| holds(signal)) => {
            let sum = joint.entry(part.wanted.iter().map(|&signal| holds(signal)).collect()).or_insert(Wide::ZERO);
            *sum = *sum + weight;
            return;
        }
        None => return,
        Some(Node::True) => vec![(vec![1], weight)],
        Some(&Node::Is { variable, state }) => {
            vec![(vec![usize::from(values[variable as usize][0] == state as usize)], weight)]
        }
        Some(Node::All { .. }) => {
            vec![(vec![usize::from(circuit.inputs(values.len()).iter().all(|&input| holds(input)))], weight)]
        }
        Some(&Node::Cycle(number)) => vec![(well_founded(&circuit.cycles[number as usize], holds), weight)],
        Some(&Node::Output { cycle, bound }) => vec![(vec![values[cycle as usize][bound as usize]], weight)],
        Some(&Node::Variable(number)) => {
            let Variable { states, parents, table } = &circuit.variables[number as usize];
            let row = parents.iter().fold(0, |row, &parent| row * circuit.states(parent) + values[parent][0]);
            (0..*states).map(|state| (vec![state], weight * table[row * states + state])).collect()
        }
    };
    for (value, weight) in ways {
        values.push(value);
        enumerate(part, values, weight, joint);
        values.pop();
    }
}

fn by_enumeration(part: &Part) -> Joint {
    let mut joint = Joint::new();
    enumerate(part, &mut Vec::new(), Wide::ONE, &mut joint);
    joint
}

fn weight_where(joint: &Joint, holds: impl Fn(&[bool]) -> bool) -> Wide {
    joint.iter().filter(|(truths, _)| holds(truths)).fold(Wide::ZERO, |sum, (_, &weight)| sum + weight)
}

#[track_caller]
fn assert_agrees(goal: Goal, found: Option<Found>, joint: &Joint, seed: u64) {
    let assert_near = |one: Wide, other: Wide| {
        assert!(one == other || (one.ln() - other.ln()).abs() < 1e-9, "seed {seed}: {one:?} is not {other:?}");
    };
    let total = weight_where(joint, |_| true);
    assert_eq!(found.is_some(), total != Wide::ZERO, "seed {seed}");
    let Some(Found { odds, weight }) = found else { return };
    assert!(joint.keys().all(|truths| truths.len() == odds.len()), "seed {seed}");
    if goal == Goal::Likeliest {
        let truths: Vec<bool> = odds.iter().map(|odds| odds[0] == Wide::ONE).collect();
        assert_near(weight, joint[&truths] / total);
        return assert_near(weight, joint.values().copied().fold(Wide::ZERO, super::super::inference::greater) / total);
    }
    for (position, odds) in odds.into_iter().enumerate() {
        assert_near(odds[0], weight_where(joint, |truths| truths[position]) / total);
        assert_near(odds[1], weight_where(joint, |truths| !truths[position]) / total);
    }
    if goal == Goal::Weight {
        assert_near(weight, total);
    }
}

fn random_question(seed: u64) -> Part {
    let mut rng = Rng::with_seed(seed);
    let (circuit, signals) = random_circuit(&mut rng);
    let [observed, wanted] =
        [0..3, 1..7].map(|count| (0..rng.usize(count)).map(|_| some(&signals, &mut rng)).collect());
    Part { circuit, observed, wanted }
}

#[test]
fn every_method_agrees_with_an_enumeration() {
    let interrupt = Interrupt::default();
    let mut cycles = 0;
    for seed in 0..3000 {
        let whole = random_question(seed);
        let Part { circuit, observed, wanted } = &whole;
        let joint = by_enumeration(&whole);
        for goal in [Goal::Odds, Goal::Weight, Goal::Likeliest] {
            assert_agrees(goal, circuit.infer(goal, observed, wanted, &interrupt).ok().unwrap(), &joint, seed);
        }
        for part in Parts::of(circuit, observed, wanted).map_or(Vec::new(), |parts| parts.parts) {
            let joint = by_enumeration(&part);
            let plan = Plan::of(&part);
            cycles += usize::from(plan.is_none());
            for goal in [Goal::Weight, Goal::Likeliest] {
                for order in [Order::NewestFirst, Order::OldestFirst] {
                    assert_agrees(goal, compile(&part, goal, order, usize::MAX, &interrupt).0.unwrap(), &joint, seed);
                }
                if plan.is_some() {
                    let found = Tables::of(&part).infer(goal, (f64::INFINITY, Search::Thorough), &interrupt);
                    assert_agrees(goal, found.unwrap(), &joint, seed);
                }
            }
            if let Some(plan) = plan {
                let allowance = Allowance { states: usize::MAX, steps: usize::MAX, extra_steps: 0 };
                assert_agrees(Goal::Weight, sweep(&part, &plan, allowance, &interrupt).unwrap(), &joint, seed);
            }
        }
    }
    assert!(cycles > 20, "only {cycles} cycles were too large to unroll");
}

#[test]
fn a_kept_diagram_agrees_with_an_enumeration_after_the_tables_change() {
    let mut kept = 0;
    for seed in 0..1500 {
        let mut part = random_question(seed);
        let Some(diagram) = EvidenceDiagram::of(&part, &Interrupt::default()).unwrap() else { continue };
        let mut rng = Rng::with_seed(seed);
        let is_root = |&node: &usize| part.circuit.variable(node).is_some_and(|variable| variable.parents.is_empty());
        let roots: Vec<usize> = (0..part.circuit.len()).filter(is_root).collect();
        part.wanted.clear();
        for &node in &roots {
            let table = &part.circuit.variable(node).unwrap().table;
            let mut table: Vec<Wide> = table.iter().map(|&share| share * wide(rng.u32(1..9))).collect();
            normalize(&mut table);
            part.wanted.extend((0..table.len()).map(|state| part.circuit.is(node, state)));
            part.set_table(node, table.into());
        }
        let joint = by_enumeration(&part);
        let total = weight_where(&joint, |_| true);
        let found = diagram.posteriors(&part, roots.into_iter());
        assert_eq!(found.is_some(), total != Wide::ZERO, "seed {seed}");
        let Some((weight, posteriors)) = found else { continue };
        assert!((weight.ln() - total.ln()).abs() < 1e-9 && posteriors.len() == part.wanted.len(), "seed {seed}");
        for (position, posterior) in posteriors.into_iter().enumerate() {
            let expected = f64::from_wide(weight_where(&joint, |truths| truths[position]) / total);
            assert!((posterior - expected).abs() < 1e-12, "seed {seed}: {posterior} is not {expected}");
        }
        kept += 1;
    }
    assert!(kept > 1000, "only {kept} diagrams were kept");
}

#[test]
fn estimates_lie_within_their_errors() {
    let (mut far, mut count) = (0, 0);
    for seed in 0..1500 {
        let part = random_question(seed);
        let joint = by_enumeration(&part);
        let total = weight_where(&joint, |_| true);
        let Ok(sampled) = part.circuit.sample(&part.observed, &part.wanted, 3000, &Interrupt::default()) else {
            assert!(f64::from_wide(total) < 0.001, "seed {seed}");
            continue;
        };
        for (position, Estimate { share, error }) in
            sampled.estimates.into_iter().enumerate().filter(|_| total != Wide::ZERO)
        {
            let miss = (share - f64::from_wide(weight_where(&joint, |truths| truths[position]) / total)).abs();
            assert!(miss <= 5.0 * error + 1e-12 && error < 0.05, "seed {seed}: {miss} with an error of {error}");
            count += usize::from(miss > 1e-12);
            far += usize::from(miss > error + 1e-12);
        }
    }
    // About a third of the estimates miss by more than one standard error, unless the errors are overstated.
    assert!((count / 5..count * 2 / 5).contains(&far), "{far} of {count}");
}
