//! A table or a part of one, as the knowledge base now has it.

use std::sync::{Arc, Mutex, OnceLock};

use belfrog::procedure::{Failure, Rows, TermId};
use belfrog::table::Codes;
use belfrog::{Argument, Call, Code, Stop};
use hashbrown::HashMap;

use super::catalog::{Binning, Source, TableLayout, unknown_column};
use super::column::{Column, is_missing};
use super::derived::Derived;
use super::locked;
use crate::plugins::comparison::Comparison;
use crate::plugins::generative::codes;
use crate::plugins::generative::ground_atoms::value_of;
use crate::plugins::generative::scan::Weights;
use crate::plugins::generative::scan::bits::{self, Bitmap};

#[derive(Default)]
struct Slot {
    derived: Derived<Arc<Column>>,
    seen: OnceLock<Arc<[bool]>>,
}

/// A comparison, and the columns that it is about.
pub type Test = (Comparison, [usize; 2]);
/// The rows in which a test has an answer, and those in which it holds.
pub type Outcomes = [Bitmap; 2];

pub struct View {
    pub name: String,
    layout: TableLayout,
    positions: HashMap<String, usize>,
    slots: Vec<Slot>,
    /// For each column.
    binnings: Vec<Option<Binning>>,
    /// For each filter, the rows that pass it and those before it.
    passed: Vec<Derived<Bitmap>>,
    members: OnceLock<Option<Bitmap>>,
    outcomes: Mutex<HashMap<Test, Outcomes>>,
}

impl View {
    pub fn new(name: String, layout: TableLayout) -> Self {
        Self {
            name,
            positions: layout.columns.iter().enumerate().map(|(at, (name, _))| (name.clone(), at)).collect(),
            slots: layout.columns.iter().map(|_| Slot::default()).collect(),
            binnings: layout.columns.iter().map(|(name, _)| layout.binnings.get(name).cloned()).collect(),
            passed: layout.filters.iter().map(|_| Derived::default()).collect(),
            members: OnceLock::new(),
            outcomes: Mutex::default(),
            layout,
        }
    }

    /// The number of rows in the whole table.
    pub fn rows(&self) -> usize {
        self.weights().count()
    }

    pub fn weights(&self) -> &Arc<Weights> {
        &self.layout.stored.weights
    }

    pub fn is_weight(&self, position: usize) -> bool {
        self.layout.stored.weight_column.as_ref() == Some(&self.layout.columns[position].0)
    }

    pub fn positions_but_weight(&self) -> impl Iterator<Item = usize> {
        (0..self.columns().len()).filter(|&position| !self.is_weight(position))
    }

