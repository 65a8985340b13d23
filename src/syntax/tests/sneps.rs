use super::*;

/// The statement with its first word in lower case, in upper case, and with a capital.
fn spellings(statement: &str) -> [String; 3] {
    let (word, rest) = statement.split_at(statement.find(' ').unwrap_or(statement.len()));
    let capitalised = word[..1].to_uppercase() + &word[1..];
    [word.to_owned(), word.to_uppercase(), capitalised].map(|word| word + rest)
}

#[test]
fn a_command_works_in_any_letter_case() {
    let commands = "add-to-context c {a}|ask ?p(a)|askifnot a|askwh a|askwhnot a|beliefs-about {a}|br-mode|\
        br-mode AUTO|br-tie-mode.|br-tie-mode manual|clear-infer|clear-infer-all|clearkb.|define-frame P(nil a b)|\
        demo \"f\"|demo \"f\" av|describe-context|expert|lisp|list-asserted-wffs|list-contexts|list-wffs.|load \"f\"|\
        normal|remove-from-context c {a}|set-context c {a}|set-default-context c|set-mode-1|set-mode-2.|\
        set-mode-3 t|set-order Explicit|trace inference|unlabeled|untrace inference acting";
    for command in commands.split('|') {
        let [plain, others @ ..] = spellings(command).map(|spelling| parsed(&format!("a.\n{spelling}\nb.")).unwrap());
        assert_eq!(others, [plain.clone(), plain], "{command}");
    }
}

#[test]
fn any_other_command_is_refused_by_name() {
    let commands = "activate a|activate! P(a)|activate (a or b)|copyright|define-path p (compose a b)|describe-terms|\
        describe-terms {a}|list-terms|perform say(a)|show|show wff1|undefine-path p|demo 3|demo a/b.snlog|\
        load /a/b|load ../a|set-order fluent|^ (setf x 1)|^^|% (describe m1)";
    for spelling in commands.split('|').flat_map(spellings) {
        for end in ["", ".", "\nb."] {
            let error = parsed(&format!("a.\n{spelling}{end}")).expect_err(&spelling);
            let (message, word) = (error.diagnostic().message.to_lowercase(), spelling.split(' ').next().unwrap());
            assert!(message.contains("not supported") && message.contains(&word.to_lowercase()), "{error}");
        }
    }
}

#[test]
fn a_command_that_could_be_a_fact_is_refused() {
    for (statement, cure) in
        [("Normal.", "`\"Normal\".`"), ("Load.", "`\"Load\".`"), ("Ask (ann).", "leave out the space")]
    {
        let error = parsed(statement).unwrap_err().to_string();
        assert!(error.contains("not supported") && error.contains(cure), "{error}");
    }
}

#[test]
fn a_predicate_may_share_a_commands_name() {
    for rest in ["(a).", "(?x)?", "?", "??", " => b.", "\n  => b.", " v=> b.", " and b."] {
        for word in ["show", "activate", "Show", "Load", "Normal", "ASK"] {
            let expected = parsed(&format!("other{rest}")).unwrap().replace("other", word);
            assert_eq!(parsed(&format!("{word}{rest}")).unwrap(), expected);
        }
    }
    assert_eq!(parsed("Load (truck).").unwrap(), parsed("Load(truck).").unwrap());
}
