//! Questions as they are written: `?`, `ask` and its kin, `??` and `why`, in a rule file or from Rust.

use std::sync::Arc;

use super::answer_columns::{Given, columns};
use super::display::Presenter;
use super::event::Outcome;
use super::prompt::PromptState;
use super::wffs::Wffs;
use crate::answers::{AnswerColumn, Answers, Instances, OrderBy, PerGroup, Ranking, Sides, Truth};
use crate::compile::{Assertion, Key, Name, split_atom};
use crate::context::{Asked, Context, Environment, Sought, Wanted};
use crate::diagnostic::{Code, Error, Result, Site, Source};
use crate::explain::Proof;
use crate::syntax::{self, Asking, DisplayMode, Formula, GroupLimit, Question, SortKey, StopAt, Word};
use crate::term::{TermId, Value};

/// Puts questions to one context.
pub(crate) struct Asker<'a> {
    context: &'a mut Context,
    env: &'a mut Environment,
    wffs: &'a mut Wffs,
    mode: DisplayMode,
    prompt: &'a mut PromptState,
}

impl<'a> Asker<'a> {
    pub(super) fn new(
        context: &'a mut Context,
        env: &'a mut Environment,
        wffs: &'a mut Wffs,
        mode: DisplayMode,
        prompt: &'a mut PromptState,
    ) -> Self {
        Self { context, env, wffs, mode, prompt }
    }

    /// Stores the values that a program gives to some of a question's variables.
    pub fn given<'n, V: Into<Value>>(
        &mut self,
        values: impl IntoIterator<Item = (&'n str, V)>,
    ) -> Result<Vec<(String, TermId)>> {
        let mut given = Vec::new();
        for (name, value) in values {
            given.push((name.trim_start_matches('?').to_owned(), self.env.terms.value(&value.into())?));
        }
        Ok(given)
    }

    /// Answers a question that comes as text, with values in place of some of its variables.
    pub fn ask_text(&mut self, text: &str, given: &Given) -> Result<Answers> {
        let source = Source::new("<question>", text);
        let question = syntax::question(&source, &self.env.watch)?;
        let asked = self.resolve_with(&question.formula, &source, given)?;
        self.answers(&asked, &question, given)
    }

    /// Resolves such a question's formula.
    pub fn resolve_text(&mut self, text: &str, given: &Given) -> Result<Asked> {
        let source = Source::new("<question>", text);
        let question = syntax::question(&source, &self.env.watch)?;
        self.resolve_with(&question.formula, &source, given)
    }

    /// Likewise, as a pattern for hypotheses.
    pub fn sought_text(&mut self, text: &str, given: &Given) -> Result<Sought> {
        let source = Source::new("<pattern>", text);
        let question = syntax::question(&source, &self.env.watch)?;
        Ok(self.sought_with(&question.formula, &source, given)?.0)
    }

    /// A question's or a pattern's formula as a term.
    pub fn resolve(&mut self, formula: &Formula<'_>, source: &Arc<Source>) -> Result<Asked> {
        self.resolve_with(formula, source, &[])
    }

    fn resolve_with(&mut self, formula: &Formula<'_>, source: &Arc<Source>, given: &Given) -> Result<Asked> {
        let site = Site::new(source, formula.span);
        let (mut formula, variables) = self.wffs.resolver(&site, self.env).question(formula, given)?;
        if variables.is_empty() {
            formula = self.context.as_stated(formula, &self.env.terms);
        }
        Ok(Asked { formula, variables, site })
    }

    /// A pattern for hypotheses, and its place. One that is a stated rule with `?x` means that rule.
    pub(super) fn sought(&mut self, formula: &Formula<'_>, source: &Arc<Source>) -> Result<(Sought, Site)> {
        self.sought_with(formula, source, &[])
    }

