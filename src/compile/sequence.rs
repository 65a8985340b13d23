//! The order in which a clause's antecedents pass values to each other.
//!
//! This order decides what is demanded of derived predicates and procedures. Joins among rows that
//! are already there get their order later, from real sizes.

use hashbrown::HashMap;

use super::clause::{Atom, Clause, Literal};
use super::modes;
use super::pattern::{Pattern, Var, Vars, vars_of};
use super::predicate::Name;
use super::shape::{Leaves, Shape};
use super::study::{GoalKey, Oracle};
use super::subgoal::{Known, Source, Subgoal};
use crate::diagnostic::Error;
use crate::procedure::Binding;
use crate::term::TermId;

#[derive(Clone)]
pub(super) struct Sequence {
    pub clause: Clause,
    pub leaves: Leaves,
    pub steps: Vec<Step>,
    pub ending: Ending,
    /// Whether every step had all that it needs, so that the answers are finite and complete.
    pub strict: bool,
}

#[derive(Clone)]
pub(super) enum Step {
    /// A literal that needs nothing derived for it.
    Direct(Literal),
    Derived(Literal, Subgoal),
    /// A call that goes through a table, with the arguments to request.
    Requested(Literal, Vec<Pattern>),
}

impl Step {
    pub fn literal(&self) -> &Literal {
        let (Self::Direct(literal) | Self::Derived(literal, _) | Self::Requested(literal, _)) = self;
        literal
    }
}

#[derive(Clone)]
pub(super) enum Ending {
    Derive,
    Drop,
    /// An error, if the steps so far have any solution.
    Refuse(Error),
}

/// What to place next, best first. What may fail or never end comes late, when most is known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Filter,
    Function,
    Facts,
    Benign,
    Unbounded,
    FallibleTest,
    Fallible,
    UnlinkedFacts,
    UnlinkedBenign,
    /// An antecedent that is still to come would bind more of its arguments.
    Premature,
    UnlinkedUnbounded,
    UnlinkedFallible,
    LastResort,
}

struct Sequencer<'s, 'a> {
    known: Known<'s>,
    rest: Vec<Literal>,
    steps: Vec<Step>,
    clause: Clause,
    oracle: &'s mut Oracle<'a>,
}

/// Orders one instance of a clause for `goal`. Its antecedents were written `written` levels deep.
pub(super) fn sequence(
    mut clause: Clause,
    mut leaves: Leaves,
    goal: &GoalKey,
    written: usize,
    oracle: &mut Oracle<'_>,
) -> Sequence {
    let (bound, mut sources) = (vars_of(&leaves.bound), HashMap::new());
    for arg in &clause.head.args {
        arg.visit_vars(0, &mut |var, depth| {
            if bound.contains(&var) {
                sources.insert(var, Source::Recursion(depth));
            }
        });
    }
    let depth_limit = goal.shapes.iter().map(Shape::depth).fold(written, usize::max);
    let is_parameter = |var: &Var| clause.origin.names.get(var.0).is_some_and(|name| name.is_negated());
    let is_few = oracle.context.predicates[goal.predicate].is_question
        || bound.iter().all(is_parameter) && leaves.bound.iter().all(|leaf| !leaf.is_ground());
    let (fixed, demanded) = (if is_few { bound.clone() } else { Vars::new() }, bound.clone());
    let known = Known { goal, bound, fixed, demanded, derived: Vars::new(), sources, rows: 1, is_few, depth_limit };
    let rest = std::mem::take(&mut clause.body);
    let mut sequencer = Sequencer { known, rest, steps: Vec::new(), clause, oracle };

    let mut strict = true;
    while !sequencer.rest.is_empty() {
        if !sequencer.place_best() && !sequencer.place_ignoring(&leaves) && !sequencer.place_diagonal() {
            strict = false;
            if !sequencer.place_anyway() {
                break;
            }
        }
    }
    let Sequencer { known, rest, steps, clause, oracle } = sequencer;
    if oracle.context.predicates[goal.predicate].key.name == Name::Alternatives {
        // A row with holes says less than its instances do, so it must not answer a narrower goal.
        strict &= leaves.free.iter().all(|leaf| leaf.is_known(&known.bound));
        leaves.free.iter_mut().for_each(|leaf| *leaf = leaf.with_holes(&known.bound));
    }
    let ending = if rest.is_empty() && leaves.free.iter().all(|leaf| leaf.is_known(&known.bound)) {
        Ending::Derive
    } else if clause.optional {
        Ending::Drop
    } else {
        let blocked = rest.iter().find(|literal| matches!(literal, Literal::Call { .. })).or(rest.first());
        Ending::Refuse(modes::stuck(&clause, blocked, &known.bound, oracle.context.terms))
    };
    Sequence { strict: strict && matches!(ending, Ending::Derive), clause, leaves, steps, ending }
}

