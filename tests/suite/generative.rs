//! Generative logic: its sources of data, its notes and its errors.

use belfrog::{Error, ErrorKind, KnowledgeBase, Number, Result, Value};

const CLINIC: &str = "age,smoker,ill,ward\n71,yes,yes,a\n64,No,no,b\n,yes,yes,a\n35,NA,no,?\n80,YES,no,b\n22,no,no,\n";

/// Loads each text under its name, which a weight clause may follow.
pub fn load(tables: &[(&str, &str)]) -> Result<KnowledgeBase> {
    let (mut kb, folder) = (KnowledgeBase::new(), tempfile::tempdir().unwrap());
    kb.set_file_access(belfrog::FileAccess::All);
    for (name, text) in tables {
        let (name, clause) = name.split_once(' ').unwrap_or((name, ""));
        let path = folder.path().join("data.csv");
        std::fs::write(&path, text).unwrap();
        kb.tell(&format!("load-data {name} {} {clause}", Value::from(path.to_str().unwrap())))?;
    }
    Ok(kb)
}

pub fn loaded(tables: &[(&str, &str)]) -> KnowledgeBase {
    load(tables).unwrap()
}

/// Each true answer's values, sorted. A question without variables gives `true` or `false`.
pub fn values(kb: &mut KnowledgeBase, question: &str) -> Vec<String> {
    let answers = kb.ask(&format!("{question}?")).unwrap_or_else(|error| panic!("{question}: {error}"));
    let spell = |answer: belfrog::Answer| {
        let values: Vec<_> = answer.bindings().map(|(_, value)| value.to_string()).collect();
        if values.is_empty() { Some(answer.holds().to_string()) } else { answer.holds().then(|| values.join(" ")) }
    };
    let mut values: Vec<_> = answers.iter().filter_map(spell).collect();
    values.sort();
    values
}

#[track_caller]
pub fn check(kb: &mut KnowledgeBase, expected: &[(&str, &str)]) {
    for (question, answers) in expected {
        assert_eq!(values(kb, question).join("; "), *answers, "{question}");
    }
}

pub fn clinic(rules: &str) -> KnowledgeBase {
    let mut kb = loaded(&[("t", CLINIC)]);
    kb.tell(rules).unwrap();
    kb
}

fn facts(rules: &str) -> KnowledgeBase {
    let mut kb = KnowledgeBase::new();
    kb.tell(rules).unwrap();
    kb
}

#[track_caller]
pub fn assert_says(error: Option<Error>, kind: ErrorKind, words: &str) {
    let error = error.unwrap_or_else(|| panic!("no error says {words}"));
    let said = format!("{} {}", error.diagnostic().message, error.diagnostic().hint.as_deref().unwrap_or_default());
    assert!(said.contains(words) && error.kind() == kind, "{said}");
}

pub fn notes(kb: &mut KnowledgeBase) -> String {
    kb.take_diagnostics().iter().map(|note| format!("{}\n", note.message)).collect()
}

#[test]
fn data_may_rest_on_the_same_procedure_applied_to_other_data() {
    let mut kb = clinic(
        "all(i,a,m)({Cell(t,i,age,a), mean(j,b)(Cell(t,j,age,b) : m), Greater(a,m)} &=> Above(i,yes)).
         derive-column t above Above
         all(w)(Cell(t,_,ward,w) => Datum(wards,w)).
         all(w,p)({Datum(wards,w), Posterior(t, ill, ward(w), p), Greater(p,0.5)} &=> TrueIn(wards,w,sickly)).",
    );
    check(&mut kb, &[("Cell(t,?i,above,yes)", "1; 2; 5"), ("Posterior(wards, sickly, {}, ?p)", "0.333333333333")]);
}

