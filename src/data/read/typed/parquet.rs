//! Parquet files. Each column of each row group is a chunk, which is decoded once a load asks for it.

use std::fmt::Display;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use arrow_schema::{DataType, Field, Schema, TimeUnit};
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::basic::{Encoding, LogicalType, Type as PhysicalType};
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use rayon::prelude::*;

use super::{Request, damaged, guarded};
use crate::data::format::TypedFormat;
use crate::data::frame::arrow::Leaf;
use crate::data::frame::{Batches, Chunk, RUN_CELLS, Series, TypedRows, pandas_index};
use crate::data::read::decode::read_bytes;
use crate::diagnostic::{Code, Error, Result};
use crate::term::TermId;
use crate::watch::Watch;

/// A text that is written out takes four bytes for its length alone, so a chunk with fewer has a short dictionary.
const MOST_BYTES_PER_CODE: i64 = 3;
/// Texts that share their prefixes are decoded this many at a time, with a check of the memory between.
const PREFIXED_ROWS: usize = 1024;

struct ParquetFile {
    path: PathBuf,
    bytes: Bytes,
    /// With this schema, texts are views of the pages. A view takes 16 bytes however long its text is.
    as_views: ArrowReaderMetadata,
    /// With this one, they keep their dictionaries.
    as_codes: ArrowReaderMetadata,
    watch: Watch,
}

pub(super) fn read(request: &Request<'_>) -> Result<TypedRows> {
    let Request { path, watch, .. } = *request;
    let broken = |error: ParquetError| {
        if !error.to_string().contains("not supported") {
            return damaged(path, TypedFormat::Parquet, error);
        }
        let message = format!("{} has a column of a type that belfrog does not read: {error}", path.display());
        Error::new(Code::UNFIT_VALUE, message).with_hint("convert the column to text or decimals first")
    };
    let bytes = Bytes::from(read_bytes(path, watch)?);
    let stored = ArrowReaderMetadata::load(&bytes, ArrowReaderOptions::new()).map_err(broken)?;
    let as_views = with_texts_as(&DataType::Utf8View, &stored).map_err(broken)?;
    let codes = DataType::Dictionary(Box::new(DataType::Int32), Box::new(DataType::Utf8));
    let as_codes = with_texts_as(&codes, &stored).map_err(broken)?;
    let file = Arc::new(ParquetFile { path: path.to_owned(), bytes, as_views, as_codes, watch: watch.clone() });
    let rows = file.rows()?;

    let mut leaves = Vec::new();
    let mut next = 0;
    for mut leaf in Leaf::all(file.as_views.schema()) {
        let stored = next..next + stored_columns(&leaf.kind);
        next = stored.end;
        let first = file.as_views.parquet_schema().columns().get(stored.start);
        leaf.is_uuid |= first.is_some_and(|column| column.logical_type_ref() == Some(&LogicalType::Uuid));
        leaves.push((leaf, stored));
    }
    if next != stored.parquet_schema().num_columns() {
        return Err(file.damaged("its columns don't fit its schema"));
    }
    let wanted = leaves.iter().filter(|(leaf, _)| request.wants(&leaf.name)).count();
    let room = rows.saturating_mul(wanted.max(1) * 2 * size_of::<TermId>());
    watch.check_room(room).map_err(|error| file.unpacking(error))?;

    let leaves: Vec<_> = leaves.into_iter().map(|(leaf, stored)| (request.wants(&leaf.name), leaf, stored)).collect();
    let column = |(is_wanted, leaf, stored): (bool, Leaf, Range<usize>)| {
        let series = if is_wanted { leaf.column(file.chunks(&leaf, &stored))? } else { Series::default() };
        Ok((leaf.name, series))
    };
    let columns = leaves.into_par_iter().map(column).collect::<Result<_>>()?;
    Ok(TypedRows::new(path, pandas_index::put_first(columns, stored.schema(), rows, watch)?, rows))
}

/// How many of Parquet's columns hold a value of this type.
fn stored_columns(kind: &DataType) -> usize {
    match kind {
        DataType::Struct(fields) => fields.iter().map(|field| stored_columns(field.data_type())).sum(),
        DataType::List(inner)
        | DataType::LargeList(inner)
        | DataType::ListView(inner)
        | DataType::LargeListView(inner)
        | DataType::FixedSizeList(inner, _)
        | DataType::Map(inner, _) => stored_columns(inner.data_type()),
        _ => 1,
    }
}

fn with_texts_as(text: &DataType, stored: &ArrowReaderMetadata) -> Result<ArrowReaderMetadata, ParquetError> {
    let mut fields = Vec::new();
    for (field, own) in stored.schema().fields().iter().zip(stored.parquet_schema().root_schema().get_fields()) {
        let is_int96 = own.is_primitive() && own.get_physical_type() == PhysicalType::INT96;
        let kind = match field.data_type() {
            // Spark's timestamps would wrap around outside the years that nanoseconds can count.
            DataType::Timestamp(_, zone) if is_int96 => DataType::Timestamp(TimeUnit::Microsecond, zone.clone()),
            other => retyped(other, text),
        };
        fields.push(Field::clone(field).with_data_type(kind));
    }
    let schema = Arc::new(Schema::new_with_metadata(fields, stored.schema().metadata().clone()));
    ArrowReaderMetadata::try_new(Arc::clone(stored.metadata()), ArrowReaderOptions::new().with_schema(schema))
}

