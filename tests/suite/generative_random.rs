//! Generative logic on seeded random data, against a sum over models in exact fractions.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;

use belfrog::Number;
use fastrand::Rng;

use crate::generative::{loaded, values};
use crate::panel::Panel;

const ATOMS: usize = 4;
const MODELS: usize = 1 << ATOMS;

/// A formula's text, and a bit for each model that it is true in.
#[derive(Clone)]
struct Formula {
    text: String,
    models: u16,
}

fn agreed_values(panel: &mut Panel, question: &str) -> Vec<String> {
    panel.agree(question, |kb| Ok(values(kb, question)), Vec::clone).unwrap()
}

fn models_where(test: impl Fn(usize) -> bool) -> u16 {
    (0..MODELS).filter(|&model| test(model)).map(|model| 1 << model).sum()
}

fn count(formulas: &[Formula], model: usize) -> usize {
    formulas.iter().filter(|formula| formula.holds(model)).count()
}

fn braced<'a>(formulas: impl IntoIterator<Item = &'a Formula>) -> String {
    format!("{{{}}}", formulas.into_iter().map(|formula| &*formula.text).collect::<Vec<_>>().join(","))
}

impl Formula {
    fn holds(&self, model: usize) -> bool {
        self.models >> model & 1 == 1
    }

    fn random(random: &mut Rng, depth: usize) -> Self {
        let plain = if depth == 0 || random.u8(..3) == 0 {
            let atom = random.usize(..ATOMS);
            Self { text: format!("a{atom}"), models: models_where(|model| model >> atom & 1 == 1) }
        } else {
            Self::compound(random, depth)
        };
        if random.u8(..3) == 0 { Self { text: format!("~{}", plain.text), models: !plain.models } } else { plain }
    }

    fn compound(random: &mut Rng, depth: usize) -> Self {
        let size = random.usize(2..=4);
        let members: Vec<_> = (0..size).map(|_| Self::random(random, depth - 1)).collect();
        let (list, low) = (braced(&members), random.usize(1..size));
        let high = random.usize(low..size);
        let counting = |word: &str, test: &dyn Fn(usize) -> bool| Self {
            text: format!("{word}{list}"),
            models: models_where(|model| test(count(&members, model))),
        };
        let consequents = [0; 2].map(|_| Self::random(random, 0));
        let rule = |arrow: &str, needed: usize| Self {
            text: format!("({list} {arrow} {})", braced(&consequents)),
            models: models_where(|model| count(&members, model) < needed || count(&consequents, model) == 2),
        };
        match random.u8(..11) {
            0 => counting("and", &|count| count == size),
            1 => counting("or", &|count| count > 0),
            2 => counting("xor", &|count| count == 1),
            3 => counting("nand", &|count| count < size),
            4 => counting("nor", &|count| count == 0),
            5 => counting("iff", &|count| count == 0 || count == size),
            6 => counting(&format!("andor({low},{high})"), &|count| (low..=high).contains(&count)),
            7 => counting(&format!("thresh({low},{high})"), &|count| count < low || count > high),
            8 => rule("=>", 1),
            9 => rule("&=>", size),
            _ => rule(&format!("{low}=>"), low),
        }
    }
}

/// A fraction as belfrog gives it.
fn decimal(top: &Number, bottom: &Number) -> Option<Number> {
    let exact = top.exact_quotient(bottom).filter(|exact| exact.rounded(30) == *exact);
    exact.or_else(|| top.rounded_quotient(bottom, 12))
}

