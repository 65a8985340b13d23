//! Where the built-in plugins join a knowledge base. It stands above both, so that neither imports the other back.

use crate::data::{FRAME_NAME, Frame};
use crate::diagnostic::Result;
use crate::kb::KnowledgeBase;
use crate::plugins;
use crate::term::Value;

impl KnowledgeBase {
    /// An empty knowledge base, with the built-in procedures.
    pub fn new() -> Self {
        let mut kb = Self::bare();
        plugins::register(&mut kb).expect("the built-in procedures have valid signatures");
        kb
    }

    /// Makes a table of a frame, as `load-data` does of a file. `weight` names a column that counts the rows.
    ///
    /// # Errors
    /// As for `load-data`. A knowledge base that has such a table can't be [saved](Self::save).
    pub fn add_table(&mut self, name: &str, frame: Frame<'_>, weight: Option<&str>) -> Result<()> {
        let mut statement = format!("load-data {} {}", Value::from(name), Value::from(FRAME_NAME));
        if let Some(column) = weight {
            statement.push_str(&format!(" weight {}", Value::from(column)));
        }
        self.tell_with_frame(&statement, frame)
    }
}

impl Default for KnowledgeBase {
    fn default() -> Self {
        Self::new()
    }
}
