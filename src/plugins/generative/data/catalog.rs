//! The tables and parts that commands have named.

use std::sync::{Arc, LazyLock};

use belfrog::{Call, Code, Error, Result, Value};
use hashbrown::HashMap;

use super::column::{ValueKind, kind};
use super::load::Stored;
use super::{ALL_MODELS, suggestion};
use crate::plugins::generative::codes;

#[derive(Clone)]
enum Origin {
    File(Arc<Stored>),
    /// The parent goes by name, so a part follows a table that is loaded again.
    Part {
        parent: String,
        rows: Option<String>,
        columns: Option<Vec<String>>,
    },
}

#[derive(Clone)]
struct Entry {
    origin: Origin,
    /// Each derived column's name and predicate.
    derived: Vec<(String, String)>,
    /// Each binned column's name, and its number of bins.
    binned: HashMap<String, u32>,
}

impl Entry {
    fn new(origin: Origin) -> Self {
        Self { origin, derived: Vec::new(), binned: HashMap::new() }
    }
}

/// What `bin-column` said of a column.
#[derive(Clone)]
pub struct Binning {
    /// The table whose rows give the quantiles.
    pub table: String,
    pub count: u32,
}

/// Where a column's cells come from.
#[derive(Clone)]
pub enum Source {
    Stored(usize),
    Predicate(String),
}

/// A table or a part, traced back to its file.
pub struct TableLayout {
    pub stored: Arc<Stored>,
    /// The predicates that a row's number must satisfy.
    pub filters: Vec<String>,
    pub columns: Vec<(String, Source)>,
    /// By the name of the column.
    pub binnings: HashMap<String, Binning>,
}

pub fn unknown_column<'a>(table: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    let message = format!("{} has no column {}", Value::from(table), Value::from(name));
    Error::new(Code::UNKNOWN_COLUMN, message).with_hint(suggestion(name, "columns", known))
}

pub fn no_numbers_to_bin(table: &str, column: &str) -> Error {
    Error::new(codes::INVALID_TABLE, format!("the column {} of {table} has no numbers to bin", Value::from(column)))
        .with_hint("`bin-column` is for a column of numbers; categories are compared as they are")
}

/// One knowledge base's tables, by name.
#[derive(Clone, Default)]
pub struct Catalog(HashMap<String, Entry>);

impl Catalog {
    pub fn of<'a>(call: &Call<'a>) -> &'a Self {
        static EMPTY: LazyLock<Catalog> = LazyLock::new(Catalog::default);
        call.state().unwrap_or(&EMPTY)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// About how many bytes the loaded files take.
    pub fn bytes(&self) -> usize {
        let bytes = |entry: &Entry| match &entry.origin {
            Origin::File(stored) => stored.bytes(),
            Origin::Part { .. } => 0,
        };
        self.0.values().map(bytes).sum()
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// What `bin-column` has said of a column with this name, in any table, in the order of their names.
    pub fn binnings_of(&self, column: &str) -> Vec<Binning> {
        let mut found = Vec::new();
        for (table, entry) in &self.0 {
            let own = entry.binned.iter().filter(|(name, _)| name.eq_ignore_ascii_case(column));
            found.extend(own.map(|(_, &count)| Binning { table: table.clone(), count }));
        }
        found.sort_unstable_by(|one, other| one.table.cmp(&other.table));
        found
    }

    /// The table with this name, and then each one that the last is a part of.
    fn lineage<'a>(&'a self, name: &str) -> impl Iterator<Item = (&'a String, &'a Entry)> {
        std::iter::successors(self.0.get_key_value(name), |(_, entry)| match &entry.origin {
            Origin::File(_) => None,
            Origin::Part { parent, .. } => self.0.get_key_value(parent),
        })
    }

    pub fn layout(&self, name: &str) -> Result<TableLayout> {
        let lineage: Vec<_> = self.lineage(name).collect();
        let Some((_, Entry { origin: Origin::File(stored), .. })) = lineage.last() else {
            let hint = if self.0.is_empty() {
                "load one, as in `load-data NAME \"file.csv\"`".to_owned()
            } else {
                suggestion(name, "tables", self.names())
            };
            return Err(Error::new(codes::UNKNOWN_TABLE, format!("there is no table called {}", Value::from(name)))
                .with_hint(hint));
        };
        let columns = stored.columns.iter().enumerate().map(|(at, (name, _))| (name.clone(), Source::Stored(at)));
        let mut layout = TableLayout {
            stored: Arc::clone(stored),
            filters: Vec::new(),
            columns: columns.collect(),
            binnings: HashMap::new(),
        };
        for (table, entry) in lineage.into_iter().rev() {
            if let Origin::Part { parent, rows, columns } = &entry.origin {
                layout.filters.extend(rows.clone());
                if let Some(names) = columns {
                    layout.keep(parent, names)?;
                }
            }
            for (column, predicate) in &entry.derived {
                layout.columns.retain(|(other, _)| other != column);
                layout.columns.push((column.clone(), Source::Predicate(predicate.clone())));
                layout.binnings.remove(column);
            }
            for (column, &count) in &entry.binned {
                layout.binnings.insert(column.clone(), Binning { table: table.clone(), count });
            }
        }
        Ok(layout)
    }
}

