//! The ways in which some rows are derived, found from those rows backwards, a level at a time.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::shortest::{Chosen, shortest};
use super::{Inquirer, filled};
use crate::compile::{Clause, Literal, Name, PredicateId, Row, Var};
use crate::diagnostic::{Code, Error, ErrorKind, Result};
use crate::eval::{Fault, Requests, could_match};
use crate::term::TermId;

/// About what a node or a premise takes besides itself, while the shortest proof is found and written.
const SEARCH_BYTES: usize = 100;
/// The limits are checked after this many ways.
const CHECKED_WAYS: usize = 1024;
/// How many nodes have their instances listed at once, so that the limit is met before the memory is.
const BATCH: usize = 2048;

/// A search tries every way through a transitive rule until one node has this many, or all have this many premises.
const MOST_SPLITS: usize = 64;
const MOST_TRANSITIVE_PREMISES: usize = 1 << 18;

/// What a node says of its predicate and its row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Claim {
    Holds,
    /// A procedure affirms the row or, if flagged, denies it.
    Call(bool),
    Absent,
    /// The row is a key, and then the result.
    Fold,
    /// The row is a key of this width, and then any row's rest that does not count.
    Tally {
        key_width: usize,
        at_least: usize,
    },
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub claim: Claim,
    pub predicate: PredicateId,
    pub row: Row,
}

pub(super) type Premises = SmallVec<[usize; 2]>;

/// One way to establish a node.
pub(super) struct Way {
    pub node: usize,
    /// The statement that its clause came from, unless the node needs none.
    pub rule: Option<TermId>,
    pub premises: Premises,
    /// How many of the premises it takes.
    pub needed: usize,
}

#[derive(Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    /// Whether each node is a step of a proof, and no helper's row.
    pub is_step: Vec<bool>,
    pub ways: Vec<Way>,
    pub remarks: HashMap<usize, Vec<TermId>>,
    numbers: HashMap<Node, usize>,
    size: usize,
    /// The nodes before this one have all their ways.
    expanded: usize,
    /// How long to wait for a recursion that may be endless, and whether one was left unfinished.
    pub patience: usize,
    pub is_partial: bool,
    /// Whether a transitive rule adds just one link in each step, since its ways are too many to try them all.
    pub is_linkwise: bool,
}

impl Graph {
    pub fn new(patience: usize, is_linkwise: bool) -> Self {
        Self { patience, is_linkwise, ..Self::default() }
    }

    /// Whether the graph is complete, and no node can be established in two ways.
    pub fn has_no_choices(&self) -> bool {
        let mut has_way = vec![false; self.nodes.len()];
        let is_the_one =
            |way: &Way| way.needed == way.premises.len() && !std::mem::replace(&mut has_way[way.node], true);
        !self.is_partial && !self.is_linkwise && self.expanded == self.nodes.len() && self.ways.iter().all(is_the_one)
    }

    pub fn add_way(&mut self, node: usize, rule: Option<TermId>, premises: Premises) {
        self.size += 1 + premises.len();
        self.ways.push(Way { node, rule, needed: premises.len(), premises });
    }
}