    fn sought_with(&mut self, formula: &Formula<'_>, source: &Arc<Source>, given: &Given) -> Result<(Sought, Site)> {
        let Asked { formula: mut pattern, variables, site } = self.resolve_with(formula, source, given)?;
        if !variables.is_empty()
            && given.is_empty()
            && self.env.terms.get(pattern).is_rule()
            && let Ok(Assertion::Formula(rule)) = self.wffs.resolver(&site, self.env).assertion(formula)
        {
            let rule = self.context.as_stated(rule, &self.env.terms);
            if self.context.program().statements.contains(rule) {
                return Ok((Sought::exactly(rule), site));
            }
        }
        // Facts are stored without the names of their columns.
        if let (key @ Key { name: Name::User(_), .. }, arguments) = split_atom(&self.env.terms, pattern) {
            pattern = key.fact(&arguments, &mut self.env.terms)?;
        }
        Ok((Sought { pattern, variables }, site))
    }

    /// Terms with no variables, such as a command's arguments.
    pub fn resolve_constants(&mut self, formulas: &[Formula<'_>], site: &Site) -> Result<Vec<TermId>> {
        formulas.iter().map(|formula| self.wffs.resolver(site, self.env).constant(formula)).collect()
    }

    /// Answers a question in a rule file.
    pub fn outcome(&mut self, question: &Question<'_>, source: &Arc<Source>) -> Result<Outcome> {
        let asked = self.resolve(&question.formula, source)?;
        match question.kind {
            Asking::Count => self.count(&asked).map(Outcome::Count),
            Asking::TrueBindings | Asking::FalseBindings => self.answers(&asked, question, &[]).map(Outcome::Bindings),
            _ => self.answers(&asked, question, &[]).map(Outcome::Instances),
        }
    }

    /// Counts the true instances.
    pub fn count(&mut self, asked: &Asked) -> Result<usize> {
        let count = self.context.count(asked, Wanted::TRUE, self.env)?;
        if count > 0 {
            let false_ones = self.context.unasked_side(asked, Truth::False, self.env)?;
            // The true instances are listed only if a false one could be among them.
            if false_ones.count > 0 {
                let mut instances = asked.no_instances();
                self.context.find(asked, Wanted::TRUE, &mut instances, self.env)?;
                instances.sides.false_ones = false_ones;
                self.warn_of_contradictions(asked, &instances, None)?;
            }
        }
        Ok(count)
    }

    fn answers(&mut self, asked: &Asked, question: &Question<'_>, given: &Given) -> Result<Answers> {
        let mut most = most_wanted(question, asked);
        let mut instances = asked.no_instances();
        let wants_true = most.true_ones != Some(0);
        if wants_true {
            self.context.find(asked, Wanted { enough: most.true_ones, ..Wanted::TRUE }, &mut instances, self.env)?;
            if let (Asking::Both, Some(StopAt::Total(total))) = (question.kind, question.stop) {
                most.false_ones = Some(size(total).saturating_sub(instances.sides.true_ones.count));
            }
        }
        let wants_false = most.false_ones != Some(0);
        if wants_false && !(wants_true && self.context.program().lacks(!asked.formula, &self.env.terms)) {
            // Few false instances of a procedure can be listed, and they must not spoil its true ones.
            let is_optional = question.kind == Asking::Both;
            let wanted = Wanted { truth: Truth::False, is_optional, enough: most.false_ones };
            self.context.find(asked, wanted, &mut instances, self.env)?;
        }

        if let Some(limit) = question.limit.map(size) {
            for truth in Truth::BOTH {
                most[truth] = Some(most[truth].map_or(limit, |most| most.min(limit)));
            }
        }
        let ranking = self.ranking(question, most, asked, &instances)?;
        self.context.check_ranking(&ranking, &instances, &self.env.terms).map_err(|error| error.or_at(&asked.site))?;
        let unasked = match (wants_true, wants_false) {
            (false, _) => Some(Truth::True),
            (true, false) => Some(Truth::False),
            (true, true) => None,
        };
        self.warn_of_contradictions(asked, &instances, unasked)?;
        let columns = columns(&instances, &question.formula, given, self.env);
        self.present(instances, columns, &ranking, &asked.site)
    }

    fn ranking(
        &mut self,
        question: &Question<'_>,
        most: Sides<Option<usize>>,
        asked: &Asked,
        instances: &Instances,
    ) -> Result<Ranking> {
        let mut column = |name: &Word<'_>| {
            let variable = self.env.terms.variable(&name.text)?;
            instances.variables.iter().position(|&other| other == variable).ok_or_else(|| {
                Error::new(Code::UNKNOWN_VARIABLE, format!("the answers have no variable `?{}`", name.text))
                    .at(Site::new(&asked.site.source, name.span), "")
            })
        };
        let mut ranking = Ranking { most, ..Ranking::default() };
        for SortKey { variable, is_descending } in &question.order_by {
            ranking.by.push(OrderBy { column: column(variable)?, is_descending: *is_descending });
        }
        if let Some(GroupLimit { most, variables }) = &question.group_limit {
            let columns = variables.iter().map(column).collect::<Result<_>>()?;
            ranking.per_group = Some(PerGroup { columns, most: size(*most) });
        }
        Ok(ranking)
    }

