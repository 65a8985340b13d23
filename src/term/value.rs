//! Terms that stand alone, for passing into and out of a knowledge base.

use std::fmt;
use std::ops::Not;

use super::{Form, Number, Term, Terms};
use crate::limits::with_stack;

/// A term that belongs to no knowledge base. It is never parsed, so any text is safe in it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Value {
    /// What the text means between quotes: a symbol, or a number if belfrog prints it so.
    Text(String),
    /// An exact number.
    Number(Number),
    /// The negation of a term.
    Not(Box<Value>),
    /// A compound term.
    Compound(Form, Vec<Value>),
}

impl Value {
    /// `head(arguments)`, or `head` alone where there are none.
    pub fn apply(head: impl Into<Value>, arguments: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        let mut parts = vec![head.into()];
        parts.extend(arguments.into_iter().map(Into::into));
        if parts.len() == 1 { parts.remove(0) } else { Self::Compound(Form::Apply, parts) }
    }

    /// `{members}`.
    pub fn set(members: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self::Compound(Form::Set, members.into_iter().map(Into::into).collect())
    }

    /// `andor(min,max){members}`.
    pub fn andor(min: u32, max: u32, members: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self::Compound(Form::AndOr { min, max }, members.into_iter().map(Into::into).collect())
    }
}

impl Not for Value {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            plain => Self::Not(Box::new(plain)),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut terms = Terms::unlimited();
        match terms.value(self) {
            Ok(id) => terms.get(id).fmt(f),
            Err(_) => f.write_str("(a term too large to print)"),
        }
    }
}

impl From<Term<'_>> for Value {
    fn from(term: Term<'_>) -> Self {
        if term.is_negated() {
            !Self::from(!term)
        } else if let Some(number) = term.as_number() {
            Self::Number(number)
        } else if let Some(form) = term.form() {
            with_stack(|| Self::Compound(form, term.sorted_parts().into_iter().map(Self::from).collect()))
        } else {
            Self::Text(term.as_symbol().unwrap_or("_").to_owned())
        }
    }
}

macro_rules! values_from {
    ($variant:ident: $($source:ty),*) => {$(
        impl From<$source> for Value {
            #[inline]
            fn from(source: $source) -> Self {
                Self::$variant(source.into())
            }
        }
    )*};
}

values_from!(Text: &str, String, &String, char);
values_from!(Number: Number, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

impl From<&Value> for Value {
    fn from(value: &Value) -> Self {
        value.clone()
    }
}
