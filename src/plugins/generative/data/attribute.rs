//! A predicate of one argument over stated data, as a column in which a datum may have any number of values.

use belfrog::Value;
use hashbrown::HashMap;

use crate::plugins::generative::scan::bits::{self, Bitmap};

/// A datum's code stands for the set of its values.
pub struct Attribute {
    pub values: Vec<Value>,
    /// The bits of the codes, the lowest first.
    pub planes: Vec<Bitmap>,
    /// For each code, positions in `values`.
    pub sets: Vec<Box<[u32]>>,
}

impl Attribute {
    /// From each value and the data that have it, among so many.
    pub fn new<'d>(found: impl Iterator<Item = (Value, &'d [u32])>, count: usize) -> Self {
        let mut values = Vec::new();
        let mut pairs = Vec::new();
        for (position, (value, data)) in (0..).zip(found) {
            values.push(value);
            pairs.extend(data.iter().map(|&datum| (datum, position)));
        }
        pairs.sort_unstable();
        let mut codes = vec![0; count];
        let mut known = HashMap::<Box<[u32]>, usize>::from([(Box::default(), 0)]);
        for alike in pairs.chunk_by(|one, other| one.0 == other.0) {
            let next = known.len();
            codes[alike[0].0 as usize] = *known.entry(alike.iter().map(|pair| pair.1).collect()).or_insert(next);
        }
        let planes = (0..bits::width(known.len() - 1)).map(|bit| bits::pack(&codes, |code| code >> bit & 1 == 1));
        let planes = planes.collect();
        let mut sets = vec![Box::default(); known.len()];
        for (set, code) in known {
            sets[code] = set;
        }
        Self { values, planes, sets }
    }
}
