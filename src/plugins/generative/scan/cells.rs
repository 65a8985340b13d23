//! Sorting the data of one block into cells, by halving them on each bit of their level and class.

use std::hash::Hash;

use belfrog::Number;
use hashbrown::HashMap;

use super::bits::{self, Line};
use super::{Weights, kernel};

/// One bit of a level or a class for each datum, and whether it is stored negated.
pub type Plane<'a> = (&'a [Line], bool);

pub fn add_to<K: Eq + Hash>(sums: &mut HashMap<K, Number>, key: K, units: Number) {
    sums.entry(key).and_modify(|sum| *sum = &*sum + &units).or_insert(units);
}

/// Sorts the data of one block into cells.
pub struct Sorter<'a> {
    pub cells: &'a mut HashMap<(usize, usize), Number>,
    pub weights: &'a Weights,
    pub first_row: usize,
    pub class_bits: usize,
}

impl Sorter<'_> {
    fn add(&mut self, key: usize, count: usize, rows: impl Iterator<Item = usize>) {
        let units = self.weights.sum(count, rows.map(|row| self.first_row + row));
        let cell = (key & ((1 << self.class_bits) - 1), key >> self.class_bits);
        add_to(self.cells, cell, units);
    }

    /// Halves the `count` data in `mask` by each plane in turn, until so few are left that they go singly.
    pub fn sort(&mut self, mask: &mut [Line], count: usize, key: usize, planes: &[Plane<'_>], spare: &mut [Line]) {
        match planes {
            _ if count == 0 => {}
            [] => self.add(key, count, bits::rows(mask)),
            _ if planes.len() > 3 && count <= mask.len() => {
                for row in bits::rows(mask) {
                    let bit = |&(lines, negated): &Plane<'_>| usize::from(bits::get(lines, row) != negated);
                    self.add(planes.iter().fold(key, |key, plane| key << 1 | bit(plane)), 1, std::iter::once(row));
                }
            }
            [(lines, negated), rest @ ..] => {
                let (moved, spare) = spare.split_at_mut(mask.len());
                let ones = kernel::split(mask, moved, lines, *negated);
                self.sort(moved, ones, key << 1 | 1, rest, spare);
                self.sort(mask, count - ones, key << 1, rest, spare);
            }
        }
    }
}
