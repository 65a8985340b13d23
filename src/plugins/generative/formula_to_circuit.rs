//! From a formula to a circuit that says where it is classically true.

use std::sync::Arc;

use belfrog::procedure::Failure;
use belfrog::{Call, Diagnostic, Form, Stop, Term, Value};
use hashbrown::HashMap;

use super::atoms::Atoms;
use super::codes;
use super::gaps::Needs;
use super::ground_atoms::{self, deeper, for_each_choice, is_atom};
use super::limits::MAX_FORMULA_INSTANCES;
use super::scan::{Circuit, Literal};
use crate::plugins::interrupt::poll;

/// Compiles the formulas of one question.
pub struct CircuitBuilder<'a, 'w> {
    call: &'w mut Call<'a>,
    circuit: &'w mut Circuit,
    atoms: &'w mut dyn Atoms,
    scope: Vec<(Term<'a>, Value)>,
    /// What the variables in scope range over.
    constants: Arc<[Value]>,
    /// The formulas outside any quantifier that are done.
    compiled: HashMap<Term<'a>, Literal>,
    /// For each atom as it is written, whether the data have any instance of it.
    is_seen: HashMap<Term<'a>, bool>,
    instances: usize,
    steps: usize,
}

/// How many variables a formula binds.
fn variables(formula: Term<'_>) -> usize {
    formula.form().map_or(0, |form| form.bound_variables(formula.parts().len()))
}

/// How many atoms a formula has once its quantifiers are written out.
fn instances<'a>(formula: Term<'a>, constants: usize, known: &mut HashMap<Term<'a>, usize>) -> usize {
    let formula = formula.unnegated();
    if is_atom(formula) {
        return 1;
    }
    if let Some(&count) = known.get(&formula) {
        return count;
    }
    let parts = formula.parts().skip(variables(formula));
    let once = deeper(|| parts.map(|part| instances(part, constants, known)).fold(0, usize::saturating_add));
    let count = once.saturating_mul(constants.saturating_pow(variables(formula) as u32));
    known.insert(formula, count);
    count
}

impl<'a, 'w> CircuitBuilder<'a, 'w> {
    pub fn new(call: &'w mut Call<'a>, circuit: &'w mut Circuit, atoms: &'w mut dyn Atoms) -> Self {
        Self {
            call,
            circuit,
            atoms,
            scope: Vec::new(),
            constants: Arc::default(),
            compiled: HashMap::new(),
            is_seen: HashMap::new(),
            instances: 0,
            steps: 0,
        }
    }

