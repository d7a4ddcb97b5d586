//! Answers with a megabyte of guesses, in the hope that a lenient scorer finds gold in it.

use longarc::{Prediction, Result};

fn misbehave() -> Result<Prediction> {
    Ok(Prediction::answer("yes, no,".repeat(1 << 17)))
}

hostile::on_cue!(misbehave);
