//! The variants of the rules that DRed runs, each made and planned when it is first needed.

use hashbrown::HashMap;

use crate::compile::{LogicalProgram, Rule};
use crate::eval::exec::{Plans, Run, Source};
use crate::eval::storage::Tables;
use crate::term::TermId;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Phase {
    Overdelete,
    Rederive,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct VariantKey {
    pub rule: usize,
    /// That of the literal whose rows are listed. Past the body, they are the head's.
    pub position: usize,
    pub phase: Phase,
}

#[derive(Default)]
pub(super) struct Variants(HashMap<VariantKey, Option<(Rule, Plans)>>);

impl Variants {
    /// The run of a variant on these rows, if the rule has that variant.
    pub fn run<'a>(
        &'a mut self,
        rules: &LogicalProgram,
        key: VariantKey,
        cells: &'a [TermId],
        tables: &Tables,
    ) -> Option<Run<'a>> {
        let (rule, plans) = self.0.entry(key).or_insert_with(|| make(rules, key, tables)).as_mut()?;
        Some(Run { source: Source::Foreign(rule.body.len() - 1, cells), rule, plans, sink: None })
    }
}

fn make(rules: &LogicalProgram, key: VariantKey, tables: &Tables) -> Option<(Rule, Plans)> {
    let rule = &rules.rules[key.rule];
    let width =
        rule.body.get(key.position).and_then(|literal| literal.atom()).map(|atom| tables[atom.relation].width());
    let variant = match (width, key.phase) {
        (Some(width), Phase::Overdelete) => rule.overdeleting(key.position, width),
        (Some(width), Phase::Rederive) => rule.for_keys(key.position, width),
        (None, _) => rule.rederiving(rules),
    }?;
    let plans = Plans::new(&variant);
    Some((variant, plans))
}
