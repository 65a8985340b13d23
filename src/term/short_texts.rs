//! A cache from short texts to symbols, in which each slot holds its text.
//!
//! Most cells of data files are this short. A lookup then compares two words, and waits for memory once.

use std::hash::BuildHasher;
use std::hint::black_box;

use hashbrown::DefaultHashBuilder;

use super::huge_pages::HugePages;
use super::id::TermId;
use crate::diagnostic::Result;

const MOST_BYTES: usize = 12;
/// Up to this size the table grows fourfold, since its memory matters less than moving its texts does.
const SMALL_SLOTS: usize = 1 << 16;

/// A text's bytes, the first one lowest, with zeros after them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ShortText {
    pub head: u64,
    tail: u32,
}

impl ShortText {
    /// A text that ends in a zero byte could not be told from a shorter one, so it does not count as short.
    #[inline]
    pub fn of(text: &str) -> Option<Self> {
        let bytes = text.as_bytes();
        let length = bytes.len();
        if length > MOST_BYTES || bytes.last() == Some(&0) {
            return None;
        }
        // Reads that overlap spare a copy of unknown length.
        let byte = |at: usize| u64::from(bytes[at]) << (8 * at);
        let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) else {
            let head = if length == 0 { 0 } else { byte(0) | byte(length / 2) | byte(length - 1) };
            return Some(Self { head, tail: 0 });
        };
        let [first, last] = [first, last].map(|quarter| u64::from(u32::from_le_bytes(quarter)));
        Some(match bytes.first_chunk() {
            Some(&head) => Self { head: u64::from_le_bytes(head), tail: (last >> (8 * (MOST_BYTES - length))) as u32 },
            None => Self { head: first | last << (8 * (length - 4)), tail: 0 },
        })
    }

    pub fn with_text<T>(self, visit: impl FnOnce(&str) -> T) -> T {
        let whole = u128::from(self.head) | u128::from(self.tail) << 64;
        let length = (u128::BITS - whole.leading_zeros()).div_ceil(8) as usize;
        visit(str::from_utf8(&whole.to_le_bytes()[..length]).unwrap_or_default())
    }
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Slot {
    head: u64,
    tail: u32,
    /// No symbol's id is 0, which marks a free slot.
    id: u32,
}

impl Slot {
    #[inline]
    fn text(self) -> ShortText {
        ShortText { head: self.head, tail: self.tail }
    }
}

pub(super) struct ShortTexts {
    slots: HugePages<Slot>,
    count: usize,
    hasher: DefaultHashBuilder,
}

impl ShortTexts {
    pub fn new() -> Result<Self> {
        Ok(Self { slots: HugePages::new(256)?, count: 0, hasher: DefaultHashBuilder::default() })
    }

    pub fn len(&self) -> usize {
        self.count
    }

    /// The first slot to try. Slots are in the order of their hashes, so growing is a pass from left to right.
    #[inline]
    pub fn home(&self, text: ShortText) -> usize {
        let hash = self.hasher.hash_one(text).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize
    }

    /// Brings these slots into the processor's cache.
    #[inline]
    pub fn warm(&self, homes: impl Iterator<Item = usize>) {
        let slots = &self.slots[..];
        let mut sum = 0;
        for home in homes {
            // A probe may run on into the next cache line.
            sum ^= slots[home].id ^ slots[(home + 1) & (slots.len() - 1)].id;
        }
        black_box(sum);
    }

    /// The text's symbol, or else the free slot for it.
    #[inline]
    pub fn find(&self, text: ShortText, home: usize) -> std::result::Result<TermId, usize> {
        let slots = &self.slots[..];
        let mut at = home;
        loop {
            match slots[at] {
                Slot { id: 0, .. } => return Err(at),
                slot if slot.text() == text => return Ok(TermId(slot.id)),
                _ => at = (at + 1) & (slots.len() - 1),
            }
        }
    }

    /// Fills a free slot. Room must have been reserved.
    #[inline]
    pub fn insert(&mut self, slot: usize, ShortText { head, tail }: ShortText, symbol: TermId) {
        self.slots[slot] = Slot { head, tail, id: symbol.0 };
        self.count += 1;
    }

    /// The bytes that the slots take at once, to hold this many more texts.
    pub fn growth(&self, texts: usize) -> usize {
        self.slots_for(texts).map_or(0, |slots| slots * size_of::<Slot>())
    }

    /// How many slots it needs for this many more texts, if it has too few.
    fn slots_for(&self, texts: usize) -> Option<usize> {
        let needed = (self.count + texts) * 8 / 5;
        let least = if self.slots.len() <= SMALL_SLOTS { 4 * self.slots.len() } else { 0 };
        (needed > self.slots.len()).then(|| needed.next_power_of_two().max(least))
    }

    pub fn reserve(&mut self, texts: usize) -> Result<()> {
        let Some(slots) = self.slots_for(texts) else { return Ok(()) };
        let old = std::mem::replace(&mut self.slots, HugePages::new(slots)?);
        for &slot in old.iter().filter(|slot| slot.id != 0) {
            if let Err(free) = self.find(slot.text(), self.home(slot.text())) {
                self.slots[free] = slot;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_text_keeps_every_byte() {
        for whole in ["abcdefghijklmn", "é\0b€cdefgh", "\0\0\0a\0\0\0\0b"] {
            for text in (0..=whole.len()).filter_map(|length| whole.get(..length)) {
                let kept = ShortText::of(text).map(|short| short.with_text(str::to_owned));
                assert_eq!(kept.as_deref(), Some(text).filter(|_| text.len() <= 12 && !text.ends_with('\0')));
            }
        }
    }
}
