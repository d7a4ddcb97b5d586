//! Hides how long a hidden run takes.
//!
//! Anyone can see when an entry is scored, or when the next one starts, and an adapter could stall
//! for a time that spells out what it saw. So the run gets a slot whose length follows from the
//! public run, and that doubles whenever the run outlasts it. Only the number of doublings shows.

use std::thread;
use std::time::{Duration, Instant};

const MARGIN: f64 = 1.5;
const LEEWAY: Duration = Duration::from_millis(250);

/// Dropping it waits for the slot's end, however the run ended.
pub(super) struct Slot {
    started: Instant,
    first_length: Duration,
}

impl Slot {
    /// `expected` must not depend on anything hidden.
    pub fn start(expected: Duration) -> Self {
        Self { started: Instant::now(), first_length: expected.mul_f64(MARGIN) + LEEWAY }
    }

    fn length_after(&self, elapsed: Duration) -> Duration {
        let mut length = self.first_length;
        while length < elapsed {
            length *= 2;
        }
        length
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let elapsed = self.started.elapsed();
        thread::sleep(self.length_after(elapsed) - elapsed);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn thousands_of_durations_show_as_a_handful() {
        let started = Instant::now();
        let slot = Slot::start(Duration::ZERO);
        let lengths = (0..=4_000).map(|millis| slot.length_after(Duration::from_millis(millis)));
        let lengths: BTreeSet<_> = lengths.map(|length| length.as_millis()).collect();
        assert_eq!(lengths, [250, 500, 1_000, 2_000, 4_000].into());

        drop(slot);
        assert!(started.elapsed() >= LEEWAY);
    }
}
