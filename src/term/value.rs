//! Terms that stand alone, for passing into and out of a knowledge base.

use std::fmt;
use std::ops::Not;

use super::store::Parts;
use super::{Form, Number, Term, TermId, Terms};
use crate::diagnostic::Result;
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

impl Terms {
    pub fn value(&mut self, value: &Value) -> Result<TermId> {
        match value {
            Value::Text(text) => self.text(text),
            Value::Number(number) => self.number(number),
            Value::Not(inner) => Ok(!with_stack(|| self.value(inner))?),
            Value::Compound(form, parts) => {
                let parts: Parts = with_stack(|| parts.iter().map(|part| self.value(part)).collect::<Result<_>>())?;
                self.compound(*form, &parts)
            }
        }
    }

    /// Like [`Self::value`], for a term that is already stored.
    pub fn find_value(&self, value: &Value) -> Option<TermId> {
        match value {
            Value::Text(text) => self.find_text(text),
            Value::Number(number) => self.find_number(number),
            Value::Not(inner) => Some(!with_stack(|| self.find_value(inner))?),
            Value::Compound(form, parts) => {
                let parts: Parts =
                    with_stack(|| parts.iter().map(|part| self.find_value(part)).collect::<Option<_>>())?;
                self.find_compound(*form, &parts)
            }
        }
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
