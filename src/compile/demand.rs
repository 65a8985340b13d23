//! A goal's clauses to rules that derive only what is demanded: the magic sets rewriting.

use std::sync::Arc;

use hashbrown::HashMap;

use super::analysis::Scc;
use super::clause::{Atom, Literal, Origin};
use super::goals::{Goals, Need, Purpose};
use super::objection::{check, stray_in_facts};
use super::pattern::{Pattern, Var, Vars, as_patterns, vars_of};
use super::predicate::Best;
use super::refusal::Refusal;
use super::rule::{Head, Role, Rule, TableId};
use super::schedule::GoalId;
use super::sequence::{Ending, Sequence, Step};
use super::shape::{Adornment, Leaves};
use super::study::{AdornedPredicate, Environment};
use crate::diagnostic::Site;
use crate::term::{Fold, TermId};

/// For each goal of a factored recursion, a table of the demands and the values that each has led to.
type Reached = HashMap<AdornedPredicate, TableId>;

impl Goals {
    pub(super) fn write(&mut self, goal: GoalId, purpose: &Purpose, context: Environment<'_>) {
        let first = self.logical.rules.len();
        match purpose {
            Purpose::Facts(_) | Purpose::Calls(..) => {}
            Purpose::Kept(key) => self.write_kept(goal, key, context),
            Purpose::Clauses(key) | Purpose::Final(key) => self.write_clauses(goal, key, &Reached::new(), context),
            &Purpose::Threshold { rows, key_width, at_least } => {
                self.write_threshold(goal, rows, key_width, at_least, context)
            }
            Purpose::Factored(key) => self.write_factored(goal, key, context),
        }
        self.goals[goal.0].rules = first..self.logical.rules.len();
    }

    fn write_factored(&mut self, goal: GoalId, key: &AdornedPredicate, context: Environment<'_>) {
        let (members, width) = (self.tail_recursion(key, context).unwrap_or_default(), key.count(&Adornment::Bound));
        let table = |member: &AdornedPredicate| {
            (member.clone(), self.logical.table(width + member.count(&Adornment::Bound), Role::Supplementary))
        };
        let reached: Reached = members.iter().map(table).collect();
        // reached(d, d) :- demand(d)
        let mut writer = Writer::for_shapes(self, goal, key, None, context);
        let args = [&writer.leaves.bound[..], &writer.leaves.bound[..]].concat();
        writer.add(Head::Table(Atom { relation: reached[key], args }));
        members.iter().for_each(|member| self.write_clauses(goal, member, &reached, context));
    }

    /// A factored goal starts each clause from what a demand has `reached`, and answers that demand.
    fn write_clauses(&mut self, goal: GoalId, key: &AdornedPredicate, reached: &Reached, context: Environment<'_>) {
        let start = reached.get(key).copied();
        if context.predicates[key.predicate].facts > 0 {
            let mut writer = Writer::for_shapes(self, goal, key, start, context);
            let facts = writer.need(Purpose::Facts(key.predicate), Need::Rows);
            let facts = Atom { relation: writer.goals.goals[facts.0].answers, args: writer.written.clone() };
            writer.body.push(Literal::Atom(facts));
            writer.derive();
            let facts = Atom { relation: key.predicate, args: writer.written.clone() };
            if let Some((evidence, describe)) = stray_in_facts(&facts, context.predicates) {
                let witness = evidence.patterns().into_iter().cloned().collect();
                writer.body.push(evidence);
                writer.add(Head::Refusal(Refusal { witness, describe }));
            }
        }
        for mut sequence in self.studies.sequences(key, context) {
            let next = sequence
                .tail_call()
                .and_then(|call| Some(Atom { relation: *reached.get(&call.key)?, args: call.leaves.bound.clone() }));
            sequence.steps.truncate(sequence.steps.len() - usize::from(next.is_some()));
            let writer = Writer::new(self, goal, sequence.leaves.clone(), sequence.clause.var_count, start, context);
            writer.write(sequence, next);
        }
    }

    /// `threshold(key, more) :- rows(key, _), at least at_least + more of rows(key, _)`
    fn write_threshold(
        &mut self,
        goal: GoalId,
        rows: GoalId,
        key_width: usize,
        at_least: usize,
        context: Environment<'_>,
    ) {
        self.goals[goal.0].needs.push((rows, Need::Rows));
        let (relation, width) =
            (self.goals[rows.0].answers, context.predicates[self.goals[rows.0].predicate].key.arity);
        let args: Vec<Pattern> = (0..width).map(|number| Var(number).into()).collect();
        for more in [false, true] {
            let key = Atom { relation, args: args[..key_width].to_vec() };
            let leaves =
                Leaves { bound: key.args.clone(), free: vec![Pattern::Const(TermId::default().negated_if(more))] };
            let mut writer = Writer::new(self, goal, leaves, width, None, context);
            writer.body.push(Literal::Atom(Atom { relation, args: args.clone() }));
            writer.body.push(Literal::Tally { key, at_least: at_least + usize::from(more), except: None });
            writer.derive();
        }
    }

