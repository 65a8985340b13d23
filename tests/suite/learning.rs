//! Learning from data.

use std::fmt::Write;

use belfrog::{ErrorKind, FileAccess, KnowledgeBase};
use fastrand::Rng;

use crate::cli::{Ran, folder_with, run_in};
use crate::library::assert_mentions;

const LEARN: &str = "learn-network \"shape.bif\" from rows";
const DAYS: &str = "rain,wet\nyes,yes\nyes,yes\nyes,no\nno,no\n";

/// A BIF file with uniform tables. Each variable is its name, its states and its parents.
fn shape(variables: &[(impl AsRef<str>, &str, impl AsRef<str>)]) -> String {
    let mut text = String::new();
    for (name, states, parents) in variables {
        let (name, parents, count) = (name.as_ref(), parents.as_ref(), states.split(',').count());
        let row = vec![(1.0 / count as f64).to_string(); count].join(", ");
        let bar = if parents.is_empty() { "" } else { "|" };
        writeln!(text, "variable {name} {{ type discrete [{count}] {{ {states} }}; }}").unwrap();
        writeln!(text, "probability ({name} {bar} {parents}) {{ default {row}; }}").unwrap();
    }
    text
}

fn weather() -> String {
    shape(&[("rain", "yes, no", ""), ("wet", "yes, no", "rain")])
}

/// Loads the rows, with these clauses, and runs the statements.
fn run_with(options: &[&str], shape: &str, (rows, clauses): (&str, &str), statements: &str) -> Ran {
    let folder = folder_with(&[("shape.bif", shape), ("rows.csv", rows)]);
    let script = format!("load-data rows \"rows.csv\" header keep-first-row keep-last-row {clauses}\n{statements}");
    run_in(&folder, &[&["run", "-"], options].concat(), &script)
}

fn run(shape: &str, rows: &str, statements: &str) -> Ran {
    run_with(&[], shape, (rows, ""), statements)
}

/// The last argument of each answer.
fn numbers(out: &str) -> Vec<f64> {
    let answers = out.lines().filter(|line| !line.starts_with('?'));
    answers.map(|line| line.rsplit(',').next().unwrap().trim_end_matches(')').parse().unwrap()).collect()
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_near = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance);
    assert!(is_near && found.len() == expected.len(), "{found:?} != {expected:?}");
}

#[track_caller]
fn assert_fails(ran: Ran, status: i32, parts: &[&str]) {
    assert_eq!(ran.status, Some(status), "{}", ran.errors);
    assert_mentions(ran.errors, parts);
}

const ASK_WEATHER: &str =
    "BelGiven(rain(yes), {}, ?p)? BelGiven(wet(yes), rain(yes), ?p)? BelGiven(wet(yes), rain(no), ?p)?";

#[test]
fn complete_rows_are_counted_under_any_prior() {
    let learned = |clause: &str| numbers(&run(&weather(), DAYS, &format!("{LEARN} {clause}\n{ASK_WEATHER}")).clean());
    assert_eq!(learned(""), [0.666666666667, 0.6, 0.333333333333]);
    assert_eq!(learned("prior 0"), [0.75, 0.666666666667, 0.0]);
    assert_eq!(learned("prior 0.5"), [0.7, 0.625, 0.25]);
    assert_eq!(learned("prior 1e400"), [0.5; 3]);
}

#[test]
fn a_case_that_is_never_seen_gets_a_uniform_row() {
    let statements = format!("{LEARN} prior 0\nCP(wet(yes), rain(no), ?p)?");
    assert_eq!(numbers(&run(&weather(), "rain,wet\nyes,yes\nyes,yes\n", &statements).clean()), [0.5]);
}

#[test]
fn weights_count_rows_and_a_part_leaves_some_out() {
    let rows = "day,rain,wet,n\n1,yes,yes,2\n2,yes,no,1\n3,no,no,1\n4,hail,no,0\n5,no,yes,9\n";
    let statements = format!(
        "all(i)(Less(i,5) => Early(i)).\ndefine-data early rows rows Early columns(rain, wet)\n\
         learn-network \"shape.bif\" from early\n{ASK_WEATHER}"
    );
    let out = run_with(&[], &weather(), (rows, "weight n"), &statements).clean();
    assert_eq!(numbers(&out), [0.666666666667, 0.6, 0.333333333333]);
}

