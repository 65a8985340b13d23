//! Bucket elimination: one pass up an elimination order, which sums or maximizes a variable at each step.
//!
//! What is left at the end is the weight of the evidence, or that of the likeliest state. Read from the end, the buckets
//! give that state, or each variable's distribution given the later ones.

use smallvec::SmallVec;

use super::elimination_order::Scope;
use super::junction_tree::Tree;
use super::message::{Halt, Message, check_product, without_underflow};
use super::refusal::{Refusal, reserve};
use super::sum_product::{Reduction, TableRef, Threads, contract, contract_by};
use super::wide_float::{Real, Wide, normalize};
use crate::plugins::interrupt::Interrupt;

/// What is wanted of the buckets, besides the weight.
#[derive(Clone, Copy)]
pub enum Task<'t> {
    Weight,
    /// The likeliest states of the nodes that are marked, which the order must have last.
    Likeliest(&'t [bool]),
    Conditionals,
}

/// A node's distribution for each state of some others, given the evidence.
pub struct Conditional {
    pub node: usize,
    pub given: Scope,
    pub table: Vec<Wide>,
}

/// Nodes have the net's numbers, and states count among those that are possible.
pub struct Elimination {
    pub weight: Wide,
    pub states: Vec<(usize, usize)>,
    /// Each comes after those of the nodes that it is given.
    pub conditionals: Vec<Conditional>,
}

/// The tables whose first variable a step eliminates, each with its scope.
type Bucket<'t, T> = SmallVec<[(&'t [usize], Message<T>); 2]>;

impl Tree<'_> {
    /// There is no result if the factors' product is 0 everywhere.
    pub fn eliminate(&self, task: Task<'_>, interrupt: &Interrupt<'_>) -> Result<Option<Elimination>, Refusal> {
        reserve::<f64>(self.order.memory as usize, interrupt)?;
        let in_wide = || self.eliminate_in::<Wide>(task, interrupt);
        without_underflow(self.eliminate_in::<f64>(task, interrupt), in_wide, self.order.memory, interrupt)
    }

    fn eliminate_in<T: Real>(&self, task: Task<'_>, interrupt: &Interrupt<'_>) -> Result<Elimination, Halt> {
        let cliques = &self.order.cliques;
        let mut buckets: Vec<Bucket<'_, T>> = cliques.iter().map(|_| Bucket::new()).collect();
        let mut weight = Wide::ONE;
        for (scope, cells) in self.scopes.iter().zip(&self.tables) {
            let message = Message::<T>::of_table(cells)?;
            weight = weight * message.scale.to_wide();
            let first = scope.iter().map(|&variable| self.order.steps[variable]).min();
            buckets[first.unwrap_or(0)].push((scope, message));
        }
        for (step, clique) in cliques.iter().enumerate() {
            interrupt.check_at(step).map_err(Refusal::from)?;
            check_product(buckets[step].iter().map(|(_, message)| message))?;
            let is_maximized = matches!(task, Task::Likeliest(is_marked) if is_marked[self.variables[clique[0]]]);
            let reduction = if is_maximized { Reduction::Max } else { Reduction::Sum };
            let separator = &clique[1..];
            // With the separator's first variable outermost, threads write apart.
            let mut scope = clique.clone();
            scope.swap(0, separator.len().min(1));
            let mut sums = contract_by(
                reduction,
                &self.sizes,
                &scope,
                &views(&buckets[step]),
                &[separator],
                Threads::All,
                interrupt,
            )?;
            let message = Message::new(sums.swap_remove(0))?;
            weight = weight * message.scale.to_wide();
            if let Some(&next) = separator.first() {
                buckets[self.order.steps[next]].push((separator, message));
            }
            if !is_maximized && !matches!(task, Task::Conditionals) {
                buckets[step].clear();
            }
        }
        let mut elimination = Elimination { weight, states: Vec::new(), conditionals: Vec::new() };
        match task {
            Task::Weight => {}
            Task::Likeliest(is_marked) => elimination.states = self.trace_back(&buckets, is_marked),
            Task::Conditionals => {
                for (clique, bucket) in cliques.iter().zip(buckets).rev() {
                    elimination.conditionals.push(self.conditional(clique, &bucket, interrupt)?);
                }
            }
        }
        Ok(elimination)
    }

    /// Gives each marked node the state that is best with those of the later ones, and the first of several such.
    fn trace_back<T: Real>(&self, buckets: &[Bucket<'_, T>], is_marked: &[bool]) -> Vec<(usize, usize)> {
        let mut states = vec![0; self.sizes.len()];
        let mut found = Vec::new();
        for (clique, bucket) in self.order.cliques.iter().zip(buckets).rev() {
            let variable = clique[0];
            if !is_marked[self.variables[variable]] {
                break;
            }
            let mut best = (T::ZERO, 0);
            for state in 0..self.sizes[variable] {
                states[variable] = state;
                let cell = |scope: &[usize]| scope.iter().fold(0, |cell, &own| cell * self.sizes[own] + states[own]);
                let weight = bucket.iter().fold(T::ONE, |weight, (scope, message)| weight * message.cells[cell(scope)]);
                if weight > best.0 {
                    best = (weight, state);
                }
            }
            states[variable] = best.1;
            found.push((self.variables[variable], best.1));
        }
        found
    }

    fn conditional<T: Real>(
        &self,
        clique: &Scope,
        bucket: &Bucket<'_, T>,
        interrupt: &Interrupt<'_>,
    ) -> Result<Conditional, Refusal> {
        let mut scope = clique.clone();
        scope.rotate_left(1);
        let mut cells =
            contract(&self.sizes, &scope, &views(bucket), &[&scope], Threads::All, interrupt)?.swap_remove(0);
        for row in cells.chunks_mut(self.sizes[clique[0]]) {
            normalize(row);
        }
        Ok(Conditional {
            node: self.variables[clique[0]],
            given: clique[1..].iter().map(|&variable| self.variables[variable]).collect(),
            table: cells.into_iter().map(T::to_wide).collect(),
        })
    }
}

fn views<'b, T>(bucket: &'b Bucket<'_, T>) -> SmallVec<[TableRef<'b, T>; 4]> {
    bucket.iter().map(|(scope, message)| TableRef { scope, cells: &message.cells }).collect()
}
