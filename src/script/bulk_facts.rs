//! Asserting a long run of plain facts from a rule file. The outcome is that of asserting them one by one.
//!
//! All threads read spans of the text and look their constants up. One thread then builds the rows, in order.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::run::{Driver, FactObserver, ScriptRun};
use super::text::Script;
use super::wffs::Wffs;
use crate::compile::{Key, Name};
use crate::context::{Context, Environment};
use crate::diagnostic::{Result, Site, Source, Span};
use crate::syntax::{self, Fact, FactReader, Listener};
use crate::term::{BulkInterner, Form, FoundTerms, TermId, TextBatch, TextCache};

const SPANS_PER_THREAD: usize = 4;

pub(super) fn assert_facts(
    mut spans: &[Span],
    script: &Script,
    run: &mut ScriptRun<'_>,
    driver: &mut impl Driver,
) -> Result<()> {
    let source = &script.source;
    loop {
        // Belief revision looks at each fact by itself.
        if !run.interpreter.revision.is_automatic() {
            let mut text_cache = run.text_cache.take().map_or_else(TextCache::new, Ok)?;
            let context = run.contexts.current_mut();
            let wffs = &mut run.interpreter.wffs;
            let mut assert =
                |env: &mut Environment| assert_spans(spans, source, &mut text_cache, driver, wffs, context, env);
            // One hand-over to the pool for the whole run is cheaper than one for each wave.
            let done =
                if spans.len() > 1 { run.env.on_pool(|env| rayon::scope(|_| assert(env))) } else { assert(run.env) };
            spans = &spans[done?..];
            run.text_cache = Some(text_cache);
        }
        let Some((&span, later)) = spans.split_first() else { return Ok(()) };
        for fact in syntax::facts_within(source, span, run.env.limits()) {
            run.statement(&fact, script, driver)?;
            if run.is_stopped() {
                return Ok(());
            }
        }
        spans = later;
    }
}

/// Returns how many spans it has asserted. It leaves the first that has an error or a note to report.
fn assert_spans(
    spans: &[Span],
    source: &Arc<Source>,
    text_cache: &mut TextCache,
    observer: &mut impl FactObserver,
    wffs: &mut Wffs,
    context: &mut Context,
    env: &mut Environment,
) -> Result<usize> {
    let reader = FactReader::new(source, env.limits());
    let mut interner = BulkInterner::new(text_cache, &mut env.terms, &env.watch);
    let mut done = 0;
    for wave in spans.chunks(SPANS_PER_THREAD * rayon::current_num_threads()) {
        let read = |&span: &Span| {
            let mut recorder = Recorder { batch: interner.batch(), observer: &*observer, recipe: Recipe::default() };
            reader.read(span, &mut recorder);
            (recorder.batch.finish(), recorder.recipe)
        };
        let recorded: Vec<_> =
            if wave.len() == 1 { wave.iter().map(read).collect() } else { wave.par_iter().map(read).collect() };
        for (found, recipe) in recorded {
            let Ok(built) = build(found, &recipe, &mut interner) else { return Ok(done) };
            let program = context.program();
            let has_report = |FactGroup { key, cells, .. }: &FactGroup| {
                program.predicates.procedure(*key).is_some()
                    || program.check_types(*key, cells, None, interner.terms).is_err()
            };
            if built.groups.iter().any(has_report) {
                return Ok(done);
            }
            show_to(observer, &built, &recipe, &interner, |span| Site::new(source, reader.head(span)));
            for FactGroup { key, cells, spans, .. } in built.groups {
                let sites = spans.iter().map(|&span| Site::new(source, span));
                context.add_placed_rows(key, &cells, sites, interner.terms)?;
            }
            wffs.note_assertion(&Site::new(source, spans[done]));
            done += 1;
        }
    }
    Ok(done)
}

