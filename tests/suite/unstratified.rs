//! Recursions through `unproven`, `forall` and folds, on random programs, against naive evaluators.

use std::collections::BTreeSet;

use belfrog::{Code, KnowledgeBase};
use fastrand::Rng;

use crate::library::{answers, assert_mentions, refusal, told};
use crate::modes::Mode;
use crate::panel::knowledge_base;

const NODES: usize = 6;
const PREDICATES: usize = 4;

/// Pairs of a predicate and a node.
type Facts = BTreeSet<(usize, usize)>;
type Edges = BTreeSet<(usize, usize)>;

/// An antecedent about one predicate.
#[derive(Clone, Copy)]
enum Test {
    Own,
    Next,
    NotOwn,
    NotNext,
    AllNext,
    NoNext,
    /// At least two of it for the node, it for the next, and the following predicate for the next.
    Two,
}

/// What gives a rule its `?x` and `?y`.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    Edge,
    Stay,
    /// `?y` is one less, and only the question binds `?x`.
    Down,
}

struct Rule {
    head: usize,
    step: Step,
    tests: Vec<(Test, usize)>,
}

impl Rule {
    fn random(random: &mut Rng, may_go_down: bool) -> Self {
        use Test::*;
        let head = random.usize(..PREDICATES);
        let steps = [Step::Edge, Step::Edge, Step::Stay, if may_go_down { Step::Down } else { Step::Edge }];
        let test = |random: &mut Rng| {
            let test =
                random.choice([Own, Next, Next, NotOwn, NotNext, NotNext, NotNext, AllNext, NoNext, Two]).unwrap();
            // Mostly downwards, so that there are strata above and between the recursions.
            (test, if random.u8(..4) == 0 { random.usize(..PREDICATES) } else { random.usize(..=head) })
        };
        let tests = (0..random.usize(1..=2)).map(|_| test(random)).collect();
        Self { head, step: random.choice(steps).unwrap(), tests }
    }

    fn text(&self) -> String {
        let step = match self.step {
            Step::Edge => "Edge(?x, ?y)",
            Step::Stay => "Node(?x), ?y = ?x",
            Step::Down => "?x > 0, ?y = ?x - 1",
        };
        let test = |&(test, p): &(Test, usize)| match test {
            Test::Own => format!(", P{p}(?x)"),
            Test::Next => format!(", P{p}(?y)"),
            Test::NotOwn => format!(", unproven(P{p}(?x))"),
            Test::NotNext => format!(", unproven(P{p}(?y))"),
            Test::AllNext => format!(", forall(?z)(Edge(?y, ?z) : P{p}(?z))"),
            Test::NoNext => format!(", unproven(Edge(?y, ?w) and P{p}(?w))"),
            Test::Two => format!(", andor(2,3){{P{p}(?x), P{p}(?y), P{}(?y)}}", (p + 1) % PREDICATES),
        };
        format!("{{{step}{}}} &=> P{}(?x).", self.tests.iter().map(test).collect::<String>(), self.head)
    }
}

struct World {
    rules: Vec<Rule>,
    edges: Edges,
    facts: Facts,
}

impl World {
    fn next(&self, x: usize) -> Vec<usize> {
        self.edges.iter().filter(|edge| edge.0 == x).map(|edge| edge.1).collect()
    }

    /// The least model in which `unproven` looks at `assumed`.
    fn consequences(&self, assumed: &Facts) -> Facts {
        let mut known = self.facts.clone();
        loop {
            let before = known.len();
            for (rule, x) in self.rules.iter().flat_map(|rule| (0..NODES).map(move |x| (rule, x))) {
                let ys = match rule.step {
                    Step::Edge => self.next(x),
                    Step::Stay => vec![x],
                    Step::Down => Vec::from_iter(x.checked_sub(1)),
                };
                let holds = |test: Test, p: usize, y: usize| match test {
                    Test::Own => known.contains(&(p, x)),
                    Test::Next => known.contains(&(p, y)),
                    Test::NotOwn => !assumed.contains(&(p, x)),
                    Test::NotNext => !assumed.contains(&(p, y)),
                    Test::AllNext => self.next(y).into_iter().all(|z| known.contains(&(p, z))),
                    Test::NoNext => !self.next(y).into_iter().any(|z| assumed.contains(&(p, z))),
                    Test::Two => {
                        [(p, x), (p, y), ((p + 1) % PREDICATES, y)].iter().filter(|own| known.contains(own)).count()
                            >= 2
                    }
                };
                if ys.into_iter().any(|y| rule.tests.iter().all(|&(test, p)| holds(test, p, y))) {
                    known.insert((rule.head, x));
                }
            }
            if known.len() == before {
                return known;
            }
        }
    }

    /// The true facts and the possible ones, by the alternating fixpoint.
    fn model(&self) -> (Facts, Facts) {
        let mut sure = Facts::new();
        loop {
            let possible = self.consequences(&sure);
            let next = self.consequences(&possible);
            if next == sure {
                return (sure, possible);
            }
            sure = next;
        }
    }

