//! The engine on generated inputs, beside hand-written peers. Every run checks its answer.
//!
//! `cargo bench --bench engine [FILTER]` times them, and `BENCH_SCALE=10` makes each input ten times as
//! large. `cargo test --bench engine` only checks the answers, on small inputs.
//!
//! Each name starts with its group: `datalog`, `jobs`, `live`, `wide`, `trades` or `growth`.
//! Most timings start from rows in memory and an empty knowledge base, so they include compiling the rules.

mod by_hand;
mod datalog;
mod growth;
mod harness;
mod in_ascent;
mod inputs;
mod jobs;
mod live;
mod sudoku;
mod trades;
mod wide;

use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};

fn brief() -> Criterion {
    Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2))
}

// `growth` is last, since it may fail on its times.
criterion_group! {
    name = benches;
    config = brief();
    targets = datalog::all, jobs::all, live::all, wide::all, trades::all, growth::all
}
criterion_main!(benches);
