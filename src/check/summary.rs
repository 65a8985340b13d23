//! What one formula defines and needs, and the names in it: all that the lints and the picture of the rules look at.

use crate::diagnostic::{Diagnostic, Site};
use crate::term::{Relation, Type};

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

    pub(super) fn flipped(self) -> Self {
        Self { holds: self.fails, fails: self.holds }
    }

    /// The values of its members that bear on these values of `andor(min,max)`.
    pub(super) fn of_members(self, min: usize, max: usize, count: usize) -> Self {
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
    pub const ASKED: Self = Self::Asked(Signs::TRUE);

    pub(super) fn map(self, change: impl Fn(Signs) -> Signs) -> Self {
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
    /// It is a fold's result, or an operand.
    Always,
}

/// One argument of a predicate.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Column {
    pub predicate: String,
    pub arity: usize,
    pub position: usize,
}

/// A value in a comparison or in arithmetic, and its place.
#[derive(Clone)]
pub(crate) enum Operand {
    Variable(String, Site),
    /// A constant or a result, which has this type and no narrower one.
    Value(Type, Site),
}

/// What a comparison or arithmetic needs of its values, to have any answer.
#[derive(Clone)]
pub(crate) enum Need {
    Number(Operand),
    Comparable { sides: [Operand; 2], relation: Relation, site: Site },
}

#[derive(Default)]
pub(crate) struct Summary {
    pub is_question: bool,
    pub is_quantified: bool,
    /// It is a rule with a `?x` that no `all` lists.
    pub is_implicit: bool,
    /// Where the variables end, if the whole formula is an `all`.
    pub list_end: Option<usize>,
    pub has_unused_variable: bool,
    pub mentions: Vec<Mention>,
    pub scopes: Vec<Scope>,
    pub variables: Vec<String>,
    /// Each place where a quantified variable stands.
    pub uses: Vec<Site>,
    pub constants: Vec<Constant>,
    pub quoted: Vec<String>,
    /// Variables, each with a column of an antecedent that it stands in.
    pub columns: Vec<(String, Column)>,
    pub needs: Vec<Need>,
    /// Those that need no other statement.
    pub warnings: Vec<Diagnostic>,
}
