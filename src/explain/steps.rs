//! From the chosen justifications to the steps of a proof, with the helper predicates left out.

use hashbrown::{HashMap, HashSet};

use super::Explainer;
use super::draft::{DraftStep, ProofDraft, Reason};
use super::shortest::Chosen;
use crate::compile::Name;
use crate::diagnostic::{Code, Error, Result};
use crate::eval::{Claim, ClaimKind, JustificationGraph};
use crate::procedure::Basis;
use crate::term::TermId;

/// A claim's premises with the helpers' rows replaced by theirs, and any of those rows that a statement made.
#[derive(Default)]
struct Grounds {
    premises: Vec<usize>,
    stated: Option<usize>,
}

impl Grounds {
    fn of(start: usize, graph: &JustificationGraph, chosen: &[Option<Chosen>]) -> Self {
        let mut grounds = Self::default();
        let mut pending = vec![start];
        let mut seen = HashSet::new();
        while let Some(claim) = pending.pop() {
            let Some(choice) = chosen[claim] else { continue };
            if !seen.insert(claim) {
                continue;
            }
            if claim != start && graph.is_step[claim] {
                grounds.premises.push(claim);
                continue;
            }
            let justification = &graph.justifications[choice.justification];
            if !graph.is_step[claim] && graph.claims[claim].kind == ClaimKind::Holds && justification.rule.is_none() {
                grounds.stated = Some(claim);
            }
            let mut premises = justification.premises.clone();
            if justification.needed < premises.len() {
                premises.sort_by_key(|&premise| chosen[premise].map_or(usize::MAX, |chosen| chosen.rank));
                premises.truncate(justification.needed);
            }
            pending.extend(premises.into_iter().rev());
        }
        grounds
    }

    /// The grounds of each claim that the proofs of `roots` use.
    fn of_all(roots: &[usize], graph: &JustificationGraph, chosen: &[Option<Chosen>]) -> HashMap<usize, Self> {
        let mut used = HashMap::new();
        let mut pending = roots.to_vec();
        while let Some(claim) = pending.pop() {
            used.entry(claim).or_insert_with(|| {
                let grounds = Self::of(claim, graph, chosen);
                pending.extend(&grounds.premises);
                grounds
            });
        }
        used
    }

    /// The distinct steps of its premises, given the step of each claim.
    fn steps(&self, step_of: &HashMap<usize, usize>) -> Vec<usize> {
        let mut seen = HashSet::new();
        self.premises.iter().map(|premise| step_of[premise]).filter(|&step| seen.insert(step)).collect()
    }
}

impl Explainer<'_> {
    pub(super) fn steps(
        &mut self,
        graph: &JustificationGraph,
        chosen: &[Option<Chosen>],
        formulas: &[TermId],
        roots: &[usize],
    ) -> Result<ProofDraft> {
        if let Some(position) = roots.iter().position(|&root| chosen[root].is_none()) {
            let message = format!("{} is believed, but no proof of it was found", self.terms.get(formulas[position]));
            let hint =
                "it may rest on a value that `keep-min` or `keep-max` dropped, or on a procedure's faulty account";
            return Err(Error::new(Code::NO_PROOF, message).with_hint(hint));
        }
        let used = Grounds::of_all(roots, graph, chosen);
        let mut order: Vec<usize> = used.keys().copied().filter(|&claim| graph.is_step[claim]).collect();
        order.sort_unstable_by_key(|&claim| chosen[claim].map(|chosen| chosen.rank));

        let mut draft = ProofDraft::default();
        let mut step_of = HashMap::new();
        let mut by_formula = HashMap::new();
        for number in order {
            let claim = &graph.claims[number];
            let wff = self.grounder().formula_of(claim)?;
            let premises = used[&number].steps(&step_of);
            // A path of one link is that link.
            if let [only] = premises[..]
                && draft.steps[only].wff == wff
                && !graph.remarks.contains_key(&number)
            {
                step_of.insert(number, only);
                continue;
            }
            let rule = chosen[number].and_then(|chosen| graph.justifications[chosen.justification].rule);
            let stated = used[&number].stated.map(|row| &graph.claims[row]);
            let statement = self.statement_of(claim, wff, rule, stated);
            let reason = self.reason_for(claim.kind, wff, statement);
            // Two proofs in an account may reach one formula in different ways.
            let apart = (matches!(claim.kind, ClaimKind::Shown(_)) && !premises.is_empty()).then_some(number);
            let step = *by_formula
                .entry((wff, reason, apart, statement.filter(|_| reason == Reason::Draw)))
                .or_insert_with(|| {
                    let remarks = graph.remarks.get(&number).cloned().unwrap_or_default();
                    draft.steps.push(DraftStep { wff, reason, statement, premises, remarks });
                    draft.steps.len() - 1
                });
            step_of.insert(number, step);
        }

        for (&wff, &root) in formulas.iter().zip(roots) {
            let premises = if graph.is_step[root] { vec![step_of[&root]] } else { used[&root].steps(&step_of) };
            match premises[..] {
                [only] if draft.steps[only].wff == wff => draft.roots.push(only),
                _ => {
                    draft.roots.push(draft.steps.len());
                    draft.steps.push(DraftStep::from_premises(wff, Reason::Parts, premises));
                }
            }
        }
        Ok(draft)
    }

    fn reason_for(&self, kind: ClaimKind, wff: TermId, statement: Option<TermId>) -> Reason {
        match (kind, statement) {
            (ClaimKind::Holds, Some(statement)) if statement != wff && !self.terms.has_sets(statement) => Reason::Rule,
            (ClaimKind::Holds | ClaimKind::Tally { .. }, _) => Reason::Hypothesis,
            (ClaimKind::Call { .. } | ClaimKind::Comparison, _) => Reason::Procedure,
            (ClaimKind::Absent | ClaimKind::Shown(Basis::Unproven), _) => Reason::Unproven,
            (ClaimKind::Shown(Basis::Rule(_)), _) => Reason::Rule,
            (ClaimKind::Shown(Basis::Draw(_)), _) => Reason::Draw,
            (ClaimKind::Shown(Basis::Event), _) => Reason::Event,
            (ClaimKind::Shown(Basis::Intervention), _) => Reason::Intervention,
            (ClaimKind::Shown(Basis::Parts | Basis::Believed), _) => Reason::Parts,
            (ClaimKind::Fold | ClaimKind::Forall, _) => Reason::Fold,
        }
    }

    /// The statement behind a step. A row that a statement made, `stated`, names it.
    fn statement_of(&self, claim: &Claim, wff: TermId, rule: Option<TermId>, stated: Option<&Claim>) -> Option<TermId> {
        match claim.kind {
            ClaimKind::Holds => {}
            ClaimKind::Shown(Basis::Rule(statement) | Basis::Draw(statement)) => return Some(statement),
            _ => return None,
        }
        let name_of = |claim: &Claim| self.program.predicates[claim.predicate].key.name;
        if let Some(stated) = stated {
            return if name_of(stated) == Name::Helper { stated.row.first() } else { stated.row.last() }.copied();
        }
        if rule.is_some() {
            return rule;
        }
        let part = match name_of(claim) {
            Name::User(_) | Name::Links(_) => return None,
            Name::Sets(_) => self.terms.parts(*claim.row.last()?)?.1[0],
            _ => wff,
        };
        let statements = &self.program.statements;
        if statements.contains(part) {
            return Some(part);
        }
        statements.formulas().find(|&statement| self.terms.mentions(statement, part))
    }
}
