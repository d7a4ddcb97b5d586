//! Tells the formats apart: a file by the keys of its first record, a folder by what is in it.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::folder::{data_files, name_of, parent_of, subfolders};
use super::{beam, locomo, longmemeval, touchstone};
use crate::input::{self, Record};
use crate::{Benchmark, Dataset, Scenario, Scenarios, longarc};

const KNOWN: &str = "LongArc, LoCoMo, LongMemEval, BEAM or Touchstone data";
/// How many histories must be without filler for a file to count as LongMemEval's oracle variant.
const ORACLE_SAMPLE: usize = 8;
/// How far a folder that holds nothing but another folder is followed, as in `beam/chats/100K`.
const MAX_WRAPPERS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    LongArc,
    LoCoMo,
    LongMemEval,
    BeamChat,
    BeamQuestions,
    TouchstoneFixture,
    TouchstoneQuestions,
}

pub(crate) fn open(path: &Path) -> Result<Dataset> {
    if path.is_dir() { open_folder(path, 0) } else { open_file(path) }
}

fn format_of(file: &Path) -> Result<Format> {
    let record = input::first_record(file)?;
    let keys = record.keys()?;
    let has = |wanted: &str| keys.iter().any(|key| key == wanted);
    // Complete signatures come first. After them one telling key is enough, so that the importer
    // can name the field that is missing.
    Ok(if has("events") && has("queries") {
        Format::LongArc
    } else if has("haystack_sessions") {
        Format::LongMemEval
    } else if has("conversation") && has("qa") {
        Format::LoCoMo
    } else if has("sessions") {
        Format::TouchstoneFixture
    } else if has("q") && (has("expect") || has("dim")) {
        Format::TouchstoneQuestions
    } else if has("turns") || has("plan-0") || has("plan-1") {
        Format::BeamChat
    } else if beam::ABILITIES.into_iter().any(has) {
        Format::BeamQuestions
    } else if has("haystack_dates") || has("haystack_session_ids") {
        Format::LongMemEval
    } else if has("qa") || has("sample_id") {
        Format::LoCoMo
    } else if has("events") || has("queries") {
        Format::LongArc
    } else {
        return Err(record.error(format!("this is not {KNOWN}; its keys are {keys:?}")));
    })
}

fn open_file(file: &Path) -> Result<Dataset> {
    let folder = parent_of(file);
    match format_of(file)? {
        Format::LongArc => longarc::read(file),
        Format::LoCoMo => Ok(open_locomo(file, vec![file.into()])),
        Format::LongMemEval => open_longmemeval(file, vec![file.into()]),
        Format::BeamChat => beam::open_chat(file, &folder),
        Format::BeamQuestions => {
            bail!("{} holds only BEAM's questions; give the conversation's folder", file.display())
        }
        Format::TouchstoneFixture => touchstone::open(&folder, Some(file), None),
        Format::TouchstoneQuestions => touchstone::open(&folder, None, Some(file)),
    }
}

fn open_folder(folder: &Path, depth: usize) -> Result<Dataset> {
    let place = folder.display();
    let inner = subfolders(folder)?;
    if folder.join("manifest.json").exists() {
        return longarc::read(folder);
    }
    if beam::is_conversation(folder) || inner.iter().any(|folder| beam::is_conversation(folder)) {
        return beam::open_folder(folder);
    }
    for candidate in [folder.to_owned(), folder.join("data")] {
        if candidate.is_dir() && !touchstone::fixtures(&candidate)?.is_empty() {
            return touchstone::open(&candidate, None, None);
        }
    }

    let files = data_files(folder)?;
    match (&files[..], &inner[..]) {
        ([], []) => bail!("{place} has no JSON files; give the path of {KNOWN}"),
        ([], [only]) if depth < MAX_WRAPPERS => open_folder(only, depth + 1),
        ([], _) => {
            let names: Vec<String> = inner.iter().take(10).map(|folder| name_of(folder)).collect();
            bail!("{place} is not one dataset; give one of its folders: {}", names.join(", "))
        }
        ([only], _) => open_file(only),
        ([first, rest @ ..], _) => {
            let format = format_of(first)?;
            for file in rest {
                let (first, other) = (name_of(first), name_of(file));
                ensure!(
                    format_of(file)? == format,
                    "{place} mixes formats ({first} and {other}); give the path of one file"
                );
            }
            match format {
                Format::LoCoMo => Ok(open_locomo(folder, files)),
                Format::LongMemEval => open_longmemeval(folder, files),
                _ => bail!("{place} holds several data files; give the path of one"),
            }
        }
    }
}

fn open_locomo(path: &Path, files: Vec<PathBuf>) -> Dataset {
    Dataset::new(Benchmark::LoCoMo, name_of(path), move || Ok(stream(&files, locomo::scenario)))
}

fn open_longmemeval(path: &Path, files: Vec<PathBuf>) -> Result<Dataset> {
    let mut dataset = Dataset::new(Benchmark::LongMemEval, name_of(path), move || {
        Ok(stream(&files, longmemeval::scenario))
    });
    let mut sample = dataset.scenarios()?.take(ORACLE_SAMPLE);
    if sample.all(|scenario| scenario.is_ok_and(|scenario| longmemeval::has_no_filler(&scenario))) {
        dataset.notes.push(longmemeval::ORACLE_NOTE.into());
    }
    Ok(dataset)
}

/// A scenario for each record of each file.
fn stream(files: &[PathBuf], import: fn(&Record) -> Result<Scenario>) -> Scenarios {
    let files = files.to_vec();
    Box::new(files.into_iter().flat_map(move |file| -> Scenarios {
        match input::records(&file) {
            Ok(records) => Box::new(records.map(move |record| import(&record?))),
            Err(error) => Box::new(std::iter::once(Err(error))),
        }
    }))
}
