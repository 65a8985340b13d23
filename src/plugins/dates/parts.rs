//! `Date` and `Weekday`: what one date is made of.

use belfrog::{Call, Library, Mode, Number, Stop};

use super::iso::{date, from_parts, give_date};
use crate::plugins::function::{Function, clamped_whole, described, give_number, number_modes};

pub fn add(library: Library) -> Library {
    let modes = [Mode::new("+---").gives_numbers(), Mode::new("-+++"), Mode::new("++++")].map(Mode::single);
    let made_of = described("Date(d,year,month,day)", "the date d has those parts", modes).numeric(1..4);
    let falls_on = described("Weekday(d,n)", "d is day n of its week, and Monday is 1", number_modes(1)).numeric([1]);
    library
        .procedure(Function::new(made_of.never_fails().dates([0]), parts))
        .procedure(Function::new(falls_on.never_fails().dates([0]), weekday))
}

fn parts(call: &mut Call<'_>) -> Result<(), Stop> {
    let Some(date) = date(call, 0) else {
        if let [Some(year), Some(month), Some(day)] = [1, 2, 3].map(|position| clamped_whole(call, position)) {
            give_date(call, 0, from_parts(year, month, day));
        }
        return Ok(());
    };
    let own = [date.year(), date.month().into(), date.day().into()].map(Number::from);
    if call.mode() == 0 {
        call.answer(own);
    } else if let [Some(year), Some(month), Some(day)] = [1, 2, 3].map(|position| call.get::<Number>(position)) {
        call.decide(own == [year, month, day]);
    }
    Ok(())
}

fn weekday(call: &mut Call<'_>) -> Result<(), Stop> {
    if let Some(date) = date(call, 0) {
        give_number(call, 1, date.weekday().to_monday_one_offset());
    }
    Ok(())
}
