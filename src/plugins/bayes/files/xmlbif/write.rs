//! Writing XMLBIF.

use std::io::{self, Write};

use quick_xml::escape::partial_escape;

use crate::plugins::bayes::files::event_property;
use crate::plugins::bayes::files::naming::Spelling;
use crate::plugins::bayes::files::network_file::NetworkFile;
use crate::plugins::bayes::files::separated::Separated;

pub const SPELLING: Spelling = Spelling { is_variable: is_name, is_state: is_name, ignores_case: false };

/// Whether XML can hold the text, and no reader would trim it or merge its blanks.
fn is_name(text: &str) -> bool {
    let is_barred = |c: char| c.is_control() || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    !text.is_empty() && text.trim() == text && !text.contains("  ") && !text.contains(is_barred)
}

pub fn write(network: &NetworkFile, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "<BIF VERSION=\"0.3\">\n<NETWORK>\n<NAME>belfrog</NAME>")?;
    for variable in &network.variables {
        writeln!(out, r#"<VARIABLE TYPE="nature">"#)?;
        write_element("NAME", &variable.name, out)?;
        for state in &variable.states {
            write_element("OUTCOME", state, out)?;
        }
        if let Some(events) = event_property::value_of(variable) {
            write_element("PROPERTY", &format!("{} = {events}", event_property::NAME), out)?;
        }
        writeln!(out, "</VARIABLE>")?;
    }
    for variable in &network.variables {
        writeln!(out, "<DEFINITION>")?;
        write_element("FOR", &variable.name, out)?;
        for &parent in &variable.parents {
            write_element("GIVEN", &network.variables[parent].name, out)?;
        }
        writeln!(out, "  <TABLE>")?;
        for row in variable.rows() {
            writeln!(out, "    {}", Separated(row, " "))?;
        }
        writeln!(out, "  </TABLE>\n</DEFINITION>")?;
    }
    writeln!(out, "</NETWORK>\n</BIF>")
}

fn write_element(name: &str, text: &str, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "  <{name}>{}</{name}>", partial_escape(text))
}
