//! The join planner: a greedy order of a rule's literals, from the real sizes of its tables.

mod join_order;
mod probes;
mod ranges;
mod slots;

use std::sync::Arc;

use hashbrown::HashMap;

use super::catalog::Catalog;
use super::physical::{Action, Invoke, Operand, Plan, PlanStep};
use crate::compile::{Atom, Literal, Pattern, Rule, TableId, Var, Vars, call_mode, vars_of};
use crate::term::TermId;
use crate::tuning::Thresholds;

/// The atom whose new rows a plan starts from.
#[derive(Clone, Copy)]
pub(crate) struct Delta {
    pub position: usize,
    /// About how many there will be.
    pub rows: usize,
}

/// A literal that has no step yet.
struct Unplaced {
    literal: Literal<TableId>,
    /// Whether it comes after the delta in the rule, so that its own new rows have a plan of their own.
    follows_delta: bool,
}

/// A join that gives the head nothing, and so may be a semijoin.
struct Search {
    step: usize,
    produced: Vars,
    table: TableId,
    key: Vec<usize>,
}

struct Planner<'p> {
    catalog: &'p mut dyn Catalog,
    thresholds: &'p Thresholds,
    rest: Vec<Unplaced>,
    head: Vec<Pattern>,
    /// How many of the head and the remaining literals use each variable.
    uses: HashMap<Var, usize>,
    /// The variable in each slot of the next step, and whether it is negated there.
    slots: Vec<Option<(Var, bool)>>,
    /// How many of those slots the step before has filled.
    inputs: usize,
    bound: Vars,
    var_count: usize,
    steps: Vec<PlanStep>,
    /// The variables that each step passes on.
    outputs: Vec<Vars>,
    searches: Vec<Search>,
    fan_outs: HashMap<(TableId, Vec<usize>), usize>,
    /// About how many rows the plan will start from, which share the cost of any new index.
    source_rows: usize,
}

/// Plans `rule` for the new rows of one atom, or else for all rows.
pub(crate) fn plan(rule: &Rule, delta: Option<Delta>, catalog: &mut dyn Catalog, thresholds: &Thresholds) -> Plan {
    let head = rule.head.args().to_vec();
    let mut planner = Planner {
        catalog,
        thresholds,
        rest: Vec::new(),
        uses: vars_of(&head).into_iter().map(|var| (var, 1)).collect(),
        head,
        slots: Vec::new(),
        inputs: 0,
        bound: Vars::new(),
        var_count: rule.var_count,
        steps: Vec::new(),
        outputs: Vec::new(),
        searches: Vec::new(),
        fan_outs: HashMap::new(),
        source_rows: delta.map_or(1, |delta| delta.rows),
    };
    for (position, literal) in rule.body.iter().enumerate() {
        let follows_delta = delta.is_some_and(|delta| position > delta.position);
        planner.defer(Unplaced { literal: literal.clone(), follows_delta });
    }
    let source = planner.take_source(rule, delta);
    planner.start_from(source.as_ref());
    while let Some(position) = planner.best() {
        planner.place(position);
    }
    debug_assert!(planner.rest.is_empty(), "the compiler found an order, so there is one");

    let prefix = match (&source, delta) {
        (Some(atom), Some(_)) => atom.args.iter().map_while(constant).collect(),
        _ => Vec::new(),
    };
    let steps = planner.finish();
    let interns = steps.iter().any(may_add_terms);
    Plan { source: source.map(|atom| atom.relation), is_delta: delta.is_some(), prefix, steps, interns }
}

fn constant(pattern: &Pattern) -> Option<TermId> {
    if let Pattern::Const(id) = pattern { Some(*id) } else { None }
}

fn may_add_terms(step: &PlanStep) -> bool {
    match &step.action {
        Action::Build { interned, .. } => *interned,
        Action::Call { call, .. } => {
            call.args.contains(&Operand::Const(TermId::HOLE)) && !call.attached.signature.modes[call.mode].gives_numbers
        }
        _ => false,
    }
}

