//! Formulas as antecedents and questions.

pub(super) mod at_least;

use std::collections::BTreeMap;

use super::scope::Holes;
use super::{Body, IfUnbound, Lowering, joined};
use crate::compile::ir::{Atom, Literal, Vars, as_patterns, is_atomic, unproven_part, vars_of};
use crate::diagnostic::{Code, Error, Result};
use crate::limits::with_stack;
use crate::term::{Fold, Form, TermId};
use at_least::{both, listed_vars};

/// With more pairs of classes than this, each side is one class, and lists only the instances that it binds in full.
const MOST_CLASS_PAIRS: usize = 1 << 12;

impl Lowering<'_> {
    /// The literals that hold where `formula` is derived.
    pub(super) fn holds(&mut self, formula: TermId) -> Result<Body> {
        let unproven = unproven_part(self.terms, formula);
        match (unproven, self.open(formula)) {
            // Nothing derives that `unproven`, `forall` or a fold is false.
            (Some(_), _) | (_, Some((Form::Fold(_) | Form::Forall, _))) if formula.is_negated() => {
                self.any(Vec::new(), &Vars::new(), IfUnbound::Refuse)
            }
            (Some(part), _) => self.unproven(part),
            (_, Some((Form::Fold(fold), parts))) => self.fold(fold, &parts),
            (_, Some((Form::Forall, parts))) => self.forall(formula, &parts),
            (_, Some((Form::Compare(_) | Form::Chain, _))) => self.comparison(formula),
            (_, Some((Form::AndOr { min, max }, members))) if !members.iter().any(|&member| self.is_bare(member)) => {
                with_stack(|| self.connective(formula, min as usize, max as usize, members))
            }
            _ if is_atomic(self.terms, formula) => self.atom_holds(formula),
            _ => self.believed(formula),
        }
    }

    pub(super) fn all_hold(&mut self, formulas: impl IntoIterator<Item = TermId>) -> Result<Body> {
        let mut body = Body::new();
        for formula in formulas {
            body.extend(self.holds(formula)?);
        }
        Ok(body)
    }

    fn is_bare(&self, member: TermId) -> bool {
        let member = self.terms.get(member.unnegated());
        member.is_hole() || member.form() == Some(Form::Variable)
    }

    fn connective(&mut self, formula: TermId, min: usize, max: usize, members: Vec<TermId>) -> Result<Body> {
        let count = members.len();
        let denials: Vec<TermId> = members.iter().map(|&member| !member).collect();
        // A believed `and` or `nor` gives each member, so the members alone decide these two.
        match formula.is_negated() {
            false if min == count => return self.all_hold(members),
            true if (min, max) == (1, count) => return self.all_hold(denials),
            _ => {}
        }
        let vars = self.scope.shared(self.terms, &[formula]);
        let has_own_rows =
            self.scope.counts_wildcards && self.terms.has_holes(formula) || self.scope.tells_draws_apart();
        if let Some(body) = self.conditions.get(&(formula, vars.clone())).filter(|_| !has_own_rows) {
            return Ok(body.clone());
        }
        let mut true_ones = self.count_over(members, &[], IfUnbound::Skip);
        let mut false_ones = self.count_over(denials, &[], IfUnbound::Skip);
        let mut ways = vec![self.believed(formula)?];
        if formula.is_negated() {
            ways.extend(self.at_least(max + 1, &mut true_ones, None)?);
            ways.extend(self.at_least(count + 1 - min, &mut false_ones, None)?);
        } else {
            let enough = self.at_least(min, &mut true_ones, None)?;
            let not_too_many = self.at_least(count - max, &mut false_ones, None)?;
            ways.extend(self.pairs(enough, not_too_many, &true_ones.instance, IfUnbound::Skip)?);
        }
        let body = self.any_carrying(ways, &vars, IfUnbound::Skip)?;
        self.conditions.insert((formula, vars), body.clone());
        Ok(body)
    }

    /// The ways in which one alternative of each side holds.
    pub(super) fn pairs(
        &mut self,
        left: Vec<Body>,
        right: Vec<Body>,
        vars: &Vars,
        unbound: IfUnbound,
    ) -> Result<Vec<Body>> {
        if left.len().min(right.len()) <= 1 || left.len() * right.len() <= self.thresholds.most_pairs {
            return Ok(both(&left, &right));
        }
        let left = self.by_variables(left, vars);
        let right = self.by_variables(right, vars);
        if left.len() * right.len() > MOST_CLASS_PAIRS {
            let [left, right] = [left, right].map(|side| side.into_iter().flat_map(|(_, class)| class).collect());
            return Ok(both(&[self.any(left, vars, unbound)?], &[self.any(right, vars, unbound)?]));
        }
        Ok(both(&self.helper_for_each(left, unbound)?, &self.helper_for_each(right, unbound)?))
    }

    /// Sorts alternatives into classes, each with its variables. A helper can list only what each of its clauses
    /// binds, and the other side of a pair may bind the rest.
    fn by_variables(&self, alternatives: Vec<Body>, shared: &Vars) -> Vec<(Vars, Vec<Body>)> {
        let mut classes: BTreeMap<_, Vec<Body>> = BTreeMap::new();
        for (position, body) in alternatives.into_iter().enumerate() {
            let mut own = vars_of(body.iter().flat_map(Literal::patterns));
            own.retain(|&var| shared.contains(&var) || self.scope.is_carried(var));
            let is_listed = own.is_subset(&listed_vars(&body));
            // One that needs a value from the other side may also give that side one, so it stays as it is.
            let alone = (!is_listed).then_some(position);
            classes.entry((own, alone)).or_default().push(body);
        }
        classes.into_iter().map(|((own, _), class)| (own, class)).collect()
    }

    fn helper_for_each(&mut self, classes: Vec<(Vars, Vec<Body>)>, unbound: IfUnbound) -> Result<Vec<Body>> {
        let mut bodies = Vec::new();
        for (own, mut class) in classes {
            bodies.push(if class.len() == 1 { class.remove(0) } else { self.any(class, &own, unbound)? });
        }
        Ok(bodies)
    }

    fn unproven(&mut self, part: TermId) -> Result<Body> {
        let shared = self.scope.free(self.terms, &[part]);
        let outer = self.scope.open_unproven(self.terms, part);
        let counted = std::mem::replace(&mut self.scope.counts_wildcards, false);
        let body = self.holds(part)?;
        self.scope.counts_wildcards = counted;
        self.scope.close(outer);
        let atom = match &body[..] {
            [Literal::Atom(atom)] if vars_of(&atom.args).is_subset(&shared) && is_atomic(self.terms, part) => {
                atom.clone()
            }
            _ => {
                let head = self.helper(as_patterns(&shared));
                self.emit(head.clone(), body, IfUnbound::Refuse)?;
                self.mean(head.relation, part, &shared);
                head
            }
        };
        Ok(vec![Literal::Absent(atom)])
    }

    /// `forall(y)(R : Q)` is `unproven(R and unproven(Q))`, but for a recursion through `Q`.
    fn forall(&mut self, formula: TermId, parts: &[TermId]) -> Result<Body> {
        let [variables @ .., restriction, property] = parts else { return Ok(Body::new()) };
        let members = self.members(*property);
        let all = members.len() as u32;
        let property = self.terms.compound(Form::AndOr { min: all, max: all }, &members)?;
        let unproven = self.terms.text("unproven")?;
        let lack = self.terms.application(unproven, &[property])?;
        let exception = self.terms.compound(Form::Group, &[*restriction, lack])?;

        let shared = self.scope.free(self.terms, &[formula]);
        let outer = self.scope.open(self.terms, variables, &[exception]);
        if let Some(&variable) = variables.iter().find(|&&variable| self.scope.lookup(variable).is_none()) {
            let message = format!("this `forall` does not say what {} ranges over", self.terms.get(variable));
            return Err(Error::new(Code::UNBOUND_ARGUMENT, message)
                .with_hint("put each of its variables in the formula before the `:`"));
        }
        self.scope.open_unproven(self.terms, exception);
        let counted = std::mem::replace(&mut self.scope.counts_wildcards, false);
        let own = &self.scope.free(self.terms, &[*restriction]) - &shared;
        let instances = self.all_hold(self.members(*restriction))?;

        let exceptions = self.helper(as_patterns(&shared));
        let lacks = self.unproven(property)?;
        self.emit(exceptions.clone(), joined(&instances, &lacks), IfUnbound::Refuse)?;
        let confirmations = self.helper(as_patterns(shared.iter().chain(&own)));
        self.predicates[exceptions.relation].confirmations = Some(confirmations.relation);
        self.scope.open_unproven(self.terms, property);
        let has = self.holds(property)?;
        self.emit(confirmations, joined(&instances, &has), IfUnbound::Skip)?;

        self.scope.counts_wildcards = counted;
        self.scope.close(outer);
        self.mean(exceptions.relation, formula, &shared);
        Ok(vec![Literal::Absent(exceptions)])
    }

    fn fold(&mut self, fold: Fold, parts: &[TermId]) -> Result<Body> {
        let [variables @ .., conditions, result] = parts else { return Ok(Body::new()) };
        let mut literals = Body::new();
        let result = self.argument(*result, Holes::Match, &mut literals)?;
        self.predicates.has_counts |= fold == Fold::Count;
        // The variables count as used once more, by the fold itself.
        let outer = self.scope.open(self.terms, variables, &[variables, &[*conditions]].concat());
        let folded: Vec<_> = variables.iter().filter_map(|&variable| self.scope.lookup(variable)).collect();
        let group = self.scope.group(self.terms, *conditions, &folded)?;
        let counted = std::mem::replace(&mut self.scope.counts_wildcards, true);
        let body = self.all_hold(self.members(*conditions))?;
        self.scope.counts_wildcards = counted;
        self.scope.close(outer);
        let mut wildcards = vars_of(body.iter().flat_map(Literal::patterns));
        wildcards.retain(|&var| self.scope.is_wildcard(var) && !group.contains(&var));
        let rows = self.helper(as_patterns(group.iter().chain(&wildcards).chain(&folded)));
        let key = Atom { relation: rows.relation, args: as_patterns(&group) };
        // A proof names the variables that tell the rows apart, so that its fold can be asked as it stands.
        let inner: Vec<TermId> = wildcards.iter().filter_map(|&var| self.scope.term_of(var)).collect();
        let spelled_out = self.terms.compound(Form::Fold(fold), &[&inner, parts].concat())?;
        self.mean(rows.relation, spelled_out, &group);
        self.emit(rows, body, IfUnbound::Refuse)?;
        literals.push(Literal::Fold { key, fold, result });
        Ok(literals)
    }
}
