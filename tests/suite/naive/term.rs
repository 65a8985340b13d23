//! Terms and formulas, which are one sort.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::decimal::Decimal;

pub type Name = Rc<str>;
pub type Bindings = BTreeMap<Name, Term>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term {
    pub kind: Kind,
    pub parts: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Symbol(Name),
    Number(Decimal),
    /// The name of a question's variable starts with `?`.
    Variable(Name),
    Wildcard,
    /// The head, then the arguments.
    Apply,
    Set,
    Not,
    /// A `thresh` is the negation of one.
    AndOr(usize, usize),
    /// Formulas in braces, as a part of the next three kinds.
    Group,
    /// How many antecedents it takes. Its parts are the antecedents and the consequents.
    Entails(usize),
    /// Its parts are the restriction and the property.
    Nexists([Option<usize>; 3], Vec<Name>),
    /// Its parts are the conditions and the result.
    Fold(&'static str, Vec<Name>),
    All(Vec<Name>),
    Unproven,
}

impl Kind {
    pub fn of(self, parts: impl IntoIterator<Item = Term>) -> Term {
        Term { kind: self, parts: parts.into_iter().collect() }
    }

    pub fn binds(&self) -> &[Name] {
        match self {
            Self::All(names) | Self::Nexists(_, names) | Self::Fold(_, names) => names,
            _ => &[],
        }
    }
}

impl Term {
    pub fn symbol(name: &str) -> Self {
        Kind::Symbol(name.into()).of([])
    }

    pub fn variable(name: &str) -> Self {
        Kind::Variable(name.into()).of([])
    }

    pub fn decimal(digits: i128, scale: u32) -> Self {
        Kind::Number(Decimal::new(digits, scale)).of([])
    }

    /// The number that the engine printed, if it fits.
    pub fn number(text: &str) -> Option<Self> {
        let scale = text.split_once('.').map_or(0, |(_, fraction)| fraction.len() as u32);
        Some(Self::decimal(text.replace('.', "").parse().ok()?, scale))
    }

    pub fn atom(name: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        let atom = Kind::Apply.of([Self::symbol(name)].into_iter().chain(arguments));
        if atom.parts.len() == 1 { Self::symbol(name) } else { atom }
    }

    pub fn rule(needed: usize, antecedents: Vec<Self>, consequents: Vec<Self>) -> Self {
        Kind::Entails(needed).of([Kind::Group.of(antecedents), Kind::Group.of(consequents)])
    }

    pub fn for_all(self, names: Vec<Name>) -> Self {
        if names.is_empty() { self } else { Kind::All(names).of([self]) }
    }

    /// The opposite, in normal form if this is.
    pub fn negated(&self) -> Self {
        let count = self.parts.len();
        match self.kind {
            Kind::Not => self.parts[0].clone(),
            Kind::AndOr(0, max) if max < count => Kind::AndOr(max + 1, count).of(self.parts.clone()),
            Kind::AndOr(min, max) if min > 0 && max == count => Kind::AndOr(0, min - 1).of(self.parts.clone()),
            _ => Kind::Not.of([self.clone()]),
        }
    }

    /// What stands under any `~`.
    pub fn core(&self) -> &Self {
        if self.kind == Kind::Not { self.parts[0].core() } else { self }
    }

    /// Whether it is the empty symbol, which stands for a missing value.
    pub fn is_missing(&self) -> bool {
        matches!(&self.kind, Kind::Symbol(name) if name.is_empty())
    }

    pub fn is_literal(&self) -> bool {
        matches!(self.core().kind, Kind::Apply | Kind::Symbol(_))
    }

    /// The name of a literal's predicate.
    pub fn predicate(&self) -> Option<&Name> {
        match &self.core().kind {
            Kind::Symbol(name) => Some(name),
            Kind::Apply => self.core().parts[0].predicate(),
            _ => None,
        }
    }

    pub fn arguments(&self) -> &[Self] {
        if self.core().kind == Kind::Apply { &self.core().parts[1..] } else { &[] }
    }

    /// Whether this or any part, however deep, passes the test.
    pub fn has(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.parts.iter().any(|part| part.has(test))
    }

    pub fn visit<'t>(&'t self, visitor: &mut impl FnMut(&'t Self)) {
        visitor(self);
        self.parts.iter().for_each(|part| part.visit(visitor));
    }

    pub fn free_variables(&self) -> BTreeSet<Name> {
        if let Kind::Variable(name) = &self.kind {
            return [name.clone()].into();
        }
        self.parts.iter().flat_map(Self::free_variables).filter(|name| !self.kind.binds().contains(name)).collect()
    }

    /// The variables that occur outside every `unproven`.
    pub fn shared_variables(&self) -> BTreeSet<Name> {
        match &self.kind {
            Kind::Variable(name) => [name.clone()].into(),
            Kind::Unproven => BTreeSet::new(),
            _ => self.parts.iter().flat_map(Self::shared_variables).collect(),
        }
    }

    /// The variables that occur only in the conditions of one fold, and that no question reports.
    pub fn row_variables(&self) -> BTreeSet<Name> {
        let uses = |term: &Self, name: &Name| {
            let mut count = 0;
            term.visit(&mut |part| count += usize::from(matches!(&part.kind, Kind::Variable(other) if other == name)));
            count
        };
        let mut found = BTreeSet::new();
        self.visit(&mut |part| {
            if let Kind::Fold(..) = part.kind {
                let is_own = |name: &Name| !name.starts_with('?') && uses(&part.parts[0], name) == uses(self, name);
                found.extend(part.parts[0].free_variables().into_iter().filter(is_own));
            }
        });
        found
    }

    /// Gives each `_` outside `unproven` a name, since inside a fold it tells rows apart as a variable does.
    pub fn with_named_wildcards(&self, count: &mut usize) -> Self {
        *count += 1;
        match self.kind {
            Kind::Wildcard => Self::variable(&format!("_{count}")),
            Kind::Unproven => self.clone(),
            _ => self.kind.clone().of(self.parts.iter().map(|part| part.with_named_wildcards(count))),
        }
    }

    /// Fills in variables, and gives the normal form: equal formulas are equal values.
    pub fn instance(&self, bindings: &Bindings) -> Self {
        let mut parts: Vec<Self> = self.parts.iter().map(|part| part.instance(bindings)).collect();
        match &self.kind {
            Kind::Variable(name) => return bindings.get(name).unwrap_or(self).clone(),
            Kind::Not => return parts[0].negated(),
            Kind::AndOr(..) | Kind::Group => parts.sort(),
            Kind::Set => {
                parts.sort();
                parts.dedup();
                if parts.len() == 1 {
                    return parts.remove(0);
                }
            }
            _ => {}
        }
        Self { kind: self.kind.clone(), parts }
    }

    pub fn normal(&self) -> Self {
        self.instance(&Bindings::new())
    }
}
