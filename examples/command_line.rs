//! The whole `belfrog` program, with one more procedure.
//!
//! ```text
//! cargo run --example command_line -- run -e 'Distance(0,0, 3,4, ?d)?'
//! ```

use std::process::ExitCode;

use belfrog::{KnowledgeBase, Result};

#[global_allocator]
static ALLOCATOR: belfrog::cli::Allocator = belfrog::cli::Allocator;

fn with_geometry() -> Result<KnowledgeBase> {
    let mut kb = KnowledgeBase::new();
    kb.register_fn("Distance", |x1: f64, y1: f64, x2: f64, y2: f64| (x2 - x1).hypot(y2 - y1))?;
    Ok(kb)
}

fn main() -> Result<ExitCode> {
    Ok(belfrog::cli::main(with_geometry()?))
}

#[test]
fn distance_is_euclidean() -> Result<()> {
    assert_eq!(with_geometry()?.ask("Distance(1,1, 4,5, ?d)")?.to_string(), "Distance(1,1,4,5,5)\n");
    Ok(())
}
