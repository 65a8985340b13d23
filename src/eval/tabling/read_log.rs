//! Which calls have made each complete read.

/// The log is sorted once scans of its tail have cost this many times its length.
const SCANS_PER_SORT: usize = 16;

/// A log of keys' hashes and calls. It is only appended to, until a change needs to search it.
#[derive(Default)]
pub(crate) struct ReadLog {
    entries: Vec<(u32, u32)>,
    sorted: usize,
    scanned: usize,
}

impl ReadLog {
    #[inline]
    pub fn add(&mut self, keys: impl Iterator<Item = u32>, call: u32) {
        self.entries.extend(keys.map(|key| (key, call)));
    }

    /// Adds the calls that have read any of these keys to `calls`.
    pub fn find(&mut self, mut keys: Vec<u32>, calls: &mut Vec<u32>) {
        if keys.is_empty() {
            return;
        }
        self.scanned += self.entries.len() - self.sorted;
        if self.scanned > SCANS_PER_SORT * self.entries.len() {
            self.entries.sort_unstable();
            self.entries.dedup();
            self.sorted = self.entries.len();
            self.scanned = 0;
        }
        keys.sort_unstable();
        keys.dedup();
        let (sorted, tail) = self.entries.split_at(self.sorted);
        for &key in &keys {
            let first = sorted.partition_point(|&(other, _)| other < key);
            calls.extend(sorted[first..].iter().take_while(|&&(other, _)| other == key).map(|&(_, call)| call));
        }
        // Nearly every entry is turned away by this filter, without a search.
        let mut may_be_wanted = [false; 1 << 12];
        for &key in &keys {
            may_be_wanted[key as usize >> 20] = true;
        }
        let is_wanted =
            |&&(key, _): &&(u32, u32)| may_be_wanted[key as usize >> 20] && keys.binary_search(&key).is_ok();
        calls.extend(tail.iter().filter(is_wanted).map(|&(_, call)| call));
    }
}

/// The hash of a key in one read plan.
#[inline]
pub(crate) fn key_hash(read_plan: usize, key: impl Iterator<Item = crate::term::TermId>) -> u32 {
    key.fold(read_plan as u32, |hash, id| {
        (hash.wrapping_mul(0x85EB_CA6B).rotate_left(13) ^ id.0).wrapping_mul(0x9E37_79B1)
    })
}
