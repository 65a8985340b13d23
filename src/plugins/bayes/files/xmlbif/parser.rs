//! The variables and definitions of an XMLBIF file.

use hashbrown::{HashMap, HashSet};

use super::elements::{Element, Elements};
use crate::plugins::bayes::files::event_property;
use crate::plugins::bayes::files::fault::{Fault, excerpt};
use crate::plugins::bayes::files::parsed::{Block, Entry, Kind, ParsedFile, Texts, Variable, Word};

pub fn parse<'t>(text: &'t str, texts: &'t Texts) -> Result<ParsedFile<'t>, Fault> {
    let mut elements = Elements::new(text, texts);
    let mut file = ParsedFile::default();
    while let Some(root) = elements.child()? {
        if !root.is("BIF") {
            let message = format!("expected the `<BIF>` of XMLBIF, but found `<{}>`", excerpt(root.name()));
            return Err(Fault::new(root.at, message));
        }
        while let Some(element) = elements.child()? {
            if element.is("NETWORK") { network(&mut elements, &mut file)? } else { elements.skip()? }
        }
    }
    for variable in &mut file.variables {
        let warning = part_merged_states(variable, texts);
        file.warning = file.warning.or(warning);
    }
    Ok(file)
}

fn network<'t>(elements: &mut Elements<'t>, file: &mut ParsedFile<'t>) -> Result<(), Fault> {
    while let Some(element) = elements.child()? {
        if element.is("VARIABLE") {
            file.variables.push(variable(elements, &element)?);
        } else if element.is("DEFINITION") {
            file.blocks.push(definition(elements, &element)?);
        } else if element.is("PROBABILITY") {
            return Err(Fault::new(
                element.at,
                "`<PROBABILITY>` is from before XMLBIF 0.3; save the file in that version",
            ));
        } else {
            elements.skip()?;
        }
    }
    Ok(())
}

/// Reads an element of which there may be only one.
fn only_name<'t>(elements: &mut Elements<'t>, element: &Element<'_>, name: &mut Option<Word<'t>>) -> Result<(), Fault> {
    match name.replace(elements.name(element)?) {
        Some(first) => Err(Fault::new(element.at, format!("{} has a second `<{}>`", first.text, element.name()))),
        None => Ok(()),
    }
}

fn variable<'t>(elements: &mut Elements<'t>, variable: &Element<'_>) -> Result<Variable<'t>, Fault> {
    let mut name = None;
    let mut states = Vec::new();
    let mut events = None;
    let mut kind = variable.attribute("TYPE")?.map(|kind| kind.to_lowercase());
    while let Some(element) = elements.child()? {
        if element.is("NAME") {
            only_name(elements, &element, &mut name)?;
        } else if element.is("OUTCOME") || element.is("VALUE") {
            states.push(elements.name(&element)?);
        } else if element.is("PROPERTY") {
            events = event_property::value_in(elements.free_text(&element)?).or(events);
        } else if element.is("TYPE") && kind.as_deref().is_none_or(is_chance) {
            kind = Some(elements.name(&element)?.text.to_lowercase());
        } else {
            elements.skip()?;
        }
    }
    let name = name.ok_or_else(|| Fault::new(variable.at, "this variable has no `<NAME>`"))?;
    match kind.filter(|kind| !is_chance(kind)) {
        Some(kind) => Err(Fault::unsupported_node(variable.at, name.text, &excerpt(&kind))),
        None => Ok(Variable { name, states, events }),
    }
}

fn is_chance(kind: &str) -> bool {
    matches!(kind, "nature" | "chance" | "discrete")
}

fn definition<'t>(elements: &mut Elements<'t>, definition: &Element<'_>) -> Result<Block<'t>, Fault> {
    let mut child = None;
    let mut parents = Vec::new();
    let mut entries = Vec::new();
    while let Some(element) = elements.child()? {
        if element.is("FOR") {
            only_name(elements, &element, &mut child)?;
        } else if element.is("GIVEN") {
            parents.push(elements.name(&element)?);
        } else if element.is("TABLE") {
            let mut entry = Entry::new(element.at, Kind::Rows(Vec::new()));
            for word in elements.content()?.words() {
                entry.push(word);
            }
            entries.push(entry);
        } else {
            elements.skip()?;
        }
    }
    let child = child.ok_or_else(|| Fault::new(definition.at, "this definition has no `<FOR>`"))?;
    Ok(Block { child, parents, entries })
}

/// pgmpy writes `_` for marks, so that `<7.5` and `>=7.5` are both `_7_5`. The tables go by position, so each repeat can
/// have a number after its name. It returns a warning about the first.
fn part_merged_states<'t>(variable: &mut Variable<'t>, texts: &'t Texts) -> Option<Fault> {
    let may_be_merged =
        |state: &str| state.contains('_') && state.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let written: HashSet<&str> = variable.states.iter().map(|state| state.text).collect();
    if written.len() == variable.states.len() {
        return None;
    }
    let mut counts = HashMap::<&str, usize>::new();
    let mut warning = None;
    for state in variable.states.iter_mut().filter(|state| may_be_merged(state.text)) {
        let count = counts.entry(state.text).or_default();
        *count += 1;
        let name = format!("{}_{count}", state.text);
        if *count > 1 && !written.contains(name.as_str()) {
            let message =
                format!("{} has the state {} twice, so this one is named {name}", variable.name.text, state.text);
            warning.get_or_insert(Fault::new(state.at, message));
            state.text = texts.alloc(name);
        }
    }
    warning
}
