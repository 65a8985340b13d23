//! `VersionLess(1.9, 1.10)`, where a number is taken as its printed text, which is not the typed one.

use crate::diagnostic::{Code, Diagnostic, Fix, Site};

/// The warning for a number that is typed at `site`, where a procedure takes text.
pub(crate) fn check(site: Site) -> Option<Diagnostic> {
    let typed = site.text();
    if !typed.contains('.') || !typed.ends_with('0') {
        return None;
    }
    let message = format!("`{typed}` is a number, so its text has no zeros at the end");
    let hint = format!("to keep them, write \"{typed}\"");
    let fix = Fix::writing(format!("\"{typed}\""));
    Some(Diagnostic::warning(Code::DOUBTFUL_NUMBER, message).at(site, "").with_hint(hint).with_fixes([fix]))
}
