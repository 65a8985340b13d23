//! Running `Posterior` and its kin. A batch of calls shares its passes over the data.

use belfrog::{Account, Argument, Call, Procedure, Signature, Stop, Term};
use rayon::prelude::*;

use super::answer;
use super::data::{Catalog, Data};
use super::ground_atoms::value_of;
use super::job::{self, Job};
use super::questions::{Request, Subject, Workbench};
use super::scan::Circuit;
use super::signatures::Kind;
use super::text_among_numbers;
use super::why::{self, Verdict};
use crate::plugins::interrupt::Interrupt;

/// The most calls that share a pass. More would only push each other's premises out of the cache.
const CALLS_PER_PASS: usize = 128;
/// A circuit of this size takes no more calls.
const FULL_CIRCUIT: usize = 1 << 14;

pub struct Inference {
    pub kind: Kind,
}

/// A call, and the place for its result.
type Slot<'s, 'a> = (&'s mut Call<'a>, &'s mut Result<(), Stop>);

impl Procedure for Inference {
    fn signature(&self) -> Signature {
        self.kind.signature()
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let mut result = Ok(());
        self.answer_together(&mut [(call, &mut result)]);
        result
    }

    fn explain(&self, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
        why::give(self.kind, Verdict::True, call, account)
    }

    fn explain_false(&self, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
        why::give(self.kind, Verdict::False, call, account)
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
        let mut bench = Workbench::default();
        let mut jobs = Vec::new();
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
                    if let Some(job) = job {
                        jobs.push((at, job));
                    }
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
        let mu = self.kind.mu(call)?;
        let premises = call.argument(self.kind.premises());
        let subject = match self.kind {
            Kind::Posterior { .. } | Kind::Share => match conclusion_as_subject(data, call.argument(1))? {
                Some(subject) => subject,
                None => return refine_to_instances(call, data, bench, self.kind).map(|()| None),
            },
            Kind::MostLikely { .. } => Subject::Column(call.argument(1)),
            Kind::Entails => Subject::Formula(call.argument(2)),
            Kind::BestSubset | Kind::Support => Subject::Nothing,
        };
        let request = Request { subject, premises, mu: &mu, names_premises: self.kind == Kind::BestSubset };
        let posed = bench.pose(call, Catalog::of(call), data, &request)?;
        text_among_numbers::refuse(call, &bench.circuit, &mu, &posed.probes, &posed.questions, &posed.weights)?;
        Ok(Some(Job::new(self.kind, mu, posed)))
    }
}

/// What one question can tell about a conclusion: a formula with no holes, or every value of `name(_)`.
fn conclusion_as_subject<'a>(data: &Data, conclusion: Term<'a>) -> Result<Option<Subject<'a>>, Stop> {
    if !conclusion.has_holes() {
        return Ok(Some(Subject::Formula(conclusion)));
    }
    if let Some((name, mut arguments)) = conclusion.unnegated().as_application()
        && let (Some(value), None) = (arguments.next(), arguments.next())
        && value.is_hole()
        && !value.is_negated()
        && !name.has_holes()
        && is_column(data, name)?
    {
        return Ok(Some(Subject::Values(name)));
    }
    Ok(None)
}

/// Hands each instance of a conclusion to a call of its own.
fn refine_to_instances(call: &mut Call<'_>, data: &Data, bench: &mut Workbench, kind: Kind) -> Result<(), Stop> {
    let arity = 4 + usize::from(kind.has_mu());
    for instance in bench.instances(call, Catalog::of(call), data, call.argument(1), call.argument(2))? {
        let mut arguments: Vec<Argument> = (0..arity).map(|position| call.argument(position).into()).collect();
        arguments[1] = instance.into();
        call.refine(arguments);
    }
    Ok(())
}

/// Whether one question can tell about every `name(value)`.
fn is_column(data: &Data, name: Term<'_>) -> Result<bool, Stop> {
    Ok(match data {
        Data::Table(_) => true,
        Data::Stated(facts) => !facts.attribute(&value_of(name)?).values.is_empty(),
        Data::AllModels => false,
    })
}

/// Passes over the data until every job has answered its call.
fn finish(circuit: &Circuit, mut jobs: Vec<(usize, Job)>, slots: &mut [Slot<'_, '_>]) {
    while let Some((at, _)) = jobs.first() {
        let waiting: Vec<_> = jobs.iter().map(|(_, job)| job).collect();
        let mut counts = match job::count(&waiting, circuit, &Interrupt::of(slots[*at].0)) {
            Ok(counts) => counts.into_iter(),
            Err(interrupted) => {
                for (at, _) in &jobs {
                    *slots[*at].1 = Err(interrupted.into());
                }
                return;
            }
        };
        jobs.retain_mut(|(at, job)| {
            let (call, result) = &mut slots[*at];
            let Some(counts) = counts.next() else { return false };
            match answer::give(job, call, circuit, &counts) {
                Ok(is_done) => !is_done,
                Err(stop) => {
                    **result = Err(stop);
                    false
                }
            }
        });
    }
}
