//! Following statements backwards from an event, to see whether its truth turns on another one's.

use belfrog::procedure::TermId;
use belfrog::{Call, Stop, Term};
use hashbrown::{HashMap, HashSet};

use super::condition::{Condition, Goal};
use super::derivation::Descent;
use super::pattern::{Bindings, Pattern};
use super::statement_index::StatementIndex;
use super::tie::{Scope, Tie, is_about_events};
use crate::plugins::bayes::statement_atoms::is_choice_of_atoms;
use crate::plugins::pending::Pending;

struct Subgoal {
    goal: Goal,
    /// Each statement that may conclude it, with what that needs.
    ways: Vec<(TermId, Condition<usize>)>,
    /// The nodes that it is a condition of.
    users: Vec<usize>,
    /// The node of an event that its truth turns on.
    event: Option<usize>,
    /// Whether it may hold with no event's help, once that is known.
    may_hold: Option<bool>,
}

pub struct Backward<'s, 'a> {
    call: &'s mut Call<'a>,
    index: &'s mut StatementIndex,
    scope: Scope<'s>,
    /// The first is the event that the search is about.
    nodes: Vec<Subgoal>,
    numbers: HashMap<Goal, usize>,
    steps_taken: usize,
    pending: Pending,
    /// Whether anything concludes the event but the `andor(1,1)` of its variable.
    pub is_concluded: bool,
    /// The first atom whose reads were not ready.
    pub blocker: Option<Pattern>,
}

impl<'s, 'a> Backward<'s, 'a> {
    pub fn new(call: &'s mut Call<'a>, index: &'s mut StatementIndex, scope: Scope<'s>) -> Self {
        let nodes = Vec::new();
        let numbers = HashMap::new();
        let pending = Pending::default();
        Self { call, index, scope, nodes, numbers, steps_taken: 0, pending, is_concluded: false, blocker: None }
    }

    pub fn run(&mut self, event: Pattern) -> Result<Option<Tie>, Stop> {
        self.add_node(Goal { atom: event, within: None });
        self.expand(0)?;
        self.explore()
    }

    /// The events that a statement's condition turns on, and none if it can't hold.
    pub fn events_behind(&mut self, statement: TermId, condition: Condition<Goal>) -> Result<Vec<Pattern>, Stop> {
        self.add_node(Goal { atom: Pattern::Any, within: None });
        self.add_way(0, statement, condition);
        // With no ways, the first node does not end the search at the first event.
        let ways = std::mem::take(&mut self.nodes[0].ways);
        self.explore()?;
        self.nodes[0].ways = ways;
        let mut events = Vec::new();
        let mut seen = HashSet::new();
        let mut unvisited = vec![0];
        while let Some(node) = unvisited.pop() {
            if !seen.insert(node) {
                continue;
            }
            if self.nodes[node].event == Some(node) {
                events.push(self.nodes[node].goal.atom.unnegated());
            }
            for (_, condition) in std::mem::take(&mut self.nodes[node].ways) {
                if self.event_in(&condition).is_some() && self.may_hold(&condition)? {
                    self.nodes_in(&condition, &mut unvisited);
                }
            }
        }
        std::mem::take(&mut self.pending).finish().map(|()| events)
    }

    /// Adds the nodes of a condition that turn on an event.
    fn nodes_in(&self, condition: &Condition<usize>, nodes: &mut Vec<usize>) {
        let turns_on_event = |&node: &usize| self.nodes[node].event.is_some();
        match condition {
            Condition::Holds(node) if turns_on_event(node) => nodes.push(*node),
            Condition::Holds(_) => {}
            Condition::AtLeast(_, parts) => {
                for part in parts {
                    self.nodes_in(part, nodes);
                }
            }
            Condition::TurnsOn(all) => nodes.extend(all.iter().copied().filter(turns_on_event)),
        }
    }

