use std::path::PathBuf;

use anyhow::Result;
use longarc_leaderboard::Operator;

use super::serve::DEFAULT_DIR;
use crate::commands::Exit;
use crate::terminal::{self, printable};

#[derive(clap::Args)]
pub struct Args {
    /// The leaderboard's folder
    #[arg(long, value_name = "DIR", default_value = DEFAULT_DIR)]
    dir: PathBuf,
    /// A new folder for the site
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let count = Operator::open(&self.dir)?.export(&self.out)?;
        let entries = if count == 1 { "entry" } else { "entries" };
        let index = self.out.join("index.html");
        terminal::print(printable(&format!("Wrote {count} {entries}; open {}", index.display())))?;
        Ok(Exit::Success)
    }
}
