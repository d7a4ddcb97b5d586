//! Node.js, with npm.

use std::process::Command;

use anyhow::{Context, Result};

use super::{Environment, conda_forge, first_on_path, path_with, version};

/// Sets nothing if the Node.js on `PATH` will do.
pub fn provide() -> Result<Environment> {
    if version::is_at_least((20, 19), Command::new("node").arg("--version"))
        && first_on_path(["npm"]).is_some()
    {
        return Ok(Environment::new());
    }
    let programs = conda_forge::install("node", &["nodejs=20.20"]).context(
        "the tests need Node.js 20.19 or later, with npm; install it and put it on PATH",
    )?;
    Ok(vec![("PATH", path_with(programs)?)])
}
