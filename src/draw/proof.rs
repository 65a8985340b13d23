//! A proof, with an arrow from each premise to what follows from it, or the ways in which an unknown fact fails.

use hashbrown::{HashMap, HashSet};

use super::graph::{Card, Edge, Graph};
use super::style::{ArrowStyle, RED, Tone};
use crate::diagnostic::Site;
use crate::explain::{Miss, Reason, Step};
use crate::{Proof, Term};

/// A larger proof is drawn from its conclusions as far as this many steps reach.
const MOST_STEPS: usize = 200;
/// The most conclusions, or rules that fail.
const MOST_ROOTS: usize = MOST_STEPS / 4;

static HYPOTHESIS: Tone = Tone::grey("hypothesis");
static DERIVED: Tone = Tone::blue("derived");
static COMPUTED: Tone = Tone::green("computed");
static ABSENT: Tone = Tone::amber("unproven");
static UNCERTAIN: Tone = Tone::red("uncertain");
static UNKNOWN: Tone = Tone::red("not derived");
static RULE: Tone = Tone::amber("rule that does not fire");
static HOLDING: Tone = Tone::blue("holds");
static FAILING: ArrowStyle = ArrowStyle { colour: RED, is_dashed: true, meaning: "" };

pub(crate) fn graph(proof: &Proof, question: &str) -> Graph {
    let question = question.trim().trim_end_matches(['?', '.']);
    if proof.roots().len() == 0 {
        return misses(proof, question);
    }
    let mut steps: Vec<Step<'_>> = proof.roots().take(MOST_ROOTS).collect();
    let mut numbers: HashMap<usize, usize> = steps.iter().enumerate().map(|(id, step)| (step.number(), id)).collect();
    let mut graph = Graph::default();
    let mut depths = vec![1; steps.len()];
    let mut written_rules = HashSet::new();
    while let Some(&step) = steps.get(graph.nodes.len()) {
        let to = graph.nodes.len();
        let mut node = node(step, &mut written_rules);
        let mut left_out = 0;
        for premise in step.premises() {
            if !numbers.contains_key(&premise.number()) && steps.len() < MOST_STEPS {
                numbers.insert(premise.number(), steps.len());
                steps.push(premise);
                depths.push(depths[to] + 1);
            }
            match numbers.get(&premise.number()) {
                Some(&from) => graph.edges.push(Edge { from, to, line: &ArrowStyle::PLAIN }),
                None => left_out += 1,
            }
        }
        if left_out > 0 {
            node.details.push(format!("… premises not drawn: {left_out}"));
        }
        graph.nodes.push(node);
    }
    let drawn = steps.len();
    let all = proof.steps().len();
    graph.title = format!("Why {question}");
    if drawn < all {
        graph.title += &format!(": {drawn} of {all} steps");
    }
    // Boxes are wide, so the picture's longer side runs down the page.
    graph.is_sideways = steps.iter().filter(|step| step.premises().len() == 0).count() > depths[drawn - 1] + 1;
    graph
}

fn place(site: Option<&Site>) -> Option<String> {
    site.map(|site| format!("{}:{}", site.file(), site.line()))
}

/// A rule is written out once, and after that only its place is.
fn node<'p>(step: Step<'p>, written_rules: &mut HashSet<Term<'p>>) -> Card {
    let tone = match step.reason() {
        Reason::Hypothesis | Reason::Supposed | Reason::Intervention => &HYPOTHESIS,
        Reason::Rule | Reason::Parts | Reason::Cases => &DERIVED,
        Reason::Procedure | Reason::Fold => &COMPUTED,
        Reason::Unproven => &ABSENT,
        Reason::Draw | Reason::Event => &UNCERTAIN,
    };
    let rule = step
        .rule()
        .filter(|&rule| written_rules.insert(rule) || step.site().is_none())
        .map(|rule| format!("by {rule}"));
    let details = rule.into_iter().chain(place(step.site())).chain(step.remarks()).collect();
    Card { details, ..Card::new(step.wff().to_string(), tone) }
}

fn misses(proof: &Proof, question: &str) -> Graph {
    let mut graph = Graph { title: format!("Why {question} is unknown"), is_sideways: true, ..Graph::default() };
    let mut root = Card::new(question.to_owned(), &UNKNOWN);
    let count = proof.misses().len();
    if count == 0 {
        root.details.push("no instance is derived".to_owned());
    } else if count > MOST_ROOTS {
        root.details.push(format!("… rules not drawn: {}", count - MOST_ROOTS));
    }
    graph.nodes.push(root);
    for miss in proof.misses().take(MOST_ROOTS) {
        add_miss(&mut graph, miss);
    }
    graph
}

fn add_miss(graph: &mut Graph, miss: Miss<'_>) {
    let mut add = |node: Card, to: usize, line: &'static ArrowStyle| {
        graph.edges.push(Edge { from: graph.nodes.len(), to, line });
        graph.nodes.push(node);
        graph.nodes.len() - 1
    };
    let shortfall = miss.shortfall().map(|needed| format!("fewer than {needed} members are settled"));
    let details = place(miss.site()).into_iter().chain(shortfall).collect();
    let rule = miss.rule().map_or(0, |rule| add(Card { details, ..Card::new(rule.to_string(), &RULE) }, 0, &FAILING));
    let antecedent = |wff: Term<'_>, tone| Card::new(wff.to_string(), tone);
    for wff in miss.holding() {
        add(antecedent(wff, &HOLDING), rule, &ArrowStyle::PLAIN);
    }
    if let Some(wff) = miss.failing() {
        add(antecedent(wff, &UNKNOWN), rule, &FAILING);
    }
}
