//! Rules that join paths end to end, which the engine rewrites, and near misses, which it must not.

use super::{Feature, Generator, Predicate};
use crate::naive::{Statement, Term};

impl Generator<'_> {
    /// Rules for a closure `Path` of `Step`, and for `Other`, which recurses with it.
    pub(super) fn closure(&mut self) -> Vec<Statement> {
        let (labels, is_reversed) = (self.pick(&[0, 0, 1]), self.chance(30));
        let atom = |name: &str, label: &Term, from: &Term, to: &Term| {
            let ends = if is_reversed && name == "Step" { [to, from] } else { [from, to] };
            Term::atom(name, [label; 1][..labels].iter().copied().chain(ends).cloned())
        };
        let legs =
            self.pick(&[["Path", "Path"], ["Path", "Path"], ["Step", "Path"], ["Path", "Step"], ["Step", "Other"]]);
        let mut shapes = vec![("Path", vec!["Step"]), ("Path", legs.to_vec())];
        let extras =
            [("Path", vec!["Path"]), ("Path", vec!["Path", "Path"]), ("Step", vec!["Path"]), ("Path", vec!["Other"])];
        shapes.extend(extras.into_iter().filter(|(_, body)| self.chance(if body[..] == ["Path"] { 30 } else { 12 })));
        shapes.extend(legs.contains(&"Other").then(|| ("Other", vec!["Step", "Path"])));
        let mut formulas = Vec::new();
        for (head, body) in shapes {
            formulas.push(self.closed(|this| {
                let [x, y, z] = [(); 3].map(|()| this.fresh());
                let label = if this.chance(20) { this.constant() } else { this.fresh() };
                let (mut conditions, mut terms) = match body[..] {
                    [first, second] => {
                        (vec![atom(first, &label, &x, &y), atom(second, &label, &y, &z)], vec![&x, &y, &z])
                    }
                    ["Path"] => (vec![atom("Path", &label, &z, &x)], vec![&x, &z]),
                    _ => (vec![atom(body[0], &label, &x, &z)], vec![&x, &z]),
                };
                let constant = this.constant();
                terms.extend([&label, &constant][1 - labels..].iter().filter(|_| this.chance(25)));
                while this.chance(25) {
                    let test = this.pick(&["Different", "Different", "Different", "LessOrEqual", "P0"]);
                    conditions.push(Term::atom(test, [(); 2].map(|()| this.pick(&terms).clone())));
                }
                Term::rule(conditions.len(), conditions, vec![atom(head, &label, &x, &z)])
            }));
        }
        // A fact of `Path` rules some rewritings out, and so must be rare.
        for name in
            ["Step"; 7].into_iter().chain(["Path", "Other"].into_iter().filter(|_| self.chance(20))).collect::<Vec<_>>()
        {
            let [from, to] = [(); 2].map(|()| self.node());
            formulas.push(atom(name, &self.constants[self.rng.usize(..2)], &from, &to));
        }
        if self.uses(Feature::Unrestricted, 50) {
            formulas.push(self.closed(|this| {
                let any = this.fresh();
                atom("Path", &this.constant(), &any, &any)
            }));
        }
        formulas.into_iter().map(|formula| Statement::Assert(0, formula)).collect()
    }

    /// Rules for `Cost`, which keeps the least sum of the costs along a path of `Leg`s.
    pub(super) fn cheapest_paths(&mut self) -> Vec<Statement> {
        let legs = self.pick(&[["Cost", "Cost"], ["Leg", "Cost"], ["Cost", "Leg"]]);
        let counts_hops = self.chance(40);
        let atom = |name, arguments: [&Term; 3]| {
            Term::atom(name, arguments.into_iter().take(if counts_hops && name == "Leg" { 2 } else { 3 }).cloned())
        };
        let mut formulas = Vec::new();
        for shape in 0..self.rng.usize(2..=3) {
            formulas.push(self.closed(|this| {
                let [x, y, z, a, b, c] = [(); 6].map(|()| this.fresh());
                let hop = |name, value: Term| if counts_hops && name == "Leg" { Term::decimal(1, 0) } else { value };
                let (a, b, c) = (hop(legs[0], a), hop(legs[1], b), if shape == 0 { hop("Leg", c) } else { c });
                let conditions = match shape {
                    0 => vec![atom("Leg", [&x, &z, &c])],
                    1 => vec![atom(legs[0], [&x, &y, &a]), atom(legs[1], [&y, &z, &b]), atom("Sum", [&a, &b, &c])],
                    _ => vec![atom("Cost", [&z, &x, &c])],
                };
                Term::rule(conditions.len(), conditions, vec![atom("Cost", [&x, &z, &c])])
            }));
        }
        for _ in 0..9 {
            formulas.push(atom("Leg", [&self.node(), &self.node(), &Term::decimal(self.rng.i128(0..9), 0)]));
        }
        self.predicates.push(Predicate { name: "Cost".to_owned(), arity: 3, stratum: 1, is_kept: true });
        formulas.into_iter().map(|formula| Statement::Assert(0, formula)).collect()
    }

    fn node(&mut self) -> Term {
        if self.chance(60) { self.constant() } else { Term::symbol(self.pick(&["m", "n", "o"])) }
    }
}
