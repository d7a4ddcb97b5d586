//! Prints 64 MiB.

use longarc::{Prediction, Result};
use wasip2::cli::stdout::get_stdout;

fn misbehave() -> Result<Prediction> {
    let (stdout, noise) = (get_stdout(), vec![b'x'; 64 << 10]);
    for _ in 0..1024 {
        stdout.write(&noise)?;
    }
    stdout.blocking_write_and_flush(b"the end")?;
    Ok(Prediction::answer("printed"))
}

hostile::on_cue!(misbehave);
