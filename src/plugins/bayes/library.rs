//! The rules of `load bayes`, and whether they are all that defines `Bel`.

use belfrog::{Call, Stop};

use super::network::facts::rests_on_beliefs;

pub const RULES: &str = include_str!("rules.snlog");

/// Whether every `Bel` follows from the network's facts by the library's rules, so that reading the facts is as good
/// as asking for it.
pub fn alone_defines_beliefs(call: &Call<'_>) -> Result<bool, Stop> {
    let definition = call.definition("Bel", 2)?;
    let mut statements: Vec<_> = definition.conclusions().iter().map(|conclusion| conclusion.statement).collect();
    statements.dedup();
    // Each rule as it prints.
    let rules = RULES.lines().filter(|line| !line.starts_with(';'));
    let rules: Vec<_> = rules.map(|rule| rule.trim_end_matches('.').replace("andor(1,1)", "xor")).collect();
    Ok(!definition.has_facts()
        && statements.len() == rules.len()
        && statements.iter().all(|statement| rules.contains(&statement.to_string()))
        && !rests_on_beliefs(call, "P", 2)?)
}
