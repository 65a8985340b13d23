//! From a call's arguments to the questions that a pass over the data answers.

use std::sync::Arc;

use belfrog::{Call, Code, Diagnostic, Stop, Term, Value};

use super::atoms::{Atoms, BoundColumns, FactAtoms, ModelAtoms, TableAtoms};
use super::classes::Classes;
use super::data::{Catalog, Data, StatedData, View, name_of};
use super::formula_to_circuit::CircuitBuilder;
use super::ground_atoms::value_of;
use super::premises::Premises;
use super::scan::{Circuit, Literal, Question, Weights};
use super::text_among_numbers::{self, Probe};
use super::{codes, conclusion_instances};

/// About how many bytes one of a column's values takes in the tallies and the answers.
const ROOM_PER_CLASS: usize = 400;

/// What a call wants to know about each datum, besides the premises that it fails.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Nothing,
    Formula(Term<'a>),
    Column(Term<'a>),
}

impl<'a> Subject<'a> {
    fn formula(self) -> Option<Term<'a>> {
        if let Self::Formula(formula) = self { Some(formula) } else { None }
    }
}

pub struct Request<'a> {
    pub subject: Subject<'a>,
    pub premises: Term<'a>,
    /// Whether [`Posed::premises`] is wanted.
    pub names_premises: bool,
}

pub struct Posed {
    /// With the premises and the data that count, but as yet no window.
    pub questions: Vec<Question>,
    pub classes: Classes,
    pub weights: Arc<Weights>,
    pub premises: Vec<Value>,
    pub probes: Vec<Probe>,
}

/// The circuit that calls on one data set share.
#[derive(Default)]
pub struct Workbench {
    pub circuit: Circuit,
    bindings: BoundColumns,
}

fn question(premises: Vec<Literal>, class: Vec<Literal>) -> Question {
    Question {
        premises,
        class,
        members: Literal::TRUE,
        complete: Literal::TRUE,
        excluded: Vec::new(),
        is_strict: false,
        window: 0,
        lists_subsets: false,
    }
}

fn no_column(call: &Call<'_>, name: &Value) -> Stop {
    Stop::coded(Code::UNKNOWN_COLUMN, format!("{} has no column {name}: no atom is {name}(value)", call.argument(0)))
}

