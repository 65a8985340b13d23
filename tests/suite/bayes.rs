//! `calculatedBel`, `BelGiven` and `load-network`, on networks whose answers are known.

use std::time::{Duration, Instant};

use belfrog::{Error, ErrorKind, KnowledgeBase};

const GUST: &str = "CP(gust,wind,0.9). CP(gust,~wind,0.1).";
const SKY: &str = "xor{sun,cloud,rain}. CP(busy,sun,0.8). CP(busy,cloud,0.4). CP(busy,rain,0.1).";
const CANCER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/rules/cancer.snlog");

fn told(statements: &str) -> KnowledgeBase {
    let mut kb = KnowledgeBase::new();
    kb.tell(statements).unwrap();
    kb
}

pub(crate) fn network(statements: &str) -> KnowledgeBase {
    told(&format!("load bayes\n{statements}"))
}

fn cancer() -> KnowledgeBase {
    let mut kb = KnowledgeBase::new();
    kb.load(CANCER).unwrap();
    kb
}

/// Each answer's values, in order.
pub(crate) fn answers(kb: &mut KnowledgeBase, question: &str) -> Vec<String> {
    let answers = kb.ask(question).unwrap();
    let values = |answer: belfrog::Answer| answer.bindings().map(|(_, term)| term.to_string()).collect::<Vec<_>>();
    let mut lines: Vec<_> = answers.iter().map(|answer| values(answer).join(" ")).collect();
    lines.sort();
    lines
}

/// The belief in an event, on which both procedures must agree.
pub(crate) fn belief(statements: &str, event: &str) -> String {
    let predicted = answers(&mut network(statements), &format!("Bel({event},?p)?"));
    assert_eq!(answers(&mut network(statements), &format!("BelGiven({event},{{}},?p)?")), predicted);
    predicted.join(", ")
}

/// The errors of both procedures.
pub(crate) fn errors(statements: &str, event: &str) -> [Error; 2] {
    [format!("Bel({event},?p)?"), format!("BelGiven({event},{{}},?p)?")]
        .map(|question| network(statements).count(&question).unwrap_err())
}

fn chain(links: usize, rows: &str) -> String {
    format!("all(i,j)({{Between(0,{},i), Sum(i,1,j)}} &=> {{{rows}}}).", links - 1)
}

#[test]
fn the_cancer_network_gives_the_beliefs_of_the_slides() {
    let mut kb = cancer();
    assert_eq!(answers(&mut kb, "Bel(Has(?who,cancer),?p)?"), ["Jane 0.01745", "Joe 0.01163"]);
    assert_eq!(answers(&mut kb, "Bel(Has(Joe,dyspnoea),?p)?"), ["0.3040705"]);
    assert_eq!(kb.count("Bel(?x,?p)?").unwrap(), 24);
}

#[test]
fn the_diagnosis_example_refers_one_patient() {
    let mut kb = KnowledgeBase::new();
    kb.load(concat!(env!("CARGO_MANIFEST_DIR"), "/rules/diagnosis.snlog")).unwrap();
    assert_eq!(answers(&mut kb, "BelGiven(Cancer(ann),{Shadow(ann)},?p)?"), ["0.0502880259055"]);
    assert_eq!(answers(&mut kb, "Refer(?x)?"), ["ann"]);
}

#[test]
fn parents_with_a_shared_ancestor_are_not_multiplied() {
    let diamond = "P(storm,0.5). CP({flood,outage},storm,0.9). CP({flood,outage},~storm,0.1).
        JCP(closed,flood,outage,1). JCP(closed,flood,~outage,0). CP(closed,~flood,0).";
    assert_eq!(belief(diamond, "closed"), "0.41");
    assert_eq!(belief(diamond, "~closed"), "0.59");
}

#[test]
fn conditions_may_be_any_formula_over_the_parents() {
    let priors = "P(a,0.5). P(b,0.2).";
    assert_eq!(belief(&format!("{priors} CP(x,(a and b),1). CP(x,~(a and b),0.5)."), "x"), "0.55");
    assert_eq!(belief(&format!("{priors} CP(~x,nor{{a,b}},1). CP(~x,(a or b),0)."), "x"), "0.6");
}

