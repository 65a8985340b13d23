//! Asking for the ground program of an atom.

use super::call::Call;
use super::ground::{AtomId, EventSources, GroundProgram, WorldKind};
use super::protocol::Need;
use super::stop::Stop;
use crate::diagnostic::Code;
use crate::term::{Term, TermId};

/// The answer to [`Call::ground`].
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Grounded<'a> {
    /// It has all that the atoms rest on.
    pub program: &'a GroundProgram,
    /// The atom itself or, for one with holes, each instance that a world may derive. None for a procedure's.
    pub atoms: &'a [AtomId],
    /// Whether a fact or a rule concludes some unnegated atom of the predicate.
    pub is_affirmed: bool,
    /// Whether one concludes a negated atom.
    pub is_denied: bool,
}

impl<'a> Call<'a> {
    /// Has the ground program cover an atom, which may be negated and hold holes. A world has the knowledge base, the
    /// draws that succeed, and each event that the facts of the `events` name, or else its negation.
    ///
    /// # Errors
    /// [`Stop::Waiting`] until it does. The signature must say that the procedure [grounds](super::Signature::grounds).
    pub fn ground(&mut self, atom: Term<'_>, events: EventSources) -> Result<Grounded<'a>, Stop> {
        self.ground_cut(atom, events, &[])
    }

    /// Like [`Self::ground`], after an intervention on some ground atoms, each with its sign. No fact or rule gives one of
    /// them, and the rules that use it allow for both its truth and its absence. Each such list has its own ground program.
    ///
    /// # Errors
    /// As for [`Self::ground`].
    pub fn ground_cut(&mut self, atom: Term<'_>, events: EventSources, cut: &[TermId]) -> Result<Grounded<'a>, Stop> {
        let kind = WorldKind { events, cut: cut.into() };
        let reader = self.reader.filter(|reader| reader.may_ground());
        let reader = reader
            .ok_or_else(|| Stop::coded(Code::PROCEDURE_CONTRACT, "it grounds, but its signature does not say so"))?;
        let found = reader.ground_program(&kind).and_then(|program| Some((program, program.roots.get(&atom.id())?)));
        let Some((program, root)) = found else {
            self.outcome.needs.push(Need::Ground(atom.id(), kind));
            return Err(Stop::Waiting);
        };
        let [is_affirmed, is_denied] = root.is_concluded;
        Ok(Grounded { program, atoms: &root.atoms, is_affirmed, is_denied })
    }
}
