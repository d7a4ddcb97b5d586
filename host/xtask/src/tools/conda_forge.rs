//! Packages from conda-forge, which need no root.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::{first_on_path, install_once};
use crate::process::{Run, cargo};
use crate::repository;

/// Installs `packages` as the tool `name`, and returns the folder of their programs.
pub fn install(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let folder =
        install_once(name, &packages.join(" "), |folder| create(folder).args(packages).run())?;
    Ok(folder.join("bin"))
}

/// `cargo SUBCOMMAND` for the installer that stands in for a conda tool.
pub fn cargo_for_installer(subcommand: &str) -> Command {
    let mut command = cargo(&repository().join("host/xtask/installer"));
    command.env("CARGO_TARGET_DIR", repository().join("target/installer")).arg(subcommand);
    command
}

/// A command that installs the packages that follow it into `folder`.
fn create(folder: &Path) -> Command {
    let mut command;
    if let Some(conda) = first_on_path(["micromamba", "mamba", "conda"]) {
        command = Command::new(conda);
        command.args(["create", "--quiet", "--yes", "--override-channels"]);
        command.args(["--channel", "conda-forge", "--prefix"]);
    } else {
        command = cargo_for_installer("run");
        command.args(["--locked", "--example", "conda-forge-installer", "--"]);
    }
    command.arg(folder);
    command
}
