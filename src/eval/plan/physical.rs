//! What a plan is.
//!
//! A plan is a pipeline for one rule and one source of rows: the new rows of one atom, or everything.
//! Each step takes rows of the variables that are bound and still needed, extends or rejects them,
//! and passes on the variables needed after it. The last step's rows are the head's.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::compile::{Limit, TableId, Var};
use crate::eval::storage::{RangeOrder, Tables};
use crate::procedure::{Attached, Binding};
use crate::term::{Fold, Form, TermId};

/// A value in a step. The slots are the input row's, then those that the step produces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    Const(TermId),
    /// A slot, and whether to negate it.
    Slot(usize, bool),
}

impl Operand {
    #[inline]
    pub fn value(self, slots: &[TermId]) -> TermId {
        match self {
            Self::Const(id) => id,
            Self::Slot(slot, negate) => slots[slot].negated_if(negate),
        }
    }
}

/// A pattern to match or to build.
#[derive(Debug)]
pub(crate) enum Template {
    Known(Operand),
    /// Writes the slot, negated or not.
    Capture(usize, bool),
    Compound(Form, Vec<Template>, bool),
}

/// The rows of an index that start with a key.
#[derive(Debug)]
pub(crate) struct Probe {
    pub table: TableId,
    pub index: usize,
    pub key: Vec<Operand>,
    /// Whether the last round's rows may be left out, because the plan for that atom covers them.
    pub skips_recent: bool,
}

impl Probe {
    /// The key for one input row.
    #[inline]
    pub fn key_for(&self, row: &[TermId]) -> SmallVec<[TermId; 4]> {
        self.key.iter().map(|operand| operand.value(row)).collect()
    }

    /// Whether the key is a whole row, which the table's bitmap tells of.
    #[inline]
    pub fn needs_no_search(&self, tables: &Tables) -> bool {
        let table = &tables[self.table];
        self.key.len() == table.width() && self.index == 0 && table.index(0).has_bitmap()
    }
}

/// The limits that comparisons put on some of an index's columns.
pub(crate) struct Within {
    pub order: RangeOrder,
    pub limits: Vec<Limit<Operand>>,
    /// About how many rows would be tried for each source row, without a range index.
    pub tries: usize,
}

impl Within {
    /// The limits for one input row.
    #[inline]
    pub fn limits_for(&self, row: &[TermId]) -> impl Iterator<Item = Limit<TermId>> {
        self.limits.iter().map(|limit| limit.with(limit.value.value(row)))
    }
}

/// A call of a procedure in one of its modes.
pub(crate) struct Invoke {
    pub attached: Arc<Attached>,
    pub mode: usize,
    /// With a hole for each unknown argument.
    pub args: Vec<Operand>,
    pub denied: bool,
    /// Those of the arguments that the mode needs.
    pub inputs: SmallVec<[Operand; 3]>,
    pub unknowns: usize,
}

impl Invoke {
    pub fn new(attached: Arc<Attached>, mode: usize, args: Vec<Operand>, denied: bool) -> Self {
        let bindings = attached.signature.modes[mode].bindings();
        let inputs =
            bindings.zip(&args).filter(|&(binding, _)| binding == Binding::Known).map(|(_, &arg)| arg).collect();
        let unknowns = args.iter().filter(|&&arg| arg == Operand::Const(TermId::HOLE)).count();
        Self { attached, mode, args, denied, inputs, unknowns }
    }

    /// Whether the call computes something in a mode that may round.
    #[inline]
    pub fn is_last_resort(&self) -> bool {
        self.attached.signature.modes[self.mode].last_resort && self.unknowns > 0
    }
}

pub(crate) enum Action {
    /// Only drops columns.
    Copy,
    /// Produces the index's columns. Any limits only spare work, since later steps make the comparisons.
    Join {
        probe: Probe,
        within: Option<Within>,
    },
    /// Produces the values that all of the probes have in their last column, at a cost that the
    /// fewest matches bound. That makes a cyclic body's join worst-case optimal.
    Intersect(Vec<Probe>),
    /// Keeps the rows that have a match or, if none is `wanted`, those that have none.
    Exists {
        probe: Probe,
        wanted: bool,
    },
    /// Keeps the rows that have so many matches, not counting the one that goes on with `except`.
    Tally {
        probe: Probe,
        at_least: usize,
        except: Option<Vec<Operand>>,
    },
    /// Produces the result.
    Fold {
        probe: Probe,
        fold: Fold,
    },
    /// Produces the result for the rows within the limits.
    RangeFold {
        probe: Probe,
        within: Within,
        is_partial: bool,
    },
    Differ(Operand, Operand),
    /// Produces the captures.
    Match(Operand, Template),
    /// Produces the term. Unless it is to be `interned`, a term that is not stored yet rejects the row.
    Build {
        template: Template,
        interned: bool,
    },
    /// Produces the instance's arguments. A failure counts only if none of the `guards` rejects the row.
    Call {
        call: Invoke,
        guards: Vec<Invoke>,
    },
}

impl Action {
    pub fn probes(&self) -> &[Probe] {
        match self {
            Self::Join { probe, .. }
            | Self::Exists { probe, .. }
            | Self::Tally { probe, .. }
            | Self::Fold { probe, .. } => std::slice::from_ref(probe),
            Self::Intersect(probes) => probes,
            _ => &[],
        }
    }

    /// The table whose range index the step searches, and what for.
    pub fn range_search(&self) -> Option<(TableId, &Within)> {
        match self {
            Self::Join { probe, within: Some(within) } | Self::RangeFold { probe, within, .. } => {
                Some((probe.table, within))
            }
            _ => None,
        }
    }
}

pub(crate) struct PlanStep {
    pub action: Action,
    /// How many of the slots are the input row's, and how many there are in all.
    pub inputs: usize,
    pub slots: usize,
    pub output: Vec<Operand>,
    /// The variables that the step looks up by, for a profile.
    pub given: Vec<Var>,
    /// Whether the step drops a variable, so that its rows may repeat, and a later step would pay for that.
    pub repeats: bool,
    /// For a join whose many matches only feed tests, the last of those steps. One match that passes is enough.
    pub semijoin_end: Option<usize>,
}

pub(crate) struct Plan {
    /// The table whose rows enter the pipeline. Without one, a single zero does.
    pub source: Option<TableId>,
    /// Whether only its new rows do.
    pub is_delta: bool,
    /// The constants that its rows must start with.
    pub prefix: Vec<TermId>,
    pub steps: Vec<PlanStep>,
    /// Whether a step may add terms other than numbers, which only one thread at a time can do.
    pub interns: bool,
}

impl Plan {
    /// Whether the range indexes that it searches are up to date.
    pub fn has_range_indexes(&self, tables: &Tables) -> bool {
        let mut searches = self.steps.iter().filter_map(|step| step.action.range_search());
        searches.all(|(table, within)| tables[table].range_index(&within.order).is_some())
    }
}