impl Sequencer<'_, '_> {
    fn place_best(&mut self) -> bool {
        let mut best: Option<((Rank, usize), usize, Step)> = None;
        for position in 0..self.rest.len() {
            let Some(rank) = self.rank(position).filter(|rank| best.as_ref().is_none_or(|(other, ..)| rank < other))
            else {
                continue;
            };
            if let Some(step) = self.step(position, &Vars::new()).filter(|step| self.is_feasible(step)) {
                best = Some((rank, position, step));
                if rank.0 == Rank::Filter {
                    break;
                }
            }
        }
        // A last resort may round, so its answers must not stand in for those of a narrower goal.
        best.filter(|((rank, _), ..)| *rank != Rank::LastResort)
            .map(|(_, position, step)| self.place(position, step))
            .is_some()
    }

    /// Places an atom that has infinitely many rows, but only in variables that nothing else uses.
    fn place_ignoring(&mut self, leaves: &Leaves) -> bool {
        let mut uses: HashMap<Var, usize> = HashMap::new();
        for pattern in self.rest.iter().flat_map(Literal::patterns).chain(&leaves.free) {
            pattern.visit_vars(0, &mut |var, _| *uses.entry(var).or_default() += 1);
        }
        let ignored: Vars = uses.into_iter().filter(|&(_, count)| count == 1).map(|(var, _)| var).collect();
        let found = (0..self.rest.len()).find_map(|position| {
            let is_atom = matches!(self.rest[position], Literal::Atom(_));
            Some(position).zip(is_atom.then(|| self.step(position, &ignored))?.filter(|step| self.is_feasible(step)))
        });
        found.map(|(position, step)| self.place(position, step)).is_some()
    }

    /// Places an atom that has infinitely many rows, but not among those that repeat an argument as it does.
    fn place_diagonal(&mut self) -> bool {
        let found = (0..self.rest.len()).find_map(|position| {
            let Literal::Atom(Atom { args, .. }) = &self.rest[position] else { return None };
            let earlier = |at: usize| Some([args[..at].iter().position(|arg| *arg == args[at])?, at]);
            let equal: Vec<_> =
                (0..args.len()).filter(|&at| !args[at].is_known(&self.known.bound)).filter_map(earlier).collect();
            equal.first()?;
            let Step::Derived(literal, mut subgoal) = self.step(position, &Vars::new())? else { return None };
            subgoal.key.equal = equal;
            let is_kept = self.oracle.context.predicates.best(subgoal.key.predicate).is_some();
            (!is_kept && self.oracle.is_feasible(&subgoal.key)).then_some((position, Step::Derived(literal, subgoal)))
        });
        found.map(|(position, step)| self.place(position, step)).is_some()
    }

    /// Places a subgoal that may refuse or leave out some answers, or a last resort, or else lists a fold's groups from its rows.
    fn place_anyway(&mut self) -> bool {
        let ready = (0..self.rest.len()).filter_map(|position| Some((self.rank(position)?, position))).min();
        if let Some((_, position)) = ready {
            return self.step(position, &Vars::new()).map(|step| self.place(position, step)).is_some();
        }
        let Some(Literal::Fold { key, .. }) =
            self.rest.iter().find(|literal| matches!(literal, Literal::Fold { .. })).cloned()
        else {
            return false;
        };
        let rows = self.widened(&key);
        self.rest.push(Literal::Atom(rows));
        true
    }

    /// A key with fresh variables for its predicate's other arguments.
    fn widened(&mut self, key: &Atom) -> Atom {
        let mut atom = key.clone();
        atom.args
            .resize_with(self.oracle.context.predicates[key.relation].key.arity, || self.clause.fresh_var().into());
        atom
    }

    fn is_feasible(&mut self, step: &Step) -> bool {
        match step {
            Step::Derived(_, subgoal) => self.oracle.is_feasible(&subgoal.key),
            Step::Direct(_) | Step::Requested(..) => true,
        }
    }

    fn is_derived(&self, atom: &Atom) -> bool {
        let predicates = self.oracle.context.predicates;
        !predicates[atom.relation].clauses.is_empty() || predicates.best(atom.relation).is_some()
    }

    /// The rank of a literal that can be placed now, and its size to break ties.
    fn rank(&mut self, position: usize) -> Option<(Rank, usize)> {
        let (literal, bound) = (&self.rest[position], &self.known.bound);
        let all_known = |args: &[Pattern]| args.iter().all(|arg| arg.is_known(bound));
        let atom = match literal {
            Literal::Call { .. } => return self.rank_call(position).map(|rank| (rank, 0)),
            Literal::Differ(..) | Literal::Unify(..) => {
                return literal.vars().is_subset(bound).then_some((Rank::Filter, 0));
            }
            Literal::Absent(key) | Literal::Fold { key, .. } if !all_known(&key.args) => return None,
            Literal::Tally { except: Some(except), .. } if !all_known(except) => return None,
            _ => literal.atom()?,
        };
        let traits = self.oracle.analysis.of(atom.relation);
        let is_test = all_known(&atom.args);
        let linked = is_test || !vars_of(&atom.args).is_disjoint(bound);
        let narrowed = linked || atom.args.iter().any(Pattern::is_ground);
        let rank = if !self.is_derived(atom) {
            if is_test {
                Rank::Filter
            } else if narrowed {
                Rank::Facts
            } else {
                Rank::UnlinkedFacts
            }
        } else if self.oracle.is_benign(atom.relation) {
            if narrowed { Rank::Benign } else { Rank::UnlinkedBenign }
        } else {
            let inputs = atom.args[..atom.args.len().saturating_sub(1)].to_vec();
            match (narrowed, traits.may_fail) {
                (false, false) => Rank::UnlinkedUnbounded,
                (false, true) => Rank::UnlinkedFallible,
                (true, false) if linked => Rank::Unbounded,
                (true, true) if is_test => Rank::FallibleTest,
                _ if self.is_bound_later(&inputs, position) => Rank::Premature,
                (true, false) => Rank::Unbounded,
                (true, true) => Rank::Fallible,
            }
        };
        Some((rank, if linked { 0 } else { traits.facts }))
    }

