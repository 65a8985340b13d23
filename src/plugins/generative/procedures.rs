//! The procedures that reason from premises. A batch of calls shares its passes over the data.

use belfrog::{Account, Call, Mode, Procedure, Signature, Stop, Term};
use rayon::prelude::*;

use super::answer::Job;
use super::data::{Catalog, Data};
use super::ground_atoms::value_of;
use super::mu::Regime;
use super::questions::{Request, Subject, Workbench};
use super::scan::{self, Circuit};
use super::{text_among_numbers, why};
use crate::plugins::interrupt::Interrupt;

/// The most calls that share a pass. More would only push each other's premises out of the cache.
const CALLS_PER_PASS: usize = 128;
/// A circuit of this size takes no more calls.
const FULL_CIRCUIT: usize = 1 << 14;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Posterior { has_mu: bool },
    MostLikely { has_mu: bool },
    Entails,
    BestSubset,
    Support,
}

pub struct Inference {
    pub kind: Kind,
}

/// A call, and the place for its result.
type Slot<'s, 'a> = (&'s mut Call<'a>, &'s mut Result<(), Stop>);

impl Kind {
    pub fn premises(self) -> usize {
        match self {
            Self::Posterior { .. } | Self::MostLikely { .. } => 2,
            _ => 1,
        }
    }

    pub fn regime(self, call: &Call<'_>) -> Result<Regime, Stop> {
        match self {
            Self::Posterior { has_mu: true } | Self::MostLikely { has_mu: true } => Regime::fixed(call.argument(3)),
            Self::Support => Ok(Regime::CERTAIN),
            _ => Ok(Regime::LIMIT),
        }
    }
}

impl Procedure for Inference {
    fn signature(&self) -> Signature {
        let mu = |has_mu| if has_mu { "+" } else { "" };
        let signature = match self.kind {
            Kind::Posterior { has_mu } => Signature::new("Posterior", [&*format!("+?+{}-", mu(has_mu))])
                .whole(1)
                .help("Posterior(data,a,premises,[mu,]p)", "p is the probability of a in the data, given the premises"),
            Kind::MostLikely { has_mu } => Signature::new("MostLikely", [&*format!("+++{}-", mu(has_mu))]).help(
                "MostLikely(data,column,premises,[mu,]value)",
                "no value of the column is more probable, given the premises",
            ),
            Kind::Entails => Signature::new("Entails", [Mode::new("+++").single()])
                .help("Entails(data,premises,a)", "a is true in all the data that come closest to the premises"),
            Kind::BestSubset => Signature::new("BestSubset", ["++-"])
                .whole(2)
                .help("BestSubset(data,premises,s)", "s is a largest subset of the premises that some datum satisfies"),
            Kind::Support => Signature::new("Support", [Mode::new("++-").single()])
                .help("Support(data,premises,n)", "n is the weight of the data that satisfy every premise"),
        };
        signature.whole(self.kind.premises()).reads_any().costly()
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let mut result = Ok(());
        self.answer_together(&mut [(call, &mut result)]);
        result
    }

    fn explain(&self, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
        why::give(self.kind, true, call, account)
    }

    fn explain_false(&self, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
        why::give(self.kind, false, call, account)
    }

    fn call_batch(&self, calls: &mut [Call<'_>]) -> Vec<Result<(), Stop>> {
        if let [call] = calls {
            return vec![self.call(call)];
        }
        let mut results = vec![Ok(()); calls.len()];
        let mut slots: Vec<Slot<'_, '_>> = calls.iter_mut().zip(&mut results).collect();
        slots.sort_by_key(|(call, _)| [0, self.kind.premises()].map(|position| call.argument(position).id()));
        let on_one_data = slots.chunk_by_mut(|left, right| left.0.argument(0) == right.0.argument(0));
        let groups: Vec<_> = on_one_data.flat_map(|slots| slots.chunks_mut(CALLS_PER_PASS)).collect();
        groups.into_par_iter().for_each(|group| self.answer_together(group));
        results
    }
}

impl Inference {
    /// Answers calls on one data set.
    fn answer_together(&self, slots: &mut [Slot<'_, '_>]) {
        let (mut bench, mut jobs) = (Workbench::default(), Vec::new());
        for at in 0..slots.len() {
            let call = &mut *slots[at].0;
            let prepared = Catalog::of(call).data(call, call.argument(0)).and_then(|data| {
                // Each question has valuations of its own.
                let is_alone = matches!(data, Data::AllModels);
                Ok((self.prepare(call, &data, &mut bench)?, is_alone))
            });
            let mut is_due = at + 1 == slots.len() || bench.circuit.size() > FULL_CIRCUIT;
            match prepared {
                Ok((job, is_alone)) => {
                    jobs.extend(job.map(|job| (at, job)));
                    is_due |= is_alone;
                }
                Err(stop) => *slots[at].1 = Err(stop),
            }
            if is_due {
                finish(&std::mem::take(&mut bench).circuit, std::mem::take(&mut jobs), slots);
            }
        }
    }

    /// What the call needs of the data, unless it is to stop, or has handed its work to other calls.
    fn prepare(&self, call: &mut Call<'_>, data: &Data, bench: &mut Workbench) -> Result<Option<Job>, Stop> {
        if call.should_stop() {
            return Ok(None);
        }
        let (regime, premises) = (self.kind.regime(call)?, call.argument(self.kind.premises()));
        let subject = match self.kind {
            Kind::Posterior { has_mu } => {
                let conclusion = call.argument(1);
                match conclusion.unnegated().parts().collect::<Vec<_>>()[..] {
                    _ if !conclusion.has_holes() => Subject::Formula(conclusion),
                    [name, value]
                        if conclusion.unnegated().as_application().is_some()
                            && value.is_hole()
                            && !value.is_negated()
                            && !name.has_holes()
                            && is_column(data, name)? =>
                    {
                        Subject::Column(name)
                    }
                    _ => {
                        for instance in bench.instances(call, Catalog::of(call), data, conclusion, premises)? {
                            let rest = (2..4 + usize::from(has_mu)).map(|position| call.argument(position).into());
                            let arguments: Vec<belfrog::Argument> =
                                [call.argument(0).into(), instance.into()].into_iter().chain(rest).collect();
                            call.refine(arguments);
                        }
                        return Ok(None);
                    }
                }
            }
            Kind::MostLikely { .. } => Subject::Column(call.argument(1)),
            Kind::Entails => Subject::Formula(call.argument(2)),
            Kind::BestSubset | Kind::Support => Subject::Nothing,
        };
        let request = Request { subject, premises, names_premises: self.kind == Kind::BestSubset };
        let posed = bench.pose(call, Catalog::of(call), data, &request)?;
        text_among_numbers::refuse(call, &bench.circuit, &regime, &posed)?;
        Ok(Some(Job::new(self.kind, regime, posed)))
    }
}

/// Whether one question can tell about every `name(value)`.
fn is_column(data: &Data, name: Term<'_>) -> Result<bool, Stop> {
    Ok(match data {
        Data::Table(_) => true,
        Data::Facts(facts) => !facts.attribute(&value_of(name)?).values.is_empty(),
        Data::AllModels => false,
    })
}

/// Passes over the data until every job has answered its call.
fn finish(circuit: &Circuit, mut jobs: Vec<(usize, Job)>, slots: &mut [Slot<'_, '_>]) {
    while let Some((at, first)) = jobs.first() {
        let questions: Vec<_> = jobs.iter().flat_map(|(_, job)| job.questions()).collect();
        let tallies = scan::run(circuit, first.weights(), &questions, &Interrupt::of(slots[*at].0));
        let mut tallies = match tallies {
            Ok(tallies) => tallies.into_iter(),
            Err(interrupted) => return jobs.iter().for_each(|(at, _)| *slots[*at].1 = Err(interrupted.into())),
        };
        jobs.retain_mut(|(at, job)| {
            let (call, result) = &mut slots[*at];
            let tallies: Vec<_> = tallies.by_ref().take(job.questions().len()).collect();
            !job.answer(call, &tallies).unwrap_or_else(|stop| {
                **result = Err(stop);
                true
            })
        });
    }
}
