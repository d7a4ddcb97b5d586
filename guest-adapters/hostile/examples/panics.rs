//! Panics.

use longarc::{Prediction, Result};

fn misbehave() -> Result<Prediction> {
    panic!("no idea")
}

hostile::on_cue!(misbehave);