/// Where `wet` is always there, the maximum has a closed form: its frequency, times that of `rain` given it.
#[test]
fn missing_cells_are_shared_out_by_em() {
    let rows = format!("{DAYS}no,yes\n,yes\n,yes\n,yes\nNA,no\n,\n");
    let questions = "BelGiven(wet(yes), {}, ?p)? BelGiven(rain(yes), wet(yes), ?p)? BelGiven(rain(yes), wet(no), ?p)?";
    let statements = format!("{LEARN} prior 0\n{questions}");
    assert_near(&numbers(&run(&weather(), &rows, &statements).clean()), &[6.0 / 9.0, 2.0 / 3.0, 0.5], 1e-11);
}

#[test]
fn cells_find_their_states_however_they_are_spelled() {
    let variables = [
        ("Smokes", "TRUE, FALSE", ""),
        ("dose", "01, 2.50, 3", ""),
        ("pain", "None, NA, Mild", ""),
        ("sex", "male, female", ""),
    ];
    let rows = "smokes,DOSE,pain,sex\nyes,1,None,male\nTrue,2.5,NA,NA\n1,2.50,NA,?\nno,3,Mild,male\n";
    let questions = "P(Smokes(TRUE),?p)? P(dose(\"2.50\"),?p)? P(pain(NA),?p)? P(pain(None),?p)? P(sex(male),?p)?";
    let ran = run(&shape(&variables), rows, &format!("{LEARN} prior 0\n{questions}"));
    assert_eq!(numbers(&ran.out), [0.75, 0.5, 0.5, 0.25, 1.0], "{}", ran.errors);

    let ran = run(&shape(&[("vote", "yes, no, NA", "")]), "vote\nyes\nNA\nno\n", LEARN);
    assert_mentions(ran.errors, &["NA is read as a missing cell"]);
}

#[test]
fn what_the_network_does_not_know_is_named() {
    let ran = run(&weather(), "day,rain,wett\n1,yes,no\n2,no,no\n", LEARN);
    assert_fails(ran, 1, &["columns day, wett of rows", "did you mean wet?", "define-data NAME rows columns(rain)"]);
    let ran = run(&weather(), "rain,wet\nyes,no\nyes,no\nyess,no\n", LEARN);
    assert_fails(ran, 1, &["row 3 of rows has the value yess, which is no state of rain", "did you mean yes?"]);
    assert_fails(run(&shape(&[("gene", "T, t", "")]), "gene\nT\nt\n", LEARN), 1, &["either of two states"]);
    assert_fails(run(&weather(), DAYS, "learn-network \"shape.bif\" from row"), 1, &["did you mean rows?"]);
    for clauses in ["prior -1", "prior", "prior 1 prior 2", "steps 0", "steps 1.5", "smoothing 1"] {
        assert_fails(run(&weather(), DAYS, &format!("{LEARN} {clauses}")), 1, &["write `learn-network"]);
    }
}

#[test]
fn a_network_that_has_tables_is_not_learned_over() {
    for first in [LEARN, "load-network \"shape.bif\"", "P(rain(no), 0.1)."] {
        let ran = run(&weather(), DAYS, &format!("{first}\n{LEARN} prior 0"));
        assert_fails(ran, 1, &["has a probability already", "retract {P(_,_), CP(_,_,_), JCP(_,_,_,_)}"]);
    }
    let again = format!("{LEARN}\nretract {{P(_,_), CP(_,_,_)}}\n{LEARN} prior 0\nBelGiven(rain(yes), {{}}, ?p)?");
    assert_mentions(run(&weather(), DAYS, &again).out, &["BelGiven(rain(yes),{},0.75)"]);
}

/// A hidden kind, which is `a` in 3 rows of 10, and signs that show it 9 times in 10. A fifth of the cells are blank.
fn signs(count: usize, rows: usize) -> (String, String) {
    let names: Vec<String> = (0..count).map(|sign| format!("s{sign}")).collect();
    let mut variables = vec![("kind", "a, b", "")];
    variables.extend(names.iter().map(|name| (name.as_str(), "on, off", "kind")));
    let mut random = Rng::with_seed(1);
    let mut text = names.join(",");
    for _ in 0..rows {
        let is_a = random.f64() < 0.3;
        let mut cell = || {
            if random.f64() < 0.2 {
                ""
            } else if is_a == (random.f64() < 0.9) {
                "on"
            } else {
                "off"
            }
        };
        write!(text, "\n{}", (0..count).map(|_| cell()).collect::<Vec<_>>().join(",")).unwrap();
    }
    (shape(&variables), text)
}

