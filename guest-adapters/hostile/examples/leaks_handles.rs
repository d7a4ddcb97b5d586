//! Opens streams and never closes them.

use longarc::{Prediction, Result};
use wasip2::cli::stdout::get_stdout;

fn misbehave() -> Result<Prediction> {
    loop {
        std::mem::forget(get_stdout());
    }
}

hostile::on_cue!(misbehave);
