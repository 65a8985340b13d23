//! The statements `load-data`, `define-data`, `derive-column` and `bin-column`.

use belfrog::table::Clauses;
use belfrog::{Code, Command, Error, Form, Invocation, Reach, Result, Value};

use super::catalog::{Catalog, check_free, name_of};
use super::load::{self, Loaded, Stray};

const DEFAULT_BINS: u32 = 4;

/// The commands that write the catalog.
pub const ALL: [DataCommand; 4] = [
    DataCommand {
        word: "load-data",
        usage: "NAME \"file.csv\" [weight COLUMN] [CLAUSE...]",
        summary: "reads a table for Posterior and its kin",
        action: load_data,
    },
    DataCommand {
        word: "define-data",
        usage: "NAME TABLE [rows PREDICATE] [columns(a, b)]",
        summary: "names a part of a table",
        action: define_data,
    },
    DataCommand {
        word: "derive-column",
        usage: "TABLE COLUMN PREDICATE",
        summary: "adds a column that a predicate fills",
        action: derive_column,
    },
    DataCommand {
        word: "bin-column",
        usage: "TABLE COLUMN [N]",
        summary: "has rowOf and MostLikely see a column's numbers as N quantiles",
        action: bin_column,
    },
];

/// Gives `None` where the statement does not fit the command's usage.
type Action = fn(&mut Catalog, &mut Invocation<'_>) -> Option<Result<()>>;

pub struct DataCommand {
    word: &'static str,
    usage: &'static str,
    summary: &'static str,
    action: Action,
}

impl Command for DataCommand {
    fn word(&self) -> &str {
        self.word
    }

    fn usage(&self) -> &str {
        self.usage
    }

    fn summary(&self) -> &str {
        self.summary
    }

    fn reach(&self) -> Reach {
        Reach::State
    }

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<()> {
        let mut catalog = invocation.state::<Catalog>().cloned().unwrap_or_default();
        (self.action)(&mut catalog, invocation).unwrap_or_else(|| {
            Err(Error::new(Code::COMMAND_USAGE, format!("this is not how `{}` is written", self.word))
                .with_hint(format!("write `{} {}`", self.word, self.usage)))
        })?;
        let bytes = catalog.bytes();
        invocation.set_sized_state(catalog, bytes);
        Ok(())
    }
}

fn load_data(catalog: &mut Catalog, invocation: &mut Invocation<'_>) -> Option<Result<()>> {
    let [name, Value::Text(file), rest @ ..] = invocation.arguments() else { return None };
    let name = name_of(name)?;
    let mut words = rest.iter().map(name_of).collect::<Option<Vec<_>>>()?;
    let mut at = 0;
    while let Some(word) = words.get(at).filter(|&word| word != "weight") {
        at += 1 + usize::from(Clauses::takes_operand(word));
    }
    let weight = match words.len().saturating_sub(at) {
        0 => None,
        1 => return None,
        _ => words.drain(at..at + 2).next_back(),
    };
    let loaded = check_free(&name).and_then(|()| {
        let clauses = Clauses::parse(words.iter().map(String::as_str))?;
        load::load(invocation.table(file, &clauses)?, weight.as_deref(), invocation)
    });
    Some(loaded.map(|Loaded { stored, strays, diagnostics }| {
        for Stray { word, column, place } in strays {
            invocation.note_stray(word, column, place);
        }
        for diagnostic in diagnostics {
            invocation.report(diagnostic);
        }
        catalog.add_file(name, stored);
    }))
}

fn define_data(catalog: &mut Catalog, invocation: &mut Invocation<'_>) -> Option<Result<()>> {
    let [name, parent, clauses @ ..] = invocation.arguments() else { return None };
    let mut clauses = clauses.iter();
    let mut rows = None;
    let mut columns = None;
    while let Some(clause) = clauses.next() {
        match clause {
            Value::Text(word) if word == "rows" && rows.is_none() => rows = Some(name_of(clauses.next()?)?),
            Value::Compound(Form::Apply, parts) if parts[0] == "columns".into() && columns.is_none() => {
                columns = Some(parts[1..].iter().map(name_of).collect::<Option<_>>()?);
            }
            _ => return None,
        }
    }
    Some(catalog.define(name_of(name)?, name_of(parent)?, rows, columns))
}

fn derive_column(catalog: &mut Catalog, invocation: &mut Invocation<'_>) -> Option<Result<()>> {
    let [table, column, predicate] = invocation.arguments() else { return None };
    Some(catalog.derive(&name_of(table)?, name_of(column)?, name_of(predicate)?))
}

fn bin_column(catalog: &mut Catalog, invocation: &mut Invocation<'_>) -> Option<Result<()>> {
    let (table, column, count) = match invocation.arguments() {
        [table, column] => (table, column, Ok(DEFAULT_BINS)),
        [table, column, count] => (table, column, bin_count(count)),
        _ => return None,
    };
    let (table, column) = (name_of(table)?, name_of(column)?);
    Some(count.and_then(|count| catalog.bin(&table, &column, count)))
}

fn bin_count(count: &Value) -> Result<u32> {
    let whole = if let Value::Number(number) = count { number.to_i64() } else { None };
    whole.and_then(|whole| u32::try_from(whole).ok()).filter(|&count| count >= 2).ok_or_else(|| {
        let message = format!("the number of bins must be a whole number from 2 to {}, but is {count}", u32::MAX);
        Error::new(Code::COMMAND_USAGE, message)
            .with_hint(format!("write `bin-column TABLE COLUMN [N]` for each column; N is {DEFAULT_BINS} unless told"))
    })
}