impl Planner<'_> {
    /// Takes out the atom that the plan starts from, if it starts from one.
    fn take_source(&mut self, rule: &Rule, delta: Option<Delta>) -> Option<Atom<TableId>> {
        if let Some(delta) = delta {
            let literal = self.take(delta.position).literal;
            self.drop_gates(&literal.vars());
            return literal.atom().cloned();
        }
        self.drop_gates(&Vars::new());
        let position = self.scanned_atom(rule)?;
        let atom = self.take(position).literal.atom().cloned()?;
        self.source_rows = self.catalog.fan_out(atom.relation, &[]);
        Some(atom)
    }

    fn start_from(&mut self, source: Option<&Atom<TableId>>) {
        match source {
            Some(atom) => {
                for arg in &atom.args {
                    self.produce(arg);
                }
            }
            None => self.slots.push(None),
        }
        self.inputs = self.slots.len();
        if self.slots.iter().flatten().any(|&(var, _)| !self.is_needed(var)) {
            self.push(Action::Copy, Vec::new());
        }
    }

    fn defer(&mut self, unplaced: Unplaced) {
        for var in unplaced.literal.vars() {
            *self.uses.entry(var).or_default() += 1;
        }
        self.rest.push(unplaced);
    }

    fn take(&mut self, position: usize) -> Unplaced {
        let taken = self.rest.remove(position);
        for var in taken.literal.vars() {
            *self.uses.entry(var).or_insert(1) -= 1;
        }
        taken
    }

    /// The literals that have no step yet.
    fn literals(&self) -> impl Iterator<Item = &Literal<TableId>> {
        self.rest.iter().map(|unplaced| &unplaced.literal)
    }

    fn atom(&self, position: usize) -> Option<&Atom<TableId>> {
        if let Literal::Atom(atom) = &self.rest[position].literal { Some(atom) } else { None }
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
        self.literals().any(|literal| matches!(literal, Literal::Atom(atom) if vars_of(&atom.args).contains(&var)))
    }

    fn invoke(&self, literal: &Literal<TableId>) -> Option<Invoke> {
        let Literal::Call { attached, args, denied, .. } = literal else { return None };
        let mode = call_mode(literal, &self.bound)?;
        Some(Invoke::new(Arc::clone(attached), mode, self.operands(args), *denied))
    }

    /// Makes the next step, of the literal at `position`.
    fn place(&mut self, position: usize) {
        let limits = self.compute_limits(position);
        let Unplaced { literal, follows_delta } = self.take(position);
        let given = literal.vars().intersection(&self.bound).copied().collect();
        let action = match &literal {
            Literal::Atom(atom) => self.join(atom, &limits, follows_delta),
            Literal::Absent(key) => Action::Exists { probe: self.prefix_probe(key), wanted: false },
            Literal::Tally { key, at_least, except } => {
                let except = except.as_ref().map(|except| self.operands(except));
                Action::Tally { probe: self.prefix_probe(key), at_least: *at_least, except }
            }
            Literal::Fold { key, fold, result } => {
                let probe = self.prefix_probe(key);
                self.produce(result);
                Action::Fold { probe, fold: *fold }
            }
            Literal::RangeFold { key, fold, result, limits, is_partial } => {
                let probe = self.prefix_probe(key);
                let within = self.within(&probe, limits, Some(*fold), usize::MAX);
                self.produce(result);
                Action::RangeFold { probe, within, is_partial: *is_partial }
            }
            Literal::Differ(left, right) => Action::Differ(self.operand(left), self.operand(right)),
            Literal::Unify(var, pattern) if self.bound.contains(var) => {
                Action::Match(self.operand(&(*var).into()), self.template(pattern))
            }
            Literal::Unify(var, pattern) => {
                let template = self.template(pattern);
                let interned = !self.is_joined(*var);
                self.produce(&(*var).into());
                Action::Build { template, interned }
            }
            Literal::Call { args, .. } => {
                let Some(call) = self.invoke(&literal) else { return };
                let tests = self.literals().filter(|other| other.vars().is_subset(&self.bound));
                let guards = tests.filter_map(|other| self.invoke(other)).collect();
                let known: Vec<bool> = args.iter().map(|arg| arg.is_known(&self.bound)).collect();
                for (arg, known) in args.iter().zip(known) {
                    if known { self.slots.push(None) } else { self.produce(arg) }
                }
                Action::Call { call, guards }
            }
        };
        self.push(action, given);
    }

    fn is_needed(&self, var: Var) -> bool {
        self.uses.get(&var).is_some_and(|&uses| uses > 0)
    }

    /// Ends a step, which passes on the variables that are still needed.
    fn push(&mut self, action: Action, given: Vec<Var>) {
        let slots = std::mem::take(&mut self.slots);
        let mut output = Vec::new();
        for (slot, &held) in slots.iter().enumerate() {
            if held.is_some_and(|(var, _)| self.is_needed(var)) {
                output.push(Operand::Slot(slot, false));
                self.slots.push(held);
            }
        }
        // What a step computes mostly tells its rows apart, as the values that it drops did.
        let is_test = slots[self.inputs..].iter().all(Option::is_none);
        let repeats = output.len() < slots.iter().flatten().count()
            && (is_test || matches!(action, Action::Join { .. } | Action::Intersect(_)));
        if output.is_empty() {
            output.push(Operand::Const(TermId::default()));
            self.slots.push(None);
        }
        self.outputs.push(self.slots.iter().flatten().map(|&(var, _)| var).collect());
        let inputs = std::mem::replace(&mut self.inputs, self.slots.len());
        self.steps.push(PlanStep { action, inputs, slots: slots.len(), output, given, repeats, semijoin_end: None });
    }

    fn finish(mut self) -> Vec<PlanStep> {
        if self.steps.is_empty() {
            self.push(Action::Copy, Vec::new());
        }
        self.mark_semijoins();
        let is_costly = |step: &PlanStep| {
            matches!(
                step.action,
                Action::Join { .. }
                    | Action::Intersect(_)
                    | Action::Tally { .. }
                    | Action::Fold { .. }
                    | Action::RangeFold { .. }
            )
        };
        let last_costly = self.steps.iter().rposition(is_costly).unwrap_or(0);
        for step in &mut self.steps[last_costly..] {
            step.repeats = false;
        }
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
        self.steps
    }
}
