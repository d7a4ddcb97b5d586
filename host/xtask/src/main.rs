//! `cargo xtask`: everything that a contributor runs beyond plain cargo.

mod acceptance;
mod baselines;
mod bench;
mod cross;
mod fresh;
mod guests;
mod languages;
mod lint;
mod process;
mod python;
mod reproduce;
mod systems;
mod test;
mod tools;
mod wheels;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;

/// Tools that are missing are installed into .tools/, or the folder that LONGARC_TOOLS names.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the Rust guests as target/guests/NAME.wasm
    Guests(guests::Args),
    /// Build the guests and run every test; with LONGARC_DATA set, also those on public data
    Test(test::Args),
    /// Check formatting, the crate graph, dependencies and lints, with warnings denied
    Lint(lint::Args),
    /// Install the tools of `test` and `lint`, and run a command with them if one is given
    Tools(tools::Args),
    /// Run the slow tests of real memory systems
    Systems,
    /// Type-check the code for macOS and Windows
    Cross,
    /// Check that the tools can be installed with only Rust and a C compiler on PATH
    Fresh(fresh::Args),
    /// Regenerate the LongArc data, compare it with data/, and print the baseline table
    Reproduce,
    /// Measure the figures of docs/longarc-2.md on whole splits and on ten fresh seeds
    Acceptance,
    /// Print the table of retrieval scores in docs/baselines.md; it needs LONGARC_DATA
    Baselines,
    /// Measure the figures of docs/performance.md; it needs LONGARC_DATA
    Bench(bench::Args),
    /// Build the WASI wheels of NumPy and the other native packages, for `build --wheels`
    Wheels(wheels::Args),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Guests(args) => guests::build(&args),
        Task::Test(args) => test::run(&args),
        Task::Lint(args) => lint::run(&args),
        Task::Tools(args) => tools::run(&args),
        Task::Systems => systems::run(),
        Task::Cross => cross::run(),
        Task::Fresh(args) => fresh::run(&args),
        Task::Reproduce => reproduce::run(),
        Task::Acceptance => acceptance::run(),
        Task::Baselines => baselines::run(),
        Task::Bench(args) => bench::run(&args),
        Task::Wheels(args) => wheels::run(&args),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// The root of the checkout.
fn repository() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.ancestors().nth(2).expect("this crate is in host/xtask")
}

/// The root of the Rust guests' workspace.
fn guest_workspace() -> PathBuf {
    repository().join("guest-adapters")
}
