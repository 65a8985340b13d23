//! Errors, warnings and notes as plain data, with their codes and the places in rule files that they point at.

mod code;
mod code_list;
mod did_you_mean;
mod error;
mod fix;
mod message;
mod render;
mod site;
mod source;

pub use code::{Code, ErrorKind};
pub(crate) use did_you_mean::{nearest, nearest_within};
pub use error::{Error, Result};
pub(crate) use fix::Fix;
#[cfg(feature = "cli")]
pub(crate) use fix::Target;
pub(crate) use message::Cause;
pub use message::{Diagnostic, Severity};
pub use site::Site;
pub(crate) use source::{Source, Span};
