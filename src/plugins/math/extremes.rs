//! `Min`, `Max` and `Abs`.

use belfrog::procedure::Slope;
use belfrog::{Decimal, Library, Procedure, Signature};

use super::{binary, on_numbers, unary};
use crate::plugins::comparison::Comparison;
use crate::plugins::function::{Function, described};

pub fn add(library: Library) -> Library {
    let min = described("Min(a,b,c)", "c is the lesser of a and b", binary(|a, b| Some(a.min(b))));
    let max = described("Max(a,b,c)", "c is the greater of a and b", binary(|a, b| Some(a.max(b))));
    let abs = unary(|x| Decimal::new(x.mantissa().checked_abs()?, x.places()));
    let abs = described("Abs(x,y)", "y is x without its sign", abs).never_fails();
    library
        .procedure(choice(min, Comparison::Less))
        .procedure(choice(max, Comparison::Greater))
        .procedure(on_numbers(abs, |[x], _| Ok(Some(x.abs()))))
}

/// Gives the first argument if it `beats` the second, and else the second. So it takes all that `Less` does, dates too.
fn choice(signature: Signature, beats: Comparison) -> impl Procedure {
    let signature = signature.never_fails().numeric(0..3).or_text().slope(0, Slope::rising()).slope(1, Slope::rising());
    Function::new(signature, move |call| {
        let [a, b, given] = [0, 1, 2].map(|position| call.argument(position));
        let Some(is_first) = beats.test(a, b) else { return Ok(()) };
        let chosen = if is_first { a } else { b };
        if given.is_hole() {
            call.answer([chosen]);
        } else if beats.test(chosen, given).is_some() {
            call.decide(chosen == given);
        }
        Ok(())
    })
}
