//! The beliefs that an answer rests on: observations, stated data, and what makes a part or a derived column.

use belfrog::{Account, Argument, Call, Form, Stop, Term, Value};
use hashbrown::HashSet;

use crate::plugins::evidence_of::evidence_case;
use crate::plugins::generative::data::{Catalog, Data, StatedData, View};
use crate::plugins::generative::ground_atoms::value_of;
use crate::plugins::generative::premises::Premises;
use crate::plugins::generative::questions::{Request, Subject};
use crate::plugins::pending::Pending;

/// The symbols and numbers in a question. An atom whose head is not among them has no bearing on it.
struct Vocabulary<'a> {
    words: HashSet<Term<'a>>,
    /// A quantifier ranges over the arguments of all atoms.
    has_variable: bool,
}

impl<'a> Vocabulary<'a> {
    fn of(mut pending: Vec<Term<'a>>) -> Self {
        let mut words = HashSet::new();
        let mut has_variable = false;
        while let Some(term) = pending.pop().map(Term::unnegated) {
            has_variable |= term.form() == Some(Form::Variable);
            if words.insert(term) {
                pending.extend(term.parts());
            }
        }
        words.retain(|term| term.form().is_none());
        Self { words, has_variable }
    }

    fn may_read(&self, mut atom: Term<'a>) -> bool {
        while let Some(head) = atom.parts().next() {
            atom = head;
        }
        self.has_variable || self.words.contains(&atom)
    }
}

/// The request must have been posed, so that the columns which it needs are derived.
pub fn cite<'a>(
    call: &mut Call<'a>,
    data: &Data,
    request: &Request<'a, '_>,
    account: &mut Account,
) -> Result<(), Stop> {
    for member in request.premises.members() {
        if let Some(case) = evidence_case(member) {
            cite_all(call, "Observed", [case.into(), Argument::ANY], |_| true, account)?;
        }
    }
    let Premises { mut formulas, rows } = Premises::gather(call, Catalog::of(call), request.premises)?;
    if let Subject::Formula(term) | Subject::Values(term) | Subject::Column(term) = request.subject {
        formulas.push(term);
    }
    let vocabulary = Vocabulary::of(formulas);
    match data {
        Data::Stated(facts) => cite_data(call, facts, &vocabulary, account),
        Data::Table(view) => {
            let names =
                vocabulary.words.iter().map(|word| word.as_symbol().map_or_else(|| word.to_string(), str::to_owned));
            let named: HashSet<usize> = names.filter_map(|name| view.position(&name)).collect();
            let kept = view.list(view.kept(call)?);
            let is_read = |position| vocabulary.has_variable || !rows.is_empty() || named.contains(&position);
            cite_rows(call, view, &kept, is_read, account)?;
            let has_bins = matches!(request.subject, Subject::Column(_)) || !rows.is_empty();
            for position in (0..view.columns().len()).filter(|&position| has_bins && is_read(position)) {
                cite_bins(call, view, position, account)?;
            }
            for (source, row) in &rows {
                cite_rows(call, source, &[*row], |_| true, account)?;
            }
            Ok(())
        }
        Data::AllModels => Ok(()),
    }
}

fn cite_all<'a>(
    call: &mut Call<'a>,
    predicate: &str,
    arguments: impl IntoIterator<Item = Argument>,
    is_wanted: impl Fn(&[Term<'a>]) -> bool,
    account: &mut Account,
) -> Result<(), Stop> {
    let found = call.all(predicate, arguments)?;
    let mut rows: Vec<_> = found.iter().filter(|row| is_wanted(row)).collect();
    rows.sort_unstable();
    for row in rows {
        let arguments = row.iter().map(|&term| value_of(term)).collect::<Result<Vec<_>, _>>()?;
        account.because(Value::apply(predicate, arguments));
    }
    Ok(())
}

fn cite_data<'a>(
    call: &mut Call<'a>,
    facts: &StatedData,
    vocabulary: &Vocabulary<'a>,
    account: &mut Account,
) -> Result<(), Stop> {
    let name = call.argument(0);
    let counted = HashSet::<_>::from_iter(facts.names.iter().copied());
    let pattern = |arity| [name.into(), Argument::ANY, Argument::ANY].into_iter().take(arity);
    cite_all(call, "Datum", pattern(2), |row| counted.contains(&row[1].id()), account)?;
    cite_all(call, "Datum", pattern(3), |_| true, account)?;
    let is_read =
        |row: &[Term<'a>]| counted.contains(&row[1].id()) && !row[2].is_negated() && vocabulary.may_read(row[2]);
    cite_all(call, "TrueIn", pattern(3), is_read, account)
}

/// Cites the rows that a column's bins were cut from, if those are a wider table's.
fn cite_bins(call: &mut Call<'_>, view: &View, position: usize, account: &mut Account) -> Result<(), Stop> {
    let Some(binning) = view.binning(position) else { return Ok(()) };
    let owner = Catalog::of(call).table_called(call, &binning.table)?;
    if owner.name == view.name {
        return Ok(());
    }
    let position = owner.require(&view.columns()[position].0)?;
    let kept = owner.list(owner.kept(call)?);
    cite_rows(call, &owner, &kept, |other| other == position, account)
}

/// Cites what puts these rows in a part, and their cells in the derived columns.
fn cite_rows(
    call: &mut Call<'_>,
    view: &View,
    rows: &[usize],
    is_read: impl Fn(usize) -> bool,
    account: &mut Account,
) -> Result<(), Stop> {
    for predicate in view.filters() {
        for row in rows.iter() {
            account.because(Value::apply(predicate, [row + 1]));
        }
    }
    let mut pending = Pending::default();
    for predicate in (0..view.columns().len()).filter(|&at| is_read(at)).filter_map(|at| view.used_predicate(at)) {
        for row in rows {
            pending.ready(cite_all(call, predicate, [(row + 1).into(), Argument::ANY], |_| true, account))?;
        }
    }
    pending.finish()
}
