//! Floats that a program has printed with more digits than they have, as pandas and the sqlite3 shell do in JSON.

use crate::term::Number;

/// A float has about 16 digits, and those programs print up to this many.
const PRINTED_DIGITS: std::ops::RangeInclusive<usize> = 16..=25;
/// With fewer spare digits than this, the number may well be meant as it is written.
const LEAST_SPARE_DIGITS: usize = 5;

/// How well a program prints the digits of a float.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Printer {
    Correct,
    /// It may be off by two parts in 10^19, so that 13 is `12.999999999999999999`.
    SqliteShell,
}

impl Printer {
    /// That of a JSON file. The shell writes an array with a row on each line, and no spaces.
    pub fn of(json: &str) -> Self {
        let Some(rows) = json.strip_prefix("[{\"").and_then(|rest| rest.trim_end().strip_suffix("}]")) else {
            return Self::Correct;
        };
        let first = rows.lines().next().unwrap_or_default();
        let is_spaced = first.split_once("\":").is_some_and(|(_, value)| value.starts_with(' '));
        if is_spaced || first.contains("},{\"") { Self::Correct } else { Self::SqliteShell }
    }
}

/// The short decimal whose float prints as this number, as that of 0.1 prints as `0.10000000000000000555`.
/// A number that ends in 0 is never such a print.
pub(super) fn meant_decimal(text: &str, printer: Printer) -> Option<Number> {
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
    let [written, meant, exact] =
        [text, &shortest, &format!("{float:.40e}")].map(|own| Number::parse(own).ok().flatten());
    let (written, meant, exact) = (written?, meant?, exact?);
    let error = (&written - &exact).abs();
    let last_place = Number::scaled(1, -(written.decimal_places() as i32));
    // The spare digits must be the float's own, which an exact one such as 1 does not have.
    let is_correct = error <= last_place && error < (&meant - &exact).abs();
    let is_shell_s = printer == Printer::SqliteShell && error <= &exact.abs() * &Number::scaled(2, -19);
    (is_correct || is_shell_s).then_some(meant)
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
            ("1.000000000000000001", None),
            ("1700000000.000000001", None),
            ("1700000000.100000001", None),
            ("12.999999999999999999", Some("13")),
            ("92490724.000000000002", Some("92490724")),
            ("0.30000000000000004", None),
            ("0.10000000000000000001", None),
            ("0.100000000000000010", None),
            ("0.1234567890123456789", None),
            ("123456789012345.67", None),
            ("0.1000000000000000055511151231257827", None),
            ("10000000000000000001", None),
        ] {
            assert_eq!(
                meant_decimal(text, Printer::SqliteShell).map(|number| number.to_string()).as_deref(),
                meant,
                "{text}"
            );
        }
    }

    #[test]
    fn only_the_shell_s_own_layout_excuses_wrong_digits() {
        for (json, is_shortened) in [
            ("[{\"a\":1},\n{\"a\":2}]\n", true),
            ("[{\"a\":1},{\"a\":2}]", false),
            ("[{\"a\": 1}]", false),
            ("{\"a\":1}", false),
        ] {
            assert_eq!(meant_decimal("1.0000000000000000001", Printer::of(json)).is_some(), is_shortened, "{json}");
        }
    }
}
