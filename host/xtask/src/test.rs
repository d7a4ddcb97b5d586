use anyhow::Result;

use crate::process::{Run, cargo};
use crate::{guest_workspace, guests, languages, python, repository, tools};

pub fn run() -> Result<()> {
    let tools = tools::for_tests()?;
    guests::build(&guests::Args::default())?;
    for targets in ["--lib", "--doc"] {
        cargo(&guest_workspace()).args(["test", "--workspace", "--locked", targets]).run()?;
    }
    python::test()?;
    languages::test()?;

    // The release profile, so that Wasmtime is built once for the binary and its tests.
    let mut host_tests = cargo(repository());
    host_tests.args(["test", "--release", "--workspace", "--locked", "--no-fail-fast"]).envs(tools);
    host_tests.arg("--");
    if !tools::rust_wasm::provide_wasip2()? {
        eprintln!("warning: Rust has no wasm32-wasip2 target, so the tests of it are skipped");
        host_tests.args(["--skip", "wasip2"]);
    }
    if let Some(data) = std::env::var_os("LONGARC_DATA").filter(|data| !data.is_empty()) {
        // Each crate's tests run in that crate's folder.
        host_tests.env("LONGARC_DATA", std::path::absolute(data)?);
        host_tests.arg("--include-ignored");
    }
    host_tests.run()
}
