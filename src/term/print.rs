//! Printing terms so that they read back unchanged.

mod expressions;

use std::fmt::{self, Display, Formatter, Write};

use super::{Form, Term, spelling};
use crate::limits::with_stack;

impl Display for Term<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Printer { out: f, bound: Vec::new(), values: &[] }.formula(without_implicit_all(*self))
    }
}

/// The rule inside an `all` that stands for the rule's own `?x`, so that the user wrote none. Else the term itself.
fn without_implicit_all(term: Term<'_>) -> Term<'_> {
    if term.form() != Some(Form::All) {
        return term;
    }
    let mut parts = term.parts();
    let body = parts.next_back().unwrap_or(term);
    let names = parts.map(|variable| variable.parts().next().and_then(Term::as_symbol).unwrap_or_default());
    if names.clone().all(|name| name.starts_with('?')) && names.is_sorted() && body.is_rule() { body } else { term }
}

impl fmt::Debug for Term<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl<'a> Term<'a> {
    /// Prints this question, or its denial, with a value in place of each of its variables.
    pub(crate) fn fmt_instance(self, holds: bool, values: &[(Self, Self)], f: &mut Formatter<'_>) -> fmt::Result {
        let mut printer = Printer { out: f, bound: Vec::new(), values };
        let members = self.unnegated().parts().len() as u32;
        match self.unnegated().form() {
            _ if holds => printer.formula(without_implicit_all(printer.filled(self))),
            // Printing the negation itself would turn the user's `xor` into `<=>`, and the like.
            Some(Form::AndOr { max, .. }) if max < members => {
                printer.out.write_char('~')?;
                printer.unit(self)
            }
            _ => printer.formula(!self),
        }
    }
}

struct Printer<'p, 'f, 'a> {
    out: &'p mut Formatter<'f>,
    /// The names of the variables in scope. A constant of the same name needs quotes.
    bound: Vec<Term<'a>>,
    values: &'p [(Term<'a>, Term<'a>)],
}

