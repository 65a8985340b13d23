//! `belfrog check`, the warnings that it shares with `run` and the prompt, and expectations.

use belfrog::{ErrorKind, KnowledgeBase};

use crate::cli::{Ran, folder_with, run, run_in};
use crate::library::assert_mentions;

const FILES: &[(&str, &str)] =
    &[("edges.tsv", "a\tb\nb\tc\n"), ("none.csv", "a,b\n"), ("days.csv", "rain,odor\nyes,f\nno,n\n")];

fn check(statements: &str) -> Ran {
    run_in(&folder_with(FILES), &["check", "-"], statements)
}

fn headlines(ran: &Ran) -> Vec<&str> {
    ran.errors.lines().filter(|line| line.starts_with("warning: ") || line.starts_with("error: ")).collect()
}

/// The line that each error points at.
fn error_lines(ran: &Ran) -> Vec<usize> {
    let places = ran.errors.split("error: ").skip(1).map(|error| error.split_once("--> ").unwrap().1);
    places.map(|place| place.split(':').nth(1).unwrap().parse().unwrap()).collect()
}

#[test]
fn check_run_and_the_prompt_warn_of_each_slip_once() {
    for (statements, parts) in [
        ("Frog(a). all(x)(Forg(x) => Swims(x)).", &["nothing defines `Forg`", "did you mean `Frog`?"][..]),
        ("Frog(a). frog(?x)? frog(a)?", &["nothing defines `frog`", "did you mean `Frog`?"]),
        ("N(1). all(x)({N(x), Greter(x,0)} &=> Up(x)).", &["did you mean `Greater`?"]),
        ("N(1). all(x)({N(x), unproven(Barred(x))} &=> Free(x)).", &["nothing defines `Barred`"]),
        ("Bad(a). expect-none Baad(?x)", &["did you mean `Bad`?"]),
        ("P(rain, 0.5). Bel(rain, ?p)?", &["`load bayes`"]),
        ("Edge(a,b). Edge(?x)?", &["`Edge` has 1 argument here, but is defined with 2"]),
        ("load-facts Edge \"edges.tsv\"\nEdge(?x,?y,?z)?", &["has 3 arguments here, but is defined with 2"]),
        ("Sum(1,2)?", &["`Sum` has 2 arguments here, but is defined with 3"]),
        ("Edge(a,b). Edge(b,c,1). Edge(?x,?y)?", &["`Edge` has 3 arguments here, but is used only with 2"]),
        ("P(a,0.5). P(b,c,0.5). BelGiven(a,{},?p)?", &["`P` has 3 arguments here"]),
        ("E(a,b). all(x,z)({E(x,y), E(y,z)} &=> Two(x,z)).", &["`y` is a constant", "add `y` to `all(...)`"]),
        ("all(x)(E(x,y) => R(x)). load-facts E \"edges.tsv\"", &["`y` is a constant"]),
        ("E(a,b). all(child)(E(parent,child) => Up(parent,child)).", &["`parent` is a constant"]),
        ("Man(al). all(person)(Man(persn) => Mortal(person)).", &["did you mean the variable `person`?"]),
        ("Man(al). Man(X) => Mortal(X).", &["put the rule inside `all(X)(...)`"]),
        ("Man(al). Man(x)?", &["write `?x`"]),
        ("Man(al). all(x,y)(Man(x) => Mortal(x)).", &["the variable `y` is never used"]),
        ("A(1). B(2). all(x)({A(x), B(x)} => C(x)).", &["any one antecedent", "`&=>`"]),
        ("a. b. {a, b} ; &=>\n => c.", &["any one antecedent"]),
        ("N({1,2}). Odd(1). all(x)({N(x), ~Odd(x)} &=> Even(x)).", &["nothing can derive `~Odd`", "unproven(Odd"]),
        ("N({1,2}). or{Odd(1), Odd(2)}. ask N(?x) and ~Odd(?x)", &["nothing can derive `~Odd`"]),
        ("E(a,b). all(x,y)({Pth(x,y), E(y,y)} &=> Pth(y,x)).", &["nothing defines `Pth`", "needs it too"]),
        ("Sym(N). E(a,b). all(r,x,y)({Sym(r), r(x,y)} &=> r(y,x)). all(x,y)(Ed(x,y) => P(x,y)).", &["defines `Ed`"]),
        ("Age(a,3). all(x,n)({Age(x,n), Sum(n,2,total)} &=> Old(x)).", &["add `total` to `all(...)`"]),
        ("E(next,1). all(x,age)({E(x,age), Sum(age,1,next)} &=> Next(x,next)).", &["`next` is a constant"]),
        ("Grade(j,80). all(s,g)(Grade(s,g) => Mark(s,G)).", &["did you mean the variable `g`?"]),
        ("Cost(a,1). keep-min Cots", &["did you mean `Cost`?"]),
        ("Bird(a). clearkb\nall(x)(Bird(x) => F(x)). F(a)?", &["nothing defines `Bird`"]),
        ("Bird(a)? clearkb\nBird(a).", &["nothing defines `Bird`"]),
        ("Pos(y,2). E(a,b). all(x)(E(x,y) => Path(x,y)).", &["`y` is a constant"]),
        ("all(src)(E(src,dst) => Path(src,dst)). load-facts E \"edges.tsv\"", &["`dst` is a constant"]),
        ("load-data d \"days.csv\"\nE(a,b). all(src)(E(src,dst) => Path(src,dst)).", &["`dst` is a constant"]),
        ("E(a,b). all(x)({E(x,other), E(other,x)} &=> Mutual(x)).", &["`other` is a constant"]),
        ("Age(a,3). all(x)({Age(x,age), Greater(age,2)} &=> Old(x)).", &["`age` is a constant"]),
        ("E(a,b). all(x)({E(x,_), count(y)(E(x,y) : total)} &=> Deg(x,total)).", &["`total` is a constant"]),
        ("Mortal(a). expect-none Mortal(who)", &["write `?who`"]),
        ("~Odd(2). all(x)(Odd(x) => N(x)).", &["only `~Odd`"]),
    ] {
        for arguments in [&["check", "-"][..], &["run", "-"], &[]] {
            let ran = run_in(&folder_with(FILES), arguments, statements);
            assert_eq!((ran.status, headlines(&ran).len()), (Some(0), 1), "{arguments:?} {statements}\n{}", ran.errors);
            assert_mentions(ran.errors, parts);
        }
    }
}

