//! Solves a body's comparisons for one unknown: `Diff(t,s,d), Less(d,3)` puts `t` below the `u` of `Diff(u,s,3)`.

use super::clause::Literal;
use super::dataflow::{CallKind, call_kind};
use super::limit::{Limit, Side};
use super::pattern::{Pattern, Vars, fresh_var, vars_of};
use crate::procedure::Signature;

/// A limit is followed back through at most this many calls.
const MOST_LINKS: usize = 4;

/// A limit that one comparison puts on a column.
pub(crate) struct Solution<R> {
    pub limit: Limit<Pattern>,
    /// The calls that compute the limit's value, in order. Where one has no answer, the body has none.
    pub calls: Vec<Literal<R>>,
    /// The comparison's position, and the number of the ascending pair in it.
    pub test: (usize, usize),
    /// The positions of the calls that lead from the column to the comparison.
    pub links: Vec<usize>,
    /// The variables that those compute.
    pub through: Vars,
}

impl<R: Copy> Solution<R> {
    /// Whether the limit is the same whatever values the known variables have.
    pub fn is_constant(&self) -> bool {
        let vars: Vars = self.calls.iter().flat_map(Literal::vars).chain(vars_of([&self.limit.value])).collect();
        vars.len() == self.calls.len()
    }
}

/// Some literals, and the variables that have values.
pub(crate) struct Inequalities<'a, R> {
    pub literals: Vec<&'a Literal<R>>,
    pub known: &'a Vars,
}

impl<R: Copy> Inequalities<'_, R> {
    /// The limits on a `column` that holds `unknown`. The values that must be computed get fresh variables.
    pub fn solve(&self, column: usize, unknown: &Pattern, var_count: &mut usize) -> Vec<Solution<R>> {
        self.follow(column, unknown, &mut Vec::new(), var_count)
    }

    fn follow(
        &self,
        column: usize,
        unknown: &Pattern,
        path: &mut Vec<usize>,
        var_count: &mut usize,
    ) -> Vec<Solution<R>> {
        let mut solutions = Vec::new();
        for (position, literal) in self.literals.iter().enumerate() {
            let Literal::Call { attached, args, denied, .. } = literal else { continue };
            if !args.contains(unknown) || path.contains(&position) {
                continue;
            }
            let signature = &attached.signature;
            for (number, ([lower, upper], is_strict)) in ascending_pairs(signature, *denied).enumerate() {
                let is_upper = args[lower] == *unknown;
                let (own, other) = if is_upper { (lower, upper) } else { (upper, lower) };
                if args[own] == *unknown && args[other].is_known(self.known) {
                    let side = Side::new(is_upper, is_strict);
                    let value = args[other].clone();
                    solutions.push(Solution {
                        limit: Limit { column, side, value, is_comparison: signature.only_compares },
                        calls: Vec::new(),
                        test: (position, number),
                        links: Vec::new(),
                        through: Vars::new(),
                    });
                }
            }
            let Some(link) = self.link(literal, unknown).filter(|_| path.len() < MOST_LINKS) else { continue };
            path.push(position);
            for mut solution in self.follow(column, &args[link.output], path, var_count) {
                if !solution.limit.is_comparison {
                    continue;
                }
                let value = Pattern::from(fresh_var(var_count));
                let mut inverse = Literal::clone(literal);
                *inverse.patterns_mut()[link.input] = value.clone();
                *inverse.patterns_mut()[link.output] = std::mem::replace(&mut solution.limit.value, value);
                let side = solution.limit.side;
                solution.limit.side = Side::new(side.is_upper() == link.rises, side.is_strict());
                solution.calls.push(inverse);
                solution.links.push(position);
                solution.through.extend(vars_of([&args[link.output]]));
                solutions.push(solution);
            }
            path.pop();
        }
        solutions
    }

    /// How a call ties `unknown` to one other unknown, if each fixes the other and they move strictly together or apart.
    pub fn link(&self, literal: &Literal<R>, unknown: &Pattern) -> Option<Link> {
        let Literal::Call { attached, args, denied: false, .. } = literal else { return None };
        let signature = &attached.signature;
        if !signature.takes_all_numbers || !signature.never_fails {
            return None;
        }
        let open: Vec<usize> = (0..args.len()).filter(|&at| !args[at].is_known(self.known)).collect();
        let [first, second] = open[..] else { return None };
        let (input, output) = if args[first] == *unknown { (first, second) } else { (second, first) };
        if args[input] != *unknown {
            return None;
        }
        let fixes_the_other = |at: usize| {
            let given = self.known | &vars_of([&args[at]]);
            matches!(args[at], Pattern::Var(_, false)) && call_kind(literal, &given) == Some(CallKind::Function)
        };
        let slope = signature.slope_between(input, output)?;
        let is_exact = slope.is_strict && slope.factors.is_empty() && fixes_the_other(input) && fixes_the_other(output);
        is_exact.then_some(Link { input, output, rises: slope.rises })
    }
}

/// Two positions in a call, and whether the argument at one rises with that at the other.
pub(crate) struct Link {
    input: usize,
    pub output: usize,
    pub rises: bool,
}

/// The pairs that are in order where a call holds. A plain comparison that is false has its two the other way round.
fn ascending_pairs(signature: &Signature, denied: bool) -> impl Iterator<Item = ([usize; 2], bool)> {
    let can_be_reversed = signature.only_compares && signature.ascending.len() == 1;
    signature.ascending.iter().filter_map(move |&([lower, upper], is_strict)| match denied {
        false => Some(([lower, upper], is_strict)),
        true => can_be_reversed.then_some(([upper, lower], !is_strict)),
    })
}
