//! The ground program: the instances of the rules that some atoms rest on, in any world.

use std::ops::Range;

use hashbrown::HashMap;

use crate::term::{Number, TermId};

/// The predicates, each with its arity, whose facts have an event as their first argument.
pub type EventSources = &'static [(&'static str, usize)];

/// Which worlds a ground program is about.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct WorldKind {
    pub events: EventSources,
    /// The atoms that are cut from their facts and rules.
    pub cut: Box<[TermId]>,
}

/// Which antecedents a ground rule has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    Uncertain,
    All,
}

/// An atom of a [`GroundProgram`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AtomId(pub(crate) u32);

/// What makes an atom true in a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// One of its [rules](GroundProgram::rules) does. A cycle of rules has its least fixpoint, and one through
    /// `Unproven` its well-founded model.
    Rules,
    /// This other atom is not true.
    Unproven(AtomId),
    /// It is the member that a draw picks.
    Member(Member),
    /// The world has this event, and not its negation. The procedure must know how likely that is.
    Event,
    /// It has been [cut](super::Call::ground_cut) from its facts and rules. The procedure must know whether it holds.
    Cut,
}

/// One member of a draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// The members with one number exclude each other, and all others are independent.
    pub draw: u32,
    /// A number, which is a share of the draw's [whole](GroundProgram::whole), or else a `learn(name)`.
    pub chance: TermId,
    /// The statement with the draw.
    pub statement: TermId,
}

/// A draw with a `learn(name)` among its chances.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct OpenDraw {
    /// Those of all its members, also of those that the ground program lacks.
    pub chances: Vec<TermId>,
    /// Whether one of the members must succeed.
    pub is_exhaustive: bool,
}

/// In which worlds an atom is true, as far as that shows without trying them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// In none.
    Never,
    /// It may turn on draws and events, or be undecided.
    Sometimes,
    /// In all.
    Always,
}

/// An instance of a rule. A fact is one with no premises.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GroundRule<'a> {
    /// What was asserted, unless this is a fact or only a step within a statement.
    pub statement: Option<TermId>,
    /// Antecedents that are certain are left out, except in [`explain`](super::Procedure::explain).
    pub premises: &'a [AtomId],
    /// How many of the premises must be true: all, unless the rule counts members.
    pub needed: usize,
}

pub(crate) struct AtomData {
    pub formula: Option<TermId>,
    pub source: Source,
    pub rules: Range<u32>,
    pub opposite: Option<AtomId>,
}

pub(crate) struct RuleData {
    pub statement: Option<TermId>,
    pub premises: Range<u32>,
    pub needed: u32,
}

/// What is known of an atom or a pattern that has been asked for.
pub(crate) struct Root {
    pub atoms: smallvec::SmallVec<[AtomId; 2]>,
    /// Whether a fact or a rule concludes the unnegated predicate, and its negation.
    pub is_concluded: [bool; 2],
}

/// The instances of the rules that some atoms rest on, in any world. All calls share one, which grows as they ask.
///
/// Each combination of members and events is a world. What weight a world has is the procedure's business: `BelGiven`
/// sums probabilities, and another procedure may count proofs or find the cheapest.
#[derive(Default)]
pub struct GroundProgram {
    pub(crate) atoms: Vec<AtomData>,
    pub(crate) certainties: Vec<Certainty>,
    pub(crate) rules: Vec<RuleData>,
    pub(crate) premises: Vec<AtomId>,
    /// For the draws whose whole is not 1.
    pub(crate) wholes: HashMap<u32, Number>,
    pub(crate) open_draws: HashMap<u32, OpenDraw>,
    pub(crate) roots: HashMap<TermId, Root>,
}

impl GroundProgram {
    /// The formula that an atom stands for. One for a part of a statement may have none.
    #[inline]
    pub fn formula(&self, atom: AtomId) -> Option<TermId> {
        self.atoms[atom.0 as usize].formula
    }

    /// What makes an atom true.
    #[inline]
    pub fn source(&self, atom: AtomId) -> Source {
        self.atoms[atom.0 as usize].source
    }

    /// In which worlds an atom is true.
    #[inline]
    pub fn certainty(&self, atom: AtomId) -> Certainty {
        self.certainties[atom.0 as usize]
    }

    /// The rules with this atom as their consequent.
    #[inline]
    pub fn rules(&self, atom: AtomId) -> impl ExactSizeIterator<Item = GroundRule<'_>> + Clone {
        let Range { start, end } = self.atoms[atom.0 as usize].rules;
        self.rules[start as usize..end as usize].iter().map(|rule| GroundRule {
            statement: rule.statement,
            premises: &self.premises[rule.premises.start as usize..rule.premises.end as usize],
            needed: rule.needed as usize,
        })
    }

    /// The atoms that this one rests on directly, with repeats.
    pub fn premises(&self, atom: AtomId) -> impl Iterator<Item = AtomId> + Clone {
        let unproven = if let Source::Unproven(other) = self.source(atom) { Some(other) } else { None };
        self.rules(atom).flat_map(|rule| rule.premises.iter().copied()).chain(unproven)
    }

    /// The atom for the negation of this one's formula, if a fact or a rule concludes that predicate. A world with both
    /// is contradictory.
    #[inline]
    pub fn opposite(&self, atom: AtomId) -> Option<AtomId> {
        self.atoms[atom.0 as usize].opposite
    }

    /// What the chances of a draw's members are shares of: 1, or their sum where that misses 1 by rounding.
    pub fn whole(&self, draw: u32) -> Number {
        self.wholes.get(&draw).cloned().unwrap_or(Number::ONE)
    }

    /// All of a draw's chances, if some of them are to be learned.
    pub fn open_draw(&self, draw: u32) -> Option<&OpenDraw> {
        self.open_draws.get(&draw)
    }
}
