//! The suggestion for "did you mean".

/// The candidate that `name` is most likely a misspelling of.
pub(crate) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let folded = name.to_lowercase();
    let length = folded.chars().count();
    let most = if length < 3 { 0 } else { (length / 3).min(3) };
    let comparable = candidates.into_iter().filter(|other| *other != name && other.len().abs_diff(name.len()) <= 6);
    let distances = comparable.map(|other| (strsim::osa_distance(&folded, &other.to_lowercase()), other));
    distances.filter(|&(distance, _)| distance <= most).min().map(|(_, other)| other)
}
