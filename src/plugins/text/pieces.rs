//! `Length`, `Substring` and `Split`: the characters and the parts of a text, counted from 1.

use belfrog::{Argument, Call, Library, Mode, Stop};

use super::text;
use crate::plugins::function::{
    Function, clamped_whole, described, forward_modes, give_number, give_text, number_modes,
};

pub fn add(library: Library) -> Library {
    let listing = [Mode::new("++--"), Mode::new("++-+").gives_numbers()];
    let [length_of, substring_of, part_of] = [
        described("Length(s,n)", "s has n characters", number_modes(1)).numeric([1]),
        described("Substring(s,from,length,t)", "t is that many characters of s, from that position", forward_modes(3))
            .numeric(1..3),
        described(
            "Split(s,separator,i,part)",
            "that is part number i of s, between separators",
            listing.into_iter().chain(forward_modes(3)),
        )
        .numeric([2]),
    ]
    .map(|signature| signature.never_fails());
    library
        .procedure(Function::new(length_of, length))
        .procedure(Function::new(substring_of, substring))
        .procedure(Function::new(part_of, split))
}

fn length(call: &mut Call<'_>) -> Result<(), Stop> {
    if let Some(whole) = text(call, 0) {
        give_number(call, 1, whole.chars().count());
    }
    Ok(())
}

fn substring(call: &mut Call<'_>) -> Result<(), Stop> {
    if let (Some(whole), Some(before), Some(length)) = (text(call, 0), index(call, 1), count(call, 2)) {
        let rest = &whole[offset(&whole, before)..];
        give_text(call, 3, &rest[..offset(rest, length)]);
    }
    Ok(())
}

fn split(call: &mut Call<'_>) -> Result<(), Stop> {
    let (Some(whole), Some(separator)) = (text(call, 0), text(call, 1)) else { return Ok(()) };
    if separator.is_empty() {
        give_parts(call, whole.split_inclusive(|_| true))
    } else {
        give_parts(call, whole.split(&*separator))
    }
}

fn give_parts<'t>(call: &mut Call<'_>, mut parts: impl Iterator<Item = &'t str>) -> Result<(), Stop> {
    if !call.argument(2).is_hole() {
        if let Some(part) = index(call, 2).and_then(|index| parts.nth(index)) {
            give_text(call, 3, part);
        }
        return Ok(());
    }
    let wanted = text(call, 3);
    for (index, part) in parts.enumerate() {
        if index % 256 == 255 && call.should_stop() {
            break;
        }
        if call.argument(3).is_hole() {
            call.answer([Argument::from(index + 1), part.into()]);
        } else if wanted.as_deref() == Some(part) {
            call.answer([index + 1]);
        }
    }
    Ok(())
}

fn count(call: &Call<'_>, position: usize) -> Option<usize> {
    clamped_whole(call, position)?.try_into().ok()
}

/// An argument that counts from 1, counted from 0.
fn index(call: &Call<'_>, position: usize) -> Option<usize> {
    count(call, position)?.checked_sub(1)
}

/// The bytes of the first characters, or of all if there are fewer.
fn offset(text: &str, characters: usize) -> usize {
    text.char_indices().nth(characters).map_or(text.len(), |(offset, _)| offset)
}
