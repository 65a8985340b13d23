//! Floats that a program has printed with more digits than they have, as pandas and the sqlite3 shell do in JSON.

use crate::term::Number;

/// A float has about 16 digits, and those programs print up to this many.
const PRINTED_DIGITS: std::ops::RangeInclusive<usize> = 16..=25;
/// With fewer spare digits than this, the number may well be meant as it is written.
const LEAST_SPARE_DIGITS: usize = 5;
/// The sqlite3 shell gets only about this many digits right.
const RIGHT_DIGITS: usize = 18;

/// The short decimal whose float prints as this number, as that of 0.1 prints as `0.10000000000000000555`.
/// A number that ends in 0 is never such a print.
pub(super) fn meant_decimal(text: &str) -> Option<Number> {
    if text.len() <= *PRINTED_DIGITS.start() {
        return None;
    }
    let mantissa =
        text.split(['e', 'E']).next().filter(|mantissa| mantissa.contains('.') && !mantissa.ends_with('0'))?;
    let digits = significant_digits(mantissa);
    let float: f64 =
        text.parse().ok().filter(|float: &f64| float.is_normal() && PRINTED_DIGITS.contains(&digits.len()))?;
    let shortest = format!("{float:e}");
    if significant_digits(shortest.split('e').next()?).len() + LEAST_SPARE_DIGITS > digits.len() {
        return None;
    }
    let compared = digits.len().min(RIGHT_DIGITS);
    let exact = significant_digits(format!("{float:.*e}", compared - 1).split('e').next()?);
    let [written, exact] = [&digits[..compared], &exact].map(|digits| digits.parse::<u64>().ok());
    if written?.abs_diff(exact?) <= 1 { Number::from_f64(float) } else { None }
}

fn significant_digits(mantissa: &str) -> String {
    mantissa.trim_start_matches(['-', '0', '.']).replace('.', "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_print_of_a_short_decimal_s_float_is_shortened() {
        for (text, meant) in [
            ("0.10000000000000000555", Some("0.1")),
            ("-1234567.8899999998975", Some("-1234567.89")),
            ("1234567.8899999999", Some("1234567.89")),
            ("9.9999999999999995474e-08", Some("0.0000001")),
            ("123456789012.3399963379", Some("123456789012.34")),
            ("0.30000000000000004", None),
            ("0.10000000000000000001", None),
            ("0.100000000000000010", None),
            ("0.1234567890123456789", None),
            ("123456789012345.67", None),
            ("0.1000000000000000055511151231257827", None),
            ("10000000000000000001", None),
        ] {
            assert_eq!(meant_decimal(text).map(|number| number.to_string()).as_deref(), meant, "{text}");
        }
    }
}
