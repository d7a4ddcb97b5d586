//! Builds a `cdylib` with cargo.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::componentize;
use crate::language::{Built, Folders, Language};
use crate::tool::{self, Run, Tool};

pub(crate) const LANGUAGE: Language = Language {
    name: "rust",
    test_command: "cargo test",
    main_file: "src/lib.rs",
    templates: &[],
    markers: &["Cargo.toml"],
    build,
};

const INSTALL: &str = "with `curl --proto '=https' -sSf https://sh.rustup.rs | sh`";
const CARGO: Tool = Tool { program: "cargo", install: INSTALL };
const RUSTC: Tool = Tool { program: "rustc", install: INSTALL };

/// The first is preferred, because `println!` and the clock work there.
const TARGETS: [&str; 2] = ["wasm32-wasip2", "wasm32-unknown-unknown"];

fn build(folders: &Folders) -> Result<Built> {
    let mut cargo = CARGO.command()?;
    let target = choose_target(folders.project)?;
    cargo.current_dir(folders.project).args(["build", "--release", "--lib", "--target", target]);
    cargo.args(["--message-format", "json-render-diagnostics"]);
    // Panic messages hold source paths, and a component gets published.
    if let Some(home) = std::env::home_dir().filter(|home| home.parent().is_some()) {
        let flag = Value::from(format!("--remap-path-prefix={}=~", home.display()));
        cargo.args(["--config", &format!("build.rustflags=[{flag}]")]);
    }

    let artifacts: Vec<Artifact> =
        cargo.read()?.lines().filter_map(Artifact::from_message).collect();
    let manifest = folders.project.join("Cargo.toml");
    let (adapter, output) = artifacts
        .iter()
        .filter(|artifact| artifact.manifest == manifest)
        .find_map(|artifact| Some((artifact, artifact.wasm.as_ref()?)))
        .context(
            "cargo made no .wasm file; put `crate-type = [\"cdylib\"]` under [lib] in Cargo.toml",
        )?;
    // Cargo goes by names and dates. It misses a file restored from a backup, and in a shared target
    // folder it takes one project called `adapter` for another.
    if adapter.is_fresh && touch(&adapter.crate_root).is_ok() {
        cargo.read()?;
    }
    let wasm = tool::read(output)?;
    let component = if target == TARGETS[0] { wasm } else { componentize(&wasm)? };

    let mut other_inputs =
        dependencies(&fs::read_to_string(output.with_extension("d")).unwrap_or_default());
    other_inputs.extend(artifacts.into_iter().filter(|one| one.is_local).map(|one| one.manifest));
    Ok(Built { component, other_inputs })
}

fn touch(file: &Path) -> io::Result<()> {
    File::open(file)?.set_modified(SystemTime::now())
}

/// The one that `CARGO_BUILD_TARGET` names, or else the first that is installed.
fn choose_target(project: &Path) -> Result<&'static str> {
    let named = std::env::var("CARGO_BUILD_TARGET").unwrap_or_default();
    if let Some(target) = TARGETS.into_iter().find(|target| *target == named) {
        return Ok(target);
    }
    for target in TARGETS {
        // In the project, where a rust-toolchain.toml may pick another Rust.
        let arguments = ["--print", "target-libdir", "--target", target];
        let library = RUSTC.command()?.current_dir(project).args(arguments).read()?;
        if Path::new(library.trim()).is_dir() {
            return Ok(target);
        }
    }
    bail!("Rust has no WebAssembly target; install one with `rustup target add {}`", TARGETS[0])
}

struct Artifact {
    manifest: PathBuf,
    crate_root: PathBuf,
    is_fresh: bool,
    is_local: bool,
    wasm: Option<PathBuf>,
}

impl Artifact {
    fn from_message(line: &str) -> Option<Self> {
        let message: Value = serde_json::from_str(line).ok()?;
        let mut files = message["filenames"].as_array()?.iter().filter_map(Value::as_str);
        Some(Self {
            manifest: message["manifest_path"].as_str()?.into(),
            crate_root: message["target"]["src_path"].as_str()?.into(),
            is_fresh: message["fresh"].as_bool()?,
            is_local: message["package_id"].as_str()?.contains("path+file:"),
            wasm: files.find(|file| file.ends_with(".wasm")).map(PathBuf::from),
        })
    }
}

/// The local source files in cargo's rule for make: `TARGET: FILE FILE`, with spaces escaped.
fn dependencies(rule: &str) -> Vec<PathBuf> {
    let rule = rule.replace("\\ ", "\0");
    rule.trim_end().split(' ').skip(1).map(|file| file.replace('\0', " ").into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_may_have_spaces_in_its_paths() {
        let files = dependencies("/a\\ b/out.wasm: /a\\ b/lib.rs /c.rs\n");
        assert_eq!(files, ["/a b/lib.rs", "/c.rs"].map(PathBuf::from));
    }
}
