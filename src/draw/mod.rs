//! Pictures, as SVG or as DOT.
//!
//! `rules`, `network` and `proof` each make a [`Graph`], which `layout` arranges and `svg` or `dot` writes.
//! `posterior` makes a chart.

mod canvas;
mod dot;
mod graph;
mod labels;
mod layout;
pub(crate) mod network;
pub(crate) mod posterior;
pub(crate) mod proof;
pub(crate) mod rules;
mod style;
mod svg;

use graph::Graph;

/// Something that can be written in both formats.
pub(crate) trait Picture {
    fn svg(&self) -> String;
    fn dot(&self) -> String;
}

impl Picture for Graph {
    fn svg(&self) -> String {
        svg::graph(self)
    }

    fn dot(&self) -> String {
        dot::graph(self)
    }
}
