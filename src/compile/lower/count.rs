//! "At least k of these hold": by subsets where that is short, and by counting where it is not.

use super::{Body, Lowering, joined};
use crate::compile::clause::{Atom, Literal};
use crate::compile::pattern::{Pattern, Vars, as_patterns, vars_of};
use crate::diagnostic::Result;
use crate::term::{Number, TermId};

/// Up to this many members, subsets cost less than a count.
const NARROW: usize = 4;
/// Members with different variables can't be counted until all are bound, so they get more subsets.
const MOST_SUBSETS: usize = 256;

/// Formulas that are counted together.
pub(super) struct Members {
    formulas: Vec<TermId>,
    /// What holds wherever the count matters, and may bind variables that the members lack.
    context: Body,
    optional: bool,
    /// The variables that tell one instance of the members from another.
    pub instance: Vars,
    uniform: bool,
    conditions: Vec<Body>,
    counted: Option<Atom>,
}

impl Lowering<'_> {
    pub(super) fn count_over(&mut self, formulas: Vec<TermId>, context: &[Literal], optional: bool) -> Members {
        let each: Vec<Vars> = formulas.iter().map(|&formula| self.scope.shared(self.terms, &[formula])).collect();
        let instance: Vars = each.iter().flatten().copied().collect();
        let given = vars_of(context.iter().flat_map(Literal::patterns));
        let uniform = each.iter().all(|vars| instance.difference(vars).all(|var| given.contains(var)));
        Members {
            formulas,
            context: context.to_vec(),
            optional,
            instance,
            uniform,
            conditions: Vec::new(),
            counted: None,
        }
    }

    /// The alternative ways in which `needed` members hold, leaving out the one at `except`.
    pub(super) fn at_least(
        &mut self,
        needed: usize,
        members: &mut Members,
        except: Option<usize>,
    ) -> Result<Vec<Body>> {
        let available = members.formulas.len() - usize::from(except.is_some());
        if needed == 0 || needed > available {
            return Ok(if needed == 0 { vec![Body::new()] } else { Vec::new() });
        }
        if members.conditions.is_empty() {
            members.conditions = members.formulas.iter().map(|&formula| self.holds(formula)).collect::<Result<_>>()?;
        }
        let trivial = needed == 1 || needed == available;
        let by_subsets = members.formulas.len() <= NARROW
            || trivial && except.is_none()
            || !members.uniform && (trivial || few_subsets(available, needed));
        if by_subsets {
            let others = members.conditions.iter().enumerate().filter(|&(position, _)| Some(position) != except);
            return Ok(subsets(&others.map(|(_, body)| body).collect::<Vec<_>>(), needed));
        }
        let key = self.counted(members)?;
        let except = except.map(|position| self.position(position)).transpose()?;
        Ok(vec![vec![Literal::Tally { key, at_least: needed, except: except.map(|position| vec![position]) }]])
    }

    fn position(&mut self, position: usize) -> Result<Pattern> {
        Ok(Pattern::Const(self.terms.number(&Number::from(position))?))
    }

    /// The key into a helper that has a row for each instance and each member that holds in it.
    fn counted(&mut self, members: &mut Members) -> Result<Atom> {
        if let Some(key) = &members.counted {
            return Ok(key.clone());
        }
        let given = vars_of(members.context.iter().flat_map(Literal::patterns));
        let args = match self.statement {
            Some(statement) if given.contains(&statement) => vec![statement.into()],
            _ => as_patterns(&members.instance),
        };
        let key = Atom { relation: self.predicates.helper(args.len() + 1), args };
        for (position, condition) in members.conditions.iter().enumerate() {
            let mut head = key.clone();
            head.args.push(self.position(position)?);
            self.emit(head, joined(&members.context, condition), members.optional)?;
        }
        Ok(members.counted.insert(key).clone())
    }
}

fn few_subsets(available: usize, needed: usize) -> bool {
    (0..needed.min(available - needed))
        .try_fold(1, |count, step| Some(count * (available - step) / (step + 1)).filter(|&count| count <= MOST_SUBSETS))
        .is_some()
}

fn subsets(conditions: &[&Body], size: usize) -> Vec<Body> {
    let (mut picked, mut all): (Vec<usize>, _) = ((0..size).collect(), Vec::new());
    loop {
        all.push(picked.iter().flat_map(|&position| conditions[position].iter().cloned()).collect());
        let Some(slot) = (0..size).rfind(|&slot| picked[slot] < conditions.len() - size + slot) else { return all };
        let next = picked[slot] + 1;
        picked[slot..].iter_mut().zip(next..).for_each(|(position, value)| *position = value);
    }
}

/// Every way to take one alternative from each side.
pub(super) fn both(left: &[Body], right: &[Body]) -> Vec<Body> {
    left.iter().flat_map(|first| right.iter().map(move |second| joined(first, second))).collect()
}
