//! The formulas that the evidence of a `BelGiven` question stands for.

use belfrog::limits::MAX_RULE_DEPTH;
use belfrog::procedure::TermId;
use belfrog::{Argument, Call, Diagnostic, Form, Stop, Term};
use hashbrown::HashMap;

use crate::plugins::bayes::codes;
use crate::plugins::bayes::formula::is_connective;
use crate::plugins::bayes::statement_atoms::sources;
use crate::plugins::pending::Pending;

/// About what one member of a set takes while the set is taken apart.
const MEMBER_BYTES: usize = 256;
/// After this many comparisons of names, cases are no longer checked for misspellings.
const MOST_COMPARISONS: usize = 10_000_000;

pub struct Evidence<'a> {
    /// In the order of terms. No event in them holds a set.
    pub formulas: Vec<Term<'a>>,
    /// Each `c` of an `evidenceOf(c)`, with what `Observed` says of it.
    pub cases: Vec<(Term<'a>, Vec<Term<'a>>)>,
}

impl<'a> Evidence<'a> {
    pub fn read(call: &mut Call<'a>) -> Result<Self, Stop> {
        let (mut formulas, mut cases, mut pending) = (Vec::new(), Vec::new(), Pending::default());
        for member in members(call, call.argument(1))? {
            let Some(case) = evidence_case(member) else {
                formulas.push(member);
                continue;
            };
            if let Some(facts) = pending.ready(call.all("Observed", [case.into(), Argument::ANY]))? {
                let mut observed: Vec<_> = facts.iter().map(|fact| fact[1]).collect();
                observed.sort_unstable();
                formulas.extend(&observed);
                cases.push((case, observed));
            }
        }
        for formula in &mut formulas {
            *formula = pending.ready(without_sets(call, *formula))?.unwrap_or(*formula);
        }
        pending.finish()?;
        formulas.sort_unstable();
        formulas.dedup();
        Ok(Self { formulas, cases })
    }
}

