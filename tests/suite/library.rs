//! The library, as a program that embeds it meets it.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use belfrog::{Ending, ErrorKind, Event, KnowledgeBase, Number, Outcome, Script, Severity, Value};

const REACH: &str = "all(x,y)(Edge(x,y) => Reach(x,y)). all(x,y,z)({Reach(x,y), Edge(y,z)} &=> Reach(x,z)).";
const CANCER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/rules/cancer.snlog");

pub fn told(statements: &str) -> KnowledgeBase {
    let mut kb = KnowledgeBase::new();
    kb.tell(statements).unwrap();
    kb
}

/// The answers, with a space between them.
#[track_caller]
pub fn answers(kb: &mut KnowledgeBase, question: &str) -> String {
    kb.ask(question).unwrap().to_string().lines().collect::<Vec<_>>().join(" ")
}

/// The error for a question that is refused as the input's fault.
#[track_caller]
pub fn refusal(kb: &mut KnowledgeBase, question: &str) -> String {
    let error = kb.ask(question).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Input, "{error}");
    error.to_string()
}

#[track_caller]
pub fn assert_mentions(message: impl ToString, parts: &[&str]) {
    let message = message.to_string();
    for part in parts {
        assert!(message.contains(part), "`{part}` is missing from:\n{message}");
    }
}

#[test]
fn a_knowledge_base_moves_between_threads_with_its_work() {
    let mut kb = told(REACH);
    kb.add_facts("Edge", [(1, 2), (2, 3)]).unwrap();
    assert_eq!(kb.count("Reach(?x,?y)").unwrap(), 3);
    let worker = std::thread::spawn(move || {
        kb.add_facts("Edge", [(3, 4)]).unwrap();
        (kb.ask("Reach(1,?y)").unwrap(), kb)
    });
    let (found, mut kb) = worker.join().unwrap();
    assert_eq!(found.to_string(), "Reach(1,2)\nReach(1,3)\nReach(1,4)\n");
    assert_eq!(kb.count("Reach(?x,?y)").unwrap(), 6);
}

#[test]
fn a_loaded_file_gives_typed_answers() {
    let mut kb = KnowledgeBase::new();
    kb.load(CANCER).unwrap();
    kb.tell("Patient(Ann). P(ExposedTo(Ann,low,pollution), 1). P(Does(Ann,smoke), 0).").unwrap();
    let beliefs = |kb: &mut KnowledgeBase, patient: &str| -> Vec<f64> {
        let found = kb.ask_with("Bel(Has(?who,cancer), ?p)", [("who", patient)]).unwrap();
        found.into_iter().map(|answer| answer.get("p").unwrap()).collect()
    };
    assert_eq!(beliefs(&mut kb, "Joe"), [0.01163]);
    assert_eq!(beliefs(&mut kb, "Ann"), [0.001]);
}

#[test]
fn an_answer_converts_its_values_or_says_why_not() {
    let found = told("Item(box(7), tea, 2.50).").ask("Item(?where, ?what, ?price)").unwrap();
    assert_eq!(found.variables().collect::<Vec<_>>(), ["where", "what", "price"]);
    let answer = found.iter().next().unwrap();
    assert_eq!(answer.get::<Value>("where").unwrap(), Value::apply("box", [7]));
    assert_eq!(answer.get::<String>("?what").unwrap(), "tea");
    assert_eq!(answer.get::<Number>("price").unwrap(), Number::scaled(25, -1));
    assert_mentions(answer.get::<i64>("price").unwrap_err(), &["?price is 2.5", "whole number"]);
    assert_mentions(answer.get::<f64>("cost").unwrap_err(), &["no variable ?cost", "?price"]);
}

#[test]
fn a_question_mark_asks_for_false_instances_too() {
    let mut kb = told("Flies(robin). ~Flies(emu).");
    assert_eq!(answers(&mut kb, "Flies(?x)"), "Flies(robin)");
    let holds: Vec<bool> = kb.ask("Flies(?x)?").unwrap().iter().map(|answer| answer.holds()).collect();
    assert_eq!(holds, [true, false]);
    assert!(kb.ask("Flies(dodo)?").unwrap().is_empty());
}