#[test]
fn forty_parents_with_few_rows_need_no_full_table() {
    let causes: Vec<_> = (1..=40).map(|at| format!("c({at})")).collect();
    let any = format!("or{{{}}}", causes.join(","));
    let rows = format!("all(i)(Between(1,40,i) => P(c(i),0.01)). CP(x,{any},1). CP(x,~{any},0).");
    assert_eq!(belief(&rows, "x"), "0.33102824143");
    assert_eq!(answers(&mut told(&rows), "BelGiven(c(7),{x},?p)?"), ["0.0302089028924"]);
}

#[test]
fn a_condition_that_counts_its_parents_costs_counting() {
    let causes = |count: usize| (1..=count).map(|at| format!("C({at})")).collect::<Vec<_>>().join(",");
    let rows = |condition: String, prior: &str| {
        format!("all(i)(Between(1,500,i) => P(C(i),{prior})). CP(y,{condition},1). CP(y,~{condition},0).")
    };
    // The binomial coefficient of 40 and 20, over 2 to the 40.
    assert_eq!(belief(&rows(format!("andor(20,20){{{}}}", causes(40)), "0.5"), "y"), "0.12537068762");
    // 1 - 0.999^500
    assert_eq!(belief(&rows(format!("or{{{}}}", causes(500)), "0.001"), "y"), "0.393621055139");
    let gap = format!("P({{{0}}},0.5). CP(y,andor(21,40){{{0}}},1). CP(y,andor(0,19){{{0}}},0).", causes(40));
    assert!(errors(&gap, "y").iter().all(|error| error.diagnostic().message.contains("y has no row for the case")));
}

#[test]
fn thousands_of_parents_or_of_states_cost_no_square() {
    let any = (1..=30_000).map(|cause| format!("C({cause})")).collect::<Vec<_>>().join(" or ");
    let causes = format!("all(i)(Between(1,30000,i) => P(C(i),0.00001)). CP(x,({any}),1). CP(x,~({any}),0).");
    // It is 1 - 0.99999^30000.
    assert!(belief(&causes, "x").starts_with("0.25918289"));
    let states = (1..=20_000).map(|state| format!("S({state})")).collect::<Vec<_>>().join(",");
    let mut kb = told(&format!(
        "xor{{{states}}}. all(i,p)({{Between(1,20000,i), Quotient(i,20000,p)}} &=> {{P(S(i),0.00005), CP(x,S(i),p)}})."
    ));
    assert_eq!(answers(&mut kb, "BelGiven(x,{},?p)?"), ["0.500025"]);
    assert_eq!(answers(&mut kb, "BelGiven(~S(?i),~x,1)?"), ["20000"]);
}

#[test]
fn one_state_may_be_left_to_the_remainder() {
    assert_eq!(belief(&format!("{SKY} P(sun,0.5). P(cloud,0.3)."), "busy"), "0.54");
    let mixed = "xor{a,b,c}. P(r,0.5). CP(a,r,0.1). CP(a,~r,0.3). P(b,0.333333333333333).";
    assert_eq!(belief(mixed, "c"), "0.466666666667");
    assert_eq!(belief(&format!("{mixed} CP(x,c,1). CP(x,~c,0)."), "x"), "0.466666666667");
}

#[test]
fn states_that_no_row_tells_apart_need_no_belief() {
    let partial =
        "xor{sun,cloud,rain}. P(sun,0.5). CP(hot,sun,0.8). CP(hot,~sun,0.2). CP(ice,hot,1). CP(ice,~hot,0.2).";
    assert_eq!(belief(partial, "ice"), "0.6");
    assert_eq!(belief(partial, "rain"), "");
    assert_eq!(answers(&mut network(partial), "calculatedBel(?x,?p)?"), ["hot 0.5", "ice 0.6"]);
}

#[test]
fn open_questions_find_the_states_of_a_universal_variable() {
    let mut kb = network("all(d)(xor{Sun(d),Cloud(d),Rain(d)}). P(Sun(mon),0.5). P(Cloud(mon),0.3).");
    assert_eq!(answers(&mut kb, "Bel(Rain(?d),?p)?"), ["mon 0.2"]);
    assert_eq!(answers(&mut kb, "calculatedBel(?x,?p)?"), ["Rain(mon) 0.2"]);
    assert_eq!(answers(&mut kb, "BelGiven(Rain(?d),{~Sun(mon)},?p)?"), ["mon 0.4"]);
    assert_eq!(answers(&mut kb, "BelGiven(~Rain(?d),{~Sun(mon)},?p)?"), ["mon 0.6"]);
}

