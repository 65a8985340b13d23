//! A graph as SVG.

use hashbrown::HashSet;

use super::canvas::{Anchor, Canvas, Font, LINE_HEIGHT, MARGIN, at};
use super::graph::{Card, Graph};
use super::labels::{lines, probability, shortened, xml};
use super::layout::{self, Point};

const PADDING: f64 = 9.0;
const BAR_WIDTH: f64 = 90.0;
/// The reach of an arrow from a box to itself, which fits the gap beside the box.
const LOOP: f64 = 16.0;

/// A box's contents, measured.
struct MeasuredCard<'a> {
    node: &'a Card,
    heading: Vec<(String, Font)>,
    bars: Vec<(String, Option<f64>)>,
    /// The width of the bars' labels.
    label_width: f64,
    size: Point,
}

impl<'a> MeasuredCard<'a> {
    fn new(node: &'a Card, least_height: f64) -> Self {
        let font = if node.bars.is_empty() && node.details.is_empty() { Font::Plain } else { Font::Title };
        let mut heading: Vec<_> = lines(&node.title).into_iter().map(|line| (line, font)).collect();
        heading.extend(node.details.iter().flat_map(|detail| lines(detail)).map(|line| (line, Font::Small)));
        let bars: Vec<_> = node.bars.iter().map(|(label, p)| (shortened(label, 32), *p)).collect();
        let label_width = widest(bars.iter().map(|(label, _)| Font::Small.width(label) + 6.0));
        let row_width =
            widest(bars.iter().map(|&(_, p)| label_width + BAR_WIDTH + 6.0 + Font::Small.width(&probability(p))));
        let width = widest(heading.iter().map(|(line, font)| font.width(line))).max(row_width);
        let size = [
            width + 2.0 * PADDING,
            least_height.max((heading.len() + bars.len()) as f64 * LINE_HEIGHT + 1.5 * PADDING),
        ];
        Self { node, heading, bars, label_width, size }
    }

    fn draw(&self, canvas: &mut Canvas, centre: Point) {
        let [left, top] = [0, 1].map(|axis| centre[axis] - self.size[axis] / 2.0);
        let tone = self.node.tone;
        canvas.add(&format!("<g><title>{}</title>", xml(&self.node.title)));
        canvas.rectangle(
            [left, top],
            self.size,
            &format!("rx=\"5\" fill=\"{}\" stroke=\"{}\"", tone.fill, tone.stroke),
        );
        let middle_row = (self.heading.len() + self.bars.len()) as f64 / 2.0 - 0.5;
        let mut rows = (0..).map(|row| centre[1] + (f64::from(row) - middle_row) * LINE_HEIGHT);
        for ((line, font), y) in self.heading.iter().zip(&mut rows) {
            canvas.text(line, [centre[0], y], *font, Anchor::Middle);
        }
        for ((label, p), y) in self.bars.iter().zip(rows) {
            let x = left + PADDING + self.label_width;
            canvas.text(label, [left + PADDING, y], Font::Small, Anchor::Start);
            canvas.rectangle([x, y - 5.0], [BAR_WIDTH, 10.0], "fill=\"white\" stroke=\"#cbd1da\" stroke-width=\"0.6\"");
            canvas.rectangle([x, y - 5.0], [BAR_WIDTH * p.unwrap_or(0.0), 10.0], &format!("fill=\"{}\"", tone.stroke));
            canvas.text(&probability(*p), [x + BAR_WIDTH + 6.0, y], Font::Small, Anchor::Start);
        }
        canvas.add("</g>");
    }
}

fn widest(widths: impl Iterator<Item = f64>) -> f64 {
    widths.fold(0.0, f64::max)
}

pub(super) fn graph(graph: &Graph) -> String {
    let mut canvas = Canvas::default();
    let top = canvas.heading(&graph.title);
    let turned = |[x, y]: Point| if graph.is_sideways { [y, x] } else { [x, y] };
    let place = |point: Point| [turned(point)[0] + MARGIN, turned(point)[1] + top];

    // A box is tall enough for the heads of the arrows at its side.
    let mut heights = vec![0.0; graph.nodes.len()];
    if graph.is_sideways {
        for edge in &graph.edges {
            heights[edge.to] += 9.0;
        }
    }
    let cards: Vec<MeasuredCard<'_>> =
        graph.nodes.iter().zip(heights).map(|(node, height)| MeasuredCard::new(node, height)).collect();
    let (loops, edges): (Vec<_>, Vec<_>) = graph.edges.iter().copied().partition(|edge| edge.from == edge.to);
    let sizes: Vec<Point> = cards.iter().map(|card| turned(card.size)).collect();
    let layout = layout::arrange(&sizes, &edges.iter().map(|edge| (edge.from, edge.to)).collect::<Vec<_>>());

    for (edge, route) in edges.iter().zip(&layout.routes) {
        let mut steps = format!("M{}L{}", at(place(route[0])), at(place(route[1])));
        for stretch in route[1..].windows(3).step_by(2) {
            let from = stretch[0];
            let to = stretch[1];
            let middle = (stretch[0][1] + stretch[1][1]) / 2.0;
            let [a, b, c, d] = [[from[0], middle], [to[0], middle], to, stretch[2]].map(place).map(at);
            steps += &format!("C{a} {b} {c}L{d}");
        }
        canvas.arrow(&steps, [route[route.len() - 2], route[route.len() - 1]].map(place), edge.line);
    }
    for edge in loops {
        let [x, y] = layout.centres[edge.from];
        let size = sizes[edge.from];
        let side = x - size[0] / 2.0;
        let [a, b, c, d, e] = [(0.0, 8.0), (LOOP, 10.0), (LOOP, -8.0), (6.0, -8.0), (0.0, -8.0)]
            .map(|(out, along)| place([side - out, y + along]));
        canvas.arrow(&format!("M{}C{} {} {}L{}", at(a), at(b), at(c), at(d), at(e)), [d, e], edge.line);
    }
    for (card, &centre) in cards.iter().zip(&layout.centres) {
        card.draw(&mut canvas, place(centre));
    }
    canvas.cover(place(layout.size));
    legend(&mut canvas, graph);
    canvas.finish(&graph.title)
}

/// Shows once each kind of box and of arrow that has a meaning.
fn legend(canvas: &mut Canvas, graph: &Graph) {
    let y = canvas.reach[1] + 1.75 * LINE_HEIGHT;
    let mut x = MARGIN;
    let mut shown: HashSet<&str> = HashSet::from([""]);
    for card in &graph.nodes {
        let tone = card.tone;
        if shown.insert(tone.meaning) {
            let style = format!("rx=\"3\" fill=\"{}\" stroke=\"{}\"", tone.fill, tone.stroke);
            canvas.rectangle([x, y - 6.0], [22.0, 12.0], &style);
            x += caption(canvas, tone.meaning, [x, y]);
        }
    }
    for edge in &graph.edges {
        if shown.insert(edge.line.meaning) {
            let ends = [[x, y], [x + 22.0, y]];
            canvas.arrow(&format!("M{}L{}", at(ends[0]), at(ends[1])), ends, edge.line);
            x += caption(canvas, edge.line.meaning, [x, y]);
        }
    }
}

/// Writes a meaning beside its sample, and returns the width of both.
fn caption(canvas: &mut Canvas, meaning: &str, [x, y]: Point) -> f64 {
    canvas.text(meaning, [x + 28.0, y], Font::Small, Anchor::Start);
    Font::Small.width(meaning) + 46.0
}
