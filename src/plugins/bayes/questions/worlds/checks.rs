//! What must hold in no world that a question depends on, and the errors for a question that has no answer.

use belfrog::procedure::{Failure, TermId};
use belfrog::{Call, Code, Stop, Term};

use crate::plugins::bayes::circuit::{Circuit, Signal};
use crate::plugins::bayes::codes;
use crate::plugins::bayes::inference::Wide;
use crate::plugins::bayes::network::facts::cite_rows;
use crate::plugins::bayes::rounding::{POSTERIOR_PLACES, for_answer};
use crate::plugins::bayes::statement_atoms::named_predicate;

const MOST_NAMES: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    /// With an atom on the cycle that is to blame.
    Undecided(Option<TermId>),
    Contradiction,
    Gap,
    Overlap,
}

/// The worlds in which a formula has a flaw.
pub struct Check {
    pub flaw: Flaw,
    pub formula: TermId,
    pub worlds: Signal,
}

pub fn worlds(checks: &[Check]) -> Vec<Signal> {
    checks.iter().map(|check| check.worlds).collect()
}

/// Fails for the first of the checks whose worlds have some weight.
pub fn judge(call: &Call<'_>, checks: &[Check], weights: impl Iterator<Item = Wide>) -> Result<(), Stop> {
    let failed = checks.iter().zip(weights).filter(|&(_, weight)| weight != Wide::ZERO);
    let Some((check, weight)) = failed.min_by_key(|(check, _)| (check.flaw, call.term(check.formula))) else {
        return Ok(());
    };
    let formula = call.term(check.formula);
    let worlds = format!("in worlds of probability {}", for_answer(&weight.into(), POSTERIOR_PLACES));
    let failure = match check.flaw {
        Flaw::Undecided(atom) => {
            let atom = atom.map_or(formula, |atom| call.term(atom));
            let message = format!("{formula} is undecided {worlds}: {atom} lies on a cycle through `unproven`");
            let hint = "a probability needs each world to decide what it rests on";
            cite_rules(Failure::coded(Code::UNDECIDED, message).with_hint(hint), atom)
        }
        Flaw::Contradiction => {
            let message = format!("both {formula} and {} are derived {worlds}", !formula);
            let hint =
                "make the draws that lead to them the members of one `xor`, or rule those worlds out in the evidence";
            cite_rules(Failure::coded(codes::CONTRADICTORY_WORLD, message).with_hint(hint), formula)
        }
        Flaw::Gap => {
            let hint = "the conditions must cover every case; `unproven(F)` holds wherever F is not derived";
            let failure = Failure::coded(codes::INVALID_ROWS, format!("{formula} has no row that applies {worlds}"));
            cite_rows(failure.with_hint(hint), check.formula)
        }
        Flaw::Overlap => {
            let hint = "conditions must exclude each other; give several parents together, as in CP(x, (a and ~b), p)";
            let failure = Failure::coded(codes::INVALID_ROWS, format!("rows for {formula} overlap {worlds}"));
            cite_rows(failure.with_hint(hint), check.formula)
        }
    };
    Err(failure.into())
}

/// Has an error show the lines that may give an atom.
pub fn cite_rules(failure: Failure, atom: Term<'_>) -> Failure {
    match named_predicate(atom) {
        Some((name, _)) => failure.citing(name, atom.unnegated().parts().skip(1)),
        None => failure,
    }
}

/// Some formulas for a message, in order.
pub fn listed(mut formulas: Vec<Term<'_>>) -> String {
    formulas.sort_unstable();
    formulas.dedup();
    let mut names: Vec<String> = formulas.iter().take(MOST_NAMES).map(Term::to_string).collect();
    if formulas.len() > MOST_NAMES {
        names.push(format!("and {} more", formulas.len() - MOST_NAMES));
    }
    names.join(", ")
}

/// The formulas that some nodes of a circuit are, or else are steps on the way to.
pub fn names_of<'a>(call: &Call<'a>, circuit: &Circuit, names: &[(usize, TermId)], nodes: &[usize]) -> Vec<Term<'a>> {
    let mut known = vec![None; circuit.len()];
    for &(node, name) in names.iter().rev() {
        known[node] = Some(name);
    }
    for node in (1..circuit.len()).rev() {
        if let Some(name) = known[node] {
            circuit.for_each_below(node, |below| _ = known[below].get_or_insert(name));
        }
    }
    nodes.iter().filter_map(|&node| Some(call.term(known[node]?.unnegated()))).collect()
}
