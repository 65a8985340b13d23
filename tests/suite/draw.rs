//! `belfrog draw`.

use crate::cli::{Ran, folder_with, run_in};
use crate::library::assert_mentions;

const CANCER: &str = include_str!("../../rules/cancer.snlog");
const DAYS: &str = "rain,sky,days\nno,clear,4\nno,grey,2\nyes,clear,1\nyes,grey,3\n";

fn draw(arguments: &[&str], statements: &str) -> Ran {
    run_in(&folder_with(&[("days.csv", DAYS)]), &[&["draw"], arguments, &["-"]].concat(), statements)
}

/// The lines of text in a picture, which must be well-formed and hold nothing but shapes.
fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let elements = || document.descendants().filter(roxmltree::Node::is_element);
    let shapes = ["svg", "title", "g", "rect", "path", "circle", "text"];
    assert!(elements().all(|element| shapes.contains(&element.tag_name().name())));
    assert!(!svg.contains("NaN"));
    elements().filter(|element| element.has_tag_name("text")).map(|text| text.text().unwrap().to_owned()).collect()
}

/// Each arrow of a DOT graph, between the first lines of its boxes' labels.
fn arrows(dot: &str) -> Vec<String> {
    let name = |id: &str| {
        let label = dot.split_once(&format!("  {id} [label=\"")).unwrap().1;
        label.split(['"', '\\']).next().unwrap()
    };
    let arrow = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [from, "->", to, ..] => {
            Some(format!("{} {} {}", name(from), if line.contains("dashed") { "..>" } else { "->" }, name(to)))
        }
        _ => None,
    };
    let mut arrows: Vec<String> = dot.lines().filter_map(arrow).collect();
    arrows.sort();
    arrows
}

#[test]
fn rules_are_drawn_as_their_dependencies() {
    let rules = "Edge(a,b). Shut(b). Lone(a).
        all(x,y)(Edge(x,y) => Reach(x,y)).
        all(x,y)(Reach(x,y) => all(z)({Edge(y,z), unproven(Shut(z))} &=> Reach(x,z))).
        all(x)(Lone(x) => xor{Up(x), Down(x)}).
        expect Lone(b)";
    let reach = ["Edge/2 -> Reach/2", "Reach/2 -> Reach/2", "Shut/1 ..> Reach/2"];
    assert_eq!(arrows(&draw(&["rules", "--format", "dot", "--of", "Reach"], rules).clean()), reach);
    assert_eq!(
        arrows(&draw(&["rules", "--format", "dot"], rules).clean()),
        [reach[0], "Lone/1 -> xor", reach[1], reach[2], "xor ..> Down/1", "xor ..> Up/1"]
    );
    assert!(texts(&draw(&["rules"], "all(x)(Frog(x) => Swims(x)).").out).contains(&"undefined".to_owned()));
}

#[test]
fn a_proof_shows_a_shared_step_once_and_an_unknown_fact_its_failures() {
    let rules = "a. a => b. b => c. {b, c} &=> d.\n{c, e} &=> f. e => e.";
    let dot = |question| draw(&["proof", "--format", "dot", "--of", question], rules).clean();
    assert_eq!(arrows(&dot("d?")), ["a -> b", "b -> c", "b -> d", "c -> d"]);
    assert_mentions(dot("d"), &["by a => b", "<stdin>:1"]);
    assert_mentions(arrows(&dot("f")).join("\n"), &["e ..> {c,e} &amp;=> f", "{c,e} &amp;=> f ..> f"]);
}

#[test]
fn a_deep_proof_is_cut_short() {
    let rules = "N(0). all(x,y)({N(x), Less(x,500), Sum(x,1,y)} &=> N(y)).";
    let shown = texts(&draw(&["proof", "--of", "N(500)"], rules).clean());
    assert_eq!(shown[0], "Why N(500): 200 of 1501 steps");
    assert_mentions(shown.join("\n"), &["premises not drawn"]);
}

#[test]
fn a_network_has_a_box_for_each_variable_with_its_beliefs() {
    assert_eq!(
        arrows(&draw(&["network", "--of", "Jane", "--format", "dot"], CANCER).clean()),
        [
            "Does(Jane,smoke) -> Has(Jane,cancer)",
            "ExposedTo(Jane,_,pollution) -> Has(Jane,cancer)",
            "Has(Jane,cancer) -> Has(Jane,dyspnoea)",
            "Has(Jane,cancer) -> Positive(X-ray(Jane))",
        ]
    );
    let shown = |arguments: &[&str], statements| texts(&draw(arguments, statements).clean()).join(" ");
    assert_mentions(shown(&["network"], CANCER), &["Has(Joe,cancer) true 0.0116 false 0.988", "high 0.1 low 0.9"]);
    let given = shown(&["network", "--given", "Positive(X-ray(Joe))"], CANCER);
    assert_mentions(given, &["Has(Joe,cancer) true 0.0503", "in the evidence"]);
    let remainder = "xor{sky(clear), sky(grey), sky(black)}. P(sky(clear), 0.5). P(sky(grey), 0.3).";
    assert_mentions(shown(&["network"], remainder), &["sky black 0.2 clear 0.5 grey 0.3"]);
}