    fn explore(&mut self) -> Result<Option<Tie>, Stop> {
        let mut next = 1;
        let mut reached = Vec::new();
        while next < self.nodes.len() {
            self.classify(next)?;
            if self.blocker.is_none() && self.pending.is_waiting() {
                self.blocker = Some(self.nodes[next].goal.atom.clone());
            }
            if self.nodes[next].event.is_some() {
                reached.push(next);
            }
            next += 1;
        }
        std::mem::take(&mut self.pending).finish()?;
        let tie = self.spread(reached)?;
        std::mem::take(&mut self.pending).finish()?;
        Ok(tie)
    }

    fn add_node(&mut self, goal: Goal) -> usize {
        self.nodes.push(Subgoal { goal, ways: Vec::new(), users: Vec::new(), event: None, may_hold: None });
        self.nodes.len() - 1
    }

    fn add_way(&mut self, user: usize, statement: TermId, condition: Condition<Goal>) {
        let condition = condition.numbered(&mut |mut goal| {
            if matches!(self.scope, Scope::Predicate) {
                goal.atom = goal.atom.outline();
            }
            let number = self.numbers.get(&goal).copied().unwrap_or_else(|| self.add_node(goal.clone()));
            self.numbers.insert(goal, number);
            self.nodes[number].users.push(user);
            number
        });
        self.nodes[user].ways.push((statement, condition));
    }

    /// Marks a node as an event, or else adds what may conclude it.
    fn classify(&mut self, number: usize) -> Result<(), Stop> {
        let atom = self.nodes[number].goal.atom.clone();
        if let Scope::Event { literal, states, .. } = self.scope
            && let Some(&assumed) = states.get(&atom)
        {
            // To conclude an event from itself says nothing.
            if literal.is_some_and(|literal| assumed.entails(literal)) {
                self.nodes[number].may_hold = Some(false);
            } else {
                self.nodes[number].event = Some(number);
            }
            return Ok(());
        }
        let Some((name, arguments)) = atom.split(self.call) else {
            self.nodes[number].event = Some(number);
            return Ok(());
        };
        if is_about_events(name, arguments.len()) || self.index.entry(self.call, name, arguments.len())?.is_procedure {
            return Ok(());
        }
        let is_event = self.is_event(&atom);
        if self.pending.ready(is_event)? == Some(true) {
            self.nodes[number].event = Some(number);
            return Ok(());
        }
        self.expand(number)?;
        self.add_alternatives(number, &atom.unnegated())
    }

    /// Whether an event with a prior, rows or a belief may match the atom.
    pub fn is_event(&mut self, atom: &Pattern) -> Result<bool, Stop> {
        let has_own_beliefs = self.index.has_own_beliefs(self.call)?;
        let priors_rest_on_beliefs = self.index.rests_on_beliefs(self.call, "P", 2)?;
        // What arrives late would not reach all of the calls that share this result.
        if matches!(self.scope, Scope::Predicate) && (has_own_beliefs || priors_rest_on_beliefs) {
            return Ok(true);
        }
        // A rule may give infinitely many events, which no read could list.
        if !atom.is_ground()
            && (self.index.with_events.contains(atom) || self.index.is_written_as_event(self.call, atom)?)
        {
            return Ok(true);
        }
        let is_event = self.index.has_belief(self.call, &atom.argument())?;
        if is_event && !atom.is_ground() {
            self.index.with_events.insert(atom.clone());
        }
        Ok(is_event)
    }

    fn expand(&mut self, number: usize) -> Result<(), Stop> {
        let goal = self.nodes[number].goal.clone();
        let Some((name, arguments)) = goal.atom.split(self.call) else { return Ok(()) };
        let matches = self.index.entry(self.call, name, arguments.len())?.statements.matching(self.call, &goal.atom);
        let mut statements: Vec<Term<'a>> = matches.iter().map(|&(statement, _)| self.call.term(statement)).collect();
        statements.sort_unstable();
        statements.dedup();
        if let Scope::Event { evidence, .. } = self.scope {
            statements.retain(|statement| !evidence.contains(&statement.id()));
        }
        for statement in statements {
            for derivation in Descent::derivations(self.call, self.index, &mut self.steps_taken, statement, &goal)? {
                let mut conditions = derivation.outer;
                if number > 0 || !derivation.is_variable {
                    conditions.extend(derivation.inner);
                    self.is_concluded |= number == 0;
                }
                self.add_way(number, statement.id(), Condition::AtLeast(conditions.len(), conditions));
            }
        }
        Ok(())
    }

