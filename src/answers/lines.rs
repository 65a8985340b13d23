//! Printing many answers, on all threads and from a template of their question.

use std::io::{self, Write};
use std::sync::Arc;

use super::{Answer, AnswerData, AnswerIter};
use crate::term::{Form, Term, TermId, spelling};

/// An answer that is being printed.
pub(crate) struct Line<'a> {
    pub answer: Answer,
    /// Those of the false answers and of the true ones.
    templates: Option<&'a [Template; 2]>,
}

impl Line<'_> {
    /// Whether no answer comes before this one.
    pub fn is_first(&self) -> bool {
        self.answer.row == 0
    }

    /// Appends what `Display` prints for the answer.
    pub fn push_instance(&self, text: &mut Vec<u8>) -> io::Result<()> {
        let Answer { data, row } = &self.answer;
        let values = data.row(*row);
        let start = text.len();
        if let Some(templates) = self.templates {
            let Template { pieces, end } = &templates[usize::from(self.answer.holds())];
            let is_filled = pieces.iter().all(|(before, column)| {
                text.extend_from_slice(before);
                push_simple(data.terms.get(values[*column]), text)
            });
            if is_filled {
                text.extend_from_slice(end);
                return Ok(());
            }
        }
        text.truncate(start);
        write!(text, "{}", self.answer)
    }
}

/// Appends what `Display` prints for a term.
pub(crate) fn push_term(term: Term<'_>, text: &mut Vec<u8>) -> io::Result<()> {
    if push_simple(term, text) { Ok(()) } else { write!(text, "{term}") }
}

/// Appends a term if it prints alike in every place outside a quantifier, and returns whether it does.
#[inline]
fn push_simple(term: Term<'_>, text: &mut Vec<u8>) -> bool {
    if let Some(number) = term.as_number() {
        number.push_to(text);
        return true;
    }
    match term.as_symbol() {
        Some(symbol) if spelling::reads_bare(symbol, true) => {
            text.extend_from_slice(symbol.as_bytes());
            true
        }
        Some(symbol) => !spelling::is_reserved(symbol, true) && write!(text, "{term}").is_ok(),
        None => term.form() == Some(Form::Apply) && term.is_ground() && write!(text, "{term}").is_ok(),
    }
}

/// The text of a question, cut where its variables stand.
struct Template {
    /// Some text, and the column whose value follows it.
    pieces: Vec<(Vec<u8>, usize)>,
    end: Vec<u8>,
}

impl Template {
    /// A variable stands where the printed text changes with its value, so the template says just what the printer does.
    fn of(data: &AnswerData, holds: bool) -> Option<Self> {
        let (zero, one) = (TermId::natural(0)?, TermId::natural(1)?);
        let mut values = vec![zero; data.variables.len()];
        let zeros = data.filled(holds, &values).to_string().into_bytes();
        let mut places = Vec::new();
        for column in 0..values.len() {
            values[column] = one;
            let changed = data.filled(holds, &values).to_string().into_bytes();
            places.extend((0..zeros.len()).filter(|&at| changed[at] != zeros[at]).map(|at| (at, column)));
            values[column] = zero;
        }
        places.sort_unstable();
        let mut pieces = Vec::new();
        let mut start = 0;
        for (at, column) in places {
            pieces.push((zeros[start..at].to_vec(), column));
            start = at + 1;
        }
        Some(Self { pieces, end: zeros[start..].to_vec() })
    }
}

fn has_quantifier(formula: Term<'_>) -> bool {
    let mut waiting = vec![formula];
    while let Some(term) = waiting.pop().map(Term::unnegated) {
        if term.form().is_some_and(|form| form.bound_variables(term.parts().len()) > 0) {
            return true;
        }
        waiting.extend(term.parts());
    }
    false
}

impl AnswerIter {
    /// Writes what `push` appends for each of the next `most` answers. It also gets a buffer for its own use.
    pub(crate) fn write_lines(
        &mut self,
        most: usize,
        push: impl Fn(&Line<'_>, &mut Vec<u8>, &mut Vec<u8>) -> io::Result<()> + Sync,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let data = &self.answers.0;
        let rows = self.rows.start..self.rows.start + self.rows.len().min(most);
        self.rows.start = rows.end;
        // The templates cost as much to make as this many answers do to print.
        let pays = rows.len() > 2 * (data.variables.len() + 1);
        let templates = if pays && !has_quantifier(data.terms.get(data.formula)) {
            Template::of(data, false).zip(Template::of(data, true)).map(<[_; 2]>::from)
        } else {
            None
        };
        let (templates, push) = (templates.as_ref(), &push);
        let new_format = || {
            let mut line = Line { answer: Answer { data: Arc::clone(data), row: 0 }, templates };
            let mut spare = Vec::new();
            move |row, text: &mut Vec<u8>| {
                line.answer.row = row;
                spare.clear();
                push(&line, text, &mut spare)
            }
        };
        data.writer.write(rows, new_format, out)
    }
}
