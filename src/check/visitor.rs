//! One walk over a formula's syntax tree, which makes its [`Summary`].

mod expressions;

use std::sync::Arc;

use super::lints::lone_variable::{self, Occurrence};
use super::lints::{lost_zeros, or_entailment, term_like_call, types, unused_variable};
use super::summary::{Constant, Mention, Numeric, Scope, Signs, Stance, Summary};
use crate::compile::Vocabulary;
use crate::diagnostic::{Site, Source, Span, nearest};
use crate::limits::with_stack;
use crate::procedure::Registry;
use crate::syntax::{Formula, Kind, Word};
use crate::term::Fold;

pub(crate) fn summarize(
    formula: &Formula<'_>,
    stance: Stance,
    source: &Arc<Source>,
    vocabulary: Vocabulary<'_>,
) -> Summary {
    let is_question = matches!(stance, Stance::Asked(_));
    let implicit = if is_question { Vec::new() } else { formula.loose_names() };
    let is_implicit = !implicit.is_empty();
    let list_end = match &formula.kind {
        Kind::All { names, .. } => names.last().map(|name| name.span.end),
        _ => None,
    };
    let summary = Summary { is_question, list_end, is_quantified: is_implicit, is_implicit, ..Summary::default() };
    let mut visitor = Visitor { summary, source, vocabulary, bound: Vec::new(), implicit, loose: Vec::new() };
    visitor.formula(formula, Place { stance, is_closed: false, scope: None, atom: 0 });
    // In a plain fact, a `?x` is an error.
    if is_implicit && !visitor.summary.scopes.is_empty() {
        visitor.summary.warnings.extend(lone_variable::warnings(&visitor.loose));
    }
    visitor.summary
}

/// Where a formula stands.
#[derive(Clone, Copy)]
struct Place {
    stance: Stance,
    is_closed: bool,
    scope: Option<usize>,
    /// The mention that it is an argument of.
    atom: usize,
}

impl Place {
    fn with(self, stance: Stance) -> Self {
        if self.stance == Stance::Data { self } else { Self { stance, ..self } }
    }
}

struct Visitor<'a> {
    summary: Summary,
    source: &'a Arc<Source>,
    vocabulary: Vocabulary<'a>,
    /// The variables in scope.
    bound: Vec<Bound<'a>>,
    /// Those of a rule that no `all` lists.
    implicit: Vec<&'a str>,
    /// The places where those stand.
    loose: Vec<Occurrence<'a>>,
}

struct Bound<'a> {
    name: &'a Word<'a>,
    is_used: bool,
}

impl<'a> Visitor<'a> {
    fn site(&self, span: Span) -> Site {
        Site::new(self.source, span)
    }

