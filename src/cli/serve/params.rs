//! A request's parameters, by name or by position, and the terms that JSON values stand for.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::response::Fault;
use crate::table::Datum;
use crate::{Limits, Number, Value};

pub(super) struct Params<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Params<'a> {
    /// `names` are those of the method's parameters, in order.
    pub fn new(params: Option<&'a RawValue>, names: &[&str]) -> Result<Self, Fault> {
        let text = params.map_or("{}", RawValue::get);
        let given: Option<BTreeMap<String, &RawValue>> = match serde_json::from_str::<Vec<&RawValue>>(text) {
            Ok(listed) if listed.len() > names.len() => None,
            Ok(listed) => Some(names.iter().map(|&name| name.to_owned()).zip(listed).collect()),
            Err(_) => serde_json::from_str(text).ok(),
        };
        match given.filter(|given| given.keys().all(|name| names.contains(&name.as_str()))) {
            Some(given) => Ok(Self(given)),
            None => Err(Fault::InvalidParams(format!("the parameters are `{}`", names.join("` and `")))),
        }
    }

    /// `what` says what the parameter must be.
    pub fn required<T: Deserialize<'a>>(&self, name: &str, what: &str) -> Result<T, Fault> {
        let value = self.0.get(name).and_then(|value| serde_json::from_str(value.get()).ok());
        value.ok_or_else(|| Fault::InvalidParams(format!("`{name}` must be {what}")))
    }

    /// The `values` for a question's variables, if there are any.
    pub fn values(&self, limits: &Limits) -> Result<Vec<(String, Value)>, Fault> {
        if self.0.get("values").is_none_or(|values| values.get() == "null") {
            return Ok(Vec::new());
        }
        let values: BTreeMap<String, &RawValue> = self.required("values", "an object, with a value for each name")?;
        let set_or_term = |value: &RawValue| match serde_json::from_str::<Vec<&RawValue>>(value.get()) {
            Ok(members) => {
                members.into_iter().map(|own| term(own, limits)).collect::<Result<Vec<_>, _>>().map(Value::set)
            }
            Err(_) => term(value, limits),
        };
        values.into_iter().map(|(name, value)| Ok((name, set_or_term(value)?))).collect()
    }
}

/// A string is never parsed, unless it stands in `{"term": ...}`.
pub(super) fn term(value: &RawValue, limits: &Limits) -> Result<Value, Fault> {
    let unfit = || {
        let kinds = "a string, a number, true, false, null or {\"term\": \"f(a)\"}";
        Fault::InvalidParams(format!("a value must be {kinds}"))
    };
    let datum = match value.get() {
        "null" => Datum::Missing,
        text @ ("true" | "false") => Datum::Bool(text == "true"),
        text if text.starts_with('"') => Datum::Text(serde_json::from_str::<String>(text).map_err(|_| unfit())?.into()),
        text if text.starts_with('{') => {
            let members: BTreeMap<String, String> = serde_json::from_str(text).map_err(|_| unfit())?;
            return Ok(members.get("term").filter(|_| members.len() == 1).ok_or_else(unfit)?.parse::<Value>()?);
        }
        text => Datum::Number(Number::parse_within(text, limits.digits)?.ok_or_else(unfit)?),
    };
    Ok(datum.into_value()?)
}
