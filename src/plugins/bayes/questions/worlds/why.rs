//! What `why` says of a probability that rules give: the likeliest proofs, down to their draws.

use belfrog::procedure::{AtomId, Basis, Certainty, Source, StepId};
use belfrog::{Account, Call, Form, Number, Stop, Term};
use hashbrown::{HashMap, HashSet};

use super::WorldsQuestion;
use super::proofs::{Cost, Proof, Search, atoms_below, is_leaf};
use crate::plugins::bayes::circuit::Signal;
use crate::plugins::bayes::formula::events_in;
use crate::plugins::bayes::inference::Wide;
use crate::plugins::bayes::network::Network;
use crate::plugins::bayes::network::facts::Row;
use crate::plugins::bayes::questions::listing::first_names;
use crate::plugins::bayes::questions::query::Target;
use crate::plugins::bayes::questions::reach::{as_event, live_rules};
use crate::plugins::bayes::rounding::{POSTERIOR_PLACES, for_answer};
use crate::plugins::interrupt::Interrupt;

/// The most atoms of a formula that get proofs, and the most proofs of each.
const MOST_ATOMS: usize = 4;
const MOST_PROOFS: usize = 3;
/// Events and `unproven`s may depend on each other, so this many proofs get their exact probabilities.
const MOST_CANDIDATES: usize = 12;

impl<'a> WorldsQuestion<'a> {
    /// Says what the answer was found from by some `method`, and cites the chances that were learned.
    pub fn name_draws(&self, method: &str, account: &mut Account) {
        match self.program.draws.len() {
            0 if self.atoms.is_empty() && !self.variables.is_empty() => {}
            0 => account.remark(format!("{method} through the rules")),
            1 => account.remark(format!("{method} over 1 draw")),
            draws => account.remark(format!("{method} over {draws} draws")),
        }
        for fact in &self.learned {
            account.because(fact.clone());
        }
    }

    /// Cites the rules and the draws that take part, where weighing proofs would take exact inference.
    pub fn cite_statements(&self, call: &Call<'a>, account: &mut Account) {
        let rules = self.atoms.keys().flat_map(|&atom| live_rules(atom, self.ground));
        let mut statements: Vec<Term<'a>> = rules.filter_map(|rule| Some(call.term(rule.statement?))).collect();
        statements.sort_unstable();
        statements.dedup();
        if !statements.is_empty() {
            account.remark(format!("by these rules and draws: {}", first_names(statements.iter())));
        }
    }

    /// Shows the likeliest proofs of the derived atoms of a target, and of those that the networks' rows mention.
    pub fn show_proofs(
        &self,
        call: &mut Call<'a>,
        network: &Network,
        target: Target<'a>,
        account: &mut Account,
    ) -> Result<(), Stop> {
        let mut events = self.derived_atoms(vec![target.formula], network)?;
        let caused = self.variables.iter().filter(|index| !self.set_variables.contains(index));
        let rows = caused.flat_map(|&index| network.variable(index).rows.iter());
        let conditions = rows.flat_map(Row::conditions).map(|condition| call.term(condition)).collect();
        let mut parents = self.derived_atoms(conditions, network)?;
        parents.retain(|parent| events.binary_search(parent).is_err());
        events.append(&mut parents);
        for event in events.into_iter().take(MOST_ATOMS) {
            let &[atom] = call.ground_cut(event, self.sources, &self.cut)?.atoms else { continue };
            let denial = self.ground.opposite(atom).filter(|_| target.written == !event);
            self.explain_atom(call, denial.unwrap_or(atom), account)?;
        }
        Ok(())
    }

