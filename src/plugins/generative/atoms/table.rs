//! Atoms over a table: `odor(f)`, `rain` and `Greater(age,60)`.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use belfrog::procedure::Failure;
use belfrog::{Call, Code, Diagnostic, Stop, Term, Value};
use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::comparison_sides::Side;
use super::{Atoms, Circuit, Literal};
use crate::plugins::comparison::Comparison;
use crate::plugins::generative::codes;
use crate::plugins::generative::data::column::{Column, kind, order, truth};
use crate::plugins::generative::data::{Source, View, name_of};
use crate::plugins::generative::ground_atoms::{as_comparison, atoms_in, split, value_of};

/// A column as inputs of a circuit.
pub struct Bound {
    pub column: Arc<Column>,
    pub planes: SmallVec<[Literal; 4]>,
    present: Literal,
}

/// What the questions of one circuit share.
#[derive(Default)]
pub struct Bindings {
    columns: Vec<Option<Bound>>,
    /// For a table that gives rows as evidence, the positions of each column that both have: there, then here.
    pairs: HashMap<String, Arc<[(usize, usize)]>>,
}

pub struct TableAtoms<'a> {
    view: &'a View,
    bindings: &'a mut Bindings,
    /// The columns that the formulas so far mention.
    pub mentioned: HashSet<usize>,
    /// What a row must have, to be a complete world for them.
    pub needed: Vec<Literal>,
    /// The comparisons so far that meet cells which have no order with their other side.
    pub undecided: Vec<Undecided>,
    /// A bit for each of those, which says whether it is taken to hold in such rows.
    pub assumed: usize,
}

/// A comparison that has no answer in some rows.
pub struct Undecided {
    test: (Comparison, [Side; 2]),
    /// Each column that is to blame, and the rows in which it is.
    pub rows: Vec<(usize, Literal)>,
}

/// The codes of the values that have an order with this one.
fn comparable(column: &Column, value: &Value) -> Range<usize> {
    let start = |wanted| column.values.partition_point(|other| kind(other) < wanted);
    start(kind(value).min(2))..start((kind(value) + 1).min(2))
}

impl<'a> TableAtoms<'a> {
    pub fn new(view: &'a View, bindings: &'a mut Bindings) -> Self {
        bindings.columns.resize_with(view.columns().len(), || None);
        Self { view, bindings, mentioned: HashSet::new(), needed: Vec::new(), undecided: Vec::new(), assumed: 0 }
    }

    #[inline]
    fn bind(&mut self, call: &mut Call<'_>, circuit: &mut Circuit, position: usize) -> Result<&Bound, Stop> {
        let bound = match &mut self.bindings.columns[position] {
            Some(bound) => bound,
            unbound => {
                let column = Arc::clone(self.view.column(call, position)?);
                let planes = column.planes.iter().map(|plane| circuit.dense(plane)).collect();
                let present = column.present.as_ref().map_or(Literal::TRUE, |present| circuit.dense(present));
                unbound.insert(Bound { column, planes, present })
            }
        };
        if bound.present != Literal::TRUE {
            self.needed.push(bound.present);
        }
        Ok(bound)
    }

    pub fn mention(&mut self, call: &mut Call<'_>, circuit: &mut Circuit, position: usize) -> Result<&Bound, Stop> {
        if self.mentioned.insert(position)
            && let (name, Source::Predicate(predicate)) = &self.view.columns()[position]
            && self.view.column(call, position)?.values.is_empty()
        {
            call.report(Diagnostic::note(
                codes::UNSEEN_IN_DATA,
                format!("the column {name} is empty: no row i has {predicate}(i,value)"),
            ));
        }
        self.bind(call, circuit, position)
    }

    /// A column's name, its values, and the bits of their codes.
    pub fn cells(
        &mut self,
        call: &mut Call<'_>,
        circuit: &mut Circuit,
        position: usize,
    ) -> Result<(String, Arc<Column>, Vec<Literal>), Stop> {
        let name = self.view.columns()[position].0.clone();
        let bound = self.bind(call, circuit, position)?;
        Ok((name, Arc::clone(&bound.column), bound.planes.to_vec()))
    }

