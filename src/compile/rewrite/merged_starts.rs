//! Follows a recursion once for all the starts that a rule need not tell apart.
//!
//! `Seen(y) :- Start(x), Path(x,y)` would derive the paths of each start. The antecedents on one side of `Path`
//! become the starts of a [search](super::linear) that is the rule's own, and that keeps only what the rest of the
//! rule needs of them:
//!
//! ```text
//! reached(x) :- Start(x)
//! found(y)   :- reached(x), Edge(x,y)
//! found(z)   :- found(y), Edge(y,z)
//! Seen(y)    :- found(y)
//! ```
//!
//! The same is then done to each of those rules. That also leads through the predicates that lie between a rule and a
//! recursion.

mod choice;
mod side;

use super::levels::SipsSource;
use crate::compile::env::CompileEnv;
use crate::compile::ir::{AdornedPredicate, Atom, Derivation, Layout, Literal, Premise, SipsStep, Target, as_patterns};
use crate::tuning::Pass;
use choice::{Choice, Chooser};
use side::Use;

pub(super) fn run(layout: &mut Layout, key: &AdornedPredicate, source: &mut dyn SipsSource, env: CompileEnv<'_>) {
    for derivation in std::mem::take(&mut layout.derivations) {
        if derivation.restates(key) {
            layout.derivations.push(derivation);
        } else {
            let is_rare = layout.is_rare || env.predicates[key.predicate].is_question;
            Merger { layout, key, source, env, room: env.thresholds.most_inlined_clauses }.add(derivation, is_rare);
        }
    }
}

struct Merger<'m, 'a> {
    layout: &'m mut Layout,
    key: &'m AdornedPredicate,
    source: &'m mut dyn SipsSource,
    env: CompileEnv<'a>,
    /// How many more clauses may be taken in.
    room: usize,
}

impl Merger<'_, '_> {
    /// Adds a derivation to the layout, and returns whether it has got a search of its own. If it `is_rare`, its
    /// context takes only a few values.
    fn add(&mut self, mut derivation: Derivation, is_rare: bool) -> bool {
        let mut has_search = false;
        let mut position = 0;
        while derivation.premise.sips().is_some_and(|sips| position < sips.steps.len()) {
            if self.merge_at(&mut derivation, position, is_rare) {
                has_search = true;
                position = 0;
            } else {
                position += 1;
            }
        }
        self.layout.derivations.push(derivation);
        has_search
    }

    /// Puts a search in the place of a step and of the side that it starts from, if that pays.
    fn merge_at(&mut self, derivation: &mut Derivation, position: usize, is_rare: bool) -> bool {
        let Some(used) = self.use_at(derivation, position) else { return false };
        let mut chooser = Chooser::new(used, is_rare, self.source, self.env);
        let choice = chooser.choose(self.room);
        let has_few_demands = chooser.has_few_demands();
        if let Some(rest) = choice.and_then(|choice| self.search(choice, is_rare)) {
            *derivation = rest;
            return true;
        }
        if let Premise::Clause(sips) = &mut derivation.premise
            && let SipsStep::Derived(_, subgoal) = &mut sips.steps[position]
        {
            subgoal.rare |= has_few_demands;
        }
        false
    }

    /// The step, if it is an atom that leads to a recursion below the goal's own.
    fn use_at<'d>(&self, derivation: &'d Derivation, position: usize) -> Option<Use<'d>> {
        let sips = derivation.premise.sips()?;
        let SipsStep::Derived(Literal::Atom(atom), plain) = &sips.steps[position] else { return None };
        let own = self.source.analysis().of(self.key.predicate);
        let traits = self.source.analysis().of(atom.relation);
        // A kept value must not pass through tables that would hold on to those that it has beaten.
        let is_ranked = own.is_recursive && own.kept.is_some();
        let is_apt = traits.rests_on_recursion
            && traits.scc != own.scc
            && !is_ranked
            && sips.is_complete()
            && sips.steps.len() <= self.room
            && !self.env.predicates[atom.relation].key.name.allows_holes();
        is_apt.then_some(Use { derivation, sips, position, atom, plain })
    }

    /// Adds the derivations for a search, and returns what is left of the one that it serves.
    fn search(&mut self, choice: Choice<'_>, is_rare: bool) -> Option<Derivation> {
        let Choice { side, starts, recursion, has_few_searches } = choice;
        self.room = self.room.saturating_sub(recursion.rule_count().max(1));
        let tables_before = self.layout.scratch.len();
        let derivations_before = self.layout.derivations.len();

        let context = as_patterns(&side.context);
        let args = [&context[..], &side.subgoal.leaves.bound[..]].concat();
        let table = self.layout.add_table(args.len());
        let found = recursion.search(table, self.layout);
        let mut leads_to_search = self.source.analysis().of(side.subgoal.key.predicate).is_recursive;
        for derivation in self.layout.derivations.split_off(derivations_before) {
            leads_to_search |= self.add(credited(derivation), has_few_searches);
        }
        if !leads_to_search {
            self.layout.scratch.truncate(tables_before);
            self.layout.derivations.truncate(derivations_before);
            return None;
        }
        let mut seed = side.starts(starts.order, Target::Table(Atom { relation: table, args }));
        if let Some(domain) = starts.domain {
            let relation = self.layout.add_table(side.subgoal.leaves.bound.len());
            for source in domain {
                self.add(credited(source.into_derivation(relation)), true);
            }
            seed.tables.push((0, Atom { relation, args: side.subgoal.leaves.bound.clone() }));
        }
        self.add(credited(seed), is_rare);
        let args = [context, recursion.found_columns(&side.subgoal.leaves)].concat();
        Some(credited(side.rest(Atom { relation: found, args })))
    }
}

fn credited(mut derivation: Derivation) -> Derivation {
    if let Premise::Clause(sips) = &mut derivation.premise {
        sips.clause.passes = sips.clause.passes.with(Pass::MergedStarts);
    }
    derivation
}
