//! Arithmetic in machine words, beside `Number`'s own, on values at the edges of each way to hold a number.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use belfrog::{Call, Code, Decimal, KnowledgeBase, Mode, Number, Procedure, Signature, Stop, Value};

use crate::library::{answers, told};

const EDGES: &str = "0 1 -1 2 0.5 -0.25 0.01 0.001 100 536870910 536870911 -33554432 -33554433 1006632.95 1006632.96
    -1006632.96 16777.215 16777.216 0.0000001 0.00000001 3037000500 9223372036854775807 -9223372036854775808
    0.999999999999999999 0.0000000000000000001 1e30";

fn numbers(seed: u64, count: usize) -> Vec<Number> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut numbers: BTreeSet<Number> =
        EDGES.split_whitespace().map(|text| Number::parse(text).unwrap().unwrap()).collect();
    while numbers.len() < count {
        let mantissa = random.i64(..) >> random.u32(..64);
        numbers.insert(Number::scaled(mantissa.into(), -random.i32(0..9)));
    }
    numbers.into_iter().collect()
}

fn rows<const N: usize>(kb: &mut KnowledgeBase, question: &str, variables: [&str; N]) -> BTreeSet<[Number; N]> {
    kb.ask(question).unwrap().iter().map(|answer| variables.map(|name| answer.get(name).unwrap())).collect()
}

fn on_two_threads(rules: &str) -> KnowledgeBase {
    let mut kb = told(rules);
    kb.set_threads(2.try_into().unwrap()).unwrap();
    kb
}

#[test]
fn operations_on_many_rows_give_the_exact_results() {
    type Operation = fn(&Number, &Number) -> Option<Number>;
    let numbers = numbers(1, 70);
    let pairs: Vec<_> = numbers.iter().flat_map(|a| numbers.iter().map(move |b| (a.clone(), b.clone()))).collect();
    let operations: [(&str, Operation); 7] = [
        ("Sum(a,b,c)", |a, b| Some(a + b)),
        ("Sum(c,a,b)", |a, b| Some(b - a)),
        ("Diff(a,b,c)", |a, b| Some(a - b)),
        ("Diff(a,c,b)", |a, b| Some(a - b)),
        ("Diff(c,a,b)", |a, b| Some(a + b)),
        ("Product(a,b,c)", |a, b| Some(a * b)),
        ("Quotient(a,b,c)", Number::quotient),
    ];
    for (call, operation) in operations {
        let mut kb = on_two_threads(&format!(
            "Pair(x,1). Pair(2,\"\"). Pair(~3,4). all(a,b,c)({{Pair(a,b), {call}}} &=> Gives(a,b,c))."
        ));
        kb.add_facts("Pair", pairs.clone()).unwrap();
        let expected: BTreeSet<_> =
            pairs.iter().filter_map(|(a, b)| Some([a.clone(), b.clone(), operation(a, b)?])).collect();
        assert!(rows(&mut kb, "Gives(?a,?b,?c)", ["a", "b", "c"]) == expected, "{call}");

        // A value has one id, whichever thread has computed it, and however it was written.
        kb.add_facts("Wanted", expected.iter().cloned().map(|[a, b, c]| (a, b, c))).unwrap();
        assert_eq!(kb.count("Gives(?a,?b,?c) and Wanted(?a,?b,?c)").unwrap(), expected.len(), "{call}");
    }
}

#[test]
fn comparisons_on_many_rows_go_by_value() {
    let numbers = numbers(2, 70);
    let mut kb = on_two_threads("");
    let pairs: Vec<_> = numbers.iter().flat_map(|a| numbers.iter().map(move |b| (a.clone(), b.clone()))).collect();
    kb.add_facts("Pair", pairs.clone()).unwrap();
    type Test = fn(&Number, &Number) -> bool;
    let tests: [(&str, Test); 7] = [
        ("Less(?a,?b)", |a, b| a < b),
        ("~Less(?a,?b)", |a, b| a >= b),
        ("GreaterOrEqual(?a,?b)", |a, b| a >= b),
        ("Different(?a,?b)", |a, b| a != b),
        ("~Different(?a,?b)", |a, b| a == b),
        ("Between(-1,?a,?b)", |a, b| b.is_whole() && Number::from(-1) <= *b && b <= a),
        ("Product(?a,?a,?b)", |a, b| &(a * a) == b),
    ];
    for (call, test) in tests {
        let expected = pairs.iter().filter(|(a, b)| test(a, b)).map(|(a, b)| [a.clone(), b.clone()]).collect();
        assert!(rows(&mut kb, &format!("Pair(?a,?b) and {call}"), ["a", "b"]) == expected, "{call}");
    }
}

