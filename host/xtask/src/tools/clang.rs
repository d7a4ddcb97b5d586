//! A C compiler and an archiver for WebAssembly, with which the `sqlite` baseline builds SQLite.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::{Environment, conda_forge, first_on_path};
use crate::process::Run;

/// The versions that are looked for under Debian's names, such as `clang-19`.
const VERSIONS: std::ops::RangeInclusive<u32> = 16..=24;

pub fn provide() -> Result<Environment> {
    let (compiler, archiver) = match on_path() {
        Some(found) => found,
        None => {
            let programs = conda_forge::install("clang", &["clang-19", "llvm-tools-19"])
                .context("SQLite needs clang and llvm-ar; install LLVM and put it on PATH")?;
            (programs.join("clang-19"), programs.join("llvm-ar-19"))
        }
    };
    Ok(vec![
        ("CC_wasm32_unknown_unknown", compiler.into()),
        ("AR_wasm32_unknown_unknown", archiver.into()),
    ])
}

fn on_path() -> Option<(PathBuf, PathBuf)> {
    let find = |program: &str| {
        let versioned = VERSIONS.rev().map(|version| format!("{program}-{version}"));
        first_on_path(versioned.chain([program.to_owned()]))
    };
    let compiler = find("clang")?;
    // Apple's clang has no WebAssembly back end.
    let targets = Command::new(&compiler).arg("--print-targets").read().ok()?;
    targets.contains("wasm32").then_some((compiler, find("llvm-ar")?))
}
