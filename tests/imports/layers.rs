//! Reads which top-level folder may import which from the architecture page's table.

use std::collections::{BTreeMap, BTreeSet};

/// Each folder of the table, with those that it may import.
pub type Layers = BTreeMap<String, BTreeSet<String>>;

/// Reads the table that has a column `may import`. A row starts with its folder in backticks. Its cell in that
/// column names folders of earlier rows in backticks, or says `all above`.
pub fn read(page: &str) -> Result<Layers, String> {
    let mut lines = page.lines();
    let column = lines.find_map(|line| line.split('|').position(|cell| cell.trim() == "may import"));
    let column = column.ok_or("no table has a column `may import`")?;
    let mut layers = Layers::new();
    for row in lines.skip(1).take_while(|line| line.starts_with('|')) {
        let cells: Vec<&str> = row.split('|').collect();
        let folder = quoted(cells[1]).next().ok_or(format!("this row names no folder: {row}"))?;
        let cell = cells.get(column).ok_or(format!("this row is too short: {row}"))?;
        let mut allowed: BTreeSet<String> = quoted(cell).collect();
        if let Some(later) = allowed.iter().find(|&name| !layers.contains_key(name)) {
            return Err(format!("`{folder}` may import `{later}`, which is not in a row above it"));
        }
        if cell.contains("all above") {
            allowed.extend(layers.keys().cloned());
        }
        layers.insert(folder, allowed);
    }
    Ok(layers)
}

/// The names in backticks, without a folder's `/` or a file's `.rs`.
fn quoted(cell: &str) -> impl Iterator<Item = String> {
    let names = cell.split('`').skip(1).step_by(2);
    names.map(|name| name.trim_end_matches('/').trim_end_matches(".rs").to_owned())
}
