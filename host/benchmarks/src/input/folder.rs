//! Finds data files in folders.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

const ENDINGS: [&str; 4] = [".json", ".jsonl", ".json.gz", ".jsonl.gz"];

/// The file called `stem`, with any ending that JSON data has.
pub(crate) fn data_file(folder: &Path, stem: &str) -> Option<PathBuf> {
    ENDINGS.iter().map(|ending| folder.join(format!("{stem}{ending}"))).find(|file| file.exists())
}

pub(crate) fn data_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = entries(folder)?;
    files.retain(|file| !file.is_dir() && ENDINGS.iter().any(|end| name_of(file).ends_with(end)));
    Ok(files)
}

pub(crate) fn subfolders(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut folders = entries(folder)?;
    folders.retain(|entry| entry.is_dir());
    Ok(folders)
}

/// The last part of a path, also where it is spelled `.` or `..`.
pub(crate) fn name_of(path: &Path) -> String {
    let resolved = || Some(path.canonicalize().ok()?.file_name()?.to_owned());
    let name = path.file_name().map(ToOwned::to_owned).or_else(resolved);
    name.as_deref().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

pub(crate) fn parent_of(path: &Path) -> PathBuf {
    match path.parent() {
        Some(parent) if path.file_name().is_some() && parent != Path::new("") => parent.to_owned(),
        _ if path.file_name().is_some() => ".".into(),
        _ => path.join(".."),
    }
}

/// Numbers first, by value, then other names. Hidden files, such as macOS leaves, are skipped.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, _>>())
        .with_context(|| format!("cannot list {}", folder.display()))?;
    paths.retain(|path| !name_of(path).starts_with('.'));
    paths.sort_by_cached_key(|path| (name_of(path).parse().unwrap_or(u64::MAX), name_of(path)));
    Ok(paths)
}