/// How an `andor` or its negation is written.
enum Connective {
    Infix(&'static str),
    Prefix(String),
}

fn connective(term: Term<'_>) -> Option<Connective> {
    let Some(Form::AndOr { min, max }) = term.unnegated().form() else { return None };
    let count = term.unnegated().parts().len() as u32;
    let prefix = |text: &str| Connective::Prefix(text.to_owned());
    let is_draw = |member: Term<'_>| member.form() == Some(Form::Draw);
    Some(match (term.is_negated(), min, max) {
        (false, _, _) if min == count && count > 1 => Connective::Infix(" and "),
        (false, 1, _) if max == count => Connective::Infix(" or "),
        (false, 1, 1) => prefix("xor"),
        (false, _, _) => prefix(&format!("andor({min},{max})")),
        (true, 2, _) if max == count && term.unnegated().parts().all(is_draw) => prefix("andor(0,1)"),
        (true, _, _) if min == count && count > 1 => prefix("nand"),
        (true, 1, _) if max == count => prefix("nor"),
        (true, 1, _) if max + 1 == count => Connective::Infix(" <=> "),
        (true, 1.., _) if max == count => prefix(&format!("andor(0,{})", min - 1)),
        (true, _, _) => prefix(&format!("thresh({min},{max})")),
    })
}

impl<'a> Printer<'_, '_, 'a> {
    /// The value of a free variable that has one, else the term itself.
    fn filled(&self, term: Term<'a>) -> Term<'a> {
        match self.values.iter().find(|(variable, _)| *variable == term.unnegated()) {
            Some((variable, _)) if variable.parts().any(|name| self.bound.contains(&name)) => term,
            Some(&(_, value)) if term.is_negated() => !value,
            Some(&(_, value)) => value,
            None => term,
        }
    }

    /// Prints a term where an infix operator needs no parentheses.
    fn formula(&mut self, term: Term<'a>) -> fmt::Result {
        let term = self.filled(term);
        if let Some(number) = term.as_number() {
            return number.fmt(self.out);
        }
        if let Some(text) = term.as_symbol() {
            return self.symbol(term, text, false);
        }
        if term.is_hole() {
            return self.out.write_str(if term.is_negated() { "~_" } else { "_" });
        }
        with_stack(|| match (connective(term), term.form()) {
            (Some(Connective::Infix(operator)), _) => self.list(&term.unnegated().sorted_parts(), operator),
            (Some(Connective::Prefix(word)), _) => {
                self.out.write_str(&word)?;
                self.braced(&term.unnegated().sorted_parts())
            }
            (None, Some(form)) => self.compound(form, &term.sorted_parts()),
            (None, None) => {
                self.out.write_char('~')?;
                self.negated(!term)
            }
        })
    }

    /// Prints a term as an argument or a member.
    fn unit(&mut self, term: Term<'a>) -> fmt::Result {
        let term = self.filled(term);
        let infix =
            matches!(term.form(), Some(Form::Entails { .. })) || matches!(connective(term), Some(Connective::Infix(_)));
        if infix { self.bracketed(term) } else { self.formula(term) }
    }

    fn bracketed(&mut self, term: Term<'a>) -> fmt::Result {
        self.out.write_char('(')?;
        self.formula(term)?;
        self.out.write_char(')')
    }

    fn symbol(&mut self, term: Term<'a>, text: &str, is_head: bool) -> fmt::Result {
        let is_bound =
            |&name: &Term<'a>| name == term || name.as_symbol().and_then(|own| own.strip_prefix('?')) == Some(text);
        if spelling::reads_bare(text, is_head) && !self.bound.iter().any(is_bound) {
            self.out.write_str(text)
        } else {
            spelling::write_quoted(text, self.out)
        }
    }

    fn list(&mut self, terms: &[Term<'a>], separator: &str) -> fmt::Result {
        for (position, &term) in terms.iter().enumerate() {
            if position > 0 {
                self.out.write_str(separator)?;
            }
            self.unit(term)?;
        }
        Ok(())
    }

    fn braced(&mut self, terms: &[Term<'a>]) -> fmt::Result {
        self.out.write_char('{')?;
        self.list(terms, ",")?;
        self.out.write_char('}')
    }

    fn compound(&mut self, form: Form, parts: &[Term<'a>]) -> fmt::Result {
        match (form, parts) {
            (Form::Apply | Form::Call, [head, arguments @ ..]) => {
                let head = self.filled(*head);
                match head.as_symbol() {
                    Some(text) => self.symbol(head, text, true)?,
                    None => self.unit(head)?,
                }
                self.out.write_char('(')?;
                self.arguments(arguments)?;
                self.out.write_char(')')
            }
            (Form::Group, [only]) => self.unit(*only),
            (Form::Variable, [name]) => match name.as_symbol() {
                Some(text) if text.starts_with('?') => self.out.write_str(text),
                Some(text) if self.bound.contains(name) && spelling::reads_bare(text, true) => self.out.write_str(text),
                Some(text) => write!(self.out, "?{text}"),
                None => write!(self.out, "?{name}"),
            },
            (Form::Entails { needed }, [antecedents, consequents]) => {
                self.unit(*antecedents)?;
                match (needed, antecedents.parts().len()) {
                    (1, 1) => self.out.write_str(" => ")?,
                    (1, _) => self.out.write_str(" v=> ")?,
                    (_, count) if needed as usize == count => self.out.write_str(" &=> ")?,
                    _ => write!(self.out, " {needed}=> ")?,
                }
                self.unit(*consequents)
            }
            (Form::All, [variables @ .., body]) => self.quantified("all", variables, *body, None),
            (Form::Nexists { min, max, total }, [variables @ .., restriction, counted]) => {
                let [min, max, total] = [min, max, total].map(|bound| bound.map_or("_".to_owned(), |n| n.to_string()));
                self.quantified(&format!("nexists({min},{max},{total})"), variables, *restriction, Some(*counted))
            }
            (Form::Fold(fold), [variables @ .., conditions, result]) => {
                self.quantified(fold.name(), variables, *conditions, Some(*result))
            }
            (Form::Forall, [variables @ .., restriction, property]) => {
                self.quantified("forall", variables, *restriction, Some(*property))
            }
            (Form::Compare(relation), &[left, right]) => self.comparison(left, relation, right),
            (Form::Chain, _) => self.chain(parts),
            (Form::Operation(operator), [_] | [_, _]) => self.operation(operator, parts),
            (Form::If, &[condition, if_true, if_false]) => self.conditional(condition, if_true, if_false),
            (Form::Named, &[name, value]) => self.named(name, value),
            (Form::Draw, &[chance, outcome]) => self.draw(chance, outcome),
            _ => self.braced(parts),
        }
    }

    fn quantified(
        &mut self,
        word: &str,
        variables: &[Term<'a>],
        body: Term<'a>,
        after: Option<Term<'a>>,
    ) -> fmt::Result {
        let outer = self.bound.len();
        self.bound.extend(variables.iter().flat_map(|variable| variable.parts()));
        write!(self.out, "{word}(")?;
        self.list(variables, ",")?;
        self.out.write_str(")(")?;
        self.formula(body)?;
        if let Some(after) = after {
            // A fold's result lies outside the scope of its variables.
            self.bound.truncate(if after.form() == Some(Form::Group) { usize::MAX } else { outer });
            self.out.write_str(" : ")?;
            self.unit(after)?;
        }
        self.bound.truncate(outer);
        self.out.write_char(')')
    }
}
