//! One cell's text as the three fields of a date, before their order is known.

use jiff::civil::Date;

use super::pattern::Order;
use crate::term::are_digits;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const SEPARATORS: [char; 10] = ['/', '-', '.', ',', ' ', '\u{a0}', '\u{202f}', '年', '月', '日'];
/// No date is longer, with its weekday, its time and its zone.
const MOST_BYTES: usize = 64;

/// The time that follows a date.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::data) enum Time {
    /// None, or the midnight that a spreadsheet adds.
    Midnight,
    OfDay,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    Digits { value: i16, count: usize },
    MonthName(i16),
}

impl Field {
    fn parse(word: &str) -> Option<Self> {
        if let Some(month) = position_among(&MONTHS, word) {
            return Some(Self::MonthName(month as i16 + 1));
        }
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word);
        let value = digits.parse().ok().filter(|_| are_digits(digits) && matches!(digits.len(), 1 | 2 | 4))?;
        Some(Self::Digits { value, count: digits.len() })
    }

    fn has_digits(self, wanted: usize) -> bool {
        matches!(self, Self::Digits { count, .. } if count == wanted)
    }
}

/// The position of the name that a word spells, or its first three letters or more.
fn position_among(names: &[&str], word: &str) -> Option<usize> {
    let starts = |name: &&str| name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    names.iter().position(starts).filter(|_| word.len() >= 3)
}

/// A cell that has the shape of a date. It may be no day of the calendar.
#[derive(Clone, Copy)]
pub(in crate::data) struct WrittenDate {
    fields: [Field; 3],
    /// The mark between its fields.
    pub(super) separator: char,
    pub time: Time,
}

impl WrittenDate {
    /// Reads three fields with marks between them, perhaps after a weekday and before a time.
    pub fn parse(cell: &str) -> Option<Self> {
        let (date, time) = split_time(cell)?;
        if let Some(fields) = joined_fields(date) {
            return Some(Self { fields, separator: ' ', time });
        }
        let mut words = date.split(SEPARATORS).filter(|word| !word.is_empty() && *word != "of").peekable();
        words.next_if(|word| position_among(&WEEKDAYS, word).is_some());
        let mut field = || Field::parse(words.next()?);
        let fields = [field()?, field()?, field()?];
        let separator =
            date.trim_end_matches(SEPARATORS).chars().rfind(|mark| SEPARATORS.contains(mark) && *mark != ' ');
        let written = Self { fields, separator: separator.unwrap_or(' '), time };
        // A minus sign or a list's commas make something else of three numbers.
        let is_plain =
            date.starts_with(char::is_alphanumeric) && (written.separator != ',' || written.has_month_name());
        (words.next().is_none() && is_plain).then_some(written)
    }

    /// Reads digits with no marks between them, such as `20270131`. A spreadsheet may have dropped a leading zero.
    pub(super) fn parse_compact(cell: &str, order: Order) -> Option<Self> {
        let (digits, time) = split_time(cell).filter(|(digits, _)| are_digits(digits))?;
        let year = match (digits.len(), order) {
            (8, _) | (7, Order::Dmy | Order::Mdy) => 4,
            (6, _) => 2,
            _ => return None,
        };
        let first = if order == Order::Ymd { year } else { digits.len() - year - 2 };
        let field = |start, end| Field::parse(&digits[start..end]);
        let fields = [field(0, first)?, field(first, first + 2)?, field(first + 2, digits.len())?];
        Some(Self { fields, separator: '0', time })
    }

    pub(super) fn has_month_name(self) -> bool {
        self.fields.iter().any(|field| matches!(field, Field::MonthName(_)))
    }

    pub(super) fn has_full_year(self) -> bool {
        self.fields[0].has_digits(4) || self.fields[2].has_digits(4)
    }

    /// Whether it can be read in one order alone, whatever its values.
    pub(super) fn shows_its_order(self) -> bool {
        self.fields[0].has_digits(4) || self.has_full_year() && self.has_month_name()
    }

