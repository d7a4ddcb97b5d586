//! The standard Go toolchain.

use std::process::Command;

use anyhow::{Context, Result};

use super::{Environment, conda_forge, path_with, version};

/// Sets nothing if the Go on `PATH` will do.
pub fn provide() -> Result<Environment> {
    if version::is_at_least((1, 24), Command::new("go").arg("version")) {
        return Ok(Environment::new());
    }
    // The package `go` would bring C and Fortran compilers along.
    let programs = conda_forge::install("go", &["go-nocgo=1.26"])
        .context("the tests need Go 1.24 or later; install it and put it on PATH")?;
    Ok(vec![("PATH", path_with(programs)?)])
}
