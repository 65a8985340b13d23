//! Sets as arguments, which stand for each of their members.

use std::sync::{Arc, LazyLock};

use hashbrown::HashSet;

use crate::compile::clause::Literal;
use crate::compile::pattern::Pattern;
use crate::diagnostic::{Error, Result};
use crate::limits::MAX_SET_FACTS;
use crate::procedure::{Attached, Call, Procedure, Signature, Stop};
use crate::term::Form;

/// The distinct set-free patterns that `pattern` stands for.
pub(super) fn expansions(pattern: &Pattern) -> Result<Vec<Pattern>> {
    match pattern {
        Pattern::Compound(Form::Set, members, negated) if !members.is_empty() => {
            let (mut all, mut seen) = (Vec::new(), HashSet::new());
            for member in members {
                all.extend(expansions(member)?.into_iter().filter(|expansion| seen.insert(expansion.clone())));
            }
            Ok(all.into_iter().map(|expansion| expansion.negated_if(*negated)).collect())
        }
        Pattern::Compound(Form::Apply, parts, negated) => {
            let choices = parts.iter().map(expansions).collect::<Result<Vec<_>>>()?;
            Ok(combinations(&choices)?.map(|parts| Pattern::Compound(Form::Apply, parts, *negated)).collect())
        }
        _ => Ok(vec![pattern.clone()]),
    }
}

/// Every way to pick one of each list of choices.
pub(super) fn combinations(choices: &[Vec<Pattern>]) -> Result<impl ExactSizeIterator<Item = Vec<Pattern>>> {
    let count = choices.iter().fold(1usize, |count, choice| count.saturating_mul(choice.len()));
    if count > MAX_SET_FACTS {
        return Err(Error::limit(format!("these sets stand for more facts than the limit of {MAX_SET_FACTS}")));
    }
    Ok((0..count).map(move |mut number| {
        let pick = |choice: &Vec<Pattern>| {
            let picked = choice[number % choice.len()].clone();
            number /= choice.len();
            picked
        };
        choices.iter().map(pick).collect()
    }))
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
    LazyLock::new(|| Arc::new(Attached { signature: Members.signature(), procedure: Box::new(Members) }));

struct Members;

impl Procedure for Members {
    fn signature(&self) -> Signature {
        Signature::new("member", ["+-"]).never_fails()
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let set = call.argument(0);
        let members = set.members();
        if members.is_empty() {
            call.answer([set]);
        }
        members.into_iter().for_each(|member| call.answer([member]));
        Ok(())
    }
}
