//! The tables through which questions and tabled procedures meet the rules.

use std::sync::Arc;

use super::tables::{GoalId, TableId};
use crate::diagnostic::Site;
use crate::procedure::Attached;

/// A procedure whose calls and answers are kept in tables.
pub(crate) struct TabledProcedure {
    pub goal: GoalId,
    pub attached: Arc<Attached>,
    /// The calls, with holes for what they do not know.
    pub requests: TableId,
    pub affirmed: TableId,
    pub denied: TableId,
    /// The first statement that uses the procedure.
    pub site: Site,
}

/// What is known of the lookups that are to come.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct AccessHint {
    /// Whether they come a few at a time.
    pub rare: bool,
    /// For lookups that know every argument, the one in which they mostly differ.
    pub varying: Option<usize>,
}

/// Where to ask for a predicate's rows with some arguments known, and where to find them.
#[derive(Clone)]
pub(crate) struct Access {
    pub goal: GoalId,
    pub answers: TableId,
    /// The table of demands, and the argument for each of its columns.
    pub demands: Option<(TableId, Vec<usize>)>,
    /// The argument for each column of the answers.
    pub columns: Vec<usize>,
}
