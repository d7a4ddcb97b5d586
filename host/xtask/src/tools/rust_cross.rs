//! A Rust that has the standard libraries for macOS and Windows.

use anyhow::{Context, Result};

use super::rust_wasm::{has_target, rustup_adds};
use super::{Environment, conda_forge, folder, path_with};

pub const TARGETS: [&str; 2] = ["aarch64-apple-darwin", "x86_64-pc-windows-msvc"];

const NAME: &str = "rust-cross";
const PACKAGES: [&str; 3] = [
    "rust=1.96.0",
    "rust-std-aarch64-apple-darwin=1.96.0",
    "rust-std-x86_64-pc-windows-msvc=1.96.0",
];

/// Sets nothing if the Rust in use has the targets or rustup can add them. Otherwise `PATH` leads
/// to conda-forge's Rust.
pub fn provide() -> Result<Environment> {
    for target in TARGETS {
        if !has_target(target)? && (folder(NAME).exists() || !rustup_adds(target)?) {
            return from_conda_forge();
        }
    }
    Ok(Environment::new())
}

fn from_conda_forge() -> Result<Environment> {
    let programs = conda_forge::install(NAME, &PACKAGES).with_context(|| {
        let targets = TARGETS.join(" ");
        format!("macOS and Windows are unchecked; run `rustup target add {targets}`")
    })?;
    Ok(vec![("PATH", path_with(programs)?)])
}
