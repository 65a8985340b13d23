//! Programs with tens of thousands of rows, so that the parallel kernels run.
//!
//! Each predicate of a small program gets one more argument, the number of a copy. The copies never meet, and each
//! takes one of a few sets of facts, so the naive evaluator has only those few small programs to solve.

use std::collections::BTreeSet;

use super::check::{Row, guarded, printed, rows, wanted};
use super::generate::Feature::{self, *};
use super::generate::Generator;
use super::tally::{Most, Tally};
use super::text;
use crate::naive::{Kind, Model, Statement, Term, TooLarge};
use crate::panel::Panel;

const COPIES: usize = 6000;
const FACT_SETS: usize = 3;

/// Generated predicates end in their stratum, and no procedure or function does.
fn in_copy(term: &Term, copy: &Term, column: usize) -> Term {
    match term.predicate().filter(|name| term.kind != Kind::Not && name.ends_with(char::is_numeric)) {
        Some(name) => {
            let mut arguments = term.arguments().to_vec();
            arguments.insert(column.min(arguments.len()), copy.clone());
            Term::atom(name, arguments)
        }
        None => term.kind.clone().of(term.parts.iter().map(|part| in_copy(part, copy, column))),
    }
}

fn formulas(statements: &[Statement]) -> impl Iterator<Item = &Term> {
    statements.iter().filter_map(Statement::formula)
}

fn add_numbers(panel: &mut Panel, predicate: &str, numbers: impl Iterator<Item = usize> + Clone) {
    for (_, kb) in panel.members() {
        kb.add_facts(predicate, numbers.clone().map(|number| [number])).unwrap();
    }
}

fn try_seed(seed: u64, features: &[Feature], tally: &mut Tally) -> Result<(), TooLarge> {
    let mut generator = Generator::new(seed, features);
    let (mut rules, column) = (generator.program(), generator.rng.usize(..3));
    rules.retain(|statement| !matches!(statement, Statement::Assert(_, formula) if formula.is_literal()));
    let fact_sets = [(); FACT_SETS].map(|()| generator.facts());
    let models = fact_sets.iter().map(|facts| Model::new(&[&rules[..], facts].concat(), rules.len() + facts.len()));
    let models: Vec<Model> = models.collect::<Result<_, _>>()?;
    let choices: Vec<usize> = (0..COPIES).map(|_| generator.rng.usize(..FACT_SETS)).collect();

    let (mut kb, copy) = (Panel::new(), Term::variable("copy"));
    add_numbers(&mut kb, "Copy", 0..COPIES);
    for rule in formulas(&rules) {
        kb.tell(&format!("all(copy)(Copy(copy) => {}).", in_copy(rule, &copy, column))).unwrap();
    }
    // The last third of the copies arrives after the first questions.
    for (start, end) in [(0, COPIES * 2 / 3), (COPIES * 2 / 3, COPIES)] {
        for (set, facts) in fact_sets.iter().enumerate() {
            let members = (start..end).filter(|&number| choices[number] == set);
            add_numbers(&mut kb, &format!("Takes{set}"), members);
            for fact in formulas(facts).filter(|_| start == 0) {
                kb.tell(&format!("all(copy)(Takes{set}(copy) => {}).", in_copy(fact, &copy, column))).unwrap();
            }
        }
        let bare = Model::new(&rules, rules.len())?;
        for question in generator.open_questions(&[]) {
            let mut small: Vec<Vec<Row>> = Vec::new();
            for model in models.iter().chain([&bare]) {
                let print = |(holds, row): (bool, Vec<Term>)| (holds, row.iter().map(printed).collect());
                small.push(wanted(model, &question, true)?.into_iter().map(print).collect());
            }
            let mut all = BTreeSet::new();
            for (number, &set) in choices.iter().enumerate() {
                let own = &small[if number < end { set } else { FACT_SETS }];
                all.extend(own.iter().map(|(holds, row)| (*holds, [&[number.to_string()], &row[..]].concat())));
            }
            let asked = format!("{}?", in_copy(&question, &Term::variable("?copy"), column));
            let given = guarded(|| kb.ask(&asked)).map(|answers| rows(&answers));
            tally.count(&given);
            let given = given.unwrap();
            let (count, given) = (given.len(), given.into_iter().collect::<BTreeSet<Row>>());
            assert!(
                given == all && count == all.len(),
                "seed {seed}: {asked} has {count} answers for {}, and differs first at {:?}\n{}",
                all.len(),
                given.symmetric_difference(&all).next(),
                text(&rules),
            );
        }
    }
    Ok(())
}

#[test]
fn many_copies_each_get_the_answers_of_one() {
    let mixes: [&[Feature]; 5] =
        [&[], &[Unproven, Folds, Arithmetic], &[Connectives, Nexists], &[WideRows], &[Functions, Comparisons]];
    let tally = Tally::of(mixes.len() as u64, |seed, tally| try_seed(seed, mixes[seed as usize % mixes.len()], tally));
    tally.assert_within(Most { skipped: 0, refused: 0 });
}
