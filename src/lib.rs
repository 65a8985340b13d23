//! A rule engine: SNePSLOG on semi-naive Datalog, with attached Rust procedures.
//!
//! Tell a [`KnowledgeBase`] facts and rules, attach Rust code that the rules may call, and ask questions.
//!
//! ```
//! let mut kb = belfrog::KnowledgeBase::new();
//! kb.register_fn("Upper", |text: &str| text.to_uppercase())?;
//! kb.add_facts("Eats", [("heron", "frog"), ("frog", "fly")])?;
//! kb.tell(
//!     "all(x,y)(Eats(x,y) => Above(x,y)).
//!      all(x,y,z)({Above(x,y), Eats(y,z)} &=> Above(x,z)).",
//! )?;
//!
//! let answers = kb.ask_with("Above(?hunter,?prey) and Upper(?prey,?loud)", [("hunter", "heron")])?;
//! let prey: Vec<String> = answers.iter().map(|answer| answer.get("loud")).collect::<Result<_, _>>()?;
//! assert_eq!(prey, ["FLY", "FROG"]);
//! # Ok::<(), belfrog::Error>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | assert facts and rules | [`KnowledgeBase::tell`], [`KnowledgeBase::load`], [`KnowledgeBase::add_facts`] |
//! | ask | [`KnowledgeBase::ask`], [`KnowledgeBase::ask_with`], [`Answers`] |
//! | attach code | [`KnowledgeBase::register_fn`], [`Procedure`], [`Command`] |
//! | pass terms in and out | [`Value`], [`Term`], [`Number`] |
//! | check and format rule files | [`KnowledgeBase::check`], [`Checker`], [`KnowledgeBase::format`] |
//! | bound or stop the work | [`Limits`], [`limits`], [`Handle`] |
//! | let text use files | [`KnowledgeBase::set_file_access`] |
//! | report a fault | [`Error`], [`Diagnostic`] |
//!
//! The library never prints or exits, and a knowledge base stays usable after any error. The default
//! feature `cli` adds `belfrog::cli::main`, which is the whole command line. The manual, with the rule
//! language, is in the repository's `docs/` folder.

mod check;
#[cfg(feature = "cli")]
pub mod cli;
mod compile;
mod data;
mod diagnostic;
#[cfg(feature = "cli")]
mod draw;
mod eval;
mod explain;
pub mod host;
mod kb;
pub mod limits;
mod plugins;
mod procedure;
mod syntax;
mod term;
mod tuning;
mod watch;

/// Data files, as people and spreadsheets save them.
pub mod table {
    pub use crate::data::{Clauses, Header, Notation, Reading, Record, Records, Survey, Table, is_placeholder};
}

pub use check::{Checker, Faults};
pub use diagnostic::{Code, Diagnostic, Error, ErrorKind, Result, Severity, Site};
pub use eval::{ProcedureProfile, Profile, StatementProfile};
pub use explain::{Miss, Proof, Reason, Step};
pub use host::{FileAccess, Host};
pub use kb::{
    Answer, AnswerIter, Answers, Contradiction, Contradictions, Ending, Event, Hypothesis, IntoRow, KnowledgeBase,
    Label, Outcome, Reply, Script,
};
pub use limits::Limits;
pub use procedure::{
    Account, Argument, Call, Command, Failure, Invocation, Law, Library, Mode, Procedure, Rows, Signature, Stop,
};
pub use procedure::{Conclusion, Definition, IntoProcedure, Parameter, Piece, Returned, Slope};
pub use term::{Fold, Form, FromTerm, Number, Term, TermId, Value};
pub use tuning::{Engine, Pass};
pub use watch::Handle;

/// Runs the manual's Rust examples as doctests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/procedures.md")]
struct Manual;
