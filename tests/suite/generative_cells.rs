//! How `load-data` reads a file into cells, which files it refuses, and how missing cells and bins count.

use belfrog::{ErrorKind, Number};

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

#[test]
fn only_a_mu_between_0_and_1_keeps_a_row_that_misses_a_premise() {
    // `a` holds in 2 of the 3 rows that have it, so at mu = 0.8 it counts 0.6 where it is missing.
    let mut kb = loaded(&[("t", "a,b,y\n1,,p\n0,,q\n,,q\n1,,\n")]);
    check(&mut kb, &[("Share(t, y(?v), a, 0.8, ?p)", "p 0.5; q 0.5")]);
    let said = notes(&mut kb);
    assert!(said.contains("as it does on average") && said.contains("1 row of t is left out"), "{said}");
    check(&mut kb, &[("Share(t, y(q), {a,b}, 0.8, ?p)", "0.5"), ("MostLikely(t, y, {a,b}, 0.8, ?v)", "p; q")]);
    notes(&mut kb);
    check(
        &mut kb,
        &[("Posterior(t, y(q), ~a, ?p)", "1"), ("Share(t, y(q), a, 1, ?p)", "0"), ("Share(t, y(p), ~a, 0, ?p)", "1")],
    );
    let said = notes(&mut kb);
    assert!(!said.contains("on average") && said.contains("2 rows of t are left out"), "{said}");
}

#[test]
fn averaged_rows_tie_exactly_and_do_not_underflow() {
    let mut kb = loaded(&[
        ("t weight n", "a,y,n\n1,p,1\n0,p,2\n,q,3\n"),
        ("u weight n", "a,y,n\n1,p,1\n0,p,2\n,q,3.00000000000000000000001\n"),
        ("w weight n", "a,y,n\n1,p,1e-400\n,q,1e400\n"),
        ("v", "a,y\n1,p\n0,q\n,r\n"),
    ]);
    let many = format!("{{{}}}", ["a"; 1500].join(","));
    check(
        &mut kb,
        &[
            ("MostLikely(t, y, a, 0.7, ?v)", "p; q"),
            ("MostLikely(u, y, a, 0.7, ?v)", "q"),
            ("MostLikely(u, y, a, 0.3, ?v)", "p"),
            ("Share(w, y(p), a, 0.8, ?p)", &Number::scaled(1, -800).to_string()),
            (&format!("MostLikely(v, y, {many}, 0.9, ?v)"), "p"),
            (&format!("Posterior(v, y(r), {many}, 0.9, ?p)"), "0.1"),
        ],
    );
}

#[test]
fn a_word_among_numbers_counts_in_a_row_that_misses_other_cells() {
    let mut kb = loaded(&[("t", "n,a,y\n1,1,p\n9,0,q\npending,,p\n")]);
    check(&mut kb, &[("Posterior(t, y(p), {Less(n,5), a}, ?p)", "1")]);
    check(&mut kb, &[("Share(t, y(p), (Less(n,5) and a), 0.8, ?p)", "0.866666666667")]);
    assert_says(kb.ask("Share(t, y(p), {Less(n,5), a}, 0.8, ?p)").err(), ErrorKind::Input, "whose n is pending");
}

const SIZES: &str = "x,k\n10,a\n20,a\n20,a\n20,b\n50,b\n60,c\n70,d\n80,d\n,e\npending,f\n";

#[test]
fn bins_are_for_rows_and_likeliest_values_alone() {
    let mut kb = loaded(&[("t", SIZES), ("new", "X,note\n-5,u\n20.5,u\n60,u\n1000,u\npending,u\nlost,u\n")]);
    kb.tell("bin-column t X").unwrap();
    check(
        &mut kb,
        &[
            (
                "Cell(t,?i,k,?k) and MostLikely(t, x, k(?k), 1, ?x) and Greater(?i,5)",
                "10 f pending; 6 c 3; 7 d 4; 8 d 4",
            ),
            ("MostLikely(t, x, {}, ?x)", "1"),
            ("Between(1,6,?i) and Support(t, rowOf(new,?i), ?n)", "1 4; 2 2; 3 2; 4 2; 5 1; 6 0"),
            ("BestSubset(t, rowOf(new,2), ?s)", "Between(50,60,X)"),
            ("Support(t, x(20), ?n)", "3"),
            ("Support(t, {k(d), Greater(x,75)}, ?n)", "1"),
            ("Posterior(t, x(?x), k(d), ?p) and Greater(?p,0)", "70 0.5; 80 0.5"),
            ("Cell(t,5,x,?x)", "50"),
        ],
    );
    notes(&mut kb);
    check(&mut kb, &[("Support(new, rowOf(t,6), ?n)", "1")]);
    assert!(notes(&mut kb).contains("x is binned in t but not in new"));
    kb.tell("bin-column t x 2").unwrap();
    check(&mut kb, &[("Support(t, rowOf(new,4), ?n)", "4")]);

    let mut kb = loaded(&[("t", "x\n1\n5\n5\n5\n5\n")]);
    kb.tell("bin-column t x").unwrap();
    check(&mut kb, &[("MostLikely(t, x, {}, ?x)", "1")]);
    assert!(notes(&mut kb).contains("fall in one bin"));
}

#[test]
fn bins_are_cut_from_the_rows_that_the_named_table_now_has() {
    let mut kb = loaded(&[("t", SIZES)]);
    kb.tell(
        "Late({5,6,7,8}). Last(6).
         all(i,v,w)({Between(1,8,i), Cell(t,i,x,v), Sum(v,v,w)} &=> Twice(i,w)).
         derive-column t twice Twice
         bin-column t x 2
         define-data late t rows Late
         define-data last late rows Last
         bin-column late twice 2",
    )
    .unwrap();
    check(&mut kb, &[("MostLikely(last, x, {}, ?x)", "2"), ("MostLikely(last, twice, {}, ?x)", "1")]);
    let proof = kb.why("MostLikely(last, twice, {}, 1)").unwrap().to_string();
    assert!(proof.contains("Twice(8,160)") && proof.contains("1 has 100 to 120, 2 has 140 to 160"), "{proof}");
    kb.tell("Late({1,2,3}).").unwrap();
    check(&mut kb, &[("MostLikely(last, twice, {}, ?x)", "2")]);
}

#[test]
fn a_column_that_cannot_be_binned_is_refused() {
    for (statements, words) in [
        ("bin-column u x", "no table called u"),
        ("bin-column t xx", "did you mean x"),
        ("bin-column t k", "has no numbers to bin"),
        ("bin-column t n", "is the weight of t"),
        ("bin-column t x 1", "a whole number from 2"),
        ("bin-column t x 2.5", "but is 2.5"),
        ("bin-column t x k", "but is k"),
        ("bin-column t", "bin-column TABLE COLUMN [N]"),
        ("Word(1,w).\nderive-column t w Word\nbin-column t w\nMostLikely(t,w,{},?v)?", "w of t has no numbers to bin"),
    ] {
        assert_says(loaded(&[("t weight n", "x,k,n\n3,a,1\n")]).tell(statements).err(), ErrorKind::Input, words);
    }
}