    fn each(&mut self, formulas: &'a [Formula<'a>], place: Place) {
        for formula in formulas {
            self.formula(formula, place);
        }
    }

    fn formula(&mut self, formula: &'a Formula<'a>, place: Place) {
        with_stack(|| match &formula.kind {
            Kind::Wff(_) => {}
            Kind::Not(inner) => self.formula(inner, place.with(place.stance.map(Signs::flipped))),
            Kind::Set(members) => self.each(members, place),
            Kind::Apply(head, arguments) => self.atom(head, Some(arguments), place),
            &Kind::AndOr { min, max, ref members } => self.connective(formula, min, max, members, place),
            &Kind::Thresh { min, max, ref members } => {
                self.connective(formula, min, max, members, place.with(place.stance.map(Signs::flipped)));
            }
            Kind::Entails { needed, antecedents, consequents } => self.rule(*needed, antecedents, consequents, place),
            Kind::All { names, body } => self.quantified(names, |this| this.formula(body, place)),
            Kind::Nexists { min, names, restriction, counted, .. } => self.quantified(names, |this| {
                let place = this.enter(None, place);
                this.each(restriction, place.with(Stance::ASKED));
                let place = this.enter((!counted.iter().all(is_draw)).then(|| "nexists".to_owned()), place);
                this.each(counted, place.with(place.stance.map(|_| Signs { holds: min.is_some(), fails: true })));
            }),
            Kind::Fold { fold, names, conditions, result } => {
                let first = self.summary.constants.len();
                self.formula(result, Place { stance: Stance::Data, atom: self.summary.mentions.len(), ..place });
                if !matches!(fold, Fold::Min | Fold::Max) && place.stance != Stance::Data {
                    self.mark_numeric(first, &Numeric::Always);
                }
                let inside = Place { is_closed: true, ..place.with(Stance::ASKED) };
                self.quantified(names, |this| this.each(conditions, inside));
            }
            Kind::Forall { names, restriction, property } => self.quantified(names, |this| {
                let inside = Place { is_closed: true, ..place.with(Stance::ASKED) };
                this.each(restriction, inside);
                this.each(property, inside);
            }),
            Kind::Compare { sides, .. } if place.stance == Stance::Data => self.each(sides, place),
            Kind::Compare { sides, relations } => self.comparison(sides, relations, place),
            Kind::Operation(..) | Kind::If(_) => self.expression(formula, place),
            Kind::Named(_, value) => self.formula(value, place),
            Kind::Draw(parts) => {
                self.formula(&parts[0], Place { stance: Stance::Data, atom: self.summary.mentions.len(), ..place });
                self.formula(&parts[1], place.with(place.stance.map(|_| Signs::TRUE)));
            }
            _ => self.atom(formula, None, place),
        });
    }

    /// The constant that a name stands for, unless it is a variable.
    fn constant(&mut self, head: &'a Formula<'a>, place: Place) -> Option<&'a str> {
        let (Kind::Name(name) | Kind::Variable(name)) = head.kind else {
            return match &head.kind {
                Kind::Quoted(text) => Some(text),
                Kind::Number(_) => Some(self.source.text[head.span.start..head.span.end].trim_matches(['(', ')', ' '])),
                _ => None,
            };
        };
        match self.bound.iter_mut().rev().find(|bound| bound.name.text == name) {
            Some(bound) => {
                bound.is_used = true;
                self.summary.uses.push(Site::new(self.source, head.span));
            }
            None if matches!(head.kind, Kind::Name(_)) => return Some(name),
            None => {
                let atom = self.summary.mentions.get(place.atom).filter(|_| place.stance == Stance::Data);
                let is_matched = atom.is_some_and(|atom| matches!(atom.stance, Stance::Asked(_)));
                self.loose.push(Occurrence { name, site: self.site(head.span), is_matched });
                self.summary.variables.push(name.to_owned());
            }
        }
        None
    }

    fn atom(&mut self, head: &'a Formula<'a>, arguments: Option<&'a [Formula<'a>]>, place: Place) {
        let name = self.constant(head, place);
        match (name, arguments, place.stance) {
            (Some("unproven"), Some([inner]), Stance::Asked(_) | Stance::Told(_)) => {
                return self.formula(inner, Place { is_closed: true, ..place.with(Stance::ASKED) });
            }
            (Some(name), None, Stance::Data) if matches!(head.kind, Kind::Name(_)) => {
                let variables = self.bound.iter().map(|bound| &*bound.name.text);
                let implicit = self.implicit.contains(&name).then(|| format!("?{name}"));
                let near = implicit.or_else(|| nearest(name, variables).map(str::to_owned));
                return self.summary.constants.push(Constant {
                    site: self.site(head.span),
                    atom: place.atom,
                    near,
                    numeric: None,
                });
            }
            (Some(text), None, Stance::Data) if matches!(head.kind, Kind::Quoted(_)) => {
                return self.summary.quoted.push(text.to_owned());
            }
            (_, None, Stance::Data) => return,
            (_, None, Stance::Asked(_)) if matches!(head.kind, Kind::Number(_)) && place.scope.is_some() => {
                self.summary.warnings.push(types::number_as_condition(self.site(head.span)));
            }
            (Some(name), Some(arguments), Stance::Data) if matches!(head.kind, Kind::Name(_)) => {
                let site = self.site(head.span);
                self.summary.warnings.extend(term_like_call::check(
                    name,
                    arguments.len(),
                    site,
                    self.vocabulary.registry,
                ));
            }
            _ => {}
        }
        let atom = if place.stance == Stance::Data { place.atom } else { self.summary.mentions.len() };
        let (arity, positions) = self.columns(name, arguments);
        self.summary.mentions.push(Mention {
            name: name.map(str::to_owned),
            arity,
            site: self.site(head.span),
            stance: place.stance,
            is_closed: place.is_closed,
            is_circular: false,
            scope: place.scope,
        });
        let arguments = arguments.unwrap_or_default();
        let numeric = match (name, place.stance) {
            (Some(name), Stance::Asked(_)) => numeric_positions(self.vocabulary.registry, name, arguments),
            _ => &[],
        };
        for (position, argument) in positions.into_iter().zip(arguments) {
            if let (Some(name), Some(arity), Stance::Asked(_)) = (name, arity, place.stance) {
                self.note_column(argument, name, arity, position);
            }
            if let Kind::Number(_) = argument.kind
                && let Some(signature) = name.and_then(|name| self.vocabulary.registry.signature(name, arguments.len()))
                && signature.textual.contains(&position)
            {
                self.summary.warnings.extend(lost_zeros::check(self.site(argument.span)));
            }
            let first = self.summary.constants.len();
            self.formula(argument, Place { stance: Stance::Data, atom, ..place });
            if let Some(name) = name
                && numeric.contains(&position)
            {
                self.mark_numeric(first, &Numeric::Argument(name.to_owned(), arguments.len()));
            }
        }
    }

    /// An atom's arity, unless it names a column that is not known, and the position of each of its arguments.
    fn columns(&self, name: Option<&str>, arguments: Option<&[Formula<'_>]>) -> (Option<usize>, Vec<usize>) {
        let Some(arguments) = arguments else { return (name.map(|_| 0), Vec::new()) };
        let mut positions: Vec<usize> = (0..arguments.len()).collect();
        let named: Vec<&str> = arguments.iter().filter_map(column_name).collect();
        if named.is_empty() {
            return (Some(arguments.len()), positions);
        }
        let namings = self.vocabulary.declarations.with_columns(name.unwrap_or_default(), &named);
        let Some(naming) = namings.first() else { return (None, positions) };
        for (position, argument) in positions.iter_mut().zip(arguments) {
            *position = column_name(argument).and_then(|name| naming.position(name)).unwrap_or(*position);
        }
        (Some(naming.columns.len()), positions)
    }

    /// Marks the constants from the `first` on.
    fn mark_numeric(&mut self, first: usize, why: &Numeric) {
        for constant in &mut self.summary.constants[first..] {
            constant.numeric = Some(why.clone());
        }
    }

    fn enter(&mut self, choice: Option<String>, place: Place) -> Place {
        if place.stance == Stance::Data {
            return place;
        }
        self.summary.scopes.push(Scope { outer: place.scope, choice });
        Place { scope: Some(self.summary.scopes.len() - 1), ..place }
    }

    fn connective(&mut self, formula: &Formula<'_>, min: u32, max: u32, members: &'a [Formula<'a>], mut place: Place) {
        let min = min as usize;
        let max = max as usize;
        let count = members.len();
        // With a bare variable in it, it is matched as data against the believed connectives.
        let is_variable = |member: &Formula<'_>| match member.kind {
            Kind::Name(name) => self.bound.iter().any(|bound| bound.name.text == name),
            _ => matches!(member.kind, Kind::Variable(_) | Kind::Wildcard),
        };
        if matches!(place.stance, Stance::Asked(_)) && members.iter().any(is_variable) {
            place = Place { stance: Stance::Data, atom: self.summary.mentions.len(), ..place };
        }
        let is_outright = match place.stance {
            _ if members.iter().all(is_draw) => true,
            Stance::Told(Signs::TRUE) => min == count || max == 0,
            Stance::Told(Signs::FALSE) => min == 1 && max == count,
            _ => false,
        };
        if matches!(place.stance, Stance::Told(_)) && !is_outright {
            place = self.enter(Some(connective_word(formula, min, max, count)), place);
        }
        self.each(members, place.with(place.stance.map(|signs| signs.of_members(min, max, count))));
    }

    fn rule(&mut self, needed: u32, antecedents: &'a [Formula<'a>], consequents: &'a [Formula<'a>], place: Place) {
        let place = self.enter(None, place);
        // A rule as a question assumes its antecedents.
        let is_told = matches!(place.stance, Stance::Told(_));
        self.each(antecedents, place.with(if is_told { Stance::ASKED } else { Stance::TOLD }));
        for consequent in consequents {
            let first = self.summary.mentions.len();
            self.formula(consequent, place);
            let is_alike = |antecedent| signature(antecedent).is_some_and(|own| Some(own) == signature(consequent));
            let others = antecedents.iter().filter(|&antecedent| !is_alike(antecedent)).count();
            if let Some(mention) = self.summary.mentions.get_mut(first).filter(|mention| mention.stance == Stance::TOLD)
            {
                mention.is_circular = is_told && others < antecedents.len() && others < needed as usize;
            }
        }
        if is_told {
            self.summary.warnings.extend(or_entailment::check(needed, antecedents, consequents, self.source));
        }
    }

    fn quantified(&mut self, names: &'a [Word<'a>], body: impl FnOnce(&mut Self)) {
        let outer = self.bound.len();
        self.summary.is_quantified = true;
        self.summary.variables.extend(names.iter().map(|name| name.text.to_string()));
        self.bound.extend(names.iter().map(|name| Bound { name, is_used: false }));
        body(self);
        for bound in self.bound.split_off(outer) {
            if !bound.is_used {
                self.summary.warnings.push(unused_variable::warning(bound.name, self.source));
                self.summary.has_unused_variable = true;
            }
        }
    }
}

