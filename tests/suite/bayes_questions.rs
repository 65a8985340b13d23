//! `Likeliest`, `BelSampled`, `do` and `likelihood` on networks, against an enumeration of their states.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::num::NonZeroUsize;

use belfrog::{ErrorKind, KnowledgeBase, Value};
use fastrand::Rng;

struct Variable {
    states: usize,
    parents: Vec<usize>,
    /// In tenths, by the states of the parents.
    rows: BTreeMap<Vec<usize>, Vec<u32>>,
}

fn combinations(sizes: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    sizes.fold(vec![Vec::new()], |rows, size| {
        rows.iter().flat_map(|row| (0..size).map(move |state| [&row[..], &[state]].concat())).collect()
    })
}

fn event(variable: usize, state: usize) -> String {
    format!("v{variable}(s{state})")
}

fn random_network(rng: &mut Rng) -> (Vec<Variable>, String) {
    let mut network: Vec<Variable> = Vec::new();
    let mut text = String::new();
    for number in 0..rng.usize(2..7) {
        let states = rng.usize(2..5);
        let parents: Vec<usize> = (0..number).filter(|_| rng.u8(..5) < 2).take(3).collect();
        let events: Vec<String> = (0..states).map(|state| event(number, state)).collect();
        writeln!(text, "xor{{{}}}.", events.join(",")).unwrap();
        let mut rows = BTreeMap::new();
        for case in combinations(parents.iter().map(|&parent| network[parent].states)) {
            let mut tenths = vec![0; states];
            let unit = if rng.u8(..6) == 0 { 10 } else { 1 };
            (0..10 / unit).for_each(|_| tenths[rng.usize(..states)] += unit);
            let condition: Vec<String> =
                parents.iter().zip(&case).map(|(&parent, &state)| event(parent, state)).collect();
            for (event, &tenths) in events.iter().zip(&tenths) {
                let probability = f64::from(tenths) / 10.0;
                match parents.len() {
                    0 => writeln!(text, "P({event}, {probability})."),
                    _ => writeln!(text, "CP({event}, ({}), {probability}).", condition.join(" and ")),
                }
                .unwrap();
            }
            rows.insert(case, tenths);
        }
        network.push(Variable { states, parents, rows });
    }
    (network, text)
}

/// Some evidence as text, and the probability of each possible state of the network given it.
fn random_evidence(network: &[Variable], rng: &mut Rng) -> (String, Vec<(Vec<usize>, f64)>) {
    let mut members = Vec::new();
    // For each variable, the state that it is set to, or else a weight for each state.
    let mut set = vec![None; network.len()];
    let mut weights: Vec<Vec<f64>> = network.iter().map(|variable| vec![1.0; variable.states]).collect();
    for _ in 0..rng.usize(..4) {
        let variable = rng.usize(..network.len());
        let state = rng.usize(..network[variable].states);
        let own = event(variable, state);
        let [if_true, if_false] = match rng.u8(..4) {
            0 => {
                members.push(format!("do({})", event(variable, *set[variable].get_or_insert(state))));
                continue;
            }
            1 if rng.bool() => [1.0, 0.0],
            1 => [0.0, 1.0],
            _ => [0, 1].map(|_| f64::from(rng.u8(1..10)) / 10.0),
        };
        members.push(match (if_true, if_false) {
            (1.0, _) => own,
            (0.0, _) => format!("~{own}"),
            _ => format!("likelihood({own},{if_true},{if_false})"),
        });
        for (other, weight) in weights[variable].iter_mut().enumerate() {
            *weight *= if other == state { if_true } else { if_false };
        }
    }
    let weight_of = |states: &Vec<usize>| -> f64 {
        let factor = |(number, variable): (usize, &Variable)| {
            let case: Vec<usize> = variable.parents.iter().map(|&parent| states[parent]).collect();
            let caused = f64::from(variable.rows[&case][states[number]]) / 10.0;
            set[number].map_or(caused, |state| f64::from(state == states[number])) * weights[number][states[number]]
        };
        network.iter().enumerate().map(factor).product()
    };
    let all = combinations(network.iter().map(|variable| variable.states));
    let total: f64 = all.iter().map(weight_of).sum();
    let possible = all.into_iter().filter(|states| weight_of(states) > 0.0);
    let posterior = possible.map(|states| (states.clone(), weight_of(&states) / total)).collect();
    (format!("{{{}}}", members.join(", ")), posterior)
}

