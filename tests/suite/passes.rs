//! The optional passes: each changes the rules of some program, and none changes its answers.

use belfrog::results::RuleGroup;
use belfrog::{Code, KnowledgeBase, Pass};

const EDGES: &str = "Edge(a,b). Edge(b,c). Edge(c,d). Edge(b,e).";
const LEFT_LINEAR: &str = "all(x,y)(Edge(x,y) => Path(x,y)). all(x,y,z)({Path(x,y), Edge(y,z)} &=> Path(x,z)).";
const RIGHT_LINEAR: &str = "all(x,y)(Edge(x,y) => Path(x,y)). all(x,y,z)({Edge(x,y), Path(y,z)} &=> Path(x,z)).";

/// A program that the pass fires on, and a question with answers.
fn example(pass: Pass) -> (String, &'static str) {
    let (program, question) = match pass {
        Pass::DormantChoices => {
            ("xor{Red(a), Green(a)}. Thing(a). all(x)({Thing(x), unproven(Red(x))} &=> Pale(x)).", "Pale(?x)")
        }
        Pass::Families => (
            "On(1). On(1) => On(2). On(2) => On(3). On(3) => On(4). On(4) => On(5). On(5) => On(6). On(6) => On(7).",
            "On(?x)",
        ),
        Pass::TransitiveClosure => ("all(x,y,z)({Edge(x,y), Edge(y,z)} &=> Edge(x,z)).", "Edge(a,?y)"),
        Pass::LinearClosure | Pass::Demand => (RIGHT_LINEAR, "Path(a,?y)"),
        Pass::SteadyEnd => (LEFT_LINEAR, "Edge(a,?x) and Path(?x,d)"),
        Pass::Narrowing => {
            return (
                format!("{EDGES} Edge(a,f). Edge(a,g). Edge(a,h). Edge(b,i). Edge(b,j). {RIGHT_LINEAR}"),
                "Path(a,d)",
            );
        }
        Pass::Factoring => (
            "Sells(d,tea). all(x,g)(Sells(x,g) => Gets(x,g)). all(x,y,g)({Edge(x,y), Gets(y,g)} &=> Gets(x,g)).",
            "Gets(a,?g)",
        ),
        Pass::RangeFolds => {
            ("Score({1,2,3}). all(s,n)({Score(s), count(t)({Score(t), Less(t,s)} : n)} &=> Rank(s,n)).", "Rank(?s,?n)")
        }
        Pass::DirectFolds => ("all(x,n)({Edge(x,_), count(y)(Edge(x,y) : n)} &=> Degree(x,n)).", "Degree(?x,?n)"),
        Pass::Unfolding => ("all(x,y,z)({Edge(x,y), Edge(x,z)} &=> Siblings(y,z)).", "Siblings(?x,_)"),
        Pass::ComputedKeys => {
            ("A(3). B(2). all(x,y,k)({A(x), B(y), Product(x,2,k), Product(y,3,k)} &=> Pair(x,y)).", "Pair(?x,?y)")
        }
        Pass::MergedStarts => {
            let seen = "Start(a). Start(c). all(x,y)({Start(x), Path(x,y)} &=> Seen(y)).";
            return (format!("{EDGES} {LEFT_LINEAR} {seen}"), "Seen(?y)");
        }
        Pass::Projection => (RIGHT_LINEAR, "Path(?x,_)"),
        Pass::ColumnOrder => (LEFT_LINEAR, "Path(?x,?y)"),
        Pass::Guards => {
            ("Train(t). Storm(c). Near(c). all(x,c)({Train(x), Storm(c), Near(c)} &=> Late(x)).", "Late(?x)")
        }
        Pass::Suspects => (
            "keep-max Rate. Rate(a,1). Gain(a,b,0.5). Gain(b,c,0.5). \
             all(x,y,r,g,p)({Rate(x,r), Gain(x,y,g), Product(r,g,p)} &=> Rate(y,p)).",
            "Rate(?x,?r)",
        ),
        Pass::HiddenJoins => {
            ("Owns(pair(ann,car)). Rich(ann). all(x,y)({Owns(pair(x,y)), Rich(x)} &=> Costly(y)).", "Costly(?y)")
        }
        Pass::IdleColumns => ("Buyer(ann). all(x,y,z)({Buyer(x), Edge(y,z)} &=> Offer(x,y)).", "Offer(?x,?y)"),
        Pass::RecursivePairs => (
            "Holds(a,b). Holds(b,c). Load(v,a). all(v,p,q,o)({Load(v,p), Holds(p,q), Holds(q,o)} &=> Holds(v,o)).",
            "Holds(?v,?o)",
        ),
        _ => panic!("{pass} needs an example"),
    };
    (format!("{EDGES} {program}"), question)
}

