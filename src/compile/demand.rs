//! A goal's clauses to rules that derive only what is demanded: the magic sets rewriting.

use hashbrown::HashMap;

use super::analysis::Component;
use super::clause::{Atom, Literal};
use super::goals::{Goals, Need, Purpose};
use super::pattern::{Pattern, Var, Vars, as_patterns, vars_of};
use super::predicate::Best;
use super::rule::{Head, Rule, TableId};
use super::schedule::GoalId;
use super::sequence::{Ending, Sequence, Step};
use super::shape::Leaves;
use super::study::{Context, GoalKey};
use crate::diagnostic::Site;
use crate::term::Fold;

impl Goals {
    pub(super) fn write(&mut self, goal: GoalId, purpose: &Purpose, context: Context<'_>) {
        let first = self.program.rules.len();
        match purpose {
            Purpose::Facts(_) | Purpose::Calls(_) => {}
            Purpose::Kept(key) => self.write_kept(goal, key, context),
            Purpose::Clauses(key) => {
                if context.predicates[key.predicate].facts > 0 {
                    let mut writer = Writer::for_shapes(self, goal, key, context);
                    let facts = writer.need(Purpose::Facts(key.predicate), Need::Rows);
                    writer.body.push(Literal::Atom(Atom { relation: facts, args: writer.written.clone() }));
                    writer.derive();
                }
                for sequence in self.studies.sequences(key, context) {
                    Writer::write(self, goal, sequence, context);
                }
            }
        }
        self.goals[goal.0].rules = first..self.program.rules.len();
    }

    /// `final(key, v) :- all(key, _), v = the best of all(key, _)`
    fn write_kept(&mut self, goal: GoalId, key: &GoalKey, context: Context<'_>) {
        let all = self.goal(Purpose::Clauses(key.clone()), context);
        let mut writer = Writer::for_shapes(self, goal, key, context);
        writer.ask(all, writer.leaves.bound.clone(), Need::Complete, &Vars::new());
        let (relation, mut args) = (writer.goals.goals[all.0].answers, writer.leaves.columns());
        let Some(result) = args.pop() else { return };
        let fold = if context.predicates.best(key.predicate) == Some(Best::Least) { Fold::Min } else { Fold::Max };
        let any = writer.fresh();
        writer.body.push(Literal::Atom(Atom { relation, args: args.iter().cloned().chain([any]).collect() }));
        writer.body.push(Literal::Fold { key: Atom { relation, args }, fold, result });
        writer.derive();
    }
}

/// Writes the rules for one clause of a goal.
struct Writer<'w, 'a> {
    goals: &'w mut Goals,
    context: Context<'a>,
    goal: GoalId,
    leaves: Leaves,
    /// The head's arguments.
    written: Vec<Pattern>,
    body: Vec<Literal<TableId>>,
    var_count: usize,
    site: Option<Site>,
}

impl<'w, 'a> Writer<'w, 'a> {
    fn new(goals: &'w mut Goals, goal: GoalId, leaves: Leaves, var_count: usize, context: Context<'a>) -> Self {
        let demanded = goals.demands(goal).map(|relation| Literal::Atom(Atom { relation, args: leaves.bound.clone() }));
        Self {
            goals,
            context,
            goal,
            leaves,
            written: Vec::new(),
            body: demanded.into_iter().collect(),
            var_count,
            site: None,
        }
    }

    /// A writer for a rule whose head has just the goal's shapes.
    fn for_shapes(goals: &'w mut Goals, goal: GoalId, key: &GoalKey, context: Context<'a>) -> Self {
        let (mut var_count, mut leaves) = (0, Leaves::default());
        let written = key.shapes.iter().map(|shape| shape.pattern(&mut var_count, &mut leaves)).collect();
        Self { written, ..Self::new(goals, goal, leaves, var_count, context) }
    }

    fn write(goals: &'w mut Goals, goal: GoalId, sequence: Sequence, context: Context<'a>) {
        let Sequence { clause, leaves, steps, ending, .. } = sequence;
        if matches!(ending, Ending::Drop) {
            return;
        }
        let mut last_use: HashMap<Var, usize> = HashMap::new();
        for (position, Step::Direct(literal) | Step::Derived(literal, _) | Step::Requested(literal, _)) in
            steps.iter().enumerate()
        {
            last_use.extend(literal.vars().into_iter().map(|var| (var, position)));
        }
        last_use.extend(vars_of(&leaves.columns()).into_iter().map(|var| (var, steps.len())));
        let site = &clause.origin.site;
        let mut writer = Self { site: Some(site.clone()), ..Self::new(goals, goal, leaves, clause.var_count, context) };
        for (position, step) in steps.into_iter().enumerate() {
            let later = || last_use.iter().filter(|&(_, &last)| last >= position).map(|(&var, _)| var).collect();
            writer.step(step, site, later);
        }
        match ending {
            Ending::Refuse(error) => writer.add(Head::Refusal(error)),
            _ => writer.derive(),
        }
    }

