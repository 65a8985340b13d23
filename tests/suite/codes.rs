//! The codes of diagnostics, and the bytes that their sites cover.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use belfrog::{Call, Code, Diagnostic, ErrorKind, KnowledgeBase, Procedure, Script, Signature, Stop};

/// Programs match on these, so none may be renamed or removed.
const PUBLISHED: &str = "
    syntax-error unclosed missing-terminator invalid-literal unknown-command command-usage unsupported-sneps
    not-a-question unformattable unknown-variable unknown-wff unknown-context unknown-library misplaced-form
    invalid-bounds free-variable repeated-variable unbound-argument infinite-answers unstratified invalid-keep
    load-cycle expectation-failed no-proof unknown-predicate wrong-arity never-holds unused-variable
    constant-like-variable or-entailment shadowed-procedure nothing-removed knowledge-cleared contradiction
    belief-revised setting left-out file-access-denied unreadable-file unwritable-file would-overwrite
    unknown-format invalid-encoding empty-data malformed-row doubtful-row doubtful-separator doubtful-number
    look-alike-cells unknown-column column-name text-among-numbers equal-rows invalid-procedure procedure-contract
    plugin-panic no-value ambiguous-value wrong-type plugin-error plugin-limit plugin-message cancelled time-limit
    memory-limit fact-limit endless-recursion term-limit size-limit no-threads invalid-limit nothing-to-draw
    warnings-denied malformed-network invalid-probability invalid-states invalid-rows network-structure no-belief
    not-an-event ignored-evidence impossible-evidence probability-underflow network-limit unknown-table
    invalid-table invalid-datum invalid-query unseen-in-data rows-left-out unmet-premises undecided
    unknown-procedure hyphen declared-type invalid-pattern term-like-call doubtful-date text-as-date
    invalid-chance uncertain-facts repeated-draw contradictory-world unknown-value not-converged
    damaged-file unknown-part invalid-sql unfit-value";

/// Each code that the source defines, as a row of the manual starts.
fn defined(path: &Path, rows: &mut Vec<String>) {
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap() {
            defined(&entry.unwrap().path(), rows);
        }
        return;
    }
    for line in fs::read_to_string(path).unwrap().lines().filter(|line| !line.trim_start().starts_with("//")) {
        for (constructor, mark) in [("Code::new(\"", ""), ("Code::limit(\"", " (limit)")] {
            if let Some((_, rest)) = line.split_once(constructor) {
                rows.push(format!("`{}`{mark}", rest.split('"').next().unwrap()));
            }
        }
    }
}

#[test]
fn the_manual_lists_each_code_once_and_no_published_name_is_lost() {
    let mut in_source = Vec::new();
    defined(Path::new("src"), &mut in_source);
    in_source.sort();
    let page = fs::read_to_string("docs/codes.md").unwrap();
    let tables = page.split("| code | cause |\n|---|---|\n").skip(1);
    let rows = tables.flat_map(|table| table.lines().take_while(|line| !line.is_empty()));
    let mut in_manual: Vec<&str> = rows.map(|row| row.split('|').nth(1).unwrap().trim()).collect();
    in_manual.sort_unstable();
    assert_eq!(in_source, in_manual);

    let names: BTreeSet<&str> = in_manual.iter().map(|row| row.split('`').nth(1).unwrap()).collect();
    assert_eq!(names.len(), in_manual.len());
    for name in PUBLISHED.split_whitespace() {
        assert!(names.contains(name), "{name}");
    }
}

#[test]
fn each_cause_has_its_code() {
    for (text, code) in [
        ("P(a) P(b).", "syntax-error"),
        ("P(a)", "missing-terminator"),
        ("P(\"a).", "unclosed"),
        ("P(1/0).", "invalid-literal"),
        ("P(?x).", "free-variable"),
        ("load nothing", "unknown-library"),
        ("load \"a.snlog\"", "file-access-denied"),
        ("expect P(a)", "expectation-failed"),
        ("Sum(?a,?b,?c)?", "unbound-argument"),
        ("R(a,1).  all(x,n)({R(x,_), sum(m)(R(x,m) : n)} &=> R(x,n)).  R(?x,?n)?", "unstratified"),
        ("Between(1,1000000000,?n)?", "size-limit"),
        ("load bayes\nP(rain,2).  BelGiven(rain,{},?p)?", "invalid-probability"),
        ("Posterior(days,wet,rain,?p)?", "unknown-table"),
    ] {
        let error = KnowledgeBase::new().tell(text).unwrap_err();
        assert_eq!(error.code().name(), code, "{error}");
    }
}

const FAR: Code = Code::limit("atlas-too-far");
const NEAR: Code = Code::new("atlas-near");

struct Visit;

impl Procedure for Visit {
    fn signature(&self) -> Signature {
        Signature::new("Visit", ["+"])
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        match call.argument(0).as_symbol() {
            Some("moon") => return Err(Stop::coded(FAR, "too far")),
            Some("atlantis") => return Err(Stop::failed("no such place")),
            Some("home") => call.report(Diagnostic::warning(NEAR, "you are there")),
            _ => call.note("have a good trip"),
        }
        call.decide(true);
        Ok(())
    }
}

#[test]
fn a_procedure_gives_its_own_codes_or_gets_general_ones() {
    let mut kb = KnowledgeBase::new();
    kb.register(Visit).unwrap();
    let error = kb.ask("Visit(moon)").unwrap_err();
    assert_eq!((error.code(), error.kind()), (FAR, ErrorKind::Limit));
    assert_eq!(kb.ask("Visit(atlantis)").unwrap_err().code(), Code::PLUGIN_ERROR);
    assert_eq!(kb.count("Visit(home)").unwrap(), 1);
    assert_eq!(kb.count("Visit(rome)").unwrap(), 1);
    let codes: Vec<Code> = kb.take_diagnostics().iter().map(|diagnostic| diagnostic.code).collect();
    assert_eq!(codes, [NEAR, Code::PLUGIN_MESSAGE]);
}

#[test]
fn a_range_indexes_the_bytes_as_they_were_saved() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.as_bytes().to_vec(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for (mark, encode) in
        [("", encodings[0]), ("\u{feff}", encodings[0]), ("\u{feff}", encodings[1]), ("\u{feff}", encodings[2])]
    {
        for end in ["\n", "\r\n", "\r"] {
            let before = format!("{mark}P(\"é🐸\").\r\n\n; é{end}");
            let statement = format!("Sum(?a,\"🐸\",{end} ?b)");
            let bytes = encode(&format!("{before}{statement}?{end}P(c).{end}"));
            let script = Script::bytes("pond", &bytes).unwrap();
            let error = KnowledgeBase::new().run(&script, |_| std::ops::ControlFlow::Continue(())).unwrap_err();
            let site = error.diagnostic().site().unwrap();
            assert_eq!(site.range().start, encode(&before).len());
            assert_eq!(bytes[site.range()], encode(&statement));
            assert_eq!((site.line(), site.column(), site.end_line(), site.end_column()), (4, 1, 5, 5));
        }
    }
    let error = Script::bytes("pond", b"P(a).\r\n\xff").unwrap_err();
    assert_eq!(error.diagnostic().site().unwrap().range(), 7..8);
}
