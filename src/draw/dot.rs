//! A graph in Graphviz's language.

use unicode_width::UnicodeWidthStr;

use super::graph::{Card, Graph};
use super::labels::{lines, probability, visible};

const BAR_CELLS: usize = 12;

pub(super) fn graph(graph: &Graph) -> String {
    let direction = if graph.is_sideways { "LR" } else { "TB" };
    let mut out = format!(
        "digraph {{\n  graph [label=\"{}\", labelloc=t, rankdir={direction}, fontname=monospace];\n  \
         node [shape=box, style=\"rounded,filled\", fontname=monospace, fontsize=11];\n",
        escaped(&visible(&graph.title))
    );
    for (number, node) in graph.nodes.iter().enumerate() {
        let label = label(node);
        let tone = node.tone;
        out += &format!("  n{number} [label=\"{label}\", color=\"{}\", fillcolor=\"{}\"];\n", tone.stroke, tone.fill);
    }
    for edge in &graph.edges {
        let style = if edge.line.is_dashed { ", style=dashed" } else { "" };
        out += &format!("  n{} -> n{} [color=\"{}\"{style}];\n", edge.from, edge.to, edge.line.colour);
    }
    out + "}\n"
}

fn label(node: &Card) -> String {
    let heading = [&node.title].into_iter().chain(&node.details).flat_map(|text| lines(text));
    let mut label = heading.map(|line| escaped(&line)).collect::<Vec<_>>().join("\\n");
    let names: Vec<String> = node.bars.iter().map(|(name, _)| visible(name)).collect();
    let widest = names.iter().map(|name| name.width()).max().unwrap_or(0);
    if !names.is_empty() {
        label += "\\n";
    }
    for (name, &(_, p)) in names.iter().zip(&node.bars) {
        let filled = ((p.unwrap_or(0.0) * BAR_CELLS as f64).round() as usize).min(BAR_CELLS);
        let padding = " ".repeat(widest - name.width());
        let bar = "█".repeat(filled) + &"░".repeat(BAR_CELLS - filled);
        label += &format!("{}\\l", escaped(&format!("{name}{padding} {bar} {}", probability(p))));
    }
    label
}

/// Graphviz reads both backslash escapes and entities in a label.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
