//! Runaway programs stop cleanly, and each limit can be changed.

use std::time::Duration;

use belfrog::{Call, ErrorKind, KnowledgeBase, Limits, Mode, Procedure, Signature, Stop, Value};

use crate::cli::{Ran, folder_with, run_in};
use crate::library::assert_mentions;

const COUNT: &str = "N(0).\nall(n,m)({N(n), Sum(n,1,m)} &=> N(m)).\n";
/// One join of 10^12 rows.
const CUBE: &str =
    "all(x)(Between(1,10000,x) => D(x)).\nall(x,y,z)({D(x), D(y), D(z)} &=> Cube(x,y,z)).\naskcount Cube(?x,?y,?z)\n";
/// The terms double in number each round, and stay shallow.
const WORDS: &str = "W(e).\nall(x)(W(x) => {W(a(x)), W(b(x))}).\naskcount W(?x)\n";

fn run(program: &str, flags: &[&str]) -> Ran {
    run_in(&folder_with(&[("p.snlog", program)]), &[&["run", "p.snlog"], flags].concat(), "")
}

#[track_caller]
fn assert_stops(ran: Ran, words: &[&str]) {
    assert_eq!((ran.status, &*ran.out), (Some(3), ""), "{}", ran.errors);
    assert_mentions(&ran.errors, words);
}

fn limited(change: impl FnOnce(&mut Limits)) -> KnowledgeBase {
    let (mut kb, mut limits) = (KnowledgeBase::new(), Limits::default());
    change(&mut limits);
    kb.set_limits(limits).unwrap();
    kb
}

fn nested(depth: usize) -> String {
    format!("{}a{}", "f(".repeat(depth), ")".repeat(depth))
}

#[test]
fn each_count_is_allowed_at_its_limit_and_refused_past_it() {
    let chain = "N(1).\nall(n,m)({N(n), Less(n,50), Sum(n,1,m)} &=> N(m)).\naskcount N(?n)";
    for (flag, limit, program) in [
        ("--max-nesting", 3, "P(f(g(a)))."),
        ("--max-term-depth", 3, "P(f(g(h(a))))."),
        ("--max-term-size", 4, "P(f(g(a),a))."),
        ("--max-digits", 7, "P(1234.567)."),
        ("--max-digits", 13, "P(1000000). all(x,y)({P(x), Product(x,x,y)} &=> Q(y)). Q(?y)?"),
    ] {
        let ran = run(program, &[flag, &limit.to_string()]);
        assert_eq!(ran.status, Some(0), "{flag}: {}", ran.errors);
        let below = (limit - 1).to_string();
        assert_stops(run(program, &[flag, &below]), &[&format!("limit of {below}"), flag, "p.snlog:"]);
    }
    assert_mentions(run(chain, &["--max-derived-facts", "55"]).clean(), &["\n50\n"]);
    assert_stops(run(chain, &["--max-derived-facts", "49"]), &["limit of 49", "p.snlog:2"]);
    assert_stops(
        run(&format!("{COUNT}N(?n)?"), &["--max-rounds", "500"]),
        &["still growing after the limit of", "p.snlog:2"],
    );
}

#[test]
fn limits_can_be_raised() {
    let program = format!("P({}).\nP(?x)?\nwhy P(?x)\n", nested(60_000));
    assert_stops(run(&program, &[]), &["--max-nesting"]);
    assert_stops(run(&program, &["--max-nesting", "70000"]), &["--max-term-depth"]);
    let ran = run(&program, &["--max-nesting", "70000", "--max-term-depth", "70000"]);
    assert!(ran.status == Some(0) && ran.out.contains(&nested(60_000)), "{}", ran.errors);

    let long = "7".repeat(12_000);
    let folder = folder_with(&[("n.csv", &format!("{long}\n"))]);
    let program = format!("load-facts P \"n.csv\"\nP({long}). P(\"{long}\").\nP(?x) and Sum(?x,1,?y)?");
    let out = run_in(&folder, &["run", "-", "--max-digits", "12000", "--format", "csv"], &program).clean();
    assert_eq!(out, format!("x,y\n{long},{}8\n", &long[1..]));
}

#[test]
fn a_million_brackets_are_refused() {
    for open in ["(", "{", "f(", "~", "all(x)("] {
        assert_stops(run(&open.repeat(1_000_000), &[]), &["limit of 10000", "p.snlog:1"]);
    }
}

#[test]
fn one_huge_join_stops_and_is_named() {
    for threads in ["1", "2"] {
        for (flag, limit) in [("--max-time", "0.3"), ("--max-derived-facts", "100000"), ("--max-memory", "50MB")] {
            assert_stops(run(CUBE, &[flag, limit, "--threads", threads]), &["p.snlog:2", "was growing", flag]);
        }
    }
}

#[test]
fn a_join_that_yields_nothing_stops_in_time() {
    let program = "all(x)(Between(1,10000,x) => D(x)).
        all(x,y,z,p,q)({D(x), D(y), D(z), Product(x,y,p), Sum(p,z,q), Less(q,0)} &=> None(x)).\nNone(?x)?";
    assert_stops(run(program, &["--max-time", "300ms"]), &["p.snlog:2", "time has run out"]);
}

