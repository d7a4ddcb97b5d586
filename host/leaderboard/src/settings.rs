//! `leaderboard.toml`, in which everything is optional.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use longarc_benchmarks::input;
use longarc_benchmarks::longarc::{Phrasings, Split};
use longarc_benchmarks::longarc2::{PrivateBank, Tier};
use longarc_runtime::Timeouts;
use longarc_sandbox::{BASELINES, MAX_COMPONENT_BYTES};
use serde::Deserialize;

use crate::folder::Folder;

pub(crate) const SETTINGS_FILE: &str = "leaderboard.toml";
const FORMAT: u32 = 1;
/// The generator deals out the families in rounds of this many scenarios.
const FAMILIES: u32 = 15;
const MAX_SCENARIOS: u32 = 1_500;
const MAX_SECONDS: u64 = 7 * 86_400;
const MAX_TITLE_CHARACTERS: usize = 80;
const MAX_BOARD_ID_BYTES: usize = 40;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub format: u32,
    pub title: String,
    /// In the hidden split of each new season. The public split has as many, up to all of `test`.
    pub scenarios: u32,
    pub phrasings: Option<PathBuf>,
    /// Those of LongArc 2 that have boards.
    pub tiers: Vec<Tier>,
    /// In each hidden split of LongArc 2, and in each public run, up to the tier's usual number.
    pub histories: u32,
    pub bank: Option<PathBuf>,
    pub audit: bool,
    pub baselines: Vec<String>,
    /// Datasets, by the id of their board.
    pub benchmarks: BTreeMap<String, PathBuf>,
    pub submissions_per_day: u32,
    pub upload_mib: u64,
    pub upload_seconds: u64,
    pub submission_seconds: u64,
    pub watchdog_seconds: u64,
    pub jobs: Option<NonZeroUsize>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            format: FORMAT,
            title: "LongArc leaderboard".into(),
            scenarios: Split::Test.scenarios() as u32,
            phrasings: None,
            tiers: vec![Tier::S, Tier::M],
            histories: Tier::S.histories() as u32,
            bank: None,
            audit: true,
            baselines: ["sqlite", "hybrid", "bm25", "recency", "lww"].map(String::from).into(),
            benchmarks: BTreeMap::new(),
            submissions_per_day: 5,
            upload_mib: MAX_COMPONENT_BYTES >> 20,
            upload_seconds: 1_800,
            submission_seconds: 12 * 3_600,
            watchdog_seconds: Timeouts::DEFAULT.watchdog.as_secs(),
            jobs: None,
        }
    }
}

impl Settings {
    pub fn load(folder: &Folder) -> Result<Self> {
        let path = folder.0.join(SETTINGS_FILE);
        if !path.exists() {
            return Ok(Self::default());
        }
        let parsed = Self::parse(&input::read_text(&path)?);
        let mut settings = parsed.with_context(|| path.display().to_string())?;
        for path in settings
            .phrasings
            .iter_mut()
            .chain(&mut settings.bank)
            .chain(settings.benchmarks.values_mut())
        {
            *path = folder.0.join(&path);
        }
        Ok(settings)
    }

    pub fn private_phrasings(&self) -> Result<Option<Phrasings>> {
        self.phrasings.as_deref().map(Phrasings::load).transpose()
    }

    pub fn private_bank(&self) -> Result<Option<PrivateBank>> {
        self.bank.as_deref().map(PrivateBank::load).transpose()
    }

    fn parse(text: &str) -> Result<Self> {
        let table: toml::Table = input::parse_toml(text)?;
        let format = table.get("format").and_then(toml::Value::as_integer).unwrap_or_default();
        ensure!(
            format <= FORMAT.into(),
            "it has format {format}, and this version reads {FORMAT}; upgrade longarc-host"
        );
        let settings: Self = input::parse_toml(text)?;
        settings.check()?;
        Ok(settings)
    }

    fn check(&self) -> Result<()> {
        for (name, value, most) in [
            (
                "title's length",
                self.title.trim().chars().count() as u64,
                MAX_TITLE_CHARACTERS as u64,
            ),
            ("scenarios", self.scenarios.into(), MAX_SCENARIOS.into()),
            ("histories", self.histories.into(), Tier::S.histories() as u64),
            ("upload_mib", self.upload_mib, MAX_COMPONENT_BYTES >> 20),
            ("upload_seconds", self.upload_seconds, MAX_SECONDS),
            ("submission_seconds", self.submission_seconds, MAX_SECONDS),
            ("watchdog_seconds", self.watchdog_seconds, MAX_SECONDS),
        ] {
            ensure!((1..=most).contains(&value), "{name} is {value}; make it 1 to {most}");
        }
        ensure!(
            self.scenarios.is_multiple_of(FAMILIES),
            "scenarios is {}; make it a multiple of {FAMILIES}, so that every family has as many",
            self.scenarios
        );
        let known = BASELINES.map(|(name, _)| name);
        for name in &self.baselines {
            ensure!(
                known.contains(&name.as_str()),
                "there is no baseline {name:?}; choose from {}",
                known.join(", ")
            );
        }
        for id in self.benchmarks.keys() {
            let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
            ensure!(
                (1..=MAX_BOARD_ID_BYTES).contains(&id.len()) && id.chars().all(is_plain),
                "the benchmark {id:?} needs a name of up to {MAX_BOARD_ID_BYTES} lowercase letters, \
                 digits and hyphens"
            );
            ensure!(
                !["structured", "text"].contains(&id.as_str()) && !id.ends_with("-model"),
                "the name {id:?} is kept for another board; rename the benchmark"
            );
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_is_named_with_its_fix() {
        for (text, expected) in [
            ("\nscenario = 30", "line 2: unknown field `scenario`"),
            ("scenarios = 20", "a multiple of 15"),
            ("scenarios = 0", "scenarios is 0; make it 1 to 1500"),
            ("histories = 61", "histories is 61; make it 1 to 60"),
            ("tiers = ['xl']", "expected one of `s`, `m`, `l`"),
            ("upload_mib = 257", "make it 1 to 256"),
            ("format = 2\nnovelty = true", "upgrade longarc-host"),
            ("baselines = ['oracle']", "no baseline \"oracle\""),
            ("[benchmarks]\n'../x' = 'x.json'", "lowercase letters"),
            ("[benchmarks]\ntext = 'x.json'", "kept for another board"),
        ] {
            let error = Settings::parse(text).err().unwrap().to_string();
            assert!(error.contains(expected), "{text}: {error}");
        }
    }
}