#[test]
fn a_variable_takes_each_value_in_the_data() {
    check(
        &mut loaded(&[("t weight n", "x,y,n\na,1,1\nb,0,3\nc,1,0\n")]),
        &[
            ("Posterior(t, x(?v), y, ?p)", "a 1; b 0"),
            ("Posterior(t, ~x(?v), {}, 0.9, ?p)", "a 0.7; b 0.3"),
            ("Posterior(t, (x(?v) or y), {}, ?p)", "a 0.25; b 1"),
            ("Posterior(t, Equal(x,?v), {}, ?p)", "a 0.25; b 0.75"),
            ("Posterior(t, all(v)(x(v) => Different(v,a)), {}, ?p)", "0.75"),
            ("MostLikely(t, x, {}, 0.1, ?v)", "a"),
            ("MostLikely(t, x, {}, 0.5, ?v)", "a; b"),
        ],
    );
    check(&mut loaded(&[("t", "x,y\na,1\nb,0\n")]), &[("Posterior(t, ?atom, y, ?p)", "x(a) 1; x(b) 0; y 1")]);
}

#[test]
fn a_tie_is_found_exactly_and_so_is_a_lead_too_small_for_floats() {
    // With mu = 0.8, four rows that fail one premise weigh as much as one that fails none.
    let mut kb = loaded(&[("t weight n", "x,y,n\na,1,1\nb,0,4\n")]);
    check(
        &mut kb,
        &[("MostLikely(t, x, y, 0.8, ?v)", "a; b"), ("MostLikely(t, x, y, 0.80000000000000000001, ?v)", "a")],
    );
    let mut kb = loaded(&[("t", "x,y\na,1\nb,1\nb,0\n")]);
    check(&mut kb, &[(&format!("MostLikely(t, x, {{{}}}, 0.9, ?v)", ["y"; 3000].join(",")), "b")]);
}

#[test]
fn thousands_of_premises_and_extreme_weights_do_not_underflow() {
    let premises = [["y"; 3000].join(","), ["~y"; 2999].join(",")].join(",");
    let mut kb = loaded(&[("t", "y\n1\n0\n"), ("w weight n", "y,n\n1,1e-400\n0,1e400\n")]);
    let tiny = Number::scaled(1, -800).to_string();
    check(
        &mut kb,
        &[
            (&format!("Posterior(t, y, {{{premises}}}, 0.8, ?p)"), "0.68"),
            ("Posterior(w, y, {}, ?p)", &tiny),
            ("Entails(w, {}, ~y)", "false"),
            (&format!("MostLikely(w, y, {{{}}}, 0.9, ?v)", ["y"; 900].join(",")), "1"),
            (&format!("MostLikely(w, y, {{{}}}, 0.9, ?v)", ["y"; 800].join(",")), "0"),
        ],
    );
}

#[test]
fn a_column_of_distinct_values_works_like_any_other() {
    let rows: String = (0..20_000).map(|row| format!("id{row},{row},{}\n", row % 2)).collect();
    let mut kb = loaded(&[("t", &format!("id,n,odd\n{rows}"))]);
    check(
        &mut kb,
        &[
            ("Posterior(t, odd, id(id777), ?p)", "1"),
            ("MostLikely(t, id, {Greater(n,19996), odd}, ?v)", "id19997; id19999"),
            ("Cell(t,?i,id,id12345)", "12346"),
        ],
    );
    assert_eq!(kb.count("Posterior(t, id(?v), odd, 0.0001)").unwrap(), 10_000);
}

#[test]
fn parts_and_derived_columns_follow_the_knowledge_base() {
    let mut kb = clinic(
        "all(i,a,limit)({Cell(t,i,age,a), Limit(limit), Greater(a,limit)} &=> Old(i)).
         all(i)(Old(i) => Band(i,old)).
         all(i)(Less(i,3) => Early(i)).
         Limit(70).
         define-data old t rows Old
         define-data both old rows Early columns(ill)
         derive-column t band Band",
    );
    check(
        &mut kb,
        &[
            ("Support(old, {}, ?n)", "2"),
            ("Cell(old,?i,ill,?v)", "1 yes; 5 no"),
            ("Cell(t,?i,band,?v)", "1 old; 5 old"),
            ("Cell(both,?i,?c,?v)", "1 ill yes"),
            ("Cell(old,5,?c,?v)", "age 80; band old; ill no; smoker yes; ward b"),
            ("Posterior(t, ill, band(old), ?p)", "0.5"),
        ],
    );
    kb.tell("Limit(60).").unwrap();
    check(&mut kb, &[("Support(both, {}, ?n)", "2"), ("Posterior(t, ill, band(old), ?p)", "0.333333333333")]);
    kb.tell("Band(2,young).").unwrap();
    assert_says(kb.ask("Support(t, band(old), ?n)").err(), ErrorKind::Input, "both old and young");
    kb.tell("clearkb").unwrap();
    assert_says(kb.ask("Cell(t,1,age,?v)").err(), ErrorKind::Input, "no table called t");
}

