//! The join planner: a greedy order of a rule's literals, from the real sizes of its tables.

mod join_order;

use std::ops::Bound;
use std::sync::Arc;

use hashbrown::HashMap;

use super::{Action, Catalog, Invoke, Operand, Plan, Probe, Step, Template, Within};
use crate::compile::{Atom, Literal, Pattern, Rule, TableId, Var, Vars, call_mode, vars_of};
use crate::term::TermId;

/// With fewer rows than this for a key, trying them all beats searching for a range.
const RANGED_ROWS: usize = 32;

struct Planner<'p> {
    catalog: &'p mut dyn Catalog,
    /// The literals still to place, each with whether it comes after the source's in the rule.
    rest: Vec<(Literal<TableId>, bool)>,
    head: Vec<Pattern>,
    /// How many of the head and the remaining literals use each variable.
    uses: HashMap<Var, usize>,
    slots: Vec<Option<(Var, bool)>>,
    bound: Vars,
    var_count: usize,
    steps: Vec<Step>,
    /// The variables that each step passes on.
    outputs: Vec<Vars>,
    /// The joins that give the head nothing: each one's step, its new variables, its table and its key.
    searches: Vec<(usize, Vars, TableId, Vec<usize>)>,
    costs: HashMap<(TableId, Vec<usize>), usize>,
    /// About how many rows the plan will start from, which share the cost of any new index.
    sources: usize,
}

/// Plans `rule` for this many new rows of the atom at position `delta`, or else for all rows.
pub(crate) fn plan(rule: &Rule, delta: Option<usize>, sources: usize, catalog: &mut dyn Catalog) -> Plan {
    let head = rule.head.args().to_vec();
    let mut planner = Planner {
        catalog,
        rest: Vec::new(),
        uses: vars_of(&head).into_iter().map(|var| (var, 1)).collect(),
        head,
        slots: Vec::new(),
        bound: Vars::new(),
        var_count: rule.var_count,
        steps: Vec::new(),
        outputs: Vec::new(),
        searches: Vec::new(),
        costs: HashMap::new(),
        sources,
    };
    for (position, literal) in rule.body.iter().enumerate() {
        planner.defer(literal.clone(), delta.is_some_and(|delta| position > delta));
    }
    let given = delta.map(|position| planner.take(position));
    planner.drop_gates(&given.iter().flat_map(|(literal, _)| literal.vars()).collect());
    let constant = |arg: &Pattern| if let Pattern::Const(id) = arg { Some(*id) } else { None };
    let prefix = given.iter().flat_map(|(literal, _)| literal.patterns()).map_while(constant).collect();
    let source =
        given.or_else(|| planner.scanned_atom(rule).map(|position| planner.take(position))).and_then(|(literal, _)| {
            let atom = literal.atom()?;
            atom.args.iter().for_each(|arg| planner.produce(arg));
            Some(atom.relation)
        });
    if let (Some(source), None) = (source, delta) {
        planner.sources = planner.catalog.fan_out(source, &[]);
    }
    if source.is_none() {
        planner.slots.push(None);
    } else if planner.slots.iter().flatten().any(|&(var, _)| !planner.is_needed(var)) {
        planner.push(Action::Copy, Vec::new());
    }
    while let Some(position) = planner.best() {
        planner.place(position);
    }
    debug_assert!(planner.rest.is_empty(), "the sequencer found an order, so there is one");
    planner.finish(source, prefix)
}

