//! LongArc 2's tests at full size. They print each figure that they check.

use std::time::SystemTime;

use anyhow::Result;

use crate::process::{Run, cargo};
use crate::repository;

pub fn run() -> Result<()> {
    let seed = SystemTime::UNIX_EPOCH.elapsed()?.as_secs();
    let mut tests = cargo(repository());
    tests.args(["test", "--release", "--workspace", "--locked", "--lib", "--"]);
    tests.args(["--nocapture", "longarc2::"]).env("LONGARC_FRESH_SEED", seed.to_string()).run()
}
