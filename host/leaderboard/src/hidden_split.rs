//! The data that follows from a season's secret seed. It is written down, so that an upgrade of a
//! generator cannot change it.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use longarc_benchmarks::Dataset;
use longarc_benchmarks::longarc::{self, Phrasings, Split};
use longarc_benchmarks::longarc2::{self, PrivateBank, Tier};

use crate::folder::Folder;
use crate::{Season, SecretSeed};

/// Each of these returns the hash of what it wrote.
pub(crate) struct Writer<'a> {
    pub folder: &'a Folder,
    pub season: u32,
    pub seed: SecretSeed,
}

impl Writer<'_> {
    pub fn longarc(&self, scenarios: u32, phrasings: Option<&Phrasings>) -> Result<String> {
        let recipe = longarc::Recipe {
            phrasings: phrasings.cloned().unwrap_or_else(Phrasings::builtin),
            scenarios: Some(scenarios as usize),
            ..longarc::Recipe::new(self.seed.seed(), Split::Test)
        };
        self.write(None, |path| longarc::write_file(&longarc::generate(recipe), path))
    }

    pub fn longarc_2(
        &self,
        tier: Tier,
        histories: u32,
        bank: Option<&PrivateBank>,
    ) -> Result<String> {
        let (seed, bank, histories) = (self.seed.seed(), bank.cloned(), Some(histories as usize));
        let recipe = longarc2::Recipe { seed, split: Split::Test, tier, bank, histories };
        self.write(Some(tier), |path| longarc2::write_file(&longarc2::generate(recipe), path))
    }

    fn write<T>(
        &self,
        tier: Option<Tier>,
        write: impl FnOnce(&Path) -> Result<T>,
    ) -> Result<String> {
        let path = self.folder.hidden_data(self.season, tier);
        // An earlier try may have been cut short before the store heard of it.
        let _ = fs::remove_file(&path);
        write(&path)?;
        self.folder.sync(&path)?;
        Season::hash_of_data(&path)
    }
}

/// `tier` is None for LongArc itself.
pub(crate) fn open(folder: &Folder, season: &Season, tier: Option<Tier>) -> Result<Dataset> {
    let path = folder.hidden_data(season.number, tier);
    ensure!(
        Season::hash_of_data(&path)? == season.hidden_split(tier)?.1,
        "{} no longer has its published hash; restore it from a backup",
        path.display()
    );
    let mut dataset = Dataset::open(&path)?;
    let of_tier = tier.map(|tier| format!(", tier {tier}")).unwrap_or_default();
    dataset.name =
        format!("{} hidden{of_tier}, season {}", dataset.benchmark.title(), season.number);
    dataset.path = None;
    Ok(dataset)
}
