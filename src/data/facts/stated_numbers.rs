//! A column that `:number` or a declaration says holds numbers. Each of its cells is one, or is missing.

use hashbrown::HashMap;

use super::loaded::{CHECKED_CELLS, Distinct, Loaded, spelling};
use super::selection::Argument;
use crate::data::bare_number::{bare_number, currency};
use crate::data::cell::{is_numeric, is_placeholder};
use crate::data::column_type::ColumnSurvey;
use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::term::TermId;

impl Loaded<'_> {
    pub fn read_stated_numbers(
        &mut self,
        argument: Argument<'_>,
        column: usize,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<()> {
        let terms = &*self.terms;
        let mut distinct = self.unsettled(argument.position, TermId::is_number)?;
        // Beside another spelling, the point of `1.234` may mark thousands.
        if self.origin.may_group_by_points() || distinct.iter().any(|cell| !is_placeholder(&spelling(terms, cell.id))) {
            let is_whole = |id| terms.number_value(id).is_some_and(|number| number.is_whole());
            distinct = self.unsettled(argument.position, is_whole)?;
        }
        let survey = self.survey_numbers(argument, &distinct)?;
        let notation = self.origin.stated_notation(column, &survey, warnings)?;
        let mut meanings = HashMap::new();
        for (index, cell) in distinct.iter().enumerate() {
            if index.is_multiple_of(CHECKED_CELLS) {
                self.watch.check_room(self.terms.growth() + 2 * meanings.allocation_size())?;
            }
            let text = spelling(self.terms, cell.id);
            let meaning = match notation.number(&bare_number(&text), self.terms.limits.digits) {
                Ok(Some(number)) => self.terms.number(&number)?,
                Ok(None) if is_placeholder(&text) => self.terms.text("")?,
                Ok(None) => return Err(self.no_number(argument, cell)?),
                Err(error) => return Err(error.prefixed(self.origin.place(cell.first_row)?)),
            };
            if meaning != cell.id {
                meanings.insert(cell.id, meaning);
            }
        }
        self.replace(argument.position, &meanings);
        Ok(())
    }

    /// Fails at the first cell that is a number with neither decimal mark, or is in a second currency.
    fn survey_numbers(&self, argument: Argument<'_>, distinct: &[Distinct]) -> Result<ColumnSurvey> {
        let mut survey = ColumnSurvey::default();
        let mut first_currency = None;
        for cell in distinct {
            let text = spelling(self.terms, cell.id);
            if is_placeholder(&text) {
                continue;
            }
            let bare = bare_number(&text);
            if !is_numeric(&bare) {
                return Err(self.no_number(argument, cell)?);
            }
            if let Some(own) = currency(&text)
                && let first = *first_currency.get_or_insert(own)
                && first != own
            {
                let message = format!("{} is in another currency than those in {first}", self.about(argument, cell)?);
                return Err(
                    Error::new(Code::DOUBTFUL_NUMBER, message).with_hint("give the currency a column of its own")
                );
            }
            survey.add(&bare, cell.rows);
        }
        Ok(survey)
    }

    fn no_number(&self, argument: Argument<'_>, cell: &Distinct) -> Result<Error> {
        let text = spelling(self.terms, cell.id);
        let hint = if text.ends_with('%') {
            "save the numbers without `%`, since 5% could be meant as 5 or as 0.05"
        } else if is_numeric(&text) && !text.contains(',') {
            "if its points mark thousands, add `decimal-comma` after the file's name"
        } else {
            "correct the cell, or empty it if its value is missing"
        };
        Ok(Error::new(Code::DECLARED_TYPE, format!("{} is not a number", self.about(argument, cell)?)).with_hint(hint))
    }
}