fn events_of(network: &[Variable]) -> Vec<(usize, usize)> {
    network.iter().enumerate().flat_map(|(number, own)| (0..own.states).map(move |state| (number, state))).collect()
}

#[test]
fn beliefs_and_estimates_agree_with_an_enumeration() {
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let (network, text) = random_network(&mut rng);
        let (evidence, posterior) = random_evidence(&network, &mut rng);
        let mut kb = KnowledgeBase::new();
        kb.tell(&text).unwrap();
        let mut expected = BTreeMap::new();
        for (variable, state) in events_of(&network).into_iter().filter(|_| !posterior.is_empty()) {
            let weights = posterior.iter().filter(|(states, _)| states[variable] == state).map(|(_, weight)| weight);
            expected.insert(event(variable, state), weights.sum::<f64>());
        }
        for question in
            [format!("BelGiven(?x, {evidence}, ?p)"), format!("BelSampled(?x, {evidence}, 4000, ?p, ?error)")]
        {
            let answers = kb.ask(&question).unwrap();
            assert_eq!(answers.len(), expected.len(), "seed {seed}: {question}");
            for answer in answers.iter() {
                let truth = expected[&answer.get::<Value>("x").unwrap().to_string()];
                let allowed = 5.0 * answer.get::<f64>("error").unwrap_or(0.0) + 1e-9;
                assert!(
                    (answer.get::<f64>("p").unwrap() - truth).abs() <= allowed,
                    "seed {seed}: {answers}{expected:?}"
                );
            }
        }
    }
}

#[test]
fn the_likeliest_state_agrees_with_an_enumeration() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let (network, text) = random_network(&mut rng);
        let (evidence, posterior) = random_evidence(&network, &mut rng);
        let mut events = events_of(&network);
        let mut written = "?x".to_owned();
        if seed % 3 > 0 {
            let whole = rng.usize(..network.len());
            events.retain(|&(variable, _)| variable == whole || rng.u8(..4) == 0);
            let named = events
                .iter()
                .filter(|&&(variable, _)| variable != whole)
                .map(|&(variable, state)| event(variable, state));
            written = format!("{{{}}}", Vec::from_iter(named.chain([format!("v{whole}(?s)")])).join(", "));
        }
        let mut joint = BTreeMap::<Vec<String>, f64>::new();
        for (states, weight) in &posterior {
            let shown = events.iter().filter(|&&(variable, state)| written != "?x" || states[variable] == state);
            let signed = shown.map(|&(variable, state)| {
                format!("{}{}", if states[variable] == state { "" } else { "~" }, event(variable, state))
            });
            let mut state: Vec<String> = signed.collect();
            state.sort();
            *joint.entry(state).or_default() += weight;
        }
        let mut kb = KnowledgeBase::new();
        kb.tell(&text).unwrap();
        let answers = kb.ask(&format!("Likeliest({evidence}, {written}, ?state, ?p)")).unwrap();
        assert_eq!(answers.is_empty(), posterior.is_empty(), "seed {seed}");
        let mut state: Vec<String> =
            answers.iter().map(|answer| answer.get::<Value>("state").unwrap().to_string()).collect();
        state.sort();
        let best = joint.values().copied().fold(0.0, f64::max);
        for answer in answers.iter() {
            let found = [answer.get::<f64>("p").unwrap(), joint[&state]];
            assert!(found.iter().all(|found| (found - best).abs() < 1e-9), "seed {seed}: {answers}{joint:?}");
        }
    }
}

