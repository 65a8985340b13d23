//! Proofs and pictures.

use belfrog::results::Site;
use pyo3::prelude::*;

/// A file's name, and a line in it.
type Place = Option<(String, usize)>;
/// The formula, the reason, the rule, the place, the premises' numbers and the remarks.
type Step = (String, String, Option<String>, Place, Vec<usize>, Vec<String>);
/// The rule, the place, the antecedents that hold, the one that fails, and the shortfall.
type Miss = (Option<String>, Place, Vec<String>, Option<String>, Option<usize>);

fn place(site: Option<&Site>) -> Place {
    site.map(|site| (site.file().to_owned(), site.line()))
}

#[pyclass(frozen, module = "belfrog._native")]
pub struct Proof(pub belfrog::Proof);

#[pymethods]
impl Proof {
    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn roots(&self) -> Vec<usize> {
        self.0.roots().map(|step| step.number()).collect()
    }

    fn steps(&self) -> Vec<Step> {
        let mut steps = Vec::new();
        for step in self.0.steps() {
            let rule = step.rule().map(|rule| rule.to_string());
            let premises = step.premises().map(|premise| premise.number()).collect();
            let (wff, reason) = (step.wff().to_string(), step.reason().to_string());
            steps.push((wff, reason, rule, place(step.site()), premises, step.remarks().collect()));
        }
        steps
    }

    fn misses(&self) -> Vec<Miss> {
        let mut misses = Vec::new();
        for miss in self.0.misses() {
            let [rule, failing] = [miss.rule(), miss.failing()].map(|term| term.map(|term| term.to_string()));
            let holding = miss.holding().map(|term| term.to_string()).collect();
            misses.push((rule, place(miss.site()), holding, failing, miss.shortfall()));
        }
        misses
    }

    fn picture(&self, py: Python<'_>, question: &str) -> Picture {
        Picture(py.detach(|| belfrog::draw::Picture::of_proof(&self.0, question)))
    }
}

/// A proof, the rules, a network or a posterior, drawn. A notebook shows it.
#[pyclass(frozen, module = "belfrog")]
pub struct Picture(pub belfrog::draw::Picture);

#[pymethods]
impl Picture {
    fn svg(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.svg())
    }

    fn dot(&self) -> String {
        self.0.dot()
    }

    fn _repr_svg_(&self, py: Python<'_>) -> String {
        self.svg(py)
    }
}
