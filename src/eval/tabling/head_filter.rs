//! Telling from the heads of a predicate's clauses that a read has no rows, so that it need not wait for a demand.

use hashbrown::HashMap;

use crate::compile::{Pattern, PredicateId, Program, Var};
use crate::term::{Form, TermId, Terms};

/// Where more patterns than this have one name, any term of that name passes.
const MOST_PATTERNS: usize = 8;

/// What the heads have as one argument. A new clause or a first fact drops the read plan, and this with it.
pub(crate) struct HeadFilter {
    position: usize,
    /// By their names, which are negated where they are.
    patterns: HashMap<TermId, Vec<Pattern>>,
}

impl HeadFilter {
    /// The filter for the first known argument that every head narrows down, unless the predicate has other rows.
    pub fn of(predicate: PredicateId, known: &[bool], program: &Program, terms: &Terms) -> Option<Self> {
        let predicate = &program.predicates[predicate];
        if predicate.facts > 0 || predicate.links.is_some() {
            return None;
        }
        (0..known.len()).filter(|&position| known[position]).find_map(|position| {
            let mut patterns: HashMap<TermId, Vec<Pattern>> = HashMap::new();
            for clause in &predicate.clauses {
                let pattern = clause.head.args[position].map_vars(&mut |_| Var(0).into());
                let alike = patterns.entry(name_of_pattern(&pattern, terms)?).or_default();
                if alike.len() <= MOST_PATTERNS && !alike.contains(&pattern) {
                    alike.push(pattern);
                }
            }
            Some(Self { position, patterns })
        })
    }

    /// Whether some head may give a row with these arguments.
    #[inline]
    pub fn admits(&self, arguments: &[TermId], terms: &Terms) -> bool {
        let term = arguments[self.position];
        let Some(alike) = self.patterns.get(&name_of(term, terms)) else { return false };
        alike.len() > MOST_PATTERNS || alike.iter().any(|pattern| may_become(pattern, term, terms))
    }
}

/// The head of an application, or any other term itself.
#[inline]
fn name_of(term: TermId, terms: &Terms) -> TermId {
    match terms.parts(term.unnegated()) {
        Some((Form::Apply, [head, ..])) => head.negated_if(term.is_negated()),
        _ => term,
    }
}

/// The name that all instances of a pattern have, if they have one.
fn name_of_pattern(pattern: &Pattern, terms: &Terms) -> Option<TermId> {
    match pattern {
        _ if pattern.has_holes(terms) => None,
        Pattern::Const(term) => Some(name_of(*term, terms)),
        Pattern::Compound(Form::Apply, parts, negated) => match parts[..] {
            [Pattern::Const(head), _, ..] => Some(head.negated_if(*negated)),
            _ => None,
        },
        Pattern::Var(..) | Pattern::Compound(..) => None,
    }
}

/// Compounds other than applications have several spellings, so they may become anything.
fn may_become(pattern: &Pattern, term: TermId, terms: &Terms) -> bool {
    match pattern {
        Pattern::Const(own) => *own == term,
        Pattern::Compound(Form::Apply, patterns, negated) => match terms.parts(term.negated_if(*negated)) {
            Some((Form::Apply, parts)) if parts.len() == patterns.len() => {
                patterns.iter().zip(parts).all(|(pattern, &part)| may_become(pattern, part, terms))
            }
            _ => false,
        },
        Pattern::Var(..) | Pattern::Compound(..) => true,
    }
}
