use std::path::PathBuf;

use anyhow::Result;
use longarc_runs::RunFolder;

use crate::commands::Exit;
use crate::{results, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The folder of every shard, in any order
    #[arg(value_name = "RUN", required = true)]
    shards: Vec<PathBuf>,
    /// Where the whole run goes
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Print run.json instead of the tables
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let shards: Vec<_> =
            self.shards.iter().map(|path| RunFolder::open(path)).collect::<Result<_>>()?;
        let merged = longarc_runs::merge(&shards, &self.out)?;
        results::print(&merged, self.json)?;
        terminal::note(format_args!("The run is in {}", merged.path.display()));
        Ok(results::check_answered([&merged]))
    }
}
