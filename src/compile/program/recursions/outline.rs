//! A recursion's outline: stratified clauses that list which of its facts could depend on which.
//!
//! ```text
//! Wins(x) :- Move(x,y), unproven(Wins(y))          Instance(x, y) :- Move(x,y)
//! Cost(p,c) :- Part(p), sum(Rows(p,q,t)) is c      Instance(p,0, p,0,0) :- Part(p)
//! ```
//!
//! What a fold gives can't be known beforehand, so the columns that it reaches are left out.

use hashbrown::{HashMap, HashSet};

use super::loosen::{Loosened, Masks, any_row, leave_out_lost, masked};
use crate::compile::ir::{
    Atom, Clause, Literal, Name, Pattern, PredicateId, Substitution, Vars, first_vars, surely_bound, test_literal,
    vars_of,
};
use crate::compile::program::Program;
use crate::diagnostic::{Result, Site};
use crate::term::{Fold, Number, TermId, Terms};

/// An antecedent within the recursion.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub predicate: PredicateId,
    pub arity: usize,
    /// The keyword, if it is `unproven`, `forall` or a fold.
    pub through: Option<&'static str>,
}

/// The instances of one clause. Each row has the key of the head, and then that of each link.
pub(crate) struct Source {
    pub head: PredicateId,
    pub instances: PredicateId,
    pub links: Vec<Link>,
    /// Whether its antecedents from below the recursion may be undecided.
    pub is_doubtful: bool,
    pub site: Site,
}

pub(crate) struct Outline {
    pub members: Vec<PredicateId>,
    /// Whether it has the well-founded meaning. If not, it has a fold or keeps its best rows, and needs acyclic data.
    pub is_well_founded: bool,
    pub sources: Vec<Source>,
    pub masks: Masks,
    /// For each member, the predicate with the keys that it could have. It must be given those of the facts.
    pub twins: HashMap<PredicateId, PredicateId>,
    /// The predicates that stand for counts of members, each with how many instances it needs.
    pub tallies: HashMap<PredicateId, usize>,
    /// The helpers whose instances can't all be listed, but can be found for the keys that other instances link.
    pub unlisted: HashSet<PredicateId>,
    /// Whether a fold lists its own groups.
    pub has_open_groups: bool,
}

impl Outline {
    /// The predicate within the recursion whose rows must all be known for the literal to be decided.
    pub(super) fn target<'l>(&self, literal: &'l Literal) -> Option<&'l Atom> {
        literal.atom().filter(|atom| literal.needs_complete() && self.twins.contains_key(&atom.relation))
    }

    /// A row's key.
    pub fn mask(&self, predicate: PredicateId, row: &mut [TermId]) {
        for (cell, _) in row.iter_mut().zip(&self.masks[&predicate]).filter(|&(_, &is_left_out)| is_left_out) {
            *cell = TermId(0);
        }
    }
}

/// One clause's outline, before the columns that are left out are all known.
struct Sketch {
    clause: Clause,
    /// Each link's row.
    links: Vec<(Link, Atom)>,
    lost: Vars,
}

impl Program {
    /// Writes the outline of an SCC that [needs settling](Self::needs_settling).
    pub fn outline(&mut self, members: &[PredicateId], terms: &mut Terms) -> Result<Outline> {
        let below = self.below(members.iter().copied());
        self.recursions.inputs.extend(below);
        let mut outline = self.blank_outline(members);
        let mut clauses = Vec::new();
        // A transitive predicate's links only repeat its clauses.
        for &id in members.iter().filter(|&&id| !matches!(self.predicates[id].key.name, Name::Links(_))) {
            for clause in &self.predicates[id].clauses {
                clauses.extend(self.by_emptiness(clause, &mut outline, terms)?);
            }
        }
        let bears_doubts = outline.is_well_founded && clauses.iter().all(|clause| self.has_plain_doubts(clause));
        if !bears_doubts {
            self.refuse_doubts(members);
        }
        while self.leave_out_more(&clauses, &mut outline) {}
        for mut clause in clauses {
            if outline.is_well_founded {
                self.name_tallies(&mut clause, &mut outline);
            }
            if bears_doubts && let Some(possible) = self.possibly(&clause) {
                self.add_source(&possible, true, &mut outline);
            }
            let sure = if bears_doubts { self.guarded(&clause) } else { clause };
            self.add_source(&sure, false, &mut outline);
        }
        Ok(outline)
    }

