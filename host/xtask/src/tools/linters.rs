//! The linters that belong to no language's toolchain.

use std::process::Command;

use anyhow::Result;

use super::{conda_forge, path_with};
use crate::repository;

pub fn cargo_deny() -> Result<Command> {
    command("cargo-deny", "cargo-deny", &["cargo-deny=0.19.0"])
}

pub fn actionlint() -> Result<Command> {
    with_shellcheck("actionlint")
}

pub fn shellcheck() -> Result<Command> {
    with_shellcheck("shellcheck")
}

/// The two share a folder, because actionlint gives a workflow's scripts to ShellCheck.
fn with_shellcheck(program: &str) -> Result<Command> {
    command(program, "actionlint", &["actionlint=1.7.12", "shellcheck=0.11.0"])
}

fn command(program: &str, tool: &str, packages: &[&str]) -> Result<Command> {
    let mut command = Command::new(program);
    command.env("PATH", path_with(conda_forge::install(tool, packages)?)?);
    command.current_dir(repository());
    Ok(command)
}
