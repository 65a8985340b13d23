//! A question's answers, which own their terms and so outlive changes to the knowledge base.

use std::fmt;
use std::sync::Arc;

use hashbrown::HashMap;

use super::{KnowledgeBase, Label};
use crate::diagnostic::{Code, Error, Result};
use crate::term::{FromTerm, Term, TermId, Terms};
use crate::watch::Watch;

/// The watch is checked after this many cells.
const CHECKED_CELLS: usize = 1 << 12;

/// The values of a question's variables in some instances, row after row.
#[derive(Default)]
pub(super) struct Instances {
    pub cells: Vec<TermId>,
    pub count: usize,
}

impl Instances {
    pub fn rows(&self, width: usize) -> impl Iterator<Item = &[TermId]> {
        (0..self.count).map(move |row| &self.cells[row * width..][..width])
    }
}

/// How to order answers and how many to keep.
#[derive(Clone, Copy, Default)]
pub(super) struct Ranking {
    /// The variable that counts first, and whether its greatest value comes first.
    pub by: Option<(usize, bool)>,
    /// The most true answers, and the most false ones.
    pub most: [Option<usize>; 2],
}

impl Ranking {
    pub fn apply(
        self,
        mut sides: [Instances; 2],
        width: usize,
        terms: &Terms,
        watch: &Watch,
    ) -> Result<[Instances; 2]> {
        for (side, most) in sides.iter_mut().zip(self.most) {
            let count = side.count.min(most.unwrap_or(usize::MAX));
            let rows = sorted(side, width, self.by, terms, watch)?.into_iter().take(count);
            *side =
                Instances { cells: rows.flat_map(|row| &side.cells[row * width..][..width]).copied().collect(), count };
        }
        Ok(sides)
    }
}

/// The instances of a question: the true ones in a stable order, then any false ones.
///
/// `Display` prints one a line.
#[derive(Clone)]
pub struct Answers(Arc<Shared>);

struct Shared {
    terms: Terms,
    formula: TermId,
    variables: Vec<(String, TermId)>,
    cells: Vec<TermId>,
    true_count: usize,
    count: usize,
    only_false: bool,
    labels: Vec<Label>,
}

impl Answers {
    /// Copies the true and the false instances of `formula` out of a knowledge base's terms.
    pub(super) fn new(
        formula: TermId,
        variables: &[TermId],
        sides: [Instances; 2],
        only_false: bool,
        labels: Vec<Label>,
        kb: &KnowledgeBase,
    ) -> Result<Self> {
        let (mut terms, mut copied) = (Terms::unlimited(), HashMap::new());
        let (from, mut imported) = (&kb.terms, 0);
        let mut import = |id| {
            imported += 1;
            if imported % CHECKED_CELLS == 0 {
                kb.watch.check_room(terms.growth() + 2 * copied.allocation_size())?;
            }
            terms.import(from, id, &mut copied)
        };
        let name = |variable: TermId| from.get(variable).parts().filter_map(String::from_term).collect();
        let named = variables.iter().map(|&variable| Ok((name(variable), import(variable)?))).collect::<Result<_>>()?;
        let cells = sides.iter().flat_map(|side| &side.cells).map(|&cell| import(cell)).collect::<Result<_>>()?;
        let formula = import(formula)?;
        Ok(Self(Arc::new(Shared {
            terms,
            formula,
            variables: named,
            cells,
            true_count: sides[0].count,
            count: sides[0].count + sides[1].count,
            only_false,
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
        AnswerIter { answers: self.clone(), rows: 0..if self.0.only_false { self.len() } else { self.0.true_count } }
    }

    /// Each answer.
    pub fn iter(&self) -> AnswerIter {
        AnswerIter { answers: self.clone(), rows: 0..self.len() }
    }
}

/// The rows' numbers in the order of their terms.
fn sorted(
    instances: &Instances,
    width: usize,
    by: Option<(usize, bool)>,
    terms: &Terms,
    watch: &Watch,
) -> Result<Vec<usize>> {
    if instances.count < 2 {
        return Ok((0..instances.count).collect());
    }
    // Comparing terms is slow, so each distinct one is ranked once.
    let mut ranks: HashMap<TermId, u32> = HashMap::new();
    for cells in instances.cells.chunks(CHECKED_CELLS) {
        watch.check_room(2 * ranks.allocation_size())?;
        cells.iter().for_each(|&id| _ = ranks.insert(id, 0));
    }
    watch.check_room(instances.count * size_of::<usize>() + 2 * size_of_val(&instances.cells[..]))?;
    let mut distinct: Vec<TermId> = ranks.keys().copied().collect();
    watch.sort_by_key(&mut distinct, &|&id| terms.get(id))?;
    // By rank: a missing value comes last, in either direction.
    let is_missing: Vec<bool> =
        distinct.iter().take_while(|_| by.is_some()).map(|&id| terms.get(id).leading().is_missing()).collect();
    ranks.extend(distinct.into_iter().zip(0..));
    let mut keys: Vec<u32> = Vec::with_capacity(instances.cells.len());
    for cells in instances.cells.chunks(CHECKED_CELLS) {
        watch.check()?;
        keys.extend(cells.iter().map(|id| ranks[id]));
    }
    let mut rows: Vec<usize> = (0..instances.count).collect();
    watch.sort_by_key(&mut rows, &|&row| {
        let key = &keys[row * width..][..width];
        let first = |(column, descending): (usize, bool)| {
            (is_missing[key[column] as usize], if descending { !key[column] } else { key[column] })
        };
        (by.map(first), key)
    })?;
    Ok(rows)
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
        self.rows.next().map(|row| Answer { shared: Arc::clone(&self.answers.0), row })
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
    shared: Arc<Shared>,
    row: usize,
}

impl Answer {
    /// Whether the instance is true, and not false.
    pub fn holds(&self) -> bool {
        self.row < self.shared.true_count
    }

    /// Its `wffN`, unless the knowledge base is `unlabeled`, as it is at first.
    pub fn label(&self) -> Option<&Label> {
        self.shared.labels.get(self.row)
    }

    /// Each variable's name and value.
    pub fn bindings(&self) -> impl ExactSizeIterator<Item = (&str, Term<'_>)> {
        let Shared { terms, variables, cells, .. } = &*self.shared;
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
        let Shared { terms, formula, variables, .. } = &*self.shared;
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
