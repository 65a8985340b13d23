//! A question's probabilities from samples.

use belfrog::procedure::Failure;
use belfrog::{Call, Stop};

use super::{WorldsQuestion, checks};
use crate::plugins::bayes::circuit::{Estimate, Sampled, Signal, Unsampled};
use crate::plugins::bayes::codes;
use crate::plugins::bayes::inference::Real;
use crate::plugins::interrupt::Interrupt;

impl<'a> WorldsQuestion<'a> {
    /// An estimate for each target, or none if the evidence is impossible. A check fails if any sample fails it.
    pub fn sample(&self, call: &mut Call<'a>, samples: u64) -> Result<Option<Sampled>, Stop> {
        let share = |estimate: Estimate| estimate.share.to_wide();
        if let Some(prior) = self.estimates(call, &[], &checks::worlds(&self.prior_checks), samples)? {
            checks::judge(call, &self.prior_checks, prior.estimates.into_iter().map(share))?;
        }
        let wanted: Vec<Signal> = self.wanted().chain(checks::worlds(&self.checks)).collect();
        let Some(mut sampled) = self.estimates(call, &self.observed, &wanted, samples)? else {
            return self.report_impossible(call).map(|()| None);
        };
        checks::judge(call, &self.checks, sampled.estimates.drain(self.targets.len()..).map(share))?;
        Ok(Some(sampled))
    }

    fn estimates(
        &self,
        call: &mut Call<'a>,
        observed: &[Signal],
        wanted: &[Signal],
        samples: u64,
    ) -> Result<Option<Sampled>, Stop> {
        match self.compiled.circuit.sample(observed, wanted, samples, &Interrupt::of(call)) {
            Ok(sampled) => Ok(Some(sampled)),
            Err(Unsampled::Impossible) => Ok(None),
            Err(Unsampled::Refused(refusal)) => Err(refusal.about(None)),
            Err(Unsampled::Unmet) => {
                let message =
                    format!("none of {samples} samples has the evidence, which is very unlikely or impossible");
                let hint =
                    "take more samples, or give less evidence; `likelihood(F, 0.99, 0.01)` is easier to meet than F";
                Err(Failure::coded(codes::NETWORK_LIMIT, message).with_hint(hint).into())
            }
        }
    }
}
