//! Compiled patterns. Each thread keeps its own, so that none waits for another.

use std::cell::RefCell;
use std::collections::HashMap;

use belfrog::Code;
use belfrog::procedure::Failure;
use regex_automata::meta::{Cache, Regex};
use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::util::captures::Captures;
use regex_automata::{Input, PatternID};
use regex_syntax::hir::{Hir, Look};

use super::codes::INVALID_PATTERN;

/// The most that one pattern's automaton may take.
const MAX_PATTERN_BYTES: usize = 10_000_000;

/// The most that a thread keeps for each [`Extent`], besides the pattern in use.
const MAX_KEPT_BYTES: usize = 32 << 20;

/// About what a compiled pattern takes beyond what it reports.
const UNREPORTED_BYTES: usize = 8 << 10;

/// How much of a text a match must cover.
#[derive(Clone, Copy)]
pub enum Extent {
    Whole,
    Anywhere,
}

thread_local! {
    static SHELVES: RefCell<[Shelf; 2]> = RefCell::default();
}

/// Runs `search` with the pattern, which is compiled unless this thread has kept it.
#[inline]
pub fn with_compiled<T>(
    pattern: &str,
    extent: Extent,
    search: impl FnOnce(&mut Compiled) -> Result<T, Failure>,
) -> Result<T, Failure> {
    SHELVES.with_borrow_mut(|shelves| search(shelves[extent as usize].get(pattern, extent)?))
}

/// A pattern's automaton, with the room that its searches need.
pub struct Compiled {
    regex: Regex,
    cache: Cache,
    captures: Captures,
}

impl Compiled {
    fn new(pattern: &str, extent: Extent) -> Result<Self, Failure> {
        let tree = regex_syntax::parse(pattern).map_err(|error| syntax_failure(pattern, &error))?;
        let (tree, groups) = match extent {
            // Anchors around the text of the pattern could fall into a branch of it, or into a comment.
            Extent::Whole => {
                (Hir::concat(vec![Hir::look(Look::Start), tree, Hir::look(Look::End)]), WhichCaptures::Implicit)
            }
            Extent::Anywhere => (tree, WhichCaptures::All),
        };
        let config = Regex::config().which_captures(groups).nfa_size_limit(Some(MAX_PATTERN_BYTES)).pool_capacity(1);
        let regex =
            Regex::builder().configure(config).build_from_hir(&tree).map_err(|error| match error.size_limit() {
                Some(most) => {
                    Failure::coded(Code::SIZE_LIMIT, format!("the pattern needs more than the limit of {most} bytes"))
                        .with_hint("use lower counts in braces, or a narrower class, such as [a-z] for \\w")
                }
                None => Failure::coded(INVALID_PATTERN, format!("the pattern can't be compiled: {error}")),
            })?;
        Ok(Self { cache: regex.create_cache(), captures: regex.create_captures(), regex })
    }

    #[inline]
    pub fn is_match(&mut self, text: &str) -> bool {
        self.regex.is_match_with(&mut self.cache, &Input::new(text).earliest(true))
    }

    /// What a group holds in the first match, if there is one and the group takes part in it.
    pub fn capture<'t>(&mut self, text: &'t str, group: usize) -> Option<&'t str> {
        let input = Input::new(text);
        let range = if group == 0 {
            // This needs none of the slower automata that follow groups.
            self.regex.search_with(&mut self.cache, &input)?.range()
        } else {
            self.regex.search_captures_with(&mut self.cache, &input, &mut self.captures);
            self.captures.get_group(group)?.range()
        };
        text.get(range)
    }

    /// The group that has this number or this name.
    pub fn group_index(&self, group: &str) -> Option<usize> {
        let numbered = group.parse().ok().filter(|&index| index < self.regex.captures_len());
        numbered.or_else(|| self.regex.group_info().to_index(PatternID::ZERO, group))
    }

    pub fn group_names(&self) -> impl Iterator<Item = Option<&str>> {
        self.regex.group_info().pattern_names(PatternID::ZERO)
    }
}

fn syntax_failure(pattern: &str, error: &regex_syntax::Error) -> Failure {
    let at = |offset| pattern.char_indices().take_while(|&(start, _)| start < offset).count() + 1;
    let cause = match error {
        regex_syntax::Error::Parse(error) => {
            format!(" at character {}: {}", at(error.span().start.offset), error.kind())
        }
        regex_syntax::Error::Translate(error) => {
            format!(" at character {}: {}", at(error.span().start.offset), error.kind())
        }
        other => format!(": {other}"),
    };
    Failure::coded(INVALID_PATTERN, format!("the pattern is wrong{cause}"))
}

/// One thread's patterns. They go by their text, since a thread may serve many knowledge bases.
#[derive(Default)]
struct Shelf {
    /// Most rules have one pattern, which then needs no hashing.
    latest: Option<(String, Box<Compiled>)>,
    /// Each with its size. That grows only with searches, so it is taken when the pattern is put away.
    others: HashMap<String, (Box<Compiled>, usize)>,
    bytes: usize,
}

impl Shelf {
    #[inline]
    fn get(&mut self, pattern: &str, extent: Extent) -> Result<&mut Compiled, Failure> {
        let wanted = match self.latest.take() {
            Some(latest) if latest.0 == pattern => latest,
            latest => {
                if let Some((text, compiled)) = latest {
                    self.put_away(text, compiled);
                }
                self.take_out(pattern, extent)?
            }
        };
        Ok(&mut self.latest.insert(wanted).1)
    }

    fn take_out(&mut self, pattern: &str, extent: Extent) -> Result<(String, Box<Compiled>), Failure> {
        let Some((text, (compiled, bytes))) = self.others.remove_entry(pattern) else {
            return Ok((pattern.to_owned(), Box::new(Compiled::new(pattern, extent)?)));
        };
        self.bytes -= bytes;
        Ok((text, compiled))
    }

    fn put_away(&mut self, text: String, compiled: Box<Compiled>) {
        let bytes = text.len() + compiled.regex.memory_usage() + compiled.cache.memory_usage() + UNREPORTED_BYTES;
        self.others.insert(text, (compiled, bytes));
        self.bytes += bytes;
        while self.bytes > MAX_KEPT_BYTES {
            self.thin_out();
        }
    }

    /// Drops an arbitrary quarter. A join goes through its patterns in a cycle, where the oldest is the next one needed.
    fn thin_out(&mut self) {
        let mut turns = (0..4).cycle();
        for (_, (_, bytes)) in self.others.extract_if(|_, _| turns.next() == Some(0)) {
            self.bytes -= bytes;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shelf_keeps_to_its_size() {
        let mut shelf = Shelf::default();
        let count = 2 * MAX_KEPT_BYTES / UNREPORTED_BYTES;
        for number in (0..count).chain(0..10) {
            let compiled = shelf.get(&format!("a{number}"), Extent::Whole).unwrap();
            assert!(compiled.is_match(&format!("a{number}")) && !compiled.is_match(&format!("a{number}0")));
            assert!(shelf.bytes <= MAX_KEPT_BYTES);
        }
        assert!((100..count / 2).contains(&shelf.others.len()));
        assert_eq!(shelf.bytes, shelf.others.values().map(|(_, bytes)| bytes).sum::<usize>());
    }
}
