//! How a command reads the knowledge base: through one call of a procedure that is made for the occasion.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::Procedure;
use super::call::Call;
use super::signature::Signature;
use super::stop::Stop;
use crate::diagnostic::{Code, Error, Result, Site};

/// Makes the one call of a procedure that has no arguments.
pub(crate) type Caller<'a> = &'a mut (dyn FnMut(Box<dyn Procedure>) -> Result<()> + Send);

struct Consultation<T, Work> {
    signature: Signature,
    /// That of the command's statement.
    site: Site,
    work: Work,
    result: Arc<Mutex<Option<T>>>,
    was_interrupted: Arc<AtomicBool>,
}

impl<T, Work> Procedure for Consultation<T, Work>
where
    T: Send + 'static,
    Work: Fn(&mut Call<'_>) -> Result<T, Stop> + Send + Sync + 'static,
{
    fn signature(&self) -> Signature {
        self.signature.clone()
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let result = (self.work)(call).map_err(|stop| match stop {
            Stop::Failed(failure) => {
                self.was_interrupted.store(call.should_stop(), Ordering::Relaxed);
                failure.at(self.site.clone()).into()
            }
            stop => stop,
        })?;
        *self.result.lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
        Ok(())
    }
}

/// What `work` returns in its last run, which is the one that waits for no read.
pub(super) fn consult<T: Send + 'static>(
    caller: Caller<'_>,
    signature: Signature,
    site: Site,
    work: impl Fn(&mut Call<'_>) -> Result<T, Stop> + Send + Sync + 'static,
) -> Result<T> {
    let result = Arc::new(Mutex::new(None));
    let unanswered = Error::new(Code::PROCEDURE_CONTRACT, format!("`{}` waits for no read", signature.name));
    let signature = Signature { is_for_command: true, ..signature };
    let was_interrupted = Arc::new(AtomicBool::new(false));
    let consultation = Consultation {
        signature,
        site: site.clone(),
        work,
        result: Arc::clone(&result),
        was_interrupted: Arc::clone(&was_interrupted),
    };
    // A limit that the work itself has met is no rule's doing.
    caller(Box::new(consultation))
        .map_err(|error| if was_interrupted.load(Ordering::Relaxed) { error.only_at(site) } else { error })?;
    result.lock().unwrap_or_else(PoisonError::into_inner).take().ok_or(unanswered)
}