#[test]
fn a_pair_gives_a_second_name_to_an_opposite() {
    let named = "xor{sun,cloud,rain}. xor{rain,dry}. P(sun,0.5). P(cloud,0.3). CP(walk,dry,1). CP(walk,rain,0.5).";
    assert_eq!(belief(named, "walk"), "0.9");
}

#[test]
fn the_users_own_belief_rules_count() {
    assert_eq!(belief(&format!("{GUST} Gauge(0.25). all(p)(Gauge(p) => Bel(wind,p))."), "gust"), "0.3");
    let mut without_rules =
        told(&format!("{GUST} P(wind,0.5). Bel(wind,0.5). Bel(gust,1). CP(x,gust,0.7). CP(x,~gust,0)."));
    assert_eq!(answers(&mut without_rules, "calculatedBel(x,?p)?"), ["0.7"]);
}

#[test]
fn a_prior_may_be_derived_from_a_belief() {
    let rules = "P(wind,0.25). all(p)(Bel(gust,p) => P(gale,p)). CP(x,gale,1). CP(x,~gale,0.5).";
    let mut kb = network(&format!("{GUST} {rules}"));
    assert_eq!(answers(&mut kb, "Bel(x,?p)?"), ["0.65"]);
    assert_eq!(answers(&mut kb, "BelGiven(gale,{x},?p)?"), ["0.461538461538"]);
    assert_eq!(kb.count("Bel(?x,?p)?").unwrap(), 8);
}

#[test]
fn each_fault_names_its_event_and_shows_its_lines() {
    for (statements, event, message) in [
        ("P(wind,0.5). CP(gust,wind,0.9).", "gust", "gust has no row for the case ~wind"),
        (&format!("P({{wind,sea}},0.5). {GUST} CP(gust,sea,0.9). CP(gust,~sea,0)."), "gust", "rows for gust overlap"),
        (&format!("P(wind,0.5). {GUST} CP(gust,wind,0.8)."), "gust", "rows for gust overlap in the case wind"),
        ("P(wind,0.5). CP(gust,wind,1.5). CP(gust,~wind,0).", "gust", "gust is given the probability 1.5"),
        ("P(wind,0.5). CP(gust,wind,high). CP(gust,~wind,0).", "gust", "gust is given the probability high"),
        (&format!("P(wind,-0.5). {GUST}"), "gust", "wind is given the probability -0.5"),
        (&format!("P(wind,0.5). P(wind,0.6). {GUST}"), "gust", "0.5 and 0.6"),
        (GUST, "gust", "gust depends on wind, which has no belief"),
        (&format!("{SKY} P(sun,0.5)."), "busy", "busy depends on cloud, which has no belief"),
        (&format!("{SKY} P({{sun,cloud,rain}},0.3)."), "busy", "cloud, rain, sun sum to 0.9"),
        (&format!("{SKY} P({{sun,cloud}},0.6)."), "rain", "cloud, rain, sun sum to 1.2"),
        (
            &format!("P(wind,0.5). {GUST} xor{{gust,calm}}. CP(calm,{{wind,~wind}},0.1)."),
            "gust",
            "0.2 in the case ~wind",
        ),
        (
            &format!("{GUST} CP(wind,{{gust,~gust}},0.5). CP(x,{{gust,~gust}},1)."),
            "x",
            "gust depends on wind, which depends on gust",
        ),
        ("CP(x,{x,~x},0.5).", "x", "cycle: x depends on x"),
    ] {
        for error in errors(statements, event) {
            assert_eq!(error.kind(), ErrorKind::Input);
            assert!(error.diagnostic().message.contains(message), "{statements}\n{error}");
            assert!(error.diagnostic().sites.iter().any(|(site, _)| site.text().contains("P(")), "{error}");
        }
    }
}