#[test]
fn a_row_is_evidence_without_its_weight_its_conclusion_or_itself() {
    let tables = [("t weight n", "x,y,z,n\na,yes,p,2\na,no,q,1\nb,no,p,5\n"), ("u", "other,z,y,x,n\n9,q,0,b,5\n")];
    check(
        &mut loaded(&tables),
        &[
            ("BestSubset(t, rowOf(u,1), ?s)", "{x(b),y(0)}; {y(0),z(q)}"),
            ("Posterior(t, z(p), rowOf(u,1), 1, ?p)", "1"),
            ("Posterior(t, z(p), rowOf(t,1), ?p)", "0"),
            ("Support(t, rowOf(t,1), ?n)", "0"),
            ("MostLikely(t, x, {rowOf(u,1), z(p), z(p)}, ?v)", "b"),
        ],
    );
}

#[test]
fn quantifiers_range_over_the_constants_of_the_data() {
    let mut kb = facts(
        "Datum(g, {g1,g2,g3}). Datum(g, g4, 0). TrueIn(g, g4, beats(zed,zed)).
         TrueIn(g, {g1,g2,g3}, player({ann,bob,cy})).
         TrueIn(g, g1, beats(ann,{bob,cy})). TrueIn(g, g2, {beats(ann,bob), beats(cy,ann)}).
         TrueIn(g, {g1,g2}, won(ann)). TrueIn(g, g2, won(cy)).",
    );
    check(
        &mut kb,
        &[
            ("Posterior(g, all(x)(player(x)), {}, ?p)", "1"),
            ("Posterior(g, all(x)(Different(x,ann) => beats(ann,x)), {}, ?p)", "0.333333333333"),
            ("Posterior(g, all(x,y)(beats(x,y) => ~beats(y,x)), {}, ?p)", "1"),
            ("Posterior(g, all(x)(won(x) => ~all(y)(~beats(x,y))), {}, ?p)", "1"),
            ("Posterior(g, nexists(1,1,3)(x)(player(x) : beats(ann,x)), {}, ?p)", "0.333333333333"),
            ("Posterior(g, nexists(_,1,_)(x)(player(x) : beats(ann,x)), won(ann), ?p)", "0.5"),
            ("Posterior(g, beats(ann,?y), won(ann), ?p)", "ann 0; bob 1; cy 0.5"),
            ("Posterior(g, all(y)(~beats(?x,y)), won(ann), ?p)", "ann 0; cy 0.5"),
            ("Support(g, beats(ann,{bob,cy}), ?n)", "1"),
            ("MostLikely(g, won, {}, ?x)", "ann"),
            ("MostLikely(g, won, beats(cy,ann), ?x)", "ann; cy"),
            ("Entails(allModels, {all(x)(man(x) => mortal(x)), man(socrates)}, mortal(socrates))", "true"),
            ("Entails(allModels, {all(x)(man(x) => mortal(x)), mortal(rex)}, man(rex))", "false"),
        ],
    );
}

#[test]
fn all_models_take_two_dozen_atoms() {
    let chain = |links: usize| (0..links).map(|at| format!("(a{at} => a{})", at + 1)).collect::<Vec<_>>().join(",");
    let mut kb = KnowledgeBase::new();
    check(&mut kb, &[(&format!("Support(allModels, {{{}}}, ?n)", chain(23)), "25")]);
    assert_says(kb.ask(&format!("Entails(allModels, {{{}}}, a0)", chain(40))).err(), ErrorKind::Limit, "limit of 28");
}

