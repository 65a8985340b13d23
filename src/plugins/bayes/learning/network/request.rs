//! The words of a `learn-network` statement.

use belfrog::{Code, Error, Number, Result, Value};

use crate::plugins::bayes::learning::em::DEFAULT_STEPS;

pub const USAGE: &str = "\"shape.bif\" from TABLE [prior N] [steps N]";

pub struct Request {
    pub file: String,
    pub table: String,
    /// The pseudo-count of each cell.
    pub prior: Number,
    pub most_steps: usize,
}

impl Request {
    pub fn parse(arguments: &[Value]) -> Result<Self> {
        let misuse = |message: String| {
            Error::new(Code::COMMAND_USAGE, message).with_hint(format!("write `learn-network {USAGE}`"))
        };
        let malformed = || misuse("this is not how `learn-network` is written".to_owned());
        let [Value::Text(file), Value::Text(from), table, clauses @ ..] = arguments else { return Err(malformed()) };
        let table = match table {
            Value::Text(name) if from == "from" => name.clone(),
            Value::Number(name) if from == "from" => name.to_string(),
            _ => return Err(malformed()),
        };
        let mut prior = None;
        let mut steps = None;
        for clause in clauses.chunks(2) {
            match clause {
                [Value::Text(word), value] if word == "prior" && prior.is_none() => {
                    let count = number(value).filter(|count| **count >= Number::ZERO);
                    let fault = || misuse(format!("the prior is a count of 0 or more, which {value} is not"));
                    prior = Some(count.ok_or_else(fault)?.clone());
                }
                [Value::Text(word), value] if word == "steps" && steps.is_none() => {
                    let count = number(value).and_then(|count| usize::try_from(count.to_i64()?).ok());
                    let fault = || misuse(format!("the steps are a whole number of 1 or more, which {value} is not"));
                    steps = Some(count.filter(|&count| count > 0).ok_or_else(fault)?);
                }
                _ => return Err(malformed()),
            }
        }
        let prior = prior.unwrap_or(Number::ONE);
        Ok(Self { file: file.clone(), table, prior, most_steps: steps.unwrap_or(DEFAULT_STEPS) })
    }
}

fn number(value: &Value) -> Option<&Number> {
    if let Value::Number(number) = value { Some(number) } else { None }
}
