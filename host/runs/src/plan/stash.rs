//! Keeps what the first pass read, so that a dataset of moderate size is parsed only once.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek, Write};
use std::iter;

use anyhow::{Context, Result};
use longarc_sandbox::HostFault;
use longarc_suites::{Scenario, Scenarios};

/// In bytes of JSON. The first scenario stays in memory whatever its size, as it must fit anyway.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub memory: u64,
    pub total: u64,
}

impl Room {
    /// The temporary folder is often memory too, so the total is modest.
    pub const DEFAULT: Self = Self { memory: 8 << 20, total: 128 << 20 };
}

/// The first scenarios as they are, and the rest packed in a temporary file.
pub(super) struct Stash {
    room: Room,
    bytes: u64,
    first: Vec<Scenario>,
    rest: Option<BufWriter<File>>,
    packed: usize,
}

impl Stash {
    pub fn new(room: Room) -> Self {
        Self { room, bytes: 0, first: Vec::new(), rest: None, packed: 0 }
    }

    /// None if there is no room for it, or the file cannot be written.
    pub fn with(mut self, scenario: Scenario, bytes: u64) -> Option<Self> {
        self.bytes += bytes;
        if self.first.is_empty() || self.bytes <= self.room.memory {
            self.first.push(scenario);
            return Some(self);
        }
        if self.bytes > self.room.total {
            return None;
        }
        let mut rest = match self.rest {
            Some(rest) => rest,
            None => BufWriter::with_capacity(64 << 10, tempfile::tempfile().ok()?),
        };
        pack(&scenario, &mut rest).ok()?;
        Some(Self { rest: Some(rest), packed: self.packed + 1, ..self })
    }

    pub fn into_scenarios(self) -> Option<Scenarios> {
        let first = self.first.into_iter().map(Ok);
        let Some(rest) = self.rest else { return Some(Box::new(first)) };
        let mut file = rest.into_inner().ok()?;
        file.rewind().ok()?;
        let mut rest = BufReader::with_capacity(64 << 10, file);
        let unreadable =
            || HostFault::new("cannot read a temporary file; set TMPDIR to another folder");
        let next = move || unpack(&mut rest).with_context(unreadable);
        Some(Box::new(first.chain(iter::repeat_with(next).take(self.packed))))
    }
}

/// Events are the bulk. Gold can be read back only from a format that describes itself.
fn pack(Scenario { id, events, questions }: &Scenario, out: &mut impl Write) -> Result<()> {
    let bytes = postcard::to_stdvec(&(id, events, serde_json::to_string(questions)?))?;
    out.write_all(&bytes.len().to_ne_bytes())?;
    Ok(out.write_all(&bytes)?)
}

fn unpack(source: &mut impl Read) -> Result<Scenario> {
    let mut length = [0; size_of::<usize>()];
    source.read_exact(&mut length)?;
    let mut bytes = vec![0; usize::from_ne_bytes(length)];
    source.read_exact(&mut bytes)?;
    let (id, events, questions) = postcard::from_bytes(&bytes)?;
    Ok(Scenario { id, events, questions: serde_json::from_str(questions)? })
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use longarc_suites::Dataset;
    use longarc_suites::longarc::{Split, builtin};

    use super::*;

    /// Each scenario counts as one byte.
    fn stashed(scenarios: &[Scenario], room: Room) -> Option<Vec<Scenario>> {
        let stash =
            scenarios.iter().try_fold(Stash::new(room), |it, next| it.with(next.clone(), 1));
        Some(stash?.into_scenarios()?.map(Result::unwrap).collect())
    }

    #[test]
    fn scenarios_come_back_unchanged_if_all_of_them_fit() {
        let all: Vec<_> = builtin(Split::All).scenarios().unwrap().map(Result::unwrap).collect();
        let total = all.len() as u64;
        for memory in [0, 7, total] {
            assert!(stashed(&all, Room { memory, total }).unwrap() == all, "{memory} in memory");
        }
        assert!(stashed(&all, Room { memory: 7, total: total - 1 }).is_none());
        assert_eq!(stashed(&all[..1], Room { memory: 0, total: 0 }).unwrap(), all[..1]);
    }

    #[test]
    fn so_do_those_of_each_public_benchmark() {
        let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../suites/src/public/samples");
        for name in ["locomo.json", "longmemeval.json", "beam", "touchstone"] {
            let read = Dataset::open(&samples.join(name)).unwrap().scenarios().unwrap();
            let once: Vec<_> = read.map(Result::unwrap).collect();
            // The first scenario is never packed.
            let twice = [once.clone(), once].concat();
            assert_eq!(stashed(&twice, Room { memory: 0, ..Room::DEFAULT }).unwrap(), twice);
        }
    }
}
