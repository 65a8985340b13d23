//! Proofs as JSON. The steps are a flat list, so that a proof of any depth can be written and read.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::Proof;
use crate::explain::{Miss, Step};

/// Writes the members of a reply's object that follow its question.
pub(super) fn write_json(proof: &Proof, out: &mut impl Write) -> io::Result<()> {
    write!(out, ",\"roots\":{},\"steps\":[", json!(Vec::from_iter(proof.roots().map(Step::number))))?;
    for step in proof.steps() {
        write!(out, "{}{}", if step.number() > 0 { "," } else { "" }, of_step(step))?;
    }
    write!(out, "],\"misses\":{}", Value::from_iter(proof.misses().map(of_miss)))
}

fn of_step(step: Step<'_>) -> Value {
    json!({
        "wff": step.wff().to_string(),
        "reason": step.reason().to_string(),
        "rule": step.rule().map(|rule| rule.to_string()),
        "file": step.site().map(|site| site.file()),
        "line": step.site().map(|site| site.line()),
        "premises": Vec::from_iter(step.premises().map(Step::number)),
        "remarks": Vec::from_iter(step.remarks()),
    })
}

fn of_miss(miss: Miss<'_>) -> Value {
    json!({
        "rule": miss.rule().map(|rule| rule.to_string()),
        "file": miss.site().map(|site| site.file()),
        "line": miss.site().map(|site| site.line()),
        "holding": Vec::from_iter(miss.holding().map(|antecedent| antecedent.to_string())),
        "failing": miss.failing().map(|antecedent| antecedent.to_string()),
        "shortfall": miss.shortfall(),
    })
}
