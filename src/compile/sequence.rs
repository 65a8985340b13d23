//! The order in which a clause's antecedents pass values to each other.
//!
//! This order decides what is demanded of derived predicates and procedures. Joins among rows that
//! are already there get their order later, from real sizes.

mod fallback;

use hashbrown::HashMap;

use super::clause::{Atom, Clause, Literal};
use super::modes;
use super::objection::Objection;
use super::pattern::{Pattern, Var, Vars, vars_of};
use super::predicate::Name;
use super::refusal::Refusal;
use super::shape::{Adornment, Leaves};
use super::study::{AdornedPredicate, Oracle, Safety};
use super::subgoal::{Known, Source, Subgoal};
use crate::procedure::Binding;
use crate::term::TermId;

#[derive(Clone)]
pub(super) struct Sequence {
    pub clause: Clause,
    pub leaves: Leaves,
    pub steps: Vec<Step>,
    pub ending: Ending,
    /// A sequence that only looks for an error has none.
    pub safety: Option<Safety>,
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
    /// The steps make their demands, which may be errors, and derive nothing.
    Ask,
    /// An error, if the steps so far have any solution.
    Refuse(Refusal),
    /// Likewise, but for a solution whose head is derived anyway.
    RefuseUnlessDerived(Refusal),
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

/// A clause that is fitted to a goal's shapes.
#[derive(Clone)]
pub(super) struct Instance<'g> {
    pub clause: Clause,
    pub leaves: Leaves,
    pub goal: &'g AdornedPredicate,
    /// How many levels deep its antecedents were written.
    pub written: usize,
}

impl Instance<'_> {
    /// The clause's order. It has several where each lists some of the answers.
    pub fn sequences(self, oracle: &mut Oracle<'_>) -> Vec<Sequence> {
        let (mut sequences, mut counts) = (Vec::new(), Vars::new());
        Sequencer::new(self.clone(), oracle).run(&mut sequences, &mut counts);
        for variant in self.for_empty_groups(&counts, oracle.scene()) {
            let first = sequences.len();
            Sequencer::new(variant, oracle).run(&mut sequences, &mut Vars::new());
            for sequence in &mut sequences[first..] {
                sequence.safety = None;
                if matches!(sequence.ending, Ending::Derive) {
                    sequence.ending = Ending::Ask;
                }
            }
        }
        sequences
    }

    /// The orders for an instance of an objection's clause, unless its evidence can't be had.
    pub fn objecting(self, objection: &Objection, oracle: &mut Oracle<'_>) -> Vec<Sequence> {
        let witness = self.clause.body.last().map_or(Vec::new(), Literal::patterns).into_iter().cloned().collect();
        let refusal = Refusal { witness, describe: objection.describe.clone() };
        let (mut sequencer, mut sequences) = (Sequencer::new(self, oracle), Vec::new());
        let ending =
            if objection.unless_derived { Ending::RefuseUnlessDerived(refusal) } else { Ending::Refuse(refusal) };
        sequencer.draft.objection = Some((objection.evidence, ending));
        sequencer.run(&mut sequences, &mut Vars::new());
        sequences
    }
}

/// A sequence in the making.
#[derive(Clone)]
struct Draft {
    rest: Vec<Literal>,
    steps: Vec<Step>,
    clause: Clause,
    leaves: Leaves,
    safety: Safety,
    /// For an objection: how many of the last literals in `rest` are its evidence, and how it ends.
    objection: Option<(usize, Ending)>,
}

struct Sequencer<'s, 'a> {
    known: Known<'s>,
    draft: Draft,
    oracle: &'s mut Oracle<'a>,
}

