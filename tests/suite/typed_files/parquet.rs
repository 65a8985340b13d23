//! Parquet's types.

use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::*;
use arrow_schema::Field;
use belfrog::Code;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use super::Folder;

fn file_of(columns: Vec<(&str, ArrayRef)>, copies: usize) -> Folder {
    let columns = columns.into_iter().map(|(name, array)| (name, array, true));
    file_of_batch(RecordBatch::try_from_iter_with_nullable(columns).unwrap(), copies)
}

fn file_of_batch(batch: RecordBatch, copies: usize) -> Folder {
    let properties = WriterProperties::builder().set_compression(Compression::ZSTD(Default::default())).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties)).unwrap();
    for _ in 0..copies {
        writer.write(&batch).unwrap();
    }
    Folder::with("a.parquet", writer.into_inner().unwrap())
}

#[track_caller]
fn assert_loads(column: impl Array + 'static, expected: &str) {
    let found = file_of(vec![("a", Arc::new(column))], 1).answers("load-facts P(#row, a) \"a.parquet\"", "P(?row, ?a)");
    let cells: Vec<_> = found.split("P(").skip(1).map(|fact| fact.trim_end()[2..].trim_end_matches(')')).collect();
    assert_eq!(cells.join(" "), expected);
}

#[test]
fn each_type_loads_as_its_own_value() {
    const DAY: i64 = 86_400_000;
    assert_loads(UInt64Array::from(vec![Some(u64::MAX), None]), r#"18446744073709551615 """#);
    assert_loads(Int8Array::from(vec![-128]), "-128");
    assert_loads(Float32Array::from(vec![0.1, f32::NAN, 16_777_216.0]), r#"0.1 "" 16777216"#);
    assert_loads(Float64Array::from(vec![0.1 + 0.2, -0.0, 1e-7]), "0.30000000000000004 0 0.0000001");
    let decimals = Decimal128Array::from(vec![1250, -(10i128.pow(37)) - 1]).with_precision_and_scale(38, 2).unwrap();
    assert_loads(decimals, "12.5 -100000000000000000000000000000000000.01");
    assert_loads(BooleanArray::from(vec![true, false]), "true false");
    assert_loads(StringArray::from(vec![" a ", "1.10", "NA", "7"]), r#"" a " "1.10" NA 7"#);
    assert_loads(BinaryArray::from_vec(vec![b"old"]), "old");
    assert_loads(DictionaryArray::<Int32Type>::from_iter([Some("b"), None, Some("b")]), r#"b "" b"#);
    assert_loads(Date32Array::from(vec![-1, 2_932_896]), "1969-12-31 9999-12-31");
    assert_loads(TimestampMillisecondArray::from(vec![0, -DAY]), "1970-01-01 1969-12-31");
    assert_loads(TimestampMillisecondArray::from(vec![0, -1]), r#""1970-01-01 00:00:00" "1969-12-31 23:59:59.999000""#);
    assert_loads(TimestampMillisecondArray::from(vec![0]).with_timezone("+01:00"), r#""1970-01-01 00:00:00+00:00""#);
    assert_loads(Time64MicrosecondArray::from(vec![52_200_000_000]), r#""14:30:00""#);
    assert_loads(NullArray::new(1), r#""""#);
}

#[test]
fn categories_and_their_missing_cells_stay_with_their_rows() {
    let kind = |row: i64| [Some("north"), None, Some("7"), Some("south")][(row % 7 % 4) as usize];
    let columns: Vec<(&str, ArrayRef)> = vec![
        ("tags", Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>((0..70_000).map(|_| Some([Some(1)]))))),
        ("kind", Arc::new(StringArray::from_iter((0..70_000).map(kind)))),
        ("rest", Arc::new(Int64Array::from_iter_values((0..70_000).map(|row| row % 7 - 3)))),
    ];
    let statements = "load-facts P(rest, kind) \"a.parquet\"\n load-data t \"a.parquet\"
        {Cell(t, ?row, rest, ?rest), Cell(t, ?row, kind, ?kind)} &=> Q(?rest, ?kind).";
    let mut kb = file_of(columns, 1).told(statements);
    let expected = r#"P(-3,north) P(-2,"") P(-1,7) P(0,south) P(1,north) P(2,"") P(3,7)"#;
    assert_eq!(crate::library::answers(&mut kb, "P(?rest, ?kind)"), expected);
    assert_eq!(crate::library::answers(&mut kb, "Q(?rest, ?kind)"), "Q(-3,north) Q(-1,7) Q(0,south) Q(1,north) Q(3,7)");
}

#[test]
fn a_struct_s_fields_have_dotted_names() {
    let city: ArrayRef = Arc::new(StringArray::from(vec!["Ely", "hidden"]));
    let fields = vec![Field::new("city", city.data_type().clone(), false)].into();
    let home = StructArray::new(fields, vec![city], Some(vec![true, false].into()));
    let folder = file_of(vec![("id", Arc::new(Int32Array::from(vec![1, 2]))), ("home", Arc::new(home))], 1);
    assert_eq!(folder.answers("load-facts P(home.city, id) \"a.parquet\"", "P(?c, ?i)"), r#"P("",2) P(Ely,1)"#);
}

#[test]
fn a_value_that_no_cell_can_hold_is_an_error_only_in_a_column_that_is_loaded() {
    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>([None, Some([Some(1)])]);
    let columns: Vec<(&str, ArrayRef)> = vec![
        ("id", Arc::new(Int32Array::from(vec![1, 2]))),
        ("ratio", Arc::new(Float64Array::from(vec![0.5, f64::INFINITY]))),
        ("tags", Arc::new(lists)),
        ("day", Arc::new(Date32Array::from(vec![i32::MAX, 0]))),
    ];
    let folder = file_of(columns, 1);
    assert_eq!(folder.answers("load-facts P(id) \"a.parquet\"", "P(?id)"), "P(1) P(2)");
    for (column, part) in [("ratio", ":2: the column `ratio` has an infinity"), ("tags", "a list"), ("day", "9999")] {
        folder.refuses(&format!("load-facts P({column}) \"a.parquet\""), Code::UNFIT_VALUE, &[part]);
    }
    folder.refuses("load-facts P(ration) \"a.parquet\"", Code::UNKNOWN_COLUMN, &["did you mean `ratio`"]);
}

#[test]
fn a_small_file_that_unpacks_past_the_limit_is_refused() {
    let zeros: ArrayRef = Arc::new(BooleanArray::from(vec![false; 1 << 20]));
    file_of(vec![("a", zeros)], 16).is_too_large("load-facts P \"a.parquet\"");

    let long = StringArray::from_iter_values((0..1 << 11).map(|number| "x".repeat(1 << 16) + &number.to_string()));
    file_of(vec![("a", Arc::new(long))], 1).is_too_large("load-facts P \"a.parquet\"");
}

#[test]
fn a_named_index_of_pandas_comes_first_even_if_only_the_metadata_has_it() {
    let columns: [(&str, ArrayRef); 2] =
        [("n", Arc::new(Int32Array::from(vec![5, 5]))), ("id", Arc::new(StringArray::from(vec!["a", "b"])))];
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let fields = r#"[{"field_name": "id", "name": "id"}]"#;
    for (index, question, expected) in [
        (r#""id""#, "P(?id, ?n)", "P(a,5) P(b,5)"),
        (r#"{"name": "year", "start": 2020, "stop": 2017, "step": -2}"#, "P(?year, 5, _)", "P(2018,5,_) P(2020,5,_)"),
        (r#"{"name": null, "start": 0, "stop": 2, "step": 1}"#, "P(?n, ?id)", "P(5,a) P(5,b)"),
        (r#"{"name": "year", "start": 2020, "stop": 2027, "step": 1}"#, "P(?n, ?id)", "P(5,a) P(5,b)"),
    ] {
        let metadata = std::collections::HashMap::from([(
            "pandas".to_owned(),
            format!(r#"{{"index_columns": [{index}], "columns": {fields}}}"#),
        )]);
        let schema = batch.schema_ref().as_ref().clone().with_metadata(metadata);
        let folder = file_of_batch(batch.clone().with_schema(Arc::new(schema)).unwrap(), 1);
        assert_eq!(folder.answers("load-facts P \"a.parquet\"", question), expected);
    }
}

#[test]
fn sixteen_bytes_are_no_uuid_unless_the_file_says_so() {
    let bytes = FixedSizeBinaryArray::try_from_iter([b"ABCDEFGHIJKLMNOP"].into_iter()).unwrap();
    file_of(vec![("a", Arc::new(bytes))], 1).refuses("load-facts P \"a.parquet\"", Code::UNFIT_VALUE, &["binary data"]);
}

#[test]
fn a_file_of_another_kind_is_named_as_such() {
    let folder = Folder::with("a.parquet", "item,cost\npump,12.5\n");
    folder.refuses("load-facts P \"a.parquet\"", Code::DAMAGED_FILE, &["a.parquet is damaged, or is no Parquet file"]);
}
