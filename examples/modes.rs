//! A procedure with several modes, one of which has many answers.

use belfrog::{Call, KnowledgeBase, Mode, Procedure, Result, Signature, Stop};

/// `Split(whole, left, right)`: `whole` is `left`, a hyphen and `right`.
struct Split;

impl Procedure for Split {
    fn signature(&self) -> Signature {
        Signature::new("Split", [Mode::new("+--"), Mode::new("-++").single()]).never_fails()
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        // An argument that the mode computes, or that is not text, reads as `None`.
        match [0, 1, 2].map(|position| call.get::<String>(position)) {
            [Some(whole), ..] => {
                for (at, _) in whole.match_indices('-') {
                    call.answer([&whole[..at], &whole[at + 1..]]);
                }
            }
            [None, Some(left), Some(right)] => call.answer([format!("{left}-{right}")]),
            _ => {}
        }
        Ok(())
    }
}

/// Asks in each direction.
pub fn main() -> Result<()> {
    let mut kb = KnowledgeBase::new();
    kb.register(Split)?;
    for (question, expected) in [
        ("Split(?whole, tree, frog)", "Split(tree-frog,tree,frog)\n"),
        ("Split(red-eyed-frog, ?l, ?r)", "Split(red-eyed-frog,red,eyed-frog)\nSplit(red-eyed-frog,red-eyed,frog)\n"),
        // The engine checks known arguments against a mode's answers, so these need no mode of their own.
        ("Split(red-eyed-frog, ?l, frog)", "Split(red-eyed-frog,red-eyed,frog)\n"),
        ("Split(tree-frog, tree, toad)?", "~Split(tree-frog,tree,toad)\n"),
    ] {
        let answers = kb.ask(question)?;
        print!("? {question}\n{answers}");
        assert_eq!(answers.to_string(), expected);
    }
    Ok(())
}
