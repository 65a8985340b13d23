//! `--format json`: one object a line for each reply.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::explain::{Miss, Step};
use crate::{Answer, Outcome, Proof, Reply};

pub(super) fn write_reply(reply: &Reply, out: &mut impl Write) -> io::Result<()> {
    write!(out, "{{\"question\":")?;
    write_string(&reply.question, out)?;
    match &reply.outcome {
        Outcome::Count(count) => write!(out, ",\"count\":{count}")?,
        Outcome::Written(rows) => write!(out, ",\"written\":{rows}")?,
        Outcome::Proof(proof) => write_proof(proof, out)?,
        Outcome::Instances(answers)
        | Outcome::Bindings(answers)
        | Outcome::Inferred(answers)
        | Outcome::Listed(answers) => {
            write!(out, ",\"answers\":[")?;
            for (position, answer) in answers.iter().enumerate() {
                write!(out, "{}", if position > 0 { "," } else { "" })?;
                write_answer(&answer, out)?;
            }
            write!(out, "]")?;
        }
    }
    writeln!(out, "}}")
}

// Written by hand, so that answers stream and numbers keep every digit.
fn write_answer(answer: &Answer, out: &mut impl Write) -> io::Result<()> {
    write!(out, "{{\"wff\":")?;
    write_string(&answer.to_string(), out)?;
    if let Some(label) = answer.label() {
        let support: Vec<String> = label.support.iter().map(|hypothesis| hypothesis.wff.to_string()).collect();
        write!(out, ",\"label\":\"wff{}\"", label.number)?;
        if !support.is_empty() {
            write!(out, ",\"support\":{}", serde_json::Value::from(support))?;
        }
    }
    write!(out, ",\"holds\":{},\"bindings\":{{", answer.holds())?;
    for (position, (name, value)) in answer.bindings().enumerate() {
        write!(out, "{}", if position > 0 { "," } else { "" })?;
        write_string(name, out)?;
        write!(out, ":")?;
        match (value.as_number(), value.as_symbol()) {
            (Some(number), _) => write!(out, "{number}")?,
            (_, Some(text)) => write_string(text, out)?,
            _ => write_string(&value.to_string(), out)?,
        }
    }
    write!(out, "}}}}")
}

fn write_string(text: &str, out: &mut impl Write) -> io::Result<()> {
    Ok(serde_json::to_writer(out, text)?)
}

/// Writes the members of a reply's object that follow its question. The steps are a flat list, so that a proof of any
/// depth can be written and read.
fn write_proof(proof: &Proof, out: &mut impl Write) -> io::Result<()> {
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
