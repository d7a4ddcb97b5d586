//! Never returns.

use longarc::{Prediction, Result};

fn misbehave() -> Result<Prediction> {
    loop {
        std::hint::black_box(());
    }
}

hostile::on_cue!(misbehave);
