//! Printing a list.

use std::fmt::{self, Display};

/// Items, with a text between each and the next.
pub struct Separated<I>(pub I, pub &'static str);

impl<I: IntoIterator<Item: Display> + Clone> Display for Separated<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, item) in self.0.clone().into_iter().enumerate() {
            write!(f, "{}{item}", if position == 0 { "" } else { self.1 })?;
        }
        Ok(())
    }
}
