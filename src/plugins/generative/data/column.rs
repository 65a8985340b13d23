//! A column of a table: its values in order, and for each row the position of its value, which is its code.
//!
//! Each bit of the codes has a bitmap. So a yes/no column costs one, a column of a million values costs
//! twenty, and both `odor(f)` and `Greater(age,60)` are small formulas over those bitmaps.

use std::cmp::Ordering;
use std::sync::OnceLock;

use belfrog::table::Codes;
use belfrog::{Number, Value};

use crate::plugins::generative::scan::bits::{self, Bitmap};

/// What stands for a missing cell in a list of codes.
pub const MISSING_CODE: u32 = u32::MAX;

/// The rows whose codes are `chosen`.
fn select(codes: &Codes, chosen: &[bool]) -> Bitmap {
    match (codes, chosen) {
        (Codes::Narrow(codes), &[first, second]) => bits::pack(codes, |&code| if code == 0 { first } else { second }),
        (Codes::Narrow(codes), _) => bits::pack(codes, |&code| chosen[usize::from(code)]),
        (Codes::Wide(codes), _) => bits::pack(codes, |&code| chosen[code as usize]),
    }
}

/// Numbers by value, then symbols by text, then the rest.
pub fn order(left: &Value, right: &Value) -> Ordering {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => left.cmp(right),
        (Value::Text(left), Value::Text(right)) => left.cmp(right),
        _ => kind(left).cmp(&kind(right)).then_with(|| left.to_string().cmp(&right.to_string())),
    }
}

/// Values of one kind are together in [`order`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ValueKind {
    Number,
    Text,
    Other,
}

pub fn kind(value: &Value) -> ValueKind {
    match value {
        Value::Number(_) => ValueKind::Number,
        Value::Text(_) => ValueKind::Text,
        _ => ValueKind::Other,
    }
}

/// Whether a value is what a missing cell loads as.
pub fn is_missing(value: &Value) -> bool {
    matches!(value, Value::Text(text) if text.is_empty())
}

/// What a word for yes or no says.
pub fn truth(value: &Value) -> Option<bool> {
    let is_among = |text: &str, words: [&str; 4]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    match value {
        Value::Number(number) if *number == Number::ONE => Some(true),
        Value::Number(number) if *number == Number::ZERO => Some(false),
        Value::Text(text) if is_among(text, ["yes", "y", "true", "t"]) => Some(true),
        Value::Text(text) if is_among(text, ["no", "n", "false", "f"]) => Some(false),
        _ => None,
    }
}

/// Whether these are all words for yes and no. Letters of two pairs, such as `f` and `n`, are categories.
pub fn are_yes_no<'a>(values: impl Iterator<Item = &'a Value> + Clone) -> bool {
    let has_any = |letters: [&str; 4]| {
        values.clone().any(|value| matches!(value, Value::Text(text) if letters.contains(&text.as_str())))
    };
    values.clone().all(|value| truth(value).is_some())
        && !(has_any(["t", "T", "f", "F"]) && has_any(["y", "Y", "n", "N"]))
}

/// Gives yes one spelling, and no one: the longest, in lower case where they differ.
fn unify_spellings(cells: &mut [Option<Value>]) {
    for meaning in [false, true] {
        let mut spellings: Vec<_> = cells.iter_mut().flatten().filter(|cell| truth(cell) == Some(meaning)).collect();
        if spellings.iter().any(|spelling| spelling != &spellings[0]) {
            let words =
                spellings.iter().filter_map(|cell| if let Value::Text(text) = cell { Some(text) } else { None });
            let word = words.map(|text| text.to_lowercase()).max_by_key(String::len).unwrap_or_default();
            for spelling in spellings.iter_mut() {
                **spelling = Value::from(&word);
            }
        }
    }
}

pub struct Column {
    pub values: Vec<Value>,
    /// The bits of the codes, the lowest first.
    pub planes: Vec<Bitmap>,
    /// The rows that have a cell, unless all do.
    pub present: Option<Bitmap>,
    /// What each value says, in a yes/no column.
    pub truths: Option<Vec<bool>>,
    rows: usize,
    text_bytes: usize,
    /// The rows that have a cell, in the order of their codes, and where each code's start.
    by_code: OnceLock<(Vec<u32>, Vec<usize>)>,
}

impl Column {
    /// About how many bytes its values and its bitmaps take.
    pub fn bytes(&self) -> usize {
        let bitmaps = self.planes.len() + usize::from(self.present.is_some());
        size_of_val(&self.values[..]) + self.text_bytes + bitmaps * self.rows.div_ceil(8)
    }

