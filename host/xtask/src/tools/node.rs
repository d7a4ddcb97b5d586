//! Node.js, with npm.

use anyhow::{Context, Result};

use super::{Environment, conda_forge, first_on_path, path_with};

/// Sets nothing if npm is on `PATH`.
pub fn provide() -> Result<Environment> {
    if first_on_path(["npm"]).is_some() {
        return Ok(Environment::new());
    }
    let programs =
        conda_forge("node", &["nodejs"]).context("install Node.js and put it on PATH")?;
    Ok(vec![("PATH", path_with(programs)?)])
}
