//! Products and quotients, solved for each argument.

use fastrand::Rng;

use super::check::ask;
use super::tally::{Most, Tally};
use crate::naive::{Model, Term, TooLarge};
use crate::panel::Panel;

/// A number that is not 0, of up to 17 whole digits.
fn number(rng: &mut Rng) -> Term {
    let digits = rng.i128(1..=12) * if rng.u8(..4) == 0 { -1 } else { 1 };
    match rng.u8(..6) {
        0 => Term::decimal(digits * 10i128.pow(rng.u32(12..=15)) + 1, 0),
        _ => Term::decimal(digits, rng.u32(..3)),
    }
}

fn result(name: &str, a: &Term, b: &Term) -> Result<Term, TooLarge> {
    let question = Term::atom(name, [a.clone(), b.clone(), Term::variable("?x")]);
    Ok(Model::default().answers(&question)?.pop_first().unwrap().remove(0))
}

#[test]
fn a_solution_holds_and_an_exact_one_is_found() {
    let mut kb = Panel::new();
    let tally = Tally::of(200, |seed, tally| {
        let rng = &mut Rng::with_seed(seed);
        let (name, a, b) = (["Product", "Quotient"][rng.usize(..2)], number(rng), number(rng));
        let c = if rng.bool() { result(name, &a, &b)? } else { number(rng) };
        let is_exact = match name {
            "Product" => result("Product", &a, &b)? == c,
            _ => result("Product", &b, &c)? == a,
        };
        for unknown in 0..3 {
            let mut arguments = [a.clone(), b.clone(), c.clone()];
            let solution = std::mem::replace(&mut arguments[unknown], Term::variable("?x"));
            let question = Term::atom(name, arguments.clone());
            let given = ask(&mut kb, &question, false);
            tally.count(&given);
            let values: Vec<String> = given.unwrap().into_iter().flat_map(|(_, row)| row).collect();
            if unknown == 2 {
                assert_eq!(values, [result(name, &a, &b)?.to_string()], "{question}");
            } else if is_exact {
                assert_eq!(values, [solution.to_string()], "{question}");
            }
            for value in values {
                arguments[unknown] = Term::number(&value).ok_or(TooLarge)?;
                assert_eq!(result(name, &arguments[0], &arguments[1])?, arguments[2], "{question} gave {value}");
            }
        }
        Ok(())
    });
    tally.assert_within(Most { skipped: 4, refused: 0 });
}
