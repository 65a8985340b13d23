//! Telling a misspelt case in `evidenceOf(case)` from one with no observations.

use belfrog::procedure::TermId;
use belfrog::{Call, Diagnostic, Stop, Term};
use hashbrown::HashMap;

use crate::plugins::bayes::codes;
use crate::plugins::bayes::statement_atoms::sources;

/// After this many comparisons of names, cases are no longer checked for misspellings.
const MOST_COMPARISONS: usize = 10_000_000;

/// The names that `Observed` may have facts about, for telling a misspelt case from one with no observations.
#[derive(Default)]
pub struct CaseNames {
    /// By their digits, since `p12` is no misspelling of `p13`. Each is held with its text in lower case.
    by_digits: Option<HashMap<String, Vec<(TermId, String)>>>,
    comparisons: usize,
}

impl CaseNames {
    /// Has the names read again when they are next needed, since facts may have come or gone.
    pub fn forget(&mut self) {
        self.by_digits = None;
    }

    /// Tells the user that a case has no observations.
    pub fn report_empty(&mut self, call: &mut Call<'_>, case: TermId) -> Result<(), Stop> {
        let case = call.term(case);
        let message = format!("there is no Observed({case},...), so evidenceOf({case}) is empty");
        let diagnostic = match self.nearest(call, case)? {
            Some(near) => {
                Diagnostic::warning(codes::IGNORED_EVIDENCE, format!("{message}; did you mean {}?", call.term(near)))
            }
            None => Diagnostic::note(codes::IGNORED_EVIDENCE, message),
        };
        call.report(diagnostic);
        Ok(())
    }

    fn nearest(&mut self, call: &Call<'_>, case: Term<'_>) -> Result<Option<TermId>, Stop> {
        if self.comparisons > MOST_COMPARISONS {
            return Ok(None);
        }
        if self.by_digits.is_none() {
            let mut by_digits = HashMap::<_, Vec<_>>::new();
            for name in sources(call, vec![("Observed", 2, 0)], |definition, position| definition.values(position))? {
                self.comparisons += 1;
                let (digits, text) = spelling(name);
                by_digits.entry(digits).or_default().push((name.id(), text));
            }
            self.by_digits = Some(by_digits);
        }
        let (digits, text) = spelling(case);
        let names = self.by_digits.as_ref().and_then(|by_digits| by_digits.get(&digits)).map_or(&[][..], Vec::as_slice);
        self.comparisons += names.len();
        if names.iter().any(|&(name, _)| name == case.id()) {
            return Ok(None);
        }
        let near = names.iter().filter_map(|(name, other)| {
            let most = (text.chars().count().max(other.chars().count()) / 3).min(2);
            let distance = strsim::osa_distance(&text, other);
            (distance <= most).then_some((distance, *name))
        });
        Ok(near.min_by_key(|&(distance, _)| distance).map(|(_, name)| name))
    }
}

/// A name's digits with no zeros in front, and its text in lower case.
fn spelling(name: Term<'_>) -> (String, String) {
    let text = name.as_symbol().map_or_else(|| name.to_string(), str::to_owned).to_lowercase();
    (text.chars().filter(char::is_ascii_digit).skip_while(|&digit| digit == '0').collect(), text)
}
