//! A question where rules or draws take part: the weight of the worlds that derive a formula.
//!
//! The ground program, the formulas and the networks' `variables` are translated to one `program`, which is compiled to
//! a circuit. The `checks` are asked of it along with the question. `proofs` and `why` give the likeliest ways to an answer.
//! In place of exact answers it can give `estimates`, or the parts of a case for `learning`.

mod chances;
mod checks;
mod compile;
mod estimates;
mod learning;
mod program;
mod proofs;
mod translate;
mod variables;
mod vertex_elimination;
mod why;

use belfrog::procedure::{AtomId, EventSources, Failure, GroundProgram, TermId};
use belfrog::{Argument, Call, Code, Form, Stop, Term, Value};
use hashbrown::HashMap;

use self::checks::{Check, Flaw, cite_rules, listed, names_of};
use self::compile::{Compiled, Fault, compile};
pub use self::learning::{CasePart, OpenVariable};
use self::program::{Program, Vertex};
use self::translate::{Role, Translator, VERTEX_BYTES};
use self::variables::Conditions;
use super::ancestors::Walk;
use super::impossible_evidence;
use super::query::{Query, Target};
use super::question::{Answer, JointState, check_ties, events_matching, note_no_belief};
use super::rules::Rules;
use crate::plugins::bayes::circuit::{Posteriors, Signal, Unsolved};
use crate::plugins::bayes::codes;
use crate::plugins::bayes::inference::{Found, Goal, Odds, Wide};
use crate::plugins::bayes::network::Network;
use crate::plugins::bayes::ties::Ties;
use crate::plugins::interrupt::{Interrupt, Interrupted};
use crate::plugins::pending::Pending;

/// A step of inference on a circuit costs about as much as this many cells of a table.
const CELLS_PER_GATE: usize = 16;

/// A formula whose probability is an answer.
struct Sought<'a> {
    /// That of its target in the query.
    position: usize,
    term: Term<'a>,
    vertex: Signal,
    /// For a pattern's instance, what some world must derive for it to be listed.
    instance: Option<Signal>,
}

pub struct WorldsQuestion<'a> {
    /// Those of the networks that take part.
    pub variables: Vec<usize>,
    /// Those that interventions have set.
    pub set_variables: Vec<usize>,
    ground: &'a GroundProgram,
    sources: EventSources,
    cut: Vec<TermId>,
    /// The facts that have given it learned chances.
    learned: Vec<Value>,
    program: Program,
    compiled: Compiled,
    /// The vertex of each atom that has one.
    atoms: HashMap<AtomId, Signal>,
    targets: Vec<Sought<'a>>,
    evidence: Vec<Term<'a>>,
    /// The circuit's signal for each formula of the evidence.
    observed: Vec<Signal>,
    /// Those for the worlds that have the evidence, and those for all worlds.
    checks: Vec<Check>,
    prior_checks: Vec<Check>,
}