impl Planner<'_> {
    fn defer(&mut self, literal: Literal<TableId>, after_source: bool) {
        literal.vars().into_iter().for_each(|var| *self.uses.entry(var).or_default() += 1);
        self.rest.push((literal, after_source));
    }

    fn take(&mut self, position: usize) -> (Literal<TableId>, bool) {
        let taken = self.rest.remove(position);
        taken.0.vars().into_iter().for_each(|var| *self.uses.entry(var).or_insert(1) -= 1);
        taken
    }

    fn atom(&self, position: usize) -> Option<&Atom<TableId>> {
        if let Literal::Atom(atom) = &self.rest[position].0 { Some(atom) } else { None }
    }

    /// Drops the atoms that only ask for a table with some row, since no rule runs while one of its tables is empty.
    fn drop_gates(&mut self, given: &Vars) {
        let is_idle = |this: &Self, var: &Var| this.uses.get(var) == Some(&1) && !given.contains(var);
        for position in (0..self.rest.len()).rev() {
            let is_gate = |atom: &Atom<TableId>| {
                let vars = vars_of(&atom.args);
                vars.len() == atom.args.len() && vars.iter().all(|var| is_idle(self, var))
            };
            if self.atom(position).is_some_and(is_gate) {
                self.take(position);
            }
        }
    }

    fn key_of(&self, atom: &Atom<TableId>) -> Vec<usize> {
        (0..atom.args.len()).filter(|&column| atom.args[column].is_known(&self.bound)).collect()
    }

    fn is_joined(&self, var: Var) -> bool {
        self.rest
            .iter()
            .any(|(literal, _)| matches!(literal, Literal::Atom(atom) if vars_of(&atom.args).contains(&var)))
    }

    /// The operand for a constant or a variable, which is a hole if the variable is not bound.
    fn operand(&self, pattern: &Pattern) -> Operand {
        let found = |var: &Var, negated: &bool| {
            self.slots.iter().enumerate().find_map(|(slot, held)| {
                held.filter(|held| held.0 == *var).map(|(_, held_negated)| Operand::Slot(slot, held_negated ^ negated))
            })
        };
        match pattern {
            Pattern::Const(id) => Operand::Const(*id),
            Pattern::Var(var, negated) => found(var, negated).unwrap_or(Operand::Const(TermId::HOLE)),
            Pattern::Compound(..) => Operand::Const(TermId::HOLE),
        }
    }

    fn operands(&self, patterns: &[Pattern]) -> Vec<Operand> {
        patterns.iter().map(|pattern| self.operand(pattern)).collect()
    }

    /// Gives the next slot to `pattern`. If that already has a value, a later step compares the two.
    fn produce(&mut self, pattern: &Pattern) {
        let held = match *pattern {
            Pattern::Var(var, negated) if !self.bound.contains(&var) => (var, negated),
            _ => {
                let copy = Var(self.var_count);
                self.var_count += 1;
                self.defer(Literal::Unify(copy, pattern.clone()), false);
                (copy, false)
            }
        };
        self.bound.insert(held.0);
        self.slots.push(Some(held));
    }

    fn template(&mut self, pattern: &Pattern) -> Template {
        match pattern {
            Pattern::Compound(form, parts, negated) => {
                Template::Compound(*form, parts.iter().map(|part| self.template(part)).collect(), *negated)
            }
            Pattern::Var(var, negated) if !self.bound.contains(var) => {
                self.produce(&(*var).into());
                Template::Capture(self.slots.len() - 1, *negated)
            }
            _ => Template::Known(self.operand(pattern)),
        }
    }

    fn prefix(&self, key: &Atom<TableId>) -> Probe {
        Probe { table: key.relation, index: 0, key: self.operands(&key.args), settled: false }
    }

    fn invoke(&self, literal: &Literal<TableId>) -> Option<Invoke> {
        let Literal::Call { attached, args, denied, .. } = literal else { return None };
        let mode = call_mode(literal, &self.bound)?;
        Some(Invoke { attached: Arc::clone(attached), mode, args: self.operands(args), denied: *denied })
    }

    fn place(&mut self, position: usize) {
        let (literal, after_source) = self.take(position);
        let given = literal.vars().intersection(&self.bound).copied().collect();
        let key = literal.atom().map(|atom| (atom.relation, self.key_of(atom)));
        let action = match &literal {
            Literal::Atom(atom) => self.join(atom, after_source),
            Literal::Absent(key) => Action::Exists { probe: self.prefix(key), wanted: false },
            Literal::Tally { key, at_least, except } => {
                let except = except.as_ref().map(|except| self.operands(except));
                Action::Tally { probe: self.prefix(key), at_least: *at_least, except }
            }
            Literal::Fold { key, fold, result } => {
                let probe = self.prefix(key);
                self.produce(result);
                Action::Fold { probe, fold: *fold }
            }
            Literal::Differ(left, right) => Action::Differ(self.operand(left), self.operand(right)),
            Literal::Unify(var, pattern) if self.bound.contains(var) => {
                Action::Match(self.operand(&(*var).into()), self.template(pattern))
            }
            Literal::Unify(var, pattern) => {
                let (template, interned) = (self.template(pattern), !self.is_joined(*var));
                self.produce(&(*var).into());
                Action::Build { template, interned }
            }
            Literal::Call { args, .. } => {
                let Some(call) = self.invoke(&literal) else { return };
                let tests = self.rest.iter().filter(|(other, _)| other.vars().is_subset(&self.bound));
                let guards = tests.filter_map(|(other, _)| self.invoke(other)).collect();
                let known: Vec<bool> = args.iter().map(|arg| arg.is_known(&self.bound)).collect();
                for (arg, known) in args.iter().zip(known) {
                    if known { self.slots.push(None) } else { self.produce(arg) }
                }
                Action::Call { call, guards }
            }
        };
        let is_join = matches!(action, Action::Join { .. });
        let before = self.slots.len() - if is_join { literal.patterns().len() } else { 0 };
        let produced: Vars = self.slots[before..].iter().flatten().map(|&(var, _)| var).collect();
        self.push(action, given);
        let only_tested = is_join && vars_of(&self.head).is_disjoint(&produced);
        if let Some((table, key)) = key.filter(|_| only_tested) {
            self.searches.push((self.steps.len() - 1, produced, table, key));
        }
    }

    /// Finds the joins with many matches whose variables end in the tests right after them.
    fn mark_witnesses(&mut self) {
        for (join, produced, table, key) in &self.searches {
            let mut tests =
                (join + 1..self.steps.len()).take_while(|&step| self.outputs[step].is_subset(&self.outputs[step - 1]));
            let last = tests.find(|&step| self.outputs[step].is_disjoint(produced));
            if last.is_some() && self.catalog.fan_out(*table, key) >= RANGED_ROWS {
                (self.steps[*join].witness, self.steps[*join].repeats) = (last, false);
            }
        }
    }

    fn is_needed(&self, var: Var) -> bool {
        self.uses.get(&var).is_some_and(|&uses| uses > 0)
    }

    /// The probe for an atom's known arguments, and the atom's column for each of the index's.
    fn probe(&mut self, atom: &Atom<TableId>, settled: bool) -> (Probe, Vec<usize>) {
        let key = self.key_of(atom);
        let (index, order) = self.catalog.index(atom.relation, &key);
        let key = order[..key.len()].iter().map(|&column| self.operand(&atom.args[column])).collect();
        (Probe { table: atom.relation, index, key, settled }, order)
    }

    /// An atom's one unknown argument, if some variable among the others links it to the rows so far.
    fn last_unknown<'a>(&self, atom: &'a Atom<TableId>) -> Option<&'a Pattern> {
        let mut unknown = atom.args.iter().filter(|arg| !arg.is_known(&self.bound));
        let is_linked = !vars_of(&atom.args).is_disjoint(&self.bound);
        unknown.next().filter(|_| is_linked && unknown.next().is_none())
    }

    /// Takes the other atoms that lack only what `atom` lacks, if there are any.
    fn intersect(&mut self, atom: &Atom<TableId>, settled: bool) -> Option<Action> {
        let (shared, mut probes) = (self.last_unknown(atom)?, Vec::new());
        let lacks_it = |this: &Self, position| {
            let is_cheap = |other: &Atom<TableId>| this.index_share(other.relation, &this.key_of(other)) == 0;
            this.atom(position).is_some_and(|other| this.last_unknown(other) == Some(shared) && is_cheap(other))
        };
        while let Some(position) = (0..self.rest.len()).find(|&position| lacks_it(self, position)) {
            let (other, settled) = self.take(position);
            probes.push(self.probe(other.atom()?, settled).0);
        }
        probes.first()?;
        probes.push(self.probe(atom, settled).0);
        self.produce(shared);
        Some(Action::Intersect(probes))
    }

    /// What the remaining comparisons put below and above `pattern`, among the patterns that pass `test`, and whether strictly.
    fn bounds(&self, pattern: &Pattern, test: impl Fn(&Pattern) -> bool) -> [Option<(&Pattern, bool)>; 2] {
        let pairs = self.rest.iter().flat_map(|(literal, _)| match literal {
            Literal::Call { attached, args, denied: false, .. } => {
                attached.signature.ascending.iter().map(|&(pair, strict)| (pair.map(|at| &args[at]), strict)).collect()
            }
            _ => Vec::new(),
        });
        let pairs: Vec<([&Pattern; 2], bool)> = pairs.collect();
        let bounding = |side: usize| pairs.iter().find(|(pair, _)| pair[1 - side] == pattern && test(pair[side]));
        [0, 1].map(|side| bounding(side).map(|&(pair, strict)| (pair[side], strict)))
    }

    /// The best bounded column of an atom that has many rows for its key, if it depends on the rows so far.
    fn within(&self, atom: &Atom<TableId>, order: &[usize], key_width: usize) -> Option<Within> {
        let bounds = |column: usize| self.bounds(&atom.args[order[column]], |bound| bound.is_known(&self.bound));
        let column = (key_width..order.len()).max_by_key(|&column| bounds(column).iter().flatten().count())?;
        let is_worthwhile = bounds(column).iter().flatten().any(|(bound, _)| !bound.is_ground())
            && self.catalog.fan_out(atom.relation, &order[..key_width]) >= RANGED_ROWS;
        let operand = |bound| match bound {
            Some((pattern, true)) => Bound::Excluded(self.operand(pattern)),
            Some((pattern, false)) => Bound::Included(self.operand(pattern)),
            None => Bound::Unbounded,
        };
        is_worthwhile.then(|| Within { column, bounds: bounds(column).map(operand) })
    }

    fn join(&mut self, atom: &Atom<TableId>, settled: bool) -> Action {
        if let Some(intersection) = self.intersect(atom, settled) {
            return intersection;
        }
        let (probe, order) = self.probe(atom, settled);
        let found = &order[probe.key.len()..];
        let within = self.within(atom, &order, probe.key.len());
        self.slots.extend(probe.key.iter().map(|_| None));
        let first = self.slots.len();
        found.iter().for_each(|&column| self.produce(&atom.args[column]));
        match self.slots[first..].iter().flatten().filter(|(var, _)| self.is_needed(*var)).count() {
            0 => Action::Exists { probe, wanted: true },
            _ => Action::Join { probe, within },
        }
    }

    fn push(&mut self, action: Action, given: Vec<Var>) {
        let slots = std::mem::take(&mut self.slots);
        let mut output = Vec::new();
        for (slot, &held) in slots.iter().enumerate() {
            if held.is_some_and(|(var, _)| self.is_needed(var)) {
                output.push(Operand::Slot(slot, false));
                self.slots.push(held);
            }
        }
        let repeats = output.len() < slots.iter().flatten().count()
            && matches!(action, Action::Copy | Action::Join { .. } | Action::Intersect(_));
        if output.is_empty() {
            output.push(Operand::Const(TermId::default()));
            self.slots.push(None);
        }
        self.outputs.push(self.slots.iter().flatten().map(|&(var, _)| var).collect());
        self.steps.push(Step { action, slots: slots.len(), output, given, repeats, witness: None });
    }

    fn finish(mut self, source: Option<TableId>, prefix: Vec<TermId>) -> Plan {
        if self.steps.is_empty() {
            self.push(Action::Copy, Vec::new());
        }
        self.mark_witnesses();
        let is_costly = |step: &Step| {
            matches!(
                step.action,
                Action::Join { .. } | Action::Intersect(_) | Action::Tally { .. } | Action::Fold { .. }
            )
        };
        let last_costly = self.steps.iter().rposition(is_costly).unwrap_or(0);
        self.steps[last_costly..].iter_mut().for_each(|step| step.repeats = false);
        let head = self.operands(&self.head);
        if let Some(last) = self.steps.last_mut() {
            let composed = |operand| match operand {
                Operand::Slot(slot, negate) => match last.output[slot] {
                    Operand::Slot(inner, negated) => Operand::Slot(inner, negated ^ negate),
                    Operand::Const(id) => Operand::Const(id.negated_if(negate)),
                },
                constant => constant,
            };
            last.output = head.into_iter().map(composed).collect();
        }
        let interns = self.steps.iter().any(|step| match &step.action {
            Action::Build { interned, .. } => *interned,
            Action::Call { call, .. } => call.args.contains(&Operand::Const(TermId::HOLE)),
            Action::Fold { .. } => true,
            _ => false,
        });
        Plan { source, prefix, steps: self.steps, interns }
    }
}