/// The `c` of `evidenceOf(c)`.
fn evidence_case(term: Term<'_>) -> Option<Term<'_>> {
    let (head, mut arguments) = term.as_application()?;
    arguments.next().filter(|_| head.as_symbol() == Some("evidenceOf") && arguments.len() == 0)
}

/// The terms that one with sets stands for. The empty set stands for none.
fn members<'a>(call: &mut Call<'a>, term: Term<'a>) -> Result<Vec<Term<'a>>, Stop> {
    let (mut members, mut pending) = (Vec::new(), Pending::default());
    for member in term.members() {
        for instance in instances(call, member)? {
            members.extend(pending.ready(call.term_for(instance))?);
        }
    }
    pending.finish().map(|()| members)
}

/// A term for each way to choose a member from each of its sets.
fn instances(call: &Call<'_>, term: Term<'_>) -> Result<Vec<Argument>, Stop> {
    let plain = term.unnegated();
    if !plain.has_sets() {
        return Ok(vec![term.into()]);
    }
    let choices = stacker::maybe_grow(64 << 10, 1 << 20, || {
        plain.parts().map(|part| instances(call, part)).collect::<Result<Vec<_>, _>>()
    })?;
    let unsigned: Vec<Argument> = if plain.form() == Some(Form::Set) {
        choices.concat()
    } else {
        let count = choices.iter().fold(1, |count: usize, choice| count.saturating_mul(choice.len()));
        call.check_memory(count.saturating_mul(MEMBER_BYTES * choices.len()))?;
        let instance = |mut number: usize| {
            let parts = choices.iter().map(|choice| {
                let part = choice[number % choice.len()].clone();
                number /= choice.len();
                part
            });
            Argument::compound(Form::Apply, parts)
        };
        (0..count).map(instance).collect()
    };
    Ok(unsigned.into_iter().map(|instance| if term.is_negated() { !instance } else { instance }).collect())
}

/// The formula with each event that holds a set replaced by the conjunction of those that it stands for.
pub fn without_sets<'a>(call: &mut Call<'a>, formula: Term<'a>) -> Result<Term<'a>, Stop> {
    match rewritten(call, formula, 0)? {
        Some(rewritten) => call.term_for(rewritten),
        None => Ok(formula),
    }
}

/// `None` stands for the formula as it is.
fn rewritten(call: &Call<'_>, formula: Term<'_>, depth: usize) -> Result<Option<Argument>, Stop> {
    let plain = formula.unnegated();
    let Some(form) = plain.form().filter(|_| depth <= MAX_RULE_DEPTH) else { return Ok(None) };
    if !is_connective(formula) {
        if !plain.has_sets() {
            return Ok(None);
        }
        let events = instances(call, formula)?;
        let count = events.len() as u32;
        return Ok(Some(Argument::compound(Form::AndOr { min: count, max: count }, events)));
    }
    let parts = plain.parts().map(|part| rewritten(call, part, depth + 1)).collect::<Result<Vec<_>, _>>()?;
    if parts.iter().all(Option::is_none) {
        return Ok(None);
    }
    let parts = parts.into_iter().zip(plain.parts()).map(|(new, old)| new.unwrap_or_else(|| old.into()));
    let whole = Argument::compound(form, parts);
    Ok(Some(if formula.is_negated() { !whole } else { whole }))
}

/// The names that `Observed` may have facts about, for telling a misspelt case from one with no observations.
#[derive(Default)]
pub struct CaseNames {
    /// By their digits, since `p12` is no misspelling of `p13`. Each is held with its text in lower case.
    by_digits: Option<HashMap<String, Vec<(TermId, String)>>>,
    comparisons: usize,
}

impl CaseNames {
    /// Has the names read again when they are next needed, since facts may have come or gone.
    pub fn forget(&mut self) {
        self.by_digits = None;
    }

    /// Tells the user that a case has no observations.
    pub fn report_empty(&mut self, call: &mut Call<'_>, case: TermId) -> Result<(), Stop> {
        let case = call.term(case);
        let message = format!("there is no Observed({case},...), so evidenceOf({case}) is empty");
        match self.nearest(call, case)? {
            Some(near) => call.report(Diagnostic::warning(
                codes::IGNORED_EVIDENCE,
                format!("{message}; did you mean {}?", call.term(near)),
            )),
            None => call.report(Diagnostic::note(codes::IGNORED_EVIDENCE, message)),
        }
        Ok(())
    }

    fn nearest(&mut self, call: &Call<'_>, case: Term<'_>) -> Result<Option<TermId>, Stop> {
        if self.comparisons > MOST_COMPARISONS {
            return Ok(None);
        }
        if self.by_digits.is_none() {
            let mut by_digits = HashMap::<_, Vec<_>>::new();
            for name in sources(call, vec![("Observed", 2, 0)], |definition, position| definition.values(position))? {
                self.comparisons += 1;
                let (digits, text) = spelling(name);
                by_digits.entry(digits).or_default().push((name.id(), text));
            }
            self.by_digits = Some(by_digits);
        }
        let (digits, text) = spelling(case);
        let names = self.by_digits.as_ref().and_then(|by_digits| by_digits.get(&digits)).map_or(&[][..], Vec::as_slice);
        self.comparisons += names.len();
        if names.iter().any(|&(name, _)| name == case.id()) {
            return Ok(None);
        }
        let near = names.iter().filter_map(|(name, other)| {
            let most = (text.chars().count().max(other.chars().count()) / 3).min(2);
            let distance = strsim::osa_distance(&text, other);
            (distance <= most).then_some((distance, *name))
        });
        Ok(near.min_by_key(|&(distance, _)| distance).map(|(_, name)| name))
    }
}

/// A name's digits with no zeros in front, and its text in lower case.
fn spelling(name: Term<'_>) -> (String, String) {
    let text = name.as_symbol().map_or_else(|| name.to_string(), str::to_owned).to_lowercase();
    (text.chars().filter(char::is_ascii_digit).skip_while(|&digit| digit == '0').collect(), text)
}
