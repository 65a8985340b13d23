//! The four operations, solved for any one argument.

use belfrog::procedure::{Failure, Slope};
use belfrog::{Call, Code, Law, Mode, Number, Procedure, Signature, Stop};

use super::ANY_TWO;

/// `a op b = c`.
#[derive(Clone, Copy)]
pub enum Equation {
    Sum,
    Diff,
    Product,
    Quotient,
}

impl Equation {
    #[inline]
    fn result(self, a: &Number, b: &Number) -> Option<Number> {
        match self {
            Self::Sum => Some(a + b),
            Self::Diff => Some(a - b),
            Self::Product => Some(a * b),
            Self::Quotient => a.quotient(b),
        }
    }

    fn left_operand(self, b: &Number, c: &Number) -> Result<Option<Number>, Stop> {
        Ok(match self {
            Self::Sum => Some(c - b),
            Self::Diff => Some(c + b),
            Self::Product => factor(c, b)?,
            Self::Quotient => (*b != Number::ZERO).then(|| b * c),
        })
    }

    fn right_operand(self, a: &Number, c: &Number) -> Result<Option<Number>, Stop> {
        Ok(match self {
            Self::Sum => Some(c - a),
            Self::Diff => Some(a - c),
            Self::Product => factor(c, a)?,
            Self::Quotient => factor(a, c)?.filter(|divisor| *divisor != Number::ZERO),
        })
    }
}

/// The number that gives `product` when multiplied by `known`.
fn factor(product: &Number, known: &Number) -> Result<Option<Number>, Stop> {
    if *product == Number::ZERO && *known == Number::ZERO {
        let failure =
            Failure::coded(Code::INFINITE_ANSWERS, "it has infinitely many answers, since any number times 0 is 0");
        return Err(failure.with_hint("give the unknown argument its value in another antecedent").into());
    }
    Ok(product.quotient(known))
}

impl Procedure for Equation {
    fn signature(&self) -> Signature {
        let (name, operator) = match self {
            Self::Sum => ("Sum", '+'),
            Self::Diff => ("Diff", '-'),
            Self::Product => ("Product", '*'),
            Self::Quotient => ("Quotient", '/'),
        };
        let inverses_are_exact = matches!(self, Self::Sum | Self::Diff);
        let modes = ANY_TWO.map(|spelling| {
            let mode = Mode::new(spelling).single();
            if inverses_are_exact || spelling.starts_with("++") { mode } else { mode.last_resort() }
        });
        let rising = Slope::rising().strictly();
        let falling = Slope::falling().strictly();
        let [left, right] = match self {
            Self::Sum => [rising.clone(), rising],
            Self::Diff => [rising, falling],
            Self::Product => [1, 0].map(|other| rising.clone().unless_negative(other)),
            // Rounding can level a quotient.
            Self::Quotient => {
                [Slope::rising().unless_negative(1), Slope::falling().unless_negative(0).unless_negative(1)]
            }
        };
        let signature = Signature::new(name, modes)
            .help(&format!("{name}(a,b,c)"), &format!("a {operator} b is c"))
            .never_fails()
            .numeric(0..3)
            .slope(0, left)
            .slope(1, right);
        if matches!(self, Self::Sum | Self::Product) { signature.obeys(Law::Accumulation) } else { signature }
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let number = |position| call.argument(position).as_number();
        let unknown = match (call.mode(), number(0), number(1), number(2)) {
            (0, _, Some(b), Some(c)) => self.left_operand(&b, &c)?,
            (1, Some(a), _, Some(c)) => self.right_operand(&a, &c)?,
            (2, Some(a), Some(b), _) => self.result(&a, &b),
            (_, Some(a), Some(b), Some(c)) => {
                if let Some(result) = self.result(&a, &b) {
                    call.decide(result == c);
                }
                None
            }
            _ => None,
        };
        if let Some(value) = unknown {
            call.answer([value]);
        }
        Ok(())
    }
}
