//! Reads records from files as people save them.
//!
//! A JSON file holds objects: one, an array of them, or one after another as in JSON Lines. It may
//! be gzipped, in UTF-8 or UTF-16, and have a byte-order mark. [`Records`] cuts it into [`Record`]s,
//! one in memory at a time, and each record knows where it stands, so that errors can say so.
//!
//! The rows of a Parquet file, a CSV file or a workbook become JSON records too, so an importer
//! need not know which of these it reads.

pub(crate) mod archive;
mod decode;
mod delimited;
mod fields;
pub(crate) mod folder;
mod hub_rows;
mod node;
mod parquet;
pub(crate) mod python;
mod record;
mod records;
mod table;
#[cfg(test)]
mod tests;
mod workbook;

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;

pub use fields::{Entries, Label, Text};
pub(crate) use node::{Kind, Members, Node, bare_name};
pub use record::Record;
pub use records::Records;
pub(crate) use table::Header;

/// The size of one record as UTF-8, after decompression, with the blank space before it.
pub const MAX_RECORD_BYTES: usize = 1 << 30;
/// How deep arrays and objects may nest in a record.
pub const MAX_NESTING: usize = 64;
/// The size of a plain text file, such as a prompt.
pub const MAX_TEXT_BYTES: usize = 1 << 20;

pub(crate) type Rows = Box<dyn Iterator<Item = Result<Record>> + Send>;

/// A file's format, by the ending of its name. Any other ending is JSON.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Json,
    Parquet,
    Delimited,
    Workbook,
}

impl Format {
    pub fn of(path: &Path) -> Self {
        let name = folder::name_of(path).to_lowercase();
        match name.trim_end_matches(".gz").rsplit_once('.').map(|(_, ending)| ending) {
            Some("parquet") => Self::Parquet,
            Some("csv" | "tsv" | "tab") => Self::Delimited,
            // Excel saves its "Unicode text" so, and other programs their JSON.
            Some("txt") if first_record(path).is_err() => Self::Delimited,
            Some("xlsx" | "xlsm" | "xls" | "ods") => Self::Workbook,
            _ => Self::Json,
        }
    }
}

/// The records of a file in any [`Format`]. A file without any is an error.
pub(crate) fn rows(path: &Path, header: &Header) -> Result<Rows> {
    let table = match Format::of(path) {
        Format::Json => return Ok(Box::new(records(path)?.flat_map(hub_rows::unwrap))),
        Format::Parquet => return parquet::rows(path),
        Format::Delimited => delimited::records(path, header)?,
        Format::Workbook => workbook::records(path, header)?,
    };
    ensure!(!table.is_empty(), "{} has no rows below its header; add some", path.display());
    Ok(Box::new(table.into_iter().map(Ok)))
}

/// The records of a JSON file. A file without any is an error, which the iterator yields.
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

/// The parser's own report quotes the line, where someone may have pasted a key.
pub fn parse_toml<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let start = error.span().map_or(0, |span| span.start);
        let line = text.bytes().take(start).filter(|&byte| byte == b'\n').count() + 1;
        anyhow!("line {line}: {}", error.message().trim().replace('\n', "; "))
    })
}

/// A plain text file, with `\n` for its line ends.
pub fn read_text(path: &Path) -> Result<String> {
    read_text_within(path, MAX_TEXT_BYTES, "MAX_TEXT_BYTES")
}

fn read_text_within(path: &Path, limit: usize, limit_name: &str) -> Result<String> {
    let name = path.display();
    let mut bytes = Vec::new();
    (decode::open(path)?.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| anyhow!("{name}: {}", decode::explain(&error)))?;
    ensure!(bytes.len() <= limit, "{name} is longer than {limit} bytes ({limit_name}); shorten it");
    match String::from_utf8(bytes) {
        Ok(text) => Ok(text.replace("\r\n", "\n")),
        Err(error) => {
            let (place, problem) = record::invalid_utf8(record::Place::START, &error);
            bail!("{name}:{place}: {problem}")
        }
    }
}
