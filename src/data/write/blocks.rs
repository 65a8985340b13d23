//! Formatting rows on all threads, a block at a time, and writing the blocks in order.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use rayon::ThreadPool;

/// Each thread formats this many blocks while those before them are written.
const BLOCKS_PER_THREAD: usize = 4;
/// A block whose rows are this many times as long as was expected stops short, so that its memory stays bounded.
const OVERFLOW: usize = 8;

/// Appends the text of the row with this number. If it fails, it appends nothing.
pub(crate) trait RowFormat: FnMut(usize, &mut Vec<u8>) -> io::Result<()> {}

impl<F: FnMut(usize, &mut Vec<u8>) -> io::Result<()>> RowFormat for F {}

/// The threads that format rows, and about how much each takes at a time.
#[derive(Clone)]
pub(crate) struct BlockWriter {
    /// `None` is rayon's global pool.
    pub pool: Option<Arc<ThreadPool>>,
    pub block_bytes: usize,
}

#[derive(Default)]
struct Block {
    text: Vec<u8>,
    /// How many rows the text has.
    count: usize,
    /// The rows that are still to be formatted.
    rest: Range<usize>,
    /// Why the first of those can't be.
    error: Option<io::Error>,
}

impl Block {
    /// Replaces the text with that of the next rows.
    fn fill(&mut self, most_bytes: usize, format: &mut impl RowFormat) {
        // The blocks of other threads may share a cache line with this one.
        let mut text = std::mem::take(&mut self.text);
        let mut row = self.rest.start;
        text.clear();
        while row < self.rest.end && text.len() < most_bytes {
            if let Err(error) = format(row, &mut text) {
                self.error = Some(error);
                break;
            }
            row += 1;
        }
        self.text = text;
        self.count = row - self.rest.start;
        self.rest.start = row;
    }

    fn write(&mut self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(&self.text)?;
        self.error.take().map_or(Ok(()), Err)
    }
}

impl BlockWriter {
    /// Writes the rows in order, up to the first that fails. Each block is formatted by a format of its own.
    pub fn write<F: RowFormat>(
        &self,
        rows: Range<usize>,
        new_format: impl Fn() -> F + Sync,
        out: &mut impl Write,
    ) -> io::Result<()> {
        // Most outputs end within the first block, which also shows how long rows are.
        let mut first = Block { rest: rows, ..Block::default() };
        first.fill(self.block_bytes, &mut new_format());
        if first.rest.is_empty() || self.threads() == 1 {
            return self.finish(&mut first, &new_format, out);
        }
        let mut rest = first.rest.clone();
        first.rest.end = rest.start;
        let mut formatted = vec![first];
        let mut next = Vec::new();
        while !formatted.is_empty() {
            self.deal(&mut rest, self.block_rows(&formatted), &mut next);
            let new_format = &new_format;
            self.scope(|scope| {
                for block in &mut next {
                    scope.spawn(move |_| block.fill(OVERFLOW * self.block_bytes, &mut new_format()));
                }
                formatted.iter_mut().try_for_each(|block| self.finish(block, new_format, out))
            })?;
            std::mem::swap(&mut formatted, &mut next);
        }
        Ok(())
    }

    /// Writes a block's text, and then the rows that it had no room for.
    fn finish<F: RowFormat>(
        &self,
        block: &mut Block,
        new_format: &impl Fn() -> F,
        out: &mut impl Write,
    ) -> io::Result<()> {
        block.write(out)?;
        while !block.rest.is_empty() {
            block.fill(self.block_bytes, &mut new_format());
            block.write(out)?;
        }
        Ok(())
    }

    /// How many rows like those of these blocks fill one.
    fn block_rows(&self, blocks: &[Block]) -> usize {
        let bytes: usize = blocks.iter().map(|block| block.text.len()).sum();
        let rows: usize = blocks.iter().map(|block| block.count).sum();
        self.block_bytes.div_ceil(bytes.div_ceil(rows.max(1)).max(1))
    }

    /// Hands the next rows to blocks, which keep their memory.
    fn deal(&self, rows: &mut Range<usize>, block_rows: usize, blocks: &mut Vec<Block>) {
        let count = rows.len().div_ceil(block_rows).min(BLOCKS_PER_THREAD * self.threads());
        blocks.resize_with(count, Block::default);
        for block in blocks {
            block.rest = rows.start..rows.end.min(rows.start + block_rows);
            rows.start = block.rest.end;
        }
    }

    /// Runs work so that its parallel parts use these threads.
    #[cfg(feature = "arrow")]
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    fn threads(&self) -> usize {
        self.pool.as_deref().map_or_else(rayon::current_num_threads, ThreadPool::current_num_threads)
    }

    /// The work itself stays on this thread, which a writer may not leave.
    fn scope<'s, T>(&self, work: impl FnOnce(&rayon::Scope<'s>) -> T) -> T {
        match &self.pool {
            Some(pool) => pool.in_place_scope(work),
            None => rayon::in_place_scope(work),
        }
    }
}
