//! The distributions that are learned. The names among one draw's chances are a family, and share what its numbers leave.

use std::sync::Arc;

use belfrog::procedure::{Failure, OpenDraw, TermId};
use belfrog::{Call, Code, Number, Stop, Term};
use hashbrown::HashMap;

use crate::plugins::bayes::distribution::total;
use crate::plugins::bayes::inference::{Real, Wide};
use crate::plugins::bayes::learned::learned_name;

/// Its distribution has a share for each name, and a last one for no member unless one must succeed.
#[derive(PartialEq)]
struct Family {
    /// Each `learn(name)` in order, with how many members have it.
    names: Vec<(TermId, usize)>,
    is_exhaustive: bool,
    /// What the members with numbers leave.
    mass: Number,
}

impl Family {
    fn width(&self) -> usize {
        self.names.len() + usize::from(!self.is_exhaustive)
    }
}

/// A state's share of a draw: a number, and so much of each of some chances that are learned.
#[derive(Default)]
struct State {
    fixed: f64,
    learned: Vec<(usize, f64)>,
}

impl State {
    fn share(&self, chances: &[f64]) -> f64 {
        self.fixed + self.learned.iter().map(|&(position, factor)| factor * chances[position]).sum::<f64>()
    }
}

/// A draw as a case sees it: a state for each member that matters there, and one for all else.
pub struct Outline(Vec<State>);

impl Outline {
    pub fn states(&self) -> usize {
        self.0.len()
    }

    /// No share is quite 0, so that rounding can't make a case impossible.
    pub fn table(&self, chances: &[f64]) -> Arc<[Wide]> {
        let least = |state: &State| if state.learned.is_empty() { 0.0 } else { f64::MIN_POSITIVE };
        self.0.iter().map(|state| state.share(chances).max(least(state)).to_wide()).collect()
    }

    /// Shares out the posterior of each state, in so many cases, among the chances that make it up.
    pub fn count(&self, posteriors: &[f64], cases: f64, chances: &[f64], counts: &mut [f64]) {
        for (state, posterior) in self.0.iter().zip(posteriors) {
            let scale = cases * posterior / state.share(chances).max(f64::MIN_POSITIVE);
            for &(position, factor) in &state.learned {
                counts[position] += factor * chances[position] * scale;
            }
        }
    }
}

#[derive(Default)]
pub struct Families {
    /// Each with the position of its first chance among those of all.
    all: Vec<(Family, usize)>,
    by_name: HashMap<TermId, usize>,
    pub outlines: Vec<Outline>,
    outline_numbers: HashMap<(OpenDraw, Vec<TermId>), usize>,
}

impl Families {
    pub fn widths(&self) -> Vec<usize> {
        self.all.iter().map(|(family, _)| family.width()).collect()
    }

    /// Each name, with the chance of a member that has it.
    pub fn named_chances<'a>(&self, call: &Call<'a>, chances: &[f64]) -> impl Iterator<Item = (Term<'a>, f64)> {
        self.all.iter().flat_map(move |(family, first)| {
            family.names.iter().zip(&chances[*first..]).filter_map(move |(&(chance, members), share)| {
                Some((learned_name(call.term(chance))?, family.mass.to_f64() * share / members as f64))
            })
        })
    }

    /// The number of the outline for a draw of which these `members` matter.
    pub fn outline(&mut self, call: &Call<'_>, draw: OpenDraw, members: Vec<TermId>) -> Result<usize, Stop> {
        let key = (draw, members);
        if let Some(&number) = self.outline_numbers.get(&key) {
            return Ok(number);
        }
        let number = self.family_of(call, &key.0)?;
        let (family, first) = &self.all[number];
        let mass = family.mass.to_f64();
        let mut fixed_rest = &Number::ONE - &family.mass;
        let mut unplaced: Vec<usize> = family.names.iter().map(|&(_, members)| members).collect();
        let mut states = Vec::new();
        for &member in &key.1 {
            if let Ok(at) = family.names.binary_search_by_key(&call.term(member), |&(name, _)| call.term(name)) {
                unplaced[at] -= 1;
                states.push(State { fixed: 0.0, learned: vec![(first + at, mass / family.names[at].1 as f64)] });
            } else if let Some(chance) = call.term(member).as_number() {
                fixed_rest = &fixed_rest - &chance;
                states.push(State { fixed: chance.to_f64(), learned: Vec::new() });
            }
        }
        let mut rest = State { fixed: fixed_rest.to_f64().max(0.0), learned: Vec::new() };
        for (at, &left) in unplaced.iter().enumerate().filter(|&(_, &left)| left > 0) {
            rest.learned.push((first + at, mass * left as f64 / family.names[at].1 as f64));
        }
        rest.learned.extend((!family.is_exhaustive).then_some((first + family.names.len(), mass)));
        states.push(rest);
        self.outlines.push(Outline(states));
        self.outline_numbers.insert(key, self.outlines.len() - 1);
        Ok(self.outlines.len() - 1)
    }

    fn family_of(&mut self, call: &Call<'_>, draw: &OpenDraw) -> Result<usize, Stop> {
        let mut chances: Vec<Term<'_>> = draw.chances.iter().map(|&chance| call.term(chance)).collect();
        let numbers: Vec<Number> = chances.iter().filter_map(|chance| chance.as_number()).collect();
        chances.retain(|&chance| learned_name(chance).is_some());
        chances.sort_unstable();
        let family = Family {
            names: chances.chunk_by(PartialEq::eq).map(|alike| (alike[0].id(), alike.len())).collect(),
            is_exhaustive: draw.is_exhaustive,
            mass: (&Number::ONE - &total(&numbers)).max(Number::ZERO),
        };
        let Some((name, &known)) = chances.iter().find_map(|name| Some((name, self.by_name.get(&name.id())?))) else {
            self.by_name.extend(chances.iter().map(|name| (name.id(), self.all.len())));
            let first = self.all.last().map_or(0, |(last, first)| first + last.width());
            self.all.push((family, first));
            return Ok(self.all.len() - 1);
        };
        if self.all[known].0 == family {
            return Ok(known);
        }
        let message = format!("{name} is a chance in two draws whose other chances differ");
        let hint = "draws may share names only if they share them all; give each of the two its own";
        Err(Failure::coded(Code::INVALID_CHANCE, message).with_hint(hint).into())
    }
}
