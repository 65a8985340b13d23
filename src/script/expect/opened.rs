//! A question with variables in place of its constants, and the search for instances that differ from it there.
//!
//! A procedure or a rule may need some of those constants, and only trying shows which. So each is opened alone, and
//! then as many as can be are opened together.

use crate::answers::{Instances, Truth};
use crate::context::{Asked, Context, Effort, Environment, Probed};
use crate::diagnostic::Result;
use crate::limits::with_stack;
use crate::term::{Form, Number, Relation, TermId, Terms};

/// Which constants are opened.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Constants {
    Numbers,
    All,
}

/// A **row** has a value for each of its variables: first those for the constants, and then the question's own.
pub(super) struct Opened<'a> {
    asked: &'a Asked,
    formula: TermId,
    variables: Vec<TermId>,
    /// What the question has in place of the first variables.
    pub constants: Vec<TermId>,
}

/// A context, and what each question to it may spend.
pub(super) struct Prober<'a> {
    pub context: &'a mut Context,
    pub env: &'a mut Environment,
    pub effort: Effort,
}

/// What takes the rows of a search.
pub(super) trait Collector {
    fn add(&mut self, row: &[TermId], terms: &Terms);
    /// Whether to stop, given whether each constant has been opened alone by now.
    fn has_enough(&self, is_past_singles: bool) -> bool;
    /// How far from the question's numbers a row of any use can be.
    fn reach(&self) -> Option<&Number>;
}

impl<'a> Opened<'a> {
    pub fn new(asked: &'a Asked, which: Constants, prober: &mut Prober<'_>) -> Result<Self> {
        let mut opened = Self { asked, formula: asked.formula, variables: Vec::new(), constants: Vec::new() };
        opened.formula = opened.open_formula(asked.formula, which, prober)?;
        opened.variables.extend(&asked.variables);
        Ok(opened)
    }

    /// A constant under `unproven`, a quantifier or an inequality is a condition and not a result, so it stays.
    fn open_formula(&mut self, formula: TermId, which: Constants, prober: &mut Prober<'_>) -> Result<TermId> {
        let terms = &prober.env.terms;
        let Some((form, parts)) = terms.parts(formula.unnegated()) else { return Ok(formula) };
        let mut parts = parts.to_vec();
        let last = parts.len().saturating_sub(1);
        let results = match form {
            Form::AndOr { .. } => 0..parts.len(),
            Form::Apply if terms.get(formula.unnegated()).as_unproven().is_none() => 1..parts.len(),
            Form::Compare(Relation::Equal) if formula.is_negated() => return Ok(formula),
            Form::Compare(Relation::Equal) if parts[0].is_number() && !parts[1].is_number() => 0..1,
            Form::Compare(Relation::Equal) | Form::Fold(_) => last..parts.len(),
            _ => return Ok(formula),
        };
        for part in &mut parts[results] {
            *part = with_stack(|| match form {
                Form::AndOr { .. } => self.open_formula(*part, which, prober),
                _ => self.open_term(*part, which, prober),
            })?;
        }
        Ok(prober.env.terms.compound(form, &parts)?.negated_if(formula.is_negated()))
    }

    fn open_term(&mut self, term: TermId, which: Constants, prober: &mut Prober<'_>) -> Result<TermId> {
        let terms = &prober.env.terms;
        let constant = match terms.parts(term.unnegated()) {
            Some((form @ (Form::Apply | Form::Named | Form::Set), parts)) => {
                let mut parts = parts.to_vec();
                for part in &mut parts[usize::from(form != Form::Set)..] {
                    *part = with_stack(|| self.open_term(*part, which, prober))?;
                }
                return Ok(prober.env.terms.compound(form, &parts)?.negated_if(term.is_negated()));
            }
            Some((form, _)) if form.is_expression() && terms.is_plain(term) => self.value_of(term, prober)?,
            _ => Some(term),
        };
        let terms = &mut prober.env.terms;
        let is_wanted = |&id: &TermId| {
            terms.number_value(id).is_some() || which == Constants::All && terms.symbol_text(id).is_some()
        };
        let Some(constant) = constant.filter(is_wanted) else { return Ok(term) };
        // No variable of the user's has a space in its name.
        let variable = terms.variable(&format!("constant {}", self.constants.len()))?;
        self.constants.push(constant);
        self.variables.push(variable);
        Ok(variable)
    }

