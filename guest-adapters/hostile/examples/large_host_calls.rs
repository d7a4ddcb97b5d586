//! Makes the host do the work, in calls that take few instructions of its own.

use longarc::{Prediction, Result};
use wasip2::random::random::get_random_bytes;

fn misbehave() -> Result<Prediction> {
    loop {
        get_random_bytes(8 << 20);
    }
}

hostile::on_cue!(misbehave);
