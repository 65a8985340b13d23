//! `Matches` and `Capture`: regular expressions.

use belfrog::procedure::Failure;
use belfrog::{Call, Library, Mode, Stop};

use super::codes::INVALID_PATTERN;
use super::compiled::{Compiled, Extent, with_compiled};
use super::text;
use crate::plugins::function::{Function, described, forward_modes, give_text};

pub fn add(library: Library) -> Library {
    let whole = described("Matches(s,regex)", "the regular expression matches all of s", [Mode::new("++").single()])
        .textual(0..2);
    let group = described("Capture(s,regex,group,t)", "t is that group of the first match in s", forward_modes(3));
    library.procedure(Function::new(whole, matches)).procedure(Function::new(group, capture))
}

fn matches(call: &mut Call<'_>) -> Result<(), Stop> {
    if let (Some(subject), Some(pattern)) = (text(call, 0), text(call, 1)) {
        call.decide(with_compiled(&pattern, Extent::Whole, |compiled| Ok(compiled.is_match(&subject)))?);
    }
    Ok(())
}

fn capture(call: &mut Call<'_>) -> Result<(), Stop> {
    let (Some(subject), Some(pattern), Some(group)) = (text(call, 0), text(call, 1), text(call, 2)) else {
        return Ok(());
    };
    if group.is_empty() {
        return Ok(());
    }
    let found = with_compiled(&pattern, Extent::Anywhere, |compiled| {
        let index = compiled.group_index(&group).ok_or_else(|| no_such_group(compiled, &group))?;
        Ok(compiled.capture(&subject, index))
    })?;
    if let Some(found) = found {
        give_text(call, 3, found);
    }
    Ok(())
}

fn no_such_group(compiled: &Compiled, group: &str) -> Failure {
    let groups = compiled.group_names().enumerate().map(|(index, name)| match name {
        Some(name) => format!("{index} or {name}"),
        None => index.to_string(),
    });
    Failure::coded(INVALID_PATTERN, format!("the pattern has no group {}", group.escape_debug()))
        .with_hint(format!("its groups are {}; 0 is the whole match", Vec::from_iter(groups).join(", ")))
}
