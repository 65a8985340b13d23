//! The pattern of `:date("D/M/Y")`, which settles what a column's cells leave open.

use crate::diagnostic::{Code, Error, Result};

/// The order of a date's fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::data) enum Order {
    Dmy,
    Mdy,
    Ymd,
}

impl Order {
    pub const ALL: [Self; 3] = [Self::Dmy, Self::Mdy, Self::Ymd];

    pub fn pattern(self) -> &'static str {
        match self {
            Self::Dmy => "D/M/Y",
            Self::Mdy => "M/D/Y",
            Self::Ymd => "Y/M/D",
        }
    }

    /// The positions of the year, the month and the day.
    pub fn positions(self) -> [usize; 3] {
        match self {
            Self::Dmy => [2, 1, 0],
            Self::Mdy => [2, 0, 1],
            Self::Ymd => [0, 1, 2],
        }
    }
}

/// The default, which is that of a plain `:date`, says nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct DatePattern {
    pub(super) order: Option<Order>,
    /// The first of the hundred years that two digits stand for.
    pub(super) first_year: Option<i16>,
    pub(super) drops_time: bool,
}

impl DatePattern {
    /// Reads `D/M/Y`, `dd.mm.yyyy` and the like, and then any of `time` and `from 1950`.
    pub fn parse(text: &str) -> Result<Self> {
        Self::read(&text.to_ascii_uppercase()).ok_or_else(|| {
            Error::new(Code::COMMAND_USAGE, format!("`{text}` is no pattern of a date")).with_hint(
                "write \"D/M/Y\", \"M/D/Y\" or \"Y/M/D\"; add `from 1950` for the years that two digits stand for, \
                 and `time` to drop times of day, as in \"D/M/Y time from 1950\"",
            )
        })
    }

    fn read(text: &str) -> Option<Self> {
        let mut pattern = Self::default();
        let mut letters = Vec::new();
        let mut words = text.split_whitespace();
        while let Some(word) = words.next() {
            match word {
                "TIME" => pattern.drops_time = true,
                "FROM" => {
                    pattern.first_year = Some(words.next()?.parse().ok().filter(|year| (1000..=9900).contains(year))?)
                }
                _ => letters.extend(word.chars().filter(|&mark| mark.is_alphanumeric() || mark == ':')),
            }
        }
        letters.dedup();
        let spells = |order: &Order| order.pattern().chars().step_by(2).eq(letters.iter().copied());
        pattern.order = Some(Order::ALL.into_iter().find(spells)?);
        Some(pattern)
    }
}
