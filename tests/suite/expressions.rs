//! Random expressions against the procedures that they stand for, and what `if` must not compute.

use belfrog::{KnowledgeBase, Script};
use fastrand::Rng;

use crate::library::{answers, told};
use crate::modes::Mode;
use crate::panel::knowledge_base;

const FACTS: &str = "load math
    Pair(0, 3). Pair(7, -2). Pair(2.5, 2.5). Pair(-4, 0). Pair(10, 0.3). Pair(frog, 1). Pair(\"\", 5).";

/// An expression with the precedence of its outermost operator, and the variable for it among the spelled-out calls.
struct Written {
    text: String,
    precedence: u8,
    value: String,
}

/// Writes expressions over `?a` and `?b`, and the same as plain calls and rules.
struct Writer {
    random: Rng,
    names: usize,
    rules: Vec<String>,
}

impl Writer {
    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn operand(&mut self, depth: usize, precedence: u8, calls: &mut Vec<String>) -> Written {
        let mut own = self.expression(depth, calls);
        if own.precedence < precedence || self.random.u8(..8) == 0 {
            own.text = format!("({})", own.text);
        }
        own
    }

    fn expression(&mut self, depth: usize, calls: &mut Vec<String>) -> Written {
        let value = self.name("?v");
        let (text, precedence) = match if depth == 0 { 0 } else { self.random.u8(..10) } {
            0 | 1 => {
                let leaf = self.random.choice(["?a", "?b", "?a", "?b", "0", "2", "-3", "0.5"]).unwrap();
                return Written { text: leaf.to_owned(), precedence: 3, value: leaf.to_owned() };
            }
            2..=5 => {
                let operators = [("+", "Sum", 1), ("-", "Diff", 1), ("*", "Product", 2), ("/", "Quotient", 2)];
                let (sign, procedure, precedence) = self.random.choice(operators).unwrap();
                let left = self.operand(depth - 1, precedence, calls);
                let right = self.operand(depth - 1, precedence + 1, calls);
                calls.push(format!("{procedure}({}, {}, {value})", left.value, right.value));
                let space = if matches!(sign, "+" | "*") && self.random.bool() { "" } else { " " };
                (format!("{}{space}{sign}{space}{}", left.text, right.text), precedence)
            }
            6 => {
                let only = self.operand(depth - 1, 3, calls);
                calls.push(format!("Diff(0, {}, {value})", only.value));
                (format!("- {}", only.text), 3)
            }
            7 => {
                let name = self.random.choice(["Min", "Max", "Mod"]).unwrap();
                let [left, right] = [(); 2].map(|()| self.expression(depth - 1, calls));
                calls.push(format!("{name}({}, {}, {value})", left.value, right.value));
                (format!("{name}({}, {})", left.text, right.text), 3)
            }
            _ => {
                let (condition, sides) = self.condition(depth - 1);
                let choice = self.name("Choice");
                let [if_true, if_false] = sides.map(|side| {
                    let mut own = vec![format!("{side}(?a, ?b)")];
                    let branch = self.expression(depth - 1, &mut own);
                    self.rules.push(format!("{{{}}} &=> {choice}(?a, ?b, {}).", own.join(", "), branch.value));
                    branch.text
                });
                calls.push(format!("{choice}(?a, ?b, {value})"));
                (format!("if {condition} then {if_true} else {if_false}"), 0)
            }
        };
        Written { text, precedence, value }
    }

    /// A condition, and the predicates of the pairs for which it is true, and false.
    fn condition(&mut self, depth: usize) -> (String, [String; 2]) {
        let [yes, no] = [self.name("Yes"), self.name("No")];
        let text = match if depth == 0 { 0 } else { self.random.u8(..6) } {
            0..=2 => {
                let relations = [("<", "Less"), ("<=", "LessOrEqual"), (">", "Greater"), (">=", "GreaterOrEqual")];
                let relations = relations.into_iter().chain([("=", "Equal"), ("!=", "Different")]);
                let (sign, procedure) = self.random.choice(Vec::from_iter(relations)).unwrap();
                let mut calls = vec!["Pair(?a, ?b)".to_owned()];
                let [left, right] = [(); 2].map(|()| self.operand(depth, 1, &mut calls));
                for (not, head) in [("", &yes), ("~", &no)] {
                    let test = format!("{not}{procedure}({}, {})", left.value, right.value);
                    self.rules.push(format!("{{{}, {test}}} &=> {head}(?a, ?b).", calls.join(", ")));
                }
                format!("{} {sign} {}", left.text, right.text)
            }
            3 => {
                let (inner, [is_true, is_false]) = self.condition(depth - 1);
                return (format!("~({inner})"), [is_false, is_true]);
            }
            kind => {
                let [(left, one), (right, other)] = [(); 2].map(|()| self.condition(depth - 1));
                let (word, arrows) = if kind == 4 { ("and", ["&=>", "v=>"]) } else { ("or", ["v=>", "&=>"]) };
                for (side, head) in [&yes, &no].into_iter().enumerate() {
                    let both = format!("{}(?a, ?b), {}(?a, ?b)", one[side], other[side]);
                    self.rules.push(format!("{{{both}}} {} {head}(?a, ?b).", arrows[side]));
                }
                format!("({left}) {word} ({right})")
            }
        };
        (text, [yes, no])
    }
}

/// A rule for `Value` with a random expression, and the rules that give the same without any.
fn rules(seed: u64) -> (String, String) {
    let mut writer = Writer { random: Rng::with_seed(seed), names: 0, rules: Vec::new() };
    let mut calls = vec!["Pair(?a, ?b)".to_owned()];
    let Written { text, value, .. } = writer.expression(3, &mut calls);
    let rule = match seed % 3 {
        0 => format!("{{Pair(?a, ?b), ?r = {text}}} &=> Value(?a, ?b, ?r)."),
        1 => format!("Pair(?a, ?b) => Value(?a, ?b, if 1 < 2 then {text} else 0)."),
        _ => {
            let (condition, [yes, _]) = writer.condition(2);
            calls.push(format!("{yes}(?a, ?b)"));
            format!("{{Pair(?a, ?b), {condition}, ({text}) = ?r}} &=> Value(?a, ?b, ?r).")
        }
    };
    writer.rules.push(format!("{{{}}} &=> Value(?a, ?b, {value}).", calls.join(", ")));
    (rule, writer.rules.join("\n"))
}

fn values(kb: &mut KnowledgeBase, rules: &str) -> String {
    kb.tell(&format!("{FACTS}\n{rules}")).unwrap_or_else(|error| panic!("{error}"));
    kb.ask("Value(?a, ?b, ?r).").unwrap_or_else(|error| panic!("{error}\n{rules}")).to_string()
}

#[test]
fn an_expression_gives_the_answers_of_its_procedures() {
    let modes = Mode::all();
    let mut answered = 0;
    for seed in 0..600 {
        let (rule, spelled_out) = rules(seed);
        let expected = values(&mut KnowledgeBase::new(), &spelled_out);
        let mode = &modes[seed as usize % modes.len()];
        let mut kb = knowledge_base(mode);
        assert_eq!(values(&mut kb, &rule), expected, "{rule}\nwith {mode}");
        for fact in expected.lines() {
            let proof = kb.why(fact).unwrap_or_else(|error| panic!("{error}\n{rule}")).to_string();
            assert!(
                !["Sum(", "Diff(", "Product(", "Quotient(", "Equal("].iter().any(|call| proof.contains(call)),
                "{proof}"
            );
            answered += 1;
        }
    }
    assert!(answered > 1500);
}

#[test]
fn an_expression_reads_back_as_it_is_printed_and_formatted() {
    let format = |text: &str| KnowledgeBase::new().format(&Script::bytes("text", text.as_bytes()).unwrap()).unwrap();
    for seed in 0..600 {
        let (rule, _) = rules(seed);
        let mut kb = KnowledgeBase::new();
        let expected = values(&mut kb, &rule);
        let formatted = format(&rule);
        assert_eq!(format(&formatted), formatted);
        assert_eq!(kb.fork().retract(formatted.trim_end()).unwrap(), 1, "{rule}\n{formatted}");
        if let Some(fact) = expected.lines().next() {
            let proof = kb.why(fact).unwrap();
            let printed = proof.roots().next().unwrap().rule().unwrap().to_string();
            assert_eq!(kb.retract(&printed).unwrap(), 1, "{rule}\n{printed}");
        }
    }
}

#[test]
fn only_the_chosen_branch_is_computed() {
    for mode in Mode::all() {
        for rule in [
            "{N(?n), ?r = if ?n > 0 then Risky(?n) else 0} &=> R(?r).",
            "{N(?n), Limit(?low), ?r = if ?n <= ?low then 0 else Risky(?n)} &=> R(?r).",
            "{N(?n), ?r = if Same(Same(?n)) > 0 then Risky(?n) else 0} &=> R(?r).",
            "{N(?n), ?r = if Same(?n) > 9 or Same(Same(?n)) > 0 then Risky(?n) else 0} &=> R(?r).",
            "{N(?n), ?r = if ?n > 9 then Risky(-1) else if ?n < 0 then 0 else ?n} &=> R(?r).",
        ] {
            let mut kb = knowledge_base(&mode);
            kb.register_fn("Same", |n: i64| Ok::<_, String>(n)).unwrap();
            kb.register_fn("Risky", |n: i64| if n > 0 { Ok(n) } else { Err("it is not positive") }).unwrap();
            kb.tell(&format!("N(-2). N(3). Limit(0). Limit(1). {rule}")).unwrap();
            assert_eq!(answers(&mut kb, "R(?r)"), "R(0) R(3)", "{rule} with {mode}");
        }
    }
}

#[test]
fn operators_keep_their_meaning_where_the_user_has_taken_their_names() {
    let mut kb = told("Product(pump, 3, 4). Less(a, b). {Product(?p, ?n, ?c), ?n < ?c} &=> Worth(?p, ?n * ?c).");
    assert_eq!(answers(&mut kb, "Worth(?p, ?w)"), "Worth(pump,12)");
}

#[test]
fn a_long_tariff_costs_no_more_than_its_length() {
    let tiers: String =
        (0..40).map(|tier| format!("if {} <= ?n < {} then {tier} else ", 10 * tier, 10 * tier + 10)).collect();
    let mut kb = told(&format!("N(5). N(395). N(400). {{N(?n), ?t = {tiers} -1}} &=> Tier(?n, ?t)."));
    assert_eq!(answers(&mut kb, "Tier(?n, ?t)"), "Tier(5,0) Tier(395,39) Tier(400,-1)");
}
