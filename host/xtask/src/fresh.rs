//! Checks that the tools can be had on a machine with only Rust and a C compiler.

use std::process::Command;

use anyhow::{Context, Result};

use crate::lint::DENY_WARNINGS;
use crate::process::Run;
use crate::tools::{self, conda_forge};
use crate::{languages, python};

const RUST: [&str; 2] = ["cargo", "rustc"];
const C: [&str; 4] = ["cc", "ar", "as", "ld"];
const SHELL: [&str; 6] = ["sh", "bash", "env", "cat", "dirname", "uname"];

#[derive(clap::Args)]
pub struct Args {
    /// This is the second process, which has the bare PATH
    #[arg(long, hide = true)]
    inside: bool,
}

pub fn run(args: &Args) -> Result<()> {
    if args.inside {
        return install_and_use_tools();
    }
    let (programs, empty_tools) = (tempfile::tempdir()?, tempfile::tempdir()?);
    for name in [&RUST[..], &C, &SHELL].concat() {
        let program = which::which(name).with_context(|| format!("put `{name}` on PATH"))?;
        Command::new("ln").arg("-s").arg(program).arg(programs.path().join(name)).run()?;
    }
    Command::new(std::env::current_exe()?)
        .args(["fresh", "--inside"])
        .env("PATH", programs.path())
        .env("LONGARC_TOOLS", empty_tools.path().join("tools"))
        .env("RATTLER_CACHE_DIR", empty_tools.path().join("downloads"))
        // Chromium comes from the system's packages, so a bare PATH proves nothing about it.
        .envs(tools::browser::provide()?)
        .run()?;
    // Here and not in `lint`, because it takes minutes.
    let mut clippy = conda_forge::cargo_for_installer("clippy");
    clippy.args(["--locked", "--examples"]).args(DENY_WARNINGS).run()
}

fn install_and_use_tools() -> Result<()> {
    let versions = "go version; node --version; npm --version; python3 --version
        \"$LONGARC_LLAMA_SERVER\" --version";
    Command::new("sh").args(["-ec", versions]).envs(tools::all()?).run()?;
    python::test()?;
    languages::test()
}
