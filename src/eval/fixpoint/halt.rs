//! Why a stage can't go on.

use crate::eval::fault::Fault;

pub(crate) enum Halt {
    Fault(Fault),
    /// This tabled procedure needs new kinds of read, which changes the schedule.
    Unprepared(usize),
    /// The stage's speculative rules have used up their turn.
    OutOfTurn,
    /// Rows were taken out, which the rules of earlier stages may have to give again.
    Overdeleted,
    /// Repairing what was derived would cost more than starting afresh.
    BeyondRepair,
    /// Another way has got further, and its goals and tables have taken the place of these.
    Outrun,
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}