#[test]
fn a_parent_may_not_have_both_a_prior_and_rows() {
    for error in errors(&format!("P(wind,0.5). {GUST} P(gust,0.7). CP(x,{{gust,~gust}},1)."), "x") {
        assert!(error.diagnostic().message.contains("gust"), "{error}");
    }
}

#[test]
fn a_missing_prior_is_named_however_far_up_it_is() {
    let mut kb = network(&chain(300, "CP(On(j),On(i),0.9), CP(On(j),~On(i),0.2)"));
    for question in ["Bel(On(300),?p)?", "Bel(?x,?p)?"] {
        let error = kb.count(question).unwrap_err();
        assert!(error.diagnostic().message.contains("On(1) depends on On(0), which has no belief"), "{error}");
    }
    kb.tell("P(On(0),0.5).").unwrap();
    assert_eq!(answers(&mut kb, "Bel(On(300),?p)?"), ["0.666666666667"]);
}

#[test]
fn a_fault_elsewhere_spoils_nothing() {
    let mut kb = cancer();
    kb.tell("Patient(Jim). CP(gust,wind,2).").unwrap();
    assert_eq!(answers(&mut kb, "Bel(Has(Joe,?what),?p)?"), ["cancer 0.01163", "dyspnoea 0.3040705"]);
    assert_eq!(answers(&mut kb, "BelGiven(Has(Joe,?what),{},?p)?"), ["cancer 0.01163", "dyspnoea 0.3040705"]);
}

#[test]
fn rounding_does_not_build_up_along_a_chain() {
    // 0.999 to the 3000th, and 0.5 to the 3000th.
    for (kept, expected) in
        [("0.999", "0.049712393998".to_owned()), ("0.5", format!("0.{}812854862556", "0".repeat(903)))]
    {
        let fading = format!("P(On(0),1). {}", chain(3000, &format!("CP(On(j),On(i),{kept}), CP(On(j),~On(i),0)")));
        assert_eq!(belief(&fading, "On(3000)"), expected);
    }
}

#[test]
fn a_belief_close_to_one_keeps_its_opposite() {
    let rising = format!("P(On(0),0). {}", chain(30, "CP(On(j),On(i),1), CP(On(j),~On(i),0.9)"));
    assert_eq!(belief(&rising, "~On(30)"), format!("0.{}1", "0".repeat(29)));
}

#[test]
fn chains_that_feed_each_other_stay_exact() {
    let rows = "JCP({A(j),B(j)},A(i),B(i),0.9), JCP(A(j),A(i),~B(i),0.6), JCP(B(j),A(i),~B(i),0.3),
        CP(A(j),~A(i),0.2), CP(B(j),~A(i),0.7)";
    let ladder = format!("P({{A(0),B(0)}},0.5). {}", chain(300, rows));
    // From the pair's four states, stepped in 40-digit decimals.
    assert_eq!(belief(&ladder, "A(300)"), "0.552380952381");
}

#[test]
fn evidence_and_questions_may_be_any_formula() {
    let mut kb = told("P({a,b,c},0.5).");
    for (question, expected) in [
        ("a, {(a or b)}", "0.666666666667"),
        ("(a => b), {}", "0.75"),
        ("a, (a => b)", "0.333333333333"),
        ("(a <=> b), {~c}", "0.5"),
        ("andor(2,3){a,b,c}, {nand{a,b}}", "0.333333333333"),
        ("({a,b} &=> c), {a}", "0.75"),
        ("(a and ~a), {}", "0"),
        ("a, {a,a}", "1"),
        ("{a,~b}, {}", "0.25"),
    ] {
        assert_eq!(answers(&mut kb, &format!("BelGiven({question},?p)?")), [expected], "{question}");
    }
    assert_eq!(answers(&mut kb, "BelGiven(?x,{},?p)?"), ["a 0.5", "b 0.5", "c 0.5"]);
}

#[test]
fn a_case_with_no_observations_gets_a_note() {
    let mut kb = told("P(a,0.5). Observed(ann,a).");
    assert_eq!(answers(&mut kb, "BelGiven(a,evidenceOf(anne),?p)?"), ["0.5"]);
    assert!(kb.take_diagnostics()[0].message.contains("evidenceOf(anne) is empty"));
}

