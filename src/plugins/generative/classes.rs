//! What the classes of a call's questions stand for.

use std::sync::Arc;

use belfrog::Value;

use super::data::Attribute;
use super::data::column::Column;

/// In all but the first, a class gives a datum some of a column's values, which go by their positions.
pub enum Classes {
    /// Class 1 is the data in which the formula is true.
    Truth,
    /// The class is a column's code. The flags say which codes the data have.
    Codes(Arc<Column>, Arc<[bool]>),
    /// The class is the code of a set of values.
    Sets(Arc<Attribute>),
    /// There is a question for each value, and class 1 is the data that have it.
    Values(Vec<Value>),
}

impl Classes {
    pub fn values(&self) -> &[Value] {
        match self {
            Self::Truth => &[],
            Self::Codes(column, _) => &column.values,
            Self::Sets(attribute) => &attribute.values,
            Self::Values(values) => values,
        }
    }

    /// The values that the data have.
    pub fn seen(&self) -> impl Iterator<Item = usize> {
        (0..self.values().len()).filter(move |&at| if let Self::Codes(_, seen) = self { seen[at] } else { true })
    }

    /// The values of the data in one class of one question. A true formula has the value 1.
    pub fn members(&self, question: usize, class: usize) -> impl Iterator<Item = usize> {
        let (only, several) = match self {
            Self::Truth | Self::Codes(..) => (Some(class), &[][..]),
            Self::Sets(attribute) => (None, &*attribute.sets[class]),
            Self::Values(_) => ((class == 1).then_some(question), &[][..]),
        };
        only.into_iter().chain(several.iter().map(|&at| at as usize))
    }

    /// The question that tells about a value, and the value's position.
    pub fn find(&self, value: &Value) -> (usize, Option<usize>) {
        let position = match self {
            Self::Truth => Some(1),
            Self::Codes(column, _) => column.find(value),
            _ => self.values().iter().position(|other| other == value),
        };
        let question = if let Self::Values(_) = self { position.unwrap_or(0) } else { 0 };
        (question, position)
    }
}
