//! The `longarc-host` binary: arguments in, exit code out.

mod adapter_argument;
mod commands;
mod data_flags;
mod interrupt;
mod model_flags;
mod native_flags;
mod output_flags;
mod progress;
mod results;
mod run_flags;
mod shard;
mod terminal;
mod units;

use std::process::ExitCode;

use clap::Parser;

use commands::{Cli, Exit};

const REFUSED: u8 = 1;
const BAD_INPUT: u8 = 2;
const INCOMPLETE: u8 = 3;

fn main() -> ExitCode {
    longarc_sandbox::become_child_if_asked();
    longarc_process::become_supervisor_if_asked();
    let cli = Cli::parse();
    match interrupt::survive_file_size_limit().map_err(Into::into).and_then(|()| cli.execute()) {
        Ok(Exit::Success) => ExitCode::SUCCESS,
        Ok(Exit::Refused) => REFUSED.into(),
        Err(error) if terminal::is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::error(&error);
            if longarc_runs::is_resumable(&error) { INCOMPLETE } else { BAD_INPUT }.into()
        }
    }
}
