//! A column's rows, as positions among its different cells.

/// For each row, the position of its cell among the column's different cells.
#[derive(Clone, Debug)]
pub enum Codes {
    /// Where there are at most 256 different cells.
    Narrow(Vec<u8>),
    /// Where there may be more.
    Wide(Vec<u32>),
}

impl Codes {
    /// Visits each row's code.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(usize)) {
        match self {
            Self::Narrow(codes) => {
                for &code in codes {
                    visit(code.into());
                }
            }
            Self::Wide(codes) => {
                for &code in codes {
                    visit(code as usize);
                }
            }
        }
    }

    /// The bytes that they take.
    pub fn size(&self) -> usize {
        match self {
            Self::Narrow(codes) => codes.len(),
            Self::Wide(codes) => size_of_val(&codes[..]),
        }
    }

    /// Appends codes that are all below `bound`.
    pub(super) fn extend(&mut self, codes: &[u32], bound: usize) {
        match self {
            Self::Narrow(narrow) if bound <= 256 => narrow.extend(codes.iter().map(|&code| code as u8)),
            Self::Narrow(narrow) => {
                *self = Self::Wide(narrow.iter().map(|&code| code.into()).chain(codes.iter().copied()).collect());
            }
            Self::Wide(wide) => wide.extend(codes),
        }
    }
}
