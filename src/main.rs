//! The `belfrog` program.

fn main() -> std::process::ExitCode {
    belfrog::cli::main(belfrog::KnowledgeBase::new())
}
