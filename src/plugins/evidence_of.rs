//! `evidenceOf(case)`, which stands for what `Observed` says of the case, in evidence and in premises.

use belfrog::Term;

/// The `c` of `evidenceOf(c)`.
pub fn evidence_case(term: Term<'_>) -> Option<Term<'_>> {
    let (head, mut arguments) = term.as_application()?;
    if head.as_symbol() == Some("evidenceOf") && arguments.len() == 1 { arguments.next() } else { None }
}
