//! How long diagnostics take to follow a keystroke, from the change's first byte to the editor's having read them.
//!
//! `cargo bench --bench lsp` types a rule into each file, a character every tenth of a second. It asks for colours,
//! lenses and the outline after each keystroke, as an editor does.

#[path = "../tests/lsp/editor.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod editor;

use std::fmt::Write;
use std::time::{Duration, Instant};

use editor::Editor;

const TYPED: &str = "{R7(?a, ?b), Forg(?b)} &=> Typed(?a, ?b).";
const PAUSE: Duration = Duration::from_millis(100);
const ROWS: usize = 1_000_000;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    let mut text = String::new();
    for number in 0..count {
        _ = writeln!(text, "{}", line(number));
    }
    text
}

fn joins(count: usize) -> String {
    lines(count, |n| format!("all(x,y,z)({{R{n}(x, y), R0(y, z)}} &=> R{}(x, z)).", n + 1))
}

fn arithmetic(count: usize) -> String {
    let rule = |n: usize| {
        let conditions = format!("R{n}(?x, ?w), R{}(?w, ?v), ?w + ?v < 100, unproven(R{}(?v, _))", n / 2, n / 3);
        let question = if n.is_multiple_of(20) { format!("\nask R{n}(?x, ?w)") } else { String::new() };
        format!("; Step {n}.\n{{{conditions}}} &=> R{}(?x, ?w + ?v).{question}", n + 1)
    };
    lines(count, rule)
}

/// Milliseconds for the opening, and for each keystroke in rising order.
fn measure(start: &str, rules: &str, files: &[(&str, &str)]) -> (f64, Vec<f64>) {
    let mut editor = Editor::with(files);
    let time = |editor: &mut Editor, typed: &str| {
        let text = format!("{start}\n{typed}\n{rules}");
        let began = Instant::now();
        editor.set("main.snlog", &text);
        let diagnostics = editor.diagnostics("main.snlog");
        let taken = began.elapsed();
        for method in ["semanticTokens/full", "codeLens", "documentSymbol"] {
            editor.result(&format!("textDocument/{method}"), editor.document("main.snlog"));
        }
        std::thread::sleep(PAUSE.saturating_sub(began.elapsed()));
        (taken.as_secs_f64() * 1e3, diagnostics)
    };
    let (opening, diagnostics) = time(&mut editor, "");
    assert!(diagnostics.is_empty(), "{diagnostics:?}");
    let mut times: Vec<f64> = (1..=TYPED.len()).map(|end| time(&mut editor, &TYPED[..end]).0).collect();
    assert_eq!(editor.faults("main.snlog"), ["unknown-predicate Forg"]);
    times.sort_by(f64::total_cmp);
    (opening, times)
}

fn main() {
    let csv = format!("from,to\n{}", lines(ROWS, |n| format!("{n},{}", n + 1)));
    let facts = lines(ROWS, |n| format!("R0({n}, {}).", n + 1));
    println!("| file | opening, ms | median keystroke | slowest |\n|---|---|---|---|");
    for (label, start, rules, files) in [
        ("20 joins", "R0(1, 2).", joins(20), &[][..]),
        ("2,000 joins", "R0(1, 2).", joins(2000), &[]),
        ("2,000 rules with arithmetic and `unproven`, and 100 questions", "R0(1, 2).", arithmetic(2000), &[]),
        (
            "2,000 joins, and `load-facts` of a million rows",
            "load-facts R0(from, to) \"r.csv\"",
            joins(2000),
            &[("r.csv", &*csv)],
        ),
        ("2,000 joins, and `load` of a million facts", "load \"r.snlog\"", joins(2000), &[("r.snlog", &*facts)]),
        ("20,000 joins", "R0(1, 2).", joins(20_000), &[]),
    ] {
        let (opening, times) = measure(start, &rules, files);
        println!("| {label} | {opening:.1} | {:.1} | {:.1} |", times[times.len() / 2], times[times.len() - 1]);
    }
}
