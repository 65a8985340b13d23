//! From a call's arguments to the questions that a pass over the data answers.

use std::sync::Arc;

use belfrog::{Call, Code, Diagnostic, Stop, Term, Value};

use super::atoms::{Atoms, BoundColumns, FactAtoms, ModelAtoms, TableAtoms};
use super::classes::Classes;
use super::data::{BinnedColumn, Catalog, Data, StatedData, View, name_of};
use super::formula_to_circuit::CircuitBuilder;
use super::gaps::Gaps;
use super::ground_atoms::value_of;
use super::mu::Mu;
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
    /// Every `name(value)`.
    Values(Term<'a>),
    /// The same, with bins for values if the column is binned.
    Column(Term<'a>),
}

impl<'a> Subject<'a> {
    fn formula(self) -> Option<Term<'a>> {
        if let Self::Formula(formula) = self { Some(formula) } else { None }
    }
}

pub struct Request<'a, 'm> {
    pub subject: Subject<'a>,
    pub premises: Term<'a>,
    pub mu: &'m Mu,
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
    pub gaps: Option<Gaps>,
    /// The column that the classes come from, if they are bins.
    pub binned: Option<Arc<BinnedColumn>>,
}

impl Posed {
    fn new((questions, classes): (Vec<Question>, Classes), weights: Arc<Weights>, premises: Vec<Value>) -> Self {
        Self { questions, classes, weights, premises, probes: Vec::new(), gaps: None, binned: None }
    }
}

/// The circuit that calls on one data set share.
#[derive(Default)]
pub struct Workbench {
    pub circuit: Circuit,
    bindings: BoundColumns,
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
        request: &Request<'a, '_>,
    ) -> Result<Posed, Stop> {
        let premises = Premises::gather(call, catalog, request.premises)?;
        let mut named = Vec::new();
        if request.names_premises {
            for &formula in &premises.formulas {
                named.push(value_of(formula)?);
            }
        }
        match data {
            Data::Table(view) => self.on_table(call, view, request, &premises, named),
            Data::Stated(facts) => {
                if let Some(note) = &facts.note {
                    call.report(Diagnostic::note(codes::UNSEEN_IN_DATA, note));
                }
                let asked = self.on_facts(call, facts, request.subject, &premises)?;
                Ok(Posed::new(asked, Arc::clone(&facts.weights), named))
            }
            Data::AllModels => {
                let mut atoms = ModelAtoms::new(premises.formulas.iter().copied().chain(request.subject.formula()))?;
                let asked = self.on_atoms(call, &mut atoms, request.subject, &premises)?;
                Ok(Posed::new(asked, Arc::new(atoms.weights()), named))
            }
        }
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
            Subject::Nothing => return Ok((vec![Question::new(literals, Vec::new())], Classes::Truth)),
            Subject::Formula(formula) => {
                return Ok((vec![Question::new(literals, self.compile(call, atoms, &[formula])?)], Classes::Truth));
            }
            Subject::Values(name) | Subject::Column(name) => value_of(name)?,
        };
        let values = atoms.values(call, &Value::apply(&name, [0]), 0)?;
        if values.is_empty() {
            return Err(no_column(call, &name));
        }
        let mut questions = Vec::new();
        for value in &values {
            let class = atoms.atom(call, &mut self.circuit, &Value::apply(&name, [value]))?;
            questions.push(Question::new(literals.clone(), vec![class.unwrap_or(Literal::FALSE)]));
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
        let (Subject::Values(name) | Subject::Column(name)) = subject else {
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
        request: &Request<'a, '_>,
        premises: &Premises<'a>,
        mut named: Vec<Value>,
    ) -> Result<Posed, Stop> {
        let data = call.argument(0);
        let circuit = &mut self.circuit;
        let members = view.members(call)?.map_or(Literal::TRUE, |members| circuit.dense(members));
        let mut atoms = TableAtoms::new(view, &mut self.bindings);
        let subject = TableSubject::new(call, circuit, &mut atoms, request.subject)?;
        let concluded: Vec<_> = atoms.mentioned.iter().copied().collect();
        let (mut literals, mut needs) =
            CircuitBuilder::new(call, circuit, &mut atoms).compile_with_needs(&premises.formulas, data)?;
        let mut excluded = Vec::new();
        for (source, row) in &premises.rows {
            atoms.row(call, circuit, (source, *row), &concluded, |cell| {
                if cell.present != Literal::TRUE {
                    needs.push((literals.len(), vec![cell.present]));
                }
                literals.push(cell.literal);
                if request.names_premises {
                    named.push(cell.written());
                }
            })?;
            if source.shares_rows_with(view) && !excluded.contains(row) {
                excluded.push(*row);
            }
        }
        let complete = circuit.all(needs.iter().flat_map(|(_, needed)| needed).chain(&subject.needed).copied());
        let gaps = Gaps::new(circuit, request.mu, &literals, needs, &subject.needed);
        let mut question = Question { members, complete, excluded, ..Question::new(literals, subject.class) };
        let formulas = (request.subject.formula(), &premises.formulas[..]);
        let probes = text_among_numbers::set_aside(call, circuit, &mut atoms, formulas, &mut question, gaps.as_ref())?;
        let posed = Posed::new((vec![question], subject.classes), Arc::clone(view.weights()), named);
        Ok(Posed { probes, gaps, binned: subject.binned, ..posed })
    }
}

/// A [`Subject`] over a table.
struct TableSubject {
    class: Vec<Literal>,
    classes: Classes,
    /// What a row must have, to have a class.
    needed: Vec<Literal>,
    binned: Option<Arc<BinnedColumn>>,
}

impl TableSubject {
    fn new<'a>(
        call: &mut Call<'a>,
        circuit: &mut Circuit,
        atoms: &mut TableAtoms<'_>,
        subject: Subject<'a>,
    ) -> Result<Self, Stop> {
        let (Subject::Values(name) | Subject::Column(name)) = subject else {
            let data = call.argument(0);
            let (class, needs) =
                CircuitBuilder::new(call, circuit, atoms).compile_with_needs(subject.formula().as_slice(), data)?;
            let needed = needs.into_iter().flat_map(|(_, needed)| needed).collect();
            return Ok(Self { class, classes: Classes::Truth, needed, binned: None });
        };
        let view = atoms.view;
        let position = view.require(&name_of(&value_of(name)?).unwrap_or_else(|| name.to_string()))?;
        let seen = view.seen(call, position)?;
        atoms.mention(call, circuit, position)?;
        let needed = atoms.take_needed();
        let bound = match subject {
            Subject::Column(_) => atoms.bind_binned(call, circuit, position)?,
            _ => atoms.bind(call, circuit, position)?,
        };
        call.check_memory(bound.column.room_for_values(ROOM_PER_CLASS))?;
        let seen = bound.binned.as_ref().map_or(seen, |binned| &binned.seen);
        let classes = Classes::Codes(Arc::clone(&bound.column), Arc::clone(seen));
        Ok(Self { class: bound.planes.to_vec(), classes, needed, binned: bound.binned.clone() })
    }
}
