//! Writes a goal's rules: those for its answers, and the magic and supplementary rules for what it asks of others.

mod demands;
mod fold_plans;

use std::sync::Arc;

use hashbrown::HashMap;

use super::goals::{Goal, Goals, Need, Purpose};
use crate::compile::analysis::Scc;
use crate::compile::env::CompileEnv;
use crate::compile::ir::{
    AdornedPredicate, Atom, Derivation, Ending, Layout, Leaves, Literal, Origin, Pattern, Premise, Refusal, Scratch,
    Sips, SipsStep, Target, Var, Vars, first_vars, fresh_var, test_literal, vars_of,
};
use crate::compile::logical::{GoalId, Head, Role, Rule, TableId, TableSpec};
use crate::compile::objection::stray_in_facts;
use crate::compile::rewrite::{SipsSource, rewrite_fold, rewrite_layout, rewrite_rule};
use crate::diagnostic::Site;
use crate::term::{Fold, TermId};
use crate::tuning::{Pass, Passes};

pub(super) fn emit_rules(goals: &mut Goals, goal: GoalId, env: CompileEnv<'_>) {
    let first = goals.logical.rules.len();
    match goals.all[goal.0].purpose.clone() {
        Purpose::Facts(_) | Purpose::Calls(..) => {}
        Purpose::Kept(key) => emit_kept(goals, goal, key, env),
        Purpose::AtLeast { rows, key_width, at_least } => emit_at_least(goals, goal, rows, key_width, at_least, env),
        Purpose::Clauses(key) | Purpose::Final(key) | Purpose::Rewritten(key, _) => {
            emit_derivations(goals, goal, &key, env)
        }
    }
    goals.all[goal.0].rules.extend(first..goals.logical.rules.len());
}

fn emit_derivations(goals: &mut Goals, goal: GoalId, key: &AdornedPredicate, env: CompileEnv<'_>) {
    let mut layout = match goals.all[goal.0].blueprint.take() {
        Some(blueprint) => blueprint.layout,
        None => Layout::plain(key, goals.safety.sips(key, env), env.predicates),
    };
    layout.is_rare = goals.all[goal.0].is_rare;
    write_layout(goals, goal, key, layout, env);
}

/// Adds rules to a goal that has been written.
pub(super) fn emit_more(
    goals: &mut Goals,
    goal: GoalId,
    key: &AdornedPredicate,
    derivations: Vec<Derivation>,
    env: CompileEnv<'_>,
) {
    let first = goals.logical.rules.len();
    let layout = Layout { scratch: Vec::new(), derivations, is_rare: goals.all[goal.0].is_rare };
    write_layout(goals, goal, key, layout, env);
    goals.all[goal.0].rules.extend(first..goals.logical.rules.len());
}

fn write_layout(goals: &mut Goals, goal: GoalId, key: &AdornedPredicate, mut layout: Layout, env: CompileEnv<'_>) {
    rewrite_layout(&mut layout, key, &mut goals.safety, env);
    goals.all[goal.0].is_reshaped |= !layout.scratch.is_empty();
    let add_table = |&arity| goals.logical.add_table(TableSpec::new(arity, Role::Supplementary, goal));
    let scratch: Vec<TableId> = layout.scratch.iter().map(add_table).collect();
    let placed = |atom: Atom<Scratch>| Atom { relation: scratch[atom.relation.0], args: atom.args };
    for Derivation { var_count, demand, tables, premise, target, .. } in layout.derivations {
        let is_on_demand = demand.is_some();
        let (leaves, table) = match target {
            Target::Answers(leaves) => (goals.all[goal.0].arranged(leaves), None),
            Target::Table(atom) => (Leaves { bound: demand.unwrap_or_default(), free: Vec::new() }, Some(placed(atom))),
        };
        let mut writer = Writer::new(goals, goal, leaves, var_count, env);
        if !is_on_demand {
            writer.body.clear();
        }
        writer.tables = tables.into_iter().map(|(position, atom)| (position, placed(atom))).collect();
        writer.join_tables(0);
        let head = table.unwrap_or_else(|| writer.answer());
        match premise {
            Premise::Nothing => writer.add(Head::Table(head)),
            Premise::Facts(facts) => writer.write_facts(&facts, head),
            Premise::Clause(sips) => writer.write_clause(*sips, head),
        }
    }
}

