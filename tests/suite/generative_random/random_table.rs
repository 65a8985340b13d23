//! Random tables with missing cells.

use fastrand::Rng;

pub type Cells = [Option<usize>];

/// A column of labels, then features with few or many values and some missing cells.
pub fn random_table(random: &mut Rng, rows: usize, features: usize) -> (Vec<Vec<Option<usize>>>, String) {
    let sizes: Vec<_> = (0..features).map(|at| if at == 0 { 300 } else { [2, 2, 3, 5][random.usize(..4)] }).collect();
    let mut row = |_| {
        let label = Some(random.usize(..5));
        let cells =
            sizes.iter().enumerate().map(|(at, &size)| (at > 1 || random.u8(..9) > 0).then(|| random.usize(..size)));
        [label].into_iter().chain(cells).collect::<Vec<_>>()
    };
    let table: Vec<_> = (0..rows).map(&mut row).collect();
    let line = |cells: Vec<String>| cells.join(",") + "\n";
    let lines = table
        .iter()
        .map(|row| line(row.iter().map(|cell| cell.map_or(String::new(), |cell| cell.to_string())).collect()));
    let text = line((0..=features).map(|at| format!("c{at}")).collect()) + &lines.collect::<String>();
    (table, text)
}
