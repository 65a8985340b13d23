//! A user's library for `load NAME`.

#[path = "../../examples/library.rs"]
mod example;

use belfrog::{Checker, KnowledgeBase, Library, Procedure, Script, Signature};

use crate::library::{answers, assert_mentions};

fn with_rivers(statements: &str) -> KnowledgeBase {
    let mut kb = KnowledgeBase::new();
    kb.register_library(example::rivers()).unwrap();
    kb.tell(statements).unwrap();
    kb
}

fn script(text: &str) -> Script {
    Script::bytes("test", text.as_bytes()).unwrap()
}

/// The hints of the warnings that `check` gives, where it finds no error.
fn hints(text: &str) -> Vec<String> {
    let faults = with_rivers("").check(&[script(text)], &mut Checker::default());
    assert!(faults.errors.is_empty(), "{:?}", faults.errors);
    faults.warnings.into_iter().map(|warning| warning.hint.unwrap_or_default()).collect()
}

#[test]
fn the_example_gets_its_answers() {
    example::main().unwrap();
}

#[test]
fn its_names_are_free_until_it_is_loaded() {
    let mut kb = with_rivers("Metres(1,one).");
    assert_eq!(answers(&mut kb, "Metres(?f,?m)"), "Metres(1,one)");
    assert_mentions(kb.tell("course a b").unwrap_err(), &["`course`", "put `load rivers` before"]);
    assert_mentions(kb.tell("load rivers").unwrap_err(), &["Metres/2 already has facts", "the library rivers"]);
    assert!(kb.tell("course a b").is_err(), "a refused library is not loaded in part");
}

#[test]
fn a_rule_may_come_before_the_load() {
    let mut kb = with_rivers("Depth(cam,10). all(x,f,m)({Depth(x,f), Metres(f,m)} &=> Deep(x,m)).");
    assert_eq!(kb.count("Deep(?x,?m)").unwrap(), 0);
    kb.tell("load rivers\nload rivers").unwrap();
    assert_eq!(answers(&mut kb, "Deep(?x,?m)"), "Deep(cam,3.048)");
}

#[test]
fn an_unknown_name_lists_the_libraries() {
    assert_mentions(
        with_rivers("").tell("load lakes").unwrap_err(),
        &["the libraries are bayes, dates, math, rivers and text"],
    );
}

#[test]
fn a_fork_loads_for_itself() {
    let mut kb = with_rivers("");
    let mut fork = kb.fork();
    fork.tell("load rivers\ncourse a b c").unwrap();
    assert_eq!(fork.fork().count("Upstream(a,?y) and Metres(1,?m)").unwrap(), 2);
    assert_eq!(kb.count("Metres(1,?m)").unwrap(), 0);
}

#[test]
fn clearkb_unloads_it_and_brings_back_what_it_hid() {
    let mut kb = with_rivers("");
    kb.register_fn("Metres", |_: f64| "unknown").unwrap();
    kb.tell("load rivers").unwrap();
    assert_eq!(answers(&mut kb, "Metres(10,?m)"), "Metres(10,3.048)");
    kb.tell("clearkb").unwrap();
    assert_eq!(answers(&mut kb, "Metres(10,?m)"), "Metres(10,unknown)");
    assert!(kb.tell("course a b").is_err());
    kb.tell("load rivers\ncourse a b").unwrap();
    assert_eq!(answers(&mut kb, "Upstream(?x,?y)"), "Upstream(a,b)");
}

#[test]
fn rules_go_to_the_current_context_and_procedures_to_all() {
    let mut kb = with_rivers("set-context early {FlowsInto(a,b)}\nload rivers\nset-context late {FlowsInto(a,b)}");
    for context in ["early", "late"] {
        kb.tell(&format!("set-default-context {context}")).unwrap();
        assert_eq!(kb.count("Metres(1,?m)").unwrap(), 1);
        assert_eq!(kb.count("Upstream(a,b)").unwrap(), 0);
        kb.tell("load rivers").unwrap();
        assert_eq!(kb.count("Upstream(a,b)").unwrap(), 1);
    }
}

#[test]
fn check_names_the_missing_load() {
    assert_eq!(
        hints("Upstream(a,?y)?\nMetres(1,?m)?"),
        ["`load rivers` brings in the rules for `Upstream`", "`load rivers` brings in the procedure `Metres`"]
    );
    assert_eq!(hints("load rivers\ncourse a b\nUpstream(a,?y)?\nMetres(1,?m)?"), [""; 0]);
    assert_eq!(hints("load rivers\nMetres(1,?m)?\nclearkb\nMetres(1,?m)?").len(), 1);
}

#[test]
fn check_knows_where_its_procedures_take_numbers() {
    let hints = hints("load rivers\nDepth(cam,feet).\nall(x,m)({Depth(x,_), Metres(feet,m)} &=> Deep(x,m)).");
    assert_mentions(hints.concat(), &["add `feet` to `all(...)`"]);
}

#[test]
fn a_syntax_error_shows_the_usage_of_its_statement() {
    let mut kb = with_rivers("load rivers");
    assert_mentions(kb.tell("cours a b").unwrap_err(), &["did you mean `course SOURCE ... MOUTH`?"]);
    assert_mentions(kb.tell("course , b").unwrap_err(), &["write `course SOURCE ... MOUTH`"]);
}

#[test]
fn fmt_knows_its_statements() {
    let formatted = with_rivers("").format(&script("load   rivers\ncourse  a   b")).unwrap();
    assert_eq!(formatted, "load rivers\ncourse a b\n");
}

#[test]
fn why_shows_its_rules() {
    let proof = with_rivers("load rivers\ncourse a b").why("Upstream(a,b)").unwrap().to_string();
    assert!(proof.contains("<library rivers>:2"), "{proof}");
}

#[test]
fn libraries_may_load_each_other() {
    let mut kb = KnowledgeBase::new();
    kb.register_library(Library::new("hen").rules("load egg\nMade(hen).")).unwrap();
    kb.register_library(Library::new("egg").rules("load hen\nMade(egg).")).unwrap();
    kb.tell("load hen").unwrap();
    assert_eq!(kb.count("Made(?x)").unwrap(), 2);
}

#[test]
fn a_malformed_library_is_refused() {
    struct Modeless;

    impl Procedure for Modeless {
        fn signature(&self) -> Signature {
            Signature::new("Modeless", [""; 0])
        }

        fn call(&self, _: &mut belfrog::Call<'_>) -> Result<(), belfrog::Stop> {
            Ok(())
        }
    }

    let mut kb = KnowledgeBase::new();
    assert_mentions(kb.register_library(Library::new("two words")).unwrap_err(), &["can't be called"]);
    assert_mentions(kb.register_library(Library::new("odd").procedure(Modeless)).unwrap_err(), &["no mode"]);
    assert_mentions(kb.tell("load odd").unwrap_err(), &["the libraries are bayes, dates, math and text"]);
}
