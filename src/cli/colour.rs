//! Colours and other styles, where they are wanted.

use std::io;

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};

/// The styles of standard output. They are all plain in a pipe, or with `NO_COLOR`.
#[derive(Clone, Copy, Default)]
pub(super) struct Palette {
    pub strong: Style,
    pub faint: Style,
    pub denied: Style,
    pub prompt: Style,
}

impl Palette {
    pub fn of_stdout() -> Self {
        if AutoStream::choice(&io::stdout()) == ColorChoice::Never {
            return Self::default();
        }
        Self {
            strong: Style::new().bold(),
            faint: Style::new().dimmed(),
            denied: AnsiColor::Red.on_default(),
            prompt: AnsiColor::Green.on_default().bold(),
        }
    }
}

/// Makes styles work on a Windows console. Where they are not wanted none are written, so nothing is stripped,
/// which would also change the users' own text.
pub(super) fn adapted<S: RawStream>(stream: S) -> AutoStream<S> {
    match AutoStream::choice(&stream) {
        ColorChoice::Never => AutoStream::always_ansi(stream),
        choice => AutoStream::new(stream, choice),
    }
}
