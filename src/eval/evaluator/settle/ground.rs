//! A recursion's ground program: its atoms, and for each instance of a clause, the atoms that it links.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use crate::compile::{Goals, Link, Outline, PredicateId, Program, Row, Source};
use crate::diagnostic::{Code, Error, Result};
use crate::eval::evaluator::budget::Budget;
use crate::eval::evaluator::{Evaluator, Requests};
use crate::eval::fault::Fault;
use crate::limits::raising;
use crate::term::{TermId, Terms, row_width};
use crate::watch::Watch;

/// About what an atom or a link takes, here and while it is being decided.
const NODE_BYTES: usize = 64;

#[derive(Clone, Copy)]
struct Atom {
    predicate: u32,
    arity: u32,
    start: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Instance {
    pub head: u32,
    /// The position of its source in the outline.
    pub source: u32,
    first_link: usize,
}

#[derive(Default)]
pub(super) struct Ground {
    atoms: Vec<Atom>,
    /// The atoms' rows. One of no columns has a zero, as it has in a table.
    cells: Vec<TermId>,
    /// Each atom's number, with its hash.
    numbers: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
    /// The atoms that are stated facts.
    pub facts: Vec<u32>,
    pub instances: Vec<Instance>,
    links: Vec<u32>,
}

/// The hash that the table takes, from the half that is kept.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Ground {
    pub fn atoms(&self) -> Range<u32> {
        0..self.atoms.len() as u32
    }

    pub fn atom(&self, number: u32) -> (PredicateId, &[TermId]) {
        let Atom { predicate, arity, start } = self.atoms[number as usize];
        (PredicateId(predicate as usize), &self.cells[start..][..arity as usize])
    }

    /// An atom's row, as a table stores it.
    pub fn cells(&self, number: u32) -> &[TermId] {
        let Atom { arity, start, .. } = self.atoms[number as usize];
        &self.cells[start..][..row_width(arity as usize)]
    }

    /// The atom for each of an instance's links.
    pub fn links<'a>(
        &'a self,
        instance: Instance,
        outline: &'a Outline,
    ) -> impl Iterator<Item = (u32, &'a Link)> + Clone {
        self.links[instance.first_link..].iter().copied().zip(&outline.sources[instance.source as usize].links)
    }

    fn number(&mut self, predicate: PredicateId, row: &[TermId]) -> u32 {
        let hash = self.hasher.hash_one((predicate, row)) as u32;
        let is_it = |&(own, number): &(u32, u32)| own == hash && self.atom(number) == (predicate, row);
        if let Some(&(_, number)) = self.numbers.find(spread(hash), is_it) {
            return number;
        }
        let number = self.atoms.len() as u32;
        self.atoms.push(Atom { predicate: predicate.0 as u32, arity: row.len() as u32, start: self.cells.len() });
        self.cells.extend(if row.is_empty() { &[TermId(0)] } else { row });
        self.numbers.insert_unique(spread(hash), (hash, number), |&(hash, _)| spread(hash));
        number
    }

    /// Adds a source's rows, which lie end to end.
    fn add(&mut self, number: usize, outline: &Outline, cells: &[TermId], watch: &Watch) -> Result<()> {
        let Source { head, links, .. } = &outline.sources[number];
        let arity = outline.masks[head].len();
        let rows = cells.chunks_exact(row_width(arity + links.iter().map(|link| link.arity).sum::<usize>()));
        let nodes = self.atoms.len() + self.instances.len() + self.links.len() + rows.len() * (2 + 2 * links.len());
        if nodes >= u32::MAX as usize {
            return Err(Error::new(
                Code::SIZE_LIMIT,
                "a recursion through `unproven` or a fold has too many instances",
            ));
        }
        watch.check_room(nodes * NODE_BYTES)?;
        for row in rows {
            let (key, mut rest) = row.split_at(arity);
            let head = self.number(*head, key);
            self.instances.push(Instance { head, source: number as u32, first_link: self.links.len() });
            for link in links {
                let (key, later) = rest.split_at(link.arity);
                let atom = self.number(link.predicate, key);
                self.links.push(atom);
                rest = later;
            }
        }
        Ok(())
    }
}