#[test]
fn all_models_settle_what_needs_no_valuation() {
    let mut kb = KnowledgeBase::new();
    check(
        &mut kb,
        &[
            ("Entails(allModels, {}, (Less(1,2) and Equal(a,a) and ~Different(a,a)))", "true"),
            ("Posterior(allModels, Greater(age,60), {}, ?p)", "0.5"),
            ("Posterior(allModels, R(?x), R({a,b}), ?p)", "a 1; b 1"),
            ("Entails(allModels, R({a,b}), all(x)(R(x)))", "true"),
            ("Entails(allModels, R(f({a,b})), R(f(b)))", "true"),
        ],
    );
    assert_says(kb.ask("Entails(allModels, {}, all(x)(R(x)))").err(), ErrorKind::Input, "no constant to range over");
}

#[test]
fn a_set_in_a_conclusion_needs_all_of_its_members() {
    let mut kb = clinic("Datum(d,{1,2}). TrueIn(d,1,has(toy({a,b}))). TrueIn(d,2,has(toy(a))).");
    check(
        &mut kb,
        &[
            ("Posterior(t, {smoker,~ill}, {}, ?p)", "0.2"),
            ("Posterior(t, {smoker,ward(?w)}, ill, ?p)", "\"?\" 0; a 1; b 0"),
            ("Posterior(d, has(toy({a,b})), {}, ?p)", "0.5"),
        ],
    );
}

#[test]
fn a_column_that_no_rule_fills_is_named_in_a_note() {
    let mut kb = clinic("Old(1).\nderive-column t old Old");
    check(&mut kb, &[("Posterior(t, old, {}, ?p)", "")]);
    assert!(notes(&mut kb).contains("no row i has Old(i,value)"));
}

#[test]
fn notes_say_what_an_answer_rests_on() {
    for (question, note) in [
        ("Posterior(t, ill, {smoker, Greater(age,0)}, ?p)", "2 rows of t are left out"),
        ("Posterior(t, ill, {ill, ~ill}, ?p)", "give up premises: 1 of 2"),
        ("Posterior(t, ill, {ill, ~ill}, 1, ?p)", "mu = 1 gives no answer"),
        ("Posterior(t, ward(z), {}, ?p)", "ward(z) is never seen in t"),
        ("Posterior(t, ill, evidenceOf(nobody), ?p)", "no Observed(nobody"),
        ("Posterior(f, all(x)(pet(x) => tame(x)), {}, ?p)", "tame(?x) is never seen in f"),
    ] {
        let mut kb = clinic("Datum(f,d). TrueIn(f,d,pet(rex)).");
        kb.ask(question).unwrap();
        let said = notes(&mut kb);
        assert!(said.contains(note), "{question}: {said}");
    }
    let mut kb = clinic("");
    kb.ask("Posterior(t, ill, ill, ?p)").unwrap();
    assert_eq!(notes(&mut kb), "");
    for (text, warning) in [
        ("a,b\nx,u\nSource: a survey,\n", "data.csv:3: this row has only its first cell"),
        ("a\n1.1\n1.10\n", "`1.1` and `1.10` are read as one number"),
        (",a\n0,x\n1,y\n", "column 1 has no name"),
    ] {
        let said = notes(&mut loaded(&[("t", text)]));
        assert!(said.contains(warning), "{text}: {said}");
    }
}

