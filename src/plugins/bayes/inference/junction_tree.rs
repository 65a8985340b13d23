//! Message passing on the junction tree of an elimination order.
//!
//! Each step of the order is a clique, or else is part of an earlier one that contains it. A clique's
//! message goes up to the one that sums out the next of its variables. On the way down, a clique's
//! product is summed onto each child's separator and divided by what that child sent.

use smallvec::SmallVec;

use super::Refusal;
use super::elimination_order::{self, Order, Scope, Search};
use super::message::{Halt, Message, check_product, without_underflow};
use super::prune_states::Factor;
use super::sum_product::{Reduction, TableRef, Threads, contract};
use super::wide_float::{Real, Wide, normalize, total};
use crate::plugins::interrupt::Interrupt;

/// The joint of a variable with more states than this could dwarf the messages, which are what the plan counts.
const MOST_JOINED_STATES: usize = 4;

/// The distributions of some of the net's nodes.
pub type Marginals = Vec<(usize, Vec<Wide>)>;

/// Some of a net's factors, over variables that are numbered afresh.
pub struct Tree<'f> {
    /// The net's number for each variable, in rising order.
    pub variables: Vec<usize>,
    pub sizes: Vec<usize>,
    pub scopes: Vec<Scope>,
    pub tables: Vec<&'f [Wide]>,
    pub order: Order,
}

#[derive(Clone)]
pub struct Clique<'s> {
    /// The variables that it sums out, then its separator.
    pub scope: &'s [usize],
    summed: usize,
    pub children: SmallVec<[usize; 2]>,
}

impl<'s> Clique<'s> {
    pub fn separator(&self) -> &'s [usize] {
        &self.scope[self.summed..]
    }
}

impl<'f> Tree<'f> {
    /// Plans for the factors of `members`, which are in rising order and include their own ancestors.
    pub fn plan(
        factors: &'f [Factor],
        members: &[usize],
        search: Search,
        interrupt: &Interrupt<'_>,
    ) -> Result<Self, Refusal> {
        Self::plan_with_last(factors, members, |_| false, search, interrupt)
    }

    /// Likewise, with an order in which some nodes come after all the others.
    pub fn plan_with_last(
        factors: &'f [Factor],
        members: &[usize],
        is_last: impl Fn(usize) -> bool,
        search: Search,
        interrupt: &Interrupt<'_>,
    ) -> Result<Self, Refusal> {
        let variables: Vec<usize> = members.iter().copied().filter(|&member| factors[member].is_free()).collect();
        let sizes: Vec<usize> = variables.iter().map(|&variable| factors[variable].states.len()).collect();
        let used = || members.iter().map(|&member| &factors[member]).filter(|factor| !factor.scope.is_empty());
        let local = |&variable: &usize| variables.partition_point(|&other| other < variable);
        let scopes: Vec<Scope> = used().map(|factor| factor.scope.iter().map(local).collect()).collect();
        let is_last: Vec<bool> = variables.iter().map(|&variable| is_last(variable)).collect();
        let order = elimination_order::find_with_last(&sizes, &scopes, &is_last, search, interrupt)?;
        Ok(Self { variables, sizes, scopes, tables: used().map(|factor| &factor.cells[..]).collect(), order })
    }

    /// The marginal of each wanted variable, or `None` if the factors' product is 0 everywhere.
    pub fn marginals(
        &self,
        wanted: &[usize],
        threads: Threads,
        interrupt: &Interrupt<'_>,
    ) -> Result<Option<Marginals>, Refusal> {
        let in_wide = || self.propagate::<Wide>(wanted, threads, interrupt);
        without_underflow(self.propagate::<f64>(wanted, threads, interrupt), in_wide, self.order.memory, interrupt)
    }