#[test]
fn what_is_meant_gets_no_warning() {
    for statements in [
        "all(x)(Frog(x) => Swims(x)). Swims(?x)? Frog(fay).",
        "all(x)(Edge(a,x) => Next(x)). Edge(a,b).",
        "all(x)(Edge(a,x) => Next(a,x)). load-facts Edge \"edges.tsv\"",
        "load-facts Edge \"edges.tsv\"\nall(x)(Edge(b,x) => Next(b,x)).",
        "N(1). all(x)(N(x) => Has(x,cancer)). all(x)(Has(x,cancer) => Treat(x,cancer)).",
        "Axis(x). all(y)(Axis(x) => Seen(x,y)). Axis(x)?",
        "E(a,b). all(x)(E(x,\"y\") => F(x,\"y\")).",
        "all(x)(Add(z,x,x)). all(x,y,r)(Add(x,y,r) => Add(s(x),y,s(r))). Add(s(z),z,?r)?",
        "A(1). B(2). all(x)({A(x), B(x)} v=> C(x)). all(x)({A(x), B(x)} 1=> C(x)). all(x)({A(x)} => C(x)).",
        "all(x)(xor{Low(x), High(x)}). all(x)(~Low(x) => Up(x)).",
        "N(1). all(x)({N(x), ~Greater(x,2), unproven(~N(x))} &=> Low(x)). ~Low(?x)?",
        "N(1). all(x)(N(x) => nexists(_,1,_)(y)(N(y) : Q(x,y))). all(x)(~Q(x,x) => R(x)).",
        "P(a). P(a,b). P(?x)? P(?x,?y)?",
        "Says(map, Near(a,b)). all(s,p)(Says(s,p) => p). Near(?x,?y)?",
        "Inverse(Up,Down). Up(a,b). all(r,s,x,y)({Inverse(r,s), r(x,y)} &=> s(y,x)). Down(?x,?y)?",
        "E(a,f(y)). all(x)(E(x,f(y)) => Path(x,y)).",
        "Band(who). Band(who)? N(al). all(x)({N(x), Less(x,max)} &=> Early(x)).",
        "load bayes",
        "load bayes\nxor{r,g,y}. P(r,0.1). P(g,0.2). Bel(y,?p)?",
        "load-facts E(a,b) \"none.csv\"\nall(x,y)(E(x,y) => F(x)). F(?x)?",
        "Role(a,admin). Zone(a). all(u)({Role(u,guest), Zone(u)} &=> Badge(u,guest)).",
        "Top(j). all(a)(Top(a) => Mark(a,A)).",
        "all(x,y)(E(x,y) => E(y,x)). load-facts E \"edges.tsv\"",
        "A(1,2). all(x,y)({E(x,y), A(x,y)} v=> E(y,x)).",
        "keep-min Cost\nCost(a,1).",
        "A(1). (2)? 2.0. 2.00?",
        "set-context c {A(1)}\nadd-to-context c {B(1)}\nC(1)! A(1)? B(1)? C(1)?",
        "A(1). remove-from-context default-defaultct A(1)\nA(1)?",
        "all(x)(A(x) => B(x)). A(1) => B(1)?",
        "load-data days \"days.csv\"\nall(p)(Posterior(days, rain, odor(f), p) => Risk(p)).",
        "A(1). A(?x)? clearkb\nB(1).",
    ] {
        assert_eq!(check(statements).clean(), "", "{statements}");
        run_in(&folder_with(FILES), &["run", "--deny-warnings", "-"], statements).clean();
    }
}

