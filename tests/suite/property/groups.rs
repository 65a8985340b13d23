//! Folds whose group nothing else binds, against the same rules with an antecedent that binds it.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::check::{Fault, INFINITE, Row, ask, fresh};
use super::tally::{Most, Tally};
use super::{shuffled, text};
use crate::naive::{Kind, Model, Statement, Term, TooLarge};
use crate::panel::Panel;

/// The last one never has a row.
const GROUPS: [&str; 5] = ["a", "b", "c", "d", "e"];

/// A fold over the facts of one predicate, for each group `g`.
struct Column {
    fold: Term,
    facts: Vec<Term>,
    /// The consequent of a rule of its own, through which it is read.
    view: Option<Term>,
}

impl Column {
    fn new(number: usize, rng: &mut Rng) -> Self {
        let (name, value, group) = (format!("Row{number}"), format!("v{number}"), Term::variable("g"));
        let fact = |_| {
            let values = [Term::symbol(""), Term::decimal(rng.i128(0..3), 0)];
            let (key, value) = (Term::decimal(rng.i128(0..2), 0), values[rng.usize(..6).min(1)].clone());
            Term::atom(&name, [Term::symbol(GROUPS[rng.usize(..4)]), key, value])
        };
        let facts = (0..4).map(fact).collect();
        let key = if rng.bool() { Term::variable(&format!("k{number}")) } else { Kind::Wildcard.of([]) };
        let condition = Term::atom(&name, [group.clone(), key, Term::variable(&value)]);
        let result = Term::variable(&format!("r{number}"));
        let fold = rng.choice(["count", "count", "count", "sum", "sum", "product", "min", "mean"]).unwrap();
        let fold = Kind::Fold(fold, vec![value.into()]).of([Kind::Group.of([condition]), result.clone()]);
        Self { fold, facts, view: rng.bool().then(|| Term::atom(&format!("View{number}"), [group, result])) }
    }
}

fn rule(stratum: usize, antecedents: Vec<Term>, consequent: Term) -> Statement {
    let rule = Term::rule(antecedents.len(), antecedents, vec![consequent]);
    let names = rule.free_variables().into_iter().collect();
    Statement::Assert(stratum, rule.for_all(names))
}

/// The facts, and the rules for `All(g, results...)`, each of which has the `binder` too.
fn program(columns: &[Column], binder: &[Term]) -> Vec<Statement> {
    let (mut program, mut antecedents) = (Vec::new(), binder.to_vec());
    for Column { fold, facts, view } in columns {
        program.extend(facts.iter().map(|fact| Statement::Assert(0, fact.clone())));
        program.extend(view.clone().map(|view| rule(1, [binder, std::slice::from_ref(fold)].concat(), view)));
        antecedents.push(view.as_ref().unwrap_or(fold).clone());
    }
    let results = columns.iter().map(|column| column.fold.parts[1].clone());
    program.push(rule(1, antecedents, Term::atom("All", [Term::variable("g")].into_iter().chain(results))));
    program
}

/// The answers among these groups.
fn wanted(columns: &[Column], groups: &[&Term], question: &Term) -> Result<BTreeSet<Row>, TooLarge> {
    let mut program = program(columns, &[Term::atom("Group", [Term::variable("g")])]);
    program.extend(groups.iter().map(|&group| Statement::Assert(0, Term::atom("Group", [group.clone()]))));
    let answers = Model::new(&program, program.len())?.answers(question)?;
    Ok(answers.iter().map(|row| (true, row.iter().map(Term::to_string).collect())).collect())
}

#[test]
fn an_open_question_lists_each_group_that_has_a_row_in_any_fold() {
    let tally = Tally::of(40, |seed, tally| {
        let (rng, zero) = (&mut Rng::with_seed(seed), Term::decimal(0, 0));
        let columns: Vec<_> = (0..rng.usize(1..=3)).map(|number| Column::new(number, rng)).collect();
        let with_rows: Vec<_> = columns.iter().flat_map(|column| &column.facts).map(|fact| &fact.parts[1]).collect();
        let script = shuffled(&program(&columns, &[]), rng);
        let mut kb = fresh(&script);
        for _ in 0..6 {
            let group = (rng.u8(..3) == 0).then(|| Term::symbol(rng.choice(GROUPS).unwrap()));
            let result = |number| match rng.u8(..6) {
                0 => zero.clone(),
                1 => Term::decimal(rng.i128(1..3), 0),
                _ => Term::variable(&format!("?r{number}")),
            };
            let results: Vec<_> = (0..columns.len()).map(result).collect();
            let question = Term::atom("All", [vec![group.clone().unwrap_or(Term::variable("?g"))], results].concat());
            let counts_nothing = |(column, result): (&Column, &Term)| {
                group.is_none() && matches!(column.fold.kind, Kind::Fold("count", _)) && *result == zero
            };
            let empty_counts = columns.iter().zip(&question.parts[2..]).filter(|&pair| counts_nothing(pair)).count();
            let (given, context) = (ask(&mut kb, &question, false), format!("{}ask {question}", text(&script)));
            tally.count(&given);
            match given {
                Ok(rows) => {
                    let groups = group.as_ref().map_or(with_rows.clone(), |group| vec![group]);
                    assert!(empty_counts < columns.len(), "{context}\nonly groups with no rows are answers");
                    assert_eq!(rows, Vec::from_iter(wanted(&columns, &groups, &question)?), "{context}");
                }
                Err(Fault { sort, detail }) => {
                    assert!(empty_counts > 0 && sort == INFINITE && detail.contains("bind"), "{context}\n{detail}");
                    let afresh = ask(&mut fresh(&shuffled(&script, rng)), &question, false);
                    assert_eq!(afresh.map_err(|fault| fault.sort), Err(sort), "{context}");
                }
            }
        }
        Ok(())
    });
    tally.assert_within(Most { skipped: 0, refused: 1 });
}

#[test]
fn a_variable_that_only_folds_share_is_an_error() {
    let rng = &mut Rng::with_seed(0);
    for count in [2, 2, 3, 3] {
        let folds: Vec<_> = (0..count).map(|number| Column::new(number, rng).fold).collect();
        let totals = Term::atom("Totals", folds.iter().map(|fold| fold.parts[1].clone()));
        let error = Panel::new().tell(&rule(1, folds, totals).to_string()).unwrap_err();
        assert!(error.to_string().contains("`g` occurs in two folds"), "{error}");
    }
}
