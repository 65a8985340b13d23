//! The store that gives each distinct term one id.

mod numbers;

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::{DefaultHashBuilder, HashMap};
use smallvec::SmallVec;

pub(crate) use self::numbers::NumberIntake;
use super::fork_layers::{Intake, Layers, Mark, in_runs};
use super::id::Tag;
use super::symbols::TextHasher;
use super::{Form, Number, TermId};
use crate::diagnostic::{Code, Error, Result};
use crate::limits::{Limits, raising, with_stack};
use crate::watch::Watch;

/// A compound is four header words (form, depth, number of parts, size), then its parts.
const HEADER: usize = 4;
/// Each run of this many characters adds one to the size of a term.
const SIZE_CHARACTERS: usize = 16;
/// Flags in the depth word of a compound, for what it holds at any depth.
const HAS_HOLES: u32 = 1 << 31;
const HAS_VARIABLES: u32 = 1 << 30;
const HAS_SETS: u32 = 1 << 29;
const HAS_EXPRESSIONS: u32 = 1 << 28;
const FLAGS: u32 = HAS_HOLES | HAS_VARIABLES | HAS_SETS | HAS_EXPRESSIONS;

/// How many neighbouring compounds have neighbouring buckets.
const RUN: u32 = 16;

/// The memory is checked after this many new compounds.
const CHECKED_COMPOUNDS: usize = 1024;
/// A symbol or a number of this many bytes outweighs the row that holds it.
const LONG_BYTES: usize = 64;

pub(super) type Parts = SmallVec<[TermId; 8]>;

/// Every term of one knowledge base. A term that anything holds is never removed.
#[derive(Default)]
pub(crate) struct Terms {
    layers: Layers,
    forms: Vec<Form>,
    form_codes: HashMap<Form, u32>,
    hasher: DefaultHashBuilder,
    pub limits: Limits,
    /// That of the knowledge base, if the store has one.
    watch: Option<Watch>,
}

impl Terms {
    /// A store with the same terms under the same ids, which shares their memory.
    pub fn fork(&self) -> Self {
        Self {
            layers: self.layers.fork(),
            forms: self.forms.clone(),
            form_codes: self.form_codes.clone(),
            hasher: self.hasher.clone(),
            limits: self.limits,
            watch: None,
        }
    }

    /// Keeps to this watch's limits from now on, and keeps its ledger up to date.
    pub fn set_watch(&mut self, watch: &Watch) {
        self.limits = watch.limits;
        self.watch = Some(watch.clone());
        self.report_bytes();
    }

    /// About how many bytes the terms take.
    pub fn bytes(&self) -> usize {
        self.layers.bytes()
    }

    /// Tells the watch what the terms take, if it counts that.
    #[inline]
    pub fn report_bytes(&self) {
        if let Some(ledger) = self.watch.as_ref().and_then(Watch::ledger) {
            ledger.set_terms(self.layers.bytes());
        }
    }

    /// Long symbols and numbers can fill the memory with few rows, so the next check must know of them.
    #[inline]
    fn report_if_long(&self, bytes: usize) {
        if bytes >= LONG_BYTES {
            self.report_bytes();
        }
    }

    /// As [`Watch::check_memory`], for work that has only the store at hand.
    pub fn check_memory(&self, bytes: usize) -> Result<()> {
        self.watch.as_ref().map_or(Ok(()), |watch| watch.check_memory(bytes))
    }

    /// Likewise, as [`Watch::check_memory_at`].
    #[inline]
    pub fn check_memory_at(&self, step: usize, bytes: usize) -> Result<()> {
        self.watch.as_ref().map_or(Ok(()), |watch| watch.check_memory_at(step, bytes))
    }

    /// An [unlimited](Self::unlimited) store for copies of this one's terms, which stops short of the machine's memory.
    pub fn for_copies(&self) -> Self {
        Self { watch: self.watch.as_ref().map(|watch| watch.fork(Limits::GREATEST)), ..Self::unlimited() }
    }

    /// A store for copies of terms that have passed another store's limits.
    pub fn unlimited() -> Self {
        Self { limits: Limits::GREATEST, ..Self::default() }
    }

    /// The bytes that the next few thousand terms may take all at once. It is asked just before room is checked,
    /// so it also tells the ledger what the terms take now.
    pub fn growth(&self) -> usize {
        self.report_bytes();
        self.layers.growth()
    }

    pub(super) fn text_hasher(&self) -> &TextHasher {
        &self.layers.hasher
    }

