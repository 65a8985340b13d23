//! `--format json`: one object a line for each reply or diagnostic.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::answers::Line;
use crate::data::Field;
use crate::diagnostic::Site;
use crate::editing::{self, Edit};
use crate::explain::{Miss, Step};
use crate::syntax::PluginCommand;
use crate::{Diagnostic, Outcome, Proof, Reply, Severity};

pub(super) fn write_reply(reply: &Reply, out: &mut impl Write) -> io::Result<()> {
    write!(out, "{{")?;
    write_members(reply, out)?;
    writeln!(out, "}}")
}

/// A reply's object, without its braces.
pub(super) fn write_members(reply: &Reply, out: &mut impl Write) -> io::Result<()> {
    write!(out, "\"question\":")?;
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
            answers.iter().write_lines(usize::MAX, push_answer, out)?;
            write!(out, "]")?;
        }
    }
    Ok(())
}

pub(super) fn of_diagnostic(diagnostic: &Diagnostic) -> Value {
    let severity = match diagnostic.severity {
        Severity::Note => "note",
        Severity::Warning => "warning",
        Severity::Error => "error",
    };
    json!({
        "severity": severity,
        "code": diagnostic.code.name(),
        "message": diagnostic.message,
        "hint": diagnostic.hint,
        "file": diagnostic.site().map(|site| site.file()),
        "line": diagnostic.site().map(|site| site.line()),
        "column": diagnostic.site().map(|site| site.column()),
        "rendered": diagnostic.to_string(),
    })
}

/// The same for `check`, with all of its places in full, and its fixes.
pub(super) fn of_fault(diagnostic: &Diagnostic, commands: &[PluginCommand]) -> Value {
    let mut fault = of_diagnostic(diagnostic);
    fault["range"] = diagnostic.site().map(of_range).into();
    let related =
        |(site, label): &(Site, String)| json!({ "file": site.file(), "range": of_range(site), "label": label });
    fault["related"] = diagnostic.sites.iter().skip(1).map(related).collect();
    let of_edit = |edit: Edit| {
        Some(json!({ "range": of_range(&Site::new(&diagnostic.site()?.source, edit.span)), "text": edit.text }))
    };
    let fixes = editing::cures(diagnostic, commands).into_iter();
    fault["fixes"] = fixes
        .map(|cure| json!({ "title": cure.title, "edits": Value::from_iter(cure.edits.into_iter().filter_map(of_edit)) }))
        .collect();
    fault
}

fn of_range(site: &Site) -> Value {
    json!({
        "start": { "line": site.line(), "column": site.column(), "byte": site.range().start },
        "end": { "line": site.end_line(), "column": site.end_column(), "byte": site.range().end },
    })
}

// Written by hand, so that answers stream and numbers keep every digit.
fn push_answer(line: &Line<'_>, text: &mut Vec<u8>, instance: &mut Vec<u8>) -> io::Result<()> {
    let answer = &line.answer;
    if !line.is_first() {
        text.push(b',');
    }
    text.extend_from_slice(b"{\"wff\":");
    line.push_instance(instance)?;
    write_string(str::from_utf8(instance).map_err(io::Error::other)?, text)?;
    if let Some(label) = answer.label() {
        let support: Vec<String> = label.support.iter().map(|hypothesis| hypothesis.wff.to_string()).collect();
        write!(text, ",\"label\":\"wff{}\"", label.number)?;
        if !support.is_empty() {
            write!(text, ",\"support\":{}", serde_json::Value::from(support))?;
        }
    }
    text.extend_from_slice(if answer.holds() { b",\"holds\":true" } else { b",\"holds\":false" });
    text.extend_from_slice(b",\"bindings\":{");
    for (position, (name, value)) in answer.bindings().enumerate() {
        if position > 0 {
            text.push(b',');
        }
        write_string(name, text)?;
        text.push(b':');
        match Field::from(value) {
            Field::Number(number) => number.push_to(text),
            Field::Text(value) => write_string(&value, text)?,
        }
    }
    text.extend_from_slice(b"}}");
    Ok(())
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
