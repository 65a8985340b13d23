//! Comparisons over a table, such as `Greater(age,60)` and `Between(1,5,rank)`.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use belfrog::procedure::Failure;
use belfrog::{Call, Stop, Value};

use super::comparison_sides::Side;
use super::table_columns::{TableAtoms, Undecided};
use super::{Circuit, Literal};
use crate::plugins::comparison::Comparison;
use crate::plugins::generative::codes;
use crate::plugins::generative::data::column::{Column, ValueKind, kind, order};

/// The codes of the values that have an order with this one.
fn comparable(column: &Column, value: &Value) -> Range<usize> {
    let wanted = kind(value);
    let start = column.values.partition_point(|other| kind(other) < wanted);
    match wanted {
        ValueKind::Other => start..start,
        _ => start..column.values.partition_point(|other| kind(other) <= wanted),
    }
}

impl TableAtoms<'_> {
    /// Where a comparison holds, given where it surely does and where it has no answer.
    fn assuming(&mut self, circuit: &mut Circuit, holds: Literal, undecided: Undecided) -> Literal {
        let rows = circuit.any(undecided.rows.iter().map(|&(_, rows)| rows));
        let known = self.undecided.iter().take(usize::BITS as usize).position(|other| other.test == undecided.test);
        let index = known.unwrap_or(self.undecided.len());
        if known.is_none() {
            self.undecided.push(undecided);
        }
        let is_assumed = self.assumed.checked_shr(index as u32).is_some_and(|bits| bits & 1 == 1);
        if is_assumed { circuit.any([holds, rows]) } else { circuit.all([holds, !rows]) }
    }

    pub fn compare(
        &mut self,
        call: &mut Call<'_>,
        circuit: &mut Circuit,
        comparison: Comparison,
        sides: [Side; 2],
    ) -> Result<Option<Literal>, Stop> {
        match sides {
            [Side::Column(left), Side::Column(right)] => {
                self.compare_columns(call, circuit, comparison, [left, right]).map(Some)
            }
            [Side::Column(position), Side::Value(value)] => {
                self.compare_with(call, circuit, comparison, position, value)
            }
            [Side::Value(value), Side::Column(position)] => {
                self.compare_with(call, circuit, comparison.reversed(), position, value)
            }
            [Side::Value(left), Side::Value(right)] => {
                match [&left, &right].into_iter().find(|side| kind(side) != ValueKind::Number) {
                    Some(name) => self.require(name).map(|_| None),
                    None => Ok(comparison.test(&left, &right).map(Literal::constant)),
                }
            }
        }
    }

    fn compare_with(
        &mut self,
        call: &mut Call<'_>,
        circuit: &mut Circuit,
        comparison: Comparison,
        position: usize,
        value: Value,
    ) -> Result<Option<Literal>, Stop> {
        let bound = self.mention(call, circuit, position)?;
        let column = Arc::clone(&bound.column);
        let planes = bound.planes.clone();
        let codes = comparable(&column, &value);
        let is_misfit = codes.is_empty() && !column.values.is_empty();
        if is_misfit && kind(&value) == ValueKind::Text && column.truths.is_none() {
            self.require(&value)?;
        }
        if !comparison.is_ordering() {
            let equal = self.has_value(call, circuit, position, &value)?;
            return Ok(if comparison.accepts(Ordering::Equal) {
                equal
            } else {
                Some(!equal.unwrap_or(Literal::FALSE))
            });
        }
        if is_misfit {
            let name = Value::from(&self.view.columns()[position].0);
            let message = format!("{value} can't be compared with the cells of {name}, such as {}", column.values[0]);
            return Err(Failure::coded(codes::INVALID_QUERY, message)
                .with_hint("two numbers have an order, and so have two symbols")
                .into());
        }
        let is_upward = comparison.accepts(Ordering::Greater);
        let cut = column.values.partition_point(|other| comparison.accepts(order(other, &value)) != is_upward);
        let holds = circuit.within(&planes, 0..cut).negated_if(is_upward);
        if codes.len() == column.values.len() {
            return Ok(Some(holds));
        }
        let rows = vec![(position, !circuit.within(&planes, codes))];
        let test = (comparison, [Side::Column(position), Side::Value(value)]);
        Ok(Some(self.assuming(circuit, holds, Undecided { test, rows })))
    }

    fn compare_columns(
        &mut self,
        call: &mut Call<'_>,
        circuit: &mut Circuit,
        comparison: Comparison,
        positions @ [left, right]: [usize; 2],
    ) -> Result<Literal, Stop> {
        let left = Arc::clone(&self.mention(call, circuit, left)?.column);
        let right = Arc::clone(&self.mention(call, circuit, right)?.column);
        let test = |row| {
            let first = left.code(row)?;
            let second = right.code(row)?;
            match (&left.truths, &right.truths) {
                (Some(left), Some(right)) => Some(comparison.accepts(left[first].cmp(&right[second]))),
                _ => comparison.test(&left.values[first], &right.values[second]),
            }
        };
        call.check_memory(self.view.rows())?;
        let [answered, holding] = self.view.outcomes((comparison, positions), test);
        let holds = circuit.dense(&holding);
        let kinds = [&left, &right].into_iter().flat_map(|column| [column.values.first(), column.values.last()]);
        let are_all = |only| kinds.clone().flatten().all(|value| kind(value) == only);
        if !comparison.is_ordering() || are_all(ValueKind::Number) || are_all(ValueKind::Text) {
            return Ok(holds);
        }
        let unanswered = !circuit.dense(&answered);
        let mut rows = Vec::new();
        for position in positions {
            let bound = self.bind(call, circuit, position)?;
            let is_number = circuit.within(&bound.planes, comparable(&bound.column, &0.into()));
            rows.push((position, circuit.all([unanswered, !is_number])));
        }
        Ok(self.assuming(circuit, holds, Undecided { test: (comparison, positions.map(Side::Column)), rows }))
    }

    /// `Between(low,high,column)`, a range that includes its ends.
    pub fn between(
        &mut self,
        call: &mut Call<'_>,
        circuit: &mut Circuit,
        [low, high, name]: &[Value; 3],
    ) -> Result<Literal, Stop> {
        let column = Side::column(self.view, name)?;
        let mut conditions = Vec::new();
        for sides in
            [[Side::beside_column(self.view, low)?, column.clone()], [column, Side::beside_column(self.view, high)?]]
        {
            conditions.push(self.compare(call, circuit, Comparison::LessOrEqual, sides)?.unwrap_or(Literal::FALSE));
        }
        Ok(circuit.all(conditions))
    }
}
