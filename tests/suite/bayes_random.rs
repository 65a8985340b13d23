//! Both procedures against enumeration of the joint distribution, on seeded random networks.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use fastrand::Rng;

use crate::panel::Panel;

/// A state for each variable.
type World = Vec<usize>;
/// States of some variables, each with whether the variable is in it.
type Condition = Vec<(usize, usize, bool)>;

struct Variable {
    states: usize,
    /// Whether its two states are an event and that event's negation.
    is_plain: bool,
    /// Conditions that split the worlds, each with a distribution in twentieths.
    rows: Vec<(Condition, Vec<u32>)>,
}

struct Network(Vec<Variable>);

type Truth = Box<dyn Fn(&World) -> bool>;

fn holds(condition: &Condition, world: &World) -> bool {
    condition.iter().all(|&(variable, state, is_in)| (world[variable] == state) == is_in)
}

impl Network {
    fn random(random: &mut Rng, count: usize, link_chance: f64) -> Self {
        let mut network = Self(Vec::new());
        for variable in 0..count {
            let mut parents: Vec<_> = (0..variable).filter(|_| random.f64() < link_chance).collect();
            random.shuffle(&mut parents);
            let states = if count > 8 { 2 } else { random.usize(2..5) };
            let conditions = network.conditions(random, &parents[..parents.len().min(4)]);
            let mut distribution = || {
                let mut cuts: Vec<_> = (1..states).map(|_| random.u32(..27).saturating_sub(3).min(20)).collect();
                cuts.extend([0, 20]);
                cuts.sort_unstable();
                cuts.windows(2).map(|pair| pair[1] - pair[0]).collect()
            };
            let rows = conditions.into_iter().map(|condition| (condition, distribution())).collect();
            network.0.push(Variable { states, is_plain: states == 2 && random.bool(), rows });
        }
        network
    }

    /// The leaves of a decision tree that may stop early, and may lump states together.
    fn conditions(&self, random: &mut Rng, parents: &[usize]) -> Vec<Condition> {
        let Some((&parent, rest)) = parents.split_first() else { return vec![Vec::new()] };
        let (states, mut conditions) = (self.0[parent].states, Vec::new());
        let tests: Condition = match random.usize(..2 * states) {
            state if state < states => vec![(parent, state, true), (parent, state, false)],
            _ => (0..states).map(|state| (parent, state, true)).collect(),
        };
        for test in tests {
            let rest = if random.f64() < 0.2 { &[] } else { rest };
            conditions.extend(self.conditions(random, rest).into_iter().map(|more| [vec![test], more].concat()));
        }
        conditions
    }

    fn event(&self, (variable, state, is_in): (usize, usize, bool)) -> String {
        if self.0[variable].is_plain {
            format!("{}v{variable}", if (state == 0) == is_in { "" } else { "~" })
        } else {
            format!("{}v{variable}(s{state})", if is_in { "" } else { "~" })
        }
    }

    fn statements(&self, random: &mut Rng) -> String {
        let mut lines = Vec::new();
        for (variable, Variable { states, is_plain, rows }) in self.0.iter().enumerate() {
            let events: Vec<_> = (0..*states).map(|state| self.event((variable, state, true))).collect();
            lines.extend((!is_plain).then(|| format!("xor{{{}}}.", events.join(","))));
            let left_out = random.usize(..=*states);
            for (condition, twentieths) in rows {
                let given: Vec<_> = condition.iter().map(|&test| self.event(test)).collect();
                for (state, event) in events.iter().enumerate().filter(|&(state, _)| state != left_out) {
                    let p = f64::from(twentieths[state]) / 20.0;
                    lines.push(match &given[..] {
                        [] => format!("P({event},{p})."),
                        [only] => format!("CP({event},{only},{p})."),
                        [first, second] if random.bool() => format!("JCP({event},{first},{second},{p})."),
                        _ => format!("CP({event},and{{{}}},{p}).", given.join(",")),
                    });
                }
            }
        }
        random.shuffle(&mut lines);
        lines.iter().fold(String::new(), |text, line| text + line + "\n")
    }

    fn joint(&self) -> Vec<(World, f64)> {
        self.0.iter().fold(vec![(Vec::new(), 1.0)], |worlds, variable| {
            let extend = |(world, weight): (World, f64)| {
                let (_, twentieths) = variable.rows.iter().find(|(condition, _)| holds(condition, &world)).unwrap();
                let shares = twentieths.iter().map(move |&share| weight * f64::from(share) / 20.0).enumerate();
                shares.map(move |(state, weight)| ([&world[..], &[state]].concat(), weight))
            };
            worlds.into_iter().flat_map(extend).collect()
        })
    }

