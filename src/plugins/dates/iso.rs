//! Dates as arguments. Each has one spelling, `YYYY-MM-DD`, so dates are equal and in order just as their symbols are.

use belfrog::Call;
use jiff::civil::Date;

/// The date that an argument spells. `jiff`'s own parser would also take other spellings, and times.
#[inline]
pub fn date(call: &Call<'_>, position: usize) -> Option<Date> {
    let &[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2] = call.argument(position).as_symbol()?.as_bytes() else {
        return None;
    };
    from_parts(value([y1, y2, y3, y4])?, value([m1, m2])?, value([d1, d2])?)
}

#[inline]
fn value<const N: usize>(digits: [u8; N]) -> Option<i32> {
    digits.into_iter().try_fold(0, |value, digit| digit.is_ascii_digit().then(|| value * 10 + i32::from(digit - b'0')))
}

#[inline]
pub fn from_parts(year: i32, month: i32, day: i32) -> Option<Date> {
    Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()
}

/// Gives the argument at `position` its value, or tests it if it is a date.
pub fn give_date(call: &mut Call<'_>, position: usize, value: Option<Date>) {
    // `jiff` stops at the year 9999, but has years below 0, which take a sign.
    let Some(value) = value.filter(|value| value.year() >= 0) else { return };
    if call.argument(position).is_hole() {
        call.answer([value.to_string()]);
    } else if let Some(given) = date(call, position) {
        call.decide(given == value);
    }
}
