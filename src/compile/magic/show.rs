//! The logical program as text, in the user's own names, for `--show-rules`.

mod table_names;

use hashbrown::HashMap;

use self::table_names::TableNames;
use super::goals::Goals;
use crate::compile::ir::{Atom, Literal, Pattern, Predicates, Var};
use crate::compile::logical::{Head, Rule, TableId};
use crate::diagnostic::Site;
use crate::limits::with_stack;
use crate::term::{Form, Terms};
use crate::tuning::Pass;

/// The rules that one lookup has added to the rewritten program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RuleGroup {
    /// The statement that needed the lookup, which is usually a question.
    pub site: Option<Site>,
    /// The table that has the lookup's answers, as in `Path^bf`.
    pub table: String,
    /// The new rules. They may use the tables of earlier groups.
    pub rules: Vec<RewrittenRule>,
}

/// One rule of the rewritten program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RewrittenRule {
    /// The rule, as in `Path^bf(?x,?y) :- magic.Path^bf(?x), Edge(?x,?y).`
    pub text: String,
    /// The statement that it came from. A rule that only moves rows between tables has none.
    pub site: Option<Site>,
    /// The passes that have made it or changed it.
    pub passes: Vec<Pass>,
}

/// Collects rules as they are written.
#[derive(Default)]
pub(crate) struct RuleRecorder {
    /// The statement that is running.
    pub site: Option<Site>,
    pub groups: Vec<RuleGroup>,
}

impl RuleRecorder {
    /// Records the rules from the number `first` on, which a lookup in `answers` has led to.
    pub fn record(&mut self, goals: &Goals, first: usize, answers: TableId, predicates: &Predicates, terms: &Terms) {
        let rules = &goals.logical.rules[first..];
        if rules.is_empty() {
            return;
        }
        let tables = TableNames::new(goals, predicates, terms);
        let shown = |rule: &Rule| RewrittenRule {
            text: RulePrinter { rule, tables: &tables, terms, vars: HashMap::new() }.print(),
            site: rule.site().cloned(),
            passes: Pass::ALL.iter().copied().filter(|&pass| rule.passes.contains(pass)).collect(),
        };
        let rules = rules.iter().map(shown).collect();
        self.groups.push(RuleGroup { site: self.site.clone(), table: tables.name(answers), rules });
    }
}

struct RulePrinter<'a> {
    rule: &'a Rule,
    tables: &'a TableNames<'a>,
    terms: &'a Terms,
    /// The names given so far.
    vars: HashMap<Var, String>,
}

