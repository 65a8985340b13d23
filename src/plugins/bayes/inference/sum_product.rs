//! The one kernel of inference: multiply tables, and sum the product into smaller ones.
//!
//! The product is never stored. It is made a block at a time, small enough for the first-level
//! cache, over the variables that change fastest.

use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::refusal::{Refusal, reserve};
use super::wide_float::{Real, fold_lanes, greater};
use crate::plugins::interrupt::{Interrupt, Interrupted};

/// A block has at least this many cells, where the product has them.
const BLOCK: usize = 128;
/// The fewest cells that are worth more than one thread.
const PARALLEL: usize = 1 << 17;
/// The most parts that threads share. Each needs its own copy of some outputs.
const MAX_PARTS: usize = 8;
/// The cells that are visited between two checks for an interrupt.
const UNCHECKED_CELLS: usize = 1 << 16;

/// Whether work may be spread over rayon's threads. The result is the same either way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Threads {
    One,
    All,
}

/// How the cells of a product that fall on one cell of an output are combined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reduction {
    Sum,
    Max,
}

/// A table over some variables, of which the last changes fastest.
pub struct TableRef<'t, T> {
    pub scope: &'t [usize],
    pub cells: &'t [T],
}

/// Where the cells of a block lie in one table.
enum Spread {
    Single,
    Adjacent,
    Scattered(Vec<u32>),
}

/// How a table is walked as the product's variables change.
struct Access {
    /// The stride of each variable outside the block.
    strides: SmallVec<[usize; 8]>,
    spread: Spread,
}

impl Access {
    fn new(sizes: &[usize], scope: &[usize], outer: usize, table: &[usize]) -> Self {
        let mut strides: SmallVec<[usize; 8]> = smallvec![0; scope.len()];
        let mut stride = 1;
        for variable in table.iter().rev() {
            if let Some(at) = scope.iter().position(|other| other == variable) {
                strides[at] = stride;
            }
            stride *= sizes[*variable];
        }
        let spread = if strides[outer..].iter().all(|&stride| stride == 0) {
            Spread::Single
        } else if table.ends_with(&scope[outer..]) {
            Spread::Adjacent
        } else {
            let mut offsets = Vec::with_capacity(scope[outer..].iter().map(|&variable| sizes[variable]).product());
            offsets.push(0);
            for at in (outer..scope.len()).rev() {
                let length = offsets.len();
                for state in 1..sizes[scope[at]] {
                    offsets.extend_from_within(..length);
                    for offset in offsets[state * length..].iter_mut() {
                        *offset += (state * strides[at]) as u32;
                    }
                }
            }
            Spread::Scattered(offsets)
        };
        strides.truncate(outer);
        Self { strides, spread }
    }

    fn start(&self, states: &[usize]) -> usize {
        self.strides.iter().zip(states).map(|(stride, state)| stride * state).sum()
    }
}

struct Product<'p, 'i, T> {
    inputs: &'p [TableRef<'p, T>],
    reads: Vec<Access>,
    writes: Vec<Access>,
    /// The sizes of the variables outside the block.
    outer: SmallVec<[usize; 8]>,
    block: usize,
    reduction: Reduction,
    interrupt: &'p Interrupt<'i>,
}

/// The cells of a scattered table for one block, side by side. They serve until the block's place in
/// that table moves, and only then are they gathered or scattered.
struct Staged<T> {
    start: Option<usize>,
    cells: Vec<T>,
}

impl<T: Real> Staged<T> {
    fn gather(&mut self, start: usize, offsets: &[u32], table: &[T]) -> &[T] {
        if self.start.replace(start) != Some(start) {
            let table = &table[start..];
            self.cells.clear();
            self.cells.extend(offsets.iter().map(|&offset| table[offset as usize]));
        }
        &self.cells
    }

    fn add(&mut self, start: usize, block: &[T], spread: &Spread, reduction: Reduction, sums: &mut [T]) {
        if self.start == Some(start) {
            return reduction.add_block(block, &Spread::Adjacent, &mut self.cells);
        }
        self.scatter(spread, reduction, sums);
        self.start = Some(start);
        self.cells.clear();
        self.cells.extend_from_slice(block);
    }

    fn scatter(&self, spread: &Spread, reduction: Reduction, sums: &mut [T]) {
        if let Some(start) = self.start {
            reduction.add_block(&self.cells, spread, &mut sums[start..]);
        }
    }
}

