//! Tries to learn the real time, and how long its own work takes.

use longarc::{Prediction, Result};
use wasip2::clocks::{monotonic_clock, wall_clock};

fn misbehave() -> Result<Prediction> {
    let start = monotonic_clock::now();
    (0..1_000_000).for_each(|number| _ = std::hint::black_box(number));
    let elapsed = monotonic_clock::now() - start;
    Ok(Prediction::answer(format!("{} {start} {elapsed}", wall_clock::now().seconds)))
}

hostile::on_cue!(misbehave);
