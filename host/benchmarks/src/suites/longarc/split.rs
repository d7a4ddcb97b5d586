use std::fmt;
use std::str::FromStr;

use super::read::scenarios_of;
use crate::input::Records;
use crate::{Benchmark, Dataset};

/// The seed of the splits in `data/`.
pub const BUILTIN_SEED: u64 = 0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Split {
    #[default]
    Dev,
    Validation,
    Test,
    All,
}

impl Split {
    pub fn name(self) -> &'static str {
        match self {
            Self::Dev => "dev",
            Self::Validation => "validation",
            Self::Test => "test",
            Self::All => "all",
        }
    }

    /// The single splits that it is made of.
    pub fn parts(self) -> &'static [Self] {
        match self {
            Self::Dev => &[Self::Dev],
            Self::Validation => &[Self::Validation],
            Self::Test => &[Self::Test],
            Self::All => &[Self::Dev, Self::Validation, Self::Test],
        }
    }

    /// How many scenarios it has, unless a recipe says otherwise.
    pub fn scenarios(self) -> usize {
        match self {
            Self::Dev | Self::Test => 120,
            Self::Validation => 60,
            Self::All => 300,
        }
    }
}

impl fmt::Display for Split {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Split {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        [Self::Dev, Self::Validation, Self::Test, Self::All]
            .into_iter()
            .find(|split| split.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| format!("there is no split {name:?}; use dev, validation, test or all"))
    }
}

static FILES: [(Split, &str); 3] = [
    (Split::Dev, include_str!("../../../../../data/dev.jsonl")),
    (Split::Validation, include_str!("../../../../../data/validation.jsonl")),
    (Split::Test, include_str!("../../../../../data/test.jsonl")),
];

/// The published scenarios, which the binary carries with it.
pub fn builtin(split: Split) -> Dataset {
    Dataset::new(Benchmark::LongArc, format!("LongArc {split}"), move || {
        let files = (FILES.iter().filter(|(part, _)| split.parts().contains(part)))
            .map(|(part, text)| Records::from_bytes(&format!("{part}.jsonl"), text.as_bytes()));
        Ok(scenarios_of(files.collect::<Result<_, _>>()?))
    })
}
