//! Reading a predicate for each row of a table, for a part or a derived column.

use std::sync::{Mutex, OnceLock};

use belfrog::procedure::Rows;
use belfrog::{Argument, Call, Stop};

use super::locked;

/// About how many bytes the read of one row takes, with what is made of it.
const ROOM_PER_ROW: usize = 200;

/// Something made from a predicate's answers for each row.
pub struct Derived<T> {
    pub value: OnceLock<T>,
    /// The row whose read was the last to wait. Other calls wait for that one alone.
    blocked: Mutex<Option<usize>>,
}

impl<T> Default for Derived<T> {
    fn default() -> Self {
        Self { value: OnceLock::new(), blocked: Mutex::default() }
    }
}

impl<T> Derived<T> {
    /// Rows are read one by one, since a rule such as `Less(i,100) => Early(i)` can't list its own.
    pub fn get<'a>(
        &self,
        call: &mut Call<'a>,
        (predicate, arity): (&str, usize),
        table_rows: usize,
        rows: impl FnOnce() -> Vec<usize>,
        build: impl FnOnce(Vec<(usize, Rows<'a>)>) -> Result<T, Stop>,
    ) -> Result<&T, Stop> {
        let mut blocked = locked(&self.blocked);
        if let Some(value) = self.value.get() {
            return Ok(value);
        }
        let read = |call: &mut Call<'a>, row: usize| {
            call.all(predicate, [Argument::from(row + 1), Argument::ANY].into_iter().take(arity))
        };
        if let Some(row) = *blocked {
            read(call, row)?;
        }
        let mut found = Vec::new();
        let was_blocked = blocked.take().is_some();
        call.check_memory(table_rows * ROOM_PER_ROW)?;
        for row in rows() {
            match read(call, row) {
                Ok(answers) if blocked.is_none() && !answers.is_empty() => found.push((row, answers)),
                Ok(_) => {}
                Err(Stop::Waiting) => *blocked = Some(row),
                Err(stop) => return Err(stop),
            }
            // The first read only has the engine prepare for the rest.
            if blocked.is_some() && !was_blocked {
                break;
            }
        }
        if blocked.is_some() {
            return Err(Stop::Waiting);
        }
        let value = build(found)?;
        Ok(self.value.get_or_init(|| value))
    }
}
