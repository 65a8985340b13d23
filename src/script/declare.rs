//! The statement `declare`.

use crate::compile::{Declaration, DeclaredColumn};
use crate::context::{Contexts, Environment};
use crate::diagnostic::{Code, Diagnostic, Error, Result, Site};
use crate::syntax::Word;
use crate::term::Type;

pub(super) fn execute(
    predicate: &Word<'_>,
    written: &[(Word<'_>, Option<Type>)],
    site: &Site,
    contexts: &mut Contexts,
    env: &mut Environment,
) -> Result<()> {
    let mut names = hashbrown::HashSet::new();
    if let Some((name, _)) = written.iter().find(|(name, _)| !names.insert(&name.text)) {
        let error = Error::new(Code::COLUMN_NAME, format!("two columns are called `{}`", name.text));
        return Err(error.at(Site::new(&site.source, name.span), ""));
    }
    let column = |(name, kind): &(Word<'_>, Option<Type>)| DeclaredColumn { name: name.text.to_string(), kind: *kind };
    let columns: Vec<DeclaredColumn> = written.iter().map(column).collect();
    let earlier =
        env.declarations.explicit(&predicate.text, columns.len()).filter(|earlier| earlier.columns != columns);
    let note = earlier.map(|earlier| {
        Diagnostic::note(Code::SETTING, "this declaration takes the place of an earlier one")
            .at(site.clone(), "")
            .at(earlier.site.clone(), "declared here")
    });
    contexts.declare(
        Declaration { predicate: predicate.text.to_string(), columns, site: site.clone(), is_explicit: true },
        env,
    )?;
    env.report(note);
    Ok(())
}
