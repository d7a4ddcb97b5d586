//! Finds and runs componentize-py.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use super::sdk;
use crate::tool::{self, Run};

const PROGRAM: &str = "componentize-py";
/// The SDK relies on the names that it generates and on the Python that it carries.
const SERIES: &str = "0.25.";
const INSTALL: &str = "python3 -m pip install componentize-py==0.25.1";

const COMPONENT: &str = "adapter.wasm";
const WIT: &str = include_str!("../../../../wit/adapter.wit");
/// The SDK's startup.py prints a failure between two of these.
const FENCE: &str = "\n----- longarc -----\n";

/// How it fails when Python's memory is too large to save.
const TOO_LARGE: &str = "fuel allocated for hostcalls has been exhausted";

pub(super) struct Componentizer {
    program: PathBuf,
    pub version: String,
}

impl Componentizer {
    /// Prefers the one beside this executable, with which it was installed.
    pub fn find() -> Result<Self> {
        let beside = std::env::current_exe().map(|host| sibling(&host, PROGRAM)).into_iter();
        let on_path = which::which_all(PROGRAM).into_iter().flatten();
        let mut unfit = None;
        for program in beside.filter(|program| program.is_file()).chain(on_path) {
            let program = std::path::absolute(program)?;
            let banner = Command::new(&program).arg("--version").read().unwrap_or_default();
            let version = banner.split_whitespace().last().unwrap_or("unknown");
            if version.starts_with(SERIES) {
                return Ok(Self { program, version: version.to_owned() });
            }
            unfit.get_or_insert(format!("{} has the version {version}", program.display()));
        }
        let found = unfit.unwrap_or_else(|| "it is not on PATH".to_owned());
        bail!("this build needs `{PROGRAM}` {SERIES}x, and {found}; install it with `{INSTALL}`")
    }

    /// Where the Python that runs it would be.
    pub fn python(&self) -> PathBuf {
        sibling(&self.program, "python")
    }

    pub fn componentize(&self, stage: &Path, work: &Path) -> Result<Vec<u8>> {
        self.run(sdk::MAIN_MODULE, stage, work, &work.join(COMPONENT))
    }

    /// Only the Python inside componentize-py can make bytecode for a pack.
    pub fn pack(&self, stage: &Path, work: &Path) -> Result<Vec<u8>> {
        self.run(sdk::PACKING_MODULE, stage, work, &stage.join(sdk::PACK))
    }

    /// Has it import `module`, and returns the file `product` that this leads to.
    fn run(&self, module: &str, stage: &Path, work: &Path, product: &Path) -> Result<Vec<u8>> {
        tool::write(&work.join("adapter.wit"), WIT)?;
        // It would otherwise search the packages of whichever Python it finds.
        let no_packages = work.join("environment");
        tool::empty_folder(&no_packages.join("site-packages"))?;

        let mut command = Command::new(&self.program);
        command.current_dir(work).env("VIRTUAL_ENV", no_packages).env("RUST_BACKTRACE", "0");
        command.args(["--quiet", "--wit-path", "adapter.wit", "--world", "full"]);
        command.args(["componentize", module, "--output", COMPONENT]);
        // Relative, because it takes only UTF-8.
        command.arg("--python-path").arg(stage.strip_prefix(work)?);
        let output = command.stdin(Stdio::null()).output();
        let output = output.with_context(|| format!("cannot start {}", self.program.display()))?;
        if product.exists() && (output.status.success() || module == sdk::PACKING_MODULE) {
            return tool::read(product);
        }

        let messages = String::from_utf8_lossy(&output.stderr).replace("\r\n", "\n");
        ensure!(
            !messages.contains(TOO_LARGE),
            "the adapter holds more than 128 MiB once it is imported, which is more than a build can \
             save; move what its top level loads into `__init__`"
        );
        let Some(failure) = messages.split(FENCE).nth(1) else {
            tool::show(&messages);
            bail!("`{PROGRAM}` failed ({}); its messages are above", output.status);
        };
        let (summary, traceback) = failure.split_once('\n').unwrap_or((failure, ""));
        tool::show(traceback);
        bail!("{summary}")
    }
}

fn sibling(program: &Path, name: &str) -> PathBuf {
    program.with_file_name(format!("{name}{EXE_SUFFIX}"))
}
