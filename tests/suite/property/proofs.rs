//! An independent check of every step of the engine's proofs. The naive evaluator must get each
//! step's formula from that step's rule and premises alone.

use std::collections::BTreeSet;

use belfrog::{Form, Reason, Step};

use super::check::knowledge_base;
use super::generate::Feature::{self, *};
use super::generate::Generator;
use super::{seeds, text};
use crate::naive::{Kind, Model, Name, Statement, Term, TooLarge};

/// An engine's term as the naive evaluator has it.
fn naive(term: belfrog::Term<'_>) -> Term {
    if term.is_hole() || term.is_negated() {
        return if term.is_negated() { naive(!term).negated() } else { Kind::Wildcard.of([]) };
    }
    if let Some(number) = term.as_number().map(|number| number.to_string()) {
        let scale = number.split_once('.').map_or(0, |(_, fraction)| fraction.len() as u32);
        return Term::decimal(number.replace('.', "").parse().unwrap(), scale);
    }
    let parts: Vec<Term> = term.parts().map(naive).collect();
    let binding = |others: usize, kind: &dyn Fn(Vec<Name>) -> Kind| {
        let (variables, rest) = parts.split_at(parts.len() - others);
        kind(variables.iter().map(|variable| variable.to_string().into()).collect()).of(rest.to_vec())
    };
    match term.form() {
        None => Term::symbol(term.as_symbol().unwrap()),
        Some(Form::Apply) if parts[0] == Term::symbol("unproven") => Kind::Unproven.of(parts[1..].to_vec()),
        Some(Form::Apply) => Kind::Apply.of(parts),
        Some(Form::Set) => Kind::Set.of(parts),
        Some(Form::Group) => Kind::Group.of(parts),
        Some(Form::AndOr { min, max }) => Kind::AndOr(min as usize, max as usize).of(parts),
        Some(Form::Entails { needed }) => Kind::Entails(needed as usize).of(parts),
        Some(Form::All) => binding(1, &Kind::All),
        Some(Form::Nexists { min, max, total }) => {
            let mut nexists =
                binding(2, &|names| Kind::Nexists([min, max, total].map(|bound| Some(bound? as usize)), names));
            let count = nexists.parts[1].parts.len();
            let property = std::mem::take(&mut nexists.parts[1].parts);
            nexists.parts[1] = if count == 1 { property[0].clone() } else { Kind::AndOr(count, count).of(property) };
            nexists
        }
        Some(Form::Fold(fold)) => binding(2, &|names| Kind::Fold(fold.name(), names)),
        Some(_) => Term::variable(&parts[0].to_string()),
    }
}

/// The premises that can be told as facts. A fold is told as the rows that it ranges over.
fn given(step: Step<'_>, told: &mut Vec<Statement>) {
    for premise in step.premises() {
        assert!(premise.number() < step.number(), "a proof goes round in a circle");
        match premise.reason() {
            Reason::Fold => given(premise, told),
            Reason::Procedure | Reason::Unproven => {}
            _ => told.push(Statement::Assert(0, naive(premise.wff()))),
        }
    }
}

fn is_valid(step: Step<'_>, program: &[Statement], whole: &Model) -> Result<bool, TooLarge> {
    let is_asserted = |formula: belfrog::Term<'_>| {
        let formula = naive(formula).normal();
        program.iter().any(|statement| matches!(statement, Statement::Assert(_, other) if other.normal() == formula))
    };
    let wff = naive(step.wff());
    let mut told: Vec<Statement> = program.iter().filter(|statement| **statement == Statement::Uvbr).cloned().collect();
    given(step, &mut told);
    told.extend(step.rule().map(|rule| Statement::Assert(1, naive(rule))));
    let count = told.len();
    told.push(Statement::Ask(wff.clone(), false));
    let follows = || Ok(!Model::new(&told, count)?.answers(&wff)?.is_empty());
    let holds = !whole.answers(&wff)?.is_empty();
    Ok(match step.reason() {
        Reason::Hypothesis => is_asserted(step.wff()) && step.premises().len() == 0 && step.site().is_some(),
        Reason::Rule => step.rule().is_some_and(is_asserted) && step.site().is_some() && follows()?,
        Reason::Procedure | Reason::Unproven => holds,
        _ => holds && follows()?,
    })
}

/// Returns the sorts of step that were checked.
fn try_seed(seed: u64, features: &[Feature]) -> Result<BTreeSet<String>, TooLarge> {
    let mut generator = Generator::new(seed, features);
    let program = generator.program();
    let questions = generator.questions(&Model::new(&program, program.len())?);
    let whole = Model::new(&[&program[..], &questions].concat(), program.len())?;
    let (mut kb, mut reasons) = (knowledge_base(1), BTreeSet::new());
    kb.tell(&text(&program)).unwrap();
    for asked in generator.rng.choose_multiple(&questions, 8) {
        let Statement::Ask(question, _) = asked else { continue };
        let Ok(answers) = kb.ask(&format!("{question}?")) else { continue };
        let context = format!("seed {seed}\n{}why {question}", text(&program));
        let proof = kb.why(&question.to_string()).unwrap_or_else(|error| panic!("{context}\n{error}"));
        assert_eq!(proof.roots().len(), answers.len(), "{context}\n{proof}");
        for step in proof.steps() {
            assert!(is_valid(step, &program, &whole)?, "{context}\n{proof}the step for {} is wrong", step.wff());
            reasons.insert(step.reason().to_string());
        }
    }
    Ok(reasons)
}

macro_rules! proofs {
    ($($name:ident, $reason:literal: $($feature:ident)*;)*) => {$(
        #[test]
        fn $name() {
            let reasons: BTreeSet<_> = seeds(6).filter_map(|seed| try_seed(seed, &[$($feature),*]).ok()).flatten().collect();
            assert!(reasons.contains($reason), "the proofs had only {reasons:?}");
        }
    )*};
}

proofs! {
    recursion, "rule": Functions NegatedArguments;
    closures, "rule": Closures;
    arithmetic, "procedure": Arithmetic Comparisons;
    connectives, "rule": Connectives WideConnectives;
    ground_connectives, "rule": Ground Connectives;
    nexists, "rule": Nexists;
    unproven, "unproven": Unproven;
    folds, "fold": Folds;
    unrestricted, "rule": Unrestricted;
    higher_order, "rule": PredicateVariables PropositionVariables;
}
