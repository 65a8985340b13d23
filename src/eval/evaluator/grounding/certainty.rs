//! Which atoms of a ground program are true in every world, and which in none, as far as that shows without trying them.
//!
//! It is the well-founded model in which each member of a draw and each event is undecided.

use crate::diagnostic::Result;
use crate::eval::evaluator::adjacency::Adjacency;
use crate::eval::evaluator::components::Components;
use crate::procedure::{AtomId, Certainty, GroundProgram, Source};
use crate::watch::Watch;

/// The sets of atoms that are worked out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Bound {
    /// True in every world.
    Sure,
    /// Perhaps true in some.
    Possible,
    /// True where no draw succeeds, and all is unproven that is not sure.
    Presumed,
    /// Resting on a draw.
    Drawn,
}

/// For each atom so far, whether it is within each [`Bound`].
#[derive(Default)]
pub(super) struct Presumptions(Vec<[bool; 4]>);

/// The rules of the atoms from `first` on, as far as those are their premises.
struct Users {
    first: u32,
    /// Each atom's users, as a consequent and its rule.
    rules: Adjacency<(u32, u32)>,
    first_rule: u32,
    /// For each rule, how many more premises it needs.
    missing: Vec<i64>,
    /// For each atom, whether it is in the component in hand.
    is_inside: Vec<bool>,
}

impl Presumptions {
    pub fn is_presumed(&self, atom: AtomId) -> bool {
        self.has(atom, Bound::Presumed)
    }

    pub fn is_drawn(&self, atom: AtomId) -> bool {
        self.has(atom, Bound::Drawn)
    }

    fn has(&self, atom: AtomId, bound: Bound) -> bool {
        self.0[atom.0 as usize][bound as usize]
    }

    /// Works out the atoms that are new, and gives them their certainty.
    pub fn extend(&mut self, ground: &mut GroundProgram, watch: &Watch) -> Result<()> {
        let first = self.0.len() as u32;
        let count = ground.atoms.len() - self.0.len();
        self.0.resize(ground.atoms.len(), [false; 4]);
        let mut users = Users::of(ground, first);
        let below = |vertex: u32| ground.premises(AtomId(first + vertex)).filter_map(|atom| atom.0.checked_sub(first));
        let mut result = Ok(());
        let mut atoms = Vec::new();
        Components::new(count).search(0..count as u32, below, |component| {
            atoms.clear();
            atoms.extend(component.iter().map(|&vertex| AtomId(first + vertex)));
            if result.is_ok() {
                result = self.decide(&atoms, ground, &mut users, watch);
            }
        });
        ground.certainties.extend(self.0[first as usize..].iter().map(|bounds| match bounds {
            [true, ..] => Certainty::Always,
            [_, true, ..] => Certainty::Sometimes,
            _ => Certainty::Never,
        }));
        result
    }

    /// Works out one strongly connected component, by the alternating fixpoint.
    fn decide(&mut self, atoms: &[AtomId], ground: &GroundProgram, users: &mut Users, watch: &Watch) -> Result<()> {
        users.mark(atoms, true);
        let alternates =
            atoms.len() > 1 && atoms.iter().any(|&atom| matches!(ground.source(atom), Source::Unproven(_)));
        let mut sure = 0;
        loop {
            self.close(atoms, Bound::Possible, ground, users);
            let before = std::mem::replace(&mut sure, self.close(atoms, Bound::Sure, ground, users));
            if !alternates || sure == before {
                break;
            }
            watch.check()?;
        }
        self.close(atoms, Bound::Presumed, ground, users);
        let is_open = |atom: AtomId| self.has(atom, Bound::Possible) && !self.has(atom, Bound::Sure);
        let is_drawn = atoms.iter().filter(|&&atom| is_open(atom)).any(|&atom| {
            matches!(ground.source(atom), Source::Member(_))
                || ground.premises(atom).any(|premise| is_open(premise) && self.is_drawn(premise))
        });
        for atom in atoms {
            self.0[atom.0 as usize][Bound::Drawn as usize] = is_drawn;
        }
        users.mark(atoms, false);
        Ok(())
    }

    /// Finds the least set of the atoms that is closed under their rules, and returns its size.
    fn close(&mut self, atoms: &[AtomId], bound: Bound, ground: &GroundProgram, users: &mut Users) -> usize {
        let mut pending = smallvec::SmallVec::<[AtomId; 8]>::new();
        for &atom in atoms {
            self.0[atom.0 as usize][bound as usize] = false;
        }
        for &atom in atoms {
            let mut holds = match ground.source(atom) {
                Source::Rules => false,
                Source::Unproven(other) => {
                    !self.has(other, if bound == Bound::Sure { Bound::Possible } else { Bound::Sure })
                }
                Source::Member(_) | Source::Event | Source::Cut => bound == Bound::Possible,
            };
            for (number, rule) in ground.atoms[atom.0 as usize].rules.clone().zip(ground.rules(atom)) {
                let known = rule.premises.iter().filter(|&&premise| self.has(premise, bound)).count();
                users.missing[(number - users.first_rule) as usize] = rule.needed as i64 - known as i64;
                holds |= known >= rule.needed;
            }
            if holds {
                pending.push(atom);
            }
        }
        let mut size = 0;
        while let Some(atom) = pending.pop() {
            if std::mem::replace(&mut self.0[atom.0 as usize][bound as usize], true) {
                continue;
            }
            size += 1;
            for &(consequent, rule) in users.rules.of(atom.0 - users.first).iter().filter(|_| atoms.len() > 1) {
                if users.is_inside[(consequent - users.first) as usize] {
                    let missing = &mut users.missing[(rule - users.first_rule) as usize];
                    *missing -= 1;
                    if *missing == 0 {
                        pending.push(AtomId(consequent));
                    }
                }
            }
        }
        size
    }
}

impl Users {
    fn of(ground: &GroundProgram, first: u32) -> Self {
        let atoms = first..ground.atoms.len() as u32;
        let pairs = atoms.clone().flat_map(|atom| {
            let rules = ground.atoms[atom as usize].rules.clone().zip(ground.rules(AtomId(atom)));
            rules.flat_map(move |(number, rule)| {
                rule.premises.iter().filter_map(move |premise| Some((premise.0.checked_sub(first)?, (atom, number))))
            })
        });
        let first_rule = ground.atoms.get(first as usize).map_or(ground.rules.len() as u32, |atom| atom.rules.start);
        Self {
            first,
            rules: Adjacency::new(atoms.len(), pairs),
            first_rule,
            missing: vec![0; ground.rules.len() - first_rule as usize],
            is_inside: vec![false; atoms.len()],
        }
    }

    fn mark(&mut self, atoms: &[AtomId], is_inside: bool) {
        for atom in atoms {
            self.is_inside[(atom.0 - self.first) as usize] = is_inside;
        }
    }
}
