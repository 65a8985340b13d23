//! Puts a predicate's antecedents in the place of an atom, where its table would hide a better join.
//!
//! ```text
//! Close(s,t)  :- Diff(t,s,d), Less(d,3)       a formula would be asked about every pair, and give no range
//! Pair(x,y)   :- Works(x,k), Works(y,k)       a view of pairs has far more rows than `Pair(x,_)` needs
//! Try(y,c)    :- Cost(x,d), Road(x,y,w), ..   a step of a kept recursion would hold on to beaten values
//! ```

use super::levels::Unfolded;
use crate::compile::analysis::Scene;
use crate::compile::ir::{
    Atom, CallKind, Clause, Literal, Name, Pattern, PredicateId, Vars, call_kind, computable, linked_vars,
    surely_bound, vars_of,
};

/// One clause becomes at most this many, of at most this many literals, in at most this many steps.
const MOST_CLAUSES: usize = 4;
const MOST_LITERALS: usize = 20;
const MOST_STEPS: usize = 16;
/// Each of a formula's clauses repeats the join. Where the atoms have a key already, it may have only this many.
const MOST_KEYED_CLAUSES: usize = 2;
/// A formula may lie this deep inside others.
const MOST_NESTING: usize = 3;
/// A view that more atoms than this use is worth its table.
const MOST_USES: usize = 3;

pub(super) fn run(clause: &Clause, scene: Scene<'_>) -> Option<Unfolded> {
    let unfolder = Unfolder { scene, user: clause.head.relation };
    let (view, mut pending) = unfolder.step(clause)?;
    let mut unfolded = Unfolded { clauses: Vec::new(), views: vec![view] };
    while let Some(clause) = pending.pop() {
        let room = MOST_CLAUSES.saturating_sub(unfolded.clauses.len() + pending.len());
        match unfolder.step(&clause).filter(|(_, ways)| ways.len() <= room && unfolded.views.len() < MOST_STEPS) {
            Some((view, ways)) => {
                unfolded.views.push(view);
                pending.extend(ways);
            }
            None => unfolded.clauses.push(clause),
        }
    }
    unfolded.clauses.reverse();
    Some(unfolded)
}

struct Unfolder<'a> {
    scene: Scene<'a>,
    user: PredicateId,
}

