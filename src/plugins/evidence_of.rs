//! The forms that have a meaning of their own in evidence and in premises, such as `evidenceOf(case)`.

use belfrog::Term;

/// The arguments of a term that has this name and so many of them.
pub fn arguments_of<'a, const COUNT: usize>(name: &str, term: Term<'a>) -> Option<[Term<'a>; COUNT]> {
    let (head, mut arguments) = term.as_application()?;
    let fits = arguments.len() == COUNT && head.as_symbol() == Some(name);
    fits.then(|| std::array::from_fn(|_| arguments.next().unwrap_or(head)))
}

/// The `c` of `evidenceOf(c)`, which stands for what `Observed` says of it.
pub fn evidence_case(term: Term<'_>) -> Option<Term<'_>> {
    arguments_of("evidenceOf", term).map(|[case]| case)
}