    fn blank_outline(&mut self, members: &[PredicateId]) -> Outline {
        let mut outline = Outline {
            members: members.to_vec(),
            is_well_founded: true,
            sources: Vec::new(),
            masks: Masks::new(),
            twins: HashMap::new(),
            tallies: HashMap::new(),
            unlisted: HashSet::new(),
            has_open_groups: false,
        };
        for &id in members {
            let arity = self.predicates[id].key.arity;
            let is_kept = self.predicates.best(id).is_some();
            outline.is_well_founded &= !is_kept;
            outline.masks.insert(id, (0..arity).map(|column| is_kept && column + 1 == arity).collect());
            outline.twins.insert(id, self.own_helper(arity));
        }
        for literal in members.iter().flat_map(|&id| &self.predicates[id].clauses).flat_map(|clause| &clause.body) {
            if let Literal::Fold { key, .. } = literal
                && let Some(mask) = outline.masks.get_mut(&key.relation)
            {
                mask[key.args.len()..].fill(true);
                outline.is_well_founded = false;
            }
        }
        outline
    }

    /// Where nothing else binds a fold's group, a clause for the groups with rows, and one for those with none.
    fn by_emptiness(&self, clause: &Clause, outline: &mut Outline, terms: &mut Terms) -> Result<Vec<Clause>> {
        let mut variants = vec![clause.clone()];
        let bound = surely_bound(&clause.body, Vars::new());
        for (position, literal) in clause.body.iter().enumerate() {
            let Literal::Fold { key, fold, .. } = literal else { continue };
            if outline.target(literal).is_none() || literal.group().is_subset(&bound) {
                continue;
            }
            outline.has_open_groups = true;
            let over_nothing = match fold {
                Fold::Count | Fold::Sum => Some(TermId::default()),
                Fold::Product => Some(terms.number(&Number::ONE)?),
                Fold::Min | Fold::Max | Fold::Mean => None,
            };
            let empty: Vec<Clause> =
                variants.iter().filter_map(|variant| giving(variant, position, over_nothing?)).collect();
            for variant in &mut variants {
                let key = variant.body[position].atom().unwrap_or(key).clone();
                let row = any_row(&key, self.predicates[key.relation].key.arity, variant);
                variant.body.push(Literal::Atom(row));
            }
            variants.extend(empty);
            terms.check_memory(variants.len() * size_of_val(&clause.body[..]))?;
        }
        Ok(variants)
    }

    /// Leaves out the columns that get values which are left out. Returns whether there were any more.
    fn leave_out_more(&self, clauses: &[Clause], outline: &mut Outline) -> bool {
        let mut has_grown = false;
        for clause in clauses {
            let Sketch { links, lost, .. } = self.sketch(clause, outline);
            let targets = links.iter().filter(|(link, _)| link.through.is_some()).map(|(_, row)| row);
            for atom in targets.chain([&clause.head]) {
                has_grown |= leave_out_lost(atom, &lost, outline.masks.entry(atom.relation).or_default());
            }
        }
        has_grown
    }

