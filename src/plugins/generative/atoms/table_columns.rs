//! A table's columns as inputs of a circuit, and the atoms that name a value or a yes/no column.

use std::sync::Arc;

use belfrog::procedure::Failure;
use belfrog::{Call, Diagnostic, Stop, Value};
use hashbrown::hash_map::Entry;
use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::comparison_sides::Side;
use super::{Circuit, Literal};
use crate::plugins::comparison::Comparison;
use crate::plugins::generative::codes;
use crate::plugins::generative::data::column::{Column, ValueKind, kind, truth};
use crate::plugins::generative::data::{BinnedColumn, Source, View, name_of};

/// A column as inputs of a circuit.
pub struct Bound {
    pub column: Arc<Column>,
    pub planes: SmallVec<[Literal; 4]>,
    pub present: Literal,
    /// What `column` is part of, if its values are bins.
    pub binned: Option<Arc<BinnedColumn>>,
}

impl Bound {
    fn new(circuit: &mut Circuit, column: &Arc<Column>) -> Self {
        Self {
            column: Arc::clone(column),
            planes: column.planes.iter().map(|plane| circuit.dense(plane)).collect(),
            present: column.present.as_ref().map_or(Literal::TRUE, |present| circuit.dense(present)),
            binned: None,
        }
    }
}

/// What the questions of one circuit share.
#[derive(Default)]
pub struct BoundColumns {
    columns: Vec<Option<Bound>>,
    binned: HashMap<usize, Bound>,
    /// For a table that gives rows as evidence, the positions of each column that both have: there, then here.
    pub pairs: HashMap<String, Arc<[(usize, usize)]>>,
}

pub struct TableAtoms<'a> {
    pub view: &'a View,
    pub bindings: &'a mut BoundColumns,
    /// The columns that the formulas so far mention.
    pub mentioned: HashSet<usize>,
    /// What a row must have, to be a complete world for the formula at hand.
    pub needed: Vec<Literal>,
    /// The comparisons so far that meet cells which have no order with their other side.
    pub undecided: Vec<Undecided>,
    /// A bit for each of those, which says whether it is taken to hold in such rows.
    pub assumed: usize,
}

/// A comparison that has no answer in some rows.
pub struct Undecided {
    pub test: (Comparison, [Side; 2]),
    /// Each column that is to blame, and the rows in which it is.
    pub rows: Vec<(usize, Literal)>,
}

impl<'a> TableAtoms<'a> {
    pub fn new(view: &'a View, bindings: &'a mut BoundColumns) -> Self {
        bindings.columns.resize_with(view.columns().len(), || None);
        Self { view, bindings, mentioned: HashSet::new(), needed: Vec::new(), undecided: Vec::new(), assumed: 0 }
    }

    #[inline]
    pub fn bind(&mut self, call: &mut Call<'_>, circuit: &mut Circuit, position: usize) -> Result<&Bound, Stop> {
        Ok(match &mut self.bindings.columns[position] {
            Some(bound) => bound,
            unbound => unbound.insert(Bound::new(circuit, self.view.column(call, position)?)),
        })
    }

    /// A column as `rowOf` and `MostLikely` see it.
    #[inline]
    pub fn bind_binned(&mut self, call: &mut Call<'_>, circuit: &mut Circuit, position: usize) -> Result<&Bound, Stop> {
        let Some(binning) = self.view.binning(position) else { return self.bind(call, circuit, position) };
        Ok(match self.bindings.binned.entry(position) {
            Entry::Occupied(bound) => bound.into_mut(),
            Entry::Vacant(unbound) => {
                let binned = BinnedColumn::of(call, self.view, position, binning)?;
                let bound = Bound::new(circuit, &binned.column);
                unbound.insert(Bound { binned: Some(binned), ..bound })
            }
        })
    }

    pub fn mention(&mut self, call: &mut Call<'_>, circuit: &mut Circuit, position: usize) -> Result<&Bound, Stop> {
        if self.mentioned.insert(position)
            && let (name, Source::Predicate(predicate)) = &self.view.columns()[position]
            && self.view.column(call, position)?.values.is_empty()
        {
            call.report(Diagnostic::note(
                codes::UNSEEN_IN_DATA,
                format!("the column {name} is empty: no row i has {predicate}(i,value)"),
            ));
        }
        let present = self.bind(call, circuit, position)?.present;
        if present != Literal::TRUE {
            self.needed.push(present);
        }
        self.bind(call, circuit, position)
    }

    pub fn require(&self, name: &Value) -> Result<usize, Stop> {
        self.view.require(&name_of(name).unwrap_or_else(|| name.to_string()))
    }

    pub fn has_value(
        &mut self,
        call: &mut Call<'_>,
        circuit: &mut Circuit,
        position: usize,
        value: &Value,
    ) -> Result<Option<Literal>, Stop> {
        let seen = self.view.seen(call, position)?;
        let bound = self.mention(call, circuit, position)?;
        Ok(bound.column.find(value).filter(|&code| seen[code]).map(|code| circuit.equal(&bound.planes, code)))
    }

    pub fn says_yes(&mut self, call: &mut Call<'_>, circuit: &mut Circuit, name: &Value) -> Result<Literal, Stop> {
        let bound = self.mention(call, circuit, self.require(name)?)?;
        let values = &bound.column.values;
        if bound.column.truths.is_none() {
            let example = values.iter().find(|value| truth(value).is_none()).unwrap_or(&values[0]);
            let comparing = if kind(example) == ValueKind::Number {
                format!(", or compare it, as in Greater({name},0)")
            } else {
                String::new()
            };
            return Err(Failure::coded(
                codes::INVALID_QUERY,
                format!("{name} is not a yes/no column: it has the value {example}"),
            )
            .with_hint(format!("name a value, as in {name}({example}){comparing}"))
            .into());
        }
        Ok(bound.column.find_truth(true).map_or(Literal::FALSE, |code| circuit.equal(&bound.planes, code)))
    }
}
