//! The command line's grammar. Each command has a module with its `Args` and its `execute`.

mod admin;
mod audit;
mod build;
mod bundle;
mod compare;
mod completions;
mod dataset;
mod experiment;
mod explain;
mod export;
mod hypotheses;
mod judge;
mod merge;
mod new;
mod recording;
mod run;
mod score;
mod serve;
mod submit;
mod table;
mod verify;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// Runs memory benchmarks against sandboxed WebAssembly adapters.
#[derive(Parser)]
#[command(name = "longarc-host", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run an adapter on a benchmark and score it
    Run(Box<run::Args>),
    /// Run several adapters on several benchmarks, from one file
    Experiment(experiment::Args),
    /// Show why one query of a run was scored as it was
    Explain(explain::Args),
    /// Show whether runs really differ, and on which queries
    Compare(compare::Args),
    /// Set systems against benchmarks in one table
    Table(table::Args),
    /// Pack a run, its component and its data into one file that anyone can verify
    Bundle(bundle::Args),
    /// Run a finished run or a bundle again, offline, and compare
    Verify(verify::Args),
    /// Show what an adapter can reach, and test its isolation
    Audit(Box<audit::Args>),
    /// Join the shards of a run
    Merge(merge::Args),
    /// Score predictions that were made elsewhere
    Score(Box<score::Args>),
    /// Grade a finished run's answers with a model
    Judge(Box<judge::Args>),
    /// Write a run's answers in a benchmark's official format
    Hypotheses(hypotheses::Args),
    /// Generate, check, read or download datasets
    #[command(subcommand)]
    Dataset(dataset::Command),
    /// Show or trim the per-user recording of model replies
    #[command(subcommand)]
    Recording(recording::Command),
    /// Start an adapter project
    New(new::Args),
    /// Build an adapter project into a component
    Build(build::Args),
    /// Run a leaderboard
    Serve(serve::Args),
    /// Have a leaderboard measure an adapter
    Submit(submit::Args),
    /// Write a leaderboard as a static site, with CSV and JSON
    Export(export::Args),
    /// Manage a leaderboard's tokens, seasons, entries and backups
    Admin(admin::Args),
    /// Print shell completions
    Completions(completions::Args),
}

/// How a command ended when nothing went wrong.
pub enum Exit {
    Success,
    /// A check said no.
    Refused,
}

impl Cli {
    pub fn execute(self) -> Result<Exit> {
        match self.command {
            Command::Run(args) => args.execute(),
            Command::Experiment(args) => args.execute(),
            Command::Explain(args) => args.execute(),
            Command::Compare(args) => args.execute(),
            Command::Table(args) => args.execute(),
            Command::Bundle(args) => args.execute(),
            Command::Verify(args) => args.execute(),
            Command::Audit(args) => args.execute(),
            Command::Merge(args) => args.execute(),
            Command::Score(args) => args.execute(),
            Command::Judge(args) => args.execute(),
            Command::Hypotheses(args) => args.execute(),
            Command::Dataset(command) => command.execute(),
            Command::Recording(command) => command.execute(),
            Command::New(args) => args.execute(),
            Command::Build(args) => args.execute(),
            Command::Serve(args) => args.execute(),
            Command::Submit(args) => args.execute(),
            Command::Export(args) => args.execute(),
            Command::Admin(args) => args.execute(),
            Command::Completions(args) => args.execute(),
        }
    }
}
