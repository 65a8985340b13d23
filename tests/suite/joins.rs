//! Jobs whose cost must not depend on how their rules are cut up or ordered.

use belfrog::{KnowledgeBase, Pass};

use crate::library::{answers, told};

const ABS: &str = "all(d)(GreaterOrEqual(d,0) => Abs(d,d)). all(d,e)({Less(d,0), Diff(0,d,e)} &=> Abs(d,e)).";
const CLOSE: &str = "all(s,t,d)({Diff(t,s,d), Greater(d,0), Less(d,3)} &=> Close(s,t)).";
const COLLEAGUES: &str = "all(x,y,k)({Works(x,k), Works(y,k), Different(x,y)} &=> Colleague(x,y)).";

/// Each defines `J`, with about as many rows as the facts have.
const JOBS: &[&[&str]] = &[
    &[CLOSE, "all(x,y,s,t)({At(x,s), At(y,t), Close(s,t)} &=> J(x,y))."],
    &[ABS, "all(x,y,s,t,d,e)({At(x,s), At(y,t), Diff(s,t,d), Abs(d,e), Less(e,3)} &=> J(x,y))."],
    &["all(s,k)(Product(s,2,k) => Key(s,k)). all(x,y,s,t,k)({At(x,s), At(y,t), Key(s,k), Key(t,k)} &=> J(x,y))."],
    &["all(x,y,s,t,d)({At(x,s), At(y,t), Diff(t,s,d), unproven(Less(d,0)), unproven(Greater(d,3))} &=> J(x,y))."],
    &[
        "all(x,y,s,t,d)({At(x,s), At(y,t), Diff(t,s,d)} &=> Gap(x,y,d)).",
        "all(x,y,d)({Gap(x,y,d), Greater(d,0), Less(d,3)} &=> J(x,y)).",
    ],
    &[
        "all(s,t)({At(_,s), At(_,t), Less(s,t)} &=> Later(s,t)).",
        "all(s,n)({At(_,s), min(t)(Later(s,t) : n)} &=> J(s,n)).",
    ],
    &[COLLEAGUES, "all(x,k)({Works(x,k), unproven(Colleague(x,_))} &=> J(x,k)). J(0,0)."],
    &["all(x,y,a,b,c,d)({At(x,a), Until(x,b), At(y,c), Until(y,d), Less(a,d), Less(c,b)} &=> J(x,y))."],
    &["all(x,y,k,m)({Works(x,k), max(z)(Works(z,k) : m), Works(m,k), At(m,y)} &=> J(x,y))."],
    &["all(x,k,m)({Works(x,k), max(z)({Works(z,k), Less(z,x)} : m), Works(m,k)} &=> J(x,m))."],
    &["all(x,k,y)({At(x,_), Works(x,k), Works(y,k)} &=> J(y,k))."],
];

fn with_people(rules: &str, people: usize) -> KnowledgeBase {
    let mut kb = told(rules);
    let start = |person: usize| person * 7919 % people;
    kb.add_facts("At", (0..people).map(|person| (person, start(person)))).unwrap();
    kb.add_facts("Until", (0..people).map(|person| (person, start(person) + 2))).unwrap();
    kb.add_facts("Works", (0..people).map(|person| (person, person % 3))).unwrap();
    kb
}

/// The rows that rules have made, repeats included, and the calls of procedures.
fn work(kb: &mut KnowledgeBase, question: &str) -> usize {
    kb.start_profile();
    assert!(kb.count(question).unwrap() > 0);
    let profile = kb.take_profile();
    let rows: usize = profile.statements.iter().map(|statement| statement.rows).sum();
    rows + profile.procedures.iter().map(|procedure| procedure.calls).sum::<usize>()
}

#[test]
fn helpers_folds_and_split_tables_keep_a_join_linear() {
    const PEOPLE: usize = 3000;
    for job in JOBS {
        let rules = job.join(" ");
        let work = work(&mut with_people(&rules, PEOPLE), "J(?x,?y)");
        assert!(work < 100 * PEOPLE, "{work} under {rules}");
    }
}

#[test]
fn they_have_the_answers_of_the_rules_as_written() {
    for job in JOBS {
        let rules = format!("{} At(stray,text). At(blank,\"\").", job.join(" "));
        let mut plain = with_people(&rules, 60);
        for &pass in Pass::ALL {
            plain.disable_pass(pass).unwrap();
        }
        let mut kb = with_people(&rules, 60);
        for question in ["J(?x,?y)", "J(7,?y)", "J(?x,7)"] {
            assert_eq!(answers(&mut kb, question), answers(&mut plain, question), "{question} under {rules}");
        }
    }
}

#[test]
fn a_rule_follows_the_changes_to_a_helper_that_it_has_taken_in() {
    const SAME: &str = "all(s,t)(Equal(s,t) => Close(s,t))";
    let mut kb = with_people(&JOBS[0].join(" "), 10);
    assert_eq!(kb.count("J(?x,?y)").unwrap(), 17);
    kb.tell(&format!("{SAME}.")).unwrap();
    assert_eq!(kb.count("J(?x,?y)").unwrap(), 27);
    kb.retract(CLOSE.trim_end_matches('.')).unwrap();
    assert_eq!(kb.count("J(?x,?y)").unwrap(), 10);
    kb.tell("Close(9,0).").unwrap();
    assert_eq!(kb.count("J(?x,?y)").unwrap(), 11);
}

#[test]
fn a_fold_of_facts_sees_their_first_rule() {
    let mut kb = told("Sale(a,1). Sale(b,2). Extra(c,4). all(t)(sum(v)(Sale(_,v) : t) => Total(t)).");
    assert_eq!(answers(&mut kb, "Total(?t)"), "Total(3)");
    kb.tell("all(x,v)(Extra(x,v) => Sale(x,v)).").unwrap();
    assert_eq!(answers(&mut kb, "Total(?t)"), "Total(7)");
}

#[test]
fn a_demand_that_leads_to_no_atom_is_only_a_test() {
    let mut kb = told(
        "all(x)(Between(2,200,x) => N(x)). all(x,y,z)({N(x), N(y), Product(x,y,z)} &=> Composite(z)).
        all(x)({N(x), unproven(Composite(x))} &=> Prime(x)).",
    );
    assert!(work(&mut kb, "Prime(?x)") < 4 * 200 * 200);
    assert_eq!(kb.count("Prime(?x)").unwrap(), 46);
}