    /// `final(key, v) :- all(key, _), v = the best of all(key, _)`
    fn write_kept(&mut self, goal: GoalId, key: &AdornedPredicate, context: Environment<'_>) {
        let all = self.goal(Purpose::Clauses(key.clone()), context);
        let mut writer = Writer::for_shapes(self, goal, key, None, context);
        writer.ask(all, writer.leaves.bound.clone(), Need::Complete, &Vars::new());
        let (relation, mut args) = (writer.goals.goals[all.0].answers, writer.leaves.columns());
        let Some((result, fold)) = args.pop().zip(context.predicates.best(key.predicate).map(Best::fold)) else {
            return;
        };
        let any = writer.fresh();
        writer.body.push(Literal::Atom(Atom { relation, args: args.iter().cloned().chain([any]).collect() }));
        writer.body.push(Literal::Fold { key: Atom { relation, args }, fold, result });
        writer.derive();
    }
}

/// Writes the rules for one clause of a goal.
struct Writer<'w, 'a> {
    goals: &'w mut Goals,
    context: Environment<'a>,
    goal: GoalId,
    leaves: Leaves,
    /// The head's arguments.
    written: Vec<Pattern>,
    body: Vec<Literal<TableId>>,
    var_count: usize,
    origin: Option<Arc<Origin>>,
}

impl<'w, 'a> Writer<'w, 'a> {
    fn new(
        goals: &'w mut Goals,
        goal: GoalId,
        leaves: Leaves,
        mut var_count: usize,
        reached: Option<TableId>,
        context: Environment<'a>,
    ) -> Self {
        let mut leaves = goals.arranged(goal, leaves);
        let mut start = goals.demands(goal).map(|relation| Atom { relation, args: leaves.bound.clone() });
        if let Some(relation) = reached {
            let width = goals.logical.width(relation) - leaves.bound.len();
            let demand: Vec<Pattern> = (var_count..).take(width).map(|number| Var(number).into()).collect();
            var_count += demand.len();
            start = Some(Atom { relation, args: [&demand[..], &leaves.bound[..]].concat() });
            leaves.bound = demand;
        }
        let body = start.into_iter().map(Literal::Atom).collect();
        Self { goals, context, goal, leaves, written: Vec::new(), body, var_count, origin: None }
    }

    /// A writer for a rule whose head has just the goal's shapes.
    fn for_shapes(
        goals: &'w mut Goals,
        goal: GoalId,
        key: &AdornedPredicate,
        reached: Option<TableId>,
        context: Environment<'a>,
    ) -> Self {
        let (mut var_count, mut leaves) = (0, Leaves::default());
        let written = key.shapes.iter().map(|shape| shape.pattern(&mut var_count, &mut leaves)).collect();
        Self { written, ..Self::new(goals, goal, leaves, var_count, reached, context) }
    }

