mod export;
mod fetch;
mod generate;
mod show;
mod validate;

use anyhow::Result;
use clap::Subcommand;

use super::Exit;

#[derive(Subcommand)]
pub enum Command {
    /// Write LongArc or LongArc 2 scenarios from a seed
    Generate(generate::Args),
    /// Check a dataset and count what it holds
    Validate(validate::Args),
    /// Print scenarios for people to read
    Show(show::Args),
    /// Download a public benchmark from its official home
    Fetch(fetch::Args),
    /// Write events and questions as JSON Lines without gold, for another harness
    Export(export::Args),
}

impl Command {
    pub fn execute(self) -> Result<Exit> {
        match self {
            Self::Generate(args) => args.execute(),
            Self::Validate(args) => args.execute(),
            Self::Show(args) => args.execute(),
            Self::Fetch(args) => args.execute(),
            Self::Export(args) => args.execute(),
        }
    }
}
