use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::commands::{Cli, Exit};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        // Into a buffer, because the generator panics if its reader goes away.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "longarc-host", &mut script);
        terminal::print(String::from_utf8_lossy(&script).trim_end())?;
        Ok(Exit::Success)
    }
}