    /// The atoms in these formulas that are no events of a network, in order.
    fn derived_atoms(&self, mut pending: Vec<Term<'a>>, network: &Network) -> Result<Vec<Term<'a>>, Stop> {
        let variables: HashSet<usize> = self.variables.iter().copied().collect();
        let mut atoms = Vec::new();
        while let Some(formula) = pending.pop() {
            for event in events_in(formula)? {
                match event.as_unproven() {
                    Some(inner) => pending.push(inner),
                    None if network.place(event.id()).is_some_and(|(index, _)| variables.contains(&index)) => {}
                    None => atoms.push(event),
                }
            }
        }
        atoms.sort_unstable();
        atoms.dedup();
        Ok(atoms)
    }

    fn explain_atom(&self, call: &mut Call<'a>, root: AtomId, account: &mut Account) -> Result<(), Stop> {
        let Some(formula) = self.ground.formula(root).map(|formula| call.term(formula)) else { return Ok(()) };
        if self.ground.certainty(root) == Certainty::Always {
            account.because(formula);
            return Ok(());
        }
        if self.ground.source(root) == Source::Cut {
            return Ok(());
        }
        let atoms = atoms_below(root, self.ground);
        let leaves = self.costs_of_leaves(call, &atoms)?;
        let (proofs, is_complete) = Search::new(self.ground, &atoms, &leaves).likeliest(root, MOST_CANDIDATES);
        let mut weighed = Vec::new();
        for proof in proofs {
            let signals: Vec<Signal> = proof.leaves.iter().map(|&leaf| self.signal(leaf)).collect();
            let mut circuit = self.compiled.circuit.clone();
            let all = circuit.all(signals);
            let odds = circuit.posteriors(&[], &[all], &Interrupt::of(call)).ok().flatten();
            weighed.extend(odds.map(|odds| (odds[0][0], proof)).filter(|&(share, _)| share != Wide::ZERO));
        }
        let mut weighed: Vec<(Number, Proof)> =
            weighed.into_iter().map(|(share, proof)| (for_answer(&share.into(), POSTERIOR_PLACES), proof)).collect();
        weighed.sort_by(|one, other| other.0.cmp(&one.0));
        let before = if self.evidence.is_empty() { "" } else { ", before the evidence" };
        match weighed.len() {
            0 if is_complete => account.remark(format!("no world derives {formula}")),
            0 => account.remark(format!("the search found no proof of {formula}")),
            count if count > MOST_PROOFS || !is_complete => {
                let found = if is_complete { "" } else { " that a search has found" };
                account.remark(format!("these are the likeliest proofs of {formula}{found}, and there are more"));
            }
            _ => {}
        }
        for (number, (probability, proof)) in weighed.into_iter().take(MOST_PROOFS).enumerate() {
            for step in self.add_steps(call, root, &proof, account) {
                account.remark_on(step, format!("proof {} has probability {probability}{before}", number + 1));
                account.because_of(step);
            }
        }
        Ok(())
    }

    /// The circuit's signal for an atom that the question rests on.
    fn signal(&self, atom: AtomId) -> Signal {
        match (self.ground.certainty(atom), self.ground.source(atom)) {
            (Certainty::Sometimes, Source::Unproven(denied)) if !self.atoms.contains_key(&atom) => !self.signal(denied),
            (Certainty::Sometimes, _) => {
                self.atoms.get(&atom).map_or(Signal::FALSE, |&vertex| self.compiled.bounds(vertex)[0])
            }
            (certainty, _) => Signal::TRUE.negated_if(certainty == Certainty::Never),
        }
    }

    fn costs_of_leaves(&self, call: &mut Call<'a>, atoms: &[AtomId]) -> Result<HashMap<AtomId, Cost>, Stop> {
        let leaves: Vec<AtomId> = atoms.iter().copied().filter(|&atom| is_leaf(atom, self.ground)).collect();
        let signals: Vec<Signal> = leaves.iter().map(|&leaf| self.signal(leaf)).collect();
        let odds = self.posteriors(call, &[], &signals)?.unwrap_or_default();
        let possible = leaves.into_iter().zip(odds).filter(|(_, odds)| odds[0] != Wide::ZERO);
        Ok(possible.map(|(leaf, odds)| (leaf, Cost((-odds[0].ln()).max(0.0) + 0.0))).collect())
    }

    /// Adds a proof's steps to the account, and returns the last. An atom with no formula gives way to its premises.
    fn add_steps(&self, call: &Call<'a>, root: AtomId, proof: &Proof, account: &mut Account) -> Vec<StepId> {
        let ground = self.ground;
        let formula = |atom: AtomId| ground.formula(atom).map(|formula| call.term(formula));
        let mut shown: HashMap<AtomId, Vec<StepId>> = HashMap::new();
        for (atom, way) in &proof.steps {
            let mut premises = Vec::new();
            for &premise in &way.premises {
                premises.extend(shown.entry(premise).or_insert_with(|| self.leaf_step(call, premise, account)).iter());
            }
            let steps = match (formula(*atom), way.statement) {
                // A draw that is a fact says all that there is to say.
                (Some(own), Some(statement))
                    if premises.len() != 1
                        || !is_drawn_as(own, way.premises.iter().filter_map(|&premise| formula(premise))) =>
                {
                    vec![account.step(own, Basis::Rule(statement), &premises)]
                }
                _ => premises,
            };
            shown.insert(*atom, steps);
        }
        shown.remove(&root).unwrap_or_default()
    }

    fn leaf_step(&self, call: &Call<'a>, atom: AtomId, account: &mut Account) -> Vec<StepId> {
        let basis = match self.ground.source(atom) {
            Source::Member(member) => Basis::Draw(member.statement),
            Source::Unproven(_) => Basis::Unproven,
            Source::Cut => Basis::Intervention,
            _ if as_event(atom, self.ground).is_some() => Basis::Event,
            _ => Basis::Believed,
        };
        Vec::from_iter(self.ground.formula(atom).map(|formula| account.step(call.term(formula), basis, &[])))
    }
}

/// Whether one of the premises is a draw of just this formula.
fn is_drawn_as<'a>(formula: Term<'a>, mut premises: impl Iterator<Item = Term<'a>>) -> bool {
    premises.any(|premise| premise.form() == Some(Form::Draw) && premise.parts().nth(1) == Some(formula))
}