fn column_name<'f>(argument: &'f Formula<'_>) -> Option<&'f str> {
    if let Kind::Named(name, _) = &argument.kind { Some(&name.text) } else { None }
}

fn is_draw(formula: &Formula<'_>) -> bool {
    matches!(formula.kind, Kind::Draw(_))
}

/// What a picture calls a connective.
fn connective_word(formula: &Formula<'_>, min: usize, max: usize, count: usize) -> String {
    match formula.kind {
        Kind::Thresh { .. } if min == 1 && max + 1 == count => "iff".to_owned(),
        Kind::Thresh { .. } => format!("thresh({min},{max})"),
        _ if min == 1 && max == count => "or".to_owned(),
        _ if min == 1 && max == 1 => "xor".to_owned(),
        _ if min == 0 && max + 1 == count => "nand".to_owned(),
        _ => format!("andor({min},{max})"),
    }
}

/// The positions at which a procedure has no answer for a symbol.
fn numeric_positions<'r>(registry: &'r Registry, name: &str, arguments: &[Formula<'_>]) -> &'r [usize] {
    let has_number = || arguments.iter().any(|argument| matches!(argument.kind, Kind::Number(_)));
    match registry.signature(name, arguments.len()) {
        Some(signature) if !signature.accepts_text || has_number() => &signature.numeric,
        _ => &[],
    }
}

/// An atom's predicate, which may be a variable, and its arity.
fn signature<'a>(formula: &Formula<'a>) -> Option<(&'a str, usize)> {
    match &formula.kind {
        Kind::Apply(head, arguments) if let Kind::Name(name) = head.kind => Some((name, arguments.len())),
        _ => None,
    }
}
