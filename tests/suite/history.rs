//! An answer depends only on what is believed now, and what is printed as true is true when it is asked.

use belfrog::{Argument, Call, KnowledgeBase, Mode, Number, Procedure, Signature, Stop};

use crate::library::{answers, assert_mentions, told};

#[test]
fn a_variable_predicate_follows_a_swap_of_its_values() {
    let mut kb = told(
        "all(r,x)({Blocking(r), r(x)} &=> Blocked(x)). all(x)({User(x), unproven(Blocked(x))} &=> Allowed(x)).
         User(eve). Banned(eve). Blocking(Expired).",
    );
    assert_eq!(answers(&mut kb, "Allowed(?who)"), "Allowed(eve)");
    kb.retract("Blocking(Expired)").unwrap();
    kb.tell("Blocking(Banned).").unwrap();
    assert_eq!(answers(&mut kb, "Allowed(?who)"), "");

    // While it stands, this fact makes the rules recurse through `unproven`.
    kb.tell("Blocking(Allowed).").unwrap();
    assert_eq!(answers(&mut kb, "Allowed(?who)"), "");
    kb.retract("Blocking(?r)").unwrap();
    assert_eq!(answers(&mut kb, "Allowed(?who)"), "Allowed(eve)");
}

#[test]
fn an_equation_is_solved_only_where_the_solution_holds() {
    let mut kb = KnowledgeBase::new();
    for (question, expected) in [
        ("Product(?x,3,10)", ""),
        ("Product(3,?x,10)", ""),
        ("Product(?x,4,10)", "Product(2.5,4,10)"),
        ("Quotient(10,?x,3)", "Quotient(10,3.33333333333333,3)"),
        ("Quotient(10,3.33333333333333,3)", "Quotient(10,3.33333333333333,3)"),
        ("Quotient(1,?x,7)", ""),
        ("Quotient(2,?x,0.666666666666667)", "Quotient(2,3,0.666666666666667)"),
        ("Quotient(10000000000000001,3,?x)", "Quotient(10000000000000001,3,3333333333333334)"),
        ("Quotient(-1e20,3,?x)", "Quotient(-100000000000000000000,3,-33333333333333333333)"),
        ("Quotient(1e15,0.3,?x)", "Quotient(1000000000000000,0.3,3333333333333333)"),
        ("Quotient(1e14,3,?x)", "Quotient(100000000000000,3,33333333333333.3)"),
    ] {
        let printed = answers(&mut kb, question);
        assert_eq!(printed, expected);
        assert!(printed.is_empty() || kb.count(&printed).unwrap() == 1, "{printed}");
    }
}

/// `Square(root, square)`, whose inverse rounds down.
struct Square;

impl Procedure for Square {
    fn signature(&self) -> Signature {
        Signature::new("Square", [Mode::new("+-").single(), Mode::new("-+").single().last_resort()])
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let known: u64 = call.get(call.mode()).unwrap();
        call.answer([Number::from(if call.mode() == 0 { known * known } else { known.isqrt() })]);
        Ok(())
    }
}

#[test]
fn a_last_resort_of_ones_own_is_checked_too() {
    let mut kb = KnowledgeBase::new();
    kb.register(Square).unwrap();
    kb.tell("Area({9,10}). all(x,a)({Area(a), Square(x,a)} &=> Side(x,a)).").unwrap();
    assert_eq!(answers(&mut kb, "Side(?x,?a)"), "Side(3,9)");
}

#[test]
fn a_computed_value_can_be_passed_on() {
    for computation in ["Product(n,2,a)", "Quotient(n,0.5,a)", "Product(a,0.5,n)", "Quotient(a,2,n)"] {
        let mut kb = told(&format!(
            "all(x,y)(Sum(x,1,y) => Fee(x,y)). all(x)(unproven(Banned(x)) => Allowed(x)). Banned(6).
             all(n,a,b)({{Fee(a,b), Allowed(a), {computation}}} &=> Gross(n,b)).
             all(n,a)({computation} => Double(n,a)). all(n,a,b)({{Fee(a,b), Double(n,a)}} &=> Other(n,b))."
        ));
        assert_eq!(answers(&mut kb, "Gross(10,?b)"), "Gross(10,21)", "{computation}");
        assert_eq!(answers(&mut kb, "Gross(?n,21)"), "Gross(10,21)", "{computation}");
        assert_eq!(answers(&mut kb, "Gross(3,?b)"), "", "{computation}");
        assert_eq!(answers(&mut kb, "Other(10,?b)"), "Other(10,21)", "{computation}");
    }
}

