//! The readers of data files. The first byte chooses one.
#![no_main]

const READERS: [(&str, &str); 7] = [
    ("load-facts P FILE", ".csv"),
    ("load-facts P FILE", ".tsv"),
    ("load-facts P FILE", ".facts"),
    ("load-facts P(from, to:text) FILE\nP(?x,?y)?", ".csv"),
    ("load-data t FILE", ".csv"),
    ("load-facts P(#row, c1) FILE no-header skip-first-row skip-last-row", ".txt"),
    ("load-data t FILE no-quotes decimal-comma encoding shift_jis", ".tsv"),
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let [choice, bytes @ ..] = bytes {
        let (statements, suffix) = READERS[usize::from(*choice) % READERS.len()];
        belfrog_fuzz::run_on_file(statements, suffix, bytes);
    }
});
