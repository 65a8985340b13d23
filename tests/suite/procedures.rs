//! Procedures and commands, as their author meets them.

#[path = "../../examples/bill_of_materials.rs"]
mod bill_of_materials;
#[path = "../../examples/cheapest_proof.rs"]
mod cheapest_proof;
#[path = "../../examples/function.rs"]
mod function;
#[path = "../../examples/modes.rs"]
mod modes;

use std::sync::{Arc, Mutex};

use belfrog::procedure::Failure;
use belfrog::{
    Argument, Call, Command, Error, ErrorKind, Invocation, KnowledgeBase, Procedure, Signature, Stop, Value,
};

use crate::library::{answers, assert_mentions, told};

/// A procedure made of a signature and a function.
struct Plain(Signature, fn(&mut Call<'_>) -> Result<(), Stop>);

impl Procedure for Plain {
    fn signature(&self) -> Signature {
        self.0.clone()
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        self.1(call)
    }
}

fn with(procedure: impl Procedure, statements: &str) -> KnowledgeBase {
    let mut kb = KnowledgeBase::new();
    kb.register(procedure).unwrap();
    kb.tell(statements).unwrap();
    kb
}

#[test]
fn the_examples_get_their_answers() {
    function::main().unwrap();
    modes::main().unwrap();
    bill_of_materials::main().unwrap();
    cheapest_proof::main().unwrap();
}

#[test]
fn closures_give_true_false_and_no_answers() {
    let mut kb = KnowledgeBase::new();
    kb.register_fn("Length", |text: &str| text.len()).unwrap();
    kb.register_fn("Even", |n: i64| n % 2 == 0).unwrap();
    kb.register_fn("Half", |n: i64| (n % 2 == 0).then_some(n / 2)).unwrap();
    for (question, expected) in [
        ("Length(2.50,?n)?", "Length(2.5,3)"),
        ("Length(frog,5)?", "~Length(frog,5)"),
        ("Even(4)?", "Even(4)"),
        ("Even(5)?", "~Even(5)"),
        ("Even(frog)?", ""),
        ("Half(5,?n)?", ""),
    ] {
        assert_eq!(answers(&mut kb, question), expected, "{question}");
    }
    assert_mentions(kb.ask("Length(?text,4)").unwrap_err(), &["Length(+,-)"]);
    kb.clear().unwrap();
    assert_eq!(answers(&mut kb, "Half(6,?n)"), "Half(6,3)");
}

#[test]
fn registering_checks_the_signature_and_the_name() {
    let mut kb = told("Taken(a,b).");
    let mut refusal =
        |name, modes: &[&str]| kb.register(Plain(Signature::new(name, modes.to_vec()), |_| Ok(()))).unwrap_err();
    assert_mentions(refusal("Odd", &[]), &["Odd", "no mode"]);
    assert_mentions(refusal("Odd", &["+x"]), &["+x"]);
    assert_mentions(refusal("Odd", &["+", "+-"]), &["different lengths"]);
    assert_mentions(refusal("Taken", &["+-"]), &["Taken/2"]);
    assert_eq!(answers(&mut kb, "Taken(a,?y)"), "Taken(a,b)");
}

/// `Share(n, 12/n)`, which fails at 0 and panics below it, called straight from joins and then through a table.
fn fragile(statements: &str) -> [KnowledgeBase; 2] {
    let share = |call: &mut Call<'_>| {
        let n: i64 = call.get(0).unwrap();
        assert!(n >= 0, "a negative crowd");
        call.answer([12_i64.checked_div(n).ok_or_else(|| Stop::failed("nobody to share with"))?]);
        Ok(())
    };
    let signature = Signature::new("Share", ["+-"]);
    [signature.clone(), signature.costly()].map(|signature| with(Plain(signature, share), statements))
}

#[test]
fn a_failure_or_a_panic_names_the_call_and_leaves_the_knowledge_base_usable() {
    for mut kb in fragile("Crowd(a,3). Crowd(b,0). Crowd(c,-1). all(x,n,s)({Crowd(x,n), Share(n,s)} &=> Gets(x,s)).") {
        for _ in 0..2 {
            let failure = kb.ask("Gets(b,?s)").unwrap_err();
            assert_eq!(failure.kind(), ErrorKind::Input);
            assert_mentions(failure, &["Share(0,", "nobody to share with"]);
            assert_eq!(answers(&mut kb, "Gets(a,?s)"), "Gets(a,4)");
            assert_mentions(kb.ask("Gets(c,?s)").unwrap_err(), &["Share(-1,", "panicked", "a negative crowd"]);
            assert_eq!(answers(&mut kb, "Share(6,?s)"), "Share(6,2)");
        }
    }
}

#[test]
fn a_panic_among_many_calls_is_an_error_too() {
    for mut kb in fragile("all(n,s)({Crowd(n), Share(n,s)} &=> Gets(n,s)).") {
        kb.add_facts("Crowd", (1..30_000).chain([-5]).map(|n| [n])).unwrap();
        assert_mentions(kb.count("Gets(?n,?s)").unwrap_err(), &["Share(-5,", "a negative crowd"]);
        assert_eq!(answers(&mut kb, "Gets(4,?s)"), "Gets(4,3)");
    }
}

#[test]
fn a_failing_call_that_a_guard_rules_out_is_no_error() {
    let facts = "Crowd({-1,0,3}). Open({3,4,5,6,7,8}). Shut({-1,0}). all(n)(Open(n) => Derived(n)).";
    for guard in ["Greater(n,0)", "Positive(n)", "Open(n)", "Derived(n)", "unproven(Shut(n))"] {
        for rule in [
            format!("all(n,s)({{Crowd(n), {guard}, Share(n,s)}} &=> Gets(s))."),
            format!("all(n,s)({{Crowd(n), Share(n,s), {guard}}} &=> Gets(s))."),
            format!("all(n,s)({{Share(n,s), {guard}, Crowd(n)}} &=> Gets(s))."),
            format!("all(n)(Crowd(n) => all(s)(Share(n,s) => ({guard} => Gets(s))))."),
        ] {
            for mut kb in fragile(&format!("{facts} {rule}")) {
                kb.register_fn("Positive", |n: i64| n > 0).unwrap();
                let found = kb.ask("Gets(?s)").unwrap_or_else(|error| panic!("{rule}\n{error}"));
                assert_eq!(found.to_string(), "Gets(4)\n", "{rule}");
            }
        }
    }
}

#[test]
fn a_failing_call_is_never_taken_for_no_answer() {
    for question in ["unproven(Share(0,_))", "count(s)(Gets(_,s) : ?n)", "Gets(?x,?s) and Greater(?s,1)"] {
        for mut kb in fragile("Crowd(a,3). Crowd(b,0). all(x,n,s)({Crowd(x,n), Share(n,s)} &=> Gets(x,s)).") {
            assert_mentions(kb.ask(question).expect_err(question), &["nobody to share with"]);
        }
    }
}

#[test]
fn an_answer_of_the_wrong_length_is_an_error() {
    let two_for_one = |call: &mut Call<'_>| {
        call.answer([1, 2]);
        Ok(())
    };
    let signature = Signature::new("Sloppy", ["+-"]);
    for signature in [signature.clone(), signature.costly()] {
        assert_mentions(with(Plain(signature, two_for_one), "").ask("Sloppy(a,?x)").unwrap_err(), &["Sloppy(a,"]);
    }
}

