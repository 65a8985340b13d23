//! The three formats for answers.

use std::io::{self, Write};

use clap::ValueEnum;

use crate::{Answer, Diagnostic, Outcome, Reply};

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Format {
    /// Each question after `? `, then one answer a line
    Text,
    /// One object a line for each question
    Json,
    /// The true answers' bindings, under a header for each question
    Csv,
}

/// Shows a note, a warning or an error.
pub(super) fn report(diagnostic: &Diagnostic) {
    // With standard error closed, there is nowhere left to complain.
    _ = writeln!(io::stderr(), "{diagnostic}");
}

pub(super) struct Printer<W> {
    format: Format,
    pub out: W,
    has_printed: bool,
}

impl<W: Write> Printer<W> {
    pub fn new(format: Format, out: W) -> Self {
        Self { format, out, has_printed: false }
    }

    pub fn reply(&mut self, reply: &Reply) -> io::Result<()> {
        match self.format {
            Format::Text => self.text(reply),
            Format::Json => self.json(reply),
            Format::Csv => self.csv(reply),
        }
    }

    fn text(&mut self, reply: &Reply) -> io::Result<()> {
        writeln!(self.out, "? {}", reply.question)?;
        match &reply.outcome {
            Outcome::Count(count) => writeln!(self.out, "{count}"),
            Outcome::Written(rows) => writeln!(self.out, "; rows written: {rows}"),
            Outcome::Instances(answers) | Outcome::Bindings(answers) if answers.is_empty() => {
                writeln!(self.out, "; unknown")
            }
            Outcome::Bindings(answers) if answers.variables().len() > 0 => answers.iter().try_for_each(|answer| {
                let bindings: Vec<String> = answer.bindings().map(|(name, value)| format!("?{name}={value}")).collect();
                writeln!(self.out, "{}", bindings.join(","))
            }),
            Outcome::Instances(answers) | Outcome::Bindings(answers) => write!(self.out, "{answers}"),
        }
    }

    fn json(&mut self, reply: &Reply) -> io::Result<()> {
        write!(self.out, "{{\"question\":")?;
        self.string(&reply.question)?;
        match &reply.outcome {
            Outcome::Count(count) => write!(self.out, ",\"count\":{count}")?,
            Outcome::Written(rows) => write!(self.out, ",\"written\":{rows}")?,
            Outcome::Instances(answers) | Outcome::Bindings(answers) => {
                write!(self.out, ",\"answers\":[")?;
                for (position, answer) in answers.iter().enumerate() {
                    write!(self.out, "{}", if position > 0 { "," } else { "" })?;
                    self.json_answer(&answer)?;
                }
                write!(self.out, "]")?;
            }
        }
        writeln!(self.out, "}}")
    }

    // Written by hand, so that answers stream and numbers keep every digit.
    fn json_answer(&mut self, answer: &Answer) -> io::Result<()> {
        write!(self.out, "{{\"wff\":")?;
        self.string(&answer.to_string())?;
        write!(self.out, ",\"holds\":{},\"bindings\":{{", answer.holds())?;
        for (position, (name, value)) in answer.bindings().enumerate() {
            write!(self.out, "{}", if position > 0 { "," } else { "" })?;
            self.string(name)?;
            write!(self.out, ":")?;
            match (value.as_number(), value.as_symbol()) {
                (Some(number), _) => write!(self.out, "{number}")?,
                (_, Some(text)) => self.string(text)?,
                _ => self.string(&value.to_string())?,
            }
        }
        write!(self.out, "}}}}")
    }

    fn string(&mut self, text: &str) -> io::Result<()> {
        Ok(serde_json::to_writer(&mut self.out, text)?)
    }

    fn csv(&mut self, reply: &Reply) -> io::Result<()> {
        if !matches!(reply.outcome, Outcome::Written(_)) && std::mem::replace(&mut self.has_printed, true) {
            writeln!(self.out)?;
        }
        match &reply.outcome {
            Outcome::Count(count) => writeln!(self.out, "count\n{count}"),
            Outcome::Written(_) => Ok(()),
            Outcome::Instances(answers) | Outcome::Bindings(answers) => answers.write_csv(&mut self.out),
        }
    }
}
