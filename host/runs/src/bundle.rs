//! One file with all that a stranger needs to verify a run.
//!
//! A bundle is a zip archive of a manifest, a run folder, and the scenarios as the host parsed them.
//! Those are what a dataset's hash covers, and they hold nothing else from the user's files. The
//! archive's comment ends the file with the BLAKE3 of all that stands before it.

mod read;
mod write;

use std::fs::File;
use std::io::{self, Read, Seek};

use serde::{Deserialize, Serialize};

use crate::folder::{COMPONENT, LATENCY, PREDICTIONS, RECORD, RECORDING, SCENARIOS, SCORES};
pub use read::{Damaged, Unpacked, unpack};
pub use write::{Contents, write};

const FORMAT: u32 = 1;
const MANIFEST: &str = "bundle.json";
const DATA: &str = "data.jsonl";
const RUN_FOLDER: &str = "run";
/// The report is left out, because `verify` could not vouch for it.
const RUN_FILES: [&str; 7] =
    [RECORD, PREDICTIONS, SCORES, SCENARIOS, LATENCY, COMPONENT, RECORDING];
const CHECKSUM_BYTES: u64 = 64;
/// All files together, unpacked.
pub const MAX_BUNDLE_BYTES: u64 = 8 << 30;
/// The manifest and `run.json`, which are read in one piece.
const MAX_RECORD_BYTES: u64 = 64 << 20;

/// What a bundle says of itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub parts: Vec<Part>,
    pub how_to_verify: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub path: String,
    pub holds: String,
    pub licence: String,
}

/// Of all but the file's last [`CHECKSUM_BYTES`], at which it leaves the file.
fn checksum(file: &mut File) -> io::Result<String> {
    let length = file.metadata()?.len().saturating_sub(CHECKSUM_BYTES);
    file.rewind()?;
    Ok(blake3::Hasher::new().update_reader(file.take(length))?.finalize().to_string())
}
