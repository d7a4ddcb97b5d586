//! Builds each `cdylib` in guest-adapters/, library or example, as a component.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::process::{Run, cargo};
use crate::tools::rust_wasm::TARGET;
use crate::tools::{clang, rust_wasm};
use crate::{guest_workspace, repository};

#[derive(clap::Args, Default)]
pub struct Args {
    /// Also replace the committed baselines in guest-adapters/baselines/built/: these, or all
    #[arg(long, value_name = "NAME", num_args = 0..)]
    refresh: Option<Vec<String>>,
}

pub fn build(args: &Args) -> Result<()> {
    let messages =
        cargo_for_wasm("build")?.args(["--message-format", "json-render-diagnostics"]).read()?;
    let guests: Vec<Guest> = messages.lines().filter_map(Guest::from_message).collect();

    let folder = built_folder();
    fs::create_dir_all(&folder)?;
    for guest in &guests {
        guest.write_into(&folder)?;
    }
    eprintln!("built {} guests in {}", guests.len(), folder.display());

    let Some(names) = &args.refresh else { return Ok(()) };
    let committed = guest_workspace().join("baselines/built");
    let mut baselines = guests.iter().filter(|guest| guest.is_baseline);
    if names.is_empty() {
        return baselines.try_for_each(|guest| guest.write_into(&committed));
    }
    names.iter().try_for_each(|name| {
        let guest = baselines.clone().find(|guest| guest.name == *name);
        guest.with_context(|| format!("there is no baseline `{name}`"))?.write_into(&committed)
    })
}

pub fn remove() -> Result<()> {
    let folder = built_folder();
    if folder.exists() {
        fs::remove_dir_all(&folder)
            .with_context(|| format!("cannot remove {}", folder.display()))?;
    }
    Ok(())
}

fn built_folder() -> PathBuf {
    repository().join("target/guests")
}

/// `cargo SUBCOMMAND` over every guest, for WebAssembly.
pub fn cargo_for_wasm(subcommand: &str) -> Result<Command> {
    let rust = rust_wasm::provide()?;
    let sysroot = Command::new("rustc").args(["--print", "sysroot"]).envs(rust.clone()).read()?;
    let cargo_home = std::env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".cargo")))
        .context("cannot find cargo's home; set CARGO_HOME")?;
    // Panic messages hold source paths, which must not tell of the machine that built a baseline.
    let flags = [
        format!("--remap-path-prefix={}=cargo", cargo_home.display()),
        format!("--remap-path-prefix={}=rust", sysroot.trim()),
    ];

    let mut command = cargo(&guest_workspace());
    command.envs(rust).envs(clang::provide()?).env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    command.args([subcommand, "--release", "--locked", "--target", TARGET]);
    command.args(["--workspace", "--lib", "--examples"]);
    Ok(command)
}

struct Guest {
    name: String,
    module: PathBuf,
    is_baseline: bool,
}

impl Guest {
    /// The guest that a line of cargo's JSON output announces, if any.
    fn from_message(line: &str) -> Option<Self> {
        let message: Value = serde_json::from_str(line).ok()?;
        let mut files = message["filenames"].as_array()?.iter().filter_map(Value::as_str);
        let manifest = Path::new(message["manifest_path"].as_str()?);
        Some(Self {
            name: message["target"]["name"].as_str()?.replace('_', "-"),
            module: files.find(|file| file.ends_with(".wasm"))?.into(),
            is_baseline: manifest.starts_with(guest_workspace().join("baselines")),
        })
    }

    fn write_into(&self, folder: &Path) -> Result<()> {
        let path = folder.join(format!("{}.wasm", self.name));
        let write = || -> Result<()> {
            let component = longarc_toolchain::componentize(&fs::read(&self.module)?)?;
            // The host embeds the baselines, and would be built again for a newer file.
            if !fs::read(&path).is_ok_and(|old| old == component) {
                fs::write(&path, component)?;
            }
            Ok(())
        };
        write().with_context(|| format!("cannot make {}", path.display()))
    }
}
