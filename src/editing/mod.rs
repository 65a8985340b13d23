//! What an editor asks about rule files that are being written, free of any protocol.
//!
//! A [`Workspace`] has the open buffers, and reads other files from the disk. Each [`File`] has an `index` of its
//! statements and names, and a `program` is a file with all that it loads. Colours, the outline, completion, hover,
//! references and renaming need only those. `check` and `trial` run the engine, and belong on threads of their own.

mod check;
mod colours;
mod completion;
mod disk;
mod file;
mod fixes;
mod hover;
mod index;
mod outline;
mod program;
mod rename;
mod symbols;
mod thinning;
mod trial;
mod workspace;

pub(crate) use check::{Experience, Finding, Report, check};
pub(crate) use colours::{Colour, Coloured, colours};
pub(crate) use completion::{Offer, OfferKind, completions};
pub(crate) use file::{Edit, File, FileEdits, Home, Place};
pub(crate) use fixes::cures;
pub(crate) use hover::{Block, hover};
pub(crate) use outline::{Heading, HeadingKind, outline};
pub(crate) use rename::{renamable, rename};
pub(crate) use symbols::{Breadth, definitions, references};
pub(crate) use trial::{Question, questions, try_out};
pub(crate) use workspace::Workspace;
