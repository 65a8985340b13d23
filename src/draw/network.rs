//! A Bayesian network, with each variable's beliefs as bars. It is read through ordinary questions.

mod evidence;

use hashbrown::{HashMap, HashSet};
use petgraph::unionfind::UnionFind;

use self::evidence::{Role, Roles, events_in};
use super::graph::{Card, Edge, Graph};
use super::style::{ArrowStyle, RED, Tone};
use crate::compile::{Resolver, Vocabulary};
use crate::diagnostic::{Code, Source};
use crate::term::Terms;
use crate::{Call, Error, Form, KnowledgeBase, Procedure, Result, Signature, Stop, Term, Value, syntax};

static HIDDEN: Tone = Tone::blue("");
static OBSERVED: Tone = Tone::amber("in the evidence");
static SOFT: Tone = Tone::green("soft evidence");
static INTERVENED: Tone = Tone::red("set by an intervention");
static CUT: ArrowStyle = ArrowStyle { colour: RED, is_dashed: true, meaning: "cut by an intervention" };

/// `"states of"(event, choice)`: a believed `andor(1,1)` holds the event. No question can ask that for every width.
struct StatesOf;

impl Procedure for StatesOf {
    fn signature(&self) -> Signature {
        Signature::new("states of", ["+-"]).reads_alternatives()
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        for choice in call.alternatives(call.argument(0))? {
            call.answer([choice]);
        }
        Ok(())
    }
}

/// The events, and the arrows between them.
#[derive(Default)]
struct Events {
    all: Vec<Value>,
    numbers: HashMap<Value, usize>,
    arrows: Vec<(usize, usize)>,
}

impl Events {
    fn number(&mut self, event: Value) -> usize {
        *self.numbers.entry(event).or_insert_with_key(|event| {
            self.all.push(event.clone());
            self.all.len() - 1
        })
    }

