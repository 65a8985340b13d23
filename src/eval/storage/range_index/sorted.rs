//! The places of a run's sorted column, with a directory that spares most of a binary search's cache misses.

use std::ops::Range;

/// A key's rows have a bucket for every so many of them.
const BUCKET_ROWS: usize = 8;

/// With fewer buckets than this, a key has none.
const LEAST_BUCKETS: usize = 4;

pub(super) struct Sorted {
    /// In order within each key.
    places: Vec<u32>,
    /// The position of each bucket's first row. A key's buckets start at its own position over [`BUCKET_ROWS`].
    directory: Vec<u32>,
}

/// How one key's places are cut into buckets of equal width.
struct Buckets {
    entries: Range<usize>,
    least: u32,
    shift: u32,
}

impl Buckets {
    #[inline]
    fn of(&self, place: u32) -> usize {
        self.entries.start + (place.saturating_sub(self.least) >> self.shift) as usize
    }
}

impl Sorted {
    /// The rows of each key lie between two neighbours among the `starts`.
    pub fn new(places: Vec<u32>, starts: &[u32]) -> Self {
        let mut sorted = Self { directory: vec![0; places.len() / BUCKET_ROWS], places };
        for rows in starts.windows(2).map(|ends| ends[0] as usize..ends[1] as usize) {
            let Some(buckets) = sorted.buckets(&rows) else { continue };
            let mut position = rows.start;
            for entry in buckets.entries.clone() {
                while position < rows.end && buckets.of(sorted.places[position]) < entry {
                    position += 1;
                }
                sorted.directory[entry] = position as u32;
            }
        }
        sorted
    }

    /// The last of the entries only ends the bucket before it.
    #[inline]
    fn buckets(&self, rows: &Range<usize>) -> Option<Buckets> {
        let entries = rows.start / BUCKET_ROWS..rows.end / BUCKET_ROWS;
        if entries.len() <= LEAST_BUCKETS {
            return None;
        }
        let least = self.places[rows.start];
        let bits = u32::BITS - (self.places[rows.end - 1] - least).leading_zeros();
        let shift = bits.saturating_sub((entries.len() - 1).ilog2());
        Some(Buckets { entries, least, shift })
    }

    /// The first position among the `rows` of one key whose place is not below `place`, or else their end.
    #[inline]
    pub fn first_from(&self, rows: &Range<usize>, place: u32) -> usize {
        if place <= self.places[rows.start] {
            return rows.start;
        }
        if place > self.places[rows.end - 1] {
            return rows.end;
        }
        let rows = self.buckets(rows).map_or(rows.clone(), |buckets| {
            let entry = buckets.of(place);
            self.directory[entry] as usize..self.directory[entry + 1] as usize
        });
        rows.start + self.places[rows].partition_point(|&own| own < place)
    }
}
