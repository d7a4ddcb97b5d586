use anyhow::Result;

use crate::process::{Run, cargo};
use crate::{guest_workspace, guests, languages, python, repository};

const DENY_WARNINGS: [&str; 3] = ["--", "--deny", "warnings"];

pub fn run() -> Result<()> {
    for workspace in [repository(), &guest_workspace()] {
        cargo(workspace).args(["fmt", "--all", "--check"]).run()?;
    }
    python::lint()?;
    languages::lint()?;
    let clippy = ["clippy", "--workspace", "--all-targets", "--locked"];
    // In the tests' profile, whose build scripts and macros it can then reuse.
    cargo(repository()).args(clippy).arg("--release").args(DENY_WARNINGS).run()?;
    // The guests' tests exist only natively, and the SDK's bindings only in WebAssembly.
    cargo(&guest_workspace()).args(clippy).args(DENY_WARNINGS).run()?;
    guests::cargo_for_wasm("clippy")?.args(DENY_WARNINGS).run()
}
