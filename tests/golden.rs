//! Runs every rule file under `tests/golden/` and `rules/` through `belfrog run`, in every mode, and
//! compares its output, diagnostics and exit status with one snapshot.
//!
//! The snapshot of `tests/golden/DIR/NAME.snlog` is `NAME.snap` beside it, and that of `rules/NAME.snlog` is
//! `tests/golden/rules/NAME.snap`. `BELFROG_BLESS=1 cargo test --test golden [FILTER]` rewrites snapshots.

mod modes;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs, io};

use libtest_mimic::{Arguments, Failed, Trial};

use modes::Mode;

const GOLDEN: &str = "tests/golden";
/// A run that never ends must fail, and not hang the tests.
const GIVE_UP: &str = "--max-time=60";
const BLESS: &str = "BELFROG_BLESS";

fn main() -> io::Result<ExitCode> {
    let (mut trials, mut unused) = (Vec::new(), files(Path::new(GOLDEN), "snap")?);
    for program in [files(Path::new(GOLDEN), "snlog")?, files(Path::new("rules"), "snlog")?].concat() {
        let name = program.strip_prefix(GOLDEN).unwrap_or(&program).to_owned();
        let snapshot = Path::new(GOLDEN).join(&name).with_extension("snap");
        unused.retain(|other| *other != snapshot);
        trials.push(Trial::test(name.display().to_string(), move || check(&program, &snapshot)));
    }
    trials.push(Trial::test("every_snapshot_has_a_program", move || {
        if unused.is_empty() { Ok(()) } else { Err(format!("no rule file gives {unused:?}").into()) }
    }));
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

/// The files with this extension at any depth under `folder`, sorted.
fn files(folder: &Path, extension: &str) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            found.extend(files(&path, extension)?);
        } else if path.extension().is_some_and(|given| given == extension) {
            found.push(path);
        }
    }
    found.sort();
    Ok(found)
}

fn check(program: &Path, snapshot: &Path) -> Result<(), Failed> {
    let modes = Mode::all();
    if env::var_os(BLESS).is_some_and(|value| value == "1") {
        fs::create_dir_all(snapshot.parent().ok_or("a snapshot is in a folder")?)?;
        fs::write(snapshot, transcript(program, &modes[0])?)?;
    }
    let advice = format!("{BLESS}=1 rewrites {}", snapshot.display());
    let wanted = fs::read_to_string(snapshot).map_err(|error| format!("{error}; {advice}"))?;
    let mut complaints = String::new();
    for mode in &modes {
        let given = transcript(program, mode)?;
        if given != wanted {
            complaints +=
                &format!("the snapshot (-) and the run with {mode} (+) differ {}", difference(&wanted, &given));
        }
    }
    if complaints.is_empty() { Ok(()) } else { Err(format!("{complaints}{advice}").into()) }
}

/// All that a run shows. It starts in the program's folder, so that messages hold no path of this checkout.
fn transcript(program: &Path, mode: &Mode) -> Result<String, Failed> {
    let (folder, name) = program.parent().zip(program.file_name()).ok_or("a program is a file in a folder")?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_belfrog"));
    command.current_dir(folder).env("NO_COLOR", "1").stdin(Stdio::null());
    let output = command.args(["run", GIVE_UP]).args(mode.flags()).arg(name).output()?;
    let (mut text, diagnostics) = (String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?);
    // A crash must never become a snapshot.
    let Some(status @ 0..=4) = output.status.code() else {
        return Err(format!("belfrog crashed with {mode} ({}):\n{diagnostics}", output.status).into());
    };
    if !diagnostics.is_empty() {
        text += &format!("--- stderr\n{diagnostics}");
    }
    Ok(format!("{text}--- exit {status}\n"))
}

/// The lines between the common start and the common end of two texts that differ.
fn difference(wanted: &str, given: &str) -> String {
    let [old, new] = [wanted, given].map(|text| text.split('\n').collect::<Vec<_>>());
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let show = |mark: char, lines: &[&str]| -> String {
        lines[start..lines.len() - end].iter().take(40).map(|line| format!("{mark} {line}\n")).collect()
    };
    format!("from line {}:\n{}{}", start + 1, show('-', &old), show('+', &new))
}
