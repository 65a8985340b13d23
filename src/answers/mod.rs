//! A question's answers, which own their terms and so outlive changes to the knowledge base.

mod contradiction;
mod csv;
mod instances;
mod label;
mod ranking;

use std::fmt;
use std::sync::Arc;

use hashbrown::HashMap;

pub use contradiction::{Contradiction, Contradictions};
pub(crate) use instances::{Bindings, Instances, Sides, Truth};
pub use label::{Hypothesis, Label};
pub(crate) use ranking::{OrderBy, Ranking};

use crate::diagnostic::{Code, Error, Result};
use crate::term::{FromTerm, Term, TermId, Terms};
use crate::watch::Watch;

/// The watch is checked after this many cells.
const CHECKED_CELLS: usize = 1 << 12;

/// The instances of a question: the true ones in a stable order, then any false ones.
///
/// `Display` prints one a line.
#[derive(Clone)]
pub struct Answers(Arc<AnswerData>);

struct AnswerData {
    terms: Terms,
    formula: TermId,
    variables: Vec<(String, TermId)>,
    cells: Vec<TermId>,
    true_count: usize,
    count: usize,
    /// The side that a data file gets.
    wanted: Truth,
    labels: Vec<Label>,
}

impl Answers {
    /// Copies instances out of a knowledge base's terms.
    pub(crate) fn new(
        instances: &Instances,
        wanted: Truth,
        labels: Vec<Label>,
        from: &Terms,
        watch: &Watch,
    ) -> Result<Self> {
        let mut terms = Terms::unlimited();
        let mut copied = HashMap::new();
        let mut imported = 0;
        let mut import = |id| {
            imported += 1;
            if imported % CHECKED_CELLS == 0 {
                watch.check_room(terms.growth() + 2 * copied.allocation_size())?;
            }
            terms.import(from, id, &mut copied)
        };
        let mut variables = Vec::new();
        for &variable in &instances.variables {
            let name = from.get(variable).parts().filter_map(String::from_term).collect();
            variables.push((name, import(variable)?));
        }
        let Sides { true_ones, false_ones } = &instances.sides;
        let cells = true_ones.cells.iter().chain(&false_ones.cells).map(|&cell| import(cell)).collect::<Result<_>>()?;
        let formula = import(instances.formula)?;
        Ok(Self(Arc::new(AnswerData {
            terms,
            formula,
            variables,
            cells,
            true_count: true_ones.count,
            count: true_ones.count + false_ones.count,
            wanted,
            labels,
        })))
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.0.count
    }

    /// Whether there are none, so that the question is unknown.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The names of the question's variables, without the `?`, in order of appearance.
    pub fn variables(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.variables.iter().map(|(name, _)| name.as_str())
    }

    /// The true answers, or the false ones if only they were asked for.
    pub(crate) fn wanted(&self) -> AnswerIter {
        let rows = match self.0.wanted {
            Truth::True => 0..self.0.true_count,
            Truth::False => self.0.true_count..self.len(),
        };
        AnswerIter { answers: self.clone(), rows }
    }

    /// Each answer.
    pub fn iter(&self) -> AnswerIter {
        AnswerIter { answers: self.clone(), rows: 0..self.len() }
    }
}

/// An iterator over [`Answers`].
#[derive(Clone)]
pub struct AnswerIter {
    answers: Answers,
    rows: std::ops::Range<usize>,
}

impl Iterator for AnswerIter {
    type Item = Answer;

    fn next(&mut self) -> Option<Answer> {
        self.rows.next().map(|row| Answer { data: Arc::clone(&self.answers.0), row })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rows.size_hint()
    }
}

impl ExactSizeIterator for AnswerIter {}

impl IntoIterator for Answers {
    type Item = Answer;
    type IntoIter = AnswerIter;

    fn into_iter(self) -> AnswerIter {
        self.iter()
    }
}

impl IntoIterator for &Answers {
    type Item = Answer;
    type IntoIter = AnswerIter;

    fn into_iter(self) -> AnswerIter {
        self.iter()
    }
}

impl fmt::Display for Answers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|answer| writeln!(f, "{answer}"))
    }
}

impl fmt::Debug for Answers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}

/// One instance of a question. `Display` prints the question with its variables filled in, and
/// with `~` if the instance is false.
#[derive(Clone)]
pub struct Answer {
    data: Arc<AnswerData>,
    row: usize,
}

impl Answer {
    /// Whether the instance is true, and not false.
    pub fn holds(&self) -> bool {
        self.row < self.data.true_count
    }

    /// Its `wffN`, unless the knowledge base is `unlabeled`, as it is at first.
    pub fn label(&self) -> Option<&Label> {
        self.data.labels.get(self.row)
    }

    /// Each variable's name and value.
    pub fn bindings(&self) -> impl ExactSizeIterator<Item = (&str, Term<'_>)> {
        let AnswerData { terms, variables, cells, .. } = &*self.data;
        let values = cells[self.row * variables.len()..].iter();
        variables.iter().zip(values).map(|((name, _), &value)| (name.as_str(), terms.get(value)))
    }

    /// A variable's value as a Rust type, such as `f64`, `i64`, `String`, [`Number`](crate::Number)
    /// or [`Value`](crate::Value).
    ///
    /// # Errors
    /// The question has no such variable, or its value does not fit the type.
    pub fn get<'a, T: FromTerm<'a>>(&'a self, variable: &str) -> Result<T> {
        let wanted = variable.strip_prefix('?').unwrap_or(variable);
        let Some((_, value)) = self.bindings().find(|&(name, _)| name == wanted) else {
            let names: Vec<String> = self.bindings().map(|(name, _)| format!("?{name}")).collect();
            return Err(Error::new(
                Code::UNKNOWN_VARIABLE,
                format!("the question has no variable ?{wanted}; it has [{}]", names.join(", ")),
            ));
        };
        T::from_term(value)
            .ok_or_else(|| Error::new(Code::WRONG_TYPE, format!("?{wanted} is {value}, which is not {}", T::EXPECTED)))
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let AnswerData { terms, formula, variables, .. } = &*self.data;
        let values =
            variables.iter().zip(self.bindings()).map(|(&(_, variable), (_, value))| (terms.get(variable), value));
        terms.get(*formula).fmt_instance(self.holds(), &values.collect::<smallvec::SmallVec<[_; 4]>>(), f)
    }
}

impl fmt::Debug for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
