//! The words after a file's name, which settle what the file itself leaves open.

use std::path::Path;

use encoding_rs::Encoding;

use super::format::TypedFormat;
use super::notation::Notation;
use crate::diagnostic::{Code, Error, Result};

const LIST: &str = "the clauses are `encoding NAME`, `header` or `no-header`, `skip-first-row` or `keep-first-row`, \
    `skip-last-row` or `keep-last-row`, `quotes` or `no-quotes`, `decimal-point` or `decimal-comma`, \
    `sheet \"NAME\"` for a workbook, and `table \"NAME\"` or `query \"SELECT ...\"` for a database";

/// What a statement says about how its file is read. The default says nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Clauses {
    pub(super) encoding: Option<&'static Encoding>,
    pub(super) has_header: Option<bool>,
    pub(super) first: End,
    pub(super) last: End,
    pub(super) has_quoting: Option<bool>,
    /// For the columns whose numbers could have either decimal mark.
    pub(super) notation: Option<Notation>,
    pub(super) part: Option<Part>,
}

/// Which rows are meant, of a file that holds several tables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Sheet(String),
    Table(String),
    Query(String),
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
                "sheet" => clauses.part.replace(Part::Sheet(operand(word, words.next())?)).is_some(),
                "table" => clauses.part.replace(Part::Table(operand(word, words.next())?)).is_some(),
                "query" => clauses.part.replace(Part::Query(operand(word, words.next())?)).is_some(),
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

    /// Whether the word after this one belongs to it, as a sheet's name does to `sheet`.
    pub fn takes_operand(word: &str) -> bool {
        matches!(word, "encoding" | "sheet" | "table" | "query")
    }

    /// Fails at a clause that says nothing about this kind of file. `None` is delimited text.
    pub(super) fn check_for(&self, format: Option<TypedFormat>, path: &Path) -> Result<()> {
        let is_text = format.is_none();
        let is_workbook = matches!(format, Some(TypedFormat::Xlsx | TypedFormat::Ods));
        let is_database = format == Some(TypedFormat::Sqlite);
        let is_laid_out = is_text || is_workbook;
        let uses = [
            ("encoding", self.encoding.is_some(), is_text || format == Some(TypedFormat::Json)),
            ("no-header", self.has_header == Some(false), is_laid_out),
            ("skip-first-row", self.first.skipped > 0, is_laid_out),
            ("skip-last-row", self.last.skipped > 0, is_laid_out),
            ("no-quotes", self.has_quoting == Some(false), is_text),
            ("decimal-comma", self.notation == Some(Notation::DecimalComma), is_text),
            ("sheet", matches!(self.part, Some(Part::Sheet(_))), is_workbook),
            ("table", matches!(self.part, Some(Part::Table(_))), is_database),
            ("query", matches!(self.part, Some(Part::Query(_))), is_database),
        ];
        let Some((clause, ..)) = uses.iter().find(|(_, is_used, applies)| *is_used && !applies) else { return Ok(()) };
        let kind = format.map_or("file of delimited text", TypedFormat::noun);
        let message = format!("`{clause}` does not apply to {}, which is read as a {kind}", path.display());
        Err(Error::new(Code::COMMAND_USAGE, message).with_hint("leave the clause out"))
    }
}

fn operand(clause: &str, operand: Option<&str>) -> Result<String> {
    operand.map(str::to_owned).ok_or_else(|| {
        let wanted = if clause == "query" { "a SELECT statement" } else { "a name" };
        Error::new(Code::COMMAND_USAGE, format!("`{clause}` needs {wanted}, in double quotes"))
    })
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
