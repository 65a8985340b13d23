//! A procedure's reads from the knowledge base.

use smallvec::SmallVec;

use super::argument::Argument;
use super::call::Call;
use super::outcome::Outcome;
use super::protocol::{Need, Reader, Reading, Subject};
use super::stop::{Failure, Stop};
use crate::diagnostic::Code;
use crate::term::{Term, TermId, Terms, Value, row_width};

/// Which of the matching instances a read needs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Complete,
    SoFar,
}

/// The true instances that a read found, in no particular order.
#[derive(Clone)]
pub struct Rows<'a> {
    terms: Vec<Term<'a>>,
    arity: usize,
}

impl<'a> Rows<'a> {
    /// Each instance's arguments.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Term<'a>]> + Clone {
        self.terms.chunks_exact(row_width(self.arity)).map(|row| &row[..self.arity])
    }

    /// How many instances there are.
    pub fn len(&self) -> usize {
        self.iter().len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }
}

impl<'a> Call<'a> {
    /// Every true instance of `predicate` that matches `arguments`, which may be [`Argument::ANY`]
    /// or hold holes. The instances are complete, so they may not depend on this procedure.
    ///
    /// # Errors
    /// [`Stop::Waiting`] until they have been derived.
    pub fn all(
        &mut self,
        predicate: &str,
        arguments: impl IntoIterator<Item = impl Into<Argument>>,
    ) -> Result<Rows<'a>, Stop> {
        self.rows(Subject::Predicate(predicate), Extent::Complete, arguments)
    }

    /// Like [`all`](Self::all), for the false instances. The signature must let the procedure read any predicate.
    ///
    /// # Errors
    /// [`Stop::Waiting`] until they have been derived.
    pub fn all_false(
        &mut self,
        predicate: &str,
        arguments: impl IntoIterator<Item = impl Into<Argument>>,
    ) -> Result<Rows<'a>, Stop> {
        self.rows(Subject::Negation(predicate), Extent::Complete, arguments)
    }

    /// The matching true instances that have been derived so far. They may depend on this procedure's
    /// answers to other calls. The call is run again whenever one more arrives, and must then give
    /// the same answers or fail, so this read is for a check that comes after all other reads.
    ///
    /// # Errors
    /// [`Stop::Waiting`] until the engine has prepared for such reads.
    pub fn so_far(
        &mut self,
        predicate: &str,
        arguments: impl IntoIterator<Item = impl Into<Argument>>,
    ) -> Result<Rows<'a>, Stop> {
        self.rows(Subject::Predicate(predicate), Extent::SoFar, arguments)
    }

    /// The knowledge base's term for an argument that the procedure has built.
    ///
    /// # Errors
    /// [`Stop::Waiting`] until a new term has been stored.
    pub fn term_for(&mut self, argument: Argument) -> Result<Term<'a>, Stop> {
        let Some(id) = argument.find(self.terms) else {
            self.outcome.needs.push(Need::Intern(argument));
            return Err(Stop::Waiting);
        };
        Ok(self.term(id))
    }

    #[inline]
    fn rows(
        &mut self,
        subject: Subject<&str>,
        extent: Extent,
        arguments: impl IntoIterator<Item = impl Into<Argument>>,
    ) -> Result<Rows<'a>, Stop> {
        let mut pattern = Pattern::default();
        pattern.extend(arguments, self.terms);
        self.read(subject, extent, &pattern)?;
        let cells = &self.outcome.rows;
        let terms = if cells.is_empty() { Vec::new() } else { cells.iter().map(|&id| self.term(id)).collect() };
        Ok(Rows { terms, arity: pattern.ids.len() })
    }

    /// The one value `v` for which `predicate(key..., v)` holds. It may depend on this procedure's
    /// answers to other calls.
    ///
    /// # Errors
    /// [`Stop::Waiting`] until the value arrives, [`Stop::Unanswered`] if it never will, and
    /// [`Stop::Ambiguous`] once there is a second one.
    pub fn one(
        &mut self,
        predicate: &str,
        key: impl IntoIterator<Item = impl Into<Argument>>,
    ) -> Result<Term<'a>, Stop> {
        let mut pattern = Pattern::default();
        pattern.extend(key, self.terms);
        pattern.ids.push(TermId::HOLE);
        self.read(Subject::Predicate(predicate), Extent::SoFar, &pattern)?;
        let arguments = &pattern.ids[..];
        let rows = &self.outcome.rows;
        if rows.len() == arguments.len()
            && let Some(&value) = rows.last()
        {
            return Ok(self.term(value));
        }
        let wanted = || {
            let key = arguments.iter().map(|&id| self.term(id).to_string());
            format!("{}({})", Value::from(predicate), key.collect::<Vec<_>>().join(","))
        };
        let mut values: Vec<_> =
            rows.chunks_exact(arguments.len()).map(|row| self.term(row[arguments.len() - 1])).collect();
        values.sort_unstable();
        match values[..] {
            [first, second, ..] => {
                let message = format!("{} needs one value, but has both {first} and {second}", wanted());
                Err(Stop::Ambiguous(
                    Failure::coded(Code::AMBIGUOUS_VALUE, message).citing(predicate, arguments.iter().copied()),
                ))
            }
            _ if self.reader.is_some_and(Reader::is_stalled) => Err(Stop::Unanswered(
                Failure::coded(Code::NO_VALUE, format!("{} has no value", wanted()))
                    .with_hint("either nothing derives it, or it depends on this same call"),
            )),
            _ => Err(Stop::Waiting),
        }
    }

    /// Whether a fact is derived. It may depend on this procedure's answers to other calls, so the
    /// answer is `false` only once nothing more can be derived.
    ///
    /// # Errors
    /// [`Stop::Waiting`] until it is derived or never will be.
    pub fn holds(
        &mut self,
        predicate: &str,
        arguments: impl IntoIterator<Item = impl Into<Argument>>,
    ) -> Result<bool, Stop> {
        let mut pattern = Pattern::default();
        pattern.extend(arguments, self.terms);
        self.read(Subject::Predicate(predicate), Extent::SoFar, &pattern)?;
        let found = !self.outcome.rows.is_empty();
        if found || self.reader.is_some_and(Reader::is_stalled) { Ok(found) } else { Err(Stop::Waiting) }
    }

    /// The believed `andor(1,1)`s, of any width, that have a member which matches `event`. Each
    /// one's [`parts`](Term::parts) are its members. A universal one has holes for the variables that
    /// `event` leaves open.
    ///
    /// # Errors
    /// [`Stop::Waiting`] until they have been derived.
    pub fn alternatives(&mut self, event: impl Into<Argument>) -> Result<Vec<Term<'a>>, Stop> {
        let mut pattern = Pattern::default();
        pattern.extend([event], self.terms);
        pattern.ids.push(TermId::HOLE);
        self.read(Subject::Alternatives, Extent::Complete, &pattern)?;
        if self.outcome.rows.is_empty() {
            return Ok(Vec::new());
        }
        let mut connectives: Vec<_> = self.outcome.rows.chunks_exact(2).map(|row| self.term(row[1])).collect();
        connectives.sort_unstable();
        connectives.dedup();
        Ok(connectives)
    }

    /// Leaves the rows in the outcome's buffer.
    #[inline]
    fn read(&mut self, subject: Subject<&str>, extent: Extent, pattern: &Pattern) -> Result<(), Stop> {
        let reader = self.reader.ok_or_else(|| {
            Stop::coded(Code::PROCEDURE_CONTRACT, "it reads the knowledge base, but its signature declares no read")
        })?;
        let Outcome { rows, needs, patterns, keys_read, .. } = &mut *self.outcome;
        let complete = extent == Extent::Complete;
        let ids = &pattern.ids[..];
        rows.clear();
        let reading =
            if pattern.unstored.is_empty() { reader.read(subject, complete, ids, rows) } else { Reading::Unprepared };
        let (channel, asked, key) = match reading {
            Reading::Served { channel, asked, key } => (channel, asked, key),
            Reading::Empty => return Ok(()),
            Reading::Unprepared => {
                let subject = Box::new(subject.map(str::to_owned));
                needs.push(Need::Prepare { subject, complete, arguments: pattern.arguments() });
                return Err(Stop::Waiting);
            }
        };
        if complete && asked {
            keys_read.push(key);
            return Ok(());
        }
        let pattern = patterns.len()..patterns.len() + ids.len();
        patterns.extend_from_slice(ids);
        if complete {
            needs.push(Need::Ask { channel, pattern });
            return Err(Stop::Waiting);
        }
        needs.push(Need::Watch { channel, pattern, found: rows.len() / row_width(ids.len()) });
        Ok(())
    }
}

/// The arguments of a read.
#[derive(Default)]
struct Pattern {
    ids: SmallVec<[TermId; 4]>,
    /// The arguments that have no id yet, by position.
    unstored: Vec<(usize, Argument)>,
}

impl Pattern {
    #[inline]
    fn extend(&mut self, arguments: impl IntoIterator<Item = impl Into<Argument>>, terms: &Terms) {
        for argument in arguments {
            let id = argument.into().into_stored(terms).unwrap_or_else(|argument| {
                self.unstored.push((self.ids.len(), argument));
                TermId::HOLE
            });
            self.ids.push(id);
        }
    }

    fn arguments(&self) -> Vec<Argument> {
        let mut arguments: Vec<_> = self.ids.iter().map(|&id| Argument::from(id)).collect();
        for (position, argument) in self.unstored.iter() {
            arguments[*position] = argument.clone();
        }
        arguments
    }
}
