//! `--profile`, as a table or as JSON.

use std::io::{self, Write};

use serde_json::json;

use super::output::OutputFormat;
use crate::eval::Profile;

pub(super) fn write(profile: &Profile, format: OutputFormat, mut out: impl Write) -> io::Result<()> {
    match format {
        OutputFormat::Json => writeln!(out, "{}", as_json(profile)),
        OutputFormat::Text | OutputFormat::Csv => write_table(profile, out),
    }
}

fn as_json(profile: &Profile) -> serde_json::Value {
    let mut rules = Vec::new();
    for statement in &profile.statements {
        rules.push(json!({
            "file": statement.site.file(),
            "line": statement.site.line(),
            "seconds": statement.time.as_secs_f64(),
            "rounds": statement.rounds,
            "rows": statement.rows,
            "plans": statement.plans,
        }));
    }
    let mut procedures = Vec::new();
    for procedure in &profile.procedures {
        let seconds = procedure.time.as_secs_f64();
        procedures.push(json!({"name": procedure.name, "calls": procedure.calls, "seconds": seconds}));
    }
    json!({"profile": {"rules": rules, "procedures": procedures}})
}

fn write_table(profile: &Profile, mut out: impl Write) -> io::Result<()> {
    writeln!(out, "{:>9} {:>9} {:>11}  rule, and its plans", "seconds", "rounds", "rows")?;
    for statement in &profile.statements {
        let site = &statement.site;
        let seconds = statement.time.as_secs_f64();
        writeln!(out, "{seconds:9.3} {:9} {:11}  {}:{}", statement.rounds, statement.rows, site.file(), site.line())?;
        for plan in &statement.plans {
            writeln!(out, "{:35}{plan}", "")?;
        }
    }
    if !profile.procedures.is_empty() {
        writeln!(out, "{:>9} {:>21}  procedure", "seconds", "calls")?;
    }
    for procedure in &profile.procedures {
        writeln!(out, "{:9.3} {:21}  {}", procedure.time.as_secs_f64(), procedure.calls, procedure.name)?;
    }
    Ok(())
}
