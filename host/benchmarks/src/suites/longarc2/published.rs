//! The published splits. They are generated when they are read, and checked against their hashes.

use anyhow::{Result, ensure};

use super::{Recipe, Tier};
use crate::longarc::{BUILTIN_SEED, Seed, Split};
use crate::{Benchmark, Dataset, Scenario};

const HASHES: &str = include_str!("../../../../../data/longarc-2/hashes.txt");

pub fn builtin(split: Split, tier: Tier) -> Dataset {
    let checked = move |scenario: Scenario| {
        let line = hash_line(&scenario, tier)?;
        ensure!(
            HASHES.lines().any(|published| published == line),
            "this build makes another {} than the one that is published for tier {tier}; install \
             a released longarc-host",
            scenario.id
        );
        Ok(scenario)
    };
    let dataset =
        Dataset::new(Benchmark::LongArc2, format!("LongArc 2 {split}, tier {tier}"), move || {
            Ok(Box::new(recipe(split, tier).histories().map(move |it| checked(it?.scenario))))
        });
    dataset.of_tier(tier)
}

pub(super) fn recipe(split: Split, tier: Tier) -> Recipe {
    Recipe::new(Seed::from_number(BUILTIN_SEED), split, tier)
}

pub(super) fn hash_line(scenario: &Scenario, tier: Tier) -> Result<String> {
    let hash = blake3::hash(&serde_json::to_vec(scenario)?);
    Ok(format!("{tier} {} {}", scenario.id, &hash.to_hex()[..32]))
}
