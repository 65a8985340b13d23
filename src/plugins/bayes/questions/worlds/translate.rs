//! From the ground program's atoms, and from formulas, to the vertices of a program.

use belfrog::procedure::{AtomId, Certainty, EventSources, Failure, GroundProgram, Member, Source, TermId};
use belfrog::{Call, Form, Stop, Term};
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::program::{Program, Vertex};
use crate::plugins::bayes::circuit::Signal;
use crate::plugins::bayes::codes;
use crate::plugins::bayes::formula::{Formula, Literal};
use crate::plugins::bayes::network::Network;
use crate::plugins::bayes::questions::ancestors::Walk;
use crate::plugins::bayes::questions::interventions::Interventions;
use crate::plugins::bayes::questions::question::unbelieved_evidence;
use crate::plugins::bayes::questions::reach::{Reach, as_event, live_rules};
use crate::plugins::bayes::questions::rules::Rules;
use crate::plugins::interrupt::poll;

/// About what a vertex takes, until inference is over.
pub const VERTEX_BYTES: usize = 300;

/// Where a formula stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It is asked about, so an atom that only antecedents mention has probability 0.
    Target,
    /// It is evidence or a condition, where such an atom is more likely a slip.
    Given,
}

/// A network's variable in the program.
pub struct Placed {
    pub vertex: usize,
    pub vague: Box<[u32]>,
}

pub struct Translator<'t, 'a> {
    pub call: &'t mut Call<'a>,
    pub network: &'t mut Network,
    pub reach: &'t Reach,
    pub interventions: &'t Interventions,
    pub ground: &'a GroundProgram,
    pub program: Program,
    pub variables: HashMap<usize, Placed>,
    /// The vertex of each atom that has one.
    pub atoms: HashMap<AtomId, Signal>,
    /// Each formula that some world may derive along with its negation, and those two.
    pub clashes: Vec<(TermId, [Signal; 2])>,
    rules: &'t mut Rules,
    sources: EventSources,
    /// The atoms whose vertices have no rules yet, and those whose opposites have not been looked at.
    undefined: Vec<(AtomId, Signal)>,
    unopposed: Vec<AtomId>,
    /// The ground program's number for each draw, and the chances of those of its members that matter.
    pub draws: Vec<(u32, SmallVec<[TermId; 2]>)>,
    draw_numbers: HashMap<u32, u32>,
}

impl<'t, 'a> Translator<'t, 'a> {
    pub fn new(
        call: &'t mut Call<'a>,
        network: &'t mut Network,
        rules: &'t mut Rules,
        Walk { reach, interventions, .. }: &'t Walk,
    ) -> Result<Self, Stop> {
        Ok(Self {
            ground: reach.ground_program(call, rules)?,
            sources: rules.event_sources(call)?,
            call,
            network,
            reach,
            interventions,
            rules,
            program: Program::default(),
            variables: HashMap::new(),
            atoms: HashMap::new(),
            clashes: Vec::new(),
            undefined: Vec::new(),
            unopposed: Vec::new(),
            draws: Vec::new(),
            draw_numbers: HashMap::new(),
        })
    }

