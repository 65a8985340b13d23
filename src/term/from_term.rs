//! Reading terms as Rust values.

use std::borrow::Cow;

use super::{Number, Term, Value};

/// A Rust type that some terms can be read as.
pub trait FromTerm<'a>: Sized {
    /// What a term must be to fit, for messages: "a number".
    const EXPECTED: &'static str;

    /// Whether only numbers fit.
    const IS_NUMERIC: bool = false;

    /// The term as this type, or `None` if it does not fit.
    fn from_term(term: Term<'a>) -> Option<Self>;
}

macro_rules! from_term {
    (is_numeric: $is_numeric:literal; $($target:ty, $expected:literal, |$term:ident| $read:expr;)*) => {$(
        impl<'a> FromTerm<'a> for $target {
            const EXPECTED: &'static str = $expected;
            const IS_NUMERIC: bool = $is_numeric;

            #[inline]
            fn from_term($term: Term<'a>) -> Option<Self> {
                $read
            }
        }
    )*};
}

from_term! {
    is_numeric: false;
    Term<'a>, "a term", |term| Some(term);
    Value, "a term", |term| Some(term.into());
    Cow<'a, str>, "a symbol or a number", |term| term.as_symbol().map(Cow::from).or_else(|| Some(term.as_number()?.to_string().into()));
    String, "a symbol or a number", |term| Cow::from_term(term).map(Cow::into_owned);
}

from_term! {
    is_numeric: true;
    Number, "a number", |term| term.as_number();
    f64, "a number within the range of f64", |term| Some(term.as_number()?.to_f64()).filter(|x| x.is_finite());
    i32, "a whole number that fits i32", |term| whole(term);
    i64, "a whole number that fits i64", |term| whole(term);
    i128, "a whole number that fits i128", |term| whole(term);
    u32, "a whole number that fits u32", |term| whole(term);
    u64, "a whole number that fits u64", |term| whole(term);
    usize, "a whole number that fits usize", |term| whole(term);
}

fn whole<T: TryFrom<i128>>(term: Term<'_>) -> Option<T> {
    term.as_number()?.to_i128()?.try_into().ok()
}
