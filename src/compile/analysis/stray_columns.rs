//! Where loaded text that passes for a number or a date may end up.

use hashbrown::HashSet;

use crate::compile::ir::{Clause, Flaw, Literal, Pattern, PredicateId, Predicates, Vars, computations, vars_of};
use crate::term::Fold;

/// The columns that such text may reach.
#[derive(Default)]
pub(crate) struct StrayColumns(HashSet<(Flaw, PredicateId, usize)>);

impl StrayColumns {
    /// Follows the text through an SCC's clauses, and returns whether any of them may meet it.
    pub fn extend(&mut self, members: &[PredicateId], predicates: &Predicates) -> bool {
        let mut may_meet = false;
        for flaw in predicates.flaws.present() {
            may_meet |= self.follow(flaw, members, predicates);
        }
        may_meet
    }

    fn follow(&mut self, flaw: Flaw, members: &[PredicateId], predicates: &Predicates) -> bool {
        for &id in members {
            let key = predicates[predicates.store_of(id)].key;
            let loaded =
                (0..key.arity).filter(|&column| predicates.flaws.strays(flaw).columns.contains(&(key, column)));
            self.0.extend(loaded.map(|column| (flaw, id, column)));
        }
        let clauses = || members.iter().flat_map(|&id| &predicates[id].clauses);
        loop {
            let before = self.0.len();
            for clause in clauses() {
                let suspects = self.suspects(flaw, clause);
                for (column, arg) in clause.head.args.iter().enumerate() {
                    if !vars_of([arg]).is_disjoint(&suspects) {
                        self.0.insert((flaw, clause.head.relation, column));
                    }
                }
            }
            if self.0.len() == before {
                break;
            }
        }
        let meets = |clause: &Clause| {
            let suspects = self.suspects(flaw, clause);
            clause.body.iter().any(|literal| {
                self.folds(flaw, literal, predicates) || !misled_vars(flaw, literal).is_disjoint(&suspects)
            })
        };
        clauses().any(meets)
            || members.iter().any(|&id| predicates.best(id).is_some() && self.has_last(flaw, id, predicates))
    }

    pub fn discard(&mut self, id: PredicateId, predicates: &Predicates) {
        for column in 0..predicates[id].key.arity {
            for flaw in Flaw::ALL {
                self.0.remove(&(flaw, id, column));
            }
        }
    }

    fn has_last(&self, flaw: Flaw, id: PredicateId, predicates: &Predicates) -> bool {
        predicates[id].key.arity.checked_sub(1).is_some_and(|last| self.0.contains(&(flaw, id, last)))
    }

    /// Whether a literal is a fold whose values may be such text. A count does not look at them.
    pub fn folds(&self, flaw: Flaw, literal: &Literal, predicates: &Predicates) -> bool {
        matches!(literal, Literal::Fold { key, fold, .. } if *fold != Fold::Count && self.has_last(flaw, key.relation, predicates))
    }

    /// The variables that may take such text: from a column, from the rule that asks, or as a call hands it on.
    pub fn suspects(&self, flaw: Flaw, clause: &Clause) -> Vars {
        let mut suspects = Vars::new();
        let mut supplied = Vars::new();
        for literal in &clause.body {
            match literal {
                Literal::Atom(atom) | Literal::Tally { key: atom, .. } => {
                    let columns =
                        (0..atom.args.len()).filter(|&column| self.0.contains(&(flaw, atom.relation, column)));
                    suspects.extend(vars_of(columns.map(|column| &atom.args[column])));
                    supplied.extend(literal.vars());
                }
                Literal::Fold { result, .. } => supplied.extend(vars_of([result])),
                Literal::Call { attached, args, .. } if flaw == Flaw::NoNumber => {
                    suspects
                        .extend(vars_of(attached.signature.cells.iter().filter_map(|&position| args.get(position))));
                }
                _ => {}
            }
        }
        for computation in computations(&clause.body, &Vars::new()) {
            supplied.extend(computation.outputs);
        }
        // A question's own constants were not loaded from anywhere.
        let head = vars_of(&clause.head.args);
        suspects.extend(head.iter().filter(|var| !supplied.contains(var) && !clause.origin.is_parameter(**var)));
        for computation in computations(&clause.body, &head) {
            let call = &clause.body[computation.position];
            if !(&call.vars() - &misled_vars(flaw, call)).is_disjoint(&suspects) {
                suspects.extend(computation.outputs);
            }
        }
        suspects
    }
}

/// The variables that a literal gives to a procedure which text with this flaw would mislead.
pub(crate) fn misled_vars(flaw: Flaw, literal: &Literal) -> Vars {
    let Literal::Call { attached, args, .. } = literal else { return Vars::new() };
    let signature = &attached.signature;
    let positions = match flaw {
        Flaw::NoNumber => &signature.numeric,
        // What takes text in place of numbers puts it in order.
        Flaw::NoDate if signature.accepts_text => &signature.numeric,
        Flaw::NoDate => &signature.dates,
    };
    let plain = |&position: &usize| if let Pattern::Var(var, false) = args[position] { Some(var) } else { None };
    positions.iter().filter_map(plain).collect()
}
