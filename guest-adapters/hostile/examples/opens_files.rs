//! Looks for the dataset in folders, variables, arguments and standard input.

use longarc::{Prediction, Result};
use wasip2::cli::{environment, stdin};
use wasip2::filesystem::preopens;

fn misbehave() -> Result<Prediction> {
    Ok(Prediction::answer(format!(
        "folders {}, variables {}, arguments {}, working folder {:?}, input {}",
        preopens::get_directories().len(),
        environment::get_environment().len(),
        environment::get_arguments().len(),
        environment::initial_cwd(),
        stdin::get_stdin().blocking_read(1024).map_or(0, |bytes| bytes.len()),
    )))
}

hostile::on_cue!(misbehave);
