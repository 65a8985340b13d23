//! Junction trees that are planned once, and then run on many sets of tables, as learning needs.
//!
//! A run gives the sum of the tables' product, and each table's posterior. Most cliques are so small that laying out
//! their product would cost more than computing it, so their layouts are kept. Larger ones go to [`contract`].

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::elimination_order::{Scope, Search};
use super::junction_tree::Tree;
use super::prune_states::Factor;
use super::refusal::{Refusal, reserve};
use super::sum_product::{TableRef, Threads, contract};
use super::wide_float::{Real, Wide};
use crate::plugins::interrupt::Interrupt;

/// The most cells of a clique whose layout is kept.
const SMALL_CLIQUE: usize = 512;
/// No cell weighs more than 1 in the sum, so what `f64` has lost on the way to a sum above this can't matter.
const LEAST_SUM: f64 = 1e-200;

/// The size of each of a clique's variables, and its stride in some table.
type Strides = SmallVec<[(u16, u16); 9]>;

/// Where each cell of a small clique lies in a table, for all the shapes that some schedules have.
#[derive(Default)]
pub struct Layouts {
    offsets: Vec<u16>,
    starts: HashMap<Strides, usize>,
}

impl Layouts {
    fn start_of(&mut self, sizes: &[usize], clique: &[usize], table: &[usize]) -> usize {
        let stride = |variable: usize| match table.iter().position(|&other| other == variable) {
            Some(at) => cells_of(sizes, &table[at + 1..]),
            None => 0,
        };
        let strides = clique.iter().map(|&variable| (sizes[variable] as u16, stride(variable) as u16)).collect();
        *self.starts.entry(strides).or_insert_with_key(|strides| {
            let start = self.offsets.len();
            let offsets = offsets_of(strides.iter().map(|&(size, stride)| (size.into(), stride.into())));
            self.offsets.extend(offsets.into_iter().map(|offset| offset as u16));
            start
        })
    }
}

/// The offset of each joint state of some variables, given by their sizes and strides. The last changes fastest.
pub fn offsets_of(variables: impl Iterator<Item = (usize, usize)>) -> Vec<usize> {
    variables.fold(vec![0], |offsets, (size, stride)| {
        offsets.iter().flat_map(|offset| (0..size).map(move |state| offset + state * stride)).collect()
    })
}

fn cells_of(sizes: &[usize], scope: &[usize]) -> usize {
    scope.iter().map(|&variable| sizes[variable]).product()
}

/// The cliques of one tree, with children first. In a run, its tables and then its messages lie end to end.
pub struct Schedule {
    cliques: Box<[Clique]>,
    /// What the small cliques multiply, one clique after another.
    inputs: Box<[Input]>,
    table_cells: usize,
    /// The cells that one run visits.
    pub work: f64,
}

/// Its message is its product, summed over its slowest variables.
enum Clique {
    Small { inputs: u32, cells: u16, message_cells: u16 },
    Large(Box<LargeClique>),
}

struct Input {
    start: u32,
    layout: usize,
}

struct LargeClique {
    sizes: Vec<usize>,
    scope: Scope,
    separator: Scope,
    /// Where each table or message starts, and its scope.
    inputs: Vec<(usize, Scope)>,
}

impl LargeClique {
    fn tables<'t, T>(&'t self, cells: &'t [T]) -> Vec<TableRef<'t, T>> {
        self.inputs.iter().map(|(start, scope)| TableRef { scope, cells: &cells[*start..] }).collect()
    }
}

/// The buffers of a run in one kind of number.
struct Buffers<T> {
    cells: Vec<T>,
    /// The posterior of each of the `cells`.
    posteriors: Vec<T>,
    /// The products of the small cliques.
    products: Vec<T>,
}

impl<T> Default for Buffers<T> {
    fn default() -> Self {
        Self { cells: Vec::new(), posteriors: Vec::new(), products: Vec::new() }
    }
}

/// Memory that one run after another uses.
#[derive(Default)]
pub struct Room {
    fast: Buffers<f64>,
    wide: Buffers<Wide>,
}