    /// `codes` are positions in `cells`, which may hold repeats, and `None` for what is missing.
    pub fn new(mut cells: Vec<Option<Value>>, codes: &Codes) -> Self {
        let is_yes_no = are_yes_no(cells.iter().flatten());
        if is_yes_no {
            unify_spellings(&mut cells);
        }
        let has_cell: Vec<_> = cells.iter().map(Option::is_some).collect();
        let mut sorted: Vec<_> = cells.into_iter().enumerate().filter_map(|(at, cell)| Some((cell?, at))).collect();
        sorted.sort_unstable_by(|left, right| order(&left.0, &right.0));
        let mut values = Vec::with_capacity(sorted.len());
        let mut ranks = vec![0; has_cell.len()];
        for (value, at) in sorted {
            if values.last() != Some(&value) {
                values.push(value);
            }
            ranks[at] = values.len() - 1;
        }
        let plane = |bit: usize| select(codes, &ranks.iter().map(|rank| rank >> bit & 1 == 1).collect::<Vec<_>>());
        Self {
            planes: (0..bits::width(values.len().saturating_sub(1))).map(plane).collect(),
            present: has_cell.contains(&false).then(|| select(codes, &has_cell)),
            truths: is_yes_no.then(|| values.iter().filter_map(truth).collect()),
            text_bytes: values.iter().map(|value| if let Value::Text(text) = value { text.len() } else { 0 }).sum(),
            values,
            rows: match codes {
                Codes::Narrow(codes) => codes.len(),
                Codes::Wide(codes) => codes.len(),
            },
            by_code: OnceLock::new(),
        }
    }

    /// The column with each value replaced, and the new code of each old one. The new values must be in order too.
    pub fn merged(&self, replace: impl Fn(&Value) -> Value) -> (Self, Vec<usize>) {
        let mut values = Vec::new();
        let mut new_codes = Vec::with_capacity(self.values.len());
        for value in self.values.iter().map(replace) {
            if values.last() != Some(&value) {
                values.push(value);
            }
            new_codes.push(values.len() - 1);
        }
        let codes = self.codes();
        let plane =
            |bit| bits::pack(&codes, |&code| new_codes.get(code as usize).is_some_and(|new| new >> bit & 1 == 1));
        let merged = Self {
            planes: (0..bits::width(values.len().saturating_sub(1))).map(plane).collect(),
            present: self.present.clone(),
            truths: None,
            values,
            by_code: OnceLock::new(),
            ..*self
        };
        (merged, new_codes)
    }

    /// About how many bytes a copy of the values takes, with this many more for each.
    pub fn room_for_values(&self, more_each: usize) -> usize {
        self.text_bytes + self.values.len() * (2 * size_of::<Value>() + more_each)
    }

    /// A row's code, unless its cell is missing.
    #[inline]
    pub fn code(&self, row: usize) -> Option<usize> {
        let code = self.planes.iter().rev().fold(0, |code, plane| code << 1 | usize::from(bits::get(plane, row)));
        self.present.as_ref().is_none_or(|present| bits::get(present, row)).then_some(code)
    }

    /// Every row's code, or [`MISSING_CODE`].
    pub fn codes(&self) -> Vec<u32> {
        let mut codes = vec![0; self.rows];
        for (at, codes) in codes.chunks_mut(64).enumerate() {
            for (bit, plane) in self.planes.iter().enumerate() {
                let word = bits::words(plane)[at];
                for (row, code) in codes.iter_mut().enumerate() {
                    *code |= ((word >> row) as u32 & 1) << bit;
                }
            }
            let present = self.present.as_ref().map_or(u64::MAX, |present| bits::words(present)[at]);
            for (row, code) in codes.iter_mut().enumerate() {
                *code = if present >> row & 1 == 1 { *code } else { MISSING_CODE };
            }
        }
        codes
    }

    /// A value's code. In a yes/no column, every spelling of yes is one value.
    pub fn find(&self, value: &Value) -> Option<usize> {
        match &self.truths {
            Some(_) => self.find_truth(truth(value)?).filter(|_| are_yes_no(self.values.iter().chain([value]))),
            None => self.values.binary_search_by(|other| order(other, value)).ok(),
        }
    }

    #[inline]
    pub fn find_truth(&self, truth: bool) -> Option<usize> {
        self.truths.as_ref()?.iter().position(|&other| other == truth)
    }

    /// The code of the value that has this code in another column.
    #[inline]
    pub fn translate(&self, other: &Self, code: usize) -> Option<usize> {
        match (&self.truths, &other.truths) {
            (Some(mine), Some(theirs)) if mine.len() == 2 && theirs.len() == 2 => {
                Some(usize::from(mine[1] == theirs[code]))
            }
            _ => self.find(&other.values[code]),
        }
    }

    /// Whether [`Self::rows_with`] has built its index.
    pub fn is_indexed(&self) -> bool {
        self.by_code.get().is_some()
    }

    /// The rows that have this code.
    pub fn rows_with(&self, code: usize) -> &[u32] {
        let (rows, starts) = self.by_code.get_or_init(|| {
            let mut cells: Vec<_> =
                (0..self.rows).filter_map(|row| Some((self.code(row)? as u32, row as u32))).collect();
            cells.sort_unstable();
            let starts = (0..=self.values.len()).map(|code| cells.partition_point(|cell| (cell.0 as usize) < code));
            (cells.iter().map(|cell| cell.1).collect(), starts.collect())
        });
        &rows[starts[code]..starts[code + 1]]
    }
}
