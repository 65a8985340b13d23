//! `{A, B} => C`, which means "or" and is often meant as "and".

use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic, Fix, Site, Source, Span};
use crate::syntax::Formula;

/// The warning for an asserted rule, if it has several antecedents before a plain `=>`.
pub(crate) fn check(
    needed: u32,
    antecedents: &[Formula<'_>],
    consequents: &[Formula<'_>],
    source: &Arc<Source>,
) -> Option<Diagnostic> {
    if needed != 1 || antecedents.len() < 2 {
        return None;
    }
    let arrow = plain_arrow(&source.text, antecedents.last()?.span.end, consequents.first()?.span.start)?;
    let warning = Diagnostic::warning(Code::OR_ENTAILMENT, "with braces before `=>`, any one antecedent is enough")
        .at(Site::new(source, arrow), "this means \"or\"")
        .with_hint("write `&=>` if the rule needs them all, or `v=>` if one will do")
        .with_fixes(["&=>", "v=>"].map(Fix::writing));
    Some(warning)
}

/// The place of the arrow between `start` and `end`, if it is `=>` with nothing in front.
fn plain_arrow(text: &str, mut start: usize, end: usize) -> Option<Span> {
    for line in text[start..end].split_inclusive('\n') {
        let code = line.split(';').next().unwrap_or_default();
        if let Some(at) = code.find("=>") {
            let is_plain = !code[..at].ends_with(|c: char| c.is_alphanumeric() || c == '&');
            return is_plain.then_some(Span { start: start + at, end: start + at + 2 });
        }
        start += line.len();
    }
    None
}
