//! An error during evaluation.

use crate::compile::Refusal;
use crate::diagnostic::{Code, Error, ErrorKind, Site};
use crate::limits::{Limits, raising};
use crate::procedure::{Argument, Attached, Failure, Stop};
use crate::term::{TermId, Terms, Value};

pub(crate) struct Fault {
    pub error: Error,
    /// Facts whose lines the error should show. Only the knowledge base knows those.
    pub cited: Vec<(String, Vec<Argument>)>,
    /// It is no fault, and only unwinds a run that has used up its allowance.
    pub(crate) is_cut: bool,
    /// It is for too many rows in all, whichever rule made the last.
    pub(crate) is_for_room: bool,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { error, cited: Vec::new(), is_cut: false, is_for_room: false }
    }
}

impl Fault {
    pub(crate) fn cut() -> Self {
        Self { is_cut: true, ..Error::cancelled().into() }
    }

    /// The fault for a call that stopped.
    pub(crate) fn of_call(attached: &Attached, arguments: &[TermId], stop: Stop, terms: &Terms) -> Self {
        let Failure(details) = match stop {
            Stop::Unanswered(failure) | Stop::Ambiguous(failure) | Stop::Failed(failure) => failure,
            Stop::Waiting => {
                Failure::coded(Code::PROCEDURE_CONTRACT, "it says that it is waiting, but none of its reads is")
            }
        };
        let arguments: Vec<String> = arguments.iter().map(|&id| shortened(terms.get(id).to_string())).collect();
        let message = match attached.signature.is_for_command {
            true => details.message,
            false => format!(
                "{}({}) failed: {}",
                Value::from(&attached.signature.name),
                arguments.join(","),
                details.message
            ),
        };
        let mut error = Error::new(details.code, message).with_cause(details.cause);
        for site in details.sites {
            error = error.at(site, "");
        }
        if let Some(hint) = details.hint {
            error = error.with_hint(hint);
        }
        Self { cited: details.cited, ..error.into() }
    }

    /// The fault for a row that has reached a head which is an error.
    pub(crate) fn of_refusal(refusal: &Refusal, row: &[TermId], terms: &Terms) -> Self {
        let values: Vec<_> = row.iter().map(|&id| terms.get(id)).collect();
        refusal.error(&values).into()
    }

    /// Fails if the derived tables may not hold this many rows.
    #[inline]
    pub(crate) fn check_derived_facts(rows: usize, limits: &Limits) -> Result<(), Self> {
        if rows > limits.derived_facts { Err(Self::too_many_facts(limits.derived_facts)) } else { Ok(()) }
    }

    fn too_many_facts(most: usize) -> Self {
        let message = format!("there are more derived facts than the limit of {most}");
        Self { is_for_room: true, ..Error::new(Code::FACT_LIMIT, message).with_hint(raising("derived_facts")).into() }
    }

    /// Points at the rule that was running. A limit may be another rule's doing, and gets its place later.
    pub(crate) fn in_rule(self, site: Option<&Site>) -> Self {
        match site {
            Some(site) if self.error.kind() != ErrorKind::Limit => Self { error: self.error.or_at(site), ..self },
            _ => self,
        }
    }
}

fn shortened(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(200) {
        text.replace_range(end.., "...");
    }
    text
}
