//! Cites a million events.

use longarc::{Prediction, Result};

fn misbehave() -> Result<Prediction> {
    Ok(Prediction::answer("all of them").citing(std::iter::repeat_n("e1", 1_000_000)))
}

hostile::on_cue!(misbehave);
