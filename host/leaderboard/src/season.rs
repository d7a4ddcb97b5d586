//! A season: one secret seed, and the hidden splits that follow from it.

use std::fs::File;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result};
use blake3::Hasher;
use chrono::{DateTime, Utc};
use longarc_benchmarks::longarc::Seed;
use longarc_benchmarks::longarc2::Tier;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Season {
    pub number: u32,
    #[schemars(with = "String")]
    pub opened_at: DateTime<Utc>,
    #[schemars(with = "Option<String>")]
    pub closed_at: Option<DateTime<Utc>>,
    /// How many scenarios the hidden split of LongArc has.
    pub scenarios: u32,
    /// Whether the hidden split is told in other words than the public ones.
    pub private_phrasings: bool,
    /// BLAKE3 of the seed's 64 hexadecimal digits.
    pub seed_hash: String,
    /// BLAKE3 of the hidden split's file.
    pub data_hash: String,
    /// Null until the season has closed.
    pub seed: Option<String>,
    /// The hidden splits of LongArc 2, which have the same seed.
    #[serde(default)]
    pub tiers: Vec<HiddenTier>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct HiddenTier {
    #[schemars(with = "String")]
    pub tier: Tier,
    pub histories: u32,
    /// Whether it is told with a bank of the operator's own.
    pub private_bank: bool,
    /// BLAKE3 of its file.
    pub data_hash: String,
}

impl Season {
    /// The number of scenarios and the hash. `tier` is None for LongArc itself.
    pub(crate) fn hidden_split(&self, tier: Option<Tier>) -> Result<(u32, &str)> {
        let Some(tier) = tier else { return Ok((self.scenarios, &self.data_hash)) };
        let found = self.tiers.iter().find(|it| it.tier == tier);
        let found = found.with_context(|| format!("season {} has no tier {tier}", self.number))?;
        Ok((found.histories, &found.data_hash))
    }

    /// A key to each of its hidden splits.
    pub(crate) fn hidden_tiers(&self) -> impl Iterator<Item = Option<Tier>> {
        [None].into_iter().chain(self.tiers.iter().map(|it| Some(it.tier)))
    }

    /// What [`Season::data_hash`] would be for this file.
    pub fn hash_of_data(path: &Path) -> Result<String> {
        let hash = File::open(path).and_then(|it| Ok(Hasher::new().update_reader(it)?.finalize()));
        Ok(hash.with_context(|| format!("cannot read {}", path.display()))?.to_string())
    }
}

/// The 256 random bits behind a hidden split.
#[derive(Clone, Copy)]
pub struct SecretSeed([u8; 32]);

impl SecretSeed {
    pub(crate) fn draw() -> Result<Self> {
        let mut key = [0; 32];
        getrandom::fill(&mut key).context("cannot draw a seed")?;
        Ok(Self(key))
    }

    pub(crate) fn digits(&self) -> String {
        blake3::Hash::from_bytes(self.0).to_string()
    }

    /// What is published in its place. It covers the digits, so that `b3sum` can check it.
    pub fn hash(&self) -> String {
        blake3::hash(self.digits().as_bytes()).to_string()
    }

    pub fn seed(&self) -> Seed {
        Seed::from_key(self.0)
    }
}

impl FromStr for SecretSeed {
    type Err = &'static str;

    fn from_str(digits: &str) -> Result<Self, Self::Err> {
        let key = blake3::Hash::from_hex(digits.trim());
        key.map(|key| Self(key.into())).map_err(|_| "a season's seed is 64 hexadecimal digits")
    }
}
