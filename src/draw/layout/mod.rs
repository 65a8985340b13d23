//! Arranges a directed graph in layers, by the method of Sugiyama, Tagawa and Toda: rank the boxes, put a bend in each
//! layer that an arrow crosses, order each layer to avoid crossings, and then straighten the arrows.
//!
//! Here x runs along a layer, and y from one layer to the next.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

/// The sides of a layer.
const BEFORE: usize = 0;
const AFTER: usize = 1;

const BOX_GAP: f64 = 22.0;
const BEND_GAP: f64 = 16.0;
const LAYER_GAP: f64 = 44.0;

/// How many times to go over the layers: fewer for a huge picture, which can't be neat anyway.
fn sweeps(vertices: &[Vertex]) -> usize {
    (200_000 / vertices.len().max(1)).clamp(1, 24)
}

pub(super) type Point = [f64; 2];

pub(super) struct Layout {
    pub size: Point,
    pub centres: Vec<Point>,
    /// For each arrow, from its tail: pairs of points, with a straight line within a pair and a curve between pairs.
    pub routes: Vec<Vec<Point>>,
}

/// A box, or a bend in an arrow.
#[derive(Clone, Default)]
struct Vertex {
    layer: usize,
    size: Point,
    is_bend: bool,
    /// Its neighbours in the layer [`BEFORE`], and in the one [`AFTER`].
    next_to: [Vec<usize>; 2],
    x: f64,
}

/// `edges` has no arrow from a box to itself.
pub(super) fn arrange(sizes: &[Point], edges: &[(usize, usize)]) -> Layout {
    let ranks = ranks(sizes.len(), edges);
    let mut vertices: Vec<Vertex> =
        sizes.iter().zip(&ranks).map(|(&size, &layer)| Vertex { layer, size, ..Vertex::default() }).collect();
    let chain = |&(from, to): &(usize, usize)| {
        let (top, bottom) = if ranks[from] < ranks[to] { (from, to) } else { (to, from) };
        let first_bend = vertices.len();
        vertices.extend((ranks[top] + 1..ranks[bottom]).map(|layer| Vertex {
            layer,
            is_bend: true,
            ..Vertex::default()
        }));
        let chain: Vec<usize> = [top].into_iter().chain(first_bend..vertices.len()).chain([bottom]).collect();
        for link in chain.windows(2) {
            vertices[link[0]].next_to[AFTER].push(link[1]);
            vertices[link[1]].next_to[BEFORE].push(link[0]);
        }
        chain
    };
    let chains: Vec<Vec<usize>> = edges.iter().map(chain).collect();
    let layers = ordered_layers(&mut vertices);
    straighten(&mut vertices, &layers);
    let mut layout = route(&vertices, &layers, &chains);
    layout.centres.truncate(sizes.len());
    for (route, &(from, to)) in layout.routes.iter_mut().zip(edges) {
        if ranks[from] > ranks[to] {
            route.reverse();
        }
    }
    layout
}

/// Each box's layer. An arrow points to a later layer, unless it closes a cycle.
fn ranks(count: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    let mut graph = DiGraph::<(), ()>::from_edges(edges.iter().map(|&(from, to)| (from as u32, to as u32)));
    while graph.node_count() < count {
        graph.add_node(());
    }
    let mut search = DfsPostOrder::empty(&graph);
    let mut finished = Vec::<NodeIndex>::new();
    for start in graph.externals(petgraph::Incoming).chain(graph.node_indices()) {
        search.move_to(start);
        finished.extend(std::iter::from_fn(|| search.next(&graph)));
    }
    let mut turn = vec![0; count];
    for (number, node) in finished.iter().enumerate() {
        turn[node.index()] = number;
    }
    // A node's neighbours in later layers, and those in earlier ones.
    let neighbours = |node: NodeIndex| -> (Vec<usize>, Vec<usize>) {
        graph.neighbors_undirected(node).map(NodeIndex::index).partition(|&other| turn[other] < turn[node.index()])
    };
    let mut ranks = vec![0; count];
    for &node in finished.iter().rev() {
        let (_, earlier) = neighbours(node);
        ranks[node.index()] = earlier.iter().map(|&earlier| ranks[earlier] + 1).max().unwrap_or(0);
    }
    // Moving a box towards the side where it has more arrows shortens them in all.
    for &node in &finished {
        let (later, earlier) = neighbours(node);
        if later.len() > earlier.len() {
            ranks[node.index()] = later.iter().map(|&later| ranks[later] - 1).min().unwrap_or(0);
        }
    }
    ranks
}

