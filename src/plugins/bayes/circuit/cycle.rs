//! A cycle of rules, and its well-founded model as formulas: the alternating fixpoint, in all worlds at once.

use smallvec::SmallVec;

use super::signal::{Algebra, Signal, Truth};

/// A cycle is unrolled if that takes at most about this many gates.
const MOST_UNROLLED: usize = 600;

/// Where something is true, and where it is true or undecided.
pub type Bounds = [Signal; 2];

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct CycleRule {
    pub head: usize,
    /// Its antecedents from outside the cycle.
    pub guard: Bounds,
    /// The others. Their nodes are members, and a negated one is unproven.
    pub premises: SmallVec<[Signal; 2]>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Cycle {
    pub members: usize,
    /// In the order of their heads.
    pub rules: Vec<CycleRule>,
}

impl Cycle {
    fn negated_members(&self) -> usize {
        let premises = self.rules.iter().flat_map(|rule| &rule.premises);
        let mut negated: Vec<Signal> = premises.copied().filter(|premise| premise.is_negated()).collect();
        negated.sort_unstable();
        negated.dedup();
        negated.len()
    }

    /// Whether no world can leave a member undecided.
    pub fn is_decided(&self) -> bool {
        self.negated_members() == 0 && self.rules.iter().all(|rule| rule.guard[0] == rule.guard[1])
    }

    pub(super) fn is_small(&self) -> bool {
        let passes = if self.is_decided() { 1 } else { 2 * (self.negated_members() + 1) };
        passes.saturating_mul(self.members).saturating_mul(self.rules.len()) <= MOST_UNROLLED
    }

    /// The bounds of each member, given those of each rule's guard.
    pub(super) fn solve<V: Truth, A: Algebra<V>>(
        &self,
        guards: &[[V; 2]],
        algebra: &mut A,
    ) -> Result<Vec<[V; 2]>, A::Error> {
        let mut lower = vec![V::NEVER; self.members];
        if self.is_decided() {
            return Ok(self.least(guards, 0, &lower, algebra)?.into_iter().map(|member| [member; 2]).collect());
        }
        let mut upper = self.least(guards, 1, &lower, algebra)?;
        // In each world, a pass that decides no more negated members is the last.
        for _ in 0..=self.negated_members() {
            let before = std::mem::replace(&mut lower, self.least(guards, 0, &upper, algebra)?);
            if before == lower {
                break;
            }
            upper = self.least(guards, 1, &lower, algebra)?;
        }
        Ok(lower.into_iter().zip(upper).map(|(lower, upper)| [lower, upper]).collect())
    }

    /// The least fixpoint with this bound of the guards, where a member is unproven unless it is `assumed`.
    fn least<V: Truth, A: Algebra<V>>(
        &self,
        guards: &[[V; 2]],
        bound: usize,
        assumed: &[V],
        algebra: &mut A,
    ) -> Result<Vec<V>, A::Error> {
        let mut values = vec![V::NEVER; self.members];
        // The time at which each member last changed, and at which each rule was last tried.
        let mut changed = vec![0; self.members];
        let mut tried = vec![0; self.rules.len()];
        let mut time = 0_usize;
        // In each world, a sweep that derives nothing new is the last. They alternate in direction, to suit any ring.
        for sweep in 0..self.members {
            let start = time;
            for position in 0..self.rules.len() {
                let number = if sweep % 2 == 0 { position } else { self.rules.len() - 1 - position };
                let rule = &self.rules[number];
                let is_news = |premise: &Signal| !premise.is_negated() && changed[premise.node()] > tried[number];
                if sweep > 0 && !rule.premises.iter().any(is_news) {
                    continue;
                }
                tried[number] = time;
                let mut body = guards[number][bound];
                for premise in &rule.premises {
                    let value = if premise.is_negated() { !assumed[premise.node()] } else { values[premise.node()] };
                    body = algebra.and(body, value)?;
                }
                let value = algebra.or(values[rule.head], body)?;
                if std::mem::replace(&mut values[rule.head], value) != value {
                    time += 1;
                    changed[rule.head] = time;
                }
            }
            if time == start {
                break;
            }
        }
        Ok(values)
    }
}
