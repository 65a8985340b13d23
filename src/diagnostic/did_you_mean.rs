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
    let own = letters(&folded);
    // An edit brings in one letter at most, and takes out one at most. That rules most names out cheaply.
    let could_be_near = |other: &str| {
        let others = letters(other);
        !other.is_ascii()
            || (own & !others).count_ones().max((others & !own).count_ones()) as usize <= most_edits(other)
    };
    let comparable = candidates.filter(|other| other.len().abs_diff(name.len()) <= 6 && could_be_near(other));
    let distances = comparable.map(|other| (strsim::osa_distance(&folded, &other.to_lowercase()), other));
    distances.filter(|&(distance, other)| distance <= most_edits(other)).min().map(|(_, other)| other)
}

/// A bit for each ASCII character that a name has, in small letters.
fn letters(name: &str) -> u128 {
    name.bytes().filter(u8::is_ascii).fold(0, |bits, byte| bits | 1 << byte.to_ascii_lowercase())
}
