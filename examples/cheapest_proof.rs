//! A procedure that weighs the ground program in a semiring of its own.

use std::collections::{BTreeMap, BTreeSet};

use belfrog::procedure::{AtomId, Certainty, GroundProgram, Source};
use belfrog::{Call, KnowledgeBase, Procedure, Result, Signature, Stop};

/// `Luck(atom, n)`: the atom has a proof that uses n draws, and none that uses fewer.
struct Luck;

impl Procedure for Luck {
    fn signature(&self) -> Signature {
        Signature::new("Luck", ["+-"]).grounds()
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let grounded = call.ground(call.argument(0), &[])?;
        let costs = least_costs(grounded.program, grounded.atoms)?;
        if let Some(&cost) = grounded.atoms.first().and_then(|atom| costs.get(atom)) {
            call.answer([cost]);
        }
        Ok(())
    }
}

/// The fixpoint in the semiring of `min` and `+`, for all that the roots rest on. An atom with no proof has no cost.
fn least_costs(program: &GroundProgram, roots: &[AtomId]) -> Result<BTreeMap<AtomId, u32>, Stop> {
    let mut atoms = BTreeSet::new();
    let mut pending = roots.to_vec();
    while let Some(atom) = pending.pop() {
        if atoms.insert(atom) {
            pending.extend(program.premises(atom));
        }
    }
    let mut costs = BTreeMap::new();
    loop {
        let mut has_changed = false;
        for &atom in atoms.iter().rev() {
            if let Some(cost) = cost_of(atom, program, &costs)? {
                has_changed |= costs.insert(atom, cost) != Some(cost);
            }
        }
        if !has_changed {
            return Ok(costs);
        }
    }
}

fn cost_of(atom: AtomId, program: &GroundProgram, costs: &BTreeMap<AtomId, u32>) -> Result<Option<u32>, Stop> {
    match (program.certainty(atom), program.source(atom)) {
        (Certainty::Never, _) => Ok(None),
        (Certainty::Always, _) => Ok(Some(0)),
        (_, Source::Member(_)) => Ok(Some(1)),
        (_, Source::Rules) => {
            let rule_costs = program.rules(atom).filter_map(|rule| {
                let mut known: Vec<u32> =
                    rule.premises.iter().filter_map(|premise| costs.get(premise).copied()).collect();
                known.sort_unstable();
                Some(known.get(..rule.needed)?.iter().sum())
            });
            Ok(rule_costs.min())
        }
        _ => Err(Stop::failed("this semiring has no negation")),
    }
}

/// Finds how many ferries must sail for each island to be reached.
pub fn main() -> Result<()> {
    let mut kb = KnowledgeBase::new();
    kb.register(Luck)?;
    kb.tell(
        "0.9::Way(port, eyot).  0.8::Way(eyot, holm).  0.7::Way(holm, skerry).  0.7::Way(skerry, eyot).
         Way(eyot, spit).  Way(spit, holm).
         Reach(port).  {Reach(?x), Way(?x,?y)} &=> Reach(?y).
         Place({port, holm, skerry, moon}).  {Place(?x), Luck(Reach(?x), ?n)} &=> Ferries(?x, ?n).",
    )?;
    let answers = kb.ask("Ferries(?place, ?n)")?;
    print!("{answers}");
    assert_eq!(answers.to_string(), "Ferries(holm,1)\nFerries(port,0)\nFerries(skerry,2)\n");
    Ok(())
}
