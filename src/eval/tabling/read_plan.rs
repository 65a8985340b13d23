//! The evaluator's side of procedures' reads.

use std::borrow::Cow;
use std::sync::Arc;

use super::definitions::Consulting;
use super::head_filter::HeadFilter;
use super::read_log::key_hash;
use crate::compile::Adornment;
use crate::eval::lookup::Lookup;
use crate::eval::storage::Tables;
use crate::procedure::{Definitions, Detail, GroundProgram, Reader, Reading, Subject, WorldKind};
use crate::term::{TermId, Terms};

/// One kind of read.
#[derive(PartialEq, Eq)]
pub(crate) struct ReadKind {
    pub subject: Subject<String>,
    pub complete: bool,
    pub adornments: Vec<Adornment>,
}

impl ReadKind {
    fn fits(&self, subject: Subject<&str>, complete: bool, pattern: &[TermId], terms: &Terms) -> bool {
        let fits = |(&term, adornment): (&TermId, &Adornment)| match adornment {
            Adornment::Free => term.unnegated() == TermId::HOLE,
            Adornment::Bound => !terms.has_holes(term),
            _ => Adornment::of_term(term, terms, &mut Vec::new()) == *adornment,
        };
        (self.complete, self.adornments.len()) == (complete, pattern.len())
            && self.subject.as_ref().map(String::as_str) == subject
            && pattern.iter().zip(&self.adornments).all(fits)
    }

    pub fn code(&self) -> Option<ReadCode> {
        let is_free = |adornment: &Adornment| {
            matches!(adornment, Adornment::Free | Adornment::Bound).then_some(*adornment == Adornment::Free)
        };
        code(self.subject.as_ref().map(String::as_str), self.complete, self.adornments.iter().map(is_free))
    }
}

/// The usual kind of read as a number: one with a short name, whose arguments are each known or wholly free.
pub(crate) type ReadCode = u128;

#[inline]
fn code(
    subject: Subject<&str>,
    complete: bool,
    are_free: impl ExactSizeIterator<Item = Option<bool>>,
) -> Option<ReadCode> {
    let name = match subject {
        Subject::Predicate(name) if name.len() < 8 => name.bytes().fold(1, |code, byte| code << 8 | u64::from(byte)),
        Subject::Predicate(_) | Subject::Negation(_) => return None,
        Subject::Alternatives => 0,
    };
    let start = (are_free.len() < 62).then_some(2 | u64::from(complete))?;
    let arguments = { are_free }.try_fold(start, |code, is_free| Some(code << 1 | u64::from(is_free?)))?;
    Some(ReadCode::from(name) << 64 | ReadCode::from(arguments))
}

/// How one kind of read is answered.
pub(crate) struct ReadPlan {
    pub kind: ReadKind,
    pub lookup: Arc<Lookup>,
    /// How many columns a helper predicate has before the arguments.
    pub extra: usize,
    /// Only a complete read has one.
    pub filter: Option<HeadFilter>,
}

impl ReadPlan {
    /// The arguments of the read plan's lookup for a read.
    #[inline]
    pub fn arguments<'p>(&self, pattern: &'p [TermId], terms: &Terms) -> Cow<'p, [TermId]> {
        if self.extra == 0 {
            return Cow::Borrowed(pattern);
        }
        let mut arguments = Vec::new();
        for &term in pattern {
            Adornment::of_term(term, terms, &mut arguments);
        }
        arguments.extend_from_slice(pattern);
        Cow::Owned(arguments)
    }
}

/// A ground program that procedures have asked for.
pub(crate) struct Grounding {
    pub kind: WorldKind,
    pub detail: Detail,
    pub program: GroundProgram,
}

impl Grounding {
    pub fn is_for(&self, kind: &WorldKind, detail: Detail) -> bool {
        self.detail == detail && self.kind == *kind
    }
}

/// The tables as one batch of calls sees them.
pub(crate) struct Reads<'a> {
    pub read_plans: &'a [ReadPlan],
    /// For each read plan.
    pub codes: &'a [Option<ReadCode>],
    pub tables: &'a Tables,
    pub terms: &'a Terms,
    pub stalled: bool,
    pub definitions: Option<Consulting<'a>>,
    /// Unless the procedure may not ground: the ground programs, and how much it wants of them.
    pub groundings: Option<(&'a [Grounding], Detail)>,
}

impl Reader for Reads<'_> {
    fn read(&self, subject: Subject<&str>, complete: bool, pattern: &[TermId], rows: &mut Vec<TermId>) -> Reading {
        let is_free = |&term: &TermId| match term.unnegated() {
            TermId::HOLE => Some(true),
            _ => (!self.terms.has_holes(term)).then_some(false),
        };
        let number = match code(subject, complete, pattern.iter().map(is_free)) {
            None => self.read_plans.iter().position(|plan| plan.kind.fits(subject, complete, pattern, self.terms)),
            code => self.codes.iter().position(|&other| other == code),
        };
        let Some(number) = number else { return Reading::Unprepared };
        let plan = &self.read_plans[number];
        if plan.filter.as_ref().is_some_and(|filter| !filter.admits(pattern, self.terms)) {
            return Reading::Empty;
        }
        let arguments = plan.arguments(pattern, self.terms);
        let asked = !complete || plan.lookup.is_asked(&arguments, self.tables);
        if asked {
            plan.lookup.rows(&arguments, self.tables, rows);
        }
        if plan.extra > 0 {
            *rows = rows.chunks_exact(arguments.len()).flat_map(|row| &row[plan.extra..]).copied().collect();
        }
        Reading::Served { channel: number, asked, key: key_hash(number, plan.lookup.key(&arguments)) }
    }

    fn definitions(&self) -> Option<&dyn Definitions> {
        Some(self.definitions.as_ref()?)
    }

    fn may_ground(&self) -> bool {
        self.groundings.is_some()
    }

    fn ground_program(&self, kind: &WorldKind) -> Option<&GroundProgram> {
        let (groundings, detail) = self.groundings?;
        Some(&groundings.iter().find(|grounding| grounding.is_for(kind, detail))?.program)
    }

    fn is_stalled(&self) -> bool {
        self.stalled
    }
}
