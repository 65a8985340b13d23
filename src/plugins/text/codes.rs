//! The codes of this plugin's errors. `docs/codes.md` says what each means.

use belfrog::Code;

pub const INVALID_PATTERN: Code = Code::new("invalid-pattern");
