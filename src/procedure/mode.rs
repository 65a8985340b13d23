//! The ways in which a procedure may be called.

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
}

impl Mode {
    /// A mode such as `"++-"`, which may give any number of answers.
    pub fn new(spelling: &str) -> Self {
        Self { spelling: spelling.to_owned(), single: false, last_resort: false }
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
