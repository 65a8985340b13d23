//! A quantified variable that is never used.

use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic, Site, Source};
use crate::syntax::Word;

pub(crate) fn warning(variable: &Word<'_>, source: &Arc<Source>) -> Diagnostic {
    Diagnostic::warning(Code::UNUSED_VARIABLE, format!("the variable `{}` is never used", variable.text))
        .at(Site::new(source, variable.span), "")
        .with_hint("delete it, or check its spelling")
}