#[test]
fn values_are_never_parsed() {
    let hostile =
        ["a). Admin(eve", "?to", "_", "{a,b}", "\"", "\\", "x\nclearkb\n", "; a", "", " ", "wff1", "~a", "007", "and"];
    let mut kb = told("Knows(a,secret). Knows(b,secret).");
    for text in hostile {
        assert!(kb.ask_with("Knows(?from, ?to)", [("from", text)]).unwrap().is_empty(), "{text:?}");
        kb.add_facts("Knows", [(text, text)]).unwrap();
        let found = kb.ask_with("Knows(?from, ?to)", [("from", text)]).unwrap();
        assert_eq!(found.iter().map(|answer| answer.get::<String>("to").unwrap()).collect::<Vec<_>>(), [text]);
        assert_eq!(kb.count(&found.to_string()).unwrap(), 1, "{found} must read back");
    }
    assert_eq!(kb.count("Admin(?x)").unwrap(), 0);
    assert_eq!(kb.count("Knows(?x,?y)").unwrap(), 2 + hostile.len());
    assert_mentions(kb.ask_with("Knows(?from, ?to)", [("form", "a")]).unwrap_err(), &["form"]);
}

#[test]
fn ask_takes_one_question_and_no_command() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("out.csv");
    let mut kb = told("Bird(robin).");
    let into = format!("Bird(?x) into {}", Value::from(file.to_str().unwrap()));
    for text in ["Bird(?x)? Bird(emu).", "Bird(?x)?\nclearkb", "load \"other.snlog\"", "", &into] {
        assert_eq!(kb.ask(text).expect_err(text).kind(), ErrorKind::Input);
    }
    assert_eq!(answers(&mut kb, "Bird(?x)"), "Bird(robin)");
    assert!(!file.exists());
}

#[test]
fn rows_of_any_shape_are_added_whole_or_not_at_all() {
    let mut kb = KnowledgeBase::new();
    kb.add_facts("Row", [("a", 1, Value::apply("f", ["x"]))]).unwrap();
    kb.add_facts("Row", [["b", "2", "3"]]).unwrap();
    assert_mentions(kb.add_facts("Row", [vec![4, 5, 6], vec![7]]).unwrap_err(), &["row 2"]);
    assert_eq!(answers(&mut kb, "Row(?a,?b,?c)"), "Row(a,1,f(x)) Row(b,2,3)");
}

#[test]
fn an_error_is_clear_and_leaves_the_knowledge_base_usable() {
    let folder = tempfile::tempdir().unwrap();
    let mut kb = told(REACH);
    type Attempt<'a> = &'a dyn Fn(&mut KnowledgeBase) -> belfrog::Result<()>;
    let attempts: [(Attempt<'_>, &[&str]); 7] = [
        (&|kb| kb.load(folder.path().join("absent.snlog")), &["can't read", "absent.snlog"]),
        (&|kb| kb.load_facts("Edge", folder.path().join("absent.tsv")), &["can't read", "absent.tsv"]),
        (&|kb| kb.tell("Edge(0,100).\nEdge(1,,2)."), &[":2:8", "Edge(1,,2)."]),
        (&|kb| kb.tell("Edge(0,?y)."), &["?y"]),
        (&|kb| kb.tell("andor(3,3){Edge(0,100), Edge(0,200)}."), &["andor(3,3)"]),
        (&|kb| kb.ask("Diff(?a,?b,3)").map(drop), &["Diff(+,+,-)", "Diff(-,+,+)"]),
        (&|kb| kb.ask("Reach(0,?x) and Product(0,?y,0)").map(drop), &["infinitely many"]),
    ];
    for (step, (attempt, parts)) in attempts.into_iter().enumerate() {
        let error = attempt(&mut kb).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Input);
        assert_mentions(error, parts);
        kb.add_facts("Edge", [(step, step + 1)]).unwrap();
        assert_eq!(kb.count("Reach(0,?y)").unwrap(), step + 1);
    }
}