impl Room {
    /// An empty list for the next run's tables, end to end.
    pub fn new_tables(&mut self) -> &mut Vec<f64> {
        self.fast.cells.clear();
        &mut self.fast.cells
    }

    /// The last run's posterior for each cell of its tables.
    pub fn posteriors(&self) -> &[f64] {
        &self.fast.posteriors
    }
}

impl Schedule {
    /// Plans for a connected part of a network, with parents first. Each node comes with its number of states, which
    /// is 1 if it is observed, and with the scope of its table: the nodes of its family that are not observed.
    pub fn new(
        nodes: impl Iterator<Item = (usize, Scope)>,
        layouts: &mut Layouts,
        interrupt: &Interrupt<'_>,
    ) -> Result<Self, Refusal> {
        let factor = |(states, scope)| Factor { states: (0..states as u32).collect(), scope, cells: Vec::new() };
        let factors: Vec<Factor> = nodes.map(factor).collect();
        let members: Vec<usize> = (0..factors.len()).collect();
        let tree = Tree::plan(&factors, &members, Search::Thorough, interrupt)?;
        reserve::<f64>(3 * tree.order.memory as usize, interrupt)?;
        let (tree_cliques, homes) = tree.cliques();
        let sizes = &tree.sizes;

        let separators = tree_cliques.iter().map(|clique| clique.separator());
        let scopes: Vec<&[usize]> = tree.scopes.iter().map(|scope| &scope[..]).chain(separators).collect();
        let mut starts = vec![0];
        for scope in &scopes {
            starts.push(starts[starts.len() - 1] + cells_of(sizes, scope));
        }
        let first_message = tree.scopes.len();

        let mut cliques = Vec::with_capacity(tree_cliques.len());
        let mut inputs = Vec::with_capacity(scopes.len());
        let mut work = 0.0;
        for (clique, mut sources) in tree_cliques.iter().zip(tree.tables_of_cliques(tree_cliques.len(), &homes)) {
            sources.extend(clique.children.iter().map(|child| first_message + child));
            let cells = cells_of(sizes, clique.scope);
            work += cells as f64 * (sources.len() + 1) as f64;
            if cells > SMALL_CLIQUE {
                cliques.push(Clique::Large(Box::new(LargeClique {
                    sizes: sizes.clone(),
                    scope: clique.scope.into(),
                    separator: clique.separator().into(),
                    inputs: sources.iter().map(|&source| (starts[source], scopes[source].into())).collect(),
                })));
                continue;
            }
            for &source in &sources {
                let layout = layouts.start_of(sizes, clique.scope, scopes[source]);
                inputs.push(Input { start: starts[source] as u32, layout });
            }
            let message_cells = cells_of(sizes, clique.separator()) as u16;
            cliques.push(Clique::Small { inputs: sources.len() as u32, cells: cells as u16, message_cells });
        }
        Ok(Self { cliques: cliques.into(), inputs: inputs.into(), table_cells: starts[first_message], work })
    }

    /// The logarithm of the sum of the product of the room's tables. Their posteriors are left in the room.
    pub fn run(&self, room: &mut Room, layouts: &Layouts, interrupt: &Interrupt<'_>) -> Result<f64, Refusal> {
        let Room { fast, wide } = room;
        let sum = self.pass_up(fast, layouts, interrupt)?;
        if sum >= LEAST_SUM {
            self.pass_down(fast, layouts, interrupt)?;
            return Ok(sum.ln());
        }
        reserve::<Wide>(2 * fast.cells.len().saturating_sub(wide.cells.capacity()), interrupt)?;
        wide.cells.clear();
        wide.cells.extend(fast.cells[..self.table_cells].iter().map(|cell| cell.to_wide()));
        let sum = self.pass_up(wide, layouts, interrupt)?;
        self.pass_down(wide, layouts, interrupt)?;
        fast.posteriors.clear();
        fast.posteriors.extend(wide.posteriors[..self.table_cells].iter().map(|&cell| f64::from_wide(cell)));
        Ok(sum.ln())
    }

