//! Running a procedure's `explain` as if it were a procedure, so that it may read and wait.

use std::sync::Arc;

use super::Procedure;
use super::account::Account;
use super::call::Call;
use super::mode::Mode;
use super::registry::Attached;
use super::signature::Signature;
use super::stop::Stop;
use crate::term::TermId;

/// A procedure that answers with another's account, so that explaining reads as calling does. It has
/// two more arguments: each item's number, negated for a remark, and the item.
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
        let modes = vec![Mode::new(&("+".repeat(signature.arity()) + "--"))];
        Signature { modes, ascending: Vec::new(), law: None, reads_for_itself: false, ..signature }
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let mut account = Account::default();
        let explain = if self.denied { Procedure::explain_false } else { Procedure::explain };
        explain(&*self.explained.procedure, call, &mut account)?;
        call.outcome.outputs.clear();
        call.outcome.answers = 0;
        call.outcome.notes.clear();
        for (number, item) in (0..).map_while(TermId::natural).zip(account.items) {
            call.answer([number.negated_if(item.is_remark).into(), item.term]);
        }
        Ok(())
    }
}
