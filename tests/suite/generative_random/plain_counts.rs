//! Bins, long scans, stated data and comparisons, each against a plainer way to the same answer.

use std::num::NonZeroUsize;

use belfrog::Number;
use fastrand::Rng;

use super::random_table::{Cells, random_table};
use crate::generative::{loaded, values};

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
