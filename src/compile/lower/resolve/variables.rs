//! Which names are variables: those that a quantifier lists, and `?x` in a question or a rule.

use super::{Place, Resolver};
use crate::diagnostic::{Code, Error, Fix, Result, Site};
use crate::syntax::{Formula, Word};
use crate::term::spelling::number_length;
use crate::term::{Form, TermId};

/// A variable in scope.
pub(super) struct Bound<'a> {
    name: &'a str,
    variable: TermId,
    /// Whether no quantifier lists it, so that its name without the `?` is a constant.
    is_implicit: bool,
}

impl<'a> Resolver<'a> {
    /// The term for an assertion. If it is a rule, each `?x` ranges over all of it.
    pub(super) fn statement(&mut self, formula: &'a Formula<'_>) -> Result<TermId> {
        self.loose = formula.loose_names();
        let mut parts = Vec::new();
        for name in self.loose.clone() {
            let variable = self.terms.variable(&format!("?{name}"))?;
            self.bound.push(Bound { name, variable, is_implicit: true });
            parts.push(variable);
        }
        let body = self.term(formula, Place { in_rule: !parts.is_empty(), ..Place::TOLD })?;
        if parts.is_empty() {
            return Ok(body);
        }
        if !self.terms.get(body).is_rule() {
            let (name, span) = formula.loose_variables()[0];
            return Err(free_variable(name).at(Site::new(self.source, span), ""));
        }
        parts.push(body);
        let rule = self.terms.compound(Form::All, &parts)?;
        if let Some(closed) = &mut self.closed {
            closed.push(rule);
        }
        Ok(rule)
    }

    /// The position in scope of what `?name` means.
    pub(super) fn binder_of(&self, name: &str) -> Option<usize> {
        self.bound.iter().rposition(|bound| bound.name == name)
    }

    /// Likewise for the name with no `?`.
    pub(super) fn binder_of_bare(&self, name: &str) -> Option<usize> {
        self.binder_of(name).filter(|&position| !self.bound[position].is_implicit)
    }

    /// A bare name that no quantifier binds.
    pub(super) fn symbol(&mut self, name: &str) -> Result<TermId> {
        let is_variable = |part: &str| self.binder_of_bare(part).is_some();
        let spelling = |part: &str| (is_variable(part) || self.ends_with_call(name, part)).then(|| part.to_owned());
        match subtraction(name, spelling) {
            Some(parts) if parts.iter().any(|part| is_variable(part)) => {
                Err(hyphen_error(name, &parts, &format!("; for the symbol, write \"{name}\"")))
            }
            _ => self.terms.text(name),
        }
    }

    pub(super) fn variable(&mut self, name: &str, binder: Option<usize>) -> Result<TermId> {
        if binder.is_none_or(|position| self.bound[position].is_implicit) {
            self.refuse_subtraction(name)?;
        }
        if let Some(position) = binder {
            self.outermost = position;
            return Ok(self.bound[position].variable);
        }
        let variable = self.terms.variable(name)?;
        let Some(free) = &mut self.free else { return Err(free_variable(name)) };
        if !free.contains(&variable) {
            free.push(variable);
        }
        Ok(self.given.iter().find(|(given, _)| given == name).map_or(variable, |&(_, value)| value))
    }

    /// Whether this part of a hyphenated name is its last, and names a procedure, as in `x-Abs(x)`.
    fn ends_with_call(&self, name: &str, part: &str) -> bool {
        name.rsplit_once('-').is_some_and(|(_, last)| last == part)
            && self.vocabulary.registry.procedures().iter().any(|attached| attached.signature.name == part)
    }

    /// Refuses `?n-1` where there is a `?n` too.
    fn refuse_subtraction(&self, name: &str) -> Result<()> {
        let is_variable = |part: &str| self.binder_of(part).is_some() || self.loose.binary_search(&part).is_ok();
        let spelling = |part: &str| match is_variable(part) {
            true => Some(format!("?{part}")),
            false => self.ends_with_call(name, part).then(|| part.to_owned()),
        };
        match subtraction(name, spelling) {
            Some(parts) if parts[0].starts_with('?') => Err(hyphen_error(&format!("?{name}"), &parts, "")),
            _ => Ok(()),
        }
    }

    pub(super) fn quantified(
        &mut self,
        form: Form,
        names: &'a [Word<'_>],
        place: Place,
        rest: impl FnOnce(&mut Self) -> Result<Vec<TermId>>,
    ) -> Result<TermId> {
        let outer = self.bound.len();
        // Inside an argument, a rule with no `all` prints with one that keeps the `?`, and must read back as itself.
        let keeps_marks = form == Form::All && place.argument || self.has_marked_variable();
        let mut parts = Vec::new();
        for name in names {
            if self.bound[outer..].iter().any(|bound| bound.name == name.text) {
                let error =
                    Error::new(Code::REPEATED_VARIABLE, format!("the variable `{}` is listed twice", name.text));
                return Err(error
                    .at(Site::new(self.source, name.span), "")
                    .with_hint("give each variable its own name"));
            }
            let written = &self.source.text[name.span.start..name.span.end];
            let variable = self.terms.variable(if keeps_marks { written } else { &name.text })?;
            self.bound.push(Bound { name: &name.text, variable, is_implicit: false });
            parts.push(variable);
        }
        parts.extend(rest(self)?);
        self.bound.truncate(outer);
        self.terms.compound(form, &parts)
    }

    fn has_marked_variable(&self) -> bool {
        let names = self.bound.iter().flat_map(|bound| self.terms.get(bound.variable).parts());
        names.filter_map(|name| name.as_symbol()).any(|name| name.starts_with('?'))
    }
}

fn free_variable(name: &str) -> Error {
    Error::new(Code::FREE_VARIABLE, format!("`?{name}` is free in an assertion"))
        .with_hint(format!("end a question with `?`; to say this of every value, put it inside `all({name})(...)`"))
}

/// The parts of a name, if it is several numbers and variables joined by hyphens. `variable` spells one of those.
pub(super) fn subtraction(name: &str, variable: impl Fn(&str) -> Option<String>) -> Option<Vec<String>> {
    /// A variable's own name may have this many hyphens.
    const MOST_HYPHENS: usize = 4;
    if !name.contains('-') {
        return None;
    }
    let mut parts = Vec::new();
    let mut rest = name;
    loop {
        let ends = rest.match_indices('-').map(|(end, _)| end).chain([rest.len()]).take(1 + MOST_HYPHENS);
        let operand = |end: usize| {
            let part = &rest[..end];
            let spelled = if number_length(part) == end { Some(part.to_owned()) } else { variable(part) };
            Some((spelled?, end))
        };
        let (part, end) = ends.filter(|&end| end < name.len()).filter_map(operand).last()?;
        parts.push(part);
        match rest[end..].strip_prefix('-') {
            Some(later) => rest = later,
            None => return Some(parts),
        }
    }
}

pub(super) fn hyphen_error(written: &str, parts: &[String], otherwise: &str) -> Error {
    let spaced = parts.join(" - ");
    Error::new(Code::HYPHEN, format!("`{written}` is one name, since a hyphen can be a part of one"))
        .with_hint(format!("to subtract, add spaces: `{}`{otherwise}", spaced.trim_end()))
        .with_fixes([Fix::writing(spaced)])
}
