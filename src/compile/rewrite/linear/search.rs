//! The derivations that follow a linear recursion from a table of starts.

use super::{LinearRecursion, LinearRule};
use crate::compile::ir::{
    Adornment, Atom, Derivation, Layout, Leaves, Pattern, Premise, Scratch, Target, first_vars, fresh_var, vars_of,
};

/// Adds the derivations for one search, whose tables all start with the same columns of context.
struct Search<'s> {
    recursion: &'s LinearRecursion,
    layout: &'s mut Layout,
    context_width: usize,
}

/// A table, and the patterns for its columns after the context.
type Place = (Scratch, Vec<Pattern>);

impl LinearRecursion {
    /// Searches from `starts`, a table that nothing else reads. Its columns are some context, and then the bound leaves.
    /// Returns the table of the answers, which has that context, and then [`found_columns`](Self::found_columns).
    pub fn search(&self, starts: Scratch, layout: &mut Layout) -> Scratch {
        let context_width = layout.scratch[starts.0] - self.members[0].count(&Adornment::Bound);
        Search { recursion: self, layout, context_width }.run(starts)
    }

    /// The parameters among the bound leaves, and the free leaves.
    pub fn found_columns(&self, leaves: &Leaves) -> Vec<Pattern> {
        let parameters = self.parameters.iter().map(|&leaf| &leaves.bound[leaf]);
        parameters.chain(&leaves.free).cloned().collect()
    }
}

impl Search<'_> {
    /// A filter is on what every call carries along, so it passes at every step or at none. Each set of
    /// filters therefore gets a search by the steps that need no others, and is tested just once.
    fn run(mut self, starts: Scratch) -> Scratch {
        let rules = &self.recursion.rules;
        let filtered: Vec<usize> = (0..rules.len()).filter(|&number| rules[number].filter.is_some()).collect();
        if filtered.is_empty() {
            return self.follow(starts, &[]);
        }
        let all_found = self.found_table(0);
        for subset in 0..1 << filtered.len() {
            let is_chosen = |bit: &usize| subset >> bit & 1 == 1;
            let chosen: Vec<usize> = (0..filtered.len()).filter(is_chosen).map(|bit| filtered[bit]).collect();
            let mut own_starts = self.layout.add_table(self.layout.scratch[starts.0]);
            self.copy(starts, own_starts);
            for rule in chosen.iter().map(|&number| &rules[number]).filter(|rule| rule.head_call.is_some()) {
                own_starts = self.filter(own_starts, rule, &rule.leaves.bound);
            }
            let mut found = self.follow(own_starts, &chosen);
            for rule in chosen.iter().map(|&number| &rules[number]).filter(|rule| rule.tail_call.is_some()) {
                found = self.filter(found, rule, &rule.leaves.free);
            }
            self.copy(found, all_found);
        }
        all_found
    }

    /// Searches by the rules that have no filter, and by the `chosen` ones without theirs.
    fn follow(&mut self, starts: Scratch, chosen: &[usize]) -> Scratch {
        let recursion = self.recursion;
        // Tail calls all share their answers, and head calls what they are asked.
        let mut reached = vec![starts; recursion.members.len()];
        let mut found = vec![self.found_table(0); recursion.members.len()];
        for (member, key) in recursion.members.iter().enumerate().skip(1) {
            if recursion.has_tail_calls() {
                reached[member] = self.layout.add_table(self.context_width + key.count(&Adornment::Bound));
            } else {
                found[member] = self.found_table(member);
            }
        }
        for (number, rule) in recursion.rules.iter().enumerate() {
            if rule.filter.is_some() && !chosen.contains(&number) {
                continue;
            }
            let from = match &rule.head_call {
                Some(call) => (found[call.member], recursion.found_columns(&call.leaves)),
                None => (reached[rule.member], rule.leaves.bound.clone()),
            };
            let to = match &rule.tail_call {
                Some(call) => (reached[call.member], call.leaves.bound.clone()),
                None => (found[rule.member], recursion.found_columns(&rule.leaves)),
            };
            self.add(from, rule.premise.clone(), to, rule.var_count);
        }
        found[0]
    }

    fn found_table(&mut self, member: usize) -> Scratch {
        let free = self.recursion.members[member].count(&Adornment::Free);
        self.layout.add_table(self.context_width + self.recursion.parameters.len() + free)
    }

    /// A table of those `rows` that pass a rule's filter.
    fn filter(&mut self, rows: Scratch, rule: &LinearRule, columns: &[Pattern]) -> Scratch {
        let passed = self.layout.add_table(self.layout.scratch[rows.0]);
        let premise = rule.filter.clone().map_or(Premise::Nothing, |sips| Premise::Clause(Box::new(sips)));
        self.add((rows, columns.to_vec()), premise, (passed, columns.to_vec()), rule.var_count);
        passed
    }

    fn copy(&mut self, from: Scratch, to: Scratch) {
        let width = self.layout.scratch[from.0] - self.context_width;
        self.add((from, first_vars(width)), Premise::Nothing, (to, first_vars(width)), width);
    }

    /// `to(k, ...) :- from(k, ...), premise`
    fn add(&mut self, from: Place, premise: Premise, to: Place, mut var_count: usize) {
        let context: Vec<Pattern> = (0..self.context_width).map(|_| fresh_var(&mut var_count).into()).collect();
        let atom = |(relation, columns): Place| Atom { relation, args: [context.clone(), columns].concat() };
        self.layout.derivations.push(Derivation {
            var_count,
            demand: None,
            tables: vec![(0, atom(from))],
            context: vars_of(&context),
            premise,
            target: Target::Table(atom(to)),
        });
    }
}