    /// Appends each clique's message to the cells, and gives the root's.
    fn pass_up<T: Real>(
        &self,
        Buffers { cells, products, .. }: &mut Buffers<T>,
        layouts: &Layouts,
        interrupt: &Interrupt<'_>,
    ) -> Result<T, Refusal> {
        products.clear();
        let mut unread = self.inputs.iter();
        for clique in &self.cliques {
            match *clique {
                Clique::Small { inputs, cells: length, message_cells } => {
                    let start = products.len();
                    products.resize(start + usize::from(length), T::ONE);
                    let product = &mut products[start..];
                    for input in unread.by_ref().take(inputs as usize) {
                        let table = &cells[input.start as usize..];
                        for (cell, &offset) in product.iter_mut().zip(&layouts.offsets[input.layout..]) {
                            *cell = *cell * table[usize::from(offset)];
                        }
                    }
                    let step = usize::from(message_cells);
                    let sum = |at: usize| product[at..].iter().step_by(step).fold(T::ZERO, |sum, &cell| sum + cell);
                    cells.extend((0..step).map(sum));
                }
                Clique::Large(ref large) => {
                    interrupt.check()?;
                    let LargeClique { sizes, scope, separator, .. } = &**large;
                    let sums = contract(sizes, scope, &large.tables(cells), &[separator], Threads::All, interrupt)?;
                    cells.extend_from_slice(&sums[0]);
                }
            }
        }
        Ok(cells.last().copied().unwrap_or(T::ONE))
    }

    /// A clique's posterior is its product, times its separator's posterior, divided by the message that it sent.
    fn pass_down<T: Real>(
        &self,
        Buffers { cells, posteriors, products }: &mut Buffers<T>,
        layouts: &Layouts,
        interrupt: &Interrupt<'_>,
    ) -> Result<(), Refusal> {
        posteriors.clear();
        posteriors.resize(cells.len() - 1, T::ZERO);
        posteriors.push(T::ONE);
        let mut unread = self.inputs.iter().rev();
        for clique in self.cliques.iter().rev() {
            let message_cells = match clique {
                Clique::Small { message_cells, .. } => usize::from(*message_cells),
                Clique::Large(large) => cells_of(&large.sizes, &large.separator),
            };
            let message_start = posteriors.len() - message_cells;
            let (earlier, ratios) = posteriors.split_at_mut(message_start);
            for (ratio, &sent) in ratios.iter_mut().zip(&cells[message_start..]) {
                *ratio = if sent > T::ZERO { *ratio / sent } else { T::ZERO };
            }
            match *clique {
                Clique::Small { inputs, cells: length, .. } => {
                    let start = products.len() - usize::from(length);
                    let product = &mut products[start..];
                    for (cell, &ratio) in product.iter_mut().zip(ratios.iter().cycle()) {
                        *cell = *cell * ratio;
                    }
                    for input in unread.by_ref().take(inputs as usize) {
                        let sums = &mut earlier[input.start as usize..];
                        for (&cell, &offset) in product.iter().zip(&layouts.offsets[input.layout..]) {
                            sums[usize::from(offset)] = sums[usize::from(offset)] + cell;
                        }
                    }
                    products.truncate(start);
                }
                Clique::Large(ref large) => {
                    interrupt.check()?;
                    let mut tables = large.tables(cells);
                    tables.push(TableRef { scope: &large.separator, cells: ratios });
                    let outputs: Vec<&[usize]> = large.inputs.iter().map(|(_, scope)| &scope[..]).collect();
                    let sums = contract(&large.sizes, &large.scope, &tables, &outputs, Threads::All, interrupt)?;
                    for (sums, (start, _)) in sums.iter().zip(&large.inputs) {
                        earlier[*start..][..sums.len()].copy_from_slice(sums);
                    }
                }
            }
            posteriors.truncate(message_start);
        }
        Ok(())
    }
}