    /// Returns how many facts are undecided.
    fn assert_matches(&self, kb: &mut KnowledgeBase, random: &mut Rng, story: &str) -> usize {
        let (sure, possible) = self.model();
        let count = |kb: &mut KnowledgeBase, question: String| {
            kb.count(&question).unwrap_or_else(|error| panic!("{question}: {error}\n{story}"))
        };
        for _ in 0..8 {
            let fact @ (p, x) = (random.usize(..PREDICATES), random.usize(..NODES));
            let atom = format!("P{p}({x})");
            kb.take_diagnostics();
            assert_eq!(count(kb, atom.clone()) == 1, sure.contains(&fact), "{atom}\n{story}");
            let has_note = kb.take_diagnostics().iter().any(|note| note.code == Code::UNDECIDED);
            assert_eq!(has_note, possible.contains(&fact) && !sure.contains(&fact), "the note on {atom}\n{story}");
            assert_eq!(
                count(kb, format!("unproven({atom})")) == 1,
                !possible.contains(&fact),
                "unproven({atom})\n{story}"
            );
            let proof = kb.why(&atom).unwrap_or_else(|error| panic!("why {atom}: {error}\n{story}"));
            assert_eq!(proof.roots().len() == 1, sure.contains(&fact), "why {atom}\n{story}");
        }
        for p in 0..PREDICATES {
            let [true_ones, possible_ones] =
                [&sure, &possible].map(|facts| facts.iter().filter(|fact| fact.0 == p).count());
            assert_eq!(count(kb, format!("Node(?x) and P{p}(?x)")), true_ones, "P{p}\n{story}");
            assert_eq!(
                count(kb, format!("Node(?x) and unproven(P{p}(?x))")),
                NODES - possible_ones,
                "not P{p}\n{story}"
            );
            let fold = format!("count(x)({{Node(x), P{p}(x)}} : {true_ones})");
            assert_eq!(count(kb, fold) == 1, true_ones == possible_ones, "the count of P{p}\n{story}");
        }
        possible.len() - sure.len()
    }
}

#[test]
fn well_founded_answers_match_the_alternating_fixpoint() {
    let modes = Mode::all();
    let mut undecided = 0;
    for seed in 0..280 {
        let mut random = Rng::with_seed(seed);
        let rules = (0..random.usize(2..=6)).map(|_| Rule::random(&mut random, seed % 3 == 0)).collect();
        let mut world = World { rules, edges: Edges::new(), facts: Facts::new() };
        let mode = &modes[seed as usize % modes.len()];
        let mut kb = knowledge_base(mode);
        let mut story = format!("; seed {seed}, {mode}\n");
        let mut statements: Vec<String> = world.rules.iter().map(Rule::text).collect();
        statements.extend((0..NODES).map(|node| format!("Node({node}).")));
        for changes in [9, 1, 2] {
            for _ in 0..changes {
                let is_edge = random.u8(..5) > 0;
                let pair @ (a, b) = (random.usize(..if is_edge { NODES } else { PREDICATES }), random.usize(..NODES));
                let (set, fact) = match is_edge {
                    true => (&mut world.edges, format!("Edge({a}, {b})")),
                    false => (&mut world.facts, format!("P{a}({b})")),
                };
                statements.push(if set.insert(pair) || !set.remove(&pair) {
                    format!("{fact}.")
                } else {
                    format!("retract {fact}")
                });
            }
            if changes == 2 {
                let rule = Rule::random(&mut random, false);
                if world.rules.iter().skip(1).chain([&rule]).all(|other| other.text() != world.rules[0].text()) {
                    statements.push(format!("retract {}", world.rules.remove(0).text()));
                }
                statements.push(rule.text());
                world.rules.push(rule);
            }
            let text = std::mem::take(&mut statements).join("\n") + "\n";
            kb.tell(&text).unwrap_or_else(|error| panic!("{error}"));
            story += &text;
            undecided += world.assert_matches(&mut kb, &mut random, &story);
        }
    }
    assert!(undecided > 300, "only {undecided} facts were undecided");
}

/// A node's value: 1 more than the fold of those of the next nodes, or 1 for a leaf. There is none on a cycle.
fn folded(node: usize, edges: &Edges, fold: fn(Vec<usize>) -> usize, path: &mut Vec<usize>) -> Option<usize> {
    if path.contains(&node) {
        return None;
    }
    path.push(node);
    let next = edges.iter().filter(|edge| edge.0 == node).map(|edge| folded(edge.1, edges, fold, path));
    let values = next.collect::<Option<Vec<_>>>()?;
    path.pop();
    Some(1 + if values.is_empty() { 0 } else { fold(values) })
}

