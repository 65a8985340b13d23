//! Tests of inference against sums over every state.
use super::*;

fn random_node(net: &mut Net, random: &mut fastrand::Rng, states: usize, parents: &[usize], zeros: f64) -> usize {
    let rows: usize = parents.iter().map(|&parent| net.nodes[parent].states).product();
    let mut table = Vec::new();
    for _ in 0..rows {
        let mut weight = || if random.f64() < zeros { 0 } else { random.u8(1..100) };
        let mut row: Vec<Wide> = (0..states).map(|_| Wide::from(&Number::from(weight()))).collect();
        if !normalize(&mut row) {
            row[0] = Wide::ONE;
        }
        table.extend(row);
    }
    net.add(states, parents, table.into())
}

fn to_f64(wide: Wide) -> f64 {
    Number::from(wide).to_f64()
}

fn enumerate(net: &Net, observed: &[Observation]) -> Option<Vec<Vec<Wide>>> {
    let mut marginals: Vec<_> = net.nodes.iter().map(|node| vec![Wide::ZERO; node.states]).collect();
    for mut world in 0..net.nodes.iter().map(|node| node.states).product() {
        let mut states = Vec::new();
        let mut weight = Wide::ONE;
        for node in &net.nodes {
            let row = node.parents.iter().fold(0, |row, &parent| row * net.nodes[parent].states + states[parent]);
            states.push(world % node.states);
            weight = weight * node.table[row * node.states + world % node.states];
            world /= node.states;
        }
        if observed.iter().all(|&(node, literal)| literal.holds_in(states[node])) {
            for (marginal, state) in marginals.iter_mut().zip(states) {
                marginal[state] = marginal[state] + weight;
            }
        }
    }
    marginals.iter_mut().all(|marginal| normalize(marginal)).then_some(marginals)
}

fn assert_close(found: &[Wide], expected: &[Wide]) {
    assert_eq!(found.len(), expected.len());
    for (&found, &expected) in found.iter().zip(expected) {
        assert!((to_f64(found) - to_f64(expected)).abs() <= 1e-12 * to_f64(expected), "{found:?} != {expected:?}");
    }
}

#[test]
fn marginals_agree_with_enumeration() {
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut net = Net::default();
        let count = random.usize(1..9);
        for node in 0..count {
            let parents: Vec<_> = (0..node).filter(|_| random.f64() < 0.4).collect();
            let states = random.usize(2..4);
            random_node(&mut net, &mut random, states, &parents, (seed % 3) as f64 * 0.3);
        }
        let observed: Vec<_> = (0..random.usize(..4))
            .map(|_| (random.usize(..count), Literal { state: random.u32(..2), negated: random.bool() }))
            .collect();
        let wanted: Vec<_> = (0..count).filter(|_| random.bool()).collect();
        let found = net.marginals(&observed, &wanted, Threads::One, &Interrupt::default()).unwrap();
        let expected = enumerate(&net, &observed);
        assert_eq!(found.is_some(), expected.is_some(), "seed {seed}");
        for (found, &node) in found.iter().flatten().zip(&wanted) {
            assert_close(found, &expected.as_ref().unwrap()[node]);
        }
    }
}

/// Forty causes, and an effect of each pair of them.
fn pairs() -> Net {
    let mut random = fastrand::Rng::with_seed(1);
    let mut net = Net::default();
    for _ in 0..40 {
        random_node(&mut net, &mut random, 2, &[], 0.0);
    }
    for one in 0..40 {
        for other in 0..one {
            random_node(&mut net, &mut random, 2, &[one, other], 0.0);
        }
    }
    net
}

#[test]
fn unobserved_effects_do_not_widen_each_other() {
    let net = pairs();
    let observed = [(40, Literal::is(0)), (41, Literal::is(1))];
    let nodes: Vec<_> = (0..net.nodes.len()).collect();
    let together = net.marginals(&observed, &nodes, Threads::All, &Interrupt::default()).unwrap().unwrap();
    for node in nodes {
        assert_close(
            &together[node],
            &net.marginals(&observed, &[node], Threads::One, &Interrupt::default()).unwrap().unwrap()[0],
        );
    }
}

#[test]
fn a_wide_net_is_refused() {
    let net = pairs();
    let observed: Vec<_> = (40..net.nodes.len()).map(|node| (node, Literal::is(0))).collect();
    let refusal = net.marginals(&observed, &[0], Threads::All, &Interrupt::default()).unwrap_err();
    assert!(matches!(refusal, Refusal::TooWide(cells) if cells == 2f64.powi(40) - 1.0));
}

#[test]
fn opposed_evidence_cancels_however_strong_it_is() {
    let mut net = Net::default();
    let tenths = |tenths| Number::scaled(tenths, -1);
    let cause = net.add_root(&[tenths(3), tenths(7)]);
    let table: Arc<[Wide]> = [9, 1, 1, 9].iter().map(|&cell| Wide::from(&tenths(cell))).collect();
    let observed: Vec<_> = (0..4000).map(|at| (net.add(2, &[cause], table.clone()), Literal::is(at / 2000))).collect();
    let posterior =
        |observed| net.marginals(observed, &[cause], Threads::One, &Interrupt::default()).unwrap().unwrap().remove(0);
    assert_eq!(Number::from(posterior(&observed)[0]).rounded(12), tenths(3));
    assert!((Number::scaled(1, -1909)..Number::scaled(1, -1908)).contains(&posterior(&observed[..2000])[1].into()));
}

#[test]
fn every_layout_agrees_with_a_sum_cell_by_cell() {
    let mut random = fastrand::Rng::with_seed(2);
    for (variables, first) in [(1, 2), (3, 2), (5, 2), (7, 2), (12, 2), (10, 19)] {
        let sizes: Vec<usize> = (0..variables).map(|at| if at == 0 { first } else { 2 + at % 3 }).collect();
        let scope: Vec<usize> = (0..variables).collect();
        let cells = |scope: &[usize]| scope.iter().map(|&variable| sizes[variable]).product::<usize>();
        let mut pick = |from: usize| {
            let mut picked: Vec<usize> = (from..variables).filter(|_| random.bool()).collect();
            random.shuffle(&mut picked);
            picked
        };
        let scopes = [pick(0), pick(0), vec![0], scope[variables / 2..].to_vec()];
        let outputs = [[vec![0], pick(1)].concat(), pick(1), vec![0], scope.clone()];
        let tables =
            scopes.each_ref().map(|scope| (0..cells(scope)).map(|_| random.u8(..5).into()).collect::<Vec<f64>>());
        let mut expected = outputs.each_ref().map(|output| vec![0.0; cells(output)]);
        for cell in 0..cells(&scope) {
            let state = |variable: usize| cell / cells(&scope[variable + 1..]) % sizes[variable];
            let at = |scope: &[usize]| scope.iter().fold(0, |at, &variable| at * sizes[variable] + state(variable));
            let product: f64 = scopes.iter().zip(&tables).map(|(scope, table)| table[at(scope)]).product();
            for (output, sums) in outputs.iter().zip(&mut expected) {
                sums[at(output)] += product;
            }
        }
        let inputs: Vec<_> = scopes.iter().zip(&tables).map(|(scope, cells)| TableRef { scope, cells }).collect();
        for threads in [Threads::One, Threads::All] {
            let outputs = outputs.each_ref().map(Vec::as_slice);
            assert!(contract(&sizes, &scope, &inputs, &outputs, threads, &Interrupt::default()).unwrap() == expected);
        }
    }
}
