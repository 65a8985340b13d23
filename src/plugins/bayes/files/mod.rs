//! Network files: `load-network` and `save-network`, for BIF, XMLBIF and Hugin's NET.
//!
//! Each format's folder parses its text into a `parsed::ParsedFile`. `structure` and `tables` check that, and make it a
//! [`NetworkFile`], which `to_facts` asserts.

mod bif;
mod event_property;
mod fault;
mod format;
mod load;
mod net;
mod network_file;
mod parsed;
mod read;
mod structure;
mod tables;
mod to_facts;
mod xmlbif;

use belfrog::KnowledgeBase;

#[allow(unused_imports)]
pub use self::network_file::{FileVariable, NetworkFile};
#[allow(unused_imports)]
pub use self::read::read_shape;
#[allow(unused_imports)]
pub use self::to_facts::assert_network;

pub fn register(kb: &mut KnowledgeBase) {
    kb.register_command(load::LoadNetwork);
}
