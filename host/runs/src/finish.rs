//! Turns finished scenarios into a run folder's files.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use longarc_benchmarks::Tally;
use longarc_benchmarks::judging::JUDGED;
use longarc_models::recording;
use longarc_runtime::{AdapterKind, Timings};
use longarc_scoring::Sample;
use longarc_scoring::judge::Panel;
use longarc_timeline::Status;
use serde::Serialize;

use crate::digest::ResultDigests;
use crate::folder::{LATENCY, PREDICTIONS, RECORD, RECORDING, SCENARIOS, SCORES};
use crate::journal::{cannot_write, json_line};
use crate::{Counts, Finished, Host, Inputs, Latency, RunFolder, RunRecord, Spent};

/// Enough to keep every connection to a judge busy, and few enough to hold in memory.
const QUERIES_PER_JUDGING: usize = 512;

/// Takes scenarios in dataset order, and writes everything but `run.json` as it goes.
pub(crate) struct Results {
    folder: PathBuf,
    inputs: Inputs,
    files: [Lines; 3],
    digests: ResultDigests,
    tally: Tally,
    sample: Sample,
    counts: Counts,
    statuses: BTreeMap<String, u64>,
    not_judged: Vec<String>,
    spent: Spent,
    timings: Timings,
}

impl Results {
    pub fn new(folder: &Path, inputs: Inputs) -> Result<Self> {
        let create = |name| Lines::create(folder, name);
        Ok(Self {
            folder: folder.to_owned(),
            files: [create(SCENARIOS)?, create(PREDICTIONS)?, create(SCORES)?],
            digests: ResultDigests::new(&inputs)?,
            inputs,
            tally: Tally::default(),
            sample: Sample::default(),
            counts: Counts::default(),
            statuses: BTreeMap::new(),
            not_judged: Vec::new(),
            spent: Spent::default(),
            timings: Timings::default(),
        })
    }

    /// Has `panel` grade the scenarios on their way in, and tells `on_judged` how many it did.
    pub fn add_judged(
        &mut self,
        mut scenarios: impl Iterator<Item = Result<Finished>>,
        panel: &Panel,
        on_judged: impl Fn(u64),
    ) -> Result<()> {
        loop {
            let (mut batch, mut scores) = (Vec::new(), Vec::new());
            while scores.len() < QUERIES_PER_JUDGING
                && let Some(mut finished) = scenarios.next().transpose()?
            {
                scores.append(&mut finished.scores);
                batch.push(finished);
            }
            if batch.is_empty() {
                return Ok(());
            }
            let lines = batch.iter().flat_map(|finished| &finished.predictions);
            let attempts: Vec<_> = lines.map(|line| line.attempt()).collect();
            self.spent.model_usage.judge += panel.grade(&mut scores, &attempts)?;
            on_judged(scores.len() as u64);

            let mut scores = scores.into_iter();
            for mut finished in batch {
                finished.scores.extend(scores.by_ref().take(finished.predictions.len()));
                self.add(&finished)?;
            }
        }
    }

    pub fn add(&mut self, finished: &Finished) -> Result<()> {
        let [scenarios, predictions, scores] = &mut self.files;
        scenarios.write(&finished.scenario)?;
        finished.predictions.iter().try_for_each(|line| predictions.write(line))?;
        finished.scores.iter().try_for_each(|score| scores.write(score))?;
        self.counts.scenarios += 1;
        self.counts.events += finished.scenario.events;
        self.spent += finished.scenario.spent;
        self.timings += &finished.timings;
        self.sample.add_scenario(&finished.scores);
        for (line, score) in finished.predictions.iter().zip(&finished.scores) {
            self.digests.add(line, score)?;
            self.tally.add(score);
            self.counts.queries += 1;
            self.counts.failed += u64::from(line.status != Status::Ok);
            *self.statuses.entry(line.status.name().to_owned()).or_default() += 1;
            if self.inputs.settings.judge.is_some() && !score.measures.contains_key(JUDGED.key) {
                self.not_judged.push(line.query_id.clone());
            }
        }
        Ok(())
    }

    /// Counts what no scenario holds: the judging that shards did before they were merged.
    pub fn add_spent(&mut self, spent: Spent) {
        self.spent += spent;
    }

    /// Counts the calls of the run that the scenarios were read from.
    pub fn add_timings_of(&mut self, run: &RunFolder) {
        self.timings += &run.timings();
    }

    /// Writes `run.json`, last and in one piece, since it is what marks the run as finished. The
    /// run's recording must be closed.
    pub fn finish(self, host: Host) -> Result<RunFolder> {
        let Self {
            folder,
            inputs,
            files,
            digests,
            tally,
            sample,
            counts,
            statuses,
            not_judged,
            spent,
            timings,
        } = self;
        let latency_ms = Latency::of(&timings);
        if latency_ms.is_some() {
            let mut file = Lines::create(&folder, LATENCY)?;
            file.write(&timings).and_then(|()| file.close())?;
        }
        let summary = tally.summary();
        files.into_iter().try_for_each(Lines::close)?;
        let intervals = sample.intervals(&summary, inputs.dataset.benchmark.layout().columns);
        let recording = &folder.join(RECORDING);
        let recording_digest = recording::digest(recording)?;
        let (digest, scores_digest) = digests.finish(&recording_digest)?;
        let record = RunRecord {
            unverified: inputs.adapter.kind != AdapterKind::Component,
            inputs,
            host: Host { model_spending: recording::spending(recording)?, ..host },
            counts,
            statuses,
            not_judged,
            rejections: recording::rejections(recording)?,
            summary,
            intervals,
            spent,
            latency_ms,
            digest,
            recording_digest,
            scores_digest,
        };

        let partial = folder.join(format!("{RECORD}.partial"));
        let text = serde_json::to_string_pretty(&record)? + "\n";
        let publish = || {
            let mut file = File::create(&partial)?;
            file.write_all(text.as_bytes())?;
            file.sync_data()?;
            fs::rename(&partial, folder.join(RECORD))
        };
        publish().map_err(|error| cannot_write(&folder, error))?;
        Ok(RunFolder { path: folder, record })
    }
}

struct Lines {
    folder: PathBuf,
    file: BufWriter<File>,
}

impl Lines {
    fn create(folder: &Path, name: &str) -> Result<Self> {
        let file = File::create(folder.join(name)).map_err(|error| cannot_write(folder, error))?;
        Ok(Self { folder: folder.to_owned(), file: BufWriter::with_capacity(64 << 10, file) })
    }

    fn write(&mut self, value: &impl Serialize) -> Result<()> {
        self.file.write_all(&json_line(value)?).map_err(|error| cannot_write(&self.folder, error))
    }

    /// The journal is deleted next, so these lines must be on the disk by then.
    fn close(mut self) -> Result<()> {
        (self.file.flush())
            .and_then(|()| self.file.get_ref().sync_data())
            .map_err(|error| cannot_write(&self.folder, error))
    }
}
