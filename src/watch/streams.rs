//! Reading and writing within the limits.

use std::fmt::Display;
use std::io::{self, Read, Write};

use super::Watch;
use crate::diagnostic::{Code, Error, Result};

/// This many bytes are read or written without a check.
const UNCHECKED_BYTES: usize = 1 << 20;
/// Most files are shorter than this, which is too little for the allocator to map pages of its own for.
const FIRST_BYTES: usize = 32 << 10;
/// This many may be written too late, so that answers which were found in time leave their buffer.
const LATE_BYTES: usize = 64 << 10;

impl Watch {
    /// Reads to the end, which a device or a compressed file may not have within the memory.
    pub fn read_all(&self, mut reader: impl Read, name: &dyn Display) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        loop {
            let wanted = if bytes.is_empty() { FIRST_BYTES } else { UNCHECKED_BYTES.max(bytes.len() / 4) };
            // The text is copied once as it is decoded.
            self.check_room(wanted + bytes.len()).map_err(|error| error.prefixed(format!("can't read {name}")))?;
            bytes.reserve_exact(wanted);
            let read = reader.by_ref().take(wanted as u64).read_to_end(&mut bytes);
            if read.map_err(|error| read_error(name, &error))? < wanted {
                bytes.shrink_to_fit();
                return Ok(bytes);
            }
        }
    }

    /// Reads up to and with the next line break. It gives nothing only at the end.
    #[cfg(feature = "cli")]
    pub fn read_line(&self, mut reader: impl io::BufRead, name: &dyn Display) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        loop {
            let read = io::BufRead::read_until(&mut reader.by_ref().take(UNCHECKED_BYTES as u64), b'\n', &mut bytes);
            let read = read.map_err(|error| read_error(name, &error))?;
            if read < UNCHECKED_BYTES || bytes.ends_with(b"\n") {
                return Ok(bytes);
            }
            // A line is copied as it is decoded, as it joins its entry, and as that is run.
            self.check_room(3 * bytes.len()).map_err(|error| error.prefixed(format!("can't read {name}")))?;
        }
    }

    /// A writer that fails once the time has run out or the work is cancelled. Its `io::Error` holds that error.
    pub fn timed<W: Write>(&self, out: W) -> Timed<W> {
        Timed { out, watch: self.clone(), late_bytes: 0 }
    }
}

fn read_error(name: &dyn Display, error: &io::Error) -> Error {
    Error::new(Code::UNREADABLE_FILE, format!("can't read {name}: {error}"))
}

pub(crate) struct Timed<W> {
    out: W,
    watch: Watch,
    late_bytes: usize,
}

impl<W: Write> Write for Timed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let bytes = &bytes[..bytes.len().min(UNCHECKED_BYTES)];
        if let Err(error) = self.watch.check_cancelled().and_then(|()| self.watch.check_time()) {
            self.late_bytes += bytes.len();
            if self.late_bytes > LATE_BYTES {
                return Err(io::Error::other(error));
            }
        }
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
