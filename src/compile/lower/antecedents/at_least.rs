//! "At least k of these hold": by subsets where that is short, and by counting where it is not.

use std::collections::BTreeMap;

use crate::compile::ir::{Atom, Literal, Pattern, Vars, as_patterns, vars_of};
use crate::compile::lower::{Body, IfUnbound, Lowering, joined};
use crate::diagnostic::{Code, Error, Result};
use crate::term::{Number, TermId};

/// The most ways to share a count among classes of members.
const MOST_SHARES: usize = 1024;
/// The most members whose subsets are all listed for a draw.
const MOST_DRAWN_MEMBERS: usize = 12;

/// Formulas that are counted together.
pub(in crate::compile::lower) struct Members {
    formulas: Vec<TermId>,
    /// What holds wherever the count matters, and may bind variables that the members lack.
    context: Body,
    unbound: IfUnbound,
    /// The variables that tell one instance of the members from another.
    pub instance: Vars,
    conditions: Vec<Body>,
    /// Where members differ in the variables that they bind: the positions of each kind, and its own count.
    classes: Vec<(Vec<usize>, Members)>,
    counted: Option<Atom>,
}

impl Lowering<'_> {
    pub(in crate::compile::lower) fn count_over(
        &mut self,
        formulas: Vec<TermId>,
        context: &[Literal],
        unbound: IfUnbound,
    ) -> Members {
        let instance = formulas.iter().flat_map(|&formula| self.scope.shared(self.terms, &[formula])).collect();
        Members {
            formulas,
            context: context.to_vec(),
            unbound,
            instance,
            conditions: Vec::new(),
            classes: Vec::new(),
            counted: None,
        }
    }

    /// The alternative ways in which `needed` members hold, leaving out the one at `except`.
    pub(in crate::compile::lower) fn at_least(
        &mut self,
        needed: usize,
        members: &mut Members,
        except: Option<usize>,
    ) -> Result<Vec<Body>> {
        let available = members.formulas.len() - usize::from(except.is_some());
        if needed == 0 {
            return Ok(vec![Body::new()]);
        }
        if needed > available {
            return Ok(Vec::new());
        }
        if members.conditions.is_empty() {
            members.conditions = members.formulas.iter().map(|&formula| self.holds(formula)).collect::<Result<_>>()?;
            members.classes = self.classes(members);
        }
        if members.formulas.len() <= self.thresholds.most_uncounted_members
            || (needed == 1 || needed == available) && except.is_none()
            || self.tell_draws_apart(members)?
        {
            let others = members.conditions.iter().enumerate().filter(|&(position, _)| Some(position) != except);
            return Ok(subsets(&others.map(|(_, body)| body).collect::<Vec<_>>(), needed));
        }
        let own = |positions: &[usize]| except.and_then(|except| positions.binary_search(&except).ok());
        let size = |(positions, _): &(Vec<usize>, _)| positions.len() - usize::from(own(positions).is_some());
        let Some(shares) = shares(needed, &members.classes.iter().map(size).collect::<Vec<_>>()) else {
            return self.tally(needed, members, except).map(|tally| vec![tally]);
        };
        let mut ways = Vec::new();
        for share in shares {
            let mut way = Body::new();
            for (number, needed) in share {
                let (positions, class) = &mut members.classes[number];
                way.extend(self.tally(needed, class, own(positions))?);
            }
            ways.push(way);
        }
        Ok(ways)
    }

    /// Whether members have variables of their own that tell draws apart, and that a count would lose.
    fn tell_draws_apart(&self, members: &Members) -> Result<bool> {
        let mut vars = members.conditions.iter().flatten().flat_map(Literal::vars);
        if !self.scope.tells_draws_apart()
            || !vars.any(|var| self.scope.is_written(var) && !members.instance.contains(&var))
        {
            return Ok(false);
        }
        if members.formulas.len() > MOST_DRAWN_MEMBERS {
            let message = format!(
                "a draw's antecedents count more members with variables of their own than the limit of {MOST_DRAWN_MEMBERS}"
            );
            return Err(Error::new(Code::SIZE_LIMIT, message)
                .with_hint("let this rule conclude a fact, and put the draw in a second rule"));
        }
        Ok(true)
    }

    fn tally(&mut self, needed: usize, members: &mut Members, except: Option<usize>) -> Result<Body> {
        if let [only] = &members.conditions[..] {
            return Ok(only.clone());
        }
        let key = self.counted(members)?;
        let except = except.map(|position| self.position(position)).transpose()?;
        Ok(vec![Literal::Tally { key, at_least: needed, except: except.map(|position| vec![position]) }])
    }

    /// One count can list only instances that each of its members binds in full. So members are
    /// counted apart if they have other variables, or need theirs bound as a procedure does.
    fn classes(&mut self, members: &Members) -> Vec<(Vec<usize>, Members)> {
        let given = vars_of(members.context.iter().flat_map(Literal::patterns));
        let mut kinds: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (position, (&formula, condition)) in members.formulas.iter().zip(&members.conditions).enumerate() {
            let own = &self.scope.shared(self.terms, &[formula]) - &given;
            let unlisted = &own - &listed_vars(condition);
            let call = |literal: &Literal| literal.predicate().filter(|_| matches!(literal, Literal::Call { .. }));
            let procedure = condition.iter().find_map(call).filter(|_| !unlisted.is_empty());
            kinds.entry((own, unlisted, procedure)).or_default().push(position);
        }
        let class = |positions: Vec<usize>| {
            let formulas = positions.iter().map(|&position| members.formulas[position]).collect();
            let conditions = positions.iter().map(|&position| members.conditions[position].clone()).collect();
            (positions, Members { conditions, ..self.count_over(formulas, &members.context, members.unbound) })
        };
        if kinds.len() > 1 { kinds.into_values().map(class).collect() } else { Vec::new() }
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
            // The statement fixes its constants, but not its own variables.
            Some(statement) if given.contains(&statement) => {
                let own = members.instance.iter().filter(|&&var| !self.scope.is_parameter(var));
                as_patterns([&statement].into_iter().chain(own))
            }
            _ => as_patterns(&members.instance),
        };
        let key = Atom { relation: self.predicates.helper(args.len() + 1), args };
        for (position, condition) in members.conditions.iter().enumerate() {
            let mut head = key.clone();
            head.args.push(self.position(position)?);
            self.emit(head, joined(&members.context, condition), members.unbound)?;
        }
        Ok(members.counted.insert(key).clone())
    }
}