impl Unfolder<'_> {
    /// The first predicate that is worth unfolding, and the clauses that result.
    fn step(&self, clause: &Clause) -> Option<(PredicateId, Vec<Clause>)> {
        if clause.body.len() > MOST_LITERALS || !is_plain(clause) {
            return None;
        }
        clause.body.iter().enumerate().find_map(|(position, literal)| match literal {
            Literal::Atom(atom) if self.can_unfold(atom) && self.pays(clause, atom) => {
                Some((atom.relation, self.scene.unfold(clause, position)))
            }
            Literal::Absent(atom) if self.scene.predicates[atom.relation].clauses.len() == 1 => {
                let denial = self.scene.denied_comparison(clause, position)?;
                if !denial.patterns().into_iter().all(|arg| self.is_number(arg, clause)) {
                    return None;
                }
                let mut denying = clause.clone();
                denying.body[position] = denial;
                Some((atom.relation, vec![denying]))
            }
            _ => None,
        })
    }

    /// Whether a clause holds only where this is a number. Of two numbers, a comparison that is not proven is false.
    fn is_number(&self, arg: &Pattern, clause: &Clause) -> bool {
        if let Pattern::Const(id) = *arg {
            return self.scene.terms.get(id).as_number().is_some();
        }
        clause.body.iter().any(|literal| {
            matches!(literal, Literal::Call { attached, args, denied: false, .. }
                if attached.signature.takes_all_numbers && args.contains(arg))
        })
    }

    /// A call that may fail must be made for the same values with and without this pass.
    fn can_unfold(&self, atom: &Atom) -> bool {
        let Scene { predicates, analysis, terms } = self.scene;
        let predicate = &predicates[atom.relation];
        let is_flat = |atom: &Atom| atom.args.iter().all(|arg| arg.opened(terms).is_none());
        matches!(predicate.key.name, Name::User(_))
            && predicate.facts == 0
            && (1..=MOST_CLAUSES).contains(&predicate.clauses.len())
            && predicate.links.is_none()
            && predicates.best(atom.relation).is_none()
            && !analysis.of(atom.relation).may_fail
            && !analysis.of(atom.relation).rests_on_merged
            && is_flat(atom)
            && predicate.clauses.iter().all(|clause| is_plain(clause) && is_flat(&clause.head))
    }

    fn pays(&self, clause: &Clause, atom: &Atom) -> bool {
        if !self.scene.is_view(atom.relation) {
            self.is_kept_step(clause, atom.relation)
        } else if self.is_formula(atom.relation, MOST_NESTING) {
            self.ties_tables(clause, atom)
        } else {
            self.shrinks_pairs(clause, atom)
        }
    }

    /// Whether a formula relates the values of different atoms, or a fold's rows to its group. If not, its table hides
    /// no join, and spares calls where values repeat.
    fn ties_tables(&self, clause: &Clause, formula: &Atom) -> bool {
        let is_table = |literal: &&Literal| {
            matches!(literal, Literal::Atom(atom)
                if !self.scene.is_view(atom.relation) || !self.is_formula(atom.relation, MOST_NESTING))
        };
        let tables = clause.body.iter().filter(is_table);
        let tied = linked_vars(clause.body.iter().filter(|literal| !is_table(literal)), vars_of(&formula.args));
        let mut sources: Vars = tables.clone().flat_map(Literal::vars).collect();
        if self.scene.predicates[self.user].meaning.is_some() {
            sources.extend(vars_of(&clause.head.args));
        }
        let tied = &tied & &sources;
        let covers = |table: &Literal| {
            let is_many = self.scene.predicates[formula.relation].clauses.len() > MOST_KEYED_CLAUSES;
            tied.is_subset(&if is_many { linked_vars(tables.clone(), table.vars()) } else { table.vars() })
        };
        tables.clone().next().is_some() && !tables.clone().any(covers)
    }

    /// Whether a view only computes and tests, on values that it must be given.
    fn is_formula(&self, id: PredicateId, nesting: usize) -> bool {
        let clauses = &self.scene.predicates[id].clauses;
        let computes = |literal: &Literal| match literal {
            Literal::Atom(atom) => {
                nesting > 0 && self.scene.is_view(atom.relation) && self.is_formula(atom.relation, nesting - 1)
            }
            _ => !matches!(literal, Literal::Tally { .. } | Literal::Fold { .. }),
        };
        let needs_values = |clause: &Clause| {
            clause.atoms().next().is_some()
                || !vars_of(&clause.head.args).is_subset(&surely_bound(&clause.body, Vars::new()))
        };
        let searches = |clause: &Clause| {
            let known = computable(clause.body.iter(), vars_of(&clause.head.args));
            clause.body.iter().any(|literal| call_kind(literal, &known) == Some(CallKind::Generator))
        };
        clauses.len() <= MOST_CLAUSES
            && !clauses.iter().any(searches)
            && clauses.iter().flat_map(|clause| &clause.body).all(computes)
            && clauses.iter().any(needs_values)
    }

    /// Whether a clause only filters, projects or folds a view that pairs rows. It then costs no more than the view.
    fn shrinks_pairs(&self, clause: &Clause, atom: &Atom) -> bool {
        let Scene { predicates, analysis, .. } = self.scene;
        let traits = analysis.of(atom.relation);
        let definitions = &predicates[atom.relation].clauses;
        let own = vars_of(&atom.args);
        let is_folded = predicates[self.user].meaning.is_some();
        let shrinks = !own.is_subset(&vars_of(&clause.head.args))
            || clause.body.iter().any(|literal| literal.compares() && !literal.vars().is_disjoint(&own))
            || is_folded && definitions.iter().flat_map(|definition| &definition.body).any(Literal::compares);
        shrinks
            && !analysis.of(self.user).is_recursive
            && traits.is_bounded_and_total()
            && !traits.may_object
            && !traits.is_combinatorial
            && clause.atoms().all(|(_, other)| vars_of(&other.args).is_subset(&own))
            && definitions.iter().any(pairs_rows)
            && self.has_few_uses(atom.relation)
    }

    fn has_few_uses(&self, view: PredicateId) -> bool {
        let users = self.scene.analysis.users.of(view);
        let clauses = users.iter().flat_map(|&user| &self.scene.predicates[user].clauses);
        let mut uses = clauses.flat_map(|clause| &clause.body).filter(|literal| literal.predicate() == Some(view));
        uses.nth(MOST_USES).is_none()
    }

    /// Whether a predicate lies on the way from the kept one back to itself. Its table stays if it merges keys that
    /// the clause would go on to multiply.
    fn is_kept_step(&self, clause: &Clause, id: PredicateId) -> bool {
        let Scene { predicates, analysis, .. } = self.scene;
        let is_own = |id| analysis.of(id).scc == analysis.of(self.user).scc;
        let keeps_keys = |definition: &Clause| {
            let own = definition.atoms().filter(|(_, atom)| is_own(atom.relation));
            let keys = own.flat_map(|(_, atom)| atom.args.iter().rev().skip(1));
            vars_of(keys).is_subset(&vars_of(&definition.head.args))
        };
        predicates.best(self.user).is_some()
            && is_own(id)
            && predicates[id].dependencies().all(|used| used != id)
            && (clause.atoms().count() == 1 || predicates[id].clauses.iter().all(keeps_keys))
    }
}

fn is_plain(clause: &Clause) -> bool {
    !clause.optional
        && clause.origin.member().is_none()
        && !clause.body.iter().any(|literal| matches!(literal, Literal::Unify(..)))
}

/// Whether no one atom gives all of a clause's head.
fn pairs_rows(clause: &Clause) -> bool {
    let head = vars_of(&clause.head.args);
    clause.atoms().count() > 1
        && !clause.atoms().any(|(_, atom)| head.is_subset(&computable(clause.body.iter(), vars_of(&atom.args))))
}
