//! `save-network`.

use std::fs;

use belfrog::{ErrorKind, KnowledgeBase, Result, Value};

use super::{EXTENSIONS, beliefs, loaded, sample, use_file};
use crate::cli::{folder_with, run_in};
use crate::library::{answers, assert_mentions, told};

const COIN: &str = "P(heads, 0.5).\n";

fn saved(kb: &mut KnowledgeBase, extension: &str) -> Result<String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out").with_extension(extension);
    let result = use_file(kb, "save-network", &path);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), usize::from(result.is_ok()));
    result.map(|()| fs::read_to_string(path).unwrap())
}

fn clinic() -> KnowledgeBase {
    told(&fs::read_to_string(sample("saved/networks/clinic.snlog")).unwrap())
}

/// In each format, the file gives the same answers, and is saved again as it was.
#[track_caller]
fn assert_comes_back(mut kb: KnowledgeBase, evidence: &str) {
    let expected = beliefs(&mut kb, evidence);
    assert_ne!(expected, "");
    for extension in EXTENSIONS {
        let text = saved(&mut kb, extension).unwrap();
        let mut again = loaded("in", &text);
        assert_eq!(beliefs(&mut again, evidence), expected, "{text}");
        assert_eq!(saved(&mut again, extension).unwrap(), text);
    }
}

#[test]
fn the_files_of_the_first_release_still_load() {
    let expected = beliefs(&mut clinic(), "ward(busy)");
    for extension in EXTENSIONS {
        let mut kb = loaded("in", fs::read(sample("saved/networks/clinic").with_extension(extension)).unwrap());
        assert_eq!(beliefs(&mut kb, "ward(busy)"), expected, "{extension}");
        assert_mentions(answers(&mut kb, "CP(Has(joe,flu),~winter,?p)"), &["0.0123456789012345678901"]);
    }
}

/// pyAgrum and pgmpy are known to read the samples. A writer that differs needs new ones beside them.
#[test]
fn the_writers_give_the_samples() {
    for extension in EXTENSIONS {
        let expected = fs::read_to_string(sample("saved/networks/clinic").with_extension(extension)).unwrap();
        assert_eq!(saved(&mut clinic(), extension).unwrap(), expected);
    }
}

#[test]
fn every_way_of_stating_a_network_comes_back() {
    assert_comes_back(clinic(), "feverish");
    let kb = told(
        "P(a, 0.1). P(b, 0.25). P(~c, 0.3). P(d, 1e-40). P(Sure(it), 1). P(Says(joe, (a and ~b)), 0.4). P(12, 0.2).
         CP(x, andor(2,3){a,b,c,d}, 0.9). CP(x, ~andor(2,3){a,b,c,d}, 0.2).
         CP(~y, (a => x), 0.2). CP(~y, ~(a => x), 0.7).
         JCP(z,x,y,0.1). JCP(z,x,~y,0.2). JCP(z,~x,y,0.3). JCP(z,~x,~y,0.4).
         xor{red, green, ~blue}. CP(red, z, 0.5). CP(red, ~z, 0.1). P(green, 0.2).
         xor{wet, dry}. xor{dry, damp}. CP(wet, red, 0.6). CP(wet, ~red, 0.3).
         xor{up, ~high}. P(high, 0.35).
         xor{t(1), t(2), t(3)}. all(n,p)({Between(1,3,n), Quotient(1,3,p)} &=> P(t(n),p)).
         xor{t(4), t(5)}. CP(t(4), (t(1) or damp), 0.35). CP(t(4), ~(t(1) or damp), 0.45).",
    );
    assert_comes_back(kb, "t(4)");
    assert_comes_back(told("P(a,0.3). CP(b,a,0.9). CP(b,unproven(a),0.2)."), "b");
    assert_comes_back(told("load bayes\nBel(a,0.3). CP(b,a,0.9). CP(b,~a,0.2)."), "b");
}

