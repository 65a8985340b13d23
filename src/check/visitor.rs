//! One walk over a formula, which notes what it defines, what it needs, and the slips within it.

use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic, Site, Source, Span};
use crate::limits::with_stack;
use crate::procedure::Registry;
use crate::syntax::{Formula, Kind, Word};
use crate::term::Fold;

/// Some of a proposition's two truth values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Signs {
    pub holds: bool,
    pub fails: bool,
}

impl Signs {
    pub const TRUE: Self = Self { holds: true, fails: false };
    pub const FALSE: Self = Self { holds: false, fails: true };
    pub const BOTH: Self = Self { holds: true, fails: true };

    pub fn union(self, other: Self) -> Self {
        Self { holds: self.holds || other.holds, fails: self.fails || other.fails }
    }

    pub fn meets(self, other: Self) -> bool {
        self.holds && other.holds || self.fails && other.fails
    }

    fn flipped(self) -> Self {
        Self { holds: self.fails, fails: self.holds }
    }

    /// The values of its members that bear on these values of `andor(min,max)`.
    fn of_members(self, min: usize, max: usize, count: usize) -> Self {
        let if_true = Self { holds: min > 0, fails: max < count };
        let choose = |wanted: bool, signs| if wanted { signs } else { Self::default() };
        choose(self.holds, if_true).union(choose(self.fails, if_true.flipped()))
    }
}

/// How a statement uses a formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stance {
    /// It may be derived with these values.
    Told(Signs),
    /// It is looked up with these values.
    Asked(Signs),
    /// It is an argument.
    Data,
}

impl Stance {
    pub const TOLD: Self = Self::Told(Signs::TRUE);

    fn map(self, change: impl Fn(Signs) -> Signs) -> Self {
        match self {
            Self::Told(signs) => Self::Told(change(signs)),
            Self::Asked(signs) => Self::Asked(change(signs)),
            Self::Data => Self::Data,
        }
    }
}

/// An atomic formula.
pub(crate) struct Mention {
    /// `None` is a variable.
    pub name: Option<String>,
    /// `None` is a variable for a whole proposition.
    pub arity: Option<usize>,
    pub site: Site,
    pub stance: Stance,
    /// It is under `unproven` or a fold, so that having no instance counts too.
    pub is_closed: bool,
    /// It is concluded by a rule that needs the same predicate, and so can't give it a first instance.
    pub is_circular: bool,
    /// The innermost rule or choice that it belongs to.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only pictures read it"))]
    pub scope: Option<usize>,
}

/// A rule, whose antecedents bear on all that it concludes, or a connective whose members decide each other.
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only pictures read it"))]
pub(crate) struct Scope {
    pub outer: Option<usize>,
    pub choice: Option<String>,
}

/// A bare name as an argument, which no quantifier binds.
pub(crate) struct Constant {
    pub site: Site,
    /// The mention that it is an argument of.
    pub atom: usize,
    /// The variable in scope that it is nearly spelled as.
    pub near: Option<String>,
    pub numeric: Option<Numeric>,
}

/// Why only a number can stand in some place.
#[derive(Clone)]
pub(crate) enum Numeric {
    /// It is an argument of the procedure with this name and arity, unless the user has taken that name.
    Argument(String, usize),
    FoldResult,
}

/// The positions at which a procedure has no answer for a symbol.
fn numeric_positions<'r>(registry: &'r Registry, name: &str, arguments: &[Formula<'_>]) -> &'r [usize] {
    let has_number = || arguments.iter().any(|argument| matches!(argument.kind, Kind::Number(_)));
    match registry.signature(name, arguments.len()) {
        Some(signature) if !signature.accepts_text || has_number() => &signature.numeric,
        _ => &[],
    }
}

#[derive(Default)]
pub(crate) struct Survey {
    pub is_question: bool,
    pub is_quantified: bool,
    pub has_unused_variable: bool,
    pub mentions: Vec<Mention>,
    pub scopes: Vec<Scope>,
    pub variables: Vec<String>,
    /// Each place where a quantified variable stands.
    pub uses: Vec<Site>,
    pub constants: Vec<Constant>,
    pub quoted: Vec<String>,
    pub slips: Vec<Diagnostic>,
}

impl Survey {
    pub fn of(formula: &Formula<'_>, stance: Stance, source: &Arc<Source>, registry: &Registry) -> Self {
        let survey = Self { is_question: matches!(stance, Stance::Asked(_)), ..Self::default() };
        let mut walk = Walk { survey, source, registry, bound: Vec::new() };
        walk.formula(formula, Place { stance, is_closed: false, scope: None, atom: 0 });
        walk.survey
    }
}

#[derive(Clone, Copy)]
struct Place {
    stance: Stance,
    is_closed: bool,
    scope: Option<usize>,
    atom: usize,
}

impl Place {
    fn with(self, stance: Stance) -> Self {
        if self.stance == Stance::Data { self } else { Self { stance, ..self } }
    }
}

struct Walk<'a> {
    survey: Survey,
    source: &'a Arc<Source>,
    registry: &'a Registry,
    /// The variables in scope, and whether each has been used.
    bound: Vec<(&'a Word<'a>, bool)>,
}

