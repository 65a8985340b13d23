//! How many values some variables of a body take.

use crate::compile::analysis::Analysis;
use crate::compile::env::CompileEnv;
use crate::compile::ir::{Atom, Literal, Vars, range_width, vars_of};
use crate::compile::logical::TableId;

#[derive(Clone, Copy)]
pub(super) struct Count {
    /// A bound that holds however uneven the data is, but for the errors of a sample.
    pub most: usize,
    /// This leaves out rare values, if a few others fill most of the rows.
    pub likely: usize,
}

impl Count {
    pub const UNKNOWN: Self = Self::exactly(usize::MAX);

    const fn exactly(count: usize) -> Self {
        Self { most: count, likely: count }
    }

    fn min(self, other: Self) -> Self {
        Self { most: self.most.min(other.most), likely: self.likely.min(other.likely) }
    }

    fn times(self, other: Self) -> Self {
        Self { most: self.most.saturating_mul(other.most), likely: self.likely.saturating_mul(other.likely) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Estimator<'a> {
    pub analysis: &'a Analysis,
    pub env: CompileEnv<'a>,
}

impl Estimator<'_> {
    /// The combinations of values that `vars` take in `body`, for each one that the `known` variables have.
    pub fn values<'l>(self, vars: &Vars, known: &Vars, body: impl Iterator<Item = &'l Literal> + Clone) -> Count {
        let in_one_literal = |vars: &Vars| {
            let covering = body.clone().filter(|literal| vars.is_subset(&literal.vars()));
            covering.map(|literal| self.in_literal(vars, known, literal)).fold(Count::UNKNOWN, Count::min)
        };
        let vars = vars - known;
        let each = vars.iter().map(|&var| in_one_literal(&Vars::from([var])));
        let product = each.fold(Count::exactly(1), Count::times);
        if vars.len() > 1 { product.min(in_one_literal(&vars)) } else { product }
    }

    fn in_literal(self, vars: &Vars, known: &Vars, literal: &Literal) -> Count {
        let Literal::Atom(atom) = literal else {
            return range_width(literal, self.env.terms).map_or(Count::UNKNOWN, Count::exactly);
        };
        if !self.env.predicates.is_derived(atom.relation) {
            return self.in_facts(vars, known, atom);
        }
        let traits = self.analysis.of(atom.relation);
        if traits.rests_on_recursion || !traits.is_bounded_and_total() {
            return Count::UNKNOWN;
        }
        // A join may give far more rows than its estimate, but no more values than there are below it.
        let is_copied = !traits.invents && vars.len() == 1;
        let most = if is_copied { traits.largest } else { traits.largest.saturating_mul(traits.largest) };
        Count { most, likely: traits.rows }
    }

    /// The same for the stored facts that an atom matches.
    pub fn in_facts(self, vars: &Vars, known: &Vars, atom: &Atom) -> Count {
        let facts = TableId::Facts(self.env.predicates.store_of(atom.relation));
        let rows_for = |is_key: &dyn Fn(usize) -> bool| {
            let key: Vec<usize> = (0..atom.args.len()).filter(|&column| is_key(column)).collect();
            self.env.statistics.fan_out(facts, &key)
        };
        let is_known = |column: usize| atom.args[column].is_known(known);
        let most = rows_for(&is_known);
        let repeats = rows_for(&|column| is_known(column) || !vars_of([&atom.args[column]]).is_disjoint(vars));
        Count { most, likely: most.div_ceil(repeats.max(1)) }
    }
}
