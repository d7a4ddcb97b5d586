//! Zip archives.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use zip::ZipArchive;

use super::{MAX_RECORD_BYTES, Records, decode};

fn open(path: &Path) -> Result<ZipArchive<File>> {
    ZipArchive::new(decode::open_file(path)?).map_err(|error| {
        anyhow!("{} is not a whole zip archive ({error}); download it again", path.display())
    })
}

fn within_limit(name: &str, bytes: u128) -> Result<()> {
    ensure!(
        bytes <= MAX_RECORD_BYTES as u128,
        "{name} unpacks to more than {MAX_RECORD_BYTES} bytes (MAX_RECORD_BYTES); split it"
    );
    Ok(())
}

/// What is no archive passes, and is left for the caller to explain.
pub(super) fn check_size(path: &Path) -> Result<()> {
    let bytes = open(path).ok().and_then(|archive| archive.decompressed_size());
    within_limit(&path.display().to_string(), bytes.unwrap_or_default())
}

/// The JSON files in an archive whose name, without its folders, `is_wanted`.
pub(crate) fn records(path: &Path, is_wanted: fn(&str) -> bool) -> Result<Vec<Records>> {
    let mut archive = open(path)?;
    let (mut files, mut total) = (Vec::new(), 0);
    for index in 0..archive.len() {
        let shown = path.display();
        let damaged =
            |error: &dyn std::error::Error| anyhow!("{shown}: {error}; download it again");
        let entry = archive.by_index(index).map_err(|error| damaged(&error))?;
        let inner = entry.name().map_err(|error| damaged(&error))?.into_owned();
        if !inner.rsplit('/').next().is_some_and(is_wanted) {
            continue;
        }
        let (size, mut bytes) = (entry.size(), Vec::new());
        total += u128::from(size);
        within_limit(&shown.to_string(), total)?;
        entry.take(size.saturating_add(1)).read_to_end(&mut bytes).map_err(|it| damaged(&it))?;
        files.push((format!("{shown}/{inner}"), bytes));
    }
    files.sort();
    files.into_iter().map(|(name, bytes)| Records::from_bytes(&name, bytes)).collect()
}
