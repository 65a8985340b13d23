//! `keep-min` and `keep-max`: what is monotone gets its answers, and the rest is refused.

use belfrog::procedure::Slope;
use belfrog::{Call, ErrorKind, KnowledgeBase, Mode, Number, Procedure, Signature, Stop};

use crate::library::{answers, assert_mentions, refusal, told};

const ROADS: &str = "Road(a,b,4). Road(b,c,1). Road(a,c,7). Road(c,a,2). Road(c,d,9).";

fn costs(rules: &str) -> KnowledgeBase {
    told(&format!("keep-min Cost\n{ROADS} Cost(a,0). {rules}"))
}

/// One step along a road, with more antecedents.
fn step(more: &str) -> String {
    format!("all(x,y,c,w,d)({{Cost(x,c), Road(x,y,w), Sum(c,w,d){more}}} &=> Cost(y,d)).")
}

#[test]
fn monotone_rules_get_their_answers_however_they_are_written() {
    let (all, near) = ("Cost(a,0) Cost(b,4) Cost(c,5) Cost(d,14)", "Cost(a,0) Cost(b,4) Cost(c,5)");
    for (rules, expected) in [
        (step(", Less(d,10)"), near),
        (step(", GreaterOrEqual(10,d)"), near),
        (step(", ~Greater(d,10)"), near),
        (step(", unproven(Greater(d,10))"), near),
        (step(", Between(0,10,d)"), near),
        (step(", Cheap(d)") + "all(d)(Less(d,10) => Cheap(d)).", near),
        (step(", (Less(d,10) or Wanted(y))") + "Wanted(d).", all),
        (step(", Greater(d,0)"), all),
        (step(", Different(d,7)"), all),
        (step(", unproven(Shut(y,d))") + "Shut(c,7).", all),
        ("all(x,y,c,w,d)({Cost(x,c), Road(x,y,w), Diff(d,w,c)} &=> Cost(y,d)).".to_owned(), all),
        (
            "all(a,b,c)(Sum(a,b,c) => Add(a,b,c)). all(x,y,c,w,d)({Cost(x,c), Road(x,y,w), Add(c,w,d)} &=> Cost(y,d))."
                .to_owned(),
            all,
        ),
        (
            "all(x,y,c,w,d)({Cost(x,c), Road(x,y,w), Sum(c,w,d)} &=> Offer(y,x,d)). all(y,d)(Offer(y,_,d) => Cost(y,d))."
                .to_owned(),
            all,
        ),
        (
            step("") + "all(x,y,c,e,w,d)({Cost(x,c), Cost(y,e), Road(x,y,w), Sum(c,w,d), Less(d,e)} &=> Cost(y,d)).",
            all,
        ),
    ] {
        assert_eq!(answers(&mut costs(&rules), "Cost(?x,?c)"), expected, "{rules}");
        assert_eq!(answers(&mut costs(&rules), "Cost(c,?c)"), "Cost(c,5)", "{rules}");
    }
}

#[test]
fn a_rule_that_is_not_monotone_by_its_form_is_refused() {
    for (rules, cause) in [
        ("all(x,y,c,w,d)({Cost(x,c), Road(x,y,w), Diff(w,c,d)} &=> Cost(y,d)).", "into a worse one"),
        ("all(x,y,w)({Cost(x,0), Road(x,y,w)} &=> Cost(y,w)).", "matches only some"),
        ("all(x,y,c,d)({Cost(x,c), Road(x,y,_), Toll(c,d)} &=> Cost(y,d)). Toll(0,3).", "matches only some"),
        ("all(x,y,c)({Cost(x,c), Road(x,y,c)} &=> Cost(y,c)).", "matches only some"),
        ("all(x,c)(Cost(x,c) => Cost(c,1)).", "in a key"),
        ("all(x,y,c,d)({Cost(x,c), Road(x,y,_), Concat(c,0,d)} &=> Cost(y,d)).", "Concat"),
        ("all(x,y,c,n)({Cost(x,c), Road(x,y,_), count(z)(Road(z,_,c) : n)} &=> Cost(y,n)).", "matches only some"),
        (
            "all(x,y,c,w,d)({Cost(x,c), Road(x,y,w), Diff(w,c,d)} &=> Left(y,d)). all(y,d)(Left(y,d) => Cost(y,d)).",
            "into a worse one",
        ),
        (
            "all(c,d)(Diff(9,c,d) => Flip(c,d)). all(x,y,c,d)({Cost(x,c), Road(x,y,_), Flip(c,d)} &=> Cost(y,d)).",
            "into a worse one",
        ),
    ] {
        assert_mentions(refusal(&mut costs(rules), "Cost(?x,?c)"), &["keep-min Cost", cause]);
    }
}

