//! A column whose numbers are replaced by their quantiles, for `rowOf`, `MostLikely` and learning.

use std::sync::{Arc, Mutex};

use belfrog::{Call, Diagnostic, Number, Stop, Value};
use hashbrown::HashMap;

use super::catalog::{Binning, no_numbers_to_bin};
use super::column::{Column, MISSING_CODE};
use super::view::View;
use super::{Catalog, locked};
use crate::plugins::generative::codes;

/// About how many bytes one of a column's values takes while it is binned, and one of its rows.
const ROOM_PER_VALUE: usize = 100;
const ROOM_PER_ROW: usize = 16;

/// A quantile that has rows. Ties can leave others empty.
pub struct Bin {
    /// From 1.
    pub number: Number,
    /// The least and the greatest of its rows' numbers.
    pub low: Number,
    pub high: Number,
}

pub struct BinnedColumn {
    /// Its values are the bins' numbers, and the words among the numbers, which stay as they are.
    pub column: Arc<Column>,
    /// For each of its codes, whether a datum has it.
    pub seen: Arc<[bool]>,
    /// In order. There is at least one.
    pub bins: Vec<Bin>,
}

/// The columns that have been binned since the knowledge base last changed, by table and position.
#[derive(Default)]
struct Binned(Mutex<HashMap<(String, usize), Arc<BinnedColumn>>>);

impl BinnedColumn {
    /// A part's bins are those of the table that `bin-column` named, so it is cut as its sibling parts are.
    pub fn of(call: &mut Call<'_>, view: &View, position: usize, binning: &Binning) -> Result<Arc<Self>, Stop> {
        let name = &view.columns()[position].0;
        let known = call.cache::<Binned>();
        let key = (view.name.clone(), position);
        let found = locked(&known.0).get(&key).cloned();
        let binned = match found {
            Some(binned) => binned,
            None => {
                let binned = Arc::new(Self::new(call, view, position, binning)?);
                Arc::clone(locked(&known.0).entry(key).or_insert(binned))
            }
        };
        if let [only] = &binned.bins[..]
            && only.low != only.high
        {
            let message = format!(
                "all numbers of the column {name} fall in one bin, as {} is so common; more bins may tell them apart",
                only.high
            );
            call.report(Diagnostic::note(codes::UNSEEN_IN_DATA, message));
        }
        Ok(binned)
    }

    fn new(call: &mut Call<'_>, view: &View, position: usize, binning: &Binning) -> Result<Self, Stop> {
        let name = &view.columns()[position].0;
        let raw = view.column(call, position)?;
        let raw_seen = view.seen(call, position)?;
        let owner = Catalog::of(call).table_called(call, &binning.table)?;
        let bins = quantiles(call, &owner, name, binning.count)?;
        let (column, new_codes) = raw.merged(|value| match value {
            Value::Number(number) => Value::Number(bin_of(&bins, number).number.clone()),
            word => word.clone(),
        });
        let mut seen = vec![false; column.values.len()];
        for (&code, &is_seen) in new_codes.iter().zip(raw_seen.iter()) {
            seen[code] |= is_seen;
        }
        Ok(Self { column: Arc::new(column), seen: seen.into(), bins })
    }

    /// The bin of a cell from any table, unless it is a word.
    pub fn bin_of(&self, cell: &Value) -> Option<&Bin> {
        if let Value::Number(number) = cell { Some(bin_of(&self.bins, number)) } else { None }
    }
}

/// The first bin that reaches up to the number, or else the last.
fn bin_of<'b>(bins: &'b [Bin], number: &Number) -> &'b Bin {
    &bins[bins.partition_point(|bin| bin.high < *number).min(bins.len() - 1)]
}

/// A number is in bin k if the lesser ones have at least (k - 1) / `count` of the weight, but not k / `count`.
fn quantiles(call: &mut Call<'_>, view: &View, name: &str, count: u32) -> Result<Vec<Bin>, Stop> {
    let column = view.column(call, view.require(name)?)?;
    let members = view.members(call)?;
    call.check_memory(view.rows() * ROOM_PER_ROW + column.room_for_values(ROOM_PER_VALUE))?;
    let codes = column.codes();
    let cells = view.list(members).into_iter().filter(|&row| codes[row] != MISSING_CODE);
    let units = view.weights().sums(column.values.len(), cells.map(|row| (codes[row] as usize, row)));
    let numbers = column.values.iter().zip(&units).filter_map(|(value, units)| match value {
        Value::Number(number) if *units != Number::ZERO => Some((number, units)),
        _ => None,
    });
    let total = numbers.clone().fold(Number::ZERO, |sum, (_, units)| &sum + units);
    let mut bins: Vec<Bin> = Vec::new();
    // The weight of the lesser numbers, and that at which the current bin ends, both times `count`.
    let mut below = Number::ZERO;
    let mut end = Number::ZERO;
    for (number, units) in numbers {
        match bins.last_mut() {
            Some(bin) if below < end => bin.high = number.clone(),
            _ => {
                let index = &whole_quotient(&below, &total) + &Number::ONE;
                end = &index * &total;
                bins.push(Bin { number: index, low: number.clone(), high: number.clone() });
            }
        }
        below = &below + &(units * &Number::from(count));
    }
    if bins.is_empty() { Err(no_numbers_to_bin(&view.name, name).into()) } else { Ok(bins) }
}

/// The quotient rounded down, which is less than a count of bins.
fn whole_quotient(top: &Number, bottom: &Number) -> Number {
    const DIGITS: usize = 12;
    let nearest = top.rounded_quotient(bottom, DIGITS).unwrap_or(Number::ZERO).floor();
    if &(&nearest * bottom) > top { &nearest - &Number::ONE } else { nearest }
}
