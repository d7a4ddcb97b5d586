//! A season: one secret seed, and the hidden split that follows from it.

use std::fs::{self, File};
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result};
use blake3::Hasher;
use chrono::{DateTime, Utc};
use longarc_benchmarks::Benchmark;
use longarc_benchmarks::longarc::{Phrasings, Seed};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::folder::Folder;
use crate::settings::Settings;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Season {
    pub number: u32,
    #[schemars(with = "String")]
    pub opened_at: DateTime<Utc>,
    #[schemars(with = "Option<String>")]
    pub closed_at: Option<DateTime<Utc>>,
    /// How many scenarios the hidden split has.
    pub scenarios: u32,
    /// Whether the hidden split is told in other words than the public ones.
    pub private_phrasings: bool,
    /// BLAKE3 of the seed's 64 hexadecimal digits.
    pub seed_hash: String,
    /// BLAKE3 of the hidden split's file.
    pub data_hash: String,
    /// Null until the season has closed.
    pub seed: Option<String>,
}

impl Season {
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
    fn draw() -> Result<Self> {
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

/// What a new season is fixed to.
pub(crate) struct Secrets {
    pub seed: SecretSeed,
    pub phrasings: Option<Phrasings>,
    pub scenarios: u32,
    pub data_hash: String,
}

impl Secrets {
    /// Writes the hidden split down, so that an upgrade of the generator cannot change it.
    pub fn draw(folder: &Folder, season: u32, settings: &Settings) -> Result<Self> {
        let (seed, phrasings) = (SecretSeed::draw()?, settings.private_phrasings()?);
        let path = folder.hidden_data(season);
        // An earlier try may have been cut short before the store heard of it.
        let _ = fs::remove_file(&path);
        let (_, hidden_split) = Benchmark::with_hidden_split();
        let wording = phrasings.as_ref().map(Phrasings::source);
        (hidden_split.write)(seed.0, settings.scenarios as usize, wording, &path)?;
        folder.sync(&path)?;
        let data_hash = Season::hash_of_data(&path)?;
        Ok(Self { seed, phrasings, scenarios: settings.scenarios, data_hash })
    }
}
