//! The histogram of one group of premises and a yes-or-no class, in a single loop.
//!
//! Its counts stay in registers, so the counting overlaps the wait for memory, and no strip is stored.

use super::bits::{self, Line};
use super::loops::{GROUP_INPUTS, add};

/// A key is a level, from 0 to the size of a group, and then the class.
pub const KEYS: usize = 2 * (GROUP_INPUTS + 1);

/// Some inputs, each with the word that turns its bits into those to count.
pub type Inputs<'s> = [(&'s [Line], u64); GROUP_INPUTS];

#[inline(always)]
pub fn count_keys(inputs: &Inputs<'_>, class: &[Line], mask: Option<&[Line]>) -> [u64; KEYS] {
    let class = bits::words(class);
    match mask {
        Some(mask) => {
            let mask = &bits::words(mask)[..class.len()];
            count_among(inputs, class, |word| mask[word])
        }
        None => count_among(inputs, class, |_| u64::MAX),
    }
}

#[inline(always)]
fn count_among(inputs: &Inputs<'_>, class: &[u64], members: impl Fn(usize) -> u64) -> [u64; KEYS] {
    // With their lengths in plain sight, the loop needs no checks of bounds.
    let mut columns = [(class, 0); GROUP_INPUTS];
    for (column, &(lines, flip)) in columns.iter_mut().zip(inputs) {
        *column = (&bits::words(lines)[..class.len()], flip);
    }
    let mut counts = [0; KEYS];
    for (word, &class) in class.iter().enumerate() {
        let input = |index: usize| columns[index].0[word] ^ columns[index].1;
        let [mut ones, mut twos, mut fours] = [0; 3];
        let pairs = (add(&mut ones, input(0), input(1)), add(&mut ones, input(2), input(3)));
        let first = add(&mut twos, pairs.0, pairs.1);
        let pairs = (add(&mut ones, input(4), input(5)), add(&mut ones, input(6), input(7)));
        let second = add(&mut twos, pairs.0, pairs.1);
        let eights = add(&mut fours, first, second);
        let planes = [class, ones, twos, fours, eights];
        let mut common = [members(word); KEYS];
        counts[0] += u64::from(common[0].count_ones());
        for key in 1..KEYS {
            common[key] = common[key & (key - 1)] & planes[key.trailing_zeros() as usize];
            counts[key] += u64::from(common[key].count_ones());
        }
    }
    counts
}
