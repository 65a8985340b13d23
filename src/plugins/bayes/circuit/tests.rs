//! Each method, on random circuits, against an enumeration of the variables' states.

use fastrand::Rng;

use super::decision_diagram::{Order, compile};
use super::frontier::{Allowance, sweep};
use super::frontier_plan::Plan;
use super::parts::Parts;
use super::tables::Tables;
use super::*;
use crate::plugins::bayes::inference::{Search, normalize};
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

/// Adds the weight of each world that goes on from the `values` of the first nodes.
fn enumerate(part: &Part, values: &mut Vec<Vec<usize>>, weight: Wide, odds: &mut [Odds], total: &mut Wide) {
    let circuit = &part.circuit;
    let holds = |signal: Signal| (values[signal.node()][0] == 1) != signal.is_negated();
    let ways = match circuit.nodes.get(values.len()) {
        None if part.observed.iter().all(|&signal| holds(signal)) => {
            *total = *total + weight;
            for (odds, &signal) in odds.iter_mut().zip(&part.wanted) {
                odds[usize::from(!holds(signal))] = odds[usize::from(!holds(signal))] + weight;
            }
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
        enumerate(part, values, weight, odds, total);
        values.pop();
    }
}

fn by_enumeration(part: &Part) -> Posteriors {
    let mut odds = vec![[Wide::ZERO; 2]; part.wanted.len()];
    let mut total = Wide::ZERO;
    enumerate(part, &mut Vec::new(), Wide::ONE, &mut odds, &mut total);
    (total != Wide::ZERO).then(|| odds.into_iter().map(|odds| odds.map(|share| share / total)).collect())
}

#[track_caller]
fn assert_agrees(found: Posteriors, expected: &Posteriors, seed: u64) {
    assert_eq!(found.as_ref().map(Vec::len), expected.as_ref().map(Vec::len), "seed {seed}");
    for (one, other) in
        found.unwrap_or_default().concat().into_iter().zip(expected.clone().unwrap_or_default().concat())
    {
        assert!(one == other || (one.ln() - other.ln()).abs() < 1e-9, "seed {seed}: {one:?} is not {other:?}");
    }
}

#[test]
fn every_method_agrees_with_an_enumeration() {
    let interrupt = Interrupt::default();
    let mut cycles = 0;
    for seed in 0..3000 {
        let mut rng = Rng::with_seed(seed);
        let (circuit, signals) = random_circuit(&mut rng);
        let [observed, wanted]: [Vec<Signal>; 2] =
            [0..3, 1..5].map(|count| (0..rng.usize(count)).map(|_| some(&signals, &mut rng)).collect());
        let found = circuit.posteriors(&observed, &wanted, &interrupt).ok().unwrap();
        let parts = Parts::of(&circuit, &observed, &wanted).map_or(Vec::new(), |parts| parts.parts);
        assert_agrees(found, &by_enumeration(&Part { circuit, observed, wanted }), seed);
        for part in parts {
            let expected = by_enumeration(&part);
            for order in [Order::NewestFirst, Order::OldestFirst] {
                assert_agrees(compile(&part, order, usize::MAX, &interrupt).0.unwrap(), &expected, seed);
            }
            let Some(plan) = Plan::of(&part) else {
                cycles += 1;
                continue;
            };
            assert_agrees(
                sweep(&part, &plan, Allowance { states: usize::MAX, steps: usize::MAX, extra_steps: 0 }, &interrupt)
                    .unwrap(),
                &expected,
                seed,
            );
            assert_agrees(
                Tables::of(&part).posteriors(f64::INFINITY, Search::Thorough, &interrupt).unwrap(),
                &expected,
                seed,
            );
        }
    }
    assert!(cycles > 20, "only {cycles} cycles were too large to unroll");
}
