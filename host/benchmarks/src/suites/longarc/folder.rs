//! A folder like `data/`: the splits, their schema, their phrasings and a manifest of them all.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::format::{FORMAT, check_version, schema};
use super::write::{staging_beside, write_lines};
use super::{Recipe, generate};
use crate::{Scenario, input};

pub(super) const MANIFEST: &str = "manifest.json";
const SCHEMA: &str = "scenario.schema.json";
const PHRASINGS: &str = "phrasings.toml";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub scenarios: u64,
    pub events: u64,
    pub queries: u64,
}

impl Counts {
    pub fn add(&mut self, scenario: &Scenario) {
        self.scenarios += 1;
        self.events += scenario.events.len() as u64;
        self.queries += scenario.questions.len() as u64;
    }
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    /// None for a secret seed.
    seed: Option<u64>,
    counts: Counts,
    files: Vec<ListedFile>,
}

#[derive(Serialize, Deserialize)]
struct ListedFile {
    name: String,
    blake3: String,
    /// Only scenario files have counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    counts: Option<Counts>,
}

/// Writes a recipe's splits into a folder that is new or empty. The manifest comes last, so a
/// folder that has one is complete.
pub fn write_folder(recipe: &Recipe, folder: &Path) -> Result<Counts> {
    recipe.check()?;
    let vacant = !folder.exists() || fs::read_dir(folder).is_ok_and(|mut it| it.next().is_none());
    let name = folder.display();
    ensure!(vacant, "{name} already exists and is not an empty folder; choose another path");

    let staging = staging_beside(&folder.join(MANIFEST))?;
    let draft = |name: &str| staging.path().join(name);
    let mut written = Vec::new();
    let mut total = Counts::default();
    for part in recipe.parts() {
        let name = format!("{}.jsonl", part.split);
        let counts = write_lines(&generate(part), &draft(&name))?;
        total.scenarios += counts.scenarios;
        total.events += counts.events;
        total.queries += counts.queries;
        written.push((name, Some(counts)));
    }
    let failed = || format!("cannot write in {name}");
    for (name, text) in
        [(SCHEMA, pretty(&schema())?), (PHRASINGS, recipe.phrasings.source().into())]
    {
        fs::write(draft(name), text).with_context(failed)?;
        written.push((name.to_owned(), None));
    }
    let files = (written.into_iter())
        .map(|(name, counts)| Ok(ListedFile { blake3: hash(&draft(&name))?, name, counts }))
        .collect::<Result<_>>()?;
    let manifest = Manifest { format: FORMAT, seed: recipe.seed.number(), counts: total, files };
    fs::write(draft(MANIFEST), pretty(&manifest)?).with_context(failed)?;
    for name in manifest.files.iter().map(|file| file.name.as_str()).chain([MANIFEST]) {
        fs::rename(draft(name), folder.join(name)).with_context(failed)?;
    }
    Ok(total)
}

fn pretty(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}

fn hash(path: &Path) -> Result<String> {
    let mut hasher = blake3::Hasher::new();
    fs::File::open(path)
        .and_then(|file| hasher.update_reader(file).map(drop))
        .with_context(|| format!("cannot read {}", path.display()))?;
    Ok(hasher.finalize().to_string())
}

/// The folder's scenario files, once every file of its manifest has been found unchanged.
pub(super) fn checked_files(folder: &Path) -> Result<Vec<PathBuf>> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }

    let record = input::only_record(&folder.join(MANIFEST))?;
    let format = record.parse::<Versioned>()?.format;
    check_version(Some(format)).map_err(|problem| record.error_at("format", problem))?;

    let mut scenario_files = Vec::new();
    for (index, file) in record.parse::<Manifest>()?.files.into_iter().enumerate() {
        let fault = |problem: &str| {
            record.error_at(&format!("files[{index}]"), format!("{:?} {problem}", file.name))
        };
        if Path::new(&file.name).file_name() != Some(file.name.as_ref()) {
            return Err(fault("is not the name of a file in this folder; remove the entry"));
        }
        let path = folder.join(&file.name);
        if !path.is_file() {
            return Err(fault("is missing; restore it, or generate the folder again"));
        }
        if !hash(&path)?.eq_ignore_ascii_case(&file.blake3) {
            return Err(fault(
                "has changed since its hash was taken; restore it, or name the file itself \
                 instead of the folder",
            ));
        }
        scenario_files.extend(file.counts.map(|_| path));
    }
    if scenario_files.is_empty() {
        return Err(
            record.error_at("files", "no scenario file is listed; generate the folder again")
        );
    }
    Ok(scenario_files)
}
