//! Columns of `:number` and `:date`, and those in which dates are found.

use super::check;

/// Loads a column `v` of these cells, which `|` separates.
#[track_caller]
fn column(cells: &str, columns: &str, rows: &str, message: &str) {
    let lines: String = cells.split('|').map(|cell| format!("k\t{cell}\n")).collect();
    check("t.tsv", format!("key\tv\n{lines}"), columns, rows, message);
}

#[test]
fn stated_numbers_are_read_in_any_format() {
    column("02|9.50|007.5|-03|+4|1e3|.5|NA|", "v:number", r#"2 / 9.5 / 7.5 / -3 / 4 / 1000 / 0.5 / "" / """#, "");
    column(
        "$1,200.50|($3.25)|-$4|$-5|6-|1 200|1'200.5",
        "v:number",
        "1200.5 / -3.25 / -4 / -5 / -6 / 1200 / 1200.5",
        "",
    );
    column("1.234|0,5 €|1.000,25 €", "v:number/decimal-comma", "1234 / 0.5 / 1000.25", "");
    column("1,200|3", "v:number/decimal-point", "1200 / 3", "");
}

#[test]
fn a_cell_that_is_no_number_is_named() {
    for (cells, message) in [
        ("1|2|soon", "t.tsv:4: `soon` in the column `v` is not a number"),
        ("1|5%", "5 or as 0.05"),
        ("1|<0.5", "is not a number"),
        ("1|1 2", "is not a number"),
        ("1|--2", "is not a number"),
        ("1|-", "is not a number"),
        ("1|1.234.567", "decimal-comma"),
        ("$1|€2", "another currency"),
        ("3|$1,200", "t.tsv:3: `1,200` has a mark"),
    ] {
        column(cells, "v:number", "error", message);
    }
}

#[test]
fn the_usual_spellings_of_a_date_need_no_pattern() {
    let spellings = "2027-01-31|2027/1/31|2027.01.31|2027-1-31|31.1.2027|31. 1. 2027|31/01/2027|1/31/2027|01-31-2027|\
        31 Jan 2027|Jan 31, 2027|31-JAN-2027|January 31st, 2027|Sunday, 31 January 2027|Sun Jan. 31 2027|2027-Jan-31|\
        2027年1月31日|2027-01-31 00:00:00|2027-01-31T00:00:00.000Z|2027-01-31T00:00:00+01:00|1/31/2027 0:00|\
        1/31/2027 12:00:00 AM";
    for cell in spellings.split('|') {
        for columns in ["v:date", "+v"] {
            column(&format!("{cell}|NA"), columns, r#"2027-01-31 / """#, "");
        }
    }
    column("20270131", "v:date", "2027-01-31", "");
    column("20270131", "+v", "20270131", "");
}

#[test]
fn other_cells_or_a_pattern_settle_the_order() {
    column("1/2/2027|13/2/2027", "+v", "2027-02-01 / 2027-02-13", "");
    column("1/2/2027|2/13/2027|2027-03-04", "v:date", "2027-01-02 / 2027-02-13 / 2027-03-04", "");
    column("1/1/2027|2/2/2027", "+v", "2027-01-01 / 2027-02-02", "");
    column("1/2/2027|Mar 4, 2027|2027-05-06", "v:dd.mm.yyyy", "2027-02-01 / 2027-03-04 / 2027-05-06", "");
    column("1022027|31012027", "v:DMY", "2027-02-01 / 2027-01-31", "");
    column("1/2/49|1/2/50|Jan-31-27", "v:M-D-Y from 1950", "2049-01-02 / 1950-01-02 / 2027-01-31", "");
    column("2027-01-31 14:30", "v:Y-M-D time", "2027-01-31", "");
}

#[test]
fn a_date_is_never_guessed() {
    for (cells, columns, message) in [
        ("1/2/2027|3/4/2027", "+v", r#"`v:date("D/M/Y")` or `v:date("M/D/Y")`"#),
        ("1/2/2027|13.2.2027", "v:date", "t.tsv:2: `1/2/2027` in the column `v` could have"),
        ("13/2/2027|2/13/2027", "+v", "the other way round from `13/2/2027`"),
        ("31-Jan-27", "+v", "D/M/Y from 1950"),
        ("1/2/27", "v:DMY", "any century"),
        ("2027-01-31 12:00 PM", "v:date", "Y/M/D time"),
        ("2027-01-31|2027-02-30", "v:date", "t.tsv:3: `2027-02-30` in the column `v` is no day"),
        ("2/13/2027", "v:DMY", "is no day"),
        ("46418", "v:date", "spreadsheet's days"),
    ] {
        column(cells, columns, "error", message);
    }
}

#[test]
fn what_only_looks_like_dates_stays_text() {
    column("10.11.12|1.2.3", "+v", "10.11.12 / 1.2.3", "");
    column("2024.1.4|2024.1.0", "+v", "2024.1.4 / 2024.1.0", "");
    column("1/2/2027", "+v:text", r#""1/2/2027""#, "");
    column("1/2/2027|NA", "v", r#""1/2/2027" / NA"#, "");
    column("2027-01-31 00:00|2027-01-31 14:30", "+v", r#""2027-01-31 00:00" / "2027-01-31 14:30""#, "stays text");
    column(
        "31/1/2027|31/2/2027",
        "+v",
        r#"2027-01-31 / "31/2/2027""#,
        "t.tsv:3: `31/2/2027` in the column `v` is no day",
    );
}

#[test]
fn one_late_cell_settles_a_long_and_sparse_column() {
    let cell = |row| match row {
        7 => "k,1/2/2027\n",
        39_999 => "k,1/13/2027\n",
        _ => "k,\n",
    };
    let (rows, said) = super::load("t.csv", format!("key,v\n{}", (0..40_000).map(cell).collect::<String>()), "+v");
    assert_eq!((rows.replace(r#""" / "#, ""), said), ("2027-01-02 / 2027-01-13".to_owned(), String::new()));
}
