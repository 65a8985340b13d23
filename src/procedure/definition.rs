//! What has been said about a predicate, as opposed to what follows from it.

use super::call::Call;
use super::protocol::{Definitions, Role};
use super::stop::Stop;
use crate::diagnostic::{Code, Site};
use crate::term::Term;

/// An atom that a rule or a connective may make true or false, or that it needs for that.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Conclusion<'a> {
    /// The atom, unnegated and as it was written, with its [variables](crate::Form::Variable).
    pub atom: Term<'a>,
    /// The whole statement.
    pub statement: Term<'a>,
}

/// The facts and statements about one predicate and its negation. Looking at them derives nothing, so it
/// never waits. When what a call has seen here changes, all calls are made again.
#[derive(Clone, Copy)]
pub struct Definition<'c, 'a> {
    call: &'c Call<'a>,
    definitions: &'a dyn Definitions,
    name: &'c str,
    arity: usize,
}

impl<'a> Definition<'_, 'a> {
    /// Whether a fact may have been stated. It can stay true after the last one is retracted.
    pub fn has_facts(&self) -> bool {
        self.definitions.has_facts(self.name, self.arity)
    }

    /// Whether the predicate is a procedure.
    pub fn is_procedure(&self) -> bool {
        self.definitions.is_procedure(self.name, self.arity)
    }

    /// The atoms that statements may conclude, in the order of the statements as terms. Those whose
    /// predicate is a variable are among them. An `andor(1,1)` of atoms that holds with no condition is
    /// not: [`Call::alternatives`] gives it.
    pub fn conclusions(&self) -> Vec<Conclusion<'a>> {
        self.occurrences(Role::Conclusion)
    }

    /// Likewise, the atoms that statements may conclude something from: antecedents, and members of connectives.
    pub fn premises(&self) -> Vec<Conclusion<'a>> {
        self.occurrences(Role::Premise)
    }

    fn occurrences(&self, role: Role) -> Vec<Conclusion<'a>> {
        let mut pairs = self.definitions.occurrences(role, Some((self.name, self.arity)));
        pairs.extend(self.definitions.occurrences(role, None));
        let conclusion =
            |(atom, statement)| Conclusion { atom: self.call.term(atom), statement: self.call.term(statement) };
        let mut conclusions: Vec<_> = pairs.into_iter().map(conclusion).collect();
        conclusions.sort_unstable_by_key(|conclusion| (conclusion.statement, conclusion.atom));
        conclusions
    }

    /// Whether deriving the predicate may call one of the procedures with these names.
    pub fn rests_on(&self, procedures: &[&str]) -> bool {
        self.definitions.rests_on(self.name, self.arity, procedures)
    }

    /// Whether deriving the predicate may use the facts of this one. A recursive predicate uses itself.
    pub fn uses(&self, name: &str, arity: usize) -> bool {
        self.definitions.uses(self.name, self.arity, (name, arity))
    }

    /// Whether a draw may give an atom of the predicate, or decide whether a rule does.
    pub fn rests_on_draws(&self) -> bool {
        self.definitions.rests_on_draws(self.name, self.arity)
    }

    /// The connectives and rules that stated facts have as the argument at `position`. One can stay
    /// after its fact is retracted.
    pub fn formulas(&self, position: usize) -> Vec<Term<'a>> {
        self.definitions.formulas(self.name, self.arity, position).into_iter().map(|id| self.call.term(id)).collect()
    }

    /// The distinct terms that stated facts have as the argument at `position`. No call is made again
    /// when these change, so they are for notes and warnings only.
    pub fn values(&self, position: usize) -> Vec<Term<'a>> {
        self.definitions.values(self.name, self.arity, position).into_iter().map(|id| self.call.term(id)).collect()
    }
}

impl<'a> Call<'a> {
    /// What has been said about a predicate.
    ///
    /// # Errors
    /// The signature does not say that it [checks definitions](super::Signature::checks_definitions).
    pub fn definition<'c>(&'c self, name: &'c str, arity: usize) -> Result<Definition<'c, 'a>, Stop> {
        let definitions = self.reader.and_then(|reader| reader.definitions());
        let definitions = definitions.ok_or_else(|| {
            Stop::coded(Code::PROCEDURE_CONTRACT, "it checks definitions, but its signature does not say so")
        })?;
        Ok(Definition { call: self, definitions, name, arity })
    }

    /// Where the statement of a [`Conclusion`] was asserted.
    pub fn site(&self, statement: Term<'_>) -> Option<Site> {
        self.reader?.definitions()?.site(statement.id())
    }
}
