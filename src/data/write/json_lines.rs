//! Writing JSON Lines: an object for each row. A number has all its digits, and a missing cell is `null`.

use std::io::{self, Write};

use super::{BlockWriter, Field, Rows};
use crate::data::printed_float::{Printer, meant_decimal};
use crate::term::{Number, Type};

pub(super) fn write(rows: &impl Rows, writer: &BlockWriter, out: &mut impl Write) -> io::Result<()> {
    let mut keys = Vec::new();
    for name in rows.names() {
        keys.push(format!("{}{}:", if keys.is_empty() { '{' } else { ',' }, serde_json::to_string(name)?));
    }
    let format = |row, text: &mut Vec<u8>| {
        for (column, key) in keys.iter().enumerate() {
            text.extend_from_slice(key.as_bytes());
            match rows.field(row, column) {
                Field::Number(number) if rows.declared(column) != Some(Type::Text) => push_number(&number, text),
                Field::Text(cell) if cell.is_empty() => text.extend_from_slice(b"null"),
                other => serde_json::to_writer(&mut *text, &*other.into_text())?,
            }
        }
        text.extend_from_slice(b"}\n");
        Ok(())
    };
    writer.write(0..rows.count(), || format, out)
}

fn push_number(number: &Number, text: &mut Vec<u8>) {
    let start = text.len();
    number.push_to(text);
    // It must not load as the shorter number that it resembles.
    if !number.is_whole()
        && str::from_utf8(&text[start..]).is_ok_and(|own| meant_decimal(own, Printer::Correct).is_some())
    {
        text.push(b'0');
    }
}
