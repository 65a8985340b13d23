//! The first and the last line of a saved file. The first marks it and gives its format, and the last has a checksum.
//!
//! Users keep these files, so neither line nor the checksum may change without a new format.

const FORMAT: u32 = 1;
const MARK: &str = "; belfrog saved knowledge base, format ";
const END: &str = "; end of the saved knowledge base, checksum ";

pub(super) fn header() -> String {
    format!("{MARK}{FORMAT}\n; `save` replaces this file only as long as nobody has edited it.\n")
}

/// What an existing file is to `save`.
pub(super) enum Seal {
    Intact,
    Edited,
    /// Of a format that a later release writes.
    Later,
    Absent,
}

impl Seal {
    pub fn of(text: &str) -> Self {
        let first_line = text.trim_start().lines().next().unwrap_or_default();
        match first_line.strip_prefix(MARK).and_then(|format| format.trim().parse::<u32>().ok()) {
            None => return Self::Absent,
            Some(format) if format > FORMAT => return Self::Later,
            Some(_) => {}
        }
        let (body, last_line) = text.trim_end().rsplit_once('\n').unwrap_or_default();
        let mut checksum = Checksum::default();
        checksum.add(body.as_bytes());
        if last_line.trim() == checksum.last_line().trim_end() { Self::Intact } else { Self::Edited }
    }
}

/// Whether `save` wrote this text, and would replace it.
#[cfg(feature = "cli")]
pub(crate) fn is_as_saved(text: &str) -> bool {
    matches!(Seal::of(text), Seal::Intact)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Statement,
    Comment,
    Quotes,
    Escape,
}

/// FNV-1a of a text, less what `belfrog fmt` or Git may change: blanks outside quotes, and the `\` that continues a line.
pub(super) struct Checksum {
    hash: u64,
    within: Within,
}

impl Default for Checksum {
    fn default() -> Self {
        Self { hash: 0xcbf2_9ce4_8422_2325, within: Within::Statement }
    }
}

impl Checksum {
    pub fn add(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let is_layout = match self.within {
                Within::Statement => byte.is_ascii_whitespace() || byte == b'\\',
                Within::Comment => byte.is_ascii_whitespace(),
                Within::Quotes | Within::Escape => false,
            };
            if !is_layout {
                self.hash = (self.hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
            }
            self.within = match (self.within, byte) {
                (Within::Statement, b';') => Within::Comment,
                (Within::Statement, b'"') | (Within::Escape, _) => Within::Quotes,
                (Within::Comment, b'\n') | (Within::Quotes, b'"') => Within::Statement,
                (Within::Quotes, b'\\') => Within::Escape,
                (within, _) => within,
            };
        }
    }

    pub fn last_line(&self) -> String {
        format!("{END}{:016x}\n", self.hash)
    }
}
