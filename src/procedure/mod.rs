//! All that a plugin is made of: procedures, which rules use as if they were relations, commands and libraries.
//!
//! The items that most plugins need are at the crate's root too. The built-in arithmetic, Bayesian networks and
//! generative logic use nothing that is not public.
//!
//! | to | use |
//! |---|---|
//! | attach a closure | [`IntoProcedure`], [`Parameter`], [`Returned`] |
//! | declare modes, reads and laws | [`Procedure`], [`Signature`], [`Mode`], [`Law`], [`Slope`] |
//! | answer a call, and read the knowledge base | [`Call`], [`Argument`], [`Rows`], [`TermId`] |
//! | compute on machine words | [`Mode::computes`], [`Mode::tests`], [`Decimal`] |
//! | fail a call | [`Stop`], [`Failure`] |
//! | weigh the worlds that draws and events make | [`Call::ground`], [`GroundProgram`] |
//! | take part in `why` | [`Account`], [`Basis`] |
//! | look at what was said about a predicate | [`Definition`], [`Conclusion`], [`Quorum`] |
//! | add a statement | [`Command`], [`Invocation`], [`Piece`] |
//! | add a library for `load NAME` | [`Library`] |

mod account;
mod argument;
mod cache;
mod call;
mod closure;
mod command;
mod consultation;
mod definition;
mod explainer;
mod ground;
mod grounded;
mod kernel;
mod laws;
mod library;
mod mode;
mod outcome;
mod output_file;
mod protocol;
mod read;
mod registry;
mod signature;
mod state;
mod stop;
#[cfg(test)]
mod trial;

use rayon::prelude::*;

pub(crate) use self::account::Item;
pub use self::account::{Account, Basis, StepId};
pub use self::argument::Argument;
pub(crate) use self::cache::Cache;
pub use self::call::Call;
pub use self::closure::{IntoProcedure, Parameter, Returned};
pub(crate) use self::command::Effect;
pub use self::command::{Command, Invocation, Piece, Reach};
pub use self::definition::{Conclusion, Definition};
pub(crate) use self::explainer::Explainer;
pub(crate) use self::ground::{AtomData, Detail, Root, RuleData, WorldKind};
pub use self::ground::{AtomId, Certainty, EventSources, GroundProgram, GroundRule, Member, OpenDraw, Source};
pub use self::grounded::Grounded;
pub(crate) use self::kernel::{Kernel, Results};
pub use self::laws::{Law, Slope};
pub use self::library::Library;
pub(crate) use self::mode::Binding;
pub use self::mode::Mode;
pub(crate) use self::outcome::Outcome;
pub use self::output_file::OutputFile;
pub(crate) use self::protocol::{Definitions, Need, Reader, Reading, Role, Subject};
pub use self::read::Rows;
pub(crate) use self::registry::{Attached, Loadable, Registry};
pub use self::signature::Signature;
pub(crate) use self::state::States;
pub use self::stop::{Failure, Stop};
pub use crate::term::{Decimal, Quorum, TermId};

/// Fewer calls than this are not worth waking another thread for.
const PARALLEL_CALLS: usize = 64;

/// A predicate whose instances are computed.
///
/// A procedure must be pure: its answers depend only on its arguments and on what it reads through
/// the [`Call`]. The engine may call it from any thread, in any order, and more than once.
pub trait Procedure: Send + Sync + 'static {
    /// The procedure's name, its modes and what it reads. Asked once, at registration.
    fn signature(&self) -> Signature;

    /// Answers one call, which is in one of the declared modes. Giving no answer means "unknown".
    ///
    /// # Errors
    /// [`Stop::Failed`] makes the question fail with a message that names the call, as a panic does.
    /// Pass on a read's `Stop` with `?`: the call is run again once the read can be answered.
    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop>;

    /// Answers many calls at once, with one result for each, in order.
    ///
    /// The engine uses this for a procedure that is [costly](Signature::costly), reads the knowledge
    /// base or takes patterns. By default a large batch is spread over the threads; override this
    /// where calls can share work.
    fn call_batch(&self, calls: &mut [Call<'_>]) -> Vec<Result<(), Stop>> {
        if calls.len() < PARALLEL_CALLS {
            return calls.iter_mut().map(|call| self.call(call)).collect();
        }
        calls.par_iter_mut().map(|call| self.call(call)).collect()
    }

    /// Accounts for one of the procedure's true instances, for `why`. The call has every argument,
    /// and may read as any other does; its answers are dropped. By default there is nothing to say.
    ///
    /// # Errors
    /// As for [`call`](Self::call).
    fn explain(&self, _call: &mut Call<'_>, _account: &mut Account) -> Result<(), Stop> {
        Ok(())
    }

    /// Like [`explain`](Self::explain), for an instance that the procedure has found false.
    ///
    /// # Errors
    /// As for [`call`](Self::call).
    fn explain_false(&self, _call: &mut Call<'_>, _account: &mut Account) -> Result<(), Stop> {
        Ok(())
    }
}

impl Procedure for Box<dyn Procedure> {
    fn explain(&self, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
        (**self).explain(call, account)
    }

    fn explain_false(&self, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
        (**self).explain_false(call, account)
    }

    fn signature(&self) -> Signature {
        (**self).signature()
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        (**self).call(call)
    }

    fn call_batch(&self, calls: &mut [Call<'_>]) -> Vec<Result<(), Stop>> {
        (**self).call_batch(calls)
    }
}
