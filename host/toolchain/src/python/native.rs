//! Runs a project with the user's own Python and packages.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::bundle::Tree;
use super::pyproject::Pyproject;
use super::{entry, sdk};
use crate::tool;

const START: &str = "import sys; sys.path[0] = sys.argv[1]; import _longarc_native.main";
const IN_PROJECT: &str =
    if cfg!(windows) { ".venv/Scripts/python.exe" } else { ".venv/bin/python" };
const DEBUGGER_CALLS: [&str; 2] = ["breakpoint(", "set_trace("];

/// A process that speaks the host's protocol for a project.
pub struct NativeCommand {
    /// The program and its arguments.
    pub words: Vec<OsString>,
    pub folder: PathBuf,
    /// BLAKE3 of the files that a build would bundle.
    pub hash: String,
    pub has_breakpoint: bool,
}

impl NativeCommand {
    pub(crate) fn of(project: &Path) -> Result<Self> {
        let settings = Pyproject::read(project)?.settings;
        let tree = Tree::read(project, &settings.exclude)?;
        let entry = entry::find(&tree, settings.adapter.as_deref())?;
        let files = tree.reached_from(&entry.file, &settings.include)?.files;

        let mut hasher = blake3::Hasher::new();
        hasher.update(entry.reference.as_bytes());
        for name in &files {
            let content = blake3::hash(&tool::read(&project.join(name))?);
            hasher.update(name.as_bytes()).update(content.as_bytes());
        }
        let mut lines = tree
            .sources()
            .filter(|(name, _)| files.contains(name))
            .flat_map(|(_, text)| text.lines());
        let has_breakpoint = lines.any(|line| {
            let code = line.split('#').next().unwrap_or_default();
            DEBUGGER_CALLS.iter().any(|call| code.contains(call))
        });

        let words = [
            python(project)?.into(),
            "-c".into(),
            START.into(),
            sdk::installed()?.into(),
            entry.reference.into(),
        ];
        Ok(Self {
            words: words.into(),
            folder: project.to_owned(),
            hash: hasher.finalize().to_string(),
            has_breakpoint,
        })
    }
}

fn python(project: &Path) -> Result<PathBuf> {
    let own = Some(project.join(IN_PROJECT)).filter(|python| python.exists());
    let found =
        own.or_else(|| ["python3", "python"].into_iter().find_map(|name| which::which(name).ok()));
    Ok(std::path::absolute(found.context("--native needs Python 3.11 or later; put it on PATH")?)?)
}
