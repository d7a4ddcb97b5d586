//! Checks and tests the Python code.

use std::process::Command;

use anyhow::Result;

use crate::process::Run;
use crate::{repository, tools};

const SDK: &str = "guest-adapters/sdk/python";
const BINDINGS: &str = "target/python/bindings";

/// Each line is checked on its own, because the examples name their modules alike. What a file
/// imports is checked with it.
const SOURCES: [&[&str]; 12] = [
    &["--package", "longarc", "--package", "_longarc_native"],
    &["examples/command/http_service.py"],
    &["examples/graphiti/adapter.py"],
    &["examples/letta/adapter.py", "examples/letta/server.py"],
    &["examples/python/adapter.py", "host/xtask/src/tools/small_model.py"],
    &["examples/python-rules/adapter.py"],
    &["examples/mem0/adapter.py"],
    &["examples/llamaindex/adapter.py"],
    &["benches/performance/python-bm25/adapter.py"],
    &["host/toolchain/src/python/install_tools.py", "host/toolchain/src/python/pip_for_wasi.py"],
    &["host/toolchain/wasi-wheels/builder", "host/toolchain/wasi-wheels/recipes"],
    // It runs in componentize-py's Python alone.
    &["--package", "_longarc_guest", "--python-version", "3.14"],
];

pub fn lint() -> Result<()> {
    tool("ruff")?.arg("check").run()?;
    tool("ruff")?.args(["format", "--check"]).run()?;

    let bindings = repository().join(BINDINGS);
    if bindings.exists() {
        std::fs::remove_dir_all(&bindings)?;
    }
    let world = ["--quiet", "--wit-path", "wit", "--world", "full"];
    tool("componentize-py")?.args(world).args(["bindings", BINDINGS]).run()?;
    let search_path = std::env::join_paths([SDK, BINDINGS])?;
    // The cache goes with the bindings, because an old one hides an interface that the WIT gained.
    let cache = bindings.join(".mypy_cache");
    for sources in SOURCES {
        let mut mypy = tool("mypy")?;
        mypy.args(sources).env("MYPYPATH", &search_path).env("MYPY_CACHE_DIR", &cache).run()?;
    }
    Ok(())
}

pub fn test() -> Result<()> {
    let pytest = ["-B", "-m", "pytest", "--quiet", "-p", "no:cacheprovider"];
    tool("python")?.args(pytest).current_dir(repository().join(SDK)).run()
}

fn tool(name: &str) -> Result<Command> {
    let mut command = Command::new(tools::python::programs()?.join(name));
    command.current_dir(repository());
    Ok(command)
}
