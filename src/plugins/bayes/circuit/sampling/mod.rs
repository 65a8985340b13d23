//! Estimates from random samples, for circuits that are too wide for exact inference.
//!
//! Where the evidence and its ancestors are narrow enough, the samples come from the posterior itself. Elsewhere they
//! come from a `proposal` that is tilted towards the evidence, and are weighted. A `simulation` makes 64 at a time, and
//! a `tally` adds them up. Seeds and the order of sums are fixed, so no result depends on the threads.

mod proposal;
mod simulation;
mod tally;

use self::proposal::Proposal;
use self::tally::{Counted, tally};
use super::parts::Parts;
use super::tables::Tables;
use super::{Circuit, Part, Signal};
use crate::plugins::bayes::inference::{Refusal, Search};
use crate::plugins::interrupt::Interrupt;

/// The most cells of the tables that give the posterior.
const MOST_CONDITIONED_CELLS: f64 = (1 << 23) as f64;

/// The samples of one round of tilting, the most rounds, and how many of them have all the evidence.
const PILOT_SAMPLES: u64 = 1 << 13;
const MOST_PILOTS: u64 = 96;
const FULL_PILOTS: usize = 3;
/// A round that is worth fewer samples than this took on too much evidence at once.
const LEAST_PILOT_WORTH: f64 = 64.0;

#[derive(Clone, Copy)]
pub struct Estimate {
    pub share: f64,
    /// The standard error, which is 0 only for what is certain.
    pub error: f64,
}

impl Estimate {
    fn certain(truth: bool) -> Self {
        Self { share: f64::from(truth), error: 0.0 }
    }
}

pub struct Sampled {
    pub estimates: Vec<Estimate>,
    /// How many samples from the posterior would be worth as much, in the part where that is least.
    pub worth: f64,
}

/// Why there are no estimates.
pub enum Unsampled {
    Impossible,
    /// No sample has the evidence.
    Unmet,
    Refused(Refusal),
}

impl From<Refusal> for Unsampled {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl Circuit {
    /// An estimate for each `wanted` signal, given that the `observed` ones are true.
    pub fn sample(
        &self,
        observed: &[Signal],
        wanted: &[Signal],
        samples: u64,
        interrupt: &Interrupt<'_>,
    ) -> Result<Sampled, Unsampled> {
        let parts = Parts::of(self, observed, wanted).ok_or(Unsampled::Impossible)?;
        let mut worth = samples as f64;
        let mut found = Vec::with_capacity(parts.parts.len());
        for (seed, part) in (0..).zip(&parts.parts) {
            let sampled = part.sample(samples, seed << 32, interrupt)?;
            worth = worth.min(sampled.worth);
            found.push(sampled.estimates);
        }
        Ok(Sampled { estimates: parts.gather(wanted, found.into_iter(), Estimate::certain), worth })
    }
}

impl Part {
    fn sample(&self, samples: u64, seed: u64, interrupt: &Interrupt<'_>) -> Result<Sampled, Unsampled> {
        let conditioned = self.conditioned(interrupt)?;
        let part = conditioned.as_ref().unwrap_or(self);
        if part.wanted.is_empty() {
            return Ok(Sampled { estimates: Vec::new(), worth: f64::INFINITY });
        }
        let proposal = part.tilted_proposal(seed, interrupt)?;
        let tally = tally(&proposal, Counted::Wanted, samples, seed, interrupt)?;
        if tally.worth() == 0.0 {
            return Err(Unsampled::Unmet);
        }
        let estimate = |(position, signal): (usize, &Signal)| match signal.value() {
            Some(truth) => Estimate::certain(truth),
            None => Estimate { share: tally.share(position), error: tally.error(position) },
        };
        Ok(Sampled { estimates: part.wanted.iter().enumerate().map(estimate).collect(), worth: tally.worth() })
    }

    /// The posterior as a part with no evidence, if there is evidence and that is cheap.
    fn conditioned(&self, interrupt: &Interrupt<'_>) -> Result<Option<Self>, Unsampled> {
        if self.observed.is_empty() || !self.circuit.cycles.is_empty() {
            return Ok(None);
        }
        let search = if self.is_mostly_tables() { Search::Thorough } else { Search::Estimate };
        let most_cells = MOST_CONDITIONED_CELLS + 16.0 * self.size() as f64;
        match Tables::of(self).conditioned((most_cells, search), interrupt) {
            Ok(conditioned) => conditioned.map(Some).ok_or(Unsampled::Impossible),
            Err(Refusal::Interrupted) => Err(Refusal::Interrupted.into()),
            Err(Refusal::TooWide(_) | Refusal::Costly(_) | Refusal::NoRoom(..)) => Ok(None),
        }
    }

    /// A proposal for all the evidence. Pilot rounds take the evidence on in steps, so that each has samples to learn from.
    fn tilted_proposal(&self, seed: u64, interrupt: &Interrupt<'_>) -> Result<Proposal<'_>, Refusal> {
        let all = self.observed.len();
        let mut proposal = Proposal::new(self, interrupt)?;
        let (mut met, mut step, mut full_pilots) = (0, all, 0);
        for pilot in (1..=MOST_PILOTS).take_while(|_| all > 0) {
            let tried = all.min(met + step);
            proposal.observe(tried);
            let tally = tally(&proposal, Counted::Cells, PILOT_SAMPLES, seed + (pilot << 16), interrupt)?;
            if tally.worth() < LEAST_PILOT_WORTH && tried > met + 1 {
                step = (tried - met) / 2;
                continue;
            }
            full_pilots += usize::from(tried == all);
            if tally.worth() == 0.0 || tried == all && 2.0 * tally.worth() > PILOT_SAMPLES as f64 {
                break;
            }
            proposal.tilt(|cell| tally.share(cell), tally.worth());
            if full_pilots == FULL_PILOTS {
                break;
            }
            (met, step) = (tried, all.min(2 * step));
        }
        proposal.observe(all);
        Ok(proposal)
    }
}
