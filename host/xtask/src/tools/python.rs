//! A virtual environment with what builds, checks and tests the Python code.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::{Environment, conda_forge, install_once, path_with, version};
use crate::process::Run;

const PACKAGES: [&str; 6] = [
    "componentize-py==0.25.1",
    "mypy==2.5.0",
    "pip==26.3.1",
    "pytest==9.2.0",
    "ruff==0.17.8",
    "tzdata==2026.6",
];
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
    let create = |folder: &Path| create_environment(folder, packages).map(drop);
    Ok(install_once(name, &packages.join(" "), create)?.join(PROGRAMS))
}

/// Likewise in `folder`, for a tool of which the environment is only a part.
pub(super) fn create_environment(folder: &Path, packages: &[&str]) -> Result<PathBuf> {
    Command::new(interpreter()?).args(["-m", "venv"]).arg(folder).run()?;
    let programs = folder.join(PROGRAMS);
    let install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"];
    Command::new(programs.join("python")).args(install).args(packages).run()?;
    Ok(programs)
}

/// A Python that can make virtual environments.
fn interpreter() -> Result<PathBuf> {
    // Debian's Python has `venv` but, without one more package, not the `ensurepip` that it needs.
    let probe = ["-c", "import ensurepip, sys, venv; print(sys.version)"];
    let will_do = |name: &&str| version::is_at_least((3, 11), Command::new(name).args(probe));
    if let Some(name) = ["python3", "python"].into_iter().find(will_do) {
        return Ok(name.into());
    }
    let programs = conda_forge::install("cpython", &["python=3.11"])
        .context("the tests need Python 3.11 or later, with venv; install it and put it on PATH")?;
    Ok(programs.join("python3"))
}
