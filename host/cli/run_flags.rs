//! Flags that every command which runs an adapter shares.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use longarc_benchmarks::Track;
use longarc_runs::{Execution, Isolation, Settings};
use longarc_runtime::{Limits, Timeouts};
use longarc_timeline::Extras;

use crate::units::{self, Bytes};

/// What the adapter is given. All of it can change a prediction.
#[derive(clap::Args)]
#[command(next_help_heading = "Adapter")]
pub struct AdapterFlags {
    /// `text` withholds each event's `statement` and each query's `request`
    #[arg(long, default_value = "structured", value_parser = track())]
    track: Track,
    /// Passed to the adapter's `configure`
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    option: Vec<(String, String)>,
    /// Fixes the adapter's random bytes
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Fuel for one call, before the allowance for the text delivered so far
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.fuel, value_parser = units::count)]
    fuel: u64,
    /// All of an instance's memories and tables together
    #[arg(long, value_name = "SIZE", default_value_t = Bytes(Limits::DEFAULT.memory_bytes))]
    memory: Bytes,
    /// The longest answer
    #[arg(long, value_name = "SIZE", default_value_t = Bytes(Limits::DEFAULT.answer_bytes))]
    max_answer: Bytes,
    /// The most citations in one prediction
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.citations, value_parser = units::count)]
    max_citations: u64,
    /// The most `context` and `extras` in one prediction
    #[arg(long, value_name = "SIZE", default_value_t = Bytes(Limits::DEFAULT.context_bytes))]
    max_context: Bytes,
}

impl AdapterFlags {
    /// Takes what it has no flag for from `others`.
    pub fn settings(&self, others: Settings) -> Result<Settings> {
        let mut options = BTreeMap::new();
        for (key, value) in self.option.iter().cloned() {
            ensure!(!options.contains_key(&key), "--option {key} is given twice; keep one");
            options.insert(key, value);
        }
        Ok(Settings {
            track: self.track,
            options: Extras(options.into_iter().collect()),
            seed: self.seed,
            limits: Limits {
                fuel: self.fuel,
                memory_bytes: self.memory.0,
                answer_bytes: self.max_answer.0,
                citations: self.max_citations,
                context_bytes: self.max_context.0,
            },
            ..others
        })
    }
}

/// How the work is done. None of it can change a sealed adapter's prediction.
#[derive(clap::Args)]
#[command(next_help_heading = "Execution")]
pub struct ExecutionFlags {
    /// How many copies of the adapter compute at once [default: the number of cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// How each query gets its throwaway copy; with `shared`, a native adapter's queries get none
    #[arg(long, value_name = "MODE", default_value = "auto", value_parser = isolation())]
    isolation: Isolation,
    /// Stop the run, or fail a native adapter's query, when one call takes longer [default: 300]
    #[arg(long, value_name = "SECONDS", value_parser = units::seconds)]
    watchdog: Option<Duration>,
    /// Refuse a component that takes longer than this to compile [default: 300]
    #[arg(long, value_name = "SECONDS", value_parser = units::seconds)]
    compile_timeout: Option<Duration>,
    /// Do not stop after 8 queries have run out of fuel
    #[arg(long)]
    keep_going: bool,
}

impl ExecutionFlags {
    pub fn execution(&self) -> Execution {
        let default = Execution::default();
        Execution {
            jobs: self.jobs.unwrap_or(default.jobs),
            isolation: self.isolation,
            timeouts: self.timeouts(),
            keep_going: self.keep_going,
            ..default
        }
    }

    fn timeouts(&self) -> Timeouts {
        Timeouts {
            compile: self.compile_timeout.unwrap_or(Timeouts::DEFAULT.compile),
            watchdog: self.watchdog.unwrap_or(Timeouts::DEFAULT.watchdog),
        }
    }
}

/// A parser for one of a few names, which the help lists.
pub fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.map(|(name, _)| name)).try_map(move |given| {
        let chosen = choices.iter().find(|(name, _)| *name == given);
        chosen.map(|&(_, value)| value).ok_or("not one of the choices")
    })
}

pub fn track() -> impl TypedValueParser<Value = Track> {
    one_of([Track::Structured, Track::Text].map(|track| (track.name(), track)))
}

fn isolation() -> impl TypedValueParser<Value = Isolation> {
    one_of([
        ("auto", Isolation::Auto),
        ("replay", Isolation::Replay),
        ("fork", Isolation::Fork),
        ("shared", Isolation::Shared),
    ])
}

pub fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) =
        text.split_once('=').filter(|(key, _)| !key.is_empty()).ok_or("write KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}
