//! One step of a proof, done again from the statement that it cites.
//!
//! Nothing is derived here. Each antecedent must be one of the step's premises, or a connective that they settle, and
//! each premise must be used.

use std::collections::BTreeSet;

use crate::naive::{Bindings, Kind, Model, Name, Term, TooLarge, fold, matches, reductions};

pub struct Replay<'r> {
    pub premises: &'r [Term],
    /// All that is believed, which decides an `unproven` or a fold.
    pub model: &'r Model,
}

/// One way to meet some antecedents.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Way {
    bindings: Bindings,
    /// The positions of the premises that it takes.
    used: BTreeSet<usize>,
    /// Its `unproven`s and folds as written. A premise may have a value where they have a variable of their own.
    to_confirm: BTreeSet<Term>,
}

type Ways = BTreeSet<Way>;

fn then(ways: Ways, next: impl Fn(&Way) -> Ways) -> Ways {
    ways.iter().flat_map(next).collect()
}

fn negations(formulas: &[Term]) -> Vec<Term> {
    formulas.iter().map(Term::negated).collect()
}

/// The formula, and what its sets stand for.
pub fn readings(formula: &Term) -> Vec<Term> {
    if formula.is_literal() { reductions(formula) } else { vec![formula.clone()] }
}

/// A fold without its list of variables, to which a proof may add those that tell rows apart.
fn unlisted(formula: &Term) -> Term {
    match formula.kind {
        Kind::Fold(name, _) => Kind::Fold(name, Vec::new()).of(formula.parts.clone()),
        _ => formula.clone(),
    }
}

