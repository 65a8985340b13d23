//! An independent check of every step of the engine's proofs, against the statements as they were written.

use std::collections::BTreeSet;

use belfrog::results::{Reason, Step};
use belfrog::{Answer, Answers, Form, Proof};

use super::check::{ask, fresh};
use super::generate::{Feature, Generator};
use super::replay::{Replay, readings};
use super::tally::{Most, Tally};
use super::{mixes, text};
use crate::naive::{Kind, Model, Name, STRANGERS, Statement, Term, TooLarge, is_procedure};
use crate::panel::Panel;

/// An engine's term as the naive evaluator has it.
fn naive(term: belfrog::Term<'_>) -> Term {
    if term.is_hole() || term.is_negated() {
        return if term.is_negated() { naive(!term).negated() } else { Kind::Wildcard.of([]) };
    }
    if let Some(number) = term.as_number() {
        return Term::number(&number.to_string()).unwrap();
    }
    let parts: Vec<Term> = term.parts().map(naive).collect();
    let binding = |others: usize, kind: &dyn Fn(Vec<Name>) -> Kind| {
        let (variables, rest) = parts.split_at(parts.len() - others);
        kind(variables.iter().map(|variable| variable.to_string().into()).collect()).of(rest.to_vec())
    };
    match term.form() {
        None if term.as_symbol() == Some("anything") => Term::symbol(STRANGERS[0]),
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

/// A question with its variables named as the engine has them, with no `?`.
fn unmarked(question: &Term) -> Term {
    let rename = |name: Name| (name.clone(), Term::variable(name.trim_start_matches('?')));
    question.instance(&question.free_variables().into_iter().map(rename).collect())
}

fn is_valid(step: Step<'_>, told: &[Statement], model: &Model) -> Result<bool, TooLarge> {
    let mut asserted = told.iter().filter_map(Statement::formula).map(Term::normal);
    let wff = naive(step.wff()).normal();
    let premises: Vec<Term> = step.premises().map(|premise| naive(premise.wff()).normal()).collect();
    let replay = Replay { premises: &premises, model };
    let holds = || model.confirms(&wff, &wff, &Default::default());
    if step.premises().any(|premise| premise.number() >= step.number()) {
        return Ok(false);
    }
    Ok(match (step.reason(), step.rule().map(|rule| naive(rule).normal())) {
        (Reason::Hypothesis, None) => {
            let states = |formula: Term| readings(&formula).contains(&wff);
            premises.is_empty() && step.site().is_some() && asserted.any(states)
        }
        (Reason::Rule, Some(rule)) => {
            step.site().is_some() && asserted.any(|formula| formula == rule) && replay.is_instance(&rule, &wff)?
        }
        (Reason::Procedure, None) => {
            premises.is_empty() && wff.predicate().is_some_and(|name| is_procedure(name)) && holds()?
        }
        (Reason::Unproven, None) => premises.is_empty() && wff.kind == Kind::Unproven && holds()?,
        (Reason::Fold, None) => replay.is_fold(&wff)? && holds()?,
        (Reason::Parts, None) => replay.settles(&wff)?,
        _ => false,
    })
}

/// Replays the proof of each answer to a question, and returns the sorts of step that it has.
/// `model` is the model of what the `panel` was `told`, and `script` is shown if a step is wrong.
pub fn replay_why(
    panel: &mut Panel,
    told: &[Statement],
    model: &Model,
    question: &Term,
    script: &str,
) -> Result<BTreeSet<String>, TooLarge> {
    let mut reasons = BTreeSet::new();
    // Modes may choose among proofs of one height, so each different one is replayed.
    let mut replayed = BTreeSet::new();
    let Ok(answers) = panel.ask(&format!("{question}?")) else { return Ok(reasons) };
    for (mode, kb) in panel.members() {
        let script = format!("; {mode}\n{script}");
        let proof = kb.why(&question.to_string()).unwrap_or_else(|error| panic!("{script}why {question}\n{error}"));
        if replayed.insert(proof.to_string()) {
            replay(&proof, &answers, told, model, question, &script)?;
            reasons.extend(proof.steps().map(|step| step.reason().to_string()));
        }
    }
    Ok(reasons)
}

fn replay(
    proof: &Proof,
    answers: &Answers,
    told: &[Statement],
    model: &Model,
    question: &Term,
    script: &str,
) -> Result<(), TooLarge> {
    let instance = |answer: Answer| {
        let bindings = answer.bindings().map(|(name, value)| (name.into(), naive(value).normal())).collect();
        let instance = unmarked(question).instance(&bindings);
        if answer.holds() { instance } else { instance.negated() }
    };
    let answered: Vec<Term> = answers.iter().map(instance).collect();
    let proved: Vec<Term> = proof.roots().map(|root| naive(root.wff()).normal()).collect();
    assert_eq!(proved.len(), answered.len(), "{script}why {question}\n{proof}");
    for (proved, answered) in proved.iter().zip(&answered) {
        assert!(proved == answered, "{script}why {question}\n{proof}it proves {proved} for {answered}");
    }
    for step in proof.steps() {
        assert!(is_valid(step, told, model)?, "{script}why {question}\n{proof}the step for {} is wrong", step.wff());
    }
    Ok(())
}

fn replay_all(features: &[Feature], most: Most) {
    let mut reasons = BTreeSet::new();
    let tally = Tally::of(6, |seed, tally| {
        let mut generator = Generator::new(seed, features);
        let program = generator.program();
        let questions = generator.questions(&Model::new(&program, program.len())?);
        let model = Model::new(&[&program[..], &questions].concat(), program.len())?;
        let (mut kb, script) = (fresh(&program), text(&program));
        for asked in &questions {
            let Statement::Ask(question, _) = asked else { continue };
            tally.count(&ask(&mut kb, question, true));
            reasons.extend(replay_why(&mut kb, &program, &model, question, &script)?);
        }
        Ok(())
    });
    tally.assert_within(most);
    let leaves = [(Feature::Arithmetic, "procedure"), (Feature::Unproven, "unproven"), (Feature::Folds, "fold")];
    let leaves = leaves.into_iter().filter(|(feature, _)| features.contains(feature)).map(|(_, reason)| reason);
    for reason in leaves.chain(["hypothesis", "rule"]) {
        assert!(reasons.contains(reason), "the proofs had only {reasons:?}");
    }
}

mixes! {
    replay_all;
    recursion, 0, 0: Functions NegatedArguments;
    closures, 0, 0: Closures;
    sets, 0, 0: Sets;
    arithmetic, 0, 0: Arithmetic Comparisons;
    connectives, 0, 0: Connectives WideConnectives;
    ground_connectives, 0, 0: Ground Connectives;
    formulas_as_data, 0, 0: Connectives ConnectivesAsData RulesAsData;
    coinciding_members, 0, 0: Connectives Coincidences;
    nexists, 0, 0: Nexists;
    uvbr, 0, 0: Uvbr Connectives;
    unproven, 0, 0: Unproven Comparisons;
    folds, 0, 1: Folds Comparisons MissingValues;
    unrestricted, 0, 8: Unrestricted;
    higher_order, 0, 0: PredicateVariables PropositionVariables;
    best_values, 0, 0: Closures KeepBest;
}
