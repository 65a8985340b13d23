//! Under any cap on memory, each command succeeds or gives status 3.

use tempfile::TempDir;

use crate::cli::{Ran, folder_with, run_in};
use crate::library::assert_mentions;
use crate::writing::shell;

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(",")
}

fn set(count: usize) -> String {
    format!("{{{}}}", list(count, |member| format!("a{member}")))
}

/// Statements that are each too much for some tens of megabytes.
fn huge_statements() -> Vec<String> {
    let atoms = |count| list(count, |member| format!("P({member})"));
    vec![
        format!("P({}).", set(700_000)),
        format!("P({}).", list(1_500_000, |_| "a".to_owned())),
        format!("P(f({0},{0},{0},{0})).", set(50)),
        format!("Q(a). all(x)(Q(x) => P(x,{0},{0},{0})).", set(100)),
        format!("expect-none P({})", set(700_000)),
        format!("and{{{}}}.", atoms(400_000)),
        format!("xor{{{}}}.", atoms(100_000)),
    ]
}

fn capped(folder: &TempDir, cap: &str, command: &str) -> Ran {
    // The stacks of a thread for each core count too.
    shell(folder, &format!("ulimit {cap}; export RAYON_NUM_THREADS=2; belfrog {command}"))
}

#[test]
fn a_huge_statement_is_named_and_the_prompt_goes_on() {
    for statement in huge_statements() {
        let folder = folder_with(&[("p.snlog", &statement), ("then", "Small(a).\naskcount Small(?x)\n")]);
        for (cap, flags, cause) in [
            ("-v 120000", "", "ulimit -v"),
            ("-d 80000", "", "ulimit -d"),
            ("-c 0", "--max-memory 50MB", "--max-memory"),
        ] {
            let ran = capped(&folder, cap, &format!("p.snlog {flags} < then"));
            assert_eq!((ran.status, &*ran.out), (Some(3), "1\n"), "{cap} {}: {}", &statement[..20], ran.errors);
            assert_mentions(&ran.errors, &["p.snlog:1", cause]);
        }
    }
}

#[test]
fn no_command_aborts_under_any_cap() {
    let deep = format!("P({}a{}).\nwhy P(?x)", "f(".repeat(9000), ")".repeat(9000));
    let rules: String = (0..3000).map(|number| format!("all(x)(P{number}(x) => P{}(x)).\n", number + 1)).collect();
    let answers = "ask Between(1,300,?x) and Between(1,300,?y) order-by ?y desc into \"out.csv\"";
    let table = format!("{}\n{}\n", list(30_000, |column| format!("c{column}")), list(30_000, |_| "1".to_owned()));
    let (mut done, mut stopped) = (0, 0);
    for program in [&format!("P({}).", set(60_000)), &deep, &rules, answers, "load-data t \"wide.csv\""] {
        let folder =
            folder_with(&[("p.snlog", &format!("P0(a). all(x)(P0(x) => P1(x)).\n{program}\n")), ("wide.csv", &table)]);
        // The program's own code takes about 44 MB of the address space.
        for cap in ["-v 56000", "-v 68000", "-v 84000", "-v 220000", "-d 8000", "-d 14000", "-d 24000", "-d 200000"] {
            for command in
                ["run p.snlog", "check p.snlog", "fmt - < p.snlog", "draw rules --of P1 p.snlog", "< p.snlog"]
            {
                let ran = capped(&folder, cap, command);
                match ran.status {
                    Some(0) => done += 1,
                    Some(3) => stopped += 1,
                    status => panic!("{cap} {command} {}: {status:?} {}", &program[..20], ran.errors),
                }
            }
        }
    }
    assert!(done >= 40 && stopped >= 20, "{done} were done and {stopped} stopped");
}

#[test]
fn a_cap_on_data_is_not_taken_for_one_on_address_space() {
    // Each thread reserves more than this cap, and uses little of it.
    let program = "all(x)(Between(1,700,x) => D(x)). all(x,y)({D(x), D(y)} &=> C(x,y)). askcount C(?x,?y)";
    let ran = capped(&folder_with(&[("p.snlog", program)]), "-d 64000", "run p.snlog --format csv");
    assert_eq!(ran.clean(), "count\n490000\n");
}

#[test]
fn a_check_that_lacks_the_memory_to_find_a_contradiction_does_not_pass() {
    let folder = folder_with(&[("p.snlog", "all(x)(Between(1,1000000,x) => {D(x), ~D(x)}).")]);
    let ran = run_in(&folder, &["check", "p.snlog", "--max-memory", "25MB"], "");
    assert_eq!(ran.status, Some(3), "{}", ran.errors);
}

#[test]
fn a_stack_that_does_not_fit_is_refused() {
    let ran = capped(&folder_with(&[]), "-v 150000", "run -e 'P(a).' --max-term-depth 500000");
    assert_eq!(ran.status, Some(3));
    assert_mentions(ran.errors, &["stack", "ulimit -v"]);
}

#[test]
fn an_endless_line_ends_the_prompt() {
    let ran = shell(&folder_with(&[]), "belfrog --max-memory 40MB < /dev/zero");
    assert_eq!(ran.status, Some(3));
    assert_mentions(ran.errors, &["standard input", "--max-memory"]);
}

#[test]
fn a_command_that_waits_for_ever_is_ended_after_its_time() {
    let folder = folder_with(&[]);
    shell(&folder, "mkfifo pipe.csv").clean();
    let ran = run_in(&folder, &["run", "-e", "load-facts P \"pipe.csv\"", "--max-time", "100ms"], "");
    assert_eq!(ran.status, Some(3));
    assert_mentions(ran.errors, &["--max-time"]);
}
