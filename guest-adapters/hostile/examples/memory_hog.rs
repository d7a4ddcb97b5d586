//! Allocates and fills memory without end.

use longarc::{Prediction, Result};

fn misbehave() -> Result<Prediction> {
    loop {
        std::hint::black_box(vec![1_u8; 1 << 20]).leak();
    }
}

hostile::on_cue!(misbehave);
