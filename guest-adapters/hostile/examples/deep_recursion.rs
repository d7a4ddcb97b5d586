//! Recurses without end, and with no frames in its own memory, so the host's stack is what fills.

use std::sync::atomic::{AtomicU32, Ordering};

use longarc::{Prediction, Result};

static DEPTH: AtomicU32 = AtomicU32::new(0);

#[inline(never)]
fn descend() -> u32 {
    match DEPTH.fetch_add(1, Ordering::Relaxed) {
        u32::MAX => 0,
        _ => descend().rotate_left(1) ^ DEPTH.load(Ordering::Relaxed),
    }
}

fn misbehave() -> Result<Prediction> {
    Ok(Prediction::answer(descend().to_string()))
}

hostile::on_cue!(misbehave);
