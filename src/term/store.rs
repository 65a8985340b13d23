//! The store that gives each distinct term one id.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use smallvec::SmallVec;

use super::id::Tag;
use super::symbols::{Symbols, widen};
use super::{Form, Number, Term, TermId, Value};
use crate::diagnostic::{Error, Result};
use crate::limits::{MAX_TERM_DEPTH, with_stack};

/// A compound is three header words (form, depth, number of parts), then its parts.
const HEADER: usize = 3;
/// Flags in the depth word of a compound, for what it holds at any depth.
const HAS_HOLES: u32 = 1 << 31;
const HAS_VARIABLES: u32 = 1 << 30;
const HAS_SETS: u32 = 1 << 29;
const FLAGS: u32 = HAS_HOLES | HAS_VARIABLES | HAS_SETS;

type Parts = SmallVec<[TermId; 8]>;

/// Every term of one knowledge base. Terms are only ever added.
#[derive(Clone, Default)]
pub(crate) struct Terms {
    symbols: Symbols,
    numbers: Vec<Number>,
    number_table: HashTable<(u32, u32)>,
    forms: Vec<Form>,
    form_codes: HashMap<Form, u32>,
    words: Vec<TermId>,
    compound_table: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
}

fn checked_id(tag: Tag, payload: usize) -> Result<TermId> {
    if payload < TermId::PAYLOADS {
        Ok(TermId::new(tag, payload))
    } else {
        Err(Error::limit("the knowledge base has no room for more distinct terms"))
    }
}

impl Terms {
    pub fn fork(&self) -> Self {
        self.clone()
    }

