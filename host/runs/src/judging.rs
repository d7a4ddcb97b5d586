//! Judging a run that has finished.
//!
//! A judgement is a run folder of its own, inside the run's: the same predictions, with the new
//! verdicts and exactly the replies behind both. So whatever reads a run can read a judgement.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use longarc_models::{EndpointConfig, Gateway, ModelSettings, prompt, recording};
use longarc_scoring::judge::{JudgeSettings, Panel};

use crate::digest::ResultDigests;
use crate::finish::Results;
use crate::folder::{COMPONENT, PREDICTIONS, RECORD, RECORDING};
use crate::journal::cannot_write;
use crate::{Observer, RunFolder};

const JUDGEMENTS: &str = "judgements";
const MAX_NAME_CHARS: usize = 40;
const HASH_CHARS: usize = 8;

/// Grades the answers of `run` and changes none of its files. The same call continues a judgement
/// that was interrupted, and returns one that is finished.
pub fn judge(
    run: &RunFolder,
    settings: &JudgeSettings,
    endpoints: EndpointConfig,
    observer: &dyn Observer,
) -> Result<RunFolder> {
    check_unedited(run)?;
    let folder = run.path.join(JUDGEMENTS).join(name(settings));
    if folder.join(RECORD).exists() {
        return RunFolder::open(&folder);
    }
    let _lock = claim(&folder)?;
    if folder.join(RECORD).exists() {
        // Another process finished it between the first look and the lock.
        return RunFolder::open(&folder);
    }
    observer.starting(run.record.counts, 0, None);
    keep_component(run, &folder).map_err(|error| cannot_write(&folder, error))?;
    recording::merge_without_verdicts(&folder.join(RECORDING), &run.recording_path())?;

    let mut inputs = run.record.inputs.clone();
    inputs.settings.judge = Some(settings.clone());
    inputs.prices.judges.clone_from(&endpoints.prices.judges);
    let models = ModelSettings { repeat: inputs.settings.models.repeat, ..Default::default() };
    let endpoints = endpoints.reading(run.recording_path());
    let gateway = Gateway::open(&models, &endpoints, &folder.join(RECORDING))?;
    let panel = Panel::new(inputs.dataset.benchmark, settings, &gateway)?;

    let mut results = Results::new(&folder, inputs)?;
    results.add_judged(run.scenarios()?, &panel, |count| observer.judged(count))?;
    results.add_timings_of(run);
    drop((panel, gateway));
    results.finish(run.record.host.clone())
}

/// The judgement gets digests of its own, which must not vouch for edited answers.
fn check_unedited(run: &RunFolder) -> Result<()> {
    let mut digests = ResultDigests::new(&run.record.inputs)?;
    for finished in run.scenarios()? {
        let finished = finished?;
        let mut lines = finished.predictions.iter().zip(&finished.scores);
        lines.try_for_each(|(line, score)| digests.add(line, score))?;
    }
    let (digest, _) = digests.finish(&run.record.recording_digest)?;
    ensure!(
        digest == run.record.digest,
        "{} does not match the run's digest; restore it, or use `score` for edited predictions",
        run.path.join(PREDICTIONS).display()
    );
    ensure!(
        recording::digest(&run.recording_path())? == run.record.recording_digest,
        "{} is missing or is not this run's; restore it",
        run.recording_path().display()
    );
    Ok(())
}

/// The judges' names, made safe for any file system, and a hash that tells panels apart.
fn name(settings: &JudgeSettings) -> String {
    let names = settings.models.join("+").to_lowercase();
    let safe = names.chars().map(|c| if c.is_ascii_alphanumeric() || c == '+' { c } else { '-' });
    let extras = settings.extras.iter().map(|(name, extras)| name.clone() + &extras.to_json());
    let extras: Vec<String> = extras.collect();
    let parts = settings.models.iter().chain([&settings.prompt_hash]).chain(&extras);
    let hash = prompt::hash(parts.map(String::as_str));
    format!("{}-{}", safe.take(MAX_NAME_CHARS).collect::<String>(), &hash[..HASH_CHARS])
}

/// Keeps other processes out of `folder` until the result is dropped.
fn claim(folder: &Path) -> Result<File> {
    let shown = folder.display();
    let lock = fs::create_dir_all(folder)
        .and_then(|()| File::options().append(true).create(true).open(folder.join(".lock")));
    let lock = match lock {
        Ok(lock) => lock,
        Err(error) if error.kind() == io::ErrorKind::StorageFull => {
            return Err(cannot_write(folder, error));
        }
        Err(error) => bail!("cannot write in {shown} ({error}); judge a copy of the run"),
    };
    match lock.try_lock() {
        Ok(()) => Ok(lock),
        Err(TryLockError::WouldBlock) => bail!("another process is writing {shown}; wait for it"),
        Err(TryLockError::Error(error)) => {
            bail!("cannot lock {shown} ({error}); judge a copy on another file system")
        }
    }
}

/// Predictions that were made elsewhere have no component.
fn keep_component(run: &RunFolder, folder: &Path) -> io::Result<()> {
    let (original, kept) = (run.component_path(), folder.join(COMPONENT));
    if !original.exists() {
        return Ok(());
    }
    if kept.exists() {
        fs::remove_file(&kept)?;
    }
    fs::hard_link(&original, &kept).or_else(|_| fs::copy(&original, &kept).map(drop))
}
