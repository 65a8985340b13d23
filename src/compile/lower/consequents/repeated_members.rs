//! An `or` whose members are, or may turn out to be, the same formula.
//!
//! A member follows once each of the others is false or is that member itself.

use hashbrown::{HashMap, HashSet};

use crate::compile::ir::{Key, Literal, Name, Pattern, Substitution, as_patterns, split_atom, substitute_all, unify};
use crate::compile::lower::scope::Holes;
use crate::compile::lower::{Body, IfUnbound, Lowering, joined};
use crate::diagnostic::Result;
use crate::term::{Form, TermId, Terms};

/// The members of an `or`, repeats included.
fn disjuncts(terms: &Terms, formula: TermId) -> Option<&[TermId]> {
    match terms.parts(formula)? {
        (Form::AndOr { min: 1, max }, members) if max as usize == members.len() && !formula.is_negated() => {
            Some(members)
        }
        _ => None,
    }
}

/// Whether some `or` within a formula has two members that may be the same.
pub(crate) fn may_coincide(terms: &Terms, formula: TermId) -> bool {
    let Some((_, parts)) = terms.parts(formula.unnegated()).filter(|(form, _)| *form != Form::Apply) else {
        return false;
    };
    let has_pair = |members: &[TermId]| {
        let mut uses: HashMap<Key, usize> = HashMap::new();
        for &member in members {
            *uses.entry(split_atom(terms, member).0).or_default() += 1;
        }
        let is_open = |&member: &TermId| {
            let key = split_atom(terms, member).0;
            !terms.is_plain(member) && (uses[&key] > 1 || !matches!(key.name, Name::User(_)))
        };
        members.iter().any(is_open) || members.iter().collect::<HashSet<_>>().len() < members.len()
    };
    disjuncts(terms, formula).is_some_and(has_pair) || parts.iter().any(|&part| may_coincide(terms, part))
}

impl Lowering<'_> {
    /// Emits what follows from an `or` where its members coincide.
    pub(super) fn eliminate_coinciding(&mut self, formula: TermId, conditions: &[Literal]) -> Result<()> {
        let Some(members) = disjuncts(self.terms, formula) else { return Ok(()) };
        // No statement that shares its clauses has any such, though its parameters could be equal.
        if self.statement.is_some() || !may_coincide(self.terms, formula) {
            return Ok(());
        }
        let mut members = members.to_vec();
        members.sort_unstable();
        let repeated: HashSet<TermId> =
            members.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]).collect();
        members.dedup();
        let patterns: Vec<Pattern> =
            members.iter().map(|&member| self.scope.pattern(self.terms, member, Holes::Stay)).collect();
        let open: Vec<usize> = (0..members.len()).filter(|&at| !patterns[at].is_ground()).collect();
        for (own, &member) in members.iter().enumerate() {
            let rivals = if patterns[own].is_ground() { open.clone() } else { (0..members.len()).collect() };
            let equalizer = |other: usize| {
                let unifier = unify(vec![[patterns[other].clone(), patterns[own].clone()]], self.terms)?;
                (other != own && unifier.is_exact).then_some((other, unifier.substitution))
            };
            let equalizers: HashMap<usize, Substitution> = rivals.into_iter().filter_map(equalizer).collect();
            if equalizers.is_empty() && !repeated.contains(&member) {
                continue;
            }
            let mut body = conditions.to_vec();
            for other in (0..members.len()).filter(|&other| other != own) {
                body.extend(match equalizers.get(&other) {
                    Some(equalizer) => self.false_or_same(members[other], member, equalizer, conditions)?,
                    None => self.holds(!members[other])?,
                });
            }
            self.conclude(member, body)?;
        }
        Ok(())
    }

    /// The condition that `other` is false, or is `member`, as the `equalizer` makes it.
    fn false_or_same(
        &mut self,
        other: TermId,
        member: TermId,
        equalizer: &Substitution,
        conditions: &[Literal],
    ) -> Result<Body> {
        let helper = self.helper(as_patterns(&self.scope.free(self.terms, &[other, member])));
        let denial = self.holds(!other)?;
        self.emit(helper.clone(), joined(conditions, &denial), IfUnbound::Refuse)?;
        let mut head = helper.clone();
        let mut body = conditions.to_vec();
        substitute_all(head.args.iter_mut().chain(body.iter_mut().flat_map(Literal::patterns_mut)), equalizer);
        self.emit(head, body, IfUnbound::Refuse)?;
        Ok(vec![Literal::Atom(helper)])
    }
}
