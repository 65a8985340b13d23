//! What has been said about each predicate, arranged for finding what bears on one atom.

use belfrog::procedure::{Conclusion, TermId};
use belfrog::{Argument, Call, Stop, Term};
use hashbrown::{HashMap, HashSet};

use super::pattern::{Bindings, Pattern};
use crate::plugins::bayes::network::facts::{PREDICATES, rests_on_beliefs};
use crate::plugins::bayes::statement_atoms::{
    atoms_in, columns_of, formulas_in, is_variable, named_predicate, predicate_of,
};
use crate::plugins::pending::Pending;

/// Formulas by the atoms in them.
#[derive(Default)]
pub struct ByAtom {
    ground: HashMap<Pattern, Vec<TermId>>,
    /// Pairs of an atom with variables or sets, and its formula.
    general: Vec<(TermId, TermId)>,
    /// Those pairs, and the ground ones too.
    all: Vec<(TermId, TermId)>,
}

impl ByAtom {
    fn add(&mut self, atom: Term<'_>, formula: Term<'_>) {
        let pattern = Pattern::of(atom);
        if pattern.is_ground() {
            self.ground.entry(pattern).or_default().push(formula.id());
        } else {
            self.general.push((atom.id(), formula.id()));
        }
        self.all.push((atom.id(), formula.id()));
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The formulas with an atom that may be this one, in either sign, and the bindings that make it so.
    pub fn matching(&self, call: &Call<'_>, atom: &Pattern) -> Vec<(TermId, Bindings)> {
        let atom = atom.unnegated();
        let ground = self.ground.get(&atom).into_iter().flatten();
        let mut found: Vec<_> = ground.map(|&formula| (formula, Bindings::default())).collect();
        for &(other, formula) in if atom.is_ground() { &self.general } else { &self.all } {
            found.extend(Bindings::matching(call.term(other), &atom).map(|bindings| (formula, bindings)));
        }
        found
    }
}

pub struct Entry {
    pub has_facts: bool,
    pub is_procedure: bool,
    pub statements: ByAtom,
    /// The statements that may conclude something from it.
    pub uses: ByAtom,
    /// Whether it rests on beliefs, once that has been asked.
    rests_on_beliefs: Option<bool>,
}

#[derive(Default)]
pub struct StatementIndex {
    entries: HashMap<String, HashMap<usize, Entry>>,
    /// For a variable that a statement concludes, the formulas that it may stand for.
    carried: HashMap<[TermId; 2], Vec<TermId>>,
    /// The formulas that may have been given a prior or rows, by the predicates in them. `None` is for a variable.
    rated: Option<HashMap<Option<(TermId, usize)>, ByAtom>>,
    has_own_beliefs: Option<bool>,
    /// Patterns with unknown parts that are known to match an event.
    pub with_events: HashSet<Pattern>,
    /// For the outline of an atom, whether a statement may conclude it in that sign.
    pub is_concluded: HashMap<Pattern, bool>,
}

impl StatementIndex {
    pub fn entry(&mut self, call: &Call<'_>, name: &str, arity: usize) -> Result<&mut Entry, Stop> {
        Ok(match self.entries.entry_ref(name).or_default().entry(arity) {
            hashbrown::hash_map::Entry::Occupied(known) => known.into_mut(),
            hashbrown::hash_map::Entry::Vacant(unknown) => {
                let definition = call.definition(name, arity)?;
                let mut statements = ByAtom::default();
                let mut conclusions = definition.conclusions();
                // A predicate that holds formulas for a rule to conclude would otherwise nest in itself without end.
                if conclusions.iter().any(|conclusion| takes_formulas_from(conclusion, name, arity)) {
                    conclusions.retain(|conclusion| !is_variable(conclusion.atom));
                }
                for conclusion in conclusions {
                    statements.add(conclusion.atom, conclusion.statement);
                }
                let mut uses = ByAtom::default();
                for premise in definition.premises() {
                    uses.add(premise.atom, premise.statement);
                }
                let has_facts = definition.has_facts();
                let is_procedure = definition.is_procedure();
                unknown.insert(Entry { has_facts, is_procedure, statements, uses, rests_on_beliefs: None })
            }
        })
    }

    /// Whether the predicate is derived from what a network answers, so that a network can't read all of it.
    pub fn rests_on_beliefs(&mut self, call: &Call<'_>, name: &str, arity: usize) -> Result<bool, Stop> {
        let entry = self.entry(call, name, arity)?;
        if entry.rests_on_beliefs.is_none() {
            entry.rests_on_beliefs = Some(rests_on_beliefs(call, name, arity)?);
        }
        Ok(entry.rests_on_beliefs == Some(true))
    }