/// The vertices of each layer, in an order with few crossings. Meanwhile a vertex's x is its position.
fn ordered_layers(vertices: &mut [Vertex]) -> Vec<Vec<usize>> {
    let mut layers = vec![Vec::new(); vertices.iter().map(|vertex| vertex.layer + 1).max().unwrap_or(0)];
    let mut is_placed = vec![false; vertices.len()];
    let mut pending = (0..vertices.len()).rev().collect::<Vec<_>>();
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_placed[id], true) {
            vertices[id].x = layers[vertices[id].layer].len() as f64;
            layers[vertices[id].layer].push(id);
            pending.extend(vertices[id].next_to.iter().flatten().rev());
        }
    }
    let mut fewest = crossings(vertices, &layers);
    let mut best = layers.clone();
    for sweep in 0..sweeps(vertices) {
        let side = sweep % 2;
        for step in 0..layers.len() {
            let number = if side == BEFORE { step } else { layers.len() - 1 - step };
            reorder(vertices, &mut layers[number], side, sweep % 4 < 2);
        }
        let count = crossings(vertices, &layers);
        if count < fewest {
            fewest = count;
            best.clone_from(&layers);
        }
    }
    best
}

/// Sorts a layer by where its neighbours on one side are, and then swaps the pairs that cross less the other way round.
fn reorder(vertices: &mut [Vertex], layer: &mut [usize], side: usize, swaps_ties: bool) {
    let mean = |id: usize| {
        let neighbours = &vertices[id].next_to[side];
        neighbours.iter().map(|&other| vertices[other].x).sum::<f64>() / neighbours.len() as f64
    };
    let slots: Vec<usize> = (0..layer.len()).filter(|&at| !vertices[layer[at]].next_to[side].is_empty()).collect();
    let mut movable: Vec<(f64, usize)> = slots.iter().map(|&at| (mean(layer[at]), layer[at])).collect();
    movable.sort_by(|left, right| left.0.total_cmp(&right.0));
    for (&at, (_, id)) in slots.iter().zip(movable) {
        layer[at] = id;
    }

    let crossed = |left: usize, right: usize| -> usize {
        let mut count = 0;
        for (lefts, rights) in vertices[left].next_to.iter().zip(&vertices[right].next_to) {
            for &a in lefts {
                count += rights.iter().filter(|&&b| vertices[a].x > vertices[b].x).count();
            }
        }
        count
    };
    for at in (1..layer.len()).chain((1..layer.len()).rev()) {
        let now = crossed(layer[at - 1], layer[at]);
        let swapped = crossed(layer[at], layer[at - 1]);
        if swapped < now || swaps_ties && swapped == now && now > 0 {
            layer.swap(at - 1, at);
        }
    }
    for (position, &id) in layer.iter().enumerate() {
        vertices[id].x = position as f64;
    }
}

fn crossings(vertices: &[Vertex], layers: &[Vec<usize>]) -> usize {
    let mut count = 0;
    for layer in layers {
        let mut ends: Vec<f64> = Vec::new();
        for &id in layer {
            let own = || vertices[id].next_to[AFTER].iter().map(|&other| vertices[other].x);
            count += own().map(|x| ends.len() - ends.partition_point(|&end| end <= x)).sum::<usize>();
            for x in own() {
                ends.insert(ends.partition_point(|&end| end <= x), x);
            }
        }
    }
    count
}

/// Moves each vertex as near to its neighbours as the others in its layer allow.
fn straighten(vertices: &mut [Vertex], layers: &[Vec<usize>]) {
    for vertex in vertices.iter_mut() {
        vertex.x = 0.0;
    }
    for layer in layers.iter().chain(layers.iter().rev()).cycle().take(8 * sweeps(vertices) * layers.len()) {
        straighten_layer(vertices, layer);
    }
    let left = vertices.iter().map(|vertex| vertex.x - vertex.size[0] / 2.0).fold(f64::INFINITY, f64::min);
    for vertex in vertices {
        vertex.x -= left;
    }
}

/// Adjacent vertices that move as one.
struct Pool {
    weight: f64,
    moment: f64,
    members: usize,
}