fn sum(numbers: impl Iterator<Item = Number>) -> Number {
    numbers.fold(Number::ZERO, |sum, number| &sum + &number)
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

/// A column of labels, then features with few or many values and some missing cells.
fn random_table(random: &mut Rng, rows: usize, features: usize) -> (Vec<Vec<Option<usize>>>, String) {
    let sizes: Vec<_> = (0..features).map(|at| if at == 0 { 300 } else { [2, 2, 3, 5][random.usize(..4)] }).collect();
    let mut row = |_| {
        let label = Some(random.usize(..5));
        let cells =
            sizes.iter().enumerate().map(|(at, &size)| (at > 1 || random.u8(..9) > 0).then(|| random.usize(..size)));
        [label].into_iter().chain(cells).collect::<Vec<_>>()
    };
    let table: Vec<_> = (0..rows).map(&mut row).collect();
    let line = |cells: Vec<String>| cells.join(",") + "\n";
    let lines = table
        .iter()
        .map(|row| line(row.iter().map(|cell| cell.map_or(String::new(), |cell| cell.to_string())).collect()));
    let text = line((0..=features).map(|at| format!("c{at}")).collect()) + &lines.collect::<String>();
    (table, text)
}

/// The weight of the rows with each label and each verdict on the premises. `None` is for a missing cell.
type Verdicts = BTreeMap<(Option<usize>, Vec<Option<bool>>), usize>;

/// Each label's likelihood by the definition, times the denominators of the premises' averages.
fn likelihoods(rows: &Verdicts, labels: &BTreeSet<usize>, mu: &Number) -> BTreeMap<usize, Number> {
    let reading = |holds: bool| if holds { mu.clone() } else { &Number::ONE - mu };
    let average = |premise: usize| {
        let known = || rows.iter().filter_map(|((_, verdicts), &weight)| Some((verdicts[premise]?, weight)));
        let top = sum(known().map(|(holds, weight)| &reading(holds) * &weight.into()));
        match known().map(|(_, weight)| weight).sum::<usize>() {
            0 => (Number::ONE, Number::ONE),
            total => (top, total.into()),
        }
    };
    let averages: Vec<_> = (0..rows.keys().next().map_or(0, |row| row.1.len())).map(average).collect();
    let mut masses: BTreeMap<_, _> = labels.iter().map(|&label| (label, Number::ZERO)).collect();
    for ((label, verdicts), &weight) in rows {
        let Some(mass) = label.and_then(|label| masses.get_mut(&label)) else { continue };
        let factors = verdicts.iter().zip(&averages).map(|(verdict, (top, total))| match verdict {
            Some(holds) => &reading(*holds) * total,
            None => top.clone(),
        });
        *mass = &*mass + &factors.fold(Number::from(weight), |like, factor| &like * &factor);
    }
    masses
}

/// What `MostLikely`, `Posterior` and `Share` should answer.
#[derive(Default)]
struct Expected {
    likeliest: BTreeSet<String>,
    posteriors: BTreeMap<String, Number>,
    shares: BTreeMap<String, Number>,
}

impl Expected {
    /// Adds the answers for one row, or one question, which `key` stands for.
    fn add(&mut self, key: usize, masses: &BTreeMap<usize, Number>, mu: &Number) {
        let total = sum(masses.values().cloned());
        let noisy = |mass: &Number| &(mass * mu) + &(&(&total - mass) * &(&Number::ONE - mu));
        let best = masses.values().map(noisy).max();
        for (label, mass) in masses.iter().filter(|_| total != Number::ZERO) {
            let key = format!("{key} {label}");
            self.likeliest.extend((Some(noisy(mass)) == best).then(|| key.clone()));
            self.posteriors.insert(key.clone(), noisy(mass).rounded_quotient(&total, 20).unwrap());
            self.shares.insert(key, mass.rounded_quotient(&total, 20).unwrap());
        }
    }

    /// `keys` binds `?i`, and the labels are in `c0`.
    fn check(&self, kb: &mut belfrog::KnowledgeBase, keys: &str, data: &str, premises: &str, mu: &str) {
        let question = format!("{keys} and MostLikely({data}, c0, {premises}, {mu}, ?y)");
        assert_eq!(BTreeSet::from_iter(values(kb, &question)), self.likeliest, "{question}");
        for (name, expected) in [("Posterior", &self.posteriors), ("Share", &self.shares)] {
            let question = format!("{keys} and {name}({data}, c0(?y), {premises}, {mu}, ?p)");
            let answers = values(kb, &question);
            assert_eq!(answers.len(), expected.len(), "{question}");
            for (key, p) in answers.iter().filter_map(|answer| answer.rsplit_once(' ')) {
                assert_twelve_digits(p, &expected[key], &question);
            }
        }
    }
}

#[track_caller]
fn assert_twelve_digits(found: &str, expected: &Number, question: &str) {
    let error = (&Number::from_printed(found).unwrap() - expected).abs();
    assert!(error <= expected * &Number::scaled(51, -13), "{question}: {found} is not {expected}");
}

#[test]
fn each_row_is_classified_by_the_others_on_any_number_of_threads() {
    for (seed, rows, features, asked) in [(1, 12, 3, 12), (2, 40, 6, 40), (3, 300, 90, 10), (4, 140_000, 5, 4)] {
        let (table, text) = random_table(&mut Rng::with_seed(seed), rows, features);
        let mut kb = loaded(&[("t", &text)]);
        let others = |row: usize| {
            let mut others = Verdicts::new();
            for other in (0..rows).filter(|&other| other != row) {
                let pairs = table[row].iter().zip(&table[other]).skip(1).filter(|pair| pair.0.is_some());
                let verdicts = pairs.map(|(own, cell)| cell.map(|_| own == cell)).collect();
                *others.entry((table[other][0], verdicts)).or_default() += 1;
            }
            others
        };
        let others: Vec<_> = (0..asked).map(others).collect();
        let labels: BTreeSet<_> = table.iter().filter_map(|row| row[0]).collect();
        for (threads, mu) in [(1, "0.8"), (3, "0.8"), (3, "0.3"), (2, "0.999999999")] {
            kb.set_threads(NonZeroUsize::new(threads).unwrap()).unwrap();
            kb.tell("clear-infer").unwrap();
            let right = Number::from_printed(mu).unwrap();
            let mut expected = Expected::default();
            for (row, others) in (1..).zip(&others) {
                expected.add(row, &likelihoods(others, &labels, &right), &right);
            }
            expected.check(&mut kb, &format!("Between(1,{asked},?i)"), "t", "rowOf(t,?i)", mu);
        }
    }
}

/// A formula's truth in a row whose atoms are its cells from the second on, unless it mentions a missing one.
fn verdict(formula: &Formula, row: &Cells) -> Option<bool> {
    let mut model = 0;
    for atom in (0..ATOMS).filter(|atom| formula.text.contains(&format!("a{atom}"))) {
        model |= row[1 + atom]? << atom;
    }
    Some(formula.holds(model))
}

#[test]
fn a_premise_whose_cell_is_missing_counts_as_it_does_on_average() {
    let mut ties = 0;
    for seed in 0..80 {
        let random = &mut Rng::with_seed(seed);
        // The last sizes have more premises than one table of factors takes, and more labels than a byte.
        let (rows, premises, labels) = match seed % 20 {
            18 => (60, 150, 3),
            19 => (1200, 4, 400),
            _ => (random.usize(2..14), random.usize(1..5), 3),
        };
        let blanks = [0; 1 + ATOMS].map(|_| [0, 2, 5][random.usize(..3)]);
        let mut row = |row: usize| {
            let sizes = [labels, 2, 2, 2, 2].into_iter().zip(blanks);
            let cells = sizes.map(|(size, blank)| (row == 0 || random.u8(..10) >= blank).then(|| random.usize(..size)));
            let cells: Vec<_> = cells.collect();
            (cells, if seed % 2 == 0 { 1 } else { random.usize(usize::from(row == 0)..4) })
        };
        let table: Vec<_> = (0..rows).map(&mut row).collect();
        // The last atom's column is derived, and the part leaves out every third row.
        let mut text = String::from("c0,a0,a1,a2,raw,n\n");
        for (cells, weight) in &table {
            text.extend(cells.iter().map(|cell| cell.map_or(",".to_owned(), |cell| format!("{cell},"))));
            text += &format!("{}\n", Number::scaled(*weight as i128, -1));
        }
        let mut kb = loaded(&[("t weight n", &text)]);
        let kept = |row: &usize| row % 3 < 2;
        let facts: String = (0..rows).filter(kept).map(|row| format!("Kept({}). ", row + 1)).collect();
        kb.tell(&format!(
            "{facts} all(i,v)(Cell(t,i,raw,v) => Last(i,v)).
             derive-column t a3 Last
             define-data part t rows Kept"
        ))
        .unwrap();
        let members = || (0..rows).filter(kept).map(|row| &table[row]).filter(|(_, weight)| *weight > 0);
        let premises: Vec<_> = (0..premises).map(|_| Formula::random(random, 1)).collect();
        let conclusion = Formula::random(random, 1);
        let verdicts = |label: &dyn Fn(&Cells) -> Option<usize>| {
            let mut verdicts = Verdicts::new();
            for (cells, weight) in members() {
                let key = (label(cells), premises.iter().map(|premise| verdict(premise, cells)).collect());
                *verdicts.entry(key).or_default() += weight;
            }
            verdicts
        };
        let by_label = verdicts(&|cells| cells[0]);
        let by_truth = verdicts(&|cells| verdict(&conclusion, cells).map(usize::from));
        let labels = members().filter_map(|(cells, _)| cells[0]).collect();
        let premises = braced(&premises);
        for mu in ["0.8", "0.25", "0.5", "0.9999999999"] {
            let right = Number::from_printed(mu).unwrap();
            let mut expected = Expected::default();
            expected.add(1, &likelihoods(&by_label, &labels, &right), &right);
            expected.check(&mut kb, "Between(1,1,?i)", "part", &premises, mu);
            ties += usize::from(mu == "0.8" && expected.likeliest.len() > 1);

            let mut expected = Expected::default();
            expected.add(1, &likelihoods(&by_truth, &[0, 1].into(), &right), &right);
            for (name, expected) in [("Posterior", &expected.posteriors), ("Share", &expected.shares)] {
                let question = format!("{name}(part, {}, {premises}, {mu}, ?p)", conclusion.text);
                assert_twelve_digits(&values(&mut kb, &question)[0], &expected["1 1"], &question);
            }
        }
    }
    assert!(ties > 0, "some tables have several likeliest labels");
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

#[test]
fn a_binned_table_answers_as_one_that_holds_the_quantiles() {
    for seed in 0..30 {
        let random = &mut Rng::with_seed(seed);
        let (bins, spread) = (random.usize(2..9), [3, 20, 1000][random.usize(..3)]);
        let mut row = |row| {
            (random.usize(..3), (row == 0 || random.u8(..6) > 0).then(|| random.usize(..spread)), random.usize(1..4))
        };
        let table: Vec<_> = (0..40).map(&mut row).collect();
        let weight_below =
            |bound| table.iter().filter(|row| row.1.is_some_and(|x| x < bound)).map(|row| row.2).sum::<usize>();
        let text = |cell: &dyn Fn(usize) -> usize| {
            let line = |(k, x, n): &(_, Option<_>, _)| {
                format!("{k},{},{n}\n", x.map_or(String::new(), |x| cell(x).to_string()))
            };
            format!("k,x,n\n{}", table.iter().map(line).collect::<String>())
        };
        let quantile = |x| 1 + bins * weight_below(x) / weight_below(spread);
        let mut kb = loaded(&[("t weight n", &text(&|x| x)), ("q weight n", &text(&quantile))]);
        kb.tell(&format!("bin-column t x {bins}")).unwrap();
        for call in [
            "Share(T, k(?k), rowOf(T,?i), 0.8, ?p)",
            "MostLikely(T, x, rowOf(T,?i), ?x)",
            "Support(T, rowOf(T,?i), ?n)",
        ] {
            let [binned, plain] =
                ["t", "q"].map(|data| values(&mut kb, &format!("Between(1,40,?i) and {}", call.replace('T', data))));
            assert_eq!(binned, plain, "seed {seed}: {call}");
        }
    }
}

#[test]
fn few_premises_over_many_rows_give_the_counts_of_a_loop() {
    const ROWS: usize = 150_001;
    let mut random = Rng::with_seed(6);
    // Only late rows satisfy the last premise, so the lowest level falls while the data are read.
    let mut row = |row: usize| (random.usize(..3), random.u16(..) & if row > 140_000 { 0xFFFF } else { 0x7FFF });
    let table: Vec<_> = (0..ROWS).map(&mut row).collect();
    let mut text = format!("k{}\n", (0..16).map(|bit| format!(",b{bit}")).collect::<String>());
    for (label, bits) in &table {
        text.extend([label.to_string()].into_iter().chain((0..16).map(|bit| format!(",{}", bits >> bit & 1))));
        text.push('\n');
    }
    let mut kb = loaded(&[("t", &text)]);
    for (count, threads) in [(0, 1), (1, 2), (3, 3), (7, 1), (8, 3), (9, 2), (15, 3), (16, 2)] {
        kb.set_threads(NonZeroUsize::new(threads).unwrap()).unwrap();
        let is_negated = |bit: usize| bit.is_multiple_of(2);
        let written: Vec<_> =
            (16 - count..16).map(|bit| format!("{}b{bit}", if is_negated(bit) { "~" } else { "" })).collect();
        for (conflict, extra) in [("", 0), (",(b0 and ~b0),(b1 and ~b1)", 2)].into_iter().take(count + 1) {
            let (premises, mut counts) = (written.join(",") + conflict, vec![[0usize; 3]; count + extra + 1]);
            for &(label, bits) in &table {
                counts[(16 - count..16).filter(|&bit| (bits >> bit & 1 == 1) == is_negated(bit)).count() + extra]
                    [label] += 1;
            }
            let closest = counts.iter().find(|cells| **cells != [0; 3]).unwrap();
            let share = |top: Number, bottom: Number| top.rounded_quotient(&bottom, 12).unwrap();
            let mut check = |question: String, expected: Number| {
                let found = values(&mut kb, &question);
                assert_eq!(Number::from_printed(&found[0]).unwrap().rounded(12), expected, "{question}");
            };
            check(format!("Support(t, {{{premises}}}, ?n)"), counts[0].iter().sum::<usize>().into());
            check(
                format!("Posterior(t, ~k(1), {{{premises}}}, ?p)"),
                share((closest[0] + closest[2]).into(), closest.iter().sum::<usize>().into()),
            );
            // At mu = 0.8 each level counts a quarter as much as the one before.
            let mass = |label: usize| counts.iter().fold(0, |mass, cells| 4 * mass + cells[label]);
            let total = mass(0) + mass(1) + mass(2);
            let noisy = |label| share((3 * mass(label) + total).into(), (5 * total).into());
            check(format!("Posterior(t, k(2), {{{premises}}}, 0.8, ?p)"), noisy(2));
            let each = values(&mut kb, &format!("Posterior(t, k(?k), {{{premises}}}, 0.8, ?p)"));
            let rounded = each.iter().map(|answer| Number::from_printed(&answer[2..]).unwrap().rounded(12));
            assert_eq!(Vec::from_iter(rounded), [0, 1, 2].map(noisy), "{premises}");
        }
    }
}

#[test]
fn the_likeliest_values_of_stated_data_are_those_with_the_greatest_posterior() {
    for seed in 0..60 {
        let (mut random, mut kb) = (Rng::with_seed(seed), belfrog::KnowledgeBase::new());
        let mut text = "Datum(s,last). TrueIn(s,last,k(0)).".to_owned();
        for datum in 0..random.usize(1..12) {
            text += &format!("Datum(s,{datum},{}).", random.usize(1..3));
            for atom in ["a", "b", "k(0)", "k(1)", "k(x)", "k(f(y))", "k(0,1)"] {
                text.extend((random.u8(..3) == 0).then(|| format!("TrueIn(s,{datum},{atom}).")));
            }
        }
        kb.tell(&text).unwrap();
        for mu in ["", "1,", "0.8,", "0.5,", "0.25,", "0,"] {
            let listed = values(&mut kb, &format!("Posterior(s, k(?k), {{a,~b}}, {mu} ?p)"));
            let pairs = listed.iter().map(|answer| answer.split_once(' ').unwrap());
            let best = pairs.clone().map(|(_, p)| Number::from_printed(p).unwrap()).max();
            let likeliest = pairs.clone().filter(|(_, p)| Number::from_printed(p) == best).map(|(value, _)| value);
            assert_eq!(values(&mut kb, &format!("MostLikely(s, k, {{a,~b}}, {mu} ?k)")), Vec::from_iter(likeliest));
            kb.tell("clear-infer").unwrap();
            for (value, p) in pairs {
                assert_eq!(values(&mut kb, &format!("Posterior(s, k({value}), {{a,~b}}, {mu} ?p)")), [p], "{text}");
            }
        }
    }
}

type Cells = [Option<usize>];

#[test]
fn comparisons_count_the_rows_that_a_filter_would() {
    let random = &mut Rng::with_seed(5);
    let (table, text) = random_table(random, 1500, 3);
    let mut kb = loaded(&[("t", &text)]);
    type Test = fn(&usize, &usize) -> bool;
    let tests: [(&str, Test); 6] = [
        ("Less", usize::lt),
        ("LessOrEqual", usize::le),
        ("Equal", usize::eq),
        ("Different", usize::ne),
        ("GreaterOrEqual", usize::ge),
        ("Greater", usize::gt),
    ];
    for (name, test) in tests {
        let mut check = |atom: String, cells: &dyn Fn(&Cells) -> Option<(usize, usize)>| {
            for (sign, holds) in [("", true), ("~", false)] {
                let count = table.iter().filter_map(|row| cells(row)).filter(|(a, b)| test(a, b) == holds).count();
                assert_eq!(
                    values(&mut kb, &format!("Support(t, {sign}{atom}, ?n)")),
                    [count.to_string()],
                    "{sign}{atom}"
                );
            }
        };
        for bound in [0, 1, 127, 128, 255, 256, 299, 300, random.usize(..300)] {
            check(format!("{name}(c1,{bound})"), &|row| Some((row[1]?, bound)));
            check(format!("{name}({bound},c1)"), &|row| Some((bound, row[1]?)));
        }
        check(format!("{name}(c0,c2)"), &|row| row[0].zip(row[2]));
    }
}