#[test]
fn procedures_stop_in_the_middle() {
    let range = "\nall(x)(Between(1,99000000,x) => D(x)).\naskcount D(?x)";
    assert_stops(run(range, &["--max-time", "0.2"]), &["p.snlog:2", "--max-time"]);
    assert_stops(run(range, &["--max-memory", "50MB"]), &["p.snlog:2", "--max-memory"]);
    let texts = format!(
        "Long({}).\nall(t,n,u)({{Long(t), Between(1,1000000,n), Concat(t,n,u)}} &=> T(u)).",
        "a".repeat(1 << 20)
    );
    assert_stops(run(&format!("{texts}\naskcount T(?u)"), &["--max-memory", "50MB"]), &["p.snlog:2", "--max-memory"]);
}

#[test]
fn a_huge_proof_stops() {
    let program = "all(x)(Between(1,400,x) => D(x)).\nall(x,y)({D(x), D(y)} &=> C(x,y)).\nwhy C(?x,?y)";
    assert_stops(run(program, &["--max-memory", "60MB"]), &["--max-memory"]);
}

#[test]
fn a_term_that_shares_its_parts_is_never_written_out() {
    let tree = "T(0,leaf).\nall(n,m,t)({T(n,t), Less(n,99), Sum(n,1,m)} &=> T(m,node(t,t))).\n";
    for question in ["T(99,?t)?", "why T(99,?t)", "Go!\nT(?n,?t)?"] {
        let ran = run(&format!("{tree}{question}"), &["--max-rounds", "5000"]);
        assert_eq!(ran.status, Some(3));
        assert_mentions(&ran.errors, &["p.snlog:2", "--max-term-size"]);
    }
}

