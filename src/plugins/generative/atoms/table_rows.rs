//! The cells of a row as premises, for `rowOf`.

use std::sync::Arc;

use belfrog::{Call, Diagnostic, Stop, Value};

use super::table_columns::TableAtoms;
use super::{Circuit, Literal};
use crate::plugins::generative::codes;
use crate::plugins::generative::data::{Bin, View};

/// That a datum has the same cell as the row, or one in the same bin.
pub struct CellPremise<'r> {
    pub literal: Literal,
    /// The data that have a cell in this column.
    pub present: Literal,
    column: &'r str,
    value: &'r Value,
    bin: Option<&'r Bin>,
}

impl CellPremise<'_> {
    /// The premise as a formula.
    pub fn written(&self) -> Value {
        match self.bin {
            None => Value::apply(self.column, [self.value]),
            Some(bin) => {
                let [low, high] = [&bin.low, &bin.high].map(|end| Value::Number(end.clone()));
                Value::apply("Between", [low, high, self.column.into()])
            }
        }
    }
}

impl TableAtoms<'_> {
    /// The positions of each column that a source of rows shares with this table: there, then here.
    fn shared_columns(&mut self, source: &View) -> Arc<[(usize, usize)]> {
        let view = self.view;
        Arc::clone(self.bindings.pairs.entry_ref(&source.name).or_insert_with(|| {
            let pair = |there: usize| Some((there, view.position(&source.columns()[there].0)?));
            source.positions_but_weight().filter_map(pair).filter(|&(_, here)| !view.is_weight(here)).collect()
        }))
    }

    /// The cells of a row of any table as premises, less the `skipped` columns here.
    pub fn row(
        &mut self,
        call: &mut Call<'_>,
        circuit: &mut Circuit,
        (source, row): (&View, usize),
        skipped: &[usize],
        mut premise: impl FnMut(CellPremise<'_>),
    ) -> Result<(), Stop> {
        let data = &self.view.name;
        let pairs = self.shared_columns(source);
        if pairs.is_empty() {
            let message = format!("{} and {data} have no column in common", source.name);
            call.report(Diagnostic::note(codes::UNSEEN_IN_DATA, message));
        }
        for &(there, here) in pairs.iter().filter(|(_, here)| !skipped.contains(here)) {
            let cells = source.column(call, there)?;
            let Some(code) = cells.code(row) else { continue };
            let (column, value) = (&source.columns()[there].0, &cells.values[code]);
            let bound = self.bind_binned(call, circuit, here)?;
            if bound.binned.is_none() && source.binning(there).is_some() {
                let message = format!("{column} is binned in {} but not in {data}, so its numbers stay", source.name);
                let hint = format!("the data's bins are the ones that count: write `bin-column {data} {column}`");
                call.report(Diagnostic::note(codes::UNSEEN_IN_DATA, message).with_hint(hint));
            }
            let bin = bound.binned.as_ref().and_then(|binned| binned.bin_of(value));
            let code = match bin {
                Some(bin) => bound.column.find(&Value::Number(bin.number.clone())),
                None => bound.column.translate(cells, code),
            };
            let literal = code.map_or(Literal::FALSE, |code| circuit.equal(&bound.planes, code));
            premise(CellPremise { literal, present: bound.present, column, value, bin });
        }
        Ok(())
    }
}
