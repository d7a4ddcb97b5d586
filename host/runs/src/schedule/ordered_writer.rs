//! Where scenarios go when they finish: into the journal at once, and onwards in dataset order.

use std::collections::{BTreeMap, VecDeque};

use anyhow::Result;

use crate::Finished;
use crate::journal::{Journal, JournalLine};

/// Any more that finish ahead of their turn are read back from the journal.
const WAITING_SCENARIOS: usize = 32;

pub(crate) type Sink<'a> = dyn FnMut(&Finished) -> Result<()> + Send + 'a;

pub(super) struct OrderedWriter<'a> {
    journal: &'a mut Journal,
    /// The positions of the scenarios that the sink still lacks.
    due: VecDeque<usize>,
    waiting: BTreeMap<usize, Finished>,
    sink: Option<&'a mut Sink<'a>>,
}

impl<'a> OrderedWriter<'a> {
    pub fn new(
        journal: &'a mut Journal,
        due: VecDeque<usize>,
        sink: Option<&'a mut Sink<'a>>,
    ) -> Self {
        Self { journal, due, waiting: BTreeMap::new(), sink }
    }

    pub fn add(&mut self, finished: Finished, line: &JournalLine) -> Result<()> {
        self.journal.append(line)?;
        if self.sink.is_some() && self.waiting.len() < WAITING_SCENARIOS {
            self.waiting.insert(finished.scenario.position, finished);
        }
        self.flush()
    }

    /// After an error the sink is dropped, since it may have taken half a scenario.
    pub fn flush(&mut self) -> Result<()> {
        let Some(sink) = self.sink.take() else { return Ok(()) };
        while let Some(position) = self.due.pop_front_if(|&mut next| self.journal.has(next)) {
            let waiting = self.waiting.remove(&position);
            sink(&waiting.map_or_else(|| self.journal.scenario(position), Ok)?)?;
        }
        self.sink = Some(sink);
        Ok(())
    }
}
