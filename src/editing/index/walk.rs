//! The walk over a statement that lists its names, in the order of the text.

use super::{Arity, Entry, EntryKind, Grammar, Index, Occurrence, Role, Use};
use crate::diagnostic::Span;
use crate::limits::with_stack;
use crate::syntax::{self, Action, Column, ContextAction, Formula, Kind, Listing, Piece, Revision, Statement, Word};
use crate::term::Fold;
use crate::term::spelling::is_reserved;

/// How a formula is used.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stance {
    Told,
    /// It is told as one of a connective's members, which decide each other.
    Member,
    Asked,
    Argument,
    /// An applied name is a call.
    Expression,
    Operand,
}

impl Stance {
    fn is_proposition(self) -> bool {
        matches!(self, Self::Told | Self::Member | Self::Asked)
    }

    fn condition(self) -> Self {
        if self.is_proposition() { Self::Asked } else { self }
    }

    fn member(self) -> Self {
        if self == Self::Told { Self::Member } else { self }
    }

    fn argument(self) -> Self {
        if self == Self::Operand { self } else { Self::Argument }
    }
}

struct Walk<'a> {
    text: &'a str,
    index: &'a mut Index,
    entry: Entry,
    /// The variables in scope, each with its position among the names.
    bound: Vec<(&'a str, usize)>,
}

pub(super) fn add_statement(statement: &Statement<'_>, text: &str, grammar: &Grammar, index: &mut Index) {
    let mut walk = Walk::new(statement.span, text, index);
    let kind = walk.action(&statement.action, grammar);
    walk.finish(kind);
}

/// Takes a word for a predicate if a `(` follows it.
pub(super) fn add_faulty(span: Span, text: &str, grammar: &Grammar, index: &mut Index) {
    let end = span.start + span.of(text).trim_end().len();
    let mut walk = Walk::new(Span { end, ..span }, text, index);
    for (piece, place) in syntax::pieces(text, walk.entry.span) {
        let word = place.of(text);
        let is_head = text[place.end..].starts_with('(');
        let is_command = place.start == span.start && syntax::usage_of(word, &grammar.commands).is_some();
        let is_keyword = is_reserved(word, is_head)
            || is_head && (["unproven", "forall"].contains(&word) || Fold::ALL.iter().any(|fold| fold.name() == word));
        match piece {
            Piece::Variable => _ = walk.add(place, Role::Variable(None)),
            Piece::Word if is_keyword || is_command && !is_head => {}
            Piece::Word | Piece::Quoted if is_head => _ = walk.add(place, Role::Predicate(Arity::Any, Use::Asked)),
            Piece::Word | Piece::Quoted => _ = walk.add(place, Role::Constant),
            _ => {}
        }
    }
    walk.finish(EntryKind::Faulty);
}

impl<'a> Walk<'a> {
    fn new(span: Span, text: &'a str, index: &'a mut Index) -> Self {
        let names = index.names.len()..index.names.len();
        let entry = Entry { span, kind: EntryKind::Other, names, quoted_rules: Vec::new(), has_draw: false };
        Self { text, index, entry, bound: Vec::new() }
    }

    fn finish(self, kind: EntryKind) {
        let names = self.entry.names.start..self.index.names.len();
        self.index.statements.push(Entry { kind, names, ..self.entry });
    }

    /// Returns its position.
    fn add(&mut self, span: Span, role: Role) -> usize {
        let span = syntax::without_parentheses(self.text, span);
        let position = self.index.names.len();
        let is_quoted_operand = role == Role::Operand && span.of(self.text).starts_with('"');
        if is_quoted_operand || matches!(role, Role::RuleFile | Role::DataFile | Role::Library) {
            self.index.links.push(position);
        }
        if let Role::Column(head) = role {
            self.index.columns.entry(self.index.names[head].span.start).or_default().push(position);
        }
        self.index.names.push(Occurrence { span, role, statement: self.index.statements.len() });
        position
    }

