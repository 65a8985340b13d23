//! The sides of a comparison over a table: which are columns, and which are values.

use belfrog::procedure::Failure;
use belfrog::{Stop, Value};

use crate::plugins::generative::codes;
use crate::plugins::generative::data::{View, name_of};
use crate::plugins::generative::ground_atoms::split;

#[derive(Clone, PartialEq)]
pub enum Side {
    Column(usize),
    Value(Value),
}

/// What `column(x)` or `number(x)` holds, if the side is written so.
fn wrapped<'v>(side: &'v Value, word: &str) -> Option<&'v Value> {
    match split(side) {
        (Value::Text(head), [inner]) if head == word => Some(inner),
        _ => None,
    }
}

/// The column that a side has the name of, be that a symbol or a number.
fn named(view: &View, side: &Value) -> Option<usize> {
    match wrapped(side, "column").unwrap_or(side) {
        Value::Text(name) => view.position(name),
        name => view.exact_position(&name_of(name)?),
    }
}

impl Side {
    /// Whether a side can be nothing but a column.
    pub fn surely_names(view: &View, side: &Value) -> bool {
        wrapped(side, "column").is_some() || matches!(side, Value::Text(_)) && named(view, side).is_some()
    }

    /// A side in a place where only a column can stand.
    pub fn column(view: &View, side: &Value) -> Result<Self, Stop> {
        let name = wrapped(side, "column").unwrap_or(side);
        view.require(&name_of(name).unwrap_or_else(|| name.to_string())).map(Self::Column)
    }

    /// A side whose other side is a column, or may be one.
    pub fn beside_column(view: &View, side: &Value) -> Result<Self, Stop> {
        if Self::surely_names(view, side) {
            return Self::column(view, side);
        }
        if named(view, side).is_some() {
            return Err(Failure::coded(
                codes::INVALID_QUERY,
                format!("{side} could be a number, or the column of {} with that name", view.name),
            )
            .with_hint(format!("write `column({side})` or `number({side})`"))
            .into());
        }
        Ok(Self::Value(wrapped(side, "number").unwrap_or(side).clone()))
    }

    /// Both sides. A number that names a column is that column, if the other side is none.
    pub fn of(view: &View, [left, right]: [&Value; 2]) -> Result<[Self; 2], Stop> {
        let side = |side, other| match (named(view, side), named(view, other)) {
            (Some(position), None) => Ok(Self::Column(position)),
            _ => Self::beside_column(view, side),
        };
        Ok([side(left, right)?, side(right, left)?])
    }

    /// The columns that some sides name, the sure ones first.
    pub fn columns_among(view: &View, sides: &[Value]) -> Vec<usize> {
        let (sure, others): (Vec<_>, Vec<_>) = sides.iter().partition(|side| Self::surely_names(view, side));
        sure.into_iter().chain(others).filter_map(|side| named(view, side)).collect()
    }
}
