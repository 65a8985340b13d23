//! `within`: the true instances whose numbers are near those of a question.

use hashbrown::HashSet;

use super::opened::{Collector, Constants, Opened, Prober, distance};
use crate::context::{Asked, Context, Effort, Environment, Wanted};
use crate::diagnostic::{ErrorKind, Result};
use crate::syntax::OFFENDERS_SHOWN;
use crate::term::{Number, TermId, Terms};

/// A number is taken as an input if opening it derives more than this many rows,
const SPARE_ROWS: usize = 50_000;
/// besides this many for each row that there is after the question as it was written,
const ROWS_PER_ROW: usize = 8;
/// or takes more than this many rounds, besides one for each.
const SPARE_ROUNDS: usize = 2_000;

struct Matches<'a> {
    numbers: &'a [TermId],
    tolerance: &'a Number,
    enough: Option<usize>,
    rows: HashSet<Vec<TermId>>,
}

impl Collector for Matches<'_> {
    fn add(&mut self, row: &[TermId], terms: &Terms) {
        let is_near = |(&number, &value)| distance(number, value, terms).is_some_and(|gap| gap <= *self.tolerance);
        if !self.has_enough(false) && self.numbers.iter().zip(row).all(is_near) {
            self.rows.insert(row.to_vec());
        }
    }

    fn has_enough(&self, _: bool) -> bool {
        self.enough.is_some_and(|enough| self.rows.len() >= enough)
    }

    fn reach(&self) -> Option<&Number> {
        Some(self.tolerance)
    }
}

/// How many instances match, and the first few as they print.
pub(super) fn matches(
    asked: &Asked,
    tolerance: &Number,
    wanted: Wanted,
    context: &mut Context,
    env: &mut Environment,
) -> Result<(usize, Vec<String>)> {
    let mut exact = asked.no_instances();
    let limit = match context.find(asked, wanted, &mut exact, env) {
        // An endless recursion may never give these very numbers, and yet soon give near ones.
        Err(error) if error.kind() == ErrorKind::Limit && wanted.enough.is_some() => Some(error),
        found => found.map(|()| None)?,
    };
    let size = context.size();
    let effort = Effort {
        rows: SPARE_ROWS + ROWS_PER_ROW * size,
        rounds: SPARE_ROUNDS + size,
        deadline: None,
        takes_first: limit.is_some(),
    };
    let mut prober = Prober { context, env, effort };
    let opened = Opened::new(asked, Constants::Numbers, &mut prober)?;
    let mut matches = Matches { numbers: &opened.constants, tolerance, enough: wanted.enough, rows: HashSet::new() };
    opened.pass_rows(&exact, &mut matches, &prober.env.terms);
    opened.search(&mut matches, &mut prober)?;
    // A search that the user's own limit on time has cut short settles nothing.
    env.watch.check()?;
    if let Some(error) = limit.filter(|_| matches.rows.is_empty()) {
        return Err(error);
    }
    let mut rows = Vec::from_iter(matches.rows);
    rows.sort_unstable_by(|one, other| env.terms.compare_rows(one, other));
    let shown = rows.iter().take(OFFENDERS_SHOWN as usize).map(|row| opened.show(row, &mut env.terms));
    Ok((rows.len(), shown.collect::<Result<_>>()?))
}
