//! `load-network "file"`.

use belfrog::{Code, Command, Error, Invocation, Reach, Result, Value};

use super::read::read_network;
use super::to_facts::assert_balanced;

pub struct LoadNetwork;

impl Command for LoadNetwork {
    fn word(&self) -> &str {
        "load-network"
    }

    fn usage(&self) -> &str {
        "\"file.bif\""
    }

    fn summary(&self) -> &str {
        "asserts a Bayesian network from a BIF, XMLBIF or NET file"
    }

    fn leaves_state(&self) -> bool {
        false
    }

    fn reach(&self) -> Reach {
        Reach::KnowledgeBase
    }

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<()> {
        let [Value::Text(file)] = invocation.arguments() else {
            return Err(Error::new(Code::COMMAND_USAGE, "load-network takes one file name")
                .with_hint("write load-network \"asia.bif\""));
        };
        let network = read_network(invocation, file)?;
        assert_balanced(invocation, network);
        Ok(())
    }
}
