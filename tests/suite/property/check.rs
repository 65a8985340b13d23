//! Runs one script on the engine, in every mode, and on the naive evaluator, and compares every answer.

use std::any::Any;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use belfrog::{Answers, ErrorKind, KnowledgeBase};

use super::tally::Tally;
use super::text;
use crate::naive::{Kind, Model, Statement, Term, TooLarge, is_stranger};
use crate::panel::Panel;

pub const INFINITE: &str = "refused as infinite";
pub const NOT_MONOTONE: &str = "refused as not monotone";
pub const CYCLE: &str = "refused as a cycle";

/// Whether an instance is true, and the values of the question's variables in the order of their names.
pub type Row = (bool, Vec<String>);

#[derive(Debug)]
pub struct Fault {
    /// What sort of disagreement it is. Shrinking keeps to one sort.
    pub sort: String,
    pub detail: String,
}

impl Fault {
    pub fn is_refusal(&self) -> bool {
        self.sort.starts_with("refused")
    }
}

/// The first disagreement, if there is one. A refused question counts last, so that it hides no wrong answer.
pub fn check(script: &[Statement], tally: &mut Tally) -> Result<Option<Fault>, TooLarge> {
    let (mut kb, mut model) = (Panel::new(), None);
    let mut refusal = None;
    for (position, statement) in script.iter().enumerate() {
        let text = statement.to_string();
        let fault = if let Statement::Ask(question, both_sides) = statement {
            let model = match &mut model {
                Some(model) => model,
                empty => empty.insert(Model::new(script, position)?),
            };
            compare(&mut kb, &script[..position], model, question, *both_sides, tally)?
        } else {
            model = None;
            guarded(|| kb.tell(&text)).err()
        };
        if let Some(Fault { sort, detail }) = fault {
            let fault = Fault { sort, detail: format!("at {text}\n{detail}") };
            if !fault.is_refusal() || model.is_none() {
                return Ok(Some(fault));
            }
            refusal.get_or_insert(fault);
        }
    }
    Ok(refusal)
}

/// How the engine's answers to one question differ from those of `model`, the model of what it was `told`.
pub fn compare(
    kb: &mut Panel,
    told: &[Statement],
    model: &Model,
    question: &Term,
    both_sides: bool,
    tally: &mut Tally,
) -> Result<Option<Fault>, TooLarge> {
    let wanted = wanted(model, question, both_sides)?;
    let given = ask(kb, question, both_sides);
    tally.count(&given);
    if let Err(refusal) = &given
        && let Some(fault) = unlike_afresh(refusal, told, question, both_sides)
    {
        return Ok(Some(fault));
    }
    Ok(judge(question, model, &wanted, given))
}

pub fn ask(kb: &mut Panel, question: &Term, both_sides: bool) -> Result<Vec<Row>, Fault> {
    guarded(|| kb.ask(&format!("{question}{}", if both_sides { "?" } else { "" }))).map(|answers| rows(&answers))
}

/// Knowledge bases that have these statements, and were asked nothing.
pub fn fresh(statements: &[Statement]) -> Panel {
    let mut kb = Panel::new();
    let told: Vec<_> = statements.iter().filter(|one| !matches!(one, Statement::Ask(..))).cloned().collect();
    kb.tell(&text(&told)).unwrap_or_else(|error| panic!("{}{error}", text(&told)));
    kb
}

/// A fault, unless a fresh knowledge base refuses the question too, and for the same reason.
fn unlike_afresh(refusal: &Fault, told: &[Statement], question: &Term, both_sides: bool) -> Option<Fault> {
    match ask(&mut fresh(told), question, both_sides) {
        Err(other) if other.sort == refusal.sort => None,
        other => Some(Fault {
            sort: "a refusal that depends on history".to_owned(),
            detail: format!("{} {}\nafresh {other:?}", refusal.sort, refusal.detail),
        }),
    }
}

