//! Writing a predicate's plain facts, a line each. There may be millions, so only the first is read back.

use std::fmt::{self, Write};

use super::page::{Page, Written};
use crate::compile::Key;
use crate::context::Context;
use crate::diagnostic::Result;
use crate::limits::with_stack;
use crate::term::spelling::{reads_bare, write_quoted};
use crate::term::{Form, Term, TermId, Terms};

pub(super) fn write(page: &mut Page<'_>, key: Key, context: &Context) -> Written {
    let rows = context.fact_rows(key, page.env)?;
    let mut opening = None;
    let mut line = String::new();
    for row in rows.iter() {
        if opening.is_none() && key.arity > 0 {
            opening = opening_for(key, row, page)?;
        }
        if opening.as_ref().is_some_and(|opening| spell_fact(opening, row, &page.env.terms, &mut line).is_ok()) {
            page.lines(&line)?;
        } else {
            let fact = page.fact(key, row)?;
            page.hypotheses(&[fact])?;
        }
    }
    Ok(())
}

/// What to write before the arguments so that this row reads back. A name such as `ask` needs quotes there.
fn opening_for(key: Key, row: &[TermId], page: &mut Page<'_>) -> Result<Option<String>> {
    let Some(name) = key.name.of_user().map(|name| page.env.terms.get(name)) else { return Ok(None) };
    let sign = if key.negated { "~" } else { "" };
    let candidates = [format!("{sign}{name}"), format!("{sign}\"{name}\"")];
    let fact = page.fact(key, row)?;
    let mut line = String::new();
    for opening in candidates {
        if spell_fact(&opening, row, &page.env.terms, &mut line).is_ok() && page.reads_as(&line, fact)? {
            return Ok(Some(opening));
        }
    }
    Ok(None)
}

/// Replaces `line`. It fails for a row with anything but constants and applied names, which must be read back.
fn spell_fact(opening: &str, row: &[TermId], terms: &Terms, line: &mut String) -> fmt::Result {
    line.clear();
    line.push_str(opening);
    spell_arguments(row.iter().map(|&id| terms.get(id)), line)?;
    line.write_str(".\n")
}

fn spell_arguments<'t>(arguments: impl Iterator<Item = Term<'t>>, line: &mut String) -> fmt::Result {
    for (position, argument) in arguments.enumerate() {
        line.push_str(if position == 0 { "(" } else { ", " });
        spell_argument(argument, line)?;
    }
    line.write_char(')')
}

fn spell_argument(term: Term<'_>, line: &mut String) -> fmt::Result {
    match term.unnegated().form() {
        None if !term.is_hole() => write!(line, "{term}"),
        Some(Form::Apply) if term.unnegated().parts().len() > 1 => {
            let mut parts = term.unnegated().parts();
            let name = parts.next().and_then(Term::as_symbol).ok_or(fmt::Error)?;
            if term.is_negated() {
                line.push('~');
            }
            // `1-(2)` would be a subtraction.
            if reads_bare(name, true) && !name.ends_with('-') {
                line.write_str(name)
            } else {
                write_quoted(name, line)
            }?;
            with_stack(|| spell_arguments(parts, line))
        }
        _ => Err(fmt::Error),
    }
}
