//! Finds data files in folders.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

const ENDINGS: [&str; 4] = [".json", ".jsonl", ".json.gz", ".jsonl.gz"];

/// The file called `stem`, with any ending that JSON data has.
pub(crate) fn data_file(folder: &Path, stem: &str) -> Option<PathBuf> {
    ENDINGS.iter().map(|ending| folder.join(format!("{stem}{ending}"))).find(|file| file.exists())
}

/// The JSON files, or if there are none, the Parquet files.
pub(crate) fn data_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let json = files_ending(folder, &ENDINGS)?;
    if json.is_empty() { files_ending(folder, &[".parquet"]) } else { Ok(json) }
}

pub(crate) fn files_ending(folder: &Path, endings: &[&str]) -> Result<Vec<PathBuf>> {
    let mut files = entries(folder)?;
    files.retain(|file| {
        let name = name_of(file).to_lowercase();
        !file.is_dir() && endings.iter().any(|ending| name.ends_with(ending))
    });
    Ok(files)
}

/// A file's name without its endings.
pub(crate) fn stem_of(path: &Path) -> String {
    let name = name_of(path);
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned()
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

/// Numbers first, by value, then other names. What macOS and Excel leave behind is skipped.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, _>>())
        .with_context(|| format!("cannot list {}", folder.display()))?;
    paths.retain(|path| ![".", "~$"].iter().any(|start| name_of(path).starts_with(start)));
    paths.sort_by_cached_key(|path| (name_of(path).parse().unwrap_or(u64::MAX), name_of(path)));
    Ok(paths)
}
