//! Arrow's arrays as typed columns.

use std::borrow::Cow;

use arrow_array::cast::AsArray;
use arrow_array::types::{self, ArrowPrimitiveType};
use arrow_array::{Array, ArrayRef, RecordBatchReader};
use arrow_schema::{DataType, Field, Schema, TimeUnit};
use rayon::prelude::*;

use super::pandas_index;
use super::series::{Batches, Chunk, RUN_CELLS, Series, SeriesBuilder};
use crate::data::datum::{Datum, Timestamp, push_clock};
use crate::diagnostic::{Code, Error, Result};
use crate::term::Number;
use crate::watch::Watch;

const NANOSECONDS_PER_SECOND: i64 = 1_000_000_000;
const UUID_BYTES: i32 = 16;

/// A field that is no struct, and the way to it through those around it.
#[derive(Clone)]
pub(in crate::data) struct Leaf {
    /// With a dot after the name of each of those structs.
    pub name: String,
    /// Its position among the top fields, and then within each struct.
    pub path: Vec<usize>,
    pub kind: DataType,
    /// Whether its 16 bytes are a UUID.
    pub is_uuid: bool,
    /// What it holds, if its values would be misread as their plain type.
    foreign_type: Option<String>,
}

impl Leaf {
    pub fn all(schema: &Schema) -> Vec<Self> {
        let mut leaves = Vec::new();
        for (position, field) in schema.fields().iter().enumerate() {
            Self::add_all(field, field.name().clone(), vec![position], &mut leaves);
        }
        leaves
    }

    fn add_all(field: &Field, name: String, path: Vec<usize>, leaves: &mut Vec<Self>) {
        let DataType::Struct(fields) = field.data_type() else {
            let is_uuid = field.extension_type_name() == Some("arrow.uuid");
            let foreign_type = field.extension_type_name().filter(|name| name.starts_with("pandas."));
            let foreign_type = foreign_type.map(|name| format!("a {name}"));
            return leaves.push(Self { name, path, kind: field.data_type().clone(), is_uuid, foreign_type });
        };
        for (position, inner) in fields.iter().enumerate() {
            Self::add_all(inner, format!("{name}.{}", inner.name()), [&path[..], &[position]].concat(), leaves);
        }
    }

    /// The column of these chunks. They are decoded now only if it takes all their cells to know what any means.
    pub fn column(&self, chunks: Vec<Chunk>) -> Result<Series> {
        let kind = if let DataType::Dictionary(_, values) = &self.kind { values } else { &self.kind };
        let is_plain = kind.is_numeric() || kind.is_string() || matches!(kind, DataType::Boolean | DataType::Date32);
        let is_unfit = kind.is_nested() || matches!(kind, DataType::FixedSizeBinary(_)) && !self.is_uuid;
        let unfit = self.foreign_type.as_deref().or(is_unfit.then(|| noun(kind)));
        if !is_plain && unfit.is_none() {
            return Series::decoded(&chunks);
        }
        let mut series = Series { chunks, ..Series::default() };
        if let Some(what) = unfit.filter(|_| series.len() > 0) {
            series.note_unfit_type(0, what);
        }
        Ok(series)
    }

    /// Its cells, from the array of its top field.
    pub fn read(&self, top: &dyn Array, watch: &Watch) -> Result<Series> {
        let mut array = top;
        let mut nulls = Vec::from_iter(array.logical_nulls());
        for &position in &self.path[1..] {
            array = array.as_struct().column(position);
            nulls.extend(array.logical_nulls());
        }
        nulls.retain(|nulls| nulls.null_count() > 0);
        let is_null = |row| nulls.iter().any(|nulls| nulls.is_null(row));
        if let Some(dictionary) = array.as_any_dictionary_opt()
            && let missing @ 1..RUN_CELLS = dictionary.values().len()
            && missing < array.len()
        {
            let values = dictionary.values().logical_nulls();
            let mut cells =
                cells_in(dictionary.values(), |row| values.as_ref().is_some_and(|own| own.is_null(row)), watch)?;
            cells.push(Datum::Missing)?;
            let keys = dictionary.normalized_keys().into_iter().enumerate();
            if let Some(series) =
                cells.finish_coded(keys.map(|(row, key)| if is_null(row) { missing } else { key } as u32))
            {
                return Ok(series);
            }
        }
        Ok(cells_in(array, is_null, watch)?.finish())
    }

    /// Its cells in an array that is in memory, a run's worth at a time.
    fn chunk(&self, top: ArrayRef, watch: &Watch) -> Chunk {
        let (leaf, watch, rows) = (self.clone(), watch.clone(), top.len());
        let open = move || {
            let (leaf, top, watch) = (leaf.clone(), top.clone(), watch.clone());
            let read = move |start: usize| leaf.read(&top.slice(start, RUN_CELLS.min(rows - start)), &watch);
            Ok(Box::new((0..rows).step_by(RUN_CELLS).map(read)) as Batches)
        };
        Chunk { rows, open: Box::new(open) }
    }
}