impl RulePrinter<'_> {
    fn print(mut self) -> String {
        let head = match &self.rule.head {
            Head::Table(atom) => self.atom(atom),
            Head::Refusal(refusal) => format!("error({})", self.list(&refusal.witness)),
        };
        let body: Vec<String> = self.rule.body.iter().map(|literal| self.literal(literal)).collect();
        if body.is_empty() { format!("{head}.") } else { format!("{head} :- {}.", body.join(", ")) }
    }

    fn literal(&mut self, literal: &Literal<TableId>) -> String {
        match literal {
            Literal::Atom(atom) => self.atom(atom),
            Literal::Absent(atom) => format!("unproven({})", self.atom(atom)),
            Literal::Call { attached, args, denied, .. } => {
                format!("{}call {}({})", sign(*denied), attached.signature.name, self.list(args))
            }
            Literal::Differ(left, right) => format!("{} != {}", self.pattern(left), self.pattern(right)),
            Literal::Unify(var, pattern) => format!("{} = {}", self.var(*var), self.pattern(pattern)),
            Literal::Fold { key, fold, result } => {
                format!("{} = {}{{{}}}", self.pattern(result), fold.name(), self.atom(key))
            }
            Literal::RangeFold { key, fold, result, limits, .. } => {
                let mut parts = vec![self.atom(key)];
                let columns = self.tables.columns_as_written(key.relation);
                for limit in limits {
                    let place = columns.iter().take_while(|&&column| column != limit.column).count() + 1;
                    parts.push(format!("#{place} {} {}", limit.side.operator(), self.pattern(&limit.value)));
                }
                format!("{} = {}{{{}}}", self.pattern(result), fold.name(), parts.join(", "))
            }
            Literal::Tally { key, at_least, except } => {
                let rows = self.atom(key);
                match except {
                    Some(except) => format!("count{{{rows} except ({})}} >= {at_least}", self.list(except)),
                    None => format!("count{{{rows}}} >= {at_least}"),
                }
            }
        }
    }

    /// A key that is shorter than its table's rows gets a `_` for each other column.
    fn atom(&mut self, atom: &Atom<TableId>) -> String {
        let name = self.tables.name(atom.relation);
        let mut args = Vec::new();
        for column in self.tables.columns_as_written(atom.relation) {
            args.push(atom.args.get(column).map_or_else(|| "_".to_owned(), |arg| self.pattern(arg)));
        }
        if args.is_empty() { name } else { format!("{name}({})", args.join(",")) }
    }

    fn list(&mut self, patterns: &[Pattern]) -> String {
        patterns.iter().map(|pattern| self.pattern(pattern)).collect::<Vec<_>>().join(",")
    }

    fn pattern(&mut self, pattern: &Pattern) -> String {
        match pattern {
            Pattern::Const(id) => self.terms.get(*id).to_string(),
            Pattern::Var(var, negated) => format!("{}{}", sign(*negated), self.var(*var)),
            Pattern::Compound(form, parts, negated) => {
                let parts = with_stack(|| parts.iter().map(|part| self.pattern(part)).collect::<Vec<_>>());
                format!("{}{}", sign(*negated), compound(*form, &parts))
            }
        }
    }

    /// The user's name for a variable if it has one, with a number where that is needed to tell it from others.
    fn var(&mut self, var: Var) -> String {
        if let Some(name) = self.vars.get(&var) {
            return name.clone();
        }
        let given =
            self.rule.origin.as_ref().and_then(|origin| origin.names.get(var.0)).map(|&name| self.terms.get(name));
        let written = given.and_then(|name| match name.as_symbol() {
            Some(text) => Some(text.trim_start_matches('?').to_owned()),
            // A parameter's name is its negated number.
            None => name.is_negated().then(|| format!("_c{}", name.unnegated())),
        });
        let stem = format!("?{}", written.as_deref().unwrap_or("_"));
        let mut name = if written.is_some() { stem.clone() } else { format!("{stem}1") };
        let mut number = 1;
        while self.vars.values().any(|taken| *taken == name) {
            number += 1;
            name = format!("{stem}{number}");
        }
        self.vars.insert(var, name.clone());
        name
    }
}

fn sign(negated: bool) -> &'static str {
    if negated { "~" } else { "" }
}

/// A compound term, given the text of its parts.
fn compound(form: Form, parts: &[String]) -> String {
    let (variables, rest) = parts.split_at(form.bound_variables(parts.len()));
    let quantified = |word: &str| format!("{word}({})({})", variables.join(","), rest.join(" : "));
    match (form, parts) {
        (Form::Apply | Form::Call, [head, arguments @ ..]) => format!("{head}({})", arguments.join(",")),
        (Form::AndOr { min, max }, _) => format!("andor({min},{max}){{{}}}", parts.join(",")),
        (Form::Entails { needed }, _) => format!("({})", parts.join(&format!(" {needed}=> "))),
        (Form::All, _) => quantified("all"),
        (Form::Nexists { min, max, total }, _) => {
            let bounds = [min, max, total].map(|bound| bound.map_or("_".to_owned(), |bound| bound.to_string()));
            quantified(&format!("nexists({})", bounds.join(",")))
        }
        (Form::Fold(fold), _) => quantified(fold.name()),
        (Form::Forall, _) => quantified("forall"),
        (Form::Compare(relation), _) => parts.join(&format!(" {} ", relation.sign())),
        (Form::Chain, _) => format!("({})", parts.join(" and ")),
        (Form::Operation(operator), [only]) => format!("{}{only}", operator.sign()),
        (Form::Operation(operator), _) => format!("({})", parts.join(&format!(" {} ", operator.sign()))),
        (Form::If, [condition, if_true, if_false]) => format!("(if {condition} then {if_true} else {if_false})"),
        (Form::Named, _) => parts.join(": "),
        (Form::Draw, _) => parts.join("::"),
        _ => format!("{{{}}}", parts.join(",")),
    }
}
