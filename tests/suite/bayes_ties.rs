//! What is believed about a network's events beside the network: it is honoured or refused, and never ignored.

use belfrog::{KnowledgeBase, Severity};

use super::bayes::{answers, belief, errors, network};

const PAIR: &str = "P(a,0.3). P(b,0.4).";
const PATIENTS: &str = "Patient({jo,kit}).
    all(x)(Patient(x) => {P(Rain(x),0.3), P(Wet(x),0.1), CP(Slip(x),Wet(x),0.9), CP(Slip(x),~Wet(x),0.2)}).";
const SKY: &str = "xor{sun,cloud,rain}. P(sun,0.5). P(cloud,0.3). P(a,0.3).";

/// Both procedures refuse, with the statement before the network or after it.
fn assert_refused(network: &str, statement: &str, event: &str, message: &str) {
    for statements in [format!("{network} {statement}"), format!("{statement} {network}")] {
        for error in errors(&statements, event) {
            assert!(error.diagnostic().message.contains(message), "{statement}: {error}");
        }
    }
}

fn retract(kb: &mut KnowledgeBase, formula: &str) {
    kb.tell(&format!("remove-from-context default-defaultct {{{formula}}}")).unwrap();
}

fn messages(kb: &mut KnowledgeBase, question: &str, severity: Severity) -> Vec<String> {
    kb.ask(question).unwrap();
    let diagnostics = kb.take_diagnostics().into_iter().filter(|diagnostic| diagnostic.severity == severity);
    diagnostics.map(|diagnostic| diagnostic.message).collect()
}

#[test]
fn a_connective_or_a_rule_between_events_is_refused() {
    assert_refused(PAIR, "andor(0,1){a,b}.", "b", "nand{a,b} ties b to a");
    for statement in [
        "a or b.",
        "a <=> b.",
        "a and b.",
        "nor{a,b}.",
        "andor(0,1){a,b,c}.",
        "xor{a,(b and c)}.",
        "a => b.",
        "~a => ~b.",
        "a => m. m => b.",
        "xor{a,m}. m => b.",
        "c. {a,c} &=> b.",
        "c. c => (a or b).",
        "unproven(a) => b.",
        "Holds(a or b). all(f)(Holds(f) => f).",
    ] {
        assert_refused(PAIR, statement, "b", "ties b to a");
    }
    assert_refused(PAIR, "Causes(a,b). all(x,y)(Causes(x,y) => (x => y)).", "b", "ties b to");
    assert_refused(PAIR, "Excludes(a,b). all(x,y)(Excludes(x,y) => nand{x,y}).", "b", "ties b to");
    assert_refused("Bel(a,0.3). Bel(b,0.4).", "a => b.", "b", "ties b to a");
    assert_refused(SKY, "a => ~sun.", "rain", "ties sun to a");
}

#[test]
fn the_antecedent_of_a_rule_between_events_is_refused() {
    let network = format!("{PAIR} CP(child,a,0.9). CP(child,~a,0.2).");
    for statement in [
        "a => b.",
        "~a => ~b.",
        "a => m. m => b.",
        "a => m. xor{m,n}. ~n => b.",
        "c. {a,c} &=> b.",
        "unproven(a) => b.",
        "Holds(a => b). all(f)(Holds(f) => f).",
        "Causes(a,b). all(x,y)(Causes(x,y) => (x => y)).",
    ] {
        for event in ["a", "child"] {
            assert_refused(&network, statement, event, "ties a to");
        }
    }
    assert_refused(PATIENTS, "all(x)(Wet(x) => Rain(x)).", "Slip(jo)", "ties Wet(jo) to Rain(jo)");
}

#[test]
fn events_that_together_lead_to_a_contradiction_are_refused() {
    for statement in [
        "{a,b} &=> Alarm. ~Alarm.",
        "a => m. b => ~m.",
        "{a,b} &=> m. m => n. c. c => ~n.",
        "a => m. b => n. nand{m,n}.",
        "a => m. b => n. xor{m,n,o}.",
        "{a,b} &=> m. xor{m,n}. n.",
    ] {
        assert_refused(PAIR, statement, "a", "ties a to b");
        assert_refused(PAIR, statement, "b", "ties b to a");
        let error = network(&format!("{PAIR} {statement}")).count("BelGiven((a and b),{},?p)?").unwrap_err();
        assert!(error.diagnostic().message.contains("ties"), "{statement}: {error}");
    }
    let alarm = "all(x)({Rain(x), Wet(x)} &=> Alarm(x)). ~Alarm(jo).";
    assert_refused(PATIENTS, alarm, "Slip(jo)", "ties Wet(jo) to Rain(jo)");
    assert_eq!(belief(&format!("{PATIENTS} {alarm}"), "Slip(kit)"), "0.27");
}

#[test]
fn a_tie_on_an_ancestor_is_refused() {
    for statement in [
        "all(x)(Rain(x) => Wet(x)).",
        "all(x)(Patient(x) => nand{Rain(x),Wet(x)}).",
        "Rain(kit) => Wet({jo,kit}).",
        "Near(kit,jo). all(x,y)({Near(x,y), Wet(x)} &=> Wet(y)).",
        "nexists(_,1,_)(x)(Patient(x): Wet(x)).",
        "Follows(Wet). all(p,x)({Follows(p), Rain(x)} &=> p(x)).",
    ] {
        assert_refused(PATIENTS, statement, "Slip(jo)", "ties Wet(jo) to");
    }
}

