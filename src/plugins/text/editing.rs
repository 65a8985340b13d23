//! `Lower`, `Upper`, `Trim` and `Replace`.

use std::borrow::Cow;

use belfrog::{Call, Code, Library, Procedure, Stop};

use super::text;
use crate::plugins::function::{Function, described, forward_modes, give_text};

/// The longest that a call may make a text, as for `Concat`, so that a rule which keeps doubling one stops.
const MAX_GROWN_BYTES: usize = 10_000_000;

pub fn add(library: Library) -> Library {
    let replaced = described("Replace(s,old,new,t)", "t is s with new in place of each old", forward_modes(3));
    library
        .procedure(edit("Lower(s,t)", "t is s in lower case", |text| text.to_lowercase().into()))
        .procedure(edit("Upper(s,t)", "t is s in upper case", |text| text.to_uppercase().into()))
        .procedure(edit("Trim(s,t)", "t is s without the white space at its ends", |text| text.trim().into()))
        .procedure(Function::new(replaced.never_fails(), replace))
}

fn edit(usage: &str, meaning: &str, change: fn(&str) -> Cow<'_, str>) -> impl Procedure {
    Function::new(described(usage, meaning, forward_modes(1)).never_fails(), move |call| {
        if let Some(original) = text(call, 0) {
            give_edited(call, 1, &original, &change(&original));
        }
        Ok(())
    })
}

fn replace(call: &mut Call<'_>) -> Result<(), Stop> {
    let (Some(original), Some(old), Some(new)) = (text(call, 0), text(call, 1), text(call, 2)) else { return Ok(()) };
    if old.is_empty() {
        give_edited(call, 3, &original, &original);
        return Ok(());
    }
    let growth = new.len().saturating_sub(old.len());
    let is_too_long = |times: usize| growth.saturating_mul(times) > MAX_GROWN_BYTES.saturating_sub(original.len());
    // The first test spares most texts a second search.
    if is_too_long(original.len()) && is_too_long(original.matches(&*old).count()) {
        let message = format!("the new text is longer than the limit of {MAX_GROWN_BYTES} bytes");
        return Err(Stop::coded(Code::TERM_LIMIT, message));
    }
    give_edited(call, 3, &original, &original.replace(&*old, &new));
    Ok(())
}

/// A text that has not changed is the first argument, which needs no interning.
fn give_edited(call: &mut Call<'_>, position: usize, original: &str, edited: &str) {
    if edited == original && call.argument(position).is_hole() {
        call.answer([call.argument(0)]);
    } else {
        give_text(call, position, edited);
    }
}
