//! Closures as procedures.

use std::fmt::{Display, Write};

use super::Procedure;
use super::call::Call;
use super::mode::Mode;
use super::signature::Signature;
use super::stop::Stop;
use crate::diagnostic::Code;
use crate::term::{FromTerm, Number, Term, Value};

/// A closure that can serve as a procedure: it takes up to six [`Parameter`]s, and gives a [`Returned`].
///
/// The parameters are the predicate's first arguments, and must be known. A call in which one has the
/// wrong type has no answer. `Marker` only tells the implementations apart, and is always inferred.
#[diagnostic::on_unimplemented(
    message = "this closure can't be a procedure",
    note = "write out the type of each of up to six parameters: `&str`, `String`, `i64`, `f64`, `Number` or `Value`",
    note = "return an owned value, a `bool`, or an `Option` or a `Result` of one"
)]
pub trait IntoProcedure<Marker> {
    /// The procedure of this name that calls the closure.
    fn into_procedure(self, name: &str) -> impl Procedure;
}

/// The type of a closure's parameter: `&str`, which also takes a number as printed, or any owned
/// [`FromTerm`] type.
pub trait Parameter {
    /// The type itself, borrowing from one call.
    type Passed<'a>;

    /// Whether only numbers fit.
    const IS_NUMERIC: bool = false;

    /// The term as this type, or `None` if it does not fit. `scratch` is empty, for text to borrow from.
    fn read<'a>(term: Term<'a>, scratch: &'a mut String) -> Option<Self::Passed<'a>>;
}

impl<T: for<'a> FromTerm<'a>> Parameter for T {
    type Passed<'a> = T;

    const IS_NUMERIC: bool = <T as FromTerm<'static>>::IS_NUMERIC;

    #[inline]
    fn read<'a>(term: Term<'a>, _: &'a mut String) -> Option<T> {
        T::from_term(term)
    }
}

impl Parameter for &str {
    type Passed<'a> = &'a str;

    #[inline]
    fn read<'a>(term: Term<'a>, scratch: &'a mut String) -> Option<&'a str> {
        if let Some(number) = term.as_number() {
            write!(scratch, "{number}").ok()?;
            return Some(scratch);
        }
        term.as_symbol()
    }
}

/// What a closure may return.
///
/// | type | meaning |
/// |---|---|
/// | text, a number or a [`Value`] | the predicate's last argument; NaN and the infinities are no answer |
/// | `bool` | whether the instance is true or false; the predicate has no further argument |
/// | `Option` | `None` is no answer |
/// | `Result` | `Err` fails the call with its message |
pub trait Returned {
    /// Whether the value is an argument of the predicate.
    const IS_ARGUMENT: bool = true;

