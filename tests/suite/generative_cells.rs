//! How `load-data` reads a file into cells, and which files it refuses.

use belfrog::ErrorKind;

use crate::generative::{assert_says, check, clinic, load, loaded, notes};

#[test]
fn cells_are_missing_only_where_the_column_says_so() {
    check(
        &mut clinic(""),
        &[
            ("Cell(t,4,?c,?v)", "age 35; ill no; ward \"?\""),
            ("Cell(t,?i,smoker,?v)", "1 yes; 2 no; 3 yes; 5 yes; 6 no"),
            ("Cell(t,?i,ward,b)", "2; 5"),
            ("Cell(t,1,age,70)", "false"),
            ("Cell(t,3,age,?v)", ""),
            ("Cell(t,7,age,?v)", ""),
            ("Support(t, smoker(Y), ?n)", "3"),
            ("Support(t, Between(35,71,age), ?n)", "3"),
            ("Posterior(t, ward(?w), {}, ?p)", "\"?\" 0.2; a 0.4; b 0.4"),
            ("MostLikely(t, ward, {}, ?w)", "a; b"),
        ],
    );
}

#[test]
fn a_file_as_people_save_it_gives_the_same_cells() {
    for text in [
        "a,b\nx,1.5\né,\n",
        "a , b\r\n\r\n x\u{a0}, 1.50\r\n,\r\né ,",
        "a,b,\nx,1.5,\né,NA,\n",
        "\u{feff}a;b\n\"x\";1,5\né;\n",
    ] {
        check(&mut loaded(&[("t", text)]), &[("Cell(t,?i,?c,?v)", "1 a x; 1 b 1.5; 2 a é")]);
    }
}

#[test]
fn spellings_of_one_category_are_joined_or_pointed_out() {
    let mut kb = loaded(&[("t", "drink,code\ncaf\u{e9},a\ncafe\u{301},A\ntea,b\ntea,b\n")]);
    assert_eq!(notes(&mut kb), "");
    check(&mut kb, &[("Posterior(t, drink(?d), {}, ?p)", "caf\u{e9} 0.5; tea 0.5")]);
    for other in ["FLU", "flu.", "\u{ff46}\u{ff4c}\u{ff55}"] {
        let mut kb = loaded(&[("t", &format!("dx,n\nflu,1\n{other},2\n"))]);
        assert!(notes(&mut kb).contains("are read as two values"), "{other}");
    }
}

#[test]
fn letters_of_two_pairs_are_categories() {
    let mut kb = loaded(&[("t", "odor,flag,ring\nf,1.0,n\nn,0.0,n\nn,?,n\n")]);
    check(
        &mut kb,
        &[("Support(t, odor(n), ?n)", "2"), ("Support(t, ~flag, ?n)", "1"), ("Support(t, ring(f), ?n)", "0")],
    );
    assert_says(kb.ask("Support(t, odor, ?n)").err(), ErrorKind::Input, "not a yes/no column");
}

#[test]
fn a_faulty_file_is_refused_with_its_cause() {
    for (name, text, words) in [
        ("t", "a,b,a\n1,2,3\n", "`a` is repeated"),
        ("t", "a,b\n", "no rows"),
        ("t", "a,b\n1,2\n3,4\n5\n", "data.csv:4: this row has 1 cell"),
        ("t", "", "is empty"),
        ("t weight n", "a,n\nx,1\ny,-2\n", "data.csv:3: the weight -2 is negative"),
        ("t weight n", "a,n\nx,1\ny,\n", "data.csv:3: the weight is missing"),
        ("t weight n", "a,n\nx,many\n", "the weight many is not a number"),
        ("t weight cuont", "a,count\nx,1\n", "did you mean `count`"),
        ("t wieght n", "a,n\nx,1\n", "`wieght` says nothing"),
        ("t weight", "a,n\nx,1\n", "[weight COLUMN]"),
        ("t", "39, clerk\n50, cook\n", "may not be a header"),
        ("t", "p,x\ne,x\np,b\n", "may not be a header"),
        ("t", "2024-01-01,dry\n2024-01-02,wet\n", "may not be a header"),
        ("t", "ann,1990\nbob,1985\n", "may not be a header"),
        ("allModels", "a\n1\n", "every valuation"),
    ] {
        assert_says(load(&[(name, text)]).err(), ErrorKind::Input, words);
    }
    let weightless = loaded(&[("t weight n", "a,n\n1,0\n")]).ask("Support(t, a, ?n)");
    assert_says(weightless.err(), ErrorKind::Input, "no rows with a weight above 0");
}

