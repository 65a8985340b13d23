//! Searches that strain one part of an engine each: kept values, skewed joins, tiny rounds and wide rows.

use ascent::{Dual, ascent_run};
use criterion::Criterion;

use super::beside;
use crate::datalog::TRIANGLE;
use crate::harness::{loaded, scaled, told};
use crate::inputs::Pair;
use crate::{by_hand, inputs};

const COMPONENTS: &str = "
    keep-min Label
    all(x,y)(Edge(x,y) => {Label(x,x), Label(y,y)}).
    all(x,y,l)({Label(x,l), Edge(x,y)} &=> Label(y,l)).
    all(x,y,l)({Label(y,l), Edge(x,y)} &=> Label(x,l)).
    all(x)(Label(x,x) => Root(x)).";

const COUNTER: &str = "
    Step(0).
    all(x,y,n,k)({Step(x), Limit(n), Less(x,n), Sum(x,1,y), Even(k), Third(k)} &=> Step(y)).";

/// A graph's connected components, each labelled by its least node.
pub fn components(criterion: &mut Criterion) {
    let belfrog = |edges: &[Vec<Pair>; 1]| loaded(COMPONENTS, &["Edge"], edges).count("Root(?x)").unwrap();
    let ascent = |[edges]: &[Vec<Pair>; 1]| {
        let run = ascent_run! {
            relation edge(u32, u32) = edges.clone();
            lattice label(u32, Dual<u32>);
            label(*x, Dual(*x)), label(*y, Dual(*y)) <-- edge(x, y);
            label(*y, *l) <-- label(x, l), edge(x, y);
            label(*x, *l) <-- label(y, l), edge(x, y);
        };
        run.label.iter().filter(|(node, least)| *node == least.0).count()
    };
    beside(criterion, "components", || [inputs::sparse_graph(scaled(100_000))], &belfrog, ("ascent", &ascent));
}

/// The triangles of a wheel. Any two of the three atoms join to the square of its spokes.
pub fn star(criterion: &mut Criterion) {
    let generate = || [(1..=scaled(200_000)).flat_map(|rim| [(0, rim), (rim, 0), (rim, rim + 1)]).collect()];
    let belfrog = |edges: &[Vec<Pair>; 1]| loaded(TRIANGLE, &["Edge"], edges).count("Triangle(?a,?b,?c)").unwrap();
    beside(criterion, "star", generate, &belfrog, ("datafrog", &by_hand::triangle));
}

/// Counts with a round for each step, under a side condition that never changes.
pub fn counter(criterion: &mut Criterion) {
    let multiples = |factor| (0..2000_u32).step_by(factor).map(|number| (number,));
    let belfrog = |&last: &u32| {
        let mut kb = told(COUNTER);
        kb.add_facts("Limit", [(last,)]).unwrap();
        kb.add_facts("Even", multiples(2)).unwrap();
        kb.add_facts("Third", multiples(3)).unwrap();
        kb.count("Step(?x)").unwrap()
    };
    let ascent = |&last: &u32| {
        let run = ascent_run! {
            relation limit(u32) = vec![(last,)];
            relation even(u32) = multiples(2).collect();
            relation third(u32) = multiples(3).collect();
            relation allowed(u32);
            relation step(u32) = vec![(0,)];
            allowed(0) <-- even(k), third(k);
            step(x + 1) <-- step(x), limit(n), if x < n, allowed(0);
        };
        run.step.len()
    };
    beside(criterion, "counter", || scaled(300_000), &belfrog, ("ascent", &ascent));
}

/// The eight puzzle's nine squares, row after row. 0 is the gap.
type Board = (u32, u32, u32, u32, u32, u32, u32, u32, u32);

/// A rule for each way to slide a tile into the gap.
fn sliding_rules() -> String {
    let mut rules = String::new();
    for gap in 0..9_usize {
        let mut before = ["a", "b", "c", "d", "e", "f", "g", "h", "i"];
        before[gap] = "0";
        let variables: Vec<&str> = before.into_iter().filter(|&square| square != "0").collect();
        for tile in (0..9).filter(|tile| (gap / 3).abs_diff(tile / 3) + (gap % 3).abs_diff(tile % 3) == 1) {
            let mut after = before;
            after.swap(gap, tile);
            let (variables, before, after) = (variables.join(","), before.join(","), after.join(","));
            rules += &format!("all({variables})(Board({before}) => Board({after})).\n");
        }
    }
    rules
}

/// Every position of the eight puzzle. A smaller puzzle has tiles that look alike.
pub fn puzzle(criterion: &mut Criterion) {
    let generate = || {
        let kinds = scaled(8).max(2);
        let tile = |square| 1 + square % kinds;
        (tile(0), tile(1), tile(2), tile(3), tile(4), tile(5), tile(6), tile(7), 0)
    };
    let belfrog = |&(a, b, c, d, e, f, g, h, i): &Board| {
        let mut kb = told(&sliding_rules());
        kb.add_facts("Board", [[a, b, c, d, e, f, g, h, i]]).unwrap();
        kb.count("Board(?a,?b,?c,?d,?e,?f,?g,?h,?i)").unwrap()
    };
    let ascent = |&start: &Board| {
        let run = ascent_run! {
            relation board(u32, u32, u32, u32, u32, u32, u32, u32, u32) = vec![start];
            board(b,0,c,d,e,f,g,h,i), board(d,b,c,0,e,f,g,h,i) <-- board(0,b,c,d,e,f,g,h,i);
            board(0,a,c,d,e,f,g,h,i), board(a,c,0,d,e,f,g,h,i), board(a,e,c,d,0,f,g,h,i) <-- board(a,0,c,d,e,f,g,h,i);
            board(a,0,b,d,e,f,g,h,i), board(a,b,f,d,e,0,g,h,i) <-- board(a,b,0,d,e,f,g,h,i);
            board(0,b,c,a,e,f,g,h,i), board(a,b,c,e,0,f,g,h,i), board(a,b,c,g,e,f,0,h,i) <-- board(a,b,c,0,e,f,g,h,i);
            board(a,0,c,d,b,f,g,h,i), board(a,b,c,0,d,f,g,h,i), board(a,b,c,d,f,0,g,h,i), board(a,b,c,d,h,f,g,0,i)
                <-- board(a,b,c,d,0,f,g,h,i);
            board(a,b,0,d,e,c,g,h,i), board(a,b,c,d,0,e,g,h,i), board(a,b,c,d,e,i,g,h,0) <-- board(a,b,c,d,e,0,g,h,i);
            board(a,b,c,0,e,f,d,h,i), board(a,b,c,d,e,f,h,0,i) <-- board(a,b,c,d,e,f,0,h,i);
            board(a,b,c,d,0,f,g,e,i), board(a,b,c,d,e,f,0,g,i), board(a,b,c,d,e,f,g,i,0) <-- board(a,b,c,d,e,f,g,0,i);
            board(a,b,c,d,e,0,g,h,f), board(a,b,c,d,e,f,g,0,h) <-- board(a,b,c,d,e,f,g,h,0);
        };
        run.board.len()
    };
    beside(criterion, "puzzle", generate, &belfrog, ("ascent", &ascent));
}
