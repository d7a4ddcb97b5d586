//! Type-checks the code for macOS and Windows. The tests are left out, since they need Linux.

use anyhow::{Result, ensure};

use crate::lint::DENY_WARNINGS;
use crate::process::{Run, cargo};
use crate::repository;
use crate::tools::rust_cross::{self, TARGETS};

pub fn run() -> Result<()> {
    let rust = rust_cross::provide()?;
    let no_compiler = repository().join("host/xtask/stand-ins/no-compiler");
    let mut failed = Vec::new();
    for target in TARGETS {
        let mut clippy = cargo(repository());
        clippy.envs(rust.clone()).env("CARGO_TARGET_DIR", repository().join("target/cross"));
        clippy.envs(
            ["CC", "CC_MASM_ASM", "AR"].map(|tool| (format!("{tool}_{target}"), &no_compiler)),
        );
        // In the release profile, because the other one optimises build scripts and macros.
        clippy.args(["clippy", "--release", "--locked", "--keep-going", "--target", target]);
        clippy.args(["--workspace", "--lib", "--bins", "--examples"]).args(DENY_WARNINGS);
        if !clippy.succeeds()? {
            failed.push(target);
        }
    }
    ensure!(failed.is_empty(), "clippy failed for {}; mend what it reported", failed.join(" and "));
    Ok(())
}
