//! A virtual environment with what builds, checks and tests the Python code.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::{Environment, first_on_path, install_once, path_with};
use crate::process::Run;

const PACKAGES: [&str; 5] =
    ["componentize-py==0.25.1", "mypy==2.5.0", "pytest==9.2.0", "ruff==0.17.8", "tzdata==2026.6"];
const PROGRAMS: &str = if cfg!(windows) { "Scripts" } else { "bin" };

pub fn provide() -> Result<Environment> {
    Ok(vec![("PATH", path_with(programs()?)?)])
}

/// The folder of its programs.
pub fn programs() -> Result<PathBuf> {
    environment("python", &PACKAGES)
}

/// Makes a virtual environment with `packages`, and returns the folder of its programs.
pub fn environment(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let folder = install_once(name, &packages.join(" "), |folder| {
        let python = first_on_path(["python3", "python"]).context("Python is not on PATH")?;
        Command::new(python).args(["-m", "venv"]).arg(folder).run()?;
        let mut pip = Command::new(folder.join(PROGRAMS).join("pip"));
        pip.args(["install", "--quiet", "--disable-pip-version-check"]).args(packages).run()
    })?;
    Ok(folder.join(PROGRAMS))
}
