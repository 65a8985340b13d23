//! Recursions under `keep-min` and `keep-max`, monotone or not, against keeping every value and taking the best.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::check::{CYCLE, NOT_MONOTONE, Row, ask, fresh};
use super::tally::{Most, Tally};
use super::{shuffled, text};
use crate::naive::{Kind, Model, Statement, Term, TooLarge, fold};

const NODES: [&str; 4] = ["a", "b", "c", "d"];
/// How many edges a walk may have. A best value that only the longer half of them give improves for ever.
const LONGEST: usize = 16;

/// A rule that carries a value along an `Edge`.
struct Recursion {
    side: Ordering,
    operation: &'static str,
    /// Those after `Cost(x,c)` and `Edge(x,y,w)`, which give the new value `d`.
    antecedents: Vec<Term>,
    /// Whether a better value gives a better one and passes each test, unless a factor is negative.
    is_monotone: bool,
}

impl Recursion {
    fn new(rng: &mut Rng) -> Self {
        let [c, w, d] = ["c", "w", "d"].map(Term::variable);
        let side = if rng.bool() { Ordering::Less } else { Ordering::Greater };
        let operation = rng.choice(["Sum", "Sum", "Diff", "Product"]).unwrap();
        let (mut is_monotone, mut operands) = (true, [c.clone(), w]);
        if rng.u8(..4) == 0 {
            operands.reverse();
            is_monotone = operation != "Diff";
        }
        let mut antecedents = vec![Term::atom(operation, operands.into_iter().chain([d.clone()]))];
        if rng.u8(..3) > 0 {
            let name = rng.choice(["Less", "LessOrEqual", "Greater", "GreaterOrEqual", "Different"]).unwrap();
            let test = Term::atom(name, [rng.choice([c, d]).unwrap(), Term::decimal(rng.i128(-2..6), 0)]);
            let is_denied = rng.u8(..3) == 0;
            is_monotone &= name != "Different" && (name.starts_with("Less") == side.is_lt()) != is_denied;
            antecedents.push(match is_denied {
                false => test,
                true if name != "Different" && rng.bool() => test.negated(),
                true => Kind::Unproven.of([test]),
            });
        }
        Self { side, operation, antecedents, is_monotone }
    }

    fn rule(&self, head: &str) -> Statement {
        let names = ["x", "y", "c", "w", "d"];
        let [x, y, c, w, d] = names.map(Term::variable);
        let mut antecedents = vec![Term::atom("Cost", [x.clone(), c]), Term::atom("Edge", [x, y.clone(), w])];
        antecedents.extend(self.antecedents.clone());
        let rule = Term::rule(antecedents.len(), antecedents, vec![Term::atom(head, [y, d])]);
        Statement::Assert(0, rule.for_all(names.map(Into::into).to_vec()))
    }

    /// An edge that mostly makes a value worse.
    fn edge(&self, rng: &mut Rng) -> Term {
        let rises = self.side.is_lt() != (rng.u8(..8) == 0);
        let weight = match self.operation {
            "Product" if rng.u8(..3) == 0 => Term::decimal(rng.i128(-1..=1), 0),
            "Product" => Term::decimal(if rises { 20 } else { 5 }, 1),
            _ => Term::decimal(rng.i128(0..4) * if rises == (self.operation == "Sum") { 1 } else { -1 }, 0),
        };
        let ends = match self.operation {
            // Products go round no cycle, since their numbers would grow too long for a quick test.
            "Product" => {
                let from = rng.usize(..NODES.len() - 1);
                [from, rng.usize(from + 1..NODES.len())].map(|at| Term::symbol(NODES[at]))
            }
            _ => [node(rng), node(rng)],
        };
        Term::atom("Edge", ends.into_iter().chain([weight]))
    }

