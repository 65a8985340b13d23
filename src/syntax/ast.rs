//! The syntax tree: statements as they were written, borrowing from their source.

use std::borrow::Cow;
use std::slice;

use crate::diagnostic::Span;
use crate::limits::with_stack;
use crate::term::{Fold, Number, Operator, Relation, Type};

/// A formula or a term. The span of one in parentheses includes them.
#[derive(Debug)]
pub(crate) struct Formula<'s> {
    pub span: Span,
    pub kind: Kind<'s>,
}

#[derive(Debug)]
pub(crate) enum Kind<'s> {
    /// A bare symbol: a variable if a quantifier binds it, else a constant.
    Name(&'s str),
    /// Quoted text, with its escapes resolved.
    Quoted(Cow<'s, str>),
    Number(Number),
    /// `?x`, without the `?`.
    Variable(&'s str),
    /// `_`.
    Wildcard,
    /// `wffN`.
    Wff(u64),
    /// A head, which is a name, quoted text, a number or a variable, and its arguments. `rain()` has none.
    Apply(Box<Formula<'s>>, Vec<Formula<'s>>),
    /// Braces as an argument, as written: there may be one member or none.
    Set(Vec<Formula<'s>>),
    Not(Box<Formula<'s>>),
    /// `andor`, `and`, `or`, `xor`, `nand` or `nor`. The bounds are unchecked.
    AndOr {
        min: u32,
        max: u32,
        members: Vec<Formula<'s>>,
    },
    /// `thresh`, `iff` or `<=>`. The bounds are unchecked.
    Thresh {
        min: u32,
        max: u32,
        members: Vec<Formula<'s>>,
    },
    /// A rule. `=>` and `v=>` need one antecedent, and `&=>` needs them all.
    Entails {
        needed: u32,
        antecedents: Vec<Formula<'s>>,
        consequents: Vec<Formula<'s>>,
    },
    All {
        names: Vec<Word<'s>>,
        body: Box<Formula<'s>>,
    },
    Nexists {
        min: Option<u32>,
        max: Option<u32>,
        total: Option<u32>,
        names: Vec<Word<'s>>,
        restriction: Vec<Formula<'s>>,
        counted: Vec<Formula<'s>>,
    },
    Fold {
        fold: Fold,
        names: Vec<Word<'s>>,
        conditions: Vec<Formula<'s>>,
        result: Box<Formula<'s>>,
    },
    Forall {
        names: Vec<Word<'s>>,
        restriction: Vec<Formula<'s>>,
        property: Vec<Formula<'s>>,
    },
    /// A comparison or a chain of them. There is a relation between each two sides.
    Compare {
        sides: Vec<Formula<'s>>,
        relations: Vec<Relation>,
    },
    Operation(Operator, Vec<Formula<'s>>),
    /// The condition, and the two values.
    If(Box<[Formula<'s>; 3]>),
    /// `cost: c`, as an argument.
    Named(Word<'s>, Box<Formula<'s>>),
    /// `p::F`: the chance and the outcome.
    Draw(Box<[Formula<'s>; 2]>),
}

impl<'s> Formula<'s> {
    /// Each place where it has a `?x` that none of its quantifiers binds, with the name, in the order of the text.
    pub fn loose_variables(&self) -> Vec<(&'s str, Span)> {
        let mut loose = Vec::new();
        self.add_loose_variables(&mut Vec::new(), &mut loose);
        loose
    }

    /// The different names of those, in order.
    pub fn loose_names(&self) -> Vec<&'s str> {
        let mut names: Vec<&str> = self.loose_variables().into_iter().map(|(name, _)| name).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    fn add_loose_variables<'f>(&'f self, bound: &mut Vec<&'f str>, loose: &mut Vec<(&'s str, Span)>) {
        let (names, groups): (&[Word<'s>], [&[Self]; 2]) = match &self.kind {
            Kind::Variable(name) if !bound.contains(name) => return loose.push((name, self.span)),
            Kind::Name(_) | Kind::Quoted(_) | Kind::Number(_) | Kind::Variable(_) | Kind::Wildcard | Kind::Wff(_) => {
                return;
            }
            Kind::Apply(head, arguments) => (&[], [slice::from_ref(head), arguments]),
            Kind::Not(part) | Kind::Named(_, part) => (&[], [slice::from_ref(part), &[]]),
            Kind::Set(parts)
            | Kind::AndOr { members: parts, .. }
            | Kind::Thresh { members: parts, .. }
            | Kind::Compare { sides: parts, .. }
            | Kind::Operation(_, parts) => (&[], [parts, &[]]),
            Kind::If(parts) => (&[], [&parts[..], &[]]),
            Kind::Draw(parts) => (&[], [&parts[..], &[]]),
            Kind::Entails { antecedents, consequents, .. } => (&[], [antecedents, consequents]),
            Kind::All { names, body } => (names, [slice::from_ref(body), &[]]),
            Kind::Nexists { names, restriction, counted: rest, .. }
            | Kind::Forall { names, restriction, property: rest } => (names, [restriction, rest]),
            Kind::Fold { names, conditions, .. } => (names, [conditions, &[]]),
        };
        let outer = bound.len();
        bound.extend(names.iter().map(|name| &*name.text));
        for part in groups.into_iter().flatten() {
            with_stack(|| part.add_loose_variables(bound, loose));
        }
        bound.truncate(outer);
        // A fold's result lies outside the scope of its variables.
        if let Kind::Fold { result, .. } = &self.kind {
            with_stack(|| result.add_loose_variables(bound, loose));
        }
    }

    /// Whether it is written `unproven(F)`.
    pub fn is_unproven(&self) -> bool {
        let Kind::Apply(head, arguments) = &self.kind else { return false };
        arguments.len() == 1
            && match &head.kind {
                Kind::Name(name) => *name == "unproven",
                Kind::Quoted(text) => text == "unproven",
                _ => false,
            }
    }

    /// Whether it is an atom, or the negation of one.
    #[cfg(feature = "cli")]
    pub fn is_literal(&self) -> bool {
        let mut formula = self;
        while let Kind::Not(inner) = &formula.kind {
            formula = inner;
        }
        matches!(formula.kind, Kind::Apply(..) | Kind::Name(_) | Kind::Quoted(_))
    }

    pub(super) fn into_kind(mut self) -> Kind<'s> {
        std::mem::replace(&mut self.kind, Kind::Wildcard)
    }
}

// Dropping recurses as deep as the formula nests, which is more than a small stack holds.
impl Drop for Formula<'_> {
    #[inline]
    fn drop(&mut self) {
        use Kind::{Name, Number, Quoted, Variable, Wff, Wildcard};
        if !matches!(self.kind, Name(_) | Quoted(_) | Number(_) | Variable(_) | Wildcard | Wff(_)) {
            with_stack(|| self.kind = Wildcard);
        }
    }
}

/// A bare or quoted name. The text of a variable has no `?`.
#[derive(Clone, Debug)]
pub(crate) struct Word<'s> {
    pub span: Span,
    pub text: Cow<'s, str>,
}

#[derive(Debug)]
pub(crate) struct Statement<'s> {
    /// The whole statement, with its terminator.
    pub span: Span,
    pub action: Action<'s>,
}

#[derive(Debug)]
pub(crate) enum Action<'s> {
    /// `F.`
    Assert(Formula<'s>),
    /// Many plain facts in a row, as spans for a [`FactReader`](super::FactReader).
    Facts(Vec<Span>),
    /// `F!`
    AssertAndInfer(Formula<'s>),
    /// `F??`
    Lookup(Formula<'s>),
    Why(Formula<'s>),
    Ask(Question<'s>),
    Expect {
        count: Expected,
        question: Question<'s>,
        /// What follows `within`.
        tolerance: Option<Number>,
    },
    /// `load "file"`, or `demo "file"`, which shows the answers.
    Load {
        path: Word<'s>,
        show_answers: bool,
    },
    LoadLibrary(Word<'s>),
    LoadFacts(LoadFacts<'s>),
    Declare {
        predicate: Word<'s>,
        columns: Vec<(Word<'s>, Option<Type>)>,
    },
    /// `keep-min` or `keep-max`.
    Keep {
        predicate: Word<'s>,
        greatest: bool,
    },
    SetUvbr(bool),
    /// `set-mode-1`, `set-mode-2` or `set-mode-3`.
    SetMode,
    /// `save "file"`
    Save(Word<'s>),
    Reload,
    /// `restore TERM`, which only `save` writes.
    Restore(Formula<'s>),
    ClearKb,
    ClearInfer,
    Lisp,
    /// `define-frame`, `trace` or `untrace`.
    Ignored,
    /// A plugin's command, with the terms that follow its word.
    Plugin {
        word: Word<'s>,
        arguments: Vec<Formula<'s>>,
    },
    Context(ContextAction<'s>),
    Listing(Listing<'s>),
    Display(DisplayMode),
    Revision(Revision),
}

#[derive(Debug)]
pub(crate) struct LoadFacts<'s> {
    pub predicate: Word<'s>,
    pub columns: Option<Vec<Column<'s>>>,
    pub path: Word<'s>,
    /// The words after the path, which say how the file is read.
    pub clauses: Vec<Word<'s>>,
}

#[derive(Debug)]
pub(crate) struct Question<'s> {
    pub kind: Asking,
    pub formula: Formula<'s>,
    pub stop: Option<StopAt>,
    pub order_by: Vec<SortKey<'s>>,
    pub limit: Option<u64>,
    pub group_limit: Option<GroupLimit<'s>>,
    pub into: Option<Word<'s>>,
}

/// What `order-by` ranks the answers by.
#[derive(Debug)]
pub(crate) struct SortKey<'s> {
    pub variable: Word<'s>,
    pub is_descending: bool,
}

/// `limit N per ?g, ?h`.
#[derive(Debug)]
pub(crate) struct GroupLimit<'s> {
    pub most: u64,
    pub variables: Vec<Word<'s>>,
}

impl<'s> Question<'s> {
    /// The variables that `order-by` and `per` name.
    pub fn ranking_variables(&self) -> impl Iterator<Item = &Word<'s>> {
        let keys = self.order_by.iter().map(|key| &key.variable);
        keys.chain(self.group_limit.iter().flat_map(|limit| &limit.variables))
    }

    /// A question for all of the true instances.
    pub fn plain(formula: Formula<'s>) -> Self {
        Self {
            kind: Asking::True,
            formula,
            stop: None,
            order_by: Vec::new(),
            limit: None,
            group_limit: None,
            into: None,
        }
    }
}

/// Which answers a question wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Asking {
    /// `F?`
    Both,
    /// `ask`
    True,
    /// `askifnot`
    False,
    /// `askwh`
    TrueBindings,
    /// `askwhnot`
    FalseBindings,
    /// `askcount`
    Count,
}

/// The `(n)` or `(p n)` after a `?`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StopAt {
    Total(u64),
    Each { true_answers: u64, false_answers: u64 },
}

/// The most instances that a failed expectation lists.
pub(crate) const OFFENDERS_SHOWN: u64 = 20;

/// How many true instances `expect`, `expect-none` or `expect-count` wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expected {
    Some,
    None,
    Exactly(u64),
}

/// A column that `load-facts` takes.
#[derive(Debug)]
pub(crate) enum Column<'s> {
    /// `#row`
    RowNumber,
    /// A name, and any type after it, with the pattern of `:date("D/M/Y")`.
    Named { name: Word<'s>, kind: Option<Type>, pattern: Option<Word<'s>> },
}

/// A command about contexts. Each list holds the members of a braced set, or the one formula written without braces.
#[derive(Debug)]
pub(crate) enum ContextAction<'s> {
    /// `set-context C [set]`
    Define { name: Word<'s>, hypotheses: Vec<Formula<'s>> },
    /// `set-default-context C`
    SetDefault(Word<'s>),
    /// `add-to-context C set`
    Add { name: Word<'s>, hypotheses: Vec<Formula<'s>> },
    /// `remove-from-context C patterns`, or `retract patterns` for the current context.
    Remove { name: Option<Word<'s>>, patterns: Vec<Formula<'s>> },
    /// `list-contexts`
    List,
    /// `describe-context [C]`
    Describe(Option<Word<'s>>),
}

/// A command that lists beliefs.
#[derive(Debug)]
pub(crate) enum Listing<'s> {
    /// `list-asserted-wffs [C]`
    Asserted(Option<Word<'s>>),
    /// `list-wffs`
    Wffs,
    /// `beliefs-about T`, where T is a term or a set of them.
    BeliefsAbout(Vec<Formula<'s>>),
}

/// How answers are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DisplayMode {
    Expert,
    Normal,
    Unlabeled,
}

/// A setting of belief revision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Revision {
    /// `br-mode`
    Mode { automatic: bool },
    /// `br-tie-mode`
    TieMode { automatic: bool },
    /// `br-mode` alone
    ShowMode,
    /// `br-tie-mode` alone
    ShowTieMode,
    /// `set-order`
    Order(Entrenchment),
}

/// What ranks hypotheses when one must go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Entrenchment {
    NullOrder,
    Explicit,
    Source,
}
