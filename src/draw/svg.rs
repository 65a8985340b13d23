//! SVG: a canvas, and a graph on it. All text is monospaced, so that its width is known without a font.

use unicode_width::UnicodeWidthStr;

use super::graph::{Graph, Line, Node};
use super::layout::{self, Point};
use super::text::{lines, probability, shortened, xml};

pub(super) const MARGIN: f64 = 16.0;
pub(super) const LINE_HEIGHT: f64 = 16.0;
pub(super) const INK: &str = "#1f2937";
pub(super) const FAINT_INK: &str = "#4b5563";
const PADDING: f64 = 9.0;
const BAR_WIDTH: f64 = 90.0;
/// The reach of an arrow from a box to itself, which fits the gap beside the box.
const LOOP: f64 = 16.0;

#[derive(Clone, Copy)]
pub(super) enum Font {
    Title,
    Plain,
    Small,
}

impl Font {
    fn size(self) -> f64 {
        if let Self::Small = self { 11.0 } else { 12.0 }
    }

    pub fn width(self, text: &str) -> f64 {
        text.width() as f64 * self.size() * 0.605
    }
}

/// The elements of a picture, and how far they reach.
#[derive(Default)]
pub(super) struct Canvas {
    body: String,
    reach: Point,
}

impl Canvas {
    pub fn add(&mut self, element: &str) {
        self.body.extend([element, "\n"]);
    }

    pub fn cover(&mut self, [x, y]: Point) {
        self.reach = [self.reach[0].max(x), self.reach[1].max(y)];
    }

    /// One line of text, centred on y. `anchor` is the share of it that lies left of x.
    pub fn text(&mut self, text: &str, [x, y]: Point, font: Font, anchor: f64) {
        let style = match font {
            Font::Title => " font-weight=\"bold\"".to_owned(),
            Font::Plain => String::new(),
            Font::Small => format!(" font-size=\"{}\" fill=\"{FAINT_INK}\"", font.size()),
        };
        let side = [" ", " text-anchor=\"middle\" ", " text-anchor=\"end\" "][(anchor * 2.0) as usize];
        self.add(&format!("<text{side}x=\"{x:.1}\" y=\"{:.1}\"{style}>{}</text>", y + 4.0, xml(text)));
        self.cover([x + font.width(text) * (1.0 - anchor), y + LINE_HEIGHT / 2.0]);
    }

    pub fn rectangle(&mut self, [x, y]: Point, [width, height]: Point, style: &str) {
        self.add(&format!("<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" {style}/>"));
        self.cover([x + width, y + height]);
    }

    pub fn path(&mut self, steps: &str, colour: &str, style: &str) {
        self.add(&format!("<path d=\"{steps}\" fill=\"none\" stroke=\"{colour}\" {style}/>"));
    }

    /// Writes the picture's title, and returns where the rest may start.
    pub fn heading(&mut self, title: &str) -> f64 {
        self.text(&shortened(title, 110), [MARGIN, MARGIN + LINE_HEIGHT / 2.0], Font::Title, 0.0);
        MARGIN + 2.0 * LINE_HEIGHT
    }

    pub fn finish(self, title: &str) -> String {
        let [width, height] = self.reach.map(|reach| (reach + MARGIN).ceil());
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-size=\"12\" fill=\"{INK}\" xml:space=\"preserve\" \
             font-family=\"'DejaVu Sans Mono', Menlo, Consolas, monospace\">\n\
             <title>{}</title>\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{}</svg>\n",
            xml(title),
            self.body
        )
    }

    /// An arrow along `steps`, whose last stretch is straight, from `before` to `tip`.
    fn arrow(&mut self, steps: &str, [before, tip]: [Point; 2], line: &Line) {
        let dashes = if line.is_dashed { " stroke-dasharray=\"5 3\"" } else { "" };
        self.path(steps, line.colour, &format!("stroke-width=\"1.2\"{dashes}"));
        let length = (tip[0] - before[0]).hypot(tip[1] - before[1]);
        let [dx, dy] = [0, 1].map(|axis| (tip[axis] - before[axis]) / length);
        let barb = |side: f64| at([tip[0] - 7.0 * dx + side * dy, tip[1] - 7.0 * dy - side * dx]);
        self.add(&format!("<path d=\"M{}L{}L{}z\" fill=\"{}\"/>", at(tip), barb(3.2), barb(-3.2), line.colour));
    }
}

pub(super) fn at([x, y]: Point) -> String {
    format!("{x:.1},{y:.1}")
}

/// A box's contents, measured.
struct Card<'a> {
    node: &'a Node,
    heading: Vec<(String, Font)>,
    bars: Vec<(String, Option<f64>)>,
    /// The width of the bars' labels.
    label_width: f64,
    size: Point,
}

impl<'a> Card<'a> {
    fn new(node: &'a Node, least_height: f64) -> Self {
        let font = if node.bars.is_empty() && node.details.is_empty() { Font::Plain } else { Font::Title };
        let mut heading: Vec<_> = lines(&node.title).into_iter().map(|line| (line, font)).collect();
        heading.extend(node.details.iter().flat_map(|detail| lines(detail)).map(|line| (line, Font::Small)));
        let bars: Vec<_> = node.bars.iter().map(|(label, p)| (shortened(label, 32), *p)).collect();
        let widest = |widths: &mut dyn Iterator<Item = f64>| widths.fold(0.0, f64::max);
        let label_width = widest(&mut bars.iter().map(|(label, _)| Font::Small.width(label) + 6.0));
        let row_width =
            widest(&mut bars.iter().map(|&(_, p)| label_width + BAR_WIDTH + 6.0 + Font::Small.width(&probability(p))));
        let width = widest(&mut heading.iter().map(|(line, font)| font.width(line))).max(row_width);
        let size = [
            width + 2.0 * PADDING,
            least_height.max((heading.len() + bars.len()) as f64 * LINE_HEIGHT + 1.5 * PADDING),
        ];
        Self { node, heading, bars, label_width, size }
    }

