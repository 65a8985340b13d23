//! The facade's methods that ask.

use super::KnowledgeBase;
use crate::answers::{Answers, Contradictions};
use crate::check::Checker;
use crate::data::Datum;
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::explain::Proof;
use crate::term::Value;

/// # Questions
impl KnowledgeBase {
    /// Answers one question, such as `Reach(a,?y)`. It gives the true instances, as `ask` does in a
    /// rule file. With a `?` at its end, it gives the false ones too.
    ///
    /// # Errors
    /// The text is not one question, the answers are infinite, a procedure call that they depend on
    /// fails, or a limit is reached.
    pub fn ask(&mut self, question: &str) -> Result<Answers> {
        self.ask_with::<Value>(question, [])
    }

    /// Like [`ask`](Self::ask), with values in place of some of the variables. A value is never parsed.
    ///
    /// # Errors
    /// As for `ask`, or the question lacks one of these variables.
    pub fn ask_with<'n, V: Into<Value>>(
        &mut self,
        question: &str,
        values: impl IntoIterator<Item = (&'n str, V)>,
    ) -> Result<Answers> {
        self.env.limited(|env| {
            let mut asker = self.interpreter.asker(self.contexts.current_mut(), env);
            let given = asker.given(values)?;
            asker.ask_text(question, &given)
        })
    }

    /// The values for a question's variables: some that are `plain` already, and those that typed cells stand for.
    /// A timestamp at midnight is a date, but keeps its time in a column that has other times too. So it is spelled
    /// with its time if the question has an instance that way.
    ///
    /// # Errors
    /// A limit is reached, or as for [`Datum::into_value`].
    pub fn sought_values<'n>(
        &mut self,
        question: &str,
        plain: Vec<(&'n str, Value)>,
        cells: Vec<(&'n str, Datum<'_>)>,
    ) -> Result<Vec<(&'n str, Value)>> {
        let mut values = plain;
        let mut midnights = Vec::new();
        for (name, datum) in cells {
            if let Some(text) = datum.timed_midnight().filter(|text| self.env.terms.find_text(text).is_some()) {
                midnights.push((values.len(), text));
            }
            values.push((name, datum.into_value()?));
        }
        if midnights.is_empty() {
            return Ok(values);
        }
        let mut timed = values.clone();
        for (position, text) in midnights {
            timed[position].1 = text.into();
        }
        match self.count_with(question, timed.iter().cloned()) {
            Ok(1..) => Ok(timed),
            Err(error) if error.kind() != ErrorKind::Input => Err(error),
            _ => Ok(values),
        }
    }

    /// Counts a question's true instances without listing them, as `askcount` does.
    ///
    /// # Errors
    /// As for [`ask`](Self::ask).
    pub fn count(&mut self, question: &str) -> Result<usize> {
        self.count_with::<Value>(question, [])
    }

    /// Like [`count`](Self::count), with values in place of some of the variables.
    ///
    /// # Errors
    /// As for [`ask_with`](Self::ask_with).
    pub fn count_with<'n, V: Into<Value>>(
        &mut self,
        question: &str,
        values: impl IntoIterator<Item = (&'n str, V)>,
    ) -> Result<usize> {
        self.env.limited(|env| {
            let mut asker = self.interpreter.asker(self.contexts.current_mut(), env);
            let given = asker.given(values)?;
            let asked = asker.resolve_text(question, &given)?;
            asker.count(&asked)
        })
    }

    /// A shortest proof of each true and each false instance of a question, as `why` gives. For an
    /// unknown fact, it says where each rule that could give it fails.
    ///
    /// ```
    /// let mut kb = belfrog::KnowledgeBase::new();
    /// kb.tell("all(x)(Frog(x) => Swims(x)).  Frog(fay).")?;
    /// let proof = kb.why("Swims(fay)")?;
    /// let premises: Vec<_> = proof.roots().flat_map(|root| root.premises()).map(|step| step.wff().to_string()).collect();
    /// assert_eq!(premises, ["Frog(fay)"]);
    /// # Ok::<(), belfrog::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`ask`](Self::ask).
    pub fn why(&mut self, question: &str) -> Result<Proof> {
        self.why_with::<Value>(question, [])
    }

    /// Like [`why`](Self::why), with values in place of some of the variables.
    ///
    /// # Errors
    /// As for [`ask_with`](Self::ask_with).
    pub fn why_with<'n, V: Into<Value>>(
        &mut self,
        question: &str,
        values: impl IntoIterator<Item = (&'n str, V)>,
    ) -> Result<Proof> {
        self.env.limited(|env| {
            let mut asker = self.interpreter.asker(self.contexts.current_mut(), env);
            let given = asker.given(values)?;
            let asked = asker.resolve_text(question, &given)?;
            asker.why(&asked)
        })
    }

    /// Derives every fact that both holds and is false, in the current context. A question warns only
    /// of those among its own answers.
    ///
    /// # Errors
    /// A limit is reached.
    pub fn contradictions(&mut self) -> Result<Contradictions> {
        self.env.limited(|env| self.contexts.current_mut().contradictions(env))
    }

    /// The warnings that a question brings out in the statements that `checker` has seen, for a host that stays open.
    /// If the question has found nothing, pass it as `unanswered`, to hear of any predicate in it that nothing defines.
    pub fn warnings_after_question(&self, unanswered: Option<&str>, checker: &mut Checker) -> Vec<Diagnostic> {
        checker.observe_question(unanswered, &self.env);
        self.due_warnings(checker)
    }
}
