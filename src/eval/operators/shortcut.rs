//! Answering many calls at once, by a kernel or a law that their procedure declares.

use super::store::Store;
use crate::eval::plan::{Invoke, Operand};
use crate::procedure::{Kernel, Law, Registry, Results};
use crate::term::{TermId, Terms};

/// A way to answer a step's calls without making them.
#[derive(Clone, Copy)]
pub(crate) struct Shortcut<'p> {
    call: &'p Invoke,
    way: Way<'p>,
}

#[derive(Clone, Copy)]
enum Way<'p> {
    Kernel(&'p Kernel),
    /// The instance is true where its two arguments are, or are not, the same.
    Identity {
        is_same: bool,
    },
}

impl<'p> Shortcut<'p> {
    #[inline(always)]
    pub fn of(call: &'p Invoke) -> Option<Self> {
        let signature = &call.attached.signature;
        let mode = &signature.modes[call.mode];
        let way = match (&mode.kernel, signature.law) {
            (Some(kernel), _) if kernel.outputs == call.unknowns => Way::Kernel(kernel),
            (_, Some(Law::Equality)) if mode.spelling == "++" => Way::Identity { is_same: true },
            (_, Some(Law::Inequality)) if mode.spelling == "++" => Way::Identity { is_same: false },
            _ => return None,
        };
        let needs_more = call.unknowns > 0 && (mode.last_resort || call.denied);
        (!needs_more).then_some(Self { call, way })
    }

    /// The arguments that it needs of each call.
    #[inline]
    pub fn inputs(self) -> &'p [Operand] {
        &self.call.inputs
    }

    /// The result of the calls whose rows the step drops.
    #[inline]
    pub fn rejected(self) -> TermId {
        Results::of_test(self.call.denied)
    }

    /// The result of a lone call, unless that must go the way of many.
    #[inline]
    pub fn run_one(self, inputs: &[TermId], terms: &Terms) -> Option<TermId> {
        match self.way {
            Way::Identity { is_same } => Some(Results::of_test((inputs[0] == inputs[1]) == is_same)),
            Way::Kernel(kernel) => Registry::guard(|| kernel.run_one(inputs, terms)).ok()?,
        }
    }

    /// Leaves a result for each call, from their inputs, which lie end to end.
    #[inline]
    pub fn run(self, inputs: &[TermId], store: &mut Store<'_>, results: &mut Results) {
        results.ids.clear();
        results.long_numbers.clear();
        match self.way {
            Way::Identity { is_same } => {
                let pairs = inputs.as_chunks().0.iter();
                results.ids.extend(pairs.map(|[left, right]| Results::of_test((left == right) == is_same)));
            }
            Way::Kernel(kernel) => {
                // After a panic the calls are made one by one, which tells whose fault it is and whether it counts.
                if Registry::guard(|| kernel.run(inputs, store.terms(), results)).is_err() {
                    results.ids.clear();
                    results.ids.resize(inputs.len() / kernel.inputs, Results::UNDONE);
                } else if !results.long_numbers.is_empty() {
                    store.numbers().place_all(&results.long_numbers, &mut results.ids);
                }
            }
        }
    }
}
