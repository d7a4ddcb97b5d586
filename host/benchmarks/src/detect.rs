//! Finds the suite that a file or a folder belongs to.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::input::folder::{data_files, name_of, subfolders};
use crate::{Benchmark, Dataset, Source, input};

/// How far a folder that holds nothing but another folder is followed, as in `beam/chats/100K`.
const MAX_WRAPPERS: usize = 3;

pub(crate) fn open(path: &Path) -> Result<Dataset> {
    if path.is_dir() {
        return open_folder(path, 0);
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

fn identify_file(path: &Path) -> Result<(Benchmark, Source<'_>)> {
    let record = input::first_record(path)?;
    let keys = record.keys()?;
    let source = Source::File { path, keys: keys.clone() };
    match surest(&source)? {
        Some(benchmark) => Ok((benchmark, source)),
        None => Err(record.error(format!("this is not {}; its keys are {keys:?}", known_data()))),
    }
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
