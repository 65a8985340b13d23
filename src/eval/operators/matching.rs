//! Taking terms apart and putting them together.

use smallvec::SmallVec;

use crate::compile::Pattern;
use crate::diagnostic::Result;
use crate::eval::plan::Template;
use crate::limits::with_stack;
use crate::term::{Form, TermId, Terms};

type Parts = SmallVec<[TermId; 8]>;

/// The term for a template with no captures. `compound` finds or adds each of its compounds.
pub(super) fn build(
    template: &Template,
    slots: &[TermId],
    compound: &mut impl FnMut(Form, &[TermId]) -> Result<Option<TermId>>,
) -> Result<Option<TermId>> {
    let (form, templates, negated) = match template {
        Template::Known(operand) => return Ok(Some(operand.value(slots))),
        Template::Capture(..) => return Ok(None),
        Template::Compound(form, templates, negated) => (*form, templates, *negated),
    };
    let mut parts = Parts::new();
    for template in templates {
        let Some(part) = build(template, slots, compound)? else { return Ok(None) };
        parts.push(part);
    }
    Ok(compound(form, &parts)?.map(|id| id.negated_if(negated)))
}

/// Members that are still to be paired with templates, in any order.
#[derive(Clone)]
struct Unordered<'t>(&'t [Template], Parts);

#[derive(Clone)]
enum Task<'t> {
    Pair(&'t Template, TermId),
    Members(Box<Unordered<'t>>),
}

/// Calls `found` for each way in which `term` matches, with the captures in `slots`.
#[inline]
pub(super) fn each_match(
    template: &Template,
    term: TermId,
    slots: &mut [TermId],
    terms: &Terms,
    found: &mut dyn FnMut(&[TermId]),
) {
    match matches_in_order(template, term, slots, terms) {
        Some(true) => found(slots),
        Some(false) => {}
        None => search(&mut SmallVec::from_elem(Task::Pair(template, term), 1), slots, terms, found),
    }
}

/// The parts of `term`, if it is a compound that fits these templates.
#[inline]
fn parts_for<'t>(form: Form, templates: &[Template], term: TermId, terms: &'t Terms) -> Option<&'t [TermId]> {
    terms.parts(term).filter(|&(own, parts)| own == form && parts.len() == templates.len()).map(|(_, parts)| parts)
}

/// Whether `term` matches, or `None` if that takes a search among the orders of some members.
fn matches_in_order(template: &Template, term: TermId, slots: &mut [TermId], terms: &Terms) -> Option<bool> {
    match *template {
        Template::Known(operand) => return Some(operand.value(slots) == term),
        Template::Capture(slot, negate) => slots[slot] = term.negated_if(negate),
        Template::Compound(form, ref templates, negated) => {
            let Some(parts) = parts_for(form, templates, term.negated_if(negated), terms) else { return Some(false) };
            if form.is_unordered() {
                return None;
            }
            for (template, &part) in templates.iter().zip(parts) {
                if !matches_in_order(template, part, slots, terms)? {
                    return Some(false);
                }
            }
        }
    }
    Some(true)
}

/// Does the tasks, and tries each pairing of unordered members.
fn search(tasks: &mut SmallVec<[Task<'_>; 8]>, slots: &mut [TermId], terms: &Terms, found: &mut dyn FnMut(&[TermId])) {
    while let Some(task) = tasks.pop() {
        match task {
            Task::Pair(Template::Known(operand), term) if operand.value(slots) == term => {}
            Task::Pair(Template::Known(_), _) => return,
            Task::Pair(&Template::Capture(slot, negate), term) => slots[slot] = term.negated_if(negate),
            Task::Pair(Template::Compound(form, templates, negated), term) => {
                let Some(parts) = parts_for(*form, templates, term.negated_if(*negated), terms) else { return };
                if form.is_unordered() && !parts.is_empty() {
                    tasks.push(Task::Members(Box::new(Unordered(templates, parts.into()))));
                } else {
                    tasks.extend(templates.iter().zip(parts).rev().map(|(template, &part)| Task::Pair(template, part)));
                }
            }
            Task::Members(unordered) => {
                let Unordered(templates, members) = *unordered;
                // Members are sorted, so equal ones are neighbours and one of them is enough.
                for position in (0..members.len()).filter(|&at| at == 0 || members[at] != members[at - 1]) {
                    let mut tasks = tasks.clone();
                    let mut others = members.clone();
                    let member = others.remove(position);
                    if !others.is_empty() {
                        tasks.push(Task::Members(Box::new(Unordered(&templates[1..], others))));
                    }
                    tasks.push(Task::Pair(&templates[0], member));
                    with_stack(|| search(&mut tasks, slots, terms, found));
                }
                return;
            }
        }
    }
    found(slots);
}

/// Whether a pattern and a term with holes might have an instance in common.
pub(crate) fn could_match(pattern: &Pattern, term: TermId, terms: &Terms) -> bool {
    if term.unnegated() == TermId::HOLE || matches!(pattern, Pattern::Var(..)) || *pattern == Pattern::Const(term) {
        return true;
    }
    let Some((form, patterns, negated)) = pattern.opened(terms) else { return false };
    let Some((own, parts)) = terms.parts(term.unnegated()) else { return false };
    let fits = |position: usize, pattern: &Pattern| {
        if form.is_unordered() {
            parts.iter().any(|&part| could_match(pattern, part, terms))
        } else {
            could_match(pattern, parts[position], terms)
        }
    };
    (form, patterns.len(), negated) == (own, parts.len(), term.is_negated())
        && with_stack(|| patterns.iter().enumerate().all(|(position, pattern)| fits(position, pattern)))
}
