//! Why inference gives no answer.

use belfrog::procedure::Failure;
use belfrog::{Code, Error, Stop, Term};
use bytesize::ByteSize;

use crate::plugins::bayes::codes;
use crate::plugins::bayes::limits::MAX_NETWORK_CELLS;
use crate::plugins::interrupt::{Interrupt, Interrupted};

pub(super) const FEWER: &str = "only the ancestors of the question and the evidence count, so ask about fewer events, or remove links; `BelSampled` estimates probabilities at any width";

#[derive(Debug)]
pub enum Refusal {
    /// It would need at least this many cells, which is past the limit.
    TooWide(f64),
    /// It would visit this many cells, which is more than the caller has allowed.
    Costly(f64),
    /// It would need this many bytes, and the memory limit does not leave them.
    NoRoom(usize, Box<Error>),
    Interrupted,
}

impl From<Interrupted> for Refusal {
    fn from(_: Interrupted) -> Self {
        Self::Interrupted
    }
}

/// Asks for room for this many more cells of type `T`.
pub fn reserve<T>(cells: usize, interrupt: &Interrupt<'_>) -> Result<(), Refusal> {
    let bytes = cells.saturating_mul(size_of::<T>());
    interrupt.check_memory(bytes).map_err(|error| Refusal::NoRoom(bytes, error.into()))
}

impl Refusal {
    pub fn about<'a>(self, subject: impl Into<Option<Term<'a>>>) -> Stop {
        self.with_hint(subject.into(), FEWER)
    }

    pub fn with_hint(self, subject: Option<Term<'_>>, hint: &str) -> Stop {
        let subject = subject.filter(|subject| !subject.has_holes());
        let around = subject.map(|subject| format!(" around {subject}")).unwrap_or_default();
        let start = format!("the network{around} is too wide: exact inference needs tables of at least");
        let gibibytes = |cells: f64| cells * size_of::<f64>() as f64 / f64::from(1 << 30);
        match self {
            Self::TooWide(cells) | Self::Costly(cells) => {
                let needed = format!("{cells:.0} cells ({:.1} GiB)", gibibytes(cells));
                let limit = format!("{MAX_NETWORK_CELLS} cells ({} GiB)", gibibytes(MAX_NETWORK_CELLS as f64));
                let message = format!("{start} {needed}, and the limit is {limit}");
                Failure::coded(codes::NETWORK_LIMIT, message).with_hint(hint).into()
            }
            Self::NoRoom(bytes, error) => {
                let shortage = error.diagnostic();
                let message = format!("{start} {}, so {}", ByteSize(bytes as u64), shortage.message);
                Failure::coded(Code::MEMORY_LIMIT, message).with_hint(shortage.hint.as_deref().unwrap_or(hint)).into()
            }
            Self::Interrupted => Interrupted.into(),
        }
    }
}
