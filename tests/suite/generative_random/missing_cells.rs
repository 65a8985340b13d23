//! `MostLikely`, `Posterior` and `Share` on tables with missing cells.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;

use belfrog::Number;
use fastrand::Rng;

use super::formulas::{ATOMS, Formula, braced};
use super::likelihoods::{Verdicts, likelihoods, sum};
use super::random_table::{Cells, random_table};
use crate::generative::{loaded, values};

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
