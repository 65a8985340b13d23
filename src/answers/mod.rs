//! A question's answers, which own their terms and so outlive changes to the knowledge base.

mod contradiction;
mod instances;
mod label;
#[cfg(feature = "cli")]
mod lines;
mod ranking;
mod sort_keys;
mod table;

use std::fmt;
use std::sync::Arc;

use hashbrown::HashMap;
use rayon::ThreadPool;

pub use contradiction::{Contradiction, Contradictions};
pub(crate) use instances::{Bindings, Instances, Sides, Truth};
pub use label::{Hypothesis, Label};
#[cfg(feature = "cli")]
pub(crate) use lines::{Line, push_term};
pub(crate) use ranking::{OrderBy, PerGroup, Ranking};
pub use table::AnswerTable;
pub(crate) use table::{AnswerColumn, ColumnSource};

use crate::data::BlockWriter;
use crate::diagnostic::{Code, Error, Result};
use crate::term::{FromTerm, Term, TermId, Terms};
use crate::tuning::Thresholds;
use crate::watch::Watch;

/// The watch is checked after this many cells.
const CHECKED_CELLS: usize = 1 << 12;
/// A copy of a term takes about this much, so answers may keep as much of a shared store alive for each cell.
const SHARED_BYTES_PER_CELL: usize = 64;

/// The instances of a question: the true ones in a stable order, then any false ones.
///
/// `Display` prints one a line.
#[derive(Clone)]
pub struct Answers(Arc<AnswerData>);

struct AnswerData {
    terms: Terms,
    formula: TermId,
    variables: Vec<(String, TermId)>,
    /// Those variables, and any that were given values.
    columns: Vec<AnswerColumn>,
    cells: Vec<TermId>,
    true_count: usize,
    count: usize,
    /// The side that a data file gets.
    wanted: Truth,
    labels: Vec<Label>,
    writer: BlockWriter,
}

impl AnswerData {
    #[inline]
    fn row(&self, row: usize) -> &[TermId] {
        &self.cells[row * self.variables.len()..][..self.variables.len()]
    }

    fn instance(&self, row: usize) -> impl fmt::Display {
        self.filled(row < self.true_count, self.row(row))
    }

    /// The question, or its denial, with these values in place of its variables.
    fn filled(&self, holds: bool, values: &[TermId]) -> impl fmt::Display {
        let pairs = self.variables.iter().zip(values);
        let values: smallvec::SmallVec<[_; 4]> =
            pairs.map(|(&(_, variable), &value)| (self.terms.get(variable), self.terms.get(value))).collect();
        fmt::from_fn(move |f| self.terms.get(self.formula).fmt_instance(holds, &values, f))
    }

    /// Copies the terms that the answers use from a knowledge base's store into their own.
    fn import(&mut self, from: &Terms, watch: &Watch) -> Result<()> {
        let mut copied = HashMap::new();
        let variables = self.variables.iter_mut().map(|(_, variable)| variable);
        for (imported, id) in (1..).zip(variables.chain(&mut self.cells).chain([&mut self.formula])) {
            if imported % CHECKED_CELLS == 0 {
                watch.check_room(self.terms.growth() + 2 * copied.allocation_size())?;
            }
            *id = self.terms.import(from, *id, &mut copied)?;
        }
        Ok(())
    }
}

/// What answers get from the knowledge base that they leave.
pub(crate) struct Origin<'a> {
    pub terms: &'a Terms,
    pub watch: &'a Watch,
    pub thresholds: &'a Thresholds,
    pub pool: Option<Arc<ThreadPool>>,
}

impl Answers {
    /// Takes instances out of a knowledge base.
    pub(crate) fn new(
        instances: Instances,
        columns: Vec<AnswerColumn>,
        wanted: Truth,
        labels: Vec<Label>,
        origin: Origin<'_>,
    ) -> Result<Self> {
        let Origin { terms, watch, thresholds, pool } = origin;
        let Instances { formula, variables, sides: Sides { true_ones, false_ones } } = instances;
        let named = |variable| (terms.get(variable).parts().filter_map(String::from_term).collect(), variable);
        let mut cells = true_ones.cells;
        cells.extend(false_ones.cells);
        let mut data = AnswerData {
            terms: Terms::unlimited(),
            formula,
            variables: variables.into_iter().map(named).collect(),
            columns,
            cells,
            true_count: true_ones.count,
            count: true_ones.count + false_ones.count,
            wanted,
            labels,
            writer: BlockWriter { pool, block_bytes: thresholds.output_block_bytes },
        };
        // Many answers share the whole store, which a few should not keep alive.
        if data.cells.len() >= thresholds.sharing_answer_cells.max(terms.bytes() / SHARED_BYTES_PER_CELL) {
            data.terms = terms.fork();
        } else {
            data.import(terms, watch)?;
        }
        Ok(Self(Arc::new(data)))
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

    #[inline]
    fn next(&mut self) -> Option<Answer> {
        self.rows.next().map(|row| Answer { data: Arc::clone(&self.answers.0), row })
    }

    fn nth(&mut self, n: usize) -> Option<Answer> {
        self.rows.start = self.rows.start.saturating_add(n).min(self.rows.end);
        self.next()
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
    #[inline]
    pub fn bindings(&self) -> impl ExactSizeIterator<Item = (&str, Term<'_>)> {
        let AnswerData { terms, variables, .. } = &*self.data;
        variables.iter().zip(self.data.row(self.row)).map(|((name, _), &value)| (name.as_str(), terms.get(value)))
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
        self.data.instance(self.row).fmt(f)
    }
}

impl fmt::Debug for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
