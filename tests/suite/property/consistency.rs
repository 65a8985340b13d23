//! The engine against itself: an answer is the same in any order of the rules, whichever arguments the question
//! gives, and when it is asked as it was printed.

use std::collections::BTreeSet;

use super::check::{Row, ask, fresh, guarded, rows};
use super::generate::{Feature, Generator};
use super::tally::{Most, Tally};
use super::{mixes, shuffle_parts, shuffled, text};
use crate::naive::{Bindings, Model, Statement, Term};
use crate::panel::Panel;

/// How many answers to each question are asked again.
const SAMPLE: usize = 3;

/// The answers, or the reason for a refusal.
fn outcome(kb: &mut Panel, question: &Term, both_sides: bool) -> Result<BTreeSet<Row>, String> {
    ask(kb, question, both_sides).map(BTreeSet::from_iter).map_err(|fault| fault.sort)
}

fn try_seed(seed: u64, features: &[Feature], tally: &mut Tally) {
    let mut generator = Generator::new(seed, features);
    let program = generator.program();
    let (open_questions, questions) = (generator.open_questions(&[]), generator.questions(&Model::default()));
    let rng = &mut generator.rng;
    let script = shuffled(&program, rng);
    let (mut first, mut second, script) = (fresh(&program), fresh(&script), text(&script));
    for question in open_questions {
        // The second loop has these questions too, and compares and counts their refusals.
        let Ok(all) = ask(&mut first, &question, true) else { continue };
        let names = Vec::from_iter(question.free_variables());
        for (_, values) in rng.choose_multiple(&all, SAMPLE) {
            let (given, open): (Vec<_>, Vec<_>) = (0..names.len()).partition(|_| rng.bool());
            // A symbol prints as its name, so this puts each value in as the engine spelled it.
            let bindings: Bindings = given.iter().map(|&at| (names[at].clone(), Term::symbol(&values[at]))).collect();
            let fitting = all.iter().filter(|(_, row)| given.iter().all(|&at| row[at] == values[at]));
            let rest = |(holds, row): &Row| (*holds, open.iter().map(|&at| row[at].clone()).collect());
            let asked = question.instance(&bindings);
            assert_eq!(outcome(&mut second, &asked, true), Ok(fitting.map(rest).collect()), "{script}{asked}?");
        }
    }
    for asked in &questions {
        let Statement::Ask(question, both_sides) = asked else { continue };
        let answers = guarded(|| first.ask(&format!("{question}{}", if *both_sides { "?" } else { "" })));
        for answer in rng.choose_multiple(answers.iter().flat_map(|answers| answers.iter()), SAMPLE) {
            assert_eq!(second.count(&answer.to_string()).unwrap(), 1, "{script}{asked}\nask {answer}");
        }
        let given = answers.map(|answers| rows(&answers));
        tally.count(&given);
        let mut reordered = question.clone();
        shuffle_parts(&mut reordered, rng);
        let given = given.map(BTreeSet::from_iter).map_err(|fault| fault.sort);
        assert_eq!(outcome(&mut second, &reordered, *both_sides), given, "{script}{asked}");
    }
}

fn consistent(features: &[Feature], most: Most) {
    let tally = Tally::of(6, |seed, tally| {
        try_seed(seed, features, tally);
        Ok(())
    });
    tally.assert_within(most);
}

mixes! {
    consistent;
    terms, 0, 0: Functions NegatedArguments Sets Concatenation;
    arithmetic, 0, 0: Arithmetic Comparisons Unproven;
    connectives, 0, 0: Connectives;
    nexists, 0, 0: Nexists Comparisons;
    folds, 0, 0: Folds Unproven Arithmetic MissingValues;
    higher_order, 0, 0: PredicateVariables PropositionVariables;
    best_values, 0, 0: Closures KeepBest Folds;
}