#[test]
fn any_text_comes_back_as_text() {
    let names =
        r#"a A a_b a-b 0 007 1.5 1e5 <5 >=5 é e 中 % %20 | , { } ( ; " \ & &amp; // /* ]]> = : table node data ?x"#;
    let names = names.split(' ').chain(["", " a", "a b", "a  b", "a\nb", "\0", "x). Evil(y"]);
    let names: Vec<String> = names.map(|name| Value::from(name).to_string()).collect();
    let states: Vec<_> = names.iter().map(|name| format!("v({name})")).collect();
    let mut statements = format!("xor{{{}}}.\n", states.join(","));
    for (at, name) in names.iter().enumerate() {
        let event = Value::apply(name.parse::<Value>().unwrap(), ["on"]);
        let other = Value::apply(name.parse::<Value>().unwrap(), ["off"]);
        statements += &format!("xor{{{event},{other}}}. CP({event},v({name}),0.9). CP({event},~v({name}),0.1).\n");
        statements += &format!("P({name},0.{at}1).\n");
        if at > 0 {
            statements += &format!("P(v({name}),0.00{at}).\n");
        }
    }
    assert_comes_back(told(&statements), "");
}

#[test]
fn names_are_changed_only_where_another_tool_needs_it() {
    let mut garden = loaded("garden.bif", fs::read(sample("networks/garden.bif")).unwrap());
    for extension in EXTENSIONS {
        let text = saved(&mut garden, extension).unwrap();
        assert!(text.contains("100_mm") && !text.contains("belfrog_events"), "{text}");
    }
    let mut kb = told(
        r#"P(Has(joe,flu),0.1). xor{Has_joe_flu(a), Has_joe_flu("<é")}. P(Has_joe_flu(a),0.2). P(Only(one),1).
           P(Rain,0.1). P(rain,0.1). P(type,0.1). P(vegetable1,0.1). P(7,0.1). P(anode,0.1).
           JCP(z,anode,rain,0.1). JCP(z,anode,~rain,0.1). CP(z,~anode,0.1)."#,
    );
    let [bif, xml, net] = EXTENSIONS.map(|extension| saved(&mut kb, extension).unwrap());
    assert_mentions(&bif, &["variable Has_joe_flu {\n  type discrete [ 2 ] { lt_e, a };", "variable Has_joe_flu_2 "]);
    assert_mentions(&bif, &["variable Only {\n  type discrete [ 2 ] { one, not_one };"]);
    assert_mentions(bif, &["variable rain_2 ", "variable _type ", "variable _VEGETABLE1 ", "variable _7 "]);
    assert_mentions(xml, &["<OUTCOME>&lt;é</OUTCOME>", "<NAME>rain</NAME>", "<NAME>7</NAME>"]);
    assert_mentions(net, &["node type\n", "| anode\n"]);
}

