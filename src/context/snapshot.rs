//! All that statements can change in the contexts and their environment, set aside to come back to.

use std::mem::swap;

use super::environment::Environment;
use super::named::Contexts;
use crate::compile::Declarations;
use crate::procedure::{Registry, States};

/// Terms are not a part of it. They only grow, so its ids keep their meaning.
pub(crate) struct Snapshot {
    contexts: Contexts,
    registry: Registry,
    declarations: Declarations,
    states: States,
}

impl Snapshot {
    /// The latest facts must have been committed.
    pub fn of(contexts: &Contexts, env: &Environment) -> Self {
        Self {
            contexts: contexts.fork(),
            registry: env.registry.clone(),
            declarations: env.declarations.clone(),
            states: env.states.clone(),
        }
    }

    pub fn fork(&self) -> Self {
        Self {
            contexts: self.contexts.fork(),
            registry: self.registry.clone(),
            declarations: self.declarations.clone(),
            states: self.states.clone(),
        }
    }

    /// Puts this to use, and holds what was in use in its place.
    pub fn exchange(&mut self, contexts: &mut Contexts, env: &mut Environment) {
        swap(&mut self.contexts, contexts);
        swap(&mut self.registry, &mut env.registry);
        swap(&mut self.declarations, &mut env.declarations);
        swap(&mut self.states, &mut env.states);
        contexts.share_watch(env);
    }
}