fn loaded(program: &str) -> KnowledgeBase {
    let mut kb = KnowledgeBase::new();
    kb.tell(program).unwrap();
    kb
}

/// The answers, and the rules that gave them.
fn ask(kb: &mut KnowledgeBase, question: &str) -> (Vec<String>, Vec<RuleGroup>) {
    kb.start_recording_rules();
    let answers = kb.ask(question).unwrap().iter().map(|answer| answer.to_string()).collect();
    (answers, kb.take_recorded_rules())
}

fn texts(groups: &[RuleGroup]) -> Vec<&str> {
    groups.iter().flat_map(|group| &group.rules).map(|rule| rule.text.as_str()).collect()
}

fn is_credited(pass: Pass, groups: &[RuleGroup]) -> bool {
    groups.iter().flat_map(|group| &group.rules).any(|rule| rule.passes.contains(&pass))
}

#[test]
fn each_pass_changes_the_rules_and_not_the_answers() {
    for &pass in Pass::ALL {
        let (program, question) = example(pass);
        let mut kb = loaded(&program);
        let (answers, with) = ask(&mut kb, question);
        assert!(!answers.is_empty(), "{pass}");
        // That one only takes rules away.
        assert_eq!(is_credited(pass, &with), pass != Pass::DormantChoices, "{pass}: {:#?}", texts(&with));

        kb.disable_pass(pass).unwrap();
        let (same, without) = ask(&mut kb, question);
        assert_eq!(same, answers, "{pass}");
        assert_ne!(texts(&without), texts(&with), "{pass}");
        assert!(!is_credited(pass, &without), "{pass}");

        kb.enable_pass(pass).unwrap();
        let (same, again) = ask(&mut kb, question);
        assert_eq!(same, answers, "{pass}");
        assert_eq!(texts(&again).len(), texts(&with).len(), "{pass}");
    }
}

#[test]
fn demand_that_is_needed_stays() {
    let mut kb = loaded("Nat(0). all(n,m)({Greater(n,0), Sum(m,1,n), Nat(m)} &=> Nat(n)).");
    for &pass in Pass::ALL {
        kb.disable_pass(pass).unwrap();
    }
    let (answers, rules) = ask(&mut kb, "Nat(3)");
    assert_eq!(answers, ["Nat(3)"]);
    assert!(texts(&rules).iter().any(|text| text.contains("magic.Nat^b(?n)")));
}

#[test]
fn passes_that_decide_which_faults_are_met_stay() {
    // Only a search forwards from every node would meet the cycle that costs less than nothing.
    let mut kb = loaded(
        "keep-min Cost. Leg(a,b,1). Leg(c,d,-1). Leg(d,c,-1). all(x,y,w)(Leg(x,y,w) => Cost(x,y,w)). \
         all(x,y,z,v,w,c)({Cost(x,y,v), Leg(y,z,w), Sum(v,w,c)} &=> Cost(x,z,c)).",
    );
    for &pass in Pass::ALL {
        kb.disable_pass(pass).unwrap();
    }
    assert_eq!(ask(&mut kb, "Cost(?x,b,?c)").0, ["Cost(a,b,1)"]);
    assert!(kb.ask("Cost(?x,?y,?c)").is_err());
}

#[test]
fn a_wide_question_keeps_its_constants_without_demand() {
    let wide = |who: &str| format!("xor{{{}}}", Vec::from_iter((1..=13).map(|at| format!("At({who},{at})"))).join(","));
    let mut kb = loaded(&format!("{}.", wide("p")));
    kb.disable_pass(Pass::Demand).unwrap();
    assert_eq!(ask(&mut kb, &wide("?x")).0, [wide("p")]);
}

