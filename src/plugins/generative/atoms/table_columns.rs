//! A table's columns as inputs of a circuit, and the atoms that name a value or a yes/no column.

use std::sync::Arc;

use belfrog::procedure::Failure;
use belfrog::{Call, Diagnostic, Stop, Value};
use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::comparison_sides::Side;
use super::{Circuit, Literal};
use crate::plugins::comparison::Comparison;
use crate::plugins::generative::codes;
use crate::plugins::generative::data::column::{Column, ValueKind, kind, truth};
use crate::plugins::generative::data::{Source, View, name_of};

/// A column as inputs of a circuit.
pub struct Bound {
    pub column: Arc<Column>,
    pub planes: SmallVec<[Literal; 4]>,
    present: Literal,
}

/// What the questions of one circuit share.
#[derive(Default)]
pub struct BoundColumns {
    columns: Vec<Option<Bound>>,
    /// For a table that gives rows as evidence, the positions of each column that both have: there, then here.
    pairs: HashMap<String, Arc<[(usize, usize)]>>,
}

pub struct TableAtoms<'a> {
    pub view: &'a View,
    bindings: &'a mut BoundColumns,
    /// The columns that the formulas so far mention.
    pub mentioned: HashSet<usize>,
    /// What a row must have, to be a complete world for them.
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
        let bound = match &mut self.bindings.columns[position] {
            Some(bound) => bound,
            unbound => {
                let column = Arc::clone(self.view.column(call, position)?);
                let planes = column.planes.iter().map(|plane| circuit.dense(plane)).collect();
                let present = column.present.as_ref().map_or(Literal::TRUE, |present| circuit.dense(present));
                unbound.insert(Bound { column, planes, present })
            }
        };
        if bound.present != Literal::TRUE {
            self.needed.push(bound.present);
        }
        Ok(bound)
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
        self.bind(call, circuit, position)
    }

    /// A column's name, its values, and the bits of their codes.
    pub fn cells(
        &mut self,
        call: &mut Call<'_>,
        circuit: &mut Circuit,
        position: usize,
    ) -> Result<(String, Arc<Column>, Vec<Literal>), Stop> {
        let name = self.view.columns()[position].0.clone();
        let bound = self.bind(call, circuit, position)?;
        Ok((name, Arc::clone(&bound.column), bound.planes.to_vec()))
    }

    /// The cells of another table's row as premises, each with its column there, less the `skipped` columns here.
    pub fn row(
        &mut self,
        call: &mut Call<'_>,
        circuit: &mut Circuit,
        (source, row): (&View, usize),
        skipped: &[usize],
        mut premise: impl FnMut(Literal, &str, &Value),
    ) -> Result<(), Stop> {
        let view = self.view;
        let pairs = Arc::clone(self.bindings.pairs.entry_ref(&source.name).or_insert_with(|| {
            let pair = |(there, (name, _)): (usize, &(String, _))| Some((there, view.position(name)?));
            let pairs = source.columns().iter().enumerate().filter_map(pair);
            pairs.filter(|&(there, here)| !source.is_weight(there) && !view.is_weight(here)).collect()
        }));
        if pairs.is_empty() {
            call.report(Diagnostic::note(
                codes::UNSEEN_IN_DATA,
                format!("{} and {} have no column in common", source.name, view.name),
            ));
        }
        for &(there, here) in pairs.iter().filter(|(_, here)| !skipped.contains(here)) {
            let column = source.column(call, there)?;
            let Some(code) = column.code(row) else { continue };
            let bound = self.bind(call, circuit, here)?;
            let literal =
                bound.column.translate(column, code).map_or(Literal::FALSE, |code| circuit.equal(&bound.planes, code));
            premise(literal, &source.columns()[there].0, &column.values[code]);
        }
        Ok(())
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
