//! A file's elements, one after another. No tree is built, and nothing recurses.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use smallvec::SmallVec;

use super::entities::Entities;
use crate::plugins::bayes::files::fault::{Fault, excerpt};
use crate::plugins::bayes::files::parsed::{Texts, Word};

const MAX_DEPTH: usize = 256;

pub struct Elements<'t> {
    text: &'t str,
    reader: Reader<&'t [u8]>,
    entities: Entities,
    texts: &'t Texts,
    /// How many elements are open.
    depth: usize,
}

/// An element whose start has been read.
pub struct Element<'t> {
    pub at: usize,
    start: BytesStart<'t>,
}

impl Element<'_> {
    pub fn name(&self) -> &str {
        self.start.local_name().into_inner()
    }

    /// Some tools write the names in lower case.
    pub fn is(&self, name: &str) -> bool {
        self.name().eq_ignore_ascii_case(name)
    }

    pub fn attribute(&self, name: &str) -> Result<Option<Cow<'_, str>>, Fault> {
        // The check for repeats takes quadratic time.
        for attribute in self.start.attributes().with_checks(false) {
            let attribute = attribute.map_err(|_| Fault::new(self.at, "this tag has a malformed attribute"))?;
            if attribute.key.into_inner().eq_ignore_ascii_case(name) {
                return Ok(Some(attribute.value));
            }
        }
        Ok(None)
    }
}

/// The text in an element.
#[derive(Default)]
pub struct Content<'t> {
    text: Cow<'t, str>,
    /// Where each of its pieces starts, in it and in the file.
    pieces: SmallVec<[(usize, usize); 1]>,
}

impl<'t> Content<'t> {
    fn append(&mut self, piece: Cow<'t, str>, at: usize) {
        self.pieces.push((self.text.len(), at));
        self.text += piece;
    }

    /// Its parts between blanks or commas.
    pub fn words(&self) -> impl Iterator<Item = Word<'_>> {
        // `0,5` is left whole, since it may be one number.
        let words = self.text.split_whitespace().map(|word| word.trim_matches(',')).filter(|word| !word.is_empty());
        words.map(|word| {
            let offset = word.as_ptr().addr() - self.text.as_ptr().addr();
            let (start, at) = self.pieces[self.pieces.partition_point(|&(start, _)| start <= offset) - 1];
            Word::new(word, at + offset - start)
        })
    }
}

impl<'t> Elements<'t> {
    pub fn new(text: &'t str, texts: &'t Texts) -> Self {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        Self { text, reader, entities: Entities::new(text.len()), texts, depth: 0 }
    }

    fn next(&mut self) -> Result<(usize, Event<'t>), Fault> {
        let at = self.reader.buffer_position() as usize;
        let event = self.reader.read_event();
        let event = event.map_err(|error| {
            let reason: String =
                error.to_string().chars().take(200).map(|c| if c.is_control() { ' ' } else { c }).collect();
            Fault::new(self.reader.error_position() as usize, format!("this is not XML: {reason}"))
        })?;
        match &event {
            Event::Start(_) if self.depth == MAX_DEPTH => {
                return Err(Fault::limit(at, format!("elements are nested deeper than the limit of {MAX_DEPTH}")));
            }
            Event::Start(_) => self.depth += 1,
            Event::End(_) => self.depth = self.depth.saturating_sub(1),
            Event::DocType(doctype) => self.entities.declare(doctype),
            Event::Eof if self.depth > 0 => return Err(Fault::unexpected(self.text, self.text.len(), "a closing tag")),
            _ => {}
        }
        Ok((at, event))
    }

    /// The next element in the one that is open, or in the file. The caller reads it to its end.
    pub fn child(&mut self) -> Result<Option<Element<'t>>, Fault> {
        loop {
            match self.next()? {
                (at, Event::Start(start)) => return Ok(Some(Element { at, start })),
                (_, Event::End(_) | Event::Eof) => return Ok(None),
                (at, Event::Text(text)) if !text.trim().is_empty() => {
                    return Err(Fault::unexpected(self.text, at + text.len() - text.trim_start().len(), "an element"));
                }
                (at, Event::GeneralRef(_) | Event::CData(_)) => {
                    return Err(Fault::unexpected(self.text, at, "an element"));
                }
                _ => {}
            }
        }
    }

    /// Skips the rest of the element that is open.
    pub fn skip(&mut self) -> Result<(), Fault> {
        let own = self.depth;
        while self.depth >= own {
            self.next()?;
        }
        Ok(())
    }

    /// The rest of the element that is open, which may hold no other.
    pub fn content(&mut self) -> Result<Content<'t>, Fault> {
        self.content_with(|_, inner| {
            Err(Fault::new(inner.at, format!("expected text, but found `<{}>`", excerpt(inner.name()))))
        })
    }

    fn content_with(&mut self, inner: fn(&mut Self, Element<'t>) -> Result<(), Fault>) -> Result<Content<'t>, Fault> {
        let mut content = Content::default();
        loop {
            match self.next()? {
                (at, Event::Text(text)) => content.append(text.into_inner(), at),
                (at, Event::CData(text)) => content.append(text.into_inner(), at + "<![CDATA[".len()),
                (at, Event::GeneralRef(name)) => {
                    let mut text = String::new();
                    self.entities.expand(&name, at, &mut text)?;
                    content.append(text.into(), at);
                }
                (at, Event::Start(start)) => inner(self, Element { at, start })?,
                (_, Event::End(_) | Event::Eof) => return Ok(content),
                _ => {}
            }
        }
    }

    /// The content of the element that is open, without the blanks around it.
    pub fn name(&mut self, element: &Element<'_>) -> Result<Word<'t>, Fault> {
        let content = self.content()?;
        let name = self.trimmed(content, element);
        if name.text.is_empty() {
            return Err(Fault::new(element.at, format!("this `<{}>` is empty", element.name())));
        }
        Ok(name)
    }

    /// Like [`Self::name`], for an element that may hold anything.
    pub fn free_text(&mut self, element: &Element<'_>) -> Result<Word<'t>, Fault> {
        let content = self.content_with(|elements, _| elements.skip())?;
        Ok(self.trimmed(content, element))
    }

    fn trimmed(&self, content: Content<'t>, element: &Element<'_>) -> Word<'t> {
        let at = content.words().next().map_or(element.at, |word| word.at);
        let text = match content.text {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => self.texts.alloc(text),
        };
        Word::new(text.trim_ascii(), at)
    }
}
