//! Clauses: one head, and a body whose literals all hold.

use std::sync::Arc;

use super::key::PredicateId;
use super::limit::Limit;
use super::pattern::{Pattern, Substitution, Var, Vars, fresh_var, substitute_all, vars_of};
use super::written::Written;
use crate::diagnostic::Site;
use crate::procedure::Attached;
use crate::term::{Fold, TermId};
use crate::tuning::Passes;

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
    /// Likewise, for those of the rows that lie within the `limits`. Only rules have this.
    RangeFold {
        key: Atom<R>,
        fold: Fold,
        result: Pattern,
        limits: Vec<Limit<Pattern>>,
        /// Whether the result is summed with others. A value that is no number is then the result, and so fails there.
        is_partial: bool,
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
            Self::Atom(atom)
            | Self::Absent(atom)
            | Self::Fold { key: atom, .. }
            | Self::RangeFold { key: atom, .. }
            | Self::Tally { key: atom, .. } => Some(atom),
            Self::Call { .. } | Self::Differ(..) | Self::Unify(..) => None,
        }
    }

    pub fn atom_mut(&mut self) -> Option<&mut Atom<R>> {
        match self {
            Self::Atom(atom)
            | Self::Absent(atom)
            | Self::Fold { key: atom, .. }
            | Self::RangeFold { key: atom, .. }
            | Self::Tally { key: atom, .. } => Some(atom),
            Self::Call { .. } | Self::Differ(..) | Self::Unify(..) => None,
        }
    }

    /// Whether it is a call that holds some of its arguments in order.
    pub fn compares(&self) -> bool {
        matches!(self, Self::Call { attached, .. } if !attached.signature.ascending.is_empty())
    }

    /// Whether it is a call that can be an error.
    pub fn may_fail(&self) -> bool {
        matches!(self, Self::Call { attached, .. } if !attached.signature.never_fails)
    }

    /// Whether more rows in the literal's relation could make it stop holding.
    pub fn needs_complete(&self) -> bool {
        matches!(self, Self::Absent(_) | Self::Fold { .. } | Self::RangeFold { .. })
    }

    pub fn patterns(&self) -> Vec<&Pattern> {
        match self {
            Self::Atom(Atom { args, .. }) | Self::Absent(Atom { args, .. }) | Self::Call { args, .. } => {
                args.iter().collect()
            }
            Self::Differ(left, right) => vec![left, right],
            Self::Unify(_, pattern) => vec![pattern],
            Self::Fold { key, result, .. } => key.args.iter().chain([result]).collect(),
            Self::RangeFold { key, limits, result, .. } => {
                key.args.iter().chain(limits.iter().map(|limit| &limit.value)).chain([result]).collect()
            }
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
            Self::RangeFold { key, limits, result, .. } => {
                key.args.iter_mut().chain(limits.iter_mut().map(|limit| &mut limit.value)).chain([result]).collect()
            }
            Self::Tally { key, except, .. } => key.args.iter_mut().chain(except.iter_mut().flatten()).collect(),
        }
    }

    /// For a fold, the variables that it needs values for.
    pub fn group(&self) -> Vars {
        let mut patterns = self.patterns();
        patterns.pop();
        vars_of(patterns)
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
    /// For an atom or a call: its predicate, its arguments, and whether it is denied.
    pub fn application(&self) -> Option<(PredicateId, &[Pattern], bool)> {
        match self {
            Self::Atom(atom) => Some((atom.relation, &atom.args, false)),
            Self::Call { predicate, args, denied, .. } => Some((*predicate, args, *denied)),
            _ => None,
        }
    }

    /// The predicate that the literal depends on.
    pub fn predicate(&self) -> Option<PredicateId> {
        match self {
            Self::Call { predicate, .. } => Some(*predicate),
            _ => self.atom().map(|atom| atom.relation),
        }
    }
}

/// The atoms that must hold, each with its position in the body.
pub(crate) fn atoms_of<R>(body: &[Literal<R>]) -> impl Iterator<Item = (usize, &Atom<R>)> + Clone {
    body.iter().enumerate().filter_map(|(position, literal)| match literal {
        Literal::Atom(atom) => Some((position, atom)),
        _ => None,
    })
}

/// The variables of the atoms that must hold, but for the one at `position`.
pub(crate) fn vars_of_other_atoms<R>(body: &[Literal<R>], position: usize) -> Vars {
    vars_of(atoms_of(body).filter(|&(other, _)| other != position).flat_map(|(_, atom)| &atom.args))
}

/// The statement that a clause came from, which its siblings share.
#[derive(Debug)]
pub(crate) struct Origin {
    pub site: Site,
    pub formula: TermId,
    /// Each variable's name: a symbol if the user gave it one.
    pub names: Vec<TermId>,
    pub written: Vec<Written>,
}

impl Origin {
    /// For a clause that no statement can take back.
    pub fn unstated(site: &Site) -> Arc<Self> {
        Arc::new(Self { site: site.clone(), formula: TermId::HOLE, names: Vec::new(), written: Vec::new() })
    }

    /// The comparison or the expression that a literal is a part of.
    pub fn written_as(&self, literal: &Literal) -> Option<&Written> {
        let (predicate, args, denied) = literal.application()?;
        let is_it = |own: &(PredicateId, Vec<Pattern>, bool)| own.0 == predicate && own.1 == args && own.2 == denied;
        self.written.iter().find(|written| written.literals.iter().any(is_it))
    }

    /// Whether a variable stands for a constant of a question, or of one of the statements that share the clause.
    pub fn is_parameter(&self, var: Var) -> bool {
        self.names.get(var.0).is_some_and(|name| name.is_negated())
    }

    /// Where statements share a clause, the variable that takes each of them. The parameters come right after it.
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
    /// The passes that have made it or changed it.
    pub passes: Passes,
}

impl Clause {
    pub fn new(head: Atom, body: Vec<Literal>, var_count: usize, origin: Arc<Origin>) -> Self {
        Self { head, body, var_count, origin, optional: false, passes: Passes::NONE }
    }

    pub fn fresh_var(&mut self) -> Var {
        fresh_var(&mut self.var_count)
    }

    /// The atoms that must hold, each with its position in the body.
    pub fn atoms(&self) -> impl Iterator<Item = (usize, &Atom)> + Clone {
        atoms_of(&self.body)
    }

    pub fn substitute(&mut self, substitution: &Substitution) {
        substitute_all(self.patterns_mut(), substitution);
    }

    pub fn patterns_mut(&mut self) -> impl Iterator<Item = &mut Pattern> {
        self.head.args.iter_mut().chain(self.body.iter_mut().flat_map(Literal::patterns_mut))
    }
}
