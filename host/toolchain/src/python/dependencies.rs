//! Installs a project's dependencies with pip, and refuses those with native code.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use url::Url;
use walkdir::WalkDir;

use super::componentizer::Componentizer;
use super::is_native;
use super::pyproject::package_name;
use crate::language::Folders;
use crate::sources;
use crate::tool::{self, Run};

const CANNOT_INSTALL: &str = "cannot install the dependencies in pyproject.toml";
/// pip's own records, which may hold paths of this machine.
const INSTALLER_FILES: [&str; 4] = ["INSTALLER", "RECORD", "REQUESTED", "direct_url.json"];

/// The output of `pip install --report`.
#[derive(Deserialize)]
struct Report {
    install: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    metadata: Metadata,
    download_info: Download,
    #[serde(default)]
    requested: bool,
    #[serde(default)]
    is_direct: bool,
}

#[derive(Deserialize)]
struct Metadata {
    name: String,
    version: String,
    #[serde(default)]
    requires_dist: Vec<String>,
}

#[derive(Deserialize)]
struct Download {
    url: String,
}

/// Puts `requirements` and all that they need in `target`. Returns the local files among them.
pub(super) fn install(
    requirements: &[&str],
    componentizer: &Componentizer,
    folders: &Folders,
    target: &Path,
) -> Result<Vec<PathBuf>> {
    if requirements.is_empty() {
        return Ok(Vec::new());
    }
    let pip = Pip::find(componentizer, folders.project)?;
    let report = pip.resolve(requirements)?;

    // Versions are settled before pure wheels are asked for. Asked at once, pip would quietly go
    // back to whichever old release had one.
    let pure = |one: &Package| folders.work.join("pure").join(package_name(&one.metadata.name));
    for package in report.install.iter().filter(|one| one.is_for_a_platform()) {
        if package.is_direct || !pip.install_pure(package, &pure(package))? {
            return Err(report.refusal(package));
        }
    }

    let installed = folders.work.join("installed");
    pip.install_into(&installed).args(requirements).run().context(CANNOT_INSTALL)?;
    for package in &report.install {
        let folder = if package.is_for_a_platform() { pure(package) } else { installed.clone() };
        let files = package.files(&folder)?;
        if files.iter().any(|file| is_native(file)) {
            return Err(report.refusal(package));
        }
        for file in files {
            tool::write(&target.join(&file), tool::read(&folder.join(&file))?)?;
        }
        eprintln!("bundling the package {}", package.pinned().escape_debug());
    }
    let local = report.install.iter().map(Package::local_files);
    Ok(local.collect::<Result<Vec<_>>>()?.concat())
}

struct Pip<'a> {
    python: PathBuf,
    project: &'a Path,
}

impl<'a> Pip<'a> {
    /// Environments that uv or pipx made have no pip, so there may be several to try.
    fn find(componentizer: &Componentizer, project: &'a Path) -> Result<Self> {
        let on_path = ["python3", "python"].into_iter().flat_map(which::which_all).flatten();
        let pythons = [componentizer.python()].into_iter().chain(on_path);
        let mut pips = pythons.flat_map(std::path::absolute).map(|python| Self { python, project });
        pips.find(|pip| succeeds(pip.command().arg("--version")).unwrap_or(false)).context(
            "dependencies need pip, which no Python on PATH has; install it with `python3 -m \
             ensurepip`",
        )
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.python);
        // With -I, no module of the project can stand in for one that pip imports.
        command.current_dir(self.project).args(["-I", "-m", "pip"]);
        command.args(["--quiet", "--no-input", "--disable-pip-version-check"]);
        command
    }

    fn install_into(&self, folder: &Path) -> Command {
        let mut command = self.command();
        command.args(["install", "--no-compile", "--no-user", "--no-warn-conflicts", "--target"]);
        command
            .arg(folder)
            .env("PIP_ROOT_USER_ACTION", "ignore")
            .env("PIP_REQUIRE_VIRTUALENV", "0");
        command
    }

    fn resolve(&self, requirements: &[&str]) -> Result<Report> {
        let nowhere = tempfile::tempdir()?;
        let mut command = self.install_into(nowhere.path());
        command.args(["--dry-run", "--report", "-"]).args(requirements);
        serde_json::from_str(&command.read().context(CANNOT_INSTALL)?)
            .context("cannot read pip's report; upgrade it with `python3 -m pip install -U pip`")
    }

    /// Many packages have a pure wheel beside their faster ones. Says whether this one has.
    fn install_pure(&self, package: &Package, folder: &Path) -> Result<bool> {
        let mut command = self.install_into(folder);
        command.args(["--no-deps", "--only-binary", ":all:", "--platform", "any"]);
        succeeds(command.arg(package.pinned()))
    }
}

