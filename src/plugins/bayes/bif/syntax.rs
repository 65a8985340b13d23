//! The blocks of a BIF file.

use super::Fault;
use super::scan::{Scanner, Word};
use crate::Number;

#[derive(Default)]
pub(super) struct Network<'t> {
    pub variables: Vec<Variable<'t>>,
    pub blocks: Vec<Block<'t>>,
}

pub(super) struct Variable<'t> {
    pub name: Word<'t>,
    pub states: Vec<Word<'t>>,
}

/// A `probability` block.
pub(super) struct Block<'t> {
    pub child: Word<'t>,
    pub parents: Vec<Word<'t>>,
    pub entries: Vec<Entry<'t>>,
}

pub(super) struct Entry<'t> {
    pub at: usize,
    pub kind: Kind<'t>,
    pub values: Vec<Number>,
}

pub(super) enum Kind<'t> {
    /// The row for these states of the parents.
    Row(Vec<Word<'t>>),
    /// Every row that no other entry gives.
    Default,
    /// All rows, with the child's state changing slowest and the last parent's fastest.
    Table,
}

pub(super) fn parse(text: &str) -> Result<Network<'_>, Fault> {
    let (mut scanner, mut network) = (Scanner::new(text), Network::default());
    while !scanner.is_done()? {
        match scanner.keyword(&["network", "variable", "probability"], "`network`, `variable` or `probability`")? {
            "variable" => network.variables.push(variable(&mut scanner)?),
            "probability" => network.blocks.push(block(&mut scanner)?),
            _ => {
                scanner.names(None)?;
                scanner.expect('{')?;
                while !scanner.take('}')? {
                    scanner.keyword(&["property"], "`property` or `}`")?;
                    scanner.skip_property()?;
                }
            }
        }
        scanner.take(';')?;
    }
    if network.variables.is_empty() && network.blocks.is_empty() {
        return Err(Fault::new(0, "the file declares no variable"));
    }
    Ok(network)
}

fn name<'t>(scanner: &mut Scanner<'t>) -> Result<Word<'t>, Fault> {
    scanner.word()?.ok_or_else(|| scanner.unexpected("a variable's name"))
}

fn variable<'t>(scanner: &mut Scanner<'t>) -> Result<Variable<'t>, Fault> {
    let (name, mut states) = (name(scanner)?, Vec::new());
    scanner.expect('{')?;
    while !scanner.take('}')? {
        let at = scanner.skip()?;
        if scanner.keyword(&["type", "property"], "`type`, `property` or `}`")? == "property" {
            scanner.skip_property()?;
            continue;
        }
        if !states.is_empty() {
            return Err(Fault::new(at, format!("{} has a second type", name.text)));
        }
        scanner.keyword(&["discrete"], "`discrete`")?;
        scanner.expect('[')?;
        let count = scanner.word()?.and_then(|count| count.text.parse::<usize>().ok());
        let count =
            count.ok_or_else(|| Fault::new(at, format!("{} needs its number of states in `[ ]`", name.text)))?;
        scanner.expect(']')?;
        scanner.expect('{')?;
        states = scanner.names(Some(count))?;
        scanner.expect('}')?;
        scanner.take(';')?;
        if states.len() != count {
            return Err(Fault::new(at, format!("{} declares {count} states, but lists {}", name.text, states.len())));
        }
    }
    if states.is_empty() {
        return Err(Fault::new(name.at, format!("{} has no states", name.text)));
    }
    Ok(Variable { name, states })
}

fn block<'t>(scanner: &mut Scanner<'t>) -> Result<Block<'t>, Fault> {
    scanner.expect('(')?;
    let child = name(scanner)?;
    if !scanner.take('|')? {
        scanner.take(',')?;
    }
    let parents = scanner.names(None)?;
    scanner.expect(')')?;
    scanner.expect('{')?;
    let mut entries = Vec::new();
    while !scanner.take('}')? {
        let at = scanner.skip()?;
        let kind = if scanner.take('(')? {
            let states = scanner.names(Some(parents.len()))?;
            scanner.expect(')')?;
            Kind::Row(states)
        } else {
            match scanner.keyword(&["table", "default", "property"], "a row, `table`, `default` or `}`")? {
                "table" => Kind::Table,
                "default" => Kind::Default,
                _ => {
                    scanner.skip_property()?;
                    continue;
                }
            }
        };
        entries.push(Entry { at, kind, values: probabilities(scanner, at)? });
    }
    Ok(Block { child, parents, entries })
}

fn probabilities(scanner: &mut Scanner<'_>, entry: usize) -> Result<Vec<Number>, Fault> {
    let mut values = Vec::new();
    while let Some(Word { text, at, .. }) = scanner.word()? {
        let value = match Number::from_printed(text) {
            None => Number::parse(text)
                .map_err(|error| Fault { is_limit: true, ..Fault::new(at, &error.diagnostic().message) })?,
            printed => printed,
        };
        let value = value.filter(|value| *value >= Number::ZERO);
        values.push(value.ok_or_else(|| Fault::new(at, format!("`{}` is not a probability", text.escape_debug())))?);
        scanner.take(',')?;
    }
    if scanner.take(';')? { Ok(values) } else { Err(Fault { at: entry, ..scanner.unexpected("`;` after this row") }) }
}
