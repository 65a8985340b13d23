//! The same rules in Ascent, which compiles them with the benchmark.

use ascent::ascent_run;

use crate::inputs::Pair;

pub fn closure([edges]: &[Vec<Pair>; 1]) -> usize {
    let run = ascent_run! {
        relation edge(u32, u32) = edges.clone();
        relation path(u32, u32);
        path(x, y) <-- edge(x, y);
        path(x, z) <-- path(x, y), edge(y, z);
    };
    run.path.len()
}

pub fn chain([edges]: &[Vec<Pair>; 1]) -> usize {
    let run = ascent_run! {
        relation edge(u32, u32) = edges.clone();
        relation reach(u32) = vec![(0,)];
        reach(y) <-- reach(x), edge(x, y);
    };
    run.reach.len()
}

pub fn same_generation([parents]: &[Vec<Pair>; 1]) -> usize {
    let run = ascent_run! {
        relation parent(u32, u32) = parents.clone();
        relation same(u32, u32);
        same(x, y) <-- parent(p, x), parent(p, y), if x != y;
        same(x, y) <-- same(a, b), parent(a, x), parent(b, y);
    };
    run.same.len()
}

pub fn andersen([addresses, copies, loads, stores]: &[Vec<Pair>; 4]) -> usize {
    let run = ascent_run! {
        relation points(u32, u32) = addresses.clone();
        relation copy(u32, u32) = copies.clone();
        relation load(u32, u32) = loads.clone();
        relation store(u32, u32) = stores.clone();
        points(y, x) <-- copy(y, z), points(z, x);
        points(y, w) <-- load(y, x), points(x, z), points(z, w);
        points(z, w) <-- store(y, x), points(y, z), points(x, w);
    };
    run.points.len()
}

pub fn triangle([edges]: &[Vec<Pair>; 1]) -> usize {
    let run = ascent_run! {
        relation edge(u32, u32) = edges.clone();
        relation triangle(u32, u32, u32);
        triangle(a, b, c) <-- edge(a, b), edge(b, c), edge(c, a);
    };
    run.triangle.len()
}

pub fn hierarchy([links, senses]: &[Vec<Pair>; 2]) -> usize {
    let run = ascent_run! {
        relation link(u32, u32) = links.clone();
        relation sense(u32, u32) = senses.clone();
        relation above(u32, u32);
        relation is_a(u32, u32);
        above(x, y) <-- link(x, y);
        above(x, z) <-- above(x, y), link(y, z);
        is_a(w, v) <-- sense(w, x), above(x, y), sense(v, y);
    };
    run.is_a.len()
}

pub fn data_flow([edges, sources, kills]: &[Vec<Pair>; 3]) -> usize {
    let run = ascent_run! {
        relation edge(u32, u32) = edges.clone();
        relation live(u32, u32) = sources.clone();
        relation kill(u32, u32) = kills.clone();
        live(v, q) <-- live(v, p), !kill(v, p), edge(p, q);
    };
    run.live.len()
}