#[test]
fn the_example_files_pass() {
    for path in std::fs::read_dir("rules").unwrap().map(|entry| entry.unwrap().path().canonicalize().unwrap()) {
        if path.extension().is_some_and(|end| end == "snlog") {
            run_in(&folder_with(&[]), &["check", "--deny-warnings", path.to_str().unwrap()], "").clean();
        }
    }
}

#[test]
fn every_error_is_reported_once_in_one_pass() {
    let ran = check(
        r#"Bird(robin)
Bird(emu,).
all(x)({Bird(x),
   Big(x) Tall(x)} &=>
   Giant(x)).
Giant(emu)?
Said("oops).
A and B or C.
Q(?x).
all(x,y)({Bird(x), Less(x,y)} &=> B(x)).
all(x)({Bird(x), Cube(x) > 8} &=> W(x)).
load-facts E "absent.tsv"
askcuont Bird(?x)
Diff(?a,?b,3)?
Diff(?a,?b,4)?
ask Bird(?x) order-by ?y
Z(a, b
Z(Mr. Smith). Z(c d). Z(e).
Q(X) :- P(X).
E(?x)?"#,
    );
    assert_eq!(error_lines(&ran), [1, 2, 4, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 18, 18, 18, 19], "{}", ran.errors);
    assert_eq!((ran.status, &*ran.out), (Some(1), ""));
    assert_mentions(ran.errors, &["17 errors and 0 warnings"]);
}

#[test]
fn a_check_reads_every_file_and_answers_nothing() {
    let folder = folder_with(&[
        ("a.snlog", "load \"b.snlog\"\nN(0). all(x,y)({N(x), Sum(x,1,y)} &=> N(y))!\nask N(?x) into \"n.csv\"\nM(."),
        ("b.snlog", "B(,). B(1). B(2"),
    ]);
    let ran = run_in(&folder, &["check", "a.snlog", "absent.snlog"], "");
    assert_eq!((ran.status, &*ran.out, headlines(&ran).len()), (Some(1), "", 4), "{}", ran.errors);
    assert!(!folder.path().join("n.csv").exists());
}

#[test]
fn a_failed_expectation_shows_the_offenders_and_the_run_goes_on() {
    let statements = "N({1,2}). ~N(3).\nexpect N(3)\nexpect-none N(?x)\nexpect-count 3 N(?x)\nN(1)?";
    for ran in [run(&[], statements), check(statements)] {
        assert_eq!((ran.status, error_lines(&ran)), (Some(4), vec![2, 3, 4]));
        assert_mentions(ran.errors, &["an instance, but found none", "3 instances, but found 2:", "N(1)\n", "N(2)\n"]);
    }
    assert_eq!(run(&[], statements).out, "? N(1)?\nN(1)\n");
    assert_mentions(run(&[], "expect-none Between(1,1000,?x)").errors, &["found 1000:", "and 980 more"]);
    assert_eq!(KnowledgeBase::new().tell(statements).unwrap_err().kind(), ErrorKind::Expectation);
}

#[test]
fn expectations_that_hold_are_silent() {
    let statements = "N(0). all(x,y)({N(x), Sum(x,1,y)} &=> N(y)). M({a,b}). ~M(c).
        expect N(?x)
        expect ~M(c)
        expect-none M(c)
        expect-count 2 M(?x)
        expect-count 0 M(d)";
    assert_eq!(run(&[], statements).clean(), "");
}

#[test]
fn an_expectation_counts_in_a_loaded_file() {
    let folder = folder_with(&[("tests.snlog", "N(1). expect N(2)")]);
    assert_eq!(run_in(&folder, &["run", "-e", "load \"tests.snlog\""], "").status, Some(4));
}

#[test]
fn deny_warnings_fails_on_a_warning_but_not_on_a_note() {
    for command in ["run", "check"] {
        let status = |statements| run_in(&folder_with(&[]), &[command, "--deny-warnings", "-"], statements).status;
        assert_eq!([status("A(1). B(1)?"), status("Sum(a,b,c). Sum(a,b,c)?")], [Some(1), Some(0)]);
    }
}

#[test]
fn a_contradiction_fails_a_check_unless_it_is_resolved() {
    let statements = "all(x)(Bat(x) => Flies(x)).\nBat({vlad,nos}).\n~Flies(vlad).\n";
    for rest in ["", "expect Flies(vlad)", "clearkb\nA(1)."] {
        let ran = check(&format!("{statements}{rest}"));
        assert_eq!(ran.status, Some(1));
        assert_eq!(headlines(&ran), ["error: contradiction: both Flies(vlad) and ~Flies(vlad) are derived"]);
        assert_mentions(ran.errors, &["Bat(vlad) at <stdin>:2", "~Flies(vlad) at <stdin>:3"]);
    }
    assert_eq!(check(&format!("{statements}remove-from-context default-defaultct Bat(vlad)")).status, Some(0));
}

#[test]
fn an_endless_recursion_is_checked_only_so_far() {
    let count = "Count(0). all(n,m)({Count(n), Sum(n,1,m)} &=> Count(m)).";
    for statements in [&format!("{count} ~Count(-1)."), "N(z). all(x)(N(x) => N(s(x))). all(x)(N(x) => ~N(t(x)))."] {
        let ran = check(statements);
        assert_eq!((ran.status, headlines(&ran).len()), (Some(0), 0), "{}", ran.errors);
    }
    assert_mentions(check(&format!("{count} ~Count(-1).")).errors, &["Count/1 can't be listed"]);
    assert_mentions(check(&format!("{count} ~Count(500).")).errors, &["both Count(500) and"]);
}

#[test]
fn a_run_that_fails_still_gives_the_warnings_that_are_sure() {
    let ran = run(&[], "A(1). Aa(?x)? Late(?x)? Sum(?a,?b,?c)? Late(1).");
    assert_eq!((ran.status, headlines(&ran).len()), (Some(1), 2), "{}", ran.errors);
    assert_mentions(ran.errors, &["nothing defines `Aa`"]);
}

#[test]
fn a_closed_pipe_leaves_no_expectation_untested() {
    let mut child = crate::cli::program(&["run", "-e", "Between(1,100000,?x)?", "-e", "expect A(b)"]).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(4));
}

#[test]
fn a_check_gives_the_errors_of_a_run_that_need_no_answers() {
    for statements in [
        "A(1). all(x,y)(A(x) => B(x,y)). B(?x,?y)?",
        "A(1). all(x,y)({A(x), Less(x,y)} &=> B(y)). B(3)? askcount B(?y)",
        "A(1). ask A(?x) into \"a.xlsx\"",
        "A(1). ask A(?x) into \"absent/a.csv\"",
        "load-facts E \"edges.tsv\"\nask E(?x,?y) into \"edges.tsv\"",
        "A(1). wff9??",
        "list-asserted-wffs nowhere",
        "beliefs-about wff9",
    ] {
        let [checked, ran] = ["check", "run"].map(|command| run_in(&folder_with(FILES), &[command, "-"], statements));
        assert_eq!((checked.status, headlines(&checked)), (Some(1), headlines(&ran)), "{statements}");
    }
    check("A(1). all(x,y)({A(x), Less(x,0)} &=> B(x,y)). B(?x,?y)?").clean();
}

#[test]
fn a_file_that_only_a_run_writes_is_not_missed() {
    let ran = check("A(1). ask A(?x) into \"a.csv\"\nload-facts B(x) \"a.csv\"\nB(?x)?");
    assert_eq!((ran.status, headlines(&ran).len()), (Some(0), 0), "{}", ran.errors);
    assert_mentions(check("A(1). askcount A(?x) into \"a.csv\"").errors, &["`askcount` takes no `into`"]);
}

#[test]
fn an_expectation_holds_a_number_fixed_where_opening_it_has_no_end() {
    let rules = "Half(0, 0).  {?n > 0, Half(?n - 1, ?x)} &=> Half(?n, ?x + 0.5).\n";
    let script = format!("{rules}expect-count 1 Half(7, 3.49) within 0.1\nexpect Half(7, 3.3) within 0.1");
    let errors = run(&[], &script).errors;
    assert_eq!(errors.matches("error:").count(), 1, "{errors}");
    assert_mentions(errors, &["within 0.1, but found none; the nearest", "Half(7,3.5)"]);
}
