//! Procedures that compute one argument from the others, or test it where it is given.

use std::borrow::Cow;

use belfrog::{Call, Mode, Number, Procedure, Signature, Stop};

/// A procedure that is a signature and a closure.
pub struct Function<Body> {
    signature: Signature,
    body: Body,
}

impl<Body: Fn(&mut Call<'_>) -> Result<(), Stop>> Function<Body> {
    pub fn new(signature: Signature, body: Body) -> Self {
        Self { signature, body }
    }
}

impl<Body: Fn(&mut Call<'_>) -> Result<(), Stop> + Send + Sync + 'static> Procedure for Function<Body> {
    fn signature(&self) -> Signature {
        self.signature.clone()
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        (self.body)(call)
    }
}

/// A signature with its help, named as `usage` starts.
pub fn described(usage: &str, meaning: &str, modes: impl IntoIterator<Item = Mode>) -> Signature {
    let name = usage.split_once('(').map_or(usage, |(name, _)| name);
    Signature::new(name, modes).help(usage, meaning)
}

/// The modes that compute a result from this many arguments, and that test it.
pub fn forward_modes(inputs: usize) -> [Mode; 2] {
    ["-", "+"].map(|result| Mode::new(&("+".repeat(inputs) + result)).single())
}

/// Like [`forward_modes`], for a result that is a number.
pub fn number_modes(inputs: usize) -> [Mode; 2] {
    let [result, test] = forward_modes(inputs);
    [result.gives_numbers(), test]
}

/// Gives the argument at `position` its value, or tests it. As for `Sum`, only a number can be a wrong number.
#[inline]
pub fn give_number(call: &mut Call<'_>, position: usize, value: impl Into<Number>) {
    if call.argument(position).is_hole() {
        call.answer([value.into()]);
    } else if let Some(given) = call.get::<Number>(position) {
        call.decide(given == value.into());
    }
}

/// Like [`give_number`], for text.
#[inline]
pub fn give_text(call: &mut Call<'_>, position: usize, text: &str) {
    /// A few calls that build texts of this length take much memory.
    const LONG_BYTES: usize = 4096;

    if let Some(given) = call.get::<Cow<'_, str>>(position) {
        call.decide(given == text);
    } else if call.argument(position).is_hole() && !(text.len() > LONG_BYTES && call.should_stop()) {
        call.answer([text]);
    }
}

/// A whole number, or the nearest `i32` to it. No text or calendar is so long that the difference shows.
#[inline]
pub fn clamped_whole(call: &Call<'_>, position: usize) -> Option<i32> {
    call.get::<Number>(position).as_ref().and_then(clamped)
}

/// Like [`clamped_whole`], for a number in hand.
#[inline]
pub fn clamped(number: &Number) -> Option<i32> {
    let fitting = number.to_i64().and_then(|whole| i32::try_from(whole).ok());
    fitting.or_else(|| number.is_whole().then(|| if *number < Number::ZERO { i32::MIN } else { i32::MAX }))
}
