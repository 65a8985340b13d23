//! Whether a column's numbers have a decimal point or a decimal comma, given the rest of its file.

use super::file::CsvFile;
use super::sample::DecimalMarks;
use crate::data::clauses::either;
use crate::data::column_type::{ColumnSurvey, ColumnType, Examples};
use crate::data::notation::Notation;
use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::term::Number;

impl CsvFile {
    /// Whether a point in this file's numbers could mark thousands.
    pub fn may_group_by_points(&self) -> bool {
        match self.clauses.notation {
            _ if self.dialect.verbatim => false,
            Some(notation) => notation == Notation::DecimalComma,
            None => self.marks.comma || self.dialect.separator == b';' && !self.marks.point,
        }
    }

    /// How to read a column, given the survey of its cells. It is an error if they are numbers, but a point or a
    /// comma in them could mark either decimals or thousands.
    pub fn column_type(
        &self,
        column: usize,
        survey: &ColumnSurvey,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<ColumnType> {
        if self.dialect.verbatim {
            return Ok(survey.verbatim_type());
        }
        if self.guarded_columns.contains(&column) {
            return Ok(survey.own_type());
        }
        if !survey.takes_other_spellings() {
            return Ok(survey.column_type(Notation::Printed));
        }
        let notation = self.notation(column, &survey.examples)?;
        warnings.extend(self.number_warning(column, survey, notation)?);
        Ok(survey.column_type(notation))
    }

    fn about(&self, column: usize, cell: &str, what: &str) -> String {
        format!("{}: `{cell}` {what}", self.place_of(column, cell))
    }

    fn number_warning(&self, column: usize, survey: &ColumnSurvey, notation: Notation) -> Result<Option<Diagnostic>> {
        let warning = |cell, what: &str| Diagnostic::warning(Code::DOUBTFUL_NUMBER, self.about(column, cell, what));
        // Only semicolons announce commas in numbers. Elsewhere `1,2` might be a list.
        let is_announced = self.dialect.separator == b';' || self.clauses.notation.is_some();
        if !is_announced
            && let Some(cell) = &survey.examples.with_comma
            && !cell.contains('.')
            && let Some(number) = notation.number(cell, self.watch.limits.digits)?
        {
            let clause = if notation == Notation::DecimalComma { "decimal-comma" } else { "decimal-point" };
            let hint = format!("if that is meant, add `{clause}` after the file's name");
            return Ok(Some(warning(cell, &format!("is read as the number {number}")).with_hint(hint)));
        }
        if survey.is_mostly_amounts()
            && let Some(cell) = &survey.examples.amount
        {
            let warning = warning(cell, "has a unit, so it is read as text");
            return Ok(Some(warning.with_hint("save the numbers without their unit")));
        }
        Ok(None)
    }

    fn notation(&self, column: usize, examples: &Examples) -> Result<Notation> {
        let has_commas = examples.with_comma.is_some() || self.marks.comma || self.clauses.notation.is_some();
        match (&examples.needs_point, &examples.needs_comma) {
            // With no comma about, `1.234.567` may well be a version or an address.
            (Some(_), Some(_)) if examples.with_comma.is_none() => Ok(Notation::Printed),
            (None, Some(_)) if !has_commas => Ok(Notation::Printed),
            (Some(other), Some(cell)) => {
                let what = format!("and `{other}` are in a column that mixes decimal commas and points");
                Err(Error::new(Code::DOUBTFUL_NUMBER, self.about(column, cell, &what))
                    .with_hint("save the numbers with one kind of decimal mark"))
            }
            (Some(_), None) => Ok(Notation::DecimalPoint),
            (None, Some(_)) => Ok(Notation::DecimalComma),
            (None, None) => self.notation_of_file(column, examples),
        }
    }

    /// For a column whose numbers all fit both marks.
    fn notation_of_file(&self, column: usize, examples: &Examples) -> Result<Notation> {
        if let Some(notation) = self.clauses.notation {
            return Ok(notation);
        }
        let DecimalMarks { point, comma } = self.marks;
        let cell = match (&examples.unclear_comma, &examples.unclear_point) {
            (None, None) => return Ok(Notation::DecimalPoint),
            (None, Some(_)) if !self.may_group_by_points() => return Ok(Notation::DecimalPoint),
            (Some(_), None) if comma && !point => return Ok(Notation::DecimalComma),
            (Some(_), _) if !comma && self.dialect.separator == b',' => return Ok(Notation::DecimalPoint),
            (Some(cell), _) | (None, Some(cell)) => cell,
        };
        let case = |notation: Notation| -> Result<String> {
            Ok(format!("it is {}", notation.number(cell, self.watch.limits.digits)?.unwrap_or(Number::ZERO)))
        };
        let with_point = case(Notation::DecimalPoint)?;
        let with_comma = case(Notation::DecimalComma)?;
        let message = self.about(column, cell, "has a mark that could be for decimals or for thousands");
        Err(Error::new(Code::DOUBTFUL_NUMBER, message)
            .with_hint(either((&with_point, "decimal-point"), (&with_comma, "decimal-comma"))))
    }
}