    fn action(&mut self, action: &'a Action<'_>, grammar: &Grammar) -> EntryKind {
        match action {
            Action::Assert(formula) | Action::AssertAndInfer(formula) => {
                self.formula(formula, Stance::Told);
                return if formula.is_literal() { EntryKind::Fact } else { EntryKind::Rule };
            }
            Action::Ask(question) => {
                self.formula(&question.formula, Stance::Asked);
                let variables = question.ranking_variables().map(|name| (name.span, Role::Variable(None)));
                let mut names: Vec<_> =
                    variables.chain(question.into.iter().map(|name| (name.span, Role::Output))).collect();
                names.sort_unstable_by_key(|(span, _)| span.start);
                for (span, role) in names {
                    self.add(span, role);
                }
                return EntryKind::Question;
            }
            Action::Lookup(formula) => return self.asked(formula, EntryKind::Lookup),
            Action::Why(formula) => return self.asked(formula, EntryKind::Why),
            Action::Expect { question, .. } => return self.asked(&question.formula, EntryKind::Expectation),
            Action::Load { path: name, .. } | Action::LoadLibrary(name) => {
                self.add(name.span, if matches!(action, Action::Load { .. }) { Role::RuleFile } else { Role::Library });
                return EntryKind::Load;
            }
            Action::LoadFacts(load) => {
                let arity = load.columns.as_ref().map_or(Arity::Any, |columns| Arity::Exactly(columns.len()));
                let predicate = self.add(load.predicate.span, Role::Predicate(arity, Use::Stated));
                for column in load.columns.iter().flatten() {
                    if let Column::Named { name, .. } = column {
                        self.add(name.span, Role::Column(predicate));
                    }
                }
                self.add(load.path.span, Role::DataFile);
                return EntryKind::Declaration;
            }
            Action::Declare { predicate, columns } => {
                let predicate =
                    self.add(predicate.span, Role::Predicate(Arity::Exactly(columns.len()), Use::Described));
                for (name, _) in columns {
                    self.add(name.span, Role::Column(predicate));
                }
                return EntryKind::Declaration;
            }
            Action::Keep { predicate, .. } => {
                self.add(predicate.span, Role::Predicate(Arity::Any, Use::Kept));
                return EntryKind::Declaration;
            }
            Action::Plugin { word, arguments } => {
                self.operands(arguments, syntax::usage_of(&word.text, &grammar.commands).unwrap_or_default());
                return EntryKind::Command;
            }
            Action::Restore(record) => {
                if let Kind::Apply(_, parts) = &record.kind {
                    self.each(parts, Stance::Operand);
                }
                return EntryKind::Command;
            }
            Action::Revision(Revision::Order(_)) => return EntryKind::Ranking,
            Action::Context(action) => self.context_action(action),
            Action::Listing(Listing::Asserted(name)) => self.context(name.as_ref()),
            Action::Listing(Listing::BeliefsAbout(terms)) => self.each(terms, Stance::Operand),
            _ => {}
        }
        EntryKind::Other
    }

    fn asked(&mut self, formula: &'a Formula<'_>, kind: EntryKind) -> EntryKind {
        self.formula(formula, Stance::Asked);
        kind
    }

    fn context(&mut self, name: Option<&Word<'_>>) {
        if let Some(name) = name {
            self.add(name.span, Role::Context);
        }
    }

    fn context_action(&mut self, action: &'a ContextAction<'_>) {
        match action {
            ContextAction::Define { name, hypotheses } | ContextAction::Add { name, hypotheses } => {
                self.context(Some(name));
                self.each(hypotheses, Stance::Told);
            }
            ContextAction::Remove { name, patterns } => {
                self.context(name.as_ref());
                self.each(patterns, Stance::Asked);
            }
            ContextAction::SetDefault(name) => self.context(Some(name)),
            ContextAction::Describe(name) => self.context(name.as_ref()),
            ContextAction::List => {}
        }
    }