#[test]
fn a_limit_leaves_the_knowledge_base_usable() {
    let mut kb = told("Nat(0). all(x)(Nat(x) => Nat(s(x))).");
    let error = kb.ask("Nat(?x)").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert_mentions(error, &["Nat(x) => Nat(s(x))"]);
    assert_eq!(answers(&mut kb, "Nat(s(s(0)))"), "Nat(s(s(0)))");
    assert_eq!(answers(&mut kb, "Nat(?x)? (2)"), "Nat(0) Nat(s(0))");
}

#[test]
fn a_rule_with_an_impossible_mode_spoils_only_the_questions_that_need_it() {
    let mut kb = told("Age(ann,3). all(x,y,z)({Age(x,_), Less(y,z)} &=> Odd(x)).");
    assert_mentions(kb.check_modes().unwrap_err(), &["Less(+,+)"]);
    assert_mentions(kb.ask("Odd(?x)").unwrap_err(), &["Less(+,+)"]);
    assert_eq!(answers(&mut kb, "Age(?x,?n)"), "Age(ann,3)");
}

#[test]
fn later_facts_and_rules_count_in_the_next_question() {
    let mut kb = told(REACH);
    kb.tell("Edge(a,b). all(x,y)({Reach(x,y), unproven(Edge(y,_))} &=> EndsAt(x,y)).").unwrap();
    let before = kb.ask("EndsAt(a,?y)").unwrap();
    kb.tell("Edge(b,c). Road(d,c).").unwrap();
    assert_eq!(answers(&mut kb, "EndsAt(a,?y)"), "EndsAt(a,c)");
    kb.tell("all(x,y)(Road(x,y) => Edge(y,x)).").unwrap();
    assert_eq!(answers(&mut kb, "Reach(a,?y)"), "Reach(a,b) Reach(a,c) Reach(a,d)");
    assert_eq!(answers(&mut kb, "EndsAt(a,?y)"), "EndsAt(a,d)");
    kb.clear().unwrap();
    assert_eq!(answers(&mut kb, "Reach(a,?y)"), "");
    assert_eq!(before.to_string(), "EndsAt(a,b)\n");
}

/// Checks that the bound question has its answers, for under 1% of the open one's work.
#[track_caller]
fn assert_driven_by_demand(fresh: impl Fn() -> KnowledgeBase, bound: (&str, usize), open: (&str, usize)) {
    let [for_bound, for_open] = [bound, open].map(|(question, count)| {
        let mut kb = fresh();
        assert_eq!(kb.count(question).unwrap(), count, "{question}");
        kb.derived_rows()
    });
    assert!(for_bound > 0 && for_bound * 100 < for_open, "{for_bound} rows against {for_open}");
}

#[test]
fn a_bound_question_derives_little_of_a_closure() {
    let right = "all(x,y)(Edge(x,y) => Reach(x,y)). all(x,y,z)({Edge(x,y), Reach(y,z)} &=> Reach(x,z)).";
    for rules in [REACH, right] {
        // A binary tree with 2^d nodes at each depth d up to 11, and edges towards its root.
        let fresh = || {
            let mut kb = told(rules);
            kb.add_facts("Edge", (2..4096).map(|node| (node, node / 2))).unwrap();
            kb
        };
        let all_pairs = (1..12).map(|depth| depth << depth).sum();
        assert_driven_by_demand(fresh, ("Reach(4000,?y)", 11), ("Reach(?x,?y)", all_pairs));
        assert_driven_by_demand(fresh, ("Reach(?x,500)", 14), ("Reach(?x,?y)", all_pairs));
    }
}

#[test]
fn one_patient_costs_little_among_many() {
    let rules = std::fs::read_to_string(CANCER).unwrap();
    let rules: Vec<&str> = rules.lines().filter(|line| !line.ends_with('?')).collect();
    let fresh = || {
        let mut kb = told(&rules.join("\n"));
        kb.tell("all(x)(Listed(x) => {Patient(x), P(ExposedTo(x,low,pollution),0.9), P(Does(x,smoke),0.3)}).").unwrap();
        kb.add_facts("Listed", (0..1000).map(|patient| [patient])).unwrap();
        kb
    };
    assert_driven_by_demand(fresh, ("Bel(Positive(X-ray(7)),?p)", 1), ("Bel(Positive(X-ray(?x)),?p)", 1002));
}

