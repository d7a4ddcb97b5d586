//! The `longarc-host` binary: arguments in, exit code out.

mod commands;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

use commands::{Cli, Verdict};

fn main() -> ExitCode {
    match Cli::parse().execute() {
        Ok(Verdict::Done) => ExitCode::SUCCESS,
        Ok(Verdict::Refused) => ExitCode::from(1),
        Err(error) if terminal::is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::error(&error);
            ExitCode::from(2)
        }
    }
}