#[test]
fn a_procedure_can_refuse_at_a_limit() {
    let refuse = |_: &mut Call<'_>| Err(Failure::limit("too large").with_hint("ask for less").into());
    let error = with(Plain(Signature::new("Huge", ["+"]), refuse), "").ask("Huge(1)").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert_mentions(error, &["Huge(1)", "too large", "ask for less"]);
}

/// `Square(n, n*n)`, which records the size of each batch.
struct Square(Arc<Mutex<Vec<usize>>>);

impl Procedure for Square {
    fn signature(&self) -> Signature {
        Signature::new("Square", ["+-"]).costly()
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        call.answer(call.get::<i64>(0).map(|n| n * n));
        Ok(())
    }

    fn call_batch(&self, calls: &mut [Call<'_>]) -> Vec<Result<(), Stop>> {
        self.0.lock().unwrap().push(calls.len());
        calls.iter_mut().map(|call| self.call(call)).collect()
    }
}

#[test]
fn a_costly_procedure_is_batched_and_remembered() {
    let batches = Arc::new(Mutex::new(Vec::new()));
    let mut kb = with(Square(Arc::clone(&batches)), "all(x,n,s)({Side(x,n), Square(n,s)} &=> Area(x,s)).");
    kb.add_facts("Side", (0..1000).map(|tile| (tile, tile % 100))).unwrap();
    assert_eq!(kb.count("Area(?x,?s)").unwrap(), 1000);
    assert_eq!(*batches.lock().unwrap(), [100]);

    assert_eq!(answers(&mut kb, "Square(7,?s)"), "Square(7,49)");
    kb.add_facts("Side", [(1000, 5), (1001, 200)]).unwrap();
    assert_eq!(kb.count("Area(?x,?s)").unwrap(), 1002);
    assert_eq!(*batches.lock().unwrap(), [100, 1]);
}

#[test]
fn a_whole_argument_keeps_its_set() {
    let size = |call: &mut Call<'_>| {
        call.answer([call.argument(0).members().len()]);
        Ok(())
    };
    let mut kb = with(Plain(Signature::new("Size", ["+-"]).whole(0), size), "");
    assert_eq!(answers(&mut kb, "Size({a,b,b}, ?n)"), "Size({a,b,b},3)");
}

/// `Fanout(x, n)`: `x` has `n` edges.
fn fanout(signature: Signature) -> Plain {
    Plain(signature, |call| {
        let edges = call.all("Edge", [call.argument(0).into(), Argument::ANY])?;
        call.answer([edges.len()]);
        Ok(())
    })
}

