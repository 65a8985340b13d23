//! The codes of this plugin's errors, warnings and notes. `docs/codes.md` says what each means.

use belfrog::Code;

pub const MALFORMED_NETWORK: Code = Code::new("malformed-network");
pub const INVALID_PROBABILITY: Code = Code::new("invalid-probability");
pub const INVALID_STATES: Code = Code::new("invalid-states");
pub const INVALID_ROWS: Code = Code::new("invalid-rows");
pub const NETWORK_STRUCTURE: Code = Code::new("network-structure");
pub const NO_BELIEF: Code = Code::new("no-belief");
pub const NOT_AN_EVENT: Code = Code::new("not-an-event");
pub const CONTRADICTORY_WORLD: Code = Code::new("contradictory-world");
pub const IGNORED_EVIDENCE: Code = Code::new("ignored-evidence");
pub const IMPOSSIBLE_EVIDENCE: Code = Code::new("impossible-evidence");
pub const PROBABILITY_UNDERFLOW: Code = Code::new("probability-underflow");
pub const UNKNOWN_VALUE: Code = Code::new("unknown-value");
pub const NOT_CONVERGED: Code = Code::new("not-converged");
pub const NETWORK_LIMIT: Code = Code::limit("network-limit");
