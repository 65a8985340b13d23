use super::*;
use crate::ErrorKind;

fn number(text: &str) -> Number {
    Number::parse(text).unwrap().unwrap()
}

/// A whole number of any size up to `bits`, often with trailing zeros or at the edge of `i64`.
fn whole(random: &mut fastrand::Rng, bits: u32) -> i128 {
    let any = random.i128(..) >> (127 - random.u32(..bits));
    match random.u8(..8) {
        0 if bits > 63 => i128::from(i64::MAX) * any.signum() + random.i128(-2..=2),
        1 => any / 1000 * 1000,
        2 => 1 << random.u32(..bits),
        _ => any,
    }
}

#[test]
fn arithmetic_agrees_with_fractions_over_powers_of_ten() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let (a, b, a_places, b_places) =
            (whole(&mut random, 66), whole(&mut random, 56), random.u32(..9), random.u32(..9));
        let (x, y) = (Number::scaled(a, -(a_places as i32)), Number::scaled(b, -(b_places as i32)));
        let (left, right) = (a * 10i128.pow(b_places), b * 10i128.pow(a_places));
        let exponent = -((a_places + b_places) as i32);
        assert_eq!(&x + &y, Number::scaled(left + right, exponent));
        assert_eq!(&x - &y, Number::scaled(left - right, exponent));
        assert_eq!(&x * &y, Number::scaled(a * b, exponent));
        assert_eq!(x.cmp(&y), left.cmp(&right));
        assert_eq!(x == y, left == right);
        assert_eq!(x.floor().to_i128(), Some(a.div_euclid(10i128.pow(a_places))));
        assert_eq!(x.ceil().to_i128(), Some(-(-a).div_euclid(10i128.pow(a_places))));
        assert_eq!((&x * &y).quotient(&y), (b != 0).then_some(x));
    }
}

#[test]
fn quotients_are_nearest_and_the_same_at_any_size() {
    let mut random = fastrand::Rng::with_seed(2);
    let huge = number("1000000000000000000000000000000000000003");
    for _ in 0..10_000 {
        let (x, y) = (Number::scaled(whole(&mut random, 64), random.i32(-5..5)), Number::from(whole(&mut random, 64)));
        let digits = random.usize(1..20);
        assert_eq!(x.quotient(&y), (&x * &huge).quotient(&(&y * &huge)), "{x}/{y}");
        assert_eq!(x.rounded_quotient(&y, digits), (&x * &huge).rounded_quotient(&(&y * &huge), digits), "{x}/{y}");
        let Some(quotient) = x.rounded_quotient(&y, digits) else { continue };
        let (mantissa, exponent) = quotient.to_big();
        let half_unit = Number::scaled(5, digit_count(&mantissa) as i32 + exponent - digits as i32 - 1);
        let (error, allowed) = (&(&quotient * &y) - &x, &half_unit * &y);
        assert!(&error * &error <= &allowed * &allowed, "{x}/{y}");
    }
}

#[test]
fn what_is_printed_reads_back() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..10_000 {
        let (mantissa, exponent) = (whole(&mut random, 100), random.i32(-30..30));
        let value = Number::scaled(mantissa, exponent);
        let scientific = format!("{mantissa}e{exponent}");
        assert_eq!(number(&scientific), value);
        assert_eq!(value.to_f64(), scientific.parse::<f64>().unwrap());
        assert_eq!(number(&value.to_string()), value);
        assert_eq!(Number::from_printed(&value.to_string()), Some(value));
        let float = f64::from_bits(random.u64(..));
        assert_eq!(Number::from_f64(float).map(|exact| exact.to_f64()), float.is_finite().then_some(float));
    }
}

#[test]
fn other_spellings_are_not_printed_ones() {
    for (text, printed) in
        [("0.90", "0.9"), ("01", "1"), ("-0", "0"), ("+1", "1"), ("1E3", "1000"), ("-.5", "-0.5"), ("2.", "2")]
    {
        assert_eq!(number(text).to_string(), printed);
        assert_eq!(Number::from_printed(text), None);
    }
    for text in ["", "-", ".", "e3", "1e", "1e+", "--1", "1.2.3", "1_000", "NaN", "inf", " 1", "1e1.5"] {
        assert_eq!((Number::parse(text).unwrap(), Number::from_printed(text)), (None, None), "{text}");
    }
    assert_eq!(format!("{:>6}|{:<4}|", number("-1.5"), number("12")), "  -1.5|12  |");
}

#[test]
fn a_tie_rounds_to_the_even_digit() {
    for (text, digits, rounded) in [
        ("0.125", 2, "0.12"),
        ("-0.135", 2, "-0.14"),
        ("999.5", 3, "1000"),
        ("0.12500000000000000000000001", 2, "0.13"),
        ("-1234567890123456789012.5", 22, "-1234567890123456789012"),
    ] {
        assert_eq!(number(text).rounded(digits), number(rounded));
    }
    assert_eq!(number("-2").quotient(&number("3")), Some(number("-0.666666666666667")));
    assert_eq!(Number::from(i64::MIN).quotient(&number("-1")), Some(number("9223372036854775808")));
}

#[test]
fn distant_magnitudes_compare_without_being_written_out() {
    let scaled = [(-1, i32::MAX), (-1, 0), (-1, -2_000_000_000), (0, 0), (1, -2_000_000_000), (1, 0), (1, i32::MAX)];
    let ascending = scaled.map(|(mantissa, exponent)| Number::scaled(mantissa, exponent));
    assert!(ascending.is_sorted_by(|left, right| left < right));
}

#[test]
fn the_limit_counts_digits_as_written_out() {
    for text in ["1e9999", "1e-10000", "0e99999999999"] {
        assert!(Number::parse(text).is_ok(), "{text}");
    }
    for text in ["1e10000", "1e-10001", "1e999999999", "1e99999999999", &"7".repeat(crate::limits::MAX_DIGITS + 1)] {
        assert_eq!(Number::parse(text).unwrap_err().kind(), ErrorKind::Limit);
    }
}

#[test]
fn a_float_is_the_shortest_decimal_that_reads_back() {
    let mut random = fastrand::Rng::with_seed(19);
    for _ in 0..100_000 {
        let digits = random.u32(1..18);
        let decimal = format!("{}e{}", random.i64(-10i64.pow(digits)..10i64.pow(digits)), random.i32(-9..1));
        for value in [decimal.parse().unwrap(), f64::from_bits(random.u64(..))] {
            assert_eq!(Number::from_f64(value), Number::parse(&format!("{value:e}")).unwrap(), "{value:e}");
        }
    }
}
