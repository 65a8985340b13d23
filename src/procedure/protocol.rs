//! What a call and the evaluator say to each other about reads.

use std::ops::Range;

use super::argument::Argument;
use super::ground::{GroundProgram, WorldKind};
use crate::diagnostic::Site;
use crate::term::TermId;

/// What a read is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject<Name> {
    Predicate(Name),
    /// The false instances of a predicate.
    Negation(Name),
    /// Pairs of a member and a believed `andor(1,1)` that holds it.
    Alternatives,
}

impl<Name> Subject<Name> {
    pub fn as_ref(&self) -> Subject<&Name> {
        match self {
            Self::Predicate(name) => Subject::Predicate(name),
            Self::Negation(name) => Subject::Negation(name),
            Self::Alternatives => Subject::Alternatives,
        }
    }

    pub fn map<Other>(self, rename: impl FnOnce(Name) -> Other) -> Subject<Other> {
        match self {
            Self::Predicate(name) => Subject::Predicate(rename(name)),
            Self::Negation(name) => Subject::Negation(rename(name)),
            Self::Alternatives => Subject::Alternatives,
        }
    }
}

/// How the engine dealt with a read.
pub(crate) enum Reading {
    /// The engine knows this kind of read by `channel`. If `asked`, the matching rows so far were written.
    /// `key` is a hash by which a later change finds the read.
    Served { channel: usize, asked: bool, key: u32 },
    /// No rule can give a matching row.
    Empty,
    /// The engine must prepare for this kind of read first.
    Unprepared,
}

/// The engine's side of reads.
pub(crate) trait Reader: Sync {
    /// Appends the matching rows to `rows`. A `complete` read needs all of them to be derived.
    fn read(&self, subject: Subject<&str>, complete: bool, pattern: &[TermId], rows: &mut Vec<TermId>) -> Reading;

    /// The definitions, if the signature says that it checks them.
    fn definitions(&self) -> Option<&dyn Definitions>;

    fn may_ground(&self) -> bool;

    /// The ground program so far, for these worlds.
    fn ground_program(&self, kind: &WorldKind) -> Option<&GroundProgram>;

    /// Whether waiting for a value has become pointless.
    fn is_stalled(&self) -> bool;
}

/// Something that the engine must do on behalf of a call.
#[derive(Debug)]
pub(crate) enum Need {
    /// Intern these arguments, prepare for this kind of read, and run the call again.
    Prepare { subject: Box<Subject<String>>, complete: bool, arguments: Vec<Argument> },
    /// Derive the rows that match, and run the call again. The pattern is this range of the outcome's `patterns`.
    Ask { channel: usize, pattern: Range<usize> },
    /// Derive the rows that match, and run the call again whenever one arrives.
    Watch { channel: usize, pattern: Range<usize>, found: usize },
    /// Intern this term, and run the call again.
    Intern(Argument),
    /// Add this atom to the ground program for these worlds, and run the call again.
    Ground(TermId, WorldKind),
    /// Make this call too.
    Refine(Vec<Argument>),
}

/// What an atom does in a statement. A member of a connective may do both.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Conclusion,
    Premise,
}

/// The engine's side of [`Definition`](super::Definition)s. A predicate is a name and an arity, with either sign.
pub(crate) trait Definitions: Sync {
    fn has_facts(&self, name: &str, arity: usize) -> bool;
    fn is_procedure(&self, name: &str, arity: usize) -> bool;
    /// Pairs of an atom and its statement. With no predicate, the atoms are those that a variable names.
    fn occurrences(&self, role: Role, predicate: Option<(&str, usize)>) -> Vec<(TermId, TermId)>;
    fn rests_on(&self, name: &str, arity: usize, procedures: &[&str]) -> bool;
    fn uses(&self, name: &str, arity: usize, other: (&str, usize)) -> bool;
    fn rests_on_draws(&self, name: &str, arity: usize) -> bool;
    fn values(&self, name: &str, arity: usize, position: usize) -> Vec<TermId>;
    fn formulas(&self, name: &str, arity: usize, position: usize) -> Vec<TermId>;
    fn site(&self, statement: TermId) -> Option<Site>;
}