    /// The maximal cliques with children first, and the clique that sums out each variable.
    pub fn cliques<'s>(&'s self) -> (Vec<Clique<'s>>, Vec<usize>) {
        let Order { cliques: scopes, steps, .. } = &self.order;
        let mut cliques = Vec::<Clique<'_>>::new();
        let mut homes = vec![0; scopes.len()];
        // For each step, the cliques so far whose separators start with its variable.
        let mut arrivals = vec![Vec::<Clique<'_>>::new(); scopes.len()];
        let mut finish = |clique: Clique<'s>| {
            for &variable in clique.scope[..clique.summed].iter() {
                homes[variable] = cliques.len();
            }
            cliques.push(clique);
            cliques.len() - 1
        };
        for (step, scope) in scopes.iter().enumerate() {
            let mut below = std::mem::take(&mut arrivals[step]);
            let mut clique = match below.iter().position(|child| child.separator().len() == scope.len()) {
                Some(container) => below.swap_remove(container),
                None => Clique { scope, summed: 0, children: SmallVec::new() },
            };
            clique.summed += 1;
            clique.children.extend(below.into_iter().map(&mut finish));
            match scope.get(1) {
                Some(&next) => arrivals[steps[next]].push(clique),
                None => _ = finish(clique),
            }
        }
        (cliques, homes)
    }

    /// For each clique, the tables that it multiplies: those of which it sums out the first variable.
    pub fn tables_of_cliques(&self, cliques: usize, homes: &[usize]) -> Vec<SmallVec<[usize; 2]>> {
        let mut own = vec![SmallVec::new(); cliques];
        for (table, scope) in self.scopes.iter().enumerate() {
            let first = scope.iter().min_by_key(|&&variable| self.order.steps[variable]);
            own[first.map_or(0, |&variable| homes[variable])].push(table);
        }
        own
    }

    fn propagate<T: Real>(
        &self,
        wanted: &[usize],
        threads: Threads,
        interrupt: &Interrupt<'_>,
    ) -> Result<Marginals, Halt> {
        let (cliques, homes) = self.cliques();
        let tables: Vec<Message<T>> =
            self.tables.iter().map(|cells| Message::of_table(cells)).collect::<Result<_, _>>()?;
        let own = self.tables_of_cliques(cliques.len(), &homes);
        // A clique's message is first the one that it sends up, and then the one that it gets back.
        let mut messages: Vec<Message<T>> = Vec::with_capacity(cliques.len());
        let sum = |messages: &[Message<T>], at: usize, scope: &[usize], outputs: &[&[usize]]| {
            interrupt.check_at(at).map_err(Refusal::from)?;
            let tables = own[at].iter().map(|&table| (&self.scopes[table][..], &tables[table]));
            // On the way down, the clique also has the message that it got back.
            let from_above = if at < messages.len() { Some(at) } else { None };
            let senders = cliques[at].children.iter().copied().chain(from_above);
            let inputs = tables.chain(senders.map(|sender| (cliques[sender].separator(), &messages[sender])));
            check_product(inputs.clone().map(|(_, message)| message))?;
            let views: SmallVec<[_; 4]> =
                inputs.map(|(scope, message)| TableRef { scope, cells: &message.cells }).collect();
            contract(&self.sizes, scope, &views, outputs, threads, interrupt).map_err(Halt::from)
        };

        let mut is_wanted = vec![false; homes.len()];
        for &node in wanted.iter() {
            is_wanted[self.variables.partition_point(|&other| other < node)] = true;
        }

        // Up, from the leaves to the roots.
        let mut leads_to_wanted: Vec<bool> = Vec::with_capacity(cliques.len());
        for (at, clique) in cliques.iter().enumerate() {
            let holds_wanted = clique.scope[..clique.summed].iter().any(|&variable| is_wanted[variable]);
            leads_to_wanted.push(holds_wanted || clique.children.iter().any(|&child| leads_to_wanted[child]));
            // With the separator's first variable outermost, threads write apart.
            let mut scope = Scope::from(clique.scope);
            if !clique.separator().is_empty() {
                scope[..=clique.summed].rotate_right(1);
            }
            let message = sum(&messages, at, &scope, &[clique.separator()])?.swap_remove(0);
            messages.push(Message::new(message)?);
        }

        // Down again, as far as the wanted variables.
        let mut marginals = Vec::with_capacity(wanted.len());
        for (at, clique) in cliques.iter().enumerate().rev().filter(|&(at, _)| leads_to_wanted[at]) {
            let receivers = || clique.children.iter().copied().filter(|&child| leads_to_wanted[child]);
            let summed = &clique.scope[..clique.summed];
            let mut outputs: SmallVec<[&[usize]; 4]> = receivers().map(|child| cliques[child].separator()).collect();
            let is_first_apart = summed.len() > 1 && self.sizes[summed[0]] > MOST_JOINED_STATES;
            let (apart, joined) = summed.split_at(usize::from(is_first_apart));
            let groups =
                || [apart, joined].into_iter().filter(|group| group.iter().any(|&variable| is_wanted[variable]));
            outputs.extend(groups());
            let mut sums = sum(&messages, at, clique.scope, &outputs)?;
            messages[at].cells = Vec::new();
            for (group, mut joint) in groups().zip(sums.drain(receivers().count()..)) {
                for &variable in group {
                    let marginal = sum_out_first(&mut joint, self.sizes[variable]);
                    if is_wanted[variable] {
                        marginals.push((self.variables[variable], marginal));
                    }
                }
            }
            for (child, mut cells) in receivers().zip(sums) {
                for (cell, &sent) in cells.iter_mut().zip(&messages[child].cells) {
                    *cell = *cell / if sent > T::ZERO { sent } else { T::ONE };
                }
                messages[child] = Message::new(cells)?;
            }
        }
        Ok(marginals)
    }
}

/// Sums a joint's slowest variable out of it, and gives that variable's marginal.
fn sum_out_first<T: Real>(joint: &mut Vec<T>, states: usize) -> Vec<Wide> {
    let length = joint.len() / states;
    let mut marginal: Vec<Wide> = joint.chunks(length).map(|cells| total(cells).to_wide()).collect();
    normalize(&mut marginal);
    Reduction::Sum.add_up_slices(joint, length);
    marginal
}
