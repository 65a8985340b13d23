//! Recognises a clause that joins two legs of a path, as `T(k,x,z) :- A(k,x,y), B(k,y,z)` does.

use crate::compile::ir::{AdornedPredicate, Adornment, Atom, Clause, Literal, Pattern, Var, Vars, vars_of};
use crate::procedure::Law;

/// How the legs are grouped in a long path makes no difference to what such a clause gives.
#[derive(Clone)]
pub(crate) struct Composition {
    /// The body's positions of the leg that starts at `from`, and of the one that ends at `to`.
    pub legs: [usize; 2],
    pub from: usize,
    pub to: usize,
    /// The column in which the legs' values are added or multiplied. Both legs share all other columns.
    pub cost: Option<usize>,
    /// For each leg, whether its value there is a constant.
    pub has_fixed_cost: [bool; 2],
    /// The shared columns and the constants that every node must differ from.
    avoided: Vec<Avoided>,
}

#[derive(Clone, PartialEq)]
enum Avoided {
    Column(usize),
    Constant(Pattern),
}

fn plain(pattern: &Pattern) -> Option<Var> {
    if let Pattern::Var(var, false) = *pattern { Some(var) } else { None }
}

/// The variables, if the patterns are all different ones.
pub(crate) fn distinct_vars<'a>(patterns: impl IntoIterator<Item = &'a Pattern>) -> Option<Vars> {
    let mut vars = Vars::new();
    patterns.into_iter().all(|pattern| plain(pattern).is_some_and(|var| vars.insert(var))).then_some(vars)
}

fn arguments_under(law: Law, literal: &Literal) -> Option<&[Pattern]> {
    match literal {
        Literal::Call { attached, args, denied: false, .. } if attached.signature.law == Some(law) => Some(args),
        _ => None,
    }
}

/// The two terms that a literal holds apart, if it does no more than that.
pub(crate) fn held_apart(literal: &Literal) -> Option<[&Pattern; 2]> {
    match (literal, arguments_under(Law::Inequality, literal)) {
        (Literal::Differ(left, right), _) | (_, Some([left, right])) => Some([left, right]),
        _ => None,
    }
}

/// What all the `nodes` must differ from, if `conditions` say nothing else of the `varying` variables
/// but that nodes differ. A shortest path has no node twice, so that rules out no pair of ends.
fn avoided<'a>(
    conditions: impl Iterator<Item = &'a Literal>,
    head: &Atom,
    nodes: &[&Pattern],
    varying: &Vars,
) -> Option<Vec<Avoided>> {
    let mut pairs = Vec::new();
    for condition in conditions.filter(|condition| !condition.vars().is_disjoint(varying)) {
        let [left, right] = held_apart(condition)?;
        let (node, other) = if nodes.contains(&left) { (left, right) } else { (right, left) };
        if !nodes.contains(&node) || node == other {
            return None;
        }
        if other.is_ground() {
            pairs.push((Avoided::Constant(other.clone()), node));
        } else if !nodes.contains(&other) {
            let column =
                head.args.iter().position(|arg| arg == other).filter(|_| vars_of([other]).is_disjoint(varying))?;
            pairs.push((Avoided::Column(column), node));
        }
    }
    let binds_all = |other: &Avoided| nodes.iter().all(|&node| pairs.contains(&(other.clone(), node)));
    pairs.iter().map(|(other, _)| binds_all(other).then(|| other.clone())).collect()
}

impl Composition {
    /// `leg` gives the arguments of an atom that can be a leg, in the head's order.
    pub fn of(clause: &Clause, leg: impl Fn(&Atom) -> Option<Vec<Pattern>>) -> Option<Self> {
        let mut legs = clause.atoms().filter_map(|(position, atom)| Some((position, leg(atom)?)));
        let (one, one_args) = legs.next()?;
        let (other, other_args) = legs.next()?;
        Self::with_legs(clause, [one, other], &one_args, &other_args)
            .or_else(|| Self::with_legs(clause, [other, one], &other_args, &one_args))
    }

