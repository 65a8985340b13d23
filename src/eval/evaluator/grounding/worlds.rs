//! The worlds of a knowledge base: a copy of its program with twins, and an evaluator of its own that shares the facts.

mod export;

use hashbrown::{HashMap, HashSet};

use super::certainty::Presumptions;
use super::graph::{Claim, JustificationGraph};
use super::{Grounder, Purpose};
use crate::compile::{Adornment, Key, Literal, Name, PredicateId, Program, Query, Row, Twins, split_atom};
use crate::diagnostic::{Code, Error, ErrorKind, Result, Site};
use crate::eval::evaluator::Evaluator;
use crate::eval::fault::Fault;
use crate::limits::raising;
use crate::procedure::{AtomId, Detail, GroundProgram, Root, WorldKind};
use crate::term::{TermId, Terms, row_width};

/// A round of a recursion is at most about this many levels of claims, its helpers' included.
const LEVELS_PER_ROUND: usize = 4;

pub(super) struct Worlds {
    pub program: Program,
    pub evaluator: Evaluator,
    pub twins: Twins,
    /// The predicates whose facts name the events.
    sources: Vec<PredicateId>,
    /// The predicates whose twins have all of their clauses, with whether they and their negations are concluded.
    prepared: HashMap<PredicateId, [bool; 2]>,
    pub graph: JustificationGraph,
    /// The number of each draw with several members, by its first member's helper and its key.
    pub draws: HashMap<(PredicateId, Row), u32>,
    pub presumptions: Presumptions,
}

impl Worlds {
    /// The evaluator must have taken the program's changes.
    pub fn of(evaluator: &Evaluator, program: &Program, kind: &WorldKind, detail: Detail, terms: &Terms) -> Self {
        let mut program = program.clone();
        program.unsettle();
        let mut own = evaluator.fork();
        own.fixpoint.runner = evaluator.fixpoint.runner.twin();
        let source = |&(name, arity): &(&str, usize)| {
            program.predicates.find(Key::positive(Name::User(terms.find_text(name)?), arity))
        };
        let sources = kind
            .events
            .iter()
            .filter_map(source)
            .filter(|&id| program.predicates[id].key.arity > 0 && !program.predicates[id].is_empty())
            .collect();
        Self {
            program,
            evaluator: own,
            twins: Twins::new(detail, &kind.cut, terms),
            sources,
            prepared: HashMap::new(),
            graph: JustificationGraph::default(),
            draws: HashMap::new(),
            presumptions: Presumptions::default(),
        }
    }

