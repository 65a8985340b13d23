//! `Price(Round(x,2))`, which builds a term and is probably meant to compute a value.

use crate::diagnostic::{Code, Diagnostic, Site};
use crate::procedure::Registry;

/// Whether a name with so many arguments would be a call in an expression.
pub(crate) fn could_be_call(name: &str, given: usize, registry: &Registry) -> bool {
    // With a procedure of just these arguments too, it is as likely a formula.
    registry.signature(name, given + 1).is_some() && registry.signature(name, given).is_none()
}

/// The warning for an argument that applies `name`.
pub(crate) fn check(name: &str, given: usize, site: Site, registry: &Registry) -> Option<Diagnostic> {
    if !could_be_call(name, given, registry) {
        return None;
    }
    let message = format!("as an argument, `{name}(...)` builds a term, and calls no procedure");
    let hint = format!(
        "for its value, write `?r` here and add the antecedent `?r = {name}(...)`; for the term, write \"{name}\"(...)"
    );
    Some(Diagnostic::warning(Code::TERM_LIKE_CALL, message).at(site, "").with_hint(hint))
}
