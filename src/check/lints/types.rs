//! Comparisons and arithmetic that can't hold for the values that they get, as between a column of text and a number.

use hashbrown::HashMap;

use crate::check::definitions::Definitions;
use crate::check::summary::{Column, Need, Operand, Summary};
use crate::compile::{Key, Name};
use crate::context::{Context, Environment};
use crate::diagnostic::{Code, Diagnostic, Fix, Site};
use crate::term::spelling::excerpt;
use crate::term::{Relation, Term, Type, Value};

/// One statement's needs, and the columns that its variables come from.
#[derive(Clone)]
struct Statement {
    needs: Vec<Need>,
    columns: Vec<(String, Column)>,
}

/// The statements that wait until the facts are there.
#[derive(Clone, Default)]
pub(crate) struct TypeLint(Vec<Statement>);

/// The narrowest type of an operand's values, and what the operand is, for a message.
struct Typed<'n> {
    kind: Type,
    site: &'n Site,
    column: Option<String>,
}

impl TypeLint {
    pub fn add(&mut self, summary: &Summary) {
        if !summary.needs.is_empty() {
            self.0.push(Statement { needs: summary.needs.clone(), columns: summary.columns.clone() });
        }
    }

    pub fn has_doubts(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn due_warnings(&mut self, definitions: &Definitions, context: &Context, env: &Environment) -> Vec<Diagnostic> {
        let mut typer = Typer { definitions, context, env, found: HashMap::new() };
        let mut warnings = Vec::new();
        for Statement { needs, columns } in std::mem::take(&mut self.0) {
            for need in &needs {
                warnings.extend(match need {
                    Need::Number(operand) => typer.typed(operand, &columns).and_then(|own| in_arithmetic(&own)),
                    Need::Comparable { sides, relation, site } => {
                        match sides.each_ref().map(|side| typer.typed(side, &columns)) {
                            [Some(left), Some(right)] => in_comparison([&left, &right], *relation, site),
                            _ => None,
                        }
                    }
                });
            }
        }
        warnings
    }
}

struct Typer<'a> {
    definitions: &'a Definitions,
    context: &'a Context,
    env: &'a Environment,
    found: HashMap<Column, Option<Type>>,
}

impl Typer<'_> {
    fn typed<'n>(&mut self, operand: &'n Operand, columns: &[(String, Column)]) -> Option<Typed<'n>> {
        let (variable, site) = match operand {
            Operand::Value(kind, site) => return Some(Typed { kind: *kind, site, column: None }),
            Operand::Variable(variable, site) => (variable, site),
        };
        let mut own = columns.iter().filter(|(other, _)| other == variable).map(|(_, column)| column);
        own.find_map(|column| Some(Typed { kind: self.type_of(column)?, site, column: Some(self.describe(column)) }))
    }

    fn describe(&self, column: &Column) -> String {
        let predicate = Value::from(&column.predicate);
        match self.env.declarations.of(&column.predicate).iter().find(|naming| naming.columns.len() == column.arity) {
            Some(naming) => format!("the column `{}` of {predicate}", naming.columns[column.position].name),
            None => format!("argument {} of {predicate}", column.position + 1),
        }
    }

    fn type_of(&mut self, column: &Column) -> Option<Type> {
        if !self.found.contains_key(column) {
            let declaration = self.env.declarations.explicit(&column.predicate, column.arity);
            let declared = declaration.and_then(|declaration| declaration.columns[column.position].kind);
            self.found.insert(column.clone(), declared.or_else(|| self.type_in_facts(column)));
        }
        self.found[column]
    }

    /// The type that all values in a column have, if facts are all that its predicate has.
    fn type_in_facts(&self, column: &Column) -> Option<Type> {
        let predicates = &self.context.program().predicates;
        let id =
            predicates.find(Key::positive(Name::User(self.env.terms.find_text(&column.predicate)?), column.arity))?;
        if predicates.is_derived(id)
            || self.definitions.is_partial(&column.predicate, column.arity, Some(column.position))
        {
            return None;
        }
        let cells = self.context.fact_cells(id);
        let values = cells.iter().skip(column.position).step_by(column.arity).map(|&id| self.env.terms.get(id));
        let mut values = values.filter(|value| !value.is_missing()).peekable();
        let kind = narrowest(*values.peek()?)?;
        values.all(|value| narrowest(value) == Some(kind)).then_some(kind)
    }
}

