//! Chromium, and the Playwright library with which the tests drive it.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::{Environment, first_on_path, node};
use crate::process::Run;
use crate::repository;

const VARIABLE: &str = "LONGARC_CHROMIUM";
const NAMES: [&str; 3] = ["chromium", "chromium-browser", "google-chrome"];

pub fn provide() -> Result<Environment> {
    let chosen = std::env::var_os(VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from);
    let chromium = chosen.or_else(|| first_on_path(NAMES)).map_or_else(install_chromium, Ok);
    let chromium = chromium.with_context(|| {
        format!(
            "the tests need Chromium, which xtask can install only as root on Debian; install it with your \
             system's package manager, or set {VARIABLE} to its path"
        )
    })?;
    Command::new("npm")
        .envs(node::provide()?)
        .args(["ci", "--no-audit", "--no-fund", "--prefer-offline"])
        .current_dir(repository().join("tests/browser"))
        .run()?;
    Ok(vec![(VARIABLE, chromium.into())])
}

/// Takes Debian and root, as on a CI machine.
fn install_chromium() -> Result<PathBuf> {
    Command::new("apt-get").args(["update", "--quiet"]).run()?;
    Command::new("apt-get")
        .args(["install", "--quiet", "--yes", "--no-install-recommends"])
        .args(["chromium", "fonts-liberation"])
        .env("DEBIAN_FRONTEND", "noninteractive")
        .run()?;
    first_on_path(NAMES).context("its package installed no program")
}
