//! The sources of data: tables and their parts, facts in the knowledge base, and all valuations.

mod attribute;
mod bins;
pub mod cases;
mod catalog;
pub mod column;
pub mod commands;
mod derived;
mod facts;
mod load;
mod near_spellings;
mod view;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use belfrog::procedure::{Failure, TermId};
use belfrog::{Call, Stop, Term, Value};
use hashbrown::HashMap;

pub use self::attribute::Attribute;
pub use self::bins::{Bin, BinnedColumn};
pub use self::catalog::{Catalog, Source, name_of};
pub use self::facts::{StatedData, constants_of};
pub use self::view::View;
use super::codes;
use super::scan::bits;

const ALL_MODELS: &str = "allModels";

/// What a procedure's `data` argument stands for.
#[derive(Clone)]
pub enum Data {
    Table(Arc<View>),
    Stated(Arc<StatedData>),
    AllModels,
}

/// The data that calls have named since the knowledge base last changed.
#[derive(Default)]
struct Opened(Mutex<HashMap<TermId, Data>>);

/// The tables among them by their names as text, as commands give those.
#[derive(Default)]
struct OpenedByText(Mutex<HashMap<String, Arc<View>>>);

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Catalog {
    /// The table with this name.
    pub fn table(&self, call: &Call<'_>, name: Term<'_>) -> Result<Arc<View>, Stop> {
        let opened = call.cache::<Opened>();
        let mut opened = locked(&opened.0);
        if let Some(Data::Table(view)) = opened.get(&name.id()) {
            return Ok(Arc::clone(view));
        }
        let text = name.as_symbol().map_or_else(|| name.to_string(), str::to_owned);
        let view = self.open(call, &text, || name.to_string())?;
        opened.insert(name.id(), Data::Table(Arc::clone(&view)));
        Ok(view)
    }

    /// The table whose name is this text.
    pub fn table_called(&self, call: &Call<'_>, name: &str) -> Result<Arc<View>, Stop> {
        self.open(call, name, || Value::from(name).to_string())
    }

    fn open(&self, call: &Call<'_>, name: &str, shown: impl FnOnce() -> String) -> Result<Arc<View>, Stop> {
        let opened = call.cache::<OpenedByText>();
        let mut opened = locked(&opened.0);
        if !opened.contains_key(name) {
            opened.insert(name.to_owned(), Arc::new(View::new(shown(), self.layout(name)?)));
        }
        Ok(Arc::clone(&opened[name]))
    }

    /// The table and the row, from 0, of `rowOf(table,number)`.
    pub fn row(&self, call: &mut Call<'_>, table: Term<'_>, number: Term<'_>) -> Result<(Arc<View>, usize), Stop> {
        let view = self.table(call, table)?;
        let kept = view.kept(call)?;
        let row = number.as_number().and_then(|number| usize::try_from(number.to_i64()?).ok()?.checked_sub(1));
        match row.filter(|&row| row < view.rows() && kept.is_none_or(|kept| bits::get(kept, row))) {
            Some(row) => Ok((view, row)),
            None => Err(Failure::coded(codes::INVALID_QUERY, format!("{table} has no row {number}"))
                .with_hint(format!("rows count from 1 to {}, and keep their numbers in a part of a table", view.rows()))
                .into()),
        }
    }

    /// The data with this name, of any kind.
    pub fn data(&self, call: &mut Call<'_>, name: Term<'_>) -> Result<Data, Stop> {
        let text = name.as_symbol().map_or_else(|| name.to_string(), str::to_owned);
        if text == ALL_MODELS {
            return Ok(Data::AllModels);
        }
        if self.has(&text) {
            return self.table(call, name).map(Data::Table);
        }
        let opened = call.cache::<Opened>();
        let mut opened = locked(&opened.0);
        if let Some(data) = opened.get(&name.id()) {
            return Ok(data.clone());
        }
        let Some(facts) = StatedData::read(call, name)? else {
            let guess = nearest(&text, self.names().chain([ALL_MODELS])).unwrap_or_default();
            return Err(Failure::coded(
                codes::UNKNOWN_TABLE,
                format!("there is no table called {name}, and no Datum({name},...), so it has no rows"),
            )
            .with_hint(format!("{guess}`load-data` loads a table; `Datum` and `TrueIn` facts state data"))
            .into());
        };
        Ok(opened.entry(name.id()).or_insert(Data::Stated(Arc::new(facts))).clone())
    }
}

/// A question that offers the known name most like this one.
fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<String> {
    let likeness = |other: &str| strsim::normalized_damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase());
    let best = known.map(|other| (likeness(other), other)).max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)))?;
    (best.0 > 0.3).then(|| format!("did you mean {}? ", Value::from(best.1)))
}

/// A hint for a name that is not among the `known` ones.
fn suggestion<'a>(name: &str, plural: &str, known: impl Iterator<Item = &'a str>) -> String {
    const LISTED: usize = 12;
    let mut known: Vec<_> = known.collect();
    known.sort_unstable();
    let listed: Vec<_> = known.iter().take(LISTED).map(|&name| Value::from(name).to_string()).collect();
    let more = if known.len() > LISTED { " and more" } else { "" };
    let start = nearest(name, known.into_iter()).map_or("the".to_owned(), |guess| guess + "The");
    format!("{start} {plural} are {}{more}", listed.join(", "))
}
