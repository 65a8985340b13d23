//! The terms that a procedure hands to the engine.

use crate::diagnostic::Result;
use crate::term::{Number, Term, TermId, Terms, Value};

/// A term in an answer or a read: one of the call's own [`Term`]s, or a new [`Value`].
#[derive(Clone, Debug)]
pub struct Argument(Repr);

#[derive(Clone, Debug)]
enum Repr {
    Stored(TermId),
    Number(Number),
    // Boxed, because a call with millions of answers holds them all.
    New(Box<Value>),
}

impl Argument {
    /// In a read, an argument that may be anything.
    pub const ANY: Self = Self(Repr::Stored(TermId::HOLE));

    #[inline]
    pub(crate) fn find(&self, terms: &Terms) -> Option<TermId> {
        match &self.0 {
            Repr::Stored(id) => Some(*id),
            Repr::Number(number) => terms.find_number(number),
            Repr::New(value) => terms.find_value(value),
        }
    }

    /// The id, or else the argument itself if it has none yet.
    #[inline(always)]
    pub(crate) fn into_stored(self, terms: &Terms) -> std::result::Result<TermId, Self> {
        match self.0 {
            Repr::Stored(id) => {
                // There is nothing to free, but the compiler would call the destructor.
                std::mem::forget(self);
                Ok(id)
            }
            _ => self.find(terms).ok_or(self),
        }
    }

    #[inline]
    pub(crate) fn intern(&self, terms: &mut Terms) -> Result<TermId> {
        match &self.0 {
            Repr::Stored(id) => Ok(*id),
            Repr::Number(number) => terms.number(number),
            Repr::New(value) => terms.value(value),
        }
    }
}

impl From<TermId> for Argument {
    #[inline]
    fn from(id: TermId) -> Self {
        Self(Repr::Stored(id))
    }
}

impl From<Term<'_>> for Argument {
    #[inline]
    fn from(term: Term<'_>) -> Self {
        term.id().into()
    }
}

macro_rules! arguments_from {
    ($variant:ident($via:ty): $($source:ty),*) => {$(
        impl From<$source> for Argument {
            #[inline]
            fn from(source: $source) -> Self {
                Self(Repr::$variant(<$via>::from(source).into()))
            }
        }
    )*};
}

arguments_from!(New(Value): Value, &str, String);
arguments_from!(Number(Number): Number, i32, i64, u32, u64, usize);
