//! Boxes and arrows, before they have places.

use super::style::{ArrowStyle, Tone};
use crate::diagnostic::Code;
use crate::{Error, Result};

/// More than these can't be read in one picture.
pub(super) const MOST_NODES: usize = 1000;
const MOST_EDGES: usize = 4000;

/// A box.
pub(super) struct Card {
    pub title: String,
    /// Smaller text, below the title.
    pub details: Vec<String>,
    /// Probabilities, each with its label.
    pub bars: Vec<(String, Option<f64>)>,
    pub tone: &'static Tone,
}

impl Card {
    pub fn new(title: String, tone: &'static Tone) -> Self {
        Self { title, details: Vec::new(), bars: Vec::new(), tone }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    pub line: &'static ArrowStyle,
}

#[derive(Default)]
pub(crate) struct Graph {
    pub(super) title: String,
    /// Arrows run from left to right, and not downwards.
    pub(super) is_sideways: bool,
    pub(super) nodes: Vec<Card>,
    pub(super) edges: Vec<Edge>,
}

impl Graph {
    pub(super) fn check_size(nodes: usize, edges: usize) -> Result<()> {
        if nodes <= MOST_NODES && edges <= MOST_EDGES {
            return Ok(());
        }
        let message = format!(
            "this has {nodes} boxes and {edges} arrows, but a picture's limit is {MOST_NODES} and {MOST_EDGES}"
        );
        Err(Error::new(Code::SIZE_LIMIT, message).with_hint("choose a part with --of"))
    }
}