#[test]
fn questions_with_the_same_evidence_agree_with_a_pattern() {
    let rows = "CP(H(j),H(i),0.9), CP(H(j),~H(i),0.2), CP(O(j),H(j),0.7), CP(O(j),~H(j),0.1), Observed(e,O(j))";
    let each = "all(i,p)({Between(0,300,i), BelGiven(H(i),evidenceOf(e),p)} &=> Smoothed(i,p)).";
    for (prior, links) in [("P(H(0),0.5).", 300), ("P(H(0),0.5).", 20), ("Bel(H(0),0.5).", 20)] {
        let statements = format!("{prior} {} {each}", chain(links, rows));
        let singly = answers(&mut told(&statements), "Smoothed(?i,?p)?");
        let mut kb = told(&statements);
        assert_eq!(answers(&mut kb, "BelGiven(H(?i),evidenceOf(e),?p)?"), singly);
        assert_eq!(answers(&mut kb, "Smoothed(?i,?p)?"), singly);
        assert_eq!(singly.len(), links + 1);
    }
}

#[test]
fn a_fault_is_blamed_on_its_own_question_among_several() {
    let mut kb = told("P(a,0.5). CP(b,a,0.5). Asked({a,b}). all(x,p)({Asked(x), BelGiven(x,{},p)} &=> Got(x,p)).");
    let error = kb.count("Got(?x,?p)?").unwrap_err();
    assert!(error.diagnostic().message.starts_with("BelGiven(b,{},_) failed: b has no row"), "{error}");
}

#[test]
fn unlikely_evidence_is_not_impossible() {
    let mut kb = told(
        "P(fault,0.5).
        all(i)(Between(1,2000,i) => {CP(Beep(i),fault,0.01), CP(Beep(i),~fault,0.01001), Observed(log,Beep(i))}).",
    );
    assert_eq!(answers(&mut kb, "BelGiven(fault,evidenceOf(log),?p)?"), ["0.119307885599"]);
}

#[test]
fn impossible_evidence_names_a_smallest_conflict() {
    let mut kb = told("P({a,b,c,y},0.5). CP(z,y,1). CP(z,~y,0).");
    assert!(kb.ask("BelGiven(a,{a,b,nand{a,b},c,(y and ~z)},?p)?").unwrap().is_empty());
    let warnings = kb.take_diagnostics();
    assert!(warnings[0].message.contains("impossible: {y and ~z} has"), "{}", warnings[0]);
}

#[test]
fn an_unknown_event_has_no_answer_but_is_no_evidence() {
    let mut kb = told("P(a,0.5).");
    assert!(kb.ask("BelGiven(typo,{a},?p)?").unwrap().is_empty());
    let error = kb.count("BelGiven(a,{typo},?p)?").unwrap_err();
    assert!(error.diagnostic().message.contains("the evidence mentions typo"), "{error}");
}

#[test]
fn a_network_that_is_too_wide_is_refused() {
    let mut kb = told(
        "all(i)(Between(1,40,i) => P(C(i),0.5)).
        all(i,j)({Between(1,40,i), Between(1,40,j), Less(i,j)} &=>
          {JCP(E(i,j),C(i),C(j),0.9), JCP(E(i,j),C(i),~C(j),0.4), CP(E(i,j),~C(i),0.2), Observed(seen,E(i,j))}).",
    );
    let error = kb.count("BelGiven(C(1),evidenceOf(seen),?p)?").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.diagnostic().message.contains("1099511627775 cells"), "{error}");
    assert_eq!(kb.count("BelGiven(?x,{E(1,2)},?p)?").unwrap(), 820);
}

/// Causes with this many equally likely states, and an observed effect of each pair of them.
fn clique(causes: usize, states: usize) -> KnowledgeBase {
    let events = (0..states).map(|state| format!("C(i,{state})")).collect::<Vec<_>>().join(",");
    told(&format!(
        "all(i)(Between(1,{causes},i) => xor{{{events}}}).
        all(i,s,p)({{Between(1,{causes},i), Between(1,{last},s), Quotient(1,{states},p)}} &=> P(C(i,s),p)).
        all(i,j,s)({{Between(1,{causes},i), Between(1,{causes},j), Less(i,j), Between(0,{last},s)}} &=>
          {{JCP(E(i,j),C(i,s),C(j,s),0.9), JCP(E(i,j),C(i,s),~C(j,s),0.4), Observed(seen,E(i,j))}}).",
        last = states - 1
    ))
}

