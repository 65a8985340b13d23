//! Workbooks as people lay them out.

use std::io::{Cursor, Write};

use belfrog::Code;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::Folder;
use crate::library::{assert_mentions, refusal};

fn zipped(parts: &[(String, String)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        archive.start_file(name.as_str(), SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A cell is a number, a formula after `=`, one with the value 0 after `!`, an error after `#`, or text, perhaps
/// after `'`. Bars separate the cells.
fn sheet(rows: &str) -> String {
    let mut xml = String::from("<worksheet><sheetData>");
    for (row, line) in (1..).zip(rows.lines()) {
        xml += &format!("<row r=\"{row}\">");
        for (column, cell) in ('A'..).zip(line.split('|')).filter(|(_, cell)| !cell.is_empty()) {
            let body = match cell.split_at(1) {
                ("=", formula) => format!("><f>{formula}</f><v/>"),
                ("!", formula) => format!("><f>{formula}</f><v>0</v>"),
                ("#", _) => format!("t=\"e\"><v>{cell}</v>"),
                _ if cell.parse::<f64>().is_ok() => format!("><v>{cell}</v>"),
                _ => format!("t=\"inlineStr\"><is><t>{}</t></is>", cell.trim_start_matches('\'')),
            };
            xml += &format!("<c r=\"{column}{row}\" {body}</c>");
        }
        xml += "</row>";
    }
    xml + "</sheetData></worksheet>"
}

fn xlsx(sheets: &[(&str, String)]) -> Folder {
    let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: usize, kind, target: &str| {
        format!("<Relationship Id=\"r{id}\" Type=\"{kinds}/{kind}\" Target=\"{target}\"/>")
    };
    let (mut listed, mut links, mut parts) = (String::new(), String::new(), Vec::new());
    for (id, (name, xml)) in sheets.iter().enumerate() {
        listed += &format!("<sheet name=\"{name}\" sheetId=\"{id}\" r:id=\"r{id}\"/>");
        links += &link(id, "worksheet", &format!("worksheets/{id}.xml"));
        parts.push((format!("xl/worksheets/{id}.xml"), xml.clone()));
    }
    let root = link(0, "officeDocument", "xl/workbook.xml");
    parts.push(("_rels/.rels".into(), format!("<Relationships>{root}</Relationships>")));
    parts.push(("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")));
    parts.push((
        "xl/workbook.xml".into(),
        format!("<workbook xmlns:r=\"{kinds}\"><sheets>{listed}</sheets><calcPr fullCalcOnLoad=\"1\"/></workbook>"),
    ));
    Folder::with("a.xlsx", zipped(&parts))
}

fn one_sheet(rows: &str) -> Folder {
    xlsx(&[("Sheet1", sheet(rows))])
}

#[test]
fn the_only_sheet_with_anything_in_it_needs_no_name() {
    let folder = xlsx(&[("Empty", sheet("")), ("Parts", sheet("name\npump"))]);
    assert_eq!(folder.answers("load-facts P(name) \"a.xlsx\"", "P(?x)"), "P(pump)");
    let folder = xlsx(&[("2026", sheet("name\npump")), ("New parts", sheet("name\nseal"))]);
    folder.refuses("load-facts P(name) \"a.xlsx\"", Code::UNKNOWN_PART, &["`2026`, `New parts`", "`sheet \"2026\"`"]);
    folder.refuses("load-facts P(name) \"a.xlsx\" sheet \"New part\"", Code::UNKNOWN_PART, &["did you mean"]);
    assert_eq!(folder.answers("load-facts P(name) \"a.xlsx\" sheet \"new parts\"", "P(?x)"), "P(seal)");
    assert_eq!(folder.answers("load-data t \"a.xlsx\" sheet \"2026\"", "Cell(t,1,name,?x)"), "Cell(t,1,name,pump)");
}

#[test]
fn a_title_a_margin_and_blank_rows_are_passed_over_and_a_total_is_refused() {
    let folder = one_sheet("\n|Parts in stock\n\n|name|kg\n|axle |11\n\n|wheel|29\n|seat|7\n|Total|47");
    folder.refuses("load-facts P(name, kg) \"a.xlsx\"", Code::DOUBTFUL_ROW, &["a.xlsx:9", "skip-last-row"]);
    let found = folder.answers("load-facts P(#row, name, kg) \"a.xlsx\" skip-last-row", "P(?row, ?name, ?kg)");
    assert_eq!(found, "P(1,axle,11) P(2,wheel,29) P(3,seat,7)");
    folder.refuses("load-facts P(name, kg:date) \"a.xlsx\" skip-last-row", Code::DECLARED_TYPE, &["a.xlsx:5"]);
}

#[test]
fn a_sheet_has_a_header_where_its_csv_file_would() {
    assert_eq!(one_sheet("a|1\nb|2").answers("load-facts P \"a.xlsx\"", "P(?x,?y)"), "P(a,1) P(b,2)");
    let folder = one_sheet("name|kg\na|1\nb|2");
    folder.refuses("load-facts P \"a.xlsx\"", Code::DOUBTFUL_ROW, &["`header`"]);
    assert_eq!(folder.answers("load-facts P \"a.xlsx\" header", "P(?x,?y)"), "P(a,1) P(b,2)");
}

#[test]
fn cells_keep_their_types_and_errors_are_no_numbers() {
    let folder = one_sheet("name|version|kg\n\"a|'1.10|1.10\nb, c|'007|#N/A\nd|NA|#DIV/0!\ne|x|4");
    let mut kb = folder.told("load-facts P(name, version, kg) \"a.xlsx\"\n all(s)(sum(n)(P(_,_,n) : s) => Total(s)).");
    let found = kb.ask("P(?name, ?version, ?kg)").unwrap().to_string();
    assert_mentions(found, &[r#"P("\"a","1.10",1.1)"#, r#"P("b, c","007","")"#, "P(d,NA,"]);
    assert_mentions(refusal(&mut kb, "Total(?s)"), &["#DIV/0!", "a.xlsx:4"]);
}

#[test]
fn a_formula_with_no_value_is_not_taken_for_a_missing_cell() {
    for formula in ["=B2*2", "!B2*2"] {
        let folder = one_sheet(&format!("name|kg\na|0\nb|{formula}"));
        folder.refuses("load-facts P(name, kg) \"a.xlsx\"", Code::UNFIT_VALUE, &["a.xlsx:3", "never been computed"]);
        assert_eq!(folder.answers("load-facts P(name) \"a.xlsx\"", "P(?x)"), "P(a) P(b)");
    }
    let folder = one_sheet("name|kg\na|1\nb|2\nTotal|=SUM(B2:B3)");
    folder.refuses("load-facts P(name) \"a.xlsx\"", Code::DOUBTFUL_ROW, &["a.xlsx:4", "skip-last-row"]);
    assert_eq!(folder.answers("load-facts P(name, kg) \"a.xlsx\" skip-last-row", "P(?x,?y)"), "P(a,1) P(b,2)");
}

#[test]
fn a_small_workbook_that_unpacks_past_the_limit_is_refused() {
    xlsx(&[("Sheet1", sheet("a") + &" ".repeat(80 << 20))]).is_too_large("load-facts P \"a.xlsx\"");

    let cell = r#"<table:table-cell table:number-columns-repeated="90" office:value-type="float" office:value="1"/>"#;
    let row = format!(r#"<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>"#);
    let parts = [
        ("mimetype".to_owned(), "application/vnd.oasis.opendocument.spreadsheet".to_owned()),
        ("META-INF/manifest.xml".to_owned(), "<manifest/>".to_owned()),
        ("content.xml".to_owned(), format!(r#"<table:table table:name="One">{row}</table:table>"#)),
    ];
    Folder::with("a.ods", zipped(&parts)).is_too_large("load-facts P \"a.ods\"");
}

#[test]
fn a_workbook_with_a_password_or_of_an_older_kind_is_named_as_such() {
    for name in ["a.xlsx", "a.xls"] {
        let folder = Folder::with(name, [0xd0, 0xcf, 0x11, 0xe0, 0xa1, 0xb1, 0x1a, 0xe1, 0, 0]);
        folder.refuses(&format!("load-facts P \"{name}\""), Code::UNKNOWN_FORMAT, &["save it as .xlsx"]);
    }
    // Many programs give delimited text that name.
    assert_eq!(Folder::with("a.xls", "a\t1\n").answers("load-facts P \"a.xls\"", "P(?x,?y)"), "P(a,1)");
}
