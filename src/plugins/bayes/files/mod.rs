//! Network files: `load-network` and `save-network`, for BIF, XMLBIF and Hugin's NET.
//!
//! Each format's folder parses its text into a `parsed::ParsedFile`. `structure` and `tables` check that, and make it a
//! [`NetworkFile`], which `to_facts` asserts. The other way, `gather` reads one from the knowledge base, `naming`
//! names its variables and states, and the format's folder writes it.

mod bif;
mod event_property;
mod fault;
mod format;
mod gather;
mod load;
mod naming;
mod net;
mod network_file;
mod parsed;
mod read;
mod save;
mod separated;
mod structure;
mod tables;
mod to_facts;
mod unwritable;
mod xmlbif;

use belfrog::KnowledgeBase;

pub use self::network_file::{FileVariable, NetworkFile};
pub use self::read::read_shape;
pub use self::to_facts::assert_network;

pub fn register(kb: &mut KnowledgeBase) {
    kb.register_command(load::LoadNetwork);
    kb.register_command(save::SaveNetwork);
}
