//! From a query to what inference needs, with what the calls of one procedure share on the way.

use std::marker::PhantomData;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use belfrog::procedure::TermId;
use belfrog::{Account, Call, Code, Number, Signature, Stop, Term};
use hashbrown::HashMap;

use super::ancestors::Walk;
use super::evidence::Evidence;
use super::misspelt_cases::CaseNames;
use super::query::{Purpose, Query};
use super::question::{Answer, JointState, Question, pose};
use super::row_evidence::Columns;
use super::rules::Rules;
use super::worlds::{CasePart, WorldsQuestion};
use super::{concluded_events, why};
use crate::plugins::bayes::network::Network;
use crate::plugins::bayes::reading_networks;
use crate::plugins::bayes::ties::Ties;
use crate::plugins::generative::{case_weight, reading_tables};
use crate::plugins::interrupt::poll;
use crate::plugins::pending::Pending;

/// Declares all that posing a query may read.
pub fn questioning(signature: Signature) -> Signature {
    let signature = signature.reads("Observed", 2).interprets(["evidenceOf", "rowOf", "do", "likelihood", "learn"]);
    reading_tables(reading_networks(signature.grounds()))
}

#[derive(Default)]
pub struct Shared {
    pub network: Network,
    ties: Ties,
    rules: Rules,
    columns: Columns,
    pub case_names: CaseNames,
    /// By the keys of their queries.
    walks: HashMap<(TermId, Option<TermId>), Box<Walk>>,
    /// The answers so far, by question and evidence. Another order of sums could round the last digit otherwise.
    pub given: HashMap<[TermId; 2], Number>,
}

/// Each procedure has its own, so that it has itself made the reads that its answers rest on.
pub struct SharedBy<Procedure>(Mutex<Shared>, PhantomData<Procedure>);

impl<Procedure> Default for SharedBy<Procedure> {
    fn default() -> Self {
        Self(Mutex::default(), PhantomData)
    }
}

