//! The built-in procedures and the folds.

use std::cmp::Ordering;

use super::decimal::Decimal;
use super::model::TooLarge;
use super::term::{Kind, Term};

const COMPARISONS: [&str; 6] = ["Less", "LessOrEqual", "Greater", "GreaterOrEqual", "Different", "Equal"];
const FUNCTIONS: [&str; 6] = ["Sum", "Diff", "Product", "Quotient", "Between", "Concat"];

pub fn is_procedure(name: &str) -> bool {
    COMPARISONS.contains(&name) || FUNCTIONS.contains(&name)
}

/// Whether these known arguments are enough. A product, a quotient and a concatenation go forwards only, since
/// that direction defines them.
pub fn can_call(name: &str, known: &[bool]) -> bool {
    match name {
        "Equal" => known[0] || known[1],
        "Sum" | "Diff" => known.iter().filter(|&&known| known).count() >= 2,
        _ => known[0] && known[1],
    }
}

fn number(term: &Term) -> Option<Decimal> {
    if let Kind::Number(number) = term.kind { Some(number) } else { None }
}

fn fitting(result: Option<Decimal>) -> Result<Term, TooLarge> {
    Ok(Kind::Number(result.ok_or(TooLarge)?).of([]))
}

pub fn compare(a: &Term, b: &Term) -> Result<Option<Ordering>, TooLarge> {
    Ok(match (&a.kind, &b.kind) {
        _ if a.is_missing() || b.is_missing() => None,
        (Kind::Number(a), Kind::Number(b)) => Some(a.compare(*b).ok_or(TooLarge)?),
        (Kind::Symbol(a), Kind::Symbol(b)) => Some(a.cmp(b)),
        _ => None,
    })
}

/// True rows among which are all that fit the known arguments, or `None` outside the procedure's domain.
pub fn call(name: &str, known: &[Option<Term>]) -> Result<Option<Vec<Vec<Term>>>, TooLarge> {
    let rows = match (name, known) {
        ("Equal", [Some(a), _] | [_, Some(a)]) => vec![vec![a.clone(), a.clone()]],
        (_, [Some(a), Some(b)]) => {
            let holds = match (name, compare(a, b)?) {
                ("Different", _) => a != b,
                (_, None) => return Ok(None),
                ("Less", Some(order)) => order.is_lt(),
                ("LessOrEqual", Some(order)) => order.is_le(),
                ("Greater", Some(order)) => order.is_gt(),
                (_, Some(order)) => order.is_ge(),
            };
            holds.then(|| vec![a.clone(), b.clone()]).into_iter().collect()
        }
        ("Concat", [Some(a), Some(b), _]) => vec![vec![a.clone(), b.clone(), Term::symbol(&format!("{a}{b}"))]],
        _ if known.iter().flatten().any(|term| number(term).is_none()) => return Ok(None),
        _ => return arithmetic(name, &known.iter().map(|term| term.as_ref().and_then(number)).collect::<Vec<_>>()),
    };
    Ok(Some(rows))
}

fn arithmetic(name: &str, known: &[Option<Decimal>]) -> Result<Option<Vec<Vec<Term>>>, TooLarge> {
    let rows = match (name, known) {
        ("Sum", &[Some(a), Some(b), _]) => vec![[Some(a), Some(b), a.plus(b)]],
        ("Sum", &[Some(a), _, Some(c)]) => vec![[Some(a), c.minus(a), Some(c)]],
        ("Sum", &[_, Some(b), Some(c)]) => vec![[c.minus(b), Some(b), Some(c)]],
        ("Diff", &[Some(a), Some(b), _]) => vec![[Some(a), Some(b), a.minus(b)]],
        ("Diff", &[Some(a), _, Some(c)]) => vec![[Some(a), a.minus(c), Some(c)]],
        ("Diff", &[_, Some(b), Some(c)]) => vec![[c.plus(b), Some(b), Some(c)]],
        ("Product", &[Some(a), Some(b), _]) => vec![[Some(a), Some(b), a.times(b)]],
        ("Quotient", &[Some(a), Some(b), _]) if b.whole() != Some(0) => vec![[Some(a), Some(b), a.over(b)]],
        ("Between", &[Some(low), Some(high), _]) => {
            let (first, last) = low.whole().zip(high.whole()).filter(|(a, b)| b - a < 100).ok_or(TooLarge)?;
            (first..=last).map(|value| [Some(low), Some(high), Some(Decimal::new(value, 0))]).collect()
        }
        _ => return Ok(None),
    };
    rows.into_iter().map(|row| row.into_iter().map(fitting).collect()).collect::<Result<_, _>>().map(Some)
}

/// The fold of the last value of each distinct row, where it is not missing.
pub fn fold(name: &str, values: &[&Term]) -> Result<Option<Term>, TooLarge> {
    let values: Vec<_> = values.iter().filter(|value| !value.is_missing()).collect();
    let count = Decimal::new(values.len() as i128, 0);
    let mut numbers = values.iter().map(|value| number(value).expect("only numbers are generated for a fold"));
    let (zero, one) = (Decimal::new(0, 0), Decimal::new(1, 0));
    let result = match name {
        "count" => Some(count),
        "sum" => numbers.try_fold(zero, Decimal::plus),
        "product" => numbers.try_fold(one, Decimal::times),
        _ if values.is_empty() => return Ok(None),
        "mean" => numbers.try_fold(zero, Decimal::plus).and_then(|sum| sum.over(count)),
        _ => numbers.next().and_then(|first| {
            numbers.try_fold(first, |a, b| Some(if a.compare(b)?.is_lt() == (name == "min") { a } else { b }))
        }),
    };
    fitting(result).map(Some)
}
