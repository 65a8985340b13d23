//! The engine against the naive evaluator, on seeded random programs.
//!
//! `BELFROG_SEEDS=100..5000 cargo test --test suite property` tries those seeds in place of the usual few.

mod check;
mod generate;
mod shrink;

use std::collections::BTreeMap;
use std::ops::Range;

use fastrand::Rng;

use crate::naive::{Kind, Model, Statement, Term, TooLarge};
use check::{Fault, check};
use generate::Feature::{self, *};
use generate::Generator;

const USUAL_SEEDS: u64 = 12;
/// A test stops after this many failing seeds.
const MOST_FAULTS: usize = 6;

fn seeds(usual: u64) -> Range<u64> {
    let Ok(text) = std::env::var("BELFROG_SEEDS") else { return 0..usual };
    let range = text.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    range.expect("BELFROG_SEEDS is a range, such as 0..1000")
}

fn text(script: &[Statement]) -> String {
    script.iter().map(|statement| format!("{statement}\n")).collect()
}

/// Puts antecedents, consequents and members in another order.
fn shuffle_parts(term: &mut Term, rng: &mut Rng) {
    if matches!(term.kind, Kind::Group | Kind::AndOr(..) | Kind::Set) {
        rng.shuffle(&mut term.parts);
    }
    term.parts.iter_mut().for_each(|part| shuffle_parts(part, rng));
}

/// The script with its commands first, as before, and the rest in another order.
fn shuffled(script: &[Statement], rng: &mut Rng) -> Vec<Statement> {
    let mut script = script.to_vec();
    let commands = script.iter().take_while(|one| matches!(one, Statement::Uvbr | Statement::Keep(..))).count();
    rng.shuffle(&mut script[commands..]);
    for statement in &mut script {
        if let Statement::Assert(_, formula) | Statement::Ask(formula, _) = statement {
            shuffle_parts(formula, rng);
        }
    }
    script
}

/// Runs one program in three arrangements, and gives the first that fails, shrunk.
fn try_seed(seed: u64, features: &[Feature]) -> Result<Option<(Fault, String)>, TooLarge> {
    let mut generator = Generator::new(seed, features);
    let program = generator.program();
    let questions = generator.questions(&Model::new(&program, program.len())?);
    let rng = &mut generator.rng;
    let some_questions: Vec<_> = questions.iter().filter(|_| rng.u8(..3) == 0).cloned().collect();
    let arrangements = [
        // Bound questions come first, while the engine has only what they demand.
        (1, [program.clone(), questions.clone()].concat()),
        (2, [shuffled(&program, rng), shuffled(&questions, rng)].concat()),
        // Facts and rules arrive between questions.
        (1, [shuffled(&[program, some_questions].concat(), rng), questions].concat()),
    ];
    for (threads, script) in arrangements {
        if let Some(fault) = check(&script, threads)? {
            let (script, fault) = shrink::shrink(script, fault, threads);
            return Ok(Some((fault, format!("; seed {seed}, --threads {threads}\n{}", text(&script)))));
        }
    }
    Ok(None)
}

fn agree(features: &[Feature]) {
    let (seeds, mut skipped, mut faults) = (seeds(USUAL_SEEDS), 0, BTreeMap::new());
    for seed in seeds.clone() {
        // Names the seed even if the engine never returns.
        println!("seed {seed}");
        match try_seed(seed, features) {
            Ok(None) => {}
            Ok(Some((fault, script))) => _ = faults.insert(seed, format!("{script}{} {}\n", fault.sort, fault.detail)),
            Err(TooLarge) => skipped += 1,
        }
        if faults.len() == MOST_FAULTS {
            break;
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.into_values().collect::<Vec<_>>().join("\n"));
    println!("{skipped} of {seeds:?} were too large");
    assert!(skipped <= seeds.count().div_ceil(3), "{skipped} programs were too large for the naive evaluator");
}

macro_rules! agreement {
    ($($name:ident: $($feature:ident)*;)*) => {$(
        #[test]
        fn $name() {
            agree(&[$($feature),*]);
        }
    )*};
}

agreement! {
    plain_rules: ;
    wide_rows: WideRows;
    function_terms: Functions NegatedArguments;
    sets: Sets;
    sets_in_terms: Sets Functions Unproven;
    unrestricted_rules: Unrestricted;
    unrestricted_connectives: Unrestricted Connectives;
    unrestricted_with_unproven: Unrestricted Unproven;
    arithmetic: Arithmetic Comparisons;
    symbols_as_text: Concatenation Comparisons;
    ground_connectives: Ground Connectives;
    ground_wide_connectives: Ground Connectives WideConnectives;
    connectives: Connectives;
    wide_connectives: Connectives WideConnectives;
    connectives_over_terms: Connectives Functions Comparisons;
    connectives_as_data: Connectives ConnectivesAsData;
    rules_as_data: Connectives RulesAsData;
    nexists: Nexists;
    nexists_with_connectives: Nexists Connectives Unproven;
    predicate_variables: PredicateVariables;
    proposition_variables: PropositionVariables;
    higher_order_connectives: PredicateVariables PropositionVariables Connectives;
    uvbr: Uvbr Unproven;
    uvbr_connectives: Uvbr Connectives;
    uvbr_unrestricted: Uvbr Unrestricted;
    unproven: Unproven Comparisons;
    unproven_connectives: Unproven Connectives;
    folds: Folds Comparisons;
    folds_with_the_rest: Folds Unproven Arithmetic Connectives;
    best_values: KeepBest Comparisons;
    best_values_with_the_rest: KeepBest Folds Unproven;
}