impl<'s, 'a> Sequencer<'s, 'a> {
    fn new(instance: Instance<'s>, oracle: &'s mut Oracle<'a>) -> Self {
        let Instance { mut clause, leaves, goal, written } = instance;
        let (bound, mut sources) = (vars_of(&leaves.bound), HashMap::new());
        for arg in &clause.head.args {
            arg.visit_vars(0, &mut |var, depth| {
                if bound.contains(&var) {
                    sources.insert(var, Source::Recursion(depth));
                }
            });
        }
        let depth_limit = goal.shapes.iter().map(Adornment::depth).fold(written, usize::max);
        let is_few = oracle.context.predicates[goal.predicate].is_question
            || bound.iter().all(|&var| clause.origin.is_parameter(var))
                && leaves.bound.iter().all(|leaf| !leaf.is_ground());
        let (fixed, demanded, derived) = (if is_few { bound.clone() } else { Vars::new() }, bound.clone(), Vars::new());
        let statement = clause.origin.formula;
        let known = Known { goal, statement, bound, fixed, demanded, derived, sources, rows: 1, is_few, depth_limit };
        let rest = std::mem::take(&mut clause.body);
        let draft = Draft { rest, steps: Vec::new(), clause, leaves, safety: Safety::Complete, objection: None };
        Self { known, draft, oracle }
    }

    /// Adds the sequences that go on from here.
    fn run(mut self, sequences: &mut Vec<Sequence>, counts: &mut Vars) {
        while !self.draft.rest.is_empty() {
            let is_placed = self.place_best()
                || !self.has_evidence()
                    && (self.place_ignoring() || self.place_diagonal() || self.fall_back(sequences, counts));
            if !is_placed {
                break;
            }
        }
        sequences.extend(self.finish());
    }

    /// Whether this is an objection that needs no more, though more may narrow it down.
    fn has_evidence(&self) -> bool {
        matches!(self.draft.objection, Some((0, _)))
    }

    fn finish(self) -> Option<Sequence> {
        let (Draft { rest, steps, clause, mut leaves, mut safety, objection }, bound) = (self.draft, &self.known.bound);
        let has_head = |leaves: &Leaves| leaves.free.iter().all(|leaf| leaf.is_known(bound));
        if let Some((evidence, ending)) = objection {
            let ending = match ending {
                Ending::RefuseUnlessDerived(refusal) if !has_head(&leaves) => Ending::Refuse(refusal),
                ending => ending,
            };
            return (evidence == 0).then_some(Sequence { safety: None, clause, leaves, steps, ending });
        }
        if self.oracle.context.predicates[self.known.goal.predicate].key.name == Name::Alternatives
            && !has_head(&leaves)
        {
            // A row with holes says less than its instances do, so it must not answer a narrower goal.
            safety = safety.max(Safety::Partial);
            leaves.free.iter_mut().for_each(|leaf| *leaf = leaf.with_holes(bound));
        }
        let (ending, least) = if rest.is_empty() && has_head(&leaves) {
            (Ending::Derive, Safety::Complete)
        } else if clause.optional {
            (Ending::Drop, Safety::Partial)
        } else {
            let fold = rest.iter().find(|literal| fallback::counts_nothing(literal));
            let blocked = fold.or(rest.iter().find(|literal| matches!(literal, Literal::Call { .. }))).or(rest.first());
            (Ending::Refuse(modes::stuck(&clause, blocked, bound, self.oracle.context.terms).into()), Safety::Refused)
        };
        Some(Sequence { safety: Some(safety.max(least)), clause, leaves, steps, ending })
    }

    fn place_best(&mut self) -> bool {
        let mut best: Option<((Rank, usize), usize, Step)> = None;
        for position in 0..self.draft.rest.len() {
            let Some(rank) = self.rank(position).filter(|rank| best.as_ref().is_none_or(|(other, ..)| rank < other))
            else {
                continue;
            };
            if let Some(step) = self.step(position, &Vars::new()).filter(|step| self.is_safe(step)) {
                best = Some((rank, position, step));
                if rank.0 == Rank::Filter {
                    break;
                }
            }
        }
        // A last resort may miss answers, so its own must not stand in for those of a narrower goal.
        let too_far = if self.has_evidence() { Rank::Premature } else { Rank::LastResort };
        best.filter(|((rank, _), ..)| *rank < too_far).map(|(_, position, step)| self.place(position, step)).is_some()
    }