#[test]
fn a_faulty_question_is_refused_with_its_cause() {
    for (statements, words) in [
        ("Posterior(tt, ill, {}, ?p)?", "no table called tt"),
        ("Posterior(t, ill, smokre, ?p)?", "did you mean smoker"),
        ("Posterior(t, ill, Greater(aeg,60), ?p)?", "did you mean age"),
        ("Posterior(t, ill, Greater(age,sixty), ?p)?", "no column sixty"),
        ("Posterior(t, ill, Greater(ward,60), ?p)?", "can't be compared"),
        ("Posterior(t, ill, ward(a,b), ?p)?", "not an atom of the table"),
        ("MostLikely(t, wrad, {}, ?v)?", "did you mean ward"),
        ("Cell(t, ?i, wrad, ?v)?", "did you mean ward"),
        ("Posterior(t, ill, {}, 1.5, ?p)?", "mu must be a number from 0 to 1, but is 1.5"),
        ("MostLikely(t, ill, {}, -0.1, ?p)?", "mu must be a number from 0 to 1"),
        ("Posterior(t, ill, rowOf(t,0), ?p)?", "t has no row 0"),
        ("define-data part t rows Nothing\nSupport(part, ill, ?n)?", "part has no rows"),
        ("define-data part t columns(ill)\nSupport(part, smoker, ?n)?", "part has no column smoker"),
        ("define-data part t columns(il)", "did you mean ill"),
        ("define-data part t\ndefine-data t part", "a part of itself"),
        ("derive-column t age Age", "already has a column age"),
        ("derive-column u age Age", "no table called u"),
        ("Datum(f,d,-1). Support(f, a, ?n)?", "the negative weight -1"),
        ("Datum(f,d,{1,2}). Support(f, a, ?n)?", "two weights"),
        ("Datum(f,d,0). Support(f, a, ?n)?", "has no rows"),
        ("Datum(f,d). TrueIn(f,d,(a or b)). Support(f, a, ?n)?", "needs an atom"),
        ("Datum(f,d). TrueIn(f,d,{a,~a}). Support(f, a, ?n)?", "both a and ~a"),
    ] {
        assert_says(clinic("").tell(statements).err(), ErrorKind::Input, words);
    }
}

#[test]
fn too_many_instances_are_refused() {
    let mut kb = facts("Datum(f,d). all(i)(Between(1,1000,i) => TrueIn(f,d,p(i))).");
    let refusal = kb.ask("Posterior(f, all(a,b,c,d,e)(r(a,b,c,d,e)), {}, ?p)").err();
    assert_says(refusal, ErrorKind::Limit, "more instances than the limit");
}

#[test]
fn a_proof_shows_the_counts_the_premises_given_up_and_some_rows() {
    let mut kb = clinic("Observed(pat,{smoker,ward(a),~ill}). Datum(d,{one,two}). TrueIn(d,two,col(red)).");
    for (question, lines) in [
        (
            "Posterior(t,ill,smoker,?p)",
            &["every premise weigh 3", "ill is true in 2 of that", "rows among them: 1, 3, 5"][..],
        ),
        ("Posterior(t,ill,evidenceOf(pat),0.8,?p)", &["Observed(pat,~ill)", "keep: smoker", "{~ill}", "by 0.2 if not"]),
        ("MostLikely(t,ward,ill,?w)", &["ward is a in 2 of that"]),
        ("MostLikely(d,col,col(red),?c)", &["col is red in 1 of that", "data among them: two"]),
        ("Entails(allModels,{a,(a => b)},b)", &["b is true in 1 of that"]),
        ("BestSubset(t,{ill,~smoker},?s)", &["those that fail only 1"]),
        ("Posterior(t,ill,smoker,0.1)", &["~Posterior", "the probability is 0.666", "ill is true in 2 of that"]),
        ("Entails(t,smoker,ill)", &["~Entails", "weigh 3", "ill is true in 2 of that"]),
        ("MostLikely(t,ward,ill,z)", &["the most likely is a", "ward is z in 0 of that"]),
        ("Support(d,col(red),7)", &["weigh 1", "TrueIn(d,two,col(red))"]),
    ] {
        let proof = kb.why(question).unwrap().to_string();
        assert!(lines.iter().all(|line| proof.contains(line)), "{proof}");
    }
}

