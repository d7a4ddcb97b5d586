//! Checks the crates that the host and the guests depend on against deny.toml.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::Run;
use crate::tools::linters::cargo_deny;
use crate::{guest_workspace, repository};

pub fn check() -> Result<()> {
    let (host, guests) = (repository(), &*guest_workspace());
    // The list of allowed duplicates must hold nothing that is no longer needed.
    let no_leftovers = ["--deny", "unmatched-skip", "--deny", "unnecessary-skip"];
    check_in(host)?
        .args(no_leftovers)
        .args(["licenses", "sources", "bans"])
        .run()
        .context("the host's dependencies break deny.toml; change them, or it with a reason")?;
    check_in(guests)?
        .args([
            "--allow",
            "license-not-encountered",
            "--allow",
            "license-exception-not-encountered",
        ])
        .args(["licenses", "sources"])
        .run()
        .context("the guests' dependencies break deny.toml; change them, or it with a reason")?;

    // Fetched apart from the check, so that no advisory can pass for a missing network.
    if !cargo_deny()?.args(["fetch", "db"]).succeeds()? {
        eprintln!("warning: advisories are unchecked, because their database could not be fetched");
        return Ok(());
    }
    [host, guests].into_iter().try_for_each(|workspace| {
        check_in(workspace)?
            .args(["--disable-fetch", "advisories"])
            .run()
            .context("a dependency has an advisory; update it, or give deny.toml a reason not to")
    })
}

fn check_in(workspace: &Path) -> Result<Command> {
    let mut command = cargo_deny()?;
    command.current_dir(workspace).args(["--workspace", "--locked", "check", "--config"]);
    command.arg(repository().join("deny.toml"));
    Ok(command)
}
