//! Random programs with draws, as text and as ground rules.

use std::collections::BTreeMap;

use fastrand::Rng;

pub const CONSTANTS: [&str; 3] = ["a", "b", "c"];
/// The predicates that rules conclude, with their arities.
pub const DERIVED: [(&str, usize); 5] = [("m", 0), ("n", 0), ("Q", 1), ("R", 1), ("T", 2)];
const VARIABLES: [&str; 3] = ["x", "y", "z"];

/// An atom with no variables, and a `~` before it if it is negated.
pub type Fact = String;

#[derive(Clone)]
pub struct GroundRule {
    pub head: Fact,
    /// Each with whether it must be unproven.
    pub body: Vec<(Fact, bool)>,
    /// A draw, by its position in the statement, and the member that it must pick.
    pub choice: Option<(usize, usize)>,
}

#[derive(Clone, Default)]
pub struct Statement {
    pub text: String,
    pub rules: Vec<GroundRule>,
    /// The chances of each draw's members.
    pub draws: Vec<Vec<f64>>,
}

#[derive(Clone)]
struct Atom {
    name: String,
    arguments: Vec<String>,
}

impl Atom {
    /// A blank's name starts with `_`.
    fn text(&self) -> String {
        let shown = self.arguments.iter().map(|argument| if argument.starts_with('_') { "_" } else { argument });
        applied(&self.name, &Vec::from_iter(shown))
    }

    fn ground(&self, values: &BTreeMap<&str, &str>) -> Fact {
        applied(
            &self.name,
            &Vec::from_iter(self.arguments.iter().map(|argument| *values.get(&**argument).unwrap_or(&&**argument))),
        )
    }

    fn variables(&self) -> impl Iterator<Item = &str> {
        self.arguments.iter().map(String::as_str).filter(|argument| !CONSTANTS.contains(argument))
    }
}

pub fn applied(name: &str, arguments: &[&str]) -> Fact {
    if arguments.is_empty() { name.to_owned() } else { format!("{name}({})", arguments.join(",")) }
}

/// Every row of so many constants.
pub fn rows(width: usize) -> Vec<Vec<&'static str>> {
    (0..width).fold(vec![Vec::new()], |rows, _| {
        rows.iter().flat_map(|row| CONSTANTS.map(|last| [&row[..], &[last]].concat())).collect()
    })
}

pub struct Generator {
    pub rng: Rng,
    has_unproven: bool,
    has_denials: bool,
    has_events: bool,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self { has_unproven: rng.bool(), has_denials: rng.u8(..4) == 0, has_events: rng.u8(..3) == 0, rng }
    }

    fn chance(&mut self) -> f64 {
        f64::from(self.rng.u8(1..10)) / 10.0
    }

    fn atom(&mut self, (name, arity): (&str, usize), terms: &[&str]) -> Atom {
        let mut argument = || {
            if terms.is_empty() || self.rng.u8(..5) == 0 {
                CONSTANTS[self.rng.usize(..3)]
            } else {
                terms[self.rng.usize(..terms.len())]
            }
        };
        Atom { name: name.to_owned(), arguments: (0..arity).map(|_| argument().to_owned()).collect() }
    }

    fn derived(&mut self, terms: &[&str]) -> Atom {
        let predicate = DERIVED[self.rng.usize(..DERIVED.len())];
        let mut atom = self.atom(predicate, terms);
        if self.has_denials && self.rng.u8(..6) == 0 {
            atom.name.insert(0, '~');
        }
        atom
    }

    fn antecedent(&mut self, terms: &[&str]) -> Atom {
        match self.rng.u8(..8) {
            0 | 1 => self.atom(("Edge", 2), terms),
            2 if self.has_events => {
                let name = if self.rng.bool() { "Ev" } else { "~Ev" };
                self.atom((name, 1), terms)
            }
            _ => self.derived(terms),
        }
    }

    pub fn program(&mut self) -> Vec<Statement> {
        let mut program = Vec::new();
        for row in rows(2).into_iter().filter(|_| self.rng.u8(..5) < 2) {
            let edge = applied("Edge", &row);
            program.push(Statement {
                text: edge.clone(),
                rules: vec![GroundRule { head: edge, body: Vec::new(), choice: None }],
                draws: Vec::new(),
            });
        }
        for constant in CONSTANTS.into_iter().take(if self.has_events { 2 } else { 0 }) {
            let (event, chance) = (applied("Ev", &[constant]), self.chance());
            let rule = |head: Fact, member| GroundRule { head, body: Vec::new(), choice: Some((0, member)) };
            let rules = vec![rule(event.clone(), 0), rule(format!("~{event}"), 1)];
            program.push(Statement {
                text: format!("P({event},{chance})"),
                rules,
                draws: vec![vec![chance, 1.0 - chance]],
            });
        }
        for _ in 0..self.rng.usize(2..7) {
            program.push(self.rule(&[], 0));
        }
        for _ in 0..self.rng.usize(2..7) {
            program.push(self.statement());
        }
        program
    }

    pub fn statement(&mut self) -> Statement {
        let atom = |name: &str, arguments: [&str; 2]| Atom {
            name: name.to_owned(),
            arguments: arguments.map(str::to_owned).into(),
        };
        let path = |first, second| [(atom(first, ["x", "y"]), false), (atom(second, ["y", "z"]), false)];
        match self.rng.u8(..14) {
            0 => ground(&path("T", "T"), 2, &[(1.0, atom("T", ["x", "z"]))], None),
            1 => ground(&path("Edge", "T"), 2, &[(1.0, atom("T", ["x", "z"]))], None),
            2 => ground(&[(atom("Edge", ["x", "y"]), false)], 1, &[(self.chance(), atom("T", ["x", "y"]))], Some("")),
            3 => self.rule(&[], 0),
            4 => self.counting_rule(),
            _ => {
                let mut body: Vec<_> =
                    (0..self.rng.usize(1..3)).map(|_| (self.antecedent(&VARIABLES), false)).collect();
                if let Some(argument) = body[0].0.arguments.first_mut().filter(|_| self.rng.u8(..5) == 0) {
                    *argument = "_blank".to_owned();
                }
                if self.has_unproven && self.rng.bool() {
                    let bound = named(&body);
                    body.push((self.antecedent(&Vec::from_iter(bound.iter().map(String::as_str))), true));
                }
                self.rule(&body, body.len())
            }
        }
    }

    /// A rule that needs only some of its antecedents, all of which have its one variable.
    fn counting_rule(&mut self) -> Statement {
        let names = ["Q", "R", "Edge", "T"];
        let mut body = Vec::new();
        for (name, arity) in names.into_iter().zip([1, 1, 2, 2]) {
            let arguments = ["x", CONSTANTS[self.rng.usize(..3)]].map(str::to_owned)[..arity].to_vec();
            body.push((Atom { name: name.to_owned(), arguments }, false));
        }
        let needed = self.rng.usize(1..3);
        self.rule(&body, needed)
    }

    fn rule(&mut self, body: &[(Atom, bool)], needed: usize) -> Statement {
        let bound = named(body);
        let bound: Vec<&str> = bound.iter().map(String::as_str).collect();
        let (chances, word) = match self.rng.u8(..if body.is_empty() { 7 } else { 12 }) {
            0 => (vec![0.25, 0.75], Some("xor")),
            1 => (vec![0.2, 0.3, 0.1][..self.rng.usize(2..4)].to_vec(), Some("andor(0,1)")),
            2..6 => (vec![self.chance()], Some("")),
            _ => (vec![1.0], None),
        };
        let members: Vec<(f64, Atom)> = chances.into_iter().map(|chance| (chance, self.derived(&bound))).collect();
        ground(body, needed, &members, word)
    }
}

