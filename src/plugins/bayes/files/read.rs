//! From a file's name to its network.

use std::borrow::Cow;

use belfrog::{Diagnostic, Invocation, Result};

use super::fault::Fault;
use super::format::Format;
use super::parsed::{self, ParsedFile, Texts};
use super::structure::Structure;
use super::tables::{Purpose, Table};
use super::{FileVariable, NetworkFile, bif, event_property, net, xmlbif};
use crate::plugins::bayes::codes;

/// About what a state, and a row of a table, take until they are asserted.
const STATE_BYTES: usize = 400;
const ROW_BYTES: usize = 200;

/// Fails if there is no room for that many bytes.
pub type CheckMemory<'c> = &'c dyn Fn(usize) -> Result<()>;

/// The network of a file in any format. Each of its rows sums to exactly 1.
pub fn read_network(invocation: &mut Invocation<'_>, file: &str) -> Result<NetworkFile> {
    read(invocation, file, Purpose::Probabilities)
}

/// Like [`read_network`], but a row that is absent or is no distribution is uniform.
pub fn read_shape(invocation: &mut Invocation<'_>, file: &str) -> Result<NetworkFile> {
    read(invocation, file, Purpose::Shape)
}

fn read(invocation: &mut Invocation<'_>, file: &str, purpose: Purpose) -> Result<NetworkFile> {
    let bytes = invocation.read(file)?;
    let (network, warning) = from_bytes(&bytes, file, purpose, &|bytes| invocation.check_memory(bytes))?;
    if let Some(warning) = warning {
        invocation.report(warning);
    }
    Ok(network)
}

pub fn from_bytes(
    bytes: &[u8],
    file: &str,
    purpose: Purpose,
    check_memory: CheckMemory<'_>,
) -> Result<(NetworkFile, Option<Diagnostic>)> {
    let text = decode(bytes, file)?;
    let format = Format::of_text(&text).or_else(|| Format::of_name(file)).unwrap_or(Format::Bif);
    check_memory(if format == Format::Bif { bif::bytes_needed(&text) } else { parsed::bytes_for_words(&text) })?;
    let text = if format == Format::XmlBif { xmlbif::with_marks_escaped(&text) } else { Cow::Borrowed(&*text) };
    let texts = Texts::new();
    let parsed = match format {
        Format::Bif => bif::parse(&text),
        Format::XmlBif => xmlbif::parse(&text, &texts),
        Format::Net => net::parse(&text, &texts),
    };
    let parsed = parsed.map_err(|fault| fault.into_error(file, &text))?;
    let network = check(&parsed, purpose, check_memory).map_err(|fault| fault.into_error(file, &text))?;
    let warning = parsed.warning.map(|fault| Diagnostic::warning(codes::MALFORMED_NETWORK, fault.placed(file, &text)));
    Ok((network, warning))
}

fn decode<'b>(bytes: &'b [u8], file: &str) -> Result<Cow<'b, str>> {
    let (text, encoding, is_malformed) = xmlbif::declared_encoding(bytes).unwrap_or(encoding_rs::UTF_8).decode(bytes);
    if is_malformed {
        let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let fault = Fault::new(at, format!("this is not {} text; save the file as UTF-8", encoding.name()));
        return Err(fault.into_error(file, &text));
    }
    Ok(text)
}

fn check(parsed: &ParsedFile<'_>, purpose: Purpose, check_memory: CheckMemory<'_>) -> Result<NetworkFile, Fault> {
    if parsed.variables.is_empty() && parsed.blocks.is_empty() {
        return Err(Fault::new(0, "the file declares no variable"));
    }
    let ask_for = |bytes: usize| check_memory(bytes).map_err(|error| Fault::of_error(0, &error));
    let state_bytes = STATE_BYTES * parsed.variables.iter().map(|variable| variable.states.len()).sum::<usize>();
    ask_for(state_bytes)?;
    let structure = Structure::of(parsed)?;
    let mut bytes = state_bytes;
    for variable in &structure.variables {
        if variable.block.is_none() && purpose == Purpose::Probabilities {
            let name = variable.name;
            return Err(Fault::new(name.at, format!("{} has no table of probabilities", name.text)));
        }
        let row_bytes = ROW_BYTES + 4 * variable.parents.len() + size_of::<belfrog::Number>() * variable.states.len();
        bytes += structure.row_count(variable) * row_bytes;
    }
    ask_for(bytes)?;
    let mut network = NetworkFile { variables: Vec::with_capacity(parsed.variables.len()) };
    for variable in &structure.variables {
        network.variables.push(FileVariable {
            name: variable.name.text.to_owned(),
            states: variable.states.iter().map(|state| state.text.to_owned()).collect(),
            parents: variable.parents.clone(),
            table: Table::new(&structure, variable, purpose).cells()?,
            own_events: None,
        });
    }
    event_property::read_all(parsed, &mut network)?;
    Ok(network)
}
