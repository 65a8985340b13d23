//! The predicates of the networks' events. Each world has those as facts, so rules may use them.

use hashbrown::HashSet;

use super::definitions::Definitions;
use super::summary::Signs;
use crate::compile::{Key, Name, Pattern, split_atom};
use crate::context::{Context, Environment};
use crate::term::{Form, TermId, Terms};

/// Defines the first arguments of all that procedures with ground programs read.
pub(super) fn define(definitions: &mut Definitions, context: &Context, env: &Environment) {
    let (predicates, terms) = (&context.program().predicates, &env.terms);
    let signatures = env.registry.procedures().iter().map(|attached| &attached.signature);
    let mut events = HashSet::new();
    for (name, arity) in signatures.filter(|signature| signature.grounds).flat_map(|signature| &signature.reads) {
        let Some(name) = terms.find_text(name).filter(|_| *arity > 0) else { continue };
        let key = Key::positive(Name::User(name), *arity);
        for id in [Some(key), key.of_sets()].into_iter().flatten().filter_map(|key| predicates.find(key)) {
            let stated = context.fact_cells(id).into_iter().step_by(predicates[id].key.arity);
            events.extend(stated.filter_map(|event| predicate_of(event, terms)));
            events.extend(predicates[id].clauses.iter().filter_map(|clause| match &clause.head.args[0] {
                &Pattern::Const(event) => predicate_of(event, terms),
                Pattern::Compound(Form::Apply, parts, _) if let [Pattern::Const(name), rest @ ..] = &parts[..] => {
                    Some((*name, rest.len()))
                }
                _ => None,
            }));
        }
    }
    for (name, arity) in events {
        if let Some(name) = terms.get(name).as_symbol() {
            definitions.entry(name, arity).signs = Signs::BOTH;
        }
    }
}

fn predicate_of(event: TermId, terms: &Terms) -> Option<(TermId, usize)> {
    let (Key { name: Name::User(name), arity, .. }, _) = split_atom(terms, event) else { return None };
    Some((name, arity))
}