#[test]
fn one_long_inference_can_be_stopped() {
    const QUESTION: &str = "BelGiven(C(1,0),evidenceOf(seen),?p)?";
    // Its tables fit, but it would visit 4e9 cells.
    let mut kb = clique(4, 250);
    kb.set_deadline(Some(Instant::now() + Duration::from_secs(1)));
    assert!(kb.count(QUESTION).unwrap_err().diagnostic().message.contains("time"));
    kb.set_deadline(None);
    let handle = kb.handle();
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_secs(1));
        handle.cancel();
    });
    assert_eq!(kb.count(QUESTION).unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(answers(&mut kb, "BelGiven(C(1,0),E(1,2),?p)?"), ["0.004"]);
}

#[test]
fn variables_with_many_states_need_no_table_of_their_whole_clique() {
    assert_eq!(
        answers(&mut clique(4, 50), "BelGiven(C(?i,7),evidenceOf(seen),?p)?"),
        ["1 0.02", "2 0.02", "3 0.02", "4 0.02"]
    );
}

#[test]
fn a_network_too_wide_for_the_memory_limit_is_refused() {
    let mut kb = clique(28, 2);
    let mut limits = kb.limits();
    limits.memory = Some(2_000_000_000);
    kb.set_limits(limits).unwrap();
    let error = kb.count("BelGiven(C(1,0),evidenceOf(seen),?p)?").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(
        error.diagnostic().message.contains("at least 2.0 GiB, so the work needs more memory than the limit"),
        "{error}"
    );
}

#[test]
fn a_wide_grid_is_refused_before_its_corner_is_filled_in() {
    let mut kb = network(
        "all(i)(Between(1,40,i) => P({G(i,0),G(0,i)},0.5)).
        all(i,j,a,b)({Between(1,40,i), Between(1,40,j), Sum(a,1,i), Sum(b,1,j)} &=>
          {JCP(G(i,j),G(a,j),G(i,b),0.9), JCP(G(i,j),G(a,j),~G(i,b),0.4), CP(G(i,j),~G(a,j),0.2)}).",
    );
    let error = kb.count("Bel(G(40,40),?p)?").unwrap_err();
    assert!(error.diagnostic().message.contains("is too wide"), "{error}");
    assert_eq!(answers(&mut kb, "Bel(G(12,12),?p)?"), answers(&mut kb, "BelGiven(G(12,12),{},?p)?"));
}

#[test]
fn many_calls_at_once_agree_on_ancestors_that_they_share() {
    let statements = "P(storm,0.5). CP(flood,storm,0.9). CP(flood,~storm,0.1).
        all(i)(Between(1,1200,i) => {Town(i), CP(Dark(i),storm,0.9), CP(Dark(i),~storm,0.1)}).
        all(i,j)({Between(1,1200,i), Sum(i,j,1201)} &=> {JCP(Shut(j),flood,Dark(i),1), CP(Shut(j),~(flood and Dark(i)),0)}).
        all(i,p)({Town(i), Bel(Shut(i),p)} &=> Risk(i,p)).";
    for threads in [1, 3] {
        let mut kb = network(statements);
        kb.set_threads(threads.try_into().unwrap()).unwrap();
        assert_eq!([kb.count("Risk(?i,?p)?").unwrap(), kb.count("Risk(?i,0.41)?").unwrap()], [1200; 2]);
    }
}

#[test]
fn one_patients_question_leaves_the_others_alone() {
    for question in ["Bel(Has(7,dyspnoea),?p)?", "BelGiven(Has(7,?what),{Positive(X-ray(7))},?p)?"] {
        let work = [10, 1000].map(|patients| {
            let mut kb = cancer();
            kb.tell("all(x)(Admitted(x) => {Patient(x), P({ExposedTo(x,low,pollution),Does(x,smoke)},0.5)}).").unwrap();
            kb.add_facts("Admitted", (0..patients).map(|patient| (patient,))).unwrap();
            let before = kb.derived_rows();
            assert!(kb.count(question).unwrap() > 0);
            kb.derived_rows() - before
        });
        assert_eq!(work[0], work[1], "{question}");
    }
}

