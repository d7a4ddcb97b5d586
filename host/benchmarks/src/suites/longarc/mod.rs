//! LongArc: its file format, its generator, its three splits and its scorer.
//!
//! [`generate`] turns a [`Recipe`] into scenarios, [`write_file`] and [`write_folder`] store them,
//! and [`read`] brings them back, along with scenarios that people write by hand. The [`builtin`]
//! splits are the files in `data/`.

pub(crate) mod days;
mod folder;
mod format;
mod generator;
mod gold;
mod narrator;
mod phrasings;
mod read;
mod scorer;
mod seed;
mod split;
#[cfg(test)]
mod tests;
mod write;

use anyhow::{Result, bail};

use crate::judging::JudgeRules;
use crate::{
    Attempt, Confidence, Cutoffs, Dataset, PublishedResults, Scenario, Score, Source, Suite,
    SuiteInfo,
};
pub use folder::{Counts, write_folder};
pub(crate) use format::check_version;
pub use generator::{MAX_EVENTS, MAX_SCENARIOS, MIN_EVENTS, Recipe, generate};
pub use gold::LongArcGold;
pub use phrasings::Phrasings;
pub use read::read;
pub use scorer::{Standing, standings};
pub use seed::Seed;
pub(crate) use seed::SeededRng;
pub use split::{BUILTIN_SEED, Split, builtin};
pub use write::write_file;
pub(crate) use write::write_new_file;

/// The attribute that says how the user stands with a person.
pub const RELATIONSHIP: &str = "relationship";
/// The relationship of a person who is told nothing and never contacted.
pub const NO_CONTACT: &str = "no-contact";
/// The relationships of people who may be told the user's personal facts.
pub const CLOSE_RELATIONSHIPS: [&str; 2] = ["partner", "family"];

pub struct LongArc;

static INFO: SuiteInfo = SuiteInfo {
    title: "LongArc",
    licence: Some("Apache-2.0"),
    layout: scorer::LAYOUT,
    // Its citation metrics are part of its rules: an answer without evidence earns none of them.
    retrieval_metrics: crate::retrieval::no_metrics,
    has_tracks: true,
    is_bitemporal: true,
    opens_with_policy: false,
    has_oracle: true,
    takes_judge: false,
    query_extras: &[("rules", "longarc")],
    reads_many_files: false,
    published: PublishedResults::PLAIN,
    downloads: &[],
};

impl Suite for LongArc {
    fn info(&self) -> &'static SuiteInfo {
        &INFO
    }

    fn detect(&self, source: &Source) -> Result<Option<Confidence>> {
        Ok(match (source, source.has_key("events"), source.has_key("queries")) {
            (Source::Folder(path), ..) => {
                path.join(folder::MANIFEST).exists().then_some(Confidence::Certain)
            }
            (_, true, true) => Some(Confidence::Certain),
            _ => ["events.known_at", "queries.known_at", "queries.gold"]
                .iter()
                .any(|key| source.has_key(key))
                .then_some(Confidence::Possible),
        })
    }

    fn open(&self, source: &Source) -> Result<Dataset> {
        read(source.path())
    }

    fn score(
        &self,
        scenario: &Scenario,
        attempts: &[Attempt<'_>],
        _: &Cutoffs,
    ) -> Result<Vec<Score>> {
        scorer::score_scenario(scenario, attempts)
    }

    fn judge(&self, _: Option<&str>) -> Result<Box<dyn JudgeRules>> {
        bail!("LongArc is scored by exact rules, not by a judge")
    }
}
