//! `save-network "file"`.

use std::io::{BufWriter, Write};

use belfrog::procedure::OutputFile;
use belfrog::{Code, Command, Error, Invocation, Result, Value};

use super::format::Format;
use super::read::{CheckMemory, from_bytes};
use super::tables::Purpose;
use super::{bif, gather, naming, net, xmlbif};
use crate::plugins::bayes::{codes, reading_networks};

/// Many files that are no networks have these too.
const SHARED_ENDINGS: [&str; 2] = [".xml", ".net"];

pub struct SaveNetwork;

impl Command for SaveNetwork {
    fn word(&self) -> &str {
        "save-network"
    }

    fn usage(&self) -> &str {
        "\"file.bif\""
    }

    fn summary(&self) -> &str {
        "writes the Bayesian networks to a BIF, XMLBIF or NET file"
    }

    fn leaves_state(&self) -> bool {
        false
    }

    fn output_file(&self, arguments: &[Value]) -> Result<Option<OutputFile>> {
        named_file(arguments).map(Some)
    }

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<()> {
        let file = named_file(invocation.arguments())?;
        let mut network = invocation.consult(|signature| reading_networks(signature).grounds(), gather::networks)?;
        if network.variables.is_empty() {
            return Err(Error::new(codes::NETWORK_STRUCTURE, "there is no network to save")
                .with_hint("state one with P, CP and JCP, or `load-network`; `save` writes draws and rules"));
        }
        // A device or a pipe may have any name.
        let format = Format::of_name(file.name()).unwrap_or(Format::Bif);
        let spelling = match format {
            Format::Bif => &bif::SPELLING,
            Format::XmlBif => &xmlbif::SPELLING,
            Format::Net => &net::SPELLING,
        };
        naming::give_names(&mut network, spelling);
        invocation.write(&file, |out| {
            let mut out = BufWriter::new(out);
            match format {
                Format::Bif => bif::write(&network, &mut out)?,
                Format::XmlBif => xmlbif::write(&network, &mut out)?,
                Format::Net => net::write(&network, &mut out)?,
            }
            out.flush()
        })
    }
}

fn named_file(arguments: &[Value]) -> Result<OutputFile> {
    let [Value::Text(name)] = arguments else {
        return Err(Error::new(Code::COMMAND_USAGE, "save-network takes one file name")
            .with_hint("write save-network \"out.bif\""));
    };
    let file = OutputFile::new(name, Format::EXTENSIONS.map(|(extension, _)| extension));
    let is_shared = SHARED_ENDINGS.iter().any(|ending| name.to_ascii_lowercase().ends_with(ending));
    Ok(if is_shared { file.replacing_only(is_network) } else { file })
}

/// The other formats show in the text, so the name need only suggest NET.
fn is_network(bytes: &[u8], check_memory: CheckMemory<'_>) -> bool {
    from_bytes(bytes, "old.net", Purpose::Shape, check_memory).is_ok()
}