    /// A formula, or else an event in it that has no probability.
    pub fn formula(&mut self, formula: Term<'a>, role: Role) -> Result<Result<Signal, Term<'a>>, Stop> {
        let mut unknown = None;
        let formula = Formula::read(formula, &mut |event| {
            let signal = self.event(event, role)?.unwrap_or_else(|event| {
                unknown = Some(event);
                Signal::TRUE
            });
            Ok((signal.node(), Literal { state: 0, negated: signal.is_negated() }))
        })?;
        Ok(unknown.map_or_else(|| Ok(self.program.formula(&formula)), Err))
    }

    /// A formula of the evidence.
    pub fn given(&mut self, formula: Term<'a>) -> Result<Signal, Stop> {
        Ok(self.formula(formula, Role::Given)?.map_err(|event| unbelieved_evidence(event, formula))?)
    }

    fn event(&mut self, event: Term<'a>, role: Role) -> Result<Result<Signal, Term<'a>>, Stop> {
        let plain = event.unnegated();
        if let Some(formula) = plain.as_unproven() {
            let inner = stacker::maybe_grow(64 << 10, 1 << 20, || self.formula(formula, role))?;
            return Ok(inner.map(|signal| signal.negated_if(!event.is_negated())));
        }
        if !self.sources.is_empty()
            && self.network.place(plain.id()).is_none_or(|(index, _)| !self.reach.derived.contains(&index))
        {
            return Ok(self.state(event.id()).ok_or(plain));
        }
        let grounded = self.reach.ground(self.call, self.rules, plain)?;
        let is_known = grounded.is_affirmed
            || grounded.is_denied
            || grounded.atoms.iter().any(|&atom| self.set_truth(atom).is_some());
        let is_known = is_known || role == Role::Target && self.rules.mentions(self.call, plain)?.is_premise;
        let (&[atom], true) = (grounded.atoms, is_known) else { return Ok(Err(plain)) };
        Ok(Ok(if event.is_negated() && grounded.is_denied {
            self.ground.opposite(atom).map_or(Signal::FALSE, |opposite| self.atom(opposite))
        } else {
            self.atom(atom).negated_if(event.is_negated())
        }))
    }

    /// What an event says of its network's variable, if it has a probability.
    pub fn state(&mut self, event: TermId) -> Option<Signal> {
        let (index, literal) = self.network.place(event)?;
        let Placed { vertex, vague } = self.variables.get(&index)?;
        if vague.contains(&literal.state) {
            return None;
        }
        let state = Vertex::State { variable: *vertex as u32, state: literal.state };
        Some(self.program.add(state, Some(event.unnegated())).negated_if(literal.negated))
    }

    /// An atom, whose rules are added by [`Self::finish`].
    pub fn atom(&mut self, atom: AtomId) -> Signal {
        let ground = self.ground;
        let source = ground.source(atom);
        match (ground.certainty(atom), source) {
            (Certainty::Never, _) => return Signal::FALSE,
            (_, Source::Unproven(denied)) if !self.is_forall(atom) => return !self.atom(denied),
            (Certainty::Always, _) if ground.opposite(atom).is_none() => return Signal::TRUE,
            _ if let Some(&signal) = self.atoms.get(&atom) => return signal,
            _ => {}
        }
        let event = as_event(atom, ground);
        let signal = match (source, event.and_then(|event| self.state(event))) {
            _ if let Some(truth) = self.set_truth(atom) => Signal::TRUE.negated_if(!truth),
            (_, Some(state)) => state,
            (Source::Member(member), _) => self.member(member, ground.formula(atom)),
            _ if ground.certainty(atom) == Certainty::Always => Signal::TRUE,
            _ => {
                let vertex = self.program.add(Vertex::Rules(0..0), ground.formula(atom));
                self.undefined.push((atom, vertex));
                vertex
            }
        };
        if event.is_none() && ground.opposite(atom).is_some() {
            self.unopposed.push(atom);
        }
        self.atoms.insert(atom, signal);
        signal
    }

    /// Whether an intervention has made an atom true or false, if one is about it.
    fn set_truth(&self, atom: AtomId) -> Option<bool> {
        let Interventions { truths, cut, .. } = self.interventions;
        let source = if cut.is_empty() { Source::Rules } else { Source::Cut };
        if truths.is_empty() || self.ground.source(atom) != source {
            return None;
        }
        truths.get(&self.ground.formula(atom)?).copied()
    }

    fn is_forall(&self, atom: AtomId) -> bool {
        self.ground.formula(atom).is_some_and(|formula| self.call.term(formula).form() == Some(Form::Forall))
    }

    fn member(&mut self, member: Member, name: Option<TermId>) -> Signal {
        let draw = *self.draw_numbers.entry(member.draw).or_insert_with(|| {
            self.draws.push((member.draw, SmallVec::new()));
            self.draws.len() as u32 - 1
        });
        let chances = &mut self.draws[draw as usize].1;
        chances.push(member.chance);
        self.program.add(Vertex::Member { draw, state: chances.len() as u32 - 1 }, name)
    }

    /// Adds all that the atoms so far rest on.
    pub fn finish(&mut self) -> Result<(), Stop> {
        for step in 0.. {
            poll(self.call, step)?;
            if step % 4096 == 4095 {
                self.call.check_memory(self.program.vertices.len() * VERTEX_BYTES)?;
            }
            if let Some((atom, vertex)) = self.undefined.pop() {
                self.define(atom, vertex)?;
            } else if let Some(atom) = self.unopposed.pop() {
                self.oppose(atom);
            } else {
                break;
            }
        }
        Ok(())
    }

    fn define(&mut self, atom: AtomId, vertex: Signal) -> Result<(), Stop> {
        if let Source::Unproven(exceptions) = self.ground.source(atom) {
            self.define_forall(exceptions, vertex);
            return Ok(());
        }
        self.check_belief(atom)?;
        let mut bodies = SmallVec::<[SmallVec<[Signal; 4]>; 4]>::new();
        for rule in live_rules(atom, self.ground) {
            let mut body: SmallVec<[Signal; 4]> = rule.premises.iter().map(|&premise| self.atom(premise)).collect();
            if rule.needed < body.len() {
                self.call.check_memory(Program::cost_of_count(rule.needed, body.len()) * VERTEX_BYTES)?;
                body = smallvec::smallvec![self.program.at_least(rule.needed, &body)];
            }
            bodies.push(body);
        }
        self.program.define(vertex, bodies);
        Ok(())
    }

    /// Each exception must fail. Its `unproven` then cancels out, so what only waits for itself is not derived.
    fn define_forall(&mut self, exceptions: AtomId, vertex: Signal) {
        let mut body = Vec::new();
        for rule in live_rules(exceptions, self.ground) {
            let failures: SmallVec<[Signal; 4]> = rule.premises.iter().map(|&premise| !self.atom(premise)).collect();
            body.push(self.program.at_least(failures.len() + 1 - rule.needed, &failures));
        }
        self.program.define(vertex, [body]);
    }

    /// Refuses a state of a network's variable that has no probability. Its `andor(1,1)` alone would never derive it.
    fn check_belief(&self, atom: AtomId) -> Result<(), Stop> {
        let Some(event) = self.ground.formula(atom).filter(|_| !self.variables.is_empty()) else { return Ok(()) };
        let Some((index, literal)) = self.network.place(event) else { return Ok(()) };
        if !self.variables.get(&index).is_some_and(|placed| placed.vague.contains(&literal.state)) {
            return Ok(());
        }
        let event = self.call.term(event.unnegated());
        let failure = Failure::coded(codes::NO_BELIEF, format!("the rules rest on {event}, which has no belief"));
        Err(failure.with_hint("only one of a variable's states may go without a prior or rows").into())
    }

    fn oppose(&mut self, atom: AtomId) {
        let (Some(formula), Some(opposite)) = (self.ground.formula(atom), self.ground.opposite(atom)) else { return };
        let both = [self.atom(atom), self.atom(opposite)];
        if !formula.is_negated() && both[1] != Signal::FALSE {
            self.clashes.push((formula, both));
        }
    }
}
