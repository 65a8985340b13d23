//! The rules' dependency graph: an arrow runs from each predicate to those that rules derive from it.

use hashbrown::{HashMap, HashSet};

use super::graph::{Card, Edge, Graph};
use super::style::{AMBER, ArrowStyle, RED, Tone, VIOLET};
use crate::check::summary::{Mention, Signs, Stance, Summary};
use crate::check::{Checker, Definitions, summarize};
use crate::diagnostic::{Code, Source, nearest};
use crate::syntax::{self, Action};
use crate::{Error, KnowledgeBase, Limits, Result, Value};

static FACTS: Tone = Tone::grey("facts");
static DERIVED: Tone = Tone::blue("derived");
static PROCEDURE: Tone = Tone::green("procedure");
static UNDEFINED: Tone = Tone::red("undefined");
static CHOICE: Tone = Tone::amber("connective");
static DENIAL: ArrowStyle = ArrowStyle { colour: RED, is_dashed: false, meaning: "through ~" };
static CLOSED: ArrowStyle = ArrowStyle { colour: VIOLET, is_dashed: true, meaning: "unproven or fold" };
static MEMBER: ArrowStyle = ArrowStyle { colour: AMBER, is_dashed: true, meaning: "member" };

/// A name and an arity, as in a [`Mention`].
type Key = (Option<String>, Option<usize>);

struct RuleGraph<'a> {
    predicates: &'a Definitions,
    nodes: Vec<Card>,
    by_key: HashMap<Key, usize>,
    choices: HashMap<(String, Vec<usize>), usize>,
    edges: Vec<Edge>,
    has_edge: HashSet<Edge>,
}

/// The graph of the current context's rules, or the part that the predicate `goal` depends on.
pub(crate) fn graph(kb: &KnowledgeBase, goal: Option<&str>) -> Result<Graph> {
    let source = Source::new("<rules>", kb.printed_rules());
    let mut checker = Checker::default();
    kb.describe_to(&mut checker);
    let mut builder = RuleGraph {
        predicates: checker.definitions(),
        nodes: Vec::new(),
        by_key: HashMap::new(),
        choices: HashMap::new(),
        edges: Vec::new(),
        has_edge: HashSet::new(),
    };
    for statement in syntax::statements(&source, &[], &kb.watch().fork(Limits::GREATEST)) {
        if let Action::Assert(formula) = &statement?.action {
            builder.add(&summarize(formula, Stance::TOLD, &source, kb.vocabulary()));
        }
    }
    if builder.nodes.is_empty() {
        return Err(Error::new(Code::NOTHING_TO_DRAW, "there are no rules to draw"));
    }
    builder.add_reads();
    let RuleGraph { mut nodes, mut edges, by_key, .. } = builder;
    if let Some(goal) = goal {
        let roots: Vec<usize> =
            by_key.iter().filter(|(key, _)| key.0.as_deref() == Some(goal)).map(|(_, &id)| id).collect();
        if roots.is_empty() {
            let error = Error::new(Code::NOTHING_TO_DRAW, format!("no rule has the predicate `{}`", Value::from(goal)));
            let near = nearest(goal, by_key.keys().filter_map(|key| key.0.as_deref()));
            return Err(match near {
                Some(near) => error.with_hint(format!("did you mean `{near}`?")),
                None => error,
            });
        }
        keep_sources_of(roots, &mut nodes, &mut edges);
    }
    Graph::check_size(nodes.len(), edges.len())?;
    let title =
        goal.map_or("What each predicate is derived from".to_owned(), |goal| format!("What {goal} is derived from"));
    Ok(Graph { title, is_sideways: true, nodes, edges })
}

fn keep_sources_of(mut pending: Vec<usize>, nodes: &mut Vec<Card>, edges: &mut Vec<Edge>) {
    let mut sources = vec![Vec::new(); nodes.len()];
    let mut is_kept = vec![false; nodes.len()];
    for edge in edges.iter() {
        sources[edge.to].push(edge.from);
        if *edge.line == MEMBER {
            sources[edge.from].push(edge.to);
        }
    }
    while let Some(node) = pending.pop() {
        is_kept[node] = true;
        pending.append(&mut sources[node]);
    }
    let kept: Vec<usize> = (0..nodes.len()).filter(|&node| is_kept[node]).collect();
    let renumbered = |edge: &Edge| {
        Some(Edge { from: kept.binary_search(&edge.from).ok()?, to: kept.binary_search(&edge.to).ok()?, ..*edge })
    };
    *edges = edges.iter().filter_map(renumbered).collect();
    let mut is_kept = is_kept.into_iter();
    nodes.retain(|_| is_kept.next() == Some(true));
}

