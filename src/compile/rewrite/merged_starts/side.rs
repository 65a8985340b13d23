//! The sides of an atom: the parts of a derivation that give some of its arguments, without the help of the others.

use crate::compile::env::CompileEnv;
use crate::compile::ir::{
    Adornment, Atom, Derivation, Literal, Pattern, Premise, Scratch, Sips, Subgoal, Target, Vars, vars_of,
};

/// A derivation's use of a predicate that leads to a recursion.
#[derive(Clone, Copy)]
pub(super) struct Use<'d> {
    pub derivation: &'d Derivation,
    pub sips: &'d Sips,
    pub position: usize,
    pub atom: &'d Atom,
    /// What it would ask, were it left as it is.
    pub plain: &'d Subgoal,
}

/// A part of a derivation's body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Demand,
    Table(usize),
    Step(usize),
}

pub(super) struct Side<'d> {
    pub used: Use<'d>,
    pub parts: Vec<Part>,
    /// What the search is asked.
    pub subgoal: Subgoal,
    /// The side's variables that the rest of the derivation needs.
    pub context: Vars,
    /// Whether the parts are just those that come before the atom, which can stay in their order.
    pub is_prefix: bool,
}

impl<'d> Use<'d> {
    /// Every part but the atom itself.
    pub fn parts(self) -> impl Iterator<Item = Part> {
        let demand = self.derivation.demand.iter().map(|_| Part::Demand);
        let tables = (0..self.derivation.tables.len()).map(Part::Table);
        let steps = (0..self.sips.steps.len()).filter(move |&position| position != self.position).map(Part::Step);
        demand.chain(tables).chain(steps)
    }

    pub fn vars(self, part: Part) -> Vars {
        match part {
            Part::Demand => vars_of(self.derivation.demand.iter().flatten()),
            Part::Table(number) => vars_of(&self.derivation.tables[number].1.args),
            Part::Step(position) => self.sips.steps[position].literal().vars(),
        }
    }

    pub fn literal(self, part: Part) -> Option<&'d Literal> {
        match part {
            Part::Step(position) => Some(self.sips.steps[position].literal()),
            Part::Demand | Part::Table(_) => None,
        }
    }

    /// How many steps come before a part.
    pub fn place(self, part: Part) -> usize {
        match part {
            Part::Demand => 0,
            Part::Table(number) => self.derivation.tables[number].0,
            Part::Step(position) => position,
        }
    }

    /// The side that has all that comes before the atom.
    pub fn prefix(self) -> Side<'d> {
        let parts = self.parts().filter(|&part| self.place(part) <= self.position).collect();
        self.side(parts, self.plain.clone(), true)
    }

    /// The atom's variables that nothing else has.
    pub fn unused(self) -> Vars {
        let mut unused = &vars_of(&self.atom.args) - &vars_of(&self.derivation.target.columns());
        for part in self.parts() {
            unused = &unused - &self.vars(part);
        }
        unused
    }

    /// A side for each choice of arguments that some part gives, and for the `unused` ones. It takes in whatever
    /// is linked to those, and `may_move`.
    pub fn linked_sides(self, unused: &Vars, may_move: impl Fn(Part) -> bool, env: CompileEnv<'_>) -> Vec<Side<'d>> {
        let own = vars_of(&self.atom.args);
        let mut choices = vec![vars_of(&self.plain.leaves.bound)];
        let each_unused = unused.iter().map(|&var| Vars::from([var]));
        for given in self.parts().map(|part| &self.vars(part) & &own).chain([unused.clone()]).chain(each_unused) {
            for choice in [&given | &(&self.derivation.context & &own), given] {
                if !choices.contains(&choice) {
                    choices.push(choice);
                }
            }
        }
        choices.iter().filter_map(|given| self.linked_side(given, &may_move, env)).collect()
    }

    fn linked_side(self, given: &Vars, may_move: impl Fn(Part) -> bool, env: CompileEnv<'_>) -> Option<Side<'d>> {
        let classify = |arg: &Pattern, _| if arg.is_known(given) { Adornment::Bound } else { Adornment::Free };
        let subgoal = Subgoal::new(self.atom, 0, &classify, env.predicates);
        let far = vars_of(&subgoal.leaves.free);
        if given.is_empty() || far.is_empty() || !far.is_disjoint(given) {
            return None;
        }
        let mut others: Vec<Part> =
            self.parts().filter(|&part| self.vars(part).is_disjoint(&far) && may_move(part)).collect();
        let mut linked = given.clone();
        let mut parts = Vec::new();
        while let Some(next) = others.iter().position(|&part| !self.vars(part).is_disjoint(&linked)) {
            linked.extend(self.vars(others[next]));
            parts.push(others.remove(next));
        }
        parts.sort_by_key(|&part| self.place(part));
        Some(self.side(parts, subgoal, false))
    }

    fn side(self, parts: Vec<Part>, subgoal: Subgoal, is_prefix: bool) -> Side<'d> {
        let mut inside = vars_of(&subgoal.leaves.bound);
        let mut outside = vars_of(self.derivation.target.columns().iter().chain(&subgoal.leaves.free));
        for part in self.parts() {
            let vars = if parts.contains(&part) { &mut inside } else { &mut outside };
            vars.extend(self.vars(part));
        }
        Side { used: self, parts, subgoal, context: &inside & &outside, is_prefix }
    }
}