/// Tells an observer of one span's facts. `head_of` finds the predicate's name in a fact.
fn show_to(
    observer: &mut impl FactObserver,
    built: &Built,
    recipe: &Recipe,
    interner: &BulkInterner<'_>,
    head_of: impl Fn(Span) -> Site,
) {
    let text = |id| interner.terms.symbol_text(id).unwrap_or_default();
    for &position in &recipe.observed {
        observer.constant(text(interner.cells[position]));
    }
    for &(head, arity) in &built.functors {
        observer.functor(text(head), arity);
    }
    for FactGroup { name, key, spans, .. } in &built.groups {
        observer.predicate(text(*name), key.arity, key.negated, || head_of(spans[0]));
    }
}

/// How to build one span's facts from its constants, on a stack.
#[derive(Default)]
struct Recipe {
    constants: usize,
    /// Each with the number of constants that come before it.
    instructions: Vec<(usize, Instruction)>,
    /// The positions of the constants that the observer wants to hear of.
    observed: Vec<usize>,
}

/// What to do with the latest terms.
#[derive(Clone, Copy)]
enum Instruction {
    Apply { arity: usize },
    Negate,
    Assert(Fact),
}

/// Writes one span's recipe, while its constants are being looked up.
struct Recorder<'a, O> {
    batch: TextBatch<'a>,
    observer: &'a O,
    recipe: Recipe,
}

impl<O> Recorder<'_, O> {
    #[inline]
    fn record(&mut self, instruction: Instruction) {
        self.recipe.instructions.push((self.recipe.constants, instruction));
    }
}

impl<O: FactObserver> Listener for Recorder<'_, O> {
    #[inline]
    fn head(&mut self, name: &str) {
        self.batch.push(name);
        self.recipe.constants += 1;
    }

    #[inline]
    fn constant(&mut self, text: &str) {
        if self.observer.wants_constant(text) {
            self.recipe.observed.push(self.recipe.constants);
        }
        self.head(text);
    }

    fn apply(&mut self, arity: usize) {
        self.record(Instruction::Apply { arity });
    }

    fn negate(&mut self) {
        self.record(Instruction::Negate);
    }

    #[inline]
    fn fact(&mut self, fact: Fact) {
        self.record(Instruction::Assert(fact));
    }
}

/// One span's facts as terms.
#[derive(Default)]
struct Built {
    /// In order of their first facts.
    groups: Vec<FactGroup>,
    /// The head and the arity of each argument that has them.
    functors: HashSet<(TermId, usize)>,
}

/// One span's facts of one predicate.
struct FactGroup {
    name: TermId,
    key: Key,
    cells: Vec<TermId>,
    spans: Vec<Span>,
}

fn build(found: FoundTerms, recipe: &Recipe, interner: &mut BulkInterner<'_>) -> Result<Built> {
    interner.cells.clear();
    interner.append(found)?;
    let mut built = Built::default();
    let mut positions = HashMap::new();
    let mut stack: Vec<TermId> = Vec::new();
    let mut taken = 0;
    for &(constants, instruction) in &recipe.instructions {
        stack.extend_from_slice(&interner.cells[taken..constants]);
        taken = constants;
        match instruction {
            Instruction::Negate => {
                if let Some(term) = stack.last_mut() {
                    *term = !*term;
                }
            }
            Instruction::Apply { arity } => {
                let head = stack.len() - arity - 1;
                built.functors.insert((stack[head], arity));
                stack[head] = interner.terms.compound(Form::Apply, &stack[head..])?;
                stack.truncate(head + 1);
            }
            Instruction::Assert(Fact { span, arity, negated }) => {
                let name = stack[0];
                let position = *positions.entry((name, arity, negated)).or_insert_with(|| {
                    let key = Key { name: Name::User(name), arity, negated };
                    built.groups.push(FactGroup { name, key, cells: Vec::new(), spans: Vec::new() });
                    built.groups.len() - 1
                });
                built.groups[position].cells.extend(stack.drain(..).skip(1));
                built.groups[position].spans.push(span);
            }
        }
    }
    Ok(built)
}
