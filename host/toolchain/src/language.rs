use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::{go, javascript, python, rust};

/// A language in which adapters can be written.
pub struct Language {
    /// Its name for `--lang`, in longarc.toml, and in examples/, whose folder `new` copies.
    pub name: &'static str,
    /// What runs a new project's unit test, in its folder.
    pub test_command: &'static str,
    /// The file that the author edits first.
    pub main_file: &'static str,
    /// Other folders in examples/ that `new` can copy instead.
    pub templates: &'static [&'static str],
    /// Any of these files marks a project that has no longarc.toml.
    pub(crate) markers: &'static [&'static str],
    pub(crate) build: fn(&Folders) -> Result<Built>,
}

impl Language {
    pub const ALL: &[&Self] =
        &[&rust::LANGUAGE, &go::LANGUAGE, &python::LANGUAGE, &javascript::LANGUAGE];

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().copied().find(|language| language.name == name)
    }

    pub(crate) fn names() -> String {
        Self::ALL.iter().map(|language| language.name).collect::<Vec<_>>().join(", ")
    }
}

/// Where a build takes place. The paths are absolute, and may hold any character.
pub(crate) struct Folders<'a> {
    pub project: &'a Path,
    /// For intermediate files. It lasts between builds, and one build uses it at a time.
    pub work: &'a Path,
    /// Ready WASI wheels of Python packages.
    pub wheels: Option<&'a Path>,
}

pub(crate) struct Built {
    pub component: Vec<u8>,
    /// Files that the build read and that may lie outside the project's own sources. A change to
    /// one calls for a new build.
    pub other_inputs: Vec<PathBuf>,
}