    /// The cells of another table's row as premises, each with its column there, less the `skipped` columns here.
    pub fn row(
        &mut self,
        call: &mut Call<'_>,
        circuit: &mut Circuit,
        (source, row): (&View, usize),
        skipped: &[usize],
        mut premise: impl FnMut(Literal, &str, &Value),
    ) -> Result<(), Stop> {
        let view = self.view;
        let pairs = Arc::clone(self.bindings.pairs.entry_ref(&source.name).or_insert_with(|| {
            let pair = |(there, (name, _)): (usize, &(String, _))| Some((there, view.position(name)?));
            let pairs = source.columns().iter().enumerate().filter_map(pair);
            pairs.filter(|&(there, here)| !source.is_weight(there) && !view.is_weight(here)).collect()
        }));
        if pairs.is_empty() {
            call.report(Diagnostic::note(
                codes::UNSEEN_IN_DATA,
                format!("{} and {} have no column in common", source.name, view.name),
            ));
        }
        for &(there, here) in pairs.iter().filter(|(_, here)| !skipped.contains(here)) {
            let column = source.column(call, there)?;
            let Some(code) = column.code(row) else { continue };
            let bound = self.bind(call, circuit, here)?;
            let literal =
                bound.column.translate(column, code).map_or(Literal::FALSE, |code| circuit.equal(&bound.planes, code));
            premise(literal, &source.columns()[there].0, &column.values[code]);
        }
        Ok(())
    }

    fn require(&self, name: &Value) -> Result<usize, Stop> {
        self.view.require(&name_of(name).unwrap_or_else(|| name.to_string()))
    }

    fn has_value(
        &mut self,
        call: &mut Call<'_>,
        circuit: &mut Circuit,
        position: usize,
        value: &Value,
    ) -> Result<Option<Literal>, Stop> {
        let seen = self.view.seen(call, position)?;
        let bound = self.mention(call, circuit, position)?;
        Ok(bound.column.find(value).filter(|&code| seen[code]).map(|code| circuit.equal(&bound.planes, code)))
    }

    fn says_yes(&mut self, call: &mut Call<'_>, circuit: &mut Circuit, name: &Value) -> Result<Literal, Stop> {
        let bound = self.mention(call, circuit, self.require(name)?)?;
        let values = &bound.column.values;
        if bound.column.truths.is_none() {
            let example = values.iter().find(|value| truth(value).is_none()).unwrap_or(&values[0]);
            let comparing =
                if kind(example) == 0 { format!(", or compare it, as in Greater({name},0)") } else { String::new() };
            return Err(Failure::coded(
                codes::INVALID_QUERY,
                format!("{name} is not a yes/no column: it has the value {example}"),
            )
            .with_hint(format!("name a value, as in {name}({example}){comparing}"))
            .into());
        }
        Ok(bound.column.find_truth(true).map_or(Literal::FALSE, |code| circuit.equal(&bound.planes, code)))
    }

    /// Where a comparison holds, given where it surely does and where it has no answer.
    fn assuming(&mut self, circuit: &mut Circuit, holds: Literal, undecided: Undecided) -> Literal {
        let rows = circuit.any(undecided.rows.iter().map(|&(_, rows)| rows));
        let known = self.undecided.iter().take(usize::BITS as usize).position(|other| other.test == undecided.test);
        let index = known.unwrap_or(self.undecided.len());
        self.undecided.extend(known.is_none().then_some(undecided));
        let is_assumed = self.assumed.checked_shr(index as u32).is_some_and(|bits| bits & 1 == 1);
        if is_assumed { circuit.any([holds, rows]) } else { circuit.all([holds, !rows]) }
    }

