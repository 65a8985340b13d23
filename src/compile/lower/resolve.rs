//! A syntax tree to a term, with the checks that need to point inside a statement.

mod columns;
mod draws;
mod expressions;
mod variables;

use std::sync::Arc;

use smallvec::SmallVec;

use self::variables::Bound;
use crate::compile::ir::{Declarations, Key, Name, split_atom, unproven_part};
use crate::diagnostic::{Code, Error, Result, Site, Source};
use crate::limits::{MAX_RULE_DEPTH, with_stack};
use crate::procedure::Registry;
use crate::syntax::{Formula, Kind};
use crate::term::{Form, TermId, Terms};

pub(crate) type Row = SmallVec<[TermId; 8]>;

/// What an assertion says.
pub(crate) enum Assertion {
    /// A plain fact, which is stored as a row and never as a term.
    Fact(Key, Row),
    Formula(TermId),
}

impl Assertion {
    pub fn formula(&self, terms: &mut Terms) -> Result<TermId> {
        match self {
            Self::Fact(key, row) => key.fact(row, terms),
            Self::Formula(formula) => Ok(*formula),
        }
    }
}

/// The names that a statement may use besides its own.
#[derive(Clone, Copy)]
pub(crate) struct Vocabulary<'a> {
    pub registry: &'a Registry,
    pub declarations: &'a Declarations,
}

/// Where a formula stands.
#[derive(Clone, Copy)]
struct Place {
    /// It is matched against what is known, and not added to it.
    asked: bool,
    /// It is an argument, so it need not be a proposition.
    argument: bool,
    /// It is an argument, and no rule lies between it and its atom.
    is_value: bool,
    /// Some rule or quantifier lies around it.
    in_rule: bool,
    depth: usize,
}

impl Place {
    const TOLD: Self = Self { asked: false, argument: false, is_value: false, in_rule: false, depth: 0 };
    const ASKED: Self = Self { asked: true, ..Self::TOLD };

    fn inner(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    fn argument(self) -> Self {
        Self { argument: true, is_value: true, ..self.inner() }
    }

    fn rule(self) -> Self {
        Self { is_value: false, in_rule: true, ..self.inner() }
    }

    fn condition(self) -> Self {
        Self { asked: self.asked || !self.argument, ..self.rule() }
    }
}

pub(crate) struct Resolver<'a> {
    terms: &'a mut Terms,
    source: &'a Arc<Source>,
    vocabulary: Vocabulary<'a>,
    bound: Vec<Bound<'a>>,
    /// The names of the statement's `?x` that no quantifier binds, in order.
    loose: Vec<&'a str>,
    /// A question's variables, in order of appearance. An assertion may have none.
    free: Option<Vec<TermId>>,
    given: &'a [(String, TermId)],
    /// The formulas that `wffN` names.
    wffs: &'a [TermId],
    /// The closed formulas so far, if they are wanted, and the outermost bound variable in the present one.
    closed: Option<Vec<TermId>>,
    outermost: usize,
}

impl<'a> Resolver<'a> {
    pub fn new(terms: &'a mut Terms, source: &'a Arc<Source>, vocabulary: Vocabulary<'a>) -> Self {
        Self {
            terms,
            source,
            vocabulary,
            bound: Vec::new(),
            loose: Vec::new(),
            free: None,
            given: &[],
            wffs: &[],
            closed: None,
            outermost: 0,
        }
    }

    pub fn naming(self, wffs: &'a [TermId]) -> Self {
        Self { wffs, ..self }
    }

    /// The closed formulas in an assertion, in the order of the text, each after its parts.
    pub fn closed_formulas(mut self, formula: &'a Formula<'_>) -> Result<Vec<TermId>> {
        self.closed = Some(Vec::new());
        self.statement(formula)?;
        Ok(self.closed.unwrap_or_default())
    }

    pub fn assertion(mut self, formula: &'a Formula<'_>) -> Result<Assertion> {
        let place = Place::TOLD;
        let (atom, negated) = match &formula.kind {
            Kind::Not(inner) => (&**inner, true),
            _ => (formula, false),
        };
        if let Kind::Apply(head, arguments) = &atom.kind
            && !atom.is_unproven()
        {
            let name = Name::User(self.term(head, place)?);
            let row = self.arguments(head, arguments, place).map_err(|error| error.or_at(&self.site(atom)))?;
            if !row.iter().any(|&argument| self.terms.has_sets(argument) || self.terms.has_expressions(argument)) {
                return Ok(Assertion::Fact(Key { name, arity: row.len(), negated }, row));
            }
        }
        Ok(Self::assertion_of(self.statement(formula)?, self.terms))
    }

    /// The assertion that a term with no free variables makes.
    pub fn assertion_of(formula: TermId, terms: &Terms) -> Assertion {
        match split_atom(terms, formula) {
            (key @ Key { name: Name::User(_), .. }, row)
                if !terms.has_sets(formula)
                    && !terms.has_expressions(formula)
                    && unproven_part(terms, formula).is_none() =>
            {
                Assertion::Fact(key, row.into())
            }
            _ => Assertion::Formula(formula),
        }
    }

