//! Sleeps for an hour, with a second timer set for two.

use longarc::{Prediction, Result};
use wasip2::clocks::monotonic_clock::{now, subscribe_duration};
use wasip2::io::poll::poll;

const SECOND: u64 = 1_000_000_000;

fn misbehave() -> Result<Prediction> {
    let start = now();
    let timers = [subscribe_duration(7_200 * SECOND), subscribe_duration(3_600 * SECOND)];
    let fired = poll(&[&timers[0], &timers[1]]);
    Ok(Prediction::answer(format!("timer {fired:?} after {} s", (now() - start) / SECOND)))
}

hostile::on_cue!(misbehave);