#[test]
fn a_probability_for_a_formula_is_refused() {
    for statement in [
        "P((a and b),0.25).",
        "P(~(a or b),0.25).",
        "c. c => P((a and b),0.25).",
        "Both(a,b). all(x,y)(Both(x,y) => P((x and y),0.25)).",
        "P(c,0.5). CP((a and b),c,0.2). CP((a and b),~c,0.3).",
    ] {
        assert_refused(PAIR, statement, "b", "is a formula, so it can't have a prior");
    }
    assert_refused(PAIR, "P((a and b),0.25).", "(a and b)", "is a formula");
}

#[test]
fn a_misspelt_parent_is_named() {
    assert_refused("P(rain,0.5). CP(b,rain,0.9).", "CP(b,~rian,0.1).", "b", "rian, which has no belief");
    assert_refused(SKY, "CP(b,sun,0.1). CP(b,cloud,0.2). CP(b,rian,0.3).", "b", "rian, which has no belief");
}

#[test]
fn what_ties_no_two_events_changes_nothing() {
    for statement in [
        "b.",
        "b => umbrella.",
        "{a,b} &=> Alarm.",
        "{a,b} &=> Alarm. Alarm.",
        "Alarm <=> (a and b).",
        "a => m. b => m.",
        "b => m. ~b => ~m.",
        "{b,never} &=> a.",
        "b => P(c,0.5).",
        "cloudy => b.",
        "never => (a => b).",
        "P(u,0.1). P(w,0.1). u or w.",
        "Says(jo, a => b).",
        "Causes(u,w). all(x,y)(Causes(x,y) => (x => y)).",
        "all(p)({Bel(a,p), Greater(p,0.1)} &=> b).",
        "all(p)({BelGiven(b,{},p), Greater(p,0.1)} &=> b).",
    ] {
        assert_eq!(belief(&format!("{PAIR} {statement}"), "b"), "0.4", "{statement}");
    }
    for statement in [
        "Rain(kit) => Wet(kit).",
        "Outdoors(kit). all(x)({Outdoors(x), Rain(x)} &=> Wet(x)).",
        "Wet(jo). all(x)(Wet(x) => Observed(x,Wet(x))).",
        "all(x)(Patient(x) => xor{Wet(x),Dry(x)}).",
    ] {
        assert_eq!(belief(&format!("{PATIENTS} {statement}"), "Slip(jo)"), "0.27", "{statement}");
    }
}

#[test]
fn a_connective_in_the_evidence_is_honoured() {
    let mut kb = network("P(a,0.5). P(b,0.5). nand{a,b}.");
    assert_eq!(answers(&mut kb, "BelGiven(a,nand{a,b},?p)?"), ["0.333333333333"]);
}

#[test]
fn a_refusal_comes_and_goes_with_its_cause() {
    for (standing, cause) in [
        ("", "a => b"),
        ("", "nand{a,b}"),
        ("", "a and b"),
        ("", "P((a and b),0.1)"),
        ("", "b => a"),
        ("b => u.", "P(u,0.5)"),
        ("{a,b} &=> m.", "~m"),
        ("b => m.", "a => ~m"),
        ("m => b.", "a => m"),
        ("{a,c} &=> b.", "c"),
        ("u => b.", "P(u,0.5)"),
        ("u => b.", "Bel(u,0.5)"),
        ("u => b.", "xor{a,u}"),
        ("c => P((a or b),0.5).", "c"),
        ("all(f)(Holds(f) => f).", "Holds(a or b)"),
    ] {
        for question in ["Bel(b,?p)?", "BelGiven(b,{},?p)?", "Bel(child,?p)?"] {
            let mut kb = network(&format!("{PAIR} CP(child,b,1). CP(child,~b,0). {standing}"));
            for _ in 0..2 {
                assert_eq!(answers(&mut kb, question), ["0.4"], "{cause}");
                kb.tell(&format!("{cause}.")).unwrap();
                assert!(kb.count(question).is_err(), "{cause}: {question}");
                retract(&mut kb, cause);
            }
            kb.tell(&format!("{cause}.")).unwrap();
            retract(&mut kb, cause);
            assert_eq!(answers(&mut kb, question), ["0.4"], "{cause}");
        }
    }
}

#[test]
fn a_set_in_the_evidence_stands_for_each_member() {
    let mut kb = network("P(heads({c1,c2,c3}),0.6). Observed(toss, ~heads({c1,c2})).");
    assert_eq!(answers(&mut kb, "BelGiven(heads(?c),heads({c1,c2}),?p)?"), ["c1 1", "c2 1", "c3 0.6"]);
    assert_eq!(answers(&mut kb, "BelGiven(heads(?c),{~heads({c1,c2})},?p)?"), ["c1 0", "c2 0", "c3 0.6"]);
    assert_eq!(answers(&mut kb, "BelGiven(heads(?c),evidenceOf({toss}),?p)?"), ["c1 0", "c2 0", "c3 0.6"]);
}

#[test]
fn a_case_that_is_nearly_another_gets_a_warning() {
    let mut kb = network("P(flu,0.1). Observed(patient12,flu).");
    let warnings =
        |kb: &mut _, case: &str| messages(kb, &format!("BelGiven(flu,evidenceOf({case}),?p)?"), Severity::Warning);
    assert!(warnings(&mut kb, "patient13").is_empty());
    assert!(warnings(&mut kb, "pateint12").last().unwrap().ends_with("did you mean patient12?"));
    kb.tell("Observed(joe,flu). Ill(margaret). all(x)(Ill(x) => Observed(x,flu)).").unwrap();
    assert!(warnings(&mut kb, "margret").last().unwrap().ends_with("did you mean margaret?"));
    assert!(warnings(&mut kb, "Joe").last().unwrap().ends_with("did you mean joe?"));
    kb.tell("Observed(susan,flu).").unwrap();
    assert!(warnings(&mut kb, "suzan").last().unwrap().ends_with("did you mean susan?"));
}
