//! Joined text.

use std::borrow::Cow;

use belfrog::procedure::Failure;
use belfrog::{Call, Code, Mode, Procedure, Signature, Stop, Term};

use super::ANY_TWO;

/// The longest text that a call builds, so that a rule which keeps doubling one stops.
const MAX_JOINED_BYTES: usize = 10_000_000;

/// A few calls that build texts of this length take much memory.
const LONG_BYTES: usize = 4096;

/// `Concat(a,b,c)`: the text of `c` is that of `a` and then `b`. A number's text is how it prints.
pub struct Concat;

fn text(term: Term<'_>) -> Option<Cow<'_, str>> {
    term.as_symbol().map(Cow::from).or_else(|| Some(term.as_number()?.to_string().into()))
}

impl Procedure for Concat {
    fn signature(&self) -> Signature {
        Signature::new("Concat", ANY_TWO.map(|spelling| Mode::new(spelling).single()))
            .help("Concat(a,b,c)", "the text of c is that of a and then b")
            .never_fails()
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let [start, end, whole] = [0, 1, 2].map(|position| text(call.argument(position)));
        match (call.mode(), start.as_deref(), end.as_deref(), whole.as_deref()) {
            (0, _, Some(known), Some(whole)) | (1, Some(known), _, Some(whole)) => {
                let rest = if call.mode() == 0 { whole.strip_suffix(known) } else { whole.strip_prefix(known) };
                if let Some(rest) = rest {
                    call.answer([rest]);
                }
            }
            (2, Some(start), Some(end), _) if start.len() + end.len() > MAX_JOINED_BYTES => {
                let message = format!("the joined text is longer than the limit of {MAX_JOINED_BYTES} bytes");
                return Err(Failure::coded(Code::TERM_LIMIT, message).into());
            }
            (_, Some(start), Some(end), _) if start.len() + end.len() > LONG_BYTES && call.should_stop() => {}
            (2, Some(start), Some(end), _) => call.answer([[start, end].concat()]),
            (_, Some(start), Some(end), Some(whole)) => call.decide(whole.strip_prefix(start) == Some(end)),
            _ => {}
        }
        Ok(())
    }
}
