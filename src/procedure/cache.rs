//! What procedures keep between calls.

use std::any::{Any, TypeId};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use hashbrown::HashMap;

use super::state::States;

/// What procedures keep between calls, one value for each type.
#[derive(Default)]
pub(crate) struct Cache {
    values: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
    was_used: AtomicBool,
    pub states: States,
}

impl Cache {
    /// The one value of type `T`.
    pub fn get<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        self.was_used.store(true, Ordering::Relaxed);
        let mut values = self.values.lock().unwrap_or_else(PoisonError::into_inner);
        let value = values.entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(T::default()));
        Arc::clone(value).downcast().unwrap_or_default()
    }

    pub fn clear(&mut self) {
        self.values = Mutex::default();
    }

    /// Whether a call has used it since this was last asked.
    pub fn take_use(&mut self) -> bool {
        std::mem::take(self.was_used.get_mut())
    }
}
