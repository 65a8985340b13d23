//! Probability through rules: what is refused, and models at sizes that only some methods can take.

use belfrog::{Code, Error, ErrorKind, KnowledgeBase};

use crate::library::told;

fn probability(program: &str, target: &str, evidence: &str) -> f64 {
    let answers = told(program).ask(&format!("BelGiven({target}, {evidence}, ?p)")).unwrap();
    assert_eq!(answers.len(), 1, "{answers}");
    answers.iter().next().unwrap().get("p").unwrap()
}

fn refusal(program: &str, question: &str) -> Error {
    let mut kb = KnowledgeBase::new();
    kb.tell(program).and_then(|_| kb.ask(question)).unwrap_err()
}

fn assert_near(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-9, "{found} is not {expected}");
}

/// Reachability along the links of a grid that go right and down.
fn grid(side: usize) -> String {
    format!(
        "all(i,j)({{Between(1,{side},i), Between(2,{side},j)}} &=> {{0.6::Edge(at(i,j - 1), at(i,j)), 0.6::Edge(at(j - 1,i), at(j,i))}}).
         Reach(at(1,1)).  {{Reach(?x), Edge(?x,?y)}} &=> Reach(?y)."
    )
}

#[test]
fn each_fault_has_its_code_and_names_its_cause() {
    let ask = "BelGiven(q, {}, ?p)";
    for (program, question, code, cause) in [
        ("1.5::q.", ask, "invalid-chance", "1.5"),
        ("W(-0.2).  W(?p) => ?p::q.", ask, "invalid-chance", "-0.2"),
        ("W(often).  W(?p) => ?p::q.", ask, "invalid-chance", "often"),
        ("C(y, 7).  C(?x,?p) => ?p::U(?x).  U(_) => q.", ask, "invalid-chance", "7::U(y)"),
        ("0.5::q.  q => xor{r, g}.  P(r, 0.2).", "BelGiven(r, {}, ?p)", "network-structure", "q => xor{g,r} also"),
        ("P(a, 0.3).  b.  b => a.  0.5::z.", "BelGiven((a and z), {}, ?p)", "network-structure", "b => a also"),
        ("0.5::A({1, 2}).", "BelGiven(unproven(A(_)), {}, ?p)", "misplaced-form", "has a blank"),
        ("0.5::A(1).", "BelGiven(unproven(A(?x)), {}, ?p)", "not-an-event", "nothing binds"),
        ("andor(0,1){0.6::q, 0.7::r}.", ask, "invalid-chance", "1.3"),
        ("xor{0.6::q, 0.3::r}.", ask, "invalid-chance", "0.9"),
        ("P(a, 0.5).  0.3::a.", "BelGiven(a, {}, ?p)", "network-structure", "also concludes a"),
        ("P(a, 0.5).  b.  b => a.  a => q.", ask, "network-structure", "b => a also concludes a"),
        ("P(a, 0.5).  a.  a => 0.5::q.", ask, "network-structure", "a fact also concludes a"),
        ("0.5::A(1).  count(x)(A(x) : 1) => q.", ask, "uncertain-facts", "count"),
        ("0.5::Observed(c, a).  P(a, 0.5).  BelGiven(a, evidenceOf(c), 1) => q.", ask, "uncertain-facts", "Observed"),
        ("BelGiven(q, {}, ?p) => ?p::q.", ask, "unstratified", "rests on itself"),
        ("0.5::a.  unproven(a) => q.", "q", "uncertain-facts", "unproven(a)"),
        ("0.5::q.  0.5::~q.", ask, "contradictory-world", "both q and ~q"),
        ("0.5::c.  {c, unproven(q)} &=> b.  unproven(b) => q.", ask, "undecided", "q is undecided"),
        ("0.5::q; 0.5::r.\nq => s.", ask, "missing-terminator", "`;` starts a comment"),
    ] {
        let error = refusal(program, question);
        assert_eq!(error.code(), Code::new(code), "{program}\n{error}");
        assert!(error.to_string().contains(cause), "{program}\n{error}");
    }
}

#[test]
fn evidence_far_below_the_floats_is_still_evidence() {
    let program = "all(i)(Between(1,2000,i) => Observed(c, Heads(i))).  0.1::Heads(1).  0.5::bent.
                   {Heads(?i), ?i < 2000} &=> 0.1::Heads(?i + 1).  {bent, Heads(1999)} &=> 0.5::Heads(2000).";
    assert_near(probability(program, "bent", "evidenceOf(c)"), 0.55 / 0.65);
}

#[test]
fn a_model_that_is_too_wide_is_refused_with_its_widest_part() {
    let mut kb = told(&grid(30));
    let mut limits = kb.limits();
    limits.memory = Some(32 << 20);
    limits.memory_scope = belfrog::limits::MemoryScope::KnowledgeBase;
    kb.set_limits(limits).unwrap();
    let error = kb.ask("BelGiven(Reach(at(30,30)), {}, ?p)").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.to_string().contains("at its widest, these depend on each other: Reach(at("), "{error}");
    assert_eq!(kb.count("BelGiven(Reach(at(1,2)), {}, 0.6)").unwrap(), 1);
}

#[test]
fn a_grid_of_rows_is_swept() {
    let mut program = String::from("P(At(0,0), 0.25).");
    for (i, j) in (0..18).flat_map(|i| (0..18).map(move |j| (i, j))).skip(1) {
        // Each event copies one of its parents at random, so all have the same probability.
        let up = if i > 0 { format!("At({},{j})", i - 1) } else { format!("At(0,{})", j - 1) };
        let left = if j > 0 { format!("At({i},{})", j - 1) } else { up.clone() };
        program += &format!("CP(At({i},{j}), ({up} and {left}), 1).  CP(At({i},{j}), nor{{{up}, {left}}}, 0).");
        if up != left {
            program += &format!("JCP(At({i},{j}), {up}, ~{left}, 0.5).  JCP(At({i},{j}), ~{up}, {left}, 0.5).");
        }
    }
    assert_near(probability(&program, "At(17,17)", "{}"), 0.25);
}

#[test]
fn the_rules_for_one_fact_are_grouped_by_what_they_share() {
    let program = "all(y)(Between(1,100,y) => 0.01::Open(y)).
                   all(x,y)({Between(1,10,x), Between(1,100,y)} &=> 0.1::Knocks(x,y)).
                   {Knocks(_,?y), Open(?y)} &=> enters.";
    let through_one = 0.01 * (1.0 - 0.9_f64.powi(10));
    assert_near(probability(program, "enters", "{}"), 1.0 - (1.0 - through_one).powi(100));
}

#[test]
fn a_long_ring_has_two_ways_round() {
    let program = "all(i)(Between(0,999,i) => Next(i, if i < 999 then i + 1 else 0)).  Next(?x,?y) => 0.999::Up(?x,?y).
                   Reach(0).  {Reach(?x), Up(?x,?y)} &=> Reach(?y).  {Reach(?y), Up(?x,?y)} &=> Reach(?x).";
    let [short, long] = [300, 700].map(|links| 0.999_f64.powi(links));
    assert_near(probability(program, "Reach(300)", "{}"), short + long - short * long);
}
