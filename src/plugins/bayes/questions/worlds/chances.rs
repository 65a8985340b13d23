//! The shares of the draws' members: their chances as they are written, or as they have been learned.

use std::sync::Arc;

use belfrog::procedure::{Failure, OpenDraw, TermId};
use belfrog::{Call, Code, Number, Stop, Value};
use hashbrown::HashMap;

use super::checks::listed;
use super::program::Unlearned;
use super::translate::Translator;
use crate::plugins::bayes::distribution::total;
use crate::plugins::bayes::inference::{Real, Wide};
use crate::plugins::bayes::learned::{Estimate, learned_name};
use crate::plugins::bayes::questions::query::Purpose;
use crate::plugins::pending::Pending;

impl Translator<'_, '_> {
    /// Gives the program its draws, and returns the facts that learned chances come from.
    pub fn add_draws(&mut self, purpose: Purpose) -> Result<Vec<Value>, Stop> {
        let mut estimates = HashMap::new();
        if purpose != Purpose::Learning {
            let open = self.draws.iter().filter_map(|&(draw, _)| self.ground.open_draw(draw));
            estimates = read_estimates(self.call, open)?;
        }
        let call = &*self.call;
        let number = |chance: &TermId| {
            estimates.get(chance).map(|estimate| estimate.chance.clone()).or_else(|| call.term(*chance).as_number())
        };
        let mut tables: HashMap<(Number, &[TermId]), Arc<[Wide]>> = HashMap::new();
        for (own, (draw, chances)) in self.draws.iter().enumerate() {
            let whole = match self.ground.open_draw(*draw) {
                None => self.ground.whole(*draw),
                Some(_) if purpose == Purpose::Learning => {
                    let states = chances.len() + 1;
                    self.program.draws.push(vec![(1.0 / states as f64).to_wide(); states].into());
                    self.program.unlearned.push(Unlearned { draw: own, ground_draw: *draw, members: chances.to_vec() });
                    continue;
                }
                Some(open) => {
                    learned_whole(call, open, total(&Vec::from_iter(open.chances.iter().filter_map(number))))?
                }
            };
            let table = tables
                .entry((whole, chances))
                .or_insert_with_key(|(whole, chances)| shares(chances.iter().filter_map(number), whole));
            self.program.draws.push(Arc::clone(table));
        }
        let mut estimates = Vec::from_iter(estimates);
        estimates.sort_unstable_by_key(|&(chance, _)| call.term(chance));
        Ok(estimates.into_iter().map(|(_, estimate)| estimate.fact()).collect())
    }
}

/// The estimate for each `learn(name)` of these draws.
fn read_estimates<'g>(
    call: &mut Call<'_>,
    draws: impl Iterator<Item = &'g OpenDraw>,
) -> Result<HashMap<TermId, Estimate>, Stop> {
    let mut chances: Vec<_> = draws.flat_map(|draw| &draw.chances).map(|&chance| call.term(chance)).collect();
    chances.sort_unstable();
    chances.dedup();
    let mut estimates = HashMap::new();
    let mut pending = Pending::default();
    for (chance, name) in chances.into_iter().filter_map(|chance| Some((chance, learned_name(chance)?))) {
        let Some(mut found) = pending.ready(Estimate::read(call, name))? else { continue };
        let Some(estimate) = found.pop() else {
            let hint = "state cases whose observations rest on its draw, and then write `learn-chances from PRED`";
            return Err(Failure::coded(Code::INVALID_CHANCE, format!("{chance} has not been learned"))
                .with_hint(hint)
                .into());
        };
        estimates.insert(chance.id(), estimate);
    }
    pending.finish().map(|()| estimates)
}

/// What the chances of a draw are shares of, given their `sum`, which rounding may have taken a little way from 1.
fn learned_whole(call: &Call<'_>, draw: &OpenDraw, sum: Number) -> Result<Number, Stop> {
    let excess = &sum - &Number::ONE;
    if !draw.is_exhaustive && excess <= Number::ZERO {
        return Ok(Number::ONE);
    }
    if excess.abs() <= Number::scaled(1, -6) {
        return Ok(sum);
    }
    let chances = listed(draw.chances.iter().map(|&chance| call.term(chance)).collect());
    let message = format!("the chances of one draw's members sum to {sum}: {chances}");
    let hint = "they were learned for a draw with other members, so run `learn-chances` again";
    Err(Failure::coded(Code::INVALID_CHANCE, message).with_hint(hint).into())
}

/// The shares of some members of a draw, and then that of the rest.
fn shares(chances: impl Iterator<Item = Number>, whole: &Number) -> Arc<[Wide]> {
    let mut shares = Vec::new();
    let mut rest = whole.clone();
    for chance in chances {
        rest = &rest - &chance;
        shares.push(Wide::from(&chance) / Wide::from(whole));
    }
    if rest > Number::ZERO {
        shares.push(Wide::from(&rest) / Wide::from(whole));
    }
    shares.into()
}