    /// A question's formula, with the `given` values in place of those variables, and its other variables.
    pub fn question(
        mut self,
        formula: &'a Formula<'_>,
        given: &'a [(String, TermId)],
    ) -> Result<(TermId, Vec<TermId>)> {
        self.free = Some(Vec::new());
        self.given = given;
        self.loose = formula.loose_names();
        let term = self.term(formula, Place::ASKED)?;
        let mut free = self.free.unwrap_or_default();
        for (name, _) in given {
            let variable = self.terms.variable(name)?;
            let Some(position) = free.iter().position(|&other| other == variable) else {
                let error = Error::new(
                    Code::UNKNOWN_VARIABLE,
                    format!("the question has no variable `?{name}`, or it is given two values"),
                );
                return Err(error.at(Site::new(self.source, formula.span), ""));
            };
            free.remove(position);
        }
        Ok((term, free))
    }

    /// A command's argument.
    pub fn constant(mut self, formula: &'a Formula<'_>) -> Result<TermId> {
        let term = self.term(formula, Place { depth: 0, ..Place::TOLD.argument() })?;
        if self.terms.has_expressions(term) {
            return Err(Error::new(Code::MISPLACED_FORM, "a command can't call a procedure").at(self.site(formula), ""));
        }
        Ok(term)
    }

    fn site(&self, formula: &Formula<'_>) -> Site {
        Site::new(self.source, formula.span)
    }

