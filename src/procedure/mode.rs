//! The ways in which a procedure may be called.

use super::kernel::Kernel;
use crate::term::Decimal;

/// What a mode asks of one argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    Known,
    Computed,
    Pattern,
}

/// One way to call a procedure, written with a character for each argument.
///
/// | character | the argument |
/// |---|---|
/// | `+` | is known |
/// | `-` | is computed by the procedure |
/// | `?` | may be known, unknown or hold holes, as `class(_)` does; each answer fills it in |
#[derive(Clone, Debug)]
pub struct Mode {
    pub(crate) spelling: String,
    pub(crate) single: bool,
    pub(crate) last_resort: bool,
    pub(crate) gives_numbers: bool,
    pub(crate) kernel: Option<Kernel>,
}

impl Mode {
    /// A mode such as `"++-"`, which may give any number of answers.
    pub fn new(spelling: &str) -> Self {
        Self { spelling: spelling.to_owned(), single: false, last_resort: false, gives_numbers: false, kernel: None }
    }

    /// Promises at most one answer for a call, so that the planner may call it early.
    pub fn single(mut self) -> Self {
        self.single = true;
        self
    }

    /// Has the mode used only where nothing else can bind its outputs. This suits an inverse that
    /// rounds, or that has infinitely many answers for some inputs.
    pub fn last_resort(mut self) -> Self {
        self.last_resort = true;
        self
    }

    /// Promises that all that the mode computes is numbers. A rule that calls it can then run on all threads.
    pub fn gives_numbers(mut self) -> Self {
        self.gives_numbers = true;
        self
    }

    /// Gives a shortcut for a mode with one `-`: a function from the `+` arguments, in order, to the one answer.
    ///
    /// The engine may run it in place of [`Procedure::call`](super::Procedure::call), on many rows at once and many
    /// times as fast, so the two must agree. `call` is left the rows for which it gives `None`, and those with an
    /// argument that is no [`Decimal`]. This implies [`gives_numbers`](Self::gives_numbers).
    pub fn computes<const N: usize>(
        mut self,
        function: impl Fn([Decimal; N]) -> Option<Decimal> + Send + Sync + 'static,
    ) -> Self {
        self.kernel = Some(Kernel::computing(function));
        self.gives_numbers()
    }

    /// Like [`computes`](Self::computes), for a mode that knows every argument: the function says whether the
    /// instance is true or false.
    pub fn tests<const N: usize>(
        mut self,
        function: impl Fn([Decimal; N]) -> Option<bool> + Send + Sync + 'static,
    ) -> Self {
        self.kernel = Some(Kernel::testing(function));
        self
    }

    /// Whether the kernel, if there is one, takes the known arguments and gives the others.
    pub(crate) fn fits_kernel(&self) -> bool {
        let count = |wanted| self.bindings().filter(|&binding| binding == wanted).count();
        let counts = [Binding::Known, Binding::Computed, Binding::Pattern].map(count);
        self.kernel.as_ref().is_none_or(|kernel| kernel.inputs > 0 && counts == [kernel.inputs, kernel.outputs, 0])
    }

    #[inline]
    pub(crate) fn bindings(&self) -> impl ExactSizeIterator<Item = Binding> + '_ {
        self.spelling.bytes().map(|byte| match byte {
            b'+' => Binding::Known,
            b'?' => Binding::Pattern,
            _ => Binding::Computed,
        })
    }
}

impl From<&str> for Mode {
    fn from(spelling: &str) -> Self {
        Self::new(spelling)
    }
}
