//! `BelGiven` on seeded random programs with draws, in every mode, against an enumeration of their worlds.
//!
//! `BELFROG_SEEDS=100..5000 cargo test --test suite worlds_random` tries those seeds in place of the usual ones.

mod enumeration;
mod more_questions;
mod programs;

use std::collections::BTreeMap;

use belfrog::{Answers, Code, Error, KnowledgeBase};

use self::enumeration::{World, worlds};
use self::programs::{DERIVED, Fact, Generator, Statement, applied, rows};
use crate::modes::Mode;
use crate::panel::set_mode;

const USUAL_SEEDS: u64 = 60;

/// A fact, or that it is unproven.
struct Literal {
    text: String,
    fact: Fact,
    is_unproven: bool,
}

impl Literal {
    fn holds(&self, world: &World) -> bool {
        world.truths.contains(&self.fact) != self.is_unproven
    }
}

struct Trial<'t> {
    kb: &'t mut KnowledgeBase,
    generator: &'t mut Generator,
    program: &'t [Statement],
    worlds: Vec<World>,
    /// All that the knowledge base has been told, for a message.
    history: &'t str,
    outcomes: &'t mut BTreeMap<&'static str, usize>,
}

impl Trial<'_> {
    fn concludes(&self, name: &str) -> bool {
        let mut heads = self.program.iter().flat_map(|statement| &statement.rules).map(|rule| &rule.head);
        heads.any(|head| head.split('(').next() == Some(name))
    }

    fn predicate(&mut self) -> Option<(&'static str, usize)> {
        let known: Vec<_> = DERIVED.into_iter().filter(|(name, _)| self.concludes(name)).collect();
        self.generator.rng.choice(known)
    }

    fn literal(&mut self) -> Option<Literal> {
        let (name, arity) = self.predicate()?;
        let fact = applied(name, &self.generator.rng.choice(rows(arity))?);
        Some(match self.generator.rng.u8(..6) {
            0 => Literal { text: format!("unproven({fact})"), fact, is_unproven: true },
            1 if self.concludes(&format!("~{name}")) => {
                Literal { text: format!("~{fact}"), fact: format!("~{fact}"), is_unproven: false }
            }
            1 => Literal { text: format!("~{fact}"), fact, is_unproven: true },
            _ => Literal { text: fact.clone(), fact, is_unproven: false },
        })
    }

    fn count(&mut self, outcome: &'static str) {
        *self.outcomes.entry(outcome).or_default() += 1;
    }

    fn ask(&mut self) -> Option<()> {
        let evidence: Vec<Literal> =
            (0..self.generator.rng.usize(..3)).map(|_| self.literal()).collect::<Option<_>>()?;
        let (name, arity) = self.predicate()?;
        let (target, instances) = if arity > 0 && self.generator.rng.bool() {
            let pattern = [self.generator.rng.choice(["?x", "a"])?, "?y"];
            let rows = rows(arity).into_iter().filter(|row| arity == 1 || pattern[0] != "a" || row[0] == "a");
            let facts = rows
                .map(|row| applied(name, &row))
                .filter(|fact| self.worlds.iter().any(|world| world.truths.contains(fact)));
            (
                applied(name, &pattern[2 - arity..]),
                facts.map(|fact| Literal { text: fact.clone(), fact, is_unproven: false }).collect(),
            )
        } else {
            let literal = self.literal()?;
            (literal.text.clone(), vec![literal])
        };
        let given = evidence.iter().map(|literal| literal.text.as_str()).collect::<Vec<_>>().join(", ");
        let question = format!("BelGiven({target}, {{{given}}}, ?p)");
        let context = format!("\n{}{question}?\n", self.history);
        match self.kb.ask(&question) {
            Err(error) => self.check_refusal(&error, &context),
            Ok(answers) => {
                self.check_answers(&answers, &instances, &evidence, &context);
                if answers.len() == 1 {
                    let proof = self.kb.why(&question).unwrap_or_else(|error| panic!("{error}{context}"));
                    self.check_proofs(&proof.to_string(), &instances[0], &context);
                }
            }
        }
        Some(())
    }

    fn check_refusal(&mut self, error: &Error, context: &str) {
        let is_contradictory =
            |world: &World| world.truths.iter().any(|fact| world.truths.contains(&format!("~{fact}")));
        if error.code() == Code::UNDECIDED && self.worlds.iter().any(|world| !world.undecided.is_empty()) {
            self.count("undecided");
        } else if error.code() == Code::new("contradictory-world") && self.worlds.iter().any(is_contradictory) {
            self.count("contradictory");
        } else {
            panic!("{error}{context}");
        }
    }

    fn check_answers(&mut self, answers: &Answers, instances: &[Literal], evidence: &[Literal], context: &str) {
        let fitting: Vec<&World> =
            self.worlds.iter().filter(|world| evidence.iter().all(|literal| literal.holds(world))).collect();
        let total: f64 = fitting.iter().map(|world| world.weight).sum();
        let mut expected = BTreeMap::new();
        for instance in instances.iter().filter(|_| total > 0.0) {
            for (world, literal) in
                fitting.iter().flat_map(|world| evidence.iter().chain([instance]).map(move |literal| (world, literal)))
            {
                assert!(!world.undecided.contains(&literal.fact), "{} is undecided{context}", literal.fact);
                let both = [literal.fact.clone(), format!("~{}", literal.fact)];
                assert!(
                    !both.iter().all(|fact| world.truths.contains(fact)),
                    "{} is contradictory{context}",
                    literal.fact
                );
            }
            let weight: f64 = fitting.iter().filter(|world| instance.holds(world)).map(|world| world.weight).sum();
            expected.insert(format!("BelGiven({},", instance.text), weight / total);
        }
        assert_eq!(answers.len(), expected.len(), "{answers}{expected:?}{context}");
        for (answer, line) in answers.iter().zip(answers.to_string().lines()) {
            let expected =
                expected.iter().find(|(start, _)| line.starts_with(*start)).map(|(_, &probability)| probability);
            let found: f64 = answer.get("p").unwrap();
            assert!(
                expected.is_some_and(|expected| (found - expected).abs() < 1e-9),
                "{line} is not {expected:?}{context}"
            );
            self.count(if found == 0.0 || found == 1.0 { "certain" } else { "uncertain" });
        }
    }

    /// A fact that some world derives has a proof, and none is likelier than the fact.
    fn check_proofs(&mut self, proof: &str, literal: &Literal, context: &str) {
        let prior: f64 =
            self.worlds.iter().filter(|world| world.truths.contains(&literal.fact)).map(|world| world.weight).sum();
        let stated = proof
            .split("has probability ")
            .skip(1)
            .map(|rest| rest.split([',', '\n']).next().unwrap().parse::<f64>().unwrap());
        let stated: Vec<f64> = stated.collect();
        assert!(
            stated.is_sorted_by(|one, other| one >= other) && stated.iter().all(|&own| own <= prior + 1e-9),
            "{proof}{context}"
        );
        assert!(!stated.is_empty() || !(1e-9..1.0 - 1e-9).contains(&prior), "{proof}{context}");
    }

    /// What a plain question finds is true in every world, unless the question is refused.
    fn ask_plainly(&mut self) -> Option<()> {
        let (name, arity) = self.predicate()?;
        let question = applied(name, &["?x", "?y"][..arity]);
        let context = format!("\n{}ask {question}\n", self.history);
        match self.kb.ask(&question) {
            Ok(answers) => {
                for fact in answers.to_string().lines().filter(|line| !line.starts_with(';')) {
                    assert!(
                        self.worlds.iter().all(|world| world.truths.contains(fact)),
                        "{fact} is not certain{context}"
                    );
                }
            }
            Err(error) if error.code() == Code::UNCERTAIN_FACTS && self.history.contains("unproven") => {
                self.count("plain refusal")
            }
            Err(error) => panic!("{error}{context}"),
        }
        Some(())
    }
}

