//! What makes a run survive a crash, and keeps two runs out of one folder.
//!
//! The journal is a line of [`Inputs`], then a line for each finished scenario, in the order in
//! which they finished. Whoever has it locked owns the folder. A line that was cut short is
//! dropped on resuming, so no write needs to be atomic.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use longarc_runtime::HostFault;
use serde::Serialize;

use crate::difference::first_difference;
use crate::folder::{
    COMPONENT, JOURNAL, PREDICTIONS, RECORD, RECORDING, SCENARIOS, SCORES, parse_versioned,
};
use crate::{Finished, Inputs, RunFolder};

pub(crate) enum Claim {
    Open(Journal),
    /// `--resume` found the run finished already.
    Finished(Box<RunFolder>),
}

pub(crate) struct Journal {
    folder: PathBuf,
    file: File,
    /// None after a failed write, since lines after a torn one would be lost.
    length: Option<u64>,
    /// The offset and length of each scenario's line, by its place in the dataset.
    lines: BTreeMap<usize, (u64, usize)>,
    queries: u64,
    resumed_from: Option<Box<Inputs>>,
}

/// A scenario that is ready to be appended. Making it takes no turn at the journal.
pub(crate) struct JournalLine {
    position: usize,
    json: Vec<u8>,
}

impl JournalLine {
    pub fn new(finished: &Finished) -> Result<Self> {
        Ok(Self { position: finished.scenario.position, json: json_line(finished)? })
    }
}

pub(crate) fn json_line(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    Ok(line)
}

