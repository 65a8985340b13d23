//! The terms that a procedure hands to the engine.

use crate::diagnostic::Result;
use crate::limits::with_stack;
use crate::term::{Form, Number, Term, TermId, Terms, Value};

/// A term in an answer or a read: one of the call's own [`Term`]s, or a new [`Value`].
#[derive(Clone, Debug)]
pub struct Argument(Repr);

#[derive(Clone, Debug)]
enum Repr {
    Stored(TermId),
    Number(Number),
    // Boxed, because a call with millions of answers holds them all.
    New(Box<Value>),
    Compound(Box<Compound>),
}

/// A compound whose parts may be stored terms and holes, as those of a [`Value`] can't.
#[derive(Clone, Debug)]
struct Compound {
    form: Form,
    parts: Vec<Argument>,
    negated: bool,
}

impl Compound {
    fn find(&self, terms: &Terms) -> Option<TermId> {
        let parts: Vec<_> = with_stack(|| self.parts.iter().map(|part| part.find(terms)).collect::<Option<_>>())?;
        Some(terms.find_compound(self.form, &parts)?.negated_if(self.negated))
    }

    fn intern(&self, terms: &mut Terms) -> Result<TermId> {
        let parts: Vec<_> = with_stack(|| self.parts.iter().map(|part| part.intern(terms)).collect::<Result<_>>())?;
        Ok(terms.compound(self.form, &parts)?.negated_if(self.negated))
    }
}

impl std::ops::Not for Argument {
    type Output = Self;

    fn not(self) -> Self {
        match self.0 {
            Repr::Stored(id) => Self::from(!id),
            Repr::Number(number) => Self::from(!Value::from(number)),
            Repr::New(value) => Self::from(!*value),
            Repr::Compound(mut compound) => {
                compound.negated ^= true;
                Self(Repr::Compound(compound))
            }
        }
    }
}

impl Argument {
    /// In a read, an argument that may be anything.
    pub const ANY: Self = Self(Repr::Stored(TermId::HOLE));

    /// The compound of this form with these parts.
    pub fn compound(form: Form, parts: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        let parts = parts.into_iter().map(Into::into).collect();
        Self(Repr::Compound(Box::new(Compound { form, parts, negated: false })))
    }

    #[inline]
    pub(crate) fn find(&self, terms: &Terms) -> Option<TermId> {
        match &self.0 {
            Repr::Stored(id) => Some(*id),
            Repr::Number(number) => terms.find_number(number),
            Repr::New(value) => terms.find_value(value),
            Repr::Compound(compound) => compound.find(terms),
        }
    }

    /// The value of an argument that was given as a number.
    #[inline]
    pub(crate) fn as_number(&self) -> Option<&Number> {
        match &self.0 {
            Repr::Number(number) => Some(number),
            Repr::New(value) if let Value::Number(number) = &**value => Some(number),
            _ => None,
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
            Repr::Compound(compound) => compound.intern(terms),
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
