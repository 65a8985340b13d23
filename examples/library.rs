//! A library for `load rivers`, with a procedure, a statement and rules.

use belfrog::{Command, Error, Invocation, KnowledgeBase, Library, Result, Value};

const RULES: &str = "
all(x,y)(FlowsInto(x,y) => Upstream(x,y)).
all(x,y,z)({Upstream(x,y), FlowsInto(y,z)} &=> Upstream(x,z)).";

/// `course a b c` says that `a` flows into `b`, and `b` into `c`.
struct Course;

impl Command for Course {
    fn word(&self) -> &str {
        "course"
    }

    fn usage(&self) -> &str {
        "SOURCE ... MOUTH"
    }

    fn summary(&self) -> &str {
        "says that each water flows into the next"
    }

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<()> {
        let waters = invocation.arguments();
        if waters.len() < 2 {
            return Err(Error::input("a course needs at least two waters"));
        }
        for pair in waters.windows(2) {
            invocation.assert(Value::apply("FlowsInto", pair.iter().cloned()));
        }
        Ok(())
    }
}

/// The library, ready to be registered.
pub fn rivers() -> Library {
    Library::new("rivers")
        .function("Metres", |feet: f64| feet * 0.3048)
        .command(Course)
        .rules(RULES)
        .defines("Upstream", 2)
}

/// Loads the library, and uses each of its parts.
pub fn main() -> Result<()> {
    let mut kb = KnowledgeBase::new();
    kb.register_library(rivers())?;
    kb.tell(
        "load rivers
         course granta cam ouse wash",
    )?;

    let upstream = kb.ask("Upstream(?x, ouse)")?.to_string();
    assert_eq!(upstream, "Upstream(cam,ouse)\nUpstream(granta,ouse)\n");
    assert_eq!(kb.ask("Metres(10, ?m)")?.to_string(), "Metres(10,3.048)\n");
    print!("{upstream}");
    Ok(())
}
