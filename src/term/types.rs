//! The types that a column can be declared to have.

use super::Term;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Text,
    Number,
    Date,
}

impl Type {
    pub const ALL: [Self; 3] = [Self::Text, Self::Number, Self::Date];

    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Number => "number",
            Self::Date => "date",
        }
    }

    /// A missing value fits any type. Text takes numbers, since `"7"` is one.
    pub fn admits(self, value: Term<'_>) -> bool {
        match (self, value.as_symbol()) {
            (_, Some("")) | (Self::Text, Some(_)) => true,
            (Self::Date, Some(text)) => is_iso_date(text),
            (Self::Number, Some(_)) | (Self::Date, None) => false,
            (Self::Text | Self::Number, None) => value.id().is_number() && !value.is_negated(),
        }
    }

    /// Whether it admits all that `other` does.
    pub fn includes(self, other: Self) -> bool {
        self == other || self == Self::Text
    }
}

/// Whether this is a day of the calendar, written as `2027-01-31`.
pub(crate) fn is_iso_date(text: &str) -> bool {
    // jiff's parser also reads other forms and times of day, and takes several times as long.
    let &[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2] = text.as_bytes() else { return false };
    let pair = |tens: u8, ones: u8| (10 * (tens - b'0') + (ones - b'0')) as i8;
    let year = || 100 * i16::from(pair(y1, y2)) + i16::from(pair(y3, y4));
    [y1, y2, y3, y4, m1, m2, d1, d2].iter().all(u8::is_ascii_digit)
        && jiff::civil::Date::new(year(), pair(m1, m2), pair(d1, d2)).is_ok()
}
