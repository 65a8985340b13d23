//! What the engine derives from a ground program is true in every row of its truth table that meets the program.

use std::collections::BTreeSet;

use super::check::{ask, fresh};
use super::generate::{Feature, Generator};
use super::tally::{Most, Tally};
use super::text;
use crate::naive::{Kind, Model, Statement, Term};

/// The classical value of a formula where just these propositions are true.
fn is_true(formula: &Term, world: &BTreeSet<&Term>) -> bool {
    let count = |group: &Term| group.parts.iter().filter(|part| is_true(part, world)).count();
    match (&formula.kind, &formula.parts[..]) {
        (Kind::Not, [inner]) => !is_true(inner, world),
        (&Kind::AndOr(min, max), _) => (min..=max).contains(&count(formula)),
        (&Kind::Entails(needed), [given, then]) => count(given) < needed || count(then) == then.parts.len(),
        _ => world.contains(formula),
    }
}

#[test]
fn nothing_derived_is_classically_unsound() {
    let tally = Tally::of(40, |seed, tally| {
        let mut generator = Generator::new(seed, &[Feature::Ground, Feature::Connectives, Feature::RulesAsData]);
        let atoms = generator.open_questions(&[]);
        let world = |bits: u32| (0..).zip(&atoms).filter(|(at, _)| bits >> at & 1 == 1).map(|(_, atom)| atom).collect();
        let mut worlds: Vec<BTreeSet<&Term>> = (0..1 << atoms.len()).map(world).collect();
        // Anything follows from a contradiction, so a statement that would leave no world is left out.
        let mut program = generator.program();
        program.retain(|statement| {
            let Statement::Assert(_, formula) = statement else { return false };
            let is_possible = worlds.iter().any(|world| is_true(formula, world));
            worlds.retain(|world| !is_possible || is_true(formula, world));
            is_possible
        });
        let mut kb = fresh(&program);
        for statement in generator.questions(&Model::default()) {
            let Statement::Ask(question, _) = statement else { continue };
            let given = ask(&mut kb, &question, true);
            tally.count(&given);
            for (holds, _) in given.unwrap() {
                let against = worlds.iter().find(|world| is_true(&question, world) != holds);
                let true_ones = against.map(|world| world.iter().map(ToString::to_string).collect::<Vec<_>>());
                assert_eq!(true_ones, None, "seed {seed}: {question} is not {holds} in this world\n{}", text(&program));
            }
        }
        Ok(())
    });
    tally.assert_within(Most { skipped: 0, refused: 0 });
}
