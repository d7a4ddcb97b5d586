//! Runs the tests in two parts: those that need only Rust and a C compiler, and then the rest.

mod selection;

use std::process::Command;

use anyhow::{Result, ensure};

use crate::process::{Run, cargo};
use crate::tools::Environment;
use crate::{guest_workspace, guests, languages, python, repository, systems, tools};

#[derive(clap::Args)]
pub struct Args {
    /// Run only what needs nothing but Rust and a C compiler
    #[arg(long)]
    quick: bool,
}

pub fn run(args: &Args) -> Result<()> {
    if args.quick {
        return quick_part(&slow_tests()?, &mut host_tests(&[]));
    }
    // First, so that a tool that cannot be had does not cost a build.
    let tools = tools::for_tests()?;
    let slow = slow_tests()?;
    // A quick test that needs a guest would otherwise pass here and fail in a new clone.
    guests::remove()?;
    quick_part(&slow, with_public_data(&mut host_tests(&[]))?)?;
    slow_part(slow, tools)
}

fn quick_part(slow: &[String], host_tests: &mut Command) -> Result<()> {
    for targets in ["--lib", "--doc"] {
        cargo(&guest_workspace()).args(["test", "--workspace", "--locked", targets]).run()?;
    }
    host_tests.env("PATH", tools::path_with(repository().join("host/xtask/stand-ins/quick"))?);
    host_tests.arg("--exact").args(slow.iter().flat_map(|name| ["--skip", name]));
    ensure!(
        host_tests.succeeds()?,
        "a quick test failed; if it lacks a test adapter or a tool, list it in {}",
        selection::FILE
    );
    Ok(())
}

fn slow_part(mut slow: Vec<String>, tools: Environment) -> Result<()> {
    guests::build(&guests::Args::default())?;
    python::test()?;
    languages::test()?;

    if !tools::rust_wasm::provide_wasip2()? {
        eprintln!("warning: Rust has no wasm32-wasip2 target, so the tests of it are skipped");
        slow.retain(|name| !name.contains("wasip2"));
    }
    slow.retain(|name| !name.starts_with(systems::TESTS));
    let mut tests = host_tests(&END_TO_END);
    with_public_data(&mut tests)?.envs(tools).arg("--exact").args(slow);
    ensure!(
        tests.succeeds()?,
        "an end-to-end test failed; to run it alone, use \
         `cargo xtask tools cargo test --release --workspace --test e2e NAME`"
    );
    Ok(())
}

const END_TO_END: [&str; 2] = ["--test", "e2e"];

/// The names of the tests that the quick part leaves out.
fn slow_tests() -> Result<Vec<String>> {
    selection::slow_tests(&host_tests(&END_TO_END).args(["--list", "--format", "terse"]).read()?)
}

/// Further arguments go to the test programs. The profile and the packages are always the same, so
/// that nothing is built twice.
fn host_tests(targets: &[&str]) -> Command {
    let mut command = cargo(repository());
    command.args(["test", "--release", "--workspace", "--locked", "--no-fail-fast"]);
    command.args(targets).arg("--");
    command
}

fn with_public_data(tests: &mut Command) -> Result<&mut Command> {
    if let Some(data) = std::env::var_os("LONGARC_DATA").filter(|data| !data.is_empty()) {
        // Each crate's tests run in that crate's folder.
        tests.env("LONGARC_DATA", std::path::absolute(data)?).arg("--include-ignored");
    }
    Ok(tests)
}
