//! Order and identity.

use std::cmp::Ordering;

use crate::{Call, Law, Mode, Procedure, Signature, Slope, Stop};

/// Compares two numbers by value, or two symbols by text.
pub(super) struct Comparison {
    pub name: &'static str,
    pub operator: &'static str,
    pub accepts: fn(Ordering) -> bool,
}

impl Procedure for Comparison {
    fn signature(&self) -> Signature {
        let signature = Signature::new(self.name, [Mode::new("++").single()])
            .help(&format!("{}(a,b)", self.name), &format!("a {} b, as numbers or as text", self.operator))
            .never_fails()
            .numeric(0..2)
            .or_text()
            .obeys(Law::Order);
        let (lower, upper) = if (self.accepts)(Ordering::Less) { (0, 1) } else { (1, 0) };
        if (self.accepts)(Ordering::Equal) {
            signature.ascending(lower, upper)
        } else {
            signature.strictly_ascending(lower, upper)
        }
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let (left, right) = (call.argument(0), call.argument(1));
        if let (Some(left), Some(right)) = (left.as_number(), right.as_number()) {
            call.decide((self.accepts)(left.cmp(&right)));
        } else if left.is_missing() || right.is_missing() {
            // A missing value is neither above nor below any other.
        } else if let (Some(left), Some(right)) = (left.as_symbol(), right.as_symbol()) {
            call.decide((self.accepts)(left.cmp(right)));
        }
        Ok(())
    }
}

/// Holds of any two terms that are not the same.
pub(super) struct Different;

impl Procedure for Different {
    fn signature(&self) -> Signature {
        Signature::new("Different", [Mode::new("++").single()])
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
pub(super) struct Equal;

impl Procedure for Equal {
    fn signature(&self) -> Signature {
        let modes = ["+-", "-+", "++"].map(|spelling| Mode::new(spelling).single());
        Signature::new("Equal", modes)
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
