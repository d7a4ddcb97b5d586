//! Saving a download, and checking it.

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

/// Told how a download goes.
pub trait Progress {
    /// File `number` of `count` begins. `bytes` is its size, if known.
    fn start(&mut self, number: usize, count: usize, bytes: Option<u64>);
    fn advance(&mut self, bytes: u64);
}

pub struct Unobserved;

impl Progress for Unobserved {
    fn start(&mut self, _: usize, _: usize, _: Option<u64>) {}
    fn advance(&mut self, _: u64) {}
}

pub fn save(body: impl Read, path: &Path, progress: &mut dyn Progress) -> Result<()> {
    let unwritable = || format!("cannot write {}", path.display());
    let mut output = fs::File::create(path).with_context(unwritable)?;
    for_each_chunk(body, "the transfer broke off; run the command again", |chunk| {
        progress.advance(chunk.len() as u64);
        output.write_all(chunk).with_context(unwritable)
    })?;
    output.sync_all().with_context(unwritable)
}

/// In hexadecimal.
pub fn sha256_of(path: &Path) -> Result<String> {
    let content =
        fs::File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut hasher = Sha256::new();
    for_each_chunk(content, "cannot read the file", |chunk| {
        hasher.update(chunk);
        Ok(())
    })?;
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

fn for_each_chunk(
    mut source: impl Read,
    on_failure: &'static str,
    mut each: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let mut buffer = vec![0; 1 << 16];
    loop {
        match source.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(length) => each(&buffer[..length])?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error).context(on_failure),
        }
    }
}