fn narrowest(value: Term<'_>) -> Option<Type> {
    [Type::Number, Type::Date, Type::Text].into_iter().find(|kind| kind.admits(value))
}

impl Typed<'_> {
    fn describe(&self) -> String {
        let text = excerpt(self.site.text());
        match (&self.column, self.kind) {
            (Some(column), Type::Text) => format!("`{text}` is text, from {column}"),
            (Some(column), kind) => format!("`{text}` is a {}, from {column}", kind.name()),
            (None, Type::Text) => format!("`{text}` is a symbol"),
            (None, kind) => format!("`{text}` is a {}", kind.name()),
        }
    }

    /// A symbol such as `5-3`, with spaces.
    fn as_subtraction(&self) -> Option<String> {
        let text = self.site.text();
        let is_symbol = self.column.is_none() && self.kind == Type::Text;
        (is_symbol && text.contains('-') && text.starts_with(|c: char| c.is_ascii_digit()))
            .then(|| text.replace('-', " - "))
    }

    /// What to do about a value that should have been a number.
    fn cure(&self) -> String {
        let text = excerpt(self.site.text());
        match (&self.column, self.kind) {
            (_, Type::Date) => {
                "write a date as in 2027-01-31; `load dates` has `DaysBetween`, `AddDays` and `Date`".to_owned()
            }
            (Some(_), _) => "load the column with `:number`, or convert it with `ToNumber` of `load text`".to_owned(),
            (None, _) if let Some(spaced) = self.as_subtraction() => {
                format!("to subtract, add spaces: `{}`", excerpt(&spaced))
            }
            (None, _) => {
                format!("for a variable, write `?{text}`; to show that you mean the constant, write \"{text}\"")
            }
        }
    }
}

fn in_arithmetic(operand: &Typed<'_>) -> Option<Diagnostic> {
    (operand.kind != Type::Number).then(|| {
        let message = format!("arithmetic has no answer here, since {}", operand.describe());
        Diagnostic::warning(Code::NEVER_HOLDS, message)
            .at(operand.site.clone(), "")
            .with_hint(operand.cure())
            .with_fixes(operand.as_subtraction().map(Fix::writing))
    })
}

fn in_comparison(sides: [&Typed<'_>; 2], relation: Relation, site: &Site) -> Option<Diagnostic> {
    let [left, right] = sides;
    let (odd, hint) = match (left.kind, right.kind) {
        (one, other) if one == other => return None,
        (Type::Number, _) => (right, right.cure()),
        (_, Type::Number) => (left, left.cure()),
        // Text can be a date, but a constant that is none is not among dates.
        _ => {
            let odd = sides.into_iter().find(|side| side.kind == Type::Text && side.column.is_none())?;
            (odd, "write a day of the calendar as in 2027-01-31, with two digits for the month and the day".to_owned())
        }
    };
    let other = if std::ptr::eq(odd, left) { right } else { left };
    let outcome = match relation {
        Relation::Different => "always holds",
        _ if relation.is_ordering() && other.kind == Type::Date => "goes by the text alone",
        _ => "can never hold",
    };
    let message = format!("this comparison {outcome}: {}, and {}", odd.describe(), other.describe());
    let spaced = odd.as_subtraction().filter(|_| other.kind == Type::Number);
    let fix = spaced.map(|spaced| Fix::writing(spaced).at([odd.site.span]));
    Some(Diagnostic::warning(Code::NEVER_HOLDS, message).at(site.clone(), "").with_hint(hint).with_fixes(fix))
}

/// The warning for a number where a formula belongs, as the `000` of `?x < 1,000` is.
pub(crate) fn number_as_condition(site: Site) -> Diagnostic {
    Diagnostic::warning(
        Code::NEVER_HOLDS,
        format!("the number `{}` stands here as a condition of its own", site.text()),
    )
    .at(site, "")
    .with_hint("a comma ends a number, so write 1000 for 1,000, and 2.5 for 2,5")
}
