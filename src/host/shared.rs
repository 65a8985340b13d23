//! A knowledge base's hold on its host.

use std::ops::Deref;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::{Host, SystemHost};

/// `None` is the system's, whose clock is then read with no dynamic call.
#[derive(Clone, Default)]
pub(crate) struct SharedHost(Option<Arc<dyn Host>>);

impl SharedHost {
    pub fn new(host: Arc<dyn Host>) -> Self {
        Self(Some(host))
    }

    /// The one name of a folder, which is empty for the current one. A host with no folders keeps the name as it is.
    pub fn canonical_folder(&self, folder: &Path) -> PathBuf {
        self.canonicalize(&folder.join(".")).unwrap_or_else(|_| folder.to_owned())
    }

    #[inline]
    pub fn now(&self) -> Instant {
        match &self.0 {
            Some(host) => host.now(),
            None => SystemHost.now(),
        }
    }
}

impl Deref for SharedHost {
    type Target = dyn Host;

    fn deref(&self) -> &dyn Host {
        self.0.as_deref().unwrap_or(&SystemHost)
    }
}

// A knowledge base keeps nothing of a host's own state, so terms and answers may still cross a `catch_unwind`.
impl UnwindSafe for SharedHost {}
impl RefUnwindSafe for SharedHost {}
