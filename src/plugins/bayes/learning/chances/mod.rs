//! `learn-chances from PRED`: the chances of the `learn(name)` draws that make the observed cases likeliest.
//!
//! Each case is compiled once, to independent parts. Equal parts of all cases are solved once in each step of EM.

mod families;
mod parts;

use std::collections::BTreeMap;

use belfrog::procedure::{Failure, TermId};
use belfrog::{Argument, Call, Code, Command, Diagnostic, Error, Invocation, Number, Reach, Result, Stop, Term, Value};
use fastrand::Rng;
use hashbrown::HashSet;

use self::parts::Observed;
use super::em::{DEFAULT_STEPS, Problem, maximize};
use crate::plugins::bayes::codes;
use crate::plugins::bayes::learned::Estimate;
use crate::plugins::bayes::questions::questioning;

/// The decimal places of a chance, and the significant digits of the log-likelihood.
const PLACES: i32 = 12;
const DIGITS: usize = 9;
/// The most random starts that are tried besides equal chances, which may be a saddle.
const MOST_OTHER_STARTS: usize = 4;

pub struct LearnChances;

impl Command for LearnChances {
    fn word(&self) -> &str {
        "learn-chances"
    }

    fn usage(&self) -> &str {
        "from PREDICATE [steps N]"
    }

    fn summary(&self) -> &str {
        "estimates each learn(name) from observed cases"
    }

    fn leaves_state(&self) -> bool {
        false
    }

    fn reach(&self) -> Reach {
        Reach::State
    }

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<()> {
        let Some((predicate, most_steps)) = read_arguments(invocation.arguments()) else {
            return Err(Error::new(Code::COMMAND_USAGE, "this is not how `learn-chances` is written")
                .with_hint(format!("write `learn-chances {}`", self.usage())));
        };
        let (outdated, estimates) = invocation.consult(questioning, move |call| learn(call, &predicate, most_steps))?;
        for estimate in outdated {
            invocation.tell(format!("retract {}", estimate.fact()));
        }
        for estimate in estimates {
            invocation.assert(estimate.fact());
        }
        Ok(())
    }
}

fn read_arguments(arguments: &[Value]) -> Option<(String, usize)> {
    let [Value::Text(from), Value::Text(predicate), rest @ ..] = arguments else { return None };
    let most_steps = match rest {
        [] => DEFAULT_STEPS,
        [Value::Text(word), Value::Number(steps)] if word == "steps" => usize::try_from(steps.to_i64()?).ok()?,
        _ => return None,
    };
    (from == "from" && most_steps > 0).then(|| (predicate.clone(), most_steps))
}

/// The earlier estimates for the same names, and the new ones.
fn learn(call: &mut Call<'_>, predicate: &str, most_steps: usize) -> Result<(Vec<Estimate>, Vec<Estimate>), Stop> {
    let mut earlier = Estimate::read(call, call.term(TermId::ANY))?;
    let cases = distinct_cases(call, predicate)?;
    let mut observed = Observed::of(call, &cases)?;
    let widths = observed.families.widths();
    if widths.is_empty() {
        let message =
            format!("no case of {} rests on a `learn(name)` draw, so nothing is learned", Value::from(predicate));
        call.report(Diagnostic::warning(codes::IGNORED_EVIDENCE, message));
        return Ok(Default::default());
    }
    let count: usize = widths.iter().sum();
    let problem = Problem { widths, prior: 0.0, most_steps, step_cells: observed.step_cells() };
    let mut rng = Rng::with_seed(0);
    let random_start = || problem.normalized((0..count).map(|_| 0.2 + rng.f64()).collect());
    let other_starts = std::iter::repeat_with(random_start).take(problem.trials().min(MOST_OTHER_STARTS));
    let cure = format!(
        "allow more with `learn-chances from {} steps {}`",
        Value::from(predicate),
        most_steps.saturating_mul(10)
    );
    let start = problem.normalized(vec![1.0; count]);
    let fit = maximize(call, &problem, start, other_starts, &cure, |call, chances| observed.expect(call, chances))?;

    let number = |number: f64| Number::from_f64(number).unwrap_or(Number::ZERO);
    let estimate = |(name, chance): (Term<'_>, f64)| Estimate {
        name: name.into(),
        chance: number(chance).round_to_places(PLACES),
        log_likelihood: number(fit.expectation.log_likelihood).rounded(DIGITS).round_to_places(PLACES),
        steps: Number::from(fit.steps as u64),
    };
    let estimates: Vec<Estimate> = observed.families.named_chances(call, &fit.chances).map(estimate).collect();
    let names: HashSet<Value> = estimates.iter().map(|estimate| estimate.name.clone()).collect();
    earlier.retain(|estimate| names.contains(&estimate.name));
    Ok((earlier, estimates))
}

/// What some cases have observed alike: the first of them, the formulas, and how many they are.
type Cases<'a> = (Term<'a>, Vec<Term<'a>>, usize);

fn distinct_cases<'a>(call: &mut Call<'a>, predicate: &str) -> Result<Vec<Cases<'a>>, Stop> {
    let mut facts: Vec<[Term<'a>; 2]> =
        call.all(predicate, [Argument::ANY, Argument::ANY])?.iter().map(|fact| [fact[0], fact[1]]).collect();
    if facts.is_empty() {
        let predicate = Value::from(predicate);
        let failure = Failure::coded(Code::EMPTY_DATA, format!("there is no {predicate}(case, formula) to learn from"));
        return Err(failure
            .with_hint(format!("state each case first, as in `{predicate}(c1, {{alarm, ~fault}}).`"))
            .into());
    }
    facts.sort_unstable();
    let mut distinct = BTreeMap::<Vec<Term<'a>>, (Term<'a>, usize)>::new();
    for case in facts.chunk_by(|one, other| one[0] == other[0]) {
        distinct.entry(case.iter().map(|fact| fact[1]).collect()).or_insert((case[0][0], 0)).1 += 1;
    }
    Ok(distinct.into_iter().map(|(observed, (first, count))| (first, observed, count)).collect())
}
