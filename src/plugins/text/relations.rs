//! Tests of one text against another: whether it holds it, and which comes first.

use belfrog::{Library, Mode, Procedure};

use super::text;
use crate::plugins::function::{Function, described};

pub fn add(library: Library) -> Library {
    library
        .procedure(test("Contains(s,part)", "the part is somewhere in s", |s, part| Some(s.contains(part))))
        .procedure(test("StartsWith(s,start)", "s starts so", |s, start| Some(s.starts_with(start))))
        .procedure(test("EndsWith(s,end)", "s ends so", |s, end| Some(s.ends_with(end))))
        .procedure(test("TextLess(a,b)", "a < b as text, even if they are numbers", |a, b| {
            have_order(a, b).then(|| a < b)
        }))
        .procedure(test("VersionLess(a,b)", "a < b as text, with runs of digits compared by value", |a, b| {
            have_order(a, b).then(|| version_key(a).lt(version_key(b)))
        }))
}

fn test(
    usage: &str,
    meaning: &str,
    verdict: impl Fn(&str, &str) -> Option<bool> + Send + Sync + 'static,
) -> impl Procedure {
    Function::new(described(usage, meaning, [Mode::new("++").single()]).never_fails().textual(0..2), move |call| {
        if let Some(holds) = text(call, 0).zip(text(call, 1)).and_then(|(a, b)| verdict(&a, &b)) {
            call.decide(holds);
        }
        Ok(())
    })
}

/// As for `Less`, a missing value is neither above nor below any other.
fn have_order(a: &str, b: &str) -> bool {
    !a.is_empty() && !b.is_empty()
}

/// Each byte, but a run of digits as one item. That stands where `0` does, and goes by its length and then its digits.
fn version_key(version: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
    version.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(|run| {
        if !run[0].is_ascii_digit() {
            return (run[0], 0, run);
        }
        let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
        (b'0', digits.len(), digits)
    })
}
