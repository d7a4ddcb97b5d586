//! Drafts a run's report on a thread of its own, so that no job waits for that.

use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};

use longarc_report::Draft;
use longarc_runs::Finished;

const WAITING_SCENARIOS: usize = 4;

pub struct Drafter {
    scenarios: SyncSender<Finished>,
    thread: JoinHandle<Draft>,
}

impl Drafter {
    pub fn start() -> Option<Self> {
        let (scenarios, received) = mpsc::sync_channel(WAITING_SCENARIOS);
        let draft = move || {
            let mut draft = Draft::begin();
            received.into_iter().for_each(|scenario| draft.add(&scenario));
            draft
        };
        Some(Self { scenarios, thread: thread::Builder::new().spawn(draft).ok()? })
    }

    pub fn add(&self, scenario: Finished) {
        // A draft that lacks a scenario is made again from the folder.
        let _ = self.scenarios.send(scenario);
    }

    pub fn finish(self) -> Draft {
        drop(self.scenarios);
        self.thread.join().unwrap_or_default()
    }
}
