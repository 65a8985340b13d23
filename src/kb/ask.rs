//! Questions.

use std::sync::Arc;

use hashbrown::HashSet;

use super::answers::{Instances, Ranking};
use super::{Answers, KnowledgeBase, Outcome};
use crate::compile::Query;
use crate::diagnostic::{Code, Diagnostic, Error, ErrorKind, Result, Site, Source};
use crate::eval::{Fault, Found};
use crate::syntax::{self, Asking, Formula, Question, StopAt};
use crate::term::{TermId, Value};

/// The most notes from procedures that one question shows.
const MOST_NOTES: usize = 10;

/// A question's formula and variables.
pub(super) struct Asked {
    pub formula: TermId,
    pub variables: Vec<TermId>,
    pub site: Site,
}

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
        let given =
            |(name, value): (&str, V)| Ok((name.trim_start_matches('?').to_owned(), self.terms.value(&value.into())?));
        let given: Vec<(String, TermId)> = values.into_iter().map(given).collect::<Result<_>>()?;
        let source = Source::new("<question>", question);
        let question = syntax::question(&source, &self.watch)?;
        let asked = self.asked(&question.formula, &source, &given)?;
        self.limited(|kb| kb.answers(&asked, &question, &source))
    }

    /// Counts a question's true instances without listing them, as `askcount` does.
    ///
    /// # Errors
    /// As for [`ask`](Self::ask).
    pub fn count(&mut self, question: &str) -> Result<usize> {
        let source = Source::new("<question>", question);
        let asked = self.asked(&syntax::question(&source, &self.watch)?.formula, &source, &[])?;
        self.limited(|kb| kb.count_true(&asked))
    }

    fn count_true(&mut self, asked: &Asked) -> Result<usize> {
        let count = self.solve(asked, true, false, None, |found, _| found.count())?;
        // The true instances are listed only if a false one could be among them.
        if count > 0
            && let Some(false_ones) = self.unasked_side(asked, false)?.filter(|side| side.count > 0)
        {
            let (true_ones, variables) = self.side(asked, true, false, None)?;
            self.warn_of_conflicts(asked, &variables, &[true_ones, false_ones], [true; 2])?;
        }
        Ok(count)
    }

    /// Answers a question in a rule file.
    pub(super) fn outcome(&mut self, question: &Question<'_>, source: &Arc<Source>) -> Result<Outcome> {
        let asked = self.asked(&question.formula, source, &[])?;
        if question.kind == Asking::Count {
            return self.count_true(&asked).map(Outcome::Count);
        }
        let answers = self.answers(&asked, question, source)?;
        let as_bindings = matches!(question.kind, Asking::TrueBindings | Asking::FalseBindings);
        Ok(if as_bindings { Outcome::Bindings(answers) } else { Outcome::Instances(answers) })
    }

    pub(super) fn asked(
        &mut self,
        formula: &Formula<'_>,
        source: &Arc<Source>,
        given: &[(String, TermId)],
    ) -> Result<Asked> {
        let site = Site::new(source, formula.span);
        let (formula, variables) = self.resolver(&site).question(formula, given)?;
        Ok(Asked { formula: if variables.is_empty() { self.as_stated(formula) } else { formula }, variables, site })
    }

    pub(super) fn believes(&mut self, formula: TermId, site: &Site) -> Result<bool> {
        self.solve(&Asked { formula, variables: Vec::new(), site: site.clone() }, true, true, None, |found, _| {
            found.count() > 0
        })
    }

    /// A question's true or false instances, and the variables that they bind.
    pub(super) fn side(
        &mut self,
        asked: &Asked,
        holds: bool,
        optional: bool,
        enough: Option<usize>,
    ) -> Result<(Instances, Vec<TermId>)> {
        self.solve(asked, holds, optional, enough, |found, query| {
            let listed =
                asked.variables.iter().zip(&query.columns).filter_map(|(&variable, &column)| Some((variable, column?)));
            let (variables, columns): (Vec<_>, Vec<_>) = listed.unzip();
            let (rows, width) = (found.rows()?, query.known.len().max(1));
            let cells = rows.chunks_exact(width).flat_map(|row| columns.iter().map(|&column| row[column])).collect();
            Ok((Instances { cells, count: rows.len() / width }, variables))
        })?
    }

    fn answers(&mut self, asked: &Asked, question: &Question<'_>, source: &Arc<Source>) -> Result<Answers> {
        let size = |number: u64| usize::try_from(number).unwrap_or(usize::MAX);
        let mut enough = match (question.kind, question.stop) {
            (Asking::False | Asking::FalseBindings, _) => [Some(0), None],
            (Asking::Both, Some(StopAt::Total(total))) => [Some(size(total)); 2],
            (Asking::Both, Some(StopAt::Each { true_answers, false_answers })) => {
                [true_answers, false_answers].map(size).map(Some)
            }
            // Each false instance of `?p` is the negation of a true one, and would print as that one.
            (Asking::Both, None) if asked.variables.contains(&asked.formula.unnegated()) => [None, Some(0)],
            (Asking::Both, None) => [None, None],
            (_, Some(StopAt::Total(total))) => [Some(size(total)), Some(0)],
            _ => [None, Some(0)],
        };
        let (mut sides, mut variables) = ([Instances::default(), Instances::default()], asked.variables.clone());
        for (side, holds) in [(0, true), (1, false)] {
            if enough[side] == Some(0)
                || side == 1 && enough[0] != Some(0) && self.program.lacks(!asked.formula, &self.terms)
            {
                continue;
            }
            // Few false instances of a procedure can be listed, and they must not spoil its true ones.
            let optional = !holds && question.kind == Asking::Both;
            (sides[side], variables) = self.side(asked, holds, optional, enough[side])?;
            if let (Some(StopAt::Total(total)), true, Asking::Both) = (question.stop, holds, question.kind) {
                enough[1] = Some(size(total).saturating_sub(sides[0].count));
            }
        }
        let by = question.order_by.as_ref().map(|(name, descending)| {
            let variable = self.terms.variable(&name.text)?;
            let unknown = || {
                Error::new(Code::UNKNOWN_VARIABLE, format!("the answers have no variable `?{}`", name.text))
                    .at(Site::new(source, name.span), "")
            };
            Ok::<_, Error>((variables.iter().position(|&other| other == variable).ok_or_else(unknown)?, *descending))
        });
        let ranking = Ranking {
            by: by.transpose()?,
            most: enough.map(|most| most.into_iter().chain(question.limit.map(size)).min()),
        };
        self.check_ranking(ranking, &sides, variables.len()).map_err(|error| error.or_at(&asked.site))?;
        self.warn_of_conflicts(asked, &variables, &sides, enough.map(|most| most != Some(0)))?;
        self.present(asked.formula, &variables, sides, ranking, &asked.site)
    }

    /// Refuses to pick the first few by a column of numbers in which some text could belong anywhere.
    fn check_ranking(&self, ranking: Ranking, sides: &[Instances; 2], width: usize) -> Result<()> {
        let flaws = &self.program.predicates.flaws;
        let Some((column, _)) = ranking.by.filter(|_| flaws.has_strays()) else { return Ok(()) };
        for (side, most) in sides.iter().zip(ranking.most) {
            let values = || side.rows(width).map(|row| self.terms.get(row[column]).leading());
            if most.is_some_and(|most| most < side.count)
                && values().any(|value| value.as_number().is_some())
                && let Some((word, stray)) = values().find_map(|value| Some((value, flaws.stray(value.id())?)))
            {
                return Err(stray.error(word, "`order-by`"));
            }
        }
        Ok(())
    }

    /// Derives a question's true or false instances, and has `read` look at them.
    pub(super) fn solve<T: Send>(
        &mut self,
        asked: &Asked,
        holds: bool,
        optional: bool,
        enough: Option<usize>,
        read: impl Fn(&Found<'_>, &Query) -> T + Sync,
    ) -> Result<T> {
        let (formula, site) = (asked.formula.negated_if(!holds), &asked.site);
        let attempt = |kb: &mut Self| {
            let query = kb.program.query(formula, &asked.variables, optional, site, &mut kb.terms)?;
            kb.evaluator.solve(&query, enough, &mut kb.program, &mut kb.terms).map(|found| read(&found, &query))
        };
        match self.ground_rule(formula) {
            Some(rule) if self.follows(&rule, site)? => {
                let mut proved = self.supposing([formula], site)?;
                self.within(&mut proved, |kb| kb.evaluate(site, attempt))
            }
            _ => {
                let had_copies = self.program.has_copies();
                match self.evaluate(site, attempt) {
                    // A rule's copy for a predicate that its variable no longer takes may be all that is at fault.
                    Err(error) if had_copies && error.kind() == ErrorKind::Input => {
                        self.program.lower_again(&mut self.terms)?;
                        self.evaluate(site, attempt)
                    }
                    result => result,
                }
            }
        }
    }

    /// Runs work on the evaluator, and passes on its notes.
    pub(super) fn evaluate<T: Send>(
        &mut self,
        site: &Site,
        work: impl Fn(&mut Self) -> Result<T, Fault> + Sync,
    ) -> Result<T> {
        let attempt = |kb: &mut Self| {
            kb.watch.check()?;
            work(kb).inspect_err(|_| {
                kb.evaluator.reset();
                kb.program.forget_questions();
            })
        };
        // The fault may lie in work that an earlier question left, which this one does not need.
        let was_fresh = self.evaluator.is_fresh();
        self.evaluator.equip(&self.watch, &self.states, self.tuning);
        self.limited(|kb| {
            let result = kb.on_pool(|kb| {
                attempt(kb)
                    .or_else(|fault| if was_fresh || kb.watch.check().is_err() { Err(fault) } else { attempt(kb) })
            });
            let notes = kb.evaluator.take_notes();
            kb.report(summarized(notes));
            result.map_err(|fault| kb.locate(fault).or_at(site))
        })
    }
}

/// The distinct notes, warnings first, with a count in place of too many.
fn summarized(mut notes: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut seen = HashSet::new();
    notes.retain(|note| seen.insert(note.message.clone()));
    notes.sort_by(|left, right| (right.severity, &left.message).cmp(&(left.severity, &right.message)));
    if notes.len() > MOST_NOTES {
        let more = notes.drain(MOST_NOTES..).count();
        notes.push(Diagnostic::note(Code::LEFT_OUT, format!("and {more} more notes from procedures")));
    }
    notes
}