    fn all(&mut self, formulas: &'a [Formula<'_>], place: Place) -> Result<Row> {
        formulas.iter().map(|formula| self.term(formula, place)).collect()
    }

    fn group(&mut self, formulas: &'a [Formula<'_>], place: Place) -> Result<TermId> {
        let mut members = self.all(formulas, place)?;
        if !place.asked {
            self.drop_repeated_draws(&mut members);
        }
        if members.is_empty() {
            return Err(Error::new(Code::MISPLACED_FORM, "there is nothing between these braces")
                .with_hint("each side needs a formula"));
        }
        self.terms.compound(Form::Group, &members)
    }

    fn term(&mut self, formula: &'a Formula<'_>, place: Place) -> Result<TermId> {
        let outside = std::mem::replace(&mut self.outermost, usize::MAX);
        let resolved = match &formula.kind {
            Kind::Name(name) if self.bound.is_empty() => self.terms.text(name),
            Kind::Name(name) if self.binder_of_bare(name).is_none() => self.symbol(name),
            Kind::Quoted(text) => self.terms.text(text),
            Kind::Number(number) => self.terms.number(number),
            _ => with_stack(|| self.structure(formula, place)),
        };
        if let (Some(closed), Ok(term)) = (&mut self.closed, &resolved) {
            let is_formula = match formula.kind {
                Kind::Name(_) | Kind::Quoted(_) | Kind::Number(_) => !place.argument,
                Kind::Set(_) | Kind::Variable(_) | Kind::Wildcard | Kind::Operation(..) | Kind::If(_) => false,
                _ => true,
            };
            if is_formula && self.outermost >= self.bound.len() && !self.terms.has_holes(*term) {
                closed.push(*term);
            }
        }
        self.outermost = self.outermost.min(outside);
        resolved.map_err(|error| error.or_at(&self.site(formula)))
    }

    fn structure(&mut self, formula: &'a Formula<'_>, place: Place) -> Result<TermId> {
        let is_data = match formula.kind {
            Kind::Apply(..) | Kind::Not(_) => place.argument || !formula.is_unproven(),
            Kind::AndOr { .. } | Kind::Thresh { .. } | Kind::Entails { .. } => place.argument,
            _ => false,
        };
        if !is_data {
            check_depth(place)?;
        }
        match &formula.kind {
            Kind::Name(name) => self.variable(name, self.binder_of_bare(name)),
            Kind::Variable(name) => self.variable(name, self.binder_of(name)),
            Kind::Quoted(_) | Kind::Number(_) => self.term(formula, place),
            Kind::Wildcard if place.asked => Ok(TermId::HOLE),
            Kind::Wildcard => {
                Err(Error::new(Code::MISPLACED_FORM, "`_` can stand only in an antecedent or a question")
                    .with_hint("to say something of every value, name it in `all(...)`; for the symbol, write \"_\""))
            }
            &Kind::Wff(number) => {
                let named = usize::try_from(number).ok().and_then(|number| self.wffs.get(number.checked_sub(1)?));
                named.copied().ok_or_else(|| {
                    Error::new(
                        Code::UNKNOWN_WFF,
                        format!("there is no wff{number}: so far {} formulas have a number", self.wffs.len()),
                    )
                    .with_hint(format!("`list-wffs` shows them; for a symbol of that name, write \"wff{number}\""))
                })
            }
            Kind::Not(inner) if inner.is_unproven() && !place.argument => {
                Err(Error::new(Code::MISPLACED_FORM, "`unproven(F)` is never false")
                    .with_hint("to require that F is derived, write F itself"))
            }
            Kind::Not(inner) if matches!(inner.kind, Kind::Forall { .. }) && !place.argument => {
                Err(Error::new(Code::MISPLACED_FORM, "`forall` is never false")
                    .with_hint("to require an exception, write `unproven(forall(...)(...))`"))
            }
            Kind::Not(inner) => Ok(!self.term(inner, place)?),
            Kind::Apply(head, arguments) => {
                let mut parts = Row::from_elem(self.term(head, Place { argument: true, ..place })?, 1);
                if formula.is_unproven() {
                    parts.extend(self.all(arguments, place.inner())?);
                } else {
                    parts.extend(self.arguments(head, arguments, place)?);
                }
                if arguments.is_empty() { Ok(parts[0]) } else { self.terms.compound(Form::Apply, &parts) }
            }
            Kind::Set(_) if !place.argument => Err(Error::new(Code::MISPLACED_FORM, "a set is not a proposition")
                .with_hint("write `and{...}` if all of its members hold, or `or{...}` if one does")),
            Kind::Set(members) => {
                let members = self.all(members, place.inner())?;
                self.terms.compound(Form::Set, &members)
            }
            &Kind::AndOr { min, max, ref members } => self.connective("andor", min, max, members, place),
            &Kind::Thresh { min, max, ref members } => Ok(!self.connective("thresh", min, max, members, place)?),
            &Kind::Entails { needed, ref antecedents, ref consequents } => {
                let sides = [self.group(antecedents, place.condition())?, self.group(consequents, place.rule())?];
                if needed == 0 || needed as usize > antecedents.len() {
                    return Err(Error::new(
                        Code::INVALID_BOUNDS,
                        format!("this rule needs {needed} of its {} antecedents", antecedents.len()),
                    )
                    .with_hint(format!("the number before `=>` must be from 1 to {}", antecedents.len())));
                }
                self.terms.compound(Form::Entails { needed }, &sides)
            }
            Kind::All { names, body } => {
                self.quantified(Form::All, names, place, |this| Ok(vec![this.term(body, place.rule())?]))
            }
            &Kind::Nexists { min, max, total, ref names, ref restriction, ref counted } => {
                if [max, total].into_iter().flatten().any(|limit| min.is_some_and(|min| min > limit)) {
                    return Err(Error::new(
                        Code::INVALID_BOUNDS,
                        "no assignment can meet the bounds of this `nexists`",
                    )
                    .with_hint("they are the fewest instances, the most, and how many candidates there are"));
                }
                self.quantified(Form::Nexists { min, max, total }, names, place, |this| {
                    Ok(vec![this.group(restriction, place.condition())?, this.group(counted, place.rule())?])
                })
            }
            Kind::Fold { fold, names, conditions, result } => {
                let result = self.term(result, place.argument())?;
                self.quantified(Form::Fold(*fold), names, place, |this| {
                    Ok(vec![this.group(conditions, place.condition())?, result])
                })
            }
            Kind::Forall { names, restriction, property } => self.quantified(Form::Forall, names, place, |this| {
                Ok(vec![this.group(restriction, place.condition())?, this.group(property, place.condition())?])
            }),
            Kind::Draw(parts) => self.draw(parts, place),
            Kind::Compare { sides, relations } => self.comparison(sides, relations, place),
            Kind::Operation(..) | Kind::If(_) if place.is_value => self.expression(formula, place),
            Kind::Operation(..) | Kind::If(_) | Kind::Named(..) => {
                Err(Error::new(Code::MISPLACED_FORM, "a formula is needed here"))
            }
        }
    }

    /// The `andor` with these bounds, which are checked as those of `word`.
    fn connective(
        &mut self,
        word: &str,
        min: u32,
        max: u32,
        members: &'a [Formula<'_>],
        place: Place,
    ) -> Result<TermId> {
        let count = members.len() as u32;
        let never = word == "thresh" && min == 0 && max >= count;
        if min > max || min > count || count == 0 || never {
            return Err(Error::new(
                Code::INVALID_BOUNDS,
                format!("the bounds of `{word}({min},{max})` make no sense for {count} members"),
            )
            .with_hint("the bounds count true members: the lower one first, and no assignment can meet these"));
        }
        let mut members = self.all(members, place.inner())?;
        if min == count {
            self.drop_repeated_draws(&mut members);
        }
        let count = members.len() as u32;
        let connective = self.terms.compound(Form::AndOr { min: min.min(count), max: max.min(count) }, &members)?;
        self.check_members(connective.negated_if(word == "thresh"), place)?;
        Ok(connective)
    }
}

fn check_depth(place: Place) -> Result<()> {
    if place.depth <= MAX_RULE_DEPTH {
        return Ok(());
    }
    let message =
        format!("variables, sets, connectives and operators may be nested {MAX_RULE_DEPTH} levels deep at most");
    Err(Error::new(Code::TERM_LIMIT, message))
}
