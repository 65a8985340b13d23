//! Making many reads before waiting once.

use belfrog::Stop;

/// Remembers whether any read of a series had to wait.
#[derive(Default)]
pub struct Pending(bool);

impl Pending {
    /// The read's result, or `None` if it is not ready.
    pub fn ready<T>(&mut self, read: Result<T, Stop>) -> Result<Option<T>, Stop> {
        match read {
            Ok(value) => Ok(Some(value)),
            Err(Stop::Waiting) => {
                self.0 = true;
                Ok(None)
            }
            Err(stop) => Err(stop),
        }
    }

    pub fn is_waiting(&self) -> bool {
        self.0
    }

    pub fn finish(self) -> Result<(), Stop> {
        if self.0 { Err(Stop::Waiting) } else { Ok(()) }
    }
}
