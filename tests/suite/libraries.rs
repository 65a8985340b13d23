//! `load math`, `load text` and `load dates`: kernels beside the exact path, and the limits.

use belfrog::{Engine, ErrorKind, KnowledgeBase, Number};

use crate::library::told;

const EDGES: &str = "0 1 -1 2 -2 3 0.5 -0.5 2.5 -2.5 0.005 -0.015 6.25 10 17 18 19 -18 -19 64 1e18 -5e18 3037000500
    9223372036854775807 -9223372036854775808 9.223372036854775807 -9.223372036854775808 0.999999999999999999 1e-18
    99.9999999999999999 1e-19 1e30";

fn numbers(seed: u64, count: usize) -> Vec<Number> {
    let mut random = fastrand::Rng::with_seed(seed);
    let edges = EDGES.split_whitespace().map(|text| Number::parse(text).unwrap().unwrap());
    let drawn = std::iter::repeat_with(|| {
        let mantissa = random.i64(..) >> random.u32(..64);
        Number::scaled(mantissa.into(), -random.i32(-6..19).max(0))
    });
    edges.chain(drawn).take(count).collect()
}

/// The plain executor calls the procedure for every row, and the tuned one runs its kernel.
fn assert_kernel_agrees(inputs: &str, call: &str, numbers: &[Number]) {
    let [tuned, plain] = [Engine::Tuned, Engine::Datafrog].map(|engine| {
        let mut kb = told(&format!(
            "load math
             all(a,b,c)({{{inputs}, {call}}} &=> Result(a,b,c)).
             all(a,b,c)({{Given(a,b,c), {call}}} &=> Right(a,b,c)).
             all(a,b,c)({{Given(a,b,c), ~{call}}} &=> Wrong(a,b,c))."
        ));
        kb.set_engine(engine).unwrap();
        kb.add_facts("N", numbers.iter().map(|number| (number.clone(),))).unwrap();
        let results = kb.ask("Result(?a,?b,?c)").unwrap();
        let rows: Vec<[Number; 3]> =
            results.iter().map(|row| ["a", "b", "c"].map(|name| row.get(name).unwrap())).collect();
        for error in [Number::ZERO, Number::ONE] {
            kb.add_facts("Given", rows.iter().map(|[a, b, c]| (a.clone(), b.clone(), c + &error))).unwrap();
        }
        assert_eq!([kb.count("Right(?a,?b,?c)").unwrap(), kb.count("Wrong(?a,?b,?c)").unwrap()], [rows.len(); 2]);
        rows
    });
    assert!(tuned.len() > numbers.len() / 3 && tuned.len() == plain.len(), "{call}");
    for (tuned, plain) in tuned.iter().zip(&plain) {
        assert_eq!(tuned, plain, "{call}");
    }
}

#[test]
fn kernels_of_one_number_agree_with_the_exact_path() {
    for name in ["Floor", "Ceiling", "Abs", "Sqrt"] {
        assert_kernel_agrees("N(a), Equal(b,0)", &format!("{name}(a,c)"), &numbers(1, 3000));
    }
}

#[test]
fn kernels_of_two_numbers_agree_with_the_exact_path() {
    for name in ["Round", "Min", "Max", "Div", "Rem", "Mod", "BitAnd", "BitOr", "BitXor"] {
        assert_kernel_agrees("N(a), N(b)", &format!("{name}(a,b,c)"), &numbers(2, 70));
    }
    assert_kernel_agrees("N(a), Between(-20,20,b)", "Round(a,b,c)", &numbers(3, 200));
    assert_kernel_agrees("N(a), Between(-1,5,b)", "Power(a,b,c)", &numbers(4, 200));
}

fn loaded() -> KnowledgeBase {
    told("load math\nload text\nload dates")
}

#[test]
fn results_past_a_limit_are_refused_before_they_are_built() {
    let long = "a".repeat(100_000);
    for call in [
        "Power(10,1e12,?x)",
        "Power(10,10000,?x)",
        "Power(3,-1e12,?x)",
        "Power(2,1e9999,?x)",
        "Power(2,1000000000000.5,?x)",
        "Power(1.00000000000000000001,1e15,?x)",
        "Power(1.00000000000000000003,-1e30,?x)",
        "Power(1.00000000000000000003,-1e60,?x)",
        "Exp(1e30,?x)",
        "Exp(-1e9999,?x)",
        "Div(1e9999,1e-9999,?x)",
        "Fixed(1,1e9,?x)",
        "ToNumber(\"1e999999999999\",?x)",
        "Matches(a,\"((a{1000}){1000}){1000}\")",
        &format!("Replace({long},a,{long},?x)"),
    ] {
        assert_eq!(loaded().ask(call).unwrap_err().kind(), ErrorKind::Limit, "{call:.50}");
    }
}

#[test]
fn the_limit_on_digits_is_that_of_the_knowledge_base() {
    let mut kb = loaded();
    assert_eq!(kb.count("Power(10,9999,?x) and Power(0.1,10000,?y)").unwrap(), 1);
    let mut limits = kb.limits();
    limits.digits = 20_000;
    kb.set_limits(limits).unwrap();
    assert_eq!(kb.count("Power(7,20000,?x) and Length(?x,16902) and ToNumber(\"1e15000\",?y)").unwrap(), 1);
}

#[test]
fn a_bad_pattern_or_group_is_an_error_that_shows_the_cause() {
    for (call, cause) in [
        ("Matches(a,\"a)(b\")", "at character 2: unopened group"),
        ("Matches(a,\"(?=a)\")", "look-around"),
        ("Matches(a,\"\\p{Frog}\")", "Unicode property not found"),
        ("Capture(a,\"(?<x>a)(b)\",3,?t)", "its groups are 0, 1 or x, 2"),
    ] {
        let error = loaded().ask(call).unwrap_err();
        assert!(error.code().to_string() == "invalid-pattern" && error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn tests_and_numbers_come_from_several_threads() {
    let mut kb = loaded();
    kb.set_threads(2.try_into().unwrap()).unwrap();
    kb.tell(
        "all(n,d)({Between(0,36524,n), AddDays(2000-01-01,n,d)} &=> Day(d)).
         all(d,y,m,n)({Day(d), Matches(d,\"\\d+-02-29\"), Date(d,y,m,n)} &=> Leap(y)).
         all(d,n)({Day(d), YearsBetween(2000-01-01,d,n)} &=> Age(n)).",
    )
    .unwrap();
    assert_eq!([kb.count("Leap(?y)").unwrap(), kb.count("Age(?n)").unwrap()], [25, 100]);
}
