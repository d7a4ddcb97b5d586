//! Runs the scripts in tests/browser/, which drive Chromium.

use std::process::Command;

use crate::support::{Outcome, repository};

/// Runs tests/browser/`script`.mjs, which must succeed, and returns what it printed.
#[track_caller]
pub fn run(script: &str, args: &[&str]) -> String {
    let folder = repository().join("tests/browser");
    assert!(
        folder.join("node_modules").exists(),
        "Playwright is missing; run `cargo xtask test`, or `npm ci` in tests/browser"
    );
    let mut node = Command::new("node");
    Outcome::of(node.arg(folder.join(format!("{script}.mjs"))).args(args)).succeeds().stdout
}
