//! Tests of the front end. Trees are compared as S-expressions.

mod commands;
mod errors;
mod formulas;
mod limits;
mod round_trip;
mod sneps;

use super::*;

fn list(formulas: &[Formula<'_>]) -> String {
    format!("[{}]", formulas.iter().map(tree).collect::<Vec<_>>().join(" "))
}

fn names(words: &[Word<'_>]) -> String {
    words.iter().map(|word| &*word.text).collect::<Vec<_>>().join(",")
}

fn tree(formula: &Formula<'_>) -> String {
    match &formula.kind {
        Kind::Name(name) => (*name).to_owned(),
        Kind::Quoted(text) => format!("<{text}>"),
        Kind::Number(number) => format!("#{number}"),
        Kind::Variable(name) => format!("?{name}"),
        Kind::Wildcard => "*".to_owned(),
        Kind::Wff(number) => format!("@{number}"),
        Kind::Apply(head, arguments) => format!("{}{}", tree(head), list(arguments)),
        Kind::Set(members) => format!("(set {})", list(members)),
        Kind::Not(inner) => format!("(not {})", tree(inner)),
        Kind::AndOr { min, max, members } => format!("(andor {min} {max} {})", list(members)),
        Kind::Thresh { min, max, members } => format!("(thresh {min} {max} {})", list(members)),
        Kind::Entails { needed, antecedents, consequents } => {
            format!("(rule {needed} {} {})", list(antecedents), list(consequents))
        }
        Kind::All { names: words, body } => format!("(all {} {})", names(words), tree(body)),
        Kind::Nexists { min, max, total, names: words, restriction, counted } => {
            format!("(nexists {min:?} {max:?} {total:?} {} {} {})", names(words), list(restriction), list(counted))
        }
        Kind::Fold { fold, names: words, conditions, result } => {
            format!("({fold:?} {} {} {})", names(words), list(conditions), tree(result))
        }
        Kind::Forall { names: words, restriction, property } => {
            format!("(forall {} {} {})", names(words), list(restriction), list(property))
        }
        Kind::Compare { sides, relations } => format!("({relations:?} {})", list(sides)),
        Kind::Operation(operator, operands) => format!("({} {})", operator.sign(), list(operands)),
        Kind::Draw(parts) => format!("(draw {})", list(&parts[..])),
        Kind::If(parts) => format!("(if {})", list(&parts[..])),
        Kind::Named(name, value) => format!("{}={}", name.text, tree(value)),
    }
}

fn show_question(question: &Question<'_>) -> String {
    let Question { kind, formula, stop, order_by, limit, group_limit, into } = question;
    let keys: Vec<_> = order_by.iter().map(|key| format!("{} {}", key.variable.text, key.is_descending)).collect();
    let parts = [
        Some(format!("{kind:?} {}", tree(formula))),
        stop.map(|stop| format!("{stop:?}")),
        (!keys.is_empty()).then(|| format!("by {}", keys.join(", "))),
        group_limit.as_ref().map(|limit| format!("limit {} per {}", limit.most, names(&limit.variables))),
        limit.map(|limit| format!("limit {limit}")),
        into.as_ref().map(|path| format!("into {}", path.text)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn show(action: &Action<'_>) -> String {
    let optional = |word: &Option<Word<'_>>| names(word.as_slice());
    match action {
        Action::Assert(formula) => tree(formula),
        Action::AssertAndInfer(formula) => format!("Infer {}", tree(formula)),
        Action::Lookup(formula) => format!("Lookup {}", tree(formula)),
        Action::Why(formula) => format!("Why {}", tree(formula)),
        Action::Ask(question) => show_question(question),
        Action::Expect { count, question, .. } => format!("Expect {count:?} {}", tree(&question.formula)),
        Action::Load { path, show_answers } => format!("Load {} {show_answers}", path.text),
        Action::LoadLibrary(name) => format!("Library {}", name.text),
        Action::LoadFacts(LoadFacts { predicate, columns, path, clauses }) => {
            let column = |column: &Column<'_>| match column {
                Column::RowNumber => "<row>".to_owned(),
                Column::Named { name, kind, .. } => format!("{}{}", name.text, if kind.is_some() { "$" } else { "" }),
            };
            let clauses: String = clauses.iter().flat_map(|word| [" ", &word.text]).collect();
            let columns = columns.as_ref().map(|columns| columns.iter().map(column).collect::<Vec<_>>().join(","));
            format!("Facts {} {columns:?} {}{clauses}", predicate.text, path.text)
        }
        Action::Keep { predicate, greatest } => format!("Keep {} {greatest}", predicate.text),
        Action::Plugin { word, arguments } => format!("Plugin {} {}", word.text, list(arguments)),
        Action::Context(ContextAction::Define { name, hypotheses }) => {
            format!("Define {} {}", name.text, list(hypotheses))
        }
        Action::Context(ContextAction::SetDefault(name)) => format!("Default {}", name.text),
        Action::Context(ContextAction::Add { name, hypotheses }) => format!("Add {} {}", name.text, list(hypotheses)),
        Action::Context(ContextAction::Remove { name, patterns }) => {
            format!("Remove {} {}", optional(name), list(patterns))
        }
        Action::Context(ContextAction::Describe(name)) => format!("Describe({})", optional(name)),
        Action::Listing(Listing::Asserted(name)) => format!("Asserted({})", optional(name)),
        Action::Listing(Listing::BeliefsAbout(terms)) => format!("About {}", list(terms)),
        other => format!("{other:?}"),
    }
}

fn plugins() -> [PluginCommand; 3] {
    ["greet", "load-data", "define-data"].map(|word| PluginCommand { word: word.into(), usage: "TERM...".into() })
}

/// The statements of `text`, joined by ` | `.
fn parsed(text: &str) -> Result<String> {
    let plugins = plugins();
    let source = Source::new("test.snlog", text);
    let shown = statements(&source, &plugins, &Default::default()).map(|statement| Ok(show(&statement?.action)));
    Ok(shown.collect::<Result<Vec<_>>>()?.join(" | "))
}

#[track_caller]
fn assert_trees(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(parsed(text).unwrap(), *expected, "in {text:?}");
    }
}
