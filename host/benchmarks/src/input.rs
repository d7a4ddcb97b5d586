//! Reads JSON records from files as people save them.
//!
//! A file holds objects: one, an array of them, or one after another as in JSON Lines. It may be
//! gzipped, in UTF-8 or UTF-16, and have a byte-order mark. [`Records`] cuts it into [`Record`]s,
//! one in memory at a time, and each record knows where it stands, so that errors can say so.

mod decode;
mod fields;
pub(crate) mod folder;
mod record;
mod records;
#[cfg(test)]
mod tests;

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;

pub use fields::{Entries, Label, Text};
pub use record::Record;
pub use records::Records;

/// The size of one record as UTF-8, after decompression, with the blank space before it.
pub const MAX_RECORD_BYTES: usize = 1 << 30;
/// How deep arrays and objects may nest in a record.
pub const MAX_NESTING: usize = 64;
/// The size of a plain text file, such as a prompt.
pub const MAX_TEXT_BYTES: usize = 1 << 20;

/// The records of a file. A file without any is an error, which the iterator yields.
pub fn records(path: &Path) -> Result<Records> {
    Ok(Records::new(&path.display().to_string(), decode::open(path)?))
}

/// The first record of a file, whatever follows it.
pub fn first_record(path: &Path) -> Result<Record> {
    records(path)?.next().with_context(|| format!("{} has no records", path.display()))?
}

/// The record of a file that must have exactly one.
pub fn only_record(path: &Path) -> Result<Record> {
    let mut records = records(path)?;
    let record = records.next().with_context(|| format!("{} has no records", path.display()))??;
    match records.next().transpose()? {
        Some(extra) => Err(extra.error("this is a second object, and the file must hold just one")),
        None => Ok(record),
    }
}

/// Parses a file that has exactly one record.
pub fn read_one<T: DeserializeOwned>(path: &Path) -> Result<T> {
    only_record(path)?.parse()
}

/// Parses every record of a file. They are held together, so they share one record's limit.
pub fn read_all<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    records(path)?.sharing_one_limit().map(|record| record?.parse()).collect()
}

/// A plain text file, with `\n` for its line ends.
pub fn read_text(path: &Path) -> Result<String> {
    let name = path.display();
    let mut bytes = Vec::new();
    (decode::open(path)?.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| anyhow!("{name}: {}", decode::explain(&error)))?;
    ensure!(
        bytes.len() <= MAX_TEXT_BYTES,
        "{name} is longer than {MAX_TEXT_BYTES} bytes (MAX_TEXT_BYTES); shorten it"
    );
    match String::from_utf8(bytes) {
        Ok(text) => Ok(text.replace("\r\n", "\n")),
        Err(error) => {
            let (place, problem) = record::invalid_utf8(record::Place::START, &error);
            bail!("{name}:{place}: {problem}")
        }
    }
}