    #[inline]
    pub fn get(&self, id: TermId) -> Term<'_> {
        Term::new(self, id)
    }

    /// The term that `text` means between quotes: a number if belfrog would print it so, else a symbol.
    #[inline]
    pub fn text(&mut self, text: &str) -> Result<TermId> {
        match Number::from_printed(text) {
            Some(number) => self.number(&number),
            None => checked_id(Tag::Symbol, self.symbols.intern(text)),
        }
    }

    /// Like [`Self::text`], for a term that is already stored.
    pub fn find_text(&self, text: &str) -> Option<TermId> {
        match Number::from_printed(text) {
            Some(number) => self.find_number(&number),
            None => self.symbols.find(text).map(|index| TermId::new(Tag::Symbol, index)),
        }
    }

    #[inline]
    pub fn number(&mut self, number: &Number) -> Result<TermId> {
        if let Some(id) = self.find_number(number) {
            return Ok(id);
        }
        number.check_size()?;
        let (hash, index) = (self.hasher.hash_one(number) as u32, self.numbers.len());
        let id = checked_id(Tag::Number, index)?;
        self.numbers.push(number.clone());
        self.number_table.insert_unique(widen(hash), (hash, index as u32), |&(kept, _)| widen(kept));
        Ok(id)
    }

    #[inline]
    pub fn find_number(&self, number: &Number) -> Option<TermId> {
        let natural = number.to_i64().and_then(|whole| TermId::natural(u64::try_from(whole).ok()?));
        natural.or_else(|| {
            let hash = self.hasher.hash_one(number) as u32;
            self.number_table
                .find(widen(hash), |&(kept, index)| kept == hash && self.numbers[index as usize] == *number)
                .map(|&(_, index)| TermId::new(Tag::Number, index as usize))
        })
    }

    /// The compound of these parts, in its one canonical spelling.
    pub fn compound(&mut self, form: Form, parts: &[TermId]) -> Result<TermId> {
        let (form, negated) = form.canonical(parts.len());
        let Some(form) = form else { return Ok(parts[0].negated_if(negated)) };
        let parts = arranged(form, parts);
        let hash = self.compound_hash(form, &parts);
        let id = match self.find_arranged(form, &parts, hash) {
            Some(id) => id,
            None => self.add_compound(form, &parts, hash)?,
        };
        Ok(id.negated_if(negated))
    }

    /// Like [`Self::compound`], for a term that is already stored.
    pub fn find_compound(&self, form: Form, parts: &[TermId]) -> Option<TermId> {
        let (form, negated) = form.canonical(parts.len());
        let Some(form) = form else { return Some(parts[0].negated_if(negated)) };
        let parts = arranged(form, parts);
        let id = self.find_arranged(form, &parts, self.compound_hash(form, &parts))?;
        Some(id.negated_if(negated))
    }

    fn compound_hash(&self, form: Form, parts: &[TermId]) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        form.hash(&mut hasher);
        parts.iter().for_each(|part| hasher.write_u32(part.0));
        hasher.finish() as u32
    }

    fn find_arranged(&self, form: Form, parts: &[TermId], hash: u32) -> Option<TermId> {
        self.compound_table
            .find(widen(hash), |&(kept, id)| kept == hash && self.parts(TermId(id)) == Some((form, parts)))
            .map(|&(_, id)| TermId(id))
    }

    fn add_compound(&mut self, form: Form, parts: &[TermId], hash: u32) -> Result<TermId> {
        let depth = 1 + parts.iter().map(|&part| self.depth(part)).max().unwrap_or(0);
        if depth > MAX_TERM_DEPTH {
            return Err(Error::limit(format!("a term is nested deeper than the limit of {MAX_TERM_DEPTH} levels")));
        }
        let inherited = parts.iter().fold(0, |flags, &part| flags | self.depth_word(part) & FLAGS);
        let flags = match form {
            Form::Set if !parts.is_empty() => inherited | HAS_SETS,
            Form::Apply => inherited,
            Form::Variable => HAS_VARIABLES,
            // Under a connective, a set can't be traded for its members.
            _ => inherited & !HAS_SETS,
        };
        let id = checked_id(Tag::Compound, self.words.len())?;
        let code = *self.form_codes.entry(form).or_insert_with(|| {
            self.forms.push(form);
            self.forms.len() as u32 - 1
        });
        self.words.extend([code, depth as u32 | flags, parts.len() as u32].map(TermId));
        self.words.extend_from_slice(parts);
        self.compound_table.insert_unique(widen(hash), (hash, id.0), |&(kept, _)| widen(kept));
        Ok(id)
    }

    pub fn value(&mut self, value: &Value) -> Result<TermId> {
        match value {
            Value::Text(text) => self.text(text),
            Value::Number(number) => self.number(number),
            Value::Not(inner) => Ok(!with_stack(|| self.value(inner))?),
            Value::Compound(form, parts) => {
                let parts: Parts = with_stack(|| parts.iter().map(|part| self.value(part)).collect::<Result<_>>())?;
                self.compound(*form, &parts)
            }
        }
    }

    /// Like [`Self::value`], for a term that is already stored.
    pub fn find_value(&self, value: &Value) -> Option<TermId> {
        match value {
            Value::Text(text) => self.find_text(text),
            Value::Number(number) => self.find_number(number),
            Value::Not(inner) => Some(!with_stack(|| self.find_value(inner))?),
            Value::Compound(form, parts) => {
                let parts: Parts =
                    with_stack(|| parts.iter().map(|part| self.find_value(part)).collect::<Option<_>>())?;
                self.find_compound(*form, &parts)
            }
        }
    }

    /// Copies a term from another store. `copied` remembers the work across calls.
    pub fn import(&mut self, from: &Self, id: TermId, copied: &mut HashMap<TermId, TermId>) -> Result<TermId> {
        let plain = id.unnegated();
        if plain.tag() == Tag::Natural || plain == TermId::HOLE {
            return Ok(id);
        }
        if let Some(copy) = copied.get(&plain) {
            return Ok(copy.negated_if(id.is_negated()));
        }
        let copy = match from.parts(plain) {
            Some((form, parts)) => {
                let parts: Parts =
                    with_stack(|| parts.iter().map(|&part| self.import(from, part, copied)).collect::<Result<_>>())?;
                self.compound(form, &parts)?
            }
            None if plain.tag() == Tag::Number => self.number(&from.numbers[plain.payload()])?,
            None => checked_id(Tag::Symbol, self.symbols.intern(from.symbols.get(plain.payload())))?,
        };
        copied.insert(plain, copy);
        Ok(copy.negated_if(id.is_negated()))
    }

    /// The text of an unnegated symbol.
    #[inline]
    pub fn symbol_text(&self, id: TermId) -> Option<&str> {
        (id.tag() == Tag::Symbol && !id.is_negated() && id != TermId::HOLE).then(|| self.symbols.get(id.payload()))
    }

    /// The value of an unnegated number.
    #[inline]
    pub fn number_value(&self, id: TermId) -> Option<Number> {
        match id.tag() {
            _ if id.is_negated() => None,
            Tag::Natural => Some(Number::from(id.payload() as i64)),
            Tag::Number => Some(self.numbers[id.payload()].clone()),
            Tag::Symbol | Tag::Compound => None,
        }
    }

    /// The form and parts of an unnegated compound.
    #[inline]
    pub fn parts(&self, id: TermId) -> Option<(Form, &[TermId])> {
        if id.tag() != Tag::Compound || id.is_negated() {
            return None;
        }
        let words = &self.words[id.payload()..];
        Some((self.forms[words[0].0 as usize], &words[HEADER..HEADER + words[2].0 as usize]))
    }

    fn depth_word(&self, id: TermId) -> u32 {
        match id.tag() {
            Tag::Compound => self.words[id.payload() + 1].0,
            _ if id.unnegated() == TermId::HOLE => HAS_HOLES,
            _ => 0,
        }
    }

    pub fn depth(&self, id: TermId) -> usize {
        (self.depth_word(id) & !FLAGS) as usize
    }

    #[inline]
    pub fn has_holes(&self, id: TermId) -> bool {
        self.depth_word(id) & HAS_HOLES != 0
    }

    /// Whether the term has neither holes nor variables, bound or free.
    pub fn is_plain(&self, id: TermId) -> bool {
        self.depth_word(id) & (HAS_HOLES | HAS_VARIABLES) == 0
    }

    /// Whether the term holds a set that stands for each of its members.
    pub fn has_sets(&self, id: TermId) -> bool {
        self.depth_word(id) & HAS_SETS != 0
    }

    /// The variable with this name.
    pub fn variable(&mut self, name: &str) -> Result<TermId> {
        let name = self.text(name)?;
        self.compound(Form::Variable, &[name])
    }
}

#[inline]
fn arranged(form: Form, parts: &[TermId]) -> Cow<'_, [TermId]> {
    let mut parts = Cow::Borrowed(parts);
    if form.is_unordered() && !parts.is_sorted() {
        parts.to_mut().sort_unstable();
    }
    parts
}
