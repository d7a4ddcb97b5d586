//! Runs other programs, and says which one failed.

use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

use anyhow::{Context, Result, ensure};

/// The cargo on `PATH`, in `folder`.
pub fn cargo(folder: &Path) -> Command {
    let mut command = without_xtasks_package(Command::new("cargo"));
    command.current_dir(folder);
    command
}

/// This checkout's `longarc-host`, in the checkout's root.
pub fn host() -> Command {
    let mut command = cargo(crate::repository());
    command.args(["run", "--quiet", "--release", "--locked", "--"]);
    command
}

/// `cargo run` describes xtask's package in environment variables. Build scripts that watch them
/// would take the difference from a plain `cargo build` as a reason to build again.
pub fn without_xtasks_package(mut command: Command) -> Command {
    for (name, _) in std::env::vars_os() {
        let prefixes = ["CARGO_PKG_", "CARGO_MANIFEST_"];
        if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command
}

pub trait Run {
    /// Runs to the end, and fails unless the program succeeds.
    fn run(&mut self) -> Result<()>;

    /// Likewise, and returns its standard output.
    fn read(&mut self) -> Result<String>;

    /// Runs to the end, and fails only if the program cannot start.
    fn succeeds(&mut self) -> Result<bool>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| format!("cannot start `{}`", shown(self)))?;
        check(self, status)
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stderr(Stdio::inherit()).output();
        let output = output.with_context(|| format!("cannot start `{}`", shown(self)))?;
        check(self, output.status)?;
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn succeeds(&mut self) -> Result<bool> {
        Ok(self.status().with_context(|| format!("cannot start `{}`", shown(self)))?.success())
    }
}

fn check(command: &Command, status: ExitStatus) -> Result<()> {
    ensure!(status.success(), "`{}` failed ({status})", shown(command));
    Ok(())
}

fn shown(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}
