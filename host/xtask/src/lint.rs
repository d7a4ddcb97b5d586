//! Every check that runs no test, with the cheapest first.

mod crate_graph;
mod dependencies;

use anyhow::Result;

use crate::process::{Run, cargo};
use crate::tools::{conda_forge, linters};
use crate::{guest_workspace, guests, languages, python, repository};

pub const DENY_WARNINGS: [&str; 3] = ["--", "--deny", "warnings"];

const SCRIPTS: [&str; 6] = [
    ".ci/run",
    "examples/native.sh",
    "host/xtask/stand-ins/no-compiler",
    "host/xtask/stand-ins/refuse",
    "tests/install.sh",
    "tests/slurm.sh",
];

#[derive(clap::Args)]
pub struct Args {
    /// Run only these checks
    checks: Vec<Check>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Check {
    /// rustfmt
    Format,
    /// The crate graph against the table in docs/architecture.md
    Crates,
    /// actionlint and ShellCheck
    Scripts,
    /// cargo-deny: licences, sources, duplicates and advisories
    Dependencies,
    /// Ruff and mypy
    Python,
    /// Go, JavaScript, and the Rust that is in no workspace
    Languages,
    /// Clippy, on the guests and the host
    Clippy,
}

pub fn run(args: &Args) -> Result<()> {
    let all = <Check as clap::ValueEnum>::value_variants().iter();
    let mut chosen = all.filter(|check| args.checks.is_empty() || args.checks.contains(check));
    chosen.try_for_each(|check| match check {
        Check::Format => format(),
        Check::Crates => crate_graph::check(),
        Check::Scripts => scripts(),
        Check::Dependencies => dependencies::check(),
        Check::Python => python::lint(),
        Check::Languages => languages::lint(),
        Check::Clippy => clippy(),
    })
}

fn format() -> Result<()> {
    for workspace in [repository(), &guest_workspace()] {
        cargo(workspace).args(["fmt", "--all", "--check"]).run()?;
    }
    conda_forge::cargo_for_installer("fmt").arg("--check").run()
}

fn scripts() -> Result<()> {
    linters::actionlint()?.run()?;
    linters::shellcheck()?.args(["--severity", "warning"]).args(SCRIPTS).run()
}

fn clippy() -> Result<()> {
    let clippy = ["clippy", "--workspace", "--all-targets", "--locked"];
    // The guests' tests exist only natively, and the SDK's bindings only in WebAssembly.
    cargo(&guest_workspace()).args(clippy).args(DENY_WARNINGS).run()?;
    guests::cargo_for_wasm("clippy")?.args(DENY_WARNINGS).run()?;
    // In the tests' profile, so that the two share build scripts and macros.
    cargo(repository()).args(clippy).arg("--release").args(DENY_WARNINGS).run()
}
