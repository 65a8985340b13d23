//! The rules for a package's imports, and the report of each breach.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::circles::{self, Tangle};
use crate::layers::{self, Layers};
use crate::modules::{self, Segments};
use crate::resolve::{self, Import};

const PAGE: &str = "docs/architecture.md";
const EXCEPTIONS: &str = "tests/imports/allowed_circles.txt";

pub struct Project {
    files: BTreeSet<Segments>,
    imports: Vec<Import>,
    layers: Layers,
    /// The names of the tangles that may stay.
    exceptions: Vec<String>,
}

impl Project {
    pub fn read(root: &Path) -> Result<Project, String> {
        let read = |file| fs::read_to_string(root.join(file)).map_err(|error| format!("{file}: {error}"));
        let modules = modules::read(root);
        let exceptions = read(EXCEPTIONS)?;
        let exceptions = exceptions.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        Ok(Project {
            files: modules.values().map(|module| module.file_module.clone()).collect(),
            imports: resolve::imports(&modules),
            layers: layers::read(&read(PAGE)?).map_err(|fault| format!("{PAGE}: {fault}"))?,
            exceptions: exceptions.map(str::to_owned).collect(),
        })
    }

    /// The folders and files directly in `src/`.
    pub fn folders(&self) -> BTreeSet<String> {
        self.files.iter().filter_map(|file| file.first().cloned()).collect()
    }

    /// The circles at any depth inside `folder`, and its imports that the page doesn't allow.
    pub fn faults_of(&self, folder: &String) -> Vec<String> {
        let mut faults = self.forbidden_imports(folder);
        for parent in &self.files {
            if parent.first() == Some(folder) {
                faults.extend(self.circles_in(parent));
            }
        }
        faults
    }

    /// The circles among the top-level folders, and the rows and exceptions that name nothing.
    pub fn faults_of_the_top_level(&self) -> Vec<String> {
        let mut faults = self.circles_in(&[]);
        let folders = self.folders();
        for listed in self.layers.keys() {
            if !folders.contains(listed) {
                faults.push(format!("{PAGE} lists `{listed}`, which is not in src/"));
            }
        }
        let tangles: Vec<Tangle> = self.files.iter().flat_map(|file| circles::tangles(&self.imports, file)).collect();
        for exception in &self.exceptions {
            if !tangles.iter().any(|tangle| tangle.name == *exception) {
                faults.push(format!("{EXCEPTIONS} lists `{exception}`, which is no circle"));
            }
        }
        faults
    }

    fn circles_in(&self, folder: &[String]) -> Vec<String> {
        let mut faults = Vec::new();
        for tangle in circles::tangles(&self.imports, folder) {
            if !self.exceptions.contains(&tangle.name) {
                faults.push(format!("a circle in {}\n{}", tangle.name, tangle.circles));
            }
        }
        faults
    }

    fn forbidden_imports(&self, folder: &String) -> Vec<String> {
        let Some(allowed) = self.layers.get(folder) else {
            return vec![format!("{PAGE} has no row for `{folder}`")];
        };
        let mut faults = Vec::new();
        let mut reported = BTreeSet::new();
        for import in &self.imports {
            if import.from.first() == Some(folder)
                && let Some(other) = import.to.first()
                && other != folder
                && !allowed.contains(other)
                && reported.insert((&import.from, &import.to))
            {
                faults.push(format!("`{folder}` may not import `{other}`: {import}"));
            }
        }
        faults
    }
}
