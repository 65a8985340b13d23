//! `Likeliest`, `BelSampled`, `do` and `likelihood` on the same random programs.

use std::collections::BTreeMap;

use belfrog::KnowledgeBase;
use fastrand::Rng;

use super::enumeration::{World, worlds};
use super::programs::{DERIVED, Fact, Generator, GroundRule, Statement, applied, rows};
use crate::modes::Mode;
use crate::panel::set_mode;

const USUAL_SEEDS: u64 = 80;

fn opposite(fact: &str) -> Fact {
    fact.strip_prefix('~').map_or_else(|| format!("~{fact}"), str::to_owned)
}

/// The program in which nothing gives a fact or its opposite, but that it is stated.
fn intervened(program: &[Statement], fact: &str) -> Vec<Statement> {
    let mut program = program.to_vec();
    for statement in &mut program {
        statement.rules.retain(|rule| rule.head != fact && rule.head != opposite(fact));
    }
    let rules = vec![GroundRule { head: fact.to_owned(), body: Vec::new(), choice: None }];
    program.push(Statement { rules, ..Statement::default() });
    program
}

/// Some evidence as text, and the worlds with their weights given it. There is none if a world has a flaw.
fn random_evidence(program: &[Statement], facts: &[Fact], rng: &mut Rng) -> Option<(String, Vec<World>)> {
    let mut members = Vec::new();
    let mut program = program.to_vec();
    let count = rng.usize(..3);
    for fact in rng.choose_multiple(facts, count) {
        let action = if rng.bool() { fact.clone() } else { opposite(fact) };
        program = intervened(&program, &action);
        members.push(format!("do({action})"));
    }
    let mut worlds = worlds(&program)?;
    let is_contradictory = |world: &World| world.truths.iter().any(|fact| world.truths.contains(&opposite(fact)));
    if worlds.iter().any(|world| !world.undecided.is_empty() || is_contradictory(world)) {
        return None;
    }
    for _ in 0..rng.usize(..3) {
        let fact = rng.choice(facts)?;
        let (text, [if_true, if_false]) = match rng.u8(..4) {
            0 => (fact.clone(), [1.0, 0.0]),
            1 => (format!("unproven({fact})"), [0.0, 1.0]),
            _ => {
                let [if_true, if_false] = [0, 1].map(|_| f64::from(rng.u8(..=10)) / 10.0);
                (format!("likelihood({fact},{if_true},{if_false})"), [if_true, if_false])
            }
        };
        members.push(text);
        for world in &mut worlds {
            world.weight *= if world.truths.contains(fact) { if_true } else { if_false };
        }
    }
    let total: f64 = worlds.iter().map(|world| world.weight).sum();
    worlds.retain(|world| world.weight > 0.0);
    worlds.iter_mut().for_each(|world| world.weight /= total);
    Some((format!("{{{}}}", members.join(", ")), worlds))
}

fn check_beliefs(kb: &mut KnowledgeBase, fact: &str, evidence: &str, worlds: &[World], history: &str) {
    let expected: f64 = worlds.iter().filter(|world| world.truths.contains(fact)).map(|world| world.weight).sum();
    let question = format!("BelGiven({fact}, {evidence}, ?p)");
    let answers = kb.ask(&question).unwrap_or_else(|error| panic!("{error}\n{history}{question}"));
    assert_eq!(answers.len(), usize::from(!worlds.is_empty()), "\n{history}{question}");
    let Some(answer) = answers.iter().next() else { return };
    assert!((answer.get::<f64>("p").unwrap() - expected).abs() < 1e-9, "not {expected}\n{history}{question}");
    kb.why(&question).unwrap_or_else(|error| panic!("{error}\n{history}why {question}"));

    let question = format!("BelSampled({fact}, {evidence}, 2000, ?p, ?error)");
    let answers = kb.ask(&question).unwrap_or_else(|error| panic!("{error}\n{history}{question}"));
    let [estimate, error] = ["p", "error"].map(|name| answers.iter().next().unwrap().get::<f64>(name).unwrap());
    assert!((estimate - expected).abs() <= 5.0 * error + 1e-9, "{answers}not {expected}\n{history}{question}");
}

