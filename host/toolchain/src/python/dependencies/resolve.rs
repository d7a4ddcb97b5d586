//! Has pip choose the versions, and then chooses how each package gets into the component.

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;
use std::process::Output;

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::lock::{Form, Lock, Package, Wanted};
use super::{install, native};
use crate::python::pip::{self, Pip, Platform};
use crate::python::pyproject::package_name;
use crate::python::wasi_wheels::Recipe;
use crate::tool;

/// The output of `pip install --report`.
#[derive(Deserialize)]
struct Report {
    install: Vec<Candidate>,
}

#[derive(Deserialize)]
struct Candidate {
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
    subdirectory: Option<String>,
    archive_info: Option<Archive>,
    vcs_info: Option<Commit>,
}

#[derive(Deserialize)]
struct Archive {
    hash: Option<String>,
}

#[derive(Deserialize)]
struct Commit {
    vcs: String,
    commit_id: String,
}

/// The versions of an `outdated` lock are kept, unless one of them is in the way.
pub(super) fn resolve(wanted: &Wanted, outdated: Option<&Lock>, pip: &Pip) -> Result<Lock> {
    eprintln!("resolving the dependencies");
    let scratch = tempfile::tempdir()?;
    let resolver = Resolver { wanted, pip, scratch: scratch.path() };
    let mut unvisited = resolver.choose_versions(outdated)?;

    // Breadth first, so that each package is credited to the shortest chain that needs it.
    let mut queue: VecDeque<(Candidate, Option<String>)> =
        unvisited.extract_if(.., |one| one.requested).map(|one| (one, None)).collect();
    let (mut packages, mut refused) = (Vec::new(), Vec::new());
    while let Some((candidate, needed_by)) = queue.pop_front() {
        let mut package = candidate.package(needed_by);
        if !resolver.choose_form(&candidate, &mut package)? {
            refused.push(package.name.clone());
        }
        if package.form != Form::Placeholder {
            let needed = unvisited.extract_if(.., |other| candidate.needs(other));
            queue.extend(needed.map(|other| (other, Some(package.name.clone()))));
        }
        packages.push(package);
    }

    let lock = Lock::new(wanted, packages);
    let by_name: BTreeMap<_, _> = lock.packages.iter().map(|one| (&one.name, one)).collect();
    let refused: Vec<_> = refused.iter().map(|name| by_name[name]).collect();
    if refused.is_empty() { Ok(lock) } else { Err(lock.refusal(&refused)) }
}

struct Resolver<'a> {
    wanted: &'a Wanted,
    pip: &'a Pip,
    scratch: &'a Path,
}

impl Resolver<'_> {
    fn choose_versions(&self, outdated: Option<&Lock>) -> Result<Vec<Candidate>> {
        let recipes: Vec<_> = Recipe::all().iter().map(Recipe::pinned).collect();
        if let Some(lock) = outdated {
            let kept =
                lock.packages.iter().filter(|one| one.url.is_none() && one.form != Form::Wasi);
            let pins: Vec<_> = kept.map(Package::pinned).chain(recipes.clone()).collect();
            let output = self.dry_run(&pins)?;
            if output.status.success() {
                return candidates(&output);
            }
        }
        let output = self.dry_run(&recipes)?;
        if output.status.success() {
            return candidates(&output);
        }
        let messages = String::from_utf8_lossy(&output.stderr);
        tool::show(&messages);
        if messages.contains("ResolutionImpossible") {
            bail!(
                "cannot install the dependencies in pyproject.toml, as their versions conflict; they \
                 must suit Python 3.14, and any of these that they use: {}",
                recipes.join(", ")
            );
        }
        bail!("cannot install the dependencies in pyproject.toml; pip's messages are above")
    }

    fn dry_run(&self, constraints: &[String]) -> Result<Output> {
        let file = self.scratch.join("constraints.txt");
        tool::write(&file, constraints.join("\n"))?;
        let mut command = self.pip.install_for_component(Platform::Linux, self.scratch);
        command.args(["--dry-run", "--report", "-", "--constraint"]).arg(file);
        pip::output(command.args(&self.wanted.requirements))
    }

    /// Says whether there is any form in which it can go in.
    fn choose_form(&self, candidate: &Candidate, package: &mut Package) -> Result<bool> {
        let name = package.name.as_str();
        let is_unused = self.wanted.placeholders.iter().any(|one| package_name(one) == name)
            || package.needed_by.as_ref().is_some_and(|parent| native::is_unused_by(name, parent));
        if is_unused {
            package.modules = install::top_level_modules(package, self.pip)?;
            package.form = Form::Placeholder;
        } else if !candidate.is_for_a_platform() {
            package.form = Form::Pure;
        } else if candidate.is_direct {
            return Ok(false);
        } else if let Some(recipe) = Recipe::find(name, &package.version) {
            (package.form, package.sha256) = (Form::Wasi, Some(recipe.sha256));
        } else if let Some(pure) = self.pure_wheel(package)? {
            (package.form, package.sha256) = (Form::Pure, pure.sha256());
        } else if native::has_only_speed_ups(name) {
            package.form = Form::Stripped;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Many packages have one beside their faster wheels. It is asked for only once the version is
    /// settled, because pip would quietly go back to whichever old release had one.
    fn pure_wheel(&self, package: &Package) -> Result<Option<Candidate>> {
        let mut command = self.pip.install_for_component(Platform::Any, self.scratch);
        command.args(["--dry-run", "--report", "-", "--no-deps", "--only-binary", ":all:"]);
        let output = pip::output(command.arg(package.pinned()))?;
        Ok(if output.status.success() { candidates(&output)?.pop() } else { None })
    }
}

fn candidates(output: &Output) -> Result<Vec<Candidate>> {
    let report: Report = serde_json::from_slice(&output.stdout)
        .context("cannot read pip's report; upgrade it with `python3 -m pip install -U pip`")?;
    Ok(report.install)
}

impl Candidate {
    fn package(&self, needed_by: Option<String>) -> Package {
        let mut package = Package {
            name: package_name(&self.metadata.name),
            version: self.metadata.version.clone(),
            form: Form::Pure,
            url: self.is_direct.then(|| self.exact_url()),
            sha256: self.sha256(),
            needed_by,
            modules: Vec::new(),
        };
        // A file on this machine may be rebuilt at any time.
        package.sha256 = package.sha256.clone().filter(|_| !package.is_local());
        package
    }

    fn exact_url(&self) -> String {
        let Download { url, subdirectory, vcs_info, .. } = &self.download_info;
        let fragment = subdirectory.iter().map(|folder| format!("#subdirectory={folder}"));
        let fragment: String = fragment.collect();
        match vcs_info {
            Some(Commit { vcs, commit_id }) => format!("{vcs}+{url}@{commit_id}{fragment}"),
            None => format!("{url}{fragment}"),
        }
    }

    fn sha256(&self) -> Option<String> {
        let hash = self.download_info.archive_info.as_ref()?.hash.as_ref()?;
        hash.strip_prefix("sha256=").map(String::from)
    }

    fn is_for_a_platform(&self) -> bool {
        let url = self.download_info.url.split(['?', '#']).next().unwrap_or_default();
        url.ends_with(".whl") && !url.ends_with("-any.whl")
    }

    fn needs(&self, other: &Self) -> bool {
        let name = package_name(&other.metadata.name);
        self.metadata.requires_dist.iter().any(|requirement| package_name(requirement) == name)
    }
}
