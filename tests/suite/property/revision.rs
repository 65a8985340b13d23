//! Random sequences of asserting, retracting, switching context, forking and asking, against a fresh evaluation.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::check::compare;
use super::generate::{Feature, Generator, are_alike};
use super::mixes;
use super::proofs::replay_why;
use super::tally::{Most, Tally};
use crate::naive::{Model, Statement, Term, TooLarge};
use crate::panel::Panel;

const STEPS: usize = 30;
const SWAPS: usize = 10;
const CONTEXTS: [&str; 2] = ["default-defaultct", "other"];
/// The facts that give variable predicates their values, and recursions their costs.
const STEERING: [&str; 4] = ["Link", "Says", "Toll", "Leg"];

/// A knowledge base, and what each of its contexts should hold.
struct History {
    kb: Panel,
    /// All that was told and asked, as a rule file.
    log: String,
    settings: Vec<Statement>,
    /// The formulas that come and go.
    pool: Vec<Statement>,
    held: [Vec<bool>; 2],
    current: usize,
}

impl History {
    fn new(statements: &[Statement]) -> Self {
        let settings: Vec<_> = statements.iter().filter(|one| one.formula().is_none()).cloned().collect();
        let pool: BTreeMap<_, _> = statements.iter().filter_map(|one| Some((one.formula()?.normal(), one))).collect();
        let pool: Vec<_> = pool.into_values().cloned().collect();
        let held = [vec![false; pool.len()], vec![false; pool.len()]];
        let mut history = Self { kb: Panel::new(), log: String::new(), settings, pool, held, current: 0 };
        history.settings.clone().iter().for_each(|setting| history.tell(&setting.to_string()));
        history.tell("set-context other");
        history
    }

    fn tell(&mut self, text: &str) {
        self.log += &format!("{text}\n");
        self.kb.tell(text).unwrap_or_else(|error| panic!("{}{error}", self.log));
    }

    fn formula(&self, position: usize) -> &Term {
        self.pool[position].formula().unwrap()
    }

    fn positions(&self, fits: impl Fn(usize) -> bool) -> Vec<usize> {
        (0..self.pool.len()).filter(|&position| fits(position)).collect()
    }

    /// Asserts a formula of the pool, or retracts it.
    fn toggle(&mut self, context: usize, position: usize) {
        let command = if self.held[context][position] { "remove-from-context" } else { "add-to-context" };
        self.held[context][position] ^= true;
        self.tell(&format!("{command} {} {{{}}}", CONTEXTS[context], self.formula(position)));
    }

    /// Replaces a fact with another of its predicate, so that no size tells of the change.
    fn swap(&mut self, rng: &mut Rng) {
        let held = &self.held[self.current];
        let successors = |old: usize| self.positions(|new| !held[new] && are_alike(&self.pool[old], &self.pool[new]));
        let mut candidates = self.positions(|old| held[old] && !successors(old).is_empty());
        let steers = |&old: &usize| self.formula(old).predicate().is_some_and(|name| STEERING.contains(&&**name));
        if rng.bool() && candidates.iter().any(steers) {
            candidates.retain(steers);
        }
        let Some(old) = rng.choice(candidates) else { return };
        let mut pair = [old, rng.choice(successors(old)).unwrap()];
        rng.shuffle(&mut pair);
        pair.into_iter().for_each(|position| self.toggle(self.current, position));
    }

    /// Compares the answers to some of the `questions`, and replays the proofs of the last of those.
    fn ask(&mut self, chosen: &[&Statement], questions: &[Statement], tally: &mut Tally) -> Result<(), TooLarge> {
        let held = self.positions(|position| self.held[self.current][position]).into_iter();
        let told: Vec<_> = self.settings.iter().chain(held.map(|position| &self.pool[position])).cloned().collect();
        let model = Model::new(&[&told[..], &self.pool, questions].concat(), told.len())?;
        for asked in chosen {
            let Statement::Ask(question, both_sides) = asked else { continue };
            self.log += &format!("{asked}\n");
            if let Some(fault) = compare(&mut self.kb, &told, &model, question, *both_sides, tally)? {
                panic!("{}{} {}", self.log, fault.sort, fault.detail);
            }
        }
        if let Some(Statement::Ask(question, _)) = chosen.last() {
            replay_why(&mut self.kb, &told, &model, question, &self.log)?;
            self.log += &format!("why {question}\n");
        }
        Ok(())
    }
}

