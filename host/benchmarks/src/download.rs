//! Where a benchmark's official files live, and fetching them.

mod fetch;

use anyhow::{Context, Result};

use crate::Benchmark;
pub use fetch::{Fetched, Progress};

/// Something that can be downloaded: one file, or one folder of them.
#[derive(Clone, Copy, Debug)]
pub struct Download {
    pub name: &'static str,
    /// The file or folder that it becomes, below the output folder and below a mirror's URL.
    pub path: &'static str,
    pub licence: &'static str,
    pub authors: &'static str,
    /// The official URL of `path`, at a fixed revision.
    pub(crate) url: &'static str,
    /// A line for each file whose content is known: its SHA-256, its size and its path.
    pub(crate) pins: &'static str,
    pub(crate) contents: Contents,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Contents {
    /// The pinned files at or below `path`.
    Pinned,
    /// These files, for which few hashes or none are known.
    Listed(fn() -> Vec<File>),
}

pub(crate) struct File {
    /// What follows the download's `path` and `url`: nothing, or a slash and more.
    pub suffix: String,
    pub optional: bool,
}

#[derive(Clone, Copy)]
struct Pin {
    sha256: &'static str,
    bytes: u64,
}

struct PinnedFile {
    suffix: String,
    optional: bool,
    pin: Option<Pin>,
}

impl Download {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        Benchmark::ALL.iter().flat_map(|benchmark| benchmark.info().downloads)
    }

    pub fn named(name: &str) -> Result<&'static Self> {
        Self::all().find(|download| download.name.eq_ignore_ascii_case(name)).with_context(|| {
            let names: Vec<_> = Self::all().map(|download| download.name).collect();
            format!("there is no dataset {name:?}; choose one of {}", names.join(", "))
        })
    }

    fn files(&self) -> Vec<PinnedFile> {
        let files = match self.contents {
            Contents::Listed(list) => list(),
            Contents::Pinned => {
                let required =
                    |(suffix, _): (&str, _)| File { suffix: suffix.into(), optional: false };
                self.pins().map(required).collect()
            }
        };
        let with_pin = |File { suffix, optional }| {
            let pin = self.pins().find(|&(pinned, _)| pinned == suffix).map(|(_, pin)| pin);
            PinnedFile { suffix, optional, pin }
        };
        files.into_iter().map(with_pin).collect()
    }

    fn pins(&self) -> impl Iterator<Item = (&'static str, Pin)> {
        self.pins.lines().filter_map(|line| {
            let mut fields = line.split(' ');
            let pin = Pin { sha256: fields.next()?, bytes: fields.next()?.parse().ok()? };
            Some((fields.next()?.strip_prefix(self.path)?, pin))
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn files_and_pins(download: &Download) -> (usize, usize) {
        let files = download.files();
        (files.len(), files.iter().filter(|file| file.pin.is_some()).count())
    }

    #[test]
    fn every_pin_belongs_to_one_download() {
        let pins: HashSet<_> = Download::all().flat_map(|download| download.pins.lines()).collect();
        assert_eq!(Download::all().map(|it| files_and_pins(it).1).sum::<usize>(), pins.len());
    }

    #[test]
    fn a_download_has_its_pinned_files_or_its_listed_ones() {
        for (name, counts) in [
            ("locomo", (1, 1)),
            ("locomo-errata", (1, 1)),
            ("longmemeval-oracle", (1, 1)),
            ("longmemeval-s", (1, 1)),
            ("longmemeval-m", (1, 1)),
            ("beam-100k", (50, 50)),
            ("beam-500k", (105, 2)),
            ("beam-1m", (105, 0)),
            ("beam-10m", (30, 0)),
            ("touchstone", (6, 6)),
        ] {
            assert_eq!(files_and_pins(Download::named(name).unwrap()), counts, "{name}");
        }
    }
}
