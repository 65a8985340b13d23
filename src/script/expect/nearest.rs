//! The true instances that come nearest to a question that has none.

use std::cmp::{Ordering, Reverse};
use std::time::Duration;

use super::opened::{Collector, Constants, Opened, Prober, distance};
use crate::context::{Asked, Context, Effort, Environment};
use crate::diagnostic::{ErrorKind, Result};
use crate::term::{Number, TermId, Terms};

const SHOWN: usize = 3;
/// Each question of the search may derive this many rows more than twice those that there are,
const SPARE_ROWS: usize = 5_000;
/// and take this many rounds more than one for each.
const SPARE_ROUNDS: usize = 300;
/// The whole search may take this much longer than the failed question did, for joins that derive little.
const SPARE_TIME: Duration = Duration::from_secs(2);
/// A formula with more constants than this gets no search.
const MOST_CONSTANTS: usize = 64;

/// How a row differs from the question. The fields count in this order.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Difference {
    constants: usize,
    /// Those of them that are not two numbers.
    words: usize,
    /// The position of the first. Keys tend to come before results.
    first: Option<Reverse<usize>>,
    distance: Option<Number>,
    /// How many characters those words start with alike, which puts near dates first too.
    alike: Reverse<usize>,
}

struct Nearest<'a> {
    constants: &'a [TermId],
    tolerance: Option<&'a Number>,
    /// The best rows so far, in order.
    best: Vec<(Difference, Vec<TermId>)>,
}

impl Nearest<'_> {
    fn difference(&self, row: &[TermId], terms: &Terms) -> Difference {
        let mut difference = Difference::default();
        for (position, (&constant, &value)) in self.constants.iter().zip(row).enumerate() {
            let gap = distance(constant, value, terms);
            if constant == value || gap.as_ref().zip(self.tolerance).is_some_and(|(gap, tolerance)| gap <= tolerance) {
                continue;
            }
            difference.constants += 1;
            difference.first.get_or_insert(Reverse(position));
            match gap {
                Some(gap) => difference.distance = Some(&gap + difference.distance.as_ref().unwrap_or(&Number::ZERO)),
                None => {
                    difference.words += 1;
                    difference.alike.0 += common_start(constant, value, terms);
                }
            }
        }
        difference
    }
}

fn common_start(one: TermId, other: TermId, terms: &Terms) -> usize {
    let [one, other] = [one, other].map(|id| terms.symbol_text(id).unwrap_or_default().chars());
    one.zip(other).take_while(|(left, right)| left.eq_ignore_ascii_case(right)).count()
}

impl Collector for Nearest<'_> {
    fn add(&mut self, row: &[TermId], terms: &Terms) {
        let difference = self.difference(row, terms);
        let compare = |(other, other_row): &(Difference, Vec<TermId>)| -> Ordering {
            other.cmp(&difference).then_with(|| terms.compare_rows(other_row, row))
        };
        if let Err(place @ ..SHOWN) = self.best.binary_search_by(compare) {
            self.best.insert(place, (difference, row.to_vec()));
            self.best.truncate(SHOWN);
        }
    }

    /// With no tolerance, a row that differs in one constant beats all that opening more could give.
    fn has_enough(&self, is_past_singles: bool) -> bool {
        is_past_singles && self.tolerance.is_none() && !self.best.is_empty()
    }

    fn reach(&self) -> Option<&Number> {
        None
    }
}

/// A few instances as they print, the nearest first. The failed question has taken the time `spent`.
pub(super) fn instances(
    asked: &Asked,
    tolerance: Option<&Number>,
    spent: Duration,
    context: &mut Context,
    env: &mut Environment,
) -> Result<Vec<String>> {
    let deadline = env.watch.now().checked_add(SPARE_TIME + spent);
    let size = context.size();
    let effort = Effort { rows: SPARE_ROWS + 2 * size, rounds: SPARE_ROUNDS + size, deadline, takes_first: false };
    // The expectation has failed, whatever goes wrong here.
    search(asked, tolerance, &mut Prober { context, env, effort })
        .or_else(|error| if error.kind() == ErrorKind::Cancelled { Err(error) } else { Ok(Vec::new()) })
}

fn search(asked: &Asked, tolerance: Option<&Number>, prober: &mut Prober<'_>) -> Result<Vec<String>> {
    let opened = Opened::new(asked, Constants::All, prober)?;
    let mut nearest = Nearest { constants: &opened.constants, tolerance, best: Vec::new() };
    if opened.constants.len() <= MOST_CONSTANTS {
        opened.search(&mut nearest, prober)?;
    }
    // Beside a row that is nearly right, those that differ in more are of no help.
    let fewest = nearest.best.first().map(|(difference, _)| difference.constants);
    let shown = nearest.best.iter().filter(|(difference, _)| Some(difference.constants) == fewest);
    shown.map(|(_, row)| opened.show(row, &mut prober.env.terms)).collect()
}
