//! `BitAnd`, `BitOr` and `BitXor`, on whole numbers of any size in two's complement.

use std::ops::{BitAnd, BitOr, BitXor};

use belfrog::{Library, Procedure};
use dashu_int::IBig;

use super::big::{in_units, to_big, to_number};
use super::{binary, on_numbers, whole};
use crate::plugins::function::described;

pub fn add(library: Library) -> Library {
    library
        .procedure(bitwise("BitAnd(a,b,c)", "c has the bits that both a and b have", i64::bitand, IBig::bitand))
        .procedure(bitwise("BitOr(a,b,c)", "c has the bits that a or b has", i64::bitor, IBig::bitor))
        .procedure(bitwise("BitXor(a,b,c)", "c has the bits in which a and b differ", i64::bitxor, IBig::bitxor))
}

fn bitwise(
    usage: &str,
    meaning: &str,
    on_words: impl Fn(i64, i64) -> i64 + Copy + Send + Sync + 'static,
    on_any: fn(IBig, IBig) -> IBig,
) -> impl Procedure {
    let modes = binary(move |a, b| Some(on_words(whole(a)?, whole(b)?).into()));
    on_numbers(described(usage, meaning, modes).never_fails(), move |[a, b], call| {
        if !a.is_whole() || !b.is_whole() {
            return Ok(None);
        }
        let [a, b] = [a, b].map(|number| in_units(&to_big(number), 0));
        to_number(&on_any(a, b), 0, call)
    })
}
