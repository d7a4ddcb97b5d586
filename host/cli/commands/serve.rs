use std::path::PathBuf;

use anyhow::Result;
use longarc_leaderboard::Server;

use crate::commands::Exit;
use crate::terminal::{self, printable};

pub const DEFAULT_DIR: &str = "leaderboard";

#[derive(clap::Args)]
pub struct Args {
    /// The leaderboard's folder, which is made if need be
    #[arg(long, value_name = "DIR", default_value = DEFAULT_DIR)]
    dir: PathBuf,
    /// Where to listen; port 0 takes any free one
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:8420")]
    listen: String,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let server = Server::open(&self.dir, &self.listen, |line| terminal::note(printable(line)))?;
        let (address, has_submitters) = (server.address()?, server.has_submitters()?);
        server.run(|| {
            terminal::print(format_args!("Listening on http://{address}"))?;
            if !address.ip().is_loopback() {
                terminal::warn(
                    "tokens reach this port unencrypted; put a TLS proxy in front of it",
                );
            }
            if !has_submitters {
                terminal::note(format_args!(
                    "Submitting takes a token. To issue the first, run in another terminal:\n  \
                     longarc-host admin token issue NAME --dir {:?}",
                    self.dir
                ));
            }
            Ok(())
        })?;
        Ok(Exit::Success)
    }
}
