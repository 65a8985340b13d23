//! One end of a range of values.

/// Where a column's value must lie, as seen from a limit's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Below,
    AtMost,
    AtLeast,
    Above,
    /// It is any other term.
    Apart,
}

impl Side {
    pub fn new(is_upper: bool, is_strict: bool) -> Self {
        match (is_upper, is_strict) {
            (true, true) => Self::Below,
            (true, false) => Self::AtMost,
            (false, false) => Self::AtLeast,
            (false, true) => Self::Above,
        }
    }

    pub fn is_upper(self) -> bool {
        matches!(self, Self::Below | Self::AtMost)
    }

    pub fn is_strict(self) -> bool {
        !matches!(self, Self::AtMost | Self::AtLeast)
    }

    pub fn operator(self) -> &'static str {
        match self {
            Self::Below => "<",
            Self::AtMost => "<=",
            Self::AtLeast => ">=",
            Self::Above => ">",
            Self::Apart => "!=",
        }
    }
}

/// A limit on one column of a table, in the order of terms.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limit<V> {
    pub column: usize,
    pub side: Side,
    pub value: V,
    /// Whether both values must also be numbers, or both be text that is not missing.
    pub is_comparison: bool,
}

impl<V> Limit<V> {
    #[inline]
    pub fn with<W>(&self, value: W) -> Limit<W> {
        Limit { column: self.column, side: self.side, value, is_comparison: self.is_comparison }
    }
}