    /// The best value of each node, among those that walks of up to `length` edges give.
    fn best(&self, facts: &[Term], length: usize) -> Result<BTreeMap<Term, Term>, TooLarge> {
        let (mut latest, edges): (Vec<_>, Vec<_>) = facts.iter().cloned().partition(|fact| fact.parts.len() == 3);
        let mut all: BTreeSet<Term> = latest.iter().cloned().collect();
        for _ in 0..length {
            let program = [asserted(&latest), asserted(&edges), vec![self.rule("Next")]].concat();
            let next =
                Model::new(&program, program.len())?.answers(&Term::atom("Next", ["?x", "?y"].map(Term::variable)))?;
            latest =
                next.into_iter().map(|row| Term::atom("Cost", row)).filter(|cost| all.insert(cost.clone())).collect();
        }
        let mut best = BTreeMap::new();
        for node in NODES.map(Term::symbol) {
            let values: Vec<_> = all.iter().filter(|cost| cost.parts[1] == node).map(|cost| &cost.parts[2]).collect();
            best.extend(fold(if self.side.is_lt() { "min" } else { "max" }, &values)?.map(|value| (node, value)));
        }
        Ok(best)
    }
}

fn node(rng: &mut Rng) -> Term {
    Term::symbol(NODES[rng.usize(..NODES.len())])
}

fn start(rng: &mut Rng) -> Term {
    Term::atom("Cost", [node(rng), Term::decimal(rng.i128(1..4), 0)])
}

fn asserted(facts: &[Term]) -> Vec<Statement> {
    facts.iter().map(|fact| Statement::Assert(0, fact.clone())).collect()
}

/// The answers to `Cost(?x,?y)`, or to `Cost(node,?y)`.
fn listed(best: &BTreeMap<Term, Term>, node: Option<&Term>) -> Vec<Row> {
    let row = |(key, value): (&Term, &Term)| match node {
        None => Some((true, vec![key.to_string(), value.to_string()])),
        Some(node) => (node == key).then(|| (true, vec![value.to_string()])),
    };
    best.iter().filter_map(row).collect()
}

fn try_seed(seed: u64, tally: &mut Tally, refusals: &mut BTreeSet<String>) -> Result<(), TooLarge> {
    let rng = &mut Rng::with_seed(seed);
    let recursion = Recursion::new(rng);
    let mut facts = BTreeSet::from([start(rng), start(rng)]);
    facts.extend((0..6).map(|_| recursion.edge(rng)));
    let mut facts = Vec::from_iter(facts);
    let rules = [Statement::Keep(recursion.side, "Cost".into()), recursion.rule("Cost")];
    let mut log = text(&[&rules[..], &asserted(&facts)].concat());
    let mut kb = fresh(&[&rules[..], &asserted(&facts)].concat());
    for _ in 0..4 {
        let (early, best) = (recursion.best(&facts, LONGEST / 2)?, recursion.best(&facts, LONGEST)?);
        let reverses = recursion.operation == "Product" && facts.iter().any(|fact| fact.to_string().contains('-'));
        let mut nodes = [None, Some(node(rng))];
        rng.shuffle(&mut nodes);
        for node in nodes {
            let question = Term::atom("Cost", [node.clone().unwrap_or(Term::variable("?x")), Term::variable("?y")]);
            log += &format!("ask {question}\n");
            let given = ask(&mut kb, &question, false);
            tally.count(&given);
            let afresh = ask(&mut fresh(&shuffled(&[&rules[..], &asserted(&facts)].concat(), rng)), &question, false);
            let [given, afresh] = [given, afresh].map(|outcome| outcome.map_err(|fault| fault.sort));
            assert_eq!(given, afresh, "{log}");
            match given.as_ref().map_err(String::as_str) {
                Ok(rows) => assert_eq!(*rows, listed(&best, node.as_ref()), "{log}"),
                Err(CYCLE) => assert_ne!(early, best, "{log}no cycle improves"),
                Err(NOT_MONOTONE) => assert!(!recursion.is_monotone || reverses, "{log}the rule is monotone"),
                Err(other) => panic!("{log}{other}"),
            }
            refusals.extend(given.err());
        }
        let position = rng.usize(..facts.len());
        let new = if facts[position].parts.len() == 3 { start(rng) } else { recursion.edge(rng) };
        if !facts.contains(&new) {
            let swap = format!("remove-from-context default-defaultct {}\n{new}.\n", facts[position]);
            kb.tell(&swap).unwrap();
            (facts[position], log) = (new, log + &swap);
        }
    }
    Ok(())
}

#[test]
fn an_answer_is_the_best_of_all_values() {
    let mut refusals = BTreeSet::new();
    Tally::of(40, |seed, tally| try_seed(seed, tally, &mut refusals)).assert_within(Most { skipped: 0, refused: 33 });
    assert_eq!(Vec::from_iter(refusals), [CYCLE, NOT_MONOTONE]);
}
