//! The tables and the rules that questions have led to so far.

use hashbrown::HashMap;

use super::rule::Rule;
use super::tables::{Role, TableId, TableSpec};
use crate::compile::ir::{Best, Key, PredicateId};

#[derive(Default)]
pub(crate) struct LogicalProgram {
    pub tables: Vec<TableSpec>,
    pub rules: Vec<Rule>,
    /// The kept tables in which a cycle that improves a value once improves it for ever.
    pub may_cycle: Vec<TableId>,
    /// The key of each predicate that has a table here.
    pub keys: HashMap<PredicateId, Key>,
}

impl LogicalProgram {
    /// What is known of a derived table.
    pub fn spec(&self, table: TableId) -> Option<&TableSpec> {
        match table {
            TableId::Facts(_) => None,
            TableId::Derived(number) => Some(&self.tables[number]),
        }
    }

    /// Whether a table holds demands. Those are never taken back, since a spare one does no harm.
    pub fn is_magic(&self, table: TableId) -> bool {
        self.spec(table).is_some_and(|spec| matches!(spec.role, Role::Magic(_)))
    }

    /// Whether a table keeps only the rows that improve on their last column.
    pub fn is_subsumptive(&self, table: TableId) -> bool {
        self.best(table).is_some()
    }

    /// Which rows such a table keeps.
    pub fn best(&self, table: TableId) -> Option<Best> {
        self.spec(table)?.best
    }

    pub fn arity(&self, table: TableId) -> usize {
        match table {
            TableId::Facts(predicate) => self.keys[&predicate].arity,
            TableId::Derived(number) => self.tables[number].arity,
        }
    }

    pub fn add_table(&mut self, spec: TableSpec) -> TableId {
        self.tables.push(spec);
        TableId::Derived(self.tables.len() - 1)
    }

    pub fn add_rule(&mut self, mut rule: Rule) {
        rule.add_unit_columns();
        rule.flatten();
        self.rules.push(rule);
    }
}
