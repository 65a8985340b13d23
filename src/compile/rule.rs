//! Rules: clauses over tables, in the form that the join planner takes.

use std::sync::Arc;

use hashbrown::HashMap;

use super::analysis::Scc;
use super::clause::{Atom, Literal, Origin};
use super::pattern::{Pattern, Var, Vars, as_patterns, vars_of};
use super::predicate::{Best, Key, PredicateId};
use super::refusal::Refusal;
use crate::diagnostic::Site;
use crate::term::TermId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TableId {
    /// The facts of a predicate.
    Facts(PredicateId),
    Derived(usize),
}

pub(crate) struct TableSpec {
    /// At least 1: a row of no columns is stored as one zero.
    pub width: usize,
    /// Rows that do not improve on the last column so far are left out.
    pub best: Option<Best>,
    /// The recursion whose answers these are.
    pub component: Option<Scc>,
    pub role: Role,
}

/// What a derived table holds, for a profile.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    Answers(PredicateId),
    Magic(PredicateId),
    /// The solutions of some of a rule's antecedents.
    Supplementary,
}

#[derive(Clone)]
pub(crate) enum Head {
    Table(Atom<TableId>),
    Refusal(Refusal),
}

impl Head {
    pub fn args(&self) -> &[Pattern] {
        match self {
            Self::Table(atom) => &atom.args,
            Self::Refusal(refusal) => &refusal.witness,
        }
    }

    fn args_mut(&mut self) -> &mut Vec<Pattern> {
        match self {
            Self::Table(atom) => &mut atom.args,
            Self::Refusal(refusal) => &mut refusal.witness,
        }
    }
}

/// In a rule, only [`Literal::Unify`] has compound patterns.
pub(crate) struct Rule {
    pub head: Head,
    pub body: Vec<Literal<TableId>>,
    pub var_count: usize,
    /// The statement behind the rule. Rules that only copy facts have none.
    pub origin: Option<Arc<Origin>>,
}

#[derive(Default)]
pub(crate) struct LogicalProgram {
    pub tables: Vec<TableSpec>,
    pub rules: Vec<Rule>,
    /// The kept tables in which a cycle that improves a value once improves it for ever.
    pub may_cycle: Vec<TableId>,
    /// The key of each predicate that has a table here.
    pub keys: HashMap<PredicateId, Key>,
}

impl Rule {
    pub fn site(&self) -> Option<&Site> {
        self.origin.as_ref().map(|origin| &origin.site)
    }

    pub fn head_vars(&self) -> Vars {
        vars_of(self.head.args())
    }

    /// The variables of the body, but for the literals at these positions.
    fn vars_outside(&self, positions: &[usize]) -> Vars {
        let others = self.body.iter().enumerate().filter(|(position, _)| !positions.contains(position));
        others.flat_map(|(_, literal)| literal.vars()).collect()
    }

    pub fn atoms(&self) -> impl Iterator<Item = (usize, &Atom<TableId>)> + Clone {
        self.body.iter().enumerate().filter_map(|(position, literal)| match literal {
            Literal::Atom(atom) => Some((position, atom)),
            _ => None,
        })
    }

    /// Gives each compound a variable of its own, and each row at least one column.
    fn flatten(&mut self) {
        let zero = Pattern::Const(TermId::default());
        for literal in &mut self.body {
            match literal {
                Literal::Atom(atom) if atom.args.is_empty() => {
                    atom.args.push(Var(self.var_count).into());
                    self.var_count += 1;
                }
                Literal::Absent(atom) if atom.args.is_empty() => atom.args.push(zero.clone()),
                _ => {}
            }
        }
        let head = self.head.args_mut();
        if head.is_empty() {
            head.push(zero);
        }
        let mut named: Vec<(Var, Pattern)> = Vec::new();
        for pattern in self.body.iter_mut().flat_map(Literal::patterns_mut).chain(head) {
            let Pattern::Compound(_, _, negated) = *pattern else { continue };
            let plain = pattern.clone().negated_if(negated);
            let position = named.iter().position(|(_, other)| *other == plain).unwrap_or_else(|| {
                named.push((Var(self.var_count + named.len()), plain));
                named.len() - 1
            });
            *pattern = Pattern::Var(named[position].0, negated);
        }
        self.var_count += named.len();
        self.body.extend(named.into_iter().map(|(var, pattern)| Literal::Unify(var, pattern)));
    }
}