fn try_seed(seed: u64, mode: &Mode, outcomes: &mut BTreeMap<&'static str, usize>) {
    let mut generator = Generator::new(seed);
    let mut kb = KnowledgeBase::new();
    set_mode(&mut kb, mode).unwrap();
    let mut history = format!("; seed {seed}, {mode}\n");
    let mut program: Vec<Statement> = Vec::new();
    let mut additions = generator.program();
    for _ in 0..3 {
        for statement in additions {
            if program.iter().all(|own| own.text != statement.text) {
                history += &format!("{}.\n", statement.text);
                kb.tell(&format!("{}.", statement.text)).unwrap_or_else(|error| panic!("{error}\n{history}"));
                program.push(statement);
            }
        }
        let Some(worlds) = worlds(&program) else { return };
        let has_events = history.contains("P(Ev");
        let mut trial =
            Trial { kb: &mut kb, generator: &mut generator, program: &program, worlds, history: &history, outcomes };
        for _ in 0..5 {
            trial.ask();
        }
        for _ in 0..if has_events { 0 } else { 4 } {
            trial.ask_plainly();
        }
        let gone = program.remove(generator.rng.usize(..program.len()));
        history += &format!("retract {}\n", gone.text);
        kb.retract(&gone.text).unwrap_or_else(|error| panic!("{error}\n{history}"));
        additions = vec![generator.statement()];
    }
}

#[test]
fn probabilities_are_the_weights_of_the_worlds() {
    let modes = Mode::all();
    let mut outcomes = BTreeMap::new();
    for seed in crate::property::other_seeds().unwrap_or(0..USUAL_SEEDS) {
        // The default, all passes off, and one more in turn.
        for mode in [0, 7, seed as usize % modes.len()] {
            try_seed(seed, &modes[mode], &mut outcomes);
        }
    }
    for outcome in ["certain", "uncertain", "undecided", "contradictory", "plain refusal"] {
        assert!(outcomes.contains_key(outcome), "no question was {outcome}: {outcomes:?}");
    }
}
