//! `into`, `draw` and `fmt` lose no file, and a closed pipe hides nothing.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::cli::{Ran, folder_with, program, run_in};
use crate::library::assert_mentions;

const OLD: &str = "Old( a ).\n";
const INTO: &str = "P(a). ask P(?x) into";

/// Each way to write a file: the command, the file, and how its new contents start.
const WRITERS: [(&str, &str, &str); 3] = [
    (r#"belfrog run -e 'P(a). ask P(?x) into "out.csv"'"#, "out.csv", "x\na\n"),
    ("belfrog draw rules -e 'all(x)(P(x) => Q(x)). P(a).' -o out.dot", "out.dot", "digraph"),
    ("belfrog fmt out.snlog", "out.snlog", "Old(a).\n"),
];

/// Runs a line of shell, in which `belfrog` is the program.
pub fn shell(folder: &TempDir, line: &str) -> Ran {
    let line = format!("belfrog() {{ \"$0\" \"$@\"; }}; {line}");
    let mut command = Command::new("sh");
    command.args(["-c", &line, env!("CARGO_BIN_EXE_belfrog")]).env("NO_COLOR", "1").current_dir(folder);
    let output = command.output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code(), out, errors }
}

fn text(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

fn names(folder: &TempDir) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn path(folder: &TempDir, name: &str) -> PathBuf {
    folder.path().join(name)
}

#[test]
fn a_replaced_file_keeps_its_mode_and_owner() {
    for (command, name, start) in WRITERS {
        let folder = folder_with(&[(name, OLD)]);
        let file = path(&folder, name);
        // Only root can give a file away. For anyone else, it stays their own.
        _ = chown(&file, Some(1234), Some(4321));
        fs::set_permissions(&file, Permissions::from_mode(0o640)).unwrap();
        let old = fs::metadata(&file).unwrap();
        shell(&folder, command).clean();
        let new = fs::metadata(&file).unwrap();
        assert_eq!((new.mode(), new.uid(), new.gid()), (old.mode(), old.uid(), old.gid()), "{command}");
        assert_ne!(new.ino(), old.ino(), "{command} wrote in place");
        assert!(text(&folder, name).starts_with(start));
        assert_eq!(names(&folder), [name]);
    }
}

#[test]
fn a_new_file_has_the_usual_mode() {
    for (command, name, _) in &WRITERS[..2] {
        let folder = folder_with(&[]);
        shell(&folder, &format!("umask 027; {command}")).clean();
        assert_eq!(fs::metadata(path(&folder, name)).unwrap().mode() & 0o777, 0o640);
    }
}

#[test]
fn symbolic_links_are_followed_and_stay() {
    for (command, name, start) in WRITERS {
        let real = format!("far/real-{name}");
        let folder = folder_with(&[(&real, OLD)]);
        symlink(format!("real-{name}"), path(&folder, "far/step")).unwrap();
        symlink("far/step", path(&folder, name)).unwrap();
        shell(&folder, command).clean();
        assert!(text(&folder, &real).starts_with(start));
        assert!(path(&folder, name).is_symlink() && path(&folder, "far/step").is_symlink());
    }
    for (command, name, start) in &WRITERS[..2] {
        let (folder, real) = (folder_with(&[]), format!("real-{name}"));
        symlink(&real, path(&folder, name)).unwrap();
        shell(&folder, command).clean();
        assert!(text(&folder, &real).starts_with(start) && path(&folder, name).is_symlink());
    }
}

#[test]
fn every_hard_link_gets_the_new_contents() {
    for (command, name, _) in WRITERS {
        for old in ["a.b.".to_owned(), format!("Old({}a).\n", " ".repeat(9000))] {
            let (alone, linked) = (folder_with(&[(name, &old)]), folder_with(&[(name, &old)]));
            fs::hard_link(path(&linked, name), path(&linked, "twin")).unwrap();
            for folder in [&alone, &linked] {
                assert_eq!(shell(folder, command).status, Some(0));
            }
            assert_ne!(text(&alone, name), old);
            assert_eq!([text(&linked, name), text(&linked, "twin")], [text(&alone, name), text(&alone, name)]);
            assert_eq!(names(&linked), [name, "twin"]);
        }
    }
}

#[test]
fn a_read_only_file_is_refused() {
    for (command, name, _) in WRITERS {
        let folder = folder_with(&[(name, OLD)]);
        fs::set_permissions(path(&folder, name), Permissions::from_mode(0o444)).unwrap();
        let ran = shell(&folder, command);
        assert_eq!((ran.status, &*text(&folder, name)), (Some(1), OLD));
        assert_mentions(ran.errors, &["read-only"]);
    }
}

#[test]
fn a_limit_on_the_size_of_files_leaves_the_old_one() {
    for (command, name, _) in WRITERS {
        let folder = folder_with(&[(name, OLD)]);
        let ran = shell(&folder, &format!("ulimit -f 0; {command}"));
        assert_eq!((ran.status, &*text(&folder, name)), (Some(3), OLD));
        assert_mentions(ran.errors, &["ulimit -f"]);
        assert_eq!(names(&folder), [name]);
    }
}

#[test]
fn only_data_files_and_pictures_are_written() {
    let folder = folder_with(&[("job.sh", OLD), ("job", OLD), ("rows.csv", "a\n")]);
    symlink("job.sh", path(&folder, "link.csv")).unwrap();
    symlink("job.sh", path(&folder, "link.svg")).unwrap();
    symlink("absent.sh", path(&folder, "loose.csv")).unwrap();
    fs::hard_link(path(&folder, "rows.csv"), path(&folder, "twin.csv")).unwrap();
    let before = names(&folder);
    for command in ["run", "check"] {
        for name in ["job.sh", "job", "new", ".csv", "link.csv", "loose.csv"] {
            let ran = run_in(&folder, &[command, "-"], &format!("{INTO} \"{name}\""));
            assert_eq!(ran.status, Some(1), "{name}");
            assert_mentions(ran.errors, &["only data files", ".csv, .tsv, .txt, .jsonl, .parquet or .facts"]);
        }
    }
    let ran = run_in(&folder, &["run", "-"], &format!("load-facts P \"rows.csv\"\n{INTO} \"twin.csv\""));
    assert_mentions(ran.errors, &["was loaded"]);
    let ran = run_in(&folder, &["run", "-", "rows.csv"], &format!("{INTO} \"rows.csv\""));
    assert_mentions(ran.errors, &["was loaded"]);
    assert_mentions(shell(&folder, "belfrog draw rules -e 'a => b. a.' -o link.svg").errors, &["no picture"]);
    assert_eq!([text(&folder, "job.sh"), text(&folder, "job"), text(&folder, "rows.csv")], [OLD, OLD, "a\n"]);
    assert_eq!(names(&folder), before);
}

#[test]
fn standard_output_gets_the_rows_in_their_turn() {
    // So many replies are buffered.
    let (counts, replies) = ("askcount P(?x)\n".repeat(300), "count\n1\n\n".repeat(300));
    let rules = format!("P(a).\n{counts}ask P(?x) into \"/dev/stdout\"\nask P(?y) into \"/dev/fd/1\"\naskwh P(?z)");
    let folder = folder_with(&[("p.snlog", &rules)]);
    let wanted = format!("{}\nx\na\ny\na\n\nz\na\n", replies.trim_end());
    let run = "belfrog run p.snlog --format csv";
    assert_eq!(shell(&folder, run).clean(), wanted);
    shell(&folder, &format!("{run} > log; {run} >> log")).clean();
    assert_eq!(text(&folder, "log"), wanted.repeat(2));
}

#[test]
fn devices_pipes_and_descriptors_are_written_directly() {
    let folder = folder_with(&[("log", "first\n"), ("input", OLD)]);
    let run = |name: &str| format!("belfrog run --format csv -e '{INTO} \"{name}\"'");
    assert_eq!(shell(&folder, &run("/dev/null")).clean(), "");
    assert_eq!(shell(&folder, &run("/dev/stderr")).errors, "x\na\n");
    assert_eq!(shell(&folder, &format!("mkfifo pipe; cat pipe & {}; wait", run("pipe"))).clean(), "x\na\n");
    shell(&folder, &format!("{} 3>> log", run("/dev/fd/3"))).clean();
    assert_eq!(text(&folder, "log"), "first\nx\na\n");
    assert_eq!(shell(&folder, &format!("{} < input", run("/dev/stdin"))).status, Some(1));
    assert_eq!(text(&folder, "input"), OLD);
}

#[cfg(target_os = "linux")]
#[test]
fn an_into_that_is_killed_as_it_writes_leaves_the_old_file_and_no_other() {
    let folder = folder_with(&[("out.csv", OLD)]);
    // Writing these rows would take gigabytes.
    let rules = "T(0,leaf). all(n,m,t)({T(n,t), Less(n,12), Sum(n,1,m)} &=> T(m,node(t,t))).
        ask T(12,?t) and Between(1,100000,?n) into \"out.csv\"";
    let mut child = program(&["run", "-e", rules]).current_dir(&folder).spawn().unwrap();
    let (descriptors, place) = (format!("/proc/{}/fd", child.id()), folder.path().canonicalize().unwrap());
    let is_half_written = |descriptor: PathBuf| {
        descriptor.read_link().is_ok_and(|file| file.starts_with(&place))
            && descriptor.metadata().is_ok_and(|file| file.len() > 100_000)
    };
    while !fs::read_dir(&descriptors).unwrap().flatten().any(|entry| is_half_written(entry.path())) {
        assert_eq!(child.try_wait().unwrap(), None);
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(text(&folder, "out.csv"), OLD);
    assert_eq!(names(&folder), ["out.csv"]);
}

#[test]
fn a_closed_pipe_hides_no_later_statement() {
    // The first question overfills a pipe.
    let long = "ask Between(1000000,1030000,?x)";
    for arguments in [&["run", "-"][..], &["run", "-", "--format", "json"], &["run", "-", "--format", "csv"], &[]] {
        for (first, last, status, message) in [
            (long, "", 0, ""),
            (&format!("{long} into \"/dev/stdout\""), "", 0, ""),
            (long, "Less(?x,1)?", 1, "error: Less"),
            (long, "Between(1,1e12,?x)?", 3, "limit"),
            (long, "load \"tests.snlog\"", 4, "P(b)"),
        ] {
            let folder = folder_with(&[("tests.snlog", "expect P(b)")]);
            let mut child = program(arguments).current_dir(&folder).spawn().unwrap();
            let rules = format!("{first}\n{INTO} \"out.csv\"\n{last}\n");
            child.stdin.take().unwrap().write_all(rules.as_bytes()).unwrap();
            assert!(!BufReader::new(child.stdout.take().unwrap()).fill_buf().unwrap().is_empty());
            let mut errors = String::new();
            child.stderr.take().unwrap().read_to_string(&mut errors).unwrap();
            assert_eq!(child.wait().unwrap().code(), Some(status), "{arguments:?} {rules}: {errors}");
            assert!(errors.contains(message) && errors.is_empty() == message.is_empty(), "{errors}");
            assert_eq!(text(&folder, "out.csv"), "x\na\n");
        }
    }
}
