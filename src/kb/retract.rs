//! Taking hypotheses back.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;

use super::KnowledgeBase;
use super::hypotheses::Sought;
use crate::compile::{PredicateId, split_atom};
use crate::diagnostic::{Code, Diagnostic, Result, Site, Source};
use crate::syntax::{self, Formula};
use crate::term::{Form, TermId, Value};

/// What is left of a set fact is kept as this many smaller ones at most, and else as plain facts.
const MOST_PIECES: usize = 64;

/// The values for each argument of a set fact.
type Piece = Vec<BTreeSet<TermId>>;

impl KnowledgeBase {
    /// Removes the hypotheses that match a pattern, such as `Edge(a,?y)` or `wff3`, as
    /// `remove-from-context` does, and returns how many there were. What rested only on them is gone too.
    ///
    /// ```
    /// let mut kb = belfrog::KnowledgeBase::new();
    /// kb.tell("all(x)(Frog(x) => Swims(x)).  Frog({fay, tim}).")?;
    /// assert_eq!(kb.retract("Frog(tim)")?, 1);
    /// assert_eq!(kb.ask("Swims(?x)")?.to_string(), "Swims(fay)\n");
    /// # Ok::<(), belfrog::Error>(())
    /// ```
    ///
    /// # Errors
    /// The text is not one formula, or a limit is reached.
    pub fn retract(&mut self, pattern: &str) -> Result<usize> {
        let source = Source::new("<pattern>", pattern);
        let formula = syntax::question(&source, &self.watch)?.formula;
        let sought = self.sought(&formula, &Site::new(&source, formula.span))?;
        self.limited(|kb| kb.remove(&sought))
    }

    /// Removes one hypothesis, and returns whether it was there. A value is never parsed.
    ///
    /// # Errors
    /// A limit is reached.
    pub fn retract_value(&mut self, hypothesis: &Value) -> Result<bool> {
        let formula = self.terms.value(hypothesis)?;
        Ok(self.limited(|kb| kb.remove(&Sought::exactly(formula)))? > 0)
    }

    pub(super) fn retract_written(&mut self, patterns: &[Formula<'_>], site: &Site) -> Result<()> {
        let sought = patterns.iter().map(|pattern| self.sought(pattern, site)).collect::<Result<Vec<_>>>()?;
        for (pattern, sought) in patterns.iter().zip(sought) {
            if self.remove(&sought)? == 0 {
                let warning = Diagnostic::warning(
                    Code::NOTHING_REMOVED,
                    "no hypothesis of the context matches this, so nothing is removed",
                );
                self.report([warning
                    .at(Site::new(&site.source, pattern.span), "")
                    .with_hint("a derived belief goes only with its grounds, which `why` shows")]);
            }
        }
        Ok(())
    }

    /// Removes what matches, from sets too. A pattern with sets that is no statement stands for each of its members.
    pub(super) fn remove(&mut self, sought: &Sought) -> Result<usize> {
        self.remove_matching(sought, true)
    }

    /// Undoes one assertion, and leaves any set that has the fact too.
    pub(super) fn remove_just(&mut self, formula: TermId) -> Result<usize> {
        self.remove_matching(&Sought::exactly(formula), false)
    }

    fn remove_matching(&mut self, sought: &Sought, in_sets: bool) -> Result<usize> {
        self.commit()?;
        let mut statements: HashSet<TermId> = self.statements_like(sought).into_iter().collect();
        let is_whole_set = self.terms.has_sets(sought.pattern) && !statements.is_empty();
        let mut count = statements.len();
        let (mut rows, mut members) =
            (BTreeMap::<PredicateId, Vec<TermId>>::new(), BTreeMap::<TermId, Vec<TermId>>::new());
        for pattern in if is_whole_set { Vec::new() } else { self.terms.members(sought.pattern)? } {
            for fact in self.facts_like(&Sought { pattern, variables: sought.variables.clone() }, in_sets)? {
                match fact.set {
                    Some(set) if statements.contains(&set) => continue,
                    Some(set) => members.entry(set).or_default().push(fact.formula),
                    None => rows.entry(fact.predicate).or_default().extend(fact.row),
                }
                count += 1;
            }
        }
        let mut remainders = Vec::new();
        for (&set, removed) in &members {
            let Some(site) = self.program.statements.site(set).cloned() else { continue };
            remainders.extend(self.remainder(set, removed)?.into_iter().map(|formula| (formula, site.clone())));
        }
        statements.extend(members.into_keys());
        rows.iter().for_each(|(&predicate, cells)| self.program.forget_merged(predicate, cells));
        let mut withdrawn = self.program.retract(&statements, &mut self.terms)?;
        self.commit()?;
        rows.iter().for_each(|(&predicate, cells)| self.provenance.forget(predicate, cells));
        withdrawn.rows.append(&mut rows);
        self.on_pool(|kb| kb.evaluator.withdraw(&withdrawn, &mut kb.terms));
        remainders.into_iter().try_for_each(|(formula, site)| self.assume(formula, &site))?;
        self.commit().map(|()| count)
    }

    /// The largest set facts within `set` that have none of the `removed` members.
    fn remainder(&mut self, set: TermId, removed: &[TermId]) -> Result<Vec<TermId>> {
        let (key, arguments) = split_atom(&self.terms, set);
        let whole = arguments
            .iter()
            .map(|&argument| Ok(self.terms.members(argument)?.into_iter().collect()))
            .collect::<Result<Piece>>()?;
        let mut pieces = vec![whole];
        for &member in removed {
            pieces = without(pieces, &split_atom(&self.terms, member).1);
            if pieces.len() > MOST_PIECES {
                let removed: HashSet<TermId> = removed.iter().copied().collect();
                return Ok(self.terms.members(set)?.into_iter().filter(|member| !removed.contains(member)).collect());
            }
        }
        let mut formula = |piece: Piece| {
            let sets = piece.into_iter().map(|values| self.terms.compound(Form::Set, &Vec::from_iter(values)));
            let row = sets.collect::<Result<Vec<_>>>()?;
            key.fact(&row, &mut self.terms)
        };
        pieces.into_iter().map(&mut formula).collect()
    }
}

/// The largest pieces within these that lack the row.
fn without(pieces: Vec<Piece>, row: &[TermId]) -> Vec<Piece> {
    let has_row = |piece: &Piece| piece.iter().zip(row).all(|(values, value)| values.contains(value));
    let (holding, mut kept): (Vec<Piece>, Vec<Piece>) = pieces.into_iter().partition(has_row);
    for piece in holding {
        let columns: Vec<usize> = (0..row.len()).filter(|&column| piece[column].len() > 1).collect();
        for (mut smaller, &column) in std::iter::repeat_n(piece, columns.len()).zip(&columns) {
            smaller[column].remove(&row[column]);
            let covers = |other: &Piece| smaller.iter().zip(other).all(|(own, other)| own.is_subset(other));
            if !kept.iter().any(covers) {
                kept.push(smaller);
            }
        }
    }
    kept
}
