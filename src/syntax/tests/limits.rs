use super::*;
use crate::ErrorKind;
use crate::limits::MAX_TERM_DEPTH;

/// Parses and drops `text` on a small stack.
fn outcome(text: String) -> Result<usize, ErrorKind> {
    let work = move || {
        let source = Source::new("deep.snlog", text);
        let outcome = statements(&source, &plugins(), &Default::default())
            .try_fold(0, |count, statement| statement.map(|_| count + 1));
        outcome.map_err(|error| {
            assert!(error.to_string().len() < 2000, "a long line should be cut");
            error.kind()
        })
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap()
}

fn nested(open: &str, close: &str, depth: usize) -> String {
    format!("{}a{}.", open.repeat(depth), close.repeat(depth))
}

#[test]
fn nesting_is_allowed_up_to_the_limit() {
    for (open, close) in
        [("f(", ")"), ("(", ")"), ("andor(1,1) ", ""), ("~f(", ")"), ("~(b => ", ")"), ("~all(x)(", ")")]
    {
        assert_eq!(outcome(nested(open, close, MAX_TERM_DEPTH)), Ok(1), "{open}");
        assert_eq!(outcome(nested(open, close, MAX_TERM_DEPTH + 1)), Err(ErrorKind::Limit), "{open}");
    }
}

#[test]
fn each_negation_after_the_first_is_a_level() {
    assert_eq!(outcome(nested("~", "", MAX_TERM_DEPTH + 1)), Ok(1));
    assert_eq!(outcome(nested("~", "", MAX_TERM_DEPTH + 2)), Err(ErrorKind::Limit));
}

#[test]
fn endless_nesting_is_refused() {
    for open in ["(", "{", "~", "~~~~f(", "andor(1,1)", "~thresh(1)", "~~~or{"] {
        assert_eq!(outcome(open.repeat(1_000_000)), Err(ErrorKind::Limit), "{open}");
    }
}

#[test]
fn a_deep_tree_is_dropped_after_an_error() {
    assert_eq!(outcome(nested("~f(", ")", MAX_TERM_DEPTH).replace('.', " b.")), Err(ErrorKind::Input));
}

#[test]
fn width_is_not_depth() {
    let width = 2 * MAX_TERM_DEPTH;
    assert_eq!(outcome(format!("{}a.", "~~andor(1,1){b} and ".repeat(width))), Ok(1));
    assert_eq!(outcome(format!("P({}a).", "~~thresh(1) b,".repeat(width))), Ok(1));
    assert_eq!(outcome(format!("load-data {}", "~~andor(1,1) b ".repeat(width))), Ok(1));
    assert_eq!(outcome("~~count(a).".repeat(width)), Ok(width));
}

#[test]
fn huge_numbers_are_refused() {
    for number in ["1e999999999", "1e9999/1e-9999", &"9".repeat(100_000)] {
        assert_eq!(outcome(format!("Size({number}).")), Err(ErrorKind::Limit));
    }
}
