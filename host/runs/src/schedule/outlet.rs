//! Where scenarios go when they finish: into the journal at once, and onwards in dataset order.

use std::collections::{BTreeMap, VecDeque};

use anyhow::Result;

use crate::Finished;
use crate::encoded::Encoded;
use crate::journal::Journal;

/// Any more that are ahead of their turn are read back from the journal.
const WAITING_SCENARIOS: usize = 32;

pub(crate) type Recipient<'a> = dyn FnMut(Finished, &Encoded) -> Result<()> + Send + 'a;

pub(crate) struct Outlet<'a> {
    journal: &'a mut Journal,
    /// The positions of the scenarios that the recipient still lacks.
    turns: VecDeque<usize>,
    waiting: BTreeMap<usize, (Finished, Encoded)>,
    recipient: Option<&'a mut Recipient<'a>>,
}

impl<'a> Outlet<'a> {
    pub fn new(
        journal: &'a mut Journal,
        turns: VecDeque<usize>,
        recipient: Option<&'a mut Recipient<'a>>,
    ) -> Self {
        Self { journal, turns, waiting: BTreeMap::new(), recipient }
    }

    /// The caller encodes, so that this needs no turn at the outlet.
    pub fn add(&mut self, finished: Finished, encoded: Encoded) -> Result<()> {
        let position = finished.scenario.position;
        self.journal.append(position, &encoded)?;
        if self.recipient.is_some() && self.waiting.len() < WAITING_SCENARIOS {
            self.waiting.insert(position, (finished, encoded));
        }
        self.pass_on()
    }

    /// After an error the recipient is dropped, since it may have taken half a scenario.
    pub fn pass_on(&mut self) -> Result<()> {
        let Some(recipient) = self.recipient.take() else { return Ok(()) };
        while let Some(position) = self.turns.pop_front_if(|&mut next| self.journal.has(next)) {
            let (finished, encoded) = match self.waiting.remove(&position) {
                Some(kept) => kept,
                None => {
                    let finished = self.journal.scenario(position)?;
                    let encoded = Encoded::new(&finished)?;
                    (finished, encoded)
                }
            };
            recipient(finished, &encoded)?;
        }
        self.recipient = Some(recipient);
        Ok(())
    }
}