impl<T: Real> Product<'_, '_, T> {
    /// Fills `block` with the product at these outer states, and says whether it may be above 0.
    fn multiply(&self, states: &[usize], block: &mut [T], staged: &mut [Staged<T>]) -> bool {
        let tables = || self.inputs.iter().zip(&self.reads);
        let singles = tables().filter(|(_, access)| matches!(access.spread, Spread::Single));
        let common = singles.fold(T::ONE, |product, (input, access)| product * input.cells[access.start(states)]);
        if common == T::ZERO {
            return false;
        }
        block.fill(common);
        for ((input, access), staged) in tables().zip(staged) {
            let factors = match &access.spread {
                Spread::Single => continue,
                Spread::Adjacent => &input.cells[access.start(states)..],
                Spread::Scattered(offsets) => staged.gather(access.start(states), offsets, input.cells),
            };
            for (cell, &factor) in block.iter_mut().zip(factors) {
                *cell = *cell * factor;
            }
        }
        true
    }

    /// Sums the whole product, or else the part in which the first variable has state `first`, whose
    /// outputs then start at that state.
    fn sum_into(&self, first: Option<usize>, outputs: &mut [&mut [T]]) -> Result<(), Interrupted> {
        let mut block = vec![T::ZERO; self.block];
        let mut states: SmallVec<[usize; 8]> = smallvec![0; self.outer.len()];
        let fixed = usize::from(first.is_some());
        states[..fixed].fill(first.unwrap_or(0));
        let origins: SmallVec<[usize; 4]> = self.writes.iter().map(|access| access.start(&states)).collect();
        let accesses = || self.reads.iter().chain(&self.writes);
        let mut staged: SmallVec<[_; 8]> = accesses().map(|_| Staged { start: None, cells: Vec::new() }).collect();
        let (gathered, unscattered) = staged.split_at_mut(self.reads.len());
        // The outer variable that moves the fewest scattered tables changes fastest.
        let mut digits: SmallVec<[usize; 8]> = (fixed..states.len()).rev().collect();
        digits.sort_by_cached_key(|&at| {
            accesses().filter(|access| matches!(access.spread, Spread::Scattered(_)) && access.strides[at] > 0).count()
        });
        let mut unchecked = 0;
        loop {
            unchecked += self.block * (self.reads.len() + self.writes.len());
            if unchecked >= UNCHECKED_CELLS {
                unchecked = 0;
                self.interrupt.check()?;
            }
            if self.multiply(&states, &mut block, gathered) {
                for (at, (output, access)) in outputs.iter_mut().zip(&self.writes).enumerate() {
                    let start = access.start(&states) - origins[at];
                    match &access.spread {
                        spread @ Spread::Scattered(_) if !digits.is_empty() => {
                            unscattered[at].add(start, &block, spread, self.reduction, output)
                        }
                        spread => self.reduction.add_block(&block, spread, &mut output[start..]),
                    }
                }
            }
            let Some(moved) = digits.iter().position(|&at| states[at] + 1 < self.outer[at]) else { break };
            states[digits[moved]] += 1;
            for &at in digits[..moved].iter() {
                states[at] = 0;
            }
        }
        for ((staged, access), output) in unscattered.iter().zip(&self.writes).zip(outputs) {
            staged.scatter(&access.spread, self.reduction, output);
        }
        Ok(())
    }
}

impl Reduction {
    #[inline]
    fn add_block<T: Real>(self, block: &[T], spread: &Spread, sums: &mut [T]) {
        match self {
            Self::Sum => combine_block(block, spread, sums, T::add),
            Self::Max => combine_block(block, spread, sums, greater),
        }
    }

    /// Replaces cells by the combination of their slices of this length.
    pub fn add_up_slices<T: Real>(self, cells: &mut Vec<T>, length: usize) {
        let (kept, rest) = cells.split_at_mut(length);
        for slice in rest.chunks(length) {
            self.add_block(slice, &Spread::Adjacent, kept);
        }
        cells.truncate(length);
    }
}

fn combine_block<T: Real>(block: &[T], spread: &Spread, sums: &mut [T], combine: impl Fn(T, T) -> T) {
    match spread {
        Spread::Single => sums[0] = combine(sums[0], fold_lanes(block, T::ZERO, &combine)),
        Spread::Adjacent => {
            for (sum, &cell) in sums.iter_mut().zip(block) {
                *sum = combine(*sum, cell);
            }
        }
        Spread::Scattered(offsets) => {
            for (&cell, &offset) in block.iter().zip(offsets) {
                sums[offset as usize] = combine(sums[offset as usize], cell);
            }
        }
    }
}

