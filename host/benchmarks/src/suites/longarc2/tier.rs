use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// How long the histories are. Every tier has the same stories and the same gold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    #[default]
    S,
    M,
    L,
}

impl Tier {
    pub const ALL: [Self; 3] = [Self::S, Self::M, Self::L];

    pub fn name(self) -> &'static str {
        match self {
            Self::S => "s",
            Self::M => "m",
            Self::L => "l",
        }
    }

    /// Of one history, at four characters a token.
    pub fn tokens(self) -> u64 {
        match self {
            Self::S => 8_000,
            Self::M => 128_000,
            Self::L => 1_000_000,
        }
    }

    /// In one split.
    pub fn histories(self) -> usize {
        match self {
            Self::S | Self::M => 60,
            Self::L => 15,
        }
    }
}

impl FromStr for Tier {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|tier| tier.name() == name);
        found.ok_or_else(|| format!("there is no tier {name:?}; use s, m or l"))
    }
}

impl fmt::Display for Tier {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
