//! The flags that change limits.

use std::time::{Duration, Instant};

use bytesize::ByteSize;
use clap::Args;
use clap::builder::RangedU64ValueParser;

use crate::watch::Watch;
use crate::{KnowledgeBase, Limits, Result};

const HEADING: &str = "Limits (exit status 3)";

#[derive(Args)]
pub(super) struct LimitFlags {
    /// Stop after this long, such as 30 (seconds), 500ms or 2h; at the prompt, for each entry
    #[arg(long, help_heading = HEADING, visible_alias = "timeout", value_name = "TIME", value_parser = duration)]
    max_time: Option<Duration>,
    /// The most memory, such as 500MB or 8GiB [default: three quarters of what is available]
    #[arg(long, help_heading = HEADING, value_name = "SIZE", value_parser = size)]
    max_memory: Option<u64>,
    /// The most rows that rules may keep at one time [default: 500000000]
    #[arg(long, help_heading = HEADING, value_name = "N", value_parser = up_to(Limits::GREATEST.derived_facts))]
    max_derived_facts: Option<usize>,
    /// The most rounds of one recursion, besides 100 for each fact [default: 5000000]
    #[arg(long, help_heading = HEADING, value_name = "N", value_parser = up_to(Limits::GREATEST.rounds))]
    max_rounds: Option<usize>,
    /// The deepest that a statement's brackets may nest [default: 10000]
    #[arg(long, help_heading = HEADING, value_name = "N", value_parser = up_to(Limits::GREATEST.nesting))]
    max_nesting: Option<usize>,
    /// The deepest that a term may nest, written or derived [default: 10000]
    #[arg(long, help_heading = HEADING, value_name = "N", value_parser = up_to(Limits::GREATEST.term_depth))]
    max_term_depth: Option<usize>,
    /// The most symbols and numbers in a term, written out in full [default: 10000000]
    #[arg(long, help_heading = HEADING, value_name = "N", value_parser = up_to(Limits::GREATEST.term_size))]
    max_term_size: Option<usize>,
    /// The most digits in a number, written out in full [default: 10000]
    #[arg(long, help_heading = HEADING, value_name = "N", value_parser = up_to(Limits::GREATEST.digits))]
    max_digits: Option<usize>,
}

fn up_to(most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most as u64)
}

fn duration(text: &str) -> Result<Duration, String> {
    let time = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    time.filter(|time| !time.is_zero()).ok_or("give a time above 0, such as 30, 500ms or 2h".into())
}

fn size(text: &str) -> Result<u64, &'static str> {
    // A number alone is more likely meant as megabytes than as bytes.
    let bytes = text.parse().ok().map(|ByteSize(bytes)| bytes).filter(|&bytes| bytes >= 1_000_000);
    bytes.ok_or("give a size of at least 1MB with its unit, such as 500MB or 8GiB")
}

impl LimitFlags {
    /// For reading the rule files, which comes before the clock starts.
    pub fn reading_watch(&self) -> Watch {
        Watch::new(Limits { memory: self.max_memory, ..Limits::DEFAULT }, Default::default())
    }

    /// Changes the limits that have a flag. The time counts from now, for the whole command.
    pub fn apply(&self, kb: &mut KnowledgeBase) -> Result<()> {
        if let Some(time) = self.max_time {
            kb.set_deadline(Instant::now().checked_add(time));
        }
        kb.set_limits(self.over(kb.limits()))
    }

    /// The limits that the flags make of these.
    pub fn over(&self, old: Limits) -> Limits {
        Limits {
            nesting: self.max_nesting.unwrap_or(old.nesting),
            term_depth: self.max_term_depth.unwrap_or(old.term_depth),
            term_size: self.max_term_size.unwrap_or(old.term_size),
            digits: self.max_digits.unwrap_or(old.digits),
            derived_facts: self.max_derived_facts.unwrap_or(old.derived_facts),
            rounds: self.max_rounds.unwrap_or(old.rounds),
            memory: self.max_memory.or(old.memory),
            memory_scope: old.memory_scope,
            time: self.max_time.or(old.time),
        }
    }
}