#[test]
fn a_posterior_is_drawn_for_each_answer_and_each_mu() {
    let data = "load-data days \"days.csv\" weight days";
    let svg = draw(&["posterior", "--of", "Posterior(days, sky(?s), rain, ?p)?"], data).clean();
    assert_mentions(texts(&svg).join("\n"), &["0.75    ?s=grey", "0.25    ?s=clear"]);
    let dot = draw(
        &["posterior", "--format", "dot", "--of", "Posterior(days, rain, {rain, sky(grey), ~sky(grey)}, ?p)"],
        data,
    );
    assert_mentions(dot.out, &["mu = 0.8 ████████░░░░ 0.636", "mu -> 1  ████████████ 1", "mu = 1   ░░░░░░░░░░░░ ?"]);
    let question = "Share(days, rain, {rain, sky(grey), ~sky(grey)}, 0.8, ?p)";
    let dot = draw(&["posterior", "--format", "dot", "--of", question], data);
    assert_mentions(dot.out, &["share(rain", "mu = 0.8 █████████░░░ 0.727", "mu -> 1  ████████████ 1"]);
}

#[test]
fn a_symbol_stays_text() {
    let symbol = r#""<b>\"&amp;\n]]>\\N\u{1b}""#;
    let statements =
        format!("{symbol}(a). all(x)({symbol}(x) => Q(x)). P({symbol}, 0.5). Datum(d, 1). TrueIn(d, 1, {symbol}).");
    let posterior = format!("Posterior(d, {symbol}, {{}}, ?p)");
    let fact = format!("{symbol}(a)");
    for subject in [&["rules"][..], &["proof", "--of", &fact], &["network"], &["posterior", "--of", &posterior]] {
        assert_mentions(texts(&draw(subject, &statements).clean()).join("\n"), &[symbol]);
        let dot = draw(&[subject, &["--format", "dot"]].concat(), &statements).clean();
        assert_mentions(dot, &[r#"label="\"<b>\\\"&amp;amp;\\n]]>\\\\N\\u{1b}\""#]);
    }
    // Text that XML can't hold, written with no escape.
    let svg = draw(&["network", "--given", "\"\u{1}\u{ffff}\""], "P(\"\u{1}\u{ffff}\", 0.5).").clean();
    assert_eq!(texts(&svg)[0], r#"Beliefs given "\u{1}\u{ffff}""#);
}

#[test]
fn the_output_file_chooses_the_format_and_is_never_a_rule_file() {
    let folder = folder_with(&[("a.snlog", "a. a => b.")]);
    assert_eq!(run_in(&folder, &["draw", "rules", "a.snlog", "-o", "a.dot"], "").clean(), "");
    assert_eq!(arrows(&std::fs::read_to_string(folder.path().join("a.dot")).unwrap()), ["a/0 -> b/0"]);
    assert_eq!(run_in(&folder, &["draw", "rules", "-e", "a => b.", "-o", "a.snlog"], "").status, Some(2));
}

#[test]
fn what_cannot_be_drawn_is_an_error_that_says_why() {
    for (arguments, statements, status, cause) in [
        (&["rules"][..], "A(1).", 1, "no rules"),
        (&["rules"], "A(1", 1, "not closed"),
        (&["rules", "--of", "Bell"], CANCER, 1, "did you mean `Bel`?"),
        (&["network"], "A(1).", 1, "no network"),
        (&["network", "--of", "Jim"], CANCER, 1, "mentions Jim"),
        (&["network", "--given", "{a, ~a}"], "P(a, 0.5).", 1, "impossible"),
        (&["network", "--given", "b"], "P(a, 0.5).", 1, "mentions b"),
        (&["network"], "all(n)(Between(1,1001,n) => P(e(n), 0.5)).", 3, "--of"),
        (&["posterior", "--of", "Bel(a, ?p)"], "a.", 1, "not a posterior"),
    ] {
        let ran = draw(arguments, statements);
        assert_eq!((ran.status, &*ran.out), (Some(status), ""), "{arguments:?}");
        assert_mentions(ran.errors, &[cause]);
    }
}

#[test]
fn a_misspelt_question_gets_a_warning() {
    let ran = run_in(&folder_with(&[]), &["draw", "proof", "-", "--of", "Patent(joe)"], "Patient(joe).");
    assert_eq!(ran.status, Some(0));
    assert_mentions(ran.errors, &["did you mean `Patient`?"]);
}

#[test]
fn only_the_current_rules_are_drawn() {
    for way_out in ["clearkb", "remove-from-context default-defaultct wff1", "set-context c\nset-default-context c"] {
        let statements = format!("all(x)(Old(x) => Gone(x)).\n{way_out}\nA(1). all(x)(A(x) => Kept(x)).");
        let out = run_in(&folder_with(&[]), &["draw", "rules", "-"], &statements).out;
        assert!(out.contains("Kept") && !out.contains("Gone"), "{out}");
    }
}