    /// Whether it is some day of the calendar, and is spelled as a date is and a code or a version hardly is.
    pub fn is_likely(self) -> bool {
        let is_usual = match self.separator {
            _ if self.has_month_name() => true,
            ' ' => false,
            '/' => true,
            _ => self.has_full_year() || self.fields.iter().all(|field| field.has_digits(2)),
        };
        is_usual && self.is_possible()
    }

    /// Whether a version or a code may be spelled in the same way, as `10.11.12` and `2027.1.4` are.
    pub fn may_be_code(self) -> bool {
        let is_like_version = self.separator == '.' && self.fields[0].has_digits(4);
        !self.has_month_name() && self.separator != '/' && (is_like_version || !self.has_full_year())
    }

    pub fn is_possible(self) -> bool {
        Order::ALL.into_iter().any(|order| self.fits(order))
    }

    /// Whether it is a day of the calendar in this order, in some century.
    pub(super) fn fits(self, order: Order) -> bool {
        self.date(order, Some(2000)).is_some()
    }

    /// The day that it means in this order. A year of two digits is one of the hundred from `first_year`.
    pub(super) fn date(self, order: Order, first_year: Option<i16>) -> Option<Date> {
        let [year, month, day] = order.positions().map(|position| self.fields[position]);
        let year = match year {
            Field::Digits { value: value @ 1000.., count: 4 } => value,
            Field::Digits { value, count: 2 } => first_year? + (value - first_year?).rem_euclid(100),
            _ => return None,
        };
        let (Field::MonthName(month) | Field::Digits { value: month, count: ..=2 }) = month else { return None };
        let Field::Digits { value: day, count: ..=2 } = day else { return None };
        Date::new(year, month as i8, day as i8).ok()
    }
}

/// The fields of `31JAN2024`, as SAS and Stata write it.
fn joined_fields(date: &str) -> Option<[Field; 3]> {
    let (day, rest) = date.split_at_checked(date.len().checked_sub(7)?)?;
    let (month, year) = rest.split_at_checked(3)?;
    let fields = [Field::parse(day)?, Field::parse(month)?, Field::parse(year)?];
    (matches!(fields[1], Field::MonthName(_)) && fields[2].has_digits(4)).then_some(fields)
}

/// The cell without any time at its end, such as `T14:30:00Z` or ` 12:00 AM`.
fn split_time(cell: &str) -> Option<(&str, Time)> {
    if cell.len() > MOST_BYTES {
        return None;
    }
    let Some((before, after)) = cell.split_once(':') else { return Some((cell, Time::Midnight)) };
    let date = before.trim_end_matches(|mark: char| mark.is_ascii_digit());
    let hour: u8 = before[date.len()..].parse().ok().filter(|hour| *hour < 24)?;
    let date = date.strip_suffix([' ', 'T'])?.trim_end_matches([' ', ',']);
    let rest = after.trim_start_matches(|mark: char| mark.is_ascii_digit() || matches!(mark, ':' | '.' | ','));
    let minutes = &after[..after.len() - rest.len()];
    let rest = rest.trim_start().to_ascii_uppercase();
    let (is_first_hour, zone) = match rest.split_at_checked(2) {
        Some(("AM", zone)) => (hour.is_multiple_of(12), zone),
        Some(("PM", zone)) => (false, zone),
        _ => (hour == 0, &*rest),
    };
    let offset = zone.trim_start().trim_start_matches(|mark: char| mark.is_ascii_uppercase());
    let is_zone =
        zone.len() - offset.len() <= 5 && offset.chars().all(|mark| mark.is_ascii_digit() || "+-:".contains(mark));
    let is_midnight = is_first_hour && !minutes.contains(|mark: char| matches!(mark, '1'..='9'));
    (minutes.len() >= 2 && is_zone).then_some((date, if is_midnight { Time::Midnight } else { Time::OfDay }))
}
