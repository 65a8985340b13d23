//! Long runs of small changes. The rows that are derived measure the work, and a fresh start gives the right answers.

use std::collections::BTreeSet;

use belfrog::KnowledgeBase;
use fastrand::Rng;

use crate::library::{answers, told};

const STEPS: usize = 300;

/// A knowledge base with the usual thresholds, and one with low ones.
fn both(statements: &str) -> [KnowledgeBase; 2] {
    let mut low = told(statements);
    low.lower_thresholds().unwrap();
    [told(statements), low]
}

#[track_caller]
fn assert_rows_per_step(kb: &KnowledgeBase, most: usize) {
    assert!(kb.derived_rows() < most * STEPS, "{} rows", kb.derived_rows());
}

#[test]
fn a_new_rule_adds_to_its_predicate_and_to_those_above() {
    let mut kb = told("all(x)(Big(x) => B(x)). all(x)({B(x), unproven(Shut(x))} &=> Open(x)). Shut(0).");
    kb.add_facts("Big", (0..STEPS).map(|number| [number])).unwrap();
    for step in 0..STEPS {
        kb.tell(&format!("A{step}(a{step}). all(x)(A{step}(x) => B(x)).")).unwrap();
        assert_eq!(kb.count("Open(?x)").unwrap(), STEPS + step);
    }
    assert_rows_per_step(&kb, 10);
}

#[test]
fn a_new_rule_under_unproven_takes_out_just_what_it_defeats() {
    let mut kb = told("all(x)({N(x), unproven(B(x))} &=> Free(x)).");
    kb.add_facts("N", (0..STEPS).map(|number| [number])).unwrap();
    for step in 0..STEPS {
        kb.tell(&format!("A{step}({step}). all(x)(A{step}(x) => B(x)).")).unwrap();
        assert_eq!(kb.count("Free(?x)").unwrap(), STEPS - step - 1);
    }
    assert_rows_per_step(&kb, 10);
}

#[test]
fn a_hierarchy_that_grows_costs_each_object_its_own_classes() {
    let mut kb = KnowledgeBase::new();
    for class in 1..=STEPS {
        kb.tell(&format!("all(x)(C{class}(x) => C{}(x)). C{class}(o{class}).", class / 4)).unwrap();
        assert_eq!(kb.count(&format!("C0(o{class})")).unwrap(), 1);
    }
    assert_eq!(kb.count("C0(?x)").unwrap(), STEPS);
    assert_rows_per_step(&kb, 20);
}

#[test]
fn questions_about_a_wide_hierarchy_stop_asking_every_class() {
    let rules = (1..STEPS).map(|class| format!("all(x)(C{class}(x) => C{}(x)). C{class}(seed).", class / 3));
    let mut kb = told(&rules.collect::<String>());
    for class in 0..STEPS {
        kb.tell(&format!("C{class}(o{class}).")).unwrap();
        assert_eq!(kb.count(&format!("C0(o{class})")).unwrap(), 1);
        assert_eq!(kb.count("C0(nobody)").unwrap(), 0);
    }
    assert_rows_per_step(&kb, 30);
}

/// A fact, or a rule whose `unproven` and folds look only at predicates with lower numbers.
fn statement(random: &mut Rng) -> String {
    let head = random.usize(1..8);
    let [low, other] = [random.usize(..head), random.usize(..=head)];
    let [one, two] = [random.usize(..4), random.usize(..4)];
    match random.u8(..12) {
        0..=3 => format!("P{low}({one},{two})"),
        4 => format!("P{head}({one},{two})"),
        5 | 6 => format!("all(x,y)(P{low}(x,y) => P{head}(x,y))"),
        7 => format!("all(x,y)(P{other}(x,y) => P{head}(y,x))"),
        8 => format!("all(x,y,z)({{P{low}(x,y), P{other}(y,z)}} &=> P{head}(x,z))"),
        9 => format!("all(x,y,z)({{P{head}(x,y), P{head}(y,z)}} &=> P{head}(x,z))"),
        10 => format!("all(x,y)({{P{other}(x,y), unproven(P{low}(y,x))}} &=> P{head}(x,y))"),
        _ => format!("all(x,n)({{P{low}(x,_), count(y)(P{low}(x,y) : n)}} &=> P{head}(x,n))"),
    }
}

