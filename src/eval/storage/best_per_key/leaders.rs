//! The best value so far for each key of a kept table.

use hashbrown::HashMap;

use crate::term::TermId;

/// An array is weighed when the hash table has this many keys, and whenever all the keys have grown by half again.
const FIRST_ARRAY: usize = 32;
/// It may have this many places for each key.
const MOST_SPREAD: usize = 8;

/// The columns before the last, as one word.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PackedKey(u64);

#[derive(Clone, Copy)]
pub(super) struct Leader {
    pub value: TermId,
    /// The number of its row among all that have taken the lead, or [`Self::DEQUEUED`].
    pub number: u32,
}

impl Leader {
    /// Marks a row that has gone on from a queue.
    pub const DEQUEUED: u32 = u32::MAX;
    const NONE: Self = Self { value: TermId::HOLE, number: u32::MAX - 1 };

    /// Its row's position among those from the number `first` on.
    #[inline]
    pub fn position_after(self, first: u32) -> Option<usize> {
        (first..Self::NONE.number).contains(&self.number).then(|| (self.number - first) as usize)
    }
}

/// Keys that lie close together, as the nodes of a graph mostly do, have places in an array. The others are hashed.
#[derive(Default)]
pub(super) struct Leaders {
    array: Vec<Leader>,
    /// The key at the array's first place.
    base: u64,
    hashed: HashMap<PackedKey, Leader>,
    /// A number for each key of more than two columns.
    long_keys: HashMap<Vec<TermId>, u32>,
    len: usize,
    /// How many keys there were when an array was last weighed.
    weighed: usize,
}

impl Leaders {
    pub fn len(&self) -> usize {
        self.len
    }

    /// An id's lowest bit is its negation, which goes last here to keep plain ids close together.
    #[inline]
    pub fn key_of(&mut self, row: &[TermId]) -> PackedKey {
        let bits = |id: TermId| u64::from(id.0.rotate_right(1));
        PackedKey(match row[..row.len() - 1] {
            [] => 0,
            [only] => bits(only),
            [first, second] => bits(first) << 32 | bits(second),
            ref key => self.number_of(key),
        })
    }

    fn number_of(&mut self, key: &[TermId]) -> u64 {
        let next = self.long_keys.len() as u32;
        u64::from(*self.long_keys.entry_ref(key).or_insert(next))
    }

    #[inline]
    fn place(&self, key: PackedKey) -> Option<usize> {
        let place = key.0.wrapping_sub(self.base);
        (place < self.array.len() as u64).then_some(place as usize)
    }

    /// A key with no leader has a hole for its value.
    #[inline]
    pub fn get(&self, key: PackedKey) -> Leader {
        match self.place(key) {
            Some(place) => self.array[place],
            None => self.hashed.get(&key).copied().unwrap_or(Leader::NONE),
        }
    }

    /// Writes the leading value for each row's key.
    pub fn look_up(&mut self, cells: &[TermId], width: usize, values: &mut [TermId]) {
        for (row, value) in cells.chunks_exact(width).zip(values) {
            let key = self.key_of(row);
            *value = self.get(key).value;
        }
    }

    #[inline]
    pub fn set(&mut self, key: PackedKey, leader: Leader) {
        if let Some(place) = self.place(key) {
            self.len += usize::from(self.array[place].value == TermId::HOLE);
            self.array[place] = leader;
        } else if self.hashed.insert(key, leader).is_none() {
            self.len += 1;
            if self.hashed.len() >= FIRST_ARRAY && self.len >= self.weighed + self.weighed / 2 {
                self.weigh_array();
            }
        }
    }

    pub fn remove(&mut self, key: PackedKey) {
        let old = match self.place(key) {
            Some(place) => std::mem::replace(&mut self.array[place], Leader::NONE),
            None => self.hashed.remove(&key).unwrap_or(Leader::NONE),
        };
        self.len -= usize::from(old.value != TermId::HOLE);
    }

    /// Moves all the keys to one array, unless they lie too far apart.
    #[cold]
    fn weigh_array(&mut self) {
        self.weighed = self.len;
        let ends = (!self.array.is_empty()).then(|| [self.base, self.base + (self.array.len() - 1) as u64]);
        let keys = self.hashed.keys().map(|key| key.0).chain(ends.into_iter().flatten());
        let (low, high) = keys.fold((u64::MAX, 0), |(low, high), key| (low.min(key), high.max(key)));
        if high - low >= (MOST_SPREAD * self.len) as u64 {
            return;
        }
        let mut array = vec![Leader::NONE; (high - low) as usize + 1];
        if !self.array.is_empty() {
            array[(self.base - low) as usize..][..self.array.len()].copy_from_slice(&self.array);
        }
        for (key, leader) in std::mem::take(&mut self.hashed) {
            array[(key.0 - low) as usize] = leader;
        }
        self.array = array;
        self.base = low;
    }
}
