//! Finds or installs the programs that guests and tests need.
//!
//! Each tool is one file in tools/, whose `provide` function returns the environment variables that
//! lead to it. To give a tool to the tests, add that function to [`FOR_TESTS`].

pub mod browser;
pub mod clang;
pub mod go;
pub mod llama;
pub mod node;
pub mod peers;
pub mod python;
pub mod rust_wasm;

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::Run;
use crate::repository;

pub type Environment = Vec<(&'static str, OsString)>;

const FOR_TESTS: &[fn() -> Result<Environment>] = &[
    browser::provide,
    go::provide,
    llama::provide,
    node::provide,
    python::provide,
    rust_wasm::for_tests,
];

/// Provides every tool that the tests use.
pub fn for_tests() -> Result<Environment> {
    let environments = FOR_TESTS.iter().map(|provide| provide()).collect::<Result<Vec<_>>>()?;
    let (paths, mut environment): (Environment, Environment) =
        environments.concat().into_iter().partition(|(name, _)| *name == "PATH");
    // Each of these is `PATH` with one folder in front.
    let added = paths.iter().filter_map(|(_, path)| std::env::split_paths(path).next());
    environment.push(("PATH", path_with_all(added)?));
    Ok(environment)
}

/// Where the tool `name` is, or would be, installed.
fn folder(name: &str) -> PathBuf {
    let chosen = std::env::var_os("LONGARC_TOOLS").filter(|folder| !folder.is_empty());
    repository().join(chosen.unwrap_or_else(|| ".tools".into())).join(name)
}

/// Returns the folder of the tool `name`, after `install` has created it if need be. `recipe` says
/// what belongs there, such as packages and versions: when it changes, the tool is installed anew.
fn install_once(
    name: &str,
    recipe: &str,
    install: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let folder = folder(name);
    let tools = folder.parent().context("a tool needs a name")?;
    fs::create_dir_all(tools).with_context(|| format!("cannot create {}", tools.display()))?;
    // Several checkouts may share the folder.
    let lock = File::create(tools.join(format!("{name}.lock")))?;
    lock.lock()?;

    // Written last, so that an interrupted installation does not count.
    let receipt = folder.join(".installed");
    if !fs::read_to_string(&receipt).is_ok_and(|installed| installed == recipe) {
        eprintln!("installing {recipe} into {}", folder.display());
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        install(&folder).with_context(|| format!("cannot install {name}"))?;
        fs::write(receipt, recipe)?;
    }
    Ok(folder)
}

/// Installs packages from conda-forge as the tool `name`, and returns the folder of their programs.
fn conda_forge(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let folder = install_once(name, &packages.join(" "), |folder| {
        let installer = first_on_path(["micromamba", "mamba", "conda"])
            .context("none of micromamba, mamba and conda is on PATH")?;
        Command::new(installer)
            .args(["create", "--quiet", "--yes", "--override-channels", "--channel", "conda-forge"])
            .arg("--prefix")
            .arg(folder)
            .args(packages)
            .run()
    })?;
    Ok(folder.join("bin"))
}

fn first_on_path(names: impl IntoIterator<Item: AsRef<str>>) -> Option<PathBuf> {
    names.into_iter().find_map(|name| which::which(name.as_ref()).ok())
}

/// `PATH` with `programs` in front.
fn path_with(programs: PathBuf) -> Result<OsString> {
    path_with_all([programs])
}

fn path_with_all(folders: impl IntoIterator<Item = PathBuf>) -> Result<OsString> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    Ok(std::env::join_paths(folders.into_iter().chain(std::env::split_paths(&path)))?)
}