/// `enough(key, more) :- rows(key, _), at least at_least + more of rows(key, _)`
fn emit_at_least(
    goals: &mut Goals,
    goal: GoalId,
    rows: GoalId,
    key_width: usize,
    at_least: usize,
    env: CompileEnv<'_>,
) {
    goals.all[goal.0].needs.push((rows, Need::Rows));
    let Goal { answers: relation, predicate, .. } = goals.all[rows.0];
    let args = first_vars(env.predicates[predicate].key.arity);
    for more in [false, true] {
        let key = Atom { relation, args: args[..key_width].to_vec() };
        let leaves = Leaves { bound: key.args.clone(), free: vec![Pattern::Const(TermId::default().negated_if(more))] };
        let mut writer = Writer::new(goals, goal, leaves, args.len(), env);
        writer.body.push(Literal::Atom(Atom { relation, args: args.clone() }));
        writer.body.push(Literal::Tally { key, at_least: at_least + usize::from(more), except: None });
        writer.add(Head::Table(writer.answer()));
    }
}

/// `final(key, v) :- all(key, _), v = the best of all(key, _)`
fn emit_kept(goals: &mut Goals, goal: GoalId, key: AdornedPredicate, env: CompileEnv<'_>) {
    let Some(best) = env.predicates.best(key.predicate) else { return };
    let mut var_count = 0;
    let (_, leaves) = key.general_atom(&mut var_count);
    let all = goals.goal(Purpose::Clauses(key), env);
    let relation = goals.all[all.0].answers;
    let mut writer = Writer::new(goals, goal, leaves, var_count, env);
    writer.ask(all, writer.leaves.bound.clone(), Need::Complete, &Vars::new());
    let mut args = writer.leaves.columns();
    let Some(result) = args.pop() else { return };
    let any = writer.fresh();
    writer.body.push(Literal::Atom(Atom { relation, args: args.iter().cloned().chain([any]).collect() }));
    writer.body.push(Literal::Fold { key: Atom { relation, args }, fold: best.fold(), result });
    writer.add(Head::Table(writer.answer()));
}

/// Writes the rules for one derivation of a goal.
struct Writer<'w, 'a> {
    goals: &'w mut Goals,
    env: CompileEnv<'a>,
    goal: GoalId,
    leaves: Leaves,
    body: Vec<Literal<TableId>>,
    /// The scratch tables that are still to be joined, each after this many steps.
    tables: Vec<(usize, Atom<TableId>)>,
    var_count: usize,
    origin: Option<Arc<Origin>>,
    passes: Passes,
    /// The goals that take no values, and that the body so far has already demanded.
    woken: Vec<GoalId>,
}

impl<'w, 'a> Writer<'w, 'a> {
    /// The body starts with the goal's demands.
    fn new(goals: &'w mut Goals, goal: GoalId, leaves: Leaves, var_count: usize, env: CompileEnv<'a>) -> Self {
        let Goal { magic, passes, .. } = goals.all[goal.0];
        let body = Vec::from_iter(magic.map(|relation| Literal::Atom(Atom { relation, args: leaves.bound.clone() })));
        Self { goals, env, goal, leaves, body, tables: Vec::new(), var_count, origin: None, passes, woken: Vec::new() }
    }

    fn join_tables(&mut self, steps_taken: usize) {
        let due = self.tables.extract_if(.., |(position, _)| *position <= steps_taken);
        self.body.extend(due.map(|(_, atom)| Literal::Atom(atom)));
    }

