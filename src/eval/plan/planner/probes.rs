//! How an atom is joined: by its key, or by an intersection with others.

use super::{Planner, Search};
use crate::compile::{Atom, Limit, Pattern, TableId, Vars, vars_of};
use crate::eval::plan::physical::{Action, Probe};

impl Planner<'_> {
    pub(super) fn join(&mut self, atom: &Atom<TableId>, limits: &[Limit<Pattern>], skips_recent: bool) -> Action {
        if let Some(intersection) = self.intersect(atom, skips_recent) {
            return intersection;
        }
        let key = self.key_of(atom);
        let (probe, order) = self.probe(atom, skips_recent);
        let within = self.join_within(&probe, &order, limits);
        self.slots.extend(key.iter().map(|_| None));
        let first = self.slots.len();
        for &column in &order[key.len()..] {
            self.produce(&atom.args[column]);
        }
        let produced: Vars = self.slots[first..].iter().flatten().map(|&(var, _)| var).collect();
        if !produced.iter().any(|&var| self.is_needed(var)) {
            return Action::Exists { probe, wanted: true };
        }
        if vars_of(&self.head).is_disjoint(&produced) {
            self.searches.push(Search { step: self.steps.len(), produced, table: atom.relation, key });
        }
        Action::Join { probe, within }
    }

    /// Finds the joins with many matches whose variables end in the tests and the calls right after them.
    pub(super) fn mark_semijoins(&mut self) {
        for Search { step: join, produced, table, key } in &self.searches {
            let is_test = |&step: &usize| {
                self.outputs[step].is_subset(&self.outputs[step - 1])
                    || matches!(self.steps[step].action, Action::Call { .. })
            };
            let given = &self.outputs[*join] - produced;
            let mut tests = (join + 1..self.steps.len()).take_while(is_test);
            let last = tests.find(|&step| self.outputs[step].is_subset(&given));
            if let Some(last) = last
                && self.catalog.fan_out(*table, key) >= self.thresholds.many_matches
            {
                self.steps[*join].semijoin_end = Some(last);
                for step in &mut self.steps[*join..=last] {
                    step.repeats = false;
                }
            }
        }
    }

    /// The probe for a table's first columns.
    pub(super) fn prefix_probe(&self, key: &Atom<TableId>) -> Probe {
        Probe { table: key.relation, index: 0, key: self.operands(&key.args), skips_recent: false }
    }

    /// The probe for an atom's known arguments, and the atom's column for each of the index's.
    fn probe(&mut self, atom: &Atom<TableId>, skips_recent: bool) -> (Probe, Vec<usize>) {
        let key = self.key_of(atom);
        let (index, order) = self.catalog.index(atom.relation, &key);
        let key = order[..key.len()].iter().map(|&column| self.operand(&atom.args[column])).collect();
        (Probe { table: atom.relation, index, key, skips_recent }, order)
    }

    /// An atom's one unknown argument, if some variable among the others links it to the rows so far.
    fn last_unknown<'a>(&self, atom: &'a Atom<TableId>) -> Option<&'a Pattern> {
        let mut unknown = atom.args.iter().filter(|arg| !arg.is_known(&self.bound));
        let is_linked = !vars_of(&atom.args).is_disjoint(&self.bound);
        unknown.next().filter(|_| is_linked && unknown.next().is_none())
    }

    /// Whether the literal at `position` is an atom that lacks only `shared`, and needs no costly index.
    fn lacks_only(&self, position: usize, shared: &Pattern) -> bool {
        let Some(atom) = self.atom(position) else { return false };
        self.last_unknown(atom) == Some(shared) && self.index_share(atom.relation, &self.key_of(atom)) == 0
    }

    /// Takes the other atoms that lack only what `atom` lacks, if there are any.
    fn intersect(&mut self, atom: &Atom<TableId>, skips_recent: bool) -> Option<Action> {
        let shared = self.last_unknown(atom)?;
        let mut probes = Vec::new();
        while let Some(position) = (0..self.rest.len()).find(|&position| self.lacks_only(position, shared)) {
            let other = self.take(position);
            probes.push(self.probe(other.literal.atom()?, other.follows_delta).0);
        }
        if probes.is_empty() {
            return None;
        }
        probes.push(self.probe(atom, skips_recent).0);
        self.produce(shared);
        Some(Action::Intersect(probes))
    }
}