impl Journal {
    pub fn claim(folder: &Path, inputs: &Inputs, resume: bool) -> Result<Claim> {
        if let Some(finished) = check_folder(folder, inputs, resume)? {
            return Ok(Claim::Finished(Box::new(finished)));
        }
        let shown = folder.display();
        let opened = fs::create_dir_all(folder).and_then(|()| {
            File::options().read(true).append(true).create(true).open(folder.join(JOURNAL))
        });
        let file = match opened {
            Ok(file) => file,
            Err(error) if error.kind() == io::ErrorKind::StorageFull => {
                return Err(cannot_write(folder, error));
            }
            Err(error) => bail!("cannot write in {shown} ({error}); choose another --out"),
        };
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                bail!("another run is writing {shown}; wait for it, or choose another --out")
            }
            Err(TryLockError::Error(error)) => {
                bail!("cannot lock {shown} ({error}); choose an --out on another file system")
            }
        }
        let (folder, lines) = (folder.to_owned(), BTreeMap::new());
        let mut journal =
            Self { folder, file, length: Some(0), lines, queries: 0, resumed_from: None };
        if journal.folder.join(RECORD).exists() {
            // Another run finished here between the first look and the lock.
            let folder = journal.folder.clone();
            journal.remove();
            return Self::claim(&folder, inputs, resume);
        }
        journal.recover(inputs, resume)?;
        Ok(Claim::Open(journal))
    }

    fn recover(&mut self, inputs: &Inputs, resume: bool) -> Result<()> {
        let shown = self.folder.display();
        let mut reader = BufReader::new(&self.file);
        let mut next_line = || {
            let mut line = Vec::new();
            reader.read_until(b'\n', &mut line).map(|_| line.ends_with(b"\n").then_some(line))
        };
        let mut length = 0;
        if let Some(header) = next_line()? {
            ensure!(
                resume,
                "{shown} holds an unfinished run; add --resume to continue it, or choose another --out"
            );
            let earlier = parse_versioned(&String::from_utf8_lossy(&header))
                .with_context(|| format!("cannot resume from {shown}/{JOURNAL}"))?;
            check_same_inputs(&self.folder, &earlier, inputs)?;
            self.resumed_from = Some(Box::new(earlier));
            length = header.len() as u64;
            while let Some(line) = next_line()? {
                let Ok(finished) = serde_json::from_slice::<Finished>(&line) else { break };
                self.lines.insert(finished.scenario.position, (length, line.len()));
                self.queries += finished.predictions.len() as u64;
                length += line.len() as u64;
            }
        }
        self.truncate(length, inputs)
    }

    /// The inputs with which the run was started, if that was by another process.
    pub fn resumed_from(&self) -> Option<&Inputs> {
        self.resumed_from.as_deref()
    }

    /// Forgets every finished scenario.
    pub fn restart(&mut self, inputs: &Inputs) -> Result<()> {
        (self.lines, self.queries) = Default::default();
        self.truncate(0, inputs)
    }

    fn truncate(&mut self, length: u64, inputs: &Inputs) -> Result<()> {
        self.file.set_len(length).map_err(|error| cannot_write(&self.folder, error))?;
        self.length = Some(length);
        if length == 0 {
            self.write(&json_line(inputs)?)?;
        }
        Ok(())
    }

    pub fn has(&self, position: usize) -> bool {
        self.lines.contains_key(&position)
    }

    /// How many queries were finished before this process started.
    pub fn recovered_queries(&self) -> u64 {
        self.queries
    }

    pub fn append(&mut self, JournalLine { position, json }: &JournalLine) -> Result<()> {
        let offset = self.write(json)?;
        self.lines.insert(*position, (offset, json.len()));
        Ok(())
    }

    fn write(&mut self, line: &[u8]) -> Result<u64> {
        let earlier_failure = || io::Error::other("an earlier write failed");
        let offset = self.length.take().ok_or_else(earlier_failure);
        let written = offset.and_then(|offset| self.file.write_all(line).map(|()| offset));
        let offset = written.map_err(|error| cannot_write(&self.folder, error))?;
        self.length = Some(offset + line.len() as u64);
        Ok(offset)
    }

    /// In dataset order.
    pub fn scenarios(&self) -> impl Iterator<Item = Result<Finished>> {
        self.lines.keys().map(|&position| self.scenario(position))
    }

    pub fn scenario(&self, position: usize) -> Result<Finished> {
        let &(offset, length) = self.lines.get(&position).context("it is not in the journal")?;
        let (mut file, mut line) = (&self.file, vec![0; length]);
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut line)?;
        Ok(serde_json::from_slice(&line)?)
    }

    /// Ends the claim on a folder whose `run.json` is written.
    pub fn remove(self) {
        // A journal beside a run.json is never read, so one that stays does no harm.
        let _ = fs::remove_file(self.folder.join(JOURNAL));
    }

    /// After a mistake in the command, frees the folder for the corrected one, unless a finished
    /// scenario would be lost. Replies that were paid for stay in the per-user recording.
    pub fn remove_if_unused(self) {
        if self.lines.is_empty() {
            for name in [COMPONENT, RECORDING, SCENARIOS, PREDICTIONS, SCORES, JOURNAL] {
                let _ = fs::remove_file(self.folder.join(name));
            }
            let _ = fs::remove_dir(&self.folder);
        }
    }
}

pub(crate) fn cannot_write(folder: &Path, error: io::Error) -> anyhow::Error {
    HostFault::storage(format!("cannot write in {} ({error}); free some space", folder.display()))
        .into()
}

fn check_folder(folder: &Path, inputs: &Inputs, resume: bool) -> Result<Option<RunFolder>> {
    let shown = folder.display();
    let is_occupied = fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some());
    if is_occupied && !folder.join(JOURNAL).exists() || folder.join(RECORD).exists() {
        ensure!(
            folder.join(RECORD).exists(),
            "{shown} holds other files; choose a new or empty folder for --out"
        );
        ensure!(resume, "{shown} holds a finished run; choose another --out, or delete it");
        let finished = RunFolder::open(folder)?;
        check_same_inputs(folder, &finished.record.inputs, inputs)?;
        return Ok(Some(finished));
    }
    Ok(None)
}

fn check_same_inputs(folder: &Path, earlier: &Inputs, now: &Inputs) -> Result<()> {
    let at_new_prices = Inputs { prices: now.prices.clone(), ..earlier.essence() };
    match first_difference(&at_new_prices, &now.essence())? {
        None => Ok(()),
        Some(difference) => bail!(
            "cannot resume {}: {} was {} and is now {}; repeat the first command, or choose \
             another --out",
            folder.display(),
            difference.path,
            difference.left,
            difference.right
        ),
    }
}
