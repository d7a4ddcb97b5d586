//! Runs the user's pip, with the user's settings.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result};

const PIP_FOR_WASI: &str = include_str!("pip_for_wasi.py");

/// The wheels that pip may take.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Platform {
    /// Pure Python alone.
    Any,
    /// Those for Linux too. They stand for all native wheels, so that every machine resolves alike.
    Linux,
    Wasi,
}

impl Platform {
    fn tags(self) -> Vec<String> {
        match self {
            Self::Any => vec!["any".to_owned()],
            Self::Linux => (5..=41)
                .rev()
                .map(|glibc| format!("manylinux_2_{glibc}_x86_64"))
                .chain(["manylinux2014_x86_64", "linux_x86_64"].map(String::from))
                .collect(),
            Self::Wasi => vec![super::wasi_wheels::PLATFORM.to_owned()],
        }
    }
}

pub(super) struct Pip {
    pub python: PathBuf,
    folder: PathBuf,
}

impl Pip {
    /// Environments that uv or pipx made have no pip, so there may be several to try. Relative
    /// paths in requirements will start at `folder`.
    pub fn find(preferred_python: &Path, folder: &Path) -> Result<Self> {
        let on_path = ["python3", "python"].into_iter().flat_map(which::which_all).flatten();
        let pythons = [preferred_python.to_owned()].into_iter().chain(on_path);
        let has_pip = |python: &PathBuf| {
            output(Command::new(python).args(["-I", "-c", "import pip"]))
                .is_ok_and(|output| output.status.success())
        };
        let python = pythons.flat_map(std::path::absolute).find(has_pip).context(
            "dependencies need pip, which no Python on PATH has; install it with `python3 -m \
             ensurepip`",
        )?;
        Ok(Self { python, folder: folder.to_owned() })
    }

    /// `pip install` for the Python that runs pip.
    pub fn install_for_host(&self, target: &Path) -> Command {
        self.install(["-m", "pip"], target)
    }

    /// `pip install` for the component's Python.
    pub fn install_for_component(&self, platform: Platform, target: &Path) -> Command {
        let mut command = self.install(["-c", PIP_FOR_WASI], target);
        command.args(["--implementation=cp", "--python-version=3.14", "--abi=cp314"]);
        command.args(platform.tags().iter().map(|tag| format!("--platform={tag}")));
        command
    }

    fn install(&self, program: [&str; 2], target: &Path) -> Command {
        let mut command = Command::new(&self.python);
        // With -I, no module of the project can stand in for one that pip imports.
        command.current_dir(&self.folder).arg("-I").args(program);
        command.args(["--quiet", "--no-input", "--disable-pip-version-check", "install"]);
        command.args(["--no-compile", "--no-user", "--no-warn-conflicts", "--target"]).arg(target);
        command.env("PIP_ROOT_USER_ACTION", "ignore").env("PIP_REQUIRE_VIRTUALENV", "0");
        command
    }
}

/// For a command whose failure is an answer, and whose messages may not be worth showing.
pub(super) fn output(command: &mut Command) -> Result<Output> {
    command.stdin(Stdio::null()).output().context("cannot start pip")
}