pub(super) fn read_batches(reader: impl RecordBatchReader, watch: &Watch) -> Result<Vec<(String, Series)>> {
    let schema = reader.schema();
    let mut batches = Vec::new();
    for batch in reader {
        watch.check()?;
        batches.push(batch.map_err(|error| Error::new(Code::DAMAGED_FILE, format!("can't read the frame: {error}")))?);
    }
    let column = |leaf: Leaf| {
        let chunks = batches.iter().map(|batch| leaf.chunk(batch.column(leaf.path[0]).clone(), watch));
        leaf.column(chunks.collect()).map(|series| (leaf.name, series))
    };
    let columns = Leaf::all(&schema).into_par_iter().map(column).collect::<Result<_>>()?;
    pandas_index::put_first(columns, &schema, batches.iter().map(|batch| batch.num_rows()).sum(), watch)
}

fn cells_in<'w>(array: &dyn Array, is_null: impl Fn(usize) -> bool, watch: &'w Watch) -> Result<SeriesBuilder<'w>> {
    let mut series = SeriesBuilder::new(watch);
    let cells = cells_of(array);
    // The commonest types need no call for each cell.
    let wholes = array.as_primitive_opt::<types::Int64Type>();
    let views = array.as_string_view_opt();
    for row in 0..array.len() {
        if is_null(row) {
            series.push(Datum::Missing)?;
        } else if let Some(wholes) = wholes {
            series.push_whole(wholes.value(row))?;
        } else if let Some(views) = views {
            series.push(Datum::Text(views.value(row).into()))?;
        } else if let Some(datum) = cells.as_ref().and_then(|cell| cell(row)) {
            series.push(datum)?;
        } else {
            series.push_of_unfit_type(noun(array.data_type()))?;
        }
    }
    Ok(series)
}

/// Gives the cell of a row that is not null, unless no cell can hold its value.
type Cells<'a> = Box<dyn Fn(usize) -> Option<Datum<'a>> + 'a>;

fn cells_of<'a>(array: &'a dyn Array) -> Option<Cells<'a>> {
    Some(match array.data_type() {
        DataType::Boolean => {
            let array = array.as_boolean();
            Box::new(|row| Some(Datum::Bool(array.value(row))))
        }
        DataType::Int8 => whole::<types::Int8Type>(array),
        DataType::Int16 => whole::<types::Int16Type>(array),
        DataType::Int32 => whole::<types::Int32Type>(array),
        DataType::Int64 => whole::<types::Int64Type>(array),
        DataType::UInt8 => whole::<types::UInt8Type>(array),
        DataType::UInt16 => whole::<types::UInt16Type>(array),
        DataType::UInt32 => whole::<types::UInt32Type>(array),
        DataType::UInt64 => whole::<types::UInt64Type>(array),
        DataType::Float16 => primitive::<types::Float16Type>(array, |float| narrow_float(float.to_f32())),
        DataType::Float32 => primitive::<types::Float32Type>(array, narrow_float),
        DataType::Float64 => primitive::<types::Float64Type>(array, Datum::Float),
        &DataType::Decimal32(_, scale) => decimal::<types::Decimal32Type>(array, scale),
        &DataType::Decimal64(_, scale) => decimal::<types::Decimal64Type>(array, scale),
        &DataType::Decimal128(_, scale) => decimal::<types::Decimal128Type>(array, scale),
        &DataType::Decimal256(_, scale) => {
            let array = array.as_primitive::<types::Decimal256Type>();
            Box::new(move |row| {
                Number::parse(&format!("{}e{}", array.value(row), -i32::from(scale))).ok()?.map(Datum::Number)
            })
        }
        DataType::Date32 => primitive::<types::Date32Type>(array, Datum::Date),
        DataType::Date64 => timestamps::<types::Date64Type>(array, TimeUnit::Millisecond, false),
        DataType::Timestamp(unit, zone) => {
            let read = match unit {
                TimeUnit::Second => timestamps::<types::TimestampSecondType>,
                TimeUnit::Millisecond => timestamps::<types::TimestampMillisecondType>,
                TimeUnit::Microsecond => timestamps::<types::TimestampMicrosecondType>,
                TimeUnit::Nanosecond => timestamps::<types::TimestampNanosecondType>,
            };
            read(array, *unit, zone.is_some())
        }
        DataType::Time32(unit @ TimeUnit::Second) => times::<types::Time32SecondType>(array, *unit),
        DataType::Time32(unit @ TimeUnit::Millisecond) => times::<types::Time32MillisecondType>(array, *unit),
        DataType::Time64(unit @ TimeUnit::Microsecond) => times::<types::Time64MicrosecondType>(array, *unit),
        DataType::Time64(unit @ TimeUnit::Nanosecond) => times::<types::Time64NanosecondType>(array, *unit),
        DataType::Utf8 => texts(array.as_string::<i32>(), |array, row| Some(array.value(row))),
        DataType::LargeUtf8 => texts(array.as_string::<i64>(), |array, row| Some(array.value(row))),
        DataType::Utf8View => texts(array.as_string_view(), |array, row| Some(array.value(row))),
        // Older writers of Parquet don't mark their strings.
        DataType::Binary => texts(array.as_binary::<i32>(), |array, row| str::from_utf8(array.value(row)).ok()),
        DataType::LargeBinary => texts(array.as_binary::<i64>(), |array, row| str::from_utf8(array.value(row)).ok()),
        DataType::BinaryView => texts(array.as_binary_view(), |array, row| str::from_utf8(array.value(row)).ok()),
        DataType::FixedSizeBinary(UUID_BYTES) => {
            let array = array.as_fixed_size_binary();
            Box::new(|row| Some(Datum::Text(uuid(array.value(row).try_into().ok()?).into())))
        }
        DataType::Dictionary(..) => {
            let array = array.as_any_dictionary();
            let values = cells_of(array.values())?;
            let keys = if array.values().is_empty() { Vec::new() } else { array.normalized_keys() };
            Box::new(move |row| values(*keys.get(row)?))
        }
        _ => return None,
    })
}

