//! The standard Go toolchain.

use anyhow::{Context, Result};

use super::{Environment, conda_forge, first_on_path, path_with};

/// Sets nothing if Go is on `PATH`.
pub fn provide() -> Result<Environment> {
    if first_on_path(["go"]).is_some() {
        return Ok(Environment::new());
    }
    let programs = conda_forge("go", &["go"]).context("install Go and put it on PATH")?;
    Ok(vec![("PATH", path_with(programs)?)])
}