impl<Procedure: Send + Sync + 'static> SharedBy<Procedure> {
    pub fn of(call: &Call<'_>) -> Arc<Self> {
        call.cache()
    }

    pub fn lock(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A question that the networks can answer alone, or one that rules or draws take part in.
pub enum Posed<'a> {
    Networks(Question<'a>),
    Worlds(Box<WorldsQuestion<'a>>),
}

impl<'a> Posed<'a> {
    /// An answer for each target, or none if the evidence is impossible.
    pub fn infer(&self, call: &mut Call<'a>) -> Result<Vec<Answer<'a>>, Stop> {
        match self {
            Self::Networks(question) => question.infer(call),
            Self::Worlds(question) => question.infer(call),
        }
    }

    /// Each formula that is sought, with the position of its target.
    pub fn sought(&self) -> Vec<(usize, Term<'a>)> {
        match self {
            Self::Networks(question) => question.sought().collect(),
            Self::Worlds(question) => question.sought().collect(),
        }
    }

    /// The likeliest state of some of those, by their positions, unless the evidence is impossible.
    pub fn likeliest(&self, call: &mut Call<'a>, chosen: &[usize]) -> Result<Option<JointState>, Stop> {
        match self {
            Self::Networks(question) => question.likeliest(call, chosen),
            Self::Worlds(question) => question.likeliest(call, chosen),
        }
    }
}

/// Has calls that share a query, and can't all be made to wait, answered one by one.
pub fn waiting_apart(stop: Stop) -> Stop {
    match stop {
        Stop::Waiting => Stop::coded(Code::PROCEDURE_CONTRACT, "each call must wait for the reads that it needs"),
        stop => stop,
    }
}

impl Shared {
    /// If this waits, each of the calls has made a read that does. Several calls that fail may succeed apart.
    pub fn pose<'a>(
        &mut self,
        call: &mut Call<'a>,
        others: &mut [&mut Call<'a>],
        query: &Query<'a>,
    ) -> Result<Posed<'a>, Stop> {
        let walk = self.gather(call, others, query)?;
        let posed = self.pose_gathered(call, query, &walk);
        if others.is_empty() { posed } else { posed.map_err(waiting_apart) }
    }

    /// Reads all that a query rests on.
    fn gather<'a>(
        &mut self,
        call: &mut Call<'a>,
        others: &mut [&mut Call<'a>],
        query: &Query<'a>,
    ) -> Result<Box<Walk>, Stop> {
        let Self { network, rules, columns, .. } = self;
        let mut walk = match self.walks.remove(&query.key) {
            Some(walk) => walk,
            None => match Walk::start(call, network, rules, columns, query) {
                Err(Stop::Waiting) => {
                    for other in others {
                        _ = Walk::start(other, network, rules, columns, query);
                    }
                    return Err(Stop::Waiting);
                }
                started => Box::new(started?),
            },
        };
        // A row leaves out the columns that its own call asks about.
        if !others.is_empty() && !walk.fits_each(query) {
            return Err(waiting_apart(Stop::Waiting));
        }
        for target in &query.targets {
            walk.include(target)?;
        }
        if let Err(stop) = walk.advance(call, network, rules) {
            if matches!(stop, Stop::Waiting) {
                for other in others {
                    _ = walk.wait(other, network, rules);
                }
                self.walks.insert(query.key, walk);
            }
            return Err(stop);
        }
        Ok(walk)
    }

    fn pose_gathered<'a>(&mut self, call: &mut Call<'a>, query: &Query<'a>, walk: &Walk) -> Result<Posed<'a>, Stop> {
        let Self { network, ties, rules, .. } = self;
        walk.check_interventions(call, network, rules)?;
        concluded_events::check(call, network, rules, &walk.reach)?;
        let posed = if walk.reach.is_needed || query.needs_circuit {
            Posed::Worlds(Box::new(WorldsQuestion::pose(call, network, ties, rules, walk, query)?))
        } else {
            Posed::Networks(pose(call, network, ties, walk, query)?)
        };
        for &case in &walk.unobserved {
            self.case_names.report_empty(call, case)?;
        }
        Ok(posed)
    }

    /// Accounts for the evidence and the networks behind an answer, which was found by some `method`.
    pub fn explain<'a>(
        &mut self,
        call: &mut Call<'a>,
        query: &Query<'a>,
        posed: &Posed<'a>,
        method: &str,
        account: &mut Account,
    ) -> Result<(), Stop> {
        let Self { network, rules, columns, .. } = self;
        let (variables, set_variables) = match posed {
            Posed::Networks(question) => (&question.variables, &question.set_variables),
            Posed::Worlds(question) => (&question.variables, &question.set_variables),
        };
        why::name_variables(call, network, variables, method, account);
        let evidence = Evidence::read(call, network, rules, columns, query)?;
        why::of_evidence(call, &evidence, account);
        why::of_networks(call, network, variables, set_variables, account)
    }
}

/// Each case is a name and what was observed. `take` gets its position, its weight, and the independent parts of its
/// worlds, or `None` if none has that. A case with no weight is left out.
pub fn pose_cases<'a>(
    call: &mut Call<'a>,
    cases: &[(Term<'a>, &[Term<'a>])],
    mut take: impl FnMut(&Call<'a>, usize, f64, Option<Vec<CasePart>>) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let shared = SharedBy::<CasePart>::of(call);
    let mut shared = shared.lock();
    let query = |&(case, observed): &(Term<'a>, &[Term<'a>])| Query {
        evidence: observed.into(),
        needs_circuit: true,
        ..Query::new(case, None, Default::default(), Purpose::Learning)
    };
    // No case is posed until all are gathered, since a wait has this start again.
    let mut pending = Pending::default();
    let mut weights = vec![0.0; cases.len()];
    for (number, query) in cases.iter().map(query).enumerate() {
        poll(call, number)?;
        if let Some(walk) = pending.ready(shared.gather(call, &mut [], &query))? {
            weights[number] = case_weight(call, cases[number].0, &walk.rows)?;
            shared.walks.insert(query.key, walk);
        }
    }
    pending.finish()?;
    let mut pending = Pending::default();
    for (number, query) in cases.iter().map(query).enumerate().filter(|&(number, _)| weights[number] > 0.0) {
        poll(call, number)?;
        if let Some(Posed::Worlds(question)) = pending.ready(shared.pose(call, &mut [], &query))? {
            let parts = question.parts_to_learn_from(call)?;
            take(call, number, weights[number], parts)?;
        }
    }
    pending.finish()
}
