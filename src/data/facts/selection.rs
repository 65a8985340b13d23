//! Which of a file's columns become which arguments, and as what type, going by the statement and by `declare`.

use crate::data::column_names::{ColumnNames, same_but_for_case};
use crate::data::date::DatePattern;
use crate::diagnostic::{Code, Error, Result};
use crate::term::Type;
use crate::watch::Watch;

/// What to take from a file.
#[derive(Default)]
pub(crate) struct Selection<'a> {
    /// The statement's list, if it has one.
    pub columns: Option<&'a [SelectedColumn<'a>]>,
    /// The columns of each `declare` of the predicate, the widest first.
    pub declared: Vec<Vec<Declared<'a>>>,
    /// Whether a column of dates needs no type to be read as one.
    pub finds_dates: bool,
}

/// An argument to take from a file.
#[derive(Clone, Copy)]
pub(crate) enum SelectedColumn<'a> {
    /// `#row`, which counts the loaded rows from 1.
    RowNumber,
    Named {
        name: &'a str,
        reading: Option<Reading>,
    },
}

impl<'a> SelectedColumn<'a> {
    pub(super) fn name(&self) -> Option<&'a str> {
        if let Self::Named { name, .. } = self { Some(name) } else { None }
    }
}

/// A column as `declare` gives it.
#[derive(Clone, Copy)]
pub(crate) struct Declared<'a> {
    pub name: &'a str,
    pub kind: Option<Type>,
}

/// The type that a column is read as, whatever its cells look like.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    /// It keeps spellings such as `1.10` and `NA` as symbols.
    Text,
    Number,
    Date(DatePattern),
}

impl Reading {
    pub fn of(kind: Type) -> Self {
        match kind {
            Type::Text => Self::Text,
            Type::Number => Self::Number,
            Type::Date => Self::Date(DatePattern::default()),
        }
    }

    pub(super) fn kind(self) -> Type {
        match self {
            Self::Text => Type::Text,
            Self::Number => Type::Number,
            Self::Date(_) => Type::Date,
        }
    }
}

/// One argument of the facts.
#[derive(Clone, Copy)]
pub(super) struct Argument<'a> {
    /// Its position among the arguments.
    pub position: usize,
    /// Its position in the file, unless it is `#row`.
    pub column: Option<usize>,
    /// Without one, the cells show what they are.
    pub reading: Option<Reading>,
    pub declared: Option<Declared<'a>>,
}

impl<'a> Selection<'a> {
    /// The arguments for the statement's list, or else for the declared names, or else for all the columns.
    pub(super) fn arguments(&self, file: ColumnNames<'_>, watch: &Watch) -> Result<Vec<Argument<'a>>> {
        if let Some(columns) = self.columns {
            let mut sources = Vec::new();
            for (position, column) in columns.iter().enumerate() {
                sources.push(match *column {
                    SelectedColumn::RowNumber => (None, Some(Reading::Number)),
                    SelectedColumn::Named { name, reading } => {
                        self.check_position(name, position, columns.len())?;
                        (Some(file.column(name)?), reading)
                    }
                });
            }
            return Ok(typed(sources.into_iter(), self.declared_for(columns.len())));
        }
        for declared in self.declared.iter().filter(|_| !file.names.is_empty()) {
            if let Ok(columns) = declared.iter().map(|own| file.column(own.name)).collect::<Result<Vec<_>>>() {
                return Ok(typed(columns.into_iter().map(|column| (Some(column), None)), declared));
            }
        }
        for (position, name) in file.names.iter().enumerate() {
            self.check_position(name, position, file.width).map_err(|error| error.prefixed(file.path.display()))?;
        }
        watch.check_room(file.width * size_of::<Argument<'_>>())?;
        Ok(self.all(file.width))
    }

    /// An argument for each of this many columns.
    pub(super) fn all(&self, width: usize) -> Vec<Argument<'a>> {
        typed((0..width).map(|column| (Some(column), None)), self.declared_for(width))
    }

    fn declared_for(&self, arity: usize) -> &[Declared<'a>] {
        self.declared.iter().find(|declared| declared.len() == arity).map_or(&[], Vec::as_slice)
    }

    /// Refuses a column whose name is declared for another argument. Either the name or the position could be meant.
    fn check_position(&self, name: &str, position: usize, arity: usize) -> Result<()> {
        let declared = self.declared_for(arity);
        let has_name = |own: &Declared<'_>| same_but_for_case(own.name, name);
        let Some(other) = declared.iter().position(has_name).filter(|_| !has_name(&declared[position])) else {
            return Ok(());
        };
        let message = format!(
            "the column `{name}` would be argument {}, but is declared as argument {}",
            position + 1,
            other + 1
        );
        let names: Vec<_> = declared.iter().map(|own| own.name).collect();
        Err(Error::new(Code::COLUMN_NAME, message).with_hint(format!(
            "list the file's columns in the order of the declaration: {}; \
             to go by position, call them `c1`, `c2` and so on, and add `header` after the file's name",
            names.join(", ")
        )))
    }
}

/// The arguments for these columns. One with no type of its own takes the declared one.
fn typed<'a>(
    sources: impl Iterator<Item = (Option<usize>, Option<Reading>)>,
    declared: &[Declared<'a>],
) -> Vec<Argument<'a>> {
    let argument = |(position, (column, reading)): (usize, (_, Option<Reading>))| {
        let declared = declared.get(position).copied();
        Argument { position, column, reading: reading.or_else(|| declared?.kind.map(Reading::of)), declared }
    };
    sources.enumerate().map(argument).collect()
}
