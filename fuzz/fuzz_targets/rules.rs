//! The rule parser: any text is refused with a message, or has a layout that a second run keeps.
#![no_main]

use std::sync::LazyLock;

use belfrog::{KnowledgeBase, Script};

static KB: LazyLock<KnowledgeBase> = LazyLock::new(KnowledgeBase::new);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let format = |bytes| KB.format(&Script::bytes("fuzz", bytes)?);
    match format(bytes) {
        Ok(text) => assert_eq!(format(text.as_bytes()).unwrap(), text),
        Err(error) => drop(error.to_string()),
    }
});