impl Evaluator {
    /// All of a recursion's ground program, if that can be listed.
    pub(super) fn list_ground(
        &mut self,
        outline: &Outline,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<Option<Ground>, Fault> {
        self.take_changes(program, terms)?;
        let mut is_bounded = |source: &Source| self.judge(source.instances, program, terms, Goals::is_bounded);
        // Only a listing can find a fold's own groups, so that is tried even if it may not end.
        if !outline.has_open_groups && !outline.sources.iter().all(&mut is_bounded) {
            return Ok(None);
        }
        let mut ground = Ground::default();
        for (number, source) in outline.sources.iter().enumerate() {
            if outline.unlisted.contains(&source.head) {
                // A rule outside the recursion may ask the helper about keys that none inside does.
                if source.links.iter().any(|link| link.through.is_some()) {
                    return Ok(None);
                }
                continue;
            }
            let listed = self
                .list_first_order(source.instances, program, terms)
                .and_then(|found| Ok(if found.is_partial { None } else { Some(found.rows()?) }));
            match listed {
                Ok(Some(cells)) => ground.add(number, outline, &cells, self.watch())?,
                Err(fault) if fault.error.is_shortage() || self.watch().check().is_err() => return Err(fault),
                // What a question needs of it may still be finite, and free of the fault.
                Ok(None) | Err(_) => {
                    self.reset();
                    return Ok(None);
                }
            }
        }
        for &member in outline.members.iter().filter(|_| outline.is_well_founded) {
            let arity = outline.masks[&member].len();
            for row in self.facts(member, &[]).chunks_exact(row_width(arity)) {
                let atom = ground.number(member, &row[..arity]);
                ground.facts.push(atom);
            }
        }
        if !outline.unlisted.is_empty() {
            self.follow(&mut ground, |predicate| outline.unlisted.contains(&predicate), outline, program, terms)?;
        }
        Ok(Some(ground))
    }

    /// The part of the ground program that these keys depend on.
    pub(super) fn ground_from(
        &mut self,
        keys: &[(PredicateId, Row)],
        outline: &Outline,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<Ground, Fault> {
        let mut ground = Ground::default();
        for (predicate, row) in keys {
            ground.number(*predicate, row);
        }
        self.follow(&mut ground, |_| true, outline, program, terms)?;
        ground.facts = ground.atoms().filter(|&atom| self.stored(ground.atom(atom).0)(ground.cells(atom))).collect();
        Ok(ground)
    }

    /// Adds the instances of each atom that `is_wanted`, and of those that these link, a level at a time.
    fn follow(
        &mut self,
        ground: &mut Ground,
        is_wanted: impl Fn(PredicateId) -> bool,
        outline: &Outline,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<(), Fault> {
        let mut followed = 0;
        let mut depth = 0;
        while followed < ground.atoms().end {
            let mut level: HashMap<PredicateId, Vec<u32>> = HashMap::new();
            for atom in (followed..ground.atoms().end).filter(|&atom| is_wanted(ground.atom(atom).0)) {
                level.entry(ground.atom(atom).0).or_default().push(atom);
            }
            followed = ground.atoms().end;
            depth += 1;
            for (number, source) in outline.sources.iter().enumerate() {
                let Some(atoms) = level.get(&source.head) else { continue };
                self.check_depth(depth, source)?;
                let known = vec![true; outline.masks[&source.head].len()];
                let keys = atoms.iter().map(|&atom| ground.atom(atom).1);
                let cells = self.rows_with_keys(source.instances, &known, keys, program, terms)?;
                ground.add(number, outline, &cells, self.watch())?;
            }
        }
        Ok(())
    }

    fn check_depth(&self, depth: usize, source: &Source) -> Result<()> {
        let allowed = self.fixpoint.allowed_rounds();
        if depth <= allowed {
            return Ok(());
        }
        let message = format!("a recursion is still growing after the limit of {allowed} rounds");
        Err(Error::new(Code::ENDLESS_RECURSION, message)
            .at(source.site.clone(), "")
            .with_hint(format!("if it never ends, bound the rule; if it does, {}", raising("rounds"))))
    }

    /// All rows of a predicate that agree with one of the `keys` in the columns that are `known`, which are its first.
    pub(super) fn rows_with_keys<'k>(
        &mut self,
        predicate: PredicateId,
        known: &[bool],
        keys: impl Iterator<Item = &'k [TermId]>,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<Vec<TermId>, Fault> {
        let arity = program.predicates[predicate].key.arity;
        let known: Vec<bool> = (0..arity).map(|column| known.get(column) == Some(&true)).collect();
        let request = |key: &'k [TermId]| {
            known.iter().enumerate().map(move |(at, &is_known)| if is_known { key[at] } else { TermId::HOLE })
        };
        let arguments: Vec<TermId> = keys.flat_map(request).collect();
        let requests = Requests { predicate, known: &known, arguments: arguments.clone() };
        let found = self.work(requests, Budget::default(), program, terms)?;
        Ok(Requests { predicate, known: &known, arguments }
            .each()
            .flat_map(|request| found.rows_for(request))
            .collect())
    }
}
