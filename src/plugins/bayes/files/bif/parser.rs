//! The blocks of a BIF file.

use hashbrown::HashMap;

use super::scanner::Scanner;
use super::unquoted_names::{self, Names};
use crate::plugins::bayes::files::event_property;
use crate::plugins::bayes::files::fault::Fault;
use crate::plugins::bayes::files::parsed::{Block, Entry, Kind, ParsedFile, Variable, Word};

/// The variables so far.
#[derive(Default)]
struct Declared<'t> {
    names: Names<'t>,
    /// Only where one of the states has marks.
    states: HashMap<&'t str, Names<'t>>,
}

/// About what parsing takes: a name or a number for each comma, an entry for each `;`, and a list for each block.
pub fn bytes_needed(text: &str) -> usize {
    let count = |mark| memchr::memchr_iter(mark, text.as_bytes()).count();
    count(b',') * size_of::<Word<'_>>() + (count(b';') + count(b'{')) * size_of::<Entry<'_>>()
}

pub fn parse(text: &str) -> Result<ParsedFile<'_>, Fault> {
    let mut scanner = Scanner::new(text);
    let mut network = ParsedFile::default();
    let mut declared = Declared::default();
    while !scanner.is_done()? {
        match scanner.keyword(&["network", "variable", "probability"], "`network`, `variable` or `probability`")? {
            "variable" => {
                let variable = variable(&mut scanner)?;
                declared.names.extend([variable.name.text]);
                let states = variable.states.iter().map(|state| state.text);
                if states.clone().any(unquoted_names::has_marks) {
                    declared.states.entry(variable.name.text).or_default().extend(states);
                }
                network.variables.push(variable);
            }
            "probability" => network.blocks.push(block(&mut scanner, &declared)?),
            _ => {
                if unquoted_names::title(&mut scanner).is_none() {
                    scanner.names(|_| false)?;
                }
                scanner.expect('{')?;
                while !scanner.take('}')? {
                    scanner.keyword(&["property"], "`property` or `}`")?;
                    scanner.property()?;
                }
            }
        }
        scanner.take(';')?;
    }
    Ok(network)
}

/// The first of the names, which must be the only one if a mark is to come `next`.
fn first<'t>(scanner: &Scanner<'t>, names: &[Word<'t>], next: Option<char>) -> Result<Word<'t>, Fault> {
    match (names, next) {
        ([], _) => Err(scanner.unexpected("a variable's name")),
        ([_, second, ..], Some(next)) => {
            Err(Fault::new(second.at, format!("expected `{next}`, but found `{}`", second.text.escape_debug())))
        }
        ([name, ..], _) => Ok(*name),
    }
}

fn variable<'t>(scanner: &mut Scanner<'t>) -> Result<Variable<'t>, Fault> {
    let names = match unquoted_names::title(scanner) {
        Some(name) => vec![name],
        None => scanner.names(|phrases| phrases.len() == 1)?,
    };
    let name = first(scanner, &names, Some('{'))?;
    let mut states = Vec::new();
    let mut events = None;
    scanner.expect('{')?;
    while !scanner.take('}')? {
        let at = scanner.skip()?;
        if scanner.keyword(&["type", "property"], "`type`, `property` or `}`")? == "property" {
            events = event_property::value_in(scanner.property()?).or(events);
            continue;
        }
        if !states.is_empty() {
            return Err(Fault::new(at, format!("{} has a second type", name.text)));
        }
        if scanner.keyword(&["discrete", "continuous"], "`discrete`")? == "continuous" {
            return Err(Fault::unsupported_node(at, name.text, "continuous"));
        }
        scanner.expect('[')?;
        let count = scanner.word()?.and_then(|count| count.text.parse::<usize>().ok());
        let count =
            count.ok_or_else(|| Fault::new(at, format!("{} needs its number of states in `[ ]`", name.text)))?;
        scanner.expect(']')?;
        scanner.expect('{')?;
        states = match unquoted_names::states(scanner, count) {
            Some(states) => states,
            None => scanner.names(|phrases| phrases.len() == count)?,
        };
        scanner.expect('}')?;
        scanner.take(';')?;
        if states.len() != count {
            return Err(Fault::new(at, format!("{} declares {count} states, but lists {}", name.text, states.len())));
        }
    }
    Ok(Variable { name, states, events })
}

/// The child and the parents that a block names, through its `)`.
fn family<'t>(scanner: &mut Scanner<'t>, declared: &Names<'_>) -> Result<(Word<'t>, Vec<Word<'t>>), Fault> {
    if let Some(family) = unquoted_names::family(scanner, declared) {
        return Ok(family);
    }
    let are_declared = |phrases: &[Word<'_>]| phrases.iter().all(|phrase| declared.contains(phrase.text));
    let names = scanner.names(are_declared)?;
    let (child, parents) = if scanner.take('|')? {
        (first(scanner, &names, Some('|'))?, scanner.names(are_declared)?)
    } else {
        (first(scanner, &names, None)?, names[1..].to_vec())
    };
    scanner.expect(')')?;
    Ok((child, parents))
}

/// The states that a row is for, through its `)`.
fn case<'t>(scanner: &mut Scanner<'t>, parents: &[Option<&Names<'_>>]) -> Result<Vec<Word<'t>>, Fault> {
    if let Some(states) = unquoted_names::case(scanner, parents) {
        return Ok(states);
    }
    let states = scanner.names(|phrases| phrases.len() == parents.len())?;
    scanner.expect(')')?;
    Ok(states)
}

fn block<'t>(scanner: &mut Scanner<'t>, declared: &Declared<'_>) -> Result<Block<'t>, Fault> {
    scanner.expect('(')?;
    let (child, parents) = family(scanner, &declared.names)?;
    let states: Vec<_> = parents.iter().map(|parent| declared.states.get(parent.text)).collect();
    scanner.expect('{')?;
    let mut entries = Vec::new();
    while !scanner.take('}')? {
        let at = scanner.skip()?;
        let kind = if scanner.take('(')? {
            Kind::Row(case(scanner, &states)?)
        } else {
            match scanner.keyword(&["table", "default", "property"], "a row, `table`, `default` or `}`")? {
                "table" => Kind::Columns,
                "default" => Kind::Default,
                _ => {
                    scanner.property()?;
                    continue;
                }
            }
        };
        entries.push(with_probabilities(scanner, Entry::new(at, kind))?);
    }
    Ok(Block { child, parents, entries })
}

/// Takes an entry's values, through its `;`.
fn with_probabilities<'t>(scanner: &mut Scanner<'_>, mut entry: Entry<'t>) -> Result<Entry<'t>, Fault> {
    while let Some(word) = scanner.word()? {
        entry.push(word);
        scanner.take(',')?;
    }
    if scanner.take(';')? { Ok(entry) } else { Err(Fault { at: entry.at, ..scanner.unexpected("`;` after this row") }) }
}
