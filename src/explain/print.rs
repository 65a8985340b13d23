//! Proofs as indented trees.

use std::fmt::{self, Display, Formatter};

use hashbrown::HashSet;

use super::draft::Reason;
use super::proof::{Miss, Proof, Step};
use crate::diagnostic::Site;
use crate::term::{Form, Term};

/// A tree is shown to this depth, and then only for the last few levels of its longest branch.
const TOP_LEVELS: usize = 24;
const BOTTOM_LEVELS: usize = 6;
const MOST_PREMISES: usize = 50;
const MOST_LINES: usize = 1000;

struct TreePrinter<'p, 'f, 'g> {
    out: &'f mut Formatter<'g>,
    heights: Vec<usize>,
    shown: Vec<bool>,
    /// The rules that have been written out.
    rules: HashSet<Term<'p>>,
    lines: usize,
}

struct At<'s>(Option<&'s Site>);

impl Display for At<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(site) => write!(f, " at {}:{}", site.file(), site.line()),
            None => Ok(()),
        }
    }
}

impl Display for Proof {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.roots().len() == 0 {
            writeln!(f, "; unknown")?;
            return self.misses().try_for_each(|miss| write!(f, "{miss}"));
        }
        let mut heights = Vec::new();
        for step in self.steps() {
            heights.push(1 + step.premises().map(|premise| heights[premise.number()]).max().unwrap_or(0));
        }
        let mut printer =
            TreePrinter { out: f, shown: vec![false; heights.len()], heights, rules: HashSet::new(), lines: 0 };
        for root in self.roots() {
            printer.lines = 0;
            printer.tree(root, 0)?;
        }
        Ok(())
    }
}

impl<'p> TreePrinter<'p, '_, '_> {
    fn note(&mut self, depth: usize, text: impl Display) -> fmt::Result {
        writeln!(self.out, "{:1$}; {text}", "", 2 * depth)
    }

    fn tree(&mut self, mut step: Step<'p>, depth: usize) -> fmt::Result {
        if depth == TOP_LEVELS && self.heights[step.number()] > 2 * BOTTOM_LEVELS && !self.shown[step.number()] {
            self.note(depth, format_args!("... {} levels are left out", self.heights[step.number()] - BOTTOM_LEVELS))?;
            while self.heights[step.number()] > BOTTOM_LEVELS {
                step = step.premises().max_by_key(|premise| self.heights[premise.number()]).unwrap_or(step);
            }
        }
        self.lines += 1;
        write!(self.out, "{:1$}{2}  ; ", "", 2 * depth, step.wff())?;
        let is_leaf = step.premises().len() + step.remarks().len() == 0;
        if std::mem::replace(&mut self.shown[step.number()], true) && !is_leaf {
            return writeln!(self.out, "as above");
        }
        let at = At(step.site());
        match (step.reason(), step.rule()) {
            (_, Some(rule)) if self.rules.insert(rule) || at.0.is_none() => writeln!(self.out, "by {rule}{at}"),
            (Reason::Rule, _) => writeln!(self.out, "by the rule{at}"),
            (Reason::Hypothesis, _) => writeln!(self.out, "hypothesis{at}"),
            (Reason::Procedure, _) => writeln!(self.out, "computed"),
            (Reason::Unproven, _) if step.wff().form() == Some(Form::Forall) => {
                writeln!(self.out, "it has no exception")
            }
            (Reason::Unproven, _) => writeln!(self.out, "nothing derives it"),
            (Reason::Fold, _) => writeln!(self.out, "over {}", if is_leaf { "nothing" } else { "all of these" }),
            (Reason::Supposed, _) => writeln!(self.out, "supposed"),
            (Reason::Cases, _) => writeln!(self.out, "by supposing its antecedents"),
            (Reason::Draw, _) => writeln!(self.out, "drawn{at}"),
            (Reason::Event, _) => writeln!(self.out, "an event of a network"),
            (Reason::Intervention, _) => writeln!(self.out, "made true by an intervention"),
            (Reason::Parts, _) => writeln!(self.out, "by its parts"),
        }?;
        for remark in step.remarks() {
            for line in remark.lines() {
                self.note(depth + 1, line)?;
            }
        }
        for (position, premise) in step.premises().enumerate() {
            if position == MOST_PREMISES || self.lines >= MOST_LINES {
                return self
                    .note(depth + 1, format_args!("... premises left out: {}", step.premises().len() - position));
            }
            self.tree(premise, depth + 1)?;
        }
        Ok(())
    }
}

impl Display for Miss<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.rule() {
            Some(rule) => writeln!(f, "; {rule}{}", At(self.site()))?,
            None => writeln!(f, "; the question")?,
        }
        for antecedent in self.holding() {
            writeln!(f, ";   has {antecedent}")?;
        }
        match self.failing() {
            Some(draw) if draw.form() == Some(Form::Draw) => {
                writeln!(f, ";   stops at the draw {draw}, which only `BelGiven` sees")?;
            }
            Some(antecedent) => writeln!(f, ";   fails at {antecedent}")?,
            None => {}
        }
        if let Some(needed) = self.shortfall() {
            writeln!(f, ";   fails, with fewer than the {needed} settled members that it needs")?;
        }
        Ok(())
    }
}