    /// The connectives and rules that a statement may conclude through a variable.
    pub fn carried<'a>(
        &mut self,
        call: &Call<'a>,
        variable: Term<'a>,
        statement: Term<'a>,
    ) -> Result<Vec<Term<'a>>, Stop> {
        let key = [variable.id(), statement.id()];
        if !self.carried.contains_key(&key) {
            let formulas = formulas_in(call, columns_of(variable, statement))?;
            self.carried.insert(key, formulas.into_iter().map(Term::id).collect());
        }
        Ok(self.carried[&key].iter().map(|&formula| call.term(formula)).collect())
    }

    /// The formulas that may have a prior or rows of their own, and may hold an event of this predicate.
    pub fn rated(&mut self, call: &Call<'_>, predicate: (TermId, usize)) -> Result<Vec<&ByAtom>, Stop> {
        if self.rated.is_none() {
            let mut rated = HashMap::<_, ByAtom>::new();
            for formula in formulas_in(call, PREDICATES.map(|(name, arity)| (name, arity, 0)).to_vec())? {
                for atom in atoms_in(formula) {
                    let predicate = predicate_of(atom).map(|(name, arity)| (name.id(), arity));
                    rated.entry(predicate).or_default().add(atom, formula);
                }
            }
            self.rated = Some(rated);
        }
        Ok([Some(predicate), None].iter().filter_map(|predicate| self.rated.as_ref()?.get(predicate)).collect())
    }

    /// Whether `Bel` may give a belief to an event that has neither a prior nor rows.
    pub fn has_own_beliefs(&mut self, call: &Call<'_>) -> Result<bool, Stop> {
        if self.has_own_beliefs.is_none() {
            let definition = call.definition("Bel", 2)?;
            let is_about_belief =
                |atom: &Term<'_>| matches!(named_predicate(*atom), Some(("P" | "Bel" | "calculatedBel", _)));
            // Such as the rules of `load bayes`.
            let passes_a_belief_on = |atom: Term<'_>, statement: Term<'_>| {
                atom.parts().nth(1).is_some_and(is_variable)
                    && atoms_in(statement).into_iter().filter(is_about_belief).count() > 1
            };
            let mut conclusions = definition.conclusions().into_iter();
            let has_rules = conclusions.any(|conclusion| !passes_a_belief_on(conclusion.atom, conclusion.statement));
            self.has_own_beliefs = Some(definition.has_facts() || has_rules);
        }
        Ok(self.has_own_beliefs == Some(true))
    }

    /// The least matching term, in either sign, that has a prior or rows.
    pub fn with_facts<'a>(&mut self, call: &mut Call<'a>, term: &Argument) -> Result<Option<Term<'a>>, Stop> {
        let mut pending = Pending::default();
        let mut found = Vec::new();
        for (name, arity) in PREDICATES {
            let is_unfinished = name == "P" && self.rests_on_beliefs(call, name, arity)?;
            for signed in [term.clone(), !term.clone()] {
                let arguments = [signed].into_iter().chain(vec![Argument::ANY; arity - 1]);
                let rows = if is_unfinished { call.so_far(name, arguments) } else { call.all(name, arguments) };
                found.extend(pending.ready(rows)?.and_then(|rows| rows.iter().map(|row| row[0]).min()));
            }
        }
        pending.finish().map(|()| found.into_iter().min())
    }

    /// Whether a matching event, in either sign, has a prior, rows or a belief of the user's own.
    pub fn has_belief(&mut self, call: &mut Call<'_>, event: &Argument) -> Result<bool, Stop> {
        let mut has_belief = self.with_facts(call, event)?.is_some();
        if !has_belief && self.has_own_beliefs(call)? {
            for signed in [event.clone(), !event.clone()] {
                has_belief |= !call.so_far("Bel", [signed, Argument::ANY])?.is_empty();
            }
        }
        Ok(has_belief)
    }

    /// Makes the reads that a search makes about an atom.
    pub fn wait_for(&mut self, call: &mut Call<'_>, atom: &Pattern) -> Result<(), Stop> {
        let mut pending = Pending::default();
        pending.ready(self.has_belief(call, &atom.argument()))?;
        pending.ready(call.alternatives(atom.argument()))?;
        pending.ready(call.alternatives(!atom.argument()))?;
        pending.finish()
    }

    /// Whether a rule gives a prior or rows to events that are written like this one, in either sign.
    pub fn is_written_as_event(&mut self, call: &Call<'_>, atom: &Pattern) -> Result<bool, Stop> {
        let atom = atom.unnegated();
        for (name, arity) in PREDICATES {
            for &(conclusion, _) in &self.entry(call, name, arity)?.statements.all {
                let mut events = call.term(conclusion).parts().nth(1).into_iter().flat_map(Term::members);
                if events.any(|event| !is_variable(event) && Bindings::matching(event.unnegated(), &atom).is_some()) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

/// Whether the conclusion is a variable, in a statement that names this predicate.
fn takes_formulas_from(conclusion: &Conclusion<'_>, name: &str, arity: usize) -> bool {
    let is_named = |atom| named_predicate(atom) == Some((name, arity));
    is_variable(conclusion.atom) && atoms_in(conclusion.statement).into_iter().any(is_named)
}
