//! Writing BIF.

use std::io::{self, Write};

use crate::plugins::bayes::files::event_property;
use crate::plugins::bayes::files::naming::Spelling;
use crate::plugins::bayes::files::network_file::NetworkFile;
use crate::plugins::bayes::files::separated::Separated;

const KEYWORDS: [&str; 8] = ["network", "variable", "probability", "property", "type", "discrete", "default", "table"];

pub const SPELLING: Spelling = Spelling { is_variable, is_state, ignores_case: true };

/// Whether pyAgrum takes the text for one name, and not for a number or the start of one.
fn is_word(text: &str) -> bool {
    let letters = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let has_digits_first = letters.len() < text.len();
    let marks: &[char] = if has_digits_first { &['_'] } else { &['_', '.', '-'] };
    letters.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && !(has_digits_first && letters.starts_with(['e', 'E']))
        && letters.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(&c))
        && !KEYWORDS.contains(&text)
}

fn is_variable(text: &str) -> bool {
    // pgmpy finds a row in `vegetable1` and in `defaulted`.
    let starts_a_number = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit() || "eE.-".contains(c));
    is_word(text) && !["table", "default"].iter().any(|keyword| text.split(keyword).skip(1).any(starts_a_number))
}

fn is_state(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    is_word(text) || !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn write(network: &NetworkFile, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "network belfrog {{\n}}")?;
    for variable in &network.variables {
        let states = &variable.states;
        writeln!(out, "variable {} {{", variable.name)?;
        writeln!(out, "  type discrete [ {} ] {{ {} }};", states.len(), Separated(states, ", "))?;
        if let Some(events) = event_property::value_of(variable) {
            writeln!(out, "  property {} = \"{events}\";", event_property::NAME)?;
        }
        writeln!(out, "}}")?;
    }
    for variable in &network.variables {
        if variable.parents.is_empty() {
            writeln!(out, "probability ( {} ) {{\n  table {};\n}}", variable.name, Separated(&variable.table, ", "))?;
            continue;
        }
        let parents = variable.parents.iter().map(|&parent| &network.variables[parent]);
        let names = parents.clone().map(|parent| &parent.name);
        writeln!(out, "probability ( {} | {} ) {{", variable.name, Separated(names, ", "))?;
        let mut case = vec![0; variable.parents.len()];
        for row in variable.rows() {
            let states = parents.clone().zip(&case).map(|(parent, &state)| &parent.states[state]);
            writeln!(out, "  ({}) {};", Separated(states, ", "), Separated(row, ", "))?;
            network.next_case(&variable.parents, &mut case);
        }
        writeln!(out, "}}")?;
    }
    Ok(())
}
