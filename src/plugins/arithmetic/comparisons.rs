//! The comparisons as procedures: `Less` and its kin, `Different` and `Equal`.

use std::cmp::Ordering;

use belfrog::procedure::Slope;
use belfrog::{Call, Law, Mode, Procedure, Signature, Stop};

use crate::plugins::comparison::Comparison;

/// `Less` or one of its kin.
pub struct OrderTest(pub Comparison);

impl Procedure for OrderTest {
    fn signature(&self) -> Signature {
        let comparison = self.0;
        let usage = format!("{}(a,b)", comparison.name());
        let meaning = format!("a {} b, as numbers or as text", comparison.operator());
        // Looking the verdict up takes no branch, which would be mispredicted for every other row.
        let verdicts = [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|order| comparison.accepts(order));
        let mode = Mode::new("++").single().tests(move |[a, b]| Some(verdicts[(a.cmp(&b) as i8 + 1) as usize]));
        let signature = Signature::new(comparison.name(), [mode])
            .help(&usage, &meaning)
            .never_fails()
            .numeric(0..2)
            .or_text()
            .only_compares()
            .obeys(Law::Order);
        let (lower, upper) = if comparison.accepts(Ordering::Less) { (0, 1) } else { (1, 0) };
        if comparison.accepts(Ordering::Equal) {
            signature.ascending(lower, upper)
        } else {
            signature.strictly_ascending(lower, upper)
        }
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        if let Some(holds) = self.0.test(call.argument(0), call.argument(1)) {
            call.decide(holds);
        }
        Ok(())
    }
}

/// Holds of any two terms that are not the same.
pub struct Different;

impl Procedure for Different {
    fn signature(&self) -> Signature {
        Signature::new(Comparison::Different.name(), [Mode::new("++").single()])
            .help("Different(a,b)", "the terms differ")
            .never_fails()
            .obeys(Law::Inequality)
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        call.decide(call.argument(0) != call.argument(1));
        Ok(())
    }
}

/// Holds of any term and itself.
pub struct Equal;

impl Procedure for Equal {
    fn signature(&self) -> Signature {
        let modes = ["+-", "-+", "++"].map(|spelling| Mode::new(spelling).single());
        Signature::new(Comparison::Equal.name(), modes)
            .help("Equal(a,b)", "the terms are the same")
            .never_fails()
            .slope(0, Slope::rising().strictly())
            .obeys(Law::Equality)
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        match call.mode() {
            known @ (0 | 1) => call.answer([call.argument(known)]),
            _ => call.decide(call.argument(0) == call.argument(1)),
        }
        Ok(())
    }
}
