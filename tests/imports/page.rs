//! Keeps the architecture page from naming a file that has moved.

use std::path::Path;

/// The paths in backticks that start with a folder of the package or of `src/`, and lead nowhere.
pub fn missing_paths(page: &str) -> Vec<String> {
    let mut missing = Vec::new();
    for path in page.split('`').skip(1).step_by(2) {
        let Some((first, _)) = path.split_once('/') else { continue };
        let root = [Path::new("src"), Path::new(".")].into_iter().find(|root| root.join(first).is_dir());
        if root.is_some_and(|root| !root.join(path).exists()) {
            missing.push(path.to_owned());
        }
    }
    missing
}
