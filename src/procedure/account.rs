//! A procedure's part in a proof.

use std::sync::Arc;

use super::{Argument, Attached, Call, Mode, Procedure, Signature, Stop};
use crate::term::TermId;

/// What a procedure says of one of its instances, in [`Procedure::explain`] or [`Procedure::explain_false`].
#[derive(Default)]
pub struct Account {
    /// Each item, and whether it is a remark.
    items: Vec<(Argument, bool)>,
}

impl Account {
    /// Says that the instance rests on this believed formula, which the proof goes on to prove.
    pub fn because(&mut self, formula: impl Into<Argument>) {
        self.items.push((formula.into(), false));
    }

    /// Adds a line for the reader.
    pub fn remark(&mut self, text: impl Into<String>) {
        self.items.push((text.into().into(), true));
    }
}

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
        for (number, (item, is_remark)) in (0..).map_while(TermId::natural).zip(account.items) {
            call.answer([number.negated_if(is_remark).into(), item]);
        }
        Ok(())
    }
}
