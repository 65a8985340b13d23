//! One posterior with 8 premises, beside the time that it takes only to read its 9 packed columns.

use std::hint::black_box;
use std::io::{BufWriter, Write};
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use belfrog::KnowledgeBase;
use criterion::{Bencher, BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use rayon::prelude::*;

const COLUMNS: usize = 9;
const QUESTIONS: [(&str, &str); 3] = [
    ("posterior", "Posterior(t, c0, {c1, ~c2, c3, c4, ~c5, c6, ~c7, c8}, ?p)"),
    ("contradictory", "Posterior(t, c0, {c1, ~c2, c3, c4, ~c5, c6, ~c7, (c8 and ~c1)}, ?p)"),
    ("fixed mu", "Posterior(t, c0, {c1, ~c2, c3, c4, ~c5, c6, ~c7, c8}, 0.8, ?p)"),
];

fn load(columns: &[Vec<u64>], rows: usize) -> KnowledgeBase {
    let file = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    let mut out = BufWriter::new(file.as_file());
    writeln!(out, "{}", (0..COLUMNS).map(|column| format!("c{column}")).collect::<Vec<_>>().join(",")).unwrap();
    for row in 0..rows {
        let mut line = [[b'0', b',']; COLUMNS];
        line.iter_mut().zip(columns).for_each(|(cell, words)| cell[0] += (words[row / 64] >> (row % 64) & 1) as u8);
        line[COLUMNS - 1][1] = b'\n';
        out.write_all(line.as_flattened()).unwrap();
    }
    out.flush().unwrap();
    let mut kb = KnowledgeBase::new();
    kb.set_file_access(belfrog::FileAccess::All);
    kb.tell(&format!("load-data t {:?}", file.path())).unwrap();
    kb
}

/// Touches every word, with the widest vectors that the posterior may use.
#[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn read(words: &[u64]) -> u64 {
    words.iter().fold(0, |sum, word| sum ^ word)
}

/// Times the whole question, from its text to its answer, with nothing remembered from the last one.
fn ask(bencher: &mut Bencher<'_>, kb: &mut KnowledgeBase, question: &str) {
    let mut once = |_| {
        kb.tell("clear-infer").unwrap();
        kb.take_diagnostics();
        let start = Instant::now();
        assert_eq!(kb.ask(question).unwrap().len(), 1);
        start.elapsed()
    };
    bencher.iter_custom(|iterations| (0..iterations).map(&mut once).sum());
}

fn posterior(criterion: &mut Criterion) {
    let mut random = fastrand::Rng::with_seed(1);
    for rows in [1_000_000, 10_000_000] {
        let columns: Vec<Vec<_>> = (0..COLUMNS).map(|_| (0..rows / 64).map(|_| random.u64(..)).collect()).collect();
        let mut kb = load(&columns, rows);
        for is_parallel in [true, false] {
            let mut group = criterion.benchmark_group(if is_parallel { "all cores" } else { "one thread" });
            group.throughput(Throughput::Elements(rows as u64));
            group.warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1)).sample_size(20);
            group.bench_function(BenchmarkId::new("read", rows), |bencher| match is_parallel {
                true => bencher.iter(|| black_box(&columns).par_iter().map(|words| read(words)).max()),
                false => bencher.iter(|| black_box(&columns).iter().map(|words| read(words)).max()),
            });
            if !is_parallel {
                kb.set_threads(NonZeroUsize::MIN).unwrap();
            }
            for (name, question) in QUESTIONS {
                group.bench_function(BenchmarkId::new(name, rows), |bencher| ask(bencher, &mut kb, question));
            }
        }
    }
}

criterion_group!(benches, posterior);
criterion_main!(benches);
