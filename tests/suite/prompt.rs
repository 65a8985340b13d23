//! The prompt, fed through a pipe. `terminal.rs` has what needs a terminal.

use crate::cli::{Ran, folder_with, run_in};
use crate::library::assert_mentions;

fn converse(input: &str) -> Ran {
    run_in(&folder_with(&[]), &[], &format!("unlabeled\n{input}"))
}

#[test]
fn a_statement_may_span_lines() {
    let input =
        "Frog({fay,\n\n  tim}).  ; two\nall(x)(Frog(x) =>\n Swims(x))\n.\nSwims(?x)?\nask Frog(?x) \\\n limit 1\n";
    assert_eq!(converse(input).clean(), "Swims(fay)\nSwims(tim)\n? ask Frog(?x) limit 1\nFrog(fay)\n");
}

#[test]
fn an_error_never_closes_it() {
    let ran = converse("A(1).\nA(,).\nLess(?x,1)?\nload \"absent\"\nA(1e99999).\nexpect A(2)\nclearkbb\nA(?x)?\nA(");
    assert_eq!((ran.status, &*ran.out, ran.errors.matches("error: ").count()), (Some(1), "A(1)\n", 7));
}

#[test]
fn the_exit_status_tells_of_the_gravest_fault() {
    let (unmet, limit, error) = ("expect A(2)\n", "A(1e99999).\n", "A(,).\n");
    for (faults, status) in [(&[][..], 0), (&[unmet], 4), (&[limit, unmet], 3), (&[unmet, error, limit], 1)] {
        let ran = converse(&format!("A(1).\n{}A(?x)?\nquit", faults.concat()));
        assert_eq!((ran.status, &*ran.out), (Some(status), "A(1)\n"));
    }
}

#[test]
fn files_run_first_and_quit_ends_it() {
    let folder = folder_with(&[("a.snlog", "unlabeled\nA(1). A(?x)? Less(?x,1)?")]);
    let ran = run_in(&folder, &["a.snlog"], "askcount A(?x)\nquit\nA(1)?");
    assert_eq!((ran.status, &*ran.out), (Some(1), "? A(?x)?\nA(1)\n1\n"));
    assert_mentions(ran.errors, &["error: Less"]);
}

#[test]
fn a_rule_may_come_before_its_facts() {
    assert_eq!(converse("all(x)(Edge(a,x) => Next(x)).\nEdge(a,b).\nNext(?x)?").clean(), "Next(b)\n");
    assert_eq!(converse("A(1).\nB(1)?\nB(1)?").errors.matches("nothing defines `B`").count(), 2);
}

#[test]
fn a_pipe_gets_every_answer() {
    assert_eq!(converse("ask Between(1,500,?x)").clean().lines().count(), 500);
}

#[test]
fn help_covers_topics_commands_and_procedures() {
    let out =
        converse("help\nhelp rules\nhelp commands\nhelp keys\nhelp askcount\nhelp Between ; a comment\nhelp expct\n")
            .clean();
    assert_mentions(
        out,
        &[
            "a fact",
            "&=>",
            "load-network",
            "Ctrl-C",
            "askcount FORMULA",
            "Between(+,+,-)",
            "from low to high",
            "`help expect`",
        ],
    );
}

#[test]
fn answers_have_labels_that_name_them() {
    let input = "A(1).\nA(2).\nA(?x)?\nremove-from-context default-defaultct wff1\nA(?x)?";
    assert_eq!(run_in(&folder_with(&[]), &[], input).out, "wff1!: A(1)\nwff2!: A(2)\nwff2!: A(2)\n");
}

#[test]
fn a_long_statement_ends_where_it_should() {
    let members: String = (0..20_000).map(|at| format!("\"a({at}\", ; )\n")).collect();
    assert_eq!(converse(&format!("A({{\n{members}z}}).\naskcount A(?x)\n")).clean(), "20001\n");
    let ran = converse(&format!("A({{\n{members}z).\nB(1).\nB(?x)?\n"));
    assert_eq!((&*ran.out, ran.errors.matches("error: ").count()), ("B(1)\n", 1));
}

#[test]
fn a_continued_quote_and_a_frame_may_span_lines() {
    assert_eq!(converse("A(\"x\\\ny\").\ndefine-frame F (a\n b)\nA(?x)?").clean(), "A(xy)\n");
    assert_eq!(converse("A(\"x).\nA(1).\nA(?x)?").out, "A(1)\n");
}

#[test]
fn a_pipe_may_bring_utf_16() {
    let mut child = crate::cli::program(&[]).spawn().unwrap();
    let bytes: Vec<u8> = "\u{feff}A(é).\r\nA(?x)?\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::io::Write::write_all(&mut child.stdin.take().unwrap(), &bytes).unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, "wff1!: A(é)\n".as_bytes());
}
