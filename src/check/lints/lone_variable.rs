//! A `?x` that a rule has only once, and that was probably meant as another. With no `all`, nothing else shows that.

use std::collections::BTreeMap;

use crate::diagnostic::{Code, Diagnostic, Fix, Site, nearest};

/// Comparing names takes each pair, so a rule with more variables gets no suggestions.
const MOST_COMPARED: usize = 200;

pub(crate) struct Occurrence<'s> {
    pub name: &'s str,
    pub site: Site,
    /// It is an argument of an antecedent, where one occurrence does as `_` does.
    pub is_matched: bool,
}

pub(crate) fn warnings(occurrences: &[Occurrence<'_>]) -> Vec<Diagnostic> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for occurrence in occurrences {
        *counts.entry(occurrence.name).or_default() += 1;
    }
    let mut warnings = Vec::new();
    let mut suggested = Vec::new();
    for Occurrence { name, site, is_matched } in occurrences.iter().rev().filter(|own| counts[own.name] == 1) {
        // `?day1` and `?day2` are no slips for each other.
        let others = counts.keys().copied().filter(|other| stem(other) != stem(name));
        let near = nearest(name, others.take(if counts.len() > MOST_COMPARED { 0 } else { MOST_COMPARED }));
        if suggested.contains(name) || *is_matched && near.is_none_or(|near| counts[near] > 1 || name.len() < 5) {
            continue;
        }
        suggested.extend(near);
        let subtraction = name.split_once('-').filter(|(first, _)| counts.contains_key(first));
        let (hint, meant) = match (subtraction, near) {
            (Some((first, rest)), _) => {
                let hint = "a hyphen can be a part of a name, so a minus needs spaces around it";
                (hint.to_owned(), Some(format!("?{first} - {rest}")))
            }
            (None, Some(near)) => (format!("did you mean `?{near}`?"), Some(format!("?{near}"))),
            (None, None) => (format!("check its spelling; if any value will do, say so with `all({name})(...)`"), None),
        };
        let warning = Diagnostic::warning(Code::UNUSED_VARIABLE, format!("`?{name}` occurs only once in this rule"));
        warnings.push(warning.at(site.clone(), "").with_hint(hint).with_fixes(meant.map(Fix::writing)));
    }
    warnings.reverse();
    warnings
}

fn stem(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit())
}