#[test]
fn a_later_question_shows_only_what_it_adds() {
    let mut kb = loaded(&format!("{EDGES} {RIGHT_LINEAR}"));
    assert_eq!(ask(&mut kb, "Path(a,?y)").1[0].table, "Path^bf");
    assert!(ask(&mut kb, "Path(b,?y)").1.is_empty());
}

#[test]
fn open_rules_leave_later_questions_as_they_were() {
    let program = format!("{EDGES} {RIGHT_LINEAR}");
    let mut kb = loaded(&program);
    assert_eq!(
        texts(&kb.open_rules().unwrap()),
        ["Path^ff(?x,?y) :- Edge(?x,?y).", "Path^ff(?x,?z) :- Edge(?x,?y), Path^ff(?y,?z)."]
    );
    assert_eq!(texts(&ask(&mut kb, "Path(a,?y)").1), texts(&ask(&mut loaded(&program), "Path(a,?y)").1));
}

#[test]
fn open_rules_report_a_faulty_rule() {
    let mut kb = loaded("keep-min D\nD(a,1).  {D(?x,?c), ?d = 0 - ?c} &=> D(?x,?d).");
    assert_eq!(kb.open_rules().unwrap_err().code(), Code::INVALID_KEEP);
}

#[test]
fn names_read_back() {
    for &pass in Pass::ALL {
        assert_eq!(pass.to_string().parse::<Pass>().unwrap(), pass);
    }
    assert_eq!("magic".parse::<Pass>().unwrap_err().code(), Code::UNKNOWN_PASS);
}

#[test]
fn the_manual_lists_every_pass() {
    let page = include_str!("../../docs/passes.md");
    for pass in Pass::ALL {
        assert!(page.contains(&format!("| `{pass}` | {} |", pass.summary())), "{pass}");
    }
}

#[cfg(feature = "cli")]
mod flags {
    use serde_json::{Value, json};

    use super::{EDGES, RIGHT_LINEAR};
    use crate::cli::run;

    #[test]
    fn rules_go_to_standard_error_as_json() {
        let program = format!("{EDGES}\n{RIGHT_LINEAR}\nPath(c,?y)?");
        let ran = run(&["--show-rules", "--format", "json", "--disable-pass", "linear-closure,factoring"], &program);
        assert_eq!(ran.out, run(&["--format", "json"], &program).clean());
        let group = &serde_json::from_str::<Value>(&ran.errors).unwrap()["rules"][0];
        assert_eq!((&group["line"], &group["table"]), (&json!(3), &json!("Path^bf")));
        let rule = &group["rules"][0];
        assert_eq!(rule["text"], "Path^bf(?x,?y) :- magic.Path^bf(?x), Edge(?x,?y).");
        assert_eq!((&rule["line"], &rule["passes"]), (&json!(2), &json!(["demand"])));
    }

    #[test]
    fn a_file_with_no_question_shows_the_rules_for_open_ones() {
        let program = "all(x,n)({Town(x), unproven(Closed(x)), count(y)(Road(x,y) : n), Greater(n,1)} &=> Hub(at(x))).\n\
                       Town(a). Road(a,b). Closed(b).";
        let ran = run(&["--show-rules", "--disable-pass", "all"], program);
        assert_eq!(
            ran.errors.lines().map(|line| line.split("  ; ").next().unwrap()).collect::<Vec<_>>(),
            [
                "; an open question would ask Hub^f",
                "Hub^f(?_1) :- Town(?x), unproven(Closed(?x)), ?n = count{helper.1^ff(?x,_)}, call Greater(?n,1), ?_1 = at(?x).",
                "helper.1^ff(?x,?y) :- Road(?x,?y).",
            ]
        );
    }

    #[test]
    fn a_fault_that_the_run_did_not_meet_leaves_its_status_alone() {
        let ran = run(&["--show-rules"], "keep-min D\nD(a,1).  {D(?x,?c), ?d = 0 - ?c} &=> D(?x,?d).");
        assert_eq!(ran.status, Some(0));
        assert!(ran.errors.contains("; an open question would fail: `keep-min D`"), "{}", ran.errors);
    }

    #[test]
    fn an_unknown_pass_gets_the_list() {
        let ran = run(&["--disable-pass", "magic"], "");
        assert_eq!(ran.status, Some(2));
        assert!(ran.errors.contains("transitive-closure"), "{}", ran.errors);
    }
}
