//! One call of a procedure: its arguments, and the sink for its answers.

use std::any::Any;
use std::sync::Arc;

use super::argument::Argument;
use super::cache::Cache;
use super::outcome::Outcome;
use super::protocol::{Need, Reader};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits::Limits;
use crate::term::{FromTerm, Term, TermId, Terms, too_many_digits};
use crate::watch::Watch;

/// One call of a [`Procedure`](super::Procedure).
pub struct Call<'a> {
    pub(crate) terms: &'a Terms,
    pub(crate) arguments: &'a [TermId],
    pub(crate) mode: usize,
    pub(crate) reader: Option<&'a dyn Reader>,
    pub(crate) cache: &'a Cache,
    pub(crate) watch: &'a Watch,
    pub(crate) outcome: &'a mut Outcome,
}

impl<'a> Call<'a> {
    /// Which of the signature's modes this call is in, counted from 0.
    #[inline]
    pub fn mode(&self) -> usize {
        self.mode
    }

    /// The argument at `position`, counted from 0. One that the mode computes is a
    /// [hole](Term::is_hole).
    #[inline]
    pub fn argument(&self, position: usize) -> Term<'a> {
        self.term(self.arguments.get(position).copied().unwrap_or(TermId::HOLE))
    }

    /// The argument at `position` as a Rust value, or `None` if it is unknown or does not fit.
    #[inline]
    pub fn get<T: FromTerm<'a>>(&self, position: usize) -> Option<T> {
        Some(self.argument(position)).filter(|term| !term.is_hole()).and_then(T::from_term)
    }

    /// The term for an id that came from this knowledge base.
    #[inline]
    pub fn term(&self, id: TermId) -> Term<'a> {
        self.terms.get(id)
    }

    /// Gives one true instance: the values of the mode's `-` and `?` arguments, in order.
    #[inline]
    pub fn answer(&mut self, outputs: impl IntoIterator<Item = impl Into<Argument>>) {
        self.outcome.outputs.extend(outputs.into_iter().map(Into::into));
        self.outcome.answers += 1;
    }

    /// Says whether the instance is true or false, in a mode that knows every argument.
    #[inline]
    pub fn decide(&mut self, holds: bool) {
        if holds {
            self.outcome.answers += 1;
        } else {
            self.outcome.denied = true;
        }
    }

    /// Makes another call of this procedure, whose answers count as answers to this one. A call with
    /// holes uses this to split itself into calls that each wait for their own reads.
    pub fn refine(&mut self, arguments: impl IntoIterator<Item = impl Into<Argument>>) {
        self.outcome.needs.push(Need::Refine(arguments.into_iter().map(Into::into).collect()));
    }

    /// The one value of type `T` that this knowledge base's calls share. It starts afresh whenever
    /// something that a procedure has read may have changed.
    pub fn cache<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        self.cache.get()
    }

    /// A number that all runs of this call have, and no other call that reads and shares its cache.
    #[inline]
    pub fn ticket(&self) -> u64 {
        self.outcome.ticket
    }

    /// Makes an exception to [`reads_for_itself`](super::Signature::reads_for_itself): this call has
    /// learned from the cache what others read. The next change makes all of the procedure's calls again.
    pub fn rely_on_cache(&mut self) {
        self.outcome.relies_on_cache = true;
    }

    /// The knowledge base's one value of type `T`, if a command has [set](super::Invocation::set_state) one.
    pub fn state<T: Any>(&self) -> Option<&'a T> {
        self.cache.states.get()
    }

    /// Whether the call should return at once: the work was cancelled, has reached a limit, or has
    /// enough answers for now. A long call should ask every few milliseconds. It need not give its
    /// other answers then, and is made again if they are wanted.
    pub fn should_stop(&mut self) -> bool {
        let has_enough = self.outcome.enough.is_some_and(|enough| self.outcome.answers > enough);
        self.outcome.is_cut |= has_enough || self.watch.check_room(size_of_val(&self.outcome.outputs[..])).is_err();
        self.outcome.is_cut
    }

    /// Cancels the work that this call is a part of, as [`Handle::cancel`](crate::Handle::cancel) does. The call should
    /// then return.
    pub fn cancel(&mut self) {
        self.watch.handle.cancel();
        self.outcome.is_cut = true;
    }

    /// Says in a few words how far a long call has come, for the progress line and for
    /// [`Handle::activity`](crate::Handle::activity). Give `None` before the call returns.
    pub fn show_progress(&self, activity: Option<String>) {
        self.watch.set_activity(activity);
    }

    /// Asks for room before a large allocation.
    ///
    /// # Errors
    /// This many more bytes would pass the limit on memory.
    pub fn check_memory(&self, bytes: usize) -> crate::Result<()> {
        self.watch.check_memory(bytes)
    }

    /// The limits of the knowledge base.
    pub fn limits(&self) -> &'a Limits {
        &self.watch.limits
    }

    /// Asks before building a long number. The engine checks each answer too, but only once it is built.
    ///
    /// # Errors
    /// A number with this many digits would pass the limit on them.
    pub fn check_digits(&self, digits: usize) -> crate::Result<()> {
        let most = self.limits().digits;
        if digits > most { Err(too_many_digits(most)) } else { Ok(()) }
    }

    /// Tells the user something about the answers.
    pub fn note(&mut self, message: impl Into<String>) {
        self.report(Diagnostic::note(Code::PLUGIN_MESSAGE, message));
    }

    /// Warns the user about the call.
    pub fn warn(&mut self, message: impl Into<String>) {
        self.report(Diagnostic::warning(Code::PLUGIN_MESSAGE, message));
    }

    /// Shows the user a note or a warning that has a code of its own.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.outcome.notes.push(diagnostic);
    }
}
