//! Frames in, tables of answers out, and what else a host that stays open needs.

use std::borrow::Cow;
use std::error::Error as _;

use belfrog::procedure::Failure;
use belfrog::table::{Datum, Frame, Timestamp};
use belfrog::{Call, Checker, Code, Event, KnowledgeBase, Procedure, Script, Signature, Stop};

use crate::library::{answers, assert_mentions, refusal, told};

fn text(text: &str) -> Datum<'_> {
    Datum::Text(Cow::Borrowed(text))
}

fn sales<'a>(amounts: Vec<Datum<'a>>) -> Frame<'a> {
    Frame::from_columns([("region".into(), vec![text("north"); amounts.len()]), ("amount".into(), amounts)])
}

#[test]
fn a_frame_loads_as_a_typed_file_does() {
    let mut kb = told("declare Sale(amount: number, region)\n all(s)(sum(a)(Sale(a,_) : s) => Total(s)).");
    kb.add_frame("Sale", sales(vec![Datum::Float(0.1), text("0.20"), Datum::Float(f64::NAN)])).unwrap();
    assert_eq!(answers(&mut kb, "Total(?s)"), "Total(0.3)");

    let error = kb.add_frame("Sale", sales(vec![Datum::Float(1.0), Datum::Float(f64::INFINITY)])).unwrap_err();
    assert_mentions(error, &["<frame>:2", "`amount` has an infinity"]);
    let ragged = Frame::from_columns([("amount".into(), vec![]), ("region".into(), vec![text("south")])]);
    assert_eq!(kb.add_frame("Sale", ragged).unwrap_err().code(), Code::MALFORMED_ROW);
    assert_eq!(answers(&mut kb, "Total(?s)"), "Total(0.3)");

    kb.add_frame("Sale", sales(vec![Datum::Float(5.0); 2])).unwrap();
    assert_mentions(refusal(&mut kb, "Total(?s)"), &["<frame>", "row numbers"]);
}

#[test]
fn a_table_from_a_frame_answers_but_is_not_saved_without_its_rows() {
    let mut kb = KnowledgeBase::new();
    let days =
        [("wet".into(), vec![Datum::Bool(true), Datum::Bool(false)]), ("load".into(), vec![text("3"), text("1")])];
    kb.add_table("the \"days\"", Frame::from_columns(days), Some("load")).unwrap();
    let found = kb.ask_with("Posterior(?table, wet, {}, ?p)", [("table", "the \"days\"")]).unwrap();
    assert_eq!(found.iter().next().unwrap().get::<f64>("p").unwrap(), 0.75);

    let folder = tempfile::tempdir().unwrap();
    assert_mentions(kb.save(folder.path().join("a.snlog")).unwrap_err(), &["came from a frame"]);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
    assert_eq!(kb.tell("load-data other \"<frame>\"").unwrap_err().code(), Code::FILE_ACCESS_DENIED);
}

#[test]
fn a_table_of_answers_has_the_given_variables_and_the_declared_types() {
    let mut kb = told("declare Part(code: text, made, name)\n Part(7, 1970-01-03, pump). ~Part(8, \"\", pump).");
    let found = kb.ask_with("Part(name: ?name, code: ?code, made: ?made)?", [("name", "pump")]).unwrap();
    let table = found.table();
    assert_eq!((table.names(), table.rows()), (vec!["name", "code", "made"], 1));
    assert_eq!(
        Vec::from_iter((0..4).flat_map(|column| table.column(column))),
        [text("pump"), text("7"), Datum::Date(2)]
    );
    let denied = found.iter().nth(1).unwrap();
    assert_eq!(Vec::from_iter(denied.cells().map(|(_, cell)| cell)), [text("pump"), text("8"), Datum::Missing]);
}

#[test]
fn values_are_never_parsed_in_counts_proofs_and_retractions() {
    let mut kb = KnowledgeBase::new();
    kb.add_facts("Says", [("fay", "?x"), ("tim", "croak")]).unwrap();
    assert_eq!(kb.count_with("Says(?who, ?what)", [("what", "?x")]).unwrap(), 1);
    assert_eq!(kb.why_with("Says(?who, ?what)", [("what", "?x")]).unwrap().roots().len(), 1);
    assert_eq!(kb.retract_with("Says(?who, ?what)", [("what", "?x")]).unwrap(), 1);
    assert_eq!(answers(&mut kb, "Says(?who, ?what)"), "Says(tim,croak)");
}

#[test]
fn a_host_that_stays_open_hears_of_an_undefined_predicate_at_the_next_question() {
    let (mut kb, mut checker) = (KnowledgeBase::new(), Checker::default());
    let script = Script::bytes("rules", b"all(x)(Frog(x) => Swims(x)). all(x)(Newt(x) => Swims(x)).").unwrap();
    kb.run_live(&script, &mut checker, |event| assert!(!matches!(event, Event::Diagnostic(_)), "{event:?}")).unwrap();
    kb.add_facts("Frog", [["fay"]]).unwrap();
    let warnings = kb.warnings_after_question(Some("Swim(?x)"), &mut checker);
    assert_eq!(warnings.len(), 2);
    assert_mentions(format!("{}{}", warnings[0], warnings[1]), &["`Newt`", "did you mean `Swims`"]);
    assert!(kb.warnings_after_question(Some("Frog(tim)"), &mut checker).is_empty());
}

struct Parse;

impl Procedure for Parse {
    fn signature(&self) -> Signature {
        Signature::new("Parse", ["+"])
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let parsed = call.get::<String>(0).unwrap().parse::<u8>();
        call.decide(parsed.map_err(|cause| Failure::new("it is no byte").caused_by(cause))? > 0);
        Ok(())
    }
}

#[test]
fn a_failure_s_cause_is_the_source_of_the_question_s_error() {
    let mut kb = told("Word(frog). {Word(?w), Parse(?w)} &=> Byte(?w).");
    kb.register(Parse).unwrap();
    assert!(kb.ask("Byte(?w)").unwrap_err().source().unwrap().is::<std::num::ParseIntError>());
}

#[test]
fn rows_that_pass_the_limit_on_memory_leave_room_for_later_work() {
    let mut kb = KnowledgeBase::new();
    let mut limits = kb.limits();
    limits.memory = Some(8 << 20);
    limits.memory_scope = belfrog::limits::MemoryScope::KnowledgeBase;
    kb.set_limits(limits).unwrap();
    let names = |count: usize| (0..count).map(|number| [format!("name {number:100}")]);
    kb.add_facts("Name", names(10_000)).unwrap();
    assert_eq!(kb.add_facts("Name", names(200_000)).unwrap_err().code(), Code::MEMORY_LIMIT);
    kb.tell("Name(late).").unwrap();
    assert_eq!(kb.count("Name(?x)").unwrap(), 10_001);
}

#[test]
fn a_midnight_is_sought_as_the_question_s_predicate_has_it() {
    let time = |hour: i64| Datum::Timestamp(Timestamp { seconds: 3600 * hour, nanoseconds: 0, is_utc: false });
    let mut kb = KnowledgeBase::new();
    kb.add_frame("Reading", sales(vec![time(0), time(10)])).unwrap();
    kb.add_frame("Day", sales(vec![time(0), time(24)])).unwrap();
    for (question, spelling) in [("Reading(_, ?t)", "1970-01-01 00:00:00"), ("Day(_, ?t)", "1970-01-01")] {
        assert_eq!(kb.sought_values(question, Vec::new(), vec![("t", time(0))]).unwrap(), [("t", spelling.into())]);
    }
}
