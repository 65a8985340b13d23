//! `BelSampled(x, evidence, samples, p, error)`: an estimate of `BelGiven`'s answer, and its standard error.

use belfrog::procedure::Failure;
use belfrog::{Account, Argument, Call, Code, Diagnostic, Number, Procedure, Signature, Stop};

use super::posed::{Posed, SharedBy, questioning};
use super::query::{Purpose, Query};
use crate::plugins::bayes::circuit::{Estimate, Sampled};
use crate::plugins::bayes::codes;
use crate::plugins::bayes::limits::MAX_SAMPLES;
use crate::plugins::bayes::rounding::{POSTERIOR_PLACES, for_answer};

/// The significant digits of a standard error.
const ERROR_DIGITS: usize = 3;
/// The error of weighted samples can't be trusted if they are worth fewer than this, and under a tenth of their number.
const LEAST_WORTH: f64 = 100.0;

pub struct BelSampled;

impl Procedure for BelSampled {
    fn signature(&self) -> Signature {
        questioning(Signature::new("BelSampled", ["?++--"]).whole(0).whole(1)).help(
            "BelSampled(formula,evidence,samples,p,error)",
            "p estimates the formula's probability given the evidence, with this standard error",
        )
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let (_, posed) = pose(call, Purpose::Answer)?;
        let Some(Sampled { estimates, worth }) = sample(call, &posed)? else { return Ok(()) };
        let samples = sample_count(call)?;
        if worth < LEAST_WORTH.min(samples as f64 / 10.0) {
            let message = format!(
                "the evidence is so unlikely that {samples} samples are worth only {worth:.0}, so the estimate \
                 may be further off than its error says"
            );
            call.report(Diagnostic::warning(codes::NOT_CONVERGED, message).with_hint("take more samples"));
        }
        for ((_, target), Estimate { share, error }) in posed.sought().into_iter().zip(estimates) {
            let [share, error] = [share, error].map(|number| Number::from_f64(number).unwrap_or(Number::ZERO));
            let numbers = [for_answer(&share, POSTERIOR_PLACES), error.rounded(ERROR_DIGITS)];
            call.answer([target.into()].into_iter().chain(numbers.map(Argument::from)));
        }
        Ok(())
    }

    fn explain(&self, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
        let (query, posed) = pose(call, Purpose::Explanation)?;
        if let Some(Sampled { worth, .. }) = sample(call, &posed)? {
            let samples = sample_count(call)?;
            account.remark(format!("{samples} samples, which are worth about {worth:.0} from the exact posterior"));
        }
        if let Posed::Worlds(question) = &posed {
            question.name_draws("sampling", account);
            question.cite_statements(call, account);
        }
        SharedBy::<Self>::of(call).lock().explain(call, &query, &posed, "sampling", account)
    }

    fn explain_false(&self, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
        self.explain(call, account)
    }
}

fn sample_count(call: &Call<'_>) -> Result<u64, Stop> {
    let written = call.argument(2);
    match written.as_number().filter(|number| number.is_whole() && *number > Number::ZERO) {
        Some(number) => number.to_i64().map(i64::unsigned_abs).filter(|&count| count <= MAX_SAMPLES).ok_or_else(|| {
            Stop::coded(codes::NETWORK_LIMIT, format!("{number} samples are more than the limit of {MAX_SAMPLES}"))
        }),
        None => {
            let message = format!("the number of samples must be a whole number above 0, and {written} is none");
            Err(Failure::coded(Code::WRONG_TYPE, message).with_hint("100000 give an error of about 0.002").into())
        }
    }
}

fn pose<'a>(call: &mut Call<'a>, purpose: Purpose) -> Result<(Query<'a>, Posed<'a>), Stop> {
    sample_count(call)?;
    let query = Query { needs_circuit: true, ..Query::of_call(call, purpose)? };
    let posed = SharedBy::<BelSampled>::of(call).lock().pose(call, &mut [], &query)?;
    Ok((query, posed))
}

fn sample<'a>(call: &mut Call<'a>, posed: &Posed<'a>) -> Result<Option<Sampled>, Stop> {
    let Posed::Worlds(question) = posed else { return Ok(None) };
    question.sample(call, sample_count(call)?)
}
