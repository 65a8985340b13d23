//! Clauses that do without some values, and so hold wherever the whole clause could.

use hashbrown::HashMap;

use crate::compile::ir::{
    Atom, CallKind, Clause, Literal, Pattern, PredicateId, Var, Vars, call_kind, surely_bound, vars_of,
};
use crate::term::TermId;

/// What stands in a column whose values are left out.
pub(super) const LEFT_OUT: Pattern = Pattern::Const(TermId(0));

/// For each of some predicates, whether each of its columns is left out. The others are its *key*.
pub(super) type Masks = HashMap<PredicateId, Vec<bool>>;

/// The arguments of a row's key. If they are too few, the rest are left out.
pub(super) fn masked(args: &[Pattern], mask: &[bool]) -> Vec<Pattern> {
    let key = |(position, &is_left_out): (usize, &bool)| args.get(position).filter(|_| !is_left_out).cloned();
    mask.iter().enumerate().map(|column| key(column).unwrap_or(LEFT_OUT)).collect()
}

/// A body in the making, some of whose variables have lost what gave them values.
#[derive(Default)]
pub(super) struct Loosened {
    /// The atoms that bind their variables, whatever else is known.
    firm: Vec<Literal>,
    others: Vec<Literal>,
    lost: Vars,
}

impl Loosened {
    pub fn keep(&mut self, literal: Literal) {
        self.others.push(literal);
    }

    /// Keeps an atom that needs no value to be given.
    pub fn keep_firm(&mut self, atom: Atom) {
        self.firm.push(Literal::Atom(atom));
    }

    /// Keeps the key of an atom's row, as a row of `relation`.
    pub fn keep_key(&mut self, relation: PredicateId, args: &[Pattern], mask: &[bool]) {
        self.lose(args.iter().zip(mask).filter(|&(_, &is_left_out)| is_left_out).map(|(arg, _)| arg));
        self.keep_firm(Atom { relation, args: masked(args, mask) });
    }

    pub fn lose<'p>(&mut self, patterns: impl IntoIterator<Item = &'p Pattern>) {
        self.lost.extend(vars_of(patterns));
    }

    /// The body without the literals that need a lost value, and all the variables that are lost with them.
    pub fn finish(self) -> (Vec<Literal>, Vars) {
        let Self { firm, mut others, lost } = self;
        let mut lost = &lost - &firm.iter().flat_map(Literal::vars).collect();
        while let Some(position) = others.iter().position(|literal| !literal.vars().is_disjoint(&lost)) {
            let dropped = others.remove(position);
            let rest = others.iter().filter(|literal| literal.vars().is_disjoint(&lost));
            let known = surely_bound(&Vec::from_iter(firm.iter().chain(rest).cloned()), Vars::new());
            lost.extend(results(&dropped, &(&known | &lost)));
        }
        ([firm, others].concat(), lost)
    }
}

/// The variables that a literal would have given values to. Any other is given by the question.
fn results(literal: &Literal, known: &Vars) -> Vars {
    let open = &literal.vars() - known;
    match literal {
        Literal::Atom(_) => open,
        Literal::Fold { result, .. } => &vars_of([result]) & &open,
        Literal::Call { args, .. } => {
            let is_computed = |var: &Var| {
                let others = &literal.vars() - &Vars::from([*var]);
                open.contains(var) && call_kind(literal, &others).is_some_and(|kind| kind != CallKind::Test)
            };
            args.iter().rev().flat_map(|arg| vars_of([arg])).find(is_computed).into_iter().collect()
        }
        _ => Vars::new(),
    }
}

/// Leaves out each column in which `atom` has a lost variable. Returns whether any is new.
pub(super) fn leave_out_lost(atom: &Atom, lost: &Vars, mask: &mut [bool]) -> bool {
    let mut has_grown = false;
    for (arg, is_left_out) in atom.args.iter().zip(mask) {
        if !*is_left_out && !vars_of([arg]).is_disjoint(lost) {
            *is_left_out = true;
            has_grown = true;
        }
    }
    has_grown
}

/// The atom for any row that starts with `key`.
pub(super) fn any_row(key: &Atom, arity: usize, clause: &mut Clause) -> Atom {
    let mut atom = key.clone();
    atom.args.resize_with(arity, || clause.fresh_var().into());
    atom
}
