//! The names and the types of predicates' columns, from `declare` and `load-facts`.

use std::sync::Arc;

use hashbrown::HashMap;

use crate::diagnostic::{Code, Error, Result, Site};
use crate::term::{Term, TermId, Terms, Type, Value, row_width};

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct DeclaredColumn {
    pub name: String,
    pub kind: Option<Type>,
}

/// One naming of a predicate's columns.
pub(crate) struct Declaration {
    pub predicate: String,
    pub columns: Vec<DeclaredColumn>,
    pub site: Site,
    /// Whether it comes from `declare`, and not from `load-facts`.
    pub is_explicit: bool,
}

impl Declaration {
    pub fn position(&self, column: &str) -> Option<usize> {
        self.columns.iter().position(|own| own.name == column)
    }

    /// The position of each column that has a type, with the type.
    pub fn types(&self) -> impl Iterator<Item = (usize, Type)> {
        self.columns.iter().enumerate().filter_map(|(position, column)| Some((position, column.kind?)))
    }

    /// The first value that breaks a type in these rows of this `width`: its row's number from 0, and the error.
    pub fn first_breach(&self, cells: &[TermId], width: usize, terms: &Terms) -> Option<(usize, Error)> {
        cells.chunks_exact(row_width(width)).enumerate().find_map(|(number, row)| {
            let (position, _) = self.types().find(|&(position, kind)| !kind.admits(terms.get(row[position])))?;
            Some((number, self.breach(position, terms.get(row[position]))))
        })
    }

    /// Fails at the first such value. The error points at `site`, and then at the declaration.
    pub fn check(&self, cells: &[TermId], width: usize, site: Option<&Site>, terms: &Terms) -> Result<()> {
        match self.first_breach(cells, width, terms) {
            Some((_, error)) => Err(self.placed(error, site)),
            None => Ok(()),
        }
    }

    /// The error for a value that breaks the type of the column at `position`. It has no place yet.
    pub fn breach(&self, position: usize, value: Term<'_>) -> Error {
        let DeclaredColumn { name, kind } = &self.columns[position];
        let wanted = match kind {
            Some(Type::Number) => "a number",
            Some(Type::Date) => "a date",
            Some(Type::Text) | None => "text",
        };
        let predicate = Value::from(&self.predicate);
        let error = Error::new(
            Code::DECLARED_TYPE,
            format!("the column `{name}` of {predicate} takes {wanted}, but gets {value}"),
        );
        error.with_hint(match kind {
            Some(Type::Date) => "write a day of the calendar as in 2027-01-31, or \"\" if it is missing; a `load-facts` after the `declare` reads other spellings",
            _ => "correct the value or the declaration; a value that is missing is written \"\"",
        })
    }

    /// A breach that points at `site`, and then at the declaration.
    pub fn placed(&self, error: Error, site: Option<&Site>) -> Error {
        let error = match site {
            Some(site) => error.at(site.clone(), ""),
            None => error,
        };
        error.at(self.site.clone(), "declared here")
    }
}

/// By the predicate's name. One predicate can have several namings, as where two files call its columns differently.
#[derive(Clone, Default)]
pub(crate) struct Declarations(Arc<HashMap<String, Vec<Arc<Declaration>>>>);

impl Declarations {
    /// Adds a naming. An explicit one takes the place of any other such of its arity.
    pub fn add(&mut self, new: &Arc<Declaration>) {
        let namings = Arc::make_mut(&mut self.0).entry_ref(&new.predicate).or_default();
        let is_replaced = |old: &Declaration| match (old.is_explicit, new.is_explicit) {
            (true, true) => old.columns.len() == new.columns.len(),
            (false, false) => old.columns == new.columns,
            _ => false,
        };
        namings.retain(|old| !is_replaced(old));
        namings.insert(if new.is_explicit { 0 } else { namings.len() }, Arc::clone(new));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The namings of a predicate, the explicit ones first.
    pub fn of(&self, predicate: &str) -> &[Arc<Declaration>] {
        self.0.get(predicate).map_or(&[], Vec::as_slice)
    }

    /// Every naming, by predicate and arity, the explicit ones first.
    pub fn in_order(&self) -> Vec<Arc<Declaration>> {
        let mut all: Vec<_> = self.0.values().flatten().cloned().collect();
        all.sort_by_cached_key(|naming| (naming.predicate.clone(), naming.columns.len(), !naming.is_explicit));
        all
    }

    pub fn explicit(&self, predicate: &str, arity: usize) -> Option<&Arc<Declaration>> {
        self.of(predicate).iter().find(|naming| naming.is_explicit && naming.columns.len() == arity)
    }

    /// The namings of a predicate that have all of these columns.
    pub fn with_columns(&self, predicate: &str, columns: &[&str]) -> Vec<&Declaration> {
        let namings = self.of(predicate).iter().map(|naming| &**naming);
        namings.filter(|naming| columns.iter().all(|column| naming.position(column).is_some())).collect()
    }
}