/// The variables of the antecedents that must hold, but for blanks.
fn named(body: &[(Atom, bool)]) -> Vec<String> {
    let variables = body.iter().filter(|(_, is_unproven)| !is_unproven).flat_map(|(atom, _)| atom.variables());
    let mut variables: Vec<String> = variables.filter(|name| !name.starts_with('_')).map(str::to_owned).collect();
    variables.sort();
    variables.dedup();
    variables
}

/// The rule whose consequent is a draw with these members under this connective, or else the first of them.
fn ground(body: &[(Atom, bool)], needed: usize, members: &[(f64, Atom)], connective: Option<&str>) -> Statement {
    let draws = in_order(members.iter().map(|(chance, atom)| format!("{chance}::{}", atom.text())));
    let mut text = match connective {
        None => members[0].1.text(),
        Some("") => draws,
        Some(word) => format!("{word}{{{draws}}}"),
    };
    let mut variables = named(body);
    if !body.is_empty() {
        let literal = |(atom, is_unproven): &(Atom, bool)| {
            if *is_unproven { format!("unproven({})", atom.text()) } else { atom.text() }
        };
        text = format!("{{{}}} {needed}=> {text}", in_order(body.iter().map(literal)));
    }
    if !variables.is_empty() {
        text = format!("all({})({text})", variables.join(","));
    }
    variables.extend(
        body.iter().flat_map(|(atom, _)| atom.variables()).filter(|name| name.starts_with('_')).map(str::to_owned),
    );
    let mut statement = Statement { text, ..Statement::default() };
    for row in rows(variables.len()) {
        let values = variables.iter().map(String::as_str).zip(row).collect();
        for subset in (0_usize..1 << body.len()).filter(|subset| subset.count_ones() as usize == needed) {
            let used = body.iter().enumerate().filter(|(at, _)| subset >> at & 1 == 1);
            let body: Vec<_> = used.map(|(_, (atom, is_unproven))| (atom.ground(&values), *is_unproven)).collect();
            for (member, (_, atom)) in members.iter().enumerate() {
                let choice = connective.map(|_| (statement.draws.len(), member));
                statement.rules.push(GroundRule { head: atom.ground(&values), body: body.clone(), choice });
            }
        }
        statement.draws.extend(connective.map(|_| members.iter().map(|&(chance, _)| chance).collect()));
    }
    statement
}

/// Members have no order, so a statement has one text only if they are sorted.
fn in_order(members: impl Iterator<Item = String>) -> String {
    let mut members = Vec::from_iter(members);
    members.sort();
    members.join(", ")
}
