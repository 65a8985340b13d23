//! Draws as terms, with the checks of the chances that are written out.

use super::{Place, Resolver, Row};
use crate::compile::ir::{chance_of, exclusive_draws, has_draws, is_constant, split_draw, whole_of};
use crate::diagnostic::Result;
use crate::syntax::Formula;
use crate::term::{Form, TermId};

impl<'a> Resolver<'a> {
    pub(super) fn draw(&mut self, [chance, outcome]: &'a [Formula<'_>; 2], place: Place) -> Result<TermId> {
        let parts = [self.term(chance, place.argument())?, self.term(outcome, place.inner())?];
        let is_written_out = self.terms.is_plain(parts[0]) && !self.terms.has_expressions(parts[0]);
        if is_written_out && !place.asked {
            chance_of(self.terms.get(parts[0])).map_err(|error| error.at(self.site(chance), ""))?;
        }
        self.terms.compound(Form::Draw, &parts)
    }

    /// Refuses a choice among draws whose chances are all written out, and don't add up.
    pub(super) fn check_members(&self, connective: TermId, place: Place) -> Result<()> {
        let Some((members, is_exhaustive)) = exclusive_draws(self.terms, connective) else { return Ok(()) };
        let chances = members.iter().filter_map(|&member| Some(split_draw(self.terms, member)?[0]));
        if !place.asked && chances.clone().all(|chance| is_constant(self.terms, chance)) {
            whole_of(chances.map(|chance| self.terms.get(chance)), is_exhaustive)?;
        }
        Ok(())
    }

    /// The same draw written twice is one draw, also among the members of a conjunction.
    pub(super) fn drop_repeated_draws(&self, members: &mut Row) {
        members.sort_unstable();
        members.dedup_by(|one, other| one == other && has_draws(self.terms, *one));
    }
}