    fn read(kb: &mut KnowledgeBase) -> Result<Self> {
        let mut events = Self::default();
        for question in ["P(?x,_)", "CP(?x,?y,_)", "JCP(?x,?y,?z,_)"] {
            for row in kb.ask(question)? {
                let child = events.number(row.get::<Term<'_>>("x")?.unnegated().into());
                for parent in row.bindings().skip(1).flat_map(|(_, condition)| events_in(condition.into())) {
                    let parent = events.number(parent);
                    events.arrows.push((parent, child));
                }
            }
        }
        Ok(events)
    }

    /// The states of each variable. An event in no `andor(1,1)` is a variable by itself.
    fn variables(&mut self, kb: &mut KnowledgeBase) -> Result<Vec<Vec<usize>>> {
        kb.register(StatesOf)?;
        kb.add_facts("event to draw", self.all.iter().map(|event| [event]))?;
        let mut choices = Vec::new();
        for answer in kb.ask(r#""event to draw"(?event) and "states of"(?event,?choice)"#)? {
            let states: Vec<usize> =
                events_in(answer.get("choice")?).into_iter().map(|state| self.number(state)).collect();
            choices.push(states);
        }
        let mut is_placed = vec![false; self.all.len()];
        choices.extend((0..self.all.len()).map(|event| vec![event]));
        for states in &mut choices {
            states.retain(|&state| !std::mem::replace(&mut is_placed[state], true));
        }
        choices.retain(|states| !states.is_empty());
        Ok(choices)
    }
}

fn contains(whole: &Value, part: &Value) -> bool {
    whole == part
        || match whole {
            Value::Not(inner) => contains(inner, part),
            Value::Compound(_, parts) => parts.iter().any(|inner| contains(inner, part)),
            _ => false,
        }
}

/// The term that an option's text stands for. Several, with commas between them, are a set.
fn term(option: &str, text: &str) -> Result<Value> {
    let source = Source::new(option, format!("terms({text})"));
    let mut terms = Terms::default();
    let question = syntax::question(&source, &Default::default())?;
    let vocabulary = Vocabulary { registry: &Default::default(), declarations: &Default::default() };
    let listed = Resolver::new(&mut terms, &source, vocabulary).constant(&question.formula)?;
    let mut members: Vec<Value> = terms.get(listed).parts().skip(1).map(Value::from).collect();
    Ok(if members.len() == 1 { members.remove(0) } else { Value::set(members) })
}

/// The networks of `kb`, or those with an event that holds the term `about`, with their beliefs under `given`.
pub(crate) fn graph(kb: &mut KnowledgeBase, about: Option<&str>, given: Option<&str>) -> Result<Graph> {
    let evidence = given.map_or(Ok(Value::Compound(Form::Set, Vec::new())), |given| term("--given", given))?;
    let about = about.map(|about| term("--of", about)).transpose()?;
    let mut events = Events::read(kb)?;
    let mut variables = events.variables(kb)?;
    if let Some(about) = &about {
        let mut networks = UnionFind::new(events.all.len());
        for states in &variables {
            for &state in states {
                networks.union(states[0], state);
            }
        }
        for &(parent, child) in &events.arrows {
            networks.union(parent, child);
        }
        let mentions = (0..events.all.len()).filter(|&event| contains(&events.all[event], about));
        let wanted: HashSet<usize> = mentions.map(|event| networks.find(event)).collect();
        variables.retain(|states| wanted.contains(&networks.find(states[0])));
    }
    if variables.is_empty() {
        return Err(match about {
            Some(about) if !events.all.is_empty() => {
                Error::new(Code::NOTHING_TO_DRAW, format!("no event of a network mentions {about}"))
            }
            _ => Error::new(Code::NOTHING_TO_DRAW, "there is no network to draw")
                .with_hint("state one with P, CP and JCP, or `load-network`"),
        });
    }
    let mut owners = HashMap::new();
    for (variable, states) in variables.iter().enumerate() {
        owners.extend(states.iter().map(|&state| (state, variable)));
    }
    let mut arrows: Vec<_> =
        events.arrows.iter().filter_map(|(from, to)| Some((*owners.get(from)?, *owners.get(to)?))).collect();
    arrows.sort_unstable();
    arrows.dedup();
    Graph::check_size(variables.len(), arrows.len())?;

    let drawn = variables.iter().flatten().map(|&state| &events.all[state]);
    let roles = Roles::read(kb, &evidence)?;
    // A question about one event would leave that event's column out of a row.
    let beliefs = beliefs(kb, drawn.filter(|_| about.is_some() && !roles.has_rows()), &evidence)?;
    let role = |states: &[usize]| states.iter().filter_map(|&state| roles.of(&events.all[state])).max();
    let line = |to: usize| if role(&variables[to]) == Some(Role::Intervened) { &CUT } else { &ArrowStyle::PLAIN };
    let node = |states: &Vec<usize>| {
        let tone = match role(states) {
            None => &HIDDEN,
            Some(Role::Soft) => &SOFT,
            Some(Role::Observed) => &OBSERVED,
            Some(Role::Intervened) => &INTERVENED,
        };
        let states: Vec<&Value> = states.iter().map(|&state| &events.all[state]).collect();
        let (title, labels) = names(&states);
        let mut bars: Vec<_> =
            labels.into_iter().zip(states.iter().map(|&state| beliefs.get(state).copied())).collect();
        if let [(_, p)] = bars[..] {
            bars.push(("false".to_owned(), p.map(|p| 1.0 - p)));
        }
        Card { bars, ..Card::new(title, tone) }
    };
    Ok(Graph {
        title: given.map_or("Beliefs with no evidence".to_owned(), |given| format!("Beliefs given {given}")),
        is_sideways: false,
        nodes: variables.iter().map(node).collect(),
        edges: arrows.into_iter().map(|(from, to)| Edge { from, to, line: line(to) }).collect(),
    })
}

/// The probability of each of `events`. With none named, one pass gives them all.
fn beliefs<'a>(
    kb: &mut KnowledgeBase,
    events: impl Iterator<Item = &'a Value>,
    evidence: &Value,
) -> Result<HashMap<Value, f64>> {
    const QUESTION: &str = "BelGiven(?x,?evidence,?p)";
    let mut beliefs = HashMap::new();
    let mut events = events.peekable();
    if events.peek().is_none() {
        for answer in kb.ask_with(QUESTION, [("evidence", evidence)])? {
            beliefs.insert(answer.get("x")?, answer.get("p")?);
        }
    }
    for event in events {
        for answer in kb.ask_with(QUESTION, [("x", event), ("evidence", evidence)])? {
            beliefs.insert(event.clone(), answer.get("p")?);
        }
    }
    if beliefs.is_empty() {
        Err(Error::new(Code::NOTHING_TO_DRAW, "no event has a belief, so there is nothing to draw"))
    } else {
        Ok(beliefs)
    }
}

/// A variable's title and its states' labels. States that differ in one argument are labelled by that alone.
fn names(states: &[&Value]) -> (String, Vec<String>) {
    let first = states[0];
    let whole = || states.iter().map(ToString::to_string).collect::<Vec<_>>();
    if states.len() == 1 {
        return (first.to_string(), vec!["true".to_owned()]);
    }
    let Value::Compound(Form::Apply, shared) = first else { return ("one of".to_owned(), whole()) };
    for position in 0..shared.len() {
        let label = |state: &&Value| {
            let Value::Compound(Form::Apply, parts) = state else { return None };
            let agrees =
                parts.len() == shared.len() && (0..parts.len()).all(|at| at == position || parts[at] == shared[at]);
            agrees.then(|| parts[position].to_string())
        };
        if let Some(labels) = states.iter().map(label).collect() {
            let mut parts: Vec<String> = shared.iter().map(ToString::to_string).collect();
            parts[position] = "_".to_owned();
            let is_lone_argument = (position, parts.len()) == (1, 2);
            return (
                if is_lone_argument { parts.remove(0) } else { format!("{}({})", parts[0], parts[1..].join(",")) },
                labels,
            );
        }
    }
    ("one of".to_owned(), whole())
}
