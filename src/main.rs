//! The `belfrog` program.

#[global_allocator]
static ALLOCATOR: belfrog::cli::Allocator = belfrog::cli::Allocator;

fn main() -> std::process::ExitCode {
    belfrog::cli::main(belfrog::KnowledgeBase::new())
}
