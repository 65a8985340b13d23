//! What a reference such as `&amp;` stands for. No other file is ever read for one.

use hashbrown::HashMap;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::BytesRef;

use crate::plugins::bayes::files::fault::{Fault, excerpt};

/// How many bytes the entities of a file may give in all, besides as many as the file has.
const MAX_EXPANSION: usize = 1 << 22;

/// How deep the entities may refer to each other.
const MAX_DEPTH: usize = 16;

pub struct Entities {
    declared: HashMap<String, String>,
    bytes_left: usize,
}

impl Entities {
    pub fn new(file_length: usize) -> Self {
        Self { declared: HashMap::new(), bytes_left: MAX_EXPANSION + file_length }
    }

    /// Learns each `<!ENTITY name "text">` of a `DOCTYPE`.
    pub fn declare(&mut self, mut doctype: &str) {
        while let Some((_, rest)) = doctype.split_once("<!") {
            doctype = rest;
            if let Some(comment) = rest.strip_prefix("--") {
                doctype = comment.split_once("-->").map_or("", |(_, after)| after);
            } else if let Some((name, text, after)) = rest.strip_prefix("ENTITY").and_then(declaration) {
                self.declared.entry(name.to_owned()).or_insert_with(|| text.to_owned());
                doctype = after;
            }
        }
    }

    /// Appends what the reference at a place in the file stands for.
    pub fn expand(&mut self, name: &str, at: usize, out: &mut String) -> Result<(), Fault> {
        Expansion { declared: &self.declared, bytes_left: &mut self.bytes_left, at, out }.append(name, 0)
    }
}

/// The name and the text of an entity, and what follows them.
fn declaration(text: &str) -> Option<(&str, &str, &str)> {
    let text = text.trim_start();
    let (name, rest) = text.split_at(text.find(|c: char| c.is_whitespace() || c == '<')?);
    let rest = rest.trim_start();
    let quote = rest.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
    let (text, after) = rest[1..].split_once(quote)?;
    Some((name, text, after))
}

struct Expansion<'e> {
    declared: &'e HashMap<String, String>,
    bytes_left: &'e mut usize,
    at: usize,
    out: &'e mut String,
}

impl Expansion<'_> {
    fn append(&mut self, name: &str, depth: usize) -> Result<(), Fault> {
        let at = self.at;
        let fault = |what: &str| Fault::new(at, format!("`&{};` {what}", excerpt(name)));
        if let Some(c) = BytesRef::new(name).resolve_char_ref().map_err(|_| fault("is no character"))? {
            self.out.push(c);
            return Ok(());
        }
        if let Some(mark) = resolve_xml_entity(name) {
            self.out.push_str(mark);
            return Ok(());
        }
        let mut text = self.declared.get(name).ok_or_else(|| fault("is not defined in this file"))?.as_str();
        if depth == MAX_DEPTH {
            return Err(Fault::limit(at, format!("entities are nested deeper than the limit of {MAX_DEPTH}")));
        }
        let too_long = || Fault::limit(at, format!("entities add more than the limit of {MAX_EXPANSION} bytes"));
        *self.bytes_left = self.bytes_left.checked_sub(text.len()).ok_or_else(too_long)?;
        if text.contains('<') {
            return Err(fault("holds markup, but an entity may hold only text"));
        }
        while let Some((before, rest)) = text.split_once('&') {
            let (inner, after) = rest.split_once(';').ok_or_else(|| fault("has an `&` with no `;`"))?;
            self.out.push_str(before);
            self.append(inner, depth + 1)?;
            text = after;
        }
        self.out.push_str(text);
        Ok(())
    }
}
