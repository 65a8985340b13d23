//! Message passing on the junction tree of an elimination order.
//!
//! Each step of the order is a clique. Its message goes up to the clique of the next of its variables
//! to be summed out. On the way down, a clique's product is summed onto each child's separator and
//! divided by what that child sent.

use smallvec::SmallVec;

use super::TooWide;
use super::contract::{Threads, View, contract};
use super::order::{self, Effort, Order, Scope};
use super::support::Factor;
use super::wide::{Cell, Wide, normalize};

/// Products of `f64`s are trusted only where none can come below this.
const LEAST_PRODUCT: f64 = 1e-280;

/// Some of a net's factors, over variables that are numbered afresh.
pub struct Tree<'f> {
    /// The net's number for each variable, in rising order.
    variables: Vec<usize>,
    sizes: Vec<usize>,
    scopes: Vec<Scope>,
    tables: Vec<&'f [Wide]>,
    pub order: Order,
}

/// Why passing messages ended early.
enum Halt {
    Impossible,
    Underflow,
}

/// Cells with their [shrinkage](Cell::shrinkage).
#[derive(Clone)]
struct Message<T>(Vec<T>, f64);

impl<T: Cell> Message<T> {
    fn new(cells: Vec<T>) -> Self {
        let shrinkage = T::shrinkage(&cells);
        Self(cells, shrinkage)
    }

    fn scaled(mut cells: Vec<T>) -> Result<Self, Halt> {
        if normalize(&mut cells) { Ok(Self::new(cells)) } else { Err(Halt::Impossible) }
    }
}

impl<'f> Tree<'f> {
    /// Plans for the factors of `members`, which are in rising order and include their own ancestors.
    pub fn plan(factors: &'f [Factor], members: &[usize], effort: Effort) -> Result<Self, TooWide> {
        let variables: Vec<usize> = members.iter().copied().filter(|&member| factors[member].is_free()).collect();
        let sizes: Vec<usize> = variables.iter().map(|&variable| factors[variable].states.len()).collect();
        let used = || members.iter().map(|&member| &factors[member]).filter(|factor| !factor.scope.is_empty());
        let local = |&variable: &usize| variables.partition_point(|&other| other < variable);
        let scopes: Vec<Scope> = used().map(|factor| factor.scope.iter().map(local).collect()).collect();
        let order = order::find(&sizes, &scopes, effort)?;
        Ok(Self { variables, sizes, scopes, tables: used().map(|factor| &factor.cells[..]).collect(), order })
    }

    /// The marginal of each wanted variable, or `None` if the factors' product is 0 everywhere.
    pub fn marginals(&self, wanted: &[usize], threads: Threads) -> Option<Vec<(usize, Vec<Wide>)>> {
        match self.propagate::<f64>(wanted, threads) {
            Err(Halt::Underflow) => self.propagate::<Wide>(wanted, threads).ok(),
            result => result.ok(),
        }
    }

    fn propagate<T: Cell>(&self, wanted: &[usize], threads: Threads) -> Result<Vec<(usize, Vec<Wide>)>, Halt> {
        let Order { cliques, steps, .. } = &self.order;
        let tables: Vec<Message<T>> = self
            .tables
            .iter()
            .map(|cells| Message::new(cells.iter().map(|&cell| T::from_wide(cell)).collect()))
            .collect();
        let mut own = vec![SmallVec::<[usize; 2]>::new(); cliques.len()];
        for (table, scope) in self.scopes.iter().enumerate() {
            own[scope.iter().map(|&variable| steps[variable]).min().unwrap_or(0)].push(table);
        }
        let mut is_wanted = vec![false; cliques.len()];
        wanted.iter().for_each(|&node| is_wanted[steps[self.variables.partition_point(|&other| other < node)]] = true);
        let mut leads_to_wanted = is_wanted.clone();
        let mut children = vec![SmallVec::<[usize; 2]>::new(); cliques.len()];
        for (step, clique) in cliques.iter().enumerate() {
            if let Some(&next) = clique.get(1) {
                children[steps[next]].push(step);
                leads_to_wanted[steps[next]] |= leads_to_wanted[step];
            }
        }
        // A step's message is first the one that it sends up, and then the one that it gets back.
        let mut messages: Vec<Message<T>> = Vec::with_capacity(cliques.len());
        let sum = |messages: &[Message<T>], step: usize, scope: &[usize], outputs: &[&[usize]]| {
            let tables = own[step].iter().map(|&table| (&self.scopes[table][..], &tables[table]));
            let senders = children[step].iter().copied().chain((step < messages.len()).then_some(step));
            let inputs = tables.chain(senders.map(|sender| (&cliques[sender][1..], &messages[sender])));
            if inputs.clone().map(|(_, message)| message.1).product::<f64>() < LEAST_PRODUCT {
                return Err(Halt::Underflow);
            }
            let views: SmallVec<[_; 4]> = inputs.map(|(scope, message)| View { scope, cells: &message.0 }).collect();
            Ok(contract(&self.sizes, scope, &views, outputs, threads))
        };

        for (step, clique) in cliques.iter().enumerate() {
            // With the separator's first variable outermost, threads write apart.
            let mut scope = clique.clone();
            scope.swap(0, 1.min(clique.len() - 1));
            let message = sum(&messages, step, &scope, &[&clique[1..]])?.swap_remove(0);
            messages.push(Message::scaled(message)?);
        }
        let mut marginals = Vec::with_capacity(wanted.len());
        for (step, clique) in cliques.iter().enumerate().rev().filter(|&(step, _)| leads_to_wanted[step]) {
            let receivers = || children[step].iter().copied().filter(|&child| leads_to_wanted[child]);
            let mut outputs: SmallVec<[&[usize]; 4]> = receivers().map(|child| &cliques[child][1..]).collect();
            if outputs.is_empty() {
                outputs.push(&clique[..1]);
            }
            let sums = sum(&messages, step, clique, &outputs)?;
            messages[step].0 = Vec::new();
            if let Some(smallest) = sums.iter().min_by_key(|sum| sum.len()).filter(|_| is_wanted[step]) {
                let by_state = smallest.chunks(smallest.len() / self.sizes[clique[0]]);
                let mut marginal: Vec<Wide> =
                    by_state.map(|cells| cells.iter().fold(T::ZERO, |sum, &cell| sum + cell).to_wide()).collect();
                normalize(&mut marginal);
                marginals.push((self.variables[clique[0]], marginal));
            }
            for (child, mut cells) in receivers().zip(sums) {
                for (cell, &sent) in cells.iter_mut().zip(&messages[child].0) {
                    *cell = if sent > T::ZERO { *cell / sent } else { T::ZERO };
                }
                messages[child] = Message::scaled(cells)?;
            }
        }
        Ok(marginals)
    }
}
