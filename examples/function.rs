//! Closures as procedures: one computes a value, and one is a test.

use belfrog::{KnowledgeBase, Result};

/// Finds the words that read the same in both directions.
pub fn main() -> Result<()> {
    let mut kb = KnowledgeBase::new();
    kb.register_fn("Reversed", |word: &str| word.chars().rev().collect::<String>())?;
    kb.register_fn("IsLong", |word: &str| word.chars().count() > 4)?;
    kb.tell(
        "Word({frog, kayak, noon, pond, rotator}).
         all(w)({Word(w), IsLong(w), Reversed(w,w)} &=> LongPalindrome(w)).",
    )?;

    let answers = kb.ask("LongPalindrome(?w)")?;
    print!("{answers}");
    assert_eq!(answers.to_string(), "LongPalindrome(kayak)\nLongPalindrome(rotator)\n");
    Ok(())
}
