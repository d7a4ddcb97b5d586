//! The flags that run an adapter outside the sandbox.

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use longarc_process::{Environment, ProcessProgram};
use longarc_runs::Adapter;
use longarc_toolchain::Project;

use crate::terminal::printable;

const SHELL: [&str; 2] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };

#[derive(clap::Args)]
#[command(next_help_heading = "Outside the sandbox")]
pub struct NativeFlags {
    /// Run a Python project with your own Python and packages, with no build
    #[arg(long, conflicts_with = "command")]
    native: bool,
    /// Run this shell command as the adapter; it must speak the process protocol
    #[arg(long, value_name = "CMD")]
    command: Option<String>,
    /// Give the process this environment variable, although it holds a key
    #[arg(long, value_name = "NAME")]
    pass_env: Vec<String>,
}

pub struct NativeAdapter {
    pub adapter: Adapter,
    /// Whether what it prints is shown as it comes.
    pub is_echoed: bool,
    /// Whether it may stop for a debugger.
    pub is_debugged: bool,
}

impl NativeFlags {
    pub fn is_asked_for(&self) -> bool {
        self.native || self.command.is_some()
    }

    /// None for the sandbox. A trial is a run of a few queries, whose author is watching.
    pub fn choose(
        &self,
        project: Option<&Path>,
        key_variables: Vec<String>,
        is_trial: bool,
    ) -> Result<Option<NativeAdapter>> {
        if !self.is_asked_for() {
            ensure!(self.pass_env.is_empty(), "the sandbox has no environment; drop --pass-env");
            return Ok(None);
        }
        let environment =
            Environment { key_variables, passed: self.pass_env.clone(), added: Vec::new() };
        let (name, mut program, is_debugged) = match &self.command {
            Some(command) => (name_of(command), in_shell(command, environment), false),
            None => of_project(
                project.context("--native needs a project; give --adapter")?,
                environment,
            )?,
        };
        let is_echoed = is_trial || is_debugged;
        program.echo = is_echoed.then_some(echo);
        let adapter = Adapter::of_program(name, program, None);
        Ok(Some(NativeAdapter { adapter, is_echoed, is_debugged }))
    }
}

fn in_shell(command: &str, environment: Environment) -> ProcessProgram {
    ProcessProgram {
        command: SHELL.into_iter().chain([command]).map(OsString::from).collect(),
        folder: ".".into(),
        hash: blake3::hash(command.as_bytes()).to_string(),
        environment,
        echo: None,
    }
}

/// A run keeps no more of a command than this, as it may hold a secret.
fn name_of(command: &str) -> String {
    let file = command.split_whitespace().map(Path::new).rfind(|word| word.is_file());
    file.and_then(Path::file_stem).unwrap_or("command".as_ref()).to_string_lossy().into_owned()
}

/// Its name, its program, and whether it has a breakpoint.
fn of_project(
    folder: &Path,
    mut environment: Environment,
) -> Result<(String, ProcessProgram, bool)> {
    let project = Project::open(folder)?;
    let native = project.native_command()?;
    // As in the sandbox, so that a set of strings has one order.
    environment.added.push(("PYTHONHASHSEED", "0".into()));
    let program = ProcessProgram {
        command: native.words,
        folder: native.folder,
        hash: native.hash,
        environment,
        echo: None,
    };
    Ok((project.name(), program, native.has_breakpoint))
}

fn echo(text: &str) {
    let lines: Vec<_> = text.split('\n').map(printable).collect();
    let _ = std::io::stderr().write_all(lines.join("\n").as_bytes());
}
