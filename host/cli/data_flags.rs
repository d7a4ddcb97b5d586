//! Flags that say which data to read, which of its queries to ask, and what to measure.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::builder::TypedValueParser;
use longarc_benchmarks::custom::{DateOrder, QuestionFile};
use longarc_benchmarks::longarc::Split;
use longarc_benchmarks::longarc2::{self, Tier};
use longarc_benchmarks::{BuiltinSuite, Cutoffs, Dataset, Errata};
use longarc_runs::{QuerySample, Selection, Settings, Shard};

use crate::run_flags::one_of;
use crate::shard;

/// Each cutoff adds figures to every line of a run's scores.
const MAX_CUTOFFS: usize = 20;

pub fn split() -> impl TypedValueParser<Value = Split> {
    one_of([Split::Dev, Split::Validation, Split::Test, Split::All].map(|it| (it.name(), it)))
}

/// Which of the built-in suites is meant.
#[derive(clap::Args)]
pub struct SuiteFlags {
    /// A built-in suite [default: longarc]
    #[arg(long, value_name = "NAME", value_parser = one_of(
        [("longarc", BuiltinSuite::LongArc), (longarc2::NAME, BuiltinSuite::LongArc2(Tier::S))]
    ))]
    suite: Option<BuiltinSuite>,
    /// How long LongArc 2's histories are: 8k, 128k or 1M tokens [default: s]
    #[arg(long, value_parser = one_of(Tier::ALL.map(|tier| (tier.name(), tier))))]
    tier: Option<Tier>,
}

impl SuiteFlags {
    pub fn chosen(&self) -> Result<BuiltinSuite> {
        match (self.suite.unwrap_or_default(), self.tier) {
            (suite, None) => Ok(suite),
            (BuiltinSuite::LongArc2(_), Some(tier)) => Ok(BuiltinSuite::LongArc2(tier)),
            _ => bail!("only LongArc 2 has tiers; add --suite longarc-2, or drop --tier"),
        }
    }
}

/// What makes a dataset of the user's own chats.
#[derive(clap::Args)]
pub struct QuestionFlags {
    /// Your own questions about your own chats, as CSV, TSV, XLSX or JSON Lines
    #[arg(long, value_name = "FILE")]
    questions: Option<PathBuf>,
    /// What a date such as 01/02/2024 means in your chats and questions
    #[arg(long, value_name = "ORDER", value_parser = one_of(
        [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| (order.name(), order))
    ))]
    dates: Option<DateOrder>,
}

impl QuestionFlags {
    pub fn open(&self, data: &Path) -> Result<Dataset> {
        Dataset::open_with(data, &QuestionFile { path: self.questions.clone(), dates: self.dates })
    }

    pub fn open_or_builtin(
        &self,
        data: Option<&Path>,
        suite: &SuiteFlags,
        split: Split,
    ) -> Result<Dataset> {
        let Some(data) = data else {
            ensure!(
                self.questions.is_none() && self.dates.is_none(),
                "--questions and --dates are for your own chats; give those with --data"
            );
            return Ok(suite.chosen()?.published(split));
        };
        ensure!(
            suite.suite.is_none() && suite.tier.is_none(),
            "--suite and --tier choose built-in data, and --data says for itself what it is; drop one"
        );
        self.open(data)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Queries and figures")]
pub struct QueryFlags {
    /// Only this family's queries
    #[arg(long, value_name = "NAME")]
    family: Vec<String>,
    /// Only this scenario's queries
    #[arg(long, value_name = "ID")]
    scenario: Vec<String>,
    /// Only this query
    #[arg(long, value_name = "ID")]
    query: Vec<String>,
    /// At most N queries, spread evenly over the families
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// N queries drawn at random, with each family keeping its share
    #[arg(long, value_name = "N", conflicts_with = "limit")]
    sample: Option<NonZeroUsize>,
    /// Draws another --sample [default: 0]
    #[arg(long, value_name = "N", requires = "sample")]
    sample_seed: Option<u64>,
    /// Every Nth scenario, from the Ith; `auto` takes both from a Slurm job array
    #[arg(long, value_name = "I/N", value_parser = shard::parse)]
    shard: Option<Shard>,
    /// Known errors in the answer key, to also score without those questions
    #[arg(long, value_name = "FILE")]
    errata: Option<PathBuf>,
    /// Measure retrieval at these ranks too, beside 1, 5 and 10
    #[arg(long, value_name = "K,…", value_delimiter = ',')]
    k: Vec<NonZeroUsize>,
    /// Measure recall within these numbers of tokens too, beside 1000 and 4000
    #[arg(long, value_name = "N,…", value_delimiter = ',')]
    k_tokens: Vec<NonZeroUsize>,
}

impl QueryFlags {
    /// Whether it asks for a few queries, to try something out.
    pub fn is_trial(&self) -> bool {
        self.limit.is_some() || !self.query.is_empty()
    }

    /// All other settings have their defaults.
    pub fn settings(&self, dataset: &Dataset) -> Result<Settings> {
        let cutoffs = Cutoffs { ranks: sorted(&self.k)?, tokens: sorted(&self.k_tokens)? };
        ensure!(
            cutoffs.is_empty() || !dataset.benchmark.retrieval_metrics(&cutoffs).is_empty(),
            "{} has no figures of ranked evidence; drop --k and --k-tokens",
            dataset.benchmark.title()
        );
        let seed = self.sample_seed.unwrap_or_default();
        Ok(Settings {
            selection: Selection {
                families: self.family.clone(),
                scenarios: self.scenario.clone(),
                queries: self.query.clone(),
                limit: self.limit,
                sample: self.sample.map(|size| QuerySample { size, seed }),
            },
            shard: self.shard,
            errata: self.errata.as_deref().map(|path| Errata::read(path, dataset)).transpose()?,
            cutoffs,
            ..Settings::default()
        })
    }
}

fn sorted(cutoffs: &[NonZeroUsize]) -> Result<Vec<usize>> {
    ensure!(cutoffs.len() <= MAX_CUTOFFS, "that is too many cutoffs; give at most {MAX_CUTOFFS}");
    let cutoffs: std::collections::BTreeSet<_> = cutoffs.iter().map(|it| it.get()).collect();
    Ok(Vec::from_iter(cutoffs))
}
