//! The paper's definition and theorems, on a distribution over models.

use std::collections::BTreeSet;

use belfrog::Number;
use fastrand::Rng;

use super::formulas::{ATOMS, Formula, MODELS, braced, models_where};
use super::likelihoods::{Verdicts, likelihoods, sum};
use crate::generative::{loaded, values};
use crate::panel::Panel;

fn agreed_values(panel: &mut Panel, question: &str) -> Vec<String> {
    panel.agree(question, |kb| Ok(values(kb, question)), Vec::clone).unwrap()
}

/// A fraction as belfrog gives it.
fn decimal(top: &Number, bottom: &Number) -> Option<Number> {
    let exact = top.exact_quotient(bottom).filter(|exact| exact.rounded(30) == *exact);
    exact.or_else(|| top.rounded_quotient(bottom, 12))
}

/// The same distribution over models as the data `t` (a row for each datum), `w` (weighted rows) and `f` (facts).
struct Case {
    kb: Panel,
    weights: [usize; MODELS],
    premises: Vec<Formula>,
    conclusion: Formula,
}

impl Case {
    fn new(seed: u64, allows_impossible_models: bool) -> Self {
        let random = &mut Rng::with_seed(seed);
        let (most, zeros) = ([3, 150][random.usize(..2)], if allows_impossible_models { random.u8(1..10) } else { 0 });
        let mut weights = [0; MODELS].map(|_| if random.u8(..10) < zeros { 0 } else { random.usize(1..most) });
        weights[random.usize(..MODELS)] += 1;
        let cells = |model: usize| (0..ATOMS).map(|atom| (model >> atom & 1).to_string()).collect::<Vec<_>>().join(",");
        let mut rows: Vec<_> = (0..MODELS).flat_map(|model| vec![cells(model) + "\n"; weights[model]]).collect();
        random.shuffle(&mut rows);
        let (mut weighted, mut facts) = (String::from("a0,a1,a2,a3,n\n"), String::new());
        for (model, weight) in weights.into_iter().enumerate() {
            weighted += &format!("{},{}\n", cells(model), Number::scaled(weight as i128, -2));
            facts += &format!("Datum(f, m{model}, {weight}).");
            facts
                .extend((0..ATOMS).filter(|at| model >> at & 1 == 1).map(|at| format!(" TrueIn(f, m{model}, a{at}).")));
            facts += "\n";
        }
        let mut kb =
            Panel::of(|| loaded(&[("t", &format!("a0,a1,a2,a3\n{}", rows.concat())), ("w weight n", &weighted)]));
        kb.tell(&facts).unwrap();
        let premises = (0..random.usize(..7)).map(|_| Formula::random(random, 2)).collect();
        Self { kb, weights, premises, conclusion: Formula::random(random, 2) }
    }

    /// The answer to a question about `DATA`, which all three sources must agree on.
    fn ask(&mut self, question: &str) -> Vec<String> {
        let question = question.replace("PREMISES", &braced(&self.premises)).replace("ALPHA", &self.conclusion.text);
        let [first, rest @ ..] =
            ["t", "w", "f"].map(|data| agreed_values(&mut self.kb, &question.replace("DATA", data)));
        assert!(rest.iter().all(|other| *other == first), "{question}: {first:?} and {rest:?}");
        first
    }

    fn posterior(&mut self, mu: &str) -> Option<Number> {
        self.ask(&format!("Posterior(DATA, ALPHA, PREMISES, {mu}?x)")).first().and_then(|p| Number::from_printed(p))
    }

    fn possible(&self) -> u16 {
        models_where(|model| self.weights[model] > 0)
    }

    /// The share of these models' weight in which the conclusion is true.
    fn share(&self, models: u16) -> Option<Number> {
        let weight =
            |models: u16| sum((0..MODELS).filter(|at| models >> at & 1 == 1).map(|at| self.weights[at].into()));
        decimal(&weight(models & self.conclusion.models), &weight(models))
    }

    /// The largest subsets of the premises that have a model among `models`, each with those models.
    fn largest_subsets(&self, models: u16) -> Vec<(Vec<&Formula>, u16)> {
        let subset = |chosen: usize| {
            let members: Vec<_> =
                (0..self.premises.len()).filter(|at| chosen >> at & 1 == 1).map(|at| &self.premises[at]).collect();
            let models = members.iter().fold(models, |models, member| models & member.models);
            (models != 0).then_some((members, models))
        };
        let mut subsets: Vec<_> = (0..1 << self.premises.len()).filter_map(subset).collect();
        let largest = subsets.iter().map(|subset| subset.0.len()).max();
        subsets.retain(|subset| Some(subset.0.len()) == largest);
        subsets
    }

    /// The paper's definition, with nothing simplified.
    fn by_definition(&self, mu: &Number) -> Option<Number> {
        let reading = |formula: &Formula, model| if formula.holds(model) { mu.clone() } else { &Number::ONE - mu };
        let like = |model: usize| {
            self.premises
                .iter()
                .fold(Number::from(self.weights[model]), |like, premise| &like * &reading(premise, model))
        };
        let top = sum((0..MODELS).map(|model| &like(model) * &reading(&self.conclusion, model)));
        decimal(&top, &sum((0..MODELS).map(like)))
    }
}

#[test]
fn a_fixed_mu_gives_the_sum_over_models() {
    for seed in 0..60 {
        let mut case = Case::new(seed, true);
        for mu in ["0", "0.13", "0.5", "0.8", "0.999", "1"] {
            let expected = case.by_definition(&Number::from_printed(mu).unwrap());
            assert_eq!(case.posterior(&format!("{mu}, ")), expected, "seed {seed}, mu {mu}");
        }
    }
}