fn try_changes(seed: u64, features: &[Feature], tally: &mut Tally) -> Result<(), TooLarge> {
    let mut generator = Generator::new(seed, features);
    let program = generator.program();
    let questions = generator.questions(&Model::new(&program, program.len())?);
    let (rng, mut history) = (&mut generator.rng, History::new(&program));
    for context in 0..CONTEXTS.len() {
        (0..history.pool.len()).filter(|_| rng.u8(..8) > 0).for_each(|position| history.toggle(context, position));
    }
    // Asking the same few questions again is what makes the engine repair its tables.
    let favourites = rng.choose_multiple(&questions, 4);
    for _ in 0..STEPS {
        let chosen: Vec<_> =
            favourites.iter().copied().chain(rng.choice(&questions)).filter(|_| rng.u8(..4) > 0).collect();
        history.ask(&chosen, &questions, tally)?;
        let (context, is_fact) = (history.current ^ usize::from(rng.u8(..8) == 0), rng.u8(..4) > 0);
        let candidates = history.positions(|position| history.formula(position).is_literal() == is_fact);
        for _ in 0..rng.u8(1..3) {
            rng.choice(&candidates).into_iter().for_each(|&position| history.toggle(context, position));
        }
        match rng.u8(..20) {
            0 => {
                history.current = 1 - history.current;
                history.tell(&format!("set-default-context {}", CONTEXTS[history.current]));
            }
            1 => history.kb = history.kb.fork(),
            2 => _ = history.kb.fork().retract("?anything").unwrap(),
            _ => {}
        }
    }
    Ok(())
}

fn try_swaps(seed: u64, features: &[Feature], tally: &mut Tally) -> Result<(), TooLarge> {
    let mut generator = Generator::new(seed, features);
    let program = generator.program();
    let questions = generator.questions(&Model::new(&program, program.len())?);
    let mut history = History::new(&[generator.spare_facts(&program), program.clone()].concat());
    for position in history.positions(|position| program.contains(&history.pool[position])) {
        history.toggle(0, position);
    }
    // Without the open questions, which come last, the engine has only what the others demand.
    let mut chosen: Vec<_> = questions.iter().take(if seed % 3 == 2 { 10 } else { usize::MAX }).collect();
    for _ in 0..SWAPS {
        history.ask(&chosen, &questions, tally)?;
        history.swap(&mut generator.rng);
        generator.rng.shuffle(&mut chosen);
    }
    Ok(())
}

fn changes(features: &[Feature], most: Most) {
    Tally::of(3, |seed, tally| try_changes(seed, features, tally)).assert_within(most);
}

fn swaps(features: &[Feature], most: Most) {
    Tally::of(6, |seed, tally| try_swaps(seed, features, tally)).assert_within(most);
}

mixes! {
    changes;
    recursion, 0, 0: ;
    terms_and_arithmetic, 0, 0: Functions Arithmetic Comparisons;
    connectives, 0, 0: Connectives WideConnectives Nexists;
    ground_connectives, 0, 0: Ground Connectives;
    unproven, 0, 0: Unproven Comparisons;
    folds, 0, 0: Folds Unproven Arithmetic;
    unrestricted, 0, 0: Unrestricted Unproven;
    higher_order, 0, 0: PredicateVariables PropositionVariables;
    closures, 0, 0: Closures;
    cheapest_paths, 0, 0: Closures KeepBest;
    best_values, 0, 0: KeepBest Folds;
}

mixes! {
    swaps;
    swaps_under_variable_predicates, 0, 0: PredicateVariables PropositionVariables;
    swaps_under_variable_predicates_in_strata, 0, 0: PredicateVariables Unproven Folds;
    swaps_under_coinciding_members, 0, 0: Connectives Coincidences;
    swaps_under_folds, 0, 0: Folds Unproven MissingValues;
    swaps_under_best_values, 0, 0: KeepBest Folds MissingValues;
    swaps_under_cheapest_paths, 0, 0: Closures KeepBest;
}