impl<'a> WorldsQuestion<'a> {
    pub fn pose(
        call: &mut Call<'a>,
        network: &mut Network,
        ties: &mut Ties,
        rules: &mut Rules,
        walk: &Walk,
        query: &Query<'a>,
    ) -> Result<Self, Stop> {
        let mut variables = network.sorted(call, walk.variables())?;
        variables.retain(|index| !walk.reach.derived.contains(index));
        let sources = rules.event_sources(call)?;
        let mut translator = Translator::new(call, network, rules, walk)?;
        let conditions = translator.add_variables(&variables, &walk.untabled)?;
        let mut evidence: Vec<Term<'a>> = walk.evidence.iter().map(|&formula| translator.call.term(formula)).collect();
        let mut given = Vec::with_capacity(evidence.len());
        for &formula in &evidence {
            given.push(translator.given(formula)?);
        }
        // Each formula that a world must decide.
        let mut decided: Vec<(TermId, Signal)> = walk.evidence.iter().copied().zip(given.iter().copied()).collect();
        for reading in &walk.readings {
            let formula = translator.given(translator.call.term(reading.formula))?;
            decided.push((reading.formula, formula));
            given.push(translator.program.reading(formula, reading.odds));
            evidence.push(translator.call.term(reading.written));
        }
        let mut targets = Vec::new();
        for (position, &target) in query.targets.iter().enumerate() {
            targets.extend(sought(&mut translator, position, target, &variables)?);
        }
        decided.extend(targets.iter().map(|target| (target.term.id(), target.vertex)));
        translator.finish()?;
        let learned = translator.add_draws(query.purpose)?;
        let Translator { ground, program, atoms, clashes, variables: placed, .. } = translator;

        // What rules do with an event that they use is in the program, and no tie.
        let is_tied_up = |index: usize| {
            let variable = network.variable(index);
            placed[&index].vague.len() < variable.states()
                && !variable.events.iter().any(|(event, _)| walk.reach.events.contains(event))
        };
        check_ties(call, network, ties, &variables, is_tied_up, &walk.evidence)?;

        // The evidence goes first, since it rules worlds out.
        let mut roots: Vec<Signal> = given.iter().copied().chain(targets.iter().map(|target| target.vertex)).collect();
        roots.extend(clashes.iter().flat_map(|(_, both)| both));
        roots.extend(conditions.iter().flat_map(|own| own.conditions.iter().chain([&own.any, &own.several])));
        call.check_memory(program.vertices.len() * VERTEX_BYTES)?;
        let compiled = compile(&program, &roots, &Interrupt::of(call));
        let compiled = compiled.map_err(|fault| explain_fault(call, query, &program, fault))?;
        let observed = given.iter().map(|&formula| compiled.bounds(formula)[1]).collect();
        let (checks, prior_checks) = (Vec::new(), Vec::new());
        let mut question = Self {
            variables,
            set_variables: walk.set_variables(),
            ground,
            sources,
            cut: walk.reach.cut.clone(),
            learned,
            program,
            compiled,
            atoms,
            targets,
            evidence,
            observed,
            checks,
            prior_checks,
        };
        question.add_checks(decided, clashes, conditions);
        Ok(question)
    }

    fn add_checks(
        &mut self,
        decided: Vec<(TermId, Signal)>,
        clashes: Vec<(TermId, [Signal; 2])>,
        conditions: Vec<Conditions>,
    ) {
        let compiled = &mut self.compiled;
        let undecided = Flaw::Undecided(compiled.circular.and_then(|vertex| self.program.names[vertex]));
        let mut add = |checks: &mut Vec<Check>, flaw: Flaw, formula: TermId, vertices: &[Signal]| {
            let bounds: smallvec::SmallVec<[_; 2]> = vertices.iter().map(|&vertex| compiled.bounds(vertex)).collect();
            let worlds = match flaw {
                Flaw::Undecided(_) => compiled.circuit.all([!bounds[0][0], bounds[0][1]]),
                _ => compiled.circuit.all(bounds.iter().map(|bounds| bounds[0])),
            };
            if worlds != Signal::FALSE {
                checks.push(Check { flaw, formula, worlds });
            }
        };
        for (formula, vertex) in decided {
            add(&mut self.checks, undecided, formula, &[vertex]);
        }
        for (formula, both) in clashes {
            add(&mut self.checks, Flaw::Contradiction, formula, &both);
        }
        for Conditions { event, conditions, any, several } in conditions {
            for condition in conditions {
                add(&mut self.prior_checks, undecided, event, &[condition]);
            }
            add(&mut self.prior_checks, Flaw::Gap, event, &[!any]);
            add(&mut self.prior_checks, Flaw::Overlap, event, &[several]);
        }
    }

    pub fn sought(&self) -> impl Iterator<Item = (usize, Term<'a>)> {
        self.targets.iter().map(|target| (target.position, target.term))
    }

    /// The circuit's signal for each target.
    fn wanted(&self) -> impl Iterator<Item = Signal> {
        self.targets.iter().map(|target| self.compiled.bounds(target.vertex)[0])
    }

