//! Which state of a variable a table's cell means.

use belfrog::{Number, Value};
use unicode_normalization::UnicodeNormalization;

/// The position of the state that a cell means. `truth` is what the cell says, if its column is one of yes and no.
///
/// A cell means the state that is spelled as it is, or else the only one that is the same number, such as `01` for 1,
/// or else the only one that is the same word for yes or no.
pub fn state_of(states: &[&str], value: &Value, truth: Option<bool>) -> Option<usize> {
    let text = match value {
        Value::Text(text) => text.clone(),
        other => other.to_string(),
    };
    let in_any_case = |state: &str| state.eq_ignore_ascii_case(&text);
    // A yes/no column keeps one of its spellings, so it can't tell a state `T` from a state `t`.
    if truth.is_some() && states.iter().filter(|state| in_any_case(state)).count() > 1 {
        return None;
    }
    let is_same_text = |state: &str| !text.is_ascii() && state.nfc().eq(text.nfc());
    if let Some(state) = only(states, |state| state == text).or_else(|| only(states, is_same_text)) {
        return Some(state);
    }
    if let Some(number) = number_in(&text)
        && let Some(state) = only(states, |state| number_in(state).as_ref() == Some(&number))
    {
        return Some(state);
    }
    let truth = truth.or_else(|| truth_of(&text))?;
    // Beside a state such as `maybe` or `2`, a 1 need not mean yes.
    if states.iter().all(|state| truth_of(state).is_some()) {
        only(states, |state| truth_of(state) == Some(truth)).or_else(|| only(states, in_any_case))
    } else {
        only(states, in_any_case)
    }
}

/// Whether this is how programs write a missing cell, as R writes `NA`.
pub fn is_mark_for_missing(text: &str) -> bool {
    ["?", "NA", "N/A", "#N/A", "<NA>", "NaN", "null", "\\N"].iter().any(|mark| mark.eq_ignore_ascii_case(text))
}

/// The position of the one name that fits, if just one does.
pub fn only(names: &[&str], fits: impl Fn(&str) -> bool) -> Option<usize> {
    let mut found = (0..names.len()).filter(|&at| fits(names[at]));
    found.next().filter(|_| found.next().is_none())
}

fn number_in(text: &str) -> Option<Number> {
    Number::parse(text).ok().flatten()
}

fn truth_of(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "yes" | "y" | "true" | "t" | "1" => Some(true),
        "no" | "n" | "false" | "f" | "0" => Some(false),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_match_by_value_unless_that_is_ambiguous() {
        let number = |text| Value::Number(number_in(text).unwrap());
        assert_eq!(state_of(&["00", "01", "2.50"], &number("1"), None), Some(1));
        assert_eq!(state_of(&["00", "01", "2.50"], &number("2.5"), None), Some(2));
        assert_eq!(state_of(&["7", "8"], &Value::from("007"), None), Some(0));
        assert_eq!(state_of(&["01", "1"], &number("1"), Some(true)), Some(1));
        assert_eq!(state_of(&["1.10", "1.100"], &number("1.1"), None), None);
    }

    #[test]
    fn an_accent_matches_in_either_of_its_encodings() {
        assert_eq!(state_of(&["the", "th\u{e9}"], &Value::from("the\u{301}"), None), Some(1));
    }

    #[test]
    fn words_for_yes_and_no_match_in_any_spelling() {
        let one = Value::Number(Number::ONE);
        assert_eq!(state_of(&["FALSE", "TRUE"], &Value::from("yes"), Some(true)), Some(1));
        assert_eq!(state_of(&["yes", "no"], &one, Some(true)), Some(0));
        assert_eq!(state_of(&["Yes", "No", "Maybe"], &Value::from("no"), Some(false)), Some(1));
        assert_eq!(state_of(&["yes", "no", "maybe"], &one, Some(true)), None);
        assert_eq!(state_of(&["T", "t"], &Value::from("t"), Some(true)), None);
        assert_eq!(state_of(&["High", "None"], &Value::from("high"), None), None);
        assert_eq!(state_of(&["High", "None"], &Value::from("None"), None), Some(1));
    }
}
