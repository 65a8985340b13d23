//! Explaining, retracting and forking, through the library.

use std::time::{Duration, Instant};

use belfrog::results::{Reason, Step};
use belfrog::{Account, Argument, Call, ErrorKind, KnowledgeBase, Number, Procedure, Signature, Stop, Value};

use crate::library::{answers, assert_mentions, told};

const REACH: &str = "all(x,y)(Edge(x,y) => Reach(x,y)). all(x,y,z)({Reach(x,y), Edge(y,z)} &=> Reach(x,z)).";
const ENDLESS: &str = "Count(0). all(n,m)({Count(n), Sum(n,1,m)} &=> Count(m)).";
const PATIENTS: &str = "
    load bayes
    all(x)(xor{Low(x), High(x)}).
    all(x)(Patient(x) => {
      JCP(Cancer(x), High(x), Smokes(x), 0.05), JCP(Cancer(x), High(x), ~Smokes(x), 0.02),
      JCP(Cancer(x), Low(x), Smokes(x), 0.03), JCP(Cancer(x), Low(x), ~Smokes(x), 0.001)}).
    all(x,a,b)(Test(x,a,b) => {CP(Positive(x), Cancer(x), a), CP(Positive(x), ~Cancer(x), b)}).
    all(x,a,b)(Risk(x,a,b) => {Patient(x), P(Low(x),a), P(Smokes(x),b)}).
    all(x,p)({Patient(x), Bel(Positive(x),p)} &=> Chance(x,p)).";

fn height(step: Step<'_>) -> usize {
    1 + step.premises().map(height).max().unwrap_or(0)
}

#[test]
fn a_proof_is_as_short_as_the_shortest_path() {
    let mut random = fastrand::Rng::with_seed(3);
    let edges: Vec<(usize, usize)> = (0..90).map(|_| (random.usize(..50), random.usize(..50))).collect();
    let mut distances = [None; 50];
    for distance in 1..50 {
        for &(from, to) in &edges {
            let is_next = if distance == 1 { from == 0 } else { distances[from] == Some(distance - 1) };
            distances[to] = distances[to].or(is_next.then_some(distance));
        }
    }
    let mut kb = told(REACH);
    kb.add_facts("Edge", edges).unwrap();
    assert!(distances.iter().flatten().any(|&distance| distance > 4));
    for (node, distance) in distances.into_iter().enumerate() {
        let proof = kb.why(&format!("Reach(0,{node})")).unwrap();
        assert_eq!(proof.roots().map(height).next(), distance.map(|distance| distance + 1), "{proof}");
    }
}

#[test]
fn a_very_deep_proof_is_whole_as_a_value_and_short_in_print() {
    let mut kb = told("Reach(0). all(x,y)({Reach(x), Edge(x,y)} &=> Reach(y)).");
    kb.add_facts("Edge", (0..20_000).map(|node| (node, node + 1))).unwrap();
    let proof = kb.why("Reach(20000)").unwrap();
    assert_eq!(proof.steps().filter(|step| step.reason() == Reason::Rule).count(), 20_000);
    let text = proof.to_string();
    assert!(text.lines().count() < 100, "{text}");
    assert_mentions(text, &["Reach(20000)", "levels are left out", "Reach(0)  ; hypothesis"]);
}

/// `Total(owner, sum)`, over the owner's `Holds(owner, amount)`.
struct Total;

impl Total {
    fn amounts(call: &mut Call<'_>) -> Result<Vec<Number>, Stop> {
        let rows = call.all("Holds", [call.argument(0).into(), Argument::ANY])?;
        Ok(rows.iter().filter_map(|row| row[1].as_number()).collect())
    }
}

impl Procedure for Total {
    fn signature(&self) -> Signature {
        Signature::new("Total", ["+-"]).reads("Holds", 2)
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let total = Self::amounts(call)?.iter().fold(Number::ZERO, |sum, amount| &sum + amount);
        call.answer([total]);
        Ok(())
    }

