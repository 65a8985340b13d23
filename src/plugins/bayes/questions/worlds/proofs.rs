//! The likeliest proofs of an atom.
//!
//! Knuth's algorithm finds each atom's best rule, as if no two premises shared a draw. Lawler's method then tries the
//! proofs that depart from those rules, in the order of what the departures seem to cost.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::rc::Rc;

use belfrog::procedure::{AtomId, Certainty, GroundProgram, Source, TermId};
use hashbrown::{HashMap, HashSet};

use crate::plugins::bayes::questions::reach::{as_event, live_rules};

/// The search tries at most this many proofs, and visits about this many atoms in all.
const MOST_TRIES: usize = 2000;
const MOST_VISITS: usize = 1 << 20;

/// Minus the logarithm of a probability.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Cost(pub f64);

impl Eq for Cost {}

impl Ord for Cost {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Cost {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A rule, with just the premises that it needs.
#[derive(Clone)]
pub struct Way {
    pub statement: Option<TermId>,
    pub premises: Vec<AtomId>,
    cost: f64,
}

pub struct Proof {
    /// Each atom that a rule gives, after its premises.
    pub steps: Vec<(AtomId, Way)>,
    /// The draws, the events and the `unproven`s, in order.
    pub leaves: Vec<AtomId>,
    cost: Cost,
}

/// Whether a proof goes no further down from an atom.
pub fn is_leaf(atom: AtomId, ground: &GroundProgram) -> bool {
    let is_believed = ground.certainty(atom) == Certainty::Always && ground.formula(atom).is_some();
    ground.source(atom) != Source::Rules || is_believed || as_event(atom, ground).is_some()
}

/// The atoms that the proofs of one may use.
pub fn atoms_below(root: AtomId, ground: &GroundProgram) -> Vec<AtomId> {
    let mut atoms = vec![root];
    let mut seen = HashSet::<_>::from([root]);
    let mut next = 0;
    while let Some(&atom) = atoms.get(next) {
        next += 1;
        if !is_leaf(atom, ground) {
            let premises = live_rules(atom, ground).flat_map(|rule| rule.premises);
            atoms.extend(
                premises.filter(|&&premise| ground.certainty(premise) != Certainty::Never && seen.insert(premise)),
            );
        }
    }
    atoms
}

pub struct Search<'s> {
    ground: &'s GroundProgram,
    /// The cost of each leaf that some world has.
    leaves: &'s HashMap<AtomId, Cost>,
    /// Each other atom's ways, the best first.
    ways: HashMap<AtomId, Vec<Way>>,
    visits: usize,
}

/// The proof that takes another's `ways` before the decision at `position`, this `way` there, and the best after it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Departure {
    estimate: Cost,
    position: usize,
    way: usize,
    ways: Rc<[usize]>,
}

impl<'s> Search<'s> {
    /// `atoms` are all that the proofs may use.
    pub fn new(ground: &'s GroundProgram, atoms: &[AtomId], leaves: &'s HashMap<AtomId, Cost>) -> Self {
        let best = best_costs(ground, atoms, leaves);
        let mut ways = HashMap::new();
        for &atom in atoms.iter().filter(|&&atom| best.contains_key(&atom) && !is_leaf(atom, ground)) {
            let mut own = Vec::new();
            for rule in live_rules(atom, ground) {
                let mut premises: Vec<AtomId> =
                    rule.premises.iter().copied().filter(|premise| best.contains_key(premise)).collect();
                if premises.len() > rule.needed {
                    premises.sort_by_key(|premise| best[premise]);
                    premises.truncate(rule.needed);
                }
                if premises.len() == rule.needed {
                    let cost = premises.iter().map(|premise| best[premise].0.0).sum();
                    own.push(Way { statement: rule.statement, premises, cost });
                }
            }
            // Of equal ways, one whose premises were all settled before the atom leads round no cycle.
            own.sort_by_key(|way| (Cost(way.cost), way.premises.iter().map(|premise| best[premise].1).max()));
            ways.insert(atom, own);
        }
        Self { ground, leaves, ways, visits: 0 }
    }

