use std::collections::HashSet;
use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;

use longarc_benchmarks::{Cutoffs, Errata, Track};
use longarc_models::{EndpointConfig, ModelSettings};
use longarc_runtime::{Limits, Setup, Timeouts};
use longarc_scoring::judge::JudgeSettings;
use longarc_timeline::Extras;
use serde::{Deserialize, Serialize};

/// Every choice that can change a run's result. With the component, the dataset and the recording,
/// it is enough to repeat the run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub track: Track,
    /// Sorted by name, so that the order of flags changes nothing.
    pub options: Extras,
    pub seed: u64,
    pub limits: Limits,
    pub selection: Selection,
    pub shard: Option<Shard>,
    pub models: ModelSettings,
    pub judge: Option<JudgeSettings>,
    pub errata: Option<Errata>,
    #[serde(default, skip_serializing_if = "Cutoffs::is_empty")]
    pub cutoffs: Cutoffs,
}

impl Settings {
    /// Whether the adapter, a reader or a judge may call one.
    pub fn uses_models(&self) -> bool {
        self.models.grants_model() || self.models.has_reader() || self.judge.is_some()
    }

    pub(crate) fn setup(&self) -> Setup {
        Setup { options: self.options.clone(), seed: self.seed, limits: self.limits }
    }
}

/// Which of a dataset's queries to ask. An empty list allows all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    pub families: Vec<String>,
    pub scenarios: Vec<String>,
    pub queries: Vec<String>,
    /// At most this many queries, spread over the families.
    pub limit: Option<NonZeroUsize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sample: Option<QuerySample>,
}

/// So many queries, drawn so that each family keeps its share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QuerySample {
    pub size: NonZeroUsize,
    pub seed: u64,
}

impl Selection {
    /// Tells whether a query of a scenario and a family is allowed, before `limit` and `sample`.
    pub fn filter(&self) -> impl Fn([&String; 3]) -> bool {
        let lists =
            [&self.scenarios, &self.families, &self.queries].map(HashSet::<&String>::from_iter);
        move |names| {
            lists.iter().zip(names).all(|(list, name)| list.is_empty() || list.contains(name))
        }
    }
}

/// Every `count`-th of the selected scenarios, starting at `index`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: usize,
    pub count: NonZeroUsize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.split_once('/')
            .and_then(|(index, count)| {
                Some(Self { index: index.parse().ok()?, count: count.parse().ok()? })
            })
            .filter(|shard| shard.index < shard.count.get())
            .ok_or("write I/N with I from 0 to N-1, such as 0/4")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}

/// How a run is carried out. None of it can change a sealed result.
#[derive(Clone)]
pub struct Execution {
    /// How many copies of the adapter compute at once. Those that wait for a model do not count.
    pub jobs: NonZeroUsize,
    pub isolation: Isolation,
    pub timeouts: Timeouts,
    /// Carries on however many queries run out of fuel.
    pub keep_going: bool,
    pub endpoints: EndpointConfig,
}

impl Default for Execution {
    fn default() -> Self {
        Self {
            jobs: std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            isolation: Isolation::Auto,
            timeouts: Timeouts::DEFAULT,
            keep_going: false,
            endpoints: EndpointConfig::offline(Vec::new()),
        }
    }
}

/// How each query gets its throwaway copy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Isolation {
    /// In the sandbox, whichever is cheaper, scenario by scenario. For a process, `Shared`.
    #[default]
    Auto,
    /// A fresh instance ingests the whole history again. This defines the result.
    Replay,
    /// One instance ingests the history, and its process is forked.
    Fork,
    /// There are no copies. One instance answers at each cutoff, before it gets later events.
    Shared,
}
