//! The order in which a goal's rules run.
//!
//! Rules that feed each other form a stage, which runs to a fixpoint after the stages that feed it.
//! Demand flows against the strata, so one stage may span several. Whatever needs a complete table of
//! its own stage is patient: it runs only when all else is quiet, the lowest stratum first.

use hashbrown::{HashMap, HashSet};

use super::analysis::describe_cycle;
use super::goals::{Goals, Need};
use super::graph;
use super::predicate::PredicateId;
use super::rule::{Head, TableId};
use super::study::{Environment, Reversals};
use crate::diagnostic::{Code, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GoalId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Task {
    Rule(usize),
    Calls(usize),
}

#[derive(Default)]
pub(crate) struct Stage {
    pub monotone: Vec<usize>,
    /// By stratum, the lowest first.
    pub non_monotone: Vec<Vec<Task>>,
    /// The statements in this stage whose recursion may end only in the other direction.
    pub speculative: Reversals,
    /// Whether something relies on this stage's having reached its fixpoint.
    pub must_finish: bool,
}

pub(crate) struct Schedule {
    pub stages: Vec<Stage>,
    /// The predicates whose new facts could make a derived row wrong.
    pub sensitive: Vec<PredicateId>,
    /// The goals that have no work left after the stages. With a procedure's calls among them, there is no telling.
    pub settles: Vec<GoalId>,
    /// The goals that are left out. It holds only if they have no work, before the stages and after.
    pub assumed: Vec<GoalId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Vertex {
    Node(Task),
    Table(TableId),
}

impl Goals {
    /// A schedule that leaves out the goals that are `settled`, where that is safe.
    pub fn schedule(
        &self,
        root: GoalId,
        settled: impl Fn(GoalId) -> bool,
        context: Environment<'_>,
    ) -> Result<Schedule> {
        let assumed = self.assumable(root, settled);
        let (order, strata) = self.strata(root, &assumed, context)?;
        let (mut owners, mut nodes) = (HashMap::new(), Vec::new());
        let mut inputs: HashMap<Vertex, Vec<Vertex>> = HashMap::new();
        for &id in &order {
            let goal = &self.goals[id.0];
            for node in goal.rules.clone().map(Task::Rule).chain(goal.service.map(Task::Calls)) {
                let (read, written) = self.tables_of(node);
                inputs.insert(Vertex::Node(node), read.into_iter().map(Vertex::Table).collect());
                written
                    .into_iter()
                    .for_each(|table| inputs.entry(Vertex::Table(table)).or_default().push(Vertex::Node(node)));
                owners.insert(node, id);
                nodes.push(Vertex::Node(node));
            }
        }
        let (mut stages, sensitive) = (Vec::new(), self.sensitive(&order));
        let awaited: HashSet<TableId> = sensitive.iter().filter_map(|&goal| self.demands(goal)).collect();
        for members in graph::components(nodes, |vertex| inputs.get(&vertex).into_iter().flatten().copied()) {
            let inside: HashSet<Vertex> = members.iter().copied().collect();
            let (mut stage, mut patient) = (Stage::default(), Vec::new());
            for member in members {
                let Vertex::Node(node) = member else { continue };
                stage.speculative.extend(&self.goals[owners[&node].0].gambles);
                stage.must_finish |= sensitive.contains(&owners[&node])
                    || self.tables_of(node).1.iter().any(|table| awaited.contains(table));
                match node {
                    Task::Rule(rule)
                        if !self.complete_tables(rule).any(|table| inside.contains(&Vertex::Table(table))) =>
                    {
                        stage.monotone.push(rule);
                    }
                    _ => patient.push((strata[&owners[&node]], node)),
                }
            }
            stage.monotone.sort_unstable();
            patient.sort_unstable();
            let levels = patient.chunk_by(|left, right| left.0 == right.0);
            stage.non_monotone = levels.map(|level| level.iter().map(|&(_, node)| node).collect()).collect();
            if !stage.monotone.is_empty() || !stage.non_monotone.is_empty() {
                stages.push(stage);
            }
        }
        let sensitive = sensitive.into_iter().map(|goal| self.goals[goal.0].predicate).collect();
        let settles = if order.iter().any(|goal| self.goals[goal.0].service.is_some()) { Vec::new() } else { order };
        Ok(Schedule { stages, sensitive, settles, assumed: assumed.into_iter().collect() })
    }

    /// The first settled goals below `root`. A new demand would give one work, so none that
    /// takes demands may lie below what needs a complete table.
    fn assumable(&self, root: GoalId, settled: impl Fn(GoalId) -> bool) -> HashSet<GoalId> {
        let (mut pending, mut seen, mut assumed) = (vec![root], HashSet::<_>::from([root]), HashSet::new());
        let mut is_monotone = true;
        while let Some(goal) = pending.pop().map(|goal| &self.goals[goal.0]) {
            if goal.service.is_some() {
                return HashSet::new();
            }
            is_monotone &= goal.needs.iter().all(|&(_, need)| need == Need::Rows);
            for &(other, _) in goal.needs.iter().filter(|&&(other, _)| seen.insert(other)) {
                if settled(other) { _ = assumed.insert(other) } else { pending.push(other) }
            }
        }
        if is_monotone || assumed.iter().all(|&goal| self.demands(goal).is_none()) { assumed } else { HashSet::new() }
    }

    pub fn has_refusal(&self, schedule: &Schedule) -> bool {
        let refuses = |rule: usize| matches!(self.logical.rules[rule].head, Head::Refusal(_));
        schedule.stages.iter().any(|stage| {
            stage.monotone.iter().any(|&rule| refuses(rule))
                || stage.non_monotone.iter().flatten().any(|&node| matches!(node, Task::Rule(rule) if refuses(rule)))
        })
    }

    fn complete_tables(&self, rule: usize) -> impl Iterator<Item = TableId> {
        let complete = self.logical.rules[rule].body.iter().filter(|literal| literal.needs_complete());
        complete.filter_map(|literal| Some(literal.atom()?.relation))
    }

    /// The tables that a node reads, and those that it writes.
    fn tables_of(&self, node: Task) -> (Vec<TableId>, Vec<TableId>) {
        match node {
            Task::Rule(rule) => {
                let rule = &self.logical.rules[rule];
                let written = if let Head::Table(head) = &rule.head { vec![head.relation] } else { Vec::new() };
                (rule.body.iter().filter_map(|literal| Some(literal.atom()?.relation)).collect(), written)
            }
            Task::Calls(service) => {
                let service = &self.procedures[service];
                let reads = self.needs(service.goal);
                let read = reads.clone().map(|goal| self.goals[goal.0].answers).chain([service.requests]);
                let written = reads.filter_map(|goal| self.demands(goal)).chain([
                    service.requests,
                    service.affirmed,
                    service.denied,
                ]);
                (read.collect(), written.collect())
            }
        }
    }

    pub fn needs(&self, goal: GoalId) -> impl Iterator<Item = GoalId> + Clone {
        self.goals[goal.0].needs.iter().map(|&(other, _)| other)
    }

    /// The goals that `root` needs, and the stratum of each.
    fn strata(
        &self,
        root: GoalId,
        assumed: &HashSet<GoalId>,
        context: Environment<'_>,
    ) -> Result<(Vec<GoalId>, HashMap<GoalId, usize>)> {
        let components = graph::components([root], |goal| self.needs(goal).filter(|other| !assumed.contains(other)));
        let mut strata: HashMap<GoalId, usize> = assumed.iter().map(|&goal| (goal, 0)).collect();
        for members in &components {
            let mut stratum = 0;
            for &member in members {
                for &(other, need) in &self.goals[member.0].needs {
                    match (strata.get(&other), need) {
                        (Some(below), _) => stratum = stratum.max(below + usize::from(need == Need::Complete)),
                        (None, Need::Complete) => return Err(self.unstratified(member, other, context)),
                        (None, _) => {}
                    }
                }
            }
            strata.extend(members.iter().map(|&member| (member, stratum)));
        }
        Ok((components.concat(), strata))
    }

    /// The analysis has refused every other such cycle, so this one passes through a procedure's read.
    fn unstratified(&self, reader: GoalId, read: GoalId, context: Environment<'_>) -> Error {
        let path = graph::path(read, reader, |goal| self.needs(goal));
        let predicates: Vec<_> = path.iter().map(|goal| self.goals[goal.0].predicate).collect();
        let cycle = describe_cycle(&predicates, context.predicates, context.terms);
        let error = Error::new(Code::UNSTRATIFIED, format!("recursion through a read of every answer: {cycle}"))
            .with_hint("what a procedure reads in full must be complete first, so it can't depend on that procedure");
        let rules = path.iter().flat_map(|goal| {
            let next = |table| path.iter().any(|goal| self.goals[goal.0].answers == table);
            let rules = &self.logical.rules[self.goals[goal.0].rules.clone()];
            rules.iter().filter(move |rule| {
                rule.body.iter().filter_map(|literal| literal.atom()).any(|atom| next(atom.relation))
            })
        });
        rules.filter_map(|rule| rule.site().cloned()).take(1).fold(error, |error, site| error.at(site, ""))
    }

    /// The goals whose missing rows could make another's rows wrong.
    fn sensitive(&self, goals: &[GoalId]) -> HashSet<GoalId> {
        let needs = goals.iter().flat_map(|goal| &self.goals[goal.0].needs);
        let roots = needs.filter(|&&(_, need)| need != Need::Rows).map(|&(goal, _)| goal);
        graph::components(roots, |goal| self.needs(goal)).into_iter().flatten().collect()
    }
}
