//! Tarjan's strongly connected components, on millions of numbered vertices.
//!
//! petgraph's recurses, or needs a copy of the graph for each search, which took most of the time of a large game.

/// The mark of a vertex whose component has been given.
const DONE: u32 = u32::MAX;

pub(super) struct Components {
    /// For each vertex, 0 until the search meets it, and then the least height on the stack that it is known to reach.
    lows: Vec<u32>,
}

impl Components {
    pub fn new(vertices: usize) -> Self {
        Self { lows: vec![0; vertices] }
    }

    /// Lets these vertices be found again.
    pub fn forget(&mut self, vertices: &[u32]) {
        for &vertex in vertices {
            self.lows[vertex as usize] = 0;
        }
    }

    /// Gives `visit` each new component that the `roots` reach, after those that it reaches.
    pub fn search<I: Iterator<Item = u32>>(
        &mut self,
        roots: impl Iterator<Item = u32>,
        successors: impl Fn(u32) -> I,
        mut visit: impl FnMut(&[u32]),
    ) {
        let lows = &mut self.lows;
        let mut stack: Vec<u32> = Vec::new();
        // Each vertex on the way down, with its height on the stack, from 1, and its successors that are left.
        let mut path: Vec<(u32, u32, I)> = Vec::new();
        for root in roots {
            let mut entered = (lows[root as usize] == 0).then_some(root);
            loop {
                if let Some(vertex) = entered.take() {
                    stack.push(vertex);
                    lows[vertex as usize] = stack.len() as u32;
                    path.push((vertex, stack.len() as u32, successors(vertex)));
                }
                let Some((vertex, height, rest)) = path.last_mut() else { break };
                let own = *vertex as usize;
                match rest.next() {
                    Some(next) if lows[next as usize] == 0 => entered = Some(next),
                    Some(next) => lows[own] = lows[own].min(lows[next as usize]),
                    None => {
                        if lows[own] == *height {
                            let first = *height as usize - 1;
                            visit(&stack[first..]);
                            for member in stack.drain(first..) {
                                lows[member as usize] = DONE;
                            }
                        }
                        path.pop();
                        if let Some(&(above, ..)) = path.last() {
                            lows[above as usize] = lows[above as usize].min(lows[own]);
                        }
                    }
                }
            }
        }
    }
}
