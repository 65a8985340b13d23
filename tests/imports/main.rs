//! Checks that imports run one way: no circle in any folder, and the top level in the architecture page's order.
//!
//! An import is a `use`, a path in code or in a macro's arguments, or a call on `self` of a method from another
//! file. It leads to the file that defines the item, whatever re-exports lie between. Tests and doc links don't
//! count. The check knows no types, so it misses a method called on any other value.

mod circles;
mod layers;
mod made_up;
mod modules;
mod page;
mod project;
mod resolve;

use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

use project::Project;

fn main() -> ExitCode {
    // Cargo runs a test in the package's root.
    let project = Project::read(Path::new("")).unwrap_or_else(|fault| panic!("{fault}"));
    let mut trials = made_up::trials();
    trials.push(trial("top_level", project.faults_of_the_top_level()));
    trials.push(Trial::test("the_page_names_files_that_exist", || {
        let missing = page::missing_paths(&std::fs::read_to_string("docs/architecture.md")?);
        if missing.is_empty() { Ok(()) } else { Err(format!("docs/architecture.md names {missing:?}").into()) }
    }));
    for folder in project.folders() {
        trials.push(trial(&folder, project.faults_of(&folder)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trial(name: &str, faults: Vec<String>) -> Trial {
    let outcome = if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) };
    Trial::test(format!("src::{name}"), || outcome)
}
