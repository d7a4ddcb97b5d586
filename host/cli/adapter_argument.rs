//! Chooses what answers a run's queries. Other commands know no runtime by name.

use std::path::Path;

use anyhow::{Result, bail};
use longarc_runs::{Adapter, PredictionSource};
use longarc_sandbox::{BASELINES, ComponentFile, ENGINE_VERSION};
use longarc_toolchain::Project;

use crate::terminal;

const ORACLE: &str = "oracle";

/// The adapter that an `ADAPTER` argument names. A project is built first if it has changed.
pub fn resolve(argument: &Path) -> Result<Adapter> {
    // A built-in name means the same in every folder. `lww/` and `./lww` name the project.
    let is_project = argument.is_dir() && argument.to_string_lossy().contains('/');
    if !is_project && let Some(adapter) = built_in(argument)? {
        if argument.is_dir() && Project::open(argument).is_ok() {
            let name = &adapter.name;
            terminal::warn(format_args!(
                "`{name}` is the built-in adapter; the project is ./{name}"
            ));
        }
        return Ok(adapter);
    }
    if argument.is_dir() {
        return project(argument);
    }
    if !argument.exists() {
        let names = BASELINES.map(|(name, _)| name).join(", ");
        bail!(
            "there is no file {}; give a .wasm component or a built-in adapter: {names}, {ORACLE}",
            argument.display()
        );
    }
    component(argument)
}

pub fn component(path: &Path) -> Result<Adapter> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    Ok(Adapter::of_program(name, ComponentFile::read(path)?, Some(path.to_owned())))
}

pub fn oracle() -> Adapter {
    without_program(ORACLE, PredictionSource::Oracle)
}

pub fn without_program(name: &str, source: PredictionSource) -> Adapter {
    Adapter { name: name.to_owned(), engine: ENGINE_VERSION, source }
}

fn built_in(argument: &Path) -> Result<Option<Adapter>> {
    if argument == Path::new(ORACLE) {
        return Ok(Some(oracle()));
    }
    let Some(&(name, bytes)) = BASELINES.iter().find(|(name, _)| argument == Path::new(name))
    else {
        return Ok(None);
    };
    Ok(Some(Adapter::of_program(name, ComponentFile::from_bytes(bytes)?, None)))
}

fn project(folder: &Path) -> Result<Adapter> {
    let project = Project::open(folder)?;
    let name = project.name();
    let announce = || terminal::note(format_args!("building {}", terminal::printable(&name)));
    let file = ComponentFile::from_bytes(project.build_if_changed(announce)?)?;
    Ok(Adapter::of_program(name, file, Some(project.component_path())))
}
