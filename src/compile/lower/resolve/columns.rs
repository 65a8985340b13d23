//! Atoms that give their columns by name.

use super::{Place, Resolver, Row};
use crate::compile::ir::Declaration;
use crate::diagnostic::{Code, Error, Fix, Result, Site, nearest};
use crate::syntax::{Formula, Kind, Word};
use crate::term::{Form, TermId, Value};

impl<'a> Resolver<'a> {
    /// The arguments of an atom at `place`, each in its column.
    pub(super) fn arguments(&mut self, head: &Formula<'_>, arguments: &'a [Formula<'_>], place: Place) -> Result<Row> {
        let Some(first_named) = arguments.iter().position(|argument| matches!(argument.kind, Kind::Named(..))) else {
            return self.all(arguments, place.argument());
        };
        let mut named = Vec::new();
        for argument in &arguments[first_named..] {
            let Kind::Named(name, value) = &argument.kind else {
                let error = Error::new(Code::MISPLACED_FORM, "after a named column, each needs a name");
                return Err(error.at(self.site(argument), ""));
            };
            named.push((name, &**value));
        }
        let names: Vec<&Word<'_>> = named.iter().map(|&(name, _)| name).collect();
        let declaration = self.declaration(head, &names)?;
        let mut row: Vec<Option<TermId>> =
            self.all(&arguments[..first_named], place.argument())?.into_iter().map(Some).collect();
        row.resize(declaration.columns.len().max(first_named), None);
        // A rule and a question keep the names, to be shown as they were written.
        let keeps_names = (place.asked || place.in_rule) && !place.is_value;
        for (name, value) in named {
            let Some(cell) =
                declaration.position(&name.text).map(|position| &mut row[position]).filter(|cell| cell.is_none())
            else {
                let error = Error::new(Code::COLUMN_NAME, format!("the column `{}` is given twice", name.text));
                return Err(error.at(Site::new(self.source, name.span), ""));
            };
            let value = self.term(value, place.argument())?;
            let name = self.terms.text(&name.text)?;
            *cell = Some(if keeps_names { self.terms.compound(Form::Named, &[name, value])? } else { value });
        }
        if !place.asked && row.contains(&None) {
            return Err(incomplete(declaration, &row));
        }
        Ok(row.into_iter().map(|cell| cell.unwrap_or(TermId::HOLE)).collect())
    }

    /// The naming of the predicate's columns that has all of these.
    fn declaration(&self, head: &Formula<'_>, names: &[&Word<'_>]) -> Result<&'a Declaration> {
        let predicate = self.constant_name(head).unwrap_or_default();
        let texts: Vec<&str> = names.iter().map(|name| &*name.text).collect();
        let mut fitting = self.vocabulary.declarations.with_columns(predicate, &texts).into_iter();
        let Some(first) = fitting.next() else { return Err(self.unknown_column(head, predicate, names)) };
        let agrees = |other: &Declaration| {
            other.columns.len() == first.columns.len()
                && texts.iter().all(|name| other.position(name) == first.position(name))
        };
        match fitting.find(|other| other.is_explicit == first.is_explicit && !agrees(other)) {
            None => Ok(first),
            Some(other) => {
                let message = format!("these columns of {} have been named in two ways", Value::from(predicate));
                Err(Error::new(Code::COLUMN_NAME, message)
                    .at(self.site(head), "")
                    .at(first.site.clone(), "one is here")
                    .at(other.site.clone(), "and one here")
                    .with_hint("give the columns by position, or name them once with `declare`"))
            }
        }
    }

    fn unknown_column(&self, head: &Formula<'_>, predicate: &str, names: &[&Word<'_>]) -> Error {
        let written = self.site(head);
        let known = |naming: &Declaration| names.iter().filter(|name| naming.position(&name.text).is_some()).count();
        let Some(naming) = self.vocabulary.declarations.of(predicate).iter().rev().max_by_key(|naming| known(naming))
        else {
            let hint = format!(
                "name them first, with `declare {}({}, ...)` or in `load-facts`; a name with a `:` goes in double quotes",
                written.text(),
                Value::from(&*names[0].text)
            );
            let message = format!("the columns of `{}` have no names", written.text());
            return Error::new(Code::UNKNOWN_COLUMN, message).at(written, "").with_hint(hint);
        };
        let unknown = names.iter().find(|name| naming.position(&name.text).is_none()).unwrap_or(&names[0]);
        let columns = naming.columns.iter().map(|column| &*column.name);
        let all = columns.clone().map(|name| Value::from(name).to_string()).collect::<Vec<_>>().join(", ");
        let near = nearest(&unknown.text, columns).map(Value::from);
        let hint = match &near {
            Some(near) => format!("did you mean `{near}`? Its columns are {all}"),
            None => format!("its columns are {all}"),
        };
        Error::new(Code::UNKNOWN_COLUMN, format!("`{}` has no column `{}`", written.text(), unknown.text))
            .at(Site::new(self.source, unknown.span), "")
            .with_hint(hint)
            .with_fixes(near.map(Fix::writing))
    }
}

fn incomplete(declaration: &Declaration, row: &[Option<TermId>]) -> Error {
    let lacking = declaration.columns.iter().zip(row).filter(|(_, cell)| cell.is_none());
    let names: Vec<String> = lacking.map(|(column, _)| format!("`{}`", column.name)).collect();
    let message = format!("a fact or a consequent must give every column, and this lacks {}", names.join(" and "));
    Error::new(Code::COLUMN_NAME, message).with_hint("a value that is missing is written \"\"")
}