#[test]
fn a_repeated_question_derives_nothing() {
    let mut kb = told(REACH);
    kb.add_facts("Edge", (0..50).map(|node| (node, node + 1))).unwrap();
    let work = [(); 2].map(|()| (kb.count("Reach(0,?y)").unwrap(), kb.derived_rows()));
    assert_eq!(work[0], work[1]);
}

#[test]
fn threads_change_no_answer() {
    let [one, four] = [1, 4].map(|threads| {
        let mut kb = told(REACH);
        kb.set_threads(NonZeroUsize::new(threads).unwrap()).unwrap();
        kb.add_facts("Edge", (0..20_000).filter(|node| node % 4 > 0).map(|node| (node, node - 1))).unwrap();
        answers(&mut kb, "Reach(?x,?y)")
    });
    assert_eq!(one.split(' ').count(), 30_000);
    assert!(one == four);
}

#[test]
fn notes_wait_to_be_taken() {
    let mut kb = told("Sum(a,b,c).");
    let notes = kb.take_diagnostics();
    assert_eq!(notes.iter().map(|note| note.severity).collect::<Vec<_>>(), [Severity::Note]);
    assert_mentions(&notes[0], &["Sum/3", "your own"]);
    assert!(kb.take_diagnostics().is_empty());
}

#[test]
fn a_listener_sees_replies_and_can_stop_the_run() {
    let script = Script::bytes("test", b"A(1).\naskcount A(?x)\nA(2).").unwrap();
    let (mut kb, mut counts) = (KnowledgeBase::new(), Vec::new());
    let ending = kb.run(&script, |event| {
        if let Event::Reply(belfrog::Reply { question, outcome: Outcome::Count(count), .. }) = event {
            counts.push((question, count));
        }
        ControlFlow::Break(())
    });
    assert_eq!((ending.unwrap(), counts), (Ending::Stopped, vec![("askcount A(?x)".to_owned(), 1)]));
    assert_eq!(answers(&mut kb, "A(?x)"), "A(1)");
}

#[test]
fn a_run_of_questions_gets_the_answers_that_each_gets_alone() {
    let questions: Vec<String> =
        (0..60).map(|node| format!("Reach({node},{})?", if node % 2 == 0 { "?y" } else { "3" })).collect();
    let mut kb = told(REACH);
    kb.add_facts("Edge", (1..50).map(|node| (node, node / 2))).unwrap();
    let alone: Vec<String> = questions.iter().map(|question| kb.fork().ask(question).unwrap().to_string()).collect();
    let (script, mut together) = (Script::bytes("run", questions.join("\n").as_bytes()).unwrap(), Vec::new());
    let collect = |event| {
        if let Event::Reply(belfrog::Reply { outcome: Outcome::Instances(answers), .. }) = event {
            together.push(answers.to_string());
        }
        ControlFlow::Continue(())
    };
    kb.run(&script, collect).unwrap();
    assert_eq!(together, alone);
    assert_eq!(alone[7], "Reach(7,3)\n");
}

#[test]
fn a_comparison_between_two_atoms_is_a_range_and_loses_no_row() {
    let mut random = fastrand::Rng::with_seed(9);
    let points: Vec<i64> = (0..400).map(|_| random.i64(-500..500)).collect();
    let spans: Vec<(i64, i64)> =
        (0..400).map(|number| (5 * number - 1000, 5 * number - 1000 + random.i64(0..30))).collect();
    let mut kb = told("Point(0,word). all(i,v,l,h)({Point(i,v), Span(l,h), LessOrEqual(l,v), Less(v,h)} &=> In(i,l)).");
    kb.add_facts("Point", points.iter().copied().enumerate()).unwrap();
    kb.add_facts("Span", spans.iter().copied()).unwrap();
    kb.start_profile();
    let inside = |point: &i64| spans.iter().filter(|(low, high)| (low..high).contains(&point)).count();
    assert_eq!(kb.count("In(?i,?l)").unwrap(), points.iter().map(inside).sum::<usize>());
    let profile = kb.take_profile();
    assert_mentions(profile.statements[0].plans.concat(), &["range of Point"]);
    assert!(profile.procedures.iter().all(|procedure| procedure.calls < 400 * 400 / 20));
}

