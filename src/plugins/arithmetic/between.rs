//! Ranges of whole numbers.

use belfrog::procedure::Failure;
use belfrog::{Call, Code, Law, Mode, Number, Procedure, Signature, Stop};

/// The most numbers that one call lists.
const MAX_RANGE: i64 = 100_000_000;

/// `Between(low,high,x)`: `x` is whole, and neither below `low` nor above `high`.
pub struct Between;

impl Procedure for Between {
    fn signature(&self) -> Signature {
        let test = Mode::new("+++").single().tests(|[low, high, x]| Some(x.is_whole() && low <= x && x <= high));
        Signature::new("Between", [Mode::new("++-").gives_numbers(), test])
            .help("Between(low,high,x)", "x is a whole number from low to high")
            .never_fails()
            .ascending(0, 2)
            .ascending(2, 1)
            .only_compares()
            .obeys(Law::Order)
            .numeric(0..3)
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let (Some(low), Some(high)) = (call.get::<Number>(0), call.get::<Number>(1)) else { return Ok(()) };
        if call.mode() == 0 {
            return list(&low.ceil(), &high.floor(), call);
        }
        if let Some(x) = call.get::<Number>(2) {
            call.decide(x.is_whole() && low <= x && x <= high);
        }
        Ok(())
    }
}

fn list(first: &Number, last: &Number, call: &mut Call<'_>) -> Result<(), Stop> {
    if first > last {
        return Ok(());
    }
    let Some(steps) = (last - first).to_i64().filter(|&steps| steps < MAX_RANGE) else {
        let failure =
            Failure::coded(Code::SIZE_LIMIT, format!("the range has more numbers than the limit of {MAX_RANGE}"));
        return Err(failure.with_hint("narrow it, or give the last argument its value in another antecedent").into());
    };
    for step in 0..=steps {
        if step % 256 == 255 && call.should_stop() {
            break;
        }
        call.answer([first + &Number::from(step)]);
    }
    Ok(())
}
