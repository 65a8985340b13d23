//! What commands leave for procedures.

use std::any::{Any, TypeId};
use std::sync::Arc;

use hashbrown::HashMap;

use crate::watch::Watch;

/// One value for each type. A copy shares the values until it changes them.
#[derive(Clone, Default)]
pub(crate) struct States(Arc<HashMap<TypeId, State>>);

#[derive(Clone)]
struct State {
    value: Arc<dyn Any + Send + Sync>,
    /// What its plugin says that it takes.
    bytes: usize,
}

impl States {
    pub fn get<T: Any>(&self) -> Option<&T> {
        self.0.get(&TypeId::of::<T>())?.value.downcast_ref()
    }

    pub fn set<T: Any + Send + Sync>(&mut self, value: T, bytes: usize) {
        Arc::make_mut(&mut self.0).insert(TypeId::of::<T>(), State { value: Arc::new(value), bytes });
    }

    /// Tells the watch what the values take, if it counts that.
    pub fn report_bytes(&self, watch: &Watch) {
        if let Some(ledger) = watch.ledger() {
            ledger.set_plugin_states(self.0.values().fold(0, |sum, state| state.bytes.saturating_add(sum)));
        }
    }
}
