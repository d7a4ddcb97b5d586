use anyhow::Result;

use crate::process::{Run, cargo};
use crate::{guest_workspace, guests, python, repository, tools};

pub fn run() -> Result<()> {
    let tools = tools::for_tests()?;
    guests::build(&guests::Args::default())?;
    for targets in ["--lib", "--doc"] {
        cargo(&guest_workspace()).args(["test", "--workspace", "--locked", targets]).run()?;
    }
    python::test()?;

    // The release profile, so that Wasmtime is built once for the binary and its tests.
    let mut host_tests = cargo(repository());
    host_tests.args(["test", "--release", "--workspace", "--locked", "--no-fail-fast"]).envs(tools);
    if let Some(data) = std::env::var_os("LONGARC_DATA").filter(|data| !data.is_empty()) {
        // Each crate's tests run in that crate's folder.
        host_tests.env("LONGARC_DATA", std::path::absolute(data)?);
        host_tests.args(["--", "--include-ignored"]);
    }
    host_tests.run()
}