    fn step(&mut self, step: Step, site: &Site, later: impl Fn() -> Vars) {
        match step {
            Step::Requested(Literal::Call { predicate, attached, args, denied }, request) => {
                let service = self.goals.service(predicate, &attached, site, self.context);
                let (goal, relation) = (service.goal, if denied { service.denied } else { service.affirmed });
                self.ask(goal, request, Need::Rows, &later());
                self.body.push(Literal::Atom(Atom { relation, args }));
            }
            Step::Direct(Literal::Call { predicate, attached, args, denied }) => {
                self.body.push(Literal::Call { predicate, attached, args, denied });
            }
            Step::Direct(Literal::Differ(left, right)) => self.body.push(Literal::Differ(left, right)),
            Step::Direct(literal) | Step::Requested(literal, _) => {
                let Some(atom) = literal.atom() else { return };
                let relation = self.need(Purpose::Facts(atom.relation), need_of(&literal));
                let mut args = atom.args.clone();
                args.resize_with(self.context.predicates[atom.relation].key.arity, || self.fresh());
                self.read(&literal, Atom { relation, args });
            }
            Step::Derived(literal, subgoal) => {
                let Some(mut atom) = literal.atom().cloned() else { return };
                atom.args.resize_with(subgoal.key.shapes.len(), || self.fresh());
                let caller = Some(self.component());
                let (goal, leaves) = self.goals.resolve(&atom, subgoal, caller, self.context);
                self.ask(goal, leaves.bound.clone(), need_of(&literal), &later());
                self.read(&literal, Atom { relation: self.goals.goals[goal.0].answers, args: leaves.columns() });
            }
        }
    }

    /// Adds a literal that looks at `rows` as `literal` looks at its predicate.
    fn read(&mut self, literal: &Literal, rows: Atom<TableId>) {
        let key = |key: &Atom| Atom { relation: rows.relation, args: rows.args[..key.args.len()].to_vec() };
        match literal {
            Literal::Absent(_) => self.body.push(Literal::Absent(rows)),
            Literal::Fold { key: written, fold, result } => {
                self.body.push(Literal::Fold { key: key(written), fold: *fold, result: result.clone() });
            }
            // The atom makes the rule run again when a row arrives. The count without the exception
            // comes first, because it can reject a key before the exception's variables are joined.
            Literal::Tally { key: written, at_least, except } => {
                let tally = |except| Literal::Tally { key: key(written), at_least: *at_least, except };
                self.body.extend([Literal::Atom(rows.clone()), tally(None)]);
                self.body.extend(except.is_some().then(|| tally(except.clone())));
            }
            _ => self.body.push(Literal::Atom(rows)),
        }
    }

    fn fresh(&mut self) -> Pattern {
        self.var_count += 1;
        Var(self.var_count - 1).into()
    }

    fn component(&self) -> Component {
        self.goals.studies.analysis.of(self.goals.goals[self.goal.0].predicate).component
    }

    fn need(&mut self, purpose: Purpose, need: Need) -> TableId {
        let other = self.goals.goal(purpose, self.context);
        self.goals.goals[self.goal.0].needs.push((other, need));
        self.goals.goals[other.0].answers
    }

    /// Demands `args` of another goal wherever the body so far holds. That body is first kept in a
    /// table, with the variables that are used `later`, so that each answer finds its askers by index.
    fn ask(&mut self, other: GoalId, args: Vec<Pattern>, need: Need, later: &Vars) {
        self.goals.goals[self.goal.0].needs.push((other, need));
        let Some(relation) = self.goals.demands(other) else { return };
        if other == self.goal && args == self.leaves.bound {
            return;
        }
        if self.body.len() > 1 {
            let bound: Vars = self.body.iter().flat_map(Literal::vars).filter(|var| later.contains(var)).collect();
            let keys = vars_of(&args);
            let columns = as_patterns(bound.intersection(&keys).chain(bound.difference(&keys)));
            let kept = Atom { relation: self.goals.program.table(columns.len(), None, None), args: columns };
            self.add(Head::Table(kept.clone()));
            self.body = vec![Literal::Atom(kept)];
        }
        self.add(Head::Table(Atom { relation, args }));
    }

    fn derive(&mut self) {
        self.add(Head::Table(Atom { relation: self.goals.goals[self.goal.0].answers, args: self.leaves.columns() }));
    }

    fn add(&mut self, head: Head) {
        let rule = Rule { head, body: self.body.clone(), var_count: self.var_count, site: self.site.clone() };
        let component = self.component();
        self.goals.program.add(rule, component);
    }
}

fn need_of(literal: &Literal) -> Need {
    if literal.needs_complete() { Need::Complete } else { Need::Rows }
}