fn primitive<'a, T: ArrowPrimitiveType>(array: &'a dyn Array, read: impl Fn(T::Native) -> Datum<'a> + 'a) -> Cells<'a> {
    let values: &[T::Native] = array.as_primitive::<T>().values();
    Box::new(move |row| Some(read(values[row])))
}

fn whole<T: ArrowPrimitiveType<Native: Into<Number>>>(array: &dyn Array) -> Cells<'_> {
    primitive::<T>(array, |whole| Datum::Number(whole.into()))
}

fn decimal<T: ArrowPrimitiveType<Native: Into<i128>>>(array: &dyn Array, scale: i8) -> Cells<'_> {
    primitive::<T>(array, move |mantissa| Datum::Number(Number::scaled(mantissa.into(), -i32::from(scale))))
}

/// As an `f64`, the `f32` for 0.1 would have nine more digits.
fn narrow_float<'a>(float: f32) -> Datum<'a> {
    Number::from_float(float).map_or(Datum::Float(float.into()), Datum::Number)
}

/// The whole seconds and the nanoseconds in so many units.
fn split_seconds(count: i64, unit: TimeUnit) -> (i64, u32) {
    let split = |per_second: i64| {
        (count.div_euclid(per_second), (count.rem_euclid(per_second) * (NANOSECONDS_PER_SECOND / per_second)) as u32)
    };
    match unit {
        TimeUnit::Second => split(1),
        TimeUnit::Millisecond => split(1000),
        TimeUnit::Microsecond => split(1_000_000),
        TimeUnit::Nanosecond => split(NANOSECONDS_PER_SECOND),
    }
}

fn timestamps<T: ArrowPrimitiveType<Native = i64>>(array: &dyn Array, unit: TimeUnit, is_utc: bool) -> Cells<'_> {
    primitive::<T>(array, move |count| {
        // DuckDB stores an infinite timestamp so.
        if count.unsigned_abs() == i64::MAX.unsigned_abs() {
            return Datum::Float(f64::INFINITY);
        }
        let (seconds, nanoseconds) = split_seconds(count, unit);
        Datum::Timestamp(Timestamp { seconds, nanoseconds, is_utc })
    })
}

fn times<T: ArrowPrimitiveType<Native: Into<i64>>>(array: &dyn Array, unit: TimeUnit) -> Cells<'_> {
    let values: &[T::Native] = array.as_primitive::<T>().values();
    Box::new(move |row| {
        let (seconds, nanoseconds) = split_seconds(values[row].into(), unit);
        let mut text = Vec::new();
        push_clock(seconds.try_into().ok()?, nanoseconds, &mut text);
        Some(Datum::Text(String::from_utf8(text).ok()?.into()))
    })
}

fn texts<'a, A>(array: &'a A, read: impl Fn(&'a A, usize) -> Option<&'a str> + 'a) -> Cells<'a> {
    Box::new(move |row| read(array, row).map(|text| Datum::Text(Cow::Borrowed(text))))
}

fn uuid(bytes: [u8; UUID_BYTES as usize]) -> String {
    let mut text = format!("{:032x}", u128::from_be_bytes(bytes));
    for position in [20, 16, 12, 8] {
        text.insert(position, '-');
    }
    text
}

fn noun(kind: &DataType) -> &'static str {
    match kind {
        DataType::Binary | DataType::LargeBinary | DataType::BinaryView | DataType::FixedSizeBinary(_) => "binary data",
        DataType::Duration(_) | DataType::Interval(_) => "a length of time",
        DataType::List(_) | DataType::LargeList(_) | DataType::FixedSizeList(..) => "a list",
        DataType::Map(..) => "a map",
        _ => "a value of a type that belfrog does not read",
    }
}
