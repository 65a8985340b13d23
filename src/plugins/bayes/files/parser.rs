//! The blocks of a BIF file.

use belfrog::Number;
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::BifError;
use super::scanner::{Scanner, Word};
use super::unquoted_names::{self, Names};

pub type Values = SmallVec<[Number; 4]>;

#[derive(Default)]
pub struct Network<'t> {
    pub variables: Vec<Variable<'t>>,
    pub blocks: Vec<Block<'t>>,
}

pub struct Variable<'t> {
    pub name: Word<'t>,
    pub states: Vec<Word<'t>>,
}

/// A `probability` block.
pub struct Block<'t> {
    pub child: Word<'t>,
    pub parents: Vec<Word<'t>>,
    pub entries: Vec<Entry<'t>>,
}

pub struct Entry<'t> {
    pub at: usize,
    pub kind: Kind<'t>,
    pub values: Values,
}

pub enum Kind<'t> {
    /// The row for these states of the parents.
    Row(Vec<Word<'t>>),
    /// Every row that no other entry gives.
    Default,
    /// All rows, with the child's state changing slowest and the last parent's fastest.
    Table,
}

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

pub fn parse(text: &str) -> Result<Network<'_>, BifError> {
    let mut scanner = Scanner::new(text);
    let mut network = Network::default();
    if text.trim_start().starts_with('<') {
        return Err(BifError::new(scanner.skip()?, "this is XML; save the network as plain BIF, not as XMLBIF"));
    }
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
                    scanner.skip_property()?;
                }
            }
        }
        scanner.take(';')?;
    }
    if network.variables.is_empty() && network.blocks.is_empty() {
        return Err(BifError::new(0, "the file declares no variable"));
    }
    Ok(network)
}

/// The first of the names, which must be the only one if a mark is to come `next`.
fn first<'t>(scanner: &Scanner<'t>, names: &[Word<'t>], next: Option<char>) -> Result<Word<'t>, BifError> {
    match (names, next) {
        ([], _) => Err(scanner.unexpected("a variable's name")),
        ([_, second, ..], Some(next)) => {
            Err(BifError::new(second.at, format!("expected `{next}`, but found `{}`", second.text.escape_debug())))
        }
        ([name, ..], _) => Ok(*name),
    }
}

fn variable<'t>(scanner: &mut Scanner<'t>) -> Result<Variable<'t>, BifError> {
    let names = match unquoted_names::title(scanner) {
        Some(name) => vec![name],
        None => scanner.names(|phrases| phrases.len() == 1)?,
    };
    let name = first(scanner, &names, Some('{'))?;
    let mut states = Vec::new();
    scanner.expect('{')?;
    while !scanner.take('}')? {
        let at = scanner.skip()?;
        if scanner.keyword(&["type", "property"], "`type`, `property` or `}`")? == "property" {
            scanner.skip_property()?;
            continue;
        }
        if !states.is_empty() {
            return Err(BifError::new(at, format!("{} has a second type", name.text)));
        }
        scanner.keyword(&["discrete"], "`discrete`")?;
        scanner.expect('[')?;
        let count = scanner.word()?.and_then(|count| count.text.parse::<usize>().ok());
        let count =
            count.ok_or_else(|| BifError::new(at, format!("{} needs its number of states in `[ ]`", name.text)))?;
        scanner.expect(']')?;
        scanner.expect('{')?;
        states = match unquoted_names::states(scanner, count) {
            Some(states) => states,
            None => scanner.names(|phrases| phrases.len() == count)?,
        };
        scanner.expect('}')?;
        scanner.take(';')?;
        if states.len() != count {
            return Err(BifError::new(
                at,
                format!("{} declares {count} states, but lists {}", name.text, states.len()),
            ));
        }
    }
    if states.is_empty() {
        return Err(BifError::new(name.at, format!("{} has no states", name.text)));
    }
    Ok(Variable { name, states })
}

/// The child and the parents that a block names, through its `)`.
fn family<'t>(scanner: &mut Scanner<'t>, declared: &Names<'_>) -> Result<(Word<'t>, Vec<Word<'t>>), BifError> {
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
fn case<'t>(scanner: &mut Scanner<'t>, parents: &[Option<&Names<'_>>]) -> Result<Vec<Word<'t>>, BifError> {
    if let Some(states) = unquoted_names::case(scanner, parents) {
        return Ok(states);
    }
    let states = scanner.names(|phrases| phrases.len() == parents.len())?;
    scanner.expect(')')?;
    Ok(states)
}

fn block<'t>(scanner: &mut Scanner<'t>, declared: &Declared<'_>) -> Result<Block<'t>, BifError> {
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

fn probabilities(scanner: &mut Scanner<'_>, entry: usize) -> Result<Values, BifError> {
    let mut values = Values::new();
    while let Some(Word { text, at, .. }) = scanner.word()? {
        let value = match Number::from_printed(text) {
            None => Number::parse(text)
                .map_err(|error| BifError { code: error.code(), ..BifError::new(at, &error.diagnostic().message) })?,
            printed => printed,
        };
        let value = value.filter(|value| *value >= Number::ZERO);
        values.push(value.ok_or_else(|| BifError::new(at, format!("`{}` is not a probability", text.escape_debug())))?);
        scanner.take(',')?;
    }
    if scanner.take(';')? {
        Ok(values)
    } else {
        Err(BifError { at: entry, ..scanner.unexpected("`;` after this row") })
    }
}
