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
//! | pass data frames in and out | [`KnowledgeBase::add_frame`], [`Answers::table`], [`table`] |
//! | ask | [`KnowledgeBase::ask`], [`KnowledgeBase::ask_with`], [`Answers`] |
//! | run statements, and get each answer | [`KnowledgeBase::run`], [`Script`], [`Event`] |
//! | explain an answer | [`KnowledgeBase::why`], [`Proof`], [`results`] |
//! | attach code | [`KnowledgeBase::register_fn`], [`Procedure`], [`procedure`] |
//! | add a statement, or a library for `load NAME` | [`Command`], [`Library`] |
//! | read a data file in a statement of your own | [`table`] |
//! | pass terms in and out | [`Value`], [`Term`], [`Number`] |
//! | check and format rule files | [`KnowledgeBase::check`], [`Checker`], [`KnowledgeBase::format`] |
//! | bound or stop the work | [`Limits`], [`limits`], [`Handle`] |
//! | choose how rules are run | [`Engine`], [`Pass`] |
//! | let text use files | [`KnowledgeBase::set_file_access`] |
//! | replace the disk, the clock or the memory gauge | [`Host`], [`KnowledgeBase::set_host`] |
//! | report a fault | [`Error`], [`Diagnostic`], [`Code`] |
//!
//! The library never prints or exits, and a knowledge base stays usable after any error. The default
//! feature `cli` adds `belfrog::cli::main`, which is the whole command line. The manual, with the rule
//! language, is in the repository's `docs/` folder.
#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

// The plugins name the crate as any other user of it does.
extern crate self as belfrog;

mod answers;
mod builtins;
mod check;
#[cfg(feature = "cli")]
pub mod cli;
mod compile;
mod context;
mod data;
mod diagnostic;
#[cfg(feature = "cli")]
pub mod draw;
#[cfg(feature = "cli")]
mod editing;
mod eval;
mod explain;
pub mod host;
mod kb;
pub mod limits;
mod plugins;
pub mod procedure;
mod script;
mod syntax;
mod term;
mod tuning;
mod watch;

/// Rows in bulk: a data file as people and spreadsheets save it, and data frames.
pub mod table {
    pub use crate::answers::AnswerTable;
    pub use crate::data::{Cell, Clauses, Codes, Column, Datum, Frame, Meaning, Table, Timestamp};
}

/// The parts of what a [`KnowledgeBase`] returns: of answers, proofs, contradictions, checks, profiles and rewritten rules.
pub mod results {
    pub use crate::answers::{AnswerIter, Contradiction, Hypothesis, Label};
    pub use crate::check::Faults;
    pub use crate::compile::{RewrittenRule, RuleGroup};
    pub use crate::diagnostic::Site;
    pub use crate::eval::{ProcedureProfile, Profile, StatementProfile};
    pub use crate::explain::{Miss, Reason, Step};
}

pub use answers::{Answer, Answers, Contradictions};
pub use check::Checker;
pub use diagnostic::{Code, Diagnostic, Error, ErrorKind, Result, Severity};
pub use explain::Proof;
pub use host::{FileAccess, Host};
pub use kb::{IntoRow, KnowledgeBase};
pub use limits::Limits;
pub use procedure::{
    Account, Argument, Call, Command, Invocation, Law, Library, Mode, Procedure, Reach, Signature, Stop,
};
pub use script::{Ending, Event, Outcome, Reply, Script};
pub use term::{Decimal, Fold, Form, FromTerm, Number, Operator, Relation, Term, Value};
pub use tuning::{Engine, Pass};
pub use watch::Handle;

/// Runs the manual's Rust examples as doctests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/procedures.md")]
#[doc = include_str!("../docs/host.md")]
#[doc = include_str!("../docs/limits.md")]
#[doc = include_str!("../docs/codes.md")]
struct Manual;
