//! A recursion through a fold, a level at a time: each key after all those whose rows it needs in full.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::ground::Ground;
use crate::compile::{Name, Outline, PredicateId, Program, Settlement, graph};
use crate::diagnostic::{Code, Error, Result};
use crate::eval::evaluator::Evaluator;
use crate::eval::evaluator::adjacency::Adjacency;
use crate::eval::evaluator::components::Components;
use crate::eval::fault::Fault;
use crate::term::{TermId, Terms};

/// The most facts that the error for a cycle shows.
const MOST_SHOWN: usize = 12;

/// The atom that another needs, and the instance that needs it in full, if any does.
type Need = (u32, Option<u32>);

#[derive(Clone, Copy)]
enum Level {
    /// The most folds on a way down from it.
    Height(u32),
    /// It rests on a cycle on which this instance needs this atom in full.
    Cyclic { instance: u32, atom: u32 },
}

pub(super) struct Levels {
    needs: Adjacency<Need>,
    levels: Vec<Option<Level>>,
}

impl Levels {
    pub fn of(ground: &Ground, outline: &Outline) -> Self {
        let needs = (0..).zip(&ground.instances).flat_map(|(number, &instance)| {
            ground
                .links(instance, outline)
                .map(move |(atom, link)| (instance.head, (atom, link.through.map(|_| number))))
        });
        let needs = Adjacency::new(ground.atoms().len(), needs);
        let mut levels = vec![None; ground.atoms().len()];
        let needed = |atom| needs.of(atom).iter().map(|need| need.0);
        Components::new(levels.len()).search(ground.atoms(), needed, |members| {
            let mut own = Level::Height(0);
            for &(atom, in_full) in members.iter().flat_map(|&member| needs.of(member)) {
                own = match (own, levels[atom as usize], in_full) {
                    (_, None, Some(instance)) => Level::Cyclic { instance, atom },
                    (Level::Height(height), Some(Level::Height(below)), _) => {
                        Level::Height(height.max(below + u32::from(in_full.is_some())))
                    }
                    (Level::Height(_), Some(cyclic), _) => cyclic,
                    _ => own,
                };
            }
            for &member in members {
                levels[member as usize] = Some(own);
            }
        });
        Self { needs, levels }
    }

    pub fn first_cyclic(&self) -> Option<u32> {
        self.levels.iter().position(|level| matches!(level, Some(Level::Cyclic { .. }))).map(|atom| atom as u32)
    }

    /// The error that shows the cycle on which an atom rests.
    pub fn cycle_error(
        &self,
        atom: u32,
        ground: &Ground,
        outline: &Outline,
        program: &Program,
        terms: &mut Terms,
    ) -> Result<Error> {
        let Some(Level::Cyclic { instance, atom }) = self.levels[atom as usize] else { return Ok(Error::cancelled()) };
        let instance = ground.instances[instance as usize];
        let mut path = graph::path(atom, instance.head, |atom| self.needs.of(atom).iter().map(|need| need.0));
        path.retain(|&atom| matches!(program.predicates[ground.atom(atom).0].key.name, Name::User(_)));
        let mut facts = Vec::new();
        for &atom in path.last().into_iter().chain(path.iter().take(MOST_SHOWN)) {
            let (predicate, key) = ground.atom(atom);
            let shown = |(&cell, &is_left_out): (&TermId, &bool)| if is_left_out { TermId::HOLE } else { cell };
            let row: Vec<TermId> = key.iter().zip(&outline.masks[&predicate]).map(shown).collect();
            let fact = program.predicates[predicate].key.fact(&row, terms)?;
            facts.push(terms.get(fact).to_string());
        }
        let mut cycle = match &facts[..] {
            [first, rest @ ..] => format!("{first} needs {}", rest.join(", which needs ")),
            [] => "the rule needs its own consequent".to_owned(),
        };
        if path.len() > MOST_SHOWN {
            cycle += &format!(", and so on through {} facts in all", path.len());
        }
        let mut links = ground.links(instance, outline);
        let through = links.find_map(|(own, link)| link.through.filter(|_| own == atom)).unwrap_or_default();
        Ok(Error::new(Code::UNSTRATIFIED, format!("the data have a cycle through `{through}`: {cycle}"))
            .at(outline.sources[instance.source as usize].site.clone(), "")
            .with_hint("a recursion with a fold needs data with no such cycle; for the best value around one, use `keep-min` or `keep-max`"))
    }
}

impl Evaluator {
    /// Copies the rows of each key that has a level, once those of all lower levels are there.
    pub(super) fn fold_by_levels(
        &mut self,
        ground: &Ground,
        levels: &Levels,
        settlement: &Arc<Settlement>,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<(), Fault> {
        let mut batches: BTreeMap<(u32, PredicateId), Vec<u32>> = BTreeMap::new();
        for atom in ground.atoms() {
            let (predicate, key) = ground.atom(atom);
            if let Some(Level::Height(height)) = levels.levels[atom as usize]
                && settlement.copies.contains_key(&predicate)
                && settlement.misses.as_ref().is_none_or(|misses| misses.settle((predicate, key.into())))
            {
                batches.entry((height, predicate)).or_default().push(atom);
            }
        }
        // What these queries report beyond their own keys is no question's need.
        let incomplete = &mut program.recursions.incomplete;
        let position = incomplete.iter().position(|other| Arc::ptr_eq(other, settlement));
        incomplete.retain(|other| !Arc::ptr_eq(other, settlement));
        for ((_, predicate), atoms) in batches {
            let copy = settlement.copies[&predicate];
            let known: Vec<bool> =
                settlement.outline.masks[&predicate].iter().map(|is_left_out| !is_left_out).collect();
            let keys = atoms.iter().map(|&atom| ground.atom(atom).1);
            let rows = self.rows_with_keys(predicate, &known, keys.clone(), program, terms)?;
            if let Some(trial) = copy.trial {
                self.rows_with_keys(trial, &known, keys, program, terms)?;
            }
            program.store_settled(copy.rows, &rows);
            for &atom in &atoms {
                program.store_settled(copy.beside, ground.cells(atom));
            }
        }
        if let Some(position) = position {
            program.recursions.incomplete.insert(position, Arc::clone(settlement));
            program.recursions.forget_misses();
            self.reset();
        }
        Ok(())
    }
}
