//! The tokens that pass from the lexer to the grammar. A token's text is found through its span.

use super::{Asking, DisplayMode, Expected};
use crate::diagnostic::Span;
use crate::term::{Fold, Relation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token {
    Name,
    Quoted,
    Number,
    Variable,
    Wildcard,
    Wff,
    /// `#row`, among the columns of `load-facts`.
    RowNumber,

    Open,
    /// A `(` after a head, which opens its arguments.
    OpenArguments,
    Close,
    OpenBrace,
    CloseBrace,
    Comma,
    Colon,
    /// `::`.
    Draw,

    Not,
    And,
    Or,
    Equivalent,
    /// `=>` or `v=>`.
    AnyArrow,
    /// `&=>`.
    AllArrow,
    /// `2=>` and the like.
    CountArrow,
    Nand,
    Nor,
    Xor,
    Iff,
    AndOr,
    Thresh,
    All,
    Nexists,
    Fold(Fold),
    Forall,

    Relation(Relation),
    Plus,
    Minus,
    Times,
    Over,
    /// A `-` with no operand before it.
    Negative,
    If,
    Then,
    Else,

    /// A `.`, or with an empty span the end of a command's line.
    End,
    Exclamation,
    DoubleQuestion,
    /// `?`, with its `(n)` or `(p n)` if it has one.
    Question,
    /// The same where `order-by`, `limit` or `into` follows, so that it ends nothing.
    InnerQuestion,
    /// The end of the text, where a formula needed more.
    EndOfText,

    OrderBy,
    /// `desc` or `asc`.
    Direction {
        descending: bool,
    },
    Limit,
    Per,
    Into,
    Within,

    Ask(Asking),
    Why,
    Expect(Expected),
    ExpectCount,
    Load,
    Demo,
    LoadFacts,
    Declare,
    Retract,
    /// `keep-max` or `keep-min`.
    Keep {
        greatest: bool,
    },
    SetUvbr,
    SetMode,
    Save,
    Reload,
    Restore,
    ClearKb,
    ClearInfer,
    Lisp,
    Ignored,
    Plugin,
    SetContext,
    SetDefaultContext,
    AddToContext,
    RemoveFromContext,
    ListContexts,
    DescribeContext,
    ListAsserted,
    ListWffs,
    BeliefsAbout,
    Display(DisplayMode),
    BrMode,
    BrTieMode,
    SetOrder,
}

impl Token {
    /// Whether arguments may follow.
    pub(super) fn is_head(self) -> bool {
        matches!(self, Self::Name | Self::Quoted | Self::Number | Self::Variable)
    }

    /// Whether a term may end with this.
    pub(super) fn ends_term(self) -> bool {
        self.is_head() || matches!(self, Self::Wildcard | Self::Wff | Self::Close | Self::CloseBrace)
    }

    pub(super) fn ends_statement(self) -> bool {
        matches!(self, Self::End | Self::Exclamation | Self::DoubleQuestion | Self::Question | Self::EndOfText)
    }

    /// Whether this is a keyword that brackets of a fixed shape must follow.
    pub(super) fn is_construct(self) -> bool {
        matches!(self, Self::AndOr | Self::Thresh | Self::All | Self::Nexists | Self::Fold(_) | Self::Forall)
    }

    /// Whether this stands between two expressions.
    pub(super) fn is_operator(self) -> bool {
        matches!(self, Self::Relation(_) | Self::Plus | Self::Minus | Self::Times | Self::Over)
    }
}

/// A token and where it stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexeme {
    pub token: Token,
    pub span: Span,
}