impl LogicalProgram {
    /// Whether a table holds demands. Those are never taken back, since a spare one does no harm.
    pub fn is_magic(&self, table: TableId) -> bool {
        matches!(table, TableId::Derived(number) if matches!(self.tables[number].role, Role::Magic(_)))
    }

    /// Whether a table keeps only the rows that improve on their last column.
    pub fn is_selective(&self, table: TableId) -> bool {
        self.best(table).is_some()
    }

    /// Which rows such a table keeps.
    pub fn best(&self, table: TableId) -> Option<Best> {
        if let TableId::Derived(number) = table { self.tables[number].best } else { None }
    }

    pub fn width(&self, table: TableId) -> usize {
        match table {
            TableId::Facts(predicate) => self.keys[&predicate].arity.max(1),
            TableId::Derived(number) => self.tables[number].width,
        }
    }

    pub fn table(&mut self, arity: usize, role: Role) -> TableId {
        self.tables.push(TableSpec { width: arity.max(1), best: None, component: None, role });
        TableId::Derived(self.tables.len() - 1)
    }

    /// Says more about the table that was added last.
    pub fn describe_last(&mut self, component: Option<Scc>, best: Option<Best>) {
        self.tables.last_mut().into_iter().for_each(|table| (table.component, table.best) = (component, best));
    }

    /// Adds a rule of the recursion `component`, and any rules that it is split into.
    pub fn add(&mut self, mut rule: Rule, component: Scc, passes: crate::tuning::Passes) {
        use crate::Pass;
        while passes.contains(Pass::Guards)
            && let Some(guard) = take_guard(&mut rule)
        {
            let head = Atom { relation: self.table(0, Role::Supplementary), args: Vec::new() };
            rule.body.push(Literal::Atom(head.clone()));
            self.add(
                Rule { head: Head::Table(head), body: guard, var_count: rule.var_count, origin: rule.origin.clone() },
                component,
                passes,
            );
        }
        if passes.contains(Pass::Suspects)
            && let Some((atom, test)) = suspects(&rule)
        {
            let columns = as_patterns(&rule.body[atom].vars());
            let head = Atom { relation: self.table(columns.len(), Role::Supplementary), args: columns };
            let atom = std::mem::replace(&mut rule.body[atom], Literal::Atom(head.clone()));
            let body = vec![atom, rule.body.remove(test)];
            self.push(Rule { head: Head::Table(head), body, var_count: rule.var_count, origin: rule.origin.clone() });
        }
        while let Some((positions, columns)) = hidden_join(&rule)
            .filter(|_| passes.contains(Pass::HiddenJoins))
            .or_else(|| idle_columns(&rule).filter(|_| passes.contains(Pass::IdleColumns)))
            .or_else(|| self.recursive_pair(&rule, component).filter(|_| passes.contains(Pass::RecursivePairs)))
        {
            let head = Atom { relation: self.table(columns.len(), Role::Supplementary), args: as_patterns(&columns) };
            self.describe_last((positions.len() > 1).then_some(component), None);
            let mut body = vec![std::mem::replace(&mut rule.body[positions[0]], Literal::Atom(head.clone()))];
            body.extend(positions.get(1).map(|&position| rule.body.remove(position)));
            self.push(Rule { head: Head::Table(head), body, var_count: rule.var_count, origin: rule.origin.clone() });
        }
        self.push(rule);
    }

    fn push(&mut self, mut rule: Rule) {
        rule.flatten();
        self.rules.push(rule);
    }

    /// A fixed atom that joins only with one of several recursive atoms. Keeping their join in a
    /// table spares the others' new rows from going through the large recursive table to reach it.
    fn recursive_pair(&self, rule: &Rule, component: Scc) -> Option<(Vec<usize>, Vec<Var>)> {
        let is_recursive = |atom: &Atom<TableId>| matches!(atom.relation, TableId::Derived(table) if self.tables[table].component == Some(component));
        let recursive = rule.atoms().filter(|(_, atom)| is_recursive(atom));
        if recursive.clone().count() < 2 {
            return None;
        }
        let fixed = rule.atoms().filter(|(_, atom)| !is_recursive(atom));
        fixed.flat_map(|fixed| recursive.clone().map(move |growing| (fixed, growing))).find_map(|(fixed, growing)| {
            let (own, other) = (vars_of(&fixed.1.args), vars_of(&growing.1.args));
            let (outside, head) = (rule.vars_outside(&[fixed.0, growing.0]), rule.head_vars());
            let mut columns: Vec<Var> = other.intersection(&outside).copied().collect();
            columns.extend(own.union(&other).filter(|var| head.contains(var) && !outside.contains(var)));
            let pays = own.is_disjoint(&outside) && !own.is_disjoint(&other) && columns.len() <= other.len();
            pays.then(|| (vec![fixed.0, growing.0], columns))
        })
    }
}

