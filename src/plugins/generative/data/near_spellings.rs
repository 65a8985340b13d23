//! Cells of one column that are spelled nearly alike.

use hashbrown::{HashMap, HashSet};
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// A column with more values than this holds names or codes, in which a small difference is meant.
const MAX_CATEGORIES: usize = 1000;

/// Gives one spelling to texts that Unicode holds to be the same, such as `é` and `e` with an accent after it.
pub fn unify_accents(texts: &mut [String]) {
    let mut twins: Vec<(usize, String)> = Vec::new();
    for (at, text) in texts.iter().enumerate() {
        if !text.is_ascii() && !is_nfc(text) {
            twins.push((at, text.nfc().collect()));
        }
    }
    if !twins.is_empty() {
        let known: HashSet<_> = texts.iter().collect();
        twins.retain(|(_, text)| known.contains(text));
    }
    for (at, text) in twins {
        texts[at] = text;
    }
}

/// Two categories that differ only in letter case, letter width or a final full stop. Single letters are codes.
pub fn look_alikes<'t>(texts: impl ExactSizeIterator<Item = Option<&'t str>>) -> Option<(&'t str, &'t str)> {
    if texts.len() > MAX_CATEGORIES {
        return None;
    }
    let mut first = HashMap::new();
    texts.flatten().find_map(|text| {
        let plain: String = text.trim_end_matches('.').nfkc().flat_map(char::to_lowercase).collect();
        plain.chars().nth(1)?;
        Some((first.insert(plain, text)?, text))
    })
}