impl Inquirer<'_> {
    pub(super) fn node(&self, claim: Claim, predicate: PredicateId, row: Row, graph: &mut Graph) -> usize {
        *graph.numbers.entry(Node { claim, predicate, row }).or_insert_with_key(|node| {
            let is_helper = matches!(self.program.predicates[predicate].key.name, Name::Helper | Name::Implied(_));
            graph.is_step.push(!is_helper || matches!(claim, Claim::Absent | Claim::Fold));
            graph.nodes.push(node.clone());
            graph.nodes.len() - 1
        })
    }

    /// Fails unless the limits leave room to search the graph, and for its lists to double.
    fn make_room(&self, graph: &Graph) -> Result<()> {
        self.evaluator.watch().check_room((graph.nodes.len() + graph.size) * SEARCH_BYTES)
    }

    pub(super) fn node_for(&mut self, formula: TermId, graph: &mut Graph) -> Result<usize> {
        self.make_room(graph)?;
        let query = self.program.query(formula, &[], true, self.site, self.terms)?;
        Ok(self.node(Claim::Holds, query.predicate, query.known.iter().flatten().copied().collect(), graph))
    }

    /// Grows the graph until nothing beyond it could give a root a lower proof.
    pub(super) fn search(&mut self, graph: &mut Graph, roots: &[usize]) -> Result<Vec<Option<Chosen>>, Fault> {
        let mut checked_size = 0;
        loop {
            let mut level: Vec<usize> = (graph.expanded..graph.nodes.len()).collect();
            graph.expanded = graph.nodes.len();
            level.sort_by_key(|&number| (graph.nodes[number].claim, graph.nodes[number].predicate));
            let kind = |number: usize| (graph.nodes[number].claim, graph.nodes[number].predicate);
            let groups: Vec<&[usize]> = level.chunk_by(|&left, &right| kind(left) == kind(right)).collect();
            groups.into_iter().try_for_each(|group| self.expand(group, graph))?;
            let is_whole = graph.expanded == graph.nodes.len();
            if is_whole || graph.size > checked_size + checked_size / 2 {
                checked_size = graph.size;
                let chosen = shortest(graph, graph.nodes.len());
                let heights = |chosen: &[Option<Chosen>]| -> Option<Vec<usize>> {
                    roots.iter().map(|&root| Some(chosen[root].as_ref()?.height)).collect()
                };
                if is_whole
                    || heights(&chosen).is_some_and(|found| Some(found) == heights(&shortest(graph, graph.expanded)))
                {
                    return Ok(chosen);
                }
            }
        }
    }

    /// Finds the ways for nodes that share their claim and their predicate.
    fn expand(&mut self, group: &[usize], graph: &mut Graph) -> Result<(), Fault> {
        self.make_room(graph)?;
        let Node { claim, predicate, .. } = graph.nodes[group[0]];
        match claim {
            Claim::Holds => {
                self.evaluator.take_changes(self.program, self.terms)?;
                let store = self.program.predicates.store_of(predicate);
                let is_fact = |&number: &usize| !self.evaluator.facts(store, &graph.nodes[number].row).is_empty();
                let (facts, derived): (Vec<usize>, Vec<usize>) = group.iter().copied().partition(is_fact);
                facts.into_iter().for_each(|number| graph.add_way(number, None, Premises::new()));
                if graph.is_linkwise && self.expand_links(&derived, predicate, graph)? {
                    return Ok(());
                }
                for number in (0..self.program.predicates[predicate].clauses.len()).filter(|_| !derived.is_empty()) {
                    self.expand_clause(&derived, predicate, number, graph)?;
                }
            }
            Claim::Call(denied) if graph.is_step[group[0]] => {
                let is_open =
                    |&number: &usize| denied && graph.nodes[number].row.iter().any(|&id| self.terms.has_holes(id));
                let (open, closed): (Vec<usize>, Vec<usize>) = group.iter().copied().partition(is_open);
                open.into_iter().for_each(|number| graph.add_way(number, None, Premises::new()));
                self.expand_calls(&closed, predicate, denied, graph)?
            }
            Claim::Call(_) | Claim::Absent => {
                group.iter().for_each(|&number| graph.add_way(number, None, Premises::new()))
            }
            Claim::Fold => self.expand_counts(group, predicate, graph.nodes[group[0]].row.len() - 1, None, graph)?,
            Claim::Tally { key_width, at_least } => {
                self.expand_counts(group, predicate, key_width, Some(at_least), graph)?
            }
        }
        Ok(())
    }

    /// The rows of `predicate` that start with the first `width` values of each node's row, and
    /// that have `anything` in these further columns.
    fn rows(
        &mut self,
        group: &[usize],
        predicate: PredicateId,
        width: usize,
        arbitrary: &[usize],
        graph: &mut Graph,
    ) -> Result<Vec<Vec<TermId>>, Fault> {
        let (arity, anything) = (self.program.predicates[predicate].key.arity, self.terms.text("anything")?);
        let known: Vec<bool> = (0..arity).map(|column| column < width || arbitrary.contains(&column)).collect();
        let request = |&number: &usize| {
            graph.nodes[number].row[..width].iter().copied().chain(std::iter::repeat_n(anything, arity - width))
        };
        let arguments = group.iter().flat_map(request).collect();
        let found = self.evaluator.solve_all(
            Requests { predicate, known: &known, arguments },
            graph.patience,
            self.program,
            self.terms,
        )?;
        graph.is_partial |= found.is_partial;
        Ok(group.iter().map(|number| found.rows_for(&request(number).collect::<Row>())).collect())
    }

    fn expand_clause(
        &mut self,
        group: &[usize],
        predicate: PredicateId,
        number: usize,
        graph: &mut Graph,
    ) -> Result<(), Fault> {
        let clause = &self.program.predicates[predicate].clauses[number];
        let could_give = |&node: &usize| {
            clause.head.args.iter().zip(&graph.nodes[node].row).all(|(arg, &value)| could_match(arg, value, self.terms))
        };
        let group: Vec<usize> = group.iter().copied().filter(could_give).collect();
        if group.is_empty() {
            return Ok(());
        }
        let clause = clause.clone();
        let (helper, vars) = self.program.instances(predicate, number, &Vec::from_iter(0..clause.body.len()));
        group.chunks(BATCH).try_for_each(|group| self.expand_batch(group, &clause, helper, &vars, graph))
    }

    /// If the predicate is transitive: each of these nodes is a link, or a link and then a path.
    fn expand_links(&mut self, group: &[usize], predicate: PredicateId, graph: &mut Graph) -> Result<bool, Fault> {
        let links = self.program.predicates[predicate].links;
        let Some((links, (step, (helper, vars)))) = links.zip(self.program.step_instances(predicate)) else {
            return Ok(false);
        };
        for &node in group {
            let link = self.node(Claim::Holds, links, graph.nodes[node].row.clone(), graph);
            graph.add_way(node, None, Premises::from_elem(link, 1));
        }
        group.chunks(BATCH).try_for_each(|group| self.expand_batch(group, &step, helper, &vars, graph))?;
        Ok(true)
    }

    fn expand_batch(
        &mut self,
        group: &[usize],
        clause: &Clause,
        helper: PredicateId,
        vars: &[Var],
        graph: &mut Graph,
    ) -> Result<(), Fault> {
        let width = clause.head.args.len();
        let found = match self.rows(group, helper, width, &[], graph) {
            // A premise that holds for every value of a variable that nothing else uses is shown for one.
            Err(fault) if fault.error.kind() == ErrorKind::Input => {
                let arbitrary = self.arbitrary(clause, vars);
                self.rows(group, helper, width, &arbitrary, graph)
            }
            found => found,
        };
        // The answers did not depend on a clause that fails, or they would have failed too.
        let found =
            found.or_else(|fault| if fault.error.kind() == ErrorKind::Input { Ok(Vec::new()) } else { Err(fault) })?;
        let may_swamp = !graph.is_linkwise && self.program.transitive_rule(clause.head.relation).is_some();
        for (&node, cells) in group.iter().zip(found) {
            let rows = cells.chunks_exact((width + vars.len()).max(1));
            if may_swamp && (rows.len() > MOST_SPLITS || graph.size > MOST_TRANSITIVE_PREMISES) {
                graph.is_linkwise = true;
                return Err(Error::new(
                    Code::SIZE_LIMIT,
                    "a transitive rule gives too many proofs to compare them all",
                )
                .into());
            }
            for row in rows {
                let value = |var: Var| vars.binary_search(&var).map_or(TermId::HOLE, |column| row[width + column]);
                let mut premises = Premises::new();
                for literal in &clause.body {
                    premises.extend(self.premise(literal, &value, graph)?);
                }
                graph.add_way(node, Some(clause.origin.formula), premises);
                if graph.ways.len().is_multiple_of(CHECKED_WAYS) {
                    self.make_room(graph)?;
                }
                if graph.size > self.most_premises {
                    let message = format!(
                        "finding the shortest proof takes more premises than the limit of {}",
                        self.most_premises
                    );
                    return Err(Error::new(Code::SIZE_LIMIT, message).into());
                }
            }
        }
        Ok(())
    }

    /// The columns of the variables that occur once, in an atom whose rows can't all be listed.
    fn arbitrary(&mut self, clause: &Clause, vars: &[Var]) -> Vec<usize> {
        let is_arbitrary = |(_, var): &(usize, &Var)| {
            let mut users = clause.body.iter().filter(|literal| literal.vars().contains(var));
            let only = users.next().filter(|_| users.next().is_none()).and_then(Literal::atom);
            clause.head.args.iter().all(|arg| arg.all_vars(&|other| other != **var))
                && only.is_some_and(|atom| !self.evaluator.can_list(atom.relation, self.program, self.terms))
        };
        vars.iter().enumerate().filter(is_arbitrary).map(|(column, _)| clause.head.args.len() + column).collect()
    }

    /// The node for one literal of a clause's instance, unless it says too little to show.
    pub(super) fn claim_of(&mut self, literal: &Literal, value: &impl Fn(Var) -> TermId) -> Result<Option<Node>> {
        let claim = match literal {
            Literal::Atom(_) => Claim::Holds,
            Literal::Call { denied, .. } => Claim::Call(*denied),
            Literal::Absent(_) => Claim::Absent,
            Literal::Fold { .. } => Claim::Fold,
            Literal::Tally { key, at_least, .. } => Claim::Tally { key_width: key.args.len(), at_least: *at_least },
            Literal::Differ(..) | Literal::Unify(..) => return Ok(None),
        };
        let row =
            literal.patterns().into_iter().map(|pattern| filled(pattern, value, self.terms)).collect::<Result<_>>()?;
        Ok(literal.predicate().map(|predicate| Node { claim, predicate, row }))
    }

    pub(super) fn premise(
        &mut self,
        literal: &Literal,
        value: &impl Fn(Var) -> TermId,
        graph: &mut Graph,
    ) -> Result<Option<usize>> {
        Ok(self.claim_of(literal, value)?.map(|Node { claim, predicate, row }| self.node(claim, predicate, row, graph)))
    }

    /// A fold rests on all the rows under its key, and a tally on enough of them.
    fn expand_counts(
        &mut self,
        group: &[usize],
        predicate: PredicateId,
        key_width: usize,
        at_least: Option<usize>,
        graph: &mut Graph,
    ) -> Result<(), Fault> {
        let arity = self.program.predicates[predicate].key.arity;
        for (&node, cells) in group.iter().zip(self.rows(group, predicate, key_width, &[], graph)?) {
            let except = graph.nodes[node].row.clone();
            let counted = cells.chunks_exact(arity).filter(|&row| at_least.is_none() || *row != *except);
            let premises = counted.map(|row| self.node(Claim::Holds, predicate, row.into(), graph)).collect();
            graph.add_way(node, None, premises);
            graph.ways.last_mut().into_iter().for_each(|way| way.needed = at_least.unwrap_or(way.needed));
        }
        Ok(())
    }

    fn expand_calls(
        &mut self,
        group: &[usize],
        procedure: PredicateId,
        denied: bool,
        graph: &mut Graph,
    ) -> Result<(), Fault> {
        let Some(helper) = self.program.account(procedure, denied, self.site).filter(|_| !group.is_empty()) else {
            return Ok(());
        };
        let width = self.program.predicates[procedure].key.arity;
        for (&node, cells) in group.iter().zip(self.rows(group, helper, width, &[], graph)?) {
            let mut items: Vec<&[TermId]> = cells.chunks_exact(width + 2).map(|row| &row[width..]).collect();
            items.sort_unstable();
            let (remarks, premises): (Vec<&[TermId]>, _) = items.into_iter().partition(|item| item[0].is_negated());
            if !remarks.is_empty() {
                graph.remarks.insert(node, remarks.into_iter().map(|item| item[1]).collect());
            }
            let premises = premises.into_iter().map(|item| self.node_for(item[1], graph)).collect::<Result<_>>()?;
            graph.add_way(node, None, premises);
        }
        Ok(())
    }
}
