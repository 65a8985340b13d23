//! A posterior against mu, with a curve for each answer.

use hashbrown::HashMap;

use super::canvas::{Anchor, Canvas, Font, LINE_HEIGHT, MARGIN, at};
use super::dot;
use super::graph::{Card, Graph};
use super::labels::{probability, shortened};
use super::style::{FAINT_INK, GRID, SERIES, Tone};
use crate::diagnostic::{Code, Site, Source};
use crate::syntax::{self, Kind};
use crate::{Answer, Error, KnowledgeBase, Number, Result};

const STEPS: u32 = 100;
const PLOT: [f64; 2] = [440.0, 300.0];
static CURVE: Tone = Tone::blue("");

struct Curve {
    label: String,
    /// The probability at each step of mu from 0 to 1, where it has one.
    points: Vec<Option<f64>>,
    limit: f64,
}

pub(crate) struct Chart {
    title: String,
    curves: Vec<Curve>,
    left_out: usize,
}

/// The chart for a question such as `Posterior(days, wet, rain, ?p)`, or for a `Share`.
pub(crate) fn chart(kb: &mut KnowledgeBase, question: &str) -> Result<Chart> {
    let source = Source::new("--of", question);
    let formula = syntax::question(&source, &Default::default())?.formula;
    let (name, [data, conclusion, premises]) = match &formula.kind {
        Kind::Apply(head, arguments)
            if matches!(head.kind, Kind::Name("Posterior" | "Share")) && (3..=5).contains(&arguments.len()) =>
        {
            let name = if matches!(head.kind, Kind::Name("Share")) { "Share" } else { "Posterior" };
            (name, [0, 1, 2].map(|position| &question[arguments[position].span.start..arguments[position].span.end]))
        }
        _ => {
            let error =
                Error::new(Code::NOTHING_TO_DRAW, "this is not a posterior").at(Site::new(&source, formula.span), "");
            return Err(error.with_hint("write `Posterior(data, conclusion, premises, ?p)`, or the same with `Share`"));
        }
    };
    // The names of these two variables are unlikely to be in the conclusion.
    let asked = |name: &str, mu: &str| format!("{name}({data}, {conclusion}, {premises}, {mu}?the-posterior)");
    let label = |answer: &Answer| {
        let values = answer.bindings().filter(|&(name, _)| name != "the-posterior");
        let values: Vec<String> = values.map(|(name, value)| format!("?{name}={value}")).collect();
        if values.is_empty() { conclusion.to_owned() } else { values.join(",") }
    };
    let mut curves = Vec::new();
    // In the limit there is no noise, so a share is the posterior.
    for answer in kb.ask(&asked("Posterior", ""))? {
        curves.push(Curve { label: label(&answer), points: Vec::new(), limit: answer.get("the-posterior")? });
    }
    if curves.is_empty() {
        return Err(
            Error::new(Code::NOTHING_TO_DRAW, "this posterior has no answer").at(Site::new(&source, formula.span), "")
        );
    }
    for step in 0..=STEPS {
        let answers = kb.ask(&asked(name, &format!("{}, ", Number::scaled(step.into(), -2))))?;
        let values: HashMap<String, f64> =
            answers.iter().map(|answer| Ok((label(&answer), answer.get("the-posterior")?))).collect::<Result<_>>()?;
        for curve in &mut curves {
            curve.points.push(values.get(&curve.label).copied());
        }
    }
    curves.sort_by(|left, right| right.limit.total_cmp(&left.limit));
    let left_out = curves.drain(curves.len().min(SERIES.len())..).count();
    let measure = if name == "Share" { "share" } else { "p" };
    Ok(Chart { title: format!("{measure}({conclusion} | {premises}) in {data}"), curves, left_out })
}

impl Chart {
    fn left_out(&self) -> Option<String> {
        (self.left_out > 0).then(|| format!("{} less likely answers are not drawn", self.left_out))
    }

