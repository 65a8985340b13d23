//! Times programs at one size and at ten times that, and fails if the cost grows much faster than the size.

mod programs;

use std::cell::LazyCell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use belfrog::{Checker, Event, KnowledgeBase, Outcome, Script};
use criterion::{Criterion, SamplingMode};

use crate::harness::{is_timing, scaled};
use programs::{CHECKED, Program, RUN};

/// The most that ten times the size may multiply the time by.
const HIGHEST_RATIO: f64 = 20.0;

pub fn all(criterion: &mut Criterion) {
    let mut too_steep = Vec::new();
    for (cases, execute) in [(RUN, run as Execute), (CHECKED, check)] {
        for &(name, size, write) in cases {
            let size = scaled(size).max(12);
            let small = fastest(criterion, name, size, write, execute);
            let large = fastest(criterion, name, 10 * size, write, execute);
            if let (Some(small), Some(large)) = (small, large)
                && is_timing()
            {
                let ratio = large.div_duration_f64(small);
                println!("growth/{name}: ten times the size takes {ratio:.1} times as long\n");
                if ratio > HIGHEST_RATIO {
                    too_steep.push(name);
                }
            }
        }
    }
    assert!(too_steep.is_empty(), "these take over {HIGHEST_RATIO} times as long: {too_steep:?}");
}

/// Takes a script to the lines that a user would see.
type Execute = fn(&Script) -> Vec<String>;

fn run(script: &Script) -> Vec<String> {
    let mut lines = Vec::new();
    let listener = |event| {
        if let Event::Reply(reply) = event {
            match reply.outcome {
                Outcome::Instances(answers) => lines.extend(answers.iter().map(|answer| answer.to_string())),
                Outcome::Count(count) => lines.push(count.to_string()),
                _ => {}
            }
        }
        ControlFlow::Continue(())
    };
    KnowledgeBase::new().run(script, listener).unwrap();
    lines
}

fn check(script: &Script) -> Vec<String> {
    let faults = KnowledgeBase::new().check(std::slice::from_ref(script), &mut Checker::default());
    faults.errors.iter().map(ToString::to_string).collect()
}

/// Times a program at one size. Its fastest run is the least disturbed, and there is none if the filter leaves it out.
fn fastest(
    criterion: &mut Criterion,
    name: &str,
    size: u32,
    write: fn(u32) -> Program,
    execute: Execute,
) -> Option<Duration> {
    let (program, mut times) = (LazyCell::new(|| write(size)), Vec::new());
    let mut group = criterion.benchmark_group(format!("growth/{name}"));
    group.sampling_mode(SamplingMode::Flat).bench_function(size.to_string(), |bencher| {
        let script = Script::bytes(name, program.text.as_bytes()).unwrap();
        bencher.iter(|| {
            let started = Instant::now();
            let lines = execute(&script);
            times.push(started.elapsed());
            assert_eq!(lines, program.expected);
        });
    });
    times.into_iter().min()
}
