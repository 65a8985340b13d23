use super::*;

#[test]
fn symbols_and_numbers() {
    assert_trees(&[
        (
            "P(X-ray,a_b,16R,13RC8-C2,café,v1.2,_x,A-,1.2.3,2024-01-31).",
            "P[X-ray a_b 16R 13RC8-C2 café v1.2 _x A- 1.2.3 2024-01-31]",
        ),
        ("P(cafe\u{301},हिन्दी,東京,m²).", "P[cafe\u{301} हिन्दी 東京 m²]"),
        ("P(0.90,01,-0,+1,1e3,1E+2,-2.5e-1,.5,-.5,1e,e3).", "P[#0.9 #1 #0 #1 #1000 #100 #-0.25 #0.5 #-0.5 1e e3]"),
        ("P(2/4,-1/3,1.5/3,99999999999999999999).", "P[#0.5 #-0.333333333333333 #0.5 #99999999999999999999]"),
        ("v1.2. 5. P(a).5(b).", "v1.2 | #5 | P[a] | #5[b]"),
        ("P(?x,_,?_,wff12,wff,wff1a,\"wff1\").", "P[?x * * @12 wff wff1a <wff1>]"),
        ("rain. rain(). ?r(a)? \"a b\" (c).", "rain | rain[] | Both ?r[a] | <a b>[c]"),
    ]);
}

