//! Calls that list the numbers between two bounds, as `Between` does.

use super::clause::Literal;
use super::pattern::Pattern;
use crate::procedure::{Binding, Law, Mode, Signature};
use crate::term::Terms;

/// A range of more numbers than this is listed only where nothing finite can bind its value.
pub(crate) const WIDE_RANGE: usize = 1 << 22;

/// One of more than this is as good as endless.
pub(crate) const ENDLESS_RANGE: usize = 100_000_000;

/// The positions of the lower and the upper bound, if all that a procedure lists is one argument between those two.
pub(crate) fn range_bounds(signature: &Signature) -> Option<[usize; 2]> {
    if signature.law != Some(Law::Order) || signature.is_tabled() {
        return None;
    }
    let pairs = || signature.ascending.iter().map(|&(pair, _)| pair);
    let [low, value, high] =
        pairs().find_map(|[low, value]| Some([low, value, pairs().find(|pair| pair[0] == value)?[1]]))?;
    let lists_only_value =
        |mode: &Mode| mode.bindings().enumerate().all(|(at, binding)| at == value || binding == Binding::Known);
    signature.modes.iter().all(lists_only_value).then_some([low, high])
}

/// About how many numbers a call lists, if it is a range whose bounds are constants.
pub(crate) fn range_width<R>(literal: &Literal<R>, terms: &Terms) -> Option<usize> {
    let Literal::Call { attached, args, .. } = literal else { return None };
    let [low, high] = range_bounds(&attached.signature)?;
    let (Pattern::Const(low), Pattern::Const(high)) = (&args[low], &args[high]) else { return None };
    let (Some(low), Some(high)) = (terms.get(*low).as_number(), terms.get(*high).as_number()) else { return Some(0) };
    Some(((&high - &low).to_f64() + 1.0) as usize)
}