    /// The probability of each unnegated event in these worlds.
    fn marginals(&self, worlds: &[(World, f64)]) -> BTreeMap<String, f64> {
        let states = |(at, variable): (usize, &Variable)| (0..variable.states).map(move |state| (at, state));
        let marginal = |(at, state)| (self.event((at, state, true)), share(worlds, |world| world[at] == state));
        self.0.iter().enumerate().flat_map(states).map(marginal).filter(|(event, _)| !event.starts_with('~')).collect()
    }

    /// A formula's text, and its truth in a world.
    fn formula(&self, random: &mut Rng, depth: usize) -> (String, Truth) {
        if depth == 0 || random.bool() {
            let variable = random.usize(..self.0.len());
            let test = (variable, random.usize(..self.0[variable].states), random.bool());
            return (self.event(test), Box::new(move |world| holds(&vec![test], world)));
        }
        let parts: BTreeMap<_, _> = (0..random.usize(2..5)).map(|_| self.formula(random, depth - 1)).collect();
        let (min, is_true) = (random.usize(1..=parts.len()), random.bool());
        let max = random.usize(min..=parts.len());
        let mut text = format!("{}andor({min},{max})", if is_true { "" } else { "~" });
        write!(text, "{{{}}}", parts.keys().cloned().collect::<Vec<_>>().join(",")).unwrap();
        (
            text,
            Box::new(move |world| (min..=max).contains(&parts.values().filter(|part| part(world)).count()) == is_true),
        )
    }
}

fn share(worlds: &[(World, f64)], test: impl Fn(&World) -> bool) -> f64 {
    let total =
        |test: &dyn Fn(&World) -> bool| -> f64 { worlds.iter().filter(|pair| test(&pair.0)).map(|pair| pair.1).sum() };
    total(&test) / total(&|_| true)
}

