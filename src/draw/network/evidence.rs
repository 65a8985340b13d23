//! What part each event has in the evidence of a picture.

use hashbrown::{HashMap, HashSet};

use crate::{Form, KnowledgeBase, Result, Value};

/// An event with several parts is shown with the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Soft,
    Observed,
    Intervened,
}

#[derive(Default)]
pub(super) struct Roles {
    events: HashMap<Value, Role>,
    /// In lower case, the columns in which a table's row has a cell.
    columns: HashSet<String>,
}

impl Roles {
    pub fn read(kb: &mut KnowledgeBase, evidence: &Value) -> Result<Self> {
        let mut roles = Self::default();
        let mut members = Vec::new();
        for member in events_in(evidence.clone()) {
            match parts_of(&member) {
                [Value::Text(name), case] if name == "evidenceOf" => {
                    for answer in kb.ask_with("Observed(?case,?formula)", [("case", case)])? {
                        members.extend(events_in(answer.get("formula")?));
                    }
                }
                _ => members.push(member),
            }
        }
        for member in members {
            match parts_of(&member) {
                [Value::Text(name), table, row] if name == "rowOf" => {
                    for answer in kb.ask_with("Cell(?table,?row,?column,_)", [("table", table), ("row", row)])? {
                        roles.columns.insert(lower_case(&answer.get("column")?));
                    }
                }
                [Value::Text(name), action] if name == "do" => roles.add(action, Role::Intervened),
                [Value::Text(name), formula, _, _] if name == "likelihood" => roles.add(formula, Role::Soft),
                _ => roles.add(&member, Role::Observed),
            }
        }
        Ok(roles)
    }

    fn add(&mut self, formula: &Value, role: Role) {
        for event in events_in(formula.clone()) {
            let own = self.events.entry(event).or_insert(role);
            *own = role.max(*own);
        }
    }

    pub fn has_rows(&self) -> bool {
        !self.columns.is_empty()
    }

    pub fn of(&self, event: &Value) -> Option<Role> {
        let name = if let [name, _] = parts_of(event) { name } else { event };
        let is_in_row = self.has_rows() && self.columns.contains(&lower_case(name));
        self.events.get(event).copied().max(is_in_row.then_some(Role::Observed))
    }
}

fn parts_of(term: &Value) -> &[Value] {
    if let Value::Compound(_, parts) = term { parts } else { &[] }
}

fn lower_case(name: &Value) -> String {
    match name {
        Value::Text(text) => text.to_lowercase(),
        other => other.to_string(),
    }
}

/// The events that a formula is about.
pub(super) fn events_in(formula: Value) -> Vec<Value> {
    let mut events = Vec::new();
    let mut pending = vec![formula];
    while let Some(formula) = pending.pop() {
        match formula {
            Value::Not(inner) => pending.push(*inner),
            Value::Compound(form, parts) if form != Form::Apply => pending.extend(parts.into_iter().rev()),
            event => events.push(event),
        }
    }
    events
}
