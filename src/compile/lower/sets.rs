//! Sets as arguments, which stand for each of their members.

use std::sync::{Arc, LazyLock};

use hashbrown::HashSet;

use crate::compile::ir::{Literal, Pattern, Vars, as_patterns};
use crate::diagnostic::Result;
use crate::procedure::{Attached, Call, Procedure, Signature, Stop};
use crate::term::{Form, Term, TermId, Terms, combinations};

/// A member is held as it was written, in a list that doubles, and in a table of those seen.
const MEMBER_BYTES: usize = 5 * size_of::<Pattern>();

/// Fails if there is no room to take the sets in an atomic formula apart.
pub(super) fn check_room_for_sets(formula: TermId, terms: &Terms) -> Result<()> {
    if terms.has_sets(formula) { terms.check_memory(terms.size(formula) * MEMBER_BYTES) } else { Ok(()) }
}

/// What the rows of a set fact with no variables have in their last column, among those that came from sets.
pub(crate) fn name_of_set_fact(formula: TermId, terms: &mut Terms) -> Result<TermId> {
    name_of_set(formula, &Vars::new()).intern(terms)
}

/// Each instance of a formula is one set fact, so the formula and its variables name it.
pub(super) fn name_of_set(formula: TermId, vars: &Vars) -> Pattern {
    Pattern::Compound(Form::Apply, [Pattern::Const(formula)].into_iter().chain(as_patterns(vars)).collect(), false)
}

/// The distinct set-free patterns that `pattern` stands for, if they fit in the limit on memory.
pub(super) fn expansions(pattern: &Pattern, terms: &Terms) -> Result<Vec<Pattern>> {
    match pattern {
        Pattern::Compound(Form::Set, members, negated) if !members.is_empty() => {
            let mut all = Vec::new();
            let mut seen = HashSet::new();
            for member in members {
                let found = expansions(member, terms)?;
                if found.len() > 1 {
                    terms.check_memory((all.len() + found.len()) * MEMBER_BYTES)?;
                }
                all.extend(found.into_iter().filter(|expansion| seen.insert(expansion.clone())));
            }
            Ok(all.into_iter().map(|expansion| expansion.negated_if(*negated)).collect())
        }
        Pattern::Compound(Form::Apply, parts, negated) => {
            let choices = parts.iter().map(|part| expansions(part, terms)).collect::<Result<Vec<_>>>()?;
            let all = combinations(&choices)?;
            terms.check_memory(all.len() * (1 + parts.len()) * size_of::<Pattern>())?;
            Ok(all.map(|parts| Pattern::Compound(Form::Apply, parts, *negated)).collect())
        }
        _ => Ok(vec![pattern.clone()]),
    }
}

/// Makes the members of each set in `pattern` differ, where variables could make them equal.
pub(super) fn separate_members(pattern: &Pattern, body: &mut Vec<Literal>) {
    let Pattern::Compound(form @ (Form::Set | Form::Apply), parts, _) = pattern else { return };
    for (position, part) in parts.iter().enumerate() {
        separate_members(part, body);
        if *form == Form::Set && !part.is_ground() {
            let others =
                parts.iter().enumerate().filter(|&(at, other)| other != part && (at < position || other.is_ground()));
            body.extend(others.map(|(_, other)| Literal::Differ(part.clone(), other.clone())));
        }
    }
}

/// Takes apart a set that a procedure computed, when a consequent has it as an argument.
pub(super) static MEMBERS: LazyLock<Arc<Attached>> =
    LazyLock::new(|| Arc::new(Attached { signature: EachMember.signature(), procedure: Box::new(EachMember) }));

struct EachMember;

impl Procedure for EachMember {
    fn signature(&self) -> Signature {
        Signature::new("member", ["+-"]).never_fails()
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let set = call.argument(0);
        let members = set.members();
        if members.is_empty() {
            call.answer([set]);
        }
        for member in members {
            call.answer([member]);
        }
        Ok(())
    }
}

/// An outline of an atom that shows only where its sets are: each is an empty set, and all else is 0.
pub(super) fn set_places(term: TermId, terms: &mut Terms) -> Result<TermId> {
    match terms.parts(term.unnegated()).filter(|_| terms.has_sets(term)) {
        Some((Form::Apply, parts)) => {
            let mut parts = parts.to_vec();
            for part in &mut parts {
                *part = set_places(*part, terms)?;
            }
            terms.compound(Form::Apply, &parts)
        }
        Some((_, &[first, .., last])) if first == last => set_places(first, terms),
        Some(_) => terms.compound(Form::Set, &[]),
        None => Ok(TermId::default()),
    }
}

/// Whether a set fact has sets at these places. `R(f({a,b}))` and `R({f(a),f(b)})` give the same rows, but are not the same set.
pub(super) static SETS_AT: LazyLock<Arc<Attached>> =
    LazyLock::new(|| Arc::new(Attached { signature: SetsAt.signature(), procedure: Box::new(SetsAt) }));

struct SetsAt;

impl Procedure for SetsAt {
    fn signature(&self) -> Signature {
        Signature::new("sets", ["++"]).never_fails()
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let holds = call.argument(0).parts().take(1).any(|written| has_sets_at(written, call.argument(1)));
        call.decide(holds);
        Ok(())
    }
}

fn has_sets_at(written: Term<'_>, places: Term<'_>) -> bool {
    let written = written.unnegated();
    match (places.form(), written.form()) {
        (None, _) | (_, Some(Form::Variable)) | (Some(Form::Set), Some(Form::Set)) => true,
        (_, Some(Form::Set)) => written.parts().any(|member| has_sets_at(member, places)),
        (Some(Form::Apply), _) => written.parts().zip(places.parts()).all(|(part, places)| has_sets_at(part, places)),
        _ => false,
    }
}
