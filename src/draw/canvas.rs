//! The elements of SVG: text, rectangles and arrows. All text is monospaced, so that its width is known without a font.

use unicode_width::UnicodeWidthStr;

use super::labels::{shortened, xml};
use super::layout::Point;
use super::style::{ArrowStyle, FAINT_INK, INK};

pub(super) const MARGIN: f64 = 16.0;
pub(super) const LINE_HEIGHT: f64 = 16.0;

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

/// Which part of a text lies at its x.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

/// The elements of a picture, and how far they reach.
#[derive(Default)]
pub(super) struct Canvas {
    body: String,
    pub reach: Point,
}

impl Canvas {
    pub fn add(&mut self, element: &str) {
        self.body.extend([element, "\n"]);
    }

    pub fn cover(&mut self, [x, y]: Point) {
        self.reach = [self.reach[0].max(x), self.reach[1].max(y)];
    }

    /// One line of text, centred on y.
    pub fn text(&mut self, text: &str, [x, y]: Point, font: Font, anchor: Anchor) {
        let style = match font {
            Font::Title => " font-weight=\"bold\"".to_owned(),
            Font::Plain => String::new(),
            Font::Small => format!(" font-size=\"{}\" fill=\"{FAINT_INK}\"", font.size()),
        };
        let (side, share_at_right) = match anchor {
            Anchor::Start => (" ", 1.0),
            Anchor::Middle => (" text-anchor=\"middle\" ", 0.5),
            Anchor::End => (" text-anchor=\"end\" ", 0.0),
        };
        self.add(&format!("<text{side}x=\"{x:.1}\" y=\"{:.1}\"{style}>{}</text>", y + 4.0, xml(text)));
        self.cover([x + font.width(text) * share_at_right, y + LINE_HEIGHT / 2.0]);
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
        self.text(&shortened(title, 110), [MARGIN, MARGIN + LINE_HEIGHT / 2.0], Font::Title, Anchor::Start);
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
    pub fn arrow(&mut self, steps: &str, [before, tip]: [Point; 2], line: &ArrowStyle) {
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