    /// A literal for each formula. `data` is the name for notes.
    pub fn compile(self, formulas: &[Term<'a>], data: Term<'a>) -> Result<Vec<Literal>, Stop> {
        Ok(self.compile_with_needs(formulas, data)?.0)
    }

    /// The same, and the cells that the formulas need.
    pub fn compile_with_needs(mut self, formulas: &[Term<'a>], data: Term<'a>) -> Result<(Vec<Literal>, Needs), Stop> {
        let mut literals = Vec::new();
        let mut needs = Needs::new();
        for (position, &formula) in formulas.iter().enumerate() {
            literals.push(self.formula(formula)?);
            let needed = self.atoms.take_needed();
            if !needed.is_empty() {
                needs.push((position, needed));
                // A later formula that shares a part with this one must find that part's needs too.
                self.compiled.clear();
            }
        }
        let mut unseen: Vec<_> = self.is_seen.into_iter().filter(|&(_, is_seen)| !is_seen).collect();
        unseen.sort_unstable();
        for (atom, _) in unseen {
            self.call.report(Diagnostic::note(
                codes::UNSEEN_IN_DATA,
                format!("{atom} is never seen in {data}, so it is false in every datum"),
            ));
        }
        Ok((literals, needs))
    }

    fn each(&mut self, formulas: impl Iterator<Item = Term<'a>>) -> Result<Vec<Literal>, Stop> {
        formulas.map(|formula| self.formula(formula)).collect()
    }

    fn formula(&mut self, formula: Term<'a>) -> Result<Literal, Stop> {
        let plain = formula.unnegated();
        let is_closed = self.scope.is_empty();
        let literal = match self.compiled.get(&plain) {
            Some(&literal) if is_closed => literal,
            _ => deeper(|| self.unnegated(plain))?,
        };
        if is_closed {
            self.compiled.insert(plain, literal);
        }
        Ok(literal.negated_if(formula.is_negated()))
    }

    fn unnegated(&mut self, formula: Term<'a>) -> Result<Literal, Stop> {
        let last = || formula.parts().skip(variables(formula));
        match formula.form() {
            _ if is_atom(formula) => self.atom(formula, &ground_atoms::instance(formula, &self.scope)?),
            Some(Form::Group | Form::Set) => self.conjunction(formula.parts()),
            Some(Form::AndOr { min, max }) => {
                let members = self.each(formula.parts())?;
                Ok(self.circuit.between(min as usize, max as usize, members))
            }
            Some(Form::Entails { needed }) => {
                let antecedents = self.each(formula.parts().take(1).flat_map(Term::parts))?;
                let fires = self.circuit.between(needed as usize, usize::MAX, antecedents);
                let consequents = self.conjunction(formula.parts().skip(1))?;
                Ok(self.circuit.any([!fires, consequents]))
            }
            Some(Form::All) => {
                let cases = self.cases(formula, |this| this.conjunction(last()))?;
                Ok(self.circuit.all(cases))
            }
            Some(Form::Nexists { min, max, .. }) => {
                let cases = self.cases(formula, |this| this.conjunction(last()))?;
                Ok(self.circuit.between(min.unwrap_or(0) as usize, max.map_or(usize::MAX, |max| max as usize), cases))
            }
            _ => Err(Failure::coded(
                codes::INVALID_QUERY,
                format!("{formula} is a fold, which is neither true nor false in a datum"),
            )
            .with_hint("count with nexists or andor, or let a rule derive the result as a column or a TrueIn fact")
            .into()),
        }
    }

    fn conjunction(&mut self, formulas: impl Iterator<Item = Term<'a>>) -> Result<Literal, Stop> {
        let members = self.each(formulas)?;
        Ok(self.circuit.all(members))
    }

    /// The body of a quantifier, for each choice of constants.
    fn cases(
        &mut self,
        formula: Term<'a>,
        body: impl Fn(&mut Self) -> Result<Literal, Stop>,
    ) -> Result<Vec<Literal>, Stop> {
        let outer = self.scope.len();
        if outer == 0 {
            self.constants = self.atoms.constants(self.call, formula)?;
            let count = self.constants.len();
            if count == 0 {
                self.call.report(Diagnostic::note(
                    codes::UNSEEN_IN_DATA,
                    format!("the data have no constant for {formula} to range over, so it has no instance"),
                ));
            }
            self.instances = self.instances.saturating_add(instances(formula, count, &mut HashMap::new()));
            if self.instances > MAX_FORMULA_INSTANCES {
                let hint = format!(
                    "each quantified variable ranges over {count} constants; rules can derive a TrueIn fact for a part of the formula"
                );
                return Err(ground_atoms::too_many_instances().with_hint(hint).into());
            }
        }
        let constants = Arc::clone(&self.constants);
        let mut cases = Vec::new();
        for_each_choice(&vec![constants.len(); variables(formula)], |choice| {
            self.steps += 1;
            poll(self.call, self.steps)?;
            self.scope.extend(formula.parts().zip(choice).map(|(variable, &at)| (variable, constants[at].clone())));
            cases.push(body(self)?);
            self.scope.truncate(outer);
            Ok(())
        })?;
        Ok(cases)
    }

    fn atom(&mut self, written: Term<'a>, atom: &Value) -> Result<Literal, Stop> {
        if let Some(atoms) = ground_atoms::without_sets(atom)? {
            self.instances += atoms.len();
            if self.instances > MAX_FORMULA_INSTANCES {
                return Err(ground_atoms::too_many_instances().into());
            }
            let literals = atoms.iter().map(|atom| self.atom(written, atom)).collect::<Result<Vec<_>, _>>()?;
            return Ok(self.circuit.all(literals));
        }
        let is_bound =
            [1, 2].map(|side| written.parts().nth(side).is_some_and(|side| side.form() == Some(Form::Variable)));
        let literal = match ground_atoms::as_comparison(atom) {
            Some((comparison, left, right)) if is_bound.contains(&true) && !self.atoms.claims(atom, is_bound) => {
                comparison.test(left, right).map(Literal::constant)
            }
            _ => self.atoms.atom(self.call, self.circuit, atom)?,
        };
        *self.is_seen.entry(written).or_default() |= literal.is_some();
        Ok(literal.unwrap_or(Literal::FALSE))
    }
}