    /// A word that the command's usage has in small letters is a keyword, the first time.
    fn operands(&mut self, operands: &'a [Formula<'_>], usage: &str) {
        let mut keywords: Vec<&str> = usage.split([' ', '[', ']', '|']).collect();
        keywords.retain(|word| word.starts_with(char::is_lowercase));
        for operand in operands {
            let (head, parts) = match &operand.kind {
                Kind::Apply(head, parts) => (&**head, &parts[..]),
                _ => (operand, &[][..]),
            };
            let is_written = |keyword: &&str| keyword.split('(').next() == Some(head.span.of(self.text));
            match keywords.iter().position(is_written) {
                Some(position) => {
                    keywords.remove(position);
                    self.each(parts, Stance::Operand);
                }
                None => self.formula(operand, Stance::Operand),
            }
        }
    }

    fn each(&mut self, formulas: &'a [Formula<'_>], stance: Stance) {
        for formula in formulas {
            self.formula(formula, stance);
        }
    }

    fn formula(&mut self, formula: &'a Formula<'_>, stance: Stance) {
        let is_rule = matches!(formula.kind, Kind::Entails { .. } | Kind::All { .. } | Kind::Nexists { .. });
        let is_argument = !stance.is_proposition() && matches!(formula.kind, Kind::Fold { .. } | Kind::Forall { .. });
        let is_new = self.entry.quoted_rules.last().is_none_or(|outer| outer.end <= formula.span.start);
        if is_new && (is_rule && stance != Stance::Told || is_argument) {
            self.entry.quoted_rules.push(formula.span);
        }
        with_stack(|| match &formula.kind {
            Kind::Number(_) | Kind::Wildcard | Kind::Wff(_) => {}
            Kind::Name(_) | Kind::Quoted(_) | Kind::Variable(_) | Kind::Apply(..) => self.atom(formula, stance),
            Kind::Not(part) if !part.is_literal() => self.formula(part, stance.member()),
            Kind::Not(part) | Kind::Named(_, part) => self.formula(part, stance),
            Kind::AndOr { min, members, .. } if *min as usize == members.len() => self.each(members, stance),
            Kind::Set(members) | Kind::AndOr { members, .. } | Kind::Thresh { members, .. } => {
                self.each(members, stance.member());
            }
            Kind::Entails { antecedents, consequents, .. } => {
                self.each(antecedents, stance.condition());
                self.each(consequents, stance);
            }
            Kind::All { names, body } => self.quantified(names, |walk| walk.formula(body, stance)),
            Kind::Nexists { names, restriction, counted, .. } => self.quantified(names, |walk| {
                walk.each(restriction, stance.condition());
                walk.each(counted, stance.member());
            }),
            Kind::Forall { names, restriction, property } => self.quantified(names, |walk| {
                walk.each(restriction, stance.condition());
                walk.each(property, stance.condition());
            }),
            Kind::Fold { names, conditions, result, .. } => {
                self.quantified(names, |walk| walk.each(conditions, stance.condition()));
                self.formula(result, stance.argument());
            }
            Kind::Compare { sides, .. } if stance.is_proposition() => self.each(sides, Stance::Expression),
            Kind::Compare { sides, .. } => self.each(sides, stance),
            Kind::Operation(_, operands) => self.each(operands, Stance::Expression),
            Kind::If(parts) => self.each(&parts[..], Stance::Expression),
            Kind::Draw(parts) => {
                self.entry.has_draw = true;
                self.formula(&parts[0], stance.argument());
                self.formula(&parts[1], stance);
            }
        });
    }

    fn quantified(&mut self, names: &'a [Word<'_>], body: impl FnOnce(&mut Self)) {
        let outer = self.bound.len();
        for name in names {
            let position = self.add(name.span, Role::Variable(Some(self.index.names.len())));
            self.bound.push((&name.text, position));
        }
        body(self);
        self.bound.truncate(outer);
    }

    fn atom(&mut self, atom: &'a Formula<'_>, stance: Stance) {
        let (head, arguments) = match &atom.kind {
            Kind::Apply(head, arguments) => (&**head, &arguments[..]),
            _ => (atom, &[][..]),
        };
        let role = self.role(head, arguments, stance);
        if atom.is_unproven() && !matches!(role, Some(Role::Variable(_))) {
            return self.each(arguments, stance.condition());
        }
        if let Some(Role::Variable(_)) = role {
            self.index.has_variable_predicate |= !arguments.is_empty();
            self.index.has_variable_proposition |= arguments.is_empty() && stance.is_proposition();
        }
        let position = role.map(|role| self.add(head.span, role));
        let inner = if let Some(Role::Call(_)) = role { Stance::Expression } else { stance.argument() };
        for argument in arguments {
            if let (Kind::Named(column, _), Some(position)) = (&argument.kind, position) {
                self.add(column.span, Role::Column(position));
            }
            self.formula(argument, inner);
        }
    }

    /// A number has none.
    fn role(&self, head: &Formula<'_>, arguments: &[Formula<'_>], stance: Stance) -> Option<Role> {
        let binder = |name: &str| self.bound.iter().rfind(|(own, _)| *own == name).map(|&(_, position)| position);
        let is_named = arguments.iter().any(|argument| matches!(argument.kind, Kind::Named(..)));
        let arity = if is_named { Arity::Declared } else { Arity::Exactly(arguments.len()) };
        Some(match (&head.kind, stance) {
            (Kind::Number(_), _) => return None,
            (Kind::Variable(name), _) => Role::Variable(binder(name)),
            (Kind::Name(name), _) if let Some(position) = binder(name) => Role::Variable(Some(position)),
            (_, Stance::Told) => Role::Predicate(arity, Use::Stated),
            (_, Stance::Member) => Role::Predicate(arity, Use::Described),
            (_, Stance::Asked) => Role::Predicate(arity, Use::Asked),
            (_, Stance::Operand) if arguments.is_empty() => Role::Operand,
            (_, Stance::Expression) if !is_named && self.text[head.span.end..].trim_start().starts_with('(') => {
                Role::Call(arguments.len())
            }
            _ if arguments.is_empty() => Role::Constant,
            _ => Role::Predicate(arity, Use::Argument),
        })
    }
}