#[test]
fn a_test_that_turns_the_best_value_away_is_refused_whatever_was_asked_before() {
    for test in ["LessOrEqual(d,10)", "Different(d,12)", "unproven(Greater(d,10))", "unproven(Shut(d))", "Fits(d)"] {
        let rules = format!(
            "keep-max Load\nStep(a,b,3). Shut(12). all(d)(Less(d,11) => Fits(d)). Load(a,5).
             all(x,y,c,w,d)({{Load(x,c), Step(x,y,w), Sum(c,w,d), {test}}} &=> Load(y,d))."
        );
        let (mut asked, mut fresh) = (told(&rules), told(&rules));
        assert_eq!(answers(&mut asked, "Load(b,?kg)"), "Load(b,8)", "{test}");
        for kb in [&mut asked, &mut fresh] {
            kb.tell("Load(a,9).").unwrap();
            assert_mentions(refusal(kb, "Load(b,?kg)"), &["keep-max Load", "12"]);
            kb.retract("Load(a,9)").unwrap();
            assert_eq!(answers(kb, "Load(b,?kg)"), "Load(b,8)", "{test}");
        }
    }
}

#[test]
fn a_factor_must_not_be_negative() {
    let mut kb = told(
        "keep-max Odds\nLink(a,b,0.5). Link(b,c,0.5). Link(a,c,0.2). Link(c,a,0). Link(z,a,-1). Odds(a,1).
         all(x,y,p,q,r)({Odds(x,p), Link(x,y,q), Product(p,q,r)} &=> Odds(y,r)).",
    );
    assert_eq!(answers(&mut kb, "Odds(?x,?p)"), "Odds(a,1) Odds(b,0.5) Odds(c,0.25)");
    kb.tell("Link(c,d,-2).").unwrap();
    assert_mentions(refusal(&mut kb, "Odds(?x,?p)"), &["keep-max Odds", "factor -2"]);
    assert_eq!(answers(&mut kb, "Odds(c,?p)"), "Odds(c,0.25)");
    kb.retract("Link(c,d,-2)").unwrap();
    kb.tell("Odds(b,sure).").unwrap();
    assert_mentions(refusal(&mut kb, "Odds(?x,?p)"), &["keep-max Odds", "sure"]);
}

#[test]
fn a_minimum_may_be_written_as_two_cases() {
    let narrower = "all(x,y,c,w)({Width(x,c), Road(x,y,w), LessOrEqual(c,w)} &=> Width(y,c))";
    let wider = "all(u,v,k,m)({Road(u,v,m), Width(u,k), Greater(k,m)} &=> Width(v,m))";
    let helper = "all(a,b)(LessOrEqual(a,b) => Min(a,b,a)). all(a,b)(Less(b,a) => Min(a,b,b)).
                  all(x,y,c,w,d)({Width(x,c), Road(x,y,w), Min(c,w,d)} &=> Width(y,d)).";
    let widths = |rules: &str| told(&format!("keep-max Width\n{ROADS} Width(a,100). {rules}"));
    let mut both = widths(&format!("{narrower}. {wider}."));
    let case = |test, value| format!("all(x,y,c,w)({{Width(x,c), Road(x,y,w), {test}}} &=> Width(y,{value})).");
    let strict = case("Less(c,w)", "c") + &case("Less(w,c)", "w") + "Road(c,e,7).";
    assert_mentions(refusal(&mut widths(&strict), "Width(?x,?w)"), &["keep-max Width"]);
    assert_eq!(answers(&mut widths(&(strict + &case("Equal(w,c)", "w"))), "Width(e,?w)"), "Width(e,7)");
    for kb in [&mut both, &mut widths(helper)] {
        assert_eq!(answers(kb, "Width(?x,?w)"), "Width(a,100) Width(b,4) Width(c,7) Width(d,7)");
    }
    both.retract(wider).unwrap();
    assert_mentions(refusal(&mut both, "Width(?x,?w)"), &["keep-max Width"]);
}

#[test]
fn a_compound_value_carries_the_route() {
    let mut kb = told(&format!(
        "keep-min Best\n{ROADS} Best(a, pair(0,start)).
         all(x,y,c,p,w,d)({{Best(x,pair(c,p)), Road(x,y,w), Sum(c,w,d)}} &=> Best(y,pair(d,via(x,p))))."
    ));
    assert_eq!(answers(&mut kb, "Best(c,?v)"), "Best(c,pair(5,via(b,via(a,start))))");
    kb.tell("Best(b,near).").unwrap();
    assert_mentions(refusal(&mut kb, "Best(c,?v)"), &["keep-min Best", "near"]);

    let wrapped = "all(x,y,c,w,d)({Far(x,km(c)), Road(x,y,w), Sum(c,w,d)} &=> Far(y,km(d))).";
    assert_eq!(
        answers(&mut told(&format!("keep-min Far\n{ROADS} Far(a,km(0)). {wrapped}")), "Far(c,?v)"),
        "Far(c,km(5))"
    );
    let mut levelled = told(
        "keep-max R\nLink(a,c,0). R(a,pair(0.5,z)).
         all(x,y,c,p,w,d)({R(x,pair(c,p)), Link(x,y,w), Product(c,w,d)} &=> R(y,pair(d,p))).",
    );
    assert_mentions(refusal(&mut levelled, "R(c,?v)"), &["keep-max R", "factor 0"]);
}

