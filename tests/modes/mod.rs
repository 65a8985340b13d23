//! The modes in which every golden file and every property test must give the same result.

use std::fmt;

use belfrog::{Engine, Pass};

#[derive(Clone, Debug, Default)]
pub struct Mode {
    pub engine: Engine,
    pub disabled: Vec<Pass>,
    pub has_low_thresholds: bool,
    /// With none, there is one for each core.
    pub threads: Option<usize>,
}

impl Mode {
    /// The first is the default on one thread.
    pub fn all() -> Vec<Self> {
        let plain = Self::default;
        let datafrog = || Self { engine: Engine::Datafrog, ..plain() };
        let mut modes = vec![
            Self { threads: Some(1), ..plain() },
            Self { threads: Some(2), ..plain() },
            Self { threads: Some(1), has_low_thresholds: true, ..plain() },
            Self { threads: Some(2), has_low_thresholds: true, ..plain() },
            datafrog(),
            Self { has_low_thresholds: true, ..datafrog() },
            Self { disabled: Pass::ALL.to_vec(), ..datafrog() },
            Self { disabled: Pass::ALL.to_vec(), ..plain() },
        ];
        modes.extend(Pass::ALL.iter().map(|&pass| Self { disabled: vec![pass], ..plain() }));
        modes
    }

    /// The command line's flags for it.
    pub fn flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        if self.engine == Engine::Datafrog {
            flags.push("--engine=datafrog".to_owned());
        }
        if self.disabled == Pass::ALL {
            flags.push("--disable-pass=all".to_owned());
        } else {
            flags.extend(self.disabled.iter().map(|pass| format!("--disable-pass={pass}")));
        }
        if self.has_low_thresholds {
            flags.push("--low-thresholds".to_owned());
        }
        if let Some(threads) = self.threads {
            flags.push(format!("--threads={threads}"));
        }
        flags
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.flags().join(" "))
    }
}
