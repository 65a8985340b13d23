//! Finding a column by its name.

use std::path::Path;

use crate::diagnostic::{Code, Error, Fix, Result};
use crate::term::Value;

/// The most names that a hint lists.
const LISTED: usize = 12;
/// The least Jaro-Winkler similarity at which a name is offered as the one that was meant.
const LIKENESS: f64 = 0.6;

/// What a file calls its columns.
#[derive(Clone, Copy)]
pub(super) struct ColumnNames<'a> {
    pub path: &'a Path,
    /// There are none if there is no header.
    pub names: &'a [String],
    pub width: usize,
    /// The line that has the names, if one does.
    pub header_line: Option<usize>,
    /// Whether `c1`, `c2` and so on name the columns too.
    pub are_numbered: bool,
}

/// The name of a column, counted from 0, in a file with no header.
pub(super) fn numbered_name(column: usize) -> String {
    format!("c{}", column + 1)
}

pub(super) fn same_but_for_case(left: &str, right: &str) -> bool {
    folded(left) == folded(right)
}

/// A name without its letter case, and with one space wherever it was wrapped.
pub(super) fn folded(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// The first of the names, as a message lists them.
pub(super) fn listed(names: &[String]) -> String {
    let first: Vec<_> = names.iter().take(LISTED).map(|name| format!("`{name}`")).collect();
    let more = if names.len() > LISTED { " and more" } else { "" };
    first.join(", ") + more
}

impl ColumnNames<'_> {
    /// A column's name. Without a header they are `c1`, `c2` and so on.
    pub fn name(&self, column: usize) -> String {
        self.names.get(column).cloned().unwrap_or_else(|| numbered_name(column))
    }

    /// The position of the column with this name, or else of the one that has it in another letter case.
    pub fn column(&self, name: &str) -> Result<usize> {
        let mut matching = self.columns_where(|other| other == name);
        if matching.is_empty() {
            matching = self.columns_where(|other| same_but_for_case(other, name));
        }
        match matching[..] {
            [column] => Ok(column),
            [] => self.numbered_column(name).ok_or_else(|| self.unknown_column(name)),
            [first, second, ..] => {
                let place = self.place();
                let message = format!("{place}: `{name}` names both column {} and column {}", first + 1, second + 1);
                Err(Error::new(Code::COLUMN_NAME, message).with_hint("give each column a name of its own"))
            }
        }
    }

    fn place(&self) -> String {
        let line = self.header_line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line}", self.path.display())
    }

    fn columns_where(&self, has_name: impl Fn(&str) -> bool) -> Vec<usize> {
        (0..self.names.len()).filter(|&column| has_name(&self.names[column])).collect()
    }

    fn numbered_column(&self, name: &str) -> Option<usize> {
        let column = name.strip_prefix('c')?.parse::<usize>().ok()?.checked_sub(1)?;
        let is_empty = self.width == 0;
        (self.are_numbered && (column < self.width || is_empty)).then_some(column)
    }

    fn unknown_column(&self, name: &str) -> Error {
        if self.names.is_empty() && self.header_line.is_none() {
            return Error::new(Code::UNKNOWN_COLUMN, format!("{} has no columns, so none is `{name}`", self.place()));
        }
        if self.names.is_empty() {
            let last = numbered_name(self.width.saturating_sub(1));
            return Error::new(Code::UNKNOWN_COLUMN, format!("{} has no column `{name}`", self.path.display()))
                .with_hint(format!("without a header, its columns are `c1` to `{last}`"));
        }
        let nearest = self.nearest(name);
        let guess = nearest.map(|nearest| format!("did you mean `{nearest}`? ")).unwrap_or_default();
        let holder = if self.header_line.is_some() { ": the header" } else { "" };
        Error::new(Code::UNKNOWN_COLUMN, format!("{}{holder} has no column `{name}`", self.place()))
            .with_hint(format!("{guess}The columns are {}", listed(self.names)))
            .with_fixes(nearest.map(|nearest| Fix::writing(Value::from(nearest)).instead_of(name)))
    }

    fn nearest(&self, name: &str) -> Option<&String> {
        let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
        let ranked = self.names.iter().map(|other| (likeness(other), other));
        let (likeness, nearest) = ranked.max_by(|a, b| a.0.total_cmp(&b.0))?;
        (likeness > LIKENESS).then_some(nearest)
    }
}