#[test]
fn a_network_file_becomes_facts_for_both_procedures() {
    let folder = tempfile::tempdir().unwrap();
    let file =
        "\u{feff}variable dose { type discrete [3] { 0, <5, 5.0 }; } variable fixed { type discrete [1] { on }; }
        variable ill { type discrete [2] { yes, no }; }
        probability (dose) { table 0.5, 0.3, 0.2; } probability (fixed) { table 1; }
        probability (ill | dose, fixed) { (0, on) 0.1, 0.9; default 0.5, 0.5; }";
    std::fs::write(folder.path().join("net.bif"), file).unwrap();
    std::fs::write(folder.path().join("main.snlog"), "load bayes\nload-network \"net.bif\"").unwrap();
    let mut kb = KnowledgeBase::new();
    kb.load(folder.path().join("main.snlog")).unwrap();
    assert_eq!(answers(&mut kb, "Bel(ill(yes),?p)?"), ["0.3"]);
    assert_eq!(
        answers(&mut kb, "BelGiven(dose(?d),{ill(yes),fixed(on)},?p)?"),
        ["\"5.0\" 0.333333333333", "\"<5\" 0.5", "0 0.166666666667"]
    );
}

#[test]
fn one_changed_prior_leaves_the_other_patients_alone() {
    let mut kb = network(
        "all(x)(Patient(x) => {CP(Cough(x),Flu(x),0.9), CP(Cough(x),~Flu(x),0.2)}).
        all(x,p)(Risk(x,p) => {Patient(x), P(Flu(x),p)}).
        all(x,p)({Patient(x), Bel(Cough(x),p)} &=> Chance(x,p)).",
    );
    kb.tell(&(0..2000).map(|patient| format!("Risk({patient},0.5). ")).collect::<String>()).unwrap();
    assert_eq!(kb.count("Chance(?x,0.55)?").unwrap(), 2000);
    let first_run = kb.derived_rows();
    kb.retract("Risk(7,0.5)").unwrap();
    kb.tell("Risk(7,1).").unwrap();
    assert_eq!(kb.count("Chance(?x,0.55)?").unwrap(), 1999);
    assert_eq!(answers(&mut kb, "Chance(7,?p)?"), ["0.9"]);
    assert!(kb.derived_rows() - first_run < first_run / 100);
}

#[test]
fn a_proof_shows_the_rows_the_parents_and_the_evidence() {
    let mut kb = network(&format!("P(wind,0.5). {GUST} {SKY} P(sun,0.5). P(cloud,0.3). Observed(day,gust)."));
    for (question, lines) in [
        ("Bel(gust,?p)", ["CP(gust,~wind,0.1)  ; hypothesis", "Bel(wind,0.5)", "P(wind,0.5)  ; hypothesis"]),
        ("Bel(rain,?p)", ["what the other states leave", "P(sun,0.5)", "P(cloud,0.3)"]),
        ("BelGiven(gust,wind,0.3)", ["~BelGiven", "the probability is 0.9", "CP(gust,wind,0.9)"]),
        ("BelGiven(rain,{},?p)", ["cloud,rain,sun}  ; hypothesis", "P(sun,0.5)", "P(cloud,0.3)"]),
        ("BelGiven(wind,evidenceOf(day),?p)", ["Observed(day,gust)", "CP(gust,wind,0.9)", "P(wind,0.5)"]),
    ] {
        let proof = kb.why(question).unwrap().to_string();
        assert!(lines.iter().all(|line| proof.contains(line)), "{proof}");
    }
}

#[test]
fn a_diagnosis_rests_on_all_of_a_large_network() {
    let rows: String = (0..80).map(|at| format!("CP(e{0},e{at},0.9). CP(e{0},~e{at},0.2). ", at + 1)).collect();
    let proof = network(&format!("P(e0,0.5). {rows}")).why("BelGiven(e0,e80,?p)").unwrap();
    assert_eq!(proof.roots().next().unwrap().premises().len(), 161);
}
