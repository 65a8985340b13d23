//! Predictions that read their ancestors' facts, against those that ask for every parent's `Bel`.

use belfrog::KnowledgeBase;

use crate::library::{answers, told};

/// With a fact of the user's own for `Bel`, every parent's belief is asked for.
const OWN_BELIEF: &str = "Bel(unrelated,0.5).";

const PATIENTS: &str = "load bayes
    all(x)(Between(1,1500,x) => Patient(x)).
    all(x)(xor{Air(x,low), Air(x,high)}).
    all(x)(xor{Age(x,young), Age(x,mid), Age(x,old)}).
    P(winter,0.25).
    all(x)(Patient(x) => {
      P(Air(x,low),0.9), P(Age(x,young),0.2), P(Age(x,mid),0.5),
      CP(Smokes(x), Age(x,young), 0.1), CP(Smokes(x), ~Age(x,young), 0.3),
      JCP(Ill(x), Air(x,high), Smokes(x), 0.05), JCP(Ill(x), Air(x,high), ~Smokes(x), 0.02),
      CP(Ill(x), Air(x,low), 0.01),
      CP(Coughs(x), (Ill(x) or Smokes(x) or winter), 0.7), CP(Coughs(x), nor{Ill(x), Smokes(x), winter}, 0.1),
      CP(Shadow(x), Ill(x), 0.9), CP(Shadow(x), ~Ill(x), 0.2)}).
    all(x,p)({Patient(x), Bel(Coughs(x),p)} &=> Sign(x,cough,p)).
    all(x,p)({Patient(x), Bel(Shadow(x),p)} &=> Sign(x,shadow,p)).";

const CHAIN: &str = "load bayes
    P(On(0),0.5).
    all(i,j)({Between(0,299,i), Sum(i,1,j)} &=> Next(i,j)).
    all(i,j)({Next(i,j), unproven(Cut(j))} &=> {CP(On(j),On(i),0.999), CP(On(j),~On(i),0.002)}).";

fn calls(kb: &mut KnowledgeBase, question: &str) -> usize {
    kb.start_profile();
    assert!(kb.count(question).unwrap() > 0);
    let profile = kb.take_profile();
    profile.procedures.iter().filter(|procedure| procedure.name.starts_with("calculatedBel")).map(|it| it.calls).sum()
}

#[test]
fn reading_ancestors_takes_fewer_calls_than_asking_for_their_beliefs() {
    for (program, question) in [(PATIENTS, "Sign(?x,shadow,?p)"), (CHAIN, "Bel(On(300),?p)")] {
        let reading = calls(&mut told(program), question);
        let asking = calls(&mut told(&format!("{program} {OWN_BELIEF}")), question);
        assert!(2 * reading < asking, "{question}: {reading} calls against {asking}");
    }
}

/// Makes the steps that lie between bars. One that starts with `-` retracts.
fn change(kb: &mut KnowledgeBase, steps: &str) {
    for step in steps.split('|') {
        match step.strip_prefix('-') {
            Some(fact) => _ = kb.retract(fact).unwrap(),
            None => kb.tell(step).unwrap(),
        }
    }
}

/// Makes each change in turn, and compares the answers with those of a fresh start that asks.
fn assert_follows(program: &str, questions: &[&str], changes: &[&str]) {
    let mut kb = told(program);
    let mut seen = Vec::new();
    for done in 0..=changes.len() {
        if done > 0 {
            change(&mut kb, changes[done - 1]);
        }
        let mut fresh = told(&format!("{program} {OWN_BELIEF}"));
        for earlier in &changes[..done] {
            change(&mut fresh, earlier);
        }
        let all = |kb: &mut KnowledgeBase| questions.iter().map(|question| answers(kb, question)).collect::<Vec<_>>();
        let expected = all(&mut fresh);
        assert!(all(&mut kb) == expected, "after {:?}", &changes[..done]);
        seen.push(expected);
    }
    assert!(seen.windows(2).all(|pair| pair[0] != pair[1]), "each change shows");
}

#[test]
fn a_change_to_a_shared_or_an_own_ancestor_reaches_every_patient_below_it() {
    let changes = [
        "-P(winter,0.25)|P(winter,0.5).",
        "Patient(0).",
        "-P(winter,0.5)|CP(winter,cold,0.9). CP(winter,~cold,0.2). P(cold,0.1).",
        "-P(cold,0.1)|P(~cold,0.1).",
    ];
    assert_follows(PATIENTS, &["Sign(?x,?s,?p)"], &changes);
}

#[test]
fn a_change_far_up_a_chain_reaches_its_end() {
    let changes = [
        "-P(On(0),0.5)|P(On(0),0.75).",
        "Cut(100). P(On(100),0.1).",
        "Cut(290). P(On(290),1).",
        "-Cut(290)|-P(On(290),1)",
    ];
    assert_follows(CHAIN, &["Bel(On(300),?p)", "Bel(~On(280),?p)"], &changes);
}

#[test]
fn rows_that_no_rule_could_give_are_found_once_a_rule_or_a_fact_gives_them() {
    let changes = [
        "all(x)(Patient(x) => {CP(~Pale(x),Ill(x),0.3), CP(~Pale(x),~Ill(x),0.8)}).",
        "JCP(Weak(1),Ill(1),winter,0.9). JCP(Weak(1),Ill(1),~winter,0.5). CP(Weak(1),~Ill(1),0.1).",
        "all(x)(xor{Pale(x), Rosy(x)}).",
    ];
    assert_follows(
        PATIENTS,
        &["Sign(?x,shadow,?p)", "Bel(Pale(1),?p)", "Bel(Weak(1),?p)", "Bel(Rosy(1),?p)"],
        &changes,
    );
}

#[test]
fn a_fault_far_up_is_blamed_on_the_same_call() {
    for fault in [
        "Cut(270).",
        "Cut(100).",
        "Cut(270). P(On(270),7).",
        "Cut(270). P(On(270),high).",
        "Cut(270). P(On(270),0.3). P(~On(270),0.7000000001).",
        "P(On(270),0.3).",
        "CP(On(270),On(269),0.5).",
        "Cut(270). CP(On(270),On(280),0.5). CP(On(270),~On(280),0.4).",
        "On(270) => On(271).",
    ] {
        let error = |own| told(&format!("{CHAIN} {own} {fault}")).ask("Bel(On(300),?p)").unwrap_err().to_string();
        let first_line = |error: String| error.lines().next().map(str::to_owned);
        assert_eq!(first_line(error("")), first_line(error(OWN_BELIEF)), "{fault}");
    }
}
