//! The AND/OR graph that grounding builds: claims, and the justifications of each.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use smallvec::SmallVec;

use crate::compile::{Name, PredicateId, Program, Row};
use crate::procedure::Basis;
use crate::term::TermId;

/// Something that is said of a predicate and a row.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Claim {
    pub kind: ClaimKind,
    pub predicate: PredicateId,
    pub row: Row,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ClaimKind {
    Holds,
    /// A procedure affirms or denies the row.
    Call {
        denied: bool,
        /// An expression makes the call, which is then a step only if the procedure has something to say of it.
        in_expression: bool,
    },
    /// The row is one term: a comparison with its values filled in.
    Comparison,
    Absent,
    /// The row has no exception to a `forall`.
    Forall,
    /// The row is a key, and then the result.
    Fold,
    /// The row is a key of this width, and then any row's rest that does not count.
    Tally {
        key_width: u32,
        at_least: u32,
    },
    /// A step of a procedure's account. The row is its formula, and a number that tells it from all others.
    Shown(Basis),
}

impl Claim {
    pub fn holds(predicate: PredicateId, row: Row) -> Self {
        Self { kind: ClaimKind::Holds, predicate, row }
    }

    /// Whether it stands for a formula that a user wrote, though its predicate may be a helper.
    pub fn is_written(&self) -> bool {
        matches!(self.kind, ClaimKind::Absent | ClaimKind::Fold | ClaimKind::Forall | ClaimKind::Comparison)
    }
}

/// The numbers of some claims.
pub(crate) type Premises = SmallVec<[usize; 2]>;

/// One way to establish a claim.
pub(crate) struct Justification {
    pub claim: usize,
    /// The statement that its clause came from, unless the claim needs none.
    pub rule: Option<TermId>,
    pub premises: Premises,
    /// How many of the premises it takes.
    pub needed: usize,
}

#[derive(Default)]
pub(crate) struct JustificationGraph {
    pub claims: Vec<Claim>,
    /// Whether each claim is a step of a proof, and no helper's row.
    pub is_step: Vec<bool>,
    pub justifications: Vec<Justification>,
    /// What procedures have to say of some claims.
    pub remarks: HashMap<usize, Vec<TermId>>,
    /// Pairs of a claim and its negation.
    pub opposites: Vec<[usize; 2]>,
    /// Each claim's hash and number.
    numbers: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
    size: usize,
    /// The claims before this one have all their justifications.
    pub expanded: usize,
    /// How long to wait for a recursion that may be endless.
    pub patience: usize,
    /// Whether such a recursion was left unfinished.
    pub is_partial: bool,
    /// Whether a transitive rule adds just one link in each step, since its instances are too many to try them all.
    pub is_linkwise: bool,
}

impl JustificationGraph {
    pub fn new(patience: usize, is_linkwise: bool) -> Self {
        Self { patience, is_linkwise, ..Self::default() }
    }

    /// How many justifications and premises it has.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn is_expanded(&self) -> bool {
        self.expanded == self.claims.len()
    }

    /// Whether the graph is complete, and no claim can be established in two ways.
    pub fn has_no_choices(&self) -> bool {
        if self.is_partial || self.is_linkwise || !self.is_expanded() {
            return false;
        }
        let mut is_justified = vec![false; self.claims.len()];
        for justification in &self.justifications {
            if justification.needed != justification.premises.len() || is_justified[justification.claim] {
                return false;
            }
            is_justified[justification.claim] = true;
        }
        true
    }

    /// The claim's number, which it is given now if it is new.
    pub fn add(&mut self, claim: Claim, program: &Program) -> usize {
        let hash = self.hasher.hash_one(&claim) as u32;
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let is_it = |&(own, number): &(u32, u32)| own == hash && self.claims[number as usize] == claim;
        if let Some(&(_, number)) = self.numbers.find(spread(hash), is_it) {
            return number as usize;
        }
        self.numbers.insert_unique(spread(hash), (hash, self.claims.len() as u32), |&(hash, _)| spread(hash));
        let is_helper = matches!(program.predicates[claim.predicate].key.name, Name::Helper | Name::Implied(_));
        self.is_step.push(!is_helper || claim.is_written());
        self.claims.push(claim);
        self.claims.len() - 1
    }

    /// Says that these claims need no premises.
    pub fn grant(&mut self, claims: &[usize]) {
        for &claim in claims {
            self.justify(claim, None, Premises::new());
        }
    }

    /// Says that a claim follows from all of these premises.
    pub fn justify(&mut self, claim: usize, rule: Option<TermId>, premises: Premises) {
        self.push(Justification { claim, rule, needed: premises.len(), premises });
    }

    pub fn push(&mut self, justification: Justification) {
        self.size += 1 + justification.premises.len();
        self.justifications.push(justification);
    }
}