#[test]
fn hundreds_of_premises_give_the_sum_over_models_to_twelve_digits() {
    for seed in 0..12 {
        let (mut case, random) = (Case::new(seed, true), &mut Rng::with_seed(seed));
        case.premises = (0..random.usize(70..400)).map(|_| Formula::random(random, 1)).collect();
        for mu in ["0.02", "0.55", "0.9"] {
            let expected = case.by_definition(&Number::from_printed(mu).unwrap()).map(|p| p.rounded(12));
            assert_eq!(case.posterior(&format!("{mu}, ")), expected, "seed {seed}, mu {mu}");
        }
    }
}

/// Theorem 4.1 where every model is possible, and Theorem 4.2 and Corollary 1 where some are not.
#[test]
fn with_mu_one_a_posterior_is_a_share_of_the_possible_models_of_the_premises() {
    let mut outcomes = BTreeSet::new();
    for seed in 0..150 {
        let mut case = Case::new(seed, seed % 3 > 0);
        let models = case.premises.iter().fold(case.possible(), |models, premise| models & premise.models);
        let posterior = case.posterior("1, ");
        assert_eq!(posterior, case.share(models), "seed {seed}");
        let is_certain = posterior.map(|p| p == Number::ONE);
        assert_eq!(is_certain, (models != 0).then_some(models & !case.conclusion.models == 0), "seed {seed}");
        outcomes.insert((seed % 3 > 0, is_certain));

        let weight: usize = (0..MODELS).filter(|model| models >> model & 1 == 1).map(|model| case.weights[model]).sum();
        for (data, exponent) in [("t", 0), ("w", -2), ("f", 0)] {
            let support = agreed_values(&mut case.kb, &format!("Support({data}, {}, ?x)", braced(&case.premises)));
            assert_eq!(support, [Number::scaled(weight as i128, exponent).to_string()], "seed {seed}");
        }
    }
    assert_eq!(outcomes.len(), 6, "each theorem meets a certain, an uncertain and an undefined posterior");
}

/// Theorem 4.3 and Corollary 2 where every model is possible, and Theorem 4.5 and Corollary 3 where some are not.
#[test]
fn in_the_limit_a_posterior_is_a_share_of_the_models_of_the_largest_possible_subsets() {
    let mut outcomes = BTreeSet::new();
    for seed in 0..150 {
        let mut case = Case::new(seed, seed % 3 > 0);
        let subsets = case.largest_subsets(case.possible());
        let expected = case.share(subsets.iter().fold(0, |models, subset| models | subset.1));
        let follows = subsets.iter().all(|subset| subset.1 & !case.conclusion.models == 0);
        outcomes.insert((seed % 3 > 0, subsets[0].0.len() < case.premises.len(), follows));
        let written: Vec<_> = subsets.iter().map(|subset| braced(subset.0.iter().copied())).collect();

        assert_eq!(case.posterior(""), expected, "seed {seed}");
        assert_eq!(expected == Some(Number::ONE), follows, "seed {seed}");
        assert_eq!(case.ask("Entails(DATA, PREMISES, ALPHA)"), [follows.to_string()], "seed {seed}");
        assert_eq!(case.ask("BestSubset(DATA, PREMISES, ?x)").len(), written.len(), "seed {seed}");
        for subset in written {
            assert_eq!(case.ask(&format!("BestSubset(DATA, PREMISES, {subset})")), ["true"], "seed {seed}");
        }
    }
    assert_eq!(outcomes.len(), 8, "each theorem meets premises that conflict or not, and entail or not");
}

#[test]
fn all_models_are_a_table_of_every_valuation() {
    for seed in 0..100 {
        let mut case = Case::new(seed, false);
        case.weights = [1; MODELS];
        let models = case.largest_subsets(u16::MAX).iter().fold(0, |models, subset| models | subset.1);
        for (mu, expected) in [("", case.share(models)), ("0.7, ", case.by_definition(&Number::scaled(7, -1)))] {
            let question =
                format!("Posterior(allModels, {}, {}, {mu}?x)", case.conclusion.text, braced(&case.premises));
            assert_eq!(agreed_values(&mut case.kb, &question), [expected.unwrap().to_string()], "{question}");
        }
    }
}

#[test]
fn a_share_is_the_sum_over_models_with_no_noise_on_the_conclusion() {
    for seed in 0..20 {
        let mut case = Case::new(seed, true);
        let mut rows = Verdicts::new();
        for model in 0..MODELS {
            let verdicts = case.premises.iter().map(|premise| Some(premise.holds(model))).collect();
            *rows.entry((Some(case.conclusion.holds(model).into()), verdicts)).or_default() += case.weights[model];
        }
        for mu in ["0.13", "0.5", "0.8"] {
            let masses = likelihoods(&rows, &[0, 1].into(), &Number::from_printed(mu).unwrap());
            let expected = decimal(&masses[&1], &(&masses[&0] + &masses[&1])).unwrap();
            assert_eq!(case.ask(&format!("Share(DATA, ALPHA, PREMISES, {mu}, ?x)")), [expected.to_string()]);
        }
        assert_eq!(
            case.ask("Share(DATA, ALPHA, PREMISES, 1, ?x)"),
            case.ask("Posterior(DATA, ALPHA, PREMISES, 1, ?x)")
        );
    }
}
