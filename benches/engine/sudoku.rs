//! A sudoku that needs only naked and hidden singles, and three ways to state it.

use fastrand::Rng;

/// A digit for each cell, row after row, or 0 for a blank.
pub type Grid = [usize; 81];

/// The cells of each row, column and box.
fn units() -> impl Iterator<Item = [usize; 9]> {
    (0..9).flat_map(|unit| {
        let row = std::array::from_fn(|at| unit * 9 + at);
        let column = std::array::from_fn(|at| at * 9 + unit);
        [row, column, std::array::from_fn(|at| (unit / 3 * 3 + at / 3) * 9 + unit % 3 * 3 + at % 3)]
    })
}

/// The 324 groups of cell and digit pairs, in each of which exactly one holds.
fn choices() -> Vec<[(usize, usize); 9]> {
    let of_cells = (0..81).map(|cell| std::array::from_fn(|digit| (cell, digit + 1)));
    of_cells.chain(units().flat_map(|unit| (1..=9).map(move |digit| unit.map(|cell| (cell, digit))))).collect()
}

/// Fills in every cell that is the last one open in some choice.
fn with_singles(mut grid: Grid) -> Grid {
    let (choices, mut ruled_out) = (choices(), [[false; 10]; 81]);
    loop {
        let before = (grid, ruled_out);
        for choice in &choices {
            if let Some(&made) = choice.iter().find(|&&(cell, digit)| grid[cell] == digit) {
                choice.iter().filter(|&&other| other != made).for_each(|&(cell, digit)| ruled_out[cell][digit] = true);
            }
            let mut open = choice.iter().filter(|&&(cell, digit)| !ruled_out[cell][digit]);
            if let (Some(&(cell, digit)), None) = (open.next(), open.next()) {
                grid[cell] = digit;
            }
        }
        if before == (grid, ruled_out) {
            return grid;
        }
    }
}

/// Clues of which singles need every one, and their solution.
pub fn puzzle() -> (Grid, Grid) {
    let mut random = Rng::with_seed(1);
    let (mut digits, mut cells): ([usize; 9], Grid) = (std::array::from_fn(|at| at + 1), std::array::from_fn(|at| at));
    random.shuffle(&mut digits);
    random.shuffle(&mut cells);
    let solution: Grid = std::array::from_fn(|cell| digits[(cell / 9 * 3 + cell / 27 + cell) % 9]);
    let mut clues = solution;
    for cell in cells {
        let mut fewer = clues;
        fewer[cell] = 0;
        if with_singles(fewer) == solution {
            clues = fewer;
        }
    }
    (clues, solution)
}

fn listed(members: impl IntoIterator<Item = impl ToString>) -> String {
    members.into_iter().map(|member| member.to_string()).collect::<Vec<_>>().join(",")
}

fn with_clues(rules: String, clues: &Grid) -> String {
    let given = clues.iter().enumerate().filter(|&(_, &digit)| digit > 0);
    given.fold(rules, |text, (cell, digit)| text + &format!("Holds({cell},{digit}).\n"))
}

fn cells_and_digits() -> String {
    format!("Cell({{{}}}).\nDigit({{{}}}).\n", listed(0..81), listed(1..=9))
}

/// Two `nexists` rules.
pub fn as_nexists(clues: &Grid) -> String {
    let rules = "all(c)(Cell(c) => nexists(1,1,9)(d)(Digit(d) : Holds(c,d))).\n\
        all(u,d)({Unit(u), Digit(d)} &=> nexists(1,1,9)(c)(In(u,c) : Holds(c,d))).\n";
    let units: String =
        units().enumerate().map(|(unit, cells)| format!("Unit({unit}). In({unit},{{{}}}).\n", listed(cells))).collect();
    with_clues(cells_and_digits() + &units + rules, clues)
}

/// Two quantified `xor` rules.
pub fn as_quantified_xor(clues: &Grid) -> String {
    let cells = listed((1..=9).map(|at| format!("c{at}")));
    let digits = listed((1..=9).map(|digit| format!("Holds(c,{digit})")));
    let places = listed((1..=9).map(|at| format!("Holds(c{at},d)")));
    let rules = format!(
        "all(c)(Cell(c) => xor{{{digits}}}).\nall({cells},d)({{Unit({cells}), Digit(d)}} &=> xor{{{places}}}).\n"
    );
    let units: String = units().map(|cells| format!("Unit({}).\n", listed(cells))).collect();
    with_clues(cells_and_digits() + &units + &rules, clues)
}

/// 324 ground `xor`s.
pub fn as_ground_xor(clues: &Grid) -> String {
    let xor =
        |choice: [_; 9]| format!("xor{{{}}}.\n", listed(choice.map(|(cell, digit)| format!("Holds({cell},{digit})"))));
    with_clues(choices().into_iter().map(xor).collect(), clues)
}
