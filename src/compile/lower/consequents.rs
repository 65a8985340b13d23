//! Formulas as assertions and consequents: what follows from each connective and quantifier.

pub(super) mod repeated_members;

mod draws;

use self::draws::draw_as_antecedent;
use super::{Body, Force, IfUnbound, Lowering, joined};
use crate::compile::ir::{Atom, Literal, Vars, as_patterns, is_atomic, is_computed};
use crate::diagnostic::{Code, Error, Result};
use crate::limits::with_stack;
use crate::term::{Form, TermId};

impl Lowering<'_> {
    /// Emits the clauses for what follows from `formula` wherever `conditions` hold. A formula that
    /// is only one member of a choice is not asserted outright.
    pub(super) fn assert(&mut self, formula: TermId, conditions: &[Literal], force: Force) -> Result<()> {
        with_stack(|| self.assert_here(formula, conditions, force))
    }

    fn assert_here(&mut self, formula: TermId, conditions: &[Literal], force: Force) -> Result<()> {
        if self.has_draws(formula) && self.assert_draw(formula, conditions, force)? {
            return Ok(());
        }
        let opened = self.open(formula);
        if is_computed(self.terms, formula) {
            return if force == Force::Member { Ok(()) } else { Err(never_asserted(opened.map(|(form, _)| form))) };
        }
        let Some((form, parts)) = opened.filter(|_| !is_atomic(self.terms, formula)) else {
            return self.assert_atom(formula, conditions, force);
        };
        self.believe(formula, conditions)?;
        match (form, &parts[..], formula.is_negated()) {
            (Form::AndOr { .. }, _, _) => self.eliminate(formula, conditions, force),
            (Form::All, [variables @ .., body], false) => {
                let outer = self.scope.open_distinct(self.terms, variables, &[*body]);
                self.assert(*body, conditions, force)?;
                self.scope.close(outer);
                Ok(())
            }
            (Form::Entails { needed }, &[antecedents, consequents], false) => {
                self.entail(needed as usize, antecedents, consequents, conditions, force)
            }
            (Form::Nexists { min, max, total }, _, false) => {
                let false_needed = total.zip(min).map(|(total, min)| total.saturating_sub(min));
                self.nexists(formula, max, false_needed, conditions)
            }
            _ => Ok(()),
        }
    }

    fn entail(
        &mut self,
        needed: usize,
        antecedents: TermId,
        consequents: TermId,
        conditions: &[Literal],
        force: Force,
    ) -> Result<()> {
        if self.has_draws(antecedents) {
            return Err(draw_as_antecedent());
        }
        self.scope.counts_wildcards = self.has_draws(consequents);
        let mut members = self.count_over(self.members(antecedents), conditions, IfUnbound::Refuse);
        let mut ways = self.at_least(needed, &mut members, None)?;
        let consequents = self.members(consequents);
        if !consequents.iter().all(|&consequent| is_atomic(self.terms, consequent)) {
            let vars = self.scope.shared(self.terms, &[antecedents]);
            ways = vec![self.any_carrying(ways, &vars, IfUnbound::Refuse)?];
        }
        self.scope.counts_wildcards = false;
        for way in ways {
            let body = joined(conditions, &way);
            for &consequent in &consequents {
                self.assert(consequent, &body, force)?;
            }
        }
        Ok(())
    }

    /// What an `andor`, or a `thresh` as its negation, says of each member given the others.
    fn eliminate(&mut self, formula: TermId, conditions: &[Literal], force: Force) -> Result<()> {
        let members = self.members(formula);
        let count = members.len();
        let Some([to_affirm, to_deny]) = self.terms.get(formula).quorums() else { return Ok(()) };
        let conditions = self.shortened(conditions, formula)?;
        self.eliminate_coinciding(formula, &conditions)?;
        let mut true_ones = self.count_over(members.clone(), &conditions, IfUnbound::Refuse);
        let mut false_ones =
            self.count_over(members.iter().map(|&member| !member).collect(), &conditions, IfUnbound::Refuse);
        for (position, &member) in members.iter().enumerate() {
            for (conclusion, quorum) in [(member, to_affirm), (!member, to_deny)] {
                if quorum.is_empty() && force == Force::Outright {
                    self.assert(conclusion, &conditions, Force::Outright)?;
                } else if quorum.fits(count) {
                    let true_ways = self.at_least(quorum.true_members, &mut true_ones, Some(position))?;
                    let false_ways = self.at_least(quorum.false_members, &mut false_ones, Some(position))?;
                    for way in self.pairs(true_ways, false_ways, &true_ones.instance, IfUnbound::Refuse)? {
                        self.conclude(conclusion, joined(&conditions, &way))?;
                    }
                }
            }
        }
        Ok(())
    }

    fn nexists(
        &mut self,
        formula: TermId,
        true_needed: Option<u32>,
        false_needed: Option<u32>,
        conditions: &[Literal],
    ) -> Result<()> {
        let [variables @ .., restriction, counted] = &self.members(formula)[..] else { return Ok(()) };
        let group = self.scope.free(self.terms, &[formula]);
        self.scope.share(&group);
        let outer = self.scope.open(self.terms, variables, &[variables, &[*restriction, *counted]].concat());
        let instance: Vars = variables.iter().filter_map(|&variable| self.scope.lookup(variable)).collect();
        let candidate = joined(conditions, &self.all_hold(self.members(*restriction))?);
        let counted = self.members(*counted);
        let all = counted.len() as u32;
        let property = self.terms.compound(Form::AndOr { min: all, max: all }, &counted)?;
        for (others, needed) in [(property, true_needed), (!property, false_needed)] {
            let Some(needed) = needed else { continue };
            let mut body = candidate.clone();
            if needed > 0 {
                let rows = self.helper(as_patterns(group.iter().chain(&instance)));
                let key = Atom { relation: rows.relation, args: as_patterns(&group) };
                let condition = self.holds(others)?;
                self.emit(rows, joined(&candidate, &condition), IfUnbound::Refuse)?;
                body.push(Literal::Tally { key, at_least: needed as usize, except: Some(as_patterns(&instance)) });
            }
            self.conclude(!others, body)?;
        }
        self.scope.close(outer);
        Ok(())
    }

    /// Derives one member of a choice. A compound one is lowered once, however many ways lead to it.
    pub(super) fn conclude(&mut self, formula: TermId, body: Body) -> Result<()> {
        if is_atomic(self.terms, formula) {
            return self.assert(formula, &body, Force::Member);
        }
        let key = (formula, self.scope.free(self.terms, &[formula]));
        if let Some(told) = self.assertions.get(&key) {
            return self.emit(told.clone(), body, IfUnbound::Refuse);
        }
        let told = self.helper(as_patterns(&key.1));
        self.assertions.insert(key, told.clone());
        self.emit(told.clone(), body, IfUnbound::Refuse)?;
        self.assert(formula, &[Literal::Atom(told)], Force::Member)
    }

    /// Conditions of one literal at most, for a formula that will repeat them in many clauses.
    fn shortened(&mut self, conditions: &[Literal], formula: TermId) -> Result<Body> {
        // A draw needs all of the variables. A call stays in sight, in case it computes a set for a consequent.
        if conditions.len() <= 1
            || self.has_draws(formula)
            || conditions.iter().any(
                |literal| matches!(literal, Literal::Call { attached, .. } if !attached.signature.whole.is_empty()),
            )
        {
            return Ok(conditions.to_vec());
        }
        let mut given: Vars = conditions.iter().flat_map(Literal::vars).collect();
        let free = self.scope.free(self.terms, &[formula]);
        let binds_all = free.is_subset(&given);
        given.retain(|&var| free.contains(&var) || !binds_all && self.scope.is_carried(var));
        let head = self.helper(as_patterns(&given));
        self.emit(head.clone(), conditions.to_vec(), IfUnbound::Refuse)?;
        Ok(vec![Literal::Atom(head)])
    }
}

fn never_asserted(form: Option<Form>) -> Error {
    let (what, hint) = match form {
        Some(Form::Compare(_) | Form::Chain) => (
            "a comparison",
            "to compute a value, put it among the antecedents: `{Size(?x,?s), ?d = 2 * ?s} &=> Twice(?x,?d)`",
        ),
        Some(Form::Forall) => ("`forall`", "a rule about everything is written `all(x)(P(x) => Q(x))`"),
        _ => ("`unproven` and folds", "to say that something is false, put `~` before it"),
    };
    Error::new(Code::MISPLACED_FORM, format!("{what} can be asked and be among antecedents, but can't be asserted"))
        .with_hint(hint)
}
