//! A rule engine: SNePSLOG on semi-naive Datalog, with attached Rust procedures.

#[cfg(feature = "cli")]
pub mod cli;
mod compile;
mod diagnostic;
mod eval;
mod kb;
pub mod limits;
mod plugins;
mod procedure;
mod syntax;
pub mod table;
mod term;

pub use diagnostic::{Diagnostic, Error, ErrorKind, Result, Severity, Site};
pub use kb::{Answer, AnswerIter, Answers, Ending, Event, IntoRow, KnowledgeBase, Outcome, Reply, Script};
pub use procedure::{Argument, Call, Command, Failure, Invocation, Mode, Procedure, Rows, Signature, Stop};
pub use procedure::{IntoProcedure, Parameter, Returned};
pub use term::{Fold, Form, FromTerm, Number, Term, TermId, Value};
