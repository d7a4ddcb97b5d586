//! longarc.lock, which pins what a project's requirements resolved to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use url::Url;

use super::LOCK_FILE;
use crate::python::wasi_wheels::Recipe;
use crate::{sources, toml_file, tool, write_atomically};

const FORMAT: u32 = 1;
const HEADER: &str =
    "# `longarc-host build` wrote this file. Commit it, and delete it to take newer versions.\n";

/// What pyproject.toml asks for.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(in crate::python) struct Wanted {
    pub requirements: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub placeholders: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Lock {
    format: u32,
    wanted: Wanted,
    #[serde(default, rename = "package")]
    pub packages: Vec<Package>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Package {
    pub name: String,
    pub version: String,
    pub form: Form,
    /// Only for `NAME @ URL`. Other packages come from whichever index pip is set to.
    pub url: Option<String>,
    /// A folder or a repository has none.
    pub sha256: Option<String>,
    /// The package that brought it in.
    pub needed_by: Option<String>,
    /// The modules that a placeholder stands for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub modules: Vec<String>,
}

/// How a package gets into a component.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Form {
    Pure,
    /// Built from a recipe.
    Wasi,
    /// A Linux wheel without its optional extensions.
    Stripped,
    Placeholder,
}

impl Lock {
    pub fn new(wanted: &Wanted, mut packages: Vec<Package>) -> Self {
        packages.sort_by(|one, other| one.name.cmp(&other.name));
        Self { format: FORMAT, wanted: wanted.clone(), packages }
    }

    pub fn read(path: &Path) -> Result<Option<Self>> {
        path.exists().then(|| Self::parse(&tool::read(path)?)).transpose()
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let damaged = |error| anyhow!("{error}; restore the file, or delete it to resolve anew");
        let Versioned { format } = toml_file::parse(LOCK_FILE, bytes).map_err(damaged)?;
        ensure!(
            format <= FORMAT,
            "{LOCK_FILE} has format {format}, and this release reads formats up to {FORMAT}; \
             upgrade longarc-host"
        );
        let lock: Self = toml_file::parse(LOCK_FILE, bytes).map_err(damaged)?;
        match lock.packages.iter().find(|package| !package.is_well_formed()) {
            Some(package) => {
                Err(damaged(anyhow!("{LOCK_FILE} has a damaged entry for {:?}", package.name)))
            }
            None => Ok(lock),
        }
    }

    pub fn text(&self) -> Result<String> {
        Ok(format!("{HEADER}{}", toml::to_string_pretty(self)?))
    }

    /// A file that already says the same is left as it was saved.
    pub fn write(&self, path: &Path) -> Result<()> {
        let text = self.text()?;
        let stored = Self::read(path)?.map(|stored| stored.text()).transpose()?;
        if stored.as_ref() == Some(&text) {
            Ok(())
        } else {
            write_atomically(path, text.as_bytes())
        }
    }

    pub fn satisfies(&self, wanted: &Wanted) -> bool {
        let built = self.packages.iter().filter(|package| package.form == Form::Wasi);
        let has_all_recipes = built.count() == self.recipes().len();
        self.wanted == *wanted && has_all_recipes && self.is_exact()
    }

    /// Whether installing it always gives the same files.
    pub fn is_exact(&self) -> bool {
        !self.packages.iter().any(Package::is_local)
    }

    pub fn recipes(&self) -> Vec<Recipe> {
        let built = self.packages.iter().filter(|package| package.form == Form::Wasi);
        built.filter_map(|package| Recipe::find(&package.name, &package.version)).collect()
    }

    /// Each module, and its package.
    pub fn placeholder_modules(&self) -> Vec<(String, String)> {
        let modules = self.packages.iter().flat_map(|package| {
            package.modules.iter().map(|module| (module.clone(), package.name.clone()))
        });
        modules.collect()
    }

    pub fn local_files(&self) -> Result<Vec<PathBuf>> {
        let files =
            |path: PathBuf| if path.is_dir() { sources::list(&path) } else { Ok(vec![path]) };
        let paths = self.packages.iter().filter_map(Package::local_path);
        Ok(paths.map(files).collect::<Result<Vec<_>>>()?.concat())
    }

