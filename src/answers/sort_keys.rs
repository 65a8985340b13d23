//! Integer keys that sort as the terms of a column do.

use hashbrown::HashMap;
use rayon::prelude::*;

use crate::diagnostic::Result;
use crate::term::{Term, TermId, Terms};
use crate::watch::{UNCHECKED_STEPS, Watch};

/// Ids are looked up in a list where their range is at most this many times the number of rows.
const MOST_SPREAD: usize = 4;

/// A row's key and then its number, in one word.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Keyed(u64);

impl Keyed {
    /// Ranks leave one bit of a key for the values that come last.
    pub const MOST_ROWS: usize = 1 << 31;

    pub fn new(number: usize) -> Self {
        Self(number as u64)
    }

    #[inline]
    pub fn number(self) -> usize {
        self.0 as u32 as usize
    }

    #[inline]
    pub fn key(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline]
    fn set_key(&mut self, key: u32) {
        self.0 = u64::from(key) << 32 | self.number() as u64;
    }
}

/// How a column counts: in the order of terms, or as `order-by` says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Plain,
    Ascending,
    Descending,
}

/// Under `order-by`, a missing value comes last in either direction.
#[inline]
pub(super) fn comes_last(term: Term<'_>) -> bool {
    term.leading().is_missing()
}

/// Gives each row the key of its cell.
pub(super) fn assign(
    runs: &mut [&mut [Keyed]],
    cell: impl Fn(usize) -> TermId + Sync,
    direction: Direction,
    terms: &Terms,
    watch: &Watch,
) -> Result<()> {
    let Some(first) = runs.first().and_then(|run| run.first()) else { return Ok(()) };
    watch.check()?;
    let whole = |row: Keyed| terms.get(cell(row.number())).as_number()?.to_i64();
    // Whole numbers that lie close together are their own keys.
    if let Some(origin) = whole(*first) {
        let key = |row| {
            let key = i32::try_from(whole(row)?.checked_sub(origin)?).ok()?.abs_diff(i32::MIN);
            Some(if direction == Direction::Descending { !key } else { key })
        };
        if try_set_keys(runs, key).is_some() {
            return Ok(());
        }
    }
    let distinct = number_distinct(runs, cell, watch)?;
    let ranks = ranks(&distinct, direction, terms, watch)?;
    try_set_keys(runs, |row| Some(ranks[row.key() as usize]));
    Ok(())
}

/// Stops if a row gets no key.
fn try_set_keys(runs: &mut [&mut [Keyed]], key: impl Fn(Keyed) -> Option<u32> + Sync) -> Option<()> {
    let set = |rows: &mut [Keyed]| {
        for row in rows {
            row.set_key(key(*row)?);
        }
        Some(())
    };
    runs.par_iter_mut().try_for_each(|run| {
        if run.len() <= UNCHECKED_STEPS { set(run) } else { run.par_chunks_mut(UNCHECKED_STEPS).try_for_each(set) }
    })
}

/// Lists the distinct cells, and gives each row its cell's place in that list for a key.
fn number_distinct(runs: &mut [&mut [Keyed]], cell: impl Fn(usize) -> TermId, watch: &Watch) -> Result<Vec<TermId>> {
    const UNSEEN: u32 = u32::MAX;
    let rows = runs.iter().map(|run| run.len()).sum::<usize>();
    watch.check_room(rows * (1 + MOST_SPREAD) * size_of::<u32>())?;
    // The cells are fetched in a loop of their own, where the waits for memory overlap.
    let cells: Vec<TermId> = runs.iter().flat_map(|run| run.iter()).map(|row| cell(row.number())).collect();
    let bits = || cells.iter().map(|id| id.to_bits() as usize);
    let least = bits().min().unwrap_or(0);
    let span = bits().max().unwrap_or(0) - least + 1;
    // Terms that were loaded together have ids close together, which then need no hashing.
    let mut by_id = vec![UNSEEN; if span <= MOST_SPREAD * rows { span } else { 0 }];
    let mut by_hash: HashMap<TermId, u32> = HashMap::new();
    let mut distinct = Vec::new();
    for (number, (row, &id)) in runs.iter_mut().flat_map(|run| run.iter_mut()).zip(&cells).enumerate() {
        if number.is_multiple_of(UNCHECKED_STEPS) {
            watch.check_room(3 * by_hash.allocation_size())?;
        }
        let place = match by_id.get_mut(id.to_bits() as usize - least) {
            Some(place) => place,
            None => by_hash.entry(id).or_insert(UNSEEN),
        };
        if *place == UNSEEN {
            *place = distinct.len() as u32;
            distinct.push(id);
        }
        row.set_key(*place);
    }
    Ok(distinct)
}

/// The key of each of these distinct terms.
fn ranks(distinct: &[TermId], direction: Direction, terms: &Terms, watch: &Watch) -> Result<Vec<u32>> {
    watch.check_room(distinct.len() * (size_of::<(u64, TermId, u32)>() + size_of::<u32>()))?;
    let shared = shared_prefix(distinct.iter().filter_map(|id| terms.get(id.unnegated()).as_symbol()));
    let entry = |(place, &id): (usize, &TermId)| (abbreviation(terms.get(id), shared), id, place as u32);
    let mut entries: Vec<_> = distinct.par_iter().enumerate().with_min_len(UNCHECKED_STEPS).map(entry).collect();
    watch.sort_by_key(&mut entries, &|&(abbreviation, id, _)| (abbreviation, terms.get(id)))?;
    if direction == Direction::Descending {
        entries.reverse();
    }
    let mut ranks = vec![0; distinct.len()];
    for (rank, (_, id, place)) in (0..).zip(entries) {
        let is_last = direction != Direction::Plain && comes_last(terms.get(id));
        ranks[place as usize] = u32::from(is_last) << 31 | rank;
    }
    Ok(ranks)
}

/// How many bytes all these texts start with alike.
fn shared_prefix<'t>(mut texts: impl Iterator<Item = &'t str>) -> usize {
    let mut shared = texts.next().unwrap_or_default().as_bytes();
    for text in texts {
        if shared.is_empty() {
            break;
        }
        let alike = shared.iter().zip(text.bytes()).take_while(|(one, other)| *one == other).count();
        shared = &shared[..alike];
    }
    shared.len()
}

/// A word that settles most comparisons: of two terms, the one with the lesser word comes first.
fn abbreviation(term: Term<'_>, shared_prefix: usize) -> u64 {
    let term = term.unnegated();
    if let Some(number) = term.as_number() {
        let bits = number.to_f64().to_bits();
        let ascending = if bits >> 63 == 1 { !bits } else { bits | 1 << 63 };
        ascending >> 1
    } else if let Some(text) = term.as_symbol() {
        let mut word = [0; 8];
        for (to, from) in word.iter_mut().zip(&text.as_bytes()[shared_prefix..]) {
            *to = *from;
        }
        1 << 63 | u64::from_be_bytes(word) >> 1
    } else {
        u64::MAX
    }
}
