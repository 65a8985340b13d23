//! Sorts a goal's rules into strata and stages, which make its schedule.

use hashbrown::{HashMap, HashSet};

use super::goals::{Goals, Need};
use crate::compile::analysis::describe_cycle;
use crate::compile::env::CompileEnv;
use crate::compile::graph;
use crate::compile::ir::{Atom, Literal};
use crate::compile::logical::{GoalId, Head, Rule, Schedule, Stage, TableId, TabledProcedure, Task};
use crate::diagnostic::{Code, Error, Result};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Vertex {
    Task(Task),
    Table(TableId),
}

impl Goals {
    /// A schedule for the `rules` of `root`, and of the goals that it `needs`. Both may leave out what has no work.
    pub fn schedule<'a>(
        &self,
        root: GoalId,
        rules: impl Fn(GoalId) -> &'a [usize],
        needs: impl Fn(GoalId) -> &'a [(GoalId, Need)],
        env: CompileEnv<'_>,
    ) -> Result<Schedule> {
        let (order, strata) = self.strata(root, &needs, env)?;
        let mut stages = self.stages(&order, rules, &strata, &sensitive(&order, &needs));
        // Which goals a procedure reads shows only as it runs, so no other way could be laid out beforehand.
        let has_calls = order.iter().any(|&goal| self.has_calls(goal));
        let contests = if has_calls { Vec::new() } else { self.contests(root, &order, &mut stages) };
        Ok(Schedule { stages, contests })
    }

    /// A stage for each group of tasks that feed each other.
    fn stages<'a>(
        &self,
        goals: &[GoalId],
        rules: impl Fn(GoalId) -> &'a [usize],
        strata: &HashMap<GoalId, usize>,
        sensitive: &HashSet<GoalId>,
    ) -> Vec<Stage> {
        let mut owners = HashMap::new();
        let mut tasks = Vec::new();
        let mut inputs: HashMap<Vertex, Vec<Vertex>> = HashMap::new();
        for &id in goals {
            let goal = &self.all[id.0];
            for task in rules(id).iter().copied().map(Task::Rule).chain(goal.procedure.map(Task::Calls)) {
                inputs.insert(Vertex::Task(task), self.tables_read(task).into_iter().map(Vertex::Table).collect());
                for table in self.tables_written(task) {
                    inputs.entry(Vertex::Table(table)).or_default().push(Vertex::Task(task));
                }
                owners.insert(task, id);
                tasks.push(Vertex::Task(task));
            }
        }
        let awaited: HashSet<TableId> = sensitive.iter().filter_map(|goal| self.all[goal.0].magic).collect();
        let mut stages = Vec::new();
        for members in graph::sccs(tasks, |vertex| inputs.get(&vertex).into_iter().flatten().copied()) {
            let inside: HashSet<Vertex> = members.iter().copied().collect();
            let is_monotone = |rule| !self.complete_tables(rule).any(|table| inside.contains(&Vertex::Table(table)));
            let mut stage = Stage::default();
            let mut non_monotone = Vec::new();
            for member in members {
                let Vertex::Task(task) = member else { continue };
                let owner = owners[&task];
                stage.speculative.extend(&self.all[owner.0].speculative);
                stage.must_finish |=
                    sensitive.contains(&owner) || self.tables_written(task).iter().any(|table| awaited.contains(table));
                match task {
                    Task::Rule(rule) if is_monotone(rule) => stage.monotone.push(rule),
                    _ => non_monotone.push((strata[&owner], task)),
                }
            }
            stage.monotone.sort_unstable();
            non_monotone.sort_unstable();
            for stratum in non_monotone.chunk_by(|left, right| left.0 == right.0) {
                stage.non_monotone.push(stratum.iter().map(|&(_, task)| task).collect());
            }
            if !stage.monotone.is_empty() || !stage.non_monotone.is_empty() {
                stages.push(stage);
            }
        }
        stages
    }

    fn complete_tables(&self, rule: usize) -> impl Iterator<Item = TableId> {
        let complete = self.logical.rules[rule].body.iter().filter(|literal| literal.needs_complete());
        complete.filter_map(|literal| Some(literal.atom()?.relation))
    }

    /// A tabled procedure reads its requests, and the answers of the goals that it needs.
    fn tables_read(&self, task: Task) -> Vec<TableId> {
        match task {
            Task::Rule(rule) => {
                self.logical.rules[rule].body.iter().filter_map(Literal::atom).map(|atom| atom.relation).collect()
            }
            Task::Calls(procedure) => {
                let TabledProcedure { goal, requests, .. } = self.procedures[procedure];
                self.needs(goal).map(|read| self.all[read.0].answers).chain([requests]).collect()
            }
        }
    }

    fn tables_written(&self, task: Task) -> Vec<TableId> {
        match task {
            Task::Rule(rule) => match &self.logical.rules[rule].head {
                Head::Table(head) => vec![head.relation],
                Head::Refusal(_) => Vec::new(),
            },
            Task::Calls(procedure) => {
                let TabledProcedure { goal, requests, affirmed, denied, .. } = self.procedures[procedure];
                self.needs(goal).filter_map(|read| self.all[read.0].magic).chain([requests, affirmed, denied]).collect()
            }
        }
    }

    /// The goals that `root` needs, and the stratum of each.
    fn strata<'a>(
        &self,
        root: GoalId,
        needs: impl Fn(GoalId) -> &'a [(GoalId, Need)],
        env: CompileEnv<'_>,
    ) -> Result<(Vec<GoalId>, HashMap<GoalId, usize>)> {
        let sccs = graph::sccs([root], |goal| needs(goal).iter().map(|&(other, _)| other));
        let mut strata: HashMap<GoalId, usize> = HashMap::new();
        for members in &sccs {
            let mut stratum = 0;
            for &member in members {
                for &(other, need) in needs(member) {
                    match (strata.get(&other), need) {
                        (Some(below), _) => stratum = stratum.max(below + usize::from(need == Need::Complete)),
                        (None, Need::Complete) => return Err(self.unstratified(member, other, env)),
                        (None, _) => {}
                    }
                }
            }
            strata.extend(members.iter().map(|&member| (member, stratum)));
        }
        Ok((sccs.concat(), strata))
    }

    /// The analysis has refused every other such cycle, so this one passes through a procedure's read.
    fn unstratified(&self, reader: GoalId, read: GoalId, env: CompileEnv<'_>) -> Error {
        let path = graph::path(read, reader, |goal| self.needs(goal));
        let predicates: Vec<_> = path.iter().map(|goal| self.all[goal.0].predicate).collect();
        let cycle = describe_cycle(&predicates, env.predicates, env.terms);
        let error = Error::new(Code::UNSTRATIFIED, format!("recursion through a read of every answer: {cycle}"))
            .with_hint("what a procedure reads in full must be complete first, so it can't depend on that procedure");
        let is_on_path = |atom: &Atom<TableId>| path.iter().any(|goal| self.all[goal.0].answers == atom.relation);
        let rules = path.iter().flat_map(|&goal| self.rules_of(goal)).map(|&rule| &self.logical.rules[rule]);
        match rules.filter(|rule| rule.body.iter().filter_map(Literal::atom).any(is_on_path)).find_map(Rule::site) {
            Some(site) => error.at(site.clone(), ""),
            None => error,
        }
    }
}

/// The goals whose missing rows could make another's rows wrong.
fn sensitive<'a>(goals: &[GoalId], needs: impl Fn(GoalId) -> &'a [(GoalId, Need)]) -> HashSet<GoalId> {
    let all_needs = goals.iter().flat_map(|&goal| needs(goal));
    let roots = all_needs.filter(|&&(_, need)| need != Need::Rows).map(|&(goal, _)| goal);
    graph::reachable(roots, |goal| needs(goal).iter().map(|&(other, _)| other)).into_iter().collect()
}
