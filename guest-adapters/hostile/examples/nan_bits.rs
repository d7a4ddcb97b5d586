//! Reads the bits of NaNs, whose sign and payload differ between processors.

use std::hint::black_box;

use longarc::{Prediction, Result};

fn misbehave() -> Result<Prediction> {
    let quotient = black_box(0.0_f32) / black_box(0.0);
    let sum = black_box(f64::from_bits(0xfff8_0000_dead_beef)) + black_box(1.0);
    Ok(Prediction::answer(format!("{:x} {:x}", quotient.to_bits(), sum.to_bits())))
}

hostile::on_cue!(misbehave);
