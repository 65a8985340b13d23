//! Renaming, and the cases in which it is refused.

use serde_json::{Value, json};

use crate::assert_mentions;
use crate::editor::{Editor, belfrog};

/// The new texts, or the refusal.
pub fn rename(editor: &mut Editor, mut params: Value, new: &str) -> Result<Vec<(String, String)>, String> {
    params["newName"] = json!(new);
    let response = editor.call("textDocument/rename", params);
    match response["error"]["message"].as_str() {
        Some(refusal) => {
            assert_eq!(response["error"]["code"], -32803, "{refusal}");
            Err(refusal.to_owned())
        }
        None => Ok(editor.edited(&response["result"])),
    }
}

fn rename_in_one_file(editor: &mut Editor, marked: &str, new: &str) -> Result<String, String> {
    editor.set("main.snlog", &marked.replace('|', ""));
    let params = editor.at_offset("main.snlog", marked.find('|').unwrap());
    rename(editor, params, new).map(|mut files| files.remove(0).1)
}

#[test]
fn a_rename_changes_what_means_the_same_and_nothing_else() {
    let mut editor = Editor::with(&[("e.csv", "Edge,b\n"), ("t.csv", "a,weight\n1,2\n")]);
    for (marked, new, expected) in [
        ("|A(a). A(a,b). B(A, \"A\", A(c)). (\"A\"(d))? ; A", "Z", "Z(a). A(a,b). B(A, \"A\", Z(c)). (\"Z\"(d))? ; A"),
        ("keep-min A\n|A(a,1). A(2).", "Z", "keep-min Z\nZ(a,1). Z(2)."),
        ("declare A(b, c)\nA(1). |A(c: ?c)?", "Z", "declare Z(b, c)\nA(1). Z(c: ?c)?"),
        ("load-facts Edge \"e.csv\"\n|Edge(?a,?b)?", "Z", "load-facts Z \"e.csv\"\nZ(?a,?b)?"),
        (
            "Sym(Near). |Near(a,b). {Sym(?r), ?r(?x,?y)} &=> ?r(?y,?x).",
            "By",
            "Sym(By). By(a,b). {Sym(?r), ?r(?x,?y)} &=> ?r(?y,?x).",
        ),
        (
            "|rain => wet. P(rain, 0.2). BelGiven(wet, {~rain}, ?p)?",
            "snow",
            "snow => wet. P(snow, 0.2). BelGiven(wet, {~snow}, ?p)?",
        ),
        (
            "load bayes\nP(|storm, 0.5). CP(flood, ~storm, 0.1).",
            "gale",
            "load bayes\nP(gale, 0.5). CP(flood, ~gale, 0.1).",
        ),
        (
            "0.3::|red(a). Is(b, red). BelGiven(red(a), {}, ?p)?",
            "lit",
            "0.3::lit(a). Is(b, red). BelGiven(lit(a), {}, ?p)?",
        ),
        ("A((b => c), ?p)? A(c, |?p)?", "q", "A((b => c), ?p)? A(c, ?q)?"),
        ("|P(a, b). P(?x, ?y)?", "Q", "Q(a, b). Q(?x, ?y)?"),
        (
            "load-data t \"t.csv\"\n|rows(1).\ndefine-data u t rows rows",
            "Kept",
            "load-data t \"t.csv\"\nKept(1).\ndefine-data u t rows Kept",
        ),
        ("|Product(a,b,c). ?x = Product(2,3)?", "Item", "Item(a,b,c). ?x = Product(2,3)?"),
        ("|A(a).", "\"two words\"", "\"two words\"(a)."),
        ("A(|?x) => B(?x, x). A(?x)?", "?who", "A(?who) => B(?who, x). A(?x)?"),
        ("all(|x)(A(?x) => all(x)(B(x) => C(x))).", "y", "all(y)(A(?y) => all(x)(B(x) => C(x)))."),
        (
            "ask A(|?a, ?b) and ?a-?b > 1 order-by ?a limit 1 per ?a",
            "c",
            "ask A(?c, ?b) and ?c-?b > 1 order-by ?c limit 1 per ?c",
        ),
    ] {
        assert_eq!(rename_in_one_file(&mut editor, marked, new).as_deref(), Ok(expected));
    }
}

