//! The suggestion for "did you mean".

/// The candidate that `name` is most likely a misspelling of.
pub(crate) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let length = name.chars().count();
    let most = if length < 3 { 0 } else { (length / 3).min(3) };
    nearest_within(name, candidates.into_iter().filter(|other| *other != name), |_| most)
}

/// The nearest candidate in any letter case, among those that are at most their own `most_edits` away.
pub(crate) fn nearest_within<'a>(
    name: &str,
    candidates: impl Iterator<Item = &'a str>,
    most_edits: impl Fn(&str) -> usize,
) -> Option<&'a str> {
    let folded = name.to_lowercase();
    let comparable = candidates.filter(|other| other.len().abs_diff(name.len()) <= 6);
    let distances = comparable.map(|other| (strsim::osa_distance(&folded, &other.to_lowercase()), other));
    distances.filter(|&(distance, other)| distance <= most_edits(other)).min().map(|(_, other)| other)
}
