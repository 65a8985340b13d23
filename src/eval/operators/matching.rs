//! Taking terms apart and putting them together.

use smallvec::SmallVec;

use crate::compile::Pattern;
use crate::diagnostic::Result;
use crate::eval::plan::{Operand, Template};
use crate::limits::with_stack;
use crate::procedure::Argument;
use crate::term::{Form, Number, TermId, Terms};

type Parts = SmallVec<[TermId; 8]>;

/// A thread's hold on the terms. Shared by several threads, they can be found but not added.
pub(crate) enum Store<'a> {
    Shared(&'a Terms),
    Exclusive(&'a mut Terms),
}

impl Store<'_> {
    #[inline]
    pub fn terms(&self) -> &Terms {
        match self {
            Self::Shared(terms) => terms,
            Self::Exclusive(terms) => terms,
        }
    }

    #[inline]
    pub fn argument(&mut self, argument: &Argument) -> Result<Option<TermId>> {
        match self {
            Self::Shared(terms) => Ok(argument.find(terms)),
            Self::Exclusive(terms) => argument.intern(terms).map(Some),
        }
    }

    pub fn number(&mut self, number: Number) -> Result<Option<TermId>> {
        self.argument(&number.into())
    }

    /// The term for a template with no captures.
    pub fn build(&mut self, template: &Template, slots: &[TermId]) -> Result<Option<TermId>> {
        let (form, templates, negated) = match template {
            Template::Known(operand) => return Ok(Some(value(*operand, slots))),
            Template::Capture(..) => return Ok(None),
            Template::Compound(form, templates, negated) => (*form, templates, *negated),
        };
        let mut parts = Parts::new();
        for template in templates {
            let Some(part) = self.build(template, slots)? else { return Ok(None) };
            parts.push(part);
        }
        let id = match self {
            Self::Shared(terms) => terms.find_compound(form, &parts),
            Self::Exclusive(terms) => Some(terms.compound(form, &parts)?),
        };
        Ok(id.map(|id| id.negated_if(negated)))
    }
}

#[inline]
pub(crate) fn value(operand: Operand, slots: &[TermId]) -> TermId {
    match operand {
        Operand::Const(id) => id,
        Operand::Slot(slot, negate) => slots[slot].negated_if(negate),
    }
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
pub(crate) fn matches(
    template: &Template,
    term: TermId,
    slots: &mut [TermId],
    terms: &Terms,
    found: &mut dyn FnMut(&[TermId]),
) {
    match matches_in_order(template, term, slots, terms) {
        Some(true) => found(slots),
        Some(false) => {}
        None => finish(&mut SmallVec::from_elem(Task::Pair(template, term), 1), slots, terms, found),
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
        Template::Known(operand) => return Some(value(operand, slots) == term),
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

fn finish(tasks: &mut SmallVec<[Task<'_>; 8]>, slots: &mut [TermId], terms: &Terms, found: &mut dyn FnMut(&[TermId])) {
    while let Some(task) = tasks.pop() {
        match task {
            Task::Pair(Template::Known(operand), term) if value(*operand, slots) == term => {}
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
                    let (mut tasks, mut others) = (tasks.clone(), members.clone());
                    let member = others.remove(position);
                    tasks.extend(
                        (!others.is_empty()).then(|| Task::Members(Box::new(Unordered(&templates[1..], others)))),
                    );
                    tasks.push(Task::Pair(&templates[0], member));
                    with_stack(|| finish(&mut tasks, slots, terms, found));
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
    let (Some((form, patterns, negated)), Some((own, parts))) = (pattern.opened(terms), terms.parts(term.unnegated()))
    else {
        return false;
    };
    let fits = |position: usize, pattern: &Pattern| match form.is_unordered() {
        true => parts.iter().any(|&part| could_match(pattern, part, terms)),
        false => could_match(pattern, parts[position], terms),
    };
    (form, patterns.len(), negated) == (own, parts.len(), term.is_negated())
        && with_stack(|| patterns.iter().enumerate().all(|(position, pattern)| fits(position, pattern)))
}
