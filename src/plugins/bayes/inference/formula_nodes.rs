//! Formulas as extra nodes of a net.

use super::{Net, NetBuilder, Observation, Refusal};
use crate::plugins::bayes::formula::{Formula, Literal};

impl Net {
    /// Observations that together say that the formula is true.
    pub fn observe(&mut self, formula: &Formula) -> Result<Vec<Observation>, Refusal> {
        match formula {
            Formula::Count { min, max, negated: false, parts } if *min == parts.len() && min <= max => {
                Ok(parts.iter().map(|part| self.observe(part)).collect::<Result<Vec<_>, _>>()?.concat())
            }
            _ => Ok(vec![self.indicator(formula)?]),
        }
    }

    /// An observation that holds exactly where the formula does. A connective becomes a chain of
    /// counters, so a wide one costs no table over all its members.
    pub fn indicator(&mut self, formula: &Formula) -> Result<Observation, Refusal> {
        let (min, max, negated, parts) = match formula {
            Formula::Event(node, literal) => return Ok((*node, *literal)),
            Formula::Count { min, max, negated, parts } => (*min, parts.len().min(*max), *negated, parts),
        };
        // Count the true or the false members, whichever can stop counting sooner.
        let top = |(min, max): (usize, usize)| if max == parts.len() { min } else { max + 1 };
        let of_false = (parts.len() - max, parts.len().saturating_sub(min));
        let counts_true = min > max || top((min, max)) <= top(of_false);
        let (min, max) = if counts_true { (min, max) } else { of_false };
        let mut counter = self.add_function(1, &[], |_| 0)?;
        for part in parts {
            let (node, literal) = self.indicator(part)?;
            let states = self.nodes[node].states;
            let highest = self.nodes[counter].states.min(top((min, max)));
            counter = self.add_function(highest + 1, &[counter, node], |row| {
                (row / states + usize::from(literal.holds_in(row % states) == counts_true)).min(highest)
            })?;
        }
        let verdict = self.add_function(2, &[counter], |count| usize::from((min..=max).contains(&count) != negated))?;
        Ok((verdict, Literal::is(1)))
    }
}
