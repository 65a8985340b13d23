//! Running a procedure's `explain` as if it were a procedure, so that it may read and wait.

use std::sync::Arc;

use super::Procedure;
use super::account::Account;
use super::call::Call;
use super::mode::Mode;
use super::registry::Attached;
use super::signature::Signature;
use super::stop::Stop;

/// A procedure that answers with another's account, so that explaining reads as calling does. It has
/// three more arguments: each item's number, its kind and its term.
pub(crate) struct Explainer {
    explained: Arc<Attached>,
    denied: bool,
}

impl Explainer {
    pub fn attach(explained: Arc<Attached>, denied: bool) -> Arc<Attached> {
        let explainer = Self { explained, denied };
        Arc::new(Attached { signature: explainer.signature(), procedure: Box::new(explainer) })
    }
}

impl Procedure for Explainer {
    fn signature(&self) -> Signature {
        let signature = self.explained.signature.clone();
        let modes = vec![Mode::new(&("+".repeat(signature.arity()) + "---"))];
        Signature { modes, ascending: Vec::new(), law: None, reads_for_itself: false, explains: true, ..signature }
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let mut account = Account::default();
        let explain = if self.denied { Procedure::explain_false } else { Procedure::explain };
        explain(&*self.explained.procedure, call, &mut account)?;
        call.outcome.outputs.clear();
        call.outcome.answers = 0;
        call.outcome.notes.clear();
        for (number, (kind, term)) in account.items.into_iter().enumerate() {
            call.answer([number.into(), kind.into(), term]);
        }
        Ok(())
    }
}
