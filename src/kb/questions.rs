//! The facade's methods that ask.

use super::KnowledgeBase;
use crate::answers::{Answers, Contradictions};
use crate::check::Checker;
use crate::diagnostic::{Diagnostic, Result};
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