#[test]
fn a_rename_that_could_change_an_answer_is_refused_with_the_reason() {
    let mut editor = Editor::with(&[("e.csv", "a,Near,b\n"), ("days.csv", "rain,wet\n1,1\n")]);
    let saving = belfrog(&["run", "-e", "Frog(fay). save \"saved.snlog\""]).current_dir(&editor.root).status();
    assert!(saving.unwrap().success());
    for (marked, new, reason) in [
        ("|A(a). B(b).", "B", "in use already, at main.snlog:1"),
        ("|A(1,2,3).", "Sum", "name of a procedure"),
        ("|Sum(1,2,?x)?", "Plus", "is a procedure"),
        ("Sum(1,2,?x)? |Sum(a,b,c).", "Plus", "may mean the procedure"),
        ("all(x)(xor{A(x), |Less(x, 0)}).", "Below", "is a procedure"),
        ("declare Sum(a, b, c)\n|Sum(1,2,?x)?", "Plus", "is a procedure"),
        ("ask A(|?x) into \"o.csv\"\nload-facts B(x) \"o.csv\"", "y", "a column of o.csv"),
        ("load \"saved.snlog\"\n|Frog(?x)?", "Toad", "`save` would not replace"),
        ("0.1::|Near. load-facts Observed \"e.csv\"\nBelGiven(a, evidenceOf(a), ?p)?", "By", "the data in e.csv"),
        ("learn(a)::|Near. load-facts Seen \"e.csv\"\nlearn-chances from Seen", "By", "the data in e.csv"),
        ("0.3::|rain. Concat(ra, in, ?e) and BelGiven(?e, {}, ?p)?", "snow", "`Concat` may make it"),
        ("Posterior(t, Less(|column(1), 2), {}, ?p)?", "c", "meaning for the procedure"),
        ("load-data t \"e.csv\" no-header\nPosterior(t, |c1(a), {}, ?p)?", "first", "no header"),
        ("|Less(a,b). Says(c < d). all(p)(Says(p) => p).", "Under", "the procedure `Less`"),
        ("xor{all(x)(A(x) => B(x)), C}. all(|x)(A(x) => B(x)).", "y", "may mean the same rule"),
        ("A(?x) => B(?x). A(|?y) => B(?y). retract wff2", "x", "may mean the same rule"),
        ("load-data d \"days.csv\"\nPosterior(d, |Wet(1), {}, ?p)?", "Damp", "the data in days.csv have `Wet`"),
        ("load-data d \"days.csv\"\nderive-column d hot A\nPosterior(d, |Hot(1), {}, ?p)?", "Warm", "the column `hot`"),
        ("A(|fay).", "tim", "no predicate and no variable"),
        ("|A(a).", "two words", "no name for a predicate"),
        ("|A(a).", "12", "no name for a predicate"),
        ("|A(a).", "unproven", "would mean something else"),
        ("|rain.", "lisp", "would mean something else"),
        ("all(x)(|A(x) => B(x)).", "x", "would mean something else"),
        ("|A(a).\nB(A(", "Z", "main.snlog:2 has a syntax error"),
        ("load bayes\n|Bel(a, ?p)?", "Belief", "<library bayes>"),
        ("|P(a, 0.2). BelGiven(a, {}, ?p)?", "Prior", "meaning for the procedure"),
        ("|Seen(a, b). BelGiven(a, {}, ?p)?", "Observed", "meaning for the procedure"),
        ("|Datum(t, d). Support(t, {}, ?n)?", "Row", "meaning for the procedure"),
        ("set-order source\n|HasSource(a, b).", "From", "set-order"),
        ("load-facts T \"e.csv\"\nT(?s,?p,?o) => ?p(?s,?o). |Near(?x,?y)?", "By", "the data in e.csv have `Near`"),
        ("load-data d \"days.csv\"\n|rain. Posterior(d, wet, rain, ?p)?", "snow", "the data in days.csv have `rain`"),
        ("Concat(Ne, ar, ?r) => ?r(a). |Near(?x)?", "By", "`Concat` may make it"),
        ("A(|?x, ?y)?", "y", "has a variable `y` already"),
        ("all(|x)(A(x, y) => B(x)).", "y", "would mean something else"),
        ("A(|?x, ?n-1)?", "n", "subtraction"),
        ("A(|?x) => B(?x-1).", "n", "subtraction"),
        ("A(|?x)?", "a b", "no name for a variable"),
        ("A(|?x) => B(?x).\nretract A(?x) => B(?x)", "y", "main.snlog:2 may mean the same rule"),
        ("all(|x)(A(x) => B(x)).\nall(x)(A(x) => B(x)) => C.", "y", "may mean the same rule"),
        ("A(|?x) => 0.3::B(?x).\nA(?y) => 0.3::B(?y).", "y", "may mean the same rule"),
    ] {
        assert_mentions(&rename_in_one_file(&mut editor, marked, new).expect_err(marked), &[reason]);
    }
}

#[test]
fn a_variable_is_not_renamed_from_under_a_closed_file_that_loads_its_own() {
    let mut editor = Editor::with(&[("outer.snlog", "load \"main.snlog\"\nretract A(?x) => B(?x)")]);
    assert_mentions(&rename_in_one_file(&mut editor, "A(|?x) => B(?x).", "y").unwrap_err(), &["outer.snlog:2"]);
}

#[test]
fn a_rename_reaches_each_file_that_shares_the_predicate_and_no_other() {
    let mut editor = Editor::with(&[
        ("lib.snlog", "\u{feff}Says(\"🐸\"). Frog(fay).\r\n"),
        ("util.snlog", "Util(a)."),
        ("tests/a.snlog", "load \"../lib.snlog\"\nload \"more.rules\"\nexpect Frog(fay)"),
        ("tests/more.rules", "Frog(tim)."),
        ("apart.snlog", "load \"util.snlog\"\nFrog(other)."),
    ]);
    editor.set("main.snlog", "load \"lib.snlog\"\nload \"util.snlog\"\nFrog(?x)?");
    editor.set("untitled:1", "load \"lib.snlog\"\nwhy Frog(fay)");
    let params = editor.at("main.snlog", "Fr|og");
    assert_eq!(editor.result("textDocument/prepareRename", params.clone())["placeholder"], "Frog");
    let mut files = rename(&mut editor, params, "Toad").unwrap();
    files.sort();
    let names: Vec<&str> = files.iter().map(|(name, _)| &**name).collect();
    assert_eq!(names, ["lib.snlog", "main.snlog", "tests/a.snlog", "tests/more.rules", "untitled:1"]);
    for (name, text) in &files {
        assert_eq!(*text, editor.text(name).replace("Frog", "Toad"));
    }
}
