//! What a reader tells about its file once the cells are terms: names, lines and the types of columns.

use std::path::Path;

use super::written;
use crate::data::column_type::{ColumnSurvey, ColumnType};
use crate::data::read::csv::CsvFile;
use crate::data::read::souffle::Lines;
use crate::data::read::{errors, numbered_name};
use crate::diagnostic::{Diagnostic, Result};

/// What the cells were read from.
pub(super) enum FactFile<'a> {
    Csv(&'a CsvFile),
    Souffle(&'a Path, &'a Lines),
}

impl FactFile<'_> {
    pub fn path(&self) -> &Path {
        match self {
            Self::Csv(file) => file.path(),
            Self::Souffle(path, _) => path,
        }
    }

    pub fn has_header(&self) -> bool {
        matches!(self, Self::Csv(file) if !file.names().is_empty())
    }

    pub fn name(&self, column: usize) -> String {
        match self {
            Self::Csv(file) => file.name(column),
            Self::Souffle(..) => numbered_name(column),
        }
    }

    /// The lines of rows that are in rising order.
    pub fn lines_of(&self, rows: impl IntoIterator<Item = usize>) -> Result<Vec<usize>> {
        match self {
            Self::Csv(file) => file.lines_of(rows),
            Self::Souffle(_, lines) => Ok(rows.into_iter().map(|row| lines.of(row)).collect()),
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
        }
    }

    /// How to keep a column's cells as they are typed, for a hint.
    pub fn keeping_as_text(&self, column: usize) -> String {
        let clause = if self.has_header() { "" } else { ", with `no-header` after the file's name" };
        format!("to keep the cells as typed, load the column as `{}:text`{clause}", written(&self.name(column)))
    }
}