    fn sketch(&self, written: &Clause, outline: &Outline) -> Sketch {
        let mut clause = written.clone();
        let mut body = Loosened::default();
        let mut links = Vec::new();
        for literal in &written.body {
            let Some(atom) = literal.atom().filter(|atom| outline.masks.contains_key(&atom.relation)) else {
                match literal {
                    Literal::Atom(atom) if !self.predicates.is_derived(atom.relation) => body.keep_firm(atom.clone()),
                    _ => body.keep(literal.clone()),
                }
                continue;
            };
            let predicate = &self.predicates[atom.relation];
            let row = any_row(atom, predicate.key.arity, &mut clause);
            let through = match literal {
                Literal::Fold { fold, result, .. } => {
                    body.lose([result]);
                    Some(fold.name())
                }
                Literal::Absent(_) => Some(if predicate.confirmations.is_some() { "forall" } else { "unproven" }),
                _ => None,
            };
            if through.is_none()
                && let Some(&twin) = outline.twins.get(&atom.relation)
            {
                body.keep_key(twin, &row.args, &outline.masks[&atom.relation]);
            }
            links.push((Link { predicate: atom.relation, arity: row.args.len(), through }, row));
        }
        let lost;
        (clause.body, lost) = body.finish();
        Sketch { clause, links, lost }
    }

    /// Replaces each count of members within the recursion by an atom, whose instances are the members that it counts.
    fn name_tallies(&mut self, clause: &mut Clause, outline: &mut Outline) {
        for position in 0..clause.body.len() {
            let Literal::Tally { key, at_least, except } = clause.body[position].clone() else { continue };
            let Some(&twin) = outline.twins.get(&key.relation) else { continue };
            let except = except.unwrap_or_default();
            let (width, arity) = (key.args.len(), self.predicates[key.relation].key.arity);
            let enough = self.own_helper(width + except.len());
            outline.tallies.insert(enough, at_least);
            outline.unlisted.insert(enough);
            outline.masks.insert(enough, vec![false; width + except.len()]);

            let vars = first_vars(arity + except.len());
            let head = Atom { relation: enough, args: [&vars[..width], &vars[arity..]].concat() };
            let mut body = vec![Literal::Atom(Atom { relation: key.relation, args: vars[..arity].to_vec() })];
            if !except.is_empty() {
                let rest = arity - width;
                body.push(test_literal(twin, vars[width..].to_vec(), move |both| both[..rest] != both[rest..]));
            }
            self.add_source(&Clause::new(head, body, vars.len(), clause.origin.clone()), false, outline);

            clause.body[position] = Literal::Atom(Atom { relation: enough, args: [&key.args[..], &except].concat() });
            let possible = Atom { relation: twin, args: key.args };
            clause.body.push(Literal::Tally { key: possible, at_least, except: None });
        }
    }

    fn add_source(&mut self, written: &Clause, is_doubtful: bool, outline: &mut Outline) {
        let Sketch { mut clause, links, .. } = self.sketch(written, outline);
        let head = clause.head.relation;
        let rows = [&clause.head].into_iter().chain(links.iter().map(|(_, row)| row));
        let args: Vec<Pattern> = rows.flat_map(|row| masked(&row.args, &outline.masks[&row.relation])).collect();
        let instances = self.own_helper(args.len());
        if let Some(&twin) = outline.twins.get(&head) {
            let vars = first_vars(args.len());
            let key = Atom { relation: twin, args: vars[..clause.head.args.len()].to_vec() };
            let body = vec![Literal::Atom(Atom { relation: instances, args: vars })];
            self.predicates[twin].clauses.push(Clause::new(key, body, args.len(), clause.origin.clone()));
        }
        // An optional clause would silently list fewer rows than it has.
        if clause.optional && !vars_of(&args).is_subset(&surely_bound(&clause.body, Vars::new())) {
            outline.unlisted.insert(head);
        }
        let site = clause.origin.site.clone();
        clause.head = Atom { relation: instances, args };
        self.predicates[instances].clauses.push(clause);
        let links = links.into_iter().map(|(link, _)| link).collect();
        outline.sources.push(Source { head, instances, links, is_doubtful, site });
    }
}

/// The clause where the fold at `position` gives `value`, if it can.
fn giving(clause: &Clause, position: usize, value: TermId) -> Option<Clause> {
    let mut clause = clause.clone();
    match *clause.body[position].patterns().pop()? {
        Pattern::Var(var, false) => clause.substitute(&Substitution::from([(var, Pattern::Const(value))])),
        Pattern::Const(own) if own == value => {}
        _ => return None,
    }
    Some(clause)
}