#[test]
fn alike_rules_share_their_rounds() {
    let rules: String = (0..300).map(|class| format!("all(x)(Isa(x,c{class}) => Isa(x,c{})).\n", class + 1)).collect();
    let mut kb = told(&(rules + "Isa(a,c0)."));
    kb.start_profile();
    assert_eq!((kb.count("Isa(a,c300)").unwrap(), kb.count("Isa(?x,?c)").unwrap()), (1, 301));
    assert!(kb.take_profile().statements.iter().map(|statement| statement.rounds).sum::<usize>() < 300 * 40);
    assert_eq!(kb.retract("all(x)(Isa(x,c4) => Isa(x,c5))").unwrap(), 1);
    assert_eq!(kb.count("Isa(?x,?c)").unwrap(), 5);
    kb.tell("Isa(b,c298).").unwrap();
    assert_mentions(kb.why("Isa(b,c299)").unwrap(), &["all(x)(Isa(x,c298) => Isa(x,c299)) at <statements>:299"]);
}

#[test]
fn one_witness_is_enough() {
    let mut kb = told(
        "all(i,a,j,b)({V(i,a), V(j,b), Greater(b,a)} &=> Beaten(i)).
         all(i,a,j)({V(i,a), V(j,_), Different(i,j), Less(a,7)} &=> Accompanied(i)).",
    );
    kb.add_facts("V", (0..2000).map(|number| (number, number % 500))).unwrap();
    kb.start_profile();
    assert_eq!((kb.count("Beaten(?i)").unwrap(), kb.count("Accompanied(?i)").unwrap()), (1996, 28));
    assert!(kb.take_profile().procedures.iter().all(|procedure| procedure.calls < 2000 * 20));
}

#[test]
fn a_bound_tail_recursion_is_linear_under_a_fold_and_from_a_reflexive_base() {
    for base in ["all(x)(Reach(x,x)).", "all(x,y)(Edge(x,y) => Reach(x,y))."] {
        let mut kb = told(&format!("{base} all(x,y,z)({{Edge(x,y), Reach(y,z)}} &=> Reach(x,z))."));
        kb.add_facts("Edge", (0..500).map(|node| (node, (node + 1) % 500))).unwrap();
        assert_eq!(kb.count("count(y)(Reach(0,y) : 500)").unwrap(), 1);
        assert!(kb.derived_rows() < 500 * 10, "{base} took {} rows", kb.derived_rows());
    }
}

#[test]
fn a_guard_that_shares_no_variable_multiplies_nothing() {
    let mut kb = told("all(p,a,q,b)({V(p,a), V(q,b), Req(q), Req(b)} &=> Active(p)).");
    kb.add_facts("V", (0..2000).map(|number| (number, number % 7))).unwrap();
    kb.add_facts("Req", (7..2000).map(|number| [number])).unwrap();
    assert_eq!(kb.count("Active(?p)").unwrap(), 0);
    kb.start_profile();
    kb.tell("Req(3).").unwrap();
    assert_eq!(kb.count("Active(?p)").unwrap(), 2000);
    assert!(kb.take_profile().statements[0].rows < 3 * 2000);
    kb.retract("Req(3)").unwrap();
    assert_eq!(kb.count("Active(?p)").unwrap(), 0);
}

#[test]
fn a_recursive_rule_starts_from_its_own_table_in_any_order() {
    for antecedents in ["Same(a,b), Parent(a,x), Parent(b,y)", "Parent(b,y), Parent(a,x), Same(a,b)"] {
        let mut kb = told(&format!("Same(1,1). all(a,b,x,y)({{{antecedents}}} &=> Same(x,y))."));
        kb.add_facts("Parent", [(1, 2), (1, 3)]).unwrap();
        kb.add_facts("Same", (10..30).map(|node| (node, node))).unwrap();
        kb.start_profile();
        assert_eq!(kb.count("Same(?x,?y)").unwrap(), 25);
        let plans = kb.take_profile().statements.remove(0).plans.concat();
        assert!(plans.contains("all Same") && !plans.contains("Same by"), "{plans}");
    }
}
