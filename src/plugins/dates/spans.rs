//! The days, months and years between two dates.

use belfrog::procedure::Slope;
use belfrog::{Call, Library, Mode, Procedure, Signature, Stop};
use jiff::civil::Date;
use jiff::{SignedDuration, Span};

use super::iso::{date, give_date};
use crate::plugins::function::{Function, clamped_whole, described, forward_modes, give_number, number_modes};

const HOURS_PER_DAY: i64 = 24;

pub fn add(library: Library) -> Library {
    let days_between = described("DaysBetween(from,to,n)", "the second date is n days after the first", any_two(2))
        .slope(0, Slope::falling().strictly())
        .slope(1, Slope::rising().strictly());
    let add_days = described("AddDays(d,n,e)", "e is n days after d", any_two(1)).slope(0, Slope::rising().strictly());
    let months = described("AddMonths(d,n,e)", "e is n months after d, or that month's last day", forward_modes(2))
        .numeric([1])
        .slope(0, Slope::rising());
    let years = described("YearsBetween(from,to,n)", "n whole years lie between the dates", number_modes(2))
        .numeric([2])
        .slope(0, Slope::falling())
        .slope(1, Slope::rising());
    library
        .procedure(days_apart(days_between, 1, 2))
        .procedure(days_apart(add_days, 2, 1))
        .procedure(Function::new(months.never_fails().dates([0, 2]), add_months))
        .procedure(Function::new(years.never_fails().dates([0, 1]), years_between))
}

/// The modes in which any two of three arguments give the third, with the number at this position.
fn any_two(days_at: usize) -> [Mode; 4] {
    let mut modes = ["-++", "+-+", "++-", "+++"].map(|spelling| Mode::new(spelling).single());
    modes[days_at] = modes[days_at].clone().gives_numbers();
    modes
}

/// The first argument, a later date and the days between them, with those two at these positions.
fn days_apart(signature: Signature, later_at: usize, days_at: usize) -> impl Procedure {
    Function::new(signature.never_fails().numeric([days_at]).dates([0, later_at]), move |call| {
        let days = clamped_whole(call, days_at).map(i64::from);
        match (date(call, 0), date(call, later_at)) {
            (Some(first), Some(later)) => {
                give_number(call, days_at, first.duration_until(later).as_hours() / HOURS_PER_DAY);
            }
            (Some(first), None) => give_date(call, later_at, days.and_then(|days| moved(first, days))),
            (None, Some(later)) => give_date(call, 0, days.and_then(|days| moved(later, -days))),
            (None, None) => {}
        }
        Ok(())
    })
}

fn moved(date: Date, days: i64) -> Option<Date> {
    date.checked_add(SignedDuration::from_hours(days * HOURS_PER_DAY)).ok()
}

fn add_months(call: &mut Call<'_>) -> Result<(), Stop> {
    if let (Some(date), Some(months)) = (date(call, 0), clamped_whole(call, 1)) {
        give_date(call, 2, Span::new().try_months(months).and_then(|span| date.checked_add(span)).ok());
    }
    Ok(())
}

fn years_between(call: &mut Call<'_>) -> Result<(), Stop> {
    if let (Some(from), Some(to)) = (date(call, 0), date(call, 1)) {
        give_number(call, 2, if from <= to { age(from, to) } else { -age(to, from) });
    }
    Ok(())
}

/// A year from February 29 is complete on March 1, if there is no leap day.
fn age(born: Date, on: Date) -> i16 {
    on.year() - born.year() - i16::from((on.month(), on.day()) < (born.month(), born.day()))
}
