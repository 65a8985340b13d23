//! `Learned(name, p)`, and the facts in which `learn-chances` leaves its estimates.

use belfrog::{Account, Argument, Call, Number, Procedure, Signature, Stop, Term, Value};

use crate::plugins::evidence_of::arguments_of;

/// Its facts have a name, the chance, the log-likelihood and the number of steps. No program has such a name by accident.
const PREDICATE: &str = "learned chance";

/// The name in a chance `learn(name)`.
pub fn learned_name(chance: Term<'_>) -> Option<Term<'_>> {
    arguments_of("learn", chance).map(|[name]| name)
}

pub struct Estimate {
    pub name: Value,
    pub chance: Number,
    pub log_likelihood: Number,
    pub steps: Number,
}

impl Estimate {
    /// Those for a name, which may hold holes.
    pub fn read(call: &mut Call<'_>, name: Term<'_>) -> Result<Vec<Self>, Stop> {
        let facts = call.all(PREDICATE, [name.into(), Argument::ANY, Argument::ANY, Argument::ANY])?;
        let estimate = |fact: &[Term<'_>]| {
            let [chance, log_likelihood, steps] = [1, 2, 3].map(|position| fact[position].as_number());
            Some(Self { name: fact[0].into(), chance: chance?, log_likelihood: log_likelihood?, steps: steps? })
        };
        Ok(facts.iter().filter_map(estimate).collect())
    }

    pub fn fact(self) -> Value {
        Value::apply(PREDICATE, [self.name, self.chance.into(), self.log_likelihood.into(), self.steps.into()])
    }
}

pub struct Learned;

impl Procedure for Learned {
    fn signature(&self) -> Signature {
        Signature::new("Learned", ["?-"])
            .reads(PREDICATE, 4)
            .help("Learned(name,p)", "p is what `learn-chances` has estimated for `learn(name)`")
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        for Estimate { name, chance, .. } in Estimate::read(call, call.argument(0))? {
            call.answer([name, chance.into()]);
        }
        Ok(())
    }

    fn explain(&self, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
        for estimate in Estimate::read(call, call.argument(0))? {
            let Estimate { chance, log_likelihood, steps, .. } = &estimate;
            let steps = if *steps == Number::ONE { "1 step".to_owned() } else { format!("{steps} steps") };
            account.remark(format!("EM estimated {chance} in {steps}, with a log-likelihood of {log_likelihood}"));
            account.because(estimate.fact());
        }
        Ok(())
    }

    fn explain_false(&self, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
        self.explain(call, account)
    }
}