impl Workbench {
    /// The instances of a conclusion that has holes.
    pub fn instances<'a>(
        &mut self,
        call: &mut Call<'a>,
        catalog: &Catalog,
        data: &Data,
        pattern: Term<'a>,
        premises: Term<'a>,
    ) -> Result<Vec<Value>, Stop> {
        match data {
            Data::Table(view) => {
                conclusion_instances::instances(call, &mut TableAtoms::new(view, &mut self.bindings), pattern)
            }
            Data::Stated(facts) => conclusion_instances::instances(call, &mut FactAtoms(facts), pattern),
            Data::AllModels => {
                let formulas = Premises::gather(call, catalog, premises)?.formulas;
                conclusion_instances::instances(
                    call,
                    &mut ModelAtoms::new(formulas.into_iter().chain([pattern]))?,
                    pattern,
                )
            }
        }
    }

    pub fn pose<'a>(
        &mut self,
        call: &mut Call<'a>,
        catalog: &Catalog,
        data: &Data,
        request: &Request<'a>,
    ) -> Result<Posed, Stop> {
        let premises = Premises::gather(call, catalog, request.premises)?;
        let mut named = Vec::new();
        if request.names_premises {
            for &formula in &premises.formulas {
                named.push(value_of(formula)?);
            }
        }
        let mut probes = Vec::new();
        let ((questions, classes), weights) = match data {
            Data::Table(view) => {
                (self.on_table(call, view, request, &premises, &mut named, &mut probes)?, Arc::clone(view.weights()))
            }
            Data::Stated(facts) => {
                if let Some(note) = &facts.note {
                    call.report(Diagnostic::note(codes::UNSEEN_IN_DATA, note));
                }
                (self.on_facts(call, facts, request.subject, &premises)?, Arc::clone(&facts.weights))
            }
            Data::AllModels => {
                let mut atoms = ModelAtoms::new(premises.formulas.iter().copied().chain(request.subject.formula()))?;
                (self.on_atoms(call, &mut atoms, request.subject, &premises)?, Arc::new(atoms.weights()))
            }
        };
        Ok(Posed { questions, classes, weights, premises: named, probes })
    }

    fn compile<'a>(
        &mut self,
        call: &mut Call<'a>,
        atoms: &mut dyn Atoms,
        formulas: &[Term<'a>],
    ) -> Result<Vec<Literal>, Stop> {
        let data = call.argument(0);
        CircuitBuilder::new(call, &mut self.circuit, atoms).compile(formulas, data)
    }

    fn on_atoms<'a>(
        &mut self,
        call: &mut Call<'a>,
        atoms: &mut dyn Atoms,
        subject: Subject<'a>,
        premises: &Premises<'a>,
    ) -> Result<(Vec<Question>, Classes), Stop> {
        premises.refuse_rows(call.argument(0))?;
        let literals = self.compile(call, atoms, &premises.formulas)?;
        let name = match subject {
            Subject::Nothing => return Ok((vec![question(literals, Vec::new())], Classes::Truth)),
            Subject::Formula(formula) => {
                return Ok((vec![question(literals, self.compile(call, atoms, &[formula])?)], Classes::Truth));
            }
            Subject::Column(name) => value_of(name)?,
        };
        let values = atoms.values(call, &Value::apply(&name, [0]), 0)?;
        if values.is_empty() {
            return Err(no_column(call, &name));
        }
        let mut questions = Vec::new();
        for value in &values {
            let class = atoms.atom(call, &mut self.circuit, &Value::apply(&name, [value]))?;
            questions.push(question(literals.clone(), vec![class.unwrap_or(Literal::FALSE)]));
        }
        Ok((questions, Classes::Values(values)))
    }

    fn on_facts<'a>(
        &mut self,
        call: &mut Call<'a>,
        facts: &StatedData,
        subject: Subject<'a>,
        premises: &Premises<'a>,
    ) -> Result<(Vec<Question>, Classes), Stop> {
        let Subject::Column(name) = subject else {
            return self.on_atoms(call, &mut FactAtoms(facts), subject, premises);
        };
        let (mut questions, _) = self.on_atoms(call, &mut FactAtoms(facts), Subject::Nothing, premises)?;
        let name = value_of(name)?;
        let attribute = facts.attribute(&name);
        if attribute.values.is_empty() {
            return Err(no_column(call, &name));
        }
        questions[0].class = attribute.planes.iter().map(|plane| self.circuit.dense(plane)).collect();
        Ok((questions, Classes::Sets(attribute)))
    }

    fn on_table<'a>(
        &mut self,
        call: &mut Call<'a>,
        view: &View,
        request: &Request<'a>,
        premises: &Premises<'a>,
        named: &mut Vec<Value>,
        probes: &mut Vec<Probe>,
    ) -> Result<(Vec<Question>, Classes), Stop> {
        let data = call.argument(0);
        let circuit = &mut self.circuit;
        let members = view.members(call)?.map_or(Literal::TRUE, |members| circuit.dense(members));
        let mut atoms = TableAtoms::new(view, &mut self.bindings);
        let (class, classes) = match request.subject {
            Subject::Nothing => (Vec::new(), Classes::Truth),
            Subject::Formula(formula) => {
                (CircuitBuilder::new(call, circuit, &mut atoms).compile(&[formula], data)?, Classes::Truth)
            }
            Subject::Column(name) => {
                let position = view.require(&name_of(&value_of(name)?).unwrap_or_else(|| name.to_string()))?;
                let seen = view.seen(call, position)?;
                let bound = atoms.mention(call, circuit, position)?;
                call.check_memory(bound.column.room_for_values(ROOM_PER_CLASS))?;
                (bound.planes.to_vec(), Classes::Codes(Arc::clone(&bound.column), Arc::clone(seen)))
            }
        };
        let concluded: Vec<_> = atoms.mentioned.iter().copied().collect();
        let mut literals = CircuitBuilder::new(call, circuit, &mut atoms).compile(&premises.formulas, data)?;
        let mut excluded = Vec::new();
        for (source, row) in &premises.rows {
            atoms.row(call, circuit, (source, *row), &concluded, |literal, column, value| {
                literals.push(literal);
                if request.names_premises {
                    named.push(Value::apply(column, [value]));
                }
            })?;
            if source.shares_rows_with(view) {
                excluded.push(*row);
            }
        }
        let complete = circuit.all(std::mem::take(&mut atoms.needed));
        let mut question = Question { members, complete, excluded, ..question(literals, class) };
        let formulas = (request.subject.formula(), &premises.formulas[..]);
        *probes = text_among_numbers::set_aside(call, circuit, &mut atoms, formulas, &mut question)?;
        Ok((vec![question], classes))
    }
}