    /// Answers the call with this value.
    ///
    /// # Errors
    /// The value stands for a failure.
    fn answer(self, call: &mut Call<'_>) -> Result<(), Stop>;
}

macro_rules! returned_values {
    ($($source:ty),*) => {$(
        impl Returned for $source {
            #[inline]
            fn answer(self, call: &mut Call<'_>) -> Result<(), Stop> {
                call.answer([Value::from(self)]);
                Ok(())
            }
        }
    )*};
}

returned_values!(Value, Number, &str, String, char, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

impl Returned for f64 {
    fn answer(self, call: &mut Call<'_>) -> Result<(), Stop> {
        Number::from_f64(self).answer(call)
    }
}

impl Returned for bool {
    const IS_ARGUMENT: bool = false;

    #[inline]
    fn answer(self, call: &mut Call<'_>) -> Result<(), Stop> {
        call.decide(self);
        Ok(())
    }
}

impl<T: Returned> Returned for Option<T> {
    const IS_ARGUMENT: bool = T::IS_ARGUMENT;

    #[inline]
    fn answer(self, call: &mut Call<'_>) -> Result<(), Stop> {
        self.map_or(Ok(()), |value| value.answer(call))
    }
}

impl<T: Returned, E: Display> Returned for Result<T, E> {
    const IS_ARGUMENT: bool = T::IS_ARGUMENT;

    #[inline]
    fn answer(self, call: &mut Call<'_>) -> Result<(), Stop> {
        self.map_err(|error| Stop::coded(Code::PLUGIN_ERROR, error))?.answer(call)
    }
}

type Body = dyn Fn(&mut Call<'_>) -> Result<(), Stop> + Send + Sync;

struct Function {
    signature: Signature,
    body: Box<Body>,
}

impl Function {
    fn new(name: &str, are_numeric: &[bool], has_output: bool, body: Box<Body>) -> Self {
        let spelling = "+".repeat(are_numeric.len()) + if has_output { "-" } else { "" };
        let numeric = (0..are_numeric.len()).filter(|&position| are_numeric[position]);
        Self { signature: Signature::new(name, [Mode::new(&spelling).single()]).numeric(numeric), body }
    }
}

impl Procedure for Function {
    fn signature(&self) -> Signature {
        self.signature.clone()
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        (self.body)(call)
    }
}

macro_rules! closures_of {
    ($($kind:ident $value:ident $position:literal),*) => {
        // The first `Fn` bound infers the parameters' types, and the second lets them borrow from a call.
        impl<Closure, Output: Returned, $($kind: Parameter),*> IntoProcedure<fn($($kind),*) -> Output> for Closure
        where
            Closure: Fn($($kind),*) -> Output + for<'a> Fn($($kind::Passed<'a>),*) -> Output + Send + Sync + 'static,
        {
            fn into_procedure(self, name: &str) -> impl Procedure {
                let body: Box<Body> = Box::new(move |call| {
                    $(let mut $value = String::new();)*
                    $(
                        let Some($value) = $kind::read(call.argument($position), &mut $value) else { return Ok(()) };
                    )*
                    let closure: &dyn for<'a> Fn($($kind::Passed<'a>),*) -> Output = &self;
                    closure($($value),*).answer(call)
                });
                Function::new(name, &[$($kind::IS_NUMERIC),*], Output::IS_ARGUMENT, body)
            }
        }
    };
}

closures_of!();
closures_of!(A a 0);
closures_of!(A a 0, B b 1);
closures_of!(A a 0, B b 1, C c 2);
closures_of!(A a 0, B b 1, C c 2, D d 3);
closures_of!(A a 0, B b 1, C c 2, D d 3, E e 4);
closures_of!(A a 0, B b 1, C c 2, D d 3, E e 4, F f 5);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::procedure::trial::outcome_of;

    fn ask<Marker>(closure: impl IntoProcedure<Marker>, arguments: &str) -> String {
        outcome_of(&closure.into_procedure("F"), arguments)
    }

    #[test]
    fn a_value_is_the_last_argument() {
        assert_eq!(ask(|| 42, "_"), "42");
        assert_eq!(ask(|s: &str| s.to_uppercase(), "joe _"), "JOE");
        assert_eq!(ask(|x: f64| x.sqrt(), "2.25 _"), "1.5");
        assert_eq!(ask(|v: Value| Value::apply("f", [v]), "a _"), "f(a)");
        assert_eq!(ask(|n: i64| if n < 0 { "low" } else { "high" }, "-1 _"), "low");
    }

    #[test]
    fn borrowed_and_owned_parameters_mix() {
        let join = |a: &str, b: i64, c: &str, d: Number, e: String, f: &str| format!("{f}{e}{d}{c}{b}{a}");
        assert_eq!(ask(join, "a 1 25 3 e f _"), "fe3251a");
        assert_eq!(ask(str::len, "-0.25 _"), "5");
    }

    #[test]
    fn a_bool_is_a_test() {
        let even = |n: i64| n % 2 == 0;
        assert_eq!([ask(even, "4"), ask(even, "5"), ask(even, "pear")], ["true", "false", "none"]);
        assert_eq!(ask(|n: i64| Ok::<_, String>(Some(n > 0)), "0"), "false");
    }

    #[test]
    fn no_answer_differs_from_failure() {
        assert_eq!(ask(|n: i64| n, "1.5 _"), "none");
        assert_eq!(ask(|x: f64| x.sqrt(), "-1 _"), "none");
        assert_eq!(ask(|x: f64| 1.0 / x, "0 _"), "none");
        assert_eq!(ask(|s: &str| s.find('x'), "abc _"), "none");
        assert_eq!(ask(|s: &str| s.parse::<u8>(), "abc _"), "Input: invalid digit found in string");
    }
}
