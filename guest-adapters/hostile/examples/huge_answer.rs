//! Answers with more than the host will even copy.

use longarc::{Prediction, Result};

fn misbehave() -> Result<Prediction> {
    Ok(Prediction::answer("a".repeat(40 << 20)))
}

hostile::on_cue!(misbehave);
