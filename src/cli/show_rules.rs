//! `--show-rules`, as text or as JSON.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::output::OutputFormat;
use crate::Error;
use crate::results::{RewrittenRule, RuleGroup, Site};

pub(super) fn write(groups: &[RuleGroup], format: OutputFormat, mut out: impl Write) -> io::Result<()> {
    if let OutputFormat::Json = format {
        return writeln!(out, "{}", json!({"rules": groups.iter().map(group_as_json).collect::<Vec<_>>()}));
    }
    for group in groups {
        match &group.site {
            Some(site) => writeln!(out, "; {} asks {}", place(site), group.table)?,
            None => writeln!(out, "; an open question would ask {}", group.table)?,
        }
        for rule in &group.rules {
            let passes = rule.passes.iter().map(ToString::to_string);
            let origin: Vec<String> = rule.site.iter().map(place).chain(passes).collect();
            if origin.is_empty() {
                writeln!(out, "{}", rule.text)?;
            } else {
                writeln!(out, "{}  ; {}", rule.text, origin.join(", "))?;
            }
        }
    }
    Ok(())
}

/// Says why the rules for open questions can't be shown.
pub(super) fn write_obstacle(error: &Error, format: OutputFormat, mut out: impl Write) -> io::Result<()> {
    let message = &error.diagnostic().message;
    match format {
        OutputFormat::Json => writeln!(out, "{}", json!({"obstacle": message})),
        _ => writeln!(out, "; an open question would fail: {message}"),
    }
}

fn place(site: &Site) -> String {
    format!("{}:{}", site.file(), site.line())
}

fn group_as_json(group: &RuleGroup) -> Value {
    let site = group.site.as_ref();
    let rules: Vec<Value> = group.rules.iter().map(rule_as_json).collect();
    json!({"file": site.map(Site::file), "line": site.map(Site::line), "table": group.table, "rules": rules})
}

fn rule_as_json(rule: &RewrittenRule) -> Value {
    let site = rule.site.as_ref();
    let passes: Vec<&str> = rule.passes.iter().map(|pass| pass.name()).collect();
    json!({"text": rule.text, "file": site.map(Site::file), "line": site.map(Site::line), "passes": passes})
}
