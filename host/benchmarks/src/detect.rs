//! Finds the suite that a file or a folder belongs to.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::input::folder::{data_files, name_of, subfolders};
use crate::input::{self, Header, Record};
use crate::{Benchmark, Dataset, Source, custom};

/// How far a folder that holds nothing but another folder is followed, as in `beam/chats/100K`.
const MAX_WRAPPERS: usize = 3;

pub(crate) fn open(path: &Path) -> Result<Dataset> {
    if path.is_dir() {
        return open_folder(path, 0);
    }
    if custom::is_archive(path) {
        return custom::open(path, &Default::default());
    }
    let (benchmark, source) = identify_file(path)?;
    benchmark.suite().open(&source)
}

fn surest(source: &Source) -> Result<Option<Benchmark>> {
    let mut claims = Vec::new();
    for &benchmark in Benchmark::ALL {
        claims.extend(benchmark.suite().detect(source)?.map(|confidence| (benchmark, confidence)));
    }
    Ok(claims.into_iter().min_by_key(|&(_, confidence)| Reverse(confidence)).map(|claim| claim.0))
}

/// A table's header is the first row that some suite knows.
pub(crate) const KNOWN_HEADER: Header = Header {
    matches: &|names| {
        let source = Source::File { path: Path::new(""), keys: names.to_vec() };
        surest(&source).is_ok_and(|benchmark| benchmark.is_some())
    },
    needs: "the columns of a benchmark or of chats (your own questions go to --questions)",
};

fn identify_file(path: &Path) -> Result<(Benchmark, Source<'_>)> {
    let record = first_record(path)?;
    let source = Source::File { path, keys: keys_of(&record)? };
    match surest(&source)? {
        Some(benchmark) => Ok((benchmark, source)),
        None => Err(record.error(format!(
            "this is not {}; its keys are {:?}",
            known_data(),
            record.keys()?
        ))),
    }
}

fn first_record(path: &Path) -> Result<Record> {
    let first = input::rows(path, &KNOWN_HEADER)?.next();
    first.with_context(|| format!("{} has no records", path.display()))?.or_else(|error| {
        // Chats may be an array on each line, and are then known by their first message.
        let array = || input::records(path).ok()?.keeping_arrays().next()?.ok();
        array().filter(|it| it.text().starts_with('[')).and_then(first_object).ok_or(error)
    })
}

fn first_object(record: Record) -> Option<Record> {
    let mut json: &RawValue = record.parse().ok()?;
    while json.get().starts_with('[') {
        json = serde_json::from_str::<Vec<&RawValue>>(json.get()).ok()?.first()?;
    }
    json.get().starts_with('{').then(|| record.derive("[0]", json.get().to_owned()))
}

/// What [`Source::File`] has for a file.
pub(crate) fn keys_in(path: &Path) -> Result<Vec<String>> {
    keys_of(&first_record(path)?)
}

fn keys_of(record: &Record) -> Result<Vec<String>> {
    let mut keys = record.keys()?;
    // A key that is repeated is for the importer to refuse, if it matters.
    for (key, value) in record.parse::<BTreeMap<String, &RawValue>>()? {
        let items = serde_json::from_str::<Vec<&RawValue>>(value.get()).unwrap_or_default();
        let first = items.first().unwrap_or(&value).get();
        let inner = serde_json::from_str::<BTreeMap<String, IgnoredAny>>(first).unwrap_or_default();
        keys.extend(inner.keys().map(|inner| format!("{key}.{inner}")));
    }
    Ok(keys)
}

fn open_folder(folder: &Path, depth: usize) -> Result<Dataset> {
    let (place, source) = (folder.display(), Source::Folder(folder));
    if let Some(benchmark) = surest(&source)? {
        return benchmark.suite().open(&source);
    }
    let inner = subfolders(folder)?;
    match (&data_files(folder)?[..], &inner[..]) {
        ([], []) => bail!("{place} has no JSON files; give the path of {}", known_data()),
        ([], [only]) if depth < MAX_WRAPPERS => open_folder(only, depth + 1),
        ([], _) => {
            let names: Vec<String> = inner.iter().take(10).map(|folder| name_of(folder)).collect();
            bail!("{place} is not one dataset; give one of its folders: {}", names.join(", "))
        }
        ([only], _) => open(only),
        ([first, rest @ ..], _) => {
            let (benchmark, _) = identify_file(first)?;
            for file in rest {
                let (first, other) = (name_of(first), name_of(file));
                ensure!(
                    identify_file(file)?.0 == benchmark,
                    "{place} mixes formats ({first} and {other}); give the path of one file"
                );
            }
            ensure!(
                benchmark.info().reads_many_files,
                "{place} holds several data files; give the path of one"
            );
            benchmark.suite().open(&source)
        }
    }
}

fn known_data() -> String {
    let mut titles: Vec<_> = Benchmark::ALL.iter().map(|benchmark| benchmark.title()).collect();
    let last = titles.pop().unwrap_or_default();
    format!("{} or {last} data", titles.join(", "))
}