impl RuleGraph<'_> {
    fn node(&mut self, key: Key) -> usize {
        *self.by_key.entry(key).or_insert_with_key(|key| {
            self.nodes.push(match key {
                (Some(name), Some(arity)) => {
                    let tone = match self.predicates.get(name, *arity) {
                        Some(definition) if definition.reads.is_some() => &PROCEDURE,
                        Some(_) => &FACTS,
                        None => &UNDEFINED,
                    };
                    Card::new(format!("{}/{arity}", Value::from(name)), tone)
                }
                (_, Some(arity)) => Card::new(format!("any predicate/{arity}"), &FACTS),
                _ => Card::new("any proposition".to_owned(), &FACTS),
            });
            self.nodes.len() - 1
        })
    }

    fn mentioned(&mut self, mention: &Mention) -> usize {
        self.node((mention.name.clone(), mention.arity))
    }

    fn link(&mut self, from: usize, to: usize, line: &'static ArrowStyle) {
        let edge = Edge { from, to, line };
        if self.has_edge.insert(edge) {
            self.edges.push(edge);
        }
    }

    fn add(&mut self, rule: &Summary) {
        // For each scope, its mentions with their boxes.
        let mut conditions = vec![Vec::new(); rule.scopes.len()];
        let mut conclusions = vec![Vec::new(); rule.scopes.len()];
        for mention in rule.mentions.iter().filter(|mention| mention.stance != Stance::Data) {
            if let Some(scope) = mention.scope {
                let side = if matches!(mention.stance, Stance::Told(_)) { &mut conclusions } else { &mut conditions };
                side[scope].push((self.mentioned(mention), mention));
            }
        }
        for (number, scope) in rule.scopes.iter().enumerate() {
            let concluded = &conclusions[number];
            let mut targets: Vec<_> =
                concluded.iter().map(|&(id, mention)| (id, mention.stance == Stance::Told(Signs::FALSE))).collect();
            for &(id, _) in &targets {
                if *self.nodes[id].tone != PROCEDURE {
                    self.nodes[id].tone = &DERIVED;
                }
            }
            if let Some(word) = &scope.choice
                && !targets.is_empty()
            {
                targets = vec![(self.choice(word, targets.iter().map(|&(id, _)| id).collect()), false)];
            }
            let enclosing = std::iter::successors(Some(number), |&scope| rule.scopes[scope].outer);
            for &(from, condition) in enclosing.flat_map(|scope| &conditions[scope]) {
                for &(to, is_denied) in &targets {
                    let line = match condition.stance {
                        _ if condition.is_closed => &CLOSED,
                        stance if is_denied || stance == Stance::Asked(Signs::FALSE) => &DENIAL,
                        _ => &ArrowStyle::PLAIN,
                    };
                    self.link(from, to, line);
                }
            }
        }
    }

    /// The box for a connective whose members decide each other.
    fn choice(&mut self, word: &str, mut members: Vec<usize>) -> usize {
        members.sort_unstable();
        members.dedup();
        let id = *self.choices.entry((word.to_owned(), members.clone())).or_insert_with(|| {
            self.nodes.push(Card::new(word.to_owned(), &CHOICE));
            self.nodes.len() - 1
        });
        for member in members {
            self.link(id, member, &MEMBER);
        }
        id
    }

    fn add_reads(&mut self) {
        let predicates = self.predicates;
        let mut reads = Vec::new();
        for (key, &id) in &self.by_key {
            if let (Some(name), Some(arity)) = key
                && let Some(definition) = predicates.get(name, *arity)
            {
                reads.extend(definition.reads.iter().flatten().map(|read| (id, read)));
            }
        }
        reads.sort_unstable();
        reads.retain(|(_, (name, arity))| predicates.get(name, *arity).is_some());
        for (reader, (name, arity)) in reads {
            let read = self.node((Some(name.clone()), Some(*arity)));
            self.link(read, reader, &ArrowStyle::PLAIN);
        }
    }
}