    pub fn grounder<'a>(
        &'a mut self,
        site: &'a Site,
        terms: &'a mut Terms,
    ) -> (Grounder<'a>, &'a mut JustificationGraph) {
        let Self { program, evaluator, twins, graph, .. } = self;
        (Grounder { program, evaluator, terms, site, purpose: Purpose::Worlds(twins) }, graph)
    }

    /// Has the ground program cover these atoms, which may hold holes.
    pub fn ground(
        &mut self,
        atoms: &[TermId],
        ground: &mut GroundProgram,
        site: &Site,
        terms: &mut Terms,
    ) -> Result<(), Fault> {
        for &atom in atoms {
            let (key, row) = split_atom(terms, atom);
            let mut root = Root { atoms: Default::default(), is_concluded: [false; 2] };
            if matches!(key.name, Name::User(_)) && self.program.predicates.procedure(key).is_none() {
                let original = self.program.predicates.id(key);
                root.is_concluded = self.prepare(original, atoms, site, terms)?;
                let rows =
                    if terms.has_holes(atom) { self.matching_rows(key, &row, site, terms)? } else { vec![row.into()] };
                root.atoms = self.add_roots(original, rows, site, terms).into();
            }
            ground.roots.insert(atom, root);
        }
        self.complete(ground, site, terms)
    }

    /// The rows of a user's predicate that match a pattern, and that some world may have.
    fn matching_rows(
        &mut self,
        key: Key,
        pattern: &[TermId],
        site: &Site,
        terms: &mut Terms,
    ) -> Result<Vec<Row>, Fault> {
        let mut bound = Vec::new();
        let adornments: Vec<_> = pattern.iter().map(|&term| Adornment::of_term(term, terms, &mut bound)).collect();
        let reader = self.program.reader(key, &adornments, site);
        self.prepare(reader, &[], site, terms)?;
        let known = match self.program.predicates[reader].key.name {
            Name::Helper => bound.into_iter().map(Some).chain(pattern.iter().map(|_| None)).collect(),
            _ => pattern.iter().map(|&term| Some(term).filter(|&term| !terms.has_holes(term))).collect(),
        };
        let query = Query { predicate: self.twins.possible(reader), known, columns: Vec::new() };
        let rows = self.rows(&query, None, terms)?;
        self.grounder(site, terms).0.refuse_undecided(&query)?;
        Ok(rows.into_iter().map(|row| row[row.len() - pattern.len()..].into()).collect())
    }

    pub fn rows(&mut self, query: &Query, enough: Option<usize>, terms: &mut Terms) -> Result<Vec<Row>, Fault> {
        if let Some(fault) = self.twins.get(query.predicate).and_then(|twin| twin.fault.clone()) {
            return Err(fault.into());
        }
        let arity = query.known.len();
        let cells = self
            .evaluator
            .solve_first_order(query.predicate, &query.known, enough, &mut self.program, terms)?
            .rows()?;
        Ok(cells.chunks_exact(row_width(arity)).map(|row| row[..arity].into()).collect())
    }

    pub fn add_roots(&mut self, original: PredicateId, rows: Vec<Row>, site: &Site, terms: &mut Terms) -> Vec<AtomId> {
        let predicate = self.twins.possible(original);
        let claims: Vec<usize> =
            rows.into_iter().map(|row| self.graph.add(Claim::holds(predicate, row), &self.program)).collect();
        if predicate == original {
            let Self { program, evaluator, twins, graph, .. } = self;
            Grounder { program, evaluator, terms, site, purpose: Purpose::Worlds(twins) }
                .add_opposites(&claims, twins, graph);
        }
        claims.into_iter().map(|claim| AtomId(claim as u32)).collect()
    }

    /// Finds all that the roots rest on, and adds it to the ground program.
    pub fn complete(&mut self, ground: &mut GroundProgram, site: &Site, terms: &mut Terms) -> Result<(), Fault> {
        let allowed = self.evaluator.fixpoint.allowed_rounds();
        let (mut grounder, graph) = self.grounder(site, terms);
        let mut levels = 0;
        while !graph.is_expanded() {
            levels += 1;
            if levels / LEVELS_PER_ROUND > allowed {
                let message =
                    format!("what a probability rests on is still growing after the limit of {allowed} rounds");
                let hint = format!("if it never ends, bound the rule; if it does, {}", raising("rounds"));
                return Err(Error::new(Code::ENDLESS_RECURSION, message).with_hint(hint).into());
            }
            grounder.expand_level(graph)?;
        }
        self.export(ground, site, terms)
    }

    /// Makes the twins of all that a predicate rests on. Returns whether it and its negation are concluded.
    pub fn prepare(
        &mut self,
        root: PredicateId,
        asked: &[TermId],
        site: &Site,
        terms: &mut Terms,
    ) -> Result<[bool; 2], Fault> {
        if let Some(&is_concluded) = self.prepared.get(&root) {
            return Ok(is_concluded);
        }
        while self.copy_templates(root, site, terms)? {
            self.twins.forget();
        }
        self.add_twins(root, asked, site, terms)?;
        self.evaluator.take_changes(&mut self.program, terms)?;
        let key = self.program.predicates[root].key;
        let is_concluded = [false, true].map(|negated| {
            self.program.predicates.find(Key { negated, ..key }).is_some_and(|id| self.is_concluded(id))
        });
        self.prepared.insert(root, is_concluded);
        Ok(is_concluded)
    }

    fn add_twins(&mut self, root: PredicateId, asked: &[TermId], site: &Site, terms: &mut Terms) -> Result<(), Fault> {
        let unseen = self.program.unseen_below(&[root], &self.twins, terms)?;
        let mut probed = HashSet::new();
        for &id in &unseen {
            let key = self.program.predicates[id].key;
            if probed.insert(key.unnegated())
                && let Some(events) = self.program.event_rows(id, &self.sources, site)
            {
                let query = Query { predicate: events, known: vec![None; key.arity], columns: Vec::new() };
                match self.evaluator.solve(&query, Some(1), &mut self.program, terms).map(|found| found.count()) {
                    Ok(0) => {}
                    Err(fault) if fault.error.kind() != ErrorKind::Input => return Err(fault),
                    // They can't be listed where a rule gives every value one.
                    Ok(_) | Err(_) => self.twins.add_events(key, events),
                }
            }
        }
        self.program.add_twins(&unseen, asked, &mut self.twins, site, terms);
        Ok(())
    }

    /// Copies the rules whose predicate is a variable, for the values that it has in any world. Returns whether any is new.
    fn copy_templates(&mut self, root: PredicateId, site: &Site, terms: &mut Terms) -> Result<bool, Fault> {
        let mut has_grown = false;
        for template in self.program.templates_for(root) {
            let mut values = None;
            if let Some(domain) = self.program.domain(template) {
                self.add_twins(domain, &[], site, terms)?;
                self.evaluator.take_changes(&mut self.program, terms)?;
                let query = Query { predicate: self.twins.possible(domain), known: vec![None], columns: Vec::new() };
                if self.evaluator.can_list(query.predicate, &self.program, terms) {
                    values = self.rows(&query, None, terms).ok().map(|rows| rows.concat());
                }
            }
            has_grown |= self.program.instantiate(template, values.as_deref(), terms)?;
        }
        Ok(has_grown)
    }

    /// Whether a predicate has a fact or a rule. The clauses that statements share outlast them.
    fn is_concluded(&self, id: PredicateId) -> bool {
        let is_emptied = |literal: &Literal| {
            literal.predicate().is_some_and(|used| {
                let own = &self.program.predicates[used];
                matches!(own.key.name, Name::Implied(_) | Name::Helper)
                    && own.facts > 0
                    && self.evaluator.fact_count(used) == 0
            })
        };
        self.evaluator.fact_count(id) > 0
            || self.program.written_clauses(id).iter().any(|clause| !clause.body.iter().any(is_emptied))
    }
}