pub fn guarded<T>(work: impl FnOnce() -> belfrog::Result<T>) -> Result<T, Fault> {
    let result = catch_unwind(AssertUnwindSafe(work));
    let panic = |cause: Box<dyn Any + Send>| Fault {
        sort: "a panic, or modes that differ".to_owned(),
        detail: cause.downcast().map_or(String::new(), |message| *message),
    };
    result.map_err(panic)?.map_err(|error| {
        // The rest of these messages names one of the rules or values that are to blame, and any of them will do.
        let message = &error.diagnostic().message;
        let reason = match error.kind() {
            ErrorKind::Limit if message.contains("cycle") => CYCLE.to_owned(),
            ErrorKind::Input if message.contains("infinitely many") => INFINITE.to_owned(),
            ErrorKind::Input if message.contains("keep-min") || message.contains("keep-max") => NOT_MONOTONE.to_owned(),
            _ => format!("refused: {message}"),
        };
        Fault { sort: reason, detail: error.to_string() }
    })
}

pub fn wanted(model: &Model, question: &Term, both_sides: bool) -> Result<BTreeSet<(bool, Vec<Term>)>, TooLarge> {
    let mut rows: BTreeSet<_> = model.answers(question)?.into_iter().map(|row| (true, row)).collect();
    if both_sides {
        rows.extend(model.answers(&question.negated())?.into_iter().map(|row| (false, row)));
    }
    Ok(rows)
}

pub fn rows(answers: &Answers) -> Vec<Row> {
    let row = |answer: belfrog::Answer| {
        let mut bindings: Vec<_> = answer.bindings().map(|(name, value)| (name, value.to_string())).collect();
        bindings.sort();
        (answer.holds(), bindings.into_iter().map(|(_, value)| value).collect())
    };
    answers.iter().map(row).collect()
}

/// A value as the engine prints it. Connectives have many spellings, so the engine picks theirs.
pub fn printed(value: &Term) -> String {
    if !value.has(&|part| matches!(part.kind, Kind::AndOr(..) | Kind::Entails(_))) {
        return value.to_string();
    }
    rows(&KnowledgeBase::new().ask(&format!("Equal(?same,{value})")).unwrap()).remove(0).1.remove(0)
}

/// Whether it asks for the groups of which a count is 0.
fn counts_empty_groups(question: &Term) -> bool {
    matches!(question.kind, Kind::Fold("count", _))
        && question.parts[1] == Term::decimal(0, 0)
        && question.free_variables().iter().any(|name| question.shared_variables().contains(name))
}

fn judge(
    question: &Term,
    model: &Model,
    wanted: &BTreeSet<(bool, Vec<Term>)>,
    given: Result<Vec<Row>, Fault>,
) -> Option<Fault> {
    let endless: Vec<_> = wanted.iter().filter(|(_, row)| row.iter().any(is_stranger)).collect();
    let print = |(holds, row): &(bool, Vec<Term>)| (*holds, row.iter().map(printed).collect());
    let all: BTreeSet<Row> = wanted.iter().map(print).collect();
    // The universe has no stranger inside a term. And the engine lists what holds on a diagonal, as `P(x,x)` does, in full.
    let builds_terms = question
        .has(&|part| part.arguments().iter().any(|term| !term.parts.is_empty() && !term.free_variables().is_empty()));
    let may_be_refused = !endless.is_empty() || builds_terms || model.has_endless_diagonal();
    let given = match given {
        Err(fault) if fault.sort == INFINITE && model.is_infinite() && may_be_refused => return None,
        Err(fault) if fault.sort == INFINITE && counts_empty_groups(question) => return None,
        Err(fault) => return Some(Fault { detail: format!("wanted {all:?}\n{}", fault.detail), ..fault }),
        Ok(given) => given,
    };
    // A connective lists no instance in which its deciding members leave a variable open.
    let is_left_open = |(holds, row): &&(bool, Vec<Term>)| {
        let covers = |general: &[Term]| general.iter().zip(row).all(|(any, value)| any == value || is_stranger(any));
        endless.iter().any(|(side, general)| side == holds && covers(general))
    };
    let distinct: BTreeSet<Row> = given.iter().cloned().collect();
    let sort = if !endless.is_empty() && question.is_literal() || counts_empty_groups(question) {
        "a finite list for infinitely many answers"
    } else if distinct.len() < given.len() {
        "a repeated answer"
    } else if !distinct.is_subset(&all) {
        "a wrong answer"
    } else if wanted.iter().filter(|row| !is_left_open(row)).any(|row| !distinct.contains(&print(row))) {
        "a missing answer"
    } else {
        return None;
    };
    Some(Fault { sort: sort.to_owned(), detail: format!("wanted {all:?}\ngiven  {given:?}") })
}