    pub(super) fn intake(&mut self) -> Intake<'_> {
        self.layers.intake()
    }

    /// Lets the symbols that an [`Intake`] has added be found.
    pub(super) fn index_symbols(&mut self) {
        self.layers.index_symbols();
    }

    pub fn mark(&self) -> Mark {
        self.layers.mark()
    }

    /// Frees the terms that were added since the mark, which nothing may hold. There must have been no fork since.
    pub fn roll_back(&mut self, mark: Mark) {
        self.layers.roll_back(mark);
        self.report_bytes();
    }

    /// The term that `text` means between quotes: a number if belfrog would print it so, else a symbol.
    #[inline]
    pub fn text(&mut self, text: &str) -> Result<TermId> {
        match Number::from_printed_within(text, self.limits.digits) {
            Some(number) => self.number(&number),
            None => {
                let index = self.layers.intern_symbol(text);
                self.report_if_long(text.len());
                TermId::checked(Tag::Symbol, index)
            }
        }
    }

    /// Like [`Self::text`], for a term that is already stored.
    pub fn find_text(&self, text: &str) -> Option<TermId> {
        match Number::from_printed_within(text, self.limits.digits) {
            Some(number) => self.find_number(&number),
            None => self.layers.find_symbol(text).map(|index| TermId::new(Tag::Symbol, index)),
        }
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

    /// Rules build terms in the order of their arguments, so a run of first arguments gets a run of buckets.
    fn compound_hash(&self, form: Form, parts: &[TermId]) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        form.hash(&mut hasher);
        let offset = parts.get(1).map_or(0, |part| part.0 & (RUN - 1) << 1);
        for (position, part) in parts.iter().enumerate() {
            hasher.write_u32(if position == 1 { part.0 - offset } else { part.0 });
        }
        (hasher.finish() as u32).wrapping_add(offset >> 1)
    }

    fn find_arranged(&self, form: Form, parts: &[TermId], hash: u32) -> Option<TermId> {
        let is_it = |&(kept, id): &(u32, u32)| kept == hash && self.parts(TermId(id)) == Some((form, parts));
        self.layers.find(|layer| Some(TermId(layer.compound_table.find(in_runs(hash), is_it)?.1)))
    }

    fn add_compound(&mut self, form: Form, parts: &[TermId], hash: u32) -> Result<TermId> {
        let depth = 1 + parts.iter().map(|&part| self.depth(part)).max().unwrap_or(0);
        let Limits { term_depth, term_size, .. } = self.limits;
        if depth > term_depth {
            let message = format!("a term is nested deeper than the limit of {term_depth} levels");
            return Err(Error::new(Code::TERM_LIMIT, message).with_hint(raising("term_depth")));
        }
        // Parts are shared, so a small term may be endless to print, to compare or to copy out.
        let size = parts.iter().fold(0usize, |size, &part| size.saturating_add(self.size(part))).max(1);
        if size > term_size {
            let message = format!("a term, written out in full, has more symbols than the limit of {term_size}");
            return Err(Error::new(Code::TERM_LIMIT, message).with_hint(raising("term_size")));
        }
        let inherited = parts.iter().fold(0, |flags, &part| flags | self.depth_word(part) & FLAGS);
        let flags = match form {
            Form::Set if !parts.is_empty() => inherited | HAS_SETS,
            Form::Apply => inherited,
            Form::Variable => HAS_VARIABLES,
            Form::Named => inherited | HAS_EXPRESSIONS,
            // Under a connective, a set can't be traded for its members.
            Form::AndOr { .. } => inherited & !HAS_SETS,
            _ if form.is_expression() => inherited & !HAS_SETS | HAS_EXPRESSIONS,
            _ => inherited & !(HAS_SETS | HAS_EXPRESSIONS),
        };
        if self.layers.growing().compound_table.len().is_multiple_of(CHECKED_COMPOUNDS) {
            self.check_memory(self.growth())?;
        }
        let top = self.layers.growing();
        let id = TermId::checked(Tag::Compound, top.first_word + top.words.len())?;
        let code = *self.form_codes.entry(form).or_insert_with(|| {
            self.forms.push(form);
            self.forms.len() as u32 - 1
        });
        top.words.extend([code, depth as u32 | flags, parts.len() as u32, size as u32].map(TermId));
        top.words.extend_from_slice(parts);
        top.index_compound(hash, id.0);
        Ok(id)
    }

    /// Copies a term from another store. `copied` remembers the work across calls.
    pub fn import(&mut self, from: &Self, id: TermId, copied: &mut HashMap<TermId, TermId>) -> Result<TermId> {
        let plain = id.unnegated();
        if plain.inline_value().is_some() || plain == TermId::HOLE {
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
            None if let Some(index) = plain.interned_index() => self.number(from.layers.number(index))?,
            None => TermId::checked(Tag::Symbol, self.layers.intern_symbol(from.layers.symbol(plain.payload())))?,
        };
        copied.insert(plain, copy);
        Ok(copy.negated_if(id.is_negated()))
    }

    /// The text of an unnegated symbol.
    #[inline]
    pub fn symbol_text(&self, id: TermId) -> Option<&str> {
        (id.tag() == Tag::Symbol && !id.is_negated() && id != TermId::HOLE).then(|| self.layers.symbol(id.payload()))
    }

    /// The form and parts of an unnegated compound.
    #[inline]
    pub fn parts(&self, id: TermId) -> Option<(Form, &[TermId])> {
        if id.tag() != Tag::Compound || id.is_negated() {
            return None;
        }
        let words = self.layers.words(id.payload());
        Some((self.forms[words[0].0 as usize], &words[HEADER..HEADER + words[2].0 as usize]))
    }

    fn depth_word(&self, id: TermId) -> u32 {
        match id.tag() {
            Tag::Compound => self.layers.words(id.payload())[1].0,
            _ if id.unnegated() == TermId::HOLE => HAS_HOLES,
            _ => 0,
        }
    }

    pub fn size(&self, id: TermId) -> usize {
        match id.tag() {
            Tag::Compound => self.layers.words(id.payload())[3].0 as usize,
            _ if let Some(index) = id.interned_index() => {
                1 + self.layers.number(index).rough_digits() / SIZE_CHARACTERS
            }
            _ => 1 + self.symbol_text(id.unnegated()).map_or(0, str::len) / SIZE_CHARACTERS,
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

    /// Whether the term holds arithmetic or a named column, outside any rule or comparison, that stands for a value.
    #[inline]
    pub fn has_expressions(&self, id: TermId) -> bool {
        self.depth_word(id) & HAS_EXPRESSIONS != 0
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