    pub fn shares_rows_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.layout.stored, &other.layout.stored)
    }

    pub fn filters(&self) -> &[String] {
        &self.layout.filters
    }

    pub fn columns(&self) -> &[(String, Source)] {
        &self.layout.columns
    }

    #[inline]
    pub fn binning(&self, position: usize) -> Option<&Binning> {
        self.binnings[position].as_ref()
    }

    pub fn exact_position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.exact_position(name).or_else(|| self.layout.position(name))
    }

    pub fn unknown_column(&self, name: &str) -> Stop {
        unknown_column(&self.name, name, self.columns().iter().map(|(name, _)| name.as_str())).into()
    }

    pub fn require(&self, name: &str) -> Result<usize, Stop> {
        self.position(name).ok_or_else(|| self.unknown_column(name))
    }

    pub fn list(&self, rows: Option<&Bitmap>) -> Vec<usize> {
        rows.map_or_else(|| (0..self.rows()).collect(), |rows| bits::rows(rows).collect())
    }

    /// The rows of the part, unless it has them all.
    pub fn kept(&self, call: &mut Call<'_>) -> Result<Option<&Bitmap>, Stop> {
        let mut kept = None;
        for (predicate, passed) in self.layout.filters.iter().zip(&self.passed) {
            let build = |found: Vec<(usize, _)>| Ok(bits::of_rows(self.rows(), found.into_iter().map(|(row, _)| row)));
            kept = Some(passed.get(call, (predicate, 1), self.rows(), || self.list(kept), build)?);
        }
        Ok(kept)
    }

    /// The rows that count as data, unless all do.
    pub fn members(&self, call: &mut Call<'_>) -> Result<Option<&Bitmap>, Stop> {
        if let Some(members) = self.members.get() {
            return Ok(members.as_ref());
        }
        let kept = self.kept(call)?;
        let weighty = self.layout.stored.weighty.as_ref();
        let members: Option<Bitmap> = match (kept, weighty) {
            (Some(kept), Some(weighty)) => Some(kept.iter().zip(&**weighty).map(|(&a, &b)| a & b).collect()),
            _ => kept.or(weighty).cloned(),
        };
        let is_empty = |rows: Option<&Bitmap>| rows.is_some_and(|rows| bits::rows(rows).next().is_none());
        if is_empty(kept) {
            let filters: Vec<_> = self.filters().iter().map(|predicate| format!("{predicate}(i)")).collect();
            let hint = format!("it keeps the rows i with {}, and rows count from 1", filters.join(" and "));
            return Err(Failure::coded(Code::EMPTY_DATA, format!("{} has no rows", self.name)).with_hint(hint).into());
        }
        if is_empty(members.as_ref()) {
            return Err(Stop::coded(Code::EMPTY_DATA, format!("{} has no rows with a weight above 0", self.name)));
        }
        Ok(self.members.get_or_init(|| members).as_ref())
    }

    #[inline]
    pub fn column(&self, call: &mut Call<'_>, position: usize) -> Result<&Arc<Column>, Stop> {
        match &self.layout.columns[position].1 {
            &Source::Stored(at) => Ok(&self.layout.stored.columns[at].1),
            Source::Predicate(predicate) => self.derive(call, position, predicate),
        }
    }

    /// The predicate behind a column, if it has one and some question has needed the column.
    pub fn used_predicate(&self, position: usize) -> Option<&str> {
        match &self.layout.columns[position].1 {
            Source::Predicate(predicate) => self.slots[position].derived.value.get().map(|_| &**predicate),
            Source::Stored(_) => None,
        }
    }

    fn derive(&self, call: &mut Call<'_>, position: usize, predicate: &str) -> Result<&Arc<Column>, Stop> {
        let kept = self.kept(call)?;
        let build = |found| self.derived_column(position, predicate, found);
        self.slots[position].derived.get(call, (predicate, 2), self.rows(), || self.list(kept), build)
    }

    /// A column from its predicate's answers for each row that has any.
    fn derived_column(
        &self,
        position: usize,
        predicate: &str,
        found: Vec<(usize, Rows<'_>)>,
    ) -> Result<Arc<Column>, Stop> {
        let mut cells = vec![None];
        let mut row_codes = vec![0; self.rows()];
        let mut known: HashMap<TermId, u32> = HashMap::new();
        for (row, answers) in found {
            let mut values: Vec<_> = answers.iter().map(|answer| answer[1]).collect();
            values.sort_unstable();
            if let [first, second, ..] = values[..] {
                let column = &self.layout.columns[position].0;
                let row = row + 1;
                let message =
                    format!("the column {column} needs one value in row {row}, but has both {first} and {second}");
                let failure = Failure::coded(codes::INVALID_DATUM, message);
                return Err(failure.citing(predicate, [row.into(), Argument::ANY]).into());
            }
            row_codes[row] = *known.entry(values[0].id()).or_insert(cells.len() as u32);
            if row_codes[row] as usize == cells.len() {
                cells.push(Some(value_of(values[0])?).filter(|value| !is_missing(value)));
            }
        }
        Ok(Arc::new(Column::new(cells, &Codes::Wide(row_codes))))
    }

    /// Tries a test on each row, unless that has been done.
    pub fn outcomes(&self, key: Test, test: impl Fn(usize) -> Option<bool>) -> Outcomes {
        let mut known = locked(&self.outcomes);
        let outcomes = known.entry(key).or_insert_with(|| {
            let each: Vec<_> = (0..self.rows()).map(test).collect();
            [bits::pack(&each, Option::is_some), bits::pack(&each, |&outcome| outcome == Some(true))]
        });
        outcomes.clone()
    }

    /// For each of a column's codes, whether a datum has it.
    pub fn seen(&self, call: &mut Call<'_>, position: usize) -> Result<&Arc<[bool]>, Stop> {
        let column = self.column(call, position)?;
        let members = self.members(call)?;
        Ok(self.slots[position].seen.get_or_init(|| {
            let mut seen = vec![members.is_none(); column.values.len()];
            let mut unseen = column.values.len();
            for code in members.into_iter().flat_map(|rows| bits::rows(rows)).filter_map(|row| column.code(row)) {
                unseen -= usize::from(!std::mem::replace(&mut seen[code], true));
                if unseen == 0 {
                    break;
                }
            }
            seen.into()
        }))
    }
}