#[test]
fn a_fold_is_answered_wherever_the_data_have_no_cycle() {
    type Fold = fn(Vec<usize>) -> usize;
    let folds: [(&str, Fold); 4] = [
        ("sum", |values| values.iter().sum()),
        ("count", |values| values.len()),
        ("min", |values| values.into_iter().min().unwrap()),
        ("max", |values| values.into_iter().max().unwrap()),
    ];
    let modes = Mode::all();
    let (mut answered, mut refused) = (0, 0);
    for seed in 0..200 {
        let mut random = Rng::with_seed(seed);
        let (name, fold) = random.choice(folds).unwrap();
        // In the last, only the question says which nodes there are.
        let [inner, leaf] = random
            .choice([
                ["Edge(?x, _), ", "Node(?x), "],
                ["Node(?x), Edge(?x, _), ", "Node(?x), "],
                ["Edge(?x, _), ", "?x >= 0, "],
            ])
            .unwrap();
        let mode = &modes[seed as usize % modes.len()];
        let mut kb = knowledge_base(mode);
        let mut story = format!(
            "; seed {seed}, {mode}
            Between(0, {NODES}, ?x) => Node(?x).
            {{{leaf}unproven(Edge(?x, _))}} &=> Value(?x, 1).
            {{{inner}{name}(?y, ?v)({{Edge(?x, ?y), Value(?y, ?v)}} : ?r)}} &=> Next(?x, ?r).
            Next(?x, ?r) => Value(?x, ?r + 1).\n"
        );
        kb.tell(&story).unwrap();
        let mut edges = Edges::new();
        for changes in [7, 1, 1] {
            for _ in 0..changes {
                let [a, b] = [(); 2].map(|()| random.usize(..=NODES));
                let edge = if random.u8(..12) == 0 { (a, b) } else { (a.min(b), (a.max(b) + 1).min(NODES)) };
                let is_new = edges.insert(edge) || !edges.remove(&edge);
                let statement = format!("{}Edge({}, {}).\n", if is_new { "" } else { "retract " }, edge.0, edge.1);
                kb.tell(&statement).unwrap();
                story += &statement;
            }
            for node in 0..=NODES {
                let question = format!("Value({node}, ?v)");
                match (kb.ask(&question), folded(node, &edges, fold, &mut Vec::new())) {
                    (Ok(found), Some(value)) => {
                        assert_eq!(found.to_string(), format!("Value({node},{value})\n"), "{story}");
                        assert_eq!(
                            kb.why(&question).unwrap_or_else(|error| panic!("{error}\n{story}")).roots().len(),
                            1
                        );
                        answered += 1;
                    }
                    (Err(error), None) if error.code() == Code::UNSTRATIFIED => refused += 1,
                    (found, value) => {
                        panic!("{question} gives {:?}, not {value:?}\n{story}", found.map(|own| own.to_string()))
                    }
                }
            }
        }
    }
    assert!(answered > 2000 && refused > 200, "{answered} were answered, and {refused} refused");
}

#[test]
fn long_chains_are_settled_without_a_deep_stack() {
    const LENGTH: usize = 20_000;
    let mut kb = told(
        "{Move(?x,?y), unproven(Wins(?y))} &=> Wins(?x).
        Cost(0, 1). {Move(?p,_), sum(?q,?c)({Move(?p,?q), Cost(?q,?c)} : ?s)} &=> Cost(?p, ?s + 1).",
    );
    kb.add_facts("Move", (1..=LENGTH).map(|node| (node, node - 1))).unwrap();
    assert_eq!(kb.count("Wins(?x)").unwrap(), LENGTH / 2);
    assert_eq!(answers(&mut kb, &format!("Cost({LENGTH}, ?c)")), format!("Cost({LENGTH},{})", LENGTH + 1));
}

#[test]
fn a_best_value_is_not_taken_over_undecided_rows() {
    let mut kb = told(
        "Move(a,b). Move(b,a). Move(c,d). Worth(a,1). Worth(c,2). {Move(?x,?y), unproven(Wins(?y))} &=> Wins(?x).
        keep-min Least
        {Wins(?x), Worth(?x,?w)} &=> Least(?w).",
    );
    assert_mentions(refusal(&mut kb, "Least(?w)"), &["Wins(a)", "undecided"]);
    kb.retract("Move(a,b)").unwrap();
    assert_eq!(answers(&mut kb, "Least(?w)"), "Least(2)");
}

#[test]
fn a_fork_settles_its_own_questions() {
    let mut kb = told("{?n > 0, Between(1,3,?k), ?k <= ?n, unproven(Wins(?n - ?k))} &=> Wins(?n).");
    assert_eq!(answers(&mut kb, "Wins(5)"), "Wins(5)");
    let mut fork = kb.fork();
    fork.tell("Wins(0).").unwrap();
    assert_eq!([answers(&mut fork, "Wins(9)"), answers(&mut kb, "Wins(9)")], ["", "Wins(9)"]);
}