fn succeeds(command: &mut Command) -> Result<bool> {
    Ok(command.stdin(Stdio::null()).output()?.status.success())
}

impl Report {
    fn refusal(&self, package: &Package) -> anyhow::Error {
        let mut chain = vec![package];
        while let Some(last) = chain.last().filter(|last| !last.requested) {
            let is_new = |one: &&Package| !chain.iter().any(|seen| std::ptr::eq(*seen, *one));
            let mut parents = self.install.iter().filter(is_new).filter(|one| one.needs(last));
            let Some(parent) = parents.clone().find(|one| one.requested).or(parents.next()) else {
                break;
            };
            chain.push(parent);
        }
        let parents = chain[1..].iter().map(|one| format!(", needed by `{}`", one.metadata.name));
        let comma = if chain.len() > 1 { "," } else { "" };
        anyhow::anyhow!(
            "the dependency `{}`{}{comma} has native code, which cannot run in WebAssembly; use a \
             pure-Python package instead",
            package.pinned(),
            parents.collect::<String>(),
        )
    }
}

impl Package {
    fn pinned(&self) -> String {
        format!("{}=={}", self.metadata.name, self.metadata.version)
    }

    fn is_for_a_platform(&self) -> bool {
        let url = self.download_info.url.split(['?', '#']).next().unwrap_or_default();
        url.ends_with(".whl") && !url.ends_with("-any.whl")
    }

    fn needs(&self, other: &Self) -> bool {
        let name = package_name(&other.metadata.name);
        self.metadata.requires_dist.iter().any(|requirement| package_name(requirement) == name)
    }

    /// Its own files in `folder`, where pip installed it.
    fn files(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let name = package_name(&self.metadata.name);
        let is_own_record = |path: &PathBuf| {
            let parent = path.parent().and_then(Path::file_name).unwrap_or_default();
            let parent = parent.to_string_lossy();
            let stem = parent.strip_suffix(".dist-info").and_then(|stem| stem.rsplit_once('-'));
            path.ends_with("RECORD") && stem.is_some_and(|(stem, _)| package_name(stem) == name)
        };
        let listed = WalkDir::new(folder).min_depth(2).max_depth(2).into_iter().flatten();
        let Some(record) = listed.map(|entry| entry.into_path()).find(is_own_record) else {
            bail!("pip left no list of the files of `{}`; upgrade pip", self.pinned());
        };
        let mut rows = csv::ReaderBuilder::new();
        let record = fs::read(record)?;
        let rows = rows.has_headers(false).flexible(true).from_reader(&record[..]).into_records();
        let mut files = rows.map(|row| Ok(PathBuf::from(&row?[0]))).collect::<Result<Vec<_>>>()?;
        files.retain(|file| is_portable(file) && folder.join(file).is_file());
        Ok(files)
    }

    /// For `NAME @ file:///PATH`.
    fn local_files(&self) -> Result<Vec<PathBuf>> {
        let url = Url::parse(&self.download_info.url).ok();
        let url = url.filter(|url| self.is_direct && url.scheme() == "file");
        match url.and_then(|url| url.to_file_path().ok()) {
            Some(folder) if folder.is_dir() => sources::list(&folder),
            file => Ok(file.into_iter().collect()),
        }
    }
}

/// Scripts, which name this machine's Python, are listed as lying outside the folder.
fn is_portable(file: &Path) -> bool {
    let in_metadata = file.parent().and_then(Path::extension).is_some_and(|e| e == "dist-info");
    let is_outside = file.is_absolute() || file.iter().any(|part| part == "..");
    !(is_outside || (in_metadata && INSTALLER_FILES.iter().any(|name| file.ends_with(name))))
}
