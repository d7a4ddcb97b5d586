//! Turns a project's requirements into packages for the component's Python.
//!
//! They are resolved into a [`Lock`], installed, and packed with their bytecode into one file. That
//! file stays in the work folder, so a build after an edit repeats none of this.

mod install;
mod lock;
mod native;
mod resolve;

use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

pub(super) use self::lock::Wanted;
use self::lock::{Form, Lock};
use super::componentizer::Componentizer;
use super::pip::Pip;
use super::sdk;
use super::wasi_wheels::{self, Recipe};
use crate::language::Folders;
use crate::tool;

pub(crate) const LOCK_FILE: &str = "longarc.lock";

#[derive(Default)]
pub(super) struct Dependencies {
    /// Each module that is only a placeholder, and the package that would have it.
    pub placeholders: Vec<(String, String)>,
    /// The files of dependencies that lie on this machine.
    pub local_files: Vec<PathBuf>,
    pub recipes: Vec<Recipe>,
}

/// Puts what is `wanted`, and all that it needs, in `stage`.
pub(super) fn stage(
    wanted: &Wanted,
    componentizer: &Componentizer,
    folders: &Folders,
    stage: &Path,
) -> Result<Dependencies> {
    if wanted.requirements.is_empty() {
        let placeholders = Lock::new(wanted, Vec::new()).placeholder_modules();
        return Ok(Dependencies { placeholders, ..Dependencies::default() });
    }
    let pip = Pip::find(&componentizer.python(), folders.project)?;
    let lock_path = folders.project.join(LOCK_FILE);
    let lock = match Lock::read(&lock_path)? {
        Some(lock) if lock.satisfies(wanted) => lock,
        outdated => resolve::resolve(wanted, outdated.as_ref(), &pip)?,
    };
    announce(&lock);

    let recipes = lock.recipes();
    let wheels = wasi_wheels::provide(&recipes, folders.wheels, &pip)?;
    let kept = folders.work.join("dependencies");
    let (identity, receipt) = (identity(&lock, &wheels)?, kept.join("identity"));
    if !lock.is_exact() || tool::read(&receipt).ok().as_deref() != Some(identity.as_bytes()) {
        tool::empty_folder(&kept)?;
        let scratch = stage.with_file_name("packing");
        let packing_stage = scratch.join("stage");
        let places = install::Places {
            scratch: &scratch,
            python_files: &packing_stage.join("packages"),
            extensions: &kept.join("packages"),
        };
        install::install(&lock, &wheels, &pip, &places)?;
        eprintln!("compiling the dependencies to bytecode");
        sdk::stage_guest(&packing_stage)?;
        tool::write(&kept.join(sdk::PACK), componentizer.pack(&packing_stage, &scratch)?)?;
        tool::write(&receipt, identity)?;
    }
    lock.write(&lock_path)?;

    for entry in WalkDir::new(&kept) {
        let file = entry?.into_path();
        if file.is_file() && file != receipt {
            tool::write(&stage.join(file.strip_prefix(&kept)?), tool::read(&file)?)?;
        }
    }
    let (placeholders, local_files) = (lock.placeholder_modules(), lock.local_files()?);
    Ok(Dependencies { placeholders, local_files, recipes })
}

/// Of all that goes into the pack.
fn identity(lock: &Lock, wheels: &[PathBuf]) -> Result<String> {
    let mut hasher = blake3::Hasher::new();
    hasher.update(lock.text()?.as_bytes()).update(sdk::guest_sources().as_bytes());
    for wheel in wheels {
        hasher.update(&tool::read(wheel)?);
    }
    Ok(hasher.finalize().to_string())
}

fn announce(lock: &Lock) {
    for package in &lock.packages {
        let pinned = package.pinned();
        let pinned = pinned.escape_debug();
        match package.form {
            Form::Pure => eprintln!("bundling the package {pinned}"),
            Form::Wasi => eprintln!("bundling the package {pinned}, compiled for WebAssembly"),
            Form::Stripped => eprintln!("bundling the package {pinned}, without its speed-ups"),
            Form::Placeholder => eprintln!("bundling a placeholder for the package {pinned}"),
        }
    }
}