impl<'a> Walk<'a> {
    fn site(&self, span: Span) -> Site {
        Site::new(self.source, span)
    }

    fn each(&mut self, formulas: &'a [Formula<'a>], place: Place) {
        formulas.iter().for_each(|formula| self.formula(formula, place));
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
                this.each(restriction, place.with(Stance::Asked(Signs::TRUE)));
                let place = this.enter(Some("nexists".to_owned()), place);
                this.each(counted, place.with(place.stance.map(|_| Signs { holds: min.is_some(), fails: true })));
            }),
            Kind::Fold { fold, names, conditions, result } => {
                let first = self.survey.constants.len();
                self.formula(result, Place { stance: Stance::Data, atom: self.survey.mentions.len(), ..place });
                if !matches!(fold, Fold::Min | Fold::Max) && place.stance != Stance::Data {
                    self.mark_numeric(first, &Numeric::FoldResult);
                }
                let inside = Place { is_closed: true, ..place.with(Stance::Asked(Signs::TRUE)) };
                self.quantified(names, |this| this.each(conditions, inside));
            }
            _ => self.atom(formula, None, place),
        });
    }

    /// The constant that a name stands for, unless it is a variable.
    fn constant(&mut self, head: &'a Formula<'a>) -> Option<&'a str> {
        let (Kind::Name(name) | Kind::Variable(name)) = head.kind else {
            return match &head.kind {
                Kind::Quoted(text) => Some(text),
                Kind::Number(_) => Some(self.source.text[head.span.start..head.span.end].trim_matches(['(', ')', ' '])),
                _ => None,
            };
        };
        match self.bound.iter_mut().rev().find(|(word, _)| word.text == name) {
            Some((_, is_used)) => {
                *is_used = true;
                self.survey.uses.push(Site::new(self.source, head.span));
            }
            None if matches!(head.kind, Kind::Name(_)) => return Some(name),
            None => self.survey.variables.push(name.to_owned()),
        }
        None
    }

    fn atom(&mut self, head: &'a Formula<'a>, arguments: Option<&'a [Formula<'a>]>, place: Place) {
        let name = self.constant(head);
        match (name, arguments, place.stance) {
            (Some("unproven"), Some([inner]), Stance::Asked(_) | Stance::Told(_)) => {
                return self.formula(inner, Place { is_closed: true, ..place.with(Stance::Asked(Signs::TRUE)) });
            }
            (Some(name), None, Stance::Data) if matches!(head.kind, Kind::Name(_)) => {
                let variables = self.bound.iter().map(|(word, _)| &*word.text);
                let near = super::nearest(name, variables).map(str::to_owned);
                return self.survey.constants.push(Constant {
                    site: self.site(head.span),
                    atom: place.atom,
                    near,
                    numeric: None,
                });
            }
            (Some(text), None, Stance::Data) if matches!(head.kind, Kind::Quoted(_)) => {
                return self.survey.quoted.push(text.to_owned());
            }
            (_, None, Stance::Data) => return,
            _ => {}
        }
        let atom = if place.stance == Stance::Data { place.atom } else { self.survey.mentions.len() };
        self.survey.mentions.push(Mention {
            name: name.map(str::to_owned),
            arity: arguments.map(<[_]>::len).or(name.map(|_| 0)),
            site: self.site(head.span),
            stance: place.stance,
            is_closed: place.is_closed,
            is_circular: false,
            scope: place.scope,
        });
        let arguments = arguments.unwrap_or_default();
        let numeric = match (name, place.stance) {
            (Some(name), Stance::Asked(_)) => numeric_positions(self.registry, name, arguments),
            _ => &[],
        };
        for (position, argument) in arguments.iter().enumerate() {
            let first = self.survey.constants.len();
            self.formula(argument, Place { stance: Stance::Data, atom, ..place });
            if let Some(name) = name
                && numeric.contains(&position)
            {
                self.mark_numeric(first, &Numeric::Argument(name.to_owned(), arguments.len()));
            }
        }
    }

    /// Marks the constants from the `first` on.
    fn mark_numeric(&mut self, first: usize, why: &Numeric) {
        self.survey.constants[first..].iter_mut().for_each(|constant| constant.numeric = Some(why.clone()));
    }

    fn enter(&mut self, choice: Option<String>, place: Place) -> Place {
        if place.stance == Stance::Data {
            return place;
        }
        self.survey.scopes.push(Scope { outer: place.scope, choice });
        Place { scope: Some(self.survey.scopes.len() - 1), ..place }
    }

    fn connective(&mut self, formula: &Formula<'_>, min: u32, max: u32, members: &'a [Formula<'a>], mut place: Place) {
        let (min, max, count) = (min as usize, max as usize, members.len());
        // With a bare variable in it, it is matched as data against the believed connectives.
        let is_variable = |member: &Formula<'_>| match member.kind {
            Kind::Name(name) => self.bound.iter().any(|(word, _)| word.text == name),
            _ => matches!(member.kind, Kind::Variable(_) | Kind::Wildcard),
        };
        if matches!(place.stance, Stance::Asked(_)) && members.iter().any(is_variable) {
            place = Place { stance: Stance::Data, atom: self.survey.mentions.len(), ..place };
        }
        let is_outright = match place.stance {
            Stance::Told(Signs::TRUE) => min == count || max == 0,
            Stance::Told(Signs::FALSE) => min == 1 && max == count,
            _ => false,
        };
        if matches!(place.stance, Stance::Told(_)) && !is_outright {
            let word = match formula.kind {
                Kind::Thresh { .. } if (min, max + 1) == (1, count) => "iff".to_owned(),
                Kind::Thresh { .. } => format!("thresh({min},{max})"),
                _ if (min, max) == (1, count) => "or".to_owned(),
                _ if (min, max) == (1, 1) => "xor".to_owned(),
                _ if (min, max + 1) == (0, count) => "nand".to_owned(),
                _ => format!("andor({min},{max})"),
            };
            place = self.enter(Some(word), place);
        }
        self.each(members, place.with(place.stance.map(|signs| signs.of_members(min, max, count))));
    }

    fn rule(&mut self, needed: u32, antecedents: &'a [Formula<'a>], consequents: &'a [Formula<'a>], place: Place) {
        let place = self.enter(None, place);
        // A rule as a question assumes its antecedents.
        let is_told = matches!(place.stance, Stance::Told(_));
        self.each(antecedents, place.with(if is_told { Stance::Asked(Signs::TRUE) } else { Stance::TOLD }));
        for consequent in consequents {
            let first = self.survey.mentions.len();
            self.formula(consequent, place);
            let is_alike = |antecedent| signature(antecedent).is_some_and(|own| Some(own) == signature(consequent));
            let others = antecedents.iter().filter(|&antecedent| !is_alike(antecedent)).count();
            if let Some(mention) = self.survey.mentions.get_mut(first).filter(|mention| mention.stance == Stance::TOLD)
            {
                mention.is_circular = is_told && others < antecedents.len() && others < needed as usize;
            }
        }
        if let ([_, .., last], [first, ..], 1, true) = (antecedents, consequents, needed, is_told)
            && let Some(arrow) = plain_arrow(&self.source.text, last.span.end, first.span.start)
        {
            let message = "with braces before `=>`, any one antecedent is enough";
            let slip = Diagnostic::warning(Code::OR_ENTAILMENT, message).at(self.site(arrow), "this means \"or\"");
            self.survey.slips.push(slip.with_hint("write `&=>` if the rule needs them all, or `v=>` if one will do"));
        }
    }

    fn quantified(&mut self, names: &'a [Word<'a>], body: impl FnOnce(&mut Self)) {
        let outer = self.bound.len();
        self.survey.is_quantified = true;
        self.survey.variables.extend(names.iter().map(|name| name.text.to_string()));
        self.bound.extend(names.iter().map(|name| (name, false)));
        body(self);
        for (word, _) in self.bound.split_off(outer).into_iter().filter(|(_, is_used)| !is_used) {
            let slip =
                Diagnostic::warning(Code::UNUSED_VARIABLE, format!("the variable `{}` is never used", word.text));
            self.survey.slips.push(slip.at(self.site(word.span), "").with_hint("delete it, or check its spelling"));
            self.survey.has_unused_variable = true;
        }
    }
}

/// An atom's predicate, which may be a variable, and its arity.
fn signature<'a>(formula: &Formula<'a>) -> Option<(&'a str, usize)> {
    match &formula.kind {
        Kind::Apply(head, arguments) if let Kind::Name(name) = head.kind => Some((name, arguments.len())),
        _ => None,
    }
}

/// The place of the arrow between `start` and `end`, if it is `=>` with nothing in front.
fn plain_arrow(text: &str, mut start: usize, end: usize) -> Option<Span> {
    for line in text[start..end].split_inclusive('\n') {
        let code = line.split(';').next().unwrap_or_default();
        if let Some(at) = code.find("=>") {
            let is_plain = !code[..at].ends_with(|c: char| c.is_alphanumeric() || c == '&');
            return is_plain.then_some(Span { start: start + at, end: start + at + 2 });
        }
        start += line.len();
    }
    None
}