    fn write_facts(mut self, facts: &Atom, head: Atom<TableId>) {
        let stored = self.need(Purpose::Facts(facts.relation), Need::Rows);
        self.body.push(Literal::Atom(self.rows_of(stored, facts.args.clone())));
        self.add(Head::Table(head));
        if let Some((evidence, describe)) = stray_in_facts(facts, self.env.predicates) {
            let witness = evidence.patterns().into_iter().cloned().collect();
            self.body.push(evidence);
            self.add(Head::Refusal(Refusal { witness, describe }));
        }
    }

    fn write_clause(mut self, sips: Sips, head: Atom<TableId>) {
        let Sips { clause, steps, ending, .. } = sips;
        if matches!(ending, Ending::Drop) {
            return;
        }
        let mut last_use: HashMap<Var, usize> = HashMap::new();
        for (position, step) in steps.iter().enumerate() {
            let joined_next = self.tables.iter().filter(|(after, _)| *after == position + 1);
            let mut vars = step.literal().vars();
            vars.extend(vars_of(joined_next.flat_map(|(_, atom)| &atom.args)));
            last_use.extend(vars.into_iter().map(|var| (var, position)));
        }
        let mut wanted = vars_of(&head.args);
        if let Ending::Refuse(refusal) | Ending::RefuseUnlessDerived(refusal) = &ending {
            wanted.extend(vars_of(&refusal.witness));
        }
        // Where statements share the clause, a limit is blamed on the one that is at work.
        wanted.extend(clause.origin.member());
        last_use.extend(wanted.into_iter().map(|var| (var, steps.len())));
        self.origin = Some(Arc::clone(&clause.origin));
        self.passes = self.passes.union(clause.passes);
        for (position, step) in steps.into_iter().enumerate() {
            let later = || last_use.iter().filter(|&(_, &last)| last >= position).map(|(&var, _)| var).collect();
            self.step(step, &clause.origin.site, later);
            self.join_tables(position + 1);
        }
        match ending {
            Ending::Derive => self.add(Head::Table(head)),
            Ending::Drop | Ending::Ask => {}
            Ending::Refuse(refusal) => self.add(Head::Refusal(refusal)),
            Ending::RefuseUnlessDerived(refusal) => self.refuse_unless_derived(head, refusal),
        }
    }

    /// Refuses where the goal lacks the row `head` or, if it keeps its best rows, one that is as good.
    fn refuse_unless_derived(&mut self, mut head: Atom<TableId>, refusal: Refusal) {
        let predicate = self.goals.all[self.goal.0].predicate;
        if let Some(best) = self.env.predicates.best(predicate)
            && let Some(value) = head.args.pop()
        {
            let zero = Pattern::Const(TermId::default());
            self.body.push(Literal::Fold { key: head.clone(), fold: Fold::Count, result: zero });
            self.add(Head::Refusal(refusal.clone()));
            self.body.pop();
            let leader = self.fresh();
            self.body.push(Literal::Fold { key: head, fold: best.fold(), result: leader.clone() });
            self.body
                .push(test_literal(predicate, vec![value, leader], move |values| best.beats(values[0], values[1])));
        } else {
            self.body.push(Literal::Absent(head));
        }
        self.add(Head::Refusal(refusal));
    }

