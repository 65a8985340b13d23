//! The term that follows `restore`. Users keep saved files, so every spelling here must be read for ever.

use std::path::{Component, Path, PathBuf};

use super::Restored;
use crate::compile::{Flaw, Key, Name, StrayPlace};
use crate::context::Record;
use crate::diagnostic::{Code, Error, Result};
use crate::script::plugin_commands::CommandUse;
use crate::term::{Term, TermId, Terms, Value};

impl Restored {
    /// Its paths start from `folder`.
    pub(in crate::script) fn to_term(&self, folder: &Path, terms: &mut Terms) -> Result<TermId> {
        let value = match self {
            Self::Library(name) => Value::apply("library", [name]),
            Self::Columns { predicate, names } => Value::apply("columns", [predicate].into_iter().chain(names)),
            Self::AutomaticRevision => Value::apply("br-mode", ["auto"]),
            Self::Command(CommandUse { word, arguments, folder: own, .. }) => {
                let own = own.as_ref().map(|own| path_from(folder, own)).transpose()?;
                Value::apply("command", [Value::apply(word, arguments)].into_iter().chain(own))
            }
            Self::Record(record) => record_value(record, folder, terms)?,
        };
        terms.value(&value)
    }

    /// Its paths are as they were written.
    pub(super) fn from_term(term: Term<'_>) -> Option<Self> {
        let (head, arguments) = applied(term)?;
        Some(match (head.as_symbol()?, &arguments[..]) {
            ("library", &[name]) => Self::Library(text(name)?),
            ("columns", &[predicate, ref names @ ..]) if !names.is_empty() => Self::Columns {
                predicate: text(predicate)?,
                names: names.iter().map(|&name| text(name)).collect::<Option<_>>()?,
            },
            ("br-mode", [mode]) if mode.as_symbol() == Some("auto") => Self::AutomaticRevision,
            ("command", &[command]) => Self::Command(command_use(command, None)?),
            ("command", &[command, folder]) => Self::Command(command_use(command, Some(text(folder)?.into()))?),
            (word, arguments) => Self::Record(record(word, arguments)?),
        })
    }
}

fn record_value(record: &Record, folder: &Path, terms: &Terms) -> Result<Value> {
    let value = |id: TermId| Value::from(terms.get(id));
    let name = |key: Key| value(key.name.of_user().unwrap_or_default());
    Ok(match record {
        &Record::OwnName(key) => Value::apply("own-name", [name(key), key.arity.into()]),
        Record::NoRows(predicate) => Value::apply("no-rows", [predicate]),
        Record::File(key, path) => Value::apply("rows-from", [name(*key), key.arity.into(), path_from(folder, path)?]),
        &Record::WordColumn(flaw, key, position) => {
            let head = if flaw == Flaw::NoDate { "dates-in" } else { "words-in" };
            Value::apply(head, [name(key), key.arity.into(), (position + 1).into()])
        }
        Record::Words(flaw, words) => {
            let word = |(word, StrayPlace { column, place, cure }): &(TermId, StrayPlace)| {
                let texts = [column, place].into_iter().chain(cure).map(|text| Value::from(&**text));
                Value::apply("word", [value(*word)].into_iter().chain(texts))
            };
            Value::apply(if *flaw == Flaw::NoDate { "dates" } else { "words" }, words.iter().map(word))
        }
        Record::EqualRows { key, files, cure, cells } => {
            let facts =
                cells.chunks_exact(key.arity).map(|row| Value::apply(name(*key), row.iter().copied().map(value)));
            Value::apply("equal-rows", [files.into(), cure.into()].into_iter().chain(facts))
        }
        Record::Inferred(beliefs) => Value::apply("inferred", beliefs.iter().copied().map(value)),
    })
}

fn record(word: &str, arguments: &[Term<'_>]) -> Option<Record> {
    let flaw = if matches!(word, "dates-in" | "dates") { Flaw::NoDate } else { Flaw::NoNumber };
    Some(match (word, arguments) {
        ("own-name", &[name, arity]) => Record::OwnName(key(name, count(arity)?)?),
        ("no-rows", &[predicate]) => Record::NoRows(text(predicate)?),
        ("rows-from", &[name, arity, path]) => Record::File(key(name, count(arity)?)?, text(path)?.into()),
        ("words-in" | "dates-in", &[name, arity, column]) => {
            let key = key(name, count(arity)?)?;
            Record::WordColumn(flaw, key, count(column)?.checked_sub(1).filter(|&position| position < key.arity)?)
        }
        ("words" | "dates", words) => {
            Record::Words(flaw, words.iter().map(|&word| stray(word)).collect::<Option<_>>()?)
        }
        ("equal-rows", &[files, cure, ref facts @ ..]) => {
            let (name, first) = applied(*facts.first()?)?;
            let mut cells = Vec::new();
            for &fact in facts {
                let (_, row) = applied(fact).filter(|(own, row)| *own == name && row.len() == first.len())?;
                cells.extend(row.iter().map(|cell| cell.id()));
            }
            Record::EqualRows { key: key(name, first.len())?, files: text(files)?, cure: text(cure)?, cells }
        }
        ("inferred", beliefs) if beliefs.iter().all(|belief| belief.is_ground()) => {
            Record::Inferred(beliefs.iter().map(|belief| belief.id()).collect())
        }
        _ => return None,
    })
}

fn command_use(command: Term<'_>, folder: Option<PathBuf>) -> Option<CommandUse> {
    let (word, arguments) = applied(command).unwrap_or((command, Vec::new()));
    Some(CommandUse {
        word: text(word)?,
        arguments: arguments.into_iter().map(Value::from).collect(),
        folder,
        has_frame: false,
    })
}

fn stray(term: Term<'_>) -> Option<(TermId, StrayPlace)> {
    let &[word, column, place, ref rest @ ..] = &applied(term)?.1[..] else { return None };
    let cure = match rest {
        [] => None,
        &[cure] => Some(text(cure)?.into()),
        _ => return None,
    };
    Some((word.id(), StrayPlace { column: text(column)?.into(), place: text(place)?.into(), cure }))
}

/// A head and its arguments, of which there is at least one.
fn applied(term: Term<'_>) -> Option<(Term<'_>, Vec<Term<'_>>)> {
    let (head, arguments) = term.as_application().filter(|(_, arguments)| arguments.len() > 0)?;
    Some((head, arguments.collect()))
}

fn key(name: Term<'_>, arity: usize) -> Option<Key> {
    text(name).map(|_| Key::positive(Name::User(name.id()), arity))
}

/// Text that is spelled as a number has become one.
fn text(term: Term<'_>) -> Option<String> {
    term.as_symbol().map(str::to_owned).or_else(|| term.as_number().map(|_| term.to_string()))
}

fn count(term: Term<'_>) -> Option<usize> {
    text(term)?.parse().ok()
}

/// The way from one canonical folder to a canonical path, with `/` on every system.
fn path_from(folder: &Path, path: &Path) -> Result<Value> {
    let shared = folder.components().zip(path.components()).take_while(|(one, other)| one == other).count();
    let up = || folder.components().skip(shared);
    let way: PathBuf = if up().all(|part| matches!(part, Component::Normal(_))) {
        up().map(|_| Component::ParentDir).chain(path.components().skip(shared)).collect()
    } else {
        path.to_owned()
    };
    match way.to_str() {
        Some("") => Ok(".".into()),
        Some(text) => Ok(text.replace(std::path::MAIN_SEPARATOR, "/").into()),
        None => Err(Error::new(Code::INVALID_ENCODING, format!("the path {} is not valid UTF-8", way.display()))),
    }
}