fn retyped(kind: &DataType, text: &DataType) -> DataType {
    match kind {
        DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => text.clone(),
        DataType::Binary | DataType::LargeBinary => DataType::BinaryView,
        DataType::Dictionary(_, values) => retyped(values, text),
        DataType::Struct(fields) => {
            let field = |own: &Arc<Field>| Field::clone(own).with_data_type(retyped(own.data_type(), text));
            DataType::Struct(fields.iter().map(field).collect())
        }
        other => other.clone(),
    }
}

fn has_short_dictionary(chunk: &ColumnChunkMetaData) -> bool {
    chunk.dictionary_page_offset().is_some() && chunk.uncompressed_size() / MOST_BYTES_PER_CODE < chunk.num_values()
}

/// Whether a text is stored as what it adds to the last one, so that a few bytes can unpack to any number.
fn shares_prefixes(chunk: &ColumnChunkMetaData) -> bool {
    chunk.encodings().any(|encoding| encoding == Encoding::DELTA_BYTE_ARRAY)
}

fn unpacked_bytes(chunk: &ColumnChunkMetaData) -> usize {
    let texts = chunk.unencoded_byte_array_data_bytes().filter(|_| shares_prefixes(chunk));
    usize::try_from(texts.unwrap_or(chunk.uncompressed_size())).unwrap_or(0)
}

impl ParquetFile {
    fn damaged(&self, cause: impl Display) -> Error {
        damaged(&self.path, TypedFormat::Parquet, cause)
    }

    fn unpacking(&self, error: Error) -> Error {
        error.prefixed(format!("can't unpack {}", self.path.display()))
    }

    fn rows(&self) -> Result<usize> {
        let metadata = self.as_views.metadata();
        let mut groups = metadata.row_groups().iter();
        let rows = groups.try_fold(0usize, |rows, group| rows.checked_add(group.num_rows().try_into().ok()?));
        let rows = rows.filter(|&rows| i64::try_from(rows) == Ok(metadata.file_metadata().num_rows()));
        rows.ok_or_else(|| self.damaged("its counts of rows don't add up"))
    }

    /// `stored` are the file's columns that hold the leaf.
    fn chunks(self: &Arc<Self>, leaf: &Leaf, stored: &Range<usize>) -> Vec<Chunk> {
        // It is read alone, so it is the only field of each struct.
        let mut leaf = leaf.clone();
        leaf.path.fill(0);
        let mut chunks = Vec::new();
        for (group, metadata) in self.as_views.metadata().row_groups().iter().enumerate() {
            let (file, leaf, stored) = (Arc::clone(self), leaf.clone(), stored.clone());
            let open =
                move || guarded(&file.path, TypedFormat::Parquet, || file.open(group, leaf.clone(), stored.clone()));
            chunks.push(Chunk { rows: metadata.num_rows() as usize, open: Box::new(open) });
        }
        chunks
    }

    fn open(self: &Arc<Self>, group: usize, leaf: Leaf, stored: Range<usize>) -> Result<Batches> {
        let metadata = self.as_views.metadata().row_group(group);
        let chunks = &metadata.columns()[stored.clone()];
        let unpacked = chunks.iter().map(unpacked_bytes);
        let batch_rows = if chunks.iter().any(shares_prefixes) { PREFIXED_ROWS } else { RUN_CELLS };
        self.watch.check_room(unpacked.fold(0, usize::saturating_add)).map_err(|error| self.unpacking(error))?;
        let schema = if chunks.iter().all(has_short_dictionary) { &self.as_codes } else { &self.as_views };
        let mut reader = ParquetRecordBatchReaderBuilder::new_with_metadata(self.bytes.clone(), schema.clone())
            .with_row_groups(vec![group])
            .with_projection(ProjectionMask::leaves(schema.parquet_schema(), stored))
            .with_batch_size(batch_rows)
            .build()
            .map_err(|error| self.damaged(error))?;
        let file = Arc::clone(self);
        let mut rows_left = metadata.num_rows();
        let mut next = move |file: &Self| {
            let batch = reader.next().transpose().map_err(|error| file.damaged(error))?;
            rows_left -= batch.as_ref().map_or(0, |batch| batch.num_rows() as i64);
            if rows_left < 0 || rows_left > 0 && batch.is_none() {
                return Err(file.damaged(format!("the column `{}` has the wrong number of cells", leaf.name)));
            }
            batch
                .map(|batch| leaf.read(batch.column(0), &file.watch).map_err(|error| file.unpacking(error)))
                .transpose()
        };
        Ok(Box::new(std::iter::from_fn(move || guarded(&file.path, TypedFormat::Parquet, || next(&file)).transpose())))
    }
}