    fn explain(&self, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
        let amounts = Self::amounts(call)?;
        account.remark(format!("the sum of {} amounts", amounts.len()));
        for amount in amounts {
            account.because(Value::apply("Holds", [call.argument(0).into(), Value::from(amount)]));
        }
        Ok(())
    }
}

#[test]
fn a_procedure_that_reads_explains_itself_and_follows_changes() {
    let mut kb = KnowledgeBase::new();
    kb.register(Total).unwrap();
    kb.tell("all(o,a)(Gift(o,a) => Holds(o,a)). all(o,t)({Owner(o), Total(o,t)} &=> Worth(o,t)).").unwrap();
    kb.add_facts("Owner", (0..1000).map(|owner| [owner])).unwrap();
    kb.add_facts("Gift", (0..1000).flat_map(|owner| [(owner, 1), (owner, 2)])).unwrap();
    assert_eq!(kb.count("Worth(?o,3)").unwrap(), 1000);
    let first_run = kb.derived_rows();
    kb.retract("Gift(7,1)").unwrap();
    kb.tell("Gift(8,10).").unwrap();
    assert_eq!(kb.count("Worth(?o,3)").unwrap(), 998);
    assert!(kb.derived_rows() - first_run < first_run / 100);
    assert_eq!(answers(&mut kb, "Worth(7,?t)") + &answers(&mut kb, "Worth(8,?t)"), "Worth(7,2)Worth(8,13)");
    assert_mentions(
        kb.why("Worth(8,13)").unwrap(),
        &["Total(8,13)  ; computed", "; the sum of 3 amounts", "Gift(8,10)  ; hypothesis"],
    );
}

#[test]
fn a_retraction_derives_only_what_it_changes() {
    let mut kb = told(&format!(
        "{REACH} all(x,n)({{Edge(x,_), count(y)(Reach(x,y) : n)}} &=> Depth(x,n)).
         all(x)({{Edge(x,_), unproven(Reach(_,x))}} &=> Leaf(x))."
    ));
    kb.add_facts("Edge", (2..4096).map(|node| (node, node / 2))).unwrap();
    let counts = |kb: &mut KnowledgeBase| {
        ["Reach(?x,?y)", "Depth(?x,?n)", "Leaf(?x)"].map(|question| kb.count(question).unwrap())
    };
    let [reach, depths, leaves] = counts(&mut kb);
    let first_run = kb.derived_rows();
    assert_eq!(kb.retract("Edge({4094,4095},_)").unwrap(), 2);
    assert_eq!(counts(&mut kb), [reach - 22, depths - 2, leaves - 1]);
    kb.tell("Edge(4095,2047).").unwrap();
    assert_eq!(counts(&mut kb), [reach - 11, depths - 1, leaves - 1]);
    assert!(kb.derived_rows() - first_run < first_run / 100);

    kb.tell("all(x,y)(Link(x,y) => Reach(x,y)). Link(5000,3).").unwrap();
    assert_eq!(counts(&mut kb)[0], reach - 9);
    let second_run = kb.derived_rows();
    assert_eq!(kb.retract("all(x,y)(Link(x,y) => Reach(x,y))").unwrap(), 1);
    assert_eq!(counts(&mut kb), [reach - 11, depths - 1, leaves - 1]);
    assert!(kb.derived_rows() - second_run < first_run / 100);
}

#[test]
fn beliefs_follow_every_change_to_their_rows_and_priors() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut draw =
        |name: &str, patient: usize| format!("{name}({patient},0.{},0.{})", random.u8(1..10), random.u8(1..10));
    let mut facts: Vec<String> = (0..40).flat_map(|patient| [draw("Risk", patient), draw("Test", patient)]).collect();
    let fresh = |facts: &[String]| told(&format!("{PATIENTS}\n{}.", facts.join(". ")));
    let mut kb = fresh(&facts);
    for step in 0..12 {
        for question in ["Chance(?x,?p)", "Bel(Cancer(3),?p)", "BelGiven(Cancer(3),Positive(3),?p)"] {
            assert_eq!(answers(&mut kb, question), answers(&mut fresh(&facts), question), "step {step}");
        }
        let position = [6, 7, step * 5][step % 3];
        assert_eq!(kb.retract(&facts[position]).unwrap(), 1);
        facts[position] = draw(["Risk", "Test"][position % 2], position / 2);
        kb.tell(&format!("{}.", facts[position])).unwrap();
    }
}

