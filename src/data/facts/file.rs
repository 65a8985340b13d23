//! What a reader tells about its file once the cells are terms: names, lines and the types of columns.

use std::path::Path;

use super::written;
use crate::data::column_names::numbered_name;
use crate::data::column_type::{ColumnSurvey, ColumnType, Examples};
use crate::data::frame::Outline;
use crate::data::notation::Notation;
use crate::data::read::csv::CsvFile;
use crate::data::read::errors;
use crate::data::read::souffle::Lines;
use crate::diagnostic::{Code, Diagnostic, Error, Result};

/// What the cells were read from.
pub(super) enum FactFile<'a> {
    Csv(&'a CsvFile),
    Souffle(&'a Path, &'a Lines),
    Typed(&'a Outline),
}

impl FactFile<'_> {
    pub fn path(&self) -> &Path {
        match self {
            Self::Csv(file) => file.path(),
            Self::Souffle(path, _) => path,
            Self::Typed(outline) => &outline.path,
        }
    }

    /// The columns' names, or none if there is no header.
    pub fn names(&self) -> &[String] {
        match self {
            Self::Csv(file) => file.names(),
            Self::Souffle(..) => &[],
            Self::Typed(outline) => &outline.names,
        }
    }

    /// What the user should hear about how it was read.
    pub fn notes(&self) -> &[Diagnostic] {
        match self {
            Self::Csv(file) => &file.notes,
            Self::Souffle(..) => &[],
            Self::Typed(outline) => &outline.notes,
        }
    }

    pub fn has_header(&self) -> bool {
        !self.names().is_empty()
    }

    pub fn name(&self, column: usize) -> String {
        self.names().get(column).cloned().unwrap_or_else(|| numbered_name(column))
    }

    /// The lines of rows that are in rising order.
    pub fn lines_of(&self, rows: impl IntoIterator<Item = usize>) -> Result<Vec<usize>> {
        match self {
            Self::Csv(file) => file.lines_of(rows),
            Self::Souffle(_, lines) => Ok(rows.into_iter().map(|row| lines.of(row)).collect()),
            Self::Typed(outline) => Ok(rows.into_iter().map(|row| outline.line(row)).collect()),
        }
    }

    pub fn place(&self, row: usize) -> Result<String> {
        Ok(errors::place(self.path(), self.lines_of([row])?[0]))
    }

    /// Whether even a printed number's point may be one that marks thousands.
    pub fn may_group_by_points(&self) -> bool {
        matches!(self, Self::Csv(file) if file.may_group_by_points())
    }

    pub fn column_type(
        &self,
        column: usize,
        survey: &ColumnSurvey,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<ColumnType> {
        match self {
            Self::Csv(file) => file.column_type(column, survey, warnings),
            Self::Souffle(..) => Ok(survey.verbatim_type()),
            Self::Typed(_) => Ok(survey.own_type()),
        }
    }

    /// How the numbers are spelled in a column that is said to hold them.
    pub fn stated_notation(
        &self,
        column: usize,
        survey: &ColumnSurvey,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Notation> {
        let Examples { needs_point, needs_comma, unclear_comma, with_comma, .. } = &survey.examples;
        let Self::Typed(outline) = self else {
            let notation = self.column_type(column, survey, warnings)?.notation;
            return Ok(if notation == Notation::Printed && with_comma.is_none() {
                Notation::DecimalPoint
            } else {
                notation
            });
        };
        // Text such as `1.234` is a number already, so a decimal comma would make the column wrong.
        let is_unclear = needs_point.is_none() && !outline.has_decimal_point;
        let Some(cell) = needs_comma.as_ref().or(unclear_comma.as_ref().filter(|_| is_unclear)) else {
            return Ok(Notation::DecimalPoint);
        };
        let (path, name) = (self.path().display(), self.name(column));
        let message = format!("{path}: the text `{cell}` in the column `{name}` may have a decimal comma");
        Err(Error::new(Code::DOUBTFUL_NUMBER, message).with_hint(
            "save the column as numbers; if its commas mark thousands, add `decimal-point` after the file's name",
        ))
    }

    /// How to keep a column's cells as they are typed, for a hint.
    pub fn keeping_as_text(&self, column: usize) -> String {
        let clause = if self.has_header() { "" } else { ", with `no-header` after the file's name" };
        format!("to keep the cells as typed, load the column as `{}:text`{clause}", written(&self.name(column)))
    }
}