    /// The value of an expression with no variables, if it has just one.
    fn value_of(&self, expression: TermId, prober: &mut Prober<'_>) -> Result<Option<TermId>> {
        let variable = prober.env.terms.variable("the value")?;
        let formula = prober.env.terms.compound(Form::Compare(Relation::Equal), &[variable, expression])?;
        let asked = Asked { formula, variables: vec![variable], site: self.asked.site.clone() };
        Ok(match prober.context.probe(&asked, prober.effort, prober.env)? {
            Probed::All(found) if found.sides.true_ones.cells.len() == 1 => Some(found.sides.true_ones.cells[0]),
            _ => None,
        })
    }

    /// Gives the collector the true instances that differ in constants which can be opened. Some come more than once.
    pub fn search(&self, collector: &mut impl Collector, prober: &mut Prober<'_>) -> Result<()> {
        // Results tend to come last.
        let mut openable = Vec::new();
        for position in (0..self.constants.len()).rev() {
            if collector.has_enough(false) {
                return Ok(());
            }
            if self.collect(&[position], collector, prober)? {
                openable.push(position);
            }
        }
        if openable.len() < 2 || collector.has_enough(true) || self.collect(&openable, collector, prober)? {
            return Ok(());
        }
        let mut open = vec![openable[0]];
        for &position in &openable[1..] {
            open.push(position);
            if open.len() == openable.len() || collector.has_enough(true) {
                break;
            }
            if !self.collect(&open, collector, prober)? {
                open.pop();
            }
        }
        Ok(())
    }

    /// Asks with the constants at these positions open, and returns whether that gave all the instances.
    fn collect(&self, open: &[usize], collector: &mut impl Collector, prober: &mut Prober<'_>) -> Result<bool> {
        let terms = &mut prober.env.terms;
        let mut values = self.constants.clone();
        for &position in open {
            values[position] = self.variables[position];
        }
        let formula = terms.instance(self.formula, &self.variables[..values.len()], &values)?;
        let variables = open.iter().map(|&position| values[position]).chain(self.asked.variables.clone()).collect();
        let mut asked = Asked { formula, variables, site: self.asked.site.clone() };
        let mut probed = prober.context.probe(&asked, prober.effort, prober.env)?;
        // Without their constants, several atoms may join to far more rows than they have.
        if let (Probed::First(_) | Probed::Failed, Some(reach)) = (&probed, collector.reach())
            && matches!(prober.env.terms.get(formula).form(), Some(Form::AndOr { .. }))
        {
            asked.formula = self.bounded(formula, open, reach, &mut prober.env.terms)?;
            probed = prober.context.probe(&asked, prober.effort, prober.env)?;
        }
        let (Probed::All(instances) | Probed::First(instances)) = &probed else { return Ok(false) };
        self.pass_rows(instances, collector, &prober.env.terms);
        Ok(matches!(probed, Probed::All(_)))
    }

    /// The formula, and that each open number is no further than `reach` from the question's.
    fn bounded(&self, formula: TermId, open: &[usize], reach: &Number, terms: &mut Terms) -> Result<TermId> {
        let mut members = vec![formula];
        for &position in open {
            let Some(number) = terms.number_value(self.constants[position]) else { continue };
            for (relation, bound) in
                [(Relation::GreaterOrEqual, &number - reach), (Relation::LessOrEqual, &number + reach)]
            {
                let bound = terms.number(&bound)?;
                members.push(terms.compound(Form::Compare(relation), &[self.variables[position], bound])?);
            }
        }
        let count = u32::try_from(members.len()).unwrap_or(u32::MAX);
        terms.compound(Form::AndOr { min: count, max: count }, &members)
    }

    /// Gives the collector each true instance as a row. A variable of the question that has no value stands for itself.
    pub fn pass_rows(&self, instances: &Instances, collector: &mut impl Collector, terms: &Terms) {
        let position = |variable| self.variables.iter().position(|own| own == variable);
        let positions: Vec<usize> = instances.variables.iter().filter_map(position).collect();
        let mut row = [&self.constants[..], &self.asked.variables].concat();
        for values in instances.rows(Truth::True) {
            for (&position, &value) in positions.iter().zip(values) {
                row[position] = value;
            }
            collector.add(&row, terms);
        }
    }

    /// The instance for a row, as it prints.
    pub fn show(&self, row: &[TermId], terms: &mut Terms) -> Result<String> {
        let instance = terms.instance(self.formula, &self.variables, row)?;
        Ok(terms.get(instance).to_string())
    }
}

/// How far apart two terms are, if both are numbers.
pub(super) fn distance(one: TermId, other: TermId, terms: &Terms) -> Option<Number> {
    Some((&terms.number_value(one)? - &terms.number_value(other)?).abs())
}
