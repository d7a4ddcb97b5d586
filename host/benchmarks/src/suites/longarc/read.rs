//! Turns scenario files into scenarios: fills in the defaults and refuses what cannot be meant.

mod events;
mod queries;

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use super::folder;
use super::format::{ScenarioEntry, check_version};
use crate::input::{self, Record, Records};
use crate::{Benchmark, Dataset, Scenario, Scenarios};

/// A scenario file, or a folder that has a manifest, whose hashes are checked first.
pub fn read(path: &Path) -> Result<Dataset> {
    let files = if path.is_dir() { folder::checked_files(path)? } else { vec![path.to_owned()] };
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    let mut dataset = Dataset::new(Benchmark::LongArc, name, move || {
        Ok(scenarios_of(files.iter().map(|file| input::records(file)).collect::<Result<_>>()?))
    });
    dataset.path = Some(path.to_owned());
    Ok(dataset)
}

pub(super) fn scenarios_of(files: Vec<Records>) -> Scenarios {
    let mut taken = TakenIds::default();
    Box::new(files.into_iter().flatten().map(move |record| scenario(&record?, &mut taken)))
}

#[derive(Default)]
struct TakenIds {
    scenarios: HashSet<String>,
    queries: HashSet<String>,
}

/// What is wrong, and the JSON path at which it is.
struct Fault {
    path: String,
    problem: String,
}

type Checked<T> = Result<T, Fault>;

impl Fault {
    fn new(path: &str, problem: impl Into<String>) -> Self {
        Self { path: path.to_owned(), problem: problem.into() }
    }

    fn inside(self, parent: &str) -> Self {
        let path = format!("{parent}.{}", self.path).trim_end_matches('.').to_owned();
        Self { path, ..self }
    }
}

fn require(holds: bool, path: &str, problem: &str) -> Checked<()> {
    if holds { Ok(()) } else { Err(Fault::new(path, problem)) }
}

fn not_blank(text: &str, path: &str) -> Checked<()> {
    require(!text.trim().is_empty(), path, "this is blank; fill it in")
}

/// The one of `choices` that is there.
fn only_one<T>(choices: impl IntoIterator<Item = Option<T>>, keys: &str) -> Checked<T> {
    let mut present = choices.into_iter().flatten();
    match (present.next(), present.next()) {
        (Some(one), None) => Ok(one),
        _ => Err(Fault::new("", format!("this needs exactly one of the keys {keys}"))),
    }
}

fn scenario(record: &Record, taken: &mut TakenIds) -> Result<Scenario> {
    #[derive(Deserialize)]
    struct Versioned {
        format: Option<u32>,
    }

    let supported = |format| check_version(format).map_err(|why| record.error_at("format", why));
    let entry = record.parse::<ScenarioEntry>().or_else(|error| {
        // A newer format need not parse, and then its version is the cause to name.
        supported(record.parse::<Versioned>().ok().and_then(|versioned| versioned.format))?;
        Err(error)
    })?;
    supported(entry.format)?;
    resolve(entry, taken).map_err(|fault| record.error_at(&fault.path, fault.problem))
}

fn resolve(entry: ScenarioEntry, taken: &mut TakenIds) -> Checked<Scenario> {
    let id = entry.id.map_or_else(|| format!("scenario-{}", taken.scenarios.len() + 1), |id| id.0);
    not_blank(&id, "id")?;
    if !taken.scenarios.insert(id.clone()) {
        return Err(Fault::new("id", format!("an earlier scenario has the id {id:?}; rename one")));
    }
    require(!entry.queries.is_empty(), "queries", "there is nothing to ask; add a query")?;

    let history = events::resolve(entry.events, entry.user)?;
    let questions = (entry.queries.into_iter().enumerate())
        .map(|(index, query)| {
            queries::resolve(query, format!("{id}-q{}", index + 1), &history, &mut taken.queries)
                .map_err(|fault| fault.inside(&format!("queries[{index}]")))
        })
        .collect::<Checked<_>>()?;
    Ok(Scenario { id, events: history.events, questions, notes: Vec::new() })
}
