//! Finds or installs the programs that guests and tests need.
//!
//! Each tool is one file in tools/, whose `provide` function returns the environment variables that
//! lead to it. To give a tool to the tests, add that function to [`FOR_TESTS`].

pub mod browser;
pub mod clang;
pub mod conda_forge;
pub mod go;
pub mod linters;
pub mod llama;
pub mod native_libraries;
pub mod node;
pub mod peers;
pub mod python;
pub mod rust_cross;
pub mod rust_wasm;
mod version;

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::{Run, without_xtasks_package};
use crate::repository;

pub type Environment = Vec<(&'static str, OsString)>;

const FOR_TESTS: &[fn() -> Result<Environment>] = &[
    browser::provide,
    go::provide,
    llama::provide,
    native_libraries::provide,
    node::provide,
    python::provide,
    rust_wasm::for_tests,
];

#[derive(clap::Args)]
pub struct Args {
    /// A command to run with the tools, such as `cargo test --release --workspace --test e2e NAME`
    #[arg(trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub fn run(args: &Args) -> Result<()> {
    let environment = all()?;
    let Some((program, arguments)) = args.command.split_first() else { return Ok(()) };
    without_xtasks_package(Command::new(program)).args(arguments).envs(environment).run()
}

/// Provides every tool of `test` and `lint`, and returns the tests' environment.
pub fn all() -> Result<Environment> {
    clang::provide()?;
    linters::actionlint()?;
    linters::cargo_deny()?;
    for_tests()
}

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

fn first_on_path(names: impl IntoIterator<Item: AsRef<str>>) -> Option<PathBuf> {
    names.into_iter().find_map(|name| which::which(name.as_ref()).ok())
}

/// `PATH` with `programs` in front.
pub fn path_with(programs: PathBuf) -> Result<OsString> {
    path_with_all([programs])
}

fn path_with_all(folders: impl IntoIterator<Item = PathBuf>) -> Result<OsString> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    Ok(std::env::join_paths(folders.into_iter().chain(std::env::split_paths(&path)))?)
}
