//! A cache from text to term, in front of the store, for texts that are looked up in bulk.
//!
//! A search of the store waits for memory four times: for the table's tag, its bucket, the symbol's bounds and its
//! text. Here it waits twice, in huge pages, and that takes about 40% less time on a million symbols.

use std::hint::black_box;

use super::huge_pages::HugePages;
use super::id::TermId;
use super::short_texts::ShortTexts;
use crate::diagnostic::Result;

/// How many lookups overlap.
pub(super) const GROUP: usize = 128;

/// The most bytes of text that are copied. Past it, texts go straight to the store.
const MAX_BYTES: usize = 1 << 30;

/// The bytes of an entry before its text.
const HEADER: usize = 8;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Slot {
    hash: u32,
    /// The offset of the entry, or 0 in a free slot.
    entry: u32,
}

/// The texts that one store has been given so far. Unlike a library's table, it lets a lookup be taken apart into steps.
pub(crate) struct TextCache {
    /// The short texts. The other fields hold the rest.
    pub(super) short: ShortTexts,
    slots: HugePages<Slot>,
    /// Each entry is a term's id, the length of its text, and that text, so one fetch tends to bring all three.
    entries: HugePages<u8>,
    /// Where the next entry goes.
    end: usize,
    count: usize,
}

impl TextCache {
    pub fn new() -> Result<Self> {
        Ok(Self {
            short: ShortTexts::new()?,
            slots: HugePages::new(GROUP * 4)?,
            entries: HugePages::new(GROUP * 32)?,
            end: 1,
            count: 0,
        })
    }

    /// How many texts it has.
    pub(super) fn len(&self) -> usize {
        self.short.len() + self.count
    }

    /// Slots are in the order of their hashes, so growing is a pass from left to right.
    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    /// The first slot that has this hash or is free. Of two texts with one hash, only the first is kept.
    #[inline]
    pub(super) fn probe(&self, hash: u32) -> usize {
        let mut at = self.home(hash);
        while self.slots[at].hash != hash && self.slots[at].entry != 0 {
            at = (at + 1) & (self.slots.len() - 1);
        }
        at
    }

    /// The offset of a slot's entry, or 0 if it is free.
    #[inline]
    pub(super) fn entry_of(&self, slot: usize) -> u32 {
        self.slots[slot].entry
    }

    /// Brings the slots of these hashes into the processor's cache.
    #[inline]
    pub(super) fn warm_slots(&self, hashes: impl Iterator<Item = u32>) {
        let last = self.slots.len() - 1;
        let mut sum = 0;
        for hash in hashes {
            let home = self.home(hash);
            // A probe may run on into the next cache line.
            sum ^= self.slots[home & last].hash ^ self.slots[(home + 3) & last].hash;
        }
        black_box(sum);
    }

    /// Likewise for entries, each given by its offset and the likely length of its text.
    #[inline]
    pub(super) fn warm_entries(&self, entries: impl Iterator<Item = (u32, usize)>) {
        let byte = |offset: usize| self.entries.get(offset).copied().unwrap_or(0);
        let mut sum = 0;
        for (offset, length) in entries {
            // An entry may straddle two cache lines, so both of its ends are fetched.
            sum ^= byte(offset as usize) ^ byte(offset as usize + HEADER + length - 1);
        }
        black_box(sum);
    }

    /// The term in the entry at this offset, if it is that of `text`.
    #[inline]
    pub(super) fn term(&self, offset: u32, text: &[u8]) -> Option<TermId> {
        let (id, rest) = self.entries[offset as usize..].split_first_chunk().filter(|_| offset != 0)?;
        let (length, rest) = rest.split_first_chunk()?;
        same(&rest[..u32::from_le_bytes(*length) as usize], text).then(|| TermId(u32::from_le_bytes(*id)))
    }

    /// Fills a free slot. There must be room for the entry.
    #[inline]
    pub(super) fn insert(&mut self, slot: usize, hash: u32, text: &str, id: TermId) {
        self.slots[slot] = Slot { hash, entry: self.end as u32 };
        let (header, rest) = self.entries[self.end..].split_at_mut(HEADER);
        header.copy_from_slice([id.0, text.len() as u32].map(u32::to_le_bytes).as_flattened());
        rest[..text.len()].copy_from_slice(text.as_bytes());
        self.end += HEADER + text.len();
        self.count += 1;
    }

    /// The bytes that the slots take when they next grow.
    pub(super) fn slot_growth(&self) -> usize {
        2 * size_of_val(&self.slots[..])
    }

    /// The bytes that the entries take at once, to hold this much more text.
    pub(super) fn entry_growth(&self, bytes: usize) -> usize {
        if self.end + bytes > self.entries.len() { 2 * self.end } else { 0 }
    }

    /// Makes room for a group of texts with this many bytes, and returns whether that is allowed.
    pub(super) fn reserve(&mut self, bytes: usize) -> Result<bool> {
        let end = self.end + GROUP * HEADER + bytes;
        if end >= MAX_BYTES {
            return Ok(false);
        }
        if end > self.entries.len() {
            let old = std::mem::replace(&mut self.entries, HugePages::new(end.next_power_of_two())?);
            self.entries[..self.end].copy_from_slice(&old[..self.end]);
        }
        if (self.count + GROUP) * 8 > self.slots.len() * 5 {
            let grown = HugePages::new(self.slots.len() * 2)?;
            for &slot in std::mem::replace(&mut self.slots, grown).iter() {
                if slot.entry != 0 {
                    let at = self.probe(slot.hash);
                    self.slots[at] = slot;
                }
            }
        }
        Ok(true)
    }
}

/// `left == right`. On short texts `memcmp` reads past the end, and waits for a cache line that is not needed.
#[inline]
fn same(left: &[u8], right: &[u8]) -> bool {
    left.len() == right.len()
        && match left.len() {
            8..=16 => left.first_chunk::<8>() == right.first_chunk() && left.last_chunk::<8>() == right.last_chunk(),
            _ => left == right,
        }
}
