//! Clauses: one head, and a body whose literals all hold.

use std::sync::Arc;

use super::pattern::{Pattern, Var, Vars, vars_of};
use super::predicate::PredicateId;
use crate::diagnostic::Site;
use crate::procedure::Attached;
use crate::term::{Fold, TermId};

/// A relation, which is a predicate in a clause and a table in a rule, with its arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Atom<R = PredicateId> {
    pub relation: R,
    pub args: Vec<Pattern>,
}

#[derive(Clone)]
pub(crate) enum Literal<R = PredicateId> {
    Atom(Atom<R>),
    /// A procedure's true instances or, if `denied`, its false ones.
    Call {
        predicate: PredicateId,
        attached: Arc<Attached>,
        args: Vec<Pattern>,
        denied: bool,
    },
    Differ(Pattern, Pattern),
    /// The variable is the pattern's instance. Only rules have this.
    Unify(Var, Pattern),
    /// The complete relation lacks this row.
    Absent(Atom<R>),
    /// `result` folds the last column of the complete relation's rows that start with `key`.
    Fold {
        key: Atom<R>,
        fold: Fold,
        result: Pattern,
    },
    /// At least this many rows start with `key`, not counting the one that goes on with `except`.
    /// More rows can't undo that, so it needs no complete relation.
    Tally {
        key: Atom<R>,
        at_least: usize,
        except: Option<Vec<Pattern>>,
    },
}

impl<R: Copy> Literal<R> {
    /// The relation that the literal looks at, with the arguments that it gives.
    pub fn atom(&self) -> Option<&Atom<R>> {
        match self {
            Self::Atom(atom) | Self::Absent(atom) | Self::Fold { key: atom, .. } | Self::Tally { key: atom, .. } => {
                Some(atom)
            }
            Self::Call { .. } | Self::Differ(..) | Self::Unify(..) => None,
        }
    }

    pub fn atom_mut(&mut self) -> Option<&mut Atom<R>> {
        match self {
            Self::Atom(atom) | Self::Absent(atom) | Self::Fold { key: atom, .. } | Self::Tally { key: atom, .. } => {
                Some(atom)
            }
            Self::Call { .. } | Self::Differ(..) | Self::Unify(..) => None,
        }
    }

    /// Whether more rows in the literal's relation could make it stop holding.
    pub fn needs_complete(&self) -> bool {
        matches!(self, Self::Absent(_) | Self::Fold { .. })
    }

    pub fn patterns(&self) -> Vec<&Pattern> {
        match self {
            Self::Atom(Atom { args, .. }) | Self::Absent(Atom { args, .. }) | Self::Call { args, .. } => {
                args.iter().collect()
            }
            Self::Differ(left, right) => vec![left, right],
            Self::Unify(_, pattern) => vec![pattern],
            Self::Fold { key, result, .. } => key.args.iter().chain([result]).collect(),
            Self::Tally { key, except, .. } => key.args.iter().chain(except.iter().flatten()).collect(),
        }
    }

    pub fn patterns_mut(&mut self) -> Vec<&mut Pattern> {
        match self {
            Self::Atom(Atom { args, .. }) | Self::Absent(Atom { args, .. }) | Self::Call { args, .. } => {
                args.iter_mut().collect()
            }
            Self::Differ(left, right) => vec![left, right],
            Self::Unify(_, pattern) => vec![pattern],
            Self::Fold { key, result, .. } => key.args.iter_mut().chain([result]).collect(),
            Self::Tally { key, except, .. } => key.args.iter_mut().chain(except.iter_mut().flatten()).collect(),
        }
    }

    pub fn vars(&self) -> Vars {
        let mut vars = vars_of(self.patterns());
        if let Self::Unify(var, _) = self {
            vars.insert(*var);
        }
        vars
    }
}

impl Literal {
    /// The predicate that the literal depends on.
    pub fn predicate(&self) -> Option<PredicateId> {
        match self {
            Self::Call { predicate, .. } => Some(*predicate),
            _ => self.atom().map(|atom| atom.relation),
        }
    }
}

/// The statement that a clause came from, which its siblings share.
#[derive(Debug)]
pub(crate) struct Origin {
    pub site: Site,
    pub formula: TermId,
    /// Each variable's name: a symbol if the user gave it one.
    pub names: Vec<TermId>,
}

impl Origin {
    /// For a clause that no statement can take back.
    pub fn unstated(site: &Site) -> Self {
        Self { site: site.clone(), formula: TermId::HOLE, names: Vec::new() }
    }

    /// Whether a variable stands for a constant of a question, or of a family's member.
    pub fn is_parameter(&self, var: Var) -> bool {
        self.names.get(var.0).is_some_and(|name| name.is_negated())
    }

    /// For a family's clauses, the variable that takes each member. The parameters come right after it.
    pub fn member(&self) -> Option<Var> {
        (!self.is_parameter(Var(0)) && self.is_parameter(Var(1))).then_some(Var(0))
    }
}

#[derive(Clone)]
pub(crate) struct Clause {
    pub head: Atom,
    pub body: Vec<Literal>,
    /// The number of variables, which all count from 0.
    pub var_count: usize,
    pub origin: Arc<Origin>,
    /// Where its variables can't all be bound, the clause gives nothing and is no error.
    pub optional: bool,
}

impl Clause {
    pub fn fresh_var(&mut self) -> Var {
        self.var_count += 1;
        Var(self.var_count - 1)
    }

    pub fn patterns_mut(&mut self) -> impl Iterator<Item = &mut Pattern> {
        self.head.args.iter_mut().chain(self.body.iter_mut().flat_map(Literal::patterns_mut))
    }
}
