//! From the claims of some worlds to the ground program that procedures see.

use hashbrown::HashMap;

use super::Worlds;
use crate::compile::{Choice, Members, PredicateId, Row, is_learned, whole_of};
use crate::diagnostic::{Code, Error, Result, Site};
use crate::eval::evaluator::grounding::{Claim, ClaimKind};
use crate::eval::fault::Fault;
use crate::procedure::{AtomData, AtomId, GroundProgram, Member, OpenDraw, RuleData, Source};
use crate::term::{Number, Term, TermId, Terms};

impl Worlds {
    /// Adds the claims that the ground program lacks, which must all be expanded.
    pub(super) fn export(&mut self, ground: &mut GroundProgram, site: &Site, terms: &mut Terms) -> Result<(), Fault> {
        if self.graph.claims.len() + self.graph.size() >= u32::MAX as usize / 4 {
            return Err(Error::new(Code::SIZE_LIMIT, "a ground program has too many rules").into());
        }
        let first = ground.atoms.len();
        let mut justifications = std::mem::take(&mut self.graph.justifications);
        justifications.sort_by_key(|justification| justification.claim);
        let mut justifications = justifications.into_iter().peekable();
        let mut unsummed: HashMap<PredicateId, Vec<usize>> = HashMap::new();
        for number in first..self.graph.claims.len() {
            self.evaluator.watch().check_memory_at(number, 0)?;
            let claim = self.graph.claims[number].clone();
            let is_uncertain = self.twins.get(claim.predicate).is_some() || self.twins.is_event_helper(claim.predicate);
            let mut source = match self.program.predicates[claim.predicate].choice {
                Some(choice) => {
                    let member = self.member(number, choice, &mut unsummed, ground, terms);
                    Source::Member(member.map_err(|error| self.at_member(error, number, choice, site, terms))?)
                }
                None if claim.kind == ClaimKind::Holds && self.twins.is_event_helper(claim.predicate) => Source::Event,
                None if claim.kind == ClaimKind::Holds
                    && self.twins.is_cut(claim.predicate, &claim.row, &self.program) =>
                {
                    Source::Cut
                }
                None => Source::Rules,
            };
            let first_rule = ground.rules.len() as u32;
            while let Some(justification) = justifications.next_if(|justification| justification.claim == number) {
                let premises = justification.premises.iter().map(|&premise| AtomId(premise as u32));
                if is_uncertain && matches!(claim.kind, ClaimKind::Absent | ClaimKind::Forall) {
                    source = premises.map(Source::Unproven).next().unwrap_or(source);
                    continue;
                }
                let start = ground.premises.len() as u32;
                ground.premises.extend(premises);
                ground.rules.push(RuleData {
                    statement: justification.rule.filter(|&rule| self.is_rule(rule, terms)),
                    premises: start..ground.premises.len() as u32,
                    needed: justification.needed as u32,
                });
            }
            let is_shown =
                self.graph.is_step[number] && !matches!(claim.kind, ClaimKind::Tally { .. }) || source != Source::Rules;
            let formula = if is_shown { Some(self.grounder(site, terms).0.formula_of(&claim)?) } else { None };
            ground.atoms.push(AtomData {
                formula,
                source,
                rules: first_rule..ground.rules.len() as u32,
                opposite: None,
            });
        }
        for [one, other] in self.graph.opposites.drain(..) {
            ground.atoms[one].opposite = Some(AtomId(other as u32));
            ground.atoms[other].opposite = Some(AtomId(one as u32));
        }
        self.sum_members(unsummed, ground, site, terms)?;
        self.presumptions.extend(ground, self.evaluator.watch())?;
        Ok(())
    }

    /// Whether a clause's origin is a statement. One that only copies stated rows has a name there, or nothing.
    fn is_rule(&self, origin: TermId, terms: &Terms) -> bool {
        terms.parts(origin.unnegated()).is_some()
    }

    /// The member that a claim is. The first claim of each draw that takes its members from facts joins `unsummed`.
    fn member(
        &mut self,
        claim: usize,
        choice: Choice,
        unsummed: &mut HashMap<PredicateId, Vec<usize>>,
        ground: &mut GroundProgram,
        terms: &Terms,
    ) -> Result<Member> {
        let row = &self.graph.claims[claim].row;
        let statement = choice.statement.unwrap_or(row[0]);
        let mut member = Member { draw: claim as u32, chance: row[row.len() - 1], statement };
        if !matches!(choice.members, Members::Alone) {
            member.draw =
                *self.draws.entry((choice.draw, Row::from_slice(&row[..choice.key_width]))).or_insert(member.draw);
        }
        let is_first = member.draw == claim as u32;
        match choice.members {
            Members::Alone => ground.add_draw(member.draw, [terms.get(member.chance)].into_iter(), false)?,
            Members::Listed(position) => {
                let chances = terms.get(member.chance).parts();
                if is_first {
                    ground.add_draw(member.draw, chances, choice.is_exhaustive)?;
                }
                member.chance = terms.parts(member.chance).map_or(member.chance, |(_, chances)| chances[position]);
            }
            Members::Rows(rows) if is_first => unsummed.entry(rows).or_default().push(claim),
            Members::Rows(_) => {}
        }
        Ok(member)
    }

    /// Checks the chances of all the members of these claims' draws, also of those that nothing asks for.
    fn sum_members(
        &mut self,
        unsummed: HashMap<PredicateId, Vec<usize>>,
        ground: &mut GroundProgram,
        site: &Site,
        terms: &mut Terms,
    ) -> Result<(), Fault> {
        let mut unsummed = Vec::from_iter(unsummed);
        unsummed.sort_unstable();
        for (rows, claims) in unsummed {
            let Claim { predicate, ref row, .. } = self.graph.claims[claims[0]];
            let width = row.len();
            let Some(choice) = self.program.predicates[predicate].choice else { continue };
            let (mut grounder, graph) = self.grounder(site, terms);
            let found = grounder.rows(&claims, rows, choice.key_width, &[], graph)?;
            for (claim, cells) in claims.into_iter().zip(found) {
                let chances = cells.chunks_exact(width).map(|row| terms.get(row[width - 1]));
                let added = ground.add_draw(claim as u32, chances, choice.is_exhaustive);
                added.map_err(|error| self.at_member(error, claim, choice, site, terms))?;
            }
        }
        Ok(())
    }

    /// Points an error at the statement of a member's draw, and says which instance is meant.
    fn at_member(&mut self, error: Error, claim: usize, choice: Choice, site: &Site, terms: &mut Terms) -> Error {
        let claim = self.graph.claims[claim].clone();
        let member = self.grounder(site, terms).0.formula_of(&claim);
        let label = member.map_or_else(|_| String::new(), |member| format!("in the draw of {}", terms.get(member)));
        match self.program.statements.site(choice.statement.unwrap_or(claim.row[0])) {
            Some(site) => error.at(site.clone(), label),
            None => error,
        }
    }
}

impl GroundProgram {
    /// Checks the chances of all of a draw's members, and keeps what a procedure must know of them.
    fn add_draw<'t>(
        &mut self,
        draw: u32,
        chances: impl Iterator<Item = Term<'t>> + Clone,
        is_exhaustive: bool,
    ) -> Result<()> {
        let whole = whole_of(chances.clone(), is_exhaustive)?;
        if chances.clone().any(is_learned) {
            self.open_draws.insert(draw, OpenDraw { chances: chances.map(Term::id).collect(), is_exhaustive });
        } else if whole != Number::ONE {
            self.wholes.insert(draw, whole);
        }
        Ok(())
    }
}