fn assert_gives(kb: &mut Panel, question: &str, expected: &[f64], statements: &str) {
    let answers = kb.ask(question).unwrap_or_else(|error| panic!("{question}\n{statements}{error}"));
    let mut found: Vec<(String, f64)> = answers
        .iter()
        .map(|answer| {
            (answer.get::<belfrog::Term<'_>>("x").map_or(String::new(), |x| x.to_string()), answer.get("p").unwrap())
        })
        .filter(|(event, _)| !event.starts_with('~'))
        .collect();
    found.sort_by(|one, other| one.0.cmp(&other.0));
    let agrees = found.iter().zip(expected).all(|((_, found), expected)| (found - expected).abs() <= 1e-9 * expected);
    assert!(agrees && found.len() == expected.len(), "{question}\n{statements}{found:?}\n{expected:?}");
}

/// Small networks with many states, and larger ones that are too tangled for remembered joints.
fn for_each_network(check: impl Fn(&mut Rng, &Network, &str)) {
    for seed in 0..120 {
        let mut random = Rng::with_seed(seed);
        let count = if seed % 30 == 0 { 15 } else { random.usize(2..8) };
        let network = Network::random(&mut random, count, 0.55);
        let statements = network.statements(&mut random);
        check(&mut random, &network, &statements);
    }
}

#[test]
fn every_belief_agrees_with_enumeration() {
    for_each_network(|random, network, statements| {
        let (mut kb, marginals) = (Panel::new(), network.marginals(&network.joint()));
        kb.tell(&format!("load bayes\n{statements}")).unwrap();
        let (event, &p) = random.choice(&marginals).unwrap();
        assert_gives(&mut kb, &format!("Bel({event},?p)?"), &[p], statements);
        assert_gives(&mut kb, "Bel(?x,?p)?", &marginals.values().copied().collect::<Vec<_>>(), statements);
    });
}

#[test]
fn every_posterior_agrees_with_enumeration() {
    for_each_network(|random, network, statements| {
        let (mut kb, joint) = (Panel::new(), network.joint());
        kb.tell(statements).unwrap();
        for _ in 0..3 {
            let (texts, tests): (Vec<_>, Vec<_>) = (0..random.usize(..4)).map(|_| network.formula(random, 1)).unzip();
            let is_left = |(world, weight): &&(World, f64)| *weight > 0.0 && tests.iter().all(|test| test(world));
            let worlds: Vec<_> = joint.iter().filter(is_left).cloned().collect();
            let ((target, test), evidence) = (network.formula(random, 2), texts.join(","));
            let (mut one, mut each) = (Vec::new(), Vec::new());
            if !worlds.is_empty() {
                one.push(share(&worlds, test));
                each.extend(network.marginals(&worlds).into_values());
            }
            assert_gives(&mut kb, &format!("BelGiven({target},{{{evidence}}},?p)?"), &one, statements);
            assert_gives(&mut kb, &format!("BelGiven(?x,{{{evidence}}},?p)?"), &each, statements);
        }
    });
}

#[test]
fn rows_may_have_any_formulas_as_conditions() {
    for_each_network(|random, network, statements| {
        let ((first, is_first), (second, is_second)) = (network.formula(random, 3), network.formula(random, 2));
        let rows = format!("CP(y,{first},0.9). JCP(y,~{first},{second},0.5). JCP(y,~{first},~{second},0.2).");
        let (statements, joint) = (format!("{statements}{rows}"), network.joint());
        let expected =
            0.2 + 0.7 * share(&joint, &is_first) + 0.3 * share(&joint, |world| !is_first(world) && is_second(world));
        for question in ["Bel(y,?p)?", "BelGiven(y,{},?p)?"] {
            let mut kb = Panel::new();
            kb.tell(&format!("load bayes\n{statements}")).unwrap();
            assert_gives(&mut kb, question, &[expected], &statements);
        }
    });
}

/// Every belief, or `None` if the network has a fault.
fn beliefs(kb: &mut Panel) -> Option<Vec<String>> {
    let answers = kb.ask("Believed(?x,?p)?").ok()?;
    let mut lines: Vec<_> = answers.iter().map(|answer| answer.to_string()).collect();
    lines.sort();
    Some(lines)
}

#[test]
fn beliefs_follow_changes_to_priors_rows_and_states() {
    // Enough unrelated work that a change is repaired, and does not start everything afresh.
    const START: &str = "load bayes
        all(i)(Between(1,400,i) => {P(Cause(i),0.5), CP(Effect(i),Cause(i),0.9), CP(Effect(i),~Cause(i),0.2)}).
        all(x,p)({Asked(x), Bel(x,p)} &=> Believed(x,p)).";
    let mut outcomes = [0; 2];
    for seed in 0..8 {
        let mut random = Rng::with_seed(seed);
        let mut network = Network::random(&mut random, 5, 0.6);
        let events = network.marginals(&network.joint()).into_keys().filter(|_| random.bool());
        let asked: String = events.map(|event| format!("Asked({event}).\n")).collect();
        let told = |lines: &BTreeSet<String>| {
            let mut kb = Panel::new();
            kb.tell(&format!("{START}\n{asked}{}", lines.iter().cloned().collect::<Vec<_>>().join("\n"))).unwrap();
            kb
        };
        let mut lines: BTreeSet<_> = network.statements(&mut Rng::with_seed(0)).lines().map(str::to_owned).collect();
        let mut kb = told(&lines);
        for _ in 0..8 {
            kb.count("Bel(Effect(?i),?p)?").unwrap();
            beliefs(&mut kb);
            let changed = random.usize(..network.0.len());
            let parents: Vec<_> = (0..changed).filter(|_| random.bool()).collect();
            let shares: Vec<_> = network.0[changed].rows.iter().map(|row| row.1.clone()).collect();
            let mut row = |condition| {
                let mut shares = shares[random.usize(..shares.len())].clone();
                random.shuffle(&mut shares);
                (condition, shares)
            };
            network.0[changed].rows =
                network.conditions(&mut Rng::with_seed(seed), &parents).into_iter().map(&mut row).collect();
            let mut next: BTreeSet<_> = network.statements(&mut Rng::with_seed(0)).lines().map(str::to_owned).collect();
            if random.u8(..3) == 0 {
                next.remove(&random.choice(next.clone()).unwrap());
            }
            lines.difference(&next).for_each(|line| _ = kb.retract(line.trim_end_matches('.')).unwrap());
            next.difference(&lines).for_each(|line| kb.tell(line).unwrap());
            lines = next;
            let expected = beliefs(&mut told(&lines));
            assert_eq!(beliefs(&mut kb), expected, "seed {seed}");
            outcomes[usize::from(expected.is_some())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 0), "both sound and faulty networks are met: {outcomes:?}");
}
