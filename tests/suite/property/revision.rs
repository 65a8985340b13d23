//! Random sequences of asserting, retracting, switching context, forking and asking, against a fresh evaluation.

use super::check::{compare, knowledge_base};
use super::generate::Feature::{self, *};
use super::generate::Generator;
use super::seeds;
use crate::naive::{Model, Statement, Term, TooLarge};

const STEPS: usize = 30;
const CONTEXTS: [&str; 2] = ["default-defaultct", "other"];

fn formula(statement: &Statement) -> Option<&Term> {
    if let Statement::Assert(_, formula) = statement { Some(formula) } else { None }
}

/// Returns how many questions were compared.
fn try_seed(seed: u64, features: &[Feature]) -> Result<usize, TooLarge> {
    let mut generator = Generator::new(seed, features);
    let program = generator.program();
    let questions = generator.questions(&Model::new(&program, program.len())?);
    let (settings, mut pool): (Vec<_>, Vec<_>) = program.into_iter().partition(|one| formula(one).is_none());
    pool.sort_by_key(|statement| formula(statement).map(Term::normal));
    pool.dedup_by_key(|statement| formula(statement).map(Term::normal));
    let (rng, mut kb, mut log) = (&mut generator.rng, knowledge_base(1 + seed as usize % 2), String::new());
    let tell = |kb: &mut belfrog::KnowledgeBase, log: &mut String, text: String| {
        *log += &format!("{text}\n");
        kb.tell(&text).unwrap_or_else(|error| panic!("seed {seed}\n{log}{error}"));
    };
    settings.iter().for_each(|setting| tell(&mut kb, &mut log, setting.to_string()));
    tell(&mut kb, &mut log, "set-context other".to_owned());
    let (mut held, mut current, mut compared) = ([vec![false; pool.len()], vec![false; pool.len()]], 0, 0);
    // Asking the same few questions again is what makes the engine repair its tables.
    let favourites = rng.choose_multiple(&questions, 4);
    for step in 0..STEPS {
        let (context, is_fact) = (if rng.u8(..8) == 0 { 1 - current } else { current }, rng.u8(..4) > 0);
        let candidates: Vec<usize> =
            (0..pool.len()).filter(|&at| formula(&pool[at]).is_some_and(Term::is_literal) == is_fact).collect();
        let changes = match step {
            0 | 1 => (0..pool.len()).filter(|_| rng.u8(..8) > 0).map(|position| (step, position)).collect(),
            _ => Vec::from_iter((0..rng.u8(1..3)).filter_map(|_| Some((context, *rng.choice(&candidates)?)))),
        };
        for (context, position) in changes {
            let command = if held[context][position] { "remove-from-context" } else { "add-to-context" };
            held[context][position] ^= true;
            tell(
                &mut kb,
                &mut log,
                format!("{command} {} {{{}}}", CONTEXTS[context], formula(&pool[position]).unwrap()),
            );
        }
        match rng.u8(..20) {
            0 => {
                current = 1 - current;
                tell(&mut kb, &mut log, format!("set-default-context {}", CONTEXTS[current]));
            }
            1 => kb = kb.fork(),
            2 => _ = kb.fork().retract("?anything").unwrap(),
            _ => {}
        }
        let told = pool.iter().zip(&held[current]).filter(|&(_, &is_held)| is_held).map(|(statement, _)| statement);
        let told: Vec<Statement> = settings.iter().chain(told).cloned().collect();
        let model = Model::new(&[&told[..], &pool, &questions].concat(), told.len())?;
        for asked in favourites.iter().copied().chain(rng.choice(&questions)).filter(|_| rng.u8(..4) > 0) {
            let Statement::Ask(question, both_sides) = asked else { continue };
            log += &format!("{asked}\n");
            if let Some(fault) = compare(&mut kb, &model, question, *both_sides)? {
                assert!(fault.sort.starts_with("refused"), "seed {seed}\n{log}{} {}", fault.sort, fault.detail);
            } else {
                compared += 1;
            }
        }
    }
    Ok(compared)
}

macro_rules! sequences {
    ($($name:ident: $($feature:ident)*;)*) => {$(
        #[test]
        fn $name() {
            let compared: usize = seeds(3).filter_map(|seed| try_seed(seed, &[$($feature),*]).ok()).sum();
            assert!(compared >= STEPS, "only {compared} questions were compared");
        }
    )*};
}

sequences! {
    recursion: ;
    terms_and_arithmetic: Functions Arithmetic Comparisons;
    connectives: Connectives WideConnectives Nexists;
    ground_connectives: Ground Connectives;
    unproven: Unproven Comparisons;
    folds: Folds Unproven Arithmetic;
    unrestricted: Unrestricted Unproven;
    higher_order: PredicateVariables PropositionVariables;
    closures: Closures;
    cheapest_paths: Closures KeepBest;
    best_values: KeepBest Folds;
}