    /// Places an atom that has infinitely many rows, but only in variables that nothing else uses.
    fn place_ignoring(&mut self) -> bool {
        let mut uses: HashMap<Var, usize> = HashMap::new();
        for pattern in self.draft.rest.iter().flat_map(Literal::patterns).chain(&self.draft.leaves.free) {
            pattern.visit_vars(0, &mut |var, _| *uses.entry(var).or_default() += 1);
        }
        let ignored: Vars = uses.into_iter().filter(|&(_, count)| count == 1).map(|(var, _)| var).collect();
        let found = (0..self.draft.rest.len()).find_map(|position| {
            let is_atom = matches!(self.draft.rest[position], Literal::Atom(_));
            Some(position).zip(is_atom.then(|| self.step(position, &ignored))?.filter(|step| self.is_safe(step)))
        });
        found.map(|(position, step)| self.place(position, step)).is_some()
    }

    /// Places an atom that has infinitely many rows, but not among those that repeat an argument as it does.
    fn place_diagonal(&mut self) -> bool {
        let found = (0..self.draft.rest.len()).find_map(|position| {
            let Literal::Atom(Atom { args, .. }) = &self.draft.rest[position] else { return None };
            let earlier = |at: usize| Some([args[..at].iter().position(|arg| *arg == args[at])?, at]);
            let equal: Vec<_> =
                (0..args.len()).filter(|&at| !args[at].is_known(&self.known.bound)).filter_map(earlier).collect();
            equal.first()?;
            let Step::Derived(literal, mut subgoal) = self.step(position, &Vars::new())? else { return None };
            subgoal.key.equal = equal;
            let is_kept = self.oracle.context.predicates.best(subgoal.key.predicate).is_some();
            (!is_kept && self.oracle.is_safe(&subgoal.key)).then_some((position, Step::Derived(literal, subgoal)))
        });
        found.map(|(position, step)| self.place(position, step)).is_some()
    }

    /// A key with fresh variables for its predicate's other arguments.
    fn widened(&mut self, key: &Atom) -> Atom {
        let mut atom = key.clone();
        atom.args.resize_with(self.oracle.context.predicates[key.relation].key.arity, || {
            self.draft.clause.fresh_var().into()
        });
        atom
    }

    fn is_safe(&mut self, step: &Step) -> bool {
        match step {
            Step::Derived(_, subgoal) => self.oracle.is_safe(&subgoal.key),
            Step::Direct(_) | Step::Requested(..) => true,
        }
    }

    fn is_derived(&self, atom: &Atom) -> bool {
        let predicates = self.oracle.context.predicates;
        !predicates[atom.relation].clauses.is_empty() || predicates.best(atom.relation).is_some()
    }

    /// The rank of a literal that can be placed now, and its size to break ties.
    fn rank(&mut self, position: usize) -> Option<(Rank, usize)> {
        let (literal, bound) = (&self.draft.rest[position], &self.known.bound);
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
        } else if self.oracle.is_materializable(atom.relation) {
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
        let literal = self.draft.rest[position].clone();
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
        self.draft.rest.iter().enumerate().any(|(other, literal)| match literal {
            Literal::Atom(atom) if other != position => {
                !vars_of(&atom.args).is_disjoint(&unbound) && self.oracle.is_materializable(atom.relation)
            }
            _ => false,
        })
    }

    fn step(&mut self, position: usize, ignored: &Vars) -> Option<Step> {
        self.step_for(self.draft.rest[position].clone(), ignored)
    }

    fn step_for(&mut self, literal: Literal, ignored: &Vars) -> Option<Step> {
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
        if let Some((evidence, _)) = &mut self.draft.objection
            && position + *evidence >= self.draft.rest.len()
        {
            *evidence -= 1;
        }
        self.draft.rest.remove(position);
        self.take_step(step);
    }

    fn take_step(&mut self, step: Step) {
        let literal = step.literal().clone();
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
        known.is_few &=
            self.draft.steps.is_empty() && given.is_empty() && matches!(step, Step::Direct(Literal::Atom(_)));
        if matches!(step, Step::Derived(..)) {
            known.derived.extend(vars.difference(&known.bound));
        }
        let is_atom = matches!(literal, Literal::Atom(_) | Literal::Tally { .. });
        let (settles, recursive) = match predicate {
            Some((id, traits)) if is_atom => {
                let is_record = matches!(self.oracle.context.predicates[id].key.name, Name::Believed(_));
                let recursive = traits.component == own;
                (!recursive && (is_record || self.oracle.is_materializable(id)), recursive)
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
        self.draft.steps.push(step);
    }
}
