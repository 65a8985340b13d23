//! Contradictions at the prompt: they are shown as they arise, and the user may pick the hypothesis that goes.

use std::time::{Duration, Instant};

use hashbrown::HashSet;

use super::reader::{Reader, Typed};
use crate::answers::{Contradiction, Hypothesis};
use crate::cli::console;
use crate::{Code, Diagnostic, KnowledgeBase, Result, Value};

/// How long the search after an entry may take.
const PATIENCE: Duration = Duration::from_secs(1);
const MOST_CHOICES: usize = 30;

#[derive(Default)]
pub(super) struct Referee {
    /// The contradictions that the user chose to live with.
    kept: HashSet<Value>,
    /// How many the last search found.
    count: usize,
    /// A search took too long, so that now only questions find contradictions.
    is_too_slow: bool,
}

impl Referee {
    pub fn resolve(&mut self, kb: &mut KnowledgeBase, reader: &mut Reader) -> Result<()> {
        let mut found = std::mem::take(&mut kb.prompt_state().met_contradictions);
        loop {
            found.retain(|contradiction| !self.kept.contains(&contradiction.wff));
            let Some(contradiction) = found.pop().or_else(|| self.search(kb)) else { return Ok(()) };
            let Some(culprit) = choose(&contradiction, self.count, reader) else {
                // Whoever declines one is not asked about those that came with it.
                let others = self.search_all(kb);
                self.kept.extend(others.into_iter().chain([contradiction]).map(|other| other.wff));
                return Ok(());
            };
            kb.retract_at_prompt(&culprit.wff)?;
            console::remark(format_args!("; removed {}", culprit.wff));
            found.clear();
        }
    }

    /// A contradiction that the user has not been asked about.
    fn search(&mut self, kb: &mut KnowledgeBase) -> Option<Contradiction> {
        let before = self.count;
        let found = self.search_all(kb);
        if self.count == 0 && !self.is_too_slow {
            self.kept.clear();
        }
        let new = found.into_iter().find(|contradiction| !self.kept.contains(&contradiction.wff));
        if new.is_none() && self.count > before {
            console::report(&Diagnostic::warning(
                Code::CONTRADICTION,
                format!("there are now {} contradictions", self.count),
            ));
        }
        new
    }

    fn search_all(&mut self, kb: &mut KnowledgeBase) -> Vec<Contradiction> {
        if self.is_too_slow {
            return Vec::new();
        }
        // A Ctrl-C that came too late for the entry is not meant for this.
        kb.handle().resume();
        kb.set_deadline(Some(Instant::now() + PATIENCE));
        let found = kb.contradictions();
        kb.set_deadline(None);
        // Nobody asked the search's questions, so nobody wants their notes.
        kb.take_diagnostics();
        let found = found.unwrap_or_else(|_| {
            let note = "looking for contradictions after each entry takes too long, so only questions will find them";
            console::report(&Diagnostic::note(Code::LEFT_OUT, note));
            self.is_too_slow = true;
            Default::default()
        });
        self.count = found.count;
        found.first
    }
}

/// Lists the hypotheses behind both sides, and asks which to remove.
fn choose<'c>(contradiction: &'c Contradiction, count: usize, reader: &mut Reader) -> Option<&'c Hypothesis> {
    let wff = &contradiction.wff;
    let denial = !contradiction.wff.clone();
    let among = if count > 1 { format!(" (one of {count})") } else { String::new() };
    console::report(&Diagnostic::warning(
        Code::CONTRADICTION,
        format!("contradiction{among}: both {wff} and {denial} are derived"),
    ));
    let mut choices = Vec::new();
    for (side, hypotheses) in [(wff, &contradiction.affirmed_by), (&denial, &contradiction.denied_by)] {
        console::remark(format_args!("{side} rests on"));
        for hypothesis in hypotheses.iter().take(MOST_CHOICES) {
            choices.push(hypothesis);
            let is_typed = hypothesis.site.as_ref().is_some_and(|site| site.file() == super::SOURCE);
            let shown = if is_typed { hypothesis.wff.to_string() } else { hypothesis.to_string() };
            console::remark(format_args!("{:4}  {shown}", choices.len()));
        }
        if let Some(more @ 1..) = hypotheses.len().checked_sub(MOST_CHOICES) {
            console::remark(format_args!("      and {more} more"));
        }
    }
    while !choices.is_empty() {
        let Typed::Line(line) = reader.line(&format!("remove 1-{}, or Enter to keep all> ", choices.len())) else {
            break;
        };
        match line.trim().trim_end_matches('.') {
            "" => break,
            number => match number.parse().ok().and_then(|number: usize| choices.get(number.checked_sub(1)?)) {
                Some(culprit) => return Some(culprit),
                None => console::remark(format_args!("`{number}` is not one of the numbers above")),
            },
        }
    }
    None
}