    /// At most this many proofs, the likeliest first, and whether all proofs were tried. None has all of another's leaves.
    pub fn likeliest(&mut self, root: AtomId, most: usize) -> (Vec<Proof>, bool) {
        let mut queue = BinaryHeap::new();
        if self.ways.contains_key(&root) || self.leaves.contains_key(&root) {
            queue.push(Reverse(Departure { estimate: Cost(0.0), position: 0, way: 0, ways: Rc::new([]) }));
        }
        let mut found: Vec<Proof> = Vec::new();
        for _ in 0..MOST_TRIES {
            let Some(Reverse(departure)) = queue.pop() else { break };
            let given = [&departure.ways[..departure.position], &[departure.way]].concat();
            let (decisions, proof) = self.follow(root, &given);
            let ways: Rc<[usize]> = decisions.iter().map(|&(_, way)| way).collect();
            for (position, &(atom, way)) in decisions.iter().enumerate().skip(departure.position) {
                if let [taken, next, ..] = &self.ways[&atom][way..] {
                    let estimate = Cost(departure.estimate.0 + (next.cost - taken.cost));
                    queue.push(Reverse(Departure { estimate, position, way: way + 1, ways: Rc::clone(&ways) }));
                }
            }
            if let Some(proof) = proof.filter(|proof| !found.iter().any(|other| proof.has_all_of(other))) {
                found.retain(|other| !other.has_all_of(&proof));
                found.push(proof);
                found.sort_by_key(|proof| (proof.cost, proof.steps.len()));
                found.truncate(most);
            }
            if self.visits > MOST_VISITS && (found.len() == most || self.visits > 8 * MOST_VISITS) {
                break;
            }
        }
        (found, queue.is_empty())
    }

    /// Takes the `given` ways, and then the best. Returns the decisions, and the proof unless it goes round in a circle
    /// or needs two members of one draw.
    fn follow(&mut self, root: AtomId, given: &[usize]) -> (Vec<(AtomId, usize)>, Option<Proof>) {
        let mut decisions = Vec::new();
        let mut proof = Proof { steps: Vec::new(), leaves: Vec::new(), cost: Cost(0.0) };
        let mut is_proved = HashMap::new();
        let mut draws = HashSet::new();
        let mut pending = vec![(root, None)];
        while let Some((atom, way)) = pending.pop() {
            self.visits += 1;
            match (way, is_proved.get(&atom), self.leaves.get(&atom)) {
                (Some(way), ..) => proof.steps.push((atom, Way::clone(way))),
                (_, Some(true), _) => continue,
                (_, Some(false), _) => return (decisions, None),
                (_, None, Some(cost)) => {
                    if matches!(self.ground.source(atom), Source::Member(member) if !draws.insert(member.draw)) {
                        return (decisions, None);
                    }
                    proof.cost.0 += cost.0;
                    proof.leaves.extend(Some(atom).filter(|&atom| self.ground.certainty(atom) != Certainty::Always));
                }
                (_, None, None) => {
                    let number = given.get(decisions.len()).copied().unwrap_or(0);
                    let way = &self.ways[&atom][number];
                    decisions.push((atom, number));
                    is_proved.insert(atom, false);
                    pending.push((atom, Some(way)));
                    pending.extend(way.premises.iter().rev().map(|&premise| (premise, None)));
                    continue;
                }
            }
            is_proved.insert(atom, true);
        }
        proof.leaves.sort_unstable();
        (decisions, Some(proof))
    }
}

impl Proof {
    fn has_all_of(&self, other: &Self) -> bool {
        other.leaves.len() <= self.leaves.len()
            && other.leaves.iter().all(|leaf| self.leaves.binary_search(leaf).is_ok())
    }
}

/// The least cost of each atom that has a proof, and its place in the order in which they were settled.
fn best_costs(
    ground: &GroundProgram,
    atoms: &[AtomId],
    leaves: &HashMap<AtomId, Cost>,
) -> HashMap<AtomId, (Cost, usize)> {
    // For each rule: its consequent, how many more premises it needs, and the cost of those so far.
    let mut rules = Vec::new();
    let mut users: HashMap<AtomId, Vec<usize>> = HashMap::new();
    let mut queue: BinaryHeap<_> = leaves.iter().map(|(&atom, &cost)| Reverse((cost, atom))).collect();
    for &atom in atoms.iter().filter(|&&atom| !is_leaf(atom, ground)) {
        for rule in live_rules(atom, ground) {
            for &premise in rule.premises {
                users.entry(premise).or_default().push(rules.len());
            }
            queue.extend((rule.needed == 0).then_some(Reverse((Cost(0.0), atom))));
            rules.push((atom, rule.needed, 0.0));
        }
    }
    let mut best = HashMap::new();
    while let Some(Reverse((cost, atom))) = queue.pop() {
        if best.contains_key(&atom) {
            continue;
        }
        best.insert(atom, (cost, best.len()));
        for &user in users.get(&atom).into_iter().flatten() {
            let (consequent, missing, sum) = &mut rules[user];
            *sum += cost.0;
            if *missing == 1 {
                queue.push(Reverse((Cost(*sum), *consequent)));
            }
            *missing = missing.saturating_sub(1);
        }
    }
    best
}
