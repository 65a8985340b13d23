//! Asserting many facts at once: from Rust values, from a plugin's command, or from a rule file.

use super::Context;
use super::environment::Environment;
use crate::compile::{Key, Name};
use crate::diagnostic::{Code, Error, Result, Site};
use crate::procedure::Piece;
use crate::term::{TermId, Terms, Value};

/// The watch is checked after this many rows.
const CHECKED_ROWS: usize = 4096;

impl Context {
    /// Asserts a fact for each row, or none if any is faulty.
    pub fn add_value_rows(
        &mut self,
        predicate: &str,
        rows: impl Iterator<Item = impl Iterator<Item = Value>>,
        env: &mut Environment,
    ) -> Result<()> {
        let Some((arity, mut cells)) = env.making_terms(|env| intern_rows(predicate, rows, env))? else {
            self.source_map.add_rowless(predicate);
            return Ok(());
        };
        if arity == 0 {
            // A row of no columns is stored as one zero.
            cells.push(TermId::default());
        }
        let key = user_key(predicate, arity, &mut env.terms)?;
        self.queue_rows(key, cells, None, env)?;
        self.commit(env)
    }

    /// Asserts the rows in `cells`, which are positions in `pieces`.
    pub fn add_coded_rows(
        &mut self,
        predicate: &str,
        arity: usize,
        pieces: &[Piece],
        cells: &[u32],
        site: &Site,
        env: &mut Environment,
    ) -> Result<()> {
        let ids = intern_pieces(predicate, pieces, &mut env.terms)?;
        let decode = |&cell: &u32| ids.get(cell as usize).copied().filter(|&id| !env.terms.has_sets(id));
        match cells.iter().map(decode).collect::<Option<Vec<_>>>() {
            Some(cells) if cells.is_empty() => Ok(()),
            Some(cells) if cells.len().is_multiple_of(arity) => {
                let key = user_key(predicate, arity, &mut env.terms)?;
                self.queue_rows(key, cells, Some(site), env)
            }
            _ => {
                let message = format!("the rows for {predicate} must each name {arity} of the values, and no set");
                Err(Error::new(Code::PROCEDURE_CONTRACT, message))
            }
        }
    }

    /// Asserts rows that lie end to end, each of which is a statement of its own.
    pub fn add_placed_rows(
        &mut self,
        key: Key,
        cells: &[TermId],
        sites: impl Iterator<Item = Site>,
        terms: &mut Terms,
    ) -> Result<()> {
        let predicate = self.program.add_facts(key, None, terms, |rows| rows.extend(cells))?;
        self.source_map.add_placed(predicate, cells, sites);
        Ok(())
    }

    /// Leaves rows for the evaluator to collect.
    fn queue_rows(&mut self, key: Key, cells: Vec<TermId>, site: Option<&Site>, env: &mut Environment) -> Result<()> {
        self.program.check_types(key, &cells, site, &env.terms)?;
        self.queue_typed_rows(key, cells, site, env)
    }

    /// Likewise, for rows that are known to fit any declared types.
    pub(super) fn queue_typed_rows(
        &mut self,
        key: Key,
        mut cells: Vec<TermId>,
        site: Option<&Site>,
        env: &mut Environment,
    ) -> Result<()> {
        // Sorting the rows into their table takes two copies, and can't be stopped.
        env.watch.check_room(2 * size_of_val(&cells[..]))?;
        let fill = |rows: &mut Vec<TermId>| if rows.is_empty() { *rows = cells } else { rows.append(&mut cells) };
        let predicate = self.program.add_facts(key, site, &mut env.terms, fill)?;
        self.source_map.add_bulk(predicate, site);
        env.report(self.take_notes());
        Ok(())
    }
}

pub(super) fn user_key(predicate: &str, arity: usize, terms: &mut Terms) -> Result<Key> {
    Ok(Key::positive(Name::User(terms.text(predicate)?), arity))
}

/// The rows' length and their cells, if there are any rows.
fn intern_rows(
    predicate: &str,
    rows: impl Iterator<Item = impl Iterator<Item = Value>>,
    env: &mut Environment,
) -> Result<Option<(usize, Vec<TermId>)>> {
    let mut cells = Vec::new();
    let mut arity = None;
    for (number, row) in (1usize..).zip(rows) {
        if number.is_multiple_of(CHECKED_ROWS) {
            env.watch.check_room(env.terms.growth() + size_of_val(&cells[..]))?;
        }
        let start = cells.len();
        for value in row {
            cells.push(env.terms.value(&value)?);
        }
        let length = cells.len() - start;
        let expected = *arity.get_or_insert(length);
        if length != expected {
            let message = format!("row {number} for {predicate} has {length} values, but the first has {expected}");
            return Err(Error::new(Code::MALFORMED_ROW, message));
        }
        if cells[start..].iter().any(|&value| env.terms.has_sets(value)) {
            return Err(Error::new(Code::MALFORMED_ROW, format!("row {number} for {predicate} holds a set"))
                .with_hint("add a row for each member, or assert the fact with `tell`"));
        }
    }
    Ok(arity.map(|arity| (arity, cells)))
}

fn intern_pieces(predicate: &str, pieces: &[Piece], terms: &mut Terms) -> Result<Vec<TermId>> {
    let mut ids: Vec<TermId> = Vec::with_capacity(pieces.len());
    for piece in pieces {
        let id = match piece {
            Piece::Value(value) => terms.value(value)?,
            Piece::Compound(form, parts) => {
                let parts: Option<Vec<_>> = parts.iter().map(|&part| ids.get(part as usize).copied()).collect();
                let Some(parts) = parts else {
                    let message = format!("a piece for {predicate} names one that is not before it");
                    return Err(Error::new(Code::PROCEDURE_CONTRACT, message));
                };
                terms.compound(*form, &parts)?
            }
        };
        ids.push(id);
    }
    Ok(ids)
}
