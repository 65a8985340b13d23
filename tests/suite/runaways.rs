//! A limit names the rule that really grew.

use belfrog::{ErrorKind, Limits};

use crate::library::told;

/// The text of the rule that a question's limit points at.
fn blamed(statements: &str, question: &str, limit: fn(&mut Limits)) -> String {
    let mut kb = told(statements);
    let mut limits = kb.limits();
    limit(&mut limits);
    kb.set_limits(limits).unwrap();
    let error = kb.ask(question).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
    error.diagnostic().sites[0].0.text().to_owned()
}

const LIMITS: [fn(&mut Limits); 3] =
    [|limits| limits.rounds = 500, |limits| limits.derived_facts = 500, |limits| limits.term_depth = 500];

#[test]
fn among_rules_that_differ_only_in_their_constants() {
    for rules in ["all(x)(N(#,x) => N(#,s(x))).", "all(x)(N(#,x) => M(#,s(x))). all(x)(M(#,x) => N(#,x))."] {
        let all: String = (1..=9).map(|number| rules.replace('#', &format!("c{number}"))).collect();
        for (culprit, limit) in ["c2", "c7", "c9"].into_iter().flat_map(|culprit| LIMITS.map(|limit| (culprit, limit)))
        {
            for question in [format!("N({culprit},?x)"), "N(?c,?x)".to_owned()] {
                let blamed = blamed(&format!("{all} N({culprit},z)."), &question, limit);
                assert!(blamed.contains(&format!("({culprit},s(x))")), "{culprit}, {question}: {blamed}");
            }
        }
    }
}

#[test]
fn among_rules_that_only_pass_its_rows_on() {
    let rules = ["all(x)(A(x) => B(x)).", "all(x)(B(x) => C(s(x))).", "all(x)(C(x) => A(x)).", "all(x)(A(x) => C(x))."];
    for (first, limit) in (0..rules.len()).flat_map(|first| LIMITS.map(|limit| (first, limit))) {
        let statements = format!("A(z). {} {}", rules[first..].concat(), rules[..first].concat());
        assert!(blamed(&statements, "A(?x)", limit).contains("C(s(x))"), "{statements}");
    }
}

#[test]
fn when_a_small_rule_takes_the_last_of_the_room() {
    let statements = "all(x)(Between(1,100,x) => N(x)). all(x,y)({N(x), N(y)} &=> Pair(x,y)).
                      all(x)({N(x), unproven(Pair(x,0))} &=> Last(x)). all(x,y)({Last(x), Pair(x,y), Less(y,9)} &=> Few(x,y)).";
    for most in [10_500, 10_900] {
        let mut kb = told(statements);
        kb.disable_pass(belfrog::Pass::Unfolding).unwrap();
        let mut limits = kb.limits();
        limits.derived_facts = most;
        kb.set_limits(limits).unwrap();
        let error = kb.ask("Few(?x,?y)").unwrap_err();
        assert!(error.diagnostic().sites[0].0.text().contains("=> Pair(x,y)"), "{error}");
    }
}

#[test]
fn among_like_rules_of_which_several_fire() {
    let rule = "all(x,y,z)({N(#,x), N(#,y), N(#,z)} &=> T(#,x,y,z)).";
    let all: String = (1..=8).map(|number| rule.replace('#', &format!("c{number}"))).collect();
    let statements = format!("{all} N({{c5,c6,c8}},1). all(x)(Between(1,60,x) => N(c7,x)).");
    assert!(blamed(&statements, "T(?c,?x,?y,?z)", |limits| limits.derived_facts = 50_000).contains("c7"));
}
