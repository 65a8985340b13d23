//! Formulas with variables: substitution, matching, and the members that sets stand for.

use super::{Form, TermId, Terms};
use crate::diagnostic::{Code, Error, Result};
use crate::limits::{MAX_SET_FACTS, with_stack};

impl Terms {
    /// `name(arguments)`, or `name` alone where there are none.
    pub fn application(&mut self, name: TermId, arguments: &[TermId]) -> Result<TermId> {
        if arguments.is_empty() { Ok(name) } else { self.compound(Form::Apply, &[&[name], arguments].concat()) }
    }

    /// The term with a value in place of each free occurrence of these variables.
    pub fn instance(&mut self, term: TermId, variables: &[TermId], values: &[TermId]) -> Result<TermId> {
        if let Some(position) = variables.iter().position(|&variable| variable == term.unnegated()) {
            return Ok(values[position].negated_if(term.is_negated()));
        }
        let Some((form, parts)) = self.parts(term.unnegated()).filter(|_| !self.is_plain(term)) else {
            return Ok(term);
        };
        let bound = form.bound_variables(parts.len());
        let mut parts = parts.to_vec();
        let (bound, rest) = parts.split_at_mut(bound);
        let (free, free_values): (Vec<_>, Vec<_>) =
            variables.iter().zip(values).filter(|(variable, _)| !bound.contains(variable)).unzip();
        for (position, part) in rest.iter_mut().enumerate() {
            let is_result = matches!(form, Form::Fold(_)) && position == 1;
            let (variables, values) = if is_result { (variables, values) } else { (&free[..], &free_values[..]) };
            *part = with_stack(|| self.instance(*part, variables, values))?;
        }
        Ok(self.compound(form, &parts)?.negated_if(term.is_negated()))
    }

    /// The values of `variables` in each way in which `pattern` is `term`. A hole matches anything.
    pub fn matches(&self, pattern: TermId, term: TermId, variables: &[TermId]) -> Vec<Vec<TermId>> {
        self.extend_match(pattern, term, variables, vec![TermId::HOLE; variables.len()])
    }

    fn extend_match(
        &self,
        pattern: TermId,
        term: TermId,
        variables: &[TermId],
        mut values: Vec<TermId>,
    ) -> Vec<Vec<TermId>> {
        let term = term.negated_if(pattern.is_negated());
        let pattern = pattern.unnegated();
        if let Some(position) = variables.iter().position(|&variable| variable == pattern) {
            if values[position] != TermId::HOLE && values[position] != term {
                return Vec::new();
            }
            values[position] = term;
            return vec![values];
        }
        if pattern == TermId::HOLE || self.is_plain(pattern) {
            return if pattern == TermId::HOLE || pattern == term { vec![values] } else { Vec::new() };
        }
        match (self.parts(pattern), self.parts(term)) {
            (Some((form, patterns)), Some((own, parts))) if form == own && patterns.len() == parts.len() => {
                with_stack(|| self.match_parts(patterns, parts, form.is_unordered(), variables, values))
            }
            _ => Vec::new(),
        }
    }

    fn match_parts(
        &self,
        patterns: &[TermId],
        parts: &[TermId],
        in_any_order: bool,
        variables: &[TermId],
        values: Vec<TermId>,
    ) -> Vec<Vec<TermId>> {
        let mut partial = vec![(values, parts.to_vec())];
        for &pattern in patterns {
            let mut next = Vec::new();
            for (values, left) in partial {
                for position in 0..if in_any_order { left.len() } else { 1 } {
                    let rest = || [&left[..position], &left[position + 1..]].concat();
                    let found = self.extend_match(pattern, left[position], variables, values.clone());
                    next.extend(found.into_iter().map(|values| (values, rest())));
                }
            }
            next.sort_unstable();
            next.dedup();
            partial = next;
        }
        partial.into_iter().map(|(values, _)| values).collect()
    }

    /// Whether two closed formulas differ only in the names of their variables.
    pub fn is_renaming(&self, formula: TermId, other: TermId) -> bool {
        let mut variables = Vec::new();
        let mut pending = vec![formula];
        while let Some(term) = pending.pop() {
            let Some((form, parts)) = self.parts(term.unnegated()) else { continue };
            variables.extend(&parts[..form.bound_variables(parts.len())]);
            pending.extend(parts.iter().filter(|&&part| !self.is_plain(part)));
        }
        variables.sort_unstable();
        variables.dedup();
        self.matches(formula, other, &variables).into_iter().any(|mut names| {
            names.sort_unstable();
            names.dedup();
            names.len() == variables.len() && names.iter().all(|&name| self.get(name).form() == Some(Form::Variable))
        })
    }

    /// The set-free terms that a term with sets stands for.
    pub fn members(&mut self, term: TermId) -> Result<Vec<TermId>> {
        let Some((form, parts)) = self.parts(term.unnegated()).filter(|_| self.has_sets(term)) else {
            return Ok(vec![term]);
        };
        let parts = parts.to_vec();
        let choices = parts.iter().map(|&part| with_stack(|| self.members(part))).collect::<Result<Vec<_>>>()?;
        let mut members = Vec::new();
        if form == Form::Set {
            members = choices.concat();
        } else {
            for row in combinations(&choices)? {
                members.push(self.compound(form, &row)?);
            }
        }
        members.sort_unstable();
        members.dedup();
        Ok(members.into_iter().map(|member| member.negated_if(term.is_negated())).collect())
    }

    /// Whether `wanted` is the term or any part of it, with either sign.
    pub fn mentions(&self, term: TermId, wanted: TermId) -> bool {
        let mut pending = vec![term.unnegated()];
        let mut seen = hashbrown::HashSet::new();
        while let Some(term) = pending.pop() {
            if term == wanted.unnegated() {
                return true;
            }
            if let Some((form, parts)) = self.parts(term)
                && form != Form::Variable
                && seen.insert(term)
            {
                pending.extend(parts.iter().map(|part| part.unnegated()));
            }
        }
        false
    }
}

/// Every way to pick one of each list of choices.
pub(crate) fn combinations<T: Clone>(choices: &[Vec<T>]) -> Result<impl ExactSizeIterator<Item = Vec<T>>> {
    let count = choices.iter().fold(1usize, |count, choice| count.saturating_mul(choice.len()));
    if count > MAX_SET_FACTS {
        return Err(Error::new(
            Code::SIZE_LIMIT,
            format!("these sets stand for more facts than the limit of {MAX_SET_FACTS}"),
        ));
    }
    Ok((0..count).map(move |mut number| {
        let pick = |choice: &Vec<T>| {
            let picked = choice[number % choice.len()].clone();
            number /= choice.len();
            picked
        };
        choices.iter().map(pick).collect()
    }))
}