#[test]
fn a_word_among_numbers_is_an_error_only_where_it_could_change_the_answer() {
    let mut kb = loaded(&[("t", "k,n,m\na,9.50,1\na,2,5\nb,pending,3\nb,NA,4\nc,7,2\nd,unknown,\n")]);
    check(
        &mut kb,
        &[
            ("Cell(t,?i,n,9.5)", "1"),
            ("Support(t, n(pending), ?n)", "1"),
            ("Support(t, {k(a), Greater(n,5)}, ?n)", "1"),
            ("Support(t, (k(a) and Less(m,n)), ?n)", "1"),
            ("Support(t, (k(b) or k(d) or Between(5,8,n)), ?n)", "3"),
            ("Posterior(t, Greater(n,5), k(a), ?p)", "0.5"),
            ("MostLikely(t, k, {Less(m,3), Less(n,8)}, ?k)", "c"),
        ],
    );
    for (question, word) in [
        ("Support(t, {k(b), Greater(n,5)}, ?n)", "pending"),
        ("Support(t, {k(d), ~Greater(n,5)}, ?n)", "unknown"),
        ("Support(t, (Greater(n,5) and ~Greater(n,8)), ?n)", "pending"),
        ("Support(t, Less(m,n), ?n)", "pending"),
        ("Posterior(t, Greater(n,5), {k(b), m(9)}, ?p)", "pending"),
        ("Posterior(t, Greater(n,5), k(a), 0.8, ?p)", "pending"),
    ] {
        assert_says(kb.ask(question).err(), ErrorKind::Input, &format!("whose n is {word}"));
    }
}

#[test]
fn a_word_among_numbers_is_an_error_in_rules_over_cells() {
    let mut kb = loaded(&[("t", "k,n\na,9.50\nb,NA\nb,pending\na,2\n")]);
    kb.tell(
        "all(x,i,v)({Cell(t,i,k,x), Cell(t,i,n,v)} &=> Amount(x,i,v)).
         all(i,v)({Cell(t,i,n,v), Greater(v,5)} &=> Large(i)).",
    )
    .unwrap();
    check(&mut kb, &[("Large(1)", "true"), ("Cell(t,3,n,?v)", "pending")]);
    for question in ["Large(?i)", "sum(v)(Cell(t,_,n,v) : ?s)", "max(v)(Amount(_,_,v) : ?m)"] {
        assert_says(kb.ask(question).err(), ErrorKind::Input, "data.csv:4");
    }
}

#[test]
fn a_number_names_a_column_unless_it_could_be_a_value() {
    let mut kb = loaded(&[("t", "land,2015,2016\na,50,70\nb,5000,10\n")]);
    check(
        &mut kb,
        &[
            ("Support(t, Less(2015,3000), ?n)", "1"),
            ("Support(t, Greater(100,2016), ?n)", "2"),
            ("Support(t, Between(1,60,2015), ?n)", "1"),
            ("Support(t, Less(column(2015),column(2016)), ?n)", "1"),
            ("Support(t, Less(column(2016),number(2015)), ?n)", "2"),
        ],
    );
    let unclear = kb.ask("Support(t, Less(2015,2016), ?n)");
    assert_says(unclear.err(), ErrorKind::Input, "`column(2015)` or `number(2015)`");
}
