//! The values of the bound leaves from which a search could find anything.

use super::LinearRecursion;
use crate::compile::env::CompileEnv;
use crate::compile::ir::{Atom, Clause, Derivation, Leaves, Pattern, Premise, Scratch, Target, Vars};
use crate::compile::rewrite::SipsSource;

/// The values for which one rule takes a first step.
pub(in crate::compile::rewrite) struct DomainPart {
    premise: Premise,
    values: Vec<Pattern>,
    var_count: usize,
}

impl DomainPart {
    pub fn into_derivation(self, relation: Scratch) -> Derivation {
        let Self { premise, values, var_count } = self;
        let target = Target::Table(Atom { relation, args: values });
        Derivation { var_count, demand: None, tables: Vec::new(), context: Vars::new(), premise, target }
    }
}

impl LinearRecursion {
    /// The ways to list those values, and perhaps some more, unless a rule needs them given.
    pub fn domain(&self, source: &mut dyn SipsSource, env: CompileEnv<'_>) -> Option<Vec<DomainPart>> {
        let mut parts = Vec::new();
        for rule in &self.rules {
            if rule.head_call.is_some() || rule.member > 0 && self.has_tail_calls() {
                continue;
            }
            let values = rule.leaves.bound.clone();
            let Some(sips) = rule.premise.sips() else {
                parts.push(DomainPart { premise: rule.premise.clone(), values, var_count: rule.var_count });
                continue;
            };
            let clause = Clause { body: sips.literals().cloned().collect(), ..sips.clause.clone() };
            let order = source.order(clause, Leaves { bound: Vec::new(), free: values.clone() }, env)?;
            let var_count = rule.var_count.max(order.clause.var_count);
            parts.push(DomainPart { premise: Premise::Clause(Box::new(order)), values, var_count });
        }
        Some(parts)
    }
}
