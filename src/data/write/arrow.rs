//! Rows as Arrow's arrays. Each column gets the plainest type that holds all of its cells exactly.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::builder::{LargeStringBuilder, PrimitiveBuilder};
use arrow_array::types::{Date32Type, Decimal128Type, Float64Type, Int64Type};
use arrow_array::{ArrayRef, ArrowPrimitiveType, RecordBatch};
use arrow_schema::{ArrowError, DECIMAL128_MAX_PRECISION, DataType, Field as ArrowField, Schema, SchemaRef};
use rayon::prelude::*;

use super::{BlockWriter, Rows};
use crate::data::datum::Datum;
use crate::term::{Number, Type};

/// A thread takes at least this many cells.
const BLOCK_ROWS: usize = 1 << 14;

/// What the cells of a column have shown of themselves.
#[derive(Clone, Copy, Default)]
struct Survey {
    has_text: bool,
    has_dates: bool,
    has_numbers: bool,
    /// Whether a number is no `i64`.
    has_decimals: bool,
    /// Whether a number is beyond the range of floats.
    has_huge: bool,
    /// The most digits after the point.
    places: usize,
}

impl Survey {
    #[inline]
    fn add(mut self, datum: &Datum<'_>) -> Self {
        match datum {
            Datum::Missing => {}
            Datum::Date(_) => self.has_dates = true,
            Datum::Number(number) => {
                self.has_numbers = true;
                if number.to_i64().is_none() {
                    self.has_decimals = true;
                    self.has_huge |= number.rough_digits() > 300 && number.to_f64().is_infinite();
                    self.places = self.places.max(number.decimal_places());
                }
            }
            _ => self.has_text = true,
        }
        self
    }

    fn and(self, other: Self) -> Self {
        Self {
            has_text: self.has_text || other.has_text,
            has_dates: self.has_dates || other.has_dates,
            has_numbers: self.has_numbers || other.has_numbers,
            has_decimals: self.has_decimals || other.has_decimals,
            has_huge: self.has_huge || other.has_huge,
            places: self.places.max(other.places),
        }
    }
}

/// Some rows, with a type for each of their columns.
pub(crate) struct Batches<'a, R> {
    rows: &'a R,
    schema: SchemaRef,
    writer: &'a BlockWriter,
}

impl<'a, R: Rows> Batches<'a, R> {
    /// With `floats`, a column of numbers that are not all whole is one of floats.
    pub fn new(rows: &'a R, floats: bool, writer: &'a BlockWriter) -> Self {
        let field = |(column, name)| ArrowField::new(name, type_of(rows, column, floats), true);
        let fields: Vec<_> = writer.install(|| rows.names().into_iter().enumerate().map(field).collect());
        Self { rows, schema: Arc::new(Schema::new(fields)), writer }
    }

    #[cfg(feature = "parquet")]
    pub fn schema(&self) -> SchemaRef {
        Arc::clone(&self.schema)
    }

    pub fn batch(&self, rows: Range<usize>) -> Result<RecordBatch, ArrowError> {
        let columns = (0..self.schema.fields().len()).into_par_iter();
        let columns = columns.with_min_len(if rows.len() < BLOCK_ROWS { usize::MAX } else { 1 });
        let arrays = self.writer.install(|| columns.map(|column| self.array(column, rows.clone())).collect());
        RecordBatch::try_new(Arc::clone(&self.schema), arrays)
    }

    fn array(&self, column: usize, rows: Range<usize>) -> ArrayRef {
        match *self.schema.field(column).data_type() {
            DataType::Int64 => self.numbers::<Int64Type>(column, rows, Number::to_i64),
            DataType::Float64 => self.numbers::<Float64Type>(column, rows, |number| Some(number.to_f64())),
            DataType::Decimal128(_, places) => {
                self.numbers::<Decimal128Type>(column, rows, |number| number.mantissa_at(places as usize))
            }
            DataType::Date32 => self.primitive::<Date32Type>(column, rows, |datum| match datum {
                Datum::Date(day) => Some(day),
                _ => None,
            }),
            _ => {
                let mut texts = LargeStringBuilder::with_capacity(rows.len(), 8 * rows.len());
                for row in rows {
                    texts.append_option(Some(self.rows.field(row, column).into_text()).filter(|text| !text.is_empty()));
                }
                Arc::new(texts.finish())
            }
        }
    }

    fn numbers<T: ArrowPrimitiveType>(
        &self,
        column: usize,
        rows: Range<usize>,
        convert: impl Fn(&Number) -> Option<T::Native>,
    ) -> ArrayRef {
        self.primitive::<T>(
            column,
            rows,
            |datum| if let Datum::Number(number) = datum { convert(&number) } else { None },
        )
    }

    fn primitive<T: ArrowPrimitiveType>(
        &self,
        column: usize,
        rows: Range<usize>,
        convert: impl Fn(Datum<'_>) -> Option<T::Native>,
    ) -> ArrayRef {
        let kind = self.schema.field(column).data_type().clone();
        let mut values = PrimitiveBuilder::<T>::with_capacity(rows.len()).with_data_type(kind);
        for row in rows {
            values.append_option(convert(self.rows.datum(row, column)));
        }
        Arc::new(values.finish())
    }
}

/// Text holds what no other type can: a number there is spelled with all its digits, and so loads as itself.
fn type_of(rows: &impl Rows, column: usize, floats: bool) -> DataType {
    let cells = || (0..rows.count()).into_par_iter().with_min_len(BLOCK_ROWS).map(|row| rows.datum(row, column));
    if rows.count() > 0 && matches!(rows.datum(0, column), Datum::Text(_)) {
        return DataType::LargeUtf8;
    }
    let survey = cells().fold(Survey::default, |survey, datum| survey.add(&datum)).reduce(Survey::default, Survey::and);
    let fits_decimal = |datum| {
        let Datum::Number(number) = datum else { return true };
        number
            .mantissa_at(survey.places)
            .is_some_and(|own| own.unsigned_abs() < 10u128.pow(DECIMAL128_MAX_PRECISION.into()))
    };
    match survey {
        Survey { has_text: true, .. } | Survey { has_dates: true, has_numbers: true, .. } => DataType::LargeUtf8,
        Survey { has_dates: true, .. } => DataType::Date32,
        Survey { has_decimals: true, has_huge: false, places: 1.., .. } if floats => DataType::Float64,
        Survey { has_decimals: true, places, .. } => match i8::try_from(places) {
            Ok(places) if places as u8 <= DECIMAL128_MAX_PRECISION && cells().all(fits_decimal) => {
                DataType::Decimal128(DECIMAL128_MAX_PRECISION, places)
            }
            _ => DataType::LargeUtf8,
        },
        Survey { has_numbers: true, .. } => DataType::Int64,
        _ => match rows.declared(column) {
            Some(Type::Number) => DataType::Int64,
            Some(Type::Date) => DataType::Date32,
            Some(Type::Text) | None => DataType::LargeUtf8,
        },
    }
}
