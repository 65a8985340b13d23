//! Names for variables and states that other tools can read.

use belfrog::{Form, Number, Value};
use hashbrown::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::network_file::{NetworkFile, OwnEvents};

/// The most characters in a name that is made up, before any number that tells it from another.
const LONGEST: usize = 64;

/// How many of its states a variable is named after, where they have no predicate in common.
const NAMED_STATES: usize = 3;

/// The names that both pyAgrum and pgmpy read in a format. Each must allow `_` with capitals, digits and `_` after it.
pub struct Spelling {
    pub is_variable: fn(&str) -> bool,
    pub is_state: fn(&str) -> bool,
    /// Whether two variables must differ in more than case.
    pub ignores_case: bool,
}

/// A name that a variable or a state would like to have.
struct Wish {
    text: String,
    /// Whether it is a part of the event `name(state)`, so that it has the first claim.
    is_exact: bool,
}

/// Names the variables and their states after their events. Where the names then say the events, it drops those.
pub fn give_names(network: &mut NetworkFile, spelling: &Spelling) {
    let mut names = Vec::with_capacity(network.variables.len());
    let mut have_exact_states = Vec::with_capacity(network.variables.len());
    for variable in &mut network.variables {
        let events = variable.own_events.get_or_insert_default();
        let (name, states) = wishes(events, variable.table == [Number::ONE, Number::ZERO]);
        variable.states = granted(&states, spelling.is_state, str::to_owned);
        let is_kept = |(wish, state): (&Wish, &String)| wish.is_exact && wish.text == *state;
        have_exact_states.push(events.synonyms.is_empty() && states.iter().zip(&variable.states).all(is_kept));
        names.push(name);
    }
    let key = if spelling.ignores_case { str::to_lowercase } else { str::to_owned };
    for (index, name) in granted(&names, spelling.is_variable, key).into_iter().enumerate() {
        let variable = &mut network.variables[index];
        if have_exact_states[index] && names[index].text == name {
            variable.own_events = None;
        }
        variable.name = name;
    }
}

/// The names that a variable and its states would like. `is_certain` says that the first of two has the prior 1.
fn wishes(events: &OwnEvents, is_certain: bool) -> (Wish, Vec<Wish>) {
    let made_up = |text: String| Wish { text: text.chars().take(LONGEST).collect(), is_exact: false };
    let states = &events.states;
    if events.is_boolean() {
        // A file's variable with one state loads as such an event. pyAgrum needs a second state.
        if is_certain && let [name, state] = parts(&states[0]) {
            let state = words([state].into_iter());
            return (made_up(words([name].into_iter())), vec![made_up(state.clone()), made_up(format!("not_{state}"))]);
        }
        let is_true = |state: &&Value| !matches!(state, Value::Not(_));
        let truths = states.iter().map(|state| made_up(is_true(&state).to_string()));
        return (made_up(words(states.iter().filter(is_true))), truths.collect());
    }
    let first = parts(&states[0]);
    let is_alike = states.iter().all(|state| parts(state).len() == first.len());
    let is_shared: Vec<bool> =
        (0..first.len()).map(|at| is_alike && states.iter().all(|state| parts(state)[at] == first[at])).collect();
    let own_words = |state: &Value| {
        words(parts(state).iter().enumerate().filter(|&(at, _)| is_shared.get(at) != Some(&true)).map(|(_, part)| part))
    };
    let shared = words(first.iter().zip(&is_shared).filter(|(_, is_shared)| **is_shared).map(|(part, _)| part));
    let is_atom = |part: &Value| matches!(part, Value::Text(_) | Value::Number(_));
    if is_shared == [true, false] && states.iter().flat_map(parts).all(is_atom) {
        let exact = |text| Wish { text, is_exact: true };
        return (exact(shared), states.iter().map(own_words).map(exact).collect());
    }
    let name = if is_shared[0] {
        shared
    } else {
        let named: Vec<_> = states.iter().take(NAMED_STATES).map(own_words).collect();
        let choice = named.join("_or_");
        if shared.is_empty() { choice } else { format!("{choice}_{shared}") }
    };
    (made_up(name), states.iter().map(own_words).map(made_up).collect())
}

/// An event's predicate and arguments.
fn parts(event: &Value) -> &[Value] {
    match event {
        Value::Compound(Form::Apply, parts) => parts,
        _ => std::slice::from_ref(event),
    }
}

/// The symbols and numbers of these terms, with `_` between them.
fn words<'v>(terms: impl DoubleEndedIterator<Item = &'v Value>) -> String {
    let mut words = Vec::new();
    let mut pending: Vec<_> = terms.rev().collect();
    while let Some(term) = pending.pop() {
        match term {
            Value::Text(text) => words.push(text.clone()),
            Value::Not(denied) => {
                words.push("not".to_owned());
                pending.push(denied);
            }
            Value::Compound(_, parts) => pending.extend(parts.iter().rev()),
            number => words.push(number.to_string()),
        }
    }
    words.join("_")
}

/// For each wish, a name that `is_legal` and that has a `key` of its own. Those that need no change come first.
fn granted(wishes: &[Wish], is_legal: fn(&str) -> bool, key: fn(&str) -> String) -> Vec<String> {
    let mut taken = HashSet::with_capacity(wishes.len());
    let mut names = vec![None; wishes.len()];
    for is_exact in [true, false] {
        for (wish, name) in wishes.iter().zip(&mut names) {
            if wish.is_exact == is_exact && is_legal(&wish.text) && taken.insert(key(&wish.text)) {
                *name = Some(wish.text.clone());
            }
        }
    }
    let mut last_numbers = HashMap::new();
    let mut changed = |wish: &Wish| {
        let stem = legal(&wish.text, is_legal);
        let number = last_numbers.entry(key(&stem)).or_insert(1);
        let mut name = stem.clone();
        while !taken.insert(key(&name)) {
            *number += 1;
            name = legal(&format!("{stem}_{number}"), is_legal);
        }
        name
    };
    wishes.iter().zip(names).map(|(wish, name)| name.unwrap_or_else(|| changed(wish))).collect()
}

fn legal(text: &str, is_legal: fn(&str) -> bool) -> String {
    if is_legal(text) {
        return text.to_owned();
    }
    let plain = in_ascii(text);
    let prefixed = format!("_{plain}");
    let capitals = prefixed.to_ascii_uppercase();
    [plain, prefixed].into_iter().find(|name| is_legal(name)).unwrap_or(capitals)
}

/// The text in letters, digits and `_`. The marks that tell one range from another become words.
fn in_ascii(text: &str) -> String {
    let text = text.replace("<=", " le ").replace(">=", " ge ");
    let mut spaced = String::new();
    for (position, c) in text.nfkd().filter(|&c| !is_combining_mark(c)).enumerate() {
        match c {
            '<' => spaced.push_str(" lt "),
            '>' => spaced.push_str(" gt "),
            '+' => spaced.push_str(" plus "),
            '-' if position == 0 => spaced.push_str("minus "),
            _ if c.is_ascii_alphanumeric() => spaced.push(c),
            _ if c.is_alphanumeric() => spaced.push_str(&format!("u{:04X}", u32::from(c))),
            _ => spaced.push(' '),
        }
    }
    let mut name = spaced.split_whitespace().collect::<Vec<_>>().join("_");
    name.truncate(LONGEST);
    name
}
