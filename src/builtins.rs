//! Where the built-in plugins join a knowledge base. It stands above both, so that neither imports the other back.

use crate::kb::KnowledgeBase;
use crate::plugins;

impl KnowledgeBase {
    /// An empty knowledge base, with the built-in procedures.
    pub fn new() -> Self {
        let mut kb = Self::bare();
        plugins::register(&mut kb).expect("the built-in procedures have valid signatures");
        kb
    }
}

impl Default for KnowledgeBase {
    fn default() -> Self {
        Self::new()
    }
}
