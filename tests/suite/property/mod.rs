//! The engine, in every mode, against the naive evaluator, on seeded random programs.
//!
//! `BELFROG_SEEDS=100..5000 cargo test --test suite property` tries those seeds in place of the usual few.
//!
//! The two numbers after a test's name bound what it leaves out: see [`Most`].

mod check;
mod consistency;
mod equations;
mod generate;
mod groups;
mod kept;
mod large;
mod proofs;
mod replay;
mod revision;
mod saving;
mod shrink;
mod soundness;
mod tally;

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use crate::naive::{Kind, Model, Statement, Term, TooLarge};
use check::{Fault, check};
use generate::{Feature, Generator};
pub use tally::other_seeds;
use tally::{Most, Tally};

const USUAL_SEEDS: u64 = 6;
/// How many programs a test shrinks and prints for each sort of fault.
const MOST_SHOWN: usize = 3;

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

/// Runs one program in three arrangements, and gives the fault and the script of each that fails.
fn try_seed(seed: u64, features: &[Feature], tally: &mut Tally) -> Result<Vec<(Fault, Vec<Statement>)>, TooLarge> {
    let mut generator = Generator::new(seed, features);
    let program = generator.program();
    let questions = generator.questions(&Model::new(&program, program.len())?);
    let rng = &mut generator.rng;
    let some_questions: Vec<_> = questions.iter().filter(|_| rng.u8(..3) == 0).cloned().collect();
    let arrangements = [
        // Bound questions come first, while the engine has only what they demand.
        [program.clone(), questions.clone()].concat(),
        [shuffled(&program, rng), shuffled(&questions, rng)].concat(),
        // Facts and rules arrive between questions.
        [shuffled(&[program, some_questions].concat(), rng), questions].concat(),
    ];
    let mut failures = Vec::new();
    for script in arrangements {
        failures.extend(check(&script, tally)?.map(|fault| (fault, script)));
    }
    Ok(failures)
}

fn agree(features: &[Feature], most: Most) {
    let mut failed: BTreeMap<String, BTreeSet<u64>> = BTreeMap::new();
    let tally = Tally::of(USUAL_SEEDS, |seed, tally| {
        for (fault, script) in try_seed(seed, features, tally)? {
            let alike = failed.entry(fault.sort.clone()).or_default();
            if alike.insert(seed) && alike.len() <= MOST_SHOWN {
                let (script, Fault { sort, detail }) = shrink::shrink(script, fault);
                println!("; seed {seed}\n{}{sort} {detail}\n", text(&script));
            }
        }
        Ok(())
    });
    assert!(failed.is_empty(), "these seeds fail: {failed:?}");
    tally.assert_within(most);
}

/// A test for each mix of features, which `$run` is given with the test's bounds.
macro_rules! mixes {
    ($run:ident; $($name:ident, $skipped:literal, $refused:literal: $($feature:ident)*;)*) => {$(
        #[test]
        fn $name() {
            $run(&[$(Feature::$feature),*], Most { skipped: $skipped, refused: $refused });
        }
    )*};
}
use mixes;

mixes! {
    agree;
    plain_rules, 0, 0: ;
    wide_rows, 0, 0: WideRows;
    function_terms, 0, 0: Functions NegatedArguments;
    sets, 0, 0: Sets;
    sets_in_terms, 0, 0: Sets Functions Unproven;
    unrestricted_rules, 0, 7: Unrestricted;
    unrestricted_connectives, 0, 1: Unrestricted Connectives;
    unrestricted_with_unproven, 0, 2: Unrestricted Unproven;
    arithmetic, 0, 0: Arithmetic Comparisons;
    symbols_as_text, 0, 0: Concatenation Comparisons;
    ground_connectives, 0, 0: Ground Connectives;
    ground_wide_connectives, 0, 0: Ground Connectives WideConnectives;
    connectives, 0, 0: Connectives;
    wide_connectives, 0, 0: Connectives WideConnectives;
    connectives_over_terms, 17, 0: Connectives Functions Comparisons;
    coinciding_members, 0, 0: Connectives Coincidences;
    coinciding_members_as_data, 0, 0: Connectives Coincidences PropositionVariables;
    connectives_as_data, 0, 0: Connectives ConnectivesAsData;
    rules_as_data, 0, 0: Connectives RulesAsData;
    nexists, 0, 0: Nexists;
    nexists_with_connectives, 0, 0: Nexists Connectives Unproven;
    predicate_variables, 0, 0: PredicateVariables;
    proposition_variables, 0, 0: PropositionVariables;
    higher_order_connectives, 0, 0: PredicateVariables PropositionVariables Connectives;
    uvbr, 0, 0: Uvbr Unproven;
    uvbr_connectives, 0, 0: Uvbr Connectives;
    uvbr_unrestricted, 0, 4: Uvbr Unrestricted;
    unproven, 0, 0: Unproven Comparisons;
    unproven_connectives, 0, 0: Unproven Connectives;
    folds, 0, 1: Folds Comparisons;
    folds_with_the_rest, 0, 1: Folds Unproven Arithmetic Connectives;
    wide_rows_with_the_rest, 0, 0: WideRows Folds Unproven Comparisons;
    unrestricted_data, 17, 4: Unrestricted Connectives ConnectivesAsData NegatedArguments;
    unrestricted_higher_order, 0, 6: Unrestricted PredicateVariables PropositionVariables;
    higher_order_terms, 0, 0: PredicateVariables PropositionVariables Sets NegatedArguments Uvbr;
    sets_with_the_rest, 0, 0: Sets Connectives Nexists Folds;
    closures, 0, 0: Closures;
    closures_with_unique_bindings, 0, 0: Closures Uvbr;
    unrestricted_closures, 0, 12: Closures Unrestricted;
    cheapest_paths, 0, 0: Closures KeepBest;
    best_values, 0, 0: KeepBest Comparisons;
    best_values_with_the_rest, 0, 0: KeepBest Folds Unproven;
    missing_values, 0, 0: MissingValues Folds Comparisons Arithmetic;
    missing_best_values, 0, 0: MissingValues KeepBest Unproven;
    predicate_variables_in_strata, 0, 0: PredicateVariables Unproven Folds;
}