impl TableLayout {
    /// The column with this name, or else the only one that has it in another letter case.
    pub fn position(&self, name: &str) -> Option<usize> {
        if let Some(exact) = self.columns.iter().position(|(other, _)| other == name) {
            return Some(exact);
        }
        let lower = name.to_lowercase();
        let mut alike = (0..self.columns.len()).filter(|&at| self.columns[at].0.to_lowercase() == lower);
        match (alike.next(), alike.next()) {
            (Some(only), None) => Some(only),
            _ => None,
        }
    }

    fn require(&self, table: &str, name: &str) -> Result<&(String, Source)> {
        let unknown = || unknown_column(table, name, self.columns.iter().map(|(name, _)| name.as_str()));
        Ok(&self.columns[self.position(name).ok_or_else(unknown)?])
    }

    fn keep(&mut self, table: &str, names: &[String]) -> Result<()> {
        let kept: Vec<_> = names.iter().map(|name| Ok(self.require(table, name)?.0.clone())).collect::<Result<_>>()?;
        self.columns.retain(|(name, _)| kept.contains(name));
        Ok(())
    }
}

/// A symbol's text, or a number as it prints.
pub fn name_of(value: &Value) -> Option<String> {
    match value {
        Value::Text(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

pub fn check_free(name: &str) -> Result<()> {
    if name != ALL_MODELS {
        return Ok(());
    }
    Err(Error::new(
        codes::INVALID_TABLE,
        format!("{ALL_MODELS} stands for every valuation, so a table can't have that name"),
    ))
}

impl Catalog {
    pub fn add_file(&mut self, name: String, stored: Stored) {
        self.0.insert(name, Entry::new(Origin::File(Arc::new(stored))));
    }

    pub fn define(
        &mut self,
        name: String,
        parent: String,
        rows: Option<String>,
        columns: Option<Vec<String>>,
    ) -> Result<()> {
        check_free(&name)?;
        self.layout(&parent)?.keep(&parent, columns.as_deref().unwrap_or_default())?;
        if self.lineage(&parent).any(|(ancestor, _)| *ancestor == name) {
            return Err(Error::new(codes::INVALID_TABLE, format!("{} can't be a part of itself", Value::from(name)))
                .with_hint("give the part a name of its own"));
        }
        self.0.insert(name, Entry::new(Origin::Part { parent, rows, columns }));
        Ok(())
    }

    pub fn derive(&mut self, table: &str, column: String, predicate: String) -> Result<()> {
        let columns = self.layout(table)?.columns;
        if columns.iter().any(|(name, source)| *name == column && matches!(source, Source::Stored(_))) {
            return Err(Error::new(
                Code::COLUMN_NAME,
                format!("{} already has a column {}", Value::from(table), Value::from(column)),
            )
            .with_hint("give each column a name of its own"));
        }
        if let Some(entry) = self.0.get_mut(table) {
            entry.derived.push((column, predicate));
        }
        Ok(())
    }

    pub fn bin(&mut self, table: &str, column: &str, count: u32) -> Result<()> {
        let layout = self.layout(table)?;
        let (column, source) = layout.require(table, column)?;
        let shown = Value::from(table).to_string();
        if layout.stored.weight_column.as_ref() == Some(column) {
            let message = format!("{} is the weight of {shown}, so it can't be binned", Value::from(column));
            return Err(Error::new(codes::INVALID_TABLE, message).with_hint("a weight is never a premise of `rowOf`"));
        }
        if let &Source::Stored(at) = source
            && !layout.stored.columns[at].1.values.iter().any(|value| kind(value) == ValueKind::Number)
        {
            return Err(no_numbers_to_bin(&shown, column));
        }
        if let Some(entry) = self.0.get_mut(table) {
            entry.binned.insert(column.clone(), count);
        }
        Ok(())
    }
}