/// A grid in which each cell is a noisy copy of its neighbours above and to the left.
fn grid(side: usize) -> KnowledgeBase {
    let mut kb = KnowledgeBase::new();
    kb.tell(&format!(
        "P(On(0,0), 0.5).
         {{Between(1,{side},?i), ?h = ?i - 1}} &=> {{CP(On(?i,0), On(?h,0), 0.9), CP(On(?i,0), ~On(?h,0), 0.1),
                                                     CP(On(0,?i), On(0,?h), 0.9), CP(On(0,?i), ~On(0,?h), 0.1)}}.
         {{Between(1,{side},?i), Between(1,{side},?j), ?h = ?i - 1, ?k = ?j - 1}} &=> {{
             JCP(On(?i,?j), On(?h,?j), On(?i,?k), 0.95), JCP(On(?i,?j), ~On(?h,?j), On(?i,?k), 0.5),
             JCP(On(?i,?j), On(?h,?j), ~On(?i,?k), 0.5), JCP(On(?i,?j), ~On(?h,?j), ~On(?i,?k), 0.05)}}."
    ))
    .unwrap();
    kb
}

#[test]
fn a_network_that_is_too_wide_is_sampled_alike_on_any_threads() {
    let mut kb = grid(34);
    let error = kb.ask("BelGiven(On(34,34), {}, ?p)").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.to_string().contains("BelSampled"), "{error}");
    // By symmetry, evidence that says both things of the corner leaves each cell at one half.
    let question =
        "BelSampled(On(30,30), {likelihood(On(34,34),0.9,0.2), likelihood(On(34,34),0.2,0.9)}, 4000, ?p, ?error)";
    let answers = kb.ask(question).unwrap();
    let [estimate, error] = ["p", "error"].map(|name| answers.iter().next().unwrap().get::<f64>(name).unwrap());
    assert!((estimate - 0.5).abs() < 4.0 * error && error < 0.02, "{answers}");
    for threads in [1, 3] {
        let mut other = grid(34);
        other.set_threads(NonZeroUsize::new(threads).unwrap()).unwrap();
        assert_eq!(other.ask(question).unwrap().to_string(), answers.to_string());
    }
}

#[test]
fn an_event_that_no_sample_has_still_has_an_error() {
    let mut kb = KnowledgeBase::new();
    kb.tell("P(meteor, 1e-9).  1e-9::comet.").unwrap();
    for event in ["meteor", "comet"] {
        let answers = kb.ask(&format!("BelSampled({event}, {{}}, 1000, ?p, ?error)")).unwrap();
        assert_eq!(answers.to_string(), format!("BelSampled({event},{{}},1000,0,0.00141)\n"));
    }
}

#[test]
fn an_intervention_gives_its_negation_to_every_statement_that_can_use_it() {
    let uses = [
        ("or{b, z}.", 1.0),
        ("xor{b, z}.", 1.0),
        ("~b => z.", 1.0),
        ("q. nand{b, q} => z.", 1.0),
        ("~q. nor{b, q} => z.", 1.0),
        ("q. xor{b, q} => z.", 1.0),
        ("q. q => or{b, z}.", 1.0),
        ("Fact(~b). {Fact(?f), ?f} &=> z.", 1.0),
        ("unproven(~b) => z.", 0.0),
        ("unproven(b) => z.", 1.0),
        ("b => z.", 0.0),
    ];
    for (statements, expected) in uses {
        for causes in ["0.5::b.", "0.5::a. a => b."] {
            let mut kb = KnowledgeBase::new();
            kb.tell(&format!("{causes} {statements}")).unwrap();
            let answers = kb.ask("BelGiven(z, do(~b), ?p)").unwrap();
            assert_eq!(answers.iter().next().unwrap().get::<f64>("p").unwrap(), expected, "{causes} {statements}");
        }
    }
}

#[test]
fn an_intervention_that_a_network_can_t_follow_is_refused() {
    let ward = "Ward(east). Ward(?w) => {P(Swept(?w), 0.5), CP(c, Swept(?w), 0.9), CP(c, ~Swept(?w), 0.4)}.";
    let refusals = [
        ("P(c, 0.3).", "P(c, 0.6)", "the facts of P"),
        ("Old(joe). Old(?x) => Frail(?x). Frail(joe) => xor{c, d, e}. P(d, 0.2). P(e, 0.3).", "~Old(joe)", "states"),
        (ward, "Swept(eats)", "which no network or rule has"),
    ];
    for (statements, action, message) in refusals {
        let mut kb = KnowledgeBase::new();
        kb.tell(statements).unwrap();
        let error = kb.ask(&format!("BelGiven(c, do({action}), ?p)")).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
