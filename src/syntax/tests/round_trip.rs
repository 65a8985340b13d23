//! What the printer writes, the parser reads back as the same term.

use fastrand::Rng;

use super::*;
use crate::term::spelling::{is_unprintable, reads_bare};
use crate::term::{Fold, Form, TermId, Terms};

const PIECES: &[&str] = &[
    "a", "Z", "v", "e", "E", "0", "1", "7", "-", "-", ".", ".", "_", "+", "/", " ", "\"", "\\", "n", "u{", "}", "(",
    ")", "?", ";", ">", "=>", "é", "\u{301}", "²", "東", "😀", "\n", "\r", "\t", "\0", "\u{1b}", "\u{85}", "\u{a0}",
    "\u{2028}", "\u{202e}", "\u{feff}", "wff", "and", "or", "all", "andor", "thresh", "nexists", "xor", "count",
    "limit",
];

fn random_text(random: &mut Rng) -> String {
    (0..random.usize(..4)).map(|_| PIECES[random.usize(..PIECES.len())]).collect()
}

fn random_term(terms: &mut Terms, random: &mut Rng, depth: usize) -> TermId {
    let some = |terms: &mut Terms, random: &mut Rng| -> Vec<_> {
        (0..random.usize(1..4)).map(|_| random_term(terms, random, depth - 1)).collect()
    };
    let variable = terms.variable("x").unwrap();
    let (form, parts) = match if depth == 0 { 0 } else { random.usize(..8) } {
        0 | 1 => return terms.text(&random_text(random)).unwrap().negated_if(random.usize(..5) == 0),
        2 | 3 => {
            let mut parts = vec![terms.text(&random_text(random)).unwrap()];
            let arguments = some(terms, random);
            match random.bool() {
                true => parts.extend(arguments),
                false => parts.push(terms.compound(Form::Set, &arguments).unwrap()),
            }
            (Form::Apply, parts)
        }
        4 => {
            let members = some(terms, random);
            let min = random.u32(..=members.len() as u32);
            (Form::AndOr { min, max: random.u32(min..=members.len() as u32) }, members)
        }
        5 => {
            let sides = [some(terms, random), some(terms, random)];
            let form = Form::Entails { needed: random.u32(1..=sides[0].len() as u32) };
            (form, sides.map(|side| terms.compound(Form::Group, &side).unwrap()).to_vec())
        }
        6 => (Form::All, vec![variable, some(terms, random)[0]]),
        _ => {
            let members = some(terms, random);
            let group = terms.compound(Form::Group, &members).unwrap();
            match random.bool() {
                true => (Form::Fold(Fold::ALL[random.usize(..6)]), vec![variable, group, members[0]]),
                false => (Form::Nexists { min: None, max: Some(2), total: None }, vec![variable, group, group]),
            }
        }
    };
    terms.compound(form, &parts).unwrap().negated_if(random.usize(..4) == 0)
}

/// The term that a formula stands for, if its quantifiers bind `x` alone and their bodies never use it.
fn intern(terms: &mut Terms, formula: &Formula<'_>) -> TermId {
    fn each(terms: &mut Terms, formulas: &[Formula<'_>]) -> Vec<TermId> {
        formulas.iter().map(|formula| intern(terms, formula)).collect()
    }
    fn group(terms: &mut Terms, formulas: &[Formula<'_>]) -> TermId {
        let members = each(terms, formulas);
        terms.compound(Form::Group, &members).unwrap()
    }
    let variable = terms.variable("x").unwrap();
    let (form, parts) = match &formula.kind {
        Kind::Name(text) => return terms.text(text).unwrap(),
        Kind::Quoted(text) => return terms.text(text).unwrap(),
        Kind::Number(number) => return terms.number(number).unwrap(),
        Kind::Not(inner) => return !intern(terms, inner),
        Kind::Apply(head, arguments) => (Form::Apply, [vec![intern(terms, head)], each(terms, arguments)].concat()),
        Kind::Set(members) => (Form::Set, each(terms, members)),
        &Kind::AndOr { min, max, ref members } | &Kind::Thresh { min, max, ref members } => {
            (Form::AndOr { min, max }, each(terms, members))
        }
        &Kind::Entails { needed, ref antecedents, ref consequents } => {
            (Form::Entails { needed }, vec![group(terms, antecedents), group(terms, consequents)])
        }
        Kind::All { body, .. } => (Form::All, vec![variable, intern(terms, body)]),
        &Kind::Nexists { min, max, total, ref restriction, ref counted, .. } => {
            (Form::Nexists { min, max, total }, vec![variable, group(terms, restriction), group(terms, counted)])
        }
        Kind::Fold { fold, conditions, result, .. } => {
            (Form::Fold(*fold), vec![variable, group(terms, conditions), intern(terms, result)])
        }
        other => panic!("{other:?} was never printed"),
    };
    terms.compound(form, &parts).unwrap().negated_if(matches!(formula.kind, Kind::Thresh { .. }))
}

#[test]
fn printed_terms_read_back() {
    let (mut terms, mut random) = (Terms::default(), Rng::with_seed(2));
    for _ in 0..10_000 {
        let term = random_term(&mut terms, &mut random, 3);
        let printed = terms.get(term).to_string();
        assert!(!printed.contains(is_unprintable), "{printed:?}");
        let source = Source::new("printed", format!("{printed}."));
        let read = intern(&mut terms, &question(&source, &Default::default()).unwrap().formula);
        assert!(read == term, "{printed} was read as {}", terms.get(read));
    }
}

#[test]
fn quotes_are_needed_wherever_they_are_printed() {
    let mut random = Rng::with_seed(3);
    for _ in 0..10_000 {
        let text = random_text(&mut random);
        for (is_head, arguments) in [(false, ""), (true, "(a)")] {
            let source = Source::new("bare", format!("{text}{arguments}"));
            let is_name = |formula: &Formula<'_>| matches!(formula.kind, Kind::Name(name) if name == text);
            let reads_back =
                question(&source, &Default::default()).is_ok_and(|question| match &question.formula.kind {
                    Kind::Apply(head, _) => is_name(head),
                    _ => is_name(&question.formula),
                });
            assert_eq!(reads_bare(&text, is_head), reads_back, "{text:?}{arguments}");
        }
    }
}
