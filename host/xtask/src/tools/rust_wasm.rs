//! A Rust that has the standard library for WebAssembly.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::{Environment, conda_forge, folder, path_with};
use crate::process::Run;

pub const TARGET: &str = "wasm32-unknown-unknown";

const NAME: &str = "rust";
const PACKAGES: [&str; 2] = ["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0"];

/// Sets nothing if the Rust in use has the target or rustup can add it. Otherwise `PATH` leads to
/// conda-forge's Rust.
pub fn provide() -> Result<Environment> {
    if has_target()? || (!folder(NAME).exists() && rustup_adds_target() && has_target()?) {
        return Ok(Environment::new());
    }
    let programs = conda_forge(NAME, &PACKAGES)
        .with_context(|| format!("Rust lacks its target; run `rustup target add {TARGET}`"))?;
    Ok(vec![("PATH", path_with(programs)?)])
}

fn has_target() -> Result<bool> {
    let arguments = ["--print", "target-libdir", "--target", TARGET];
    Ok(Path::new(Command::new("rustc").args(arguments).read()?.trim()).is_dir())
}

fn rustup_adds_target() -> bool {
    Command::new("rustup").args(["target", "add", TARGET]).run().is_ok()
}