#[test]
fn rules_that_come_and_go_give_what_a_fresh_start_does() {
    for seed in 0..30 {
        let mut random = Rng::with_seed(seed);
        let mut held = BTreeSet::new();
        let mut kbs = both("");
        let mut log = String::new();
        for _ in 0..50 {
            let mut text = String::new();
            for _ in 0..random.u8(1..3) {
                let old = random.choice(&held).filter(|_| random.u8(..5) == 0).cloned();
                let formula = old.unwrap_or_else(|| statement(&mut random));
                if held.remove(&formula) {
                    text += &format!("remove-from-context default-defaultct {{{formula}}}\n");
                } else {
                    text += &format!("{formula}.\n");
                    held.insert(formula);
                }
            }
            let arguments = random.choice(["?x,?y", "?x,?y", "1,?y", "?x,2", "0,3", "?x,_"]).unwrap();
            let question = format!("P{}({arguments})", random.usize(3..8));
            log += &format!("{text}ask {question}\n");
            let fresh: String = held.iter().flat_map(|formula| [formula, ".\n"]).collect();
            let wanted = answers(&mut told(&fresh), &question);
            for kb in &mut kbs {
                kb.tell(&text).unwrap();
                assert_eq!(answers(kb, &question), wanted, "seed {seed}:\n{log}");
            }
        }
    }
}

#[test]
fn running_folds_give_what_a_fresh_start_does() {
    let folds = ["sum", "count", "mean", "min", "max"];
    let rules = folds.map(|fold| format!("all(g,s)({{G(g), {fold}(v)(Sale(_,g,v) : s)}} &=> Total({fold}_of,g,s))."));
    let rules = format!("G(0). G(1). {}", rules.concat());
    let mut random = Rng::with_seed(3);
    let mut sales: Vec<String> = Vec::new();
    let mut kbs = both(&rules);
    for step in 0..3 * STEPS {
        // The groups grow past the threshold, and then shrink to nothing.
        let is_growing = step < 3 * STEPS / 2;
        let text = if sales.is_empty() || (random.u8(..8) > 0) == is_growing {
            let value = match random.u8(..200) {
                0 => "none".to_owned(),
                1..=3 => "\"\"".to_owned(),
                4..=6 => format!("{}e40", random.i32(-9..9)),
                7..=40 => format!("{}.25", random.i32(-9..9)),
                _ => random.i32(-50..50).to_string(),
            };
            sales.push(format!("Sale({step},{},{value})", u8::from(random.u8(..4) == 0)));
            format!("{}.", sales[sales.len() - 1])
        } else {
            format!("remove-from-context default-defaultct {}", sales.swap_remove(random.usize(..sales.len())))
        };
        let found = kbs.each_mut().map(|kb| {
            kb.tell(&text).unwrap();
            answers(kb, "Total(?f,?g,?s)")
        });
        assert_eq!(found[0], found[1], "after {text}");
        if step % 10 == 0 {
            let fresh: String = sales.iter().flat_map(|sale| [sale, ".\n"]).collect();
            assert_eq!(found[0], answers(&mut told(&(fresh + &rules)), "Total(?f,?g,?s)"), "after {text}");
        }
    }
}

#[test]
fn a_set_that_loses_members_keeps_what_follows_from_the_others() {
    let members: Vec<String> = (0..STEPS).map(|member| format!("c{member}")).collect();
    let mut kb = told(&format!("P({{a,b}},{{{}}}). all(x,y)(P(x,y) => Q(y,x)).", members.join(",")));
    for (step, member) in members.iter().enumerate().skip(1) {
        assert_eq!(kb.retract(&format!("P(a,{member})")).unwrap(), 1);
        assert_eq!(kb.count("Q(?y,?x)").unwrap(), 2 * STEPS - step);
    }
    assert_rows_per_step(&kb, 5);
    assert_eq!(answers(&mut kb, "P({a,b},?y)"), "P({a,b},c0)");
}
