//! Tests and lints what is written in Go and JavaScript, and the Rust that is in no workspace.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::process::{Run, cargo};
use crate::repository;
use crate::tools::{go, node};

const GO_SDK: &str = "guest-adapters/sdk/go";
const GO_EXAMPLE: &str = "examples/go";
const PROBES: &str = "tests/e2e/languages/probes";

/// The SDKs' own tests. Those of the examples run end to end, in new projects.
pub fn test() -> Result<()> {
    go_tool("go", GO_SDK)?.args(["test", "./..."]).run()?;
    node_tool("node")?.args(["--test", "tests/e2e/languages/sdk.test.mjs"]).run()
}

pub fn lint() -> Result<()> {
    lint_go()?;
    lint_javascript()?;
    lint_rust()
}

fn lint_go() -> Result<()> {
    let untidy = go_tool("gofmt", ".")?.args(["-l", GO_SDK, GO_EXAMPLE, PROBES]).read()?;
    ensure!(untidy.is_empty(), "run `gofmt -w` on:\n{untidy}");
    go_tool("go", GO_SDK)?.args(["vet", "./..."]).run()?;
    for folder in [GO_SDK, GO_EXAMPLE, &format!("{PROBES}/go")] {
        let for_wasm = [("GOOS", "wasip1"), ("GOARCH", "wasm")];
        go_tool("go", folder)?.envs(for_wasm).args(["vet", "./..."]).run()?;
    }
    Ok(())
}

fn lint_javascript() -> Result<()> {
    node_tool("npm")?.args(["ci", "--ignore-scripts", "--no-audit", "--no-fund"]).run()?;
    node_tool("npx")?.args(["--no", "--", "eslint", "--max-warnings", "0"]).run()?;
    node_tool("npx")?.args(["--no", "--", "tsc"]).run()
}

fn lint_rust() -> Result<()> {
    for project in [Path::new("examples/rust"), &Path::new(PROBES).join("rust")] {
        let project = repository().join(project);
        cargo(&project).args(["fmt", "--check"]).run()?;
        cargo(&project)
            .env("CARGO_TARGET_DIR", repository().join("target/examples"))
            .args(["clippy", "--all-targets", "--", "--deny", "warnings"])
            .run()?;
    }
    Ok(())
}

fn go_tool(program: &str, folder: &str) -> Result<Command> {
    let mut command = Command::new(program);
    command.envs(go::provide()?).current_dir(repository().join(folder));
    Ok(command)
}

fn node_tool(program: &str) -> Result<Command> {
    let mut command = Command::new(program);
    command.envs(node::provide()?).current_dir(repository());
    Ok(command)
}
