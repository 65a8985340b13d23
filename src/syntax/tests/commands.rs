use super::*;

#[test]
fn questions() {
    assert_trees(&[
        (
            "ask a\naskifnot b.\naskwh c?\naskwhnot d!\naskcount e",
            "True a | False b | TrueBindings c | FalseBindings d | Count e",
        ),
        ("ask P(?x) order-by ?x desc limit 3 into \"o.csv\".", "True P[?x] by x true limit 3 into o.csv"),
        ("ask per(?x) order-by per desc, ?x limit 2 per per", "True per[?x] by per true, x false limit 2 per per"),
        ("ask P(?x)? limit 3 order-by ?x asc", "True P[?x] by x false limit 3"),
        ("ask P(?x)? (2) limit(a).", "True P[?x] Total(2) | limit[a]"),
        ("ask limit limit 1\nask ?p and into", "True limit limit 1 | True (andor 2 2 [?p into])"),
        ("ask and{a,b}\nask (a or\n b)", "True (andor 2 2 [a b]) | True (andor 1 2 [a b])"),
        ("ask all\n(a)?", "True all | Both a"),
        ("why P(a)?\nexpect a\nexpect-none ~b.", "Why P[a] | Expect Some a | Expect None (not b)"),
        (
            "expect-count 2 (a or b)\nexpect-count 0 ?r(a)",
            "Expect Exactly(2) (andor 1 2 [a b]) | Expect Exactly(0) ?r[a]",
        ),
    ]);
}

#[test]
fn loading() {
    assert_trees(&[
        ("load \"a b.snlog\"\ndemo \"c\".\nload bayes.", "Load a b.snlog false | Load c true | Library bayes"),
        ("load-facts Edge \"e.tsv\"", "Facts Edge None e.tsv"),
        (
            "load-facts E(#row, \"#row\") \"e\" encoding windows-1252 skip-last-row.",
            "Facts E Some(\"<row>,#row\") e encoding windows-1252 skip-last-row",
        ),
        (
            "load-facts E (all, 2020,\n \"target id\":text, and:text) \"e\"",
            "Facts E Some(\"all,2020,target id$,and$\") e",
        ),
    ]);
}

#[test]
fn plugin_commands_take_terms_to_the_end_of_the_line() {
    assert_trees(&[
        ("load-data d \"d.csv\" weight n\na.", "Plugin load-data [d <d.csv> weight n] | a"),
        ("define-data t d rows Early columns (a,\n b).", "Plugin define-data [t d rows Early columns[a b]]"),
        (
            "greet 1 -2 .5, {a} ~b ?x\ngreet\ngreet(a).",
            "Plugin greet [#1 #-2 #0.5 (set [a]) (not b) ?x] | Plugin greet [] | greet[a]",
        ),
    ]);
}

#[test]
fn contexts_and_listings() {
    assert_trees(&[
        (
            "set-context c\nset-context 2024 {wff1, P(a)}\nset-context c {}",
            "Define c [] | Define 2024 [@1 P[a]] | Define c []",
        ),
        ("set-default-context \"a b\"\nadd-to-context c (a or b)", "Default a b | Add c [(andor 1 2 [a b])]"),
        ("remove-from-context c P(?x), wff2", "Remove c [P[?x] @2]"),
        ("list-contexts\ndescribe-context\ndescribe-context c", "Context(List) | Describe() | Describe(c)"),
        ("list-asserted-wffs\nlist-asserted-wffs c\nlist-wffs", "Asserted() | Asserted(c) | Listing(Wffs)"),
        ("beliefs-about ann\nbeliefs-about {a,f(b)}", "About [ann] | About [a f[b]]"),
    ]);
}

#[test]
fn settings() {
    assert_trees(&[
        ("keep-min A\nkeep-max B.", "Keep A false | Keep B true"),
        ("set-uvbr on\nset-uvbr off", "SetUvbr(true) | SetUvbr(false)"),
        (
            "set-mode-1. set-mode-2\nset-mode-3\nclearkb\nclear-infer",
            "SetMode | SetMode | SetMode | ClearKb | ClearInfer",
        ),
        ("expert\nnormal.\nunlabeled", "Display(Expert) | Display(Normal) | Display(Unlabeled)"),
        (
            "br-mode auto\nbr-tie-mode manual",
            "Revision(Mode { automatic: true }) | Revision(TieMode { automatic: false })",
        ),
        ("set-order null-order\nset-order explicit", "Revision(Order(NullOrder)) | Revision(Order(Explicit))"),
    ]);
}

#[test]
fn some_text_is_not_parsed() {
    assert_trees(&[
        ("a.\nlisp\n(defun f (x) 'x", "a | Lisp"),
        ("define-frame P(nil a- ; )\n  b%) \"[a] (is\"\na.", "Ignored | a"),
        ("trace inference #'f \\\n parsing\nuntrace. a.\ntrace", "Ignored | Ignored | a | Ignored"),
    ]);
}
