//! Keeping a rule's arithmetic the same whatever the question.
//!
//! Where only a procedure's last resort can bind a variable, that value may be rounded, and would fail
//! the same call made forwards. So a question must not pass it in: the call computes a copy, and the two are compared.

use std::sync::{Arc, LazyLock};

use super::{Body, Lowering};
use crate::compile::clause::Literal;
use crate::compile::modes::call_mode;
use crate::compile::pattern::{Pattern, Vars};
use crate::compile::variant::surely_bound;
use crate::procedure::{Attached, Call, Mode, Procedure, Signature, Stop};

static ONE_WAY: LazyLock<Arc<Attached>> =
    LazyLock::new(|| Arc::new(Attached { signature: OneWay.signature(), procedure: Box::new(OneWay) }));

struct OneWay;

impl Procedure for OneWay {
    fn signature(&self) -> Signature {
        Signature::new("Equal", [Mode::new("+-").single()]).never_fails()
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        call.answer([call.argument(0)]);
        Ok(())
    }
}

impl Lowering<'_> {
    pub(super) fn pin_inverses(&mut self, body: &mut Body) {
        if !body.iter().any(|literal| matches!(literal, Literal::Call { .. })) {
            return;
        }
        let mut bound = Vars::new();
        loop {
            bound = surely_bound(body, bound);
            let is_inverse =
                |literal: &&mut Literal| call_mode(literal, &bound).is_some() && !literal.vars().is_subset(&bound);
            let Some(Literal::Call { args, .. }) = body.iter_mut().find(is_inverse) else { return };
            let mut copies = Vec::new();
            for arg in args.iter_mut().filter(|arg| !arg.is_known(&bound)) {
                let copy = self.scope.fresh();
                copies.push((copy, std::mem::replace(arg, copy.into())));
            }
            for (copy, written) in copies {
                let (predicate, attached) = (self.predicates.helper(2), Arc::clone(&ONE_WAY));
                body.push(Literal::Call {
                    predicate,
                    attached,
                    args: vec![Pattern::from(copy), written],
                    denied: false,
                });
                bound.insert(copy);
            }
        }
    }
}
