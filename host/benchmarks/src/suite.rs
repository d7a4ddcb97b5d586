//! What a benchmark must say of itself. Nothing here has a default.

use std::path::Path;

use anyhow::Result;

use crate::download::Download;
use crate::judging::JudgeRules;
use crate::{Attempt, Benchmark, Cutoffs, Dataset, Layout, Metric, Scenario, Score, SourceEvent};

pub trait Suite: Sync {
    fn info(&self) -> &'static SuiteInfo;

    /// How sure it is that `source` is its data. None if it is not.
    fn detect(&self, source: &Source) -> Result<Option<Confidence>>;

    /// Gets a source that it detected, or a folder of such files if it `reads_many_files`. It should
    /// read no more than their start.
    fn open(&self, source: &Source) -> Result<Dataset>;

    /// Scores each question against the attempt at the same index, as far as that takes no model.
    fn score(
        &self,
        scenario: &Scenario,
        attempts: &[Attempt<'_>],
        cutoffs: &Cutoffs,
    ) -> Result<Vec<Score>>;

    /// `prompt` is the user's or the dataset's. This fails unless it `takes_judge`.
    fn judge(&self, prompt: Option<&str>) -> Result<Box<dyn JudgeRules>>;
}

pub struct SuiteInfo {
    pub title: &'static str,
    /// The terms of its data, with the credit that they ask for. None if the data is the user's.
    pub licence: Option<&'static str>,
    pub layout: Layout,
    /// Every metric of cited turns and sessions, whether or not the layout shows it.
    pub retrieval_metrics: fn(&Cutoffs) -> Vec<Metric>,
    /// Its data has statements and requests, which the text track withholds.
    pub has_tracks: bool,
    /// Its facts hold for a time of their own, so that reports draw two time axes.
    pub is_bitemporal: bool,
    /// The first turn of a history is the owner's policy, which a reader always gets.
    pub opens_with_policy: bool,
    /// Its gold is a whole prediction, which `oracle` can give.
    pub has_oracle: bool,
    /// A judge can grade its answers. Otherwise exact rules make each one right or wrong.
    pub takes_judge: bool,
    /// Added to every query, to tell an adapter which rules apply.
    pub query_extras: &'static [(&'static str, &'static str)],
    /// Its records may be spread over the files of a folder.
    pub reads_many_files: bool,
    pub(crate) published: PublishedResults,
    pub downloads: &'static [Download],
}

/// What is peculiar to the results that other harnesses publish for it.
pub(crate) struct PublishedResults {
    /// Their id for a query, from the places of its scenario and of itself, counted from 0.
    pub query_id: fn(usize, usize) -> Option<String>,
    /// Their other name for an event.
    pub event_id: fn(&SourceEvent) -> Option<String>,
    /// Their names for an event's session.
    pub session_ids: fn(&SourceEvent) -> Vec<String>,
    /// They say under `judge` what the official judge made of each answer.
    pub has_verdicts: bool,
}

impl PublishedResults {
    pub const PLAIN: Self = Self {
        query_id: |_, _| None,
        event_id: |_| None,
        session_ids: |_| Vec::new(),
        has_verdicts: false,
    };
}

/// What a user gave as `--data`.
pub enum Source<'a> {
    /// With the keys of its first record, or the names in its header. A key of an object inside the
    /// record, or of the first one in an array, follows its parent's and a dot.
    File {
        path: &'a Path,
        keys: Vec<String>,
    },
    Folder(&'a Path),
}

impl Source<'_> {
    pub fn path(&self) -> &Path {
        match self {
            Self::File { path, .. } | Self::Folder(path) => path,
        }
    }

    pub fn has_key(&self, wanted: &str) -> bool {
        matches!(self, Self::File { keys, .. } if keys.iter().any(|key| key == wanted))
    }

    /// Whether `parent` is an object, or an array of them.
    pub fn has_keys_in(&self, parent: &str) -> bool {
        let is_inside = |key: &String| key.split_once('.').is_some_and(|(it, _)| it == parent);
        matches!(self, Self::File { keys, .. } if keys.iter().any(is_inside))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// A key that the format needs is missing, and its importer can say which. The others must be
    /// too particular for another benchmark to have them.
    Possible,
    /// The keys are there, but other formats may well have them too.
    Likely,
    Certain,
}

impl Benchmark {
    pub fn info(self) -> &'static SuiteInfo {
        self.suite().info()
    }

    pub fn title(self) -> &'static str {
        self.info().title
    }

    pub fn layout(self) -> &'static Layout {
        &self.info().layout
    }
}