#[test]
fn quoted_text() {
    assert_trees(&[
        (r#"P("","a;b.","say \"hi\"","\\","\n\t\u{e9}")."#, "P[<> <a;b.> <say \"hi\"> <\\> <\n\té>]"),
        (r#"P("data\edges\users.csv", "\é")."#, r"P[<data\edges\users.csv> <\é>]"),
        ("P(\"one \\\r\ntwo\").", "P[<one two>]"),
    ]);
}

#[test]
fn connectives() {
    assert_trees(&[
        ("a and b and ~c.", "(andor 3 3 [a b (not c)])"),
        ("a or (b and c).", "(andor 1 2 [a (andor 2 2 [b c])])"),
        ("a<=>b<=>c.", "(thresh 1 2 [a b c])"),
        ("and{a,b}. or {a,b,c}. xor{a,b}.", "(andor 2 2 [a b]) | (andor 1 3 [a b c]) | (andor 1 1 [a b])"),
        ("nand{a,b,c}. nor{a}. iff{a,b}.", "(andor 0 2 [a b c]) | (andor 0 0 [a]) | (thresh 1 1 [a b])"),
        ("andor(1,2){a,b,c}. andor (0,0) p(a).", "(andor 1 2 [a b c]) | (andor 0 0 [p[a]])"),
        ("thresh(2){a,b,c,d}. thresh(1,2){a,b,c,d}.", "(thresh 2 3 [a b c d]) | (thresh 1 2 [a b c d])"),
        ("a and and{b,c}.", "(andor 2 2 [a (andor 2 2 [b c])])"),
        ("~~a.", "(not (not a))"),
    ]);
}

#[test]
fn arrows_need_no_spaces() {
    assert_trees(&[
        ("a=>b. av=>b. a2=>b.", "(rule 1 [a] [b]) | (rule 1 [av] [b]) | (rule 1 [a2] [b])"),
        ("{a,b}v=>c. {a,b}&=>{c,d}.", "(rule 1 [a b] [c]) | (rule 2 [a b] [c d])"),
        ("{a,b,c}2=>d. a&=>b. {} => a.", "(rule 2 [a b c] [d]) | (rule 1 [a] [b]) | (rule 1 [] [a])"),
        ("all(v)(v=>p). 2=>p.", "(all v (rule 1 [v] [p])) | (rule 1 [#2] [p])"),
        ("~a => (b => c).", "(rule 1 [(not a)] [(rule 1 [b] [c])])"),
    ]);
}

#[test]
fn arguments_may_be_sets_or_infix_formulas() {
    assert_trees(&[
        ("P({a,b},{c},{},{{d,e},f}).", "P[(set [a b]) (set [c]) (set []) (set [(set [d e]) f])]"),
        ("P(a and b, {c,d} &=> e).", "P[(andor 2 2 [a b]) (rule 2 [c d] [e])]"),
        ("xor{a => b, c}.", "(andor 1 1 [(rule 1 [a] [b]) c])"),
    ]);
}

#[test]
fn quantifiers_and_folds() {
    assert_trees(&[
        ("all(x,?y)(P(x,?y)). all (x)\n (P(x)).", "(all x,y P[x ?y]) | (all x P[x])"),
        ("nexists(_,2,_)(x)({R(x),S(x)} : Q(x)).", "(nexists None Some(2) None x [R[x] S[x]] [Q[x]])"),
        ("nexists(1,_,3)(x)(R(x):Q(x)).", "(nexists Some(1) None Some(3) x [R[x]] [Q[x]])"),
        ("sum(i, ; item (any)\n c)(Bill(i,_,c) : ?s)?", "Both (Sum i,c [Bill[i * c]] ?s)"),
        ("min(y)({A(y),B(y)}:-1)?", "Both (Min y [A[y] B[y]] #-1)"),
        ("unproven(P(a))?", "Both unproven[P[a]]"),
    ]);
}

#[test]
fn keywords_are_names_elsewhere() {
    assert_trees(&[
        (
            "order(allergy,android,shows). load(truck). perform(x).",
            "order[allergy android shows] | load[truck] | perform[x]",
        ),
        ("count(sheep). max(f(x)). sum(\")(\").", "count[sheep] | max[f[x]] | sum[<)(>]"),
        ("P(all,xor,thresh,count,ask,limit). xor(a,b).", "P[all xor thresh count ask limit] | xor[a b]"),
        ("normal => load. trace and x.", "(rule 1 [normal] [load]) | (andor 2 2 [trace x])"),
    ]);
}

#[test]
fn terminators() {
    assert_trees(&[
        ("a! b?? c?d?", "Infer a | Lookup b | Both c | Both d"),
        ("P(?x)? (3) P(?x)?(2 1)", "Both P[?x] Total(3) | Both P[?x] Each { true_answers: 2, false_answers: 1 }"),
        ("a?\n(3).", "Both a | #3"),
        ("a? (b or c)?", "Both a | Both (andor 1 2 [b c])"),
        ("P(a) ? ?r(a) ?", "Both P[a] | Both ?r[a]"),
    ]);
}

#[test]
fn files_as_people_save_them() {
    let clean = "; café\nkeep-min Cost\nP(a,\n b). ; note\nask Q(?x) \\\n limit 2\nlist-wffs\n";
    let expected = "Keep Cost false | P[a b] | True Q[?x] limit 2 | Listing(Wffs)";
    for text in [
        clean.to_owned(),
        clean.trim_end().to_owned(),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', " \t\n"),
        clean.replace(' ', "\t"),
        clean.replace(' ', "\u{a0}"),
        format!("\u{feff}{}", clean.replace("ask", "\u{feff}ask")),
    ] {
        assert_eq!(parsed(&text).unwrap(), expected, "{text:?}");
        assert_eq!(parsed(&decode("a", text.as_bytes()).unwrap().text).unwrap(), expected, "{text:?}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(decode("a", &utf16).unwrap().text, clean);
    assert_eq!(decode("a", b"\xef\xbb\xbfa.\rb.\r\n").unwrap().text, "a.\nb.\n");
    let error = decode("old.snlog", b"a.\rP(caf\xe9).").unwrap_err().to_string();
    assert!(error.contains("not valid UTF-8") && error.contains("old.snlog:2:6"), "{error}");
    assert_trees(&[("", ""), (" ; nothing", "")]);
}

#[test]
fn spans_cover_what_was_written() {
    let source = Source::new("a", " ~P(a, (b or c)) ? (2) ; note\nkeep-min Cost ; note\ntrace  a (b\n c) \n");
    let text = |span: Span| &source.text[span.start..span.end];
    let all: Vec<_> = statements(&source, &[], &Default::default()).map(Result::unwrap).collect();
    let texts: Vec<_> = all.iter().map(|statement| text(statement.span)).collect();
    assert_eq!(texts, ["~P(a, (b or c)) ? (2)", "keep-min Cost", "trace  a (b\n c)"]);
    let Action::Ask(Question { formula, .. }) = &all[0].action else { panic!("{all:?}") };
    let Kind::Not(inner) = &formula.kind else { panic!("{formula:?}") };
    let Kind::Apply(head, arguments) = &inner.kind else { panic!("{inner:?}") };
    let texts = [formula, inner, head, &arguments[0], &arguments[1]].map(|part| text(part.span));
    assert_eq!(texts, ["~P(a, (b or c))", "P(a, (b or c))", "P", "a", "(b or c)"]);
}

#[test]
fn a_question_is_one_formula() {
    let asked = |text: &str| {
        question(&Source::new("question", text), &Default::default()).map(|question| show_question(&question))
    };
    assert_eq!(asked("P(?x)").unwrap(), "True P[?x]");
    assert_eq!(asked(" a and\n b. ; note").unwrap(), "True (andor 2 2 [a b])");
    assert_eq!(asked("load(?x)? (2)\n").unwrap(), "Both load[?x] Total(2)");
    for (text, message) in [
        (" ", "the question is empty"),
        ("clearkb", "expected a question, found the command `clearkb`"),
        ("a? b.", "expected one question, found more text after it"),
        ("a!", "a question ends with `?`, `.` or nothing"),
        ("P(a", "a `(` is not closed before the end of the text"),
        ("a and", "expected a formula after `and`, found the end of the text"),
    ] {
        assert_eq!(asked(text).unwrap_err().diagnostic().message, message);
    }
}

#[test]
fn the_short_cut_for_facts_agrees_with_the_grammar() {
    let pieces: Vec<_> = "a|é|e|1|0|.|-|+|/|_|,|, |;\n|\"|\"b\"|\\|?|(|)|wff|and|all|count".split('|').collect();
    let mut random = fastrand::Rng::with_seed(4);
    let mut some =
        |most| -> String { (0..random.usize(1..=most)).map(|_| pieces[random.usize(..pieces.len())]).collect() };
    let commands = ["a", "e", "wff", "all"].map(|word| PluginCommand { word: word.to_owned(), usage: String::new() });
    let mut taken = 0;
    for round in 0..50_000 {
        let source = Source::new("a", format!("{}({}){}{}", some(2), some(4), [".", "?\n"][round % 2], some(1)));
        let Some(fact) = single_fact::fact(Builder { source: &source, digits: crate::limits::MAX_DIGITS }, 0) else {
            continue;
        };
        let mut lexer = Lexer::new(&source, &commands, Default::default());
        lexer.begin_statement();
        assert_eq!(format!("{fact:?}"), format!("{:?}", parse(&mut lexer).unwrap()), "{}", source.text);
        taken += 1;
    }
    assert!(taken > 1000, "only {taken} took the short cut");
}
