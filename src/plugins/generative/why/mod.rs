//! What `why` says about an answer: the data that come closest to the premises, and what they say.

mod citations;
mod missing_cells;

use belfrog::{Account, Call, Number, Stop};

use super::answer;
use super::data::{Catalog, Data};
use super::ground_atoms::value_of;
use super::job::{self, Job};
use super::questions::{Posed, Request, Subject, Workbench};
use super::scan::{self, Question, Tally};
use super::signatures::Kind;
use crate::plugins::interrupt::Interrupt;

/// The most premises, and the most choices of premises, that are written out.
const SHOWN: usize = 8;

fn listed(items: impl ExactSizeIterator<Item = impl ToString>) -> String {
    let count = items.len();
    let mut texts: Vec<_> = items.take(SHOWN).map(|item| item.to_string()).collect();
    if count > SHOWN {
        texts.push(format!("{} more", count - SHOWN));
    }
    texts.join(", ")
}

/// Whether the instance to account for is true or false.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    True,
    False,
}

pub fn give(kind: Kind, verdict: Verdict, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
    let catalog = Catalog::of(call);
    let name = call.argument(0);
    let premises = call.argument(kind.premises());
    let data = catalog.data(call, name)?;
    let subject = match kind {
        Kind::Posterior { .. } | Kind::Share => Subject::Formula(call.argument(1)),
        Kind::Entails => Subject::Formula(call.argument(2)),
        Kind::MostLikely { .. } => Subject::Column(call.argument(1)),
        Kind::BestSubset | Kind::Support => Subject::Nothing,
    };
    let mut bench = Workbench::default();
    let mu = kind.mu(call)?;
    let request = Request { subject, premises, mu: &mu, names_premises: true };
    let posed = bench.pose(call, catalog, &data, &request)?;
    citations::cite(call, &data, &request, account)?;
    let mut averaged = None;
    if verdict == Verdict::False || posed.gaps.is_some() {
        let job = Job::to_explain(kind, kind.mu(call)?, bench.pose(call, catalog, &data, &request)?);
        let interrupt = Interrupt::of(call);
        for counts in job::count(&[&job], &bench.circuit, &interrupt)? {
            if verdict == Verdict::False
                && let Some(finding) = answer::finding(&job, &counts, &bench.circuit, &interrupt)?
            {
                account.remark(finding);
            }
            averaged = counts.averaged;
        }
    }

    let value = value_of(call.argument(if kind.premises() == 2 { 3 + usize::from(kind.has_mu()) } else { 2 }))?;
    let (number, value_position) = posed.classes.find(&value);
    let question = &posed.questions[number];
    let listing = Question { lists_subsets: true, ..question.clone() };
    let tallies = scan::run(&bench.circuit, &posed.weights, &[question, &listing], &Interrupt::of(call))?;
    let [counts, closest] = &tallies[..] else { return Ok(()) };
    let claim = match subject {
        Subject::Formula(formula) => Some(format!("{formula} is true")),
        Subject::Values(column) | Subject::Column(column) => Some(format!("{column} is {value}")),
        Subject::Nothing => None,
    };
    let weight = |value: Option<usize>| {
        let has_value = |class| value.is_none_or(|value| posed.classes.members(number, class).any(|at| at == value));
        let cells = counts.cells.iter().filter(|((class, _), _)| has_value(*class));
        posed.weights.of_units(&cells.fold(Number::ZERO, |sum, (_, units)| &sum + units))
    };
    if let Some(failed) = counts.lowest {
        let count = posed.premises.len();
        let total = weight(None);
        let those = if averaged.is_some() { "those that miss no cell and" } else { "those that" };
        account.remark(match failed {
            _ if count == 0 => format!("with no premises, all data of {name} count: they weigh {total}"),
            0 => format!("the data of {name} that satisfy every premise weigh {total}"),
            _ => format!("no datum of {name} satisfies all {count} premises; {those} fail only {failed} weigh {total}"),
        });
        if let Some(claim) = &claim {
            let share = if value_position.is_some() { weight(value_position) } else { Number::ZERO };
            account.remark(format!("{claim} in {share} of that"));
        }
        if kind != Kind::Support {
            remark_on_premises(&posed, closest, account);
        }
        remark_on_examples(call, &data, closest, account);
    } else if averaged.is_some() {
        account.remark(format!("no row of {name} has every cell that the question mentions"));
    } else {
        return Ok(());
    }
    let left_out = counts.left_out - averaged.as_ref().map_or(0, |averaged| averaged.rows);
    if left_out > 0 {
        account.remark(format!("rows left out for a missing cell: {left_out}"));
    }
    if kind.has_mu() {
        remark_on_noise(kind, call, account);
    }
    if let Some(averaged) = &averaged {
        missing_cells::remark(&posed, averaged, &mu, claim.as_deref().map(|claim| (claim, value_position)), account);
    }
    if let Some(binned) = &posed.binned {
        let bins = binned.bins.iter().map(|bin| format!("{} has {} to {}", bin.number, bin.low, bin.high));
        account.remark(format!("the values are bins: {}", listed(bins)));
    }
    Ok(())
}

fn remark_on_noise(kind: Kind, call: &Call<'_>, account: &mut Account) {
    let Some(mu) = call.argument(3).as_number().filter(|mu| *mu != Number::ONE) else { return };
    let conclusion = match kind {
        Kind::Share => "but the conclusion is read without noise",
        _ => "and the conclusion is read with the same noise",
    };
    account.remark(format!(
        "the other data count too: each premise multiplies a datum's weight by {mu} if it holds and by {} if not, \
         {conclusion}",
        &Number::ONE - &mu
    ));
}

fn remark_on_examples(call: &Call<'_>, data: &Data, closest: &Tally, account: &mut Account) {
    match data {
        Data::Table(_) => {
            let rows = closest.examples.iter().map(|row| row + 1);
            account.remark(format!("rows among them: {}", listed(rows)));
        }
        Data::Stated(facts) => {
            let names = closest.examples.iter().map(|&datum| call.term(facts.names[datum]));
            account.remark(format!("data among them: {}", listed(names)));
        }
        Data::AllModels => {}
    }
}

fn remark_on_premises(posed: &Posed, closest: &Tally, account: &mut Account) {
    let premises = |positions: &[u32]| listed(positions.iter().map(|&at| &posed.premises[at as usize]));
    let mut choices: Vec<_> = closest.failed.iter().filter(|failed| !failed.is_empty()).collect();
    choices.sort_unstable();
    let mut is_kept = vec![true; posed.premises.len()];
    for &at in choices.iter().flat_map(|failed| failed.iter()) {
        is_kept[at as usize] = false;
    }
    let kept: Vec<u32> = (0..is_kept.len() as u32).filter(|&at| is_kept[at as usize]).collect();
    if !kept.is_empty() {
        account.remark(format!("premises that all of them keep: {}", premises(&kept)));
    }
    if !choices.is_empty() {
        let choices = listed(choices.iter().map(|failed| format!("{{{}}}", premises(failed))));
        account.remark(format!("each gives up one of: {choices}"));
    }
}