#[test]
fn an_or_whose_members_coincide_gives_that_member() {
    let links: String = (0..8).map(|number| format!("On({number}) or On({}). ", number % 7 + 10)).collect();
    for (statements, question, expected) in [
        ("wet or wet.", "wet", "wet"),
        ("or{wet, wet, dry}.", "wet", ""),
        ("or{wet, wet, dry}. ~dry.", "wet", "wet"),
        ("Link(k,k). Link(a,b). all(x,y)(Link(x,y) => (Guard(x) or Guard(y))).", "Guard(?x)", "Guard(k)"),
        ("Link(a,b). ~Guard(a). all(x,y)(Link(x,y) => (Guard(x) or Guard(y))).", "Guard(?x)", "Guard(b)"),
        ("T(k,j,k). ~G(j). T(a,a,b). all(x,y,z)(T(x,y,z) => or{G(x), G(y), G(z)}).", "G(?x)", "G(k)"),
        ("N({a,b}). all(x)(N(x) => (~G(x) or ~G(a))).", "~G(?x)", "~G(a)"),
        ("all(x,y)(Near(x,y) or Near(y,x)).", "Near(a,?y)", "Near(a,a)"),
        (&format!("{links} On(9) or On(9)."), "On(?x)", "On(9)"),
        ("set-uvbr on\nLink(k,k). all(x,y)(Link(x,y) => (Guard(x) or Guard(y))).", "Guard(?x)", ""),
    ] {
        assert_eq!(answers(&mut told(statements), question), expected, "{statements}");
    }
}

#[test]
fn a_count_warns_of_a_contradiction_among_what_it_counts() {
    let mut kb = told("Safe({a,b}). ~Safe(c).");
    assert_eq!((kb.count("Safe(?x)").unwrap(), kb.take_diagnostics().len()), (2, 0));
    kb.tell("all(x)(Broken(x) => ~Safe(x)). Broken(a).").unwrap();
    kb.take_diagnostics();
    assert_eq!(kb.count("Safe(?x)").unwrap(), 2);
    assert_mentions(&kb.take_diagnostics()[0], &["contradiction", "Safe(a)"]);
}

#[test]
fn each_rule_recurses_in_the_direction_in_which_it_ends() {
    let ancestors = "all(x)(V(motherOf(x),0,1) => V(x,0,1)).";
    let factorial = "all(x,n,m,f,g)({Greater(n,0), Diff(n,1,m), V(x,m,f), Product(n,f,g)} &=> V(x,n,g)).";
    let fathers = "all(x)(V(fatherOf(x),0,1) => V(x,0,1)).";
    let apart = "all(x)(V(motherOf(x),0,1) => U(x)). all(x)(U(x) => V(x,0,1)).";
    for rules in [
        [ancestors, factorial, ""],
        [factorial, "", ancestors],
        [fathers, factorial, ancestors],
        [apart, factorial, ""],
    ] {
        let mut kb = told(&format!("V(motherOf(motherOf(s)),0,1). {}", rules.join(" ")));
        assert_eq!(answers(&mut kb, "V(s,5,?f)"), "V(s,5,120)", "{rules:?}");
        assert_eq!(answers(&mut kb, "V(motherOf(s),3,?f)"), "V(motherOf(s),3,6)", "{rules:?}");
    }
}

/// `Tally(what, n)`, which takes a read that must wait for one that found nothing.
struct Careless;

impl Procedure for Careless {
    fn signature(&self) -> Signature {
        Signature::new("Tally", ["+-"]).reads("Swims", 1).reads("Size", 2)
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let tally = match call.get::<String>(0).unwrap().as_str() {
            "all" => call.all("Swims", [Argument::ANY]).map_or(0, |rows| rows.len()),
            "holds" => call.holds("Swims", ["fay"]).map_or(0, usize::from),
            "lacks" => call.holds("Swims", ["rock"]).map_or(7, usize::from),
            _ => call.one("Size", ["fay"]).map_err(|_| Stop::failed("no size"))?.as_number().map_or(0, |_| 3),
        };
        call.answer([Number::from(tally)]);
        Ok(())
    }
}

#[test]
fn a_call_whose_read_had_to_wait_is_made_again_whatever_it_returned() {
    for (what, tally) in [("all", 2), ("holds", 1), ("lacks", 0), ("one", 3)] {
        let mut kb = told("Frog({fay,tim}). all(x)(Frog(x) => {Swims(x), Size(x,3)}).");
        kb.register(Careless).unwrap();
        assert_eq!(answers(&mut kb, &format!("Tally({what},?n)")), format!("Tally({what},{tally})"));
    }
}
