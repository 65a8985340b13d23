//! Reading XMLBIF and NET. The files in tests/networks that are named after a tool's package were written by it.

use std::fs;
use std::io::Write;

use belfrog::{ErrorKind, KnowledgeBase};
use flate2::write::GzEncoder;

use super::{beliefs, load_into, loaded, sample};
use crate::library::{answers, assert_mentions};

const GARDENS: [&str; 6] = [
    "garden-doctype.xml",
    "garden-hugin.net",
    "garden-pgmpy.net",
    "garden-pgmpy.xmlbif",
    "garden-pyagrum.bifxml",
    "garden-pyagrum.net",
];

/// As bnlearn's `write.net` lays a network out.
const NET: &str = r#"net 
{ 
}
node rain 
{
  states = ( "yes" "no" );
}
node lawn 
{
  states = ( "wet" "dry" );
}
potential ( rain ) 
{
  data = ( 0.2 0.8 );
}
potential ( lawn | rain ) 
{
  data = ((0.9 0.1)(0.3 0.7)) ;
}
"#;

const XML: &str = r#"<BIF VERSION="0.3"><NETWORK>
<VARIABLE TYPE="nature"><NAME>rain</NAME><OUTCOME>yes</OUTCOME><OUTCOME>no</OUTCOME></VARIABLE>
<VARIABLE><NAME>lawn</NAME>
<OUTCOME>wet</OUTCOME>
<OUTCOME>dry</OUTCOME>
</VARIABLE>
<DEFINITION><FOR>rain</FOR><TABLE>0.2 0.8</TABLE></DEFINITION>
<DEFINITION><FOR>lawn</FOR><GIVEN>rain</GIVEN>
<TABLE>0.9 0.1 <!-- no -->
0.3 0.7</TABLE></DEFINITION>
</NETWORK></BIF>
"#;

fn garden(name: &str) -> String {
    fs::read_to_string(sample("networks").join(name)).unwrap()
}

fn facts(mut kb: KnowledgeBase) -> String {
    ["P(?x,?p)", "CP(?x,?y,?p)", "JCP(?x,?y,?z,?p)"].map(|question| answers(&mut kb, question)).concat()
}

/// The error for a file, which must have left nothing behind.
#[track_caller]
fn fault(name: &str, text: &str) -> belfrog::Error {
    let mut kb = KnowledgeBase::new();
    let error = load_into(&mut kb, name, text).expect_err(text);
    assert_eq!(facts(kb), "");
    error
}

#[test]
fn every_tool_s_file_gives_the_facts_of_the_bif() {
    let expected = facts(loaded("garden.bif", garden("garden.bif")));
    assert_mentions(&expected, &["CP(rain(yes),season(summer),0.125)"]);
    for name in GARDENS {
        assert_eq!(facts(loaded(name, garden(name))), expected, "{name}");
    }
    for (name, text) in [("a.net", NET), ("a.xml", XML)] {
        assert_mentions(beliefs(&mut loaded(name, text), ""), &["BelGiven(lawn(wet),{},0.42)"]);
    }
}

#[test]
fn line_ends_marks_zipping_and_the_name_change_nothing() {
    for name in GARDENS {
        let text = garden(name);
        let expected = facts(loaded(name, &text));
        let mut zipped = GzEncoder::new(Vec::new(), Default::default());
        zipped.write_all(text.as_bytes()).unwrap();
        let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(facts(loaded(&format!("{name}.gz"), zipped.finish().unwrap())), expected, "{name}");
        assert_eq!(facts(loaded(name, format!("\u{feff}{}", text.replace('\n', "\r\n")))), expected, "{name}");
        assert_eq!(facts(loaded(name, utf16)), expected, "{name}");
        assert_eq!(facts(loaded("misnamed.bif", &text)), expected, "{name}");
    }
}

#[test]
fn xml_is_read_in_the_encoding_that_it_declares() {
    let text = format!("<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>{}", XML.replace("rain", "föhn"));
    let latin: Vec<u8> = text.chars().map(|c| u8::try_from(c).unwrap()).collect();
    assert_mentions(facts(loaded("a.xml", latin)), &["P(föhn(yes),0.2)"]);
}

