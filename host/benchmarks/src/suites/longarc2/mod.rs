//! LongArc 2: long, natural histories that are generated from a seed and scored with no judge.
//!
//! A [`Recipe`] gives [`History`]s. The generator writes their stories as hidden statements, the
//! solver checks each answer against those, and a bank puts them into words. What reaches a run is
//! text and gold alone, so the scorer needs nothing else.

mod attributes;
mod bank;
mod file;
mod generator;
mod gold;
mod published;
mod scorer;
mod solver;
mod statement;
#[cfg(test)]
mod tests;
mod tier;

use anyhow::{Result, bail};

use crate::judging::JudgeRules;
use crate::{
    Attempt, Confidence, Cutoffs, Dataset, PublishedResults, Scenario, Score, Source, Suite,
    SuiteInfo,
};
pub use bank::PrivateBank;
pub use file::write_file;
pub use generator::{DateStyle, DistractorKind, History, Origin, Recipe, Said, generate};
pub use gold::LongArc2Gold;
pub use published::builtin;
pub use tier::Tier;

/// As `--suite` and its files have it.
pub const NAME: &str = "longarc-2";

/// The key of the figure for adapters that only retrieve.
pub const COMPLETE_EVIDENCE_RECALL: &str = crate::retrieval::COMPLETE.key;

pub struct LongArc2;

static INFO: SuiteInfo = SuiteInfo {
    title: "LongArc 2",
    licence: Some("Apache-2.0"),
    layout: scorer::LAYOUT,
    retrieval_metrics: crate::retrieval::metrics,
    has_tracks: false,
    is_bitemporal: false,
    opens_with_policy: true,
    has_oracle: true,
    takes_judge: false,
    query_extras: &[("rules", NAME)],
    reads_many_files: false,
    published: PublishedResults::PLAIN,
    downloads: &[],
};

impl Suite for LongArc2 {
    fn info(&self) -> &'static SuiteInfo {
        &INFO
    }

    fn detect(&self, source: &Source) -> Result<Option<Confidence>> {
        let is_ours = ["suite", "tier", "turns"].iter().all(|key| source.has_key(key));
        Ok(is_ours.then_some(Confidence::Certain))
    }

    fn open(&self, source: &Source) -> Result<Dataset> {
        file::open(source)
    }

    fn score(
        &self,
        scenario: &Scenario,
        attempts: &[Attempt<'_>],
        cutoffs: &Cutoffs,
    ) -> Result<Vec<Score>> {
        scorer::score_scenario(scenario, attempts, cutoffs)
    }

    fn judge(&self, _: Option<&str>) -> Result<Box<dyn JudgeRules>> {
        bail!("LongArc 2 is scored by exact rules, not by a judge")
    }
}