/// Every way to take `needed` members from classes of these sizes, as pairs of a class and how many
/// it gives. There is none to use if there are no classes, or too many ways.
fn shares(needed: usize, sizes: &[usize]) -> Option<Vec<Vec<(usize, usize)>>> {
    if sizes.is_empty() {
        return None;
    }
    // Each share so far, with how many members it still lacks.
    let mut partial = vec![(needed, Vec::new())];
    let mut left: usize = sizes.iter().sum();
    for (class, &size) in sizes.iter().enumerate() {
        left -= size;
        for (missing, share) in std::mem::take(&mut partial) {
            for taken in missing.saturating_sub(left)..=missing.min(size) {
                if partial.len() == MOST_SHARES {
                    return None;
                }
                let mut share = share.clone();
                if taken > 0 {
                    share.push((class, taken));
                }
                partial.push((missing - taken, share));
            }
        }
    }
    Some(partial.into_iter().map(|(_, share)| share).collect())
}

fn subsets(conditions: &[&Body], size: usize) -> Vec<Body> {
    let mut picked: Vec<usize> = (0..size).collect();
    let mut all = Vec::new();
    loop {
        all.push(picked.iter().flat_map(|&position| conditions[position].iter().cloned()).collect());
        let Some(slot) = (0..size).rfind(|&slot| picked[slot] < conditions.len() - size + slot) else { return all };
        let next = picked[slot] + 1;
        for (position, value) in picked[slot..].iter_mut().zip(next..) {
            *position = value;
        }
    }
}

/// Every way to take one alternative from each side.
pub(super) fn both(left: &[Body], right: &[Body]) -> Vec<Body> {
    left.iter().flat_map(|first| right.iter().map(move |second| joined(first, second))).collect()
}

/// The variables that a body's atoms can list, with no value from elsewhere.
pub(super) fn listed_vars(body: &[Literal]) -> Vars {
    let atoms = body.iter().filter(|literal| matches!(literal, Literal::Atom(_)));
    vars_of(atoms.flat_map(Literal::patterns))
}
