//! From a file's bytes to UTF-8.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_rw::{DecodingReader, MalformedError};
use flate2::read::MultiGzDecoder;

pub(super) type TextStream = Box<dyn BufRead + Send>;

const BUFFER_BYTES: usize = 1 << 16;
const GZIP: &[u8] = b"\x1f\x8b";
pub(super) const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// How files begin that people bring by mistake, and what to tell them.
const FOREIGN: &[(&[u8], &str)] = &[
    (b"PK\x03\x04", "is a zip archive or a workbook; unpack it, or give it the ending .xlsx"),
    (b"PAR1", "is a Parquet file; give it the ending .parquet"),
    (b"\x28\xb5\x2f\xfd", "is compressed with zstd; unpack it, or use gzip"),
    (b"\xfd7zXZ", "is compressed with xz; unpack it, or use gzip"),
    (b"BZh9", "is compressed with bzip2; unpack it, or use gzip"),
    (GZIP, "is gzipped twice; unpack it once"),
    (b"\0asm", "is WebAssembly, not data; check the order of the arguments"),
    (b"\xff\xfe\0\0", "is in UTF-32; save it as UTF-8"),
    (b"\0\0\xfe\xff", "is in UTF-32; save it as UTF-8"),
    (b"version https://git-lfs", "is a Git LFS pointer; run `git lfs pull` to get the data"),
];

pub(super) fn open(path: &Path) -> Result<TextStream> {
    decode(&path.display().to_string(), open_file(path)?)
}

pub(super) fn open_file(path: &Path) -> Result<File> {
    let name = path.display();
    // Opening a pipe blocks until somebody writes to it, so look first.
    let kind = fs::metadata(path).map_err(|error| match error.kind() {
        ErrorKind::NotFound => anyhow!("{name} does not exist; check the path"),
        _ => anyhow!("cannot read {name}: {error}"),
    })?;
    ensure!(!kind.is_dir(), "{name} is a folder; give the path of a file");
    ensure!(kind.is_file(), "{name} is a pipe or a device; save the data to a file and give that");
    File::open(path).with_context(|| format!("cannot read {name}"))
}

pub(super) fn decode(name: &str, bytes: impl Read + Send + 'static) -> Result<TextStream> {
    let unreadable = |error| anyhow!("{name}: {}", explain(&error));
    let (mut head, mut source) = peek(bytes).map_err(unreadable)?;
    if head.starts_with(GZIP) {
        (head, source) = peek(MultiGzDecoder::new(source)).map_err(unreadable)?;
    }
    if let Some((_, advice)) = FOREIGN.iter().find(|(start, _)| head.starts_with(start)) {
        bail!("{name} {advice}");
    }
    let encoding = match head[..] {
        // Files of format 1 may lack the byte-order mark.
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => UTF_16LE,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => UTF_16BE,
        _ => {
            if head.starts_with(BYTE_ORDER_MARK) {
                source.read_exact(&mut [0; BYTE_ORDER_MARK.len()]).map_err(unreadable)?;
            }
            return Ok(source);
        }
    };
    let text = DecodingReader::new(source, encoding.new_decoder_with_bom_removal());
    Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, text)))
}

/// Says why a [`TextStream`] failed.
pub(super) fn explain(error: &io::Error) -> String {
    match error.kind() {
        _ if MalformedError::wrapped_in(error).is_some() => {
            "this is not valid UTF-16; save the file again".into()
        }
        ErrorKind::UnexpectedEof => "the gzip data is cut short; copy or download it again".into(),
        ErrorKind::InvalidInput => format!("{error}; copy or download the file again"),
        _ => error.to_string(),
    }
}

/// The first few bytes, and a source that still starts with them.
fn peek(mut bytes: impl Read + Send + 'static) -> io::Result<(Vec<u8>, TextStream)> {
    let mut head = Vec::new();
    bytes.by_ref().take(32).read_to_end(&mut head)?;
    let whole = Cursor::new(head.clone()).chain(bytes);
    Ok((head, Box::new(BufReader::with_capacity(BUFFER_BYTES, whole))))
}
