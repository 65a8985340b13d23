//! A call's premises, with `evidenceOf` and `rowOf` written out.

use std::sync::Arc;

use belfrog::{Argument, Call, Diagnostic, Stop, Term};

use super::codes;
use super::data::{Catalog, View};
use crate::plugins::evidence_of::evidence_case;
use crate::plugins::pending::Pending;

/// The premises, with `evidenceOf` written out.
#[derive(Default)]
pub struct Premises<'a> {
    pub formulas: Vec<Term<'a>>,
    pub rows: Vec<(Arc<View>, usize)>,
}

impl<'a> Premises<'a> {
    pub fn gather(call: &mut Call<'a>, catalog: &Catalog, given: Term<'a>) -> Result<Self, Stop> {
        let mut premises = Self::default();
        let mut pending = Pending::default();
        for member in given.members().into_iter().rev() {
            let Some(case) = evidence_case(member) else {
                premises.add(call, catalog, member)?;
                continue;
            };
            let Some(found) = pending.ready(call.all("Observed", [case.into(), Argument::ANY]))? else { continue };
            if found.is_empty() {
                let message = format!("there is no Observed({case},...), so {member} is empty");
                call.report(Diagnostic::note(codes::UNSEEN_IN_DATA, message));
            }
            let observed: Vec<_> = found.iter().map(|row| row[1]).collect();
            for premise in observed.into_iter().rev() {
                premises.add(call, catalog, premise)?;
            }
        }
        pending.finish()?;
        premises.formulas.sort_unstable();
        Ok(premises)
    }

    fn add(&mut self, call: &mut Call<'a>, catalog: &Catalog, premise: Term<'a>) -> Result<(), Stop> {
        if let Some((head, mut arguments)) = premise.as_application()
            && head.as_symbol() == Some("rowOf")
            && let (Some(table), Some(row), None) = (arguments.next(), arguments.next(), arguments.next())
        {
            self.rows.push(catalog.row(call, table, row)?);
        } else {
            self.formulas.push(premise);
        }
        Ok(())
    }

    pub fn refuse_rows(&self, data: Term<'_>) -> Result<(), Stop> {
        if self.rows.is_empty() {
            Ok(())
        } else {
            Err(Stop::coded(codes::INVALID_QUERY, format!("rowOf is evidence for a table, but {data} is none")))
        }
    }
}
