use anyhow::{Result, bail};

use crate::commands::Verdict;

#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn execute(self) -> Result<Verdict> {
        bail!("this command is not built yet")
    }
}
