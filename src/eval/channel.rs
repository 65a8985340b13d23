//! The engine's side of procedures' reads.

use std::borrow::Cow;
use std::sync::Arc;

use super::lookup::Lookup;
use super::readings::key_hash;
use super::storage::Tables;
use crate::compile::Shape;
use crate::procedure::{Reader, Reading, Subject};
use crate::term::{TermId, Terms};

/// One kind of read.
#[derive(PartialEq, Eq)]
pub(super) struct ReadKind {
    pub subject: Subject<String>,
    pub complete: bool,
    pub shapes: Vec<Shape>,
}

impl ReadKind {
    #[inline]
    fn fits(&self, subject: Subject<&str>, complete: bool, pattern: &[TermId], terms: &Terms) -> bool {
        let has_shape = |(&term, shape): (&TermId, &Shape)| match shape {
            Shape::Free => term.unnegated() == TermId::HOLE,
            Shape::Bound => !terms.has_holes(term),
            _ => Shape::of_term(term, terms, &mut Vec::new()) == *shape,
        };
        (self.complete, self.shapes.len()) == (complete, pattern.len())
            && self.subject.as_ref().map(String::as_str) == subject
            && pattern.iter().zip(&self.shapes).all(has_shape)
    }
}

pub(super) struct Channel {
    pub kind: ReadKind,
    pub lookup: Arc<Lookup>,
    /// How many columns a helper predicate has before the arguments.
    pub extra: usize,
}

impl Channel {
    /// The arguments of the channel's lookup for a read.
    #[inline]
    pub fn arguments<'p>(&self, pattern: &'p [TermId], terms: &Terms) -> Cow<'p, [TermId]> {
        if self.extra == 0 {
            return Cow::Borrowed(pattern);
        }
        let mut arguments = Vec::new();
        pattern.iter().for_each(|&term| _ = Shape::of_term(term, terms, &mut arguments));
        arguments.extend_from_slice(pattern);
        Cow::Owned(arguments)
    }
}

/// The tables as one wave of calls sees them.
pub(super) struct Reads<'a> {
    pub channels: &'a [Channel],
    pub tables: &'a Tables,
    pub terms: &'a Terms,
    pub stalled: bool,
}

impl Reader for Reads<'_> {
    fn read(&self, subject: Subject<&str>, complete: bool, pattern: &[TermId], rows: &mut Vec<TermId>) -> Reading {
        let fits = |channel: &Channel| channel.kind.fits(subject, complete, pattern, self.terms);
        let Some(number) = self.channels.iter().position(fits) else { return Reading::Unprepared };
        let channel = &self.channels[number];
        let arguments = channel.arguments(pattern, self.terms);
        let asked = !complete || channel.lookup.is_asked(&arguments, self.tables);
        if asked {
            channel.lookup.rows(&arguments, self.tables, rows);
        }
        if channel.extra > 0 {
            *rows = rows.chunks_exact(arguments.len()).flat_map(|row| &row[channel.extra..]).copied().collect();
        }
        Reading::Served { channel: number, asked, key: key_hash(number, channel.lookup.key(&arguments)) }
    }

    fn is_stalled(&self) -> bool {
        self.stalled
    }
}
