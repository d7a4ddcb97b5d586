//! Turns a project's requirements into packages for the component's Python.
//!
//! They are resolved into a [`Lock`], installed, and packed with their bytecode. The pack
//! stays in the work folder, so a build after an edit repeats none of this.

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
use super::wasi_wheels::{self, Recipe};
use super::{packs, sdk};
use crate::language::Folders;
use crate::tool;

pub(crate) const LOCK_FILE: &str = "longarc.lock";

#[derive(Default)]
pub(super) struct Dependencies {
    /// Empty if there are none.
    pub pack: Vec<u8>,
    /// Each module that is only a placeholder, and the package that would have it.
    pub placeholders: Vec<(String, String)>,
    /// The files of dependencies that lie on this machine.
    pub local_files: Vec<PathBuf>,
    pub recipes: Vec<Recipe>,
}

/// Gets what is `wanted` and all that it needs, and puts their extension modules in `stage`.
pub(super) fn stage(
    wanted: &Wanted,
    componentizer: &Componentizer,
    folders: &Folders,
    stage: &Path,
) -> Result<Dependencies> {
    if wanted.requirements.is_empty() {
        return Ok(Dependencies::default());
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
    let (extensions, pack) = (kept.join("extensions"), kept.join(sdk::PACK));
    let (identity, receipt) = (identity(&lock, &wheels, componentizer)?, kept.join("identity"));
    if !lock.is_exact() || tool::read(&receipt).ok().as_deref() != Some(identity.as_bytes()) {
        tool::empty_folder(&kept)?;
        let scratch = stage.with_file_name("packing");
        let python_files = scratch.join("stage/packages");
        tool::empty_folder(&python_files)?;
        tool::empty_folder(&extensions)?;
        let places = install::Places {
            scratch: &scratch,
            python_files: &python_files,
            extensions: &extensions,
        };
        install::install(&lock, &wheels, &pip, &places)?;
        eprintln!("compiling the dependencies to bytecode");
        tool::write(&pack, packs::make(componentizer, &scratch)?)?;
        tool::write(&receipt, identity)?;
    }
    lock.write(&lock_path)?;

    for entry in WalkDir::new(&extensions) {
        let file = entry?.into_path();
        if file.is_file() {
            let staged = stage.join("packages").join(file.strip_prefix(&extensions)?);
            tool::write(&staged, tool::read(&file)?)?;
        }
    }
    let (placeholders, local_files) = (lock.placeholder_modules(), lock.local_files()?);
    Ok(Dependencies { pack: tool::read(&pack)?, placeholders, local_files, recipes })
}

/// Of all that goes into the pack.
fn identity(lock: &Lock, wheels: &[PathBuf], componentizer: &Componentizer) -> Result<String> {
    let mut hasher = blake3::Hasher::new();
    hasher.update(lock.text()?.as_bytes()).update(packs::maker(componentizer).as_bytes());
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
