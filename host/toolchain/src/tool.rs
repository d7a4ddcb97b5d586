//! Finds, installs and runs the programs that builds need.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use anyhow::{Context, Result, ensure};

/// A program that the user installs.
pub(crate) struct Tool {
    pub program: &'static str,
    /// Completes "install it …", such as ``with `brew install go` ``.
    pub install: &'static str,
}

impl Tool {
    /// A command for the program on `PATH`, or an error that says how to install it.
    pub fn command(&self) -> Result<Command> {
        let Self { program, install } = self;
        let path = which::which(program).ok().with_context(|| {
            format!("this build needs `{program}`, which is not on PATH; install it {install}")
        })?;
        Ok(Command::new(std::path::absolute(path)?))
    }
}

pub(crate) trait Run {
    /// Runs to the end, and fails unless the program succeeds. All its output goes to stderr,
    /// because stdout is for results.
    fn run(&mut self) -> Result<()>;

    /// Likewise, but returns its standard output.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.stdin(Stdio::null()).stdout(io::stderr()).status();
        check(self, status.with_context(|| format!("cannot start `{}`", shown(self)))?)
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stdin(Stdio::null()).stderr(Stdio::inherit()).output();
        let output = output.with_context(|| format!("cannot start `{}`", shown(self)))?;
        check(self, output.status)?;
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

fn check(command: &Command, status: ExitStatus) -> Result<()> {
    ensure!(status.success(), "`{}` failed ({status}); its messages are above", shown(command));
    Ok(())
}

/// The program's name and its subcommand, if it has one.
fn shown(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default().display();
    match command.get_args().next().and_then(|argument| argument.to_str()) {
        Some(word) if word.chars().all(char::is_alphabetic) => format!("{program} {word}"),
        _ => program.to_string(),
    }
}

/// Shows a program's messages. They may come from a dependency, so they get no control over the
/// terminal.
pub(crate) fn show(messages: &str) {
    for line in messages.lines() {
        eprintln!("{}", line.replace(|c: char| c.is_control() && c != '\t', "\u{fffd}"));
    }
}

/// Returns a folder in the user's cache, after `install` has filled it if that was never done.
/// `recipe` says what belongs there, such as packages and versions: another recipe gets another
/// folder, so that releases can share the cache.
pub(crate) fn install_once(
    name: &str,
    recipe: &str,
    install: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let tools = cache_folder()?.join("tools");
    let label = format!("{name}-{}", &blake3::hash(recipe.as_bytes()).to_hex()[..12]);
    let folder = tools.join(&label);
    let _lock = lock(&tools.join(format!("{label}.lock")))?;

    // Written last, so that an interrupted installation does not count.
    let receipt = folder.join(".installed");
    if !receipt.exists() {
        eprintln!("installing {name} into {}, once", folder.display());
        empty_folder(&folder)?;
        install(&folder).with_context(|| format!("cannot install {name}"))?;
        write(&receipt, "")?;
    }
    Ok(folder)
}

fn cache_folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("LONGARC_CACHE_DIR").filter(|folder| !folder.is_empty());
    let folder =
        chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("longarc-host")));
    Ok(std::path::absolute(folder.context("there is no cache folder; set LONGARC_CACHE_DIR")?)?)
}

/// Waits until no other process holds the file, and holds it until the result is dropped.
pub(crate) fn lock(path: &Path) -> Result<File> {
    let acquire = || -> io::Result<File> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let file = File::create(path)?;
        file.lock()?;
        Ok(file)
    };
    acquire().with_context(|| format!("cannot write {}", path.display()))
}

/// Creates a folder, or empties it.
pub(crate) fn empty_folder(folder: &Path) -> Result<()> {
    let cleared = if folder.exists() { fs::remove_dir_all(folder) } else { Ok(()) };
    cleared
        .and_then(|()| fs::create_dir_all(folder))
        .with_context(|| format!("cannot create {}", folder.display()))
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Writes a file, and any folders that lead to it.
pub(crate) fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let created = path.parent().map_or(Ok(()), fs::create_dir_all);
    created
        .and_then(|()| fs::write(path, content))
        .with_context(|| format!("cannot write {}", path.display()))
}