    /// The truth of a state turns on that of the other states.
    fn add_alternatives(&mut self, number: usize, atom: &Pattern) -> Result<(), Stop> {
        for signed in [atom.argument(), !atom.argument()] {
            let groups = self.pending.ready(self.call.alternatives(signed))?.unwrap_or_default();
            for group in groups.into_iter().filter(|&group| is_choice_of_atoms(group)) {
                let instance = (group.id(), Bindings::default());
                if self.nodes[number].goal.within.as_ref() == Some(&instance) {
                    continue;
                }
                let others = group.parts().map(Pattern::of).filter(|member| member.unnegated() != *atom);
                let within = group.is_ground().then_some(instance);
                let signed = others.flat_map(|other| [other.clone().negated_if(true), other]);
                let goals = signed.map(|atom| Goal { atom, within: within.clone() }).collect();
                self.add_way(number, group.id(), Condition::TurnsOn(goals));
            }
        }
        Ok(())
    }

    /// Passes on from these nodes that they turn on an event, until the first node does.
    fn spread(&mut self, mut reached: Vec<usize>) -> Result<Option<Tie>, Stop> {
        while let Some(node) = reached.pop() {
            let mut users = std::mem::take(&mut self.nodes[node].users);
            users.dedup();
            for user in users {
                if self.nodes[user].event.is_some() {
                    continue;
                }
                let ways = std::mem::take(&mut self.nodes[user].ways);
                for (statement, condition) in &ways {
                    let Some(event) = self.event_in(condition) else { continue };
                    if !self.may_hold(condition)? {
                        continue;
                    }
                    if user == 0 {
                        let other = self.nodes[event].goal.atom.unnegated();
                        return Ok(Some(Tie { statement: *statement, other, concludes_other: false }));
                    }
                    self.nodes[user].event = Some(event);
                    reached.push(user);
                    break;
                }
                self.nodes[user].ways = ways;
            }
        }
        Ok(None)
    }

    fn event_in(&self, condition: &Condition<usize>) -> Option<usize> {
        match condition {
            Condition::Holds(node) => self.nodes[*node].event,
            Condition::AtLeast(_, parts) => parts.iter().find_map(|part| self.event_in(part)),
            Condition::TurnsOn(nodes) => nodes.iter().find_map(|&node| self.nodes[node].event),
        }
    }

    fn may_hold(&mut self, condition: &Condition<usize>) -> Result<bool, Stop> {
        match *condition {
            Condition::Holds(node) if self.nodes[node].event.is_some() => Ok(true),
            Condition::Holds(node) => {
                if self.nodes[node].may_hold.is_none() {
                    let is_derived = self.may_be_derived(&self.nodes[node].goal.atom.clone());
                    self.nodes[node].may_hold = Some(self.pending.ready(is_derived)?.unwrap_or(true));
                }
                Ok(self.nodes[node].may_hold == Some(true))
            }
            Condition::AtLeast(needed, ref parts) => {
                let mut count = 0;
                for part in parts {
                    count += usize::from(self.may_hold(part)?);
                }
                Ok(count >= needed)
            }
            Condition::TurnsOn(_) => Ok(true),
        }
    }

    /// Where the engine can't be asked, it may be.
    fn may_be_derived(&mut self, atom: &Pattern) -> Result<bool, Stop> {
        let Some((name, arguments)) = atom.split(self.call) else { return Ok(true) };
        let entry = self.index.entry(self.call, name, arguments.len())?;
        // A rule or a procedure may need the arguments that are unknown here.
        let may_need_more = !atom.is_ground() && (entry.is_procedure || !entry.statements.is_empty());
        if matches!(self.scope, Scope::Predicate)
            || may_need_more
            || self.index.rests_on_beliefs(self.call, name, arguments.len())?
        {
            return Ok(true);
        }
        atom.is_derived(self.call)
    }
}