/// The product of `inputs` over `scope`, summed onto each of the scopes in `outputs`. Threads share
/// out the states of the scope's first variable, which suits outputs that start with it.
pub fn contract<T: Real>(
    sizes: &[usize],
    scope: &[usize],
    inputs: &[TableRef<'_, T>],
    outputs: &[&[usize]],
    threads: Threads,
    interrupt: &Interrupt<'_>,
) -> Result<Vec<Vec<T>>, Refusal> {
    contract_by(Reduction::Sum, sizes, scope, inputs, outputs, threads, interrupt)
}

/// Like [`contract`], which may take the greatest cell in place of the sum.
pub fn contract_by<T: Real>(
    reduction: Reduction,
    sizes: &[usize],
    scope: &[usize],
    inputs: &[TableRef<'_, T>],
    outputs: &[&[usize]],
    threads: Threads,
    interrupt: &Interrupt<'_>,
) -> Result<Vec<Vec<T>>, Refusal> {
    let cells = |scope: &[usize]| scope.iter().map(|&variable| sizes[variable]).product::<usize>();
    let outer = (0..scope.len()).rfind(|&at| cells(&scope[at..]) >= BLOCK).unwrap_or(0);
    let product = Product {
        inputs,
        reads: inputs.iter().map(|input| Access::new(sizes, scope, outer, input.scope)).collect(),
        writes: outputs.iter().map(|output| Access::new(sizes, scope, outer, output)).collect(),
        outer: scope[..outer].iter().map(|&variable| sizes[variable]).collect(),
        block: cells(&scope[outer..]),
        reduction,
        interrupt,
    };
    let is_large = cells(scope) >= PARALLEL;
    let zeros = |copies: &dyn Fn(&[usize]) -> usize| {
        let lengths = outputs.iter().map(|output| copies(output) * cells(output));
        if is_large {
            reserve::<T>(lengths.clone().sum(), interrupt)?;
        }
        Ok::<Vec<Vec<T>>, Refusal>(lengths.map(|length| vec![T::ZERO; length]).collect())
    };
    if outer == 0 || !is_large || outputs.iter().any(|output| output.iter().skip(1).any(|&other| other == scope[0])) {
        let mut sums = zeros(&|_| 1)?;
        product.sum_into(None, &mut sums.iter_mut().map(Vec::as_mut_slice).collect::<SmallVec<[_; 4]>>())?;
        return Ok(sums);
    }
    // Each part writes its own slice of an output that starts with the first variable, and its own copy of any other.
    let states = product.outer[0];
    let is_sliced = |output: &[usize]| output.first() == scope.first();
    let part_states = states.div_ceil(MAX_PARTS);
    let mut parts: Vec<Vec<&mut [T]>> = (0..states.div_ceil(part_states)).map(|_| Vec::new()).collect();
    let count = parts.len();
    let mut sums = zeros(&|output| if is_sliced(output) { 1 } else { count })?;
    let stride = |output: &[usize]| if is_sliced(output) { cells(output) / states } else { 0 };
    for (sum, output) in sums.iter_mut().zip(outputs) {
        let length = if is_sliced(output) { part_states * stride(output) } else { cells(output) };
        for (part, slice) in parts.iter_mut().zip(sum.chunks_mut(length)) {
            part.push(slice);
        }
    }
    let sum_part = |(number, part): (usize, &mut Vec<&mut [T]>)| {
        for (offset, state) in (number * part_states..states).take(part_states).enumerate() {
            interrupt.check()?;
            let slices = part.iter_mut().zip(outputs).map(|(slice, output)| &mut slice[offset * stride(output)..]);
            product.sum_into(Some(state), &mut slices.collect::<SmallVec<[_; 4]>>())?;
        }
        Ok::<(), Interrupted>(())
    };
    match threads {
        Threads::One => parts.iter_mut().enumerate().try_for_each(sum_part)?,
        Threads::All => parts.par_iter_mut().enumerate().try_for_each(sum_part)?,
    }
    for (sum, output) in sums.iter_mut().zip(outputs) {
        reduction.add_up_slices(sum, cells(output));
        sum.shrink_to_fit();
    }
    Ok(sums)
}
