//! How far one rule has got: its plans, the rows that it has not seen, and what it has made.

use crate::compile::{Literal, Rule};
use crate::eval::exec::Plans;
use crate::eval::storage::{Table, Tables};
use crate::term::TermId;
use crate::tuning::Thresholds;

/// Rows for each of some positions in a rule's body, end to end.
#[derive(Default)]
pub(super) struct Inbox(pub Vec<(usize, Vec<TermId>)>);

impl Inbox {
    pub fn at(&mut self, position: usize) -> &mut Vec<TermId> {
        let slot = self.0.iter().position(|&(other, _)| other == position).unwrap_or_else(|| {
            self.0.push((position, Vec::new()));
            self.0.len() - 1
        });
        &mut self.0[slot].1
    }
}

/// What a rule has made.
#[derive(Clone, Copy, Default)]
pub(super) struct Output {
    pub rows: usize,
    /// The last round in which it made any, and the atom whose new rows it then ran on.
    pub round: usize,
    pub delta: Option<usize>,
}

pub(super) struct RuleState {
    pub plans: Plans,
    /// The unseen rows of each atom. `None` means that the rule must run on all rows. After rows were
    /// overdeleted, it also has the changed rows of complete tables and, past the body, heads to rederive.
    pub inbox: Option<Inbox>,
    /// The rows that have come to its complete tables since it ran.
    pub late: Inbox,
    /// Whether one of its tables has lost rows since it ran, which may still be in the inbox.
    pub may_have_gone_rows: bool,
    pub has_run: bool,
    /// Whether it belongs to the running stage.
    pub is_running: bool,
    pub output: Output,
    /// What it has taken since its contest was entered.
    pub effort: usize,
    /// Whether a contest's other way would do without it.
    pub is_contested: bool,
}

impl RuleState {
    pub fn new(rule: &Rule) -> Self {
        Self {
            plans: Plans::new(rule),
            inbox: None,
            late: Inbox::default(),
            may_have_gone_rows: false,
            has_run: false,
            is_running: false,
            output: Output::default(),
            effort: 0,
            is_contested: false,
        }
    }

    pub fn has_work(&self) -> bool {
        self.inbox.as_ref().is_none_or(|inbox| !inbox.0.is_empty())
    }

    /// Where to put this many more rows of a table, unless running the rule afresh is the cheaper way.
    pub fn room(
        &mut self,
        position: usize,
        rows: usize,
        table: &Table,
        thresholds: &Thresholds,
    ) -> Option<&mut Vec<TermId>> {
        let most = thresholds.inbox_cells.max(table.len() * table.width() / 8);
        self.inbox.take_if(|inbox| inbox.at(position).len() + rows * table.width() > most);
        Some(self.inbox.as_mut()?.at(position))
    }

    /// Puts rows of a table in the inbox, on the same terms.
    pub fn post(&mut self, position: usize, cells: &[TermId], table: &Table, thresholds: &Thresholds) {
        if let Some(room) = self.room(position, cells.len() / table.width(), table, thresholds) {
            room.extend(cells);
        }
    }

    /// Empties the inbox, and returns what it held, less the unseen rows that their tables no longer have.
    #[inline]
    pub fn take_inbox(&mut self, rule: &Rule, tables: &Tables) -> Option<Inbox> {
        let may_have_gone_rows = std::mem::take(&mut self.may_have_gone_rows);
        let mut inbox = self.inbox.replace(Inbox::default())?;
        for (position, unseen) in inbox.0.iter_mut().filter(|_| may_have_gone_rows) {
            if let Some(Literal::Atom(atom)) = rule.body.get(*position) {
                let table = &tables[atom.relation];
                *unseen =
                    unseen.chunks_exact(table.width()).filter(|row| table.contains(row)).flatten().copied().collect();
            }
        }
        Some(inbox)
    }

    /// Leaves it with no work, and nothing to answer for.
    pub fn retire(&mut self) {
        self.inbox = Some(Inbox::default());
        self.late = Inbox::default();
        self.has_run = false;
    }
}