    /// The odds of some signals, once the checks have passed. It warns, and gives none, if the evidence is impossible.
    fn checked_odds(&self, call: &mut Call<'a>, mut wanted: Vec<Signal>) -> Result<Posteriors, Stop> {
        if !self.prior_checks.is_empty() {
            let odds = self.posteriors(call, &[], &checks::worlds(&self.prior_checks))?.unwrap_or_default();
            checks::judge(call, &self.prior_checks, odds.iter().map(|odds| odds[0]))?;
        }
        let count = wanted.len();
        wanted.extend(checks::worlds(&self.checks));
        let Some(mut odds) = self.posteriors(call, &self.observed, &wanted)? else {
            return self.report_impossible(call).map(|()| None);
        };
        checks::judge(call, &self.checks, odds.drain(count..).map(|odds| odds[0]))?;
        Ok(Some(odds))
    }

    fn report_impossible(&self, call: &mut Call<'a>) -> Result<(), Stop> {
        let circuit = &self.compiled.circuit;
        let cost = CELLS_PER_GATE * circuit.size();
        Ok(impossible_evidence::report(call, &self.evidence, cost, |formulas, interrupt| {
            let observed: Vec<Signal> = formulas.iter().map(|&formula| self.observed[formula]).collect();
            matches!(circuit.posteriors(&observed, &[], interrupt), Ok(None))
        })?)
    }

    /// Whether the checks pass and, where that took inference, whether the evidence is possible.
    fn passes_checks(&self, call: &mut Call<'a>) -> Result<bool, Stop> {
        let has_none = self.checks.is_empty() && self.prior_checks.is_empty();
        Ok(has_none || self.checked_odds(call, Vec::new())?.is_some())
    }

    pub fn likeliest(&self, call: &mut Call<'a>, chosen: &[usize]) -> Result<Option<JointState>, Stop> {
        if !self.passes_checks(call)? {
            return Ok(None);
        }
        let all: Vec<Signal> = self.wanted().collect();
        let wanted: Vec<Signal> = chosen.iter().map(|&number| all[number]).collect();
        let found = self.find(call, Goal::Likeliest, &self.observed, &wanted)?;
        if found.is_none() {
            self.report_impossible(call)?;
        }
        Ok(found.map(JointState::from))
    }