    fn compare(
        &mut self,
        call: &mut Call<'_>,
        circuit: &mut Circuit,
        comparison: Comparison,
        sides: [Side; 2],
    ) -> Result<Option<Literal>, Stop> {
        match sides {
            [Side::Column(left), Side::Column(right)] => {
                self.compare_columns(call, circuit, comparison, [left, right]).map(Some)
            }
            [Side::Column(position), Side::Value(value)] => {
                self.compare_with(call, circuit, comparison, position, value)
            }
            [Side::Value(value), Side::Column(position)] => {
                self.compare_with(call, circuit, comparison.reversed(), position, value)
            }
            [Side::Value(left), Side::Value(right)] => match [&left, &right].into_iter().find(|side| kind(side) > 0) {
                Some(name) => self.require(name).map(|_| None),
                None => Ok(comparison.test(&left, &right).map(Literal::constant)),
            },
        }
    }

    fn compare_with(
        &mut self,
        call: &mut Call<'_>,
        circuit: &mut Circuit,
        comparison: Comparison,
        position: usize,
        value: Value,
    ) -> Result<Option<Literal>, Stop> {
        let bound = self.mention(call, circuit, position)?;
        let (column, planes) = (Arc::clone(&bound.column), bound.planes.clone());
        let codes = comparable(&column, &value);
        let is_misfit = codes.is_empty() && !column.values.is_empty();
        if is_misfit && kind(&value) == 1 && column.truths.is_none() {
            self.require(&value)?;
        }
        if !comparison.is_ordering() {
            let equal = self.has_value(call, circuit, position, &value)?;
            return Ok(if comparison.accepts(Ordering::Equal) {
                equal
            } else {
                Some(!equal.unwrap_or(Literal::FALSE))
            });
        }
        if is_misfit {
            let name = Value::from(&self.view.columns()[position].0);
            let message = format!("{value} can't be compared with the cells of {name}, such as {}", column.values[0]);
            return Err(Failure::coded(codes::INVALID_QUERY, message)
                .with_hint("two numbers have an order, and so have two symbols")
                .into());
        }
        let is_upward = comparison.accepts(Ordering::Greater);
        let cut = column.values.partition_point(|other| comparison.accepts(order(other, &value)) != is_upward);
        let holds = circuit.within(&planes, 0..cut).negated_if(is_upward);
        if codes.len() == column.values.len() {
            return Ok(Some(holds));
        }
        let rows = vec![(position, !circuit.within(&planes, codes))];
        let test = (comparison, [Side::Column(position), Side::Value(value)]);
        Ok(Some(self.assuming(circuit, holds, Undecided { test, rows })))
    }

    fn compare_columns(
        &mut self,
        call: &mut Call<'_>,
        circuit: &mut Circuit,
        comparison: Comparison,
        positions @ [left, right]: [usize; 2],
    ) -> Result<Literal, Stop> {
        let left = Arc::clone(&self.mention(call, circuit, left)?.column);
        let right = Arc::clone(&self.mention(call, circuit, right)?.column);
        let test = |row| {
            let (first, second) = (left.code(row)?, right.code(row)?);
            match (&left.truths, &right.truths) {
                (Some(left), Some(right)) => Some(comparison.accepts(left[first].cmp(&right[second]))),
                _ => comparison.test(&left.values[first], &right.values[second]),
            }
        };
        call.check_memory(self.view.rows())?;
        let [answered, holding] = self.view.outcomes((comparison, positions), test);
        let holds = circuit.dense(&holding);
        let kinds = [&left, &right].into_iter().flat_map(|column| [column.values.first(), column.values.last()]);
        if !comparison.is_ordering() || (0..2).any(|only| kinds.clone().flatten().all(|value| kind(value) == only)) {
            return Ok(holds);
        }
        let (unanswered, mut rows) = (!circuit.dense(&answered), Vec::new());
        for position in positions {
            let bound = self.bind(call, circuit, position)?;
            let is_number = circuit.within(&bound.planes, comparable(&bound.column, &0.into()));
            rows.push((position, circuit.all([unanswered, !is_number])));
        }
        Ok(self.assuming(circuit, holds, Undecided { test: (comparison, positions.map(Side::Column)), rows }))
    }