    fn draw(&self, canvas: &mut Canvas, centre: Point) {
        let ([left, top], tone) = ([0, 1].map(|axis| centre[axis] - self.size[axis] / 2.0), self.node.tone);
        canvas.add(&format!("<g><title>{}</title>", xml(&self.node.title)));
        canvas.rectangle(
            [left, top],
            self.size,
            &format!("rx=\"5\" fill=\"{}\" stroke=\"{}\"", tone.fill, tone.stroke),
        );
        let middle_row = (self.heading.len() + self.bars.len()) as f64 / 2.0 - 0.5;
        let mut rows = (0..).map(|row| centre[1] + (f64::from(row) - middle_row) * LINE_HEIGHT);
        self.heading.iter().zip(&mut rows).for_each(|((line, font), y)| canvas.text(line, [centre[0], y], *font, 0.5));
        for ((label, p), y) in self.bars.iter().zip(rows) {
            let x = left + PADDING + self.label_width;
            canvas.text(label, [left + PADDING, y], Font::Small, 0.0);
            canvas.rectangle([x, y - 5.0], [BAR_WIDTH, 10.0], "fill=\"white\" stroke=\"#cbd1da\" stroke-width=\"0.6\"");
            canvas.rectangle([x, y - 5.0], [BAR_WIDTH * p.unwrap_or(0.0), 10.0], &format!("fill=\"{}\"", tone.stroke));
            canvas.text(&probability(*p), [x + BAR_WIDTH + 6.0, y], Font::Small, 0.0);
        }
        canvas.add("</g>");
    }
}

pub(super) fn graph(graph: &Graph) -> String {
    let mut canvas = Canvas::default();
    let top = canvas.heading(&graph.title);
    let turned = |[x, y]: Point| if graph.is_sideways { [y, x] } else { [x, y] };
    let place = |point: Point| [turned(point)[0] + MARGIN, turned(point)[1] + top];

    // A box is tall enough for the heads of the arrows at its side.
    let mut heights = vec![0.0; graph.nodes.len()];
    graph.edges.iter().filter(|_| graph.is_sideways).for_each(|edge| heights[edge.to] += 9.0);
    let cards: Vec<Card<'_>> = graph.nodes.iter().zip(heights).map(|(node, height)| Card::new(node, height)).collect();
    let (loops, edges): (Vec<_>, Vec<_>) = graph.edges.iter().copied().partition(|edge| edge.from == edge.to);
    let sizes: Vec<Point> = cards.iter().map(|card| turned(card.size)).collect();
    let layout = layout::arrange(&sizes, &edges.iter().map(|edge| (edge.from, edge.to)).collect::<Vec<_>>());

    for (edge, route) in edges.iter().zip(&layout.routes) {
        let mut steps = format!("M{}L{}", at(place(route[0])), at(place(route[1])));
        for stretch in route[1..].windows(3).step_by(2) {
            let (from, to, middle) = (stretch[0], stretch[1], (stretch[0][1] + stretch[1][1]) / 2.0);
            let [a, b, c, d] = [[from[0], middle], [to[0], middle], to, stretch[2]].map(place).map(at);
            steps += &format!("C{a} {b} {c}L{d}");
        }
        canvas.arrow(&steps, [route[route.len() - 2], route[route.len() - 1]].map(place), edge.line);
    }
    for edge in loops {
        let ([x, y], size) = (layout.centres[edge.from], sizes[edge.from]);
        let side = x - size[0] / 2.0;
        let [a, b, c, d, e] = [(0.0, 8.0), (LOOP, 10.0), (LOOP, -8.0), (6.0, -8.0), (0.0, -8.0)]
            .map(|(out, along)| place([side - out, y + along]));
        canvas.arrow(&format!("M{}C{} {} {}L{}", at(a), at(b), at(c), at(d), at(e)), [d, e], edge.line);
    }
    cards.iter().zip(&layout.centres).for_each(|(card, &centre)| card.draw(&mut canvas, place(centre)));
    canvas.cover(place(layout.size));
    legend(&mut canvas, graph);
    canvas.finish(&graph.title)
}

fn legend(canvas: &mut Canvas, graph: &Graph) {
    let (mut x, y, mut shown) = (MARGIN, canvas.reach[1] + 1.75 * LINE_HEIGHT, vec![""]);
    let tones = graph.nodes.iter().map(|node| (node.tone.meaning, Ok(node.tone)));
    for (meaning, sample) in tones.chain(graph.edges.iter().map(|edge| (edge.line.meaning, Err(edge.line)))) {
        if shown.contains(&meaning) {
            continue;
        }
        shown.push(meaning);
        let ends = [[x, y], [x + 22.0, y]];
        match sample {
            Ok(tone) => {
                let style = format!("rx=\"3\" fill=\"{}\" stroke=\"{}\"", tone.fill, tone.stroke);
                canvas.rectangle([x, y - 6.0], [22.0, 12.0], &style);
            }
            Err(line) => canvas.arrow(&format!("M{}L{}", at(ends[0]), at(ends[1])), ends, line),
        }
        canvas.text(meaning, [x + 28.0, y], Font::Small, 0.0);
        x += Font::Small.width(meaning) + 46.0;
    }
}