    fn find(&self, name: &str) -> Option<&Package> {
        self.packages.iter().find(|package| package.name == name)
    }

    /// The error for packages whose native code cannot be had. There is at least one.
    pub fn refusal(&self, refused: &[&Package]) -> anyhow::Error {
        let parent = |package: &Package| self.find(package.needed_by.as_ref()?);
        let chain = std::iter::successors(parent(refused[0]), |package| parent(package));
        let chain =
            chain.take(self.packages.len()).map(|one| format!(", needed by `{}`", one.name));
        let comma = if refused[0].needed_by.is_some() { "," } else { "" };
        let others: Vec<_> = refused[1..].iter().map(|one| format!("`{}`", one.name)).collect();
        let others = match others.as_slice() {
            [] => String::new(),
            names => format!(" (and so has each of {})", names.join(", ")),
        };
        anyhow!(
            "the dependency `{}`{}{comma} has native code, which cannot run in WebAssembly{others}; \
             use a pure-Python package instead, or, if it is imported but never used, list it as \
             `placeholders` under [tool.longarc] in pyproject.toml",
            refused[0].pinned(),
            chain.collect::<String>(),
        )
    }
}

impl Package {
    pub fn pinned(&self) -> String {
        format!("{}=={}", self.name, self.version)
    }

    /// Its line in a requirements file.
    pub fn requirement(&self) -> String {
        let source =
            self.url.as_ref().map_or(self.pinned(), |url| format!("{} @ {url}", self.name));
        let hash = self.sha256.iter().map(|hash| format!(" --hash=sha256:{hash}"));
        hash.fold(source, |line, hash| line + &hash)
    }

    pub fn is_local(&self) -> bool {
        self.local_path().is_some()
    }

    fn local_path(&self) -> Option<PathBuf> {
        let url = Url::parse(self.url.as_ref()?).ok().filter(|url| url.scheme() == "file")?;
        url.to_file_path().ok()
    }

    /// So that nothing in it can be taken for an option of pip's.
    fn is_well_formed(&self) -> bool {
        let mut words =
            [&self.name, &self.version].into_iter().chain(&self.url).chain(&self.sha256);
        words.all(|word| {
            word.starts_with(char::is_alphanumeric) && !word.contains(char::is_whitespace)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lock(package: &str) -> Result<Lock> {
        let start = "\u{feff}format = 1\r\n[wanted]\r\nrequirements = ['a']\r\n[[package]]\r\n";
        Lock::parse(format!("{start}{package}").as_bytes())
    }

    fn wanted(requirement: &str) -> Wanted {
        Wanted { requirements: [requirement.to_owned()].into(), ..Wanted::default() }
    }

    #[test]
    fn a_lock_holds_until_the_requirements_or_the_recipes_change() {
        let pure = lock("name = 'a'\nversion = '1'\nform = 'pure'").unwrap();
        assert!(pure.satisfies(&wanted("a")) && !pure.satisfies(&wanted("a>1")));
        let older_recipe = lock("name = 'numpy'\nversion = '1.0'\nform = 'wasi'").unwrap();
        assert!(!older_recipe.satisfies(&wanted("a")));
        let local = lock("name = 'a'\nversion = '1'\nform = 'pure'\nurl = 'file:///a'").unwrap();
        assert!(!local.satisfies(&wanted("a")));
    }

    #[test]
    fn a_damaged_or_newer_file_is_named_with_its_fix() {
        for (result, expected) in [
            (lock("<<<<<<< HEAD"), "longarc.lock:5"),
            (lock("name = 'a'\nversion = '1'\nform = 'odd'"), "or delete it"),
            (lock("name = '--pre'\nversion = '1'\nform = 'pure'"), "entry for \"--pre\""),
            (Lock::parse(b"format = 2"), "upgrade longarc-host"),
        ] {
            let message = result.err().unwrap().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
