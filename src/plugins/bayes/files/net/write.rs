//! Writing NET.

use std::io::{self, Write};

use crate::plugins::bayes::files::event_property;
use crate::plugins::bayes::files::naming::Spelling;
use crate::plugins::bayes::files::network_file::{FileVariable, NetworkFile};
use crate::plugins::bayes::files::separated::Separated;

const KEYWORDS: [&str; 4] = ["net", "node", "potential", "data"];

pub const SPELLING: Spelling = Spelling { is_variable, is_state, ignores_case: false };

/// Hugin's names are those of C.
fn is_variable(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !KEYWORDS.contains(&text)
}

/// pyAgrum reads only ASCII, and pgmpy ignores the quotes.
fn is_state(text: &str) -> bool {
    !text.is_empty()
        && text.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\(),".contains(&byte))
        && !["//", "/*", "data="].iter().any(|trap| text.contains(trap))
}

pub fn write(network: &NetworkFile, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "net\n{{\n}}")?;
    for variable in &network.variables {
        writeln!(out, "node {}\n{{\n  states = (\"{}\");", variable.name, Separated(&variable.states, "\" \""))?;
        if let Some(events) = event_property::value_of(variable) {
            // pgmpy finds its keywords even in a string.
            writeln!(out, "  {} = \"{}\";", event_property::NAME, events.replace("potential(", "potential%28"))?;
        }
        writeln!(out, "}}")?;
    }
    for variable in &network.variables {
        write!(out, "potential ( {} {}", variable.name, if variable.parents.is_empty() { "" } else { "| " })?;
        for name in variable.parents.iter().map(|&parent| &network.variables[parent].name) {
            // To pgmpy, `anode b` would declare b.
            write!(out, "{name}{}", if name.ends_with("node") { "\n  " } else { " " })?;
        }
        write!(out, ")\n{{\n  data =")?;
        write_table(network, variable, out)?;
        writeln!(out, ";\n}}")?;
    }
    Ok(())
}

/// The rows, in a pair of parentheses for each parent.
fn write_table(network: &NetworkFile, variable: &FileVariable, out: &mut impl Write) -> io::Result<()> {
    let mut case = vec![0; variable.parents.len()];
    // Each parent that is back at its first state ends a group, and begins the next.
    let groups = |case: &[usize]| case.iter().rev().take_while(|&&state| state == 0).count();
    for row in variable.rows() {
        let opened = groups(&case);
        let indent = 4 + case.len() - opened;
        network.next_case(&variable.parents, &mut case);
        let closed = groups(&case);
        write!(out, "\n{:indent$}{:(<opened$}({}){:)<closed$}", "", "", Separated(row, " "), "")?;
    }
    Ok(())
}