    /// `F??`.
    pub fn look_up(&mut self, formula: &Formula<'_>, site: &Site) -> Result<Answers> {
        let (sought, _) = self.sought(formula, &site.source)?;
        let instances = self.context.look_up(sought, site, self.env)?;
        let columns = columns(&instances, formula, &[], self.env);
        self.present(instances, columns, &Ranking::default(), site)
    }

    /// A proof of each true and each false instance or, for an unknown fact, where each rule fails.
    pub fn why(&mut self, asked: &Asked) -> Result<Proof> {
        let mut instances = asked.no_instances();
        self.context.find(asked, Wanted::TRUE, &mut instances, self.env)?;
        let mut others = asked.no_instances();
        self.context.find(asked, Wanted::optional(Truth::False), &mut others, self.env)?;
        instances.sides.false_ones = others.sides.false_ones;
        self.env.on_pool(|env| Ranking::default().apply(&mut instances, &env.terms, &env.watch, env.thresholds()))?;
        let formulas = instances.formulas(usize::MAX, &mut self.env.terms, &self.env.watch)?;
        self.warn_of_contradictions(asked, &instances, None)?;
        if formulas.is_empty() && instances.variables.is_empty() {
            self.context.why_not(asked.formula, &asked.site, self.env)
        } else {
            self.context.why(&formulas, &asked.site, self.env)
        }
    }

    fn warn_of_contradictions(&mut self, asked: &Asked, instances: &Instances, unasked: Option<Truth>) -> Result<()> {
        if let Some(met) = self.context.contradictions_among(asked, instances, unasked, self.env)? {
            self.env.report(met.warnings());
            self.prompt.met_contradictions = met.first;
        }
        Ok(())
    }

    fn present(
        &mut self,
        instances: Instances,
        columns: Vec<AnswerColumn>,
        ranking: &Ranking,
        site: &Site,
    ) -> Result<Answers> {
        let mut presenter =
            Presenter { env: self.env, wffs: self.wffs, mode: self.mode, most_labels: self.prompt.most_labels };
        presenter.answers(instances, columns, ranking, self.context, site)
    }
}

/// How many true and false instances a question stops at. `None` is all of them.
fn most_wanted(question: &Question<'_>, asked: &Asked) -> Sides<Option<usize>> {
    let (true_ones, false_ones) = match (question.kind, question.stop) {
        (Asking::False | Asking::FalseBindings, _) => (Some(0), None),
        (Asking::Both, Some(StopAt::Total(total))) => (Some(size(total)), Some(size(total))),
        (Asking::Both, Some(StopAt::Each { true_answers, false_answers })) => {
            (Some(size(true_answers)), Some(size(false_answers)))
        }
        // Each false instance of `?p` is the negation of a true one, and would print as that one.
        (Asking::Both, None) if asked.variables.contains(&asked.formula.unnegated()) => (None, Some(0)),
        (Asking::Both, None) => (None, None),
        (_, Some(StopAt::Total(total))) => (Some(size(total)), Some(0)),
        _ => (None, Some(0)),
    };
    Sides { true_ones, false_ones }
}

fn size(number: u64) -> usize {
    usize::try_from(number).unwrap_or(usize::MAX)
}
