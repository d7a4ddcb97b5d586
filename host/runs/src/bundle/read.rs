//! A bundle is a stranger's file. No name in it ever becomes a path.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use longarc_benchmarks::{Dataset, Scenario, input};
use zip::ZipArchive;

use super::{
    DATA, FORMAT, MANIFEST, MAX_BUNDLE_BYTES, MAX_RECORD_BYTES, Manifest, RUN_FILES, RUN_FOLDER,
    checksum,
};
use crate::RunFolder;
use crate::folder::RECORD;

const ZIP_START: &[u8] = b"PK";

pub struct Unpacked {
    pub manifest: Manifest,
    pub run: RunFolder,
    /// None if the data is built in, or was left out.
    pub data: Option<Dataset>,
}

/// The file is not the one that `bundle` wrote.
#[derive(Debug)]
pub struct Damaged;

impl fmt::Display for Damaged {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .write_str("the bundle does not match its checksum, so it was changed or cut short")
    }
}

impl std::error::Error for Damaged {}

/// Unpacks into `folder`, which must be empty.
pub fn unpack(path: &Path, folder: &Path) -> Result<Unpacked> {
    let shown = path.display();
    let mut archive = open(path)?;
    let within = |limit: u64, name: &str, bytes: u128| {
        ensure!(
            bytes <= limit.into(),
            "{shown}: {name} would unpack to more than {limit} bytes; ask for a smaller bundle"
        );
        Ok(())
    };
    let mut total = 0;
    let mut wanted =
        vec![(MANIFEST.to_owned(), folder.join(MANIFEST)), (DATA.to_owned(), folder.join(DATA))];
    let run_folder = folder.join(RUN_FOLDER);
    wanted.extend(RUN_FILES.map(|name| (format!("{RUN_FOLDER}/{name}"), run_folder.join(name))));
    wanted.retain(|(name, _)| archive.index_for_name(name).is_some());
    for (name, target) in &wanted {
        let size = archive.by_name(name)?.size().into();
        total += size;
        within(MAX_BUNDLE_BYTES, "it", total)?;
        if target.ends_with(MANIFEST) || target.ends_with(RECORD) {
            within(MAX_RECORD_BYTES, name, size)?;
        }
    }

    fs::create_dir(&run_folder).with_context(|| format!("cannot write in {}", folder.display()))?;
    for (name, target) in &wanted {
        let entry = archive.by_name(name)?;
        let size = entry.size();
        let copied = File::create_new(target)
            .and_then(|mut it| io::copy(&mut entry.take(size + 1), &mut it));
        let copied = copied.with_context(|| format!("cannot unpack {name} from {shown}"))?;
        ensure!(
            copied == size,
            "{shown}: {name} is not as long as it claims; ask for the bundle again"
        );
    }
    let manifest =
        read_manifest(&folder.join(MANIFEST)).with_context(|| format!("cannot use {shown}"))?;
    ensure!(
        wanted.len() == archive.len(),
        "{shown} holds files that no bundle has; ask for it again"
    );

    let run = RunFolder::open(&run_folder)?;
    let data = Some(folder.join(DATA)).filter(|file| file.exists()).map(|file| dataset(&run, file));
    Ok(Unpacked { manifest, run, data })
}

fn open(path: &Path) -> Result<ZipArchive<File>> {
    let shown = path.display();
    let mut file = File::open(path).with_context(|| format!("cannot read {shown}"))?;
    ensure!(
        file.metadata()?.len() <= MAX_BUNDLE_BYTES,
        "{shown} is larger than {MAX_BUNDLE_BYTES} bytes (MAX_BUNDLE_BYTES); ask for a smaller bundle"
    );
    let (mut start, mut claimed) = (Vec::new(), Vec::new());
    (&mut file).take(ZIP_START.len() as u64).read_to_end(&mut start)?;
    let sum = checksum(&mut file)?;
    file.read_to_end(&mut claimed)?;
    if sum.as_bytes() != claimed {
        let has_checksum = !claimed.is_empty() && claimed.iter().all(u8::is_ascii_hexdigit);
        ensure!(
            start == ZIP_START || has_checksum,
            "{shown} is neither a bundle nor a run folder; give one of those"
        );
        bail!(Damaged);
    }
    ZipArchive::new(file).with_context(|| format!("{shown} is not a bundle"))
}

fn read_manifest(path: &Path) -> Result<Manifest> {
    let json: serde_json::Value =
        serde_json::from_slice(&fs::read(path).context("it has no manifest")?)?;
    let format = json["format"].as_u64().unwrap_or_default();
    ensure!(
        format <= FORMAT.into(),
        "it has format {format}, and this version reads up to {FORMAT}; upgrade longarc-host"
    );
    Ok(serde_json::from_value(json)?)
}

fn dataset(run: &RunFolder, file: PathBuf) -> Dataset {
    let record = &run.record.inputs.dataset;
    let mut dataset = Dataset::new(record.benchmark, &record.name, move || {
        Ok(Box::new(input::records(&file)?.map(|record| {
            let record = record?;
            let scenario: Scenario = record.parse()?;
            // A query's cutoff relies on this order.
            let is_in_order = scenario.events.is_sorted_by_key(|event| event.known_at);
            ensure!(
                is_in_order,
                record.error("its events are out of order; ask for the bundle again")
            );
            Ok(scenario)
        })))
    });
    dataset.judge_prompt.clone_from(&record.judge_prompt);
    dataset.tier = record.tier;
    dataset
}