#[test]
fn names_that_pyagrum_and_pgmpy_fail_to_quote_are_read() {
    let agrum = XML.replace("<NETWORK>", "<NETWORK><PROPERTY>software aGrUM</PROPERTY>");
    let agrum = agrum.replace(">wet<", "><5 & wet<").replace(">dry<", ">&lt;9<");
    assert_mentions(facts(loaded("a.xml", agrum)), &[r#"CP(lawn("<5 & wet"),rain(no),0.3)"#, r#"lawn("<9")"#]);

    let bare =
        NET.replace(r#"( "yes" "no" )"#, "([0;1[ 50%) )").replace(" \n{\n  states", "{\n  note = 5% off;\n  states");
    let bare = bare.replace("rain", "rain (mm) a day").replace("lawn", "rain (mm)");
    assert_mentions(facts(loaded("a.net", bare)), &[r#"CP("rain (mm)"(wet),"rain (mm) a day"("50%)"),0.3)"#]);
}

#[test]
fn states_that_pgmpy_gave_one_name_are_told_apart() {
    let mut kb = loaded("a.xml", XML.replace(">yes<", ">_7_5<").replace(">no<", ">_7_5<"));
    assert_mentions(&kb.take_diagnostics()[0].message, &["2:", "rain has the state _7_5 twice", "_7_5_2"]);
    assert_mentions(facts(kb), &["P(rain(_7_5),0.2)", "P(rain(_7_5_2),0.8)"]);
}

#[test]
fn hugin_s_classes_numbered_states_and_unedited_tables_are_read() {
    let text = r#"class Weather { inputs = (); outputs = (); HR_Desc = "";
        node mm { subtype = interval; states = ("" ""); state_values = (0 5 infinity); }
        node days { subtype = number; states = ("" ""); state_values = (1 7); }
        node said { states = ("a \"b\"" "c\\d"); }
        potential (mm) { data = (0.9 0.1); }
        potential (days | mm) { data = ((1 1)(1 1)); }
        potential (said) { data = (1 0); } } % class Weather"#;
    let expected = [r#"CP(days(7),mm("5 - infinity"),0.5)"#, r#"P(said("a \"b\""),1)"#, r#"P(said("c\\d"),0)"#];
    assert_mentions(facts(loaded("a.net", text)), &expected);
}

#[test]
fn each_fault_of_a_net_file_has_its_place() {
    for (right, wrong, message) in [
        ("0.3 0.7", "0.3 0.6", "18:21: the probabilities of lawn for (no) sum to 0.9, not to 1"),
        ("0.3 0.7", "0.3 NaN", "18:25: `NaN` is not a probability"),
        ("0.3 0.7", "0.3", "18:3: lawn needs 4 probabilities here, but has 3"),
        ("0.7))", "0.7)", "18:30: expected `)`, but found `;`"),
        ("0.8 );", "0.8 )", "15:1: expected `;`, but found `}`"),
        ("| rain", "| snow", "16:20: no variable is named snow"),
        ("| rain", "rain", "16:18: expected `|` or `)`, but found `rain`"),
        ("( rain )", "( rain | lawn )", "the network has a cycle"),
        ("data = ( 0.2 0.8 );", "", "12:13: rain has no row"),
        ("data = ( 0.2 0.8 );", "model_data = (Binomial (1, 0.2));", "14:3: rain has only expressions"),
        (r#""dry""#, r#""wet""#, "10:20: lawn has the state wet twice"),
        (r#""dry""#, r#""dry"#, "10:20: this quote is never closed"),
        ("node lawn", "continuous node lawn", "8:1: lawn is a continuous node"),
        ("node lawn", "discrete decision lawn", "8:1: lawn is a decision node"),
        ("node lawn", "utility lawn", "8:1: lawn is a utility node"),
        ("node lawn", "instance lawn : Lawn", "8:1: an instance of a class"),
        ("node lawn", "nod lawn", "8:1: expected `net`, `node` or `potential`, but found `nod`"),
    ] {
        assert_mentions(fault("a.net", &NET.replace(right, wrong)), &["a.net:", message]);
    }
}

#[test]
fn each_fault_of_an_xml_file_has_its_place() {
    let with_events = |value: &str| format!("<NAME>rain</NAME><PROPERTY>belfrog_events = {value}</PROPERTY>");
    for (right, wrong, message) in [
        ("0.3 0.7", "0.3 0.6", "10:1: the probabilities of lawn for (no) sum to 0.9, not to 1"),
        ("0.3 0.7", "0.3 0,7", "10:5: `0,7` is not a probability"),
        ("0.3 0.7", "0.3", "9:1: lawn needs 4 probabilities here, but has 3"),
        ("0.3 0.7", "0.3 <P>0.7</P>", "10:5: expected text, but found `<P>`"),
        ("<GIVEN>rain", "<GIVEN>snow", "8:35: no variable is named snow"),
        ("<FOR>rain</FOR>", "", "7:1: this definition has no `<FOR>`"),
        ("<NAME>lawn</NAME>", "", "3:1: this variable has no `<NAME>`"),
        (">dry<", ">wet<", "5:10: lawn has the state wet twice"),
        (">dry<", "> <", "5:1: this `<OUTCOME>` is empty"),
        (">dry<", ">&dry;<", "5:10: `&dry;` is not defined in this file"),
        ("dry</OUTCOME>", "dry</NAME>", "5:13: this is not XML"),
        ("</NETWORK></BIF>", "", "expected a closing tag, but the file ends"),
        ("nature", "decision", "2:1: rain is a decision node"),
        ("nature", "utility", "2:1: rain is a utility node"),
        ("BIF", "smile", "1:1: expected the `<BIF>` of XMLBIF, but found `<smile>`"),
        ("<NAME>rain</NAME>", &with_events("maybe:a"), "2:52: the property belfrog_events of rain names `maybe`"),
        ("<NAME>rain</NAME>", &with_events("yes:a%20or%20b"), "in place of a state and its event"),
        ("<NAME>rain</NAME>", &with_events("yes:a).%20Evil(b"), "in place of a state and its event"),
        ("<NAME>rain</NAME>", &with_events("yes:lawn(wet)"), "lawn has the event lawn(wet), which an earlier state"),
    ] {
        assert_mentions(fault("a.xml", &XML.replace(right, wrong)), &["a.xml:", message]);
    }
}

#[test]
fn entities_nesting_and_tables_have_limits() {
    let with_entities = |entities: &str, used: &str| format!("<!DOCTYPE BIF [{entities}]>{}", XML.replace("wet", used));
    let laughs: String = (1..10).map(|n| format!("<!ENTITY e{n} '{}'>", format!("&e{};", n - 1).repeat(10))).collect();
    let parents: Vec<_> = (0..22).map(|n| format!("p{n}")).collect();
    let nodes: String = parents.iter().map(|name| format!("node {name} {{ states = (a b); }}\n")).collect();
    for (text, message) in [
        (with_entities(&format!("<!ENTITY e0 ''>{laughs}"), "&e9;"), "entities add more than"),
        (with_entities(&format!("<!ENTITY e '{}'>", "x".repeat(10_000)), &"&e;".repeat(10_000)), "entities add more"),
        (with_entities("<!ENTITY e '&e;'>", "&e;"), "entities are nested deeper"),
        (XML.replace("</NETWORK>", &"<a>".repeat(100_000)), "elements are nested deeper"),
        (nodes + &NET.replace("| rain", &format!("| {}", parents.join(" "))), "the limit is 4000000"),
    ] {
        let error = fault("a.xml", &text);
        assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
        assert_mentions(error, &[message]);
    }
    assert_mentions(fault("a.xml", &with_entities("<!ENTITY e SYSTEM 'a.xml'>", "&e;")), &["is not defined"]);
    let deep = format!("{}0.2 0.8{}", "(".repeat(100_000), ")".repeat(100_000));
    assert_eq!(facts(loaded("a.net", NET.replace("0.2 0.8", &deep))), facts(loaded("a.net", NET)));
}

#[test]
fn a_file_that_is_cut_short_is_never_half_read() {
    for (name, text) in [("a.net", NET), ("a.xml", XML)] {
        for end in 0..text.trim_end().len() {
            fault(name, &text[..end]);
        }
    }
}