/// Takes out a join that shares no variable with the head or the other atoms. It only needs to hold
/// once, and would multiply their rows.
fn take_guard(rule: &mut Rule) -> Option<Vec<Literal<TableId>>> {
    let (mut seen, head) = (Vars::new(), rule.head_vars());
    for start in 0..rule.body.len() {
        let (mut linked, mut size) = (rule.body[start].vars(), 0);
        if !linked.is_disjoint(&seen) {
            continue;
        }
        let is_inside = |literal: &Literal<TableId>, linked: &Vars| !literal.vars().is_disjoint(linked);
        while std::mem::replace(&mut size, linked.len()) < linked.len() {
            linked = rule.body.iter().filter(|literal| is_inside(literal, &linked)).flat_map(Literal::vars).collect();
        }
        let (guard, rest): (Vec<_>, Vec<_>) =
            rule.body.iter().cloned().partition(|literal| is_inside(literal, &linked));
        let is_harmless = |literal: &Literal<TableId>| !matches!(literal, Literal::Call { attached, .. } if !attached.signature.never_fails);
        let has_rows = |literal: &Literal<TableId>| matches!(literal, Literal::Atom(_)) && !literal.vars().is_empty();
        if guard.len() > 1 && linked.is_disjoint(&head) && guard.iter().all(is_harmless) && rest.iter().any(has_rows) {
            rule.body = rest;
            return Some(guard);
        }
        seen.extend(linked);
    }
    None
}

/// The positions of an atom that has all of a refusal's witness, and of the test on that. Hardly any
/// row passes such a test, and while their table is empty the refusal costs nothing.
fn suspects(rule: &Rule) -> Option<(usize, usize)> {
    let Head::Refusal(Refusal { witness, .. }) = &rule.head else { return None };
    let is_test = |literal: &Literal<TableId>| matches!(literal, Literal::Call { attached, args, .. } if args == witness && attached.signature.never_fails);
    let (test, needed) = (rule.body.iter().rposition(is_test)?, vars_of(witness));
    let (atom, _) = rule.atoms().filter(|(_, atom)| needed.is_subset(&vars_of(&atom.args))).last()?;
    Some((atom, test))
}

/// An atom with a compound argument that joins on only some of its variables. No index reaches
/// inside a term, so those variables need columns of their own.
fn hidden_join(rule: &Rule) -> Option<(Vec<usize>, Vec<Var>)> {
    rule.atoms().find_map(|(position, atom)| {
        let joins_partly = |arg: &Pattern| {
            let inside = vars_of([arg]);
            let mut others =
                rule.body.iter().enumerate().filter(|&(other, _)| other != position).map(|(_, literal)| literal);
            inside.len() > 1
                && !arg.is_wide()
                && others.any(|literal| {
                    let vars = literal.vars();
                    !matches!(literal, Literal::Differ(..)) && !inside.is_disjoint(&vars) && !inside.is_subset(&vars)
                })
        };
        atom.args.iter().any(joins_partly).then(|| (vec![position], vars_of(&atom.args).into_iter().collect()))
    })
}

/// An atom with variables that nothing else uses, and that no other atom leads into. Each of the
/// others' rows would meet all of its repeats.
fn idle_columns(rule: &Rule) -> Option<(Vec<usize>, Vec<Var>)> {
    rule.atoms().find_map(|(position, atom)| {
        let own = vars_of(&atom.args);
        let others = vars_of(rule.atoms().filter(|&(other, _)| other != position).flat_map(|(_, other)| &other.args));
        if others.is_empty() || !own.is_disjoint(&others) || atom.args.iter().any(Pattern::is_wide) {
            return None;
        }
        let (outside, head) = (rule.vars_outside(&[position]), rule.head_vars());
        let used: Vec<Var> = own.iter().copied().filter(|var| outside.contains(var) || head.contains(var)).collect();
        (!used.is_empty() && used.len() < own.len()).then(|| (vec![position], used))
    })
}
