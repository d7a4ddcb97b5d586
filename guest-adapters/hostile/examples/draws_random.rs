//! Looks for entropy in each of WASI's three sources.

use longarc::{Prediction, Result};
use wasip2::random::{insecure, insecure_seed, random};

fn misbehave() -> Result<Prediction> {
    let (seed, _) = insecure_seed::insecure_seed();
    let (secure, insecure) = (random::get_random_bytes(4), insecure::get_insecure_random_u64());
    Ok(Prediction::answer(format!("{seed:016x} {secure:02x?} {insecure:016x}")))
}

hostile::on_cue!(misbehave);
