//! The four operations, solved for any one argument.

use belfrog::procedure::{Failure, Slope};
use belfrog::{Call, Code, Decimal, Law, Mode, Number, Procedure, Signature, Stop};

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

    /// The modes of [`ANY_TWO`], with their shortcuts.
    fn modes(self) -> [Mode; 4] {
        let [left, right, result, test] = ANY_TWO.map(|spelling| Mode::new(spelling).single());
        let [left, right] = match self {
            Self::Sum => [left.computes(|[b, c]| c.checked_sub(b)), right.computes(|[a, c]| c.checked_sub(a))],
            Self::Diff => [left.computes(|[b, c]| c.checked_add(b)), right.computes(|[a, c]| a.checked_sub(c))],
            // These inverses may round.
            Self::Product | Self::Quotient => [left, right].map(|mode| mode.gives_numbers().last_resort()),
        };
        let [result, test] = match self {
            Self::Sum => forward(result, test, Decimal::checked_add),
            Self::Diff => forward(result, test, Decimal::checked_sub),
            Self::Product => forward(result, test, Decimal::checked_mul),
            Self::Quotient => forward(result, test, Decimal::quotient),
        };
        [left, right, result, test]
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

/// The modes that compute the result of an operation, and that test it.
fn forward(
    result: Mode,
    test: Mode,
    operation: impl Fn(Decimal, Decimal) -> Option<Decimal> + Copy + Send + Sync + 'static,
) -> [Mode; 2] {
    [result.computes(move |[a, b]| operation(a, b)), test.tests(move |[a, b, c]| Some(operation(a, b)? == c))]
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
        let signature = Signature::new(name, self.modes())
            .help(&format!("{name}(a,b,c)"), &format!("a {operator} b is c"))
            .never_fails()
            .numeric(0..3)
            .slope(0, left)
            .slope(1, right);
        let signature = if matches!(self, Self::Sum | Self::Diff) { signature.takes_all_numbers() } else { signature };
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
