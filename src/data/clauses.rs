//! The words after a file's name, which settle what the file itself leaves open.

use encoding_rs::Encoding;

use super::notation::Notation;
use crate::diagnostic::{Code, Error, Result};

const LIST: &str = "the clauses are `encoding NAME`, `header` or `no-header`, `skip-first-row` or `keep-first-row`, \
    `skip-last-row` or `keep-last-row`, `quotes` or `no-quotes`, and `decimal-point` or `decimal-comma`";

/// What a statement says about how its file is read. The default says nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clauses {
    pub(super) encoding: Option<&'static Encoding>,
    pub(super) has_header: Option<bool>,
    pub(super) first: End,
    pub(super) last: End,
    pub(super) has_quoting: Option<bool>,
    /// For the columns whose numbers could have either decimal mark.
    pub(super) notation: Option<Notation>,
}

/// What the clauses say about the rows at one end of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct End {
    pub skipped: usize,
    /// Whether the row next to those is data, whatever it looks like.
    pub is_kept: bool,
}

impl End {
    /// Skips one more row, and says whether that row had been kept.
    fn skip(&mut self) -> bool {
        self.skipped += 1;
        self.is_kept
    }
}

impl Clauses {
    /// Reads words such as `encoding`, `latin1` and `skip-last-row`.
    ///
    /// # Errors
    /// A word is no clause, names no encoding, or settles what another has settled.
    pub fn parse<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let mut words = words.into_iter();
        let mut clauses = Self::default();
        while let Some(word) = words.next() {
            let was_settled = match word {
                "encoding" => clauses.encoding.replace(encoding(words.next())?).is_some(),
                "header" | "no-header" => clauses.has_header.replace(word == "header").is_some(),
                "skip-first-row" => clauses.first.skip(),
                "skip-last-row" => clauses.last.skip(),
                "keep-first-row" => std::mem::replace(&mut clauses.first.is_kept, true),
                "keep-last-row" => std::mem::replace(&mut clauses.last.is_kept, true),
                "quotes" | "no-quotes" => clauses.has_quoting.replace(word == "quotes").is_some(),
                "decimal-point" => clauses.notation.replace(Notation::DecimalPoint).is_some(),
                "decimal-comma" => clauses.notation.replace(Notation::DecimalComma).is_some(),
                _ => {
                    return Err(Error::new(Code::COMMAND_USAGE, format!("`{word}` says nothing about a data file"))
                        .with_hint(LIST));
                }
            };
            if was_settled {
                return Err(Error::new(
                    Code::COMMAND_USAGE,
                    format!("`{word}` repeats or contradicts an earlier clause"),
                )
                .with_hint("keep one of the two"));
            }
        }
        Ok(clauses)
    }
}

fn encoding(label: Option<&str>) -> Result<&'static Encoding> {
    let message = match label {
        None => "`encoding` needs a name".to_owned(),
        Some(label) => match Encoding::for_label_no_replacement(label.as_bytes()) {
            Some(encoding) => return Ok(encoding),
            None => format!("there is no encoding `{label}`"),
        },
    };
    Err(Error::new(Code::INVALID_ENCODING, message)
        .with_hint("name one of the web's encodings, such as windows-1252, shift_jis or utf-16le"))
}

/// A hint that offers two clauses, each for its own case.
pub(super) fn either((first_case, first): (&str, &str), (second_case, second): (&str, &str)) -> String {
    format!("if {first_case}, add `{first}` after the file's name; if {second_case}, add `{second}`")
}
