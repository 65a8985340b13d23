//! `learn-chances` on seeded random models, against the likelihood that `BelGiven` gives for written chances.

use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use belfrog::{Code, Handle, Host, KnowledgeBase, Value};
use fastrand::Rng;

const NAMES: [&str; 6] = ["root", "cause", "leak", "low", "high", "back"];

/// Two hidden causes, a choice with a fixed member, and a cycle. `chance` writes the chance with a name.
fn model(chance: impl Fn(&str) -> String) -> String {
    let [root, cause, leak, low, high, back] = NAMES.map(chance);
    format!(
        "{root}::Ill({{a, b}}).
         Ill(?x) => {cause}::Sign(?x).
         {leak}::Sign(a).
         Sign(a) => andor(0,1){{{low}::Level(1), {high}::Level(2), 0.1::Level(3)}}.
         Level(2) => {back}::Ill(a).\n"
    )
}

/// The observations of some cases, each with how often it occurs.
fn random_cases(rng: &mut Rng) -> Vec<(String, usize)> {
    let facts = ["Ill(a)", "Ill(b)", "Sign(a)", "Sign(b)", "Level(1)", "Level(2)", "Level(3)"];
    let mut kb = KnowledgeBase::new();
    kb.tell(&model(|_| "0.3".to_owned())).unwrap();
    let mut cases = vec![("{Ill(a), Level(2)}".to_owned(), 1)];
    while cases.len() < 8 {
        let literals = rng
            .choose_multiple(facts, 3)
            .into_iter()
            .map(|fact| format!("{}{fact}", if rng.bool() { "~" } else { "" }));
        let observed = format!("{{{}}}", Vec::from_iter(literals).join(", "));
        if probability(&mut kb, &observed) > 0.0 {
            cases.push((observed, rng.usize(1..6)));
        }
    }
    cases
}

fn probability(kb: &mut KnowledgeBase, observed: &str) -> f64 {
    kb.ask(&format!("BelGiven({observed}, {{}}, ?p)")).unwrap().iter().next().unwrap().get("p").unwrap()
}

fn log_likelihood(chances: &[f64; 6], cases: &[(String, usize)]) -> f64 {
    let mut kb = KnowledgeBase::new();
    let chance = |name: &str| format!("{:.12}", chances[NAMES.iter().position(|&own| own == name).unwrap()]);
    kb.tell(&model(chance)).unwrap();
    cases.iter().map(|(observed, count)| *count as f64 * probability(&mut kb, observed).ln()).sum()
}

fn learned(cases: &[(String, usize)], steps: usize) -> ([f64; 6], KnowledgeBase) {
    let mut text = model(|name| format!("learn({name})"));
    for (number, (observed, count)) in cases.iter().enumerate() {
        (0..*count).for_each(|copy| writeln!(text, "Seen(case({number},{copy}), {observed}).").unwrap());
    }
    let mut kb = KnowledgeBase::new();
    kb.tell(&format!("{text}learn-chances from Seen steps {steps}")).unwrap();
    let chance = |name| {
        let answers = kb.ask_with("Learned(?name, ?p)", [("name", Value::from(name))]).unwrap();
        answers.iter().next().unwrap().get("p").unwrap()
    };
    (NAMES.map(chance), kb)
}

#[test]
fn no_chances_near_the_learned_ones_are_likelier() {
    for seed in 0..8 {
        let cases = random_cases(&mut Rng::with_seed(seed));
        let (chances, mut kb) = learned(&cases, 5000);
        let best = log_likelihood(&chances, &cases);
        let proof = kb.why("Learned(root, ?p)").unwrap().to_string();
        let stated: f64 = proof.split("log-likelihood of ").nth(1).unwrap().lines().next().unwrap().parse().unwrap();
        assert!((stated - best).abs() < 1e-5, "seed {seed}: {best} is not as in\n{proof}");
        for (position, step) in (0..NAMES.len()).flat_map(|position| [(position, -0.01), (position, 0.01)]) {
            let mut near = chances;
            near[position] += step;
            if (0.0..=1.0).contains(&near[position]) && near[3] + near[4] <= 0.9 {
                assert!(log_likelihood(&near, &cases) < best + 1e-5, "seed {seed}: {near:?} beats {chances:?}");
            }
        }
    }
}

#[test]
fn more_steps_never_lower_the_likelihood() {
    let cases = random_cases(&mut Rng::with_seed(8));
    let fits: Vec<f64> = (1..12).map(|steps| log_likelihood(&learned(&cases, steps).0, &cases)).collect();
    assert!(fits.is_sorted_by(|one, other| *one <= other + 1e-6) && fits[0] < fits[10], "{fits:?}");
    let notes = learned(&cases, 2).1.take_diagnostics();
    assert!(notes.iter().any(|note| note.code == Code::new("not-converged")), "{notes:?}");
}

#[test]
fn a_time_limit_that_learning_meets_points_at_its_statement() {
    /// Its clock is a day ahead once learning has shown its progress.
    struct Late(Handle, AtomicU64);
    impl Host for Late {
        fn now(&self) -> Instant {
            if self.0.activity().is_some() {
                self.1.store(86_400, Ordering::Relaxed);
            }
            Instant::now() + Duration::from_secs(self.1.load(Ordering::Relaxed))
        }
    }

    let mut kb = KnowledgeBase::new();
    kb.set_host(Arc::new(Late(kb.handle(), 0.into())));
    let mut limits = kb.limits();
    limits.time = Some(Duration::from_secs(3600));
    kb.set_limits(limits).unwrap();
    kb.tell(&model(|name| format!("learn({name})"))).unwrap();
    kb.tell("Between(1,9,?i) => Seen(?i, Level(2)).").unwrap();
    let error = kb.tell("learn-chances from Seen").unwrap_err();
    assert_eq!(error.code(), Code::TIME_LIMIT);
    let sites: Vec<&str> = error.diagnostic().sites.iter().map(|(site, _)| site.text()).collect();
    assert_eq!(sites, ["learn-chances from Seen"]);
}