#[test]
fn forks_work_side_by_side_and_leave_their_parent_alone() {
    let mut kb = told(REACH);
    kb.add_facts("Edge", (0..5000).map(|node| (format!("n{node}"), format!("n{}", node / 2)))).unwrap();
    std::thread::scope(|scope| {
        for thread in 0..4 {
            let kb = &kb;
            scope.spawn(move || {
                let mut mine = kb.fork();
                mine.tell(&format!("Edge(new{thread}, n{}).", 1 << thread)).unwrap();
                mine.retract("Edge(n1,n0)").unwrap();
                assert_eq!(mine.count(&format!("Reach(new{thread},?y)")).unwrap(), thread + 1);
                assert_eq!(mine.count("Reach(?x,n0)").unwrap(), 1);
            });
        }
    });
    let mut early = kb.fork();
    kb.tell("Edge(late,n0).").unwrap();
    assert_eq!((kb.count("Reach(?x,n0)").unwrap(), early.count("Reach(?x,n0)").unwrap()), (5001, 5000));
    assert_eq!(answers(&mut early, "Equal(?x,fresh(late))"), "Equal(fresh(late),fresh(late))");
}

#[test]
fn a_parent_keeps_its_terms_through_many_living_forks() {
    let (mut kb, mut forks) = (KnowledgeBase::new(), Vec::new());
    for round in 0..20 {
        let row = |number| {
            (Value::apply("f", [format!("s{round}-{number}")]), Number::scaled(i128::from(round * 10_000 + number), -5))
        };
        kb.add_facts("Row", (0..1500).map(row)).unwrap();
        forks.push(kb.fork());
    }
    for (round, kb) in forks.iter_mut().enumerate() {
        assert_eq!(kb.count("Row(f(?s),?n)").unwrap(), 1500 * (round + 1));
        assert_eq!(answers(kb, "Row(f(s0-7),0.00007)"), "Row(f(s0-7),0.00007)");
        assert_eq!(kb.count(&format!("Row(f(s{round}-9),?n)")).unwrap(), 1);
    }
}

#[test]
fn each_fork_has_its_own_deadline_and_cancel_handle() {
    let mut kb = told(ENDLESS);
    let (mut late, mut cancelled) = (kb.fork(), kb.fork());
    late.set_deadline(Some(Instant::now() + Duration::from_millis(20)));
    assert_mentions(late.ask("Count(?n)").unwrap_err(), &["time", "Sum(n,1,m)"]);
    let handle = cancelled.handle();
    let canceller = std::thread::spawn(move || {
        while handle.progress() == 0 {
            std::thread::yield_now();
        }
        handle.cancel();
    });
    assert_eq!(cancelled.ask("Count(?n)").unwrap_err().kind(), ErrorKind::Cancelled);
    canceller.join().unwrap();
    late.set_deadline(None);
    for kb in [&mut kb, &mut late, &mut cancelled] {
        assert_eq!(answers(kb, "Count(3)"), "Count(3)");
    }
}

#[test]
fn a_thousand_contradictions_give_a_count_and_the_first_few() {
    let mut kb = told("all(x)(Bat(x) => Flies(x)). all(x)(Hurt(x) => ~Flies(x)).");
    kb.add_facts("Bat", (0..2000).map(|bat| [bat])).unwrap();
    kb.add_facts("Hurt", (1000..3000).map(|bat| [bat])).unwrap();
    let found = kb.contradictions().unwrap();
    assert_eq!((found.count, found.first.len()), (1000, 3));
    let culprit = &found.first[0].denied_by[1];
    assert_eq!(culprit.to_string(), "Hurt(1000)");
    assert!(kb.retract_value(&culprit.wff).unwrap());
    assert_eq!(kb.ask("Flies(?x)?").unwrap().len(), 3999);
    assert_mentions(kb.take_diagnostics().last().unwrap(), &["999 contradictions"]);
}
