//! Draws. Each member becomes its outcome's clauses with one more antecedent: an atom that no world's facts have.
//!
//! ```text
//! all(x,y)(Friend(x,y) => 0.2::Calls(x))        Calls(x) :- Friend(x,y), Choice(x,y,0.2)
//! ```
//!
//! So a plain question sees no draw, and however the clauses are rewritten, the atom's row says which draw it is.

use crate::compile::ir::{
    Atom, Choice, Literal, Members, Pattern, PredicateId, Vars, as_patterns, exclusive_draws, has_draws, is_atomic,
    split_draw,
};
use crate::compile::lower::scope::Holes;
use crate::compile::lower::sets::{check_room_for_sets, expansions};
use crate::compile::lower::{Body, Force, IfUnbound, Lowering, joined};
use crate::diagnostic::{Code, Error, Result};
use crate::term::{Form, TermId};

/// What the members of one draw share.
struct Draw {
    key: Vars,
    is_exhaustive: bool,
    first: Option<PredicateId>,
}

impl Lowering<'_> {
    /// Whether a part of the statement is a draw, or holds one.
    pub(super) fn has_draws(&self, formula: TermId) -> bool {
        self.scope.has_draws && has_draws(self.terms, formula)
    }

    /// Asserts a formula that is a draw. Returns false for one that only leads to draws, as a rule does.
    pub(super) fn assert_draw(&mut self, formula: TermId, conditions: &[Literal], force: Force) -> Result<bool> {
        self.predicates.has_draws = true;
        if let Some((members, is_exhaustive)) = exclusive_draws(self.terms, formula) {
            let members = members.to_vec();
            let draw = self.draw(formula, conditions, is_exhaustive);
            self.draw_among(draw, &members, conditions, force)?;
            return Ok(true);
        }
        let parts = self.members(formula);
        match self.terms.parts(formula).map(|(form, _)| form) {
            Some(Form::Draw) => self.draw_alone(formula, conditions, force)?,
            Some(Form::Nexists { min: min @ (None | Some(0 | 1)), max: Some(1), .. }) => {
                let draw = self.draw(formula, conditions, min == Some(1));
                self.draw_from_facts(draw, &parts, conditions, force)?;
            }
            Some(Form::All | Form::Entails { .. }) => return Ok(false),
            Some(Form::AndOr { min, .. }) if min as usize == parts.len() => return Ok(false),
            _ => return Err(misplaced_draw()),
        }
        Ok(true)
    }

    fn draw(&self, formula: TermId, conditions: &[Literal], is_exhaustive: bool) -> Draw {
        let mut key = self.instance_of(conditions);
        key.extend(self.scope.free(self.terms, &[formula]));
        key.extend(self.statement);
        Draw { key, is_exhaustive, first: None }
    }

    /// The variables and the blanks of some antecedents.
    fn instance_of(&self, antecedents: &[Literal]) -> Vars {
        antecedents.iter().flat_map(Literal::vars).filter(|&var| self.scope.is_written(var)).collect()
    }

    /// An atom with sets stands for each combination of their members, and each has a draw of its own.
    fn draw_alone(&mut self, formula: TermId, conditions: &[Literal], force: Force) -> Result<()> {
        let [chance, outcome] = split_draw(self.terms, formula).ok_or_else(misplaced_draw)?;
        let mut outcomes = vec![Pattern::Const(outcome)];
        if is_atomic(self.terms, outcome) && self.terms.has_sets(outcome) {
            check_room_for_sets(outcome, self.terms)?;
            outcomes = expansions(&self.scope.pattern_over(self.terms, outcome, &Vars::new()), self.terms)?;
        }
        for outcome in outcomes {
            let outcome = outcome.intern(self.terms)?;
            let member = self.terms.compound(Form::Draw, &[chance, outcome])?;
            let mut body = conditions.to_vec();
            let chance = self.argument(chance, Holes::Stay, &mut body)?;
            let mut draw = self.draw(formula, conditions, false);
            let choice = self.choice(&mut draw, member, Members::Alone, &Vars::new(), chance);
            self.assert(outcome, &joined(&body, &[choice]), force)?;
        }
        Ok(())
    }

    fn draw_among(&mut self, mut draw: Draw, members: &[TermId], conditions: &[Literal], force: Force) -> Result<()> {
        let parts: Vec<[TermId; 2]> = members.iter().filter_map(|&member| split_draw(self.terms, member)).collect();
        let mut body = conditions.to_vec();
        let mut chances = Vec::new();
        for &[chance, _] in &parts {
            chances.push(self.argument(chance, Holes::Stay, &mut body)?);
        }
        let mut chances = Pattern::Compound(Form::Apply, chances, false);
        if chances.is_ground() {
            chances = Pattern::Const(chances.intern(self.terms)?);
        }
        for (position, (&member, &[_, outcome])) in members.iter().zip(&parts).enumerate() {
            let choice = self.choice(&mut draw, member, Members::Listed(position), &Vars::new(), chances.clone());
            self.assert(outcome, &joined(&body, &[choice]), force)?;
        }
        Ok(())
    }

    /// `nexists(_,1,_)(v,p)(Face(v,p) : p::Roll(v))`, given its parts.
    fn draw_from_facts(
        &mut self,
        mut draw: Draw,
        parts: &[TermId],
        conditions: &[Literal],
        force: Force,
    ) -> Result<()> {
        let [variables @ .., restriction, counted] = parts else { return Err(misplaced_draw()) };
        let [member] = self.members(*counted)[..] else { return Err(misplaced_draw()) };
        let [chance, outcome] = split_draw(self.terms, member).ok_or_else(misplaced_draw)?;
        if self.has_draws(*restriction) {
            return Err(draw_as_antecedent());
        }
        self.scope.share(&draw.key);
        let outer = self.scope.open(self.terms, variables, &[variables, &[*restriction, *counted]].concat());
        let counts_wildcards = std::mem::replace(&mut self.scope.counts_wildcards, true);
        let mut candidates: Body = self.all_hold(self.members(*restriction))?;
        self.scope.counts_wildcards = counts_wildcards;
        let own = &(&self.instance_of(&candidates) | &self.scope.free(self.terms, &[member])) - &draw.key;
        let chance = self.argument(chance, Holes::Stay, &mut candidates)?;

        let rows = self.helper([as_patterns(&draw.key), as_patterns(&own), vec![chance.clone()]].concat());
        let choice = self.choice(&mut draw, member, Members::Rows(rows.relation), &own, chance);
        self.emit(rows, candidates.clone(), IfUnbound::Refuse)?;
        self.assert(outcome, &[conditions, &candidates, &[choice]].concat(), force)?;
        self.scope.close(outer);
        Ok(())
    }

    /// The literal for one member of a draw. Its `own` variables come after those of the key.
    fn choice(&mut self, draw: &mut Draw, member: TermId, members: Members, own: &Vars, chance: Pattern) -> Literal {
        let columns = &draw.key | own;
        let atom: Atom = self.helper([as_patterns(&columns), vec![chance]].concat());
        self.mean(atom.relation, member, &columns);
        self.predicates[atom.relation].choice = Some(Choice {
            draw: *draw.first.get_or_insert(atom.relation),
            key_width: draw.key.len(),
            members,
            is_exhaustive: draw.is_exhaustive,
            statement: self.statement.is_none().then_some(self.root),
        });
        Literal::Atom(atom)
    }
}

fn misplaced_draw() -> Error {
    Error::new(Code::MISPLACED_FORM, "a draw can't be denied, or be a member of this connective").with_hint(
        "a draw is a fact or a consequent; `xor`, `andor(0,1)` and `nexists(_,1,_)` of nothing but draws pick one",
    )
}

pub(super) fn draw_as_antecedent() -> Error {
    Error::new(Code::MISPLACED_FORM, "a draw can't be an antecedent")
        .with_hint("`::` binds tighter than `=>`; for a rule that works with probability 0.3, write `A => 0.3::B`")
}
