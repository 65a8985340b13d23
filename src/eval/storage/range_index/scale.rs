//! Gives the values of a column small numbers, their places, which are in the order of the terms.

use std::ops::Range;

use crate::compile::Side;
use crate::diagnostic::Result;
use crate::term::{Term, TermId, Terms};
use crate::watch::Watch;

/// The places that a search allows.
pub(super) type Places = Range<u32>;

pub(super) const ALL_PLACES: Places = 0..u32::MAX;

/// The rough keys of numbers lie below this, and those of symbols from here to [`OTHERS`].
const SYMBOLS: u64 = 1 << 63;
const OTHERS: u64 = u64::MAX;

pub(super) enum Scale {
    /// Every value is a whole number, and its place is its distance from the least.
    Whole { least: i64 },
    /// A value's place is its position among the distinct ones, each of which has its rough key.
    Listed { values: Vec<(u64, TermId)>, numbers: Places, text: Places },
}

impl Scale {
    /// The scale of these values, and the place of each.
    pub fn new(
        ids: impl ExactSizeIterator<Item = TermId> + Clone,
        terms: &Terms,
        watch: &Watch,
    ) -> Result<(Self, Vec<u32>)> {
        if let Some(whole) = Self::of_whole_numbers(ids.clone(), terms) {
            return Ok(whole);
        }
        let mut places = vec![0; ids.len()];
        let mut sorted: Vec<_> = ids.zip(0_u32..).map(|(id, row)| (rough_key(terms.get(id)), id, row)).collect();
        watch.sort_by_key(&mut sorted, &|&(key, id, _)| (key, id))?;
        let mut values = Vec::new();
        for tied in sorted.chunk_by_mut(|left, right| left.0 == right.0) {
            if tied[0].1 != tied[tied.len() - 1].1 {
                watch.sort_by_key(tied, &|&(_, id, _)| terms.get(id))?;
            }
            for &mut (key, id, row) in tied {
                if values.last() != Some(&(key, id)) {
                    values.push((key, id));
                }
                places[row as usize] = values.len() as u32 - 1;
            }
        }
        let below = |end: u64| values.partition_point(|&(key, _)| key < end) as u32;
        let text = below(SYMBOLS + 1)..below(OTHERS);
        Ok((Self::Listed { numbers: 0..below(SYMBOLS), text, values }, places))
    }

    fn of_whole_numbers(ids: impl ExactSizeIterator<Item = TermId>, terms: &Terms) -> Option<(Self, Vec<u32>)> {
        let mut numbers = Vec::with_capacity(ids.len());
        for id in ids {
            numbers.push(terms.get(id).as_number()?.to_i64()?);
        }
        let least = *numbers.iter().min()?;
        let fits = numbers.iter().max()?.abs_diff(least) < u64::from(u32::MAX);
        fits.then(|| (Self::Whole { least }, numbers.iter().map(|number| number.abs_diff(least) as u32).collect()))
    }

    /// Narrows `places` to those on one `side` of `value`. A comparison also keeps just those of the value's own kind.
    #[inline]
    pub fn narrow(&self, places: &mut Places, side: Side, value: TermId, is_comparison: bool, terms: &Terms) {
        let term = terms.get(value);
        // The first place that is beyond the value, or else the first that is not below it.
        let is_beyond = matches!(side, Side::AtMost | Side::Above);
        let (border, kind) = match self {
            &Self::Whole { least } => match term.as_number().and_then(|number| number.to_i64()) {
                Some(whole) => {
                    let border = i128::from(whole) - i128::from(least) + i128::from(is_beyond);
                    (border.clamp(0, u32::MAX.into()) as u32, ALL_PLACES)
                }
                None => whole_border(least, term),
            },
            Self::Listed { values, numbers, text } => {
                let key = (rough_key(term), term);
                let border = values.partition_point(|&(rough, id)| {
                    let ordering = (rough, terms.get(id)).cmp(&key);
                    ordering.is_lt() || is_beyond && ordering.is_eq()
                });
                let kind = match key.0 {
                    _ if value.is_negated() => 0..0,
                    ..SYMBOLS => numbers.clone(),
                    SYMBOLS | OTHERS => 0..0,
                    _ => text.clone(),
                };
                (border as u32, kind)
            }
        };
        if side.is_upper() {
            places.end = places.end.min(border);
        } else {
            places.start = places.start.max(border);
        }
        if is_comparison {
            *places = places.start.max(kind.start)..places.end.min(kind.end);
        }
    }
}

/// The first place on a whole scale that is above a term which has no place there, and those that it can be compared with.
fn whole_border(least: i64, term: Term<'_>) -> (u32, Places) {
    let Some(number) = term.unnegated().as_number() else { return (u32::MAX, 0..0) };
    let border = match number.floor().to_i64() {
        Some(floor) => (i128::from(floor) - i128::from(least) + 1).clamp(0, u32::MAX.into()) as u32,
        None if number < least.into() => 0,
        None => u32::MAX,
    };
    (border, if term.is_negated() { 0..0 } else { ALL_PLACES })
}

/// A key that never falls where the term rises, so that only the terms with equal keys need be compared.
/// The missing value alone has [`SYMBOLS`].
#[inline]
fn rough_key(term: Term<'_>) -> u64 {
    let term = term.unnegated();
    if let Some(number) = term.as_number() {
        let bits = number.to_i64().map_or_else(|| number.to_f64(), |whole| whole as f64).to_bits();
        let rising = if bits >> 63 == 1 { !bits } else { bits | 1 << 63 };
        return rising >> 1;
    }
    let Some(text) = term.as_symbol() else { return OTHERS };
    let mut start = [0; 8];
    for (byte, own) in start[1..].iter_mut().zip(text.bytes()) {
        *byte = own;
    }
    SYMBOLS + u64::from_be_bytes(start) + u64::from(!text.is_empty())
}
