//! The edges of a large graph, listed by the vertex that they leave.

pub(super) struct Adjacency<E> {
    /// Where each vertex's edges start, and then where the last one's end.
    starts: Vec<u32>,
    edges: Vec<E>,
}

impl<E: Copy + Default> Adjacency<E> {
    pub fn new(vertices: usize, pairs: impl Iterator<Item = (u32, E)> + Clone) -> Self {
        let mut starts = vec![0; vertices + 1];
        for (vertex, _) in pairs.clone() {
            starts[vertex as usize] += 1;
        }
        for vertex in 0..vertices {
            starts[vertex + 1] += starts[vertex];
        }
        let mut edges = vec![E::default(); starts[vertices] as usize];
        for (vertex, edge) in pairs {
            starts[vertex as usize] -= 1;
            edges[starts[vertex as usize] as usize] = edge;
        }
        Self { starts, edges }
    }

    pub fn of(&self, vertex: u32) -> &[E] {
        &self.edges[self.starts[vertex as usize] as usize..self.starts[vertex as usize + 1] as usize]
    }
}
