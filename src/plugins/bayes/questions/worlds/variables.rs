//! The networks' variables in a program. Rows over derived atoms become cases, since only the worlds can tell whether
//! just one of them applies.

use std::collections::BTreeMap;
use std::sync::Arc;

use belfrog::procedure::{Failure, TermId};
use belfrog::{Stop, Term};
use hashbrown::HashSet;

use super::program::{Distribution, Vertex};
use super::translate::{Placed, Role, Translator};
use crate::plugins::bayes::circuit::Signal;
use crate::plugins::bayes::codes;
use crate::plugins::bayes::distribution::{self, Shares};
use crate::plugins::bayes::inference::{Wide, certain_state};
use crate::plugins::bayes::network::beliefs::{check_no_prior, root_prior};
use crate::plugins::bayes::network::facts::{Row, cite_rows};
use crate::plugins::bayes::network::prior::{imbalance, probability};
use crate::plugins::interrupt::poll;
use crate::plugins::pending::Pending;

/// The rows that have one condition, and the distribution that they state.
type Case = (Row, distribution::Distribution);

/// An event with rows over derived atoms, and what must hold of their conditions.
pub struct Conditions {
    pub event: TermId,
    pub conditions: Vec<Signal>,
    pub any: Signal,
    pub several: Signal,
}

impl<'a> Translator<'_, 'a> {
    /// Adds the variables, which come after their parents in tables.
    pub fn add_variables(&mut self, variables: &[usize], untabled: &HashSet<usize>) -> Result<Vec<Conditions>, Stop> {
        let mut pending = Pending::default();
        let mut with_cases = Vec::new();
        for (step, &index) in variables.iter().enumerate() {
            poll(self.call, step)?;
            let family = self.network.family(index).cloned();
            let has_derived_parent = family
                .as_ref()
                .is_some_and(|family| family.parents.iter().any(|parent| self.reach.derived.contains(parent)));
            let (distribution, vague) = if let Some(&state) = self.interventions.states.get(&index) {
                (Distribution::Prior(certain_state(self.network.variable(index).states(), state)), Box::default())
            } else if has_derived_parent || untabled.contains(&index) {
                let cases = self.cases(index)?;
                let vague = cases[0].1.vague.clone();
                with_cases.push((index, cases));
                (Distribution::Cases(Vec::new()), vague)
            } else if let Some(family) = family {
                check_no_prior(self.call, self.network, index)?;
                (Distribution::Table(Arc::clone(&family.table), Vec::new()), family.table.vague())
            } else {
                let Some(prior) = pending.ready(root_prior(self.call, self.network, index))? else { continue };
                (Distribution::Prior(wide(&prior.shares).into()), prior.vague)
            };
            let name = self.network.variable(index).names[0];
            let vertex = self.program.add(Vertex::Variable(Box::new(distribution)), Some(name)).node();
            self.variables.insert(index, Placed { vertex, vague });
        }
        pending.finish()?;
        for &index in variables {
            self.add_parents(index)?;
        }
        with_cases.into_iter().map(|(index, cases)| self.add_cases(index, cases)).collect()
    }

    fn add_parents(&mut self, index: usize) -> Result<(), Stop> {
        let Vertex::Variable(distribution) = &mut self.program.vertices[self.variables[&index].vertex] else {
            return Ok(());
        };
        let (Distribution::Table(_, parents), Some(family)) = (&mut **distribution, self.network.family(index)) else {
            return Ok(());
        };
        let is_vague = |&&(slot, state): &&(usize, u32)| self.variables[&family.parents[slot]].vague.contains(&state);
        if let Some(&(slot, state)) = family.table.mentioned.iter().find(is_vague) {
            return Err(self.network.unbelieved(self.call, index, family.parents[slot], state as usize));
        }
        parents.extend(family.parents.iter().map(|parent| self.variables[parent].vertex));
        Ok(())
    }

    /// A variable's rows by their conditions. Each condition must give the same states their probabilities.
    fn cases(&mut self, index: usize) -> Result<Vec<Case>, Stop> {
        let priors = self.network.priors(self.call, index)?.to_vec();
        let (call, network) = (&*self.call, &*self.network);
        let variable = network.variable(index);
        let mut by_condition: BTreeMap<(Term<'a>, Option<Term<'a>>), Vec<Row>> = BTreeMap::new();
        for row in &variable.rows {
            by_condition.entry((call.term(row.given.0), row.given.1.map(|id| call.term(id)))).or_default().push(*row);
        }
        let states = |rows: &[Row]| -> HashSet<u32> {
            rows.iter().filter_map(|row| Some(network.place(row.event)?.1.state)).collect()
        };
        let with_rows = states(&variable.rows);
        let event = call.term(variable.rows[0].event);
        if priors.iter().any(|prior| variable.states() == 2 || with_rows.contains(&prior.literal.state)) {
            let message = format!("{event} has two beliefs: a prior, and one from rows");
            return Err(cite_rows(Failure::coded(codes::INVALID_PROBABILITY, message), event.id()).into());
        }
        let mut cases = Vec::new();
        for ((condition, _), rows) in by_condition {
            if variable.states() > 2 && states(&rows) != with_rows {
                let message = format!("not all of {} have a row for the case {condition}", variable.describe(call));
                let hint = "where rules derive a parent, the states of a variable need rows with the same conditions";
                return Err(rows[0].cite(Failure::coded(codes::INVALID_ROWS, message).with_hint(hint)).into());
            }
            let mut stated = Vec::new();
            for (event, value) in rows
                .iter()
                .map(|row| (row.event, row.probability))
                .chain(priors.iter().map(|prior| (prior.event, prior.value)))
            {
                let value = probability(call, event, value).map_err(|failure| rows[0].cite(failure))?;
                stated.extend(network.place(event).map(|(_, literal)| (literal, value)));
            }
            let distribution = distribution::Distribution::complete(variable.states(), stated).map_err(|fault| {
                rows.iter()
                    .fold(imbalance(call, variable, fault, &format!(" in the case {condition}")), |failure, row| {
                        row.cite(failure)
                    })
            })?;
            cases.push((rows[0], distribution));
        }
        Ok(cases)
    }

    fn add_cases(&mut self, index: usize, cases: Vec<Case>) -> Result<Conditions, Stop> {
        let event = cases[0].0.event;
        let mut translated = Vec::new();
        for (row, distribution) in cases {
            let mut parts = Vec::new();
            for condition in row.conditions() {
                match self.formula(self.call.term(condition), Role::Given)? {
                    Ok(signal) => parts.push(signal),
                    Err(unknown) => {
                        let (parent, literal) = self.network.locate(self.call, unknown)?;
                        return Err(self.network.unbelieved(self.call, index, parent, literal.state as usize));
                    }
                }
            }
            translated.push((self.program.at_least(parts.len(), &parts), wide(&distribution.shares)));
        }
        let conditions: Vec<Signal> = translated.iter().map(|&(condition, _)| condition).collect();
        self.program.vertices[self.variables[&index].vertex] =
            Vertex::Variable(Box::new(Distribution::Cases(translated)));
        let [any, several] = [1, 2].map(|needed| self.program.at_least(needed, &conditions));
        Ok(Conditions { event, conditions, any, several })
    }
}

fn wide(shares: &Shares) -> Vec<Wide> {
    shares.iter().map(Wide::from).collect()
}
