//! The tests of real memory systems that are too slow for every change.

use anyhow::Result;

use crate::process::{Run, cargo};
use crate::{repository, tools};

/// How the names of these end-to-end tests begin.
pub const TESTS: &str = "systems::";

pub fn run() -> Result<()> {
    let mut tests = cargo(repository());
    tests.args(["test", "--release", "--workspace", "--locked", "--test", "e2e", "--"]);
    tests.args(["--ignored", TESTS]).envs(tools::for_tests()?).run()
}
