//! Leaves out of a recursion the columns that nobody looks at.
//!
//! For `Path(x,_)`, the clause `Path(x,z) :- Edge(x,y), Path(y,z)` needs only `Path(y,_)`, and
//! `Path(x,z) :- Path(x,y), Edge(y,z)` gives nothing new at all.

use hashbrown::HashSet;

use super::levels::SipsSource;
use crate::compile::analysis::Analysis;
use crate::compile::env::CompileEnv;
use crate::compile::ir::{
    AdornedPredicate, Adornment, Atom, Clause, Derivation, Layout, Literal, Pattern, Premise, SipsStep, Subgoal, Vars,
    lone_vars,
};
use crate::tuning::Pass;

pub(super) fn run(layout: &mut Layout, key: &AdornedPredicate, source: &mut dyn SipsSource, env: CompileEnv<'_>) {
    if key.count(&Adornment::Ignored) > 0 && source.is_materializable(key.predicate, env) {
        layout.derivations.retain(|derivation| !derivation.restates(key));
    }
    for derivation in &mut layout.derivations {
        let unused = unused_vars(derivation);
        let Premise::Clause(sips) = &mut derivation.premise else { continue };
        if unused.is_empty() || !sips.is_complete() {
            continue;
        }
        for step in &mut sips.steps {
            if let SipsStep::Derived(Literal::Atom(atom), subgoal) = step
                && pays(atom, &unused, source, env)
            {
                ignore(subgoal, atom, &unused);
            }
        }
    }
}

fn unused_vars(derivation: &Derivation) -> Vars {
    let columns = derivation.target.columns();
    let literals = derivation.premise.sips().into_iter().flat_map(|sips| sips.literals());
    let tables = derivation.tables.iter().flat_map(|(_, atom)| &atom.args);
    lone_vars(
        literals.flat_map(Literal::patterns).chain(tables).chain(derivation.demand.iter().flatten()).chain(&columns),
    )
}

fn ignore(subgoal: &mut Subgoal, atom: &Atom, unused: &Vars) {
    if !subgoal.key.equal.is_empty() {
        return;
    }
    for (adornment, arg) in subgoal.key.adornments.iter_mut().zip(&atom.args) {
        if arg.is_one_of(unused) {
            *adornment = Adornment::Ignored;
            subgoal.leaves.free.retain(|leaf| leaf != arg);
        }
    }
    subgoal.passes = subgoal.passes.with(Pass::Projection);
}

/// Whether an atom's rows can be had without the `unused` variables, and without ever deriving all of its recursion.
pub(super) fn pays(atom: &Atom, unused: &Vars, source: &mut dyn SipsSource, env: CompileEnv<'_>) -> bool {
    let mut survey = Survey { analysis: source.analysis(), env, seen: HashSet::new(), clauses: 0 };
    survey.pays(atom, unused) && source.is_materializable(atom.relation, env)
}

struct Survey<'a> {
    analysis: &'a Analysis,
    env: CompileEnv<'a>,
    /// The goals that pay, or are taken to while their clauses are looked at.
    seen: HashSet<AdornedPredicate>,
    /// How many clauses have been looked at.
    clauses: usize,
}

impl Survey<'_> {
    fn pays(&mut self, atom: &Atom, unused: &Vars) -> bool {
        let traits = self.analysis.of(atom.relation);
        if !traits.rests_on_recursion || traits.kept.is_some() || !atom.args.iter().any(|arg| arg.is_one_of(unused)) {
            return false;
        }
        let leaf = |arg: &Pattern| if arg.is_one_of(unused) { Adornment::Ignored } else { Adornment::Free };
        let key = AdornedPredicate::new(atom.relation, atom.args.iter().map(leaf).collect());
        if !self.seen.insert(key.clone()) {
            return true;
        }
        let clauses = &self.env.predicates[atom.relation].clauses;
        self.clauses += clauses.len();
        let pays = if self.clauses > self.env.thresholds.most_inlined_clauses {
            false
        } else if traits.is_recursive {
            clauses.iter().all(|clause| self.needs_no_full_rows(clause, &key))
        } else {
            clauses.iter().any(|clause| {
                let unused = unused_in(clause, &key);
                clause.atoms().any(|(_, atom)| self.pays(atom, &unused))
            })
        };
        if !pays {
            self.seen.remove(&key);
        }
        pays
    }

    fn needs_no_full_rows(&mut self, clause: &Clause, key: &AdornedPredicate) -> bool {
        let analysis = self.analysis;
        let is_own = |atom: &&Atom| analysis.of(atom.relation).scc == analysis.of(key.predicate).scc;
        let unused = unused_in(clause, key);
        clause.body.iter().any(|literal| key.is_restated_by(&clause.head, literal))
            || clause.body.iter().filter_map(Literal::atom).filter(is_own).all(|atom| self.pays(atom, &unused))
    }
}

fn unused_in(clause: &Clause, key: &AdornedPredicate) -> Vars {
    let wanted = clause.head.args.iter().zip(&key.adornments).filter(|(_, leaf)| **leaf != Adornment::Ignored);
    lone_vars(clause.body.iter().flat_map(Literal::patterns).chain(wanted.map(|(arg, _)| arg)))
}