#[test]
fn hidden_states_are_found_from_uniform_tables_alike_on_any_threads() {
    let (shape, rows) = signs(4, 3000);
    let statements = format!("{LEARN}\nP(kind(?k), ?p)? CP(s0(on), ?k, ?p)?");
    let [one, three] = ["--threads=1", "--threads=3"].map(|flag| run_with(&[flag], &shape, (&rows, ""), &statements));
    assert_eq!(one.out, three.out);
    assert_mentions(&one.errors, &["kind, so it is a hidden variable"]);
    assert!(!one.errors.contains("converged"), "{}", one.errors);
    let mut found = numbers(&one.out);
    if found[0] > found[1] {
        found = vec![found[1], found[0], found[3], found[2]];
    }
    assert_near(&found, &[0.3, 0.7, 0.9, 0.1], 0.03);
}

#[test]
fn hidden_states_keep_the_meanings_that_the_file_gives_them() {
    let (shape, rows) = signs(4, 1000);
    for (on, off, share) in [("a", "b", 0.3), ("b", "a", 0.7)] {
        let hinted = shape.replacen("kind) { default 0.5, 0.5;", &format!("kind) {{ ({on}) 1, 0; ({off}) 0, 1;"), 1);
        let ran = run(&hinted, &rows, &format!("{LEARN} prior 0\nP(kind(a), ?p)?"));
        assert_near(&numbers(&ran.out), &[share], 0.05);
    }
}

#[test]
fn stopping_early_gives_a_note_and_the_estimates_so_far() {
    let (shape, rows) = signs(4, 100);
    let ran = run(&shape, &rows, &format!("{LEARN} steps 2\nP(kind(?k), ?p)?"));
    assert_mentions(ran.errors, &["stopped at step 2, before it had converged", "steps 20"]);
    assert_near(&[numbers(&ran.out).iter().sum()], &[1.0], 1e-15);
}

/// Hidden causes, an effect of each pair of them, and a row for each number up to `rows`, with its bits as effects.
fn pairs(causes: usize, rows: usize) -> (String, String) {
    let mut variables: Vec<_> = (0..causes).map(|cause| (format!("c{cause}"), "0, 1", String::new())).collect();
    for one in 0..causes {
        variables.extend((0..one).map(|other| (format!("e{one}_{other}"), "0, 1", format!("c{one}, c{other}"))));
    }
    let effects: Vec<&str> = variables[causes..].iter().map(|effect| effect.0.as_str()).collect();
    let row = |row: usize| (0..effects.len()).map(|at| ["0", "1"][row >> (at % 16) & 1]).collect::<Vec<_>>().join(",");
    let lines: Vec<String> = [effects.join(",")].into_iter().chain((0..rows).map(row)).collect();
    (shape(&variables), lines.join("\n"))
}

#[test]
fn learning_keeps_to_the_limits() {
    let (shape, rows) = pairs(32, 2);
    assert_fails(run(&shape, &rows, LEARN), 3, &["in row 1, the network is too wide"]);
    let (shape, rows) = pairs(26, 2);
    assert_fails(run_with(&["--max-memory=400MiB"], &shape, (&rows, ""), LEARN), 3, &["more memory than the limit"]);
    let (shape, rows) = pairs(18, 500);
    assert_fails(run_with(&["--max-time=1s"], &shape, (&rows, ""), LEARN), 3, &["the time has run out"]);
}

#[test]
fn learning_shows_its_steps_and_asserts_nothing_when_cancelled() {
    let (shape, rows) = pairs(10, 300);
    let folder = folder_with(&[("shape.bif", &shape), ("rows.csv", &rows)]);
    let [shape, rows] = ["shape.bif", "rows.csv"].map(|name| folder.path().join(name));
    let mut kb = KnowledgeBase::new();
    kb.set_file_access(FileAccess::All);
    kb.tell(&format!("load-data rows {rows:?} header keep-first-row")).unwrap();
    let handle = kb.handle();
    let learner = std::thread::spawn(move || (kb.tell(&format!("learn-network {shape:?} from rows")), kb));
    let mut activity = None;
    while activity.is_none() && !learner.is_finished() {
        std::thread::yield_now();
        activity = handle.activity();
    }
    handle.cancel();
    let (result, mut kb) = learner.join().unwrap();
    assert_eq!(result.unwrap_err().kind(), ErrorKind::Cancelled);
    assert_mentions(activity.unwrap(), &["learning: step ", "log-likelihood -"]);
    assert_eq!(handle.activity(), None);
    assert_eq!(kb.count("P(?x,?p)").unwrap(), 0);
}
