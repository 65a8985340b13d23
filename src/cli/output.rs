//! Printing replies as text, or handing them to the writers of JSON and CSV.

use std::fmt::Display;
use std::io::{self, Write};

use clap::ValueEnum;

use super::colour::Palette;
use super::counts::counted;
use super::json;
use crate::answers::{AnswerIter, Line, push_term};
use crate::{Outcome, Reply};

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum OutputFormat {
    /// Each question after `? `, then one answer a line
    Text,
    /// One object a line for each question
    Json,
    /// The true answers' bindings, under a header for each question
    Csv,
}

/// The part of a reply that has not been printed yet.
pub(super) enum Remainder {
    Answers { answers: AnswerIter, as_bindings: bool },
    Proof(std::vec::IntoIter<String>),
}

impl Remainder {
    pub fn counted(&self) -> String {
        match self {
            Self::Answers { answers, .. } => counted(answers.len(), "more answer"),
            Self::Proof(lines) => counted(lines.len(), "more line"),
        }
    }
}

pub(super) struct Printer<W> {
    format: OutputFormat,
    palette: Palette,
    pub out: W,
    has_printed: bool,
}

impl<W: Write> Printer<W> {
    pub fn new(format: OutputFormat, palette: Palette, out: W) -> Self {
        Self { format, palette, out, has_printed: false }
    }

    pub fn reply(&mut self, reply: &Reply) -> io::Result<()> {
        match self.format {
            OutputFormat::Text => {
                self.echo(reply)?;
                self.text(&reply.outcome, usize::MAX).map(drop)
            }
            OutputFormat::Json => json::write_reply(reply, &mut self.out),
            OutputFormat::Csv => self.csv(reply),
        }
    }

    pub fn echo(&mut self, reply: &Reply) -> io::Result<()> {
        let style = self.palette.strong;
        let mark = if matches!(reply.outcome, Outcome::Inferred(_)) { '!' } else { '?' };
        writeln!(self.out, "{style}{mark} {}{style:#}", reply.question)
    }

    pub fn note(&mut self, note: impl Display) -> io::Result<()> {
        write_note(note, self.palette, &mut self.out)
    }

    /// Prints an outcome with at most `most` answers, and returns the others.
    pub fn text(&mut self, outcome: &Outcome, most: usize) -> io::Result<Option<Remainder>> {
        match outcome {
            Outcome::Count(count) => writeln!(self.out, "{count}")?,
            Outcome::Written(rows) => self.note(format_args!("rows written: {rows}"))?,
            Outcome::Instances(answers) | Outcome::Bindings(answers) if answers.is_empty() => self.note("unknown")?,
            Outcome::Inferred(answers) if answers.is_empty() => self.note("nothing new")?,
            Outcome::Listed(answers) if answers.is_empty() => self.note("none")?,
            Outcome::Proof(proof) if most == usize::MAX => write!(self.out, "{proof}")?,
            Outcome::Proof(proof) => {
                let lines: Vec<String> = proof.to_string().lines().map(str::to_owned).collect();
                return self.page(Remainder::Proof(lines.into_iter()), most);
            }
            Outcome::Instances(answers)
            | Outcome::Bindings(answers)
            | Outcome::Inferred(answers)
            | Outcome::Listed(answers) => {
                let as_bindings = matches!(outcome, Outcome::Bindings(_)) && answers.variables().len() > 0;
                return self.page(Remainder::Answers { answers: answers.iter(), as_bindings }, most);
            }
        }
        Ok(None)
    }

    /// Prints at most `most` answers, or twice as many lines of a proof, and returns the others.
    pub fn page(&mut self, mut rest: Remainder, most: usize) -> io::Result<Option<Remainder>> {
        let left = match &mut rest {
            Remainder::Answers { answers, as_bindings } => {
                let (as_bindings, palette) = (*as_bindings, self.palette);
                answers.write_lines(
                    most,
                    |line, text, _| push_answer(line, as_bindings, palette, text),
                    &mut self.out,
                )?;
                answers.len()
            }
            Remainder::Proof(lines) => {
                for line in lines.by_ref().take(most.saturating_mul(2)) {
                    writeln!(self.out, "{line}")?;
                }
                lines.len()
            }
        };
        Ok((left > 0).then_some(rest))
    }

    fn csv(&mut self, reply: &Reply) -> io::Result<()> {
        if !matches!(reply.outcome, Outcome::Written(_)) && std::mem::replace(&mut self.has_printed, true) {
            writeln!(self.out)?;
        }
        match &reply.outcome {
            Outcome::Count(count) => writeln!(self.out, "count\n{count}"),
            Outcome::Written(_) => Ok(()),
            Outcome::Proof(proof) => proof.write_csv(&mut self.out),
            Outcome::Instances(answers)
            | Outcome::Bindings(answers)
            | Outcome::Inferred(answers)
            | Outcome::Listed(answers) => answers.write_csv(&mut self.out),
        }
    }
}

fn write_note(note: impl Display, palette: Palette, out: &mut impl Write) -> io::Result<()> {
    let style = palette.faint;
    writeln!(out, "{style}; {note}{style:#}")
}

fn push_answer(line: &Line<'_>, as_bindings: bool, palette: Palette, text: &mut Vec<u8>) -> io::Result<()> {
    let answer = &line.answer;
    if let Some(label) = answer.label() {
        write!(text, "{0}{label}:{0:#} ", palette.faint)?;
    }
    if as_bindings {
        for (position, (name, value)) in answer.bindings().enumerate() {
            text.extend_from_slice(if position > 0 { b",?" } else { b"?" });
            text.extend_from_slice(name.as_bytes());
            text.push(b'=');
            push_term(value, text)?;
        }
    } else if answer.holds() {
        line.push_instance(text)?;
    } else {
        write!(text, "{}", palette.denied)?;
        line.push_instance(text)?;
        write!(text, "{:#}", palette.denied)?;
    }
    text.push(b'\n');
    if let Some(label) = answer.label() {
        for hypothesis in &label.support {
            write_note(format_args!("  from {hypothesis}"), palette, text)?;
        }
    }
    Ok(())
}
