//! Records what a component was built from, so that a build can be skipped when nothing changed.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{python, sources, write_atomically};

/// A build writes these itself, and that is no reason for another.
const LOCK_FILES: [&str; 4] = ["Cargo.lock", "go.sum", "package-lock.json", python::LOCK_FILE];

/// Content hashes by path. A file that cannot be read has none.
type Hashes = BTreeMap<String, Option<String>>;

/// One that is missing, damaged or from another release just causes a build.
#[derive(Serialize, Deserialize)]
pub(crate) struct Receipt {
    host_version: String,
    sources: Hashes,
    other_files: Hashes,
}

impl Receipt {
    /// Call it before the build, so that an edit made during the build counts as a change.
    pub fn begin(project: &Path) -> Result<Self> {
        Ok(Self {
            host_version: env!("CARGO_PKG_VERSION").to_owned(),
            sources: hashes(project, sources::list(project)?),
            other_files: Hashes::new(),
        })
    }

    pub fn finish(mut self, project: &Path, other_files: Vec<PathBuf>, path: &Path) -> Result<()> {
        let lock_files = LOCK_FILES.map(|name| project.join(name));
        self.sources.extend(hashes(project, lock_files.into_iter().filter(|file| file.is_file())));
        self.other_files = hashes(project, other_files);
        self.other_files.retain(|name, _| !self.sources.contains_key(name));
        write_atomically(path, &serde_json::to_vec(&self)?)
    }

    /// Whether the receipt at `path` is for the same sources, and its other files are unchanged.
    pub fn matches(&self, project: &Path, path: &Path) -> bool {
        let stored =
            fs::read(path).ok().and_then(|json| serde_json::from_slice::<Self>(&json).ok());
        stored.is_some_and(|stored| {
            stored.host_version == self.host_version
                && stored.sources == self.sources
                && stored.other_files.iter().all(|(name, old)| hash(&project.join(name)) == *old)
        })
    }
}

/// Paths inside the project are kept relative, so that it can be moved.
fn hashes(project: &Path, files: impl IntoIterator<Item = PathBuf>) -> Hashes {
    let name = |file: &Path| file.strip_prefix(project).unwrap_or(file).display().to_string();
    files.into_iter().map(|file| (name(&file), hash(&file))).collect()
}

fn hash(file: &Path) -> Option<String> {
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(File::open(file).ok()?).ok()?;
    Some(hasher.finalize().to_string())
}