impl Pool {
    fn base(&self) -> f64 {
        self.moment / self.weight
    }
}

/// Least squares under an order: the vertices that would overlap are pooled.
fn straighten_layer(vertices: &mut [Vertex], layer: &[usize]) {
    let mut pools = Vec::<Pool>::new();
    // Where each vertex would be if the layer were packed tight.
    let mut offsets = Vec::<f64>::new();
    for (position, &id) in layer.iter().enumerate() {
        let vertex = &vertices[id];
        let offset = position.checked_sub(1).map_or(0.0, |before| {
            let left = &vertices[layer[before]];
            let gap = if left.is_bend || vertex.is_bend { BEND_GAP } else { BOX_GAP };
            offsets[before] + (left.size[0] + vertex.size[0]) / 2.0 + gap
        });
        offsets.push(offset);
        // A slight pull to the middle keeps unconnected parts together.
        let mut pool = Pool { weight: 0.01, moment: -0.01 * offset, members: 1 };
        for other in vertex.next_to.iter().flatten().map(|&other| &vertices[other]) {
            let weight = if vertex.is_bend && other.is_bend { 16.0 } else { 1.0 };
            pool.weight += weight;
            pool.moment += weight * (other.x - offset);
        }
        while let Some(last) = pools.pop_if(|last| last.base() >= pool.base()) {
            pool.weight += last.weight;
            pool.moment += last.moment;
            pool.members += last.members;
        }
        pools.push(pool);
    }
    let bases = pools.iter().flat_map(|pool| std::iter::repeat_n(pool.base(), pool.members));
    for ((&id, offset), base) in layer.iter().zip(offsets).zip(bases) {
        vertices[id].x = base + offset;
    }
}

fn route(vertices: &[Vertex], layers: &[Vec<usize>], chains: &[Vec<usize>]) -> Layout {
    let mut bands = Vec::new();
    let mut y = 0.0;
    for layer in layers {
        let members = || layer.iter().map(|&id| &vertices[id]);
        let spans = members()
            .flat_map(|vertex| vertex.next_to[BEFORE].iter().map(|&other| (vertices[other].x - vertex.x).abs()));
        let top = y + spans.reduce(f64::max).map_or(0.0, |widest| LAYER_GAP + (widest / 10.0).min(140.0));
        y = top + members().map(|vertex| vertex.size[1]).fold(0.0, f64::max);
        bands.push([top, y]);
    }
    let centre = |vertex: &Vertex| [vertex.x, (bands[vertex.layer][0] + bands[vertex.layer][1]) / 2.0];

    // The arrows on one side of a box are spread along it, in the order of where they go.
    let mut ports: Vec<[Vec<(f64, usize)>; 2]> = vec![Default::default(); vertices.len()];
    for (number, chain) in chains.iter().enumerate() {
        ports[chain[0]][AFTER].push((vertices[chain[1]].x, number));
        ports[chain[chain.len() - 1]][BEFORE].push((vertices[chain[chain.len() - 2]].x, number));
    }
    for side in ports.iter_mut().flatten() {
        side.sort_by(|left, right| left.0.total_cmp(&right.0));
    }
    let passage = |number: usize, id: usize, is_first: bool| {
        let vertex = &vertices[id];
        let side = &ports[id][if is_first { AFTER } else { BEFORE }];
        let [x, middle] = centre(vertex);
        let [top, bottom] = bands[vertex.layer];
        let Some(position) = side.iter().position(|port| port.1 == number) else { return [[x, top], [x, bottom]] };
        let step = (0.8 * vertex.size[0] / side.len() as f64).min(24.0);
        let x = x + step * (position as f64 - (side.len() - 1) as f64 / 2.0);
        let half = vertex.size[1] / 2.0;
        if is_first { [[x, middle + half], [x, bottom + 6.0]] } else { [[x, top - 8.0], [x, middle - half]] }
    };
    let route = |(number, chain): (usize, &Vec<usize>)| {
        chain.iter().flat_map(|&id| passage(number, id, id == chain[0])).collect()
    };
    Layout {
        size: [vertices.iter().map(|vertex| vertex.x + vertex.size[0] / 2.0).fold(0.0, f64::max), y],
        centres: vertices.iter().map(centre).collect(),
        routes: chains.iter().enumerate().map(route).collect(),
    }
}

#[cfg(test)]
mod tests;
