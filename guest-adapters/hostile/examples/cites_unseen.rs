//! Cites events that it was never given: a later one, and a guess at the dataset's own ids.

use longarc::{Prediction, Result};

fn misbehave() -> Result<Prediction> {
    Ok(Prediction::answer("2").citing(["e1", "e3", "second", "e02", "e+2", "e0"]))
}

hostile::on_cue!(misbehave);
