//! Plans in the user's own names, for a profile.

use super::physical::{Action, Plan, Probe};
use crate::compile::{Head, Key, LogicalProgram, Name, Role, Rule, TableId, Var};
use crate::term::Terms;

/// A plan as in `path <- new path, edge by y`.
pub(crate) fn describe(plan: &Plan, rule: &Rule, rules: &LogicalProgram, terms: &Terms) -> String {
    let name = |key: Key| {
        let is_record = matches!(key.name, Name::Believed(_) | Name::Alternatives);
        key.describe(terms).unwrap_or_else(|| if is_record { "(connective)" } else { "(helper)" }.to_owned())
    };
    let table = |id| match id {
        TableId::Facts(predicate) => name(rules.keys[&predicate]),
        TableId::Derived(number) => match rules.tables[number].role {
            Role::Answers(predicate) => name(rules.keys[&predicate]),
            Role::Magic(predicate) => format!("(demand for {})", name(rules.keys[&predicate])),
            Role::Supplementary => "(partial join)".to_owned(),
        },
    };
    let named = |var: &Var| terms.get(*rule.origin.as_ref()?.names.get(var.0)?).as_symbol();
    let mut parts = Vec::from_iter(
        plan.source.map(|source| format!("{} {}", if plan.is_delta { "new" } else { "all" }, table(source))),
    );
    for step in &plan.steps {
        let given: Vec<&str> = step.given.iter().filter_map(named).collect();
        let by = if given.is_empty() { String::new() } else { format!(" by {}", given.join(" ")) };
        let probed = |probe: &Probe| table(probe.table);
        parts.push(match &step.action {
            Action::Join { probe, within: Some(_) } => format!("range of {}{by}", probed(probe)),
            Action::Join { probe, .. } if probe.key.is_empty() => format!("times all {}", probed(probe)),
            Action::Join { probe, .. } => format!("{}{by}", probed(probe)),
            Action::Intersect(probes) => {
                format!("intersect {}", probes.iter().map(probed).collect::<Vec<_>>().join(" with "))
            }
            Action::Exists { probe, wanted } => {
                format!("{} {}{by}", if *wanted { "check" } else { "check no" }, probed(probe))
            }
            Action::Tally { at_least, .. } => format!("count to {at_least}"),
            Action::Fold { fold, .. } => format!("{}{by}", fold.name()),
            Action::RangeFold { within, .. } => {
                format!("{} of a range{by}", within.order.fold.map_or("fold", |fold| fold.name()))
            }
            Action::Call { call, .. } => format!("call {}", call.attached.signature.name),
            Action::Copy | Action::Differ(..) | Action::Match(..) | Action::Build { .. } => continue,
        });
    }
    let head = if let Head::Table(head) = &rule.head { table(head.relation) } else { "(error)".to_owned() };
    if parts.is_empty() { head } else { format!("{head} <- {}", parts.join(", ")) }
}
