//! Writing Parquet, a row group at a time.

use std::io::{self, Write};

use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use super::arrow::Batches;
use super::{BlockWriter, Rows};

const GROUP_ROWS: usize = 1 << 18;

pub(super) fn write(rows: &impl Rows, writer: &BlockWriter, out: &mut impl Write) -> io::Result<()> {
    let batches = Batches::new(rows, false, writer);
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    // The library's writer must be one that can cross threads, which `out` need not.
    let mut file = ArrowWriter::try_new(Vec::new(), batches.schema(), Some(properties))?;
    for start in (0..rows.count()).step_by(GROUP_ROWS) {
        file.write(&batches.batch(start..rows.count().min(start + GROUP_ROWS)).map_err(io::Error::other)?)?;
        file.flush()?;
        out.write_all(&std::mem::take(file.inner_mut()))?;
    }
    out.write_all(&file.into_inner()?)
}
