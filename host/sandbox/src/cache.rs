//! Compiled components, kept per user.
//!
//! An entry is `<key>/<BLAKE3 of the file>.cwasm`. It is native code that Wasmtime loads unchecked,
//! so a file is used only if its content still matches its name. Files are published by rename and
//! never rewritten, because running workers have them mapped.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use longarc_runtime::HostFault;
use tempfile::{NamedTempFile, TempDir};

use crate::ComponentFile;
use crate::engine::engine;

/// The entries used least recently go when the cache grows past this.
const MAX_CACHE_BYTES: u64 = 2 << 30;

/// A compiled component on disk.
pub(crate) struct Artifact {
    pub path: PathBuf,
    /// Stands in for the cache where that cannot be written, as with a read-only home.
    _scratch: Option<TempDir>,
}

pub(crate) fn find_or_compile(
    component: &ComponentFile,
    compile: impl FnOnce() -> Result<Vec<u8>>,
) -> Result<Artifact> {
    let mut settings = DefaultHasher::new();
    engine()?.precompile_compatibility_hash().hash(&mut settings);
    let key = format!("{}-{:016x}", component.hash(), settings.finish());

    let cache = folder();
    if let Some(path) = cache.as_ref().and_then(|cache| find_intact(&cache.join(&key))) {
        return Ok(Artifact { path, _scratch: None });
    }
    let code = compile()?;
    if let Some(cache) = cache {
        prune(&cache, MAX_CACHE_BYTES.saturating_sub(code.len() as u64));
        if let Ok(path) = publish(&cache.join(&key), &code) {
            return Ok(Artifact { path, _scratch: None });
        }
    }
    let in_scratch = TempDir::new().and_then(|scratch| {
        Ok(Artifact { path: publish(scratch.path(), &code)?, _scratch: Some(scratch) })
    });
    in_scratch.context(HostFault::storage(
        "cannot store the compiled adapter; free some disk space or set LONGARC_CACHE_DIR",
    ))
}

fn folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("LONGARC_CACHE_DIR").filter(|folder| !folder.is_empty());
    let root = chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("longarc-host")));
    std::path::absolute(root?.join("compiled")).ok()
}

fn find_intact(entry: &Path) -> Option<PathBuf> {
    let mut files = fs::read_dir(entry).ok()?.flatten().map(|file| file.path());
    files.find(|path| {
        if path.extension().is_none_or(|extension| extension != "cwasm") {
            return false;
        }
        let intact = is_intact(path).unwrap_or(false);
        if !intact {
            // If it cannot be removed, it is merely passed over again next time.
            let _ = fs::remove_file(path);
        }
        intact
    })
}

fn is_intact(path: &Path) -> io::Result<bool> {
    let file = File::open(path)?;
    let hash = blake3::Hasher::new().update_reader(&file)?.finalize();
    // The time only orders pruning.
    let _ = file.set_modified(SystemTime::now());
    Ok(path.file_stem().is_some_and(|stem| stem == hash.to_hex().as_str()))
}

fn publish(entry: &Path, code: &[u8]) -> io::Result<PathBuf> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(entry)?;

    let path = entry.join(format!("{}.cwasm", blake3::hash(code)));
    let mut file = NamedTempFile::new_in(entry)?;
    file.write_all(code)?;
    file.persist(&path)?;
    Ok(path)
}

/// Best effort: a cache that stays too large harms no run.
fn prune(cache: &Path, room: u64) {
    let children = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = children(cache)
        .flat_map(|entry| children(&entry.path()))
        .filter_map(|file| {
            let metadata = file.metadata().ok()?;
            Some((Reverse(metadata.modified().ok()?), metadata.len(), file.path()))
        })
        .collect();
    files.sort();
    let mut kept = 0;
    for (_, size, path) in files {
        kept += size;
        if kept > room && fs::remove_file(&path).is_ok() {
            let _ = path.parent().map(fs::remove_dir);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn pruning_keeps_what_was_used_last() {
        let cache = TempDir::new().unwrap();
        let paths = ["a", "b", "c"].map(|key| publish(&cache.path().join(key), &[0; 10]).unwrap());
        for (age, path) in (1..).zip(&paths) {
            let used = SystemTime::now() - Duration::from_secs(age * 60);
            File::open(path).unwrap().set_modified(used).unwrap();
        }
        assert_eq!(find_intact(&cache.path().join("c")).as_ref(), Some(&paths[2]));

        prune(cache.path(), 25);
        assert_eq!(paths.map(|path| path.exists()), [true, false, true]);
    }
}
