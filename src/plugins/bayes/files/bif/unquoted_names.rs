//! Names as bnlearn and pgmpy write them: with no quotes, whatever marks they hold.
//!
//! Those tools put a declaration on one line, which shows where each name ends. Later the name is known
//! by its text. Each function takes nothing if the text is not of that form, and leaves it to the scanner.

use hashbrown::HashSet;

use super::scanner::Scanner;
use crate::plugins::bayes::files::parsed::Word;

/// The names of the variables, or of one variable's states.
#[derive(Default)]
pub struct Names<'t> {
    all: HashSet<&'t str>,
    longest: usize,
    have_marks: bool,
}

impl<'t> Names<'t> {
    pub fn extend(&mut self, names: impl IntoIterator<Item = &'t str>) {
        for name in names {
            self.all.insert(name);
            self.longest = self.longest.max(name.len());
            self.have_marks |= has_marks(name);
        }
    }

    pub fn contains(&self, name: &str) -> bool {
        self.all.contains(name)
    }

    /// Takes the longest name that one of the marks follows, and that mark.
    fn take<'s>(&self, scanner: &mut Scanner<'s>, marks: &[char]) -> Option<(Word<'s>, char)> {
        scanner.advance(indent(scanner.rest()));
        let rest = scanner.rest();
        let mut found = None;
        for (end, mark) in rest.char_indices() {
            if end > self.longest && !mark.is_whitespace() && !marks.contains(&mark) {
                break;
            }
            if marks.contains(&mark) {
                let name = rest[..end].trim_end();
                if name.len() > self.longest {
                    break;
                }
                if self.contains(name) {
                    found = Some((scanner.word_at(0..name.len()), mark, end));
                }
            }
        }
        let (name, mark, end) = found?;
        scanner.advance(end + 1);
        Some((name, mark))
    }
}

/// Whether the scanner could take a part of the name for a mark.
pub fn has_marks(name: &str) -> bool {
    name.bytes().any(|byte| b"{}()[],;|\"/".contains(&byte))
}

/// Takes a name that has no marks, and the mark after it.
fn take_plain<'t>(scanner: &mut Scanner<'t>, mark: char) -> Option<Word<'t>> {
    let rest = scanner.rest();
    let end = rest.find([',', ')', '\n', '\r']).filter(|&end| rest[end..].starts_with(mark))?;
    let name = bare(scanner, 0, &rest[..end])?;
    scanner.advance(end + 1);
    Some(name)
}

fn indent(text: &str) -> usize {
    text.len() - text.trim_start().len()
}

/// The text up to the `}` that closes a list, if that is on this line.
fn list_in(text: &str) -> Option<&str> {
    let mut depth = 0;
    for (at, mark) in text.match_indices(['{', '}', '\n', '\r']) {
        match mark {
            "{" => depth += 1,
            "}" if depth > 0 => depth -= 1,
            "}" => return Some(&text[..at]),
            _ => break,
        }
    }
    None
}

/// The name at this part of what is left, unless it is in quotes or has a comment.
fn bare<'t>(scanner: &Scanner<'t>, start: usize, part: &str) -> Option<Word<'t>> {
    let name = part.trim();
    let start = start + indent(part);
    let has_comment = name.contains("/*") && name.contains("*/")
        || name.starts_with("//")
        || name.contains(" //")
        || name.contains(" /*");
    let is_bare = !name.is_empty() && !name.starts_with('"') && !name.ends_with(',') && !has_comment;
    is_bare.then(|| scanner.word_at(start..start + name.len()))
}

/// Takes the name of a network or a variable, up to its `{`.
pub fn title<'t>(scanner: &mut Scanner<'t>) -> Option<Word<'t>> {
    let rest = scanner.rest();
    let end = rest.find(['{', '\n', '\r']).filter(|&end| rest[end..].starts_with('{'))?;
    let line = &rest[..end];
    let name = bare(scanner, 0, line)?;
    scanner.advance(line.len());
    Some(name)
}

/// Takes this many states, up to their `}`.
pub fn states<'t>(scanner: &mut Scanner<'t>, count: usize) -> Option<Vec<Word<'t>>> {
    let line = list_in(scanner.rest())?;
    let separator = [",", ", "].into_iter().find(|separator| line.split(separator).count() == count)?;
    let mut states = Vec::new();
    let mut start = 0;
    for part in line.split(separator) {
        states.push(bare(scanner, start, part)?);
        start += part.len() + separator.len();
    }
    scanner.advance(line.len());
    Some(states)
}

/// Takes a block's child and parents, through the `)`.
pub fn family<'t>(scanner: &mut Scanner<'t>, variables: &Names<'_>) -> Option<(Word<'t>, Vec<Word<'t>>)> {
    if !variables.have_marks {
        return None;
    }
    let mut ahead = scanner.clone();
    let mut parents = Vec::new();
    let (child, mut mark) = variables.take(&mut ahead, &['|', ')'])?;
    while mark != ')' {
        let parent;
        (parent, mark) = variables.take(&mut ahead, &[',', ')'])?;
        parents.push(parent);
    }
    *scanner = ahead;
    Some((child, parents))
}

/// Takes a state of each parent, through the `)`. `None` stands for a parent whose states have no marks.
pub fn case<'t>(scanner: &mut Scanner<'t>, parents: &[Option<&Names<'_>>]) -> Option<Vec<Word<'t>>> {
    if parents.iter().all(Option::is_none) {
        return None;
    }
    let mut ahead = scanner.clone();
    let mut case = Vec::new();
    for (position, &states) in parents.iter().enumerate() {
        let mark = if position + 1 == parents.len() { ')' } else { ',' };
        case.push(match states {
            Some(states) => states.take(&mut ahead, &[mark])?.0,
            None => take_plain(&mut ahead, mark)?,
        });
    }
    *scanner = ahead;
    Some(case)
}
