//! Installs exactly what a lock names, and takes from it the files that a component may carry.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use super::LOCK_FILE;
use super::lock::{Form, Lock, Package};
use crate::python::pip::{Pip, Platform};
use crate::python::pyproject::package_name;
use crate::python::{is_native, is_source};
use crate::tool::{self, Run};

/// pip's own records, which may hold paths of this machine.
const INSTALLER_FILES: [&str; 4] = ["INSTALLER", "RECORD", "REQUESTED", "direct_url.json"];

pub(super) struct Places<'a> {
    pub scratch: &'a Path,
    /// For modules and their data.
    pub python_files: &'a Path,
    pub extensions: &'a Path,
}

pub(super) fn install(lock: &Lock, wheels: &[PathBuf], pip: &Pip, places: &Places) -> Result<()> {
    // pip takes one kind of wheel at a time, and checks either every hash or none.
    let mut batches: BTreeMap<(Platform, bool), Vec<&Package>> = BTreeMap::new();
    for package in &lock.packages {
        let platform = match package.form {
            Form::Pure => Platform::Any,
            Form::Stripped => Platform::Linux,
            Form::Wasi => Platform::Wasi,
            Form::Placeholder => continue,
        };
        batches.entry((platform, package.sha256.is_some())).or_default().push(package);
    }

    for (number, ((platform, _), packages)) in batches.into_iter().enumerate() {
        let folder = places.scratch.join(format!("installed-{number}"));
        if platform == Platform::Wasi {
            let mut command = pip.install_for_component(platform, &folder);
            let installed = command.args(["--no-deps", "--no-index"]).args(wheels).run();
            installed
                .context("cannot install a WASI wheel; if it came from --wheels, get it anew")?;
        } else {
            download(&packages, platform, pip, &folder)?;
        }
        for package in packages {
            for file in files(package, &folder)? {
                let target = match (is_native(&file), package.form) {
                    (false, _) => places.python_files,
                    (true, Form::Wasi) => places.extensions,
                    (true, Form::Stripped) => continue,
                    (true, _) => return Err(lock.refusal(&[package])),
                };
                tool::write(&target.join(&file), tool::read(&folder.join(&file))?)?;
            }
        }
    }
    Ok(())
}

/// The names by which a package is imported, which only its files tell.
pub(super) fn top_level_modules(package: &Package, pip: &Pip) -> Result<Vec<String>> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path().join("installed");
    download(&[package], Platform::Linux, pip, &folder)?;
    let files = files(package, &folder)?;
    let modules = files.iter().filter(|file| is_native(file) || is_source(&file.to_string_lossy()));
    let tops = modules.filter_map(|file| file.iter().next()?.to_str());
    // Wheels keep the libraries that they link with in `NAME.libs`.
    let names = tops.filter(|top| !top.ends_with(".libs")).filter_map(|top| top.split('.').next());
    Ok(names.map(String::from).collect::<BTreeSet<_>>().into_iter().collect())
}

fn download(packages: &[&Package], platform: Platform, pip: &Pip, folder: &Path) -> Result<()> {
    let requirements = folder.with_extension("txt");
    let lines: Vec<_> = packages.iter().map(|package| package.requirement()).collect();
    tool::write(&requirements, lines.join("\n"))?;
    let mut command = pip.install_for_component(platform, folder);
    command.args(["--no-deps", "--requirement"]).arg(requirements).run().with_context(|| {
        format!("cannot install the packages in {LOCK_FILE}; delete that file to resolve anew")
    })
}

/// The package's own files in `folder`, where pip installed it.
fn files(package: &Package, folder: &Path) -> Result<Vec<PathBuf>> {
    let is_own_record = |path: &PathBuf| {
        let parent = path.parent().and_then(Path::file_name).unwrap_or_default();
        let parent = parent.to_string_lossy();
        let stem = parent.strip_suffix(".dist-info").and_then(|stem| stem.rsplit_once('-'));
        path.ends_with("RECORD") && stem.is_some_and(|(stem, _)| package_name(stem) == package.name)
    };
    let listed = WalkDir::new(folder).min_depth(2).max_depth(2).into_iter().flatten();
    let Some(record) = listed.map(|entry| entry.into_path()).find(is_own_record) else {
        bail!("pip left no list of the files of `{}`; upgrade pip", package.pinned());
    };
    let mut rows = csv::ReaderBuilder::new();
    let record = tool::read(&record)?;
    let rows = rows.has_headers(false).flexible(true).from_reader(&record[..]).into_records();
    let mut files = rows.map(|row| Ok(PathBuf::from(&row?[0]))).collect::<Result<Vec<_>>>()?;
    files.retain(|file| is_portable(file) && folder.join(file).is_file());
    Ok(files)
}

/// Scripts, which name this machine's Python, are listed as lying outside the folder.
fn is_portable(file: &Path) -> bool {
    let in_metadata = file.parent().and_then(Path::extension).is_some_and(|e| e == "dist-info");
    let is_outside = file.is_absolute() || file.iter().any(|part| part == "..");
    !(is_outside || (in_metadata && INSTALLER_FILES.iter().any(|name| file.ends_with(name))))
}