    fn rank_call(&mut self, position: usize) -> Option<Rank> {
        let literal = self.rest[position].clone();
        let Literal::Call { attached, args, .. } = &literal else { return None };
        let signature = &attached.signature;
        let mode = &signature.modes[modes::call_mode(&literal, &self.known.bound)?];
        let is_test = args.iter().all(|arg| arg.is_known(&self.known.bound));
        let is_cheap = signature.never_fails && !signature.is_tabled();
        let wanted = if signature.never_fails { &args[..] } else { &args[..args.len().saturating_sub(1)] };
        Some(match (is_test, is_cheap) {
            (true, true) => Rank::Filter,
            (true, false) => Rank::FallibleTest,
            _ if mode.last_resort => Rank::LastResort,
            (false, true) if mode.single => Rank::Function,
            _ if !mode.single && self.is_bound_later(wanted, position) => Rank::Premature,
            (false, true) => Rank::Unbounded,
            (false, false) => Rank::Fallible,
        })
    }

    /// Whether a harmless atom other than the one at `position` would bind a variable of `patterns`.
    fn is_bound_later(&mut self, patterns: &[Pattern], position: usize) -> bool {
        let unbound: Vars = vars_of(patterns).difference(&self.known.bound).copied().collect();
        self.rest.iter().enumerate().any(|(other, literal)| match literal {
            Literal::Atom(atom) if other != position => {
                !vars_of(&atom.args).is_disjoint(&unbound) && self.oracle.is_benign(atom.relation)
            }
            _ => false,
        })
    }

    fn step(&mut self, position: usize, ignored: &Vars) -> Option<Step> {
        let literal = self.rest[position].clone();
        match (&literal, literal.atom()) {
            (Literal::Call { attached, args, denied, .. }, _) if attached.signature.is_tabled() => {
                let mode = &attached.signature.modes[modes::call_mode(&literal, &self.known.bound)?];
                let request = args.iter().zip(mode.bindings()).map(|(arg, binding)| match binding {
                    Binding::Computed if !denied => Pattern::Const(TermId::HOLE),
                    _ => arg.with_holes(&self.known.bound),
                });
                Some(Step::Requested(literal.clone(), request.collect()))
            }
            (_, Some(atom)) if self.is_derived(atom) => {
                let (atom, flat) = (self.widened(atom), !matches!(literal, Literal::Atom(_)));
                Some(Step::Derived(literal, self.known.subgoal(&atom, flat, ignored, self.oracle)))
            }
            _ => Some(Step::Direct(literal)),
        }
    }

    fn place(&mut self, position: usize, step: Step) {
        let literal = self.rest.remove(position);
        let (vars, known) = (literal.vars(), &mut self.known);
        let given: Vec<Var> = vars.intersection(&known.bound).copied().collect();
        let from_settled = given.iter().all(|var| known.sources.get(var) == Some(&Source::Settled));
        let own = self.oracle.analysis.of(known.goal.predicate).component;
        let predicate = literal.predicate().map(|id| (id, self.oracle.analysis.of(id)));
        if let Some((_, traits)) = predicate
            && given.is_empty()
            && !literal.patterns().into_iter().any(Pattern::is_ground)
        {
            known.rows = known.rows.max(traits.facts);
        }
        known.is_few &= self.steps.is_empty() && given.is_empty() && matches!(step, Step::Direct(Literal::Atom(_)));
        if matches!(step, Step::Derived(..)) {
            known.derived.extend(vars.difference(&known.bound));
        }
        let is_atom = matches!(literal, Literal::Atom(_) | Literal::Tally { .. });
        let (settles, recursive) = match predicate {
            Some((id, traits)) if is_atom => {
                let is_record = matches!(self.oracle.context.predicates[id].key.name, Name::Believed(_));
                let recursive = traits.component == own;
                (!recursive && (is_record || self.oracle.is_benign(id)), recursive)
            }
            _ => (false, false),
        };
        for pattern in literal.patterns() {
            pattern.visit_vars(0, &mut |var, depth| {
                if known.bound.insert(var) || settles {
                    let otherwise = if from_settled { Source::Settled } else { Source::Computed };
                    let source = if recursive { Source::Recursion(depth) } else { otherwise };
                    known.sources.insert(var, if settles { Source::Settled } else { source });
                }
            });
        }
        self.steps.push(step);
    }
}