/// `Larger(a,b,c)`, which may say that it keeps the order.
struct Larger(bool);

impl Procedure for Larger {
    fn signature(&self) -> Signature {
        let signature = Signature::new("Larger", [Mode::new("++-").single()]);
        if self.0 { signature.slope(0, Slope::rising()).slope(1, Slope::rising()) } else { signature }
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        if let Some((a, b)) = call.get::<Number>(0).zip(call.get::<Number>(1)) {
            call.answer([a.max(b)]);
        }
        Ok(())
    }
}

#[test]
fn a_procedure_of_ones_own_needs_a_slope() {
    let [mut plain, mut sloped] = [false, true].map(|has_slopes| {
        let mut kb = costs("all(x,y,c,w,d)({Cost(x,c), Road(x,y,w), Larger(c,w,d)} &=> Cost(y,d)).");
        kb.register(Larger(has_slopes)).unwrap();
        kb
    });
    assert_mentions(refusal(&mut plain, "Cost(?x,?c)"), &["Larger", "Signature::slope"]);
    assert_eq!(answers(&mut sloped, "Cost(?x,?c)"), "Cost(a,0) Cost(b,4) Cost(c,4) Cost(d,9)");
}

#[test]
fn a_cycle_that_improves_for_ever_is_shown_after_little_work() {
    let path = "all(x,y,w)(Road(x,y,w) => Path(x,y,w)).";
    for (rules, question, shown) in [
        (format!("keep-min Cost\nCost(a,0). {}", step("")), "Cost(?x,?c)", "Cost(b,"),
        (format!("keep-min Cost\nCost(a,0). {}", step(", Less(d,100)")), "Cost(d,?c)", "Cost(b,"),
        (format!("keep-max Cost\nCost(a,0). {}", step("")), "Cost(?x,?c)", "Cost(a,"),
        (
            format!("keep-min Cost\nCost(a,0). {}", step(", Different(d,0.5), unproven(Road(d,x,y))")),
            "Cost(?x,?c)",
            "Cost(b,",
        ),
        (
            "keep-min Cost\nCost(a,0). all(y,d)(Offer(y,_,d) => Cost(y,d)).
             all(x,y,c,w,d)({Cost(x,c), Road(x,y,w), Sum(c,w,d)} &=> Offer(y,x,d))."
                .to_owned(),
            "Cost(?x,?c)",
            "Cost(b,",
        ),
        (
            format!(
                "keep-min Path\n{path} all(x,y,z,v,w,c)({{Path(x,y,v), Path(y,z,w), Sum(v,w,c)}} &=> Path(x,z,c))."
            ),
            "Path(?x,d,?c)",
            "Path(b,d,",
        ),
    ] {
        let mut kb = told(&format!("{rules} {ROADS} Road(c,b,-2)."));
        let error = kb.ask(question).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit);
        assert_mentions(error, &["a cycle improves", shown]);
        assert!(kb.derived_rows() < 50_000, "{rules}");
    }
}

#[test]
fn a_cycle_is_found_where_paths_are_joined_to_paths() {
    let mut kb = told(
        "keep-min D\nall(i,j)({Between(0,19,i), Sum(i,1,j)} &=> D(i,j,2)). D(20,0,-41).
         all(x,y,z,v,w,c)({D(x,y,v), D(y,z,w), Sum(v,w,c)} &=> D(x,z,c)).",
    );
    assert_mentions(kb.ask("D(?x,?y,?c)").unwrap_err(), &["a cycle improves"]);
    assert!(kb.derived_rows() < 10_000);
}

#[test]
fn a_value_that_improves_often_is_not_taken_for_a_cycle() {
    let mut capped = told(
        "keep-max Level\nLevel(a,0). all(x,c,d)({Level(x,c), Sum(c,1,d), Less(d,5000)} &=> Level(x,d)).
         all(x,c,d)({Level(x,c), Sum(c,1,d), GreaterOrEqual(d,5000)} &=> Level(x,5000)).",
    );
    assert_eq!(answers(&mut capped, "Level(a,?n)"), "Level(a,5000)");
    let mut longest = told(
        "keep-max Far\nFar(0,0). all(i,j)({Between(0,199,i), Between(1,200,j), Less(i,j)} &=> Hop(i,j)).
         all(x,y,c,d)({Far(x,c), Hop(x,y), Sum(c,1,d)} &=> Far(y,d)).",
    );
    assert_eq!(answers(&mut longest, "Far(200,?n)"), "Far(200,200)");
}

#[test]
fn a_missing_value_is_never_the_best() {
    let mut kb = told("keep-max Top\nTop(a,3). Top(a,\"\"). Top(b,\"\").");
    assert_eq!(answers(&mut kb, "Top(?x,?v)"), "Top(a,3)");
    kb.tell("Top(c,pair(3,x)). Top(c,pair(\"\",y)). Top(d,pair(\"\",y)).").unwrap();
    assert_eq!(answers(&mut kb, "Top(?x,?v)"), "Top(a,3) Top(c,pair(3,x))");
}
