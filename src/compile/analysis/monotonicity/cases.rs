//! Clauses that split one function into cases, as a minimum or a capped sum is written.

use std::mem::{Discriminant, discriminant};

use hashbrown::HashMap;

use crate::compile::ir::{Clause, Literal, Pattern, PredicateId, Substitution, Var};
use crate::procedure::Law;

/// That one value is below another, or not above it.
#[derive(Clone, Copy)]
pub(super) struct Inequality<'c> {
    pub lower: &'c Pattern,
    pub upper: &'c Pattern,
    is_strict: bool,
}

/// The inequalities that a literal comes to, if it is a comparison.
pub(super) fn inequalities(literal: &Literal) -> Option<Vec<Inequality<'_>>> {
    let Literal::Call { attached, args, denied, .. } = literal else { return None };
    let pairs = &attached.signature.ascending;
    let inequality = |&([lower, upper], is_strict): &([usize; 2], bool)| match denied {
        false => Inequality { lower: &args[lower], upper: &args[upper], is_strict },
        true => Inequality { lower: &args[upper], upper: &args[lower], is_strict: !is_strict },
    };
    let is_comparison = attached.signature.law == Some(Law::Order) && (!denied || pairs.len() == 1);
    is_comparison.then(|| pairs.iter().map(inequality).collect())
}

/// The two values that a literal compares, and whether it holds where the first is below, equal to and above the second.
fn outcomes(literal: &Literal) -> Option<([&Pattern; 2], [bool; 3])> {
    match (literal, inequalities(literal).as_deref()) {
        (_, Some(&[Inequality { lower, upper, is_strict }])) => Some(([lower, upper], [true, !is_strict, false])),
        (Literal::Call { attached, args, denied: false, .. }, _) if attached.signature.law == Some(Law::Equality) => {
            Some(([args.first()?, args.get(1)?], [false, true, false]))
        }
        _ => None,
    }
}

/// Whether some of the `siblings` take over wherever the comparison at `position` fails, and all agree on the border.
pub(super) fn is_one_case(clause: &Clause, position: usize, siblings: &[Clause]) -> bool {
    let Some((compared, mut covered)) = outcomes(&clause.body[position]) else { return false };
    let own = on_border(clause, position, compared);
    for other in siblings {
        for (position, literal) in other.body.iter().enumerate() {
            let Some(([left, right], [below, equal, above])) = outcomes(literal) else { continue };
            for (compared, holds) in [([left, right], [below, equal, above]), ([right, left], [above, equal, below])] {
                if are_variants(&own, on_border(other, position, compared), &Renaming::default()) {
                    covered = [0, 1, 2].map(|outcome| covered[outcome] || holds[outcome]);
                }
            }
        }
    }
    covered == [true; 3]
}

#[derive(Clone, PartialEq)]
enum PartKind {
    Compared,
    Head,
    Literal { kind: Discriminant<Literal>, predicate: Option<PredicateId>, is_denied: bool },
}

/// What tells a part of a clause from others, and its arguments.
type Part = (PartKind, Vec<Pattern>);

/// The clause's parts where the `compared` values are equal. Atoms stay as they are, to show where each comes from.
fn on_border(clause: &Clause, position: usize, compared: [&Pattern; 2]) -> Vec<Part> {
    let substitution = match compared {
        [Pattern::Var(var, false), value] | [value, Pattern::Var(var, false)] if compared[0] != compared[1] => {
            Substitution::from([(*var, value.clone())])
        }
        _ => Substitution::new(),
    };
    let equated = |patterns: Vec<&Pattern>| patterns.iter().map(|pattern| pattern.substituted(&substitution)).collect();
    let mut parts = vec![
        (PartKind::Compared, compared.map(Pattern::clone).into()),
        (PartKind::Head, equated(clause.head.args.iter().collect())),
    ];
    for (_, literal) in clause.body.iter().enumerate().filter(|&(other, _)| other != position) {
        let is_denied = matches!(literal, Literal::Call { denied: true, .. });
        let kind = PartKind::Literal { kind: discriminant(literal), predicate: literal.predicate(), is_denied };
        parts.push((
            kind,
            if let Literal::Atom(atom) = literal { atom.args.clone() } else { equated(literal.patterns()) },
        ));
    }
    parts
}

#[derive(Clone, Default)]
struct Renaming(HashMap<Var, Var>);

impl Renaming {
    fn extend(&mut self, own: &[Pattern], other: &[Pattern]) -> bool {
        own.len() == other.len()
            && own.iter().zip(other).all(|pair| match pair {
                (Pattern::Var(own, sign), Pattern::Var(other, same)) if sign == same => match self.0.get(own) {
                    Some(renamed) => renamed == other,
                    None => !self.0.values().any(|taken| taken == other) && self.0.insert(*own, *other).is_none(),
                },
                (Pattern::Compound(form, own, sign), Pattern::Compound(other_form, other, same)) => {
                    (form, sign) == (other_form, same) && self.extend(own, other)
                }
                (own, other) => own.is_ground() && own == other,
            })
    }
}

/// Whether the two lists differ only in their order and in the names of their variables.
fn are_variants(own: &[Part], others: Vec<Part>, renaming: &Renaming) -> bool {
    let Some(((kind, args), rest)) = own.split_first() else { return others.is_empty() };
    (0..others.len()).filter(|&at| others[at].0 == *kind).any(|at| {
        let mut renaming = renaming.clone();
        let mut others = others.clone();
        renaming.extend(args, &others.remove(at).1) && are_variants(rest, others, &renaming)
    })
}