#[test]
fn folds_of_mixed_scales_are_exact_on_two_threads() {
    let numbers = numbers(3, 400);
    let mut random = fastrand::Rng::with_seed(3);
    let mut groups: BTreeMap<usize, Vec<Number>> = BTreeMap::new();
    let mut kb = on_two_threads(
        "all(g,s,m,l)({Group(g), sum(v)(Item(_,g,v) : s), mean(v)(Item(_,g,v) : m), min(v)(Item(_,g,v) : l)}
            &=> Folded(g,s,m,l)).",
    );
    let mut items = Vec::new();
    for item in 0..30_000 {
        let group = if item % 4 == 0 { 0 } else { random.usize(..5000) };
        let value = &numbers[random.usize(..numbers.len())];
        groups.entry(group).or_default().push(value.clone());
        items.push((item, group, value.clone()));
    }
    kb.add_facts("Item", items).unwrap();
    kb.add_facts("Group", groups.keys().map(|&group| (group,))).unwrap();
    let folded = |(&group, values): (&usize, &Vec<Number>)| {
        let sum = values.iter().fold(Number::ZERO, |sum, value| &sum + value);
        let mean = sum.quotient(&values.len().into()).unwrap();
        [group.into(), sum, mean, values.iter().min().unwrap().clone()]
    };
    assert!(rows(&mut kb, "Folded(?g,?s,?m,?l)", ["g", "s", "m", "l"]) == groups.iter().map(folded).collect());
}

/// `Twice(x,y)`, which counts the calls that its function has left to it.
struct Twice {
    mode: Mode,
    calls: Arc<AtomicUsize>,
}

impl Procedure for Twice {
    fn signature(&self) -> Signature {
        Signature::new("Twice", [self.mode.clone().single()])
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        self.calls.fetch_add(1, Ordering::Relaxed);
        match call.get::<Number>(0) {
            Some(x) => call.answer([&x + &x]),
            None => call.answer([Value::from(format!("two {}", call.argument(0)))]),
        }
        Ok(())
    }
}

fn with_twice(mode: Mode) -> belfrog::Result<(KnowledgeBase, Arc<AtomicUsize>)> {
    let calls = Arc::new(AtomicUsize::new(0));
    let mut kb = on_two_threads("");
    kb.register(Twice { mode, calls: Arc::clone(&calls) })?;
    kb.tell("all(x,y)({N(x), Twice(x,y)} &=> M(y)).")?;
    Ok((kb, calls))
}

#[test]
fn a_procedure_is_called_only_for_what_its_function_leaves() {
    let declines_seven = |[x]: [Decimal; 1]| x.checked_add(x).filter(|_| x != Decimal::from(7));
    let (mut kb, calls) = with_twice(Mode::new("+-").computes(declines_seven)).unwrap();
    kb.tell("N({1.25, -3, 7, 1e19, 600000000}).").unwrap();
    assert_eq!(answers(&mut kb, "M(?y)"), "M(-6) M(2.5) M(14) M(1200000000) M(20000000000000000000)");
    assert_eq!(calls.load(Ordering::Relaxed), 2);
}

#[test]
fn a_function_that_panics_leaves_its_rows_to_the_procedure() {
    let (mut kb, calls) = with_twice(Mode::new("+-").computes(|[_]| panic!("no shortcut"))).unwrap();
    kb.tell("N({1, 2}).").unwrap();
    assert_eq!(answers(&mut kb, "M(?y)"), "M(2) M(4)");
    assert_eq!(calls.load(Ordering::Relaxed), 2);
}

#[test]
fn a_function_must_fit_its_mode() {
    let misfits = [
        Mode::new("+-").computes(|[x, _]| Some(x)),
        Mode::new("+-").tests(|[_]| Some(true)),
        Mode::new("++").computes(|[x, _]| Some(x)),
        Mode::new("+?").computes(|[x]| Some(x)),
    ];
    for mode in misfits {
        assert_eq!(with_twice(mode).err().map(|error| error.code()), Some(Code::INVALID_PROCEDURE));
    }
}

#[test]
fn a_broken_promise_of_numbers_loses_no_row_silently() {
    let (mut kb, _) = with_twice(Mode::new("+-").gives_numbers()).unwrap();
    kb.add_facts("N", (0..10_000).map(|x| (Value::from(x),)).chain([(Value::from("frogs"),)])).unwrap();
    assert_eq!(kb.count("M(?y)").unwrap_err().code(), Code::PROCEDURE_CONTRACT);
}

#[test]
fn forks_keep_their_own_long_numbers() {
    let mut parent = on_two_threads("all(x,f,y)({N(x), Factor(f), Product(x,f,y)} &=> M(y)).");
    let long = |x: i64| Number::scaled((1_000_000_007 * x).into(), -3);
    parent.add_facts("N", (1..=5000).map(|x| (long(x),))).unwrap();
    let mut forks = [3, 7].map(|factor| (factor, parent.fork()));
    for (factor, fork) in &mut forks {
        fork.tell(&format!("Factor({{1, {factor}}}).")).unwrap();
        let expected = (1..=5000).flat_map(|x| [[long(x)], [long(*factor * x)]]).collect();
        assert!(rows(fork, "M(?y)", ["y"]) == expected);
        assert_eq!(fork.count("M(?y) and N(?y)").unwrap(), 5000);
    }
}