    /// An answer for each target, or none if the evidence is impossible.
    pub fn infer(&self, call: &mut Call<'a>) -> Result<Vec<Answer<'a>>, Stop> {
        let Some(odds) = self.checked_odds(call, self.wanted().collect())? else { return Ok(Vec::new()) };
        let is_listed = self.are_listed(call, &odds)?;
        let found = self.targets.iter().zip(odds).zip(is_listed).filter(|&(_, is_listed)| is_listed);
        Ok(found.map(|((target, odds), _)| Answer::new(call, target.position, target.term, odds[0])).collect())
    }

    /// For each target, whether it is an answer. A pattern's instance is one if some world derives it, though that
    /// world may lack the evidence.
    fn are_listed(&self, call: &mut Call<'a>, odds: &[Odds]) -> Result<Vec<bool>, Stop> {
        let is_derived = |(target, odds): (&Sought<'a>, &Odds)| {
            target.instance.is_none_or(|instance| odds[usize::from(instance != target.vertex)] != Wide::ZERO)
        };
        let mut is_listed: Vec<bool> = self.targets.iter().zip(odds).map(is_derived).collect();
        let doubtful: Vec<usize> = (0..is_listed.len()).filter(|&at| !is_listed[at]).collect();
        if doubtful.is_empty() || self.observed.is_empty() {
            return Ok(is_listed);
        }
        let instances = doubtful.iter().filter_map(|&at| self.targets[at].instance);
        let instances: Vec<Signal> = instances.map(|instance| self.compiled.bounds(instance)[0]).collect();
        let priors = match self.compiled.circuit.posteriors(&[], &instances, &Interrupt::of(call)) {
            Err(Unsolved::Interrupted) => return Err(Interrupted.into()),
            // Without the evidence it may be too wide to tell, and 0 is right in any case.
            priors => priors.ok().flatten(),
        };
        for (number, at) in doubtful.into_iter().enumerate() {
            is_listed[at] = priors.as_ref().is_none_or(|priors| priors[number][0] != Wide::ZERO);
        }
        Ok(is_listed)
    }

    fn posteriors(&self, call: &mut Call<'a>, observed: &[Signal], wanted: &[Signal]) -> Result<Posteriors, Stop> {
        Ok(self.find(call, Goal::Odds, observed, wanted)?.map(|found| found.odds))
    }

    fn find(
        &self,
        call: &mut Call<'a>,
        goal: Goal,
        observed: &[Signal],
        wanted: &[Signal],
    ) -> Result<Option<Found>, Stop> {
        let result = self.compiled.circuit.infer(goal, observed, wanted, &Interrupt::of(call));
        let (nodes, shortage) = match result {
            Ok(found) => return Ok(found),
            Err(Unsolved::Interrupted) => return Err(Interrupted.into()),
            Err(Unsolved::TooWide { nodes, shortage }) => (nodes, shortage),
        };
        let is_derived = |vertex: usize| !matches!(self.program.vertices[vertex], Vertex::Member { .. });
        let named = self.compiled.nodes().enumerate().filter(|&(vertex, _)| is_derived(vertex));
        let names: Vec<(usize, TermId)> =
            named.filter_map(|(vertex, node)| Some((node, self.program.names[vertex]?))).collect();
        let widest = names_of(call, &self.compiled.circuit, &names, &nodes);
        let first = widest.iter().copied().min();
        let message = format!(
            "the model is too wide for exact inference: at its widest, these depend on each other: {}",
            listed(widest)
        );
        let failure = match shortage {
            Some(error) => Failure::coded(Code::MEMORY_LIMIT, format!("{message}; {}", error.diagnostic().message)),
            None => Failure::coded(codes::NETWORK_LIMIT, message),
        };
        let failure = failure.with_hint(goal.narrowing());
        Err(first.into_iter().fold(failure, cite_rules).into())
    }
}

/// A target that is ground, or the instances of a pattern.
fn sought<'a>(
    translator: &mut Translator<'_, 'a>,
    position: usize,
    target: Target<'a>,
    variables: &[usize],
) -> Result<Vec<Sought<'a>>, Stop> {
    let mut targets = Vec::new();
    if !target.is_pattern() {
        match translator.formula(target.formula, Role::Target)? {
            Ok(vertex) => targets.push(Sought { position, term: target.written, vertex, instance: None }),
            Err(event) => note_no_belief(translator.call, event),
        }
        return Ok(targets);
    }
    let pattern = target.formula;
    let inner = pattern.as_unproven().unwrap_or(pattern);
    for event in events_matching(inner, translator.call, translator.network, variables) {
        targets.extend(translator.state(event.id()).map(|vertex| Sought {
            position,
            term: event,
            vertex,
            instance: None,
        }));
    }
    for &(_, atom) in translator.reach.instances.iter().filter(|&&(own, _)| own == position) {
        let Some(formula) = translator.ground.formula(atom).map(|formula| translator.call.term(formula)) else {
            continue;
        };
        let instance = translator.atom(atom);
        // Where nothing concludes a negation, it stands for `unproven`.
        let (term, vertex) =
            if inner.is_negated() == formula.is_negated() { (formula, instance) } else { (!formula, !instance) };
        targets.push(Sought { position, term, vertex, instance: Some(instance) });
    }
    let mut pending = Pending::default();
    for target in targets.iter_mut().filter(|_| inner != pattern) {
        let unproven = Argument::compound(Form::Apply, [Argument::from("unproven"), target.term.into()]);
        target.term = pending.ready(translator.call.term_for(unproven))?.unwrap_or(target.term);
        target.vertex = !target.vertex;
    }
    pending.finish().map(|()| targets)
}

fn explain_fault(call: &Call<'_>, query: &Query<'_>, program: &Program, fault: Fault) -> Stop {
    let members = match fault {
        Fault::Refused(refusal) => return refusal.about(query.subject()),
        Fault::Cycle(members) => members,
    };
    let names: Vec<Term<'_>> =
        members.into_iter().filter_map(|vertex| Some(call.term(program.names[vertex]?.unnegated()))).collect();
    let message = format!("the network has a cycle through rules: {}", listed(names.clone()));
    let failure = Failure::coded(codes::NETWORK_STRUCTURE, message)
        .with_hint("no event may be its own ancestor; for causes that go round, write draws, such as `A => 0.3::B`");
    names.into_iter().min().into_iter().fold(failure, cite_rules).into()
}
