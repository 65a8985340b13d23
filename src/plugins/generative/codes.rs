//! The codes of this plugin's errors, warnings and notes. `docs/codes.md` says what each means.

use belfrog::Code;

pub const UNKNOWN_TABLE: Code = Code::new("unknown-table");
pub const INVALID_TABLE: Code = Code::new("invalid-table");
pub const INVALID_DATUM: Code = Code::new("invalid-datum");
pub const INVALID_QUERY: Code = Code::new("invalid-query");
pub const UNSEEN_IN_DATA: Code = Code::new("unseen-in-data");
pub const ROWS_LEFT_OUT: Code = Code::new("rows-left-out");
pub const UNMET_PREMISES: Code = Code::new("unmet-premises");
