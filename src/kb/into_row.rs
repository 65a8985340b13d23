//! Rust values as the arguments of a fact.

use crate::term::Value;

/// The arguments of one fact: a tuple, an array or a `Vec` of anything that converts to a [`Value`].
pub trait IntoRow {
    /// The arguments, in order.
    fn into_values(self) -> impl Iterator<Item = Value>;
}

impl<T: Into<Value>, const N: usize> IntoRow for [T; N] {
    fn into_values(self) -> impl Iterator<Item = Value> {
        self.into_iter().map(Into::into)
    }
}

impl<T: Into<Value>> IntoRow for Vec<T> {
    fn into_values(self) -> impl Iterator<Item = Value> {
        self.into_iter().map(Into::into)
    }
}

macro_rules! tuple_rows {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Into<Value>, $($rest: Into<Value>),*> IntoRow for ($first, $($rest),*) {
            #[expect(non_snake_case, reason = "each value is named after its type")]
            fn into_values(self) -> impl Iterator<Item = Value> {
                let ($first, $($rest),*) = self;
                [$first.into(), $($rest.into()),*].into_iter()
            }
        }
        tuple_rows!($($rest)*);
    };
}

tuple_rows!(A B C D E F G H I J K L);