#[test]
fn a_complete_read_sees_every_derived_row_and_later_facts() {
    let procedure = fanout(Signature::new("Fanout", ["+-"]).reads("Edge", 2));
    let mut kb = with(procedure, "Edge(a,b). Edge(b,c). all(x,y,z)({Edge(x,y), Edge(y,z)} &=> Edge(x,z)).");
    assert_eq!(answers(&mut kb, "Fanout(a,?n)"), "Fanout(a,2)");
    assert_eq!(answers(&mut kb, "Fanout(c,?n)"), "Fanout(c,0)");
    kb.tell("Edge(c,d).").unwrap();
    assert_eq!(answers(&mut kb, "Fanout(a,?n)"), "Fanout(a,3)");
}

#[test]
fn a_complete_read_must_be_declared_and_not_depend_on_the_call() {
    let mut kb = with(fanout(Signature::new("Fanout", ["+-"])), "Edge(a,b).");
    assert_mentions(kb.ask("Fanout(a,?n)").unwrap_err(), &["Fanout(a,", "declare"]);
    let mut kb = with(fanout(Signature::new("Fanout", ["+-"]).reads("Edge", 2)), "all(n)(Fanout(a,n) => Edge(a,n)).");
    assert_mentions(kb.ask("Fanout(a,?n)").unwrap_err(), &["Fanout", "Edge"]);
}

fn workshop(statements: &str) -> KnowledgeBase {
    let mut kb = bill_of_materials::workshop().unwrap();
    kb.tell(statements).unwrap();
    kb
}

#[test]
fn a_recursive_read_goes_to_any_depth_and_follows_changes() {
    let mut kb = workshop("Price(0,1). Price(glue,0.5).");
    kb.add_facts("Uses", (0..3000).map(|part| (part + 1, part, 1))).unwrap();
    assert_eq!(answers(&mut kb, "Cost(3000,?c)"), "Cost(3000,1)");
    kb.tell("Uses(10,glue,3).").unwrap();
    assert_eq!(answers(&mut kb, "Cost(3000,?c)"), "Cost(3000,2.5)");
    assert_eq!(kb.count("Cost(?item,?c)").unwrap(), 3002);
}

#[test]
fn a_second_value_is_an_error() {
    let stated = "Uses(cart,wheel,4). Price(wheel,5). Price(wheel,6).";
    let derived_later = "Uses(cart,wheel,4). Price(wheel,5). Uses(wheel,rim,2). Price(rim,3).";
    for statements in [stated, derived_later] {
        let mut kb = workshop(statements);
        assert_mentions(kb.ask("Cost(cart,?c)").unwrap_err(), &["Cost(wheel,_)", "both 5 and 6"]);
        assert_eq!(answers(&mut kb, "Cost(wheel,?c)"), "Cost(wheel,5) Cost(wheel,6)");
    }
}

#[test]
fn a_cycle_or_a_missing_value_is_an_error() {
    let mut kb = workshop("Uses(hen,egg,1). Uses(egg,hen,1). Uses(cart,wheel,4).");
    assert_mentions(kb.ask("Cost(hen,?c)").unwrap_err(), &["PartsCost(", "has no value", "depends on this same call"]);
    assert_mentions(kb.ask("Cost(cart,?c)").unwrap_err(), &["Cost(wheel,_) has no value"]);
    kb.tell("Price(wheel,5).").unwrap();
    assert_eq!(answers(&mut kb, "Cost(cart,?c)"), "Cost(cart,20)");
}

/// `rank A B ...` asserts that each is above the next, and that this is transitive.
struct Rank;

impl Command for Rank {
    fn word(&self) -> &str {
        "rank"
    }

    fn run(&self, invocation: &mut Invocation<'_>) -> belfrog::Result<()> {
        assert!(!invocation.arguments().is_empty(), "nothing to rank");
        for pair in invocation.arguments().windows(2) {
            if pair[0] == pair[1] {
                return Err(Error::input(format!("{} can't be above itself", pair[0])));
            }
            invocation.assert(Value::apply("Above", pair));
        }
        invocation.tell("all(x,y,z)({Above(x,y), Above(y,z)} &=> Above(x,z)).");
        Ok(())
    }
}

#[test]
fn a_command_takes_effect_whole_or_not_at_all() {
    let mut kb = KnowledgeBase::new();
    assert!(kb.tell("rank ace king").is_err());
    kb.register_command(Rank);
    kb.tell("rank ace \"the king\" 10\nrank(captain).").unwrap();
    assert_mentions(kb.tell("rank ace two two").unwrap_err(), &["two can't be above itself", "rank ace two two"]);
    assert_mentions(kb.tell("rank").unwrap_err(), &["`rank` failed", "nothing to rank"]);
    assert_eq!(answers(&mut kb, "Above(ace,?x)"), "Above(ace,10) Above(ace,\"the king\")");
    assert_eq!(answers(&mut kb, "rank(?x)"), "rank(captain)");
}
