//! Tests the check itself, on tiny made-up packages.

use std::fs;

use libtest_mimic::Trial;

use crate::project::Project;

const PAGE: &str = "| folder | may import |\n|---|---|\n| `low` | nothing |\n| `high/` | `low` |\n";

/// A sound package. Each case replaces some of its files.
const SOUND: &[(&str, &str)] = &[
    ("docs/architecture.md", PAGE),
    ("tests/imports/allowed_circles.txt", "# None.\n"),
    ("src/lib.rs", "mod low; mod high; pub use high::B;"),
    ("src/low.rs", "pub struct Low;"),
    ("src/high/mod.rs", "mod a; mod b; mod c; pub use a::A; pub use b::B; pub use c::*; pub struct Parent;"),
    ("src/high/a.rs", "pub struct A;"),
    ("src/high/b.rs", "use super::a::A;\nuse crate::low::Low;\npub struct B;"),
    ("src/high/c.rs", "use super::{B, Parent};\npub struct C;"),
];

const A_USES_B: &str = "a circle in src/high: a b
  a -> b -> a
    src/high/a.rs:2 uses `B` of src/high/b.rs
    src/high/b.rs:1 uses `A` of src/high/a.rs
";

/// A test that the sound package with `changes` has a report with `expected` in it, or none if that is empty.
fn case(name: &str, changes: &[(&'static str, &str)], expected: &'static str) -> Trial {
    let files: Vec<_> = SOUND.iter().chain(changes).map(|&(file, text)| (file, text.to_owned())).collect();
    Trial::test(format!("made_up::{name}"), move || {
        let root = tempfile::tempdir()?;
        for (file, text) in files {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap())?;
            fs::write(path, text)?;
        }
        let report = Project::read(root.path()).map_or_else(|fault| fault, |project| report(&project));
        let is_right = if expected.is_empty() { report.is_empty() } else { report.contains(expected) };
        if is_right { Ok(()) } else { Err(format!("expected:\n{expected}\nfound:\n{report}").into()) }
    })
}

fn report(project: &Project) -> String {
    let mut faults = project.faults_of_the_top_level();
    for folder in project.folders() {
        faults.extend(project.faults_of(&folder));
    }
    faults.join("\n")
}

/// A case whose `a.rs` has `line` as its second line.
fn in_a(name: &str, line: &str, expected: &'static str) -> Trial {
    case(name, &[("src/high/a.rs", &format!("pub struct A;\n{line}"))], expected)
}

pub fn trials() -> Vec<Trial> {
    let circle = ("src/high/a.rs", "pub struct A(super::B);");
    let exception = ("tests/imports/allowed_circles.txt", "src/high: a b\n");
    let page = |text| [("docs/architecture.md", text)];
    vec![
        case("a_sound_package_passes", &[], ""),
        in_a("a_use_closes_a_circle", "use super::b::{self as other, B as Renamed};", "src/high: a b\n"),
        in_a("an_inline_path_counts", "fn f(_: super::b::B) {}", A_USES_B),
        in_a("a_parent_hides_nothing", "use super::B;", A_USES_B),
        in_a("the_root_hides_nothing", "use belfrog::B;", A_USES_B),
        in_a("a_glob_hides_nothing", "use super::*; fn f(_: B) {}", A_USES_B),
        in_a("a_macro_hides_nothing", "fn f() { m!(1 => [crate::high::B]); }", A_USES_B),
        in_a("a_longer_circle_is_shown_whole", "use super::C;", "  a -> c -> b -> a\n"),
        in_a("tests_do_not_count", "#[cfg(test)] mod tests { use crate::B; } #[cfg(test)] use crate::B;", ""),
        in_a("doc_links_do_not_count", "/// See [`crate::B`].\nfn f() {}", ""),
        case(
            "a_spread_impl_hides_nothing",
            &[
                ("src/high/a.rs", "pub struct A; impl super::Parent { fn a(&self) { self.b() } }"),
                ("src/high/b.rs", "pub struct B; impl super::Parent { fn b(&self) { Self::a(self) } }"),
            ],
            "src/high/a.rs:1 uses `Parent::b` of src/high/b.rs",
        ),
        case(
            "a_sub_folder_counts_as_one_sibling",
            &[("src/high/a.rs", "mod deep; pub struct A;"), ("src/high/a/deep.rs", "use crate::B;")],
            "src/high/a/deep.rs:1 uses `B` of src/high/b.rs",
        ),
        case("an_exception_allows_its_circle", &[circle, exception], ""),
        case("an_exception_allows_no_more", &[("src/high/a.rs", "pub struct A(super::C);"), exception], "a b c\n"),
        case("a_needless_exception_fails", &[exception], "lists `src/high: a b`, which is no circle"),
        case("top_level_circles_fail", &[("src/low.rs", "pub struct Low(crate::B);")], "a circle in src/: high low"),
        case(
            "an_import_needs_the_page",
            &page("| folder | may import |\n|---|---|\n| `low` | |\n| `high` | |\n"),
            "`high` may not import `low`: src/high/b.rs:2 uses `Low` of src/low.rs",
        ),
        case(
            "all_above_is_allowed",
            &page("| folder | may import |\n|---|---|\n| `low` | |\n| `high` | all above |"),
            "",
        ),
        case("a_folder_needs_a_row", &page("| folder | may import |\n|---|---|\n| `low` | |"), "no row for `high`"),
        case("a_row_needs_a_folder", &page("| folder | may import |\n|---|---|\n| `gone` | |"), "lists `gone`"),
        case(
            "rows_are_in_order",
            &page("| folder | may import |\n|---|---|\n| `high` | `low` |"),
            "not in a row above",
        ),
    ]
}
