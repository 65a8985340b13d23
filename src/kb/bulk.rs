//! Asserting a long run of plain facts from a rule file. The outcome is that of asserting them one by one.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::script::Run;
use super::{KnowledgeBase, Script};
use crate::check::Checker;
use crate::compile::{Key, Name};
use crate::data::{Batch, Found, Interner, Seen};
use crate::diagnostic::{Result, Site, Source, Span};
use crate::syntax::{self, Fact, FactReader, Listener};
use crate::term::{Form, TermId};

const SPANS_PER_THREAD: usize = 4;

/// What to do with the latest terms.
#[derive(Clone, Copy)]
enum Step {
    Apply { arity: usize },
    Negate,
    Assert(Fact),
}

/// One span's facts, while its constants are being looked up.
struct Reading<'a> {
    batch: Batch<'a>,
    checker: Option<&'a Checker>,
    recipe: Recipe,
}

#[derive(Default)]
struct Recipe {
    constants: usize,
    /// Each with the number of constants that come before it.
    steps: Vec<(usize, Step)>,
    /// The positions of the constants that the checker has doubts about.
    doubted: Vec<usize>,
}

impl Reading<'_> {
    #[inline]
    fn step(&mut self, step: Step) {
        self.recipe.steps.push((self.recipe.constants, step));
    }
}

impl Listener for Reading<'_> {
    #[inline]
    fn head(&mut self, name: &str) {
        self.batch.push(name);
        self.recipe.constants += 1;
    }

    #[inline]
    fn constant(&mut self, text: &str) {
        if self.checker.is_some_and(|checker| checker.doubts_constant(text)) {
            self.recipe.doubted.push(self.recipe.constants);
        }
        self.head(text);
    }

    fn apply(&mut self, arity: usize) {
        self.step(Step::Apply { arity });
    }

    fn negate(&mut self) {
        self.step(Step::Negate);
    }

    #[inline]
    fn fact(&mut self, fact: Fact) {
        self.step(Step::Assert(fact));
    }
}

/// One span's facts of one predicate.
struct Group {
    name: TermId,
    key: Key,
    cells: Vec<TermId>,
    spans: Vec<Span>,
}

/// One span's facts as terms.
#[derive(Default)]
struct Built {
    /// In order of their first facts.
    groups: Vec<Group>,
    /// The head and the arity of each argument that has them.
    functors: HashSet<(TermId, usize)>,
}

fn build(found: Found, recipe: &Recipe, interner: &mut Interner<'_>) -> Result<Built> {
    interner.cells.clear();
    interner.append(found)?;
    let (mut built, mut positions, mut stack, mut taken) = (Built::default(), HashMap::new(), Vec::new(), 0);
    for &(constants, step) in &recipe.steps {
        stack.extend_from_slice(&interner.cells[std::mem::replace(&mut taken, constants)..constants]);
        match step {
            Step::Negate => stack.last_mut().into_iter().for_each(|term| *term = !*term),
            Step::Apply { arity } => {
                let head = stack.len() - arity - 1;
                built.functors.insert((stack[head], arity));
                stack[head] = interner.terms.compound(Form::Apply, &stack[head..])?;
                stack.truncate(head + 1);
            }
            Step::Assert(Fact { span, arity, negated }) => {
                let position = *positions.entry((stack[0], arity, negated)).or_insert_with(|| {
                    let key = Key { name: Name::User(stack[0]), arity, negated };
                    built.groups.push(Group { name: stack[0], key, cells: Vec::new(), spans: Vec::new() });
                    built.groups.len() - 1
                });
                built.groups[position].cells.extend(stack.drain(..).skip(1));
                built.groups[position].spans.push(span);
            }
        }
    }
    Ok(built)
}

impl KnowledgeBase {
    pub(super) fn run_facts(&mut self, mut spans: &[Span], script: &Script, run: &mut Run<'_>) -> Result<()> {
        let source = &script.source;
        loop {
            // Revision looks at each fact by itself.
            if !self.policy.is_automatic {
                let mut seen = run.seen.take().map_or_else(Seen::new, Ok)?;
                let checker = run.checker.as_deref_mut();
                let assert = |kb: &mut Self| kb.assert_spans(spans, source, &mut seen, checker);
                // One hand-over to the pool for the whole run is cheaper than one for each wave.
                let done = if spans.len() > 1 { self.on_pool(|kb| rayon::scope(|_| assert(kb))) } else { assert(self) };
                spans = &spans[done?..];
                run.seen = Some(seen);
            }
            let Some((&span, later)) = spans.split_first() else { return Ok(()) };
            for fact in syntax::facts_within(source, span, self.limits()) {
                self.run_in_turn(&fact, script, run)?;
                if run.is_stopped {
                    return Ok(());
                }
            }
            spans = later;
        }
    }

    /// Returns how many spans it has asserted. It leaves the first that has an error or a note to report.
    fn assert_spans(
        &mut self,
        spans: &[Span],
        source: &Arc<Source>,
        seen: &mut Seen,
        mut checker: Option<&mut Checker>,
    ) -> Result<usize> {
        let (reader, mut done) = (FactReader::new(source, self.limits()), 0);
        let mut interner = Interner::new(seen, &mut self.terms, &self.watch);
        for wave in spans.chunks(SPANS_PER_THREAD * rayon::current_num_threads()) {
            let read = |&span: &Span| {
                let mut reading =
                    Reading { batch: interner.batch(), checker: checker.as_deref(), recipe: Recipe::default() };
                reader.read(span, &mut reading);
                (reading.batch.finish(), reading.recipe)
            };
            let readings: Vec<_> =
                if wave.len() == 1 { wave.iter().map(read).collect() } else { wave.par_iter().map(read).collect() };
            for (found, recipe) in readings {
                let Ok(Built { groups, functors }) = build(found, &recipe, &mut interner) else { return Ok(done) };
                if groups.iter().any(|group| self.program.predicates.procedure(group.key).is_some()) {
                    return Ok(done);
                }
                if let Some(checker) = checker.as_deref_mut() {
                    let text = |id| interner.terms.symbol_text(id).unwrap_or_default();
                    recipe
                        .doubted
                        .iter()
                        .for_each(|&position| checker.observe_constant(text(interner.cells[position])));
                    functors.iter().for_each(|&(head, arity)| checker.observe_functor(text(head), arity));
                    for Group { name, key, spans, .. } in &groups {
                        let head = || Site::new(source, reader.head(spans[0]));
                        checker.observe_predicate(text(*name), key.arity, key.negated, head);
                    }
                }
                for Group { key, cells, spans, .. } in groups {
                    let predicate = self.program.add_facts(key, None, interner.terms, |rows| rows.extend(&cells))?;
                    self.provenance.stated(predicate, &cells, spans.iter().map(|&span| Site::new(source, span)));
                }
                self.wffs.note_assertion(&Site::new(source, spans[done]));
                done += 1;
            }
        }
        Ok(done)
    }
}