    /// The leg with the one end that a goal knows, or with its steady end.
    pub fn known_leg(&self, key: &AdornedPredicate) -> Option<usize> {
        let knows = |column: usize| {
            key.adornments[column].count(&Adornment::Bound) > 0 && key.steady.is_none_or(|steady| steady == column)
        };
        match (knows(self.from), knows(self.to)) {
            (true, false) => Some(0),
            (false, true) => Some(1),
            _ => None,
        }
    }

    fn with_legs(clause: &Clause, legs: [usize; 2], first: &[Pattern], second: &[Pattern]) -> Option<Self> {
        let head = &clause.head.args;
        // The columns in which each leg does, or does not, have the head's argument.
        let columns = |kept: [bool; 2]| -> Vec<usize> {
            (0..head.len()).filter(|&column| [first, second].map(|leg| leg[column] == head[column]) == kept).collect()
        };
        let [from] = columns([true, false])[..] else { return None };
        let [to] = columns([false, true])[..] else { return None };
        let cost = match columns([false, false])[..] {
            [] => None,
            [cost] => Some(cost),
            _ => return None,
        };
        let nodes = [&head[from], &first[to], &head[to]];
        let values: Vec<&Pattern> = cost.iter().flat_map(|&cost| [&first[cost], &second[cost], &head[cost]]).collect();
        let has_fixed_cost = [first, second].map(|leg| cost.is_some_and(|cost| leg[cost].is_ground()));
        let fixed = |&(at, _): &(usize, &Pattern)| has_fixed_cost.get(at) == Some(&true);
        let open_values = values.iter().copied().enumerate().filter(|value| !fixed(value)).map(|(_, value)| value);
        let varying = distinct_vars(nodes.into_iter().chain(open_values))?;
        let shared = vars_of(columns([true, true]).into_iter().map(|column| &head[column]));
        if from > to || first[to] != second[from] || !shared.is_disjoint(&varying) {
            return None;
        }
        let combines = |literal: &Literal| match (arguments_under(Law::Accumulation, literal), &values[..]) {
            (Some([a, b, c]), &[left, right, both]) => c == both && [(a, b), (b, a)].contains(&(left, right)),
            _ => false,
        };
        let others = || (0..clause.body.len()).filter(|position| !legs.contains(position)).map(|at| &clause.body[at]);
        let conditions = || others().filter(|literal| !combines(literal));
        // With a cost, a path that has a node twice does count.
        if cost.is_some() && (!others().any(combines) || conditions().any(|other| !other.vars().is_disjoint(&varying)))
        {
            return None;
        }
        Some(Self {
            legs,
            from,
            to,
            cost,
            has_fixed_cost,
            avoided: avoided(conditions(), &clause.head, &nodes, &varying)?,
        })
    }

    /// The position of the antecedent, if `clause` only turns a path around, as `T(k,x,y) :- T(k,y,x)` does.
    pub fn reversal_in(&self, clause: &Clause) -> Option<usize> {
        let head = &clause.head;
        let mut reversed = head.clone();
        reversed.args.swap(self.from, self.to);
        let position =
            clause.body.iter().position(|literal| matches!(literal, Literal::Atom(atom) if *atom == reversed))?;
        let columns: Vec<usize> = [self.from, self.to].into_iter().chain(self.cost).collect();
        let varying = distinct_vars(columns.iter().map(|&column| &head.args[column]))?;
        let shared = vars_of((0..head.args.len()).filter(|column| !columns.contains(column)).map(|at| &head.args[at]));
        let conditions = (0..clause.body.len()).filter(|&other| other != position).map(|other| &clause.body[other]);
        let own = avoided(conditions, head, &[&head.args[self.from], &head.args[self.to]], &varying)?;
        (shared.is_disjoint(&varying) && own.iter().all(|other| self.avoided.contains(other))).then_some(position)
    }
}