    fn step(&mut self, step: SipsStep, site: &Site, later: impl Fn() -> Vars) {
        match step {
            SipsStep::Tabled(Literal::Call { predicate, attached, args, denied }, request) => {
                let tables = self.goals.tabled_procedure(predicate, &attached, &request, site, self.env);
                let relation = if denied { tables.denied } else { tables.affirmed };
                let goal = tables.goal;
                self.ask(goal, request, Need::Rows, &later());
                self.body.push(Literal::Atom(Atom { relation, args }));
            }
            SipsStep::Direct(Literal::Call { predicate, attached, args, denied }) => {
                self.body.push(Literal::Call { predicate, attached, args, denied });
            }
            SipsStep::Direct(Literal::Differ(left, right)) => self.body.push(Literal::Differ(left, right)),
            SipsStep::Direct(literal) | SipsStep::Tabled(literal, _) => {
                let Some(atom) = literal.atom() else { return };
                let goal = self.need(Purpose::Facts(atom.relation), need_of(&literal));
                let mut args = atom.args.clone();
                args.resize_with(self.env.predicates[atom.relation].key.arity, || self.fresh());
                self.read(&literal, goal, args);
            }
            SipsStep::Derived(literal @ Literal::RangeFold { .. }, subgoal) => {
                self.fold_over(literal, Purpose::Rewritten(subgoal.key, Pass::RangeFolds), &later());
            }
            SipsStep::Derived(literal, subgoal) => {
                if let Some(plan) = rewrite_fold(&literal, &subgoal, &mut self.goals.safety, self.env)
                    && self.follow(plan, &literal, &later())
                {
                    return;
                }
                let Some(mut atom) = literal.atom().cloned() else { return };
                atom.args.resize_with(subgoal.key.adornments.len(), || self.fresh());
                // Final rows see their own recursion as outsiders do.
                let is_final = matches!(self.goals.all[self.goal.0].purpose, Purpose::Final(_));
                let caller = (!is_final).then(|| self.scc());
                let (goal, leaves) = self.goals.resolve(&atom, subgoal.clone(), caller, self.env);
                self.note_overasking(&subgoal, goal);
                self.ask(goal, leaves.bound.clone(), need_of(&literal), &later());
                self.read(&literal, goal, leaves.columns());
            }
        }
    }

    /// Adds a literal that looks at a goal's rows as `literal` looks at its predicate.
    fn read(&mut self, literal: &Literal, goal: GoalId, args: Vec<Pattern>) {
        let rows = self.rows_of(goal, args);
        let key = |key: &Atom| Atom { relation: rows.relation, args: rows.args[..key.args.len()].to_vec() };
        match literal {
            Literal::Absent(_) => self.body.push(Literal::Absent(rows)),
            Literal::Fold { key: written, fold, result } => {
                self.body.push(Literal::Fold { key: key(written), fold: *fold, result: result.clone() });
            }
            &Literal::Tally { key: ref written, at_least, ref except } => {
                let key = key(written);
                let enough =
                    self.need(Purpose::AtLeast { rows: goal, key_width: key.args.len(), at_least }, Need::Rows);
                let args = key.args.iter().cloned().chain([self.fresh()]).collect();
                self.body.push(Literal::Atom(self.rows_of(enough, args)));
                if except.is_some() {
                    self.body.push(Literal::Tally { key, at_least, except: except.clone() });
                }
            }
            _ => self.body.push(Literal::Atom(rows)),
        }
    }

    fn fresh(&mut self) -> Pattern {
        fresh_var(&mut self.var_count).into()
    }

    fn scc(&self) -> Scc {
        self.goals.safety.analysis.of(self.goals.all[self.goal.0].predicate).scc
    }

    fn need(&mut self, purpose: Purpose, need: Need) -> GoalId {
        let other = self.goals.goal(purpose, self.env);
        self.goals.all[self.goal.0].needs.push((other, need));
        other
    }

    fn rows_of(&self, goal: GoalId, args: Vec<Pattern>) -> Atom<TableId> {
        Atom { relation: self.goals.all[goal.0].answers, args }
    }

    fn answer(&self) -> Atom<TableId> {
        self.rows_of(self.goal, self.leaves.columns())
    }

    fn add(&mut self, head: Head) {
        let Self { var_count, passes, .. } = *self;
        let rule = Rule { head, body: self.body.clone(), var_count, origin: self.origin.clone(), passes };
        rewrite_rule(rule, self.goal, self.scc(), &mut self.goals.logical, self.env.passes);
    }
}

fn need_of(literal: &Literal) -> Need {
    if literal.needs_complete() { Need::Complete } else { Need::Rows }
}