    /// `Between(low,high,column)`, a range that includes its ends.
    fn between(
        &mut self,
        call: &mut Call<'_>,
        circuit: &mut Circuit,
        [low, high, name]: &[Value; 3],
    ) -> Result<Literal, Stop> {
        let (column, mut conditions) = (Side::column(self.view, name)?, Vec::new());
        for sides in
            [[Side::beside_column(self.view, low)?, column.clone()], [column, Side::beside_column(self.view, high)?]]
        {
            conditions.push(self.compare(call, circuit, Comparison::LessOrEqual, sides)?.unwrap_or(Literal::FALSE));
        }
        Ok(circuit.all(conditions))
    }

    fn seen_values(&self, call: &mut Call<'_>, position: usize) -> Result<Vec<Value>, Stop> {
        let (column, seen) = (self.view.column(call, position)?, self.view.seen(call, position)?);
        // The list doubles as it grows, and is sorted or built upon.
        call.check_memory(3 * column.room_for_values(0))?;
        Ok(column.values.iter().zip(seen.iter()).filter(|(_, seen)| **seen).map(|(value, _)| value.clone()).collect())
    }

    /// The columns that an atom is about.
    fn subjects(&self, atom: &Value) -> Result<Vec<usize>, Stop> {
        match split(atom) {
            (head, [_]) => Ok(vec![self.require(head)?]),
            (_, arguments) => Ok(Side::columns_among(self.view, arguments)),
        }
    }
}

impl Atoms for TableAtoms<'_> {
    fn atom(&mut self, call: &mut Call<'_>, circuit: &mut Circuit, atom: &Value) -> Result<Option<Literal>, Stop> {
        if let Some((comparison, left, right)) = as_comparison(atom) {
            return self.compare(call, circuit, comparison, Side::of(self.view, [left, right])?);
        }
        let (head, arguments) = split(atom);
        match (arguments, arguments.try_into()) {
            ([], _) => self.says_yes(call, circuit, head).map(Some),
            ([value], _) => self.has_value(call, circuit, self.require(head)?, value),
            (_, Ok(arguments)) if *head == "Between".into() => self.between(call, circuit, arguments).map(Some),
            _ => Err(Failure::coded(
                codes::INVALID_QUERY,
                format!("{atom} is not an atom of the table {}", self.view.name),
            )
            .with_hint("write column(value), the name of a yes/no column, or a comparison such as Greater(column,60)")
            .into()),
        }
    }

    fn claims(&self, comparison: &Value, is_bound: [bool; 2]) -> bool {
        split(comparison)
            .1
            .iter()
            .zip(is_bound)
            .any(|(side, is_bound)| !is_bound && Side::surely_names(self.view, side))
    }

    fn constants(&mut self, call: &mut Call<'_>, formula: Term<'_>) -> Result<Arc<[Value]>, Stop> {
        let mut constants = Vec::new();
        for atom in atoms_in([formula]) {
            for position in self.subjects(&value_of(atom)?)? {
                constants.extend(self.seen_values(call, position)?);
            }
        }
        constants.sort_by(order);
        constants.dedup();
        Ok(constants.into())
    }

    fn values(&mut self, call: &mut Call<'_>, atom: &Value, _: usize) -> Result<Vec<Value>, Stop> {
        match self.subjects(atom)?[..] {
            [position, ..] => self.seen_values(call, position),
            [] => Err(Stop::coded(
                Code::UNKNOWN_COLUMN,
                format!("a variable takes its values from a column, but this {} names none", split(atom).0),
            )),
        }
    }

    fn vocabulary(&mut self, call: &mut Call<'_>) -> Result<Vec<Value>, Stop> {
        let mut atoms = Vec::new();
        for (position, (name, _)) in self.view.columns().iter().enumerate().filter(|&(at, _)| !self.view.is_weight(at))
        {
            if self.view.column(call, position)?.truths.is_some() {
                atoms.push(name.into());
            } else {
                atoms.extend(self.seen_values(call, position)?.into_iter().map(|value| Value::apply(name, [value])));
            }
        }
        Ok(atoms)
    }
}
