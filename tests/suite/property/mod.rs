//! The engine against the naive evaluator, on seeded random programs.
//!
//! `BELFROG_SEEDS=100..5000 cargo test --test suite property` tries those seeds in place of the usual few.

mod check;
mod generate;
mod large;
mod proofs;
mod revision;
mod shrink;
mod soundness;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use fastrand::Rng;

use crate::naive::{Kind, Model, Statement, Term, TooLarge};
use check::{Fault, check};
use generate::Feature::{self, *};
use generate::Generator;

const USUAL_SEEDS: u64 = 6;
/// How many programs a test shrinks and prints for each sort of fault.
const MOST_SHOWN: usize = 3;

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

/// The script in another order. A `keep` command stays first, since its rules never finish without it.
fn shuffled(script: &[Statement], rng: &mut Rng) -> Vec<Statement> {
    let mut script = script.to_vec();
    let commands = script.iter().take_while(|one| matches!(one, Statement::Keep(..))).count();
    rng.shuffle(&mut script[commands..]);
    for statement in &mut script {
        if let Statement::Assert(_, formula) | Statement::Ask(formula, _) = statement {
            shuffle_parts(formula, rng);
        }
    }
    script
}

/// Runs one program in three arrangements, and gives the fault, the script and the threads of each that fails.
fn try_seed(seed: u64, features: &[Feature]) -> Result<Vec<(Fault, Vec<Statement>, usize)>, TooLarge> {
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
    let mut failures = Vec::new();
    for (threads, script) in arrangements {
        failures.extend(check(&script, threads)?.map(|fault| (fault, script, threads)));
    }
    Ok(failures)
}

fn agree(features: &[Feature]) {
    let (seeds, mut skipped) = (seeds(USUAL_SEEDS), 0);
    let mut failed: BTreeMap<String, BTreeSet<u64>> = BTreeMap::new();
    for seed in seeds.clone() {
        // Names the seed even if the engine never returns.
        println!("seed {seed}");
        for (fault, script, threads) in try_seed(seed, features).inspect_err(|_| skipped += 1).unwrap_or_default() {
            let alike = failed.entry(fault.sort.clone()).or_default();
            if alike.insert(seed) && alike.len() <= MOST_SHOWN {
                let (script, Fault { sort, detail }) = shrink::shrink(script, fault, threads);
                println!("; seed {seed}, --threads {threads}\n{}{sort} {detail}\n", text(&script));
            }
        }
    }
    assert!(failed.is_empty(), "these seeds fail: {failed:?}");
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
    wide_rows_with_the_rest: WideRows Folds Unproven Comparisons;
    unrestricted_data: Unrestricted Connectives ConnectivesAsData NegatedArguments;
    unrestricted_higher_order: Unrestricted PredicateVariables PropositionVariables;
    higher_order_terms: PredicateVariables PropositionVariables Sets NegatedArguments Uvbr;
    sets_with_the_rest: Sets Connectives Nexists Folds;
    closures: Closures;
    closures_with_unique_bindings: Closures Uvbr;
    unrestricted_closures: Closures Unrestricted;
    cheapest_paths: Closures KeepBest;
    best_values: KeepBest Comparisons;
    best_values_with_the_rest: KeepBest Folds Unproven;
}
