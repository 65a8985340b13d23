//! `--profile`, as a table or as JSON.

use std::io::{self, Write};

use serde_json::json;

use super::output::Format;
use crate::eval::Profile;

pub(super) fn write(profile: &Profile, format: Format, mut out: impl Write) -> io::Result<()> {
    if let Format::Json = format {
        let statements = profile.statements.iter().map(|statement| {
            json!({
                "file": statement.site.file(),
                "line": statement.site.line(),
                "seconds": statement.time.as_secs_f64(),
                "rounds": statement.rounds,
                "rows": statement.rows,
                "plans": statement.plans,
            })
        });
        let procedures = profile.procedures.iter().map(|procedure| {
            json!({"name": procedure.name, "calls": procedure.calls, "seconds": procedure.time.as_secs_f64()})
        });
        let (rules, procedures) = (statements.collect::<Vec<_>>(), procedures.collect::<Vec<_>>());
        return writeln!(out, "{}", json!({"profile": {"rules": rules, "procedures": procedures}}));
    }
    writeln!(out, "{:>9} {:>9} {:>11}  rule, and its plans", "seconds", "rounds", "rows")?;
    for statement in &profile.statements {
        let (site, seconds) = (&statement.site, statement.time.as_secs_f64());
        writeln!(out, "{seconds:9.3} {:9} {:11}  {}:{}", statement.rounds, statement.rows, site.file(), site.line())?;
        statement.plans.iter().try_for_each(|plan| writeln!(out, "{:35}{plan}", ""))?;
    }
    if !profile.procedures.is_empty() {
        writeln!(out, "{:>9} {:>21}  procedure", "seconds", "calls")?;
    }
    profile.procedures.iter().try_for_each(|procedure| {
        writeln!(out, "{:9.3} {:21}  {}", procedure.time.as_secs_f64(), procedure.calls, procedure.name)
    })
}