/// The question is about these `facts`. Returns the probability of their likeliest state.
fn check_likeliest(kb: &mut KnowledgeBase, question: &str, facts: &[Fact], worlds: &[World], history: &str) -> f64 {
    let mut joint = BTreeMap::<Vec<&Fact>, f64>::new();
    for world in worlds {
        *joint.entry(facts.iter().filter(|&fact| world.truths.contains(fact)).collect()).or_default() += world.weight;
    }
    let best = joint.values().copied().fold(0.0, f64::max);
    let answers = kb.ask(question).unwrap_or_else(|error| panic!("{error}\n{history}{question}"));
    let context = format!("{answers}not {joint:?}\n{history}{question}");
    assert_eq!(answers.is_empty(), worlds.is_empty(), "{context}");
    let mut states = Vec::new();
    for answer in answers.iter() {
        assert!((answer.get::<f64>("p").unwrap() - best).abs() < 1e-9, "{context}");
        states.push(answer.get::<belfrog::Value>("state").unwrap().to_string());
    }
    let found = joint.get(&Vec::from_iter(facts.iter().filter(|fact| states.contains(fact))));
    assert!((found.copied().unwrap_or(0.0) - best).abs() < 1e-9, "{context}");
    best
}

/// Returns how many of the likeliest states were not certain.
fn try_seed(seed: u64, mode: &Mode) -> usize {
    let mut generator = Generator::new(seed);
    let mut program = generator.program();
    program.sort_by(|one, other| one.text.cmp(&other.text));
    program.dedup_by(|one, other| one.text == other.text);
    let history: String = program.iter().map(|statement| format!("{}.\n", statement.text)).collect();
    let mut kb = KnowledgeBase::new();
    set_mode(&mut kb, mode).unwrap();
    kb.tell(&history).unwrap();
    let history = format!("; seed {seed}, {mode}\n{history}");
    let heads: Vec<&Fact> = program.iter().flat_map(|statement| &statement.rules).map(|rule| &rule.head).collect();
    let is_concluded = |(name, _): &(&str, usize)| heads.iter().any(|head| head.split('(').next() == Some(name));
    let predicates: Vec<_> = DERIVED.into_iter().chain([("Edge", 2)]).filter(is_concluded).collect();
    let instances = |(name, arity): (&str, usize)| Vec::from_iter(rows(arity).iter().map(|row| applied(name, row)));
    let mut facts: Vec<Fact> = predicates.iter().copied().flat_map(instances).collect();
    facts.extend(heads.iter().filter(|head| head.starts_with("Ev")).map(|&head| head.clone()));
    // Most facts are false in all worlds, and say little.
    let prior = worlds(&program).unwrap_or_default();
    let rng = &mut generator.rng;
    facts.retain(|fact| rng.u8(..6) == 0 || prior.iter().any(|world| world.truths.contains(fact)));

    let mut uncertain = 0;
    for _ in 0..if prior.is_empty() || facts.is_empty() { 0 } else { 4 } {
        let Some((evidence, worlds)) = random_evidence(&program, &facts, rng) else { continue };
        check_beliefs(&mut kb, &facts[rng.usize(..facts.len())], &evidence, &worlds, &history);
        let mut chosen: Vec<Fact> = rng.choose_multiple(&facts, 3).into_iter().cloned().collect();
        let mut events = chosen.clone();
        if let Some((name, arity @ 1..)) = rng.choice(predicates.clone()) {
            events.push(applied(name, &["?x", "?y"][..arity]));
            chosen.extend(instances((name, arity)));
        }
        let question = format!("Likeliest({evidence}, {{{}}}, ?state, ?p)", events.join(", "));
        uncertain +=
            usize::from((0.01..0.99).contains(&check_likeliest(&mut kb, &question, &chosen, &worlds, &history)));
    }
    uncertain
}

#[test]
fn more_questions_agree_with_the_worlds() {
    let modes = Mode::all();
    let mut uncertain = 0;
    for seed in crate::property::other_seeds().unwrap_or(0..USUAL_SEEDS) {
        for mode in [0, seed as usize % modes.len()] {
            uncertain += try_seed(seed, &modes[mode]);
        }
    }
    assert!(uncertain > 50, "only {uncertain} states were uncertain");
}