    pub fn svg(&self) -> String {
        let mut canvas = Canvas::default();
        let left = MARGIN + 46.0;
        let top = canvas.heading(&self.title) + LINE_HEIGHT;
        let point = |mu: f64, p: f64| [left + mu * PLOT[0], top + (1.0 - p) * PLOT[1]];
        for tick in (0..=10).map(|tenths| f64::from(tenths) / 10.0) {
            let [across, up] = [[point(0.0, tick), point(1.0, tick)], [point(tick, 0.0), point(tick, 1.0)]];
            let steps = format!("M{}L{}M{}L{}", at(across[0]), at(across[1]), at(up[0]), at(up[1]));
            canvas.path(&steps, if tick == 0.0 { FAINT_INK } else { GRID }, "");
            canvas.text(&tick.to_string(), [left - 8.0, across[0][1]], Font::Small, Anchor::End);
            canvas.text(&tick.to_string(), [up[0][0], up[0][1] + 14.0], Font::Small, Anchor::Middle);
        }
        canvas.text("probability", [MARGIN, top - LINE_HEIGHT - 2.0], Font::Plain, Anchor::Start);
        let below = [left + PLOT[0] / 2.0, top + PLOT[1] + 36.0];
        canvas.text("mu, the chance that a formula is read correctly", below, Font::Plain, Anchor::Middle);

        let marker = |[x, y]: [f64; 2], colour: &str, fill: &str| {
            format!(
                "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"4\" fill=\"{fill}\" stroke=\"{colour}\" stroke-width=\"1.5\"/>"
            )
        };
        let legend = left + PLOT[0] + 28.0;
        let row = |number: usize| top + number as f64 * (LINE_HEIGHT + 4.0);
        canvas.text("as mu -> 1", [legend, row(0)], Font::Plain, Anchor::Start);
        for (number, (curve, colour)) in self.curves.iter().zip(SERIES).enumerate().rev() {
            let end = point(1.0, curve.limit);
            let known = (0..STEPS)
                .zip(&curve.points)
                .filter_map(|(step, &p)| Some(point(f64::from(step) / f64::from(STEPS), p?)));
            canvas.path(
                &format!("M{}", known.chain([end]).map(at).collect::<Vec<_>>().join("L")),
                colour,
                "stroke-width=\"2\"",
            );
            canvas.add(&marker(end, colour, if curve.points[STEPS as usize].is_some() { colour } else { "white" }));
            let y = row(number + 1);
            canvas.path(&format!("M{}h20", at([legend, y])), colour, "stroke-width=\"3\"");
            let entry = format!("{:7} {}", probability(Some(curve.limit)), shortened(&curve.label, 40));
            canvas.text(&entry, [legend + 28.0, y], Font::Small, Anchor::Start);
        }
        let mut next = self.curves.len() + 2;
        if self.curves.iter().any(|curve| curve.points[STEPS as usize].is_none()) {
            canvas.add(&marker([legend + 10.0, row(next)], FAINT_INK, "white"));
            canvas.text("no answer at mu = 1", [legend + 28.0, row(next)], Font::Small, Anchor::Start);
            next += 1;
        }
        if let Some(note) = self.left_out() {
            canvas.text(&note, [legend, row(next)], Font::Small, Anchor::Start);
        }
        canvas.finish(&self.title)
    }

    /// DOT has no curves, so each is a box with a bar for every tenth of mu.
    pub fn dot(&self) -> String {
        let node = |curve: &Curve| {
            let tenths = (0..=10).zip(curve.points.iter().step_by(STEPS as usize / 10));
            let mut bars: Vec<_> = tenths.map(|(tenth, &p)| (format!("mu = {}", f64::from(tenth) / 10.0), p)).collect();
            bars.insert(10, ("mu -> 1".to_owned(), Some(curve.limit)));
            Card { bars, ..Card::new(curve.label.clone(), &CURVE) }
        };
        let title = [self.title.clone()].into_iter().chain(self.left_out()).collect::<Vec<_>>().join("; ");
        dot::graph(&Graph { title, nodes: self.curves.iter().map(node).collect(), ..Graph::default() })
    }
}