impl<'d> Side<'d> {
    pub fn literals(&self) -> impl Iterator<Item = &'d Literal> + Clone {
        self.parts.iter().filter_map(|&part| self.used.literal(part))
    }

    /// The variables of its demand and its tables, which are known before any step.
    pub fn given(&self) -> Vars {
        let tables = self.parts.iter().filter(|part| !matches!(part, Part::Step(_)));
        tables.flat_map(|&part| self.used.vars(part)).collect()
    }

    /// The derivation of the starts, given an order for the side's literals.
    pub fn starts(&self, sips: Sips, target: Target) -> Derivation {
        let whole = self.used.derivation;
        let mut tables = Vec::new();
        for (number, (place, atom)) in whole.tables.iter().enumerate() {
            if self.parts.contains(&Part::Table(number)) {
                tables.push((if self.is_prefix { *place } else { 0 }, atom.clone()));
            }
        }
        Derivation {
            var_count: whole.var_count.max(sips.clause.var_count),
            demand: whole.demand.clone().filter(|_| self.parts.contains(&Part::Demand)),
            tables,
            context: &whole.context & &self.given(),
            premise: Premise::Clause(Box::new(sips)),
            target,
        }
    }

    /// The derivation with what the search has `found` in place of the atom and the side.
    pub fn rest(&self, found: Atom<Scratch>) -> Derivation {
        let Use { derivation: whole, position, .. } = self.used;
        let stays = |step: &usize| *step != position && !self.parts.contains(&Part::Step(*step));
        let new_place = |place: usize| (0..place).filter(stays).count();
        // It stands where the atom did, unless something before that needs it.
        let is_due = |&part: &Part| match part {
            Part::Step(step) => stays(&step) && !self.used.vars(part).is_disjoint(&self.context),
            Part::Demand | Part::Table(_) => self.parts.contains(&part),
        };
        let first = self.used.parts().filter(is_due).map(|part| self.used.place(part)).fold(position, usize::min);
        let mut tables = vec![(new_place(first), found)];
        for (number, (place, atom)) in whole.tables.iter().enumerate() {
            if !self.parts.contains(&Part::Table(number)) {
                tables.push((new_place(*place), atom.clone()));
            }
        }
        let mut sips = self.used.sips.clone();
        sips.steps = (0..sips.steps.len()).filter(stays).map(|step| sips.steps[step].clone()).collect();
        Derivation {
            var_count: whole.var_count,
            demand: whole.demand.clone().filter(|_| !self.parts.contains(&Part::Demand)),
            tables,
            context: whole.context.clone(),
            premise: Premise::Clause(Box::new(sips)),
            target: whole.target.clone(),
        }
    }
}