    /// Writes a sequence. In place of a tail call, it reaches that call's `next` arguments.
    fn write(mut self, sequence: Sequence, next: Option<Atom<TableId>>) {
        let Sequence { clause, steps, ending, .. } = sequence;
        if matches!(ending, Ending::Drop) {
            return;
        }
        let head = match next {
            Some(Atom { relation, args }) => Atom { relation, args: [&self.leaves.bound[..], &args[..]].concat() },
            None => self.answer(),
        };
        let mut last_use: HashMap<Var, usize> = HashMap::new();
        for (position, step) in steps.iter().enumerate() {
            last_use.extend(step.literal().vars().into_iter().map(|var| (var, position)));
        }
        let mut wanted = vars_of(&head.args);
        if let Ending::Refuse(refusal) | Ending::RefuseUnlessDerived(refusal) = &ending {
            wanted.extend(vars_of(&refusal.witness));
        }
        // A limit is blamed on the family's member that is at work.
        wanted.extend(clause.origin.member());
        last_use.extend(wanted.into_iter().map(|var| (var, steps.len())));
        self.origin = Some(Arc::clone(&clause.origin));
        for (position, step) in steps.into_iter().enumerate() {
            let later = || last_use.iter().filter(|&(_, &last)| last >= position).map(|(&var, _)| var).collect();
            self.step(step, &clause.origin.site, later);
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
        let predicate = self.goals.goals[self.goal.0].predicate;
        let Some((best, value)) =
            self.context.predicates.best(predicate).and_then(|best| Some((best, head.args.pop()?)))
        else {
            self.body.push(Literal::Absent(head));
            return self.add(Head::Refusal(refusal));
        };
        self.body.push(Literal::Fold {
            key: head.clone(),
            fold: Fold::Count,
            result: Pattern::Const(TermId::default()),
        });
        self.add(Head::Refusal(refusal.clone()));
        self.body.pop();
        let leader = self.fresh();
        self.body.push(Literal::Fold { key: head, fold: best.fold(), result: leader.clone() });
        self.body.push(check(predicate, vec![value, leader], move |values| best.beats(values[0], values[1])));
        self.add(Head::Refusal(refusal));
    }

    fn step(&mut self, step: Step, site: &Site, later: impl Fn() -> Vars) {
        match step {
            Step::Requested(Literal::Call { predicate, attached, args, denied }, request) => {
                let service = self.goals.service(predicate, &attached, &request, site, self.context);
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
                let goal = self.need(Purpose::Facts(atom.relation), need_of(&literal));
                let mut args = atom.args.clone();
                args.resize_with(self.context.predicates[atom.relation].key.arity, || self.fresh());
                self.read(&literal, goal, args);
            }
            Step::Derived(literal, subgoal) => {
                let Some(mut atom) = literal.atom().cloned() else { return };
                atom.args.resize_with(subgoal.key.shapes.len(), || self.fresh());
                let caller = Some(self.component()).filter(|_| !self.goals.goals[self.goal.0].is_final);
                let (goal, leaves) = self.goals.resolve(&atom, subgoal, caller, self.context);
                self.ask(goal, leaves.bound.clone(), need_of(&literal), &later());
                self.read(&literal, goal, leaves.columns());
            }
        }
    }

    /// Adds a literal that looks at a goal's rows as `literal` looks at its predicate.
    fn read(&mut self, literal: &Literal, goal: GoalId, args: Vec<Pattern>) {
        let rows = Atom { relation: self.goals.goals[goal.0].answers, args };
        let key = |key: &Atom| Atom { relation: rows.relation, args: rows.args[..key.args.len()].to_vec() };
        match literal {
            Literal::Absent(_) => self.body.push(Literal::Absent(rows)),
            Literal::Fold { key: written, fold, result } => {
                self.body.push(Literal::Fold { key: key(written), fold: *fold, result: result.clone() });
            }
            Literal::Tally { key: written, at_least, except } => {
                let (key, at_least) = (key(written), *at_least);
                let threshold =
                    self.need(Purpose::Threshold { rows: goal, key_width: key.args.len(), at_least }, Need::Rows);
                let args = key.args.iter().cloned().chain([self.fresh()]).collect();
                self.body.push(Literal::Atom(Atom { relation: self.goals.goals[threshold.0].answers, args }));
                self.body.extend(except.is_some().then(|| Literal::Tally { key, at_least, except: except.clone() }));
            }
            _ => self.body.push(Literal::Atom(rows)),
        }
    }

    fn fresh(&mut self) -> Pattern {
        self.var_count += 1;
        Var(self.var_count - 1).into()
    }

    fn component(&self) -> Scc {
        self.goals.studies.analysis.of(self.goals.goals[self.goal.0].predicate).component
    }

    fn need(&mut self, purpose: Purpose, need: Need) -> GoalId {
        let other = self.goals.goal(purpose, self.context);
        self.goals.goals[self.goal.0].needs.push((other, need));
        other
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
            let kept = Atom { relation: self.goals.logical.table(columns.len(), Role::Supplementary), args: columns };
            self.add(Head::Table(kept.clone()));
            self.body = vec![Literal::Atom(kept)];
        }
        self.add(Head::Table(Atom { relation, args }));
    }

    fn answer(&self) -> Atom<TableId> {
        Atom { relation: self.goals.goals[self.goal.0].answers, args: self.leaves.columns() }
    }

    fn derive(&mut self) {
        self.add(Head::Table(self.answer()));
    }

    fn add(&mut self, head: Head) {
        let rule = Rule { head, body: self.body.clone(), var_count: self.var_count, origin: self.origin.clone() };
        let component = self.component();
        self.goals.logical.add(rule, component, self.context.passes);
    }
}

fn need_of(literal: &Literal) -> Need {
    if literal.needs_complete() { Need::Complete } else { Need::Rows }
}