impl Replay<'_> {
    /// Whether an instance of `statement` gives `conclusion` from just the premises.
    pub fn is_instance(&self, statement: &Term, conclusion: &Term) -> Result<bool, TooLarge> {
        self.is_any_whole(self.gives(statement, conclusion, &Way::default()), statement)
    }

    /// Whether just the premises make a question true.
    pub fn settles(&self, question: &Term) -> Result<bool, TooLarge> {
        self.is_any_whole(self.meets(question, &Way::default()), question)
    }

    /// Whether the premises are the rows of a fold, and give its result.
    pub fn is_fold(&self, formula: &Term) -> Result<bool, TooLarge> {
        let Kind::Fold(name, variables) = &formula.kind else { return Ok(false) };
        let conditions = formula.parts[0].with_named_wildcards(&mut 0).parts;
        let ways = self.at_least(conditions.len(), &conditions, &Way::default());
        let used: BTreeSet<_> = ways.iter().flat_map(|way| &way.used).collect();
        let rows: BTreeSet<_> = ways.iter().map(|way| &way.bindings).collect();
        let values: Vec<_> = rows.iter().map(|row| &row[&variables[variables.len() - 1]]).collect();
        Ok(used.len() == self.premises.len() && fold(name, &values)?.as_ref() == Some(&formula.parts[1]))
    }

    fn is_any_whole(&self, ways: Ways, statement: &Term) -> Result<bool, TooLarge> {
        for way in ways.iter().filter(|way| way.used.len() == self.premises.len()) {
            let confirmed = way.to_confirm.iter().map(|part| self.model.confirms(statement, part, &way.bindings));
            if !confirmed.collect::<Result<Vec<_>, _>>()?.contains(&false) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The ways in which a believed `formula` is the conclusion, or gives it.
    fn gives(&self, formula: &Term, conclusion: &Term, way: &Way) -> Ways {
        let instance = formula.instance(&way.bindings);
        let found = readings(&instance).into_iter().flat_map(|reading| matches(&reading, conclusion, &way.bindings));
        let mut ways: Ways = found.map(|bindings| Way { bindings, ..way.clone() }).collect();
        ways.extend(match (&formula.core().kind, formula.kind == Kind::Not) {
            (Kind::Variable(name), _) if way.bindings.contains_key(name) => self.gives(&instance, conclusion, way),
            (Kind::All(names), false) => {
                let mut ways = self.gives(&formula.parts[0], conclusion, way);
                ways.retain(|way| self.model.may_bind(names, &way.bindings));
                ways
            }
            (&Kind::Entails(needed), false) => {
                // A variable for a proposition has its value from another antecedent.
                let mut antecedents = formula.parts[0].parts.clone();
                antecedents.sort_by_key(|antecedent| matches!(antecedent.core().kind, Kind::Variable(_)));
                then(self.at_least(needed, &antecedents, way), |way| {
                    formula.parts[1].parts.iter().flat_map(|part| self.gives(part, conclusion, way)).collect()
                })
            }
            (Kind::AndOr(..), _) => self.by_connective(formula, conclusion, way),
            (Kind::Nexists(bounds, names), false) => self.by_nexists(*bounds, names, &formula.parts, conclusion, way),
            _ => Ways::new(),
        });
        ways
    }

    fn by_connective(&self, formula: &Term, conclusion: &Term, way: &Way) -> Ways {
        let (Kind::AndOr(i, j), members) = (&formula.core().kind, &formula.core().parts) else { return Ways::new() };
        let (i, j, n, mut ways) = (*i, *j, members.len(), Ways::new());
        for (position, member) in members.iter().enumerate() {
            let others = [&members[..position], &members[position + 1..]].concat();
            // How many of the others must be true and how many false, for it to be true, and for it to be false.
            let (for_true, for_false) = match formula.kind {
                Kind::Not => ((i, n - j - 1), (i - 1, n - j)),
                _ => ((0, n - i), (j, 0)),
            };
            for (given, (yes, no)) in [(member.clone(), for_true), (member.negated(), for_false)] {
                let found = self.gives(&given, conclusion, way);
                ways.extend(then(found, |way| self.counted(yes, no, &others, way)));
            }
            if formula.kind == Kind::AndOr(1, n) {
                let found = self.gives(member, conclusion, way);
                ways.extend(others.iter().fold(found, |ways, other| {
                    then(ways, |way| {
                        let same = matches(other, &member.instance(&way.bindings), &way.bindings);
                        let same = same.into_iter().map(|bindings| Way { bindings, ..way.clone() });
                        same.chain(self.meets(&other.negated(), way)).collect()
                    })
                }));
            }
        }
        ways
    }

    fn by_nexists(
        &self,
        [i, j, k]: [Option<usize>; 3],
        names: &[Name],
        parts: &[Term],
        conclusion: &Term,
        way: &Way,
    ) -> Ways {
        let (restriction, property, mut ways) = (&parts[0].parts, &parts[1], Ways::new());
        for (given, count) in [(property.negated(), j), (property.clone(), i.zip(k).map(|(i, k)| k - i))] {
            let Some(count) = count else { continue };
            let opposite = [&restriction[..], &[given.negated()]].concat();
            let own =
                then(self.gives(&given, conclusion, way), |way| self.at_least(restriction.len(), restriction, way));
            ways.extend(then(own, |way| self.other_values(count, names, &opposite, &[], way)));
        }
        ways
    }

    /// The ways in which `count` more values of `names` meet the conditions, besides those `taken` and that of `way`.
    fn other_values(&self, count: usize, names: &[Name], conditions: &[Term], taken: &[Bindings], way: &Way) -> Ways {
        let mut way = way.clone();
        let value: Bindings = names.iter().filter_map(|name| way.bindings.remove_entry(name)).collect();
        if taken.contains(&value) || count == 0 {
            return (!taken.contains(&value)).then_some(way).into_iter().collect();
        }
        let taken = [taken, &[value]].concat();
        then(self.at_least(conditions.len(), conditions, &way), |way| {
            self.other_values(count - 1, names, conditions, &taken, way)
        })
    }

    /// The ways in which the premises meet one antecedent.
    fn meets(&self, condition: &Term, way: &Way) -> Ways {
        let mut ways = Ways::new();
        for (position, premise) in self.premises.iter().enumerate() {
            let (pattern, readings) = (unlisted(condition), readings(&unlisted(premise)));
            for bindings in readings.iter().flat_map(|reading| matches(&pattern, reading, &way.bindings)) {
                let mut way = Way { bindings, ..way.clone() };
                way.used.insert(position);
                way.to_confirm
                    .extend(matches!(condition.kind, Kind::Unproven | Kind::Fold(..)).then(|| condition.clone()));
                ways.insert(way);
            }
        }
        let (members, n) = (&condition.core().parts, condition.core().parts.len());
        ways.extend(match (&condition.core().kind, condition.kind == Kind::Not) {
            (Kind::Variable(name), _) if way.bindings.contains_key(name) => {
                self.meets(&condition.instance(&way.bindings), way)
            }
            (&Kind::AndOr(i, j), false) => self.counted(i, n - j, members, way),
            (&Kind::AndOr(i, j), true) => {
                &self.counted(j + 1, 0, members, way) | &self.counted(0, n - i + 1, members, way)
            }
            _ => Ways::new(),
        });
        ways
    }

    /// The ways in which `yes` of the members are true, and `no` of them false.
    fn counted(&self, yes: usize, no: usize, members: &[Term], way: &Way) -> Ways {
        then(self.at_least(yes, members, way), |way| self.at_least(no, &negations(members), way))
    }

    fn at_least(&self, needed: usize, conditions: &[Term], way: &Way) -> Ways {
        match conditions.split_first() {
            _ if needed == 0 => [way.clone()].into(),
            Some((first, rest)) if needed <= conditions.len() => {
                let mut ways = then(self.meets(first, way), |way| self.at_least(needed - 1, rest, way));
                ways.extend(self.at_least(needed, rest, way));
                ways
            }
            _ => Ways::new(),
        }
    }
}