#[test]
fn a_fork_has_tables_of_its_own() {
    let mut kb = clinic("Old(1).");
    let mut fork = kb.fork();
    fork.tell("define-data old t rows Old").unwrap();
    check(&mut fork, &[("Support(old, {}, ?n)", "1")]);
    assert_says(kb.ask("Support(old, {}, ?n)").err(), ErrorKind::Input, "there is no table called old");
    fork.tell("clearkb").unwrap();
    assert_says(fork.ask("Support(t, {}, ?n)").err(), ErrorKind::Input, "there is no table called t");
    check(&mut kb, &[("Support(t, {}, ?n)", "6")]);
}

#[test]
fn an_answer_rests_on_the_beliefs_that_make_its_data() {
    let mut kb = clinic(
        "Datum(d,x1). Datum(d,x2,3). TrueIn(d,x1,a). TrueIn(d,x1,idle). Seen(x1). Seen(x2).
         all(x)(Seen(x) => TrueIn(d,x,e)). Old(1). Old(3). Tall(1,yes). Tall(3,no). Spare(1,yes).
         derive-column t tall Tall
         derive-column t spare Spare
         define-data old t rows Old",
    );
    for (question, cited, uncited) in [
        ("Posterior(d,a,e,?p)", &["Datum(d,x1)", "Datum(d,x2,3)", "TrueIn(d,x1,a)", "Seen(x2)"][..], "idle"),
        ("Posterior(old,ill,tall(yes),?p)", &["Old(1)", "Old(3)", "Tall(1,yes)", "Tall(3,no)"], "Spare"),
        ("Cell(old,3,tall,?v)", &["Old(3)", "Tall(3,no)"], "Old(1)"),
    ] {
        let proof = kb.why(question).unwrap().to_string();
        assert!(cited.iter().all(|fact| proof.contains(&format!("{fact}  ; hypothesis"))), "{proof}");
        assert!(!proof.contains(uncited), "{proof}");
    }
    kb.tell("all(p)({Posterior(d,a,e,p), Greater(p,0.1)} &=> Go). ~Go.").unwrap();
    let warning = kb.contradictions().unwrap().first[0].warning().to_string();
    assert!(warning.contains("TrueIn(d,x1,a)"), "{warning}");
}

#[test]
fn each_test_of_two_columns_is_remembered_apart() {
    check(
        &mut loaded(&[("t", "a,b\n1,2\n1.5,2\n3,3\n,1\n")]),
        &[
            ("Support(t, Less(a,b), ?n)", "2"),
            ("Support(t, Less(b,a), ?n)", "0"),
            ("Support(t, LessOrEqual(a,b), ?n)", "3"),
            ("Support(t, {Less(a,b), Between(1,3,a)}, ?n)", "2"),
        ],
    );
}

#[test]
fn stated_data_may_each_have_a_value_of_their_own() {
    let mut kb =
        facts("all(i)(Between(1,50000,i) => {Datum(s,i), TrueIn(s,i,id(i))}). TrueIn(s,{7,8},odd). TrueIn(s,8,id(7)).");
    check(&mut kb, &[("MostLikely(s, id, odd, ?v)", "7"), ("MostLikely(s, id, odd, 0.9, ?v)", "7")]);
    assert_eq!(kb.count("Posterior(s, id(?v), odd, ?p)?").unwrap(), 50_000);
}

#[test]
fn a_deadline_ends_one_long_pass() {
    let pairs = (0..28).flat_map(|one| (0..one).map(move |other| (one, other)));
    let premises: Vec<_> = pairs.flat_map(|(a, b)| (0..20).map(move |c| format!("xor{{p{a},p{b},~p{c}}}"))).collect();
    let mut kb = KnowledgeBase::new();
    kb.set_deadline(Some(std::time::Instant::now() + std::time::Duration::from_millis(500)));
    assert_says(
        kb.ask(&format!("Posterior(allModels, p0, {{{}}}, ?p)", premises.join(","))).err(),
        ErrorKind::Limit,
        "time",
    );
    kb.set_deadline(None);
    check(&mut kb, &[("Posterior(allModels, p0, (p0 or p1), ?p)", "0.666666666667")]);
}
