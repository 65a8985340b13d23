//! Every world of a program, each with its well-founded model.

use std::collections::{BTreeMap, BTreeSet};

use super::programs::{Fact, Statement};

const MOST_WORLDS: usize = 3000;

pub struct World {
    pub weight: f64,
    pub truths: BTreeSet<Fact>,
    pub undecided: BTreeSet<Fact>,
}

struct Rule {
    head: usize,
    body: Vec<(usize, bool)>,
    choice: Option<(usize, usize)>,
}

fn least(rules: &[&Rule], assumed: &[bool]) -> Vec<bool> {
    let mut model = vec![false; assumed.len()];
    loop {
        let is_met = |rule: &&&Rule| {
            rule.body.iter().all(|&(atom, is_unproven)| if is_unproven { !assumed[atom] } else { model[atom] })
        };
        let heads: Vec<usize> =
            rules.iter().filter(|rule| !model[rule.head]).filter(is_met).map(|rule| rule.head).collect();
        if heads.is_empty() {
            return model;
        }
        heads.into_iter().for_each(|head| model[head] = true);
    }
}

/// There are none if they are too many.
pub fn worlds(program: &[Statement]) -> Option<Vec<World>> {
    let mut numbers: BTreeMap<&Fact, usize> = BTreeMap::new();
    let mut rules = Vec::new();
    let mut draws = Vec::new();
    for statement in program {
        for rule in &statement.rules {
            let mut number = |fact| {
                let next = numbers.len();
                *numbers.entry(fact).or_insert(next)
            };
            let body = rule.body.iter().map(|(fact, is_unproven)| (number(fact), *is_unproven)).collect();
            rules.push(Rule {
                head: number(&rule.head),
                body,
                choice: rule.choice.map(|(draw, member)| (draws.len() + draw, member)),
            });
        }
        draws.extend(&statement.draws);
    }
    let nothing = vec![false; numbers.len()];
    let possible = least(&Vec::from_iter(&rules), &nothing);
    rules.retain(|rule| rule.body.iter().all(|&(atom, is_unproven)| is_unproven || possible[atom]));

    let mut picks = vec![(1.0, BTreeMap::new())];
    for draw in rules.iter().filter_map(|rule| Some(rule.choice?.0)).collect::<BTreeSet<_>>() {
        let chances = draws[draw].iter().copied().chain([1.0 - draws[draw].iter().sum::<f64>()]);
        let members = chances.enumerate().filter(|&(_, chance)| chance > 1e-9);
        let with = |(weight, pick): &(f64, BTreeMap<usize, usize>), (member, chance)| {
            (weight * chance, pick.clone().into_iter().chain([(draw, member)]).collect())
        };
        picks = picks.iter().flat_map(|pick| members.clone().map(move |member| with(pick, member))).collect();
        if picks.len() > MOST_WORLDS {
            return None;
        }
    }
    let world = |(weight, pick): (f64, BTreeMap<usize, usize>)| {
        let rules: Vec<&Rule> =
            rules.iter().filter(|rule| rule.choice.is_none_or(|(draw, member)| pick[&draw] == member)).collect();
        let mut lower = nothing.clone();
        loop {
            let upper = least(&rules, &lower);
            if std::mem::replace(&mut lower, least(&rules, &upper)) == lower {
                let facts = |has: &dyn Fn(usize) -> bool| {
                    numbers.iter().filter(|&(_, &atom)| has(atom)).map(|(&fact, _)| fact.clone()).collect()
                };
                return World {
                    weight,
                    truths: facts(&|atom| lower[atom]),
                    undecided: facts(&|atom| upper[atom] && !lower[atom]),
                };
            }
        }
    };
    Some(picks.into_iter().map(world).collect())
}
