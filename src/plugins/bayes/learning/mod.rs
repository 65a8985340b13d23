//! Estimating probabilities from data: `network` is `learn-network`, `chances` is `learn-chances`, and `em` their loop.

mod chances;
mod em;
mod network;

use belfrog::KnowledgeBase;

pub fn register(kb: &mut KnowledgeBase) {
    kb.register_command(network::LearnNetwork);
    kb.register_command(chances::LearnChances);
}
