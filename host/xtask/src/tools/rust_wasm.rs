//! A Rust that has the standard library for WebAssembly.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::{Environment, conda_forge, folder, path_with};
use crate::process::Run;

pub const TARGET: &str = "wasm32-unknown-unknown";

const WASIP2: &str = "wasm32-wasip2";
const NAME: &str = "rust";
const PACKAGES: [&str; 2] = ["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0"];

/// Sets nothing if the Rust in use has the target or rustup can add it. Otherwise `PATH` leads to
/// conda-forge's Rust.
pub fn provide() -> Result<Environment> {
    if has_target(TARGET)? || (!folder(NAME).exists() && rustup_adds(TARGET)?) {
        return Ok(Environment::new());
    }
    let programs = conda_forge::install(NAME, &PACKAGES)
        .with_context(|| format!("Rust lacks its target; run `rustup target add {TARGET}`"))?;
    Ok(vec![("PATH", path_with(programs)?)])
}

/// Names conda-forge's Rust, if it is needed, in a variable of its own. On `PATH` it would build the
/// host too.
pub fn for_tests() -> Result<Environment> {
    let programs =
        provide()?.into_iter().filter_map(|(_, path)| std::env::split_paths(&path).next());
    Ok(programs.map(|folder| ("LONGARC_WASM_RUST", folder.into())).collect())
}

/// Whether the tests' Rust has the target with WASI, which only rustup can add.
pub fn provide_wasip2() -> Result<bool> {
    Ok(provide()?.is_empty() && (has_target(WASIP2)? || rustup_adds(WASIP2)?))
}

pub(super) fn has_target(target: &str) -> Result<bool> {
    let arguments = ["--print", "target-libdir", "--target", target];
    Ok(Path::new(Command::new("rustc").args(arguments).read()?.trim()).is_dir())
}

pub(super) fn rustup_adds(target: &str) -> Result<bool> {
    Ok(Command::new("rustup").args(["target", "add", target]).run().is_ok() && has_target(target)?)
}