#[test]
fn output_that_is_cut_short_says_so() {
    let program = "T(0,leaf).\nall(n,m,t)({T(n,t), Less(n,12), Sum(n,1,m)} &=> T(m,node(t,t))).
        ask T(12,?t) and Between(1,20000,?n)";
    for format in ["text", "json", "csv"] {
        let ran = run(program, &["--max-time", "1", "--format", format]);
        assert_eq!(ran.status, Some(3));
        assert_mentions(&ran.errors, &["the output is cut short"]);
    }
    let folder = folder_with(&[("t.csv", "old")]);
    let ran = run_in(&folder, &["run", "-", "--max-time", "1"], &format!("{program} into \"t.csv\""));
    assert_stops(ran, &["t.csv is left as it was"]);
    assert_eq!(std::fs::read(folder.path().join("t.csv")).unwrap(), b"old");
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn every_command_takes_the_flags() {
    let folder = folder_with(&[("p.snlog", &format!("{COUNT}expect-count 3 N(?n)\n")), ("q.snlog", "P(f(a)).\n")]);
    assert_stops(run_in(&folder, &["check", "p.snlog", "--max-derived-facts", "99"], ""), &["p.snlog:2"]);
    assert_stops(run_in(&folder, &["draw", "rules", "q.snlog", "--max-nesting", "1"], ""), &["q.snlog:1"]);
    for (flag, value) in
        [("--max-memory", "512"), ("--max-time", "-1"), ("--max-digits", "0"), ("--max-nesting", "9999999")]
    {
        assert_eq!(run("", &[&format!("{flag}={value}")]).status, Some(2), "{flag}");
    }
}

#[test]
fn the_prompt_goes_on_after_each_limit() {
    let input = format!("{WORDS}askcount W(?x)\nall(x)(Between(1,100000,x) => D(x)).\naskcount D(?x)\nW(a(b(e)))?\n");
    for (flag, limit) in [("--max-memory", "60MB"), ("--max-time", "1")] {
        let ran = run_in(&folder_with(&[]), &[flag, limit], &input);
        assert_eq!(ran.errors.matches(flag).count(), 2, "{}", ran.errors);
        assert_mentions(&ran.out, &["100000\n", "W(a(b(e)))\n"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn by_default_work_stops_within_the_address_space() {
    let set = format!("{{{}}},", (1..=50).map(|member| member.to_string()).collect::<Vec<_>>().join(",")).repeat(4);
    let (facts, terms) = (format!("P({set}a,b,c,d)."), format!("P(f({set}a,b,c,d))."));
    let endless = "load-facts P \"/dev/zero\"";
    for (program, place) in [(CUBE, "p.snlog:2"), (endless, "p.snlog:1"), (&facts, "p.snlog:1"), (&terms, "p.snlog:1")]
    {
        let folder = folder_with(&[("p.snlog", program)]);
        let output = std::process::Command::new("sh")
            .args(["-c", "ulimit -v 150000; exec \"$0\" run p.snlog --threads 1", env!("CARGO_BIN_EXE_belfrog")])
            .env("RAYON_NUM_THREADS", "1")
            .current_dir(&folder)
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(3), "{output:?}");
        assert_mentions(String::from_utf8(output.stderr).unwrap(), &[place, "address space"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_table_too_wide_or_too_varied_for_the_address_space_is_refused() {
    let names: Vec<_> = (0..400_000).map(|number| format!("c{number}")).collect();
    let wide = format!("{}\n{}1\n", names.join(","), "1,".repeat(names.len() - 1));
    for text in [wide, names.join("-a-long-name-of-a-thing\n")] {
        let folder = folder_with(&[("t.csv", &text), ("p.snlog", "load-data t \"t.csv\"")]);
        let output = std::process::Command::new("sh")
            .args(["-c", "ulimit -v 150000; exec \"$0\" run p.snlog --threads 1", env!("CARGO_BIN_EXE_belfrog")])
            .current_dir(&folder)
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(3), "{output:?}");
    }
}

#[test]
fn a_file_that_unzips_past_the_memory_is_refused() {
    let (folder, mut zipped) = (folder_with(&[]), flate2::write::GzEncoder::new(Vec::new(), Default::default()));
    std::io::Write::write_all(&mut zipped, &b"a\n".repeat(1 << 19)).unwrap();
    let bytes = zipped.finish().unwrap().repeat(1000);
    for (command, name) in [
        ("load", "a.gz"),
        ("load-facts P", "a.facts.gz"),
        ("load-facts P", "a.csv.gz"),
        ("load-data t", "a.csv.gz"),
        ("load-network", "a.bif.gz"),
    ] {
        std::fs::write(folder.path().join(name), &bytes).unwrap();
        assert_stops(
            run_in(&folder, &["run", "-", "--max-memory", "50MB"], &format!("{command} \"{name}\"")),
            &["--max-memory"],
        );
    }
}

#[test]
fn a_fork_inherits_the_limits_and_then_has_its_own() {
    let mut kb = limited(|limits| (limits.derived_facts, limits.term_depth) = (100, 5));
    kb.tell("N(0). all(n,m)({N(n), Less(n,999), Sum(n,1,m)} &=> N(m)).").unwrap();
    let mut fork = kb.fork();
    assert_eq!(fork.count("N(?n)").unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(fork.tell(&format!("P({}).", nested(6))).unwrap_err().kind(), ErrorKind::Limit);
    fork.set_limits(Limits::DEFAULT).unwrap();
    assert_eq!(fork.count("N(?n)").unwrap(), 1000);
    assert_eq!(kb.count("N(?n)").unwrap_err().kind(), ErrorKind::Limit);

    let mut limits = kb.limits();
    limits.digits = Limits::GREATEST.digits + 1;
    assert_mentions(kb.set_limits(limits).unwrap_err().to_string(), &["`digits`"]);
}

#[test]
fn the_terms_of_a_stopped_run_leave_no_trace() {
    let mut kb = limited(|limits| limits.derived_facts = 5000);
    kb.tell("S(k,0.5,x). all(t,n,s,m,u)({S(t,n,s), Sum(n,1,m), Concat(s,y,u)} &=> S(f(t),m,u)).").unwrap();
    kb.add_facts("Old", (0..1000).map(|n| [Value::apply("g", [format!("s{n}")])])).unwrap();
    let mut fork = kb.fork();
    for kb in [&mut kb, &mut fork] {
        assert_eq!(kb.ask("S(?t,?n,?s)").unwrap_err().kind(), ErrorKind::Limit);
        kb.tell("New(h(z),-7.25,fresh).").unwrap();
        assert_eq!(kb.ask("New(?a,?b,?c)").unwrap().to_string(), "New(h(z),-7.25,fresh)\n");
        assert_eq!(kb.ask("S(f(f(k)),?n,?s)").unwrap().to_string(), "S(f(f(k)),2.5,xyy)\n");
        assert_eq!(kb.count("Old(g(s999))").unwrap(), 1);
    }
}

/// Answers until it is told to stop.
struct Endless;

impl Procedure for Endless {
    fn signature(&self) -> Signature {
        Signature::new("Endless", [Mode::new("-")])
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        call.answer([1]);
        while !call.should_stop() {
            std::thread::yield_now();
        }
        Ok(())
    }
}

#[test]
fn each_call_has_the_whole_time_and_a_stopped_procedure_gives_no_answer() {
    let mut kb = limited(|limits| limits.time = Some(Duration::from_millis(500)));
    kb.register(Endless).unwrap();
    kb.tell("all(x)(Endless(x) => P(x)). Q(a).").unwrap();
    for _ in 0..2 {
        assert_eq!(kb.ask("P(?x)").unwrap_err().kind(), ErrorKind::Limit);
        assert_eq!(kb.count("Q(?x)").unwrap(), 1);
    }
}

#[test]
fn a_file_may_not_load_itself_by_any_way() {
    let folder = folder_with(&[("a.snlog", "load \"sub/b.snlog\"\n"), ("sub/b.snlog", "\nload \"../a.snlog\"\n")]);
    let ran = run_in(&folder, &["run", "a.snlog"], "");
    assert_eq!(ran.status, Some(1));
    assert_mentions(&ran.errors, &["loads itself", "b.snlog:2"]);
}
