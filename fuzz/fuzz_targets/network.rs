//! The BIF parser, and inference on what it accepts.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    belfrog_fuzz::run_on_file("load-network FILE\nBelGiven(?event,{},?p)?", ".bif", bytes);
});
