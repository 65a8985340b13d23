//! One cell that has a type: what typed files and data frames give, and what answers become for them.

use std::borrow::Cow;
use std::io::Write;

use jiff::SignedDuration;
use jiff::civil::Date;

use crate::diagnostic::{Code, Error, Result};
use crate::term::{Number, Term, Type, Value, is_iso_date};

const EPOCH: Date = Date::constant(1970, 1, 1);
/// The days of the years 0 to 9999, which ISO 8601 writes with four digits.
const DAYS: std::ops::RangeInclusive<i64> = -719_528..=2_932_896;
const SECONDS_PER_DAY: i64 = 86_400;

pub(super) const INFINITY: &str = "an infinity";
pub(super) const FAR_DATE: &str = "a date outside the years 0 to 9999";

/// A cell with a type.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum<'a> {
    /// No value, which is the symbol `""`.
    Missing,
    /// What the text means between quotes. It is never parsed.
    Text(Cow<'a, str>),
    /// An exact number.
    Number(Number),
    /// The shortest decimal that reads back as this. NaN is missing, and an infinity is an error.
    Float(f64),
    /// The symbol `true` or `false`.
    Bool(bool),
    /// A day, counted from 1970-01-01. It is a symbol such as `2027-01-31`.
    Date(i32),
    /// A symbol such as `2027-01-31 14:30:00`, or a date if its whole column is at midnight.
    Timestamp(Timestamp),
}

/// A day and a time of day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timestamp {
    /// Whole seconds since the start of 1970-01-01, with no leap seconds.
    pub seconds: i64,
    /// The part of a second after those.
    pub nanoseconds: u32,
    /// Whether it is an instant in UTC, which is written with `+00:00`, and not a reading of a local clock.
    pub is_utc: bool,
}

impl Timestamp {
    pub(super) fn of_day(day: i64) -> Self {
        Self { seconds: day * SECONDS_PER_DAY, nanoseconds: 0, is_utc: false }
    }

    pub(super) fn is_in_range(self) -> bool {
        DAYS.contains(&self.seconds.div_euclid(SECONDS_PER_DAY))
    }

    pub(super) fn has_time(self) -> bool {
        self.seconds % SECONDS_PER_DAY != 0 || self.nanoseconds != 0 || self.is_utc
    }

    fn text(self, with_time: bool) -> String {
        let mut text = Vec::new();
        self.push_to(with_time, &mut text);
        String::from_utf8_lossy(&text).into_owned()
    }

    /// Appends its ISO date, and perhaps its time. It must be in range.
    pub(super) fn push_to(self, with_time: bool, text: &mut Vec<u8>) {
        let date = EPOCH.saturating_add(SignedDuration::from_hours(24 * self.seconds.div_euclid(SECONDS_PER_DAY)));
        let [c1, c2] = two_digits((date.year() / 100) as u8);
        let [y1, y2] = two_digits((date.year() % 100) as u8);
        let [m1, m2] = two_digits(date.month() as u8);
        let [d1, d2] = two_digits(date.day() as u8);
        text.extend_from_slice(&[c1, c2, y1, y2, b'-', m1, m2, b'-', d1, d2]);
        if with_time {
            text.push(b' ');
            push_clock(self.seconds.rem_euclid(SECONDS_PER_DAY) as u64, self.nanoseconds, text);
            if self.is_utc {
                text.extend_from_slice(b"+00:00");
            }
        }
    }
}

fn two_digits(number: u8) -> [u8; 2] {
    [b'0' + number / 10, b'0' + number % 10]
}

/// Appends a time such as `14:30:00`, with six or nine places if it has a fraction of a second.
pub(super) fn push_clock(seconds: u64, nanoseconds: u32, text: &mut Vec<u8>) {
    match seconds / 3600 {
        hours @ ..100 => text.extend_from_slice(&two_digits(hours as u8)),
        hours => text.extend_from_slice(hours.to_string().as_bytes()),
    }
    let [m1, m2] = two_digits((seconds / 60 % 60) as u8);
    let [s1, s2] = two_digits((seconds % 60) as u8);
    text.extend_from_slice(&[b':', m1, m2, b':', s1, s2]);
    // Writing to a vector can't fail.
    if !nanoseconds.is_multiple_of(1000) {
        _ = write!(text, ".{nanoseconds:09}");
    } else if nanoseconds > 0 {
        _ = write!(text, ".{:06}", nanoseconds / 1000);
    }
}

/// The day of a date, counted from 1970-01-01.
pub(super) fn day_of(date: Date) -> i32 {
    (date.duration_since(EPOCH).as_secs() / SECONDS_PER_DAY) as i32
}

impl<'a> Datum<'a> {
    /// A symbol, or a term as it prints, in a column that may have a declared type.
    #[inline]
    pub(crate) fn of_text(text: Cow<'a, str>, declared: Option<Type>) -> Self {
        if text.is_empty() {
            return Self::Missing;
        }
        if declared != Some(Type::Text)
            && is_iso_date(&text)
            && let Ok(date) = text.parse()
        {
            return Self::Date(day_of(date));
        }
        Self::Text(text)
    }

    /// A term as a typed cell, by the rules of [`AnswerTable::column`](crate::table::AnswerTable::column).
    pub fn of_term(term: Term<'a>) -> Self {
        match (term.as_number(), term.as_symbol()) {
            (Some(number), _) => Self::Number(number),
            (_, Some(text)) => Self::of_text(text.into(), None),
            _ => Self::Text(term.to_string().into()),
        }
    }

    /// The term that it stands for.
    ///
    /// # Errors
    /// It is an infinity, or a date outside the years 0 to 9999.
    pub fn into_value(self) -> Result<Value> {
        let unfit = |what| Error::new(Code::UNFIT_VALUE, format!("{what} can't be a value"));
        Ok(match self {
            Self::Missing => "".into(),
            Self::Text(text) => Value::Text(text.into_owned()),
            Self::Number(number) => number.into(),
            Self::Float(float) if float.is_nan() => "".into(),
            Self::Float(float) => Number::from_f64(float).ok_or_else(|| unfit(INFINITY))?.into(),
            Self::Bool(holds) => holds.to_string().into(),
            Self::Date(day) => Self::Timestamp(Timestamp::of_day(day.into())).into_value()?,
            Self::Timestamp(time) if !time.is_in_range() => return Err(unfit(FAR_DATE)),
            Self::Timestamp(time) => time.text(time.has_time()).into(),
        })
    }

    /// For a timestamp at midnight, how a column that has other times too spells it.
    pub(crate) fn timed_midnight(&self) -> Option<String> {
        let Self::Timestamp(time) = self else { return None };
        (time.is_in_range() && !time.has_time()).then(|| time.text(true))
    }
}