#[test]
fn what_no_file_can_hold_is_refused() {
    let rows = "CP(b,a,0.9). CP(b,~a,0.1).";
    for (statements, message) in [
        ("0.3::a.".to_owned(), "there is no network to save"),
        (format!("0.3::a. {rows}"), "b depends on a, which is no part of a network, but comes from draws"),
        (format!("P(c,0.5). c => a. {rows}"), "b depends on a, which is no part of a network, but comes from rules"),
        ("a. CP(b,a,0.9).".to_owned(), "comes from facts"),
        (rows.to_owned(), "b depends on a, which has no belief"),
        ("P(a,0.2). 0.3::a.".to_owned(), "also rests on 0.3::a"),
        ("P(a,0.2). P(b,0.1). a => b.".to_owned(), "ties a to b"),
        ("xor{a,b,c}. P(a,0.2).".to_owned(), "b and c have no probabilities of their own"),
        ("P(a,0.2). CP(b,a,0.9).".to_owned(), "no row for the case ~a"),
        (format!("P(a,0.2). P(b,0.2). {rows}"), "two beliefs"),
        (format!("CP(a,b,0.9). CP(a,~b,0.1). {rows}"), "cycle"),
    ] {
        assert_mentions(saved(&mut told(&statements), "bif").expect_err(&statements), &[message]);
    }
    assert_mentions(saved(&mut told("P(S(a),0.2). 0.3::S(b). S(a) => 0.5::c."), "bif").unwrap(), &["variable S_a"]);

    let most = format!("andor(20,40){{{}}}", (1..=40).map(|n| format!("E({n})")).collect::<Vec<_>>().join(","));
    let mut wide = told(&format!("all(n)(Between(1,40,n) => P(E(n),0.5)). CP(x,{most},0.9). CP(x,~{most},0.1)."));
    assert_eq!(saved(&mut wide, "bif").unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn only_a_network_file_that_was_not_read_is_replaced() {
    let garden = fs::read_to_string(sample("networks/garden.bif")).unwrap();
    let files = [
        ("in.bif", &*garden),
        ("rules.snlog", COIN),
        ("rules.net", COIN),
        ("old.bif", "old"),
        ("pom.xml", "<?xml version=\"1.0\"?>\n<bifurcation/>\n"),
        ("friends.net", "node,degree\na,1\n"),
    ];
    let folder = folder_with(&files);
    let mut refusals = vec![
        ("load-network \"in.bif\"\nsave-network \"./in.bif\"", "was loaded"),
        ("load \"rules.net\"\nsave-network \"rules.net\"", "was loaded"),
        ("P(a,0.1).\nsave-network \"rules.snlog\"", ".xmlbif"),
        ("P(a,0.1).\nsave-network \"absent/out.bif\"", "there is no folder"),
        ("P(a,0.1).\nsave-network \"old.bif\" \"in.bif\"", "takes one file name"),
        ("P(a,0.1).\nsave-network \"pom.xml\"", "would be lost"),
        ("P(a,0.1).\nsave-network \"friends.net\"", "would be lost"),
        ("P(a,2).\nsave-network \"old.bif\"", "not a number from 0 to 1"),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("rules.snlog", folder.path().join("link.bif")).unwrap();
        refusals.push(("P(a,0.1).\nsave-network \"link.bif\"", "is a link to"));
    }
    for (statements, message) in refusals {
        let ran = run_in(&folder, &["run", "-"], statements);
        assert_eq!(ran.status, Some(1), "{statements}");
        assert_mentions(ran.errors, &[message]);
    }
    let replace = "P(a,0.1).\nsave-network \"old.bif\"\n";
    assert_mentions(run_in(&folder, &["run", "--no-files", "-"], replace).errors, &["may not read or write files"]);
    for (name, text) in files {
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), text);
    }
    run_in(&folder, &["run", "-"], &format!("{replace}P(b,0.2).\nsave-network \"old.bif\"")).clean();
    assert_mentions(fs::read_to_string(folder.path().join("old.bif")).unwrap(), &["variable a", "variable b"]);
    for name in ["new.xml", "new.net"] {
        let twice = format!("P(a,0.1).\nsave-network \"{name}\"\nP(second,0.2).\nsave-network \"{name}\"");
        run_in(&folder, &["run", "-"], &twice).clean();
        assert_mentions(fs::read_to_string(folder.path().join(name)).unwrap(), &["second"]);
    }
}

#[test]
fn only_a_run_writes_the_file() {
    let rules = format!("{COIN}save-network \"out.bif\"\nsave \"kb.snlog\"\n");
    let folder = folder_with(&[("main.snlog", &rules), ("bad.snlog", "save-network \"out.csv\"")]);
    let out = folder.path().join("out.bif");
    run_in(&folder, &["check", "main.snlog"], "").clean();
    run_in(&folder, &["draw", "network", "main.snlog"], "").clean();
    assert!(!out.exists());
    assert_eq!(run_in(&folder, &["check", "bad.snlog"], "").status, Some(1));
    let checked = run_in(&folder, &["check", "-"], "P(a,0.1).\nsave-network \"out.bif\"\nload-network \"out.bif\"");
    assert_eq!(checked.status, Some(0));
    assert_mentions(checked.errors, &["only a run writes \"out.bif\""]);

    run_in(&folder, &["run", "main.snlog"], "").clean();
    assert!(!fs::read_to_string(folder.path().join("kb.snlog")).unwrap().contains("save-network"));
    fs::remove_file(&out).unwrap();
    run_in(&folder, &["run", "kb.snlog"], "").clean();
    assert!(!out.exists());
}

#[cfg(unix)]
#[test]
fn reload_writes_nothing_again() {
    let folder = folder_with(&[("main.snlog", "P(heads,0.5).\nsave-network \"/dev/stdout\"")]);
    let typed = "load \"main.snlog\"\nsave-network \"/dev/stdout\"\nreload\naskcount P(?x,?p)\n";
    let out = run_in(&folder, &[], typed).clean();
    assert_eq!(out, saved(&mut told(COIN), "bif").unwrap().repeat(2) + "1\n");
}

#[cfg(unix)]
#[test]
fn a_pipe_gets_bif_in_its_turn() {
    let statements = format!("{COIN}P(?x,?p)?\nsave-network \"/dev/stdout\"\naskcount P(?x,?p)");
    let out = crate::cli::run(&[], &statements).clean();
    let bif = saved(&mut told(COIN), "bif").unwrap();
    assert_eq!(out, format!("? P(?x,?p)?\nP(heads,0.5)\n{bif}? askcount P(?x,?p)\n1\n"));
}
