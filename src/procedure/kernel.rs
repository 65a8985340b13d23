//! Kernels: a mode's work on numbers in machine words, for many calls at once.

use std::fmt;
use std::sync::Arc;

use crate::term::{Decimal, Number, TermId, Terms};

/// What a kernel has made of a run of calls.
#[derive(Default)]
pub(crate) struct Results {
    /// For each call, the number that it gives, or else one of the three constants.
    pub ids: Vec<TermId>,
    /// The numbers that must be interned, each with its call. Until they are, those calls are [`Self::UNDONE`].
    pub long_numbers: Vec<(usize, Number)>,
}

impl Results {
    /// The call is left to the procedure itself.
    pub const UNDONE: TermId = TermId::HOLE;
    pub const TRUE: TermId = TermId(0);
    /// No number is negated, so no result can be taken for this.
    pub const FALSE: TermId = TermId(1);

    #[inline]
    pub fn of_test(holds: bool) -> TermId {
        if holds { Self::TRUE } else { Self::FALSE }
    }
}

type Run = dyn Fn(&[TermId], &Terms, &mut Results) + Send + Sync;
type RunOne = dyn Fn(&[TermId], &Terms) -> Option<TermId> + Send + Sync;

/// A loop over calls, into which the user's function is inlined.
#[derive(Clone)]
pub(crate) struct Kernel {
    /// How many arguments the function takes, and how many it gives.
    pub inputs: usize,
    pub outputs: usize,
    run: Arc<Run>,
    run_one: Arc<RunOne>,
}

impl Kernel {
    pub fn computing<const N: usize>(
        function: impl Fn([Decimal; N]) -> Option<Decimal> + Send + Sync + 'static,
    ) -> Self {
        let function = Arc::new(function);
        let shared = Arc::clone(&function);
        let run_one =
            move |arguments: &[TermId], terms: &Terms| terms.inline_number(shared(decimals(arguments, terms)?)?);
        let run = move |arguments: &[TermId], terms: &Terms, results: &mut Results| {
            let Results { ids, long_numbers } = results;
            ids.extend(arguments.chunks_exact(N).enumerate().map(|(call, arguments)| {
                let Some(number) = decimals(arguments, terms).and_then(&*function) else { return Results::UNDONE };
                terms.inline_number(number).unwrap_or_else(|| {
                    long_numbers.push((call, number.into()));
                    Results::UNDONE
                })
            }));
        };
        Self { inputs: N, outputs: 1, run: Arc::new(run), run_one: Arc::new(run_one) }
    }

    pub fn testing<const N: usize>(function: impl Fn([Decimal; N]) -> Option<bool> + Send + Sync + 'static) -> Self {
        let function = Arc::new(function);
        let shared = Arc::clone(&function);
        let run_one =
            move |arguments: &[TermId], terms: &Terms| shared(decimals(arguments, terms)?).map(Results::of_test);
        let run = move |arguments: &[TermId], terms: &Terms, results: &mut Results| {
            results.ids.extend(arguments.chunks_exact(N).map(|arguments| {
                decimals(arguments, terms).and_then(&*function).map_or(Results::UNDONE, Results::of_test)
            }));
        };
        Self { inputs: N, outputs: 0, run: Arc::new(run), run_one: Arc::new(run_one) }
    }

    /// Fills the empty `results` from the known arguments of each call, which lie end to end.
    #[inline]
    pub fn run(&self, arguments: &[TermId], terms: &Terms, results: &mut Results) {
        (self.run)(arguments, terms, results);
    }

    /// The result of a lone call, unless it is left undone or must be interned.
    #[inline]
    pub fn run_one(&self, arguments: &[TermId], terms: &Terms) -> Option<TermId> {
        (self.run_one)(arguments, terms)
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kernel").field("inputs", &self.inputs).field("outputs", &self.outputs).finish_non_exhaustive()
    }
}

#[inline(always)]
fn decimals<const N: usize>(arguments: &[TermId], terms: &Terms) -> Option<[Decimal; N]> {
    let mut decimals = [Decimal::default(); N];
    for (decimal, &id) in decimals.iter_mut().zip(arguments) {
        *decimal = terms.decimal_value(id)?;
    }
    Some(decimals)
}
